// The Fair Scheduler's queues, in the JSON of Hadoop's ResourceManager.

import { schedulerOf } from '../../actors/reports/nodes.ts';
import type { FairQueueInfo } from '../../hadoop/wire/rest.ts';
import { combine, minus, NO_RESOURCE, type Resource } from '../../records/resource.ts';
import type { FairReport, QueueReport } from '../../scheduler/reader.ts';
import type { ServerContext } from '../lookups.ts';

const POLICY_NAMES = { fair: 'fair', drf: 'DRF', fifo: 'FIFO' };

export function fairSchedulerInfo(
  { cluster }: ServerContext,
  root: QueueReport,
  resourceInfo: (resource: Resource) => { memory: number },
) {
  const scheduler = schedulerOf(cluster.system);
  const { total } = scheduler.totals();
  const largest = scheduler.largestContainer();
  const counts = new Map<string, number[]>();
  for (const id of scheduler.applicationsIn()) {
    const { queue = '', containers = 0, reservations = 0, pendingContainers = 0 } = scheduler.application(id) ?? {};
    for (let path = queue; path; path = path.slice(0, Math.max(0, path.lastIndexOf('.')))) {
      const [allocated = 0, reserved = 0, pending = 0] = counts.get(path) ?? [];
      counts.set(path, [allocated + containers, reserved + reservations, pending + pendingContainers]);
    }
  }

  function queueInfo(queue: QueueReport): FairQueueInfo {
    const { leaf, children } = queue;
    const fair = queue.fair as FairReport;
    const { config } = scheduler.queueTerms(queue);
    const [allocatedContainers = 0, reservedContainers = 0, pendingContainers = 0] = counts.get(queue.path) ?? [];
    return {
      ...(leaf && { type: 'fairSchedulerLeafQueueInfo' }),
      maxApps: config.maxParallelApps,
      minResources: resourceInfo(fair.minimum),
      maxResources: resourceInfo(queue.maximum),
      usedResources: resourceInfo(minus(queue.used, queue.reserved)),
      amUsedResources: resourceInfo(leaf?.amUsed ?? NO_RESOURCE),
      amMaxResources: resourceInfo(leaf?.amLimit ?? NO_RESOURCE),
      demandResources: resourceInfo(fair.demand),
      steadyFairResources: resourceInfo(queue.guaranteed),
      fairResources: resourceInfo(fair.fairShare),
      clusterResources: resourceInfo(total),
      reservedResources: resourceInfo(queue.reserved),
      maxContainerAllocation: resourceInfo(combine(config.maximumAllocation, largest, Math.min)),
      pendingContainers,
      allocatedContainers,
      reservedContainers,
      queueName: queue.path,
      schedulingPolicy: POLICY_NAMES[fair.policy],
      preemptable: !config.preemptionDisabled,
      ...(children.length > 0 && { childQueues: { queue: children.map(queueInfo) } }),
      ...(leaf && {
        numPendingApps: queue.applications - leaf.activeApplications,
        numActiveApps: leaf.activeApplications,
      }),
    };
  }
  return { type: 'fairScheduler', rootQueue: queueInfo(root) };
}
