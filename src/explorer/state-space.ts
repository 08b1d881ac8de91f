// All that the search, the walks and the shrinking know of what they explore.
import type { Breach } from '../runtime/invariant.ts';

/** A part of a state, such as one actor's snapshot. Equal components are one object, so a state is stored as their ids. */
export interface Component {
  readonly id: number;
}

/** Equal states list the same components in the same order. */
export type State<Part extends Component = Component> = readonly Part[];

export interface Move<Step = unknown> {
  /** What a trace records. */
  readonly step: Step;
  /** Finds the same choice in a slightly different run. It must not depend on what the search met first. */
  readonly name: string;
  /** A fault may happen and need not, so a system can be at rest while one is possible. */
  readonly isFault: boolean;
  /** It comes back to where it began, as an idle heartbeat does, and so keeps no system from being at rest. */
  readonly isIdle: boolean;
  /** It comes from outside the system. Walks make such moves seldom, so that they strike at every stage. */
  readonly isExternal: boolean;
}

export interface StateSpace<Step = unknown> {
  readonly initial: State;
  /** Every component made so far, by id. */
  readonly components: readonly Component[];
  /** An estimate of the heap that the components, and what is remembered about them, take. */
  readonly bytes: number;
  /** All that can happen next. */
  moves(state: State): readonly Move<Step>[];
  /** The next state, which may be written over `draft`; or the breach, if the move itself goes wrong. */
  after(state: State, move: Move<Step>, draft?: Component[]): State | Breach;
  /** The first invariant that does not hold. `before`, if given, is a state that has passed. */
  check(state: State, before?: State): Breach | undefined;
}

export const EVERY_MOVE = -1;

/** States that a reduction took to be alike are not, so the search must start again without that symmetry. */
export class Asymmetry extends Error {}

/** Spares a search the orders that could show it nothing new. */
export interface Reduction<Step = unknown> {
  /** Its choices hold for what it knew of the system at this version. Those of an earlier one are in doubt. */
  readonly version: number;
  /** An estimate of the heap that it takes. */
  readonly bytes: number;
  /** Moves on to a new version, if it has learnt something since the last. */
  catchUp(): void;
  /** A bit for each of the moves that must be made from this state. It keeps an `earlier` choice that is still enough. */
  choose(state: State, moves: readonly Move<Step>[], earlier: number): number;
  /** The state that stands for the next one and for all like it. They list their moves in the same order. */
  after(state: State, move: Move<Step>, draft: Component[]): State | Breach;
  /** The other states that this one stands for, as far as an invariant could tell them from it. */
  othersLike(state: State): readonly State[];
}

export const isBreach = <Other extends readonly unknown[]>(result: Other | Breach): result is Breach =>
  !Array.isArray(result);

/** A state without such a move is at rest. */
export const isProgress = (move: Move): boolean => !move.isFault && !move.isIdle;

export const isSameState = (a: State, b: State): boolean =>
  a.length === b.length && a.every((component, index) => component === b[index]);

export function firstByName<Choice extends Move>(moves: readonly Choice[]): Choice | undefined {
  let first: Choice | undefined;
  for (const move of moves) if (!first || move.name < first.name) first = move;
  return first;
}
