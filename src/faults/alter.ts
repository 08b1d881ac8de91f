// The ways to make a variant of one of yarnlet's charts or services. None changes the original.

import {
  type AnyActorLogic,
  type AnyStateMachine,
  type AnyStateNodeConfig,
  type AnyTransitionConfig,
  createMachine,
} from 'xstate';
import { tracker } from '../actors/node-manager/tracker.ts';
import { amService } from '../actors/resource-manager/am-service.ts';
import { wiring } from '../actors/wiring.ts';
import { machines } from '../machines/charts.ts';
import { type ChartServiceDefinition, type ChartServiceLogic, chartService } from '../runtime/chart-service.ts';
import type { Message } from '../runtime/effects.ts';
import { InputError } from '../runtime/errors.ts';
import { type Handlers, type ServiceDefinition, type ServiceLogic, service } from '../runtime/service.ts';
import { scheduler } from '../scheduler/scheduler.ts';

/** A mistyped name would change nothing, and the search would then pass. */
function demandAmong(names: readonly string[], known: readonly string[], lack: string): void {
  const stray = names.find((name) => !known.includes(name));
  if (stray !== undefined) throw new InputError(`${lack} ${stray}. It has: ${known.join(', ')}.`);
}

/** A chart with one state's configuration replaced. The state `''` is the chart itself, whose `on` holds in any state. */
export function alterState<Chart extends AnyStateMachine>(
  chart: Chart,
  state: string,
  change: (original: AnyStateNodeConfig) => AnyStateNodeConfig,
): Chart {
  const { id, config, implementations } = chart;
  if (state !== '') demandAmong([state], Object.keys(chart.states), `${id} has no state`);
  const original = config as AnyStateNodeConfig;
  const states = original.states ?? {};
  const changed =
    state === '' ? change(original) : { ...original, states: { ...states, [state]: change(states[state] ?? {}) } };
  const altered = createMachine(changed as never, implementations as never) as AnyStateMachine;
  const node = altered.states[state] ?? altered.root;
  const transitions = [...node.transitions.values(), node.always ?? []].flat();
  const names = (all: unknown[]) => all.filter((each) => typeof each === 'string');
  const actions = names([...node.entry, ...transitions.flatMap((each) => each.actions)]);
  demandAmong(actions, Object.keys(implementations.actions), `${id} has no action`);
  demandAmong(names(transitions.map(({ guard }) => guard)), Object.keys(implementations.guards), `${id} has no guard`);
  return altered as Chart;
}

/**
 * A chart in which one state takes one event in another way: by a transition as xstate writes it, or with a list of
 * named actions and no change of state. `undefined` takes the transition away.
 */
export function alterTransition<Chart extends AnyStateMachine>(
  chart: Chart,
  state: string,
  event: string,
  transition: readonly string[] | AnyTransitionConfig | readonly AnyTransitionConfig[] | undefined,
): Chart {
  demandAmong([event], chart.events, `${chart.id} has no event`);
  const isActions = Array.isArray(transition) && transition.every((each) => typeof each === 'string');
  return alterState(chart, state, ({ on: { [event]: _, ...others } = {}, ...rest }) => ({
    ...rest,
    on: transition === undefined ? others : { ...others, [event]: isActions ? { actions: transition } : transition },
  }));
}

export interface ServiceChanges<State, Accepted extends Message>
  extends Pick<ServiceDefinition<never, State, Accepted>, 'afterEach'> {
  readonly on?: Partial<Handlers<State, Accepted>>;
}

export type ChartServiceChanges<Chart extends AnyStateMachine, State> = Partial<
  Pick<ChartServiceDefinition<Chart, State>, 'chart' | 'actions'>
>;

/** A service with some of its handlers, or its `afterEach`, replaced. `change` gets the original ones. */
export function alterService<Input, State, Accepted extends Message, Summary>(
  logic: ServiceLogic<Input, State, Accepted, Summary>,
  change: (original: ServiceDefinition<Input, State, Accepted>) => ServiceChanges<State, Accepted>,
): ServiceLogic<Input, State, Accepted>;
/** A service that runs a chart, with the chart or some of the actions that it provides replaced. */
export function alterService<Chart extends AnyStateMachine, State>(
  logic: ChartServiceLogic<Chart, State>,
  change: (original: ChartServiceDefinition<Chart, State>) => ChartServiceChanges<Chart, State>,
): ChartServiceLogic<Chart, State>;
export function alterService(logic: AnyActorLogic, change: (original: never) => object): AnyActorLogic {
  if (!('definition' in Object(logic)) || 'root' in logic)
    throw new InputError('alterService takes a service. For a chart, use alterTransition or alterState.');
  const { definition } = logic as unknown as { definition: Record<string, object> };
  const changes = change(definition as never) as Record<string, object>;
  const [parts, whole] = 'chart' in definition ? ['actions', 'chart'] : ['on', 'afterEach'];
  demandAmong(Object.keys(changes), [parts, whole], 'This service has no part');
  demandAmong(
    Object.keys(changes[parts] ?? {}),
    Object.keys(definition[parts] ?? {}),
    `This service's "${parts}" has no`,
  );
  const altered = { ...definition, ...changes, [parts]: { ...definition[parts], ...changes[parts] } } as never;
  return 'chart' in definition ? chartService(altered) : service(altered);
}

/** The owners that step a chart themselves. */
const OWNERS: Record<string, (chart: AnyStateMachine) => Record<string, AnyActorLogic>> = {
  'localized-resource': (resource) => ({ tracker: tracker({ resource }) }),
  'rm-container': (rmContainer) => ({ scheduler: scheduler({ rmContainer }) }),
  'am-session': (session) => ({ 'am-service': amService(session) }),
};

/** A fault's `logic` that runs this variant of one of yarnlet's charts, inside the service that runs the original. */
export function logicFor(chart: AnyStateMachine): Record<string, AnyActorLogic> {
  const { id } = chart;
  demandAmong([id], [...machines.keys()], 'yarnlet has no chart');
  const shipped = wiring.logic[id];
  if (!shipped) return OWNERS[id]?.(chart) ?? {};
  const isServed = shipped !== machines.get(id);
  return {
    [id]: isServed ? alterService(shipped as ChartServiceLogic<AnyStateMachine, unknown>, () => ({ chart })) : chart,
  };
}
