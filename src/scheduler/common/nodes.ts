import { rm } from '../../records/addresses.ts';
import type { Completion, RunningContainer } from '../../records/container.ts';
import { type ContainerId, compareIds, type NodeId } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import { NO_LABEL } from '../../records/queue-config.ts';
import { minus, plus } from '../../records/resource.ts';
import type { FirstReport } from '../../records/scheduler-messages.ts';
import { largerOfEach, type Sign, shifted } from './arithmetic.ts';
import {
  abandon,
  addStopping,
  dropIncrease,
  endContainer,
  inOrder,
  launch,
  recordOf,
  revoke,
  stateOf,
  unreserve,
} from './containers.ts';
import { byNodeId, Node, Rack, type SchedulerContainer } from './model.ts';
import { recoverAbsentMasters, recoverCompleted, recoverRunning } from './recovery.ts';
import { noteSize, repeatSize } from './resizing.ts';
import type { SchedulerState, Step } from './state.ts';
import { changeNode, countContainer, partitionFor } from './usage.ts';

/** Enough to explain an empty cluster, without growing with each node that ever left. */
export const MAX_ABSENT_NODES = 10;

function countNode(state: SchedulerState, node: Node, sign: Sign): void {
  const { partition, info } = node;
  partition.open?.count(node, sign);
  state.total = shifted(state.total, info.capacity, sign);
  state.largestNode = sign > 0 && state.largestNode ? largerOfEach(state.largestNode, info.capacity) : undefined;
  partition.total = shifted(partition.total, info.capacity, sign);
  state.scheduler.nodeCounted(state, partition, sign);
  state.revision++;
}

/** The Fair Scheduler knows no labels. */
const partitionOfNode = (state: SchedulerState, { label }: NodeInfo) =>
  partitionFor(state, (!state.config.fair && label) || NO_LABEL);

export function enterNode(state: SchedulerState, info: NodeInfo, draining: boolean): Node {
  const rack = state.racks.get(info.rack) ?? new Rack();
  if (rack.nodes++ === 0) state.racks.set(info.rack, rack);
  const node = new Node(info, partitionOfNode(state, info), rack, draining);
  state.nodes.set(info.id, node);
  state.absentNodes.delete(info.id);
  node.partition.nodes.add(node);
  countNode(state, node, 1);
  return node;
}

/** A container that no application holds is stopped, and keeps its space until its node reports its end. */
export function stopStray(step: Step, nodeId: NodeId, { id, resource }: RunningContainer, late: boolean): void {
  const node = step.state.nodes.get(nodeId);
  if (node && !node.stopping.has(id)) addStopping(step.state, node, id, { resource, charged: true, late });
  step.out.send(rm.node(nodeId), { type: 'CLEANUP_CONTAINER', containerId: id });
}

export function addNode(step: Step, info: NodeInfo, occupied: readonly RunningContainer[], report: FirstReport): void {
  const { state } = step;
  // It joins the open nodes only once it is full, or each container would move it among them.
  const node = enterNode(state, info, true);
  const { revision } = state;
  state.scheduler.activateAll(state);
  for (const running of occupied) {
    // A node may have come back smaller than it was.
    if (!recoverRunning(step, node, running))
      stopStray(step, info.id, running, !state.math.fits(running.resource, node.free));
  }
  changeNode(state, node, { draining: false });
  noteCompletions(step, info.id, report.completed ?? []);
  recoverAbsentMasters(step, node, report);
  if (node.containers.length > 0) state.scheduler.containersRecovered(state);
  // As in Hadoop, there is a second pass: a user whose application has started may no longer share the AM limit.
  if (state.revision !== revision) state.scheduler.activateAll(state);
}

export function removeNode(step: Step, node: Node, diagnostics: string): void {
  const { state } = step;
  const { absentNodes } = state;
  for (const container of inOrder(node.containers)) {
    // Restoring one container's ask may have dropped a reservation that comes later in the list.
    if (state.containers.has(container.id)) revoke(step, container, 'KILL', diagnostics);
  }
  state.nodes.delete(node.info.id);
  node.partition.nodes.delete(node);
  if (--node.rack.nodes === 0) state.racks.delete(node.info.rack);
  countNode(state, node, -1);
  absentNodes.set(node.info.id, diagnostics);
  for (const id of [...absentNodes.keys()].sort(compareIds).slice(MAX_ABSENT_NODES)) absentNodes.delete(id);
}

