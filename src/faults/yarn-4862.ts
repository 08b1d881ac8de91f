import { arrives, clusterScenario } from '../hosts/explore/cluster.ts';
import { reportContainers, rmNode } from '../machines/rm-node.ts';
import { vanished } from '../machines/rm-node-status.ts';
import type { BugWithScenario } from './fault.ts';
import { ask, MASTER, NO_EXPIRIES, start, submitClient } from './workloads.ts';

const repeatingNode = rmNode.provide({
  actions: { reportContainers: reportContainers((_, { completed }) => completed, vanished) },
});

export const yarn4862: BugWithScenario = {
  id: 'YARN-4862',
  title: 'Duplicate completions pile up for the scheduler',
  mechanism:
    'A node repeats each completion until it is acknowledged, and the RMNode queued every repeat for the scheduler. ' +
    'Behind a slow scheduler they filled the heap.',
  fix: 'The RMNode remembers the completions that it has passed on, until the node is told to forget them.',
  breaks: 'completion-queued-once',
  logic: { 'rm-node': repeatingNode },
  scenario: clusterScenario({
    name: 'yarn-4862',
    description: 'A running container ends. Two heartbeats may come at any moment, and one message may be lost.',
    nodes: [1],
    setup: [submitClient(), ask('task', 1), start(1)],
    outside: [MASTER],
    budgets: { drops: 1, timers: [{ type: 'HEARTBEAT_DUE', times: 2 }, ...NO_EXPIRIES] },
    canHappen: {
      'the ApplicationMaster hears of the end': arrives('CONTAINERS_COMPLETED'),
      'a periodic heartbeat carries the completion': arrives(
        'STATUS_UPDATE',
        ({ periodic, completed }) => periodic && completed.length > 0,
      ),
    },
  }),
};
