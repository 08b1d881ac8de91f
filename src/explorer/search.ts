import type { Breach } from '../runtime/invariant.ts';
import {
  type Counterexample,
  DEFAULT_MAX_STATES,
  deadlineOf,
  type ExploreOptions,
  type Limit,
  MOST_HEAP_BYTES,
  type Outcome,
} from './result.ts';
import { IntList, StateSet } from './state-set.ts';
import {
  Asymmetry,
  type Component,
  EVERY_MOVE,
  isBreach,
  isProgress,
  isSameState,
  type Move,
  type Reduction,
  type State,
  type StateSpace,
} from './state-space.ts';

const STATES_BETWEEN_LOOKS = 256;
/** A new version costs a reduction what it remembers, and an old one costs states that a better choice would spare. */
const nextVersionAt = (states: number): number => 1.5 * states + 1000;

/** In place of a successor: the state is at rest or known to lead there. */
const COMES_TO_REST = -1;

export const ENDLESS: Breach = {
  invariant: 'work-can-finish',
  detail: 'From here on the actors keep each other busy for ever.',
};

/** Whether fault-free moves can lead from here to rest. Undefined if `limit` states were too few to tell. */
export function canSettle(space: StateSpace, start: State, limit = Number.POSITIVE_INFINITY): boolean | undefined {
  const seen = new StateSet(space.components);
  const waiting = [seen.add(start)];
  for (let index = waiting.pop(); index !== undefined; index = waiting.pop()) {
    if (seen.size > limit) return undefined;
    const state = seen.at(index);
    const moves = space.moves(state).filter(isProgress);
    if (moves.length === 0) return true;
    for (const move of moves) {
      const next = space.after(state, move);
      const known = seen.size;
      if (!isBreach(next) && seen.add(next) === known) waiting.push(known);
    }
  }
  return false;
}

/** Breadth-first over a space. Without a reduction, the first violation met therefore has a shortest trace. */
export class Search<Step> {
  readonly #space: StateSpace<Step>;
  readonly #reduction: Reduction<Step> | undefined;
  readonly #seen: StateSet;
  readonly #parents = new IntList();
  /** For each state, where one fault-free move leads. */
  readonly #successors = new IntList();
  /** For each state, the moves that the reduction chose, and its version at the time. */
  readonly #choices = new IntList();
  readonly #versions = new IntList();
  readonly #draft: Component[] = [];
  #depth = 0;

  constructor(space: StateSpace<Step>, reduction?: Reduction<Step>) {
    this.#space = space;
    this.#reduction = reduction;
    this.#seen = new StateSet(space.components);
  }

