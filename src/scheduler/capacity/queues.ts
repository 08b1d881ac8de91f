import { allQueues, isLeaf, type QueueConfig } from '../../records/queue-config.ts';
import { NO_RESOURCE } from '../../records/resource.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import { float } from '../common/arithmetic.ts';
import type { Partition, QueueCapacity } from '../common/model.ts';
import { enrolQueue, lineage, unenrolQueue } from '../common/queues.ts';
import type { ResourceScheduler, SchedulerInput } from '../common/state.ts';
import { partitionFor } from '../common/usage.ts';
import { queueCapacities } from './capacities.ts';
import { CSQueue, CSQueueUsage, CSState } from './state.ts';

const NO_CAPACITY: QueueCapacity = {
  absoluteCapacity: 0,
  absoluteMaximumCapacity: 0,
  guaranteed: NO_RESOURCE,
  maximum: NO_RESOURCE,
};

function enrol(state: CSState, queue: CSQueue): void {
  queue.position = (queue.parent?.children.at(-1)?.position ?? 0) + 1;
  enrolQueue(state, queue);
  for (const child of queue.config.children) enrol(state, new CSQueue(child, queue, false));
}

/** A scheduler with its queues, and no nodes or applications. */
export function emptyState(scheduler: ResourceScheduler, { config, eager, timeline, epoch }: SchedulerInput): CSState {
  const state = new CSState(scheduler, config, eager, timeline, epoch);
  enrol(state, state.root);
  return state;
}

function forgetCapacities(state: CSState): void {
  for (const usage of state.root.usages.values()) usage.capacities = undefined;
  state.revision++;
}

export function setLimits(state: CSState, config: SchedulerConfig): void {
  if (config === state.config) return;
  Object.assign(state, { config });
  for (const each of allQueues(config.root)) Object.assign(state.queues.get(each.path) ?? {}, { config: each });
  forgetCapacities(state);
}

export function addCreatedQueue(state: CSState, parent: CSQueue, config: QueueConfig): CSQueue {
  const queue = new CSQueue(config, parent, true);
  enrol(state, queue);
  forgetCapacities(state);
  return queue;
}

/** An auto-created queue lasts only as long as it has applications. */
export function pruneCreatedQueue(state: CSState, queue: CSQueue): void {
  const { parent } = queue;
  if (!parent || !queue.autoCreated || queue.apps > 0) return;
  unenrolQueue(state, queue);
  forgetCapacities(state);
  pruneCreatedQueue(state, parent);
}

export const leaves = (state: CSState): CSQueue[] => [...state.queues.values()].filter(({ config }) => isLeaf(config));

export function usageOf(queue: CSQueue, partition: Partition): CSQueueUsage {
  let usage = queue.usages.get(partition);
  if (usage) return usage;
  const capacity = lineage(queue).at(-1)?.usages.get(partition)?.capacities?.get(queue.config.path) ?? NO_CAPACITY;
  usage = new CSQueueUsage(queue, partition, queue.parent && usageOf(queue.parent, partition), capacity);
  queue.usages.set(partition, usage);
  return usage;
}

export function utilizationOf({ math }: CSState, { used, capacity, partition: { total } }: CSQueueUsage): number {
  if (capacity.absoluteCapacity === 0) return float(math.share(used, total));
  return math.ratio(used, math.greater(capacity.guaranteed, math.step, total), total);
}

const withCreatedQueues = ({ config, children }: CSQueue): QueueConfig =>
  children.length === 0 ? config : { ...config, children: children.map(withCreatedQueues) };

/**
 * Brings a partition's capacities up to date. Whatever reads a queue's capacity or order calls this first, so
 * that a thousand nodes can register for the price of one walk over the queues.
 */
export function measure(state: CSState, partition: Partition): void {
  const root = usageOf(state.root, partition);
  if (root.capacities) return;
  const config = { ...state.config, root: withCreatedQueues(state.root) };
  root.capacities = queueCapacities(config, partition.label, partition.total);
  const usages = [...state.queues.values()].flatMap((queue) => queue.usages.get(partition) ?? []);
  for (const usage of usages) {
    usage.capacity = root.capacities.get(usage.queue.config.path) ?? NO_CAPACITY;
    usage.utilization = utilizationOf(state, usage);
  }
  for (const usage of usages) usage.askingChildren.sort();
}

/** A queue's usage on a label, with its capacity up to date. */
export function measuredUsage(state: CSState, queue: CSQueue, label: string): CSQueueUsage {
  const partition = partitionFor(state, label);
  measure(state, partition);
  return usageOf(queue, partition);
}
