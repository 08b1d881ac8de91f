import type { Breach } from '../../../runtime/invariant.ts';
import { isBreach, type Reduction } from '../../state-space.ts';
import type { Component, State } from '../components.ts';
import type { Move } from '../moves.ts';
import type { Space } from '../space.ts';
import type { TraceStep } from '../trace.ts';
import { Catalogue } from './catalogue.ts';
import { Independence } from './independence.ts';
import { KnownSteps } from './known-steps.ts';
import { LookAhead } from './look-ahead.ts';
import { StubbornSets } from './stubborn-sets.ts';
import { Symmetry } from './symmetry.ts';

/** A rough cost of a known step, with those that are tried beside it. */
const BYTES_PER_STEP = 4000;

/** A scenario's partial-order and symmetry reduction. It learns from each step that its space runs. */
export class SystemReduction implements Reduction<TraceStep> {
  version = 0;
  readonly #space: Space;
  readonly #catalogue: Catalogue;
  readonly #symmetry: Symmetry | undefined;
  readonly #independence: Independence;
  readonly #known: KnownSteps;
  readonly #sets: StubbornSets;

  constructor(space: Space, symmetry: boolean) {
    const catalogue = new Catalogue(space);
    this.#space = space;
    this.#catalogue = catalogue;
    this.#symmetry = symmetry ? new Symmetry(space, catalogue) : undefined;
    this.#independence = new Independence(space, catalogue, this.#symmetry);
    this.#known = new KnownSteps(space, catalogue, this.#symmetry);
    this.#sets = new StubbornSets(new LookAhead(catalogue, this.#independence));
  }

  get bytes(): number {
    return BYTES_PER_STEP * this.#known.count;
  }

  catchUp(): void {
    this.#known.catchUp();
    this.#catalogue.subjects.catchUp();
    const version = this.#known.count + this.#catalogue.subjects.version;
    if (version === this.version) return;
    this.version = version;
    this.#independence.refresh();
    this.#sets.forget();
  }

  choose(state: State, moves: readonly Move[], earlier: number): number {
    this.#known.catchUp();
    return this.#sets.choose(state, moves, earlier);
  }

  after(state: State, move: Move, draft: Component[]): State | Breach {
    this.#symmetry?.demandSymmetric(state, move);
    const next = this.#space.after(state, move, draft);
    if (!isBreach(next)) this.#symmetry?.represent(draft);
    return next;
  }

  othersLike(state: State): State[] {
    return this.#symmetry && this.#space.isSettled(state) ? this.#symmetry.variantsOf(state).slice(1) : [];
  }
}
