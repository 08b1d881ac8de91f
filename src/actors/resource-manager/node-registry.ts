import type { RMNodeInput } from '../../machines/rm-node.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { RunningContainer } from '../../records/container.ts';
import type { NodeId } from '../../records/ids.ts';
import type { NodeInfo, NodeState } from '../../records/node.ts';
import type { NodeRegistryMessage } from '../../records/resource-manager-messages.ts';
import { spawn } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';

export type NodeRegistryInput = Pick<RMNodeInput, 'expiryMs' | 'responseIdModulus'>;

export interface KnownNode {
  readonly node: NodeInfo;
  generation: number;
  /** The generation that its last registration asked for, by which a repeat is known. */
  readonly asked?: number;
  state: NodeState;
  healthReport: string;
  /** What the node held when it last registered. */
  occupied: readonly RunningContainer[];
  /** It registered just as its RMNode ended, and waits for word of how that ended. */
  returning: boolean;
}

export interface NodeRegistryState {
  readonly settings: NodeRegistryInput;
  readonly nodes: Map<NodeId, KnownNode>;
}

const hasEnded = (state: NodeState): boolean => ['DECOMMISSIONED', 'LOST', 'REBOOTED', 'SHUTDOWN'].includes(state);

function orderShutdown(id: NodeId, out: Outbox): void {
  out.send(nm.statusUpdater(id), { type: 'SHUTDOWN_ORDERED', diagnostics: `${id} was decommissioned.` });
}

function admit({ settings }: NodeRegistryState, known: KnownNode, out: Outbox): void {
  const { node, generation, occupied } = known;
  known.returning = false;
  if (known.state === 'DECOMMISSIONED') {
    orderShutdown(node.id, out);
    return;
  }
  known.state = 'NEW';
  known.occupied = [];
  out.emit(spawn<RMNodeInput>(rm.node(node.id), 'rm-node', { ...settings, node, generation, occupied }));
  out.send(rm.node(node.id), { type: 'STARTED' });
}

/** The owner of the RMNodes. It admits nodes, and answers for those that it has given up on. */
export const nodeRegistry = service<NodeRegistryInput, NodeRegistryState, NodeRegistryMessage, { count: number }>({
  create: (settings) => ({ settings, nodes: new Map() }),
  on: {
    REGISTER_NODE(state, { node, occupied, generation: asked, recoveredFrom }, out) {
      const before = state.nodes.get(node.id);
      const isReconnecting = before !== undefined && !hasEnded(before.state);
      if (isReconnecting && asked !== undefined && asked === before.asked) {
        return out.send(rm.node(node.id), { type: 'REGISTRATION_REPEATED' });
      }
      const generation = Math.max(asked ?? 0, (before?.generation ?? 0) + 1);
      const known: KnownNode = {
        // While its RMNode lives, only an administrator changes a node's size and label.
        node: isReconnecting ? before.node : node,
        state: before?.state ?? 'NEW',
        healthReport: before?.healthReport ?? '',
        returning: false,
        generation,
        asked,
        occupied,
      };
      state.nodes.set(node.id, known);
      // The RMNode confirms a reconnection itself, so the node cannot heartbeat before its response ids restart.
      if (isReconnecting) out.send(rm.node(node.id), { type: 'RECONNECTED', generation, recoveredFrom });
      else admit(state, known, out);
    },
    UNREGISTER_NODE({ nodes }, { nodeId }, out) {
      const known = nodes.get(nodeId);
      if (known) known.returning = false;
      out.send(rm.node(nodeId), { type: 'SHUTDOWN' });
    },
    RESOURCE_UPDATE({ nodes }, { node }, out) {
      const known = nodes.get(node.id);
      if (known) nodes.set(node.id, { ...known, node });
      out.send(rm.node(node.id), { type: 'RESOURCE_UPDATE', node });
    },
    NODE_STATE_CHANGED(state, { node, state: nodeState, healthReport }, out) {
      const known = state.nodes.get(node.id);
      if (!known) return out.invalid();
      const isFirstStart = known.generation === 1 && known.state === 'NEW';
      if (!isFirstStart) out.send(rm.amService, { type: 'NODE_STATE_CHANGED', node, state: nodeState, healthReport });
      known.state = nodeState;
      known.healthReport = healthReport;
      if (known.returning && hasEnded(nodeState)) admit(state, known, out);
    },
    UNDELIVERED(state, { to, message }, out) {
      const known = state.nodes.get(to.slice(rm.node('').length));
      if (known && message.type === 'RECONNECTED') {
        if (hasEnded(known.state)) admit(state, known, out);
        else known.returning = true;
      } else if (message.type === 'STATUS_UPDATE' && (!known || hasEnded(known.state))) {
        // An unknown node registered with an earlier ResourceManager. Any other may have missed its last order.
        if (known?.state === 'DECOMMISSIONED') orderShutdown(message.nodeId, out);
        else out.send(nm.statusUpdater(message.nodeId), { type: 'RESYNC', generation: message.generation });
      }
    },
  },
  summarize: ({ nodes }) => ({ count: nodes.size }),
  details: ({ nodes }) => ({ nodes: Object.fromEntries([...nodes].map(([id, { state }]) => [id, state])) }),
});
