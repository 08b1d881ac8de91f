import { clusterScenario, reaches } from '../hosts/explore/cluster.ts';
import { appAttempt } from '../machines/app-attempt.ts';
import { alterTransition } from './alter.ts';
import type { BugWithScenario } from './fault.ts';
import { NO_EXPIRIES, shutDown, submitProcessMaster, takenIn } from './workloads.ts';

export const yarn2359: BugWithScenario = {
  id: 'YARN-2359',
  title: "An attempt hangs when its ApplicationMaster's container dies uncollected",
  mechanism:
    'An attempt in SCHEDULED had no transition for CONTAINER_FINISHED. It logged the event and went on waiting.',
  fix: 'The attempt fails, and its application starts another.',
  breaks: 'attempts-end-with-their-master',
  logic: { 'app-attempt': alterTransition(appAttempt, 'SCHEDULED', 'CONTAINER_FINISHED', ['ignore']) },
  scenario: clusterScenario({
    name: 'yarn-2359',
    description: 'An application is submitted to a cluster of one node, which shuts down at any moment.',
    nodes: [1],
    clients: { user: [submitProcessMaster()], operator: [shutDown('node1')] },
    runsUntilKilled: () => true,
    budgets: { timers: NO_EXPIRIES },
    canHappen: {
      'the ApplicationMaster is launched': reaches('app-attempt', 'LAUNCHED'),
      'an attempt fails before it has its container': takenIn('SCHEDULED', 'CONTAINER_FINISHED'),
    },
  }),
};
