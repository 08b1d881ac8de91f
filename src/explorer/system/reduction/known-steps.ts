import { MONITOR } from '../../../runtime/monitor.ts';
import type { Space } from '../space.ts';
import type { Catalogue } from './catalogue.ts';
import type { Step } from './parts.ts';
import type { Symmetry } from './symmetry.ts';

/** The steps that a look ahead follows. When a search ends, they include every step of every run. */
export class KnownSteps {
  count = 0;
  readonly #space: Space;
  readonly #catalogue: Catalogue;
  readonly #symmetry: Symmetry | undefined;
  #read = 0;

  constructor(space: Space, catalogue: Catalogue, symmetry: Symmetry | undefined) {
    this.#space = space;
    this.#catalogue = catalogue;
    this.#symmetry = symmetry;
  }

  /** Learns the steps that the space has run since the last call. */
  catchUp(): void {
    const catalogue = this.#catalogue;
    const { taken } = this.#space.steps;
    for (; this.#read < taken.length; this.#read++) {
      const [actor, interned] = taken[this.#read] as (typeof taken)[number];
      const isMonitor = actor.content.kind === MONITOR && interned.envelope.from === MONITOR;
      const step = isMonitor ? null : catalogue.step(catalogue.state(actor), catalogue.mail(interned));
      if (step) this.#learn(step);
    }
  }

  #learn(step: Step): void {
    for (const like of step.isKnown ? [] : (this.#symmetry?.likeOf(step) ?? [step])) {
      if (like.isKnown) continue;
      like.isKnown = true;
      like.from.known.push(like);
      this.count++;
    }
  }
}
