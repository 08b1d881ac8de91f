import { describe, expect, test } from 'vitest';
import { jobEndsAs, workIsKept } from '../../src/faults/restarts.ts';
import { NO_EXPIRIES, preempt, restart, setHealth } from '../../src/faults/workloads.ts';
import { clusterScenario, restartNode, restartResourceManager, submitJob } from '../../src/hosts/explore/cluster.ts';
import { explore } from '../../src/hosts/explore/explore.ts';
import { HEARTBEAT_TIMERS } from '../../src/hosts/explore/scenario.ts';

const beats = ['HEARTBEAT_DUE', 'ALLOCATE_DUE'].map((type) => ({ type, times: 3 }));

function expectToHold(spec) {
  const scenario = clusterScenario({ name: 'crashes', nodes: [2, 1], store: true, ...spec });
  expect(explore(scenario, { walks: 20 })).toMatchObject({ violation: null, verdict: 'sampled' });
}

describe.each([true, false])('through two crashes of the ResourceManager, a job, managed: %s,', (managed) => {
  test('keeps its work though messages are lost and repeated, and a NodeManager restarts', () => {
    const job = submitJob({ count: 3 }, { managed });
    expectToHold({
      setup: [job],
      clients: { crashes: restartResourceManager(2), node: [restartNode('node1')] },
      budgets: { drops: 2, duplicates: 2, timers: [...beats, ...NO_EXPIRIES] },
      invariants: [workIsKept, jobEndsAs('SUCCEEDED')],
    });
  });

  test('ends, and leaves nothing, though containers and nodes are lost too', () =>
    expectToHold({
      setup: [submitJob({ count: 3 }, { managed, keepContainers: true })],
      freeTimers: [...HEARTBEAT_TIMERS, 'RECOVERY_DUE', 'EXPIRY_DUE'],
      clients: {
        crashes: restartResourceManager(2),
        preemption: [preempt(2), preempt(1)],
        node: [restart('node1')],
        disks: [setHealth('node2', false), setHealth('node2', true)],
      },
      budgets: { drops: 2, duplicates: 2, failedProcesses: 1, timers: beats },
      invariants: [jobEndsAs('SUCCEEDED', 'FAILED')],
    }));
});
