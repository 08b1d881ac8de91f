import * as v from 'valibot';
import { wiring } from '../../actors/wiring.ts';
import { SEARCH_FIELDS } from '../../explorer/explore.ts';
import type { ExploreOptions } from '../../explorer/result.ts';
import { counterexampleOf, follow, type Run, randomNumbers, randomRun, shrink } from '../../explorer/runs.ts';
import { Search } from '../../explorer/search.ts';
import type { StepObserver } from '../../explorer/system/scenario.ts';
import { Space } from '../../explorer/system/space.ts';
import { choiceOf, choicesIn, type TraceStep, violationOf } from '../../explorer/system/trace.ts';
import type { ExploreResult } from '../../hosts/explore/explore.ts';
import { onYarn } from '../../hosts/explore/platform.ts';
import type { Scenario } from '../../hosts/explore/scenario.ts';
import { InputError } from '../../runtime/errors.ts';
import { fields, validate, wholeNumber } from '../../runtime/schema.ts';
import { type Fault, inject } from '../fault.ts';
import { faultNamed } from '../index.ts';
import { drawWorkload, tidied } from './draw.ts';
import { moduleSource } from './module-source.ts';
import { Reach, type Unreached } from './reach.ts';
import { shrinkWorkload } from './shrink.ts';
import { scenarioOf, type Workload } from './workload.ts';

export const DEFAULT_RANDOM_SECONDS = 60;
/** Most bugs need a few features to meet, and show soon once they do, so many scenarios are each walked a little. */
const STEPS_PER_SCENARIO = 700;
const MOST_WALKS = 15;
/** A scenario whose walks are all shorter than this is likely to have few enough states to search. */
const STEPS_OF_A_SMALL_RUN = 35;
const STATES_SEARCHED = 1000;
/** How hard to look for the same violation in a simpler workload, if the same choices no longer lead to it. */
const WALKS_TO_FIND_AGAIN = 3;

export interface RandomOptions extends Pick<ExploreOptions, 'seed' | 'onProgress'> {
  /** A bug to bring in, or an old one's id. Its own scenario is not used. */
  readonly fault?: Fault | string;
  /** How long to draw scenarios. Shrinking a find takes a little longer. Default 60, unless `maxScenarios` is given. */
  readonly maxSeconds?: number;
  /** With this, the result does not depend on the machine's speed. */
  readonly maxScenarios?: number;
}

/** `states` counts the steps of the walks and the states of the searches. With no find, the verdict is `sampled`. */
export interface RandomResult extends ExploreResult {
  readonly seed: number;
  /** How many scenarios were drawn, and how many of them were searched to the end. */
  readonly scenarios: number;
  readonly searched: number;
  readonly unreached: Unreached;
  /** The shrunk scenario, without the fault, as the source of a module. */
  readonly module: string | null;
  /** That module's export, for `narrate` and `runTrace`. It is left out of JSON. */
  readonly found?: Scenario;
}

const { seed, maxSeconds, onProgress } = SEARCH_FIELDS;
const Options = fields({
  seed,
  maxSeconds,
  onProgress,
  maxScenarios: v.optional(wholeNumber(1)),
  fault: v.optional(v.unknown()),
});

interface Find {
  readonly workload: Workload;
  readonly space: Space;
  readonly run: Run<TraceStep>;
}

function spaceOf(workload: Workload, fault?: Fault, observer?: StepObserver): Space {
  const scenario = scenarioOf('random', workload);
  return new Space({
    ...onYarn(fault ? { ...scenario, wiring: inject(fault, scenario.wiring) } : scenario),
    observer,
    reusesActors: true,
  });
}

/** The scenario of a seed. If it breaks before its setup is over, the setup is made part of the search. */
export function drawScenario(seed: number, fault?: Fault, observer?: StepObserver): Omit<Find, 'run'> {
  const drawn = drawWorkload(seed);
  try {
    return { workload: drawn, space: spaceOf(drawn, fault, observer) };
  } catch (failure) {
    if (!(failure instanceof InputError)) throw failure;
    const { setup = [], clients, ...rest } = drawn;
    const workload = tidied({ ...rest, coldStart: true, clients: { ...clients, submitter: setup } });
    return { workload, space: spaceOf(workload, fault, observer) };
  }
}

/** The seeds of the scenarios that one seed leads to. */
export function* drawSeeds(seed: number): Generator<number, never> {
  const random = randomNumbers(seed);
  for (;;) yield Math.floor(random() * 2 ** 32);
}

function findAgain(workload: Workload, { run: earlier }: Find, fault?: Fault): Find | undefined {
  const isSame = ({ breach }: Run<TraceStep>) => breach?.invariant === earlier.breach?.invariant;
  try {
    const drawn = { workload, space: spaceOf(workload, fault) };
    const random = randomNumbers(1);
    let run = follow<TraceStep>(drawn.space, earlier.moves);
    for (let walk = 0; walk < WALKS_TO_FIND_AGAIN && !isSame(run); walk++) run = randomRun(drawn.space, random);
    return isSame(run) ? { ...drawn, run } : undefined;
  } catch (failure) {
    // It sends to a node that has been taken out, or breaks in its setup.
    if (failure instanceof InputError) return undefined;
    throw failure;
  }
}

