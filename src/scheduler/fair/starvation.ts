// Which applications have been below their fair share, or their queue below its minimum, for long enough to preempt.
// Time goes by rounds, so a timeout also runs out where the clock stands still.

import { UNBOUNDED } from '../../records/fair-config.ts';
import { isSame, minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { atLeastZero, float, smallerOfEach, times } from '../common/arithmetic.ts';
import { compareAmounts, isBelow } from './policies.ts';
import { appShareOf, isNone } from './shares.ts';
import { byAppRank, byPath, type FSApp, type FSQueue, type FSState, isAsking, type Starvation } from './state.ts';

const NOT_STARVED: Starvation = { nextCheckMs: 0, fairShare: NO_RESOURCE, minShare: NO_RESOURCE };

const less = (a: Resource, b: Resource): Resource => atLeastZero(minus(a, b));

function note(state: FSState, app: FSApp, changes: Partial<Starvation>): void {
  const before = app.starvation ?? NOT_STARVED;
  app.starvation = { ...before, ...changes };
  // These decide who may reserve a node, and who is served first on one.
  if (!isSame(before.fairShare, app.starvation.fairShare) || !isSame(before.minShare, app.starvation.minShare))
    state.revision++;
}

/** How long it has now been short: one round more, up to the timeout. Undefined if it is not, or never times out. */
function shortFor(
  { config }: FSState,
  isShort: boolean,
  before: number | undefined,
  timeoutMs: number,
): number | undefined {
  if (!isShort || timeoutMs === UNBOUNDED) return undefined;
  return Math.min(timeoutMs, (before ?? 0) + config.preemption.intervalMs);
}

function fairShareStarvation(state: FSState, app: FSApp): Resource {
  const { policy, fairSharePreemptionThreshold, fairSharePreemptionTimeoutMs: timeoutMs } = app.queue.fair;
  const due = smallerOfEach(times(appShareOf(state, app), fairSharePreemptionThreshold), app.counted.demand);
  const belowFairShareMs = shortFor(
    state,
    isBelow(state, policy, app.allocated, due),
    app.starvation?.belowFairShareMs,
    timeoutMs,
  );
  const fairShare = belowFairShareMs === timeoutMs ? less(due, app.allocated) : NO_RESOURCE;
  note(state, app, { belowFairShareMs, fairShare });
  return fairShare;
}

function minShareStarvation(state: FSState, leaf: FSQueue): Resource {
  const { minResources, minSharePreemptionTimeoutMs: timeoutMs } = leaf.fair;
  const lacking = less(smallerOfEach(minResources, leaf.demand), leaf.allocated);
  leaf.belowMinShareMs = shortFor(state, !isNone(lacking), leaf.belowMinShareMs, timeoutMs);
  return leaf.belowMinShareMs === timeoutMs ? lacking : NO_RESOURCE;
}

/** What the queue lacks of its minimum, beyond what its applications lack of their fair shares, goes to the first in line. */
function starvedIn(state: FSState, leaf: FSQueue, asking: readonly FSApp[]): FSApp[] {
  const due = asking.filter(({ starvation }) => !starvation?.nextCheckMs);
  const starved = new Set(due.filter((app) => !isNone(fairShareStarvation(state, app))));
  let left = due.reduce(
    (rest, { starvation }) => less(rest, starvation?.fairShare ?? NO_RESOURCE),
    minShareStarvation(state, leaf),
  );
  for (const app of due) {
    const wanted = less(app.pending, app.starvation?.fairShare ?? NO_RESOURCE);
    if (isNone(left)) {
      note(state, app, { minShare: NO_RESOURCE });
      continue;
    }
    const isLast = compareAmounts(state, leaf.fair.policy, wanted, left) > 0;
    // As in Hadoop, one that wants more than is left is owed the difference, and not what is left.
    note(state, app, { minShare: isLast ? less(wanted, left) : wanted });
    left = isLast ? NO_RESOURCE : less(left, wanted);
    starved.add(app);
  }
  return [...starved];
}

const askingLeaves = (queue: FSQueue): FSQueue[] =>
  queue.fair.isParent ? queue.askingChildren.items.flatMap(askingLeaves) : [queue];

function isBusy({ root: { allocated }, total, fair }: FSState): boolean {
  return (
    Math.max(float(allocated.memory / total.memory), float(allocated.vcores / total.vcores)) >
    fair.preemptionUtilizationThreshold
  );
}

/** One round. Each application that it gives is left alone until what is preempted for it has had time to arrive. */
export function starvedApps(state: FSState): FSApp[] {
  const { intervalMs } = state.config.preemption;
  for (const queue of state.queues.values()) if (!isAsking(queue) || !isBusy(state)) queue.belowMinShareMs = undefined;
  const starved = askingLeaves(state.root)
    .sort(byPath)
    .flatMap((leaf) => {
      const asking = [...leaf.askingApps.items, ...leaf.startingApps.items].sort(byAppRank);
      for (const app of asking)
        note(state, app, { nextCheckMs: Math.max(0, (app.starvation?.nextCheckMs ?? 0) - intervalMs) });
      if (isBusy(state)) return starvedIn(state, leaf, asking);
      for (const app of asking) note(state, app, { belowFairShareMs: undefined });
      return [];
    });
  for (const app of starved) note(state, app, { nextCheckMs: state.fair.starvationCheckDelayMs });
  return starved;
}

export const starvationOf = ({ starvation = NOT_STARVED }: FSApp): Resource =>
  plus(starvation.fairShare, starvation.minShare);
