// Whether the order of two actions matters.

import type { Change } from '../local-steps.ts';
import type { Space } from '../space.ts';
import type { Catalogue } from './catalogue.ts';
import { areSeenTogether, clashOf, type Touched } from './footprint.ts';
import { type Footprint, isSameChanges, type LocalState, type Mail, type Step } from './parts.ts';
import type { Symmetry } from './symmetry.ts';

/** Posts to different channels may come in any order, and the monitor counts as one more channel. */
function inOrder(...steps: Step[]): Change[] {
  const rankOf = ({ type, target }: Change): number => (type === 'post' || type === 'show' ? target.channel : -1);
  return steps.flatMap(({ changes }) => changes).sort((a, b) => rankOf(a) - rankOf(b));
}

export class Independence {
  readonly #awaited: ReadonlyMap<string, unknown>;
  readonly #catalogue: Catalogue;
  readonly #symmetry: Symmetry | undefined;
  readonly #compared = new Set<Step>();
  #subjectsVersion = 0;

  constructor({ steps }: Space, catalogue: Catalogue, symmetry: Symmetry | undefined) {
    this.#awaited = steps.awaited;
    this.#catalogue = catalogue;
    this.#symmetry = symmetry;
  }

  /** Forgets the answers that rest on less than is now known of what a stop removes. */
  refresh(): void {
    const { subjects, footprints } = this.#catalogue;
    if (subjects.version === this.#subjectsVersion) return;
    this.#subjectsVersion = subjects.version;
    for (const { clashes } of footprints) clashes.fill(0);
    for (const { commutes } of this.#compared) commutes.clear();
  }

  /** What an actor would do, unless the search must take that step itself: it goes wrong, or shows what none has. */
  step(from: LocalState, mail: Mail): Step | undefined {
    const step = this.#catalogue.step(from, mail);
    if (!step) return undefined;
    return step.shows.length > 0 && step.shows.some((name) => this.#awaited.has(name)) ? undefined : step;
  }

  doesNothing(step: Step): boolean {
    return step.from === step.to && step.changes.length === 0 && !this.#fixesCounter(step);
  }

  clash(held: Footprint, other: Footprint): number {
    if (other.id >= held.clashes.length) {
      const longer = new Uint8Array(2 * this.#catalogue.footprints.length);
      longer.set(held.clashes);
      held.clashes = longer;
    }
    held.clashes[other.id] ||= clashOf(this.#whole(held), this.#whole(other));
    return held.clashes[other.id] as number;
  }

  /** Whether two steps from one local state leave the same state, messages and requests in either order. */
  commute(held: Step, other: Step): boolean {
    const known = held.commutes.get(other);
    if (known !== undefined) return known;
    // An actor's end shows in the footprints.
    if (!held.to || !other.to) return true;
    const [otherSecond, heldSecond] = [this.step(held.to, other.mail), this.step(other.to, held.mail)];
    if (!otherSecond || !heldSecond) return false;
    const touchedBy = (...steps: Step[]) => steps.map(({ action }) => this.#whole(action.footprint));
    const commutes =
      otherSecond.to === heldSecond.to &&
      isSameChanges(inOrder(held, otherSecond), inOrder(other, heldSecond)) &&
      !touchedBy(held, heldSecond).some((a) => touchedBy(other, otherSecond).some((b) => areSeenTogether(a, b))) &&
      ![held, heldSecond, other, otherSecond].some((step) => this.#fixesCounter(step));
    held.commutes.set(other, commutes);
    this.#compared.add(held);
    return commutes;
  }

  /** The symmetry must see such a step taken, to check that the counter has not begun. */
  #fixesCounter(step: Step): boolean {
    return this.#symmetry !== undefined && this.#symmetry.fixedBy(step).length > 0;
  }

  #whole({ touched }: Footprint): Touched {
    const removed = touched.reshapes?.flatMap((slot) => this.#catalogue.subjects.beneath(slot)) ?? [];
    return { ...touched, subjects: [...(touched.subjects ?? []), ...removed] };
  }
}
