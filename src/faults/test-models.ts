import type { AnyActorLogic, AnyStateMachine } from 'xstate';
import { machineAdapter } from '../explorer/actors/adapter.ts';
import { MachineGraph } from '../explorer/actors/graph.ts';
import type { AnyMachineScenario, MachineScenario } from '../explorer/actors/machine-scenario.ts';
import type { CoverOptions } from '../explorer/models/covering-paths.ts';
import type { Adapter, Graph } from '../explorer/models/graph.ts';
import { type Model, modelOf } from '../explorer/models/model.ts';
import { type Suite, suiteOf } from '../explorer/models/suite.ts';
import { ActorGraph } from '../hosts/explore/models/actor-graph.ts';
import { actorAdapter, scenarioAdapter } from '../hosts/explore/models/adapters.ts';
import { ScenarioGraph } from '../hosts/explore/models/scenario-graph.ts';
import { type ScriptedKind, scripts } from '../hosts/explore/models/scripts/index.ts';
import type { Script } from '../hosts/explore/models/scripts/script.ts';
import type { Scenario } from '../hosts/explore/scenario.ts';
import { InputError } from '../runtime/errors.ts';
import { type Fault, withFault } from './fault.ts';
import { type FaultId, faultNamed, type ScenarioName, scenarioNamed, scenarios } from './index.ts';

/** The name of a machine, of the tracker or of a shipped scenario, in any letter case, or a scenario of your own. */
export type ModelTarget = ModelName | Uppercase<ModelName> | Scenario;
export type ModelName = ScriptedKind | ScenarioName;

/** The names that `testModel` takes. */
export const modelTargets: readonly ModelName[] = [...scripts.keys(), ...Object.keys(scenarios)] as ModelName[];

const isOfMachine = (target: unknown): target is AnyMachineScenario =>
  typeof target === 'object' && target !== null && 'machine' in target;

function resolve(target: ModelTarget): { kind: string; script: Script } | { scenario: Scenario } {
  if (typeof target !== 'string') return { scenario: target };
  const name = target.toLowerCase() as ModelName;
  const script = scripts.get(name);
  if (script) return { kind: name, script };
  if (modelTargets.includes(name)) return { scenario: scenarioNamed(name) };
  throw new InputError(`There is no machine or scenario ${target}. There are: ${modelTargets.join(', ')}.`);
}

function graphOf(target: ModelTarget | object, maxStates?: number): Graph {
  if (isOfMachine(target)) return new MachineGraph(target, maxStates);
  const found = resolve(target as ModelTarget);
  return 'script' in found ? new ActorGraph(found.kind, found.script) : new ScenarioGraph(found.scenario);
}

/** A test model for `@xstate/test` and `xstate/graph`. */
export const testModel = <Machine extends AnyStateMachine>(target: ModelTarget | MachineScenario<Machine>): Model =>
  modelOf(graphOf(target));

/** What `yarnlet gen-tests --format json` prints. */
export const generateTests = <Machine extends AnyStateMachine>(
  target: ModelTarget | MachineScenario<Machine>,
  options?: CoverOptions,
): Suite => suiteOf(graphOf(target, options?.maxStates), options);

export interface AdapterOptions {
  /** An old bug to bring back, or its id. */
  readonly fault?: FaultId | Fault;
  /** Actors to run in place of yarnlet's, by kind. */
  readonly logic?: Readonly<Record<string, AnyActorLogic>>;
}

/** The adapter that runs a model's paths on yarnlet's own actors, or on your machine. */
export function yarnletAdapter<Machine extends AnyStateMachine>(
  target: ModelTarget | MachineScenario<Machine>,
  options: AdapterOptions = {},
): Adapter {
  if (isOfMachine(target)) {
    if (Object.keys(options).length > 0)
      throw new InputError('To try another machine, give it as "machine", with no options.');
    return machineAdapter(target);
  }
  const found = resolve(target as ModelTarget);
  const fault = typeof options.fault === 'string' ? faultNamed(options.fault) : options.fault;
  // Otherwise the tests would pass on yarnlet's own actors, and seem to have tried the user's.
  const stray = Object.keys(options).find((name) => name !== 'fault' && name !== 'logic');
  if (stray) throw new InputError(`yarnletAdapter has no option "${stray}". It has: fault, logic.`);
  const kinds = 'scenario' in found ? Object.keys(found.scenario.wiring.logic) : [found.kind];
  const unused = Object.keys(options.logic ?? {}).find((kind) => !kinds.includes(kind));
  if (unused) throw new InputError(`These tests run no actor of kind "${unused}". They run: ${kinds.join(', ')}.`);
  if ('scenario' in found) {
    const scenario = fault ? withFault(found.scenario, fault) : found.scenario;
    const logic = { ...scenario.wiring.logic, ...options.logic };
    return scenarioAdapter({ ...scenario, wiring: { ...scenario.wiring, logic } });
  }
  const { kind, script } = found;
  if (fault && !fault.logic?.[kind]) {
    const advice = fault.scenario ? ` The tests of ${fault.scenario.name} cover it.` : '';
    throw new InputError(`${fault.id ?? 'The fault'} does not replace ${kind}.${advice}`);
  }
  return actorAdapter(kind, script, options.logic?.[kind] ?? fault?.logic?.[kind] ?? script.logic);
}