  /** A search that is one of several shares their deadline, and may have a lower limit on states. */
  run(options: ExploreOptions, isTimeUp = deadlineOf(options), limit?: number): Outcome<Step> {
    const { maxStates = DEFAULT_MAX_STATES, onProgress } = options;
    const space = this.#space;
    const seen = this.#seen;
    this.#parents.push(seen.add(space.initial));
    const breach = space.check(space.initial);
    if (breach) return this.#outcome(this.#violation(breach, 0));
    let count = 0;
    for (const index of this.#turns()) {
      const violation = this.#expand(index);
      if (violation) return this.#outcome(violation);
      if (seen.size > (limit ?? maxStates)) return this.#outcome(null, 'states');
      if (count++ % STATES_BETWEEN_LOOKS !== 0) continue;
      const bytes = space.bytes + (this.#reduction?.bytes ?? 0);
      if (bytes > MOST_HEAP_BYTES || seen.isFull) return this.#outcome(null, 'memory');
      if (isTimeUp()) return this.#outcome(null, 'time');
      onProgress?.({ states: seen.size, depth: this.#depth, fraction: seen.size / maxStates });
    }
    return this.#outcome(this.#findEndless());
  }

  /** Each state, and under a reduction again each whose choice of moves is in doubt, until none is. */
  *#turns(): Iterable<number> {
    const reduction = this.#reduction;
    for (let index = 0, levelEnd = 1, versionDue = 0, isDone = false; !isDone; ) {
      for (; index < this.#seen.size; index++) {
        if (index === levelEnd) {
          this.#depth++;
          levelEnd = this.#seen.size;
        }
        if (index >= versionDue) {
          reduction?.catchUp();
          versionDue = nextVersionAt(index);
        }
        yield index;
      }
      if (!reduction) return;
      isDone = true;
      reduction.catchUp();
      for (let earlier = 0; earlier < index; earlier++) {
        if (this.#choices.at(earlier) === EVERY_MOVE || this.#versions.at(earlier) === reduction.version) continue;
        isDone = false;
        yield earlier;
      }
      if (!isDone) continue;
      for (const putOff of this.#circlesOfChoices()) {
        isDone = false;
        this.#choices.set(putOff, EVERY_MOVE);
        yield putOff;
      }
    }
  }

  /** The moves to make. None if they have been made already. */
  #choose(index: number, state: State, reduction: Reduction<Step>): readonly Move<Step>[] | undefined {
    const moves = this.#space.moves(state);
    const earlier = index < this.#choices.length ? this.#choices.at(index) : 0;
    if (earlier === EVERY_MOVE) return moves;
    this.#versions.set(index, reduction.version);
    const choice = reduction.choose(state, moves, earlier);
    this.#choices.set(index, choice);
    if (choice === earlier) return undefined;
    return choice === EVERY_MOVE ? moves : moves.filter((_, bit) => choice & (1 << bit));
  }

  #expand(index: number): Counterexample<Step> | undefined {
    const space = this.#space;
    const seen = this.#seen;
    const state = seen.at(index);
    const moves = this.#reduction ? this.#choose(index, state, this.#reduction) : space.moves(state);
    if (!moves) return undefined;
    let successor = COMES_TO_REST;
    for (const move of moves) {
      const next = this.#after(state, move);
      if (isBreach(next))
        return this.#violation(
          next,
          index,
          space.moves(state).findIndex(({ step }) => step === move.step),
        );
      const known = seen.size;
      const found = seen.add(next);
      // The newest successor is the least likely to lie on a cycle.
      if (isProgress(move) && found > successor) successor = found;
      if (found < known) continue;
      this.#parents.push(index);
      const breach = space.check(next, state);
      if (breach) return this.#violation(breach, found);
      if (this.#reduction?.othersLike(next).some((other) => space.check(other, state))) throw new Asymmetry();
    }
    this.#successors.set(index, successor);
    return undefined;
  }

  /** One state of each circle of successors in which no state makes every move. It could put a move off for ever. */
  #circlesOfChoices(): number[] {
    const firstVisitor = new Int32Array(this.#choices.length).fill(-1);
    const circles: number[] = [];
    for (let start = 0; start < firstVisitor.length; start++) {
      let index = start;
      for (; firstVisitor[index] === -1 && this.#choices.at(index) !== EVERY_MOVE; index = this.#successors.at(index))
        firstVisitor[index] = start;
      if (firstVisitor[index] === start) circles.push(index);
    }
    return circles;
  }

  /** Follows each state's one successor. Only where that goes round in a circle are the other moves tried. */
  #findEndless(): Counterexample<Step> | null {
    const successors = this.#successors;
    const lastVisitor = new Int32Array(successors.length).fill(-1);
    for (let start = 0; start < successors.length; start++) {
      const chain: number[] = [];
      let index = start;
      for (; index !== COMES_TO_REST && lastVisitor[index] !== start; index = successors.at(index)) {
        lastVisitor[index] = start;
        chain.push(index);
      }
      if (index !== COMES_TO_REST && !canSettle(this.#space, this.#seen.at(index))) {
        if (!canSettle(this.#space, this.#seen.at(start))) return this.#violation(ENDLESS, start);
        // Only the first state is known to be safe. The point of no return lies further on, and has its own turn.
        successors.set(start, COMES_TO_REST);
      } else for (const safe of chain) successors.set(safe, COMES_TO_REST);
    }
    return null;
  }

  /** The states on the way may stand for others, so the moves are found by their places, and made again from the start. */
  #violation(breach: Breach, end: number, last?: number): Counterexample<Step> {
    const space = this.#space;
    const places = last === undefined ? [] : [last];
    for (let index = end; index > 0; index = this.#parents.at(index)) {
      const [before, state] = [this.#seen.at(this.#parents.at(index)), this.#seen.at(index)];
      const isTaken = (move: Move<Step>): boolean => {
        const next = this.#after(before, move);
        return !isBreach(next) && isSameState(next, state);
      };
      places.push(space.moves(before).findIndex(isTaken));
    }
    let state = space.initial as State | Breach;
    const trace = places.reverse().map((place) => {
      const move = space.moves(state as State)[place] as Move<Step>;
      state = space.after(state as State, move);
      return move.step;
    });
    if (!this.#reduction || breach === ENDLESS) return { ...breach, trace };
    // What reads a counter may not go wrong in the state that the trace really reaches.
    const reached = isBreach(state) ? state : space.check(state);
    if (!reached) throw new Asymmetry();
    return { ...reached, trace };
  }

  #after(state: State, move: Move<Step>): State | Breach {
    return (this.#reduction ?? this.#space).after(state, move, this.#draft);
  }

  #outcome(violation: Counterexample<Step> | null, stoppedBy: Limit | null = null): Outcome<Step> {
    return { states: this.#seen.size, depth: violation?.trace.length ?? this.#depth, violation, stoppedBy };
  }
}
