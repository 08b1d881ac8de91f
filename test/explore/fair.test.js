import { expect, test } from 'vitest';
import { jobEndsAs, workIsKept } from '../../src/faults/restarts.ts';
import { NO_EXPIRIES } from '../../src/faults/workloads.ts';
import { yarn5290 } from '../../src/faults/yarn-5290.ts';
import { yarn9432 } from '../../src/faults/yarn-9432.ts';
import { clusterScenario, restartResourceManager, submitJob, withinDaemon } from '../../src/hosts/explore/cluster.ts';
import { explore } from '../../src/hosts/explore/explore.ts';

const budgets = { timers: NO_EXPIRIES };

/** What a bug's own scenario does, without its scheduler. */
const workloadOf = ({ scenario: { setup, clients, outside, runsUntilKilled, canHappen } }) => ({
  setup,
  clients,
  outside,
  runsUntilKilled,
  canHappen,
});

test.each([
  [yarn9432.id, { ...workloadOf(yarn9432), nodes: [8, 8], eager: false }, yarn9432.logic, 'no-excess-reservation'],
  [yarn5290.id, { ...workloadOf(yarn5290), nodes: [8] }, yarn5290.logic, 'space-not-reused-early'],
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
