import { expect, test } from 'vitest';
import { jobEndsAs, workIsKept } from '../../src/faults/restarts.ts';
import { ask, cancelAsk, heartbeat, MASTER, NO_EXPIRIES, preempt, submitClient } from '../../src/faults/workloads.ts';
import { yarn5290 } from '../../src/faults/yarn-5290.ts';
import { yarn9432 } from '../../src/faults/yarn-9432.ts';
import {
  clusterScenario,
  gigabytes,
  reaches,
  restartResourceManager,
  submitJob,
  withinDaemon,
} from '../../src/hosts/explore/cluster.ts';
import { explore } from '../../src/hosts/explore/explore.ts';

const budgets = { timers: NO_EXPIRIES };

const RESERVING = {
  nodes: [8, 8],
  eager: false,
  setup: [
    submitClient(1),
    submitClient(2),
    ask('first', 5, {}, 1),
    heartbeat('node1'),
    ask('first', 5, {}, 2),
    heartbeat('node2'),
  ],
  clients: {
    'master-1': [ask('large', 6, { priority: 1 }, 1), cancelAsk('large', 1)],
    'master-2': [ask('small', 2, { priority: 1 }, 2)],
  },
  outside: [MASTER],
  canHappen: { 'a node is reserved': reaches('rm-container', 'RESERVED') },
};

const PREEMPTING = {
  nodes: [8],
  setup: [submitJob({ request: { resource: gigabytes(8) } }, { managed: false })],
  clients: { preemption: [preempt(1)] },
  runsUntilKilled: () => true,
};

test.each([
  [yarn9432.id, RESERVING, yarn9432.logic, 'no-excess-reservation'],
  [yarn5290.id, PREEMPTING, yarn5290.logic, 'space-not-reused-early'],
])(
  'the Fair Scheduler is free of %s in every order, and the same search finds the fault',
  (name, spec, logic, invariant) => {
    const search = (more) => explore(clusterScenario({ name, fairScheduler: {}, budgets, ...spec, ...more }));
    expect(search().violation).toBeNull();
    expect(search({ logic }).violation).toMatchObject({ invariant });
  },
);

test('a job keeps its work, in a queue made on demand, wherever the ResourceManager crashes', () => {
  const scenario = clusterScenario({
    name: 'fair-restart',
    nodes: [2],
    store: true,
    fairScheduler: { defaults: { maxRunningApps: 1 } },
    setup: [submitJob()],
    clients: { crashes: restartResourceManager() },
    prompt: withinDaemon,
    budgets,
    invariants: [workIsKept, jobEndsAs('SUCCEEDED')],
  });
  expect(explore(scenario).violation).toBeNull();
});
