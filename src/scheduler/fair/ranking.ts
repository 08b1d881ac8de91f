// Keeps demands and the orders of service up to date. A change only marks its application, and `rerank` does the rest.

import type { FairQueueConfig } from '../../records/fair-config.ts';
import { combine, minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { largerOfEach, smallerOfEach } from '../common/arithmetic.ts';
import { rankOf, weightOf } from './policies.ts';
import { type FSApp, type FSQueue, type FSState, isAsking } from './state.ts';

export function maxShareOf({ maxResources, minResources }: FairQueueConfig, total: Resource): Resource {
  const most = maxResources.isFraction
    ? combine(total, maxResources, (amount, part) => Math.trunc(amount * part))
    : maxResources;
  return largerOfEach(most, minResources);
}

export function markChanged(state: FSState, app: FSApp): void {
  if (app.isUnranked) return;
  app.isUnranked = true;
  state.unranked.push(app);
}

export const waitsForMaster = ({ submission, hasMaster }: FSApp): boolean =>
  submission.master !== undefined && !hasMaster;

function relistQueue(state: FSState, queue: FSQueue): void {
  const { parent, allocated, demand, fair } = queue;
  if (!parent) return;
  parent.askingChildren.delete(queue);
  if (!isAsking(queue)) return;
  queue.rank = rankOf(state, parent.fair.policy, {
    allocated,
    demand,
    minShare: fair.minResources,
    weight: fair.weight,
  });
  parent.askingChildren.add(queue);
}

/** Gives an application's queues its present totals, or with `isLeaving` takes it out of them. */
export function rerankApp(state: FSState, app: FSApp, isLeaving = false): void {
  const { queue: leaf, attempt, counted: before, listedIn } = app;
  const allocated = isLeaving ? NO_RESOURCE : app.allocated;
  const demand = isLeaving ? NO_RESOURCE : plus(allocated, app.pending);
  app.counted = { allocated, demand };
  listedIn?.delete(app);
  const asks = !isLeaving && attempt?.stage === 'active' && attempt.asking.size > 0;
  app.listedIn = asks ? (waitsForMaster(app) ? leaf.startingApps : leaf.askingApps) : undefined;
  if (app.listedIn !== listedIn) leaf.smallestMaster = undefined;
  if (app.listedIn) {
    app.rank = rankOf(state, leaf.fair.policy, {
      allocated,
      demand,
      minShare: NO_RESOURCE,
      weight: weightOf(state, app),
    });
    app.listedIn.add(app);
  }
  if (state.fair.sizeBasedWeight) leaf.dividedAt = -1;
  const gained = minus(allocated, before.allocated);
  let moreWanted = minus(demand, before.demand);
  for (let queue: FSQueue | undefined = leaf; queue; queue = queue.parent) {
    const earlier = queue.demand;
    queue.allocated = plus(queue.allocated, gained);
    queue.wanted = plus(queue.wanted, moreWanted);
    queue.demand = smallerOfEach(queue.wanted, queue.maxShare);
    moreWanted = minus(queue.demand, earlier);
    relistQueue(state, queue);
  }
}

function resize(state: FSState, queue: FSQueue): void {
  for (const child of queue.children) resize(state, child);
  if (queue.fair.isParent) queue.wanted = queue.children.map(({ demand }) => demand).reduce(plus, NO_RESOURCE);
  queue.maxShare = maxShareOf(queue.fair, state.total);
  queue.demand = smallerOfEach(queue.wanted, queue.maxShare);
  relistQueue(state, queue);
}

/** Whatever reads a demand, a maximum or an order calls this first, so a thousand nodes register for the price of one. */
export function rerank(state: FSState): void {
  if (state.rankedFor !== state.total) {
    state.rankedFor = state.total;
    resize(state, state.root);
    for (const app of state.apps.values()) if (app.listedIn) markChanged(state, app);
  }
  for (let app = state.unranked.pop(); app; app = state.unranked.pop()) {
    app.isUnranked = false;
    if (state.apps.get(app.submission.id) === app) rerankApp(state, app);
  }
}
