import { DEFAULT_MAX_STATES, deadlineOf, type ExploreOptions, type Outcome } from '../../result.ts';
import { counterexampleOf, follow, shrink } from '../../runs.ts';
import { ENDLESS, Search } from '../../search.ts';
import { Asymmetry } from '../../state-space.ts';
import type { Space } from '../space.ts';
import { choiceOf, type TraceStep } from '../trace.ts';
import { SystemReduction } from './reduction.ts';
import { watchersOf } from './subjects.ts';

/** Up to here the plain search is the faster, and its trace is a shortest one. */
const STATES_BEFORE_REDUCING = 100_000;

export interface ReducedOutcome extends Outcome<TraceStep> {
  /** The search passed over orders that could show nothing new. `states` counts only those that it visited. */
  readonly reduced: boolean;
}

/** A `prompt` makes each move depend on all others, and so does an always-invariant that may read anything. */
const isReducible = ({ scenario }: Space): boolean =>
  !scenario.prompt && watchersOf(scenario).every(({ reads }) => reads?.length);

function shrunk(space: Space, outcome: Outcome<TraceStep>): Outcome<TraceStep> {
  const { violation } = outcome;
  if (!violation || violation.invariant === ENDLESS.invariant) return outcome;
  const choices = violation.trace.map((step) => ({ name: choiceOf(step), step }));
  const run = follow<TraceStep>(space, choices);
  const shorter = run.breach?.invariant === violation.invariant ? counterexampleOf(shrink(space, run)) : null;
  return shorter ? { ...outcome, violation: shorter, depth: shorter.trace.length } : outcome;
}

/** Without `reduce`, a search starts again with the reduction once it proves large. */
export function searchSystem(space: Space, options: ExploreOptions, reduce: boolean | undefined): ReducedOutcome {
  const { maxStates = DEFAULT_MAX_STATES } = options;
  const isTimeUp = deadlineOf(options);
  const mayReduce = (reduce ?? maxStates > STATES_BEFORE_REDUCING) && isReducible(space);
  if (!reduce || !mayReduce) {
    const plain = new Search(space).run(options, isTimeUp, mayReduce ? STATES_BEFORE_REDUCING : maxStates);
    if (!mayReduce || plain.stoppedBy !== 'states') return { ...plain, reduced: false };
  }
  const search = (symmetry: boolean) => new Search(space, new SystemReduction(space, symmetry)).run(options, isTimeUp);
  try {
    return { ...shrunk(space, search(true)), reduced: true };
  } catch (failure) {
    if (!(failure instanceof Asymmetry)) throw failure;
    return { ...shrunk(space, search(false)), reduced: true };
  }
}
