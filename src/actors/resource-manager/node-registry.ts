import type { RMNodeInput } from '../../machines/rm-node.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { RunningContainer } from '../../records/container.ts';
import type { NodeId } from '../../records/ids.ts';
import type { NodeInfo, NodeState } from '../../records/node.ts';
import type { NodeRegistryMessage } from '../../records/resource-manager-messages.ts';
import type { FirstReport } from '../../records/scheduler-messages.ts';
import { spawn } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';
import { type Holding, holding } from './holding.ts';

export interface NodeRegistryInput extends Pick<RMNodeInput, 'expiryMs' | 'responseIdModulus'> {
  /** Whether the ResourceManager takes back the work of the one before it. */
  readonly store?: boolean;
}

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
  /** Set until it first runs under a ResourceManager that has restarted. To the masters that is no news. */
  resynced?: true;
}

export interface NodeRegistryState extends Holding {
  readonly settings: NodeRegistryInput;
  readonly nodes: Map<NodeId, KnownNode>;
}

const hasEnded = (state: NodeState): boolean => ['DECOMMISSIONED', 'LOST', 'REBOOTED', 'SHUTDOWN'].includes(state);

function orderShutdown(id: NodeId, out: Outbox): void {
  out.send(nm.statusUpdater(id), { type: 'SHUTDOWN_ORDERED', diagnostics: `${id} was decommissioned.` });
}

function admit({ settings }: NodeRegistryState, known: KnownNode, out: Outbox, report?: FirstReport): void {
  const { node, generation, occupied } = known;
  known.returning = false;
  if (known.state === 'DECOMMISSIONED') {
    orderShutdown(node.id, out);
    return;
  }
  known.state = 'NEW';
  known.occupied = [];
  const { expiryMs, responseIdModulus } = settings;
  out.emit(
    spawn<RMNodeInput>(rm.node(node.id), 'rm-node', { expiryMs, responseIdModulus, node, generation, occupied }),
  );
  out.send(rm.node(node.id), { type: 'STARTED', ...report });
}

const { on, release } = holding<NodeRegistryState, Exclude<NodeRegistryMessage, { type: 'APPS_RECOVERED' }>>({
  REGISTER_NODE(state, { node, occupied, generation: asked, recoveredFrom, completed, resynced }, out) {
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
      resynced: before ? undefined : resynced,
      occupied,
    };
    state.nodes.set(node.id, known);
    // The RMNode confirms a reconnection itself, so the node cannot heartbeat before its response ids restart.
    if (isReconnecting) out.send(rm.node(node.id), { type: 'RECONNECTED', generation, recoveredFrom });
    else admit(state, known, out, state.settings.store && !before ? { completed, resynced } : undefined);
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
    const isFirstStart = (known.generation === 1 || known.resynced) && known.state === 'NEW';
    known.resynced = undefined;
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
      else {
        const keepWork = state.settings.store && !known ? true : undefined;
        out.send(nm.statusUpdater(message.nodeId), { type: 'RESYNC', generation: message.generation, keepWork });
      }
    }
  },
});

/** The owner of the RMNodes. It admits nodes, and answers for those that it has given up on. */
export const nodeRegistry = service<NodeRegistryInput, NodeRegistryState, NodeRegistryMessage, { count: number }>({
  create: (settings) => ({ settings, nodes: new Map(), held: settings.store ? [] : undefined }),
  on: { ...on, APPS_RECOVERED: (state, _, out) => release(state, out) },
  summarize: ({ nodes }) => ({ count: nodes.size }),
  details: ({ nodes }) => ({ nodes: Object.fromEntries([...nodes].map(([id, { state }]) => [id, state])) }),
});
