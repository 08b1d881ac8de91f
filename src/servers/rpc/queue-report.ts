// A queue, in the shape of Hadoop's QueueInfo.
import { schedulerOf } from '../../actors/reports/nodes.ts';
import { type QueueStatistics, queueStatistics } from '../../actors/reports/queue-statistics.ts';
import { resourceToWire } from '../../hadoop/wire/convert/resources.ts';
import type { WrittenQueue } from '../../hadoop/wire/schema/reports.ts';
import { ANY_LABEL, absoluteOf, NO_LABEL, partitionOf } from '../../records/queue-config.ts';
import { combine, minus, NO_RESOURCE } from '../../records/resource.ts';
import type { FairReport, QueueReport, SchedulerReader } from '../../scheduler/reader.ts';
import type { RpcContext } from './context.ts';

function statisticsToWire({ used, reserved, pending, guaranteed }: QueueReport, counts: QueueStatistics) {
  const allocated = minus(used, reserved);
  const available = combine(guaranteed, used, (whole, taken) => Math.max(0, whole - taken));
  return {
    ...counts,
    availableMemory: available.memory,
    memory: allocated.memory,
    pendingMemory: pending.memory,
    reservedMemory: reserved.memory,
    availableVcores: available.vcores,
    vcores: allocated.vcores,
    pendingVcores: pending.vcores,
    reservedVcores: reserved.vcores,
  };
}

function partitionToWire(scheduler: SchedulerReader, queue: QueueReport) {
  const { config, capacity, maximumCapacity } = scheduler.queueTerms(queue);
  const configured = partitionOf(config, queue.label);
  const capacities = {
    capacity,
    absolute: queue.absoluteCapacity,
    maximumCapacity,
    absoluteMaximum: queue.absoluteMaximumCapacity,
    amShare: configured.amShare,
    effectiveMinimum: resourceToWire(queue.guaranteed),
    effectiveMaximum: resourceToWire(queue.maximum),
    configuredMinimum: resourceToWire(absoluteOf(configured.capacity) ?? NO_RESOURCE),
    configuredMaximum: resourceToWire(absoluteOf(configured.maximumCapacity) ?? NO_RESOURCE),
  };
  return { label: queue.label, capacities };
}

/** Its capacity is its instantaneous fair share. */
function fairQueueToWire(scheduler: SchedulerReader, queue: QueueReport, fair: FairReport): WrittenQueue {
  const { path, state, used, reserved, guaranteed, maximum } = queue;
  const { weight, minimum, fairShare } = fair;
  const { config } = scheduler.queueTerms(queue);
  return {
    name: path,
    state,
    schedulerType: 'FairScheduler',
    capacity: fairShare.memory / scheduler.totals().total.memory || 0,
    currentCapacity: fairShare.memory && (used.memory - reserved.memory) / fairShare.memory,
    weight,
    preemptionDisabled: config.preemptionDisabled,
    maxRunningApps: config.maxParallelApps,
    minimumMemory: minimum.memory,
    minimumVcores: minimum.vcores,
    maximumMemory: maximum.memory,
    maximumVcores: maximum.vcores,
    reservedMemory: reserved.memory,
    reservedVcores: reserved.vcores,
    steadyFairShareMemory: guaranteed.memory,
    steadyFairShareVcores: guaranteed.vcores,
  };
}

/** With the children that the report has, and without applications. */
export function queueToWire({ cluster }: RpcContext, top: QueueReport): WrittenQueue {
  const scheduler = schedulerOf(cluster.system);
  const statisticsOf = queueStatistics(cluster.system, top);
  const labels = scheduler.totals().labels.filter((label) => label !== NO_LABEL);
  return (function describe(queue: QueueReport): WrittenQueue {
    const statistics = statisticsToWire(queue, statisticsOf(queue.path));
    const children = queue.children.map(describe);
    if (queue.fair) return { ...fairQueueToWire(scheduler, queue, queue.fair), statistics, children };
    const { config, ...terms } = scheduler.queueTerms(queue);
    const { accessibleLabels } = config;
    const views = (accessibleLabels.includes(ANY_LABEL) ? labels : accessibleLabels).flatMap(
      (label) => (label !== NO_LABEL && scheduler.queue(queue.path, label, 0)) || [],
    );
    return {
      ...terms,
      name: queue.name,
      path: queue.path,
      state: queue.state,
      labels: accessibleLabels,
      defaultLabel: config.defaultLabel || undefined,
      statistics,
      partitions: [queue, ...views].map((view) => partitionToWire(scheduler, view)),
      intraQueuePreemptionDisabled: true,
      maxParallelApps: config.maxParallelApps,
      schedulerType: 'CapacityScheduler',
      children,
    };
  })(top);
}
