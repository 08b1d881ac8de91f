import { exploreSpace, verdictOf } from '../../explorer/explore.ts';
import type { ExploreOptions, Verdict } from '../../explorer/result.ts';
import { counterexampleOf, follow as followChoices } from '../../explorer/runs.ts';
import { describeLeftOut, type LeftOut, leftOutOf } from '../../explorer/system/left-out.ts';
import { type ReducedOutcome, searchSystem } from '../../explorer/system/reduction/reduced-search.ts';
import { setupRaces } from '../../explorer/system/setup-races.ts';
import { Space } from '../../explorer/system/space.ts';
import { type Replay, runSteps, type SteppedSystem, startSystem } from '../../explorer/system/stepped-system.ts';
import { choicesIn, type Trace, type TraceStep, type Violation, violationOf } from '../../explorer/system/trace.ts';
import { InputError } from '../../runtime/errors.ts';
import type { AnySystemEvent } from '../../runtime/system-events.ts';
import { onYarn } from './platform.ts';
import type { Scenario } from './scenario.ts';

export interface ScenarioOptions extends ExploreOptions {
  /** Whether to pass over orders that can show nothing new. Default: once the search has passed 100,000 states. */
  readonly reduce?: boolean;
}

export interface ExploreResult extends ReducedOutcome, LeftOut {
  readonly scenario: string;
  readonly verdict: Verdict;
  /** True only if every run is accounted for: nothing was left out, and no violation or limit ended the search. */
  readonly complete: boolean;
  readonly violation: Violation | null;
  /** Set if the violation is that of the scenario's `tryFirst`, so that nothing was searched. */
  readonly triedFirst?: boolean;
  /** The scenario's `canHappen` that did not. */
  readonly neverHappened: readonly string[];
  /** A sentence for each address, budget, message type or URL that matched nothing, and so may be mistyped. */
  readonly unmatched: readonly string[];
  /** The message types of timers that were set, and to which the scenario gives a budget of 0. */
  readonly ruledOutTimers: readonly string[];
}

/** Tries every ordering and fault that a scenario allows or, with `walks`, a random sample of them. */
export function explore(scenario: Scenario, { reduce, ...options }: ScenarioOptions = {}): ExploreResult {
  if (![undefined, true, false].includes(reduce)) throw new InputError('explore takes true or false for "reduce".');
  const downloads = new Set<string>();
  let space!: Space;
  const newSpace = (): Space => {
    space = new Space(onYarn(scenario, downloads), space);
    return space;
  };
  const listed = scenario?.tryFirst && counterexampleOf(followChoices(newSpace(), choicesIn(scenario.tryFirst)));
  const outcome = listed
    ? { states: listed.trace.length, depth: listed.trace.length, violation: listed, stoppedBy: null, triedFirst: true }
    : exploreSpace<TraceStep>(newSpace, options, () => searchSystem(newSpace(), options, reduce));
  const { mentions, steps } = space;
  // A search that was cut short had no chance to match every name.
  const ranToItsEnd = !outcome.violation && !outcome.stoppedBy;
  const isExhaustive = ranToItsEnd && options.walks === undefined;
  const strayUrls = Object.keys(scenario.fileSizes ?? {})
    .filter((url) => !downloads.has(url))
    .map((url) => `fileSizes lists ${url}, which is never downloaded`);
  const unmatched = ranToItsEnd ? [...mentions.unmatched(), ...strayUrls] : [];
  const neverHappened = [...steps.awaited.keys()];
  const leftOut = leftOutOf(mentions, isExhaustive ? setupRaces(space) : []);
  const isNarrowed = describeLeftOut(leftOut).length > 0;
  return {
    scenario: scenario.name,
    verdict: verdictOf(outcome, options, { isVacuous: neverHappened.length + unmatched.length > 0, isNarrowed }),
    reduced: false,
    ...outcome,
    complete: isExhaustive && !isNarrowed,
    violation: violationOf(scenario, outcome.violation),
    neverHappened,
    unmatched,
    ruledOutTimers: [...mentions.ruledOutTimers].sort(),
    ...leftOut,
  };
}

export interface Run {
  readonly trace: Trace;
  readonly violation: Violation | null;
  /** It was cut off before it came to rest. */
  readonly unfinished?: boolean;
}

export interface FollowedRun extends Run {
  /** The choices that were not open when their turn came, or that a violation cut off. */
  readonly skipped: readonly string[];
}

/**
 * Repeats a trace's choices, as far as they are open, in a scenario that may have changed since, and then runs to rest.
 * A step may be given in the short form of `choiceOf`.
 */
export function follow(scenario: Scenario, steps: readonly (TraceStep | string)[]): FollowedRun {
  const choices = choicesIn(steps);
  const taken = new Set<number>();
  const run = followChoices<TraceStep>(new Space(onYarn(scenario)), choices, taken);
  return {
    trace: run.moves.map(({ step }) => step),
    violation: violationOf(scenario, counterexampleOf(run)),
    ...(run.unfinished && { unfinished: true }),
    skipped: choices.filter((_, index) => !taken.has(index)).map(({ name }) => name),
  };
}

/** Sets the scenario up on the real bus. `observe` hears of every event as it happens, the setup's too. */
export const startReplay = (scenario: Scenario, observe: (event: AnySystemEvent) => void): SteppedSystem =>
  startSystem(onYarn(scenario), observe);

/** Takes a trace's steps on the real bus. Throws if one of them is not possible. */
export const runTrace = (scenario: Scenario, trace: Trace): Replay => runSteps(onYarn(scenario), trace);
