import { clusterScenario } from '../hosts/explore/cluster.ts';
import { rmNode } from '../machines/rm-node.ts';
import { scheduler } from '../scheduler/scheduler.ts';
import { alterTransition } from './alter.ts';
import type { BugWithScenario } from './fault.ts';
import { NO_EXPIRIES, restart, setHealth, takenIn } from './workloads.ts';

const RECONNECT_AND_JOIN = ['restartResponseIds', 'confirmRegistration', 'armExpiry', 'joinScheduler'];

export const yarn876: BugWithScenario = {
  id: 'YARN-876',
  title: 'An unhealthy node that reconnects is counted twice',
  mechanism:
    'Reconnecting added a node to the scheduler even while it was UNHEALTHY, and recovering added it again. The ' +
    'scheduler added up whatever it was told.',
  fix: 'Only a healthy heartbeat brings an UNHEALTHY node back, and the scheduler refuses a node that it has already.',
  breaks: 'capacity-is-sum-of-nodes',
  logic: {
    'rm-node': alterTransition(rmNode, 'UNHEALTHY', 'RECONNECTED', RECONNECT_AND_JOIN),
    scheduler: scheduler({ policies: { addsNodeAgain: () => true } }),
  },
  scenario: clusterScenario({
    name: 'yarn-876',
    description: 'A 5 GB node turns unhealthy and recovers. Its NodeManager restarts at any moment.',
    nodes: [5],
    clients: { disks: [setHealth('node1', false), setHealth('node1', true)], operator: [restart('node1')] },
    budgets: { drops: 1, timers: NO_EXPIRIES },
    canHappen: { 'an unhealthy node reconnects': takenIn('UNHEALTHY', 'RECONNECTED') },
  }),
};
