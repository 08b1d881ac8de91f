import { arrives, clusterScenario } from '../hosts/explore/cluster.ts';
import { rmNode } from '../machines/rm-node.ts';
import { nm, rm } from '../records/addresses.ts';
import type { NodeOrder } from '../records/node-manager-messages.ts';
import type { RMNodeEvent } from '../records/resource-manager-messages.ts';
import type { Envelope } from '../runtime/bus.ts';
import { alterTransition } from './alter.ts';
import type { BugWithScenario } from './fault.ts';
import { NO_EXPIRIES, restart } from './workloads.ts';

/** The registry answers a reconnection itself, while the RMNode has yet to hear of it. */
function confirmEarly(envelope: Envelope): Envelope[] {
  const event = envelope.message as RMNodeEvent;
  if (event.type !== 'RECONNECTED') return [envelope];
  const message: NodeOrder = { type: 'NODE_REGISTERED', generation: event.generation };
  return [envelope, { from: rm.nodes, to: nm.statusUpdater(envelope.to.slice(rm.node('').length)), message }];
}

export const yarn3896: BugWithScenario = {
  id: 'YARN-3896',
  title: 'A node that reconnects is evicted as out of step',
  mechanism:
    'The registration was answered at once, and the heartbeat id reset by a later event. A heartbeat that overtook ' +
    'that event looked far behind.',
  fix: 'The RMNode confirms a reconnection itself, in the step in which it resets the id.',
  breaks: 'faithful-nodes-stay',
  logic: {
    'rm-node': alterTransition(rmNode, 'RUNNING', 'RECONNECTED', ['restartResponseIds', 'armExpiry', 'reportRestart']),
  },
  route: confirmEarly,
  scenario: clusterScenario({
    name: 'yarn-3896',
    description: 'A node heartbeats, and its NodeManager restarts at any moment. A message may be lost or repeated.',
    nodes: [1],
    clients: { operator: [restart('node1')] },
    budgets: { drops: 1, duplicates: 1, timers: [{ type: 'HEARTBEAT_DUE', times: 3 }, ...NO_EXPIRIES] },
    canHappen: {
      'the node heartbeats after reconnecting': arrives('STATUS_UPDATE', ({ generation }) => generation > 1),
    },
  }),
};
