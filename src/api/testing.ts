export { invariants } from '../actors/invariants/index.ts';
export type { YarnKinds, YarnMessage } from '../actors/kinds.ts';
export { type ChartCoverage, describeCoverage, type Tally } from '../explorer/models/coverage.ts';
export type { CoverOptions } from '../explorer/models/covering-paths.ts';
export type { Adapter, ModelEvent, Observation } from '../explorer/models/graph.ts';
export type { Model, ModelPath, ModelSnapshot, PathOptions } from '../explorer/models/model.ts';
export type { Suite, SuiteStep } from '../explorer/models/suite.ts';
export { vitestSource } from '../explorer/models/vitest-source.ts';
export type { ExploreOptions, Limit, SearchProgress, Verdict } from '../explorer/result.ts';
export type { Mark, ReplayedStep, StoryLine } from '../explorer/story.ts';
export type { LeftOut } from '../explorer/system/left-out.ts';
export type { ScenarioInvariant, Stimulus, TimerBudget } from '../explorer/system/scenario.ts';
export type { Replay, SteppedSystem } from '../explorer/system/stepped-system.ts';
export { choiceOf, type Trace, type TraceStep, type Violation } from '../explorer/system/trace.ts';
export * from '../faults/alter.ts';
export { type BugWithScenario, type Fault, inject, type KnownBug, withFault } from '../faults/fault.ts';
export { faultNamed, faults, type ScenarioName, scenarios } from '../faults/index.ts';
export { type ChartMutant, chartMutants } from '../faults/mutants.ts';
export { exploreRandom, type RandomOptions, type RandomResult } from '../faults/random/explore-random.ts';
export type { Unreached } from '../faults/random/reach.ts';
export type { AskTerms, Deed, ProcessTerms } from '../faults/random/scripted-master.ts';
export * as stimuli from '../faults/random/stimuli.ts';
export { type WorkloadSpec, workloadScenario } from '../faults/random/workload.ts';
export * from '../faults/test-models.ts';
export * from '../hosts/explore/cluster.ts';
export * from '../hosts/explore/explore.ts';
export {
  /** The name that `runTrace` was released under. */
  runTrace as replay,
} from '../hosts/explore/explore.ts';
export { testPath } from '../hosts/explore/models/adapters.ts';
export { Coverage } from '../hosts/explore/models/coverage.ts';
export type { ScriptedKind } from '../hosts/explore/models/scripts/index.ts';
export type { Budgets, Scenario } from '../hosts/explore/scenario.ts';
export { narrate } from '../hosts/explore/story.ts';
export { nm, rm } from '../records/addresses.ts';
export { amrmOf, masterExit, spawnAmrmClient } from '../records/master-place.ts';
export { cancel, type Effect, type KnownMessage, type Messages, send, spawn, stop, timer } from '../runtime/effects.ts';
export type { Breach, Invariant } from '../runtime/invariant.ts';
export type { Kinds, SystemEvent } from '../runtime/system-events.ts';
export { assign, eventOf, ignore, tell } from '../runtime/tell.ts';
export {
  lifecycleAt,
  lifecycles,
  type SystemView,
  serviceAt as ledgerAt,
  serviceAt,
  services as ledgers,
  services,
} from '../runtime/view.ts';
