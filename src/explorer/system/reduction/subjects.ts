import type { Envelope } from '../../../runtime/bus.ts';
import type { Sighting } from '../../../runtime/monitor.ts';
import type { ActorView } from '../../../runtime/view.ts';
import { remembered } from '../../remembered.ts';
import { type Component, type InternedEnvelope, isActor } from '../components.ts';
import { auditedKind } from '../local-steps.ts';
import { Reading } from '../reading.ts';
import type { HostedScenario, ScenarioInvariant } from '../scenario.ts';
import type { Space } from '../space.ts';

/** The invariants that could miss a state. A shipped one that reads one service is checked within each of its steps. */
export const watchersOf = (scenario: HostedScenario): ScenarioInvariant[] =>
  (scenario.invariants ?? []).filter(
    (each) => each.holds === 'always' && !(auditedKind(scenario, each) && scenario.platform.isShippedInvariant(each)),
  );

/** Says what the always-invariants can see. Steps that change the same subject are tried in every order. */
export class Subjects {
  /** Grows when a stop turns out to remove more than was known. */
  version = 0;
  readonly #space: Space;
  readonly #watchers: readonly { readonly invariant: ScenarioInvariant; readonly reading: Reading }[];
  readonly #beneath = new Map<number, Set<string>>();
  #met = 0;
  readonly #known = new Map<Component, readonly string[]>();

  constructor(space: Space) {
    this.#space = space;
    this.#watchers = watchersOf(space.scenario).map((invariant) => ({
      invariant,
      reading: new Reading(invariant.name, invariant.reads ?? []),
    }));
  }

  /** Meets the actors and timers that have been made since the last call, whether or not they ever move. */
  catchUp(): void {
    const { components } = this.#space;
    for (; this.#met < components.length; this.#met++) {
      const component = components[this.#met] as Component;
      if (component.endsWith.length > 0) this.ofComponent(component);
    }
  }

  /** The subjects of all that has been met, and that stopping the actor in this slot would remove. */
  beneath(slot: number): string[] {
    return [...(this.#beneath.get(slot) ?? [])];
  }

  isRead(component: Component): boolean {
    return this.#watchers.some(({ reading }) => reading.covers(component));
  }

  ofComponent(component: Component): readonly string[] {
    return remembered(this.#known, component, () => {
      const view = () =>
        isActor(component) ? { ...component.content, snapshot: this.#space.steps.snapshot(component) } : undefined;
      const subjects = this.#of((reading) => reading.covers(component), view);
      for (const slot of component.endsWith) {
        const beneath = remembered(this.#beneath, slot, () => new Set());
        for (const subject of subjects) if (beneath.size < beneath.add(subject).size) this.version++;
      }
      return subjects;
    });
  }

  ofEnvelope({ envelope }: InternedEnvelope): string[] {
    return this.#of(
      (reading) => reading.coversMessage(envelope.message.type),
      () => envelope,
    );
  }

  ofRequests(): string[] {
    return this.#of((reading) => reading.coversRequests);
  }

  ofSighting({ envelope }: InternedEnvelope): readonly string[] {
    return this.#space.scenario.platform.subjectsOf(envelope.message as Sighting);
  }

  #of(isRead: (reading: Reading) => boolean, partOf?: () => ActorView | Envelope | undefined): string[] {
    return this.#watchers.flatMap(({ invariant: { subjectOf }, reading }, index) => {
      if (!isRead(reading)) return [];
      const part = subjectOf && partOf?.();
      const subject = subjectOf && part ? subjectOf(part) : '';
      return subject === undefined ? [] : `${index} ${subject}`;
    });
  }
}
