import { isLeaf, type QueueConfig } from '../records/queue-config.ts';
import { NO_RESOURCE } from '../records/resource.ts';
import type { SchedulerConfig } from '../records/scheduler-config.ts';
import { Arithmetic, float } from './arithmetic.ts';
import { type QueueCapacity, queueCapacities } from './capacities.ts';
import { OpenNodes } from './open-nodes.ts';
import { byFairShare, byId, byPriority, byStart, byUtilization } from './ordering.ts';
import { SortedList } from './sorted-list.ts';
import type { Account, Node, Partition, Queue, SchedulerState } from './state.ts';

const NO_CAPACITY: QueueCapacity = {
  absoluteCapacity: 0,
  absoluteMaximumCapacity: 0,
  guaranteed: NO_RESOURCE,
  maximum: NO_RESOURCE,
};

const serviceOrder = ({ ordering }: QueueConfig) => (ordering === 'fair' ? byFairShare : byPriority);

function newQueue(config: QueueConfig, parent: Queue | undefined, autoCreated: boolean): Queue {
  return {
    config,
    parent,
    children: [],
    position: (parent?.children.at(-1)?.position ?? 0) + 1,
    autoCreated,
    accounts: new Map(),
    apps: 0,
    runnableApps: 0,
    users: new Map(),
    competingWeight: 0,
    competingUsers: 0,
    active: new SortedList(serviceOrder(config)),
  };
}

function enrol(state: SchedulerState, queue: Queue): void {
  const { path, name, children } = queue.config;
  queue.parent?.children.push(queue);
  state.queues.set(path, queue);
  state.queuesByName.set(name, (state.queuesByName.get(name) ?? new Set()).add(queue));
  for (const child of children) enrol(state, newQueue(child, queue, false));
}

/** A scheduler with its queues, and no nodes or applications. */
export function emptyState(config: SchedulerConfig, eager: boolean): SchedulerState {
  const state: SchedulerState = {
    config,
    eager,
    math: new Arithmetic(config.calculator, config.minimumAllocation),
    root: newQueue(config.root, undefined, false),
    queues: new Map(),
    queuesByName: new Map(),
    partitions: new Map(),
    nodes: new Map(),
    absentNodes: new Map(),
    total: NO_RESOURCE,
    largestNode: undefined,
    apps: new Map(),
    held: new SortedList(byStart),
    runnableByUser: new Map(),
    activating: new Set(),
    claims: new Map(),
    unlaunched: 0,
    warned: new Set(),
    overdrawn: false,
    timersSet: new Set(),
    revision: 0,
    settledAt: -1,
  };
  enrol(state, state.root);
  return state;
}

function forgetCapacities(state: SchedulerState): void {
  for (const partition of state.partitions.values()) partition.capacities = undefined;
  state.revision++;
}

export function addCreatedQueue(state: SchedulerState, parent: Queue, config: QueueConfig): Queue {
  const queue = newQueue(config, parent, true);
  enrol(state, queue);
  forgetCapacities(state);
  return queue;
}

/** An auto-created queue lasts only as long as it has applications. */
export function pruneCreatedQueue(state: SchedulerState, queue: Queue): void {
  const { parent, config } = queue;
  if (!parent || !queue.autoCreated || queue.apps > 0) return;
  parent.children.splice(parent.children.indexOf(queue), 1);
  state.queues.delete(config.path);
  const namesakes = state.queuesByName.get(config.name);
  namesakes?.delete(queue);
  if (namesakes?.size === 0) state.queuesByName.delete(config.name);
  forgetCapacities(state);
  pruneCreatedQueue(state, parent);
}

/** The queue itself, then each above it. */
export const lineage = (queue: Queue): Queue[] => (queue.parent ? [queue, ...lineage(queue.parent)] : [queue]);

export const leaves = (state: SchedulerState): Queue[] =>
  [...state.queues.values()].filter(({ config }) => isLeaf(config));

export function partitionFor(state: SchedulerState, label: string): Partition {
  let partition = state.partitions.get(label);
  if (partition) return partition;
  partition = {
    label,
    total: NO_RESOURCE,
    nodes: new Set(),
    reservedNodes: new SortedList<Node>((a, b) => byId(a.info, b.info)),
    open: state.eager || state.config.multiNodePlacement ? new OpenNodes(state.math) : undefined,
    capacities: undefined,
    stalledAt: -1,
  };
  state.partitions.set(label, partition);
  return partition;
}

export const partitionsInOrder = (state: SchedulerState): Partition[] =>
  [...state.partitions.values()].sort((a, b) => (a.label < b.label ? -1 : 1));

export function accountOf(queue: Queue, partition: Partition): Account {
  let account = queue.accounts.get(partition);
  if (account) return account;
  account = {
    queue,
    partition,
    parent: queue.parent && accountOf(queue.parent, partition),
    capacity: partition.capacities?.get(queue.config.path) ?? NO_CAPACITY,
    used: NO_RESOURCE,
    reserved: NO_RESOURCE,
    utilization: 0,
    contenders: new SortedList(byUtilization),
    askers: new SortedList(serviceOrder(queue.config)),
    inactive: new SortedList(byPriority),
    usedByMasters: NO_RESOURCE,
    usedByCompetitors: NO_RESOURCE,
    usage: new Map(),
  };
  queue.accounts.set(partition, account);
  return account;
}

export function utilizationOf({ math }: SchedulerState, { used, capacity, partition: { total } }: Account): number {
  if (capacity.absoluteCapacity === 0) return float(math.share(used, total));
  return math.ratio(used, math.greater(capacity.guaranteed, math.step, total), total);
}

const withCreatedQueues = ({ config, children }: Queue): QueueConfig =>
  children.length === 0 ? config : { ...config, children: children.map(withCreatedQueues) };

/**
 * Brings a partition's capacities up to date. Whatever reads an account's capacity or order calls this first, so
 * that a thousand nodes can register for the price of one walk over the queues.
 */
export function measure(state: SchedulerState, partition: Partition): void {
  if (partition.capacities) return;
  const config = { ...state.config, root: withCreatedQueues(state.root) };
  partition.capacities = queueCapacities(config, partition.label, partition.total);
  const accounts = [...state.queues.values()].flatMap((queue) => queue.accounts.get(partition) ?? []);
  for (const account of accounts) {
    account.capacity = partition.capacities.get(account.queue.config.path) ?? NO_CAPACITY;
    account.utilization = utilizationOf(state, account);
  }
  for (const account of accounts) account.contenders.sort();
}

/** A queue's account on a label, with its capacity up to date. */
export function measuredAccount(state: SchedulerState, queue: Queue, label: string): Account {
  const partition = partitionFor(state, label);
  measure(state, partition);
  return accountOf(queue, partition);
}
