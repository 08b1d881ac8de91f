import { rm } from '../records/addresses.ts';
import type { Completion, RunningContainer } from '../records/container.ts';
import type { ContainerId, NodeId } from '../records/ids.ts';
import type { NodeInfo } from '../records/node.ts';
import { NO_LABEL } from '../records/queue-config.ts';
import { NO_RESOURCE, plus, type Resource } from '../records/resource.ts';
import { largerOfEach } from './arithmetic.ts';
import { changeNode, type Sign, shifted } from './books.ts';
import { addLeftover, endClaim, inOrder, launch, phaseOf, revoke, unreserve } from './claims.ts';
import { noteOverdraft } from './limits.ts';
import { compareIds } from './ordering.ts';
import { partitionFor } from './queues.ts';
import type { Claim, Node, SchedulerState, Step } from './state.ts';

/** Enough to explain an empty cluster, without growing with each node that ever left. */
const MAX_ABSENT_NODES = 10;

function bookCapacity(state: SchedulerState, { partition, info }: Node, sign: Sign): void {
  state.total = shifted(state.total, info.capacity, sign);
  state.largestNode = sign > 0 && state.largestNode ? largerOfEach(state.largestNode, info.capacity) : undefined;
  partition.total = shifted(partition.total, info.capacity, sign);
  partition.capacities = undefined;
  state.revision++;
}

export function largestNode(state: SchedulerState): Resource {
  state.largestNode ??= [...state.nodes.values()].map(({ info }) => info.capacity).reduce(largerOfEach, NO_RESOURCE);
  return state.largestNode;
}

export function enterNode(state: SchedulerState, info: NodeInfo, draining: boolean): Node {
  const node: Node = {
    info,
    partition: partitionFor(state, info.label ?? NO_LABEL),
    free: info.capacity,
    claims: [],
    reservation: undefined,
    leftovers: new Map(),
    draining,
  };
  state.nodes.set(info.id, node);
  state.absentNodes.delete(info.id);
  node.partition.nodes.add(node);
  node.partition.open?.join(node);
  bookCapacity(state, node, 1);
  return node;
}

/** A container that no application holds is stopped, and keeps its space until its node reports its end. */
export function stopStray(step: Step, nodeId: NodeId, { id, resource }: RunningContainer, late: boolean): void {
  const node = step.state.nodes.get(nodeId);
  if (node && !node.leftovers.has(id)) addLeftover(step.state, node, id, { resource, charged: true, late });
  step.out.send(rm.node(nodeId), { type: 'CLEANUP_CONTAINER', containerId: id });
}

export function removeNode(step: Step, node: Node, diagnostics: string): void {
  const { state } = step;
  const { absentNodes } = state;
  for (const claim of inOrder(node.claims)) {
    // Restoring one claim's ask may have dropped a reservation that comes later in the list.
    if (state.claims.has(claim.id)) revoke(step, claim, 'KILL', diagnostics);
  }
  state.nodes.delete(node.info.id);
  node.partition.nodes.delete(node);
  node.partition.open?.leave(node);
  bookCapacity(state, node, -1);
  noteOverdraft(state);
  absentNodes.set(node.info.id, diagnostics);
  for (const id of [...absentNodes.keys()].sort(compareIds).slice(MAX_ABSENT_NODES)) absentNodes.delete(id);
}

/** No report will ever come of a grant that the node had yet to report. Those that it had will be seen to vanish. */
export function writeOffUnreported(step: Step, node: Node): void {
  for (const claim of inOrder(node.claims).filter((each) => phaseOf(each) === 'ACQUIRED')) {
    revoke(step, claim, 'KILL', `${node.info.id} restarted.`);
  }
}

export function setDraining(step: Step, node: Node, draining: boolean): void {
  if (draining && node.reservation) unreserve(step, node.reservation);
  changeNode(step.state, node, { draining });
}

/** The claim that a node's report is about. One that nobody has collected cannot have been started by right. */
function reportedClaim(step: Step, nodeId: NodeId, id: ContainerId): Claim | undefined {
  const claim = step.state.claims.get(id);
  if (claim?.node.info.id !== nodeId) return undefined;
  if (!claim.reservedFor && !claim.consumed) return claim;
  revoke(step, claim, 'KILL', 'Container was started before it was handed out');
  return undefined;
}

export function noteLaunches(step: Step, nodeId: NodeId, launched: readonly RunningContainer[]): void {
  for (const running of launched) {
    const claim = reportedClaim(step, nodeId, running.id);
    if (!claim) stopStray(step, nodeId, running, true);
    else if (phaseOf(claim) === 'ACQUIRED') launch(step, claim);
  }
}

export function noteCompletions(step: Step, nodeId: NodeId, completed: readonly Completion[]): void {
  const { state, out } = step;
  const node = state.nodes.get(nodeId);
  const containerIds: ContainerId[] = [];
  for (const completion of completed) {
    const { id } = completion;
    const claim = reportedClaim(step, nodeId, id);
    if (claim) {
      endClaim(step, claim, { type: 'FINISHED', completion });
      continue;
    }
    containerIds.push(id);
    const leftover = node?.leftovers.get(id);
    node?.leftovers.delete(id);
    if (node && leftover?.charged) changeNode(state, node, { free: plus(node.free, leftover.resource) });
  }
  if (containerIds.length > 0) out.send(rm.node(nodeId), { type: 'FINISHED_CONTAINERS_PULLED_BY_AM', containerIds });
}
