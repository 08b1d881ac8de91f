import {
  absoluteOf,
  allQueues,
  isLeaf,
  NO_LABEL,
  partitionOf,
  type QueueConfig,
  type Share,
} from '../../records/queue-config.ts';
import { combine, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import type { QueueCapacity } from '../common/model.ts';
import { commonSummary, inPercent, type QueueSummary, type ShareSummary, VAST } from '../common/queue-summary.ts';
import { applicationLimits, queueCapacities } from './capacities.ts';

const SUFFIXES = { percent: '%', weight: 'w', absolute: '' };

function describeShare(share: Share): string {
  if ('value' in share) return `${share.value}${SUFFIXES[share.kind]}`;
  if (share.kind === 'absolute') {
    const { custom, ...builtIn } = share.resource;
    return `[${Object.entries({ ...builtIn, ...custom }).map((pair) => pair.join('='))}]`;
  }
  return `[${Object.entries(share.portions).map(([type, { kind, value }]) => `${type}=${value}${SUFFIXES[kind]}`)}]`;
}

/** What the topmost queues with absolute capacities have between them. */
function absoluteDemand(queue: QueueConfig, label: string): Resource {
  const demands = queue.children.map((child) => {
    const { capacity } = partitionOf(child, label);
    const memory = capacity.kind === 'vector' ? capacity.portions.memory : undefined;
    if (memory?.kind === 'absolute') return { memory: memory.value, vcores: 0 };
    return absoluteOf(capacity) ?? absoluteDemand(child, label);
  });
  return demands.reduce(plus, NO_RESOURCE);
}

/**
 * An absolute capacity is a percentage only of some cluster. Lacking its size, this is one that the absolute queues
 * just fill or, if there are other kinds beside them, half fill. Absent if no queue is absolute.
 */
export function assumedCluster({ root }: SchedulerConfig, label: string): Resource | undefined {
  const demand = absoluteDemand(root, label);
  if (demand.memory === 0) return undefined;
  const hasOthers = root.children.some((child) => {
    const { capacity } = partitionOf(child, label);
    return 'value' in capacity ? capacity.value > 0 : capacity.kind === 'vector';
  });
  return hasOthers ? plus(demand, demand) : demand;
}

function shareSummary(queue: QueueConfig, label: string, share: QueueCapacity, isSized: boolean): ShareSummary {
  const { capacity, amShare } = partitionOf(queue, label);
  const { absoluteCapacity, absoluteMaximumCapacity, guaranteed, maximum } = share;
  const perUser = queue.userLimitFactor === -1 ? Infinity : absoluteCapacity * queue.userLimitFactor;
  return {
    capacity: describeShare(capacity),
    absoluteCapacity: inPercent(absoluteCapacity),
    absoluteMaximumCapacity: inPercent(absoluteMaximumCapacity),
    ...(isSized && { guaranteed, maximum }),
    ...(isLeaf(queue) && { userMaximumCapacity: inPercent(Math.min(perUser, absoluteMaximumCapacity)), amShare }),
  };
}

function leafSummary(config: SchedulerConfig, leaf: QueueConfig, absoluteCapacity: number) {
  const { minimumUserLimitPercent, userLimitFactor, userWeights, defaultApplicationPriority } = leaf;
  const { queue, perUser } = applicationLimits(config, leaf, absoluteCapacity);
  const limits = { maximumApplications: queue, maximumApplicationsPerUser: perUser };
  return { ...limits, minimumUserLimitPercent, userLimitFactor, userWeights, defaultApplicationPriority };
}

export function summariseCapacityQueues(config: SchedulerConfig, total?: Resource): QueueSummary[] {
  const vast = {
    memory: VAST,
    vcores: VAST,
    custom: Object.fromEntries(config.resourceTypes.map((type) => [type, VAST])),
  };
  const byLabel = new Map(
    Object.keys(config.root.partitions).map((label) => {
      const size = total ?? combine(assumedCluster(config, label) ?? vast, vast, (amount, ample) => amount || ample);
      return [label, queueCapacities(config, label, size)];
    }),
  );
  return allQueues(config.root).map((queue) => {
    const shareOn = (label: string) => byLabel.get(label)?.get(queue.path) as QueueCapacity;
    const summaryOn = (label: string) => shareSummary(queue, label, shareOn(label), total !== undefined);
    const labels = Object.keys(queue.partitions);
    const largest = Math.max(...labels.map((label) => shareOn(label).absoluteCapacity));
    return {
      ...commonSummary(config, queue),
      kind: isLeaf(queue) ? 'leaf' : queue.autoCreation ? 'auto-creating parent' : 'parent',
      ...summaryOn(NO_LABEL),
      ...(isLeaf(queue) && leafSummary(config, queue, largest)),
      ordering: isLeaf(queue) ? queue.ordering : queue.queueOrdering,
      labels: Object.fromEntries(
        labels.filter((label) => label !== NO_LABEL).map((label) => [label, summaryOn(label)]),
      ),
    };
  });
}
