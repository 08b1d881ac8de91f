import { arrives, clusterScenario } from '../hosts/explore/cluster.ts';
import { reportContainers, rmNode } from '../machines/rm-node.ts';
import { newlyCompleted } from '../machines/rm-node-status.ts';
import { ExitStatus } from '../records/container.ts';
import type { BugWithScenario } from './fault.ts';
import { ask, MASTER, NO_EXPIRIES, restart, start, submitClient } from './workloads.ts';

const unsuspectingNode = rmNode.provide({ actions: { reportContainers: reportContainers(newlyCompleted, () => []) } });

export const yarn5197: BugWithScenario = {
  id: 'YARN-5197',
  title: 'A container whose completion is lost is never freed',
  mechanism:
    'The ResourceManager freed a container only when its node reported the end, not when it stopped reporting it.',
  fix: 'A running container that vanishes from the heartbeats is completed as aborted.',
  breaks: 'running-containers-are-reported',
  logic: { 'rm-node': unsuspectingNode },
  scenario: clusterScenario({
    name: 'yarn-5197',
    description:
      'A container runs on a node whose NodeManager restarts at any moment, and forgets what it had to report.',
    nodes: [1],
    setup: [submitClient(), ask('task', 1), start(1)],
    clients: { operator: [restart('node1')] },
    outside: [MASTER],
    budgets: { timers: NO_EXPIRIES },
    canHappen: {
      'the ApplicationMaster hears that the container was aborted': arrives('CONTAINERS_COMPLETED', ({ completions }) =>
        completions.some(({ exitStatus }) => exitStatus === ExitStatus.ABORTED),
      ),
    },
  }),
};
