// What random walks over whole clusters have turned up, each cut down to a scenario that can be searched in full.
import { expect, test } from 'vitest';
import { wiring } from '../../src/actors/wiring.ts';
import { stimuli, workloadScenario } from '../../src/api/testing.ts';
import { preempt, restart } from '../../src/faults/workloads.ts';
import { arrives, clusterScenario, reaches, submitJob, withinDaemon } from '../../src/hosts/explore/cluster.ts';
import { explore } from '../../src/hosts/explore/explore.ts';
import { rm } from '../../src/records/addresses.ts';
import { NO_RESOURCE } from '../../src/records/resource.ts';
import { send } from '../../src/runtime/effects.ts';
import { service } from '../../src/runtime/service.ts';

const { allocate, external, job, register, resize, restartNode, shutDown, start, startDaemon, stopDaemon } = stimuli;

test('a container that a restart loses before it was ever reported is written off, with no wait for its expiry', () => {
  const scenario = clusterScenario({
    name: 'lost-unreported',
    nodes: [1],
    prompt: withinDaemon,
    clients: { user: [submitJob({}, { managed: false })], operator: [restart('node1')] },
    invariants: [
      { name: 'job-ends', holds: 'settled', check: (view) => view.actors('app').map(() => 'The job still waits.') },
    ],
  });
  expect(explore(scenario)).toMatchObject({ verdict: 'narrowed', violation: null });
});

test("a kept container's completion waits for a next attempt that has nowhere to start", () => {
  const scenario = clusterScenario({
    name: 'kept-for-next-attempt',
    nodes: [2],
    prompt: withinDaemon,
    setup: [
      submitJob({}, { keepContainers: true }),
      send(rm.node('node1'), { type: 'GRACEFUL_DECOMMISSION' }),
      preempt(1),
    ],
    canHappen: {
      'the first attempt fails': reaches('app-attempt', 'FAILED'),
      'its task ends': arrives('CONTAINER_FINISHED', ({ reportedBy }) => reportedBy === 'node1'),
    },
  });
  expect(explore(scenario)).toMatchObject({ verdict: 'narrowed', violation: null });
});

test('a free timer may set one that needs a budget, under the same name', () => {
  const scenario = workloadScenario({
    name: 'launch-retry-then-expiry',
    nodes: [1],
    prompt: withinDaemon,
    clients: { user: [stimuli.external(1, { process: { serves: true } })] },
    budgets: { drops: 1, timers: [{ type: 'EXPIRE', of: rm.apps, times: 1 }] },
  });
  expect(explore(scenario, { walks: 30 }).violation).toBeNull();
});

test('a completion is not held against a node that dies before it hears of the receipt', () => {
  const scenario = workloadScenario({
    name: 'dead-before-receipt',
    nodes: [1],
    prompt: withinDaemon,
    clients: { user: [stimuli.job(1, { managed: false })], crash: [stimuli.stopDaemon('nm/node1')] },
  });
  expect(explore(scenario, { walks: 60 }).violation).toBeNull();
});

test.each([
  ['never returns waits for its expiry', []],
  ['has forgotten the master counts as a failure', [stimuli.startDaemon('nm/node1')]],
])('a recovered attempt whose node %s', (_, returning) => {
  const scenario = workloadScenario({
    name: 'both-daemons-crash',
    nodes: [2],
    store: true,
    setup: [job(1, { maxAttempts: 1, process: { serves: true } })],
    clients: { crash: [stopDaemon('rm'), stopDaemon('nm/node1'), ...returning, startDaemon('rm')] },
  });
  expect(explore(scenario, { walks: 5 }).violation).toBeNull();
});

test.each([
  ['start', [], [stimuli.external(1, { managed: false })]],
  ['recovery', [stimuli.external(1, { managed: false })], [stimuli.stopDaemon('rm'), stimuli.startDaemon('rm')]],
])("a client's order to fail a stored attempt may overtake its %s", (_, setup, first) => {
  const clients = { first, user: [stimuli.failAttempt(1)] };
  const scenario = workloadScenario({ name: 'early-fail', nodes: [], store: true, setup, clients });
  expect(explore(scenario).violation).toBeNull();
});

test('a node that restarts before it has acted on a decrease is told of it again', () => {
  const scenario = workloadScenario({
    name: 'decrease-lost-in-restart',
    nodes: [2],
    setup: [
      ...[external(1, { managed: false }), register(1), allocate(1, 0, { count: 1, size: 2 }), allocate(1, 1)],
      start(1, 1, { size: 2, serves: true }),
    ],
    clients: { caller: [resize(1, 2, 2, 1, 0)], crash: [restartNode('node1')] },
    budgets: { timers: [{ type: 'HEARTBEAT_DUE', times: 1 }] },
  });
  expect(explore(scenario)).toMatchObject({ verdict: 'proved' });
});

test('a recovered master that registers as its node leaves for good waits for its expiry', () => {
  const scenario = workloadScenario({
    name: 'registered-without-its-node',
    nodes: [1],
    store: true,
    setup: [external(1, { process: { serves: true } })],
    clients: { outage: [stopDaemon('rm'), shutDown('node1'), startDaemon('rm'), register(1)] },
  });
  expect(explore(scenario, { walks: 20 }).violation).toBeNull();
});