function shrunk(found: Find, fault?: Fault): Find {
  const simplest = shrinkWorkload(found, (workload, earlier) => findAgain(workload, earlier, fault));
  return { ...simplest, run: shrink(simplest.space, simplest.run) };
}

function resolveFault(given: RandomOptions['fault']): Fault | undefined {
  const fault = typeof given === 'string' ? faultNamed(given) : given;
  const kinds = Object.keys(wiring.logic);
  const stray = fault && Object.keys(inject(fault, wiring).logic).find((kind) => !kinds.includes(kind));
  if (stray)
    throw new InputError(`The fault replaces "${stray}", which is no kind of actor. There are: ${kinds.join(', ')}.`);
  return fault;
}

/** The short form does not say how a process exits. */
const choicesOf = ({ moves }: Run<TraceStep>) =>
  moves.map(({ step }) => (step.action === 'answer' && step.message.type === 'PROCESS_EXITED' ? step : choiceOf(step)));

function describeFind(name: string, { workload, space, run }: Find, fault?: Fault) {
  const violation = violationOf(space.scenario, counterexampleOf(run));
  const spec = { name, ...workload, ...(violation && { tryFirst: choicesOf(run) }) };
  const needs = fault ? ` --fault ${fault.id ?? 'FAULT'}` : '';
  const comments = [
    `Found by \`yarnlet explore --random\`. ${violation ? `It breaks ${violation.invariant}` : 'A walk does not come to rest'}:`,
    `yarnlet explore THIS_FILE${needs}`,
  ];
  return { violation, module: moduleSource(spec, comments), found: scenarioOf(name, spec) };
}

/** Draws small scenarios from all that the actors can do, and searches or walks each, until one breaks an invariant. */
export function exploreRandom(options: RandomOptions = {}): RandomResult {
  validate(Options, options, 'exploreRandom cannot take these options');
  const { seed = 1, maxScenarios = Infinity } = options;
  const { maxSeconds = Number.isFinite(maxScenarios) ? Infinity : DEFAULT_RANDOM_SECONDS } = options;
  const fault = resolveFault(options.fault);
  const startedAt = performance.now();
  const reach = new Reach();
  const tally = { states: 0, depth: 0, scenarios: 0, searched: 0 };

  function tryScenario(drawSeed: number): Find | undefined {
    const drawn = drawScenario(drawSeed, fault, reach);
    const random = randomNumbers(drawSeed);
    let longest = 0;
    const enough = tally.states + STEPS_PER_SCENARIO;
    for (let walk = 0; walk < MOST_WALKS && tally.states < enough; walk++) {
      const run = randomRun(drawn.space, random);
      tally.states += run.moves.length;
      longest = Math.max(longest, run.moves.length);
      tally.depth = Math.max(tally.depth, longest);
      if (run.breach || run.unfinished) return { ...drawn, run };
    }
    if (longest > STEPS_OF_A_SMALL_RUN) return undefined;
    const { states, violation, stoppedBy } = new Search(drawn.space).run({ maxStates: STATES_SEARCHED });
    tally.states += states;
    if (!violation && !stoppedBy) tally.searched++;
    return violation ? { ...drawn, run: follow(drawn.space, choicesIn(violation.trace)) } : undefined;
  }

  let find: Find | undefined;
  for (const drawSeed of drawSeeds(seed)) {
    tally.scenarios++;
    find = tryScenario(drawSeed);
    const fraction = Math.max(tally.scenarios / maxScenarios, (performance.now() - startedAt) / 1000 / maxSeconds);
    if (find || fraction >= 1) break;
    options.onProgress?.({ states: tally.states, depth: tally.depth, fraction });
  }
  const name = find ? `random-${seed}-${tally.scenarios}` : 'random';
  const unreached = reach.unreached();
  const { found, ...described } = find
    ? describeFind(name, find.run.breach ? shrunk(find, fault) : find, fault)
    : { violation: null, module: null, found: undefined };
  const isStuck = find !== undefined && !described.violation;
  const neverHappened = find
    ? []
    : Object.keys(fault?.logic ?? {})
        .filter((kind) => !reach.started.has(kind))
        .map((kind) => `a ${kind} starts`);
  const result: RandomResult = {
    scenario: name,
    verdict: described.violation ? 'violated' : isStuck ? 'stopped' : neverHappened.length > 0 ? 'vacuous' : 'sampled',
    complete: false,
    reduced: false,
    stoppedBy: isStuck ? 'steps' : null,
    ...tally,
    seed,
    ...described,
    unreached,
    neverHappened,
    unmatched: [],
    ruledOutTimers: [],
    silentTimers: [],
    fixedOrders: { prompt: [], setup: [] },
  };
  return Object.defineProperty(result, 'found', { value: found });
}
