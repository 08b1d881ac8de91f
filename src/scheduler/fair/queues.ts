// The tree of queues, with those that are made on demand.

import { allowsChild } from '../../records/fair-config.ts';
import { fairQueueOf } from '../../records/fair-spec.ts';
import { NO_RESOURCE } from '../../records/resource.ts';
import { smallerOfEach } from '../common/arithmetic.ts';
import { type Partition, QueueUsage } from '../common/model.ts';
import { enrolQueue, unenrolQueue } from '../common/queues.ts';
import type { ResourceScheduler, SchedulerInput } from '../common/state.ts';
import { partitionFor } from '../common/usage.ts';
import { maxShareOf, rerank } from './ranking.ts';
import { steadyShareOf } from './shares.ts';
import { FSQueue, FSState } from './state.ts';

const MAX_DEPTH = 100;

function enrol(state: FSState, queue: FSQueue): FSQueue {
  enrolQueue(state, queue);
  queue.maxShare = maxShareOf(queue.fair, state.total);
  state.sharesRevision++;
  for (const child of queue.config.children) enrol(state, new FSQueue(child, queue, false));
  return queue;
}

export function emptyState(scheduler: ResourceScheduler, { config, eager, timeline, epoch }: SchedulerInput): FSState {
  const state = new FSState(scheduler, config, eager, timeline, epoch);
  enrol(state, state.root);
  return state;
}

/** The deepest queue that exists on a path, and the names that are missing beneath it. */
function nearestTo(state: FSState, path: string): { queue: FSQueue; missing: string[] } {
  const missing = path.split('.').slice(1);
  let queue = state.root;
  for (
    let next = state.queues.get(`root.${missing[0]}`);
    next && missing.length > 0;
    next = state.queues.get(`${queue.config.path}.${missing[0]}`)
  ) {
    queue = next;
    missing.shift();
  }
  return { queue, missing };
}

/** Why a path neither is a leaf nor can be made one. */
export function leafRefusal(state: FSState, path: string): string | undefined {
  const { queue, missing } = nearestTo(state, path);
  const [above, { fair }] = [queue.config.path, queue];
  if (missing.length === 0) return fair.isParent ? `${path} is not a leaf queue` : undefined;
  if (missing.length > MAX_DEPTH) return `a queue may be at most ${MAX_DEPTH} levels deep`;
  if (missing.some((name) => name === '' || name !== name.trim())) return `"${path}" is not a queue name`;
  if (!fair.isParent) return `${path} cannot be made, because ${above} is a leaf queue`;
  const isBarred = state.fair.barredQueues.includes(`${above}.${missing[0]}`);
  if (!isBarred && allowsChild(fair.policy, state.fair.defaults.policy, false)) return undefined;
  return `${path} cannot be made, because its <schedulingPolicy> is not allowed under the ${fair.policy} policy of ${above}`;
}

/** The leaf at a path that has no `leafRefusal`, made if need be. */
export function provideLeaf(state: FSState, path: string): FSQueue {
  const { queue, missing } = nearestTo(state, path);
  const { defaults } = state.fair;
  return missing.reduce((parent, name, index) => {
    const maxResources = parent.fair.maxChildResources ?? defaults.maxResources;
    const spec = { name, isParent: index < missing.length - 1, maxResources };
    const config = fairQueueOf(spec, parent.config, defaults, state.root.config.maximumAllocation);
    return enrol(state, new FSQueue(config, parent, true));
  }, queue);
}

/** A queue that was made on demand lasts only as long as it has applications. */
export function pruneCreatedQueue(state: FSState, queue: FSQueue): void {
  if (!queue.parent || !queue.autoCreated || queue.apps > 0) return;
  unenrolQueue(state, queue);
  state.sharesRevision++;
  pruneCreatedQueue(state, queue.parent);
}

const NO_CAPACITY = { absoluteCapacity: 0, absoluteMaximumCapacity: 0, guaranteed: NO_RESOURCE, maximum: NO_RESOURCE };

export function usageOf(queue: FSQueue, partition: Partition): QueueUsage {
  let usage = queue.usages.get(partition);
  if (usage) return usage;
  usage = new QueueUsage(queue, partition, queue.parent && usageOf(queue.parent, partition), NO_CAPACITY);
  queue.usages.set(partition, usage);
  return usage;
}

/** Its guarantee is its steady fair share. */
export function measuredUsage(state: FSState, queue: FSQueue, label: string): QueueUsage {
  rerank(state);
  const usage = usageOf(queue, partitionFor(state, label));
  const { total } = usage.partition;
  if (total.memory === 0) return Object.assign(usage, { capacity: NO_CAPACITY, utilization: 0 });
  const [guaranteed, maximum] = [steadyShareOf(state, queue), smallerOfEach(queue.maxShare, total)];
  usage.capacity = {
    absoluteCapacity: guaranteed.memory / total.memory,
    absoluteMaximumCapacity: maximum.memory / total.memory,
    guaranteed,
    maximum,
  };
  usage.utilization = usage.used.memory / (guaranteed.memory || total.memory);
  return usage;
}
