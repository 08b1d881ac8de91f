import { clusterScenario, reaches, restartResourceManager } from '../hosts/explore/cluster.ts';
import { type RMNodeContext, rmNode } from '../machines/rm-node.ts';
import { difference } from '../machines/rm-node-status.ts';
import { rm } from '../records/addresses.ts';
import { applicationOfContainer } from '../records/ids.ts';
import type { RMNodeEvent } from '../records/resource-manager-messages.ts';
import { send } from '../runtime/effects.ts';
import { eventOf, tell } from '../runtime/tell.ts';
import type { BugWithScenario } from './fault.ts';
import {
  heartbeat,
  killApplication,
  MASTER,
  NO_EXPIRIES,
  start,
  stopContainer,
  submitClient,
  tellLaunchedClient,
} from './workloads.ts';

/** It knows that an application is on its node only by that application's containers. */
const reportApplications = tell<RMNodeContext, RMNodeEvent>(({ context, event }) => {
  const { running, completed } = eventOf(event, 'STATUS_UPDATE');
  const seen = new Set([...running, ...completed].map(({ id }) => applicationOfContainer(id)));
  return difference([...seen], context.applications).map((id) =>
    send(rm.app(id), { type: 'APP_RUNNING_ON_NODE', nodeId: context.node.id }),
  );
});

export const yarn1885: BugWithScenario = {
  id: 'YARN-1885',
  title: 'After a restart, a node is never told that an application has ended',
  mechanism:
    'The ResourceManager learned where an application had run only from its containers. After a restart it knew ' +
    'nothing of a node on which they had all ended.',
  fix: 'A node reports every application whose files it keeps, and is told of the end of each.',
  breaks: 'ended-applications-leave-nodes',
  logic: { 'rm-node': rmNode.provide({ actions: { reportApplications } }) },
  scenario: clusterScenario({
    name: 'yarn-1885',
    description:
      "An application's only container has ended. The ResourceManager restarts, and the application is killed.",
    nodes: [1],
    store: true,
    setup: [
      submitClient(),
      tellLaunchedClient({ type: 'ADD_REQUESTS', requests: [{ id: 'task', resource: { memory: 1024, vcores: 1 } }] }),
      start(1),
      stopContainer(1),
      tellLaunchedClient({ type: 'ALLOCATE_NOW' }),
      heartbeat('node1'),
      ...restartResourceManager(),
    ],
    clients: { user: [killApplication()] },
    outside: [MASTER],
    budgets: { timers: NO_EXPIRIES },
    canHappen: { 'the node cleans up': reaches('application', 'FINISHED') },
  }),
};
