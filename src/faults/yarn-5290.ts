import { launcher } from '../actors/node-manager/launcher.ts';
import { arrives, clusterScenario, gigabytes, nthContainer, submitJob } from '../hosts/explore/cluster.ts';
import { rmContainer } from '../machines/rm-container.ts';
import { minus, NO_RESOURCE, plus } from '../records/resource.ts';
import { ignore } from '../runtime/tell.ts';
import { scheduler } from '../scheduler/scheduler.ts';
import { alterService } from './alter.ts';
import type { BugWithScenario } from './fault.ts';
import { NO_EXPIRIES, preempt } from './workloads.ts';

/** Hadoop's NodeManager starts whatever the ResourceManager has granted, without counting. */
const trustingLauncher = alterService(launcher, ({ afterEach }) => ({
  afterEach(state, out) {
    const credit = [...state.queued.values()].map(({ container }) => container.resource).reduce(plus, NO_RESOURCE);
    state.free = plus(state.free, credit);
    afterEach?.(state, out);
    state.free = minus(state.free, credit);
  },
}));

export const yarn5290: BugWithScenario = {
  id: 'YARN-5290',
  title: 'Space is reused while it is still occupied',
  mechanism:
    "The scheduler freed a killed container's space at once, though its node hears of the kill only with the next " +
    'heartbeat. The node started whatever it was given.',
  fix: 'The scheduler keeps the space until the node reports the end, and a node holds back a launch that does not fit.',
  breaks: 'node-never-overcommits',
  // Hadoop's own totals balanced throughout. The harm is on the node.
  outruns: ['space-not-reused-early'],
  logic: {
    scheduler: scheduler({ rmContainer: rmContainer.provide({ actions: { holdNodeUntilStopped: ignore } }) }),
    launcher: trustingLauncher,
  },
  scenario: clusterScenario({
    name: 'yarn-5290',
    description: 'An 8 GB task fills its node, and is preempted. Its ApplicationMaster asks for another container.',
    nodes: [8],
    setup: [submitJob({ request: { resource: gigabytes(8) } }, { managed: false })],
    clients: { preemption: [preempt(1)] },
    runsUntilKilled: () => true,
    budgets: { timers: NO_EXPIRIES },
    canHappen: {
      'the task runs again': arrives('PROCESS_STARTED', ({ containerId }) => containerId === nthContainer(2)),
    },
  }),
};
