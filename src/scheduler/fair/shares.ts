// Steady and instantaneous fair shares, and the limits that follow from them. Each is worked out when it is first read.

import { unboundedResource } from '../../records/fair-spec.ts';
import { combine, minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { atLeastZero, smallerOfEach } from '../common/arithmetic.ts';
import { divide } from './division.ts';
import { nodesAt } from './places.ts';
import { isBelow, weightOf } from './policies.ts';
import { rerank } from './ranking.ts';
import { byStart, type FSApp, type FSQueue, type FSState } from './state.ts';

function divideAmong({ config }: FSState, parent: FSQueue, children: readonly FSQueue[], whole: Resource): Resource[] {
  const claims = children.map(({ fair, maxShare }) => ({ weight: fair.weight, minShare: fair.minResources, maxShare }));
  return divide(parent.fair.policy, claims, whole, config.resourceTypes);
}

/** What it would get if every queue were busy. */
export function steadyShareOf(state: FSState, queue: FSQueue): Resource {
  const { parent } = queue;
  if (!parent) return state.total;
  if (parent.steadyDividedAt !== state.sharesRevision) {
    parent.steadyDividedAt = state.sharesRevision;
    const shares = divideAmong(state, parent, parent.children, steadyShareOf(state, parent));
    for (const [index, child] of parent.children.entries()) child.steadyShare = shares[index] as Resource;
  }
  return queue.steadyShare;
}

/** Its share among the queues that run an application now. */
export function fairShareOf(state: FSState, queue: FSQueue): Resource {
  const { parent } = queue;
  if (!parent) return state.total;
  if (queue.runnableApps === 0) return NO_RESOURCE;
  if (parent.dividedAt !== state.sharesRevision) {
    parent.dividedAt = state.sharesRevision;
    const active = [...parent.activeChildren];
    const shares = divideAmong(state, parent, active, fairShareOf(state, parent));
    for (const [index, child] of active.entries()) child.fairShare = shares[index] as Resource;
  }
  return queue.fairShare;
}

/** Under FIFO the oldest has the whole of its queue's. */
export function appShareOf(state: FSState, app: FSApp): Resource {
  const { queue: leaf } = app;
  if (!leaf.runnable.has(app)) return NO_RESOURCE;
  if (leaf.dividedAt !== state.sharesRevision) {
    leaf.dividedAt = state.sharesRevision;
    const { resourceTypes } = state.config;
    const [apps, whole, maxShare] = [
      [...leaf.runnable].sort(byStart),
      fairShareOf(state, leaf),
      unboundedResource(resourceTypes),
    ];
    const claims = apps.map((each) => ({ weight: weightOf(state, each), minShare: NO_RESOURCE, maxShare }));
    const shares = leaf.fair.policy === 'fifo' ? [whole] : divide(leaf.fair.policy, claims, whole, resourceTypes);
    for (const [index, each] of apps.entries()) each.fairShare = shares[index] ?? NO_RESOURCE;
  }
  return app.fairShare;
}

export const isNone = ({ memory, vcores, custom }: Resource): boolean => memory === 0 && vcores === 0 && !custom;

export const isStarved = (state: FSState, app: FSApp): boolean =>
  isBelow(state, app.queue.fair.policy, app.allocated, appShareOf(state, app)) ||
  !isNone(app.starvation?.minShare ?? NO_RESOURCE);

export const availableIn = ({ total, root }: FSState): Resource => minus(total, root.allocated);

/** What a leaf's ApplicationMasters may hold, unless it has no limit. Of a type in which it has no share, `available` counts. */
export function masterLimit(state: FSState, leaf: FSQueue, available: Resource): Resource | undefined {
  const { maxAMShare } = leaf.fair;
  if (Math.abs(maxAMShare + 1) < 1e-4) return undefined;
  const otherwise = smallerOfEach(available, leaf.maxShare);
  return combine(fairShareOf(state, leaf), otherwise, (share, free) => Math.ceil((share || free) * maxAMShare));
}

export const hasRoomForMaster = (
  { math }: FSState,
  leaf: FSQueue,
  master: Resource,
  limit: Resource | undefined,
): boolean => !limit || math.fits(plus(leaf.usedByMasters, master), limit);

/** The lowest queue, from this one up, whose maximum has no room for so much more. */
export function firstOverMaximum({ math }: FSState, leaf: FSQueue, more: Resource): FSQueue | undefined {
  let queue: FSQueue | undefined = leaf;
  while (queue && math.fits(plus(queue.allocated, more), queue.maxShare)) queue = queue.parent;
  return queue;
}

export function headroomOf(state: FSState, { queue, blacklist }: FSApp): Resource {
  rerank(state);
  let free = availableIn(state);
  if (blacklist.size > 0) {
    for (const node of new Set([...blacklist].flatMap((place) => nodesAt(state, place)))) free = minus(free, node.free);
  }
  const most = atLeastZero(smallerOfEach(free, minus(queue.maxShare, queue.allocated)));
  const left = atLeastZero(minus(fairShareOf(state, queue), queue.allocated));
  const vcores = queue.fair.policy === 'drf' ? Math.min(most.vcores, left.vcores) : most.vcores;
  return { memory: Math.min(most.memory, left.memory), vcores };
}
