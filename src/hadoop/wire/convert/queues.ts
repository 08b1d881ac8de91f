// A queue's figures, from the parts of Hadoop's report that each scheduler fills in.
import { NO_LABEL } from '../../../records/queue-config.ts';
import type { RemoteQueue } from '../../../records/reports.ts';
import type { ReadQueue } from '../schema/reports.ts';
import { resourceFromWire } from './resources.ts';

const capacitiesOf = (queue: ReadQueue | undefined) =>
  queue?.partitions.find(({ label = NO_LABEL }) => label === NO_LABEL)?.capacities;

/** The `capacity` field is 0 for a queue that has a weight, and a fraction of the cluster under the Fair Scheduler. */
function shareOfParent(queue: ReadQueue, parent: ReadQueue | undefined): number {
  const isFair = queue.schedulerType === 'FairScheduler';
  const [own, whole] = [queue, parent].map((each) =>
    isFair ? each?.steadyFairShareMemory : capacitiesOf(each)?.absolute,
  );
  return own !== undefined && whole ? own / whole : (queue.capacity ?? 0);
}

/** `parentMemory` is the guarantee of the queue above, or the cluster's memory. */
export function queueFromWire(queue: ReadQueue, parentMemory?: number, parent?: ReadQueue): RemoteQueue {
  const { name = '', path = name, state = 'RUNNING', currentCapacity = 0, statistics, schedulerType } = queue;
  const capacity = path === 'root' ? 1 : shareOfParent(queue, parent);
  const effective = capacitiesOf(queue)?.effectiveMinimum;
  // An older ResourceManager tells no amounts.
  const derived =
    schedulerType === 'CapacityScheduler' && parentMemory !== undefined ? parentMemory * capacity : undefined;
  const guarantee = effective ? resourceFromWire(effective).memory : (queue.steadyFairShareMemory ?? derived);
  return {
    ...{ path, state, capacity, utilization: currentCapacity },
    guaranteedMemory: guarantee === undefined ? undefined : Math.round(guarantee),
    usedMemory: statistics?.memory,
    applications: statistics && (statistics.running ?? 0) + (statistics.pending ?? 0),
    children: queue.children.map((child) => queueFromWire(child, guarantee, queue)),
  };
}
