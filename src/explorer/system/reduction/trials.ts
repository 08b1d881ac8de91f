// Tries steps that may be in no run, and so must leave no mark on the result.

import type { SystemEvent } from '../../../runtime/system-events.ts';
import { isBreach } from '../../state-space.ts';
import type { ComponentOf, InternedEnvelope } from '../components.ts';
import { type Change, LocalSteps } from '../local-steps.ts';
import { Mentions } from '../mentions.ts';
import { Moves } from '../moves.ts';
import type { Space } from '../space.ts';

export class Trials {
  readonly moves: Moves;
  readonly #steps: LocalSteps;
  readonly #shown = new Set<string>();

  constructor({ scenario, interner, steps }: Space) {
    const noting = (name: string, isShownBy: (event: SystemEvent) => boolean) => (event: SystemEvent) => {
      if (isShownBy(event)) this.#shown.add(name);
      return false;
    };
    const canHappen = Object.fromEntries([...steps.awaited].map(([name, test]) => [name, noting(name, test)]));
    const mentions = new Mentions(scenario);
    this.#steps = new LocalSteps({ ...scenario, canHappen }, interner, mentions);
    this.moves = new Moves(scenario, interner, this.#steps, mentions);
  }

  /** Its changes and the `canHappen` that it shows, or undefined if it goes wrong. Ask once for each step. */
  step(actor: ComponentOf<'actor'>, interned: InternedEnvelope): [readonly Change[], string[]] | undefined {
    this.#shown.clear();
    try {
      const step = this.#steps.step(actor, interned);
      return isBreach(step) ? undefined : [step, [...this.#shown]];
    } catch {
      // A user's machine, invariant or `canHappen` may throw at what no run shows it. If one does, that run throws.
      return undefined;
    }
  }
}