/** Gives a node another label or size. Its containers stay, and count against the new label. */
export function updateNode(step: Step, node: Node, { label, capacity }: NodeInfo): void {
  const { state } = step;
  for (const container of inOrder(node.containers)) if (container.resizing) dropIncrease(step, container);
  if (node.reservation?.reservedFor) abandon(step, node.reservation, node.reservation.reservedFor);
  const { partition: before, containers } = node;
  for (const container of containers) countContainer(state, container, -1);
  before.nodes.delete(node);
  countNode(state, node, -1);
  node.free = plus(node.free, minus(capacity, node.info.capacity));
  node.info = { ...node.info, label, capacity };
  node.partition = partitionOfNode(state, node.info);
  node.partition.nodes.add(node);
  countNode(state, node, 1);
  for (const container of containers) {
    container.usage = state.scheduler.usageOf(container.app.queue, node.partition);
    countContainer(state, container, 1);
  }
  // Only now can it tell whether a queue has been left above its maximum.
  state.scheduler.nodeCounted(state, before, -1);
}

/** No report will ever come of a grant that the node had yet to report. Those that it had will be seen to vanish. */
export function writeOffUnreported(step: Step, node: Node): void {
  for (const container of inOrder(node.containers).filter((each) => stateOf(each) === 'ACQUIRED')) {
    revoke(step, container, 'KILL', `${node.info.id} restarted.`);
  }
}

/** A node that restarts may have heard an order, and not yet have acted on it. */
export function repeatOrders(step: Step, { info, stopping, containers }: Node): void {
  for (const containerId of [...stopping.keys()].sort())
    step.out.send(rm.node(info.id), { type: 'CLEANUP_CONTAINER', containerId });
  for (const container of inOrder(containers)) repeatSize(step, container);
}

export function setDraining(step: Step, node: Node, draining: boolean): void {
  if (draining && node.reservation) unreserve(step, node.reservation);
  changeNode(step.state, node, { draining });
}

/** The container that a node's report is about. One that nobody has collected cannot have been started by right. */
function reportedContainer(step: Step, nodeId: NodeId, id: ContainerId): SchedulerContainer | undefined {
  const container = step.state.containers.get(id);
  if (container?.node.info.id !== nodeId) return undefined;
  if (!container.reservedFor && !container.consumed) return container;
  revoke(step, container, 'KILL', 'Container was started before it was handed out');
  return undefined;
}

export function noteLaunches(step: Step, nodeId: NodeId, launched: readonly RunningContainer[]): void {
  for (const running of launched) {
    const container = reportedContainer(step, nodeId, running.id);
    if (container) {
      if (stateOf(container) === 'ACQUIRED') launch(step, container);
      if (running.version || recordOf(container).version) noteSize(step, container, running);
      continue;
    }
    const node = step.state.nodes.get(nodeId);
    if (node && recoverRunning(step, node, running)) step.state.scheduler.containersRecovered(step.state);
    else stopStray(step, nodeId, running, true);
  }
}

export function noteCompletions(step: Step, nodeId: NodeId, completed: readonly Completion[]): void {
  const { state, out } = step;
  const node = state.nodes.get(nodeId);
  const containerIds: ContainerId[] = [];
  for (const completion of completed) {
    const { id } = completion;
    const container = reportedContainer(step, nodeId, id);
    if (container) {
      endContainer(step, container, { type: 'FINISHED', completion });
      continue;
    }
    if (recoverCompleted(step, completion, nodeId)) continue;
    containerIds.push(id);
    const stopping = node?.stopping.get(id);
    node?.stopping.delete(id);
    if (node && stopping?.charged) changeNode(state, node, { free: plus(node.free, stopping.resource) });
  }
  if (containerIds.length > 0) out.send(rm.node(nodeId), { type: 'FINISHED_CONTAINERS_PULLED_BY_AM', containerIds });
}

export const nodesInOrder = ({ nodes }: SchedulerState): Node[] => [...nodes.values()].sort(byNodeId);