test('a node that has written a container off may report its end after another restart', () => {
  const scenario = workloadScenario({
    name: 'vanished-and-then-ended',
    nodes: [1],
    setup: [job(1, { managed: false })],
    clients: { restarts: [restart('node1'), restartNode('node1')] },
  });
  expect(explore(scenario, { walks: 300 }).violation).toBeNull();
});

test("a node's new size is not given to an RMNode that is made after it was set", () => {
  const clients = { growth: [stimuli.resizeNode('registry', 'node1', 5)] };
  const scenario = workloadScenario({ name: 'resized-before-registering', nodes: [2], coldStart: true, clients });
  expect(explore(scenario)).toMatchObject({ verdict: 'proved' });
});

test('a move that arrives after the end of an application was stored need not be stored', () => {
  const scenario = workloadScenario({
    name: 'moved-while-finishing',
    nodes: [3],
    fairScheduler: { queues: [{ name: 'default' }] },
    store: true,
    setup: [stimuli.scripted(1, [{ type: 'unregister' }])],
    clients: { user: [stimuli.move(1, 'default')] },
    budgets: { timers: [{ type: 'DEED_DUE', times: 1 }] },
  });
  expect(explore(scenario)).toMatchObject({ violation: null, complete: true, neverHappened: [] });
});

test('after a restart, a later attempt may get back a kept container that was lost with its node', () => {
  const scenario = workloadScenario({
    name: 'kept-and-taken-back',
    nodes: [4],
    store: true,
    setup: [job(1, { keepContainers: true, process: { serves: true } })],
    clients: { outage: [stopDaemon('rm'), startDaemon('rm', 1)] },
    budgets: { timers: [{ type: 'EXPIRE', of: rm.node('node1'), times: 1 }] },
  });
  expect(explore(scenario, { walks: 300 }).violation).toBeNull();
});

test('a node that has been given up on does not kill what it is granted after it has registered again', () => {
  const scenario = workloadScenario({
    name: 'granted-during-resync',
    nodes: [1],
    setup: [stopDaemon('rm'), startDaemon('rm'), job(1, { managed: false })],
    budgets: { timers: [{ type: 'HEARTBEAT_DUE', times: 1 }] },
  });
  expect(explore(scenario, { walks: 300 }).violation).toBeNull();
});

test('after a restart, a master that does not say what it holds may get back a container that was lost', () => {
  const scenario = workloadScenario({
    name: 'lost-and-taken-back',
    nodes: [2],
    store: true,
    setup: [
      ...[external(1, { managed: false }), register(1), allocate(1, 0, { count: 1 }), allocate(1, 1)],
      start(1, 1, { serves: true }),
    ],
    clients: { caller: [allocate(1, 2)], outage: [stopDaemon('rm'), startDaemon('rm', 1)] },
    budgets: { timers: [{ type: 'EXPIRE', of: rm.node('node1'), times: 1 }] },
  });
  expect(explore(scenario, { walks: 300 }).violation).toBeNull();
});

test('an id that is submitted again to a ResourceManager that has forgotten it is not held to its first end', () => {
  const scenario = workloadScenario({
    name: 'submitted-again',
    nodes: [1],
    setup: [external(1, { managed: false }), stimuli.kill(1), stopDaemon('rm'), startDaemon('rm', 1)],
    clients: { user: [external(1, { process: { serves: true } })] },
    budgets: { timers: [{ type: 'HEARTBEAT_DUE', times: 1 }] },
  });
  expect(explore(scenario, { walks: 50 }).violation).toBeNull();
});

test('a node that has grown is still that large when it restarts and keeps its work', () => {
  const scenario = workloadScenario({
    name: 'grown-and-restarted',
    nodes: [1],
    setup: [
      ...[stimuli.resizeNode('node', 'node1', 2), stimuli.resizeNode('registry', 'node1', 2)],
      ...[external(1, { managed: false }), register(1), allocate(1, 0, { count: 2 }), allocate(1, 1)],
      ...[start(1, 1, { serves: true }), start(1, 2, { serves: true })],
    ],
    clients: { operator: [restartNode('node1')] },
  });
  expect(explore(scenario, { walks: 20 }).violation).toBeNull();
});

test('a service that breaks an invariant as it starts is caught, though it never takes a step', () => {
  const { definition } = wiring.logic.launcher;
  const shrunken = service({
    ...definition,
    create: (input, out) =>
      definition.create(input.recovered?.length ? { ...input, capacity: NO_RESOURCE } : input, out),
  });
  const scenario = workloadScenario({
    name: 'shrunken-on-restart',
    nodes: [1],
    setup: [
      external(1, { managed: false }),
      register(1),
      allocate(1, 0, { count: 1 }),
      allocate(1, 1),
      start(1, 1, { serves: true }),
    ],
    clients: { operator: [restartNode('node1')] },
  });
  const altered = { ...scenario, wiring: { logic: { ...scenario.wiring.logic, launcher: shrunken } } };
  expect(explore(altered, { walks: 20 }).violation?.invariant).toBe('node-never-overcommits');
});
