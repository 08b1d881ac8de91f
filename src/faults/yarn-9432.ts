import { arrives, clusterScenario, reaches } from '../hosts/explore/cluster.ts';
import { applicationOfContainer } from '../records/ids.ts';
import { scheduler } from '../scheduler/scheduler.ts';
import type { BugWithScenario } from './fault.ts';
import { ask, cancelAsk, heartbeat, MASTER, NO_EXPIRIES, submitClient } from './workloads.ts';

export const yarn9432: BugWithScenario = {
  id: 'YARN-9432',
  title: 'A reservation outlives its ask',
  mechanism:
    'With multi-node placement, a reservation was looked at again only by descending into its queue. That takes ' +
    'pending demand there, and a cluster that is not full, counting the reservation itself.',
  fix: 'A reservation is dropped in the step in which its ask falls, and every pass revisits every reserved node.',
  breaks: 'reservations-are-given-up',
  // Hadoop never dropped a reservation in the same step. Its bug was that no later heartbeat did either.
  outruns: ['no-excess-reservation'],
  logic: {
    scheduler: scheduler({
      policies: {
        dropExcessReservations: () => {},
        revisitsReservation(reader, { id, nodeId }) {
          const { label } = reader.node(nodeId) ?? {};
          const queue = reader.queue(reader.application(applicationOfContainer(id))?.queue, label, 0);
          return (queue?.pending.memory ?? 0) > 0 && (reader.queue('root', label, 0)?.utilization ?? 0) < 1;
        },
      },
    }),
  },
  scenario: clusterScenario({
    name: 'yarn-9432',
    description:
      'Two 8 GB nodes each hold 5 GB. One application asks for 6 GB and then cancels; another asks for 2 GB. ' +
      'Multi-node placement is on.',
    nodes: [8, 8],
    eager: false,
    scheduler: { multiNodePlacement: true, queues: [{ name: 'default', capacity: 100, amShare: 1 }] },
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
    budgets: { timers: NO_EXPIRIES },
    canHappen: {
      'a node is reserved': reaches('rm-container', 'RESERVED'),
      'the 2 GB ask is granted': arrives('CONTAINERS_ALLOCATED', ({ grants }) =>
        grants.some(({ requestId }) => requestId === 'small'),
      ),
    },
  }),
};
