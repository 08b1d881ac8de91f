// Follows the changes that the common part makes.

import { describeResource, minus, plus } from '../../records/resource.ts';
import { type Sign, times } from '../common/arithmetic.ts';
import { isMaster } from '../common/containers.ts';
import { mismatch, sum } from '../common/invariants.ts';
import type { Partition, QueueUsage } from '../common/model.ts';
import { countMaster } from './applications.ts';
import { usageOf } from './queues.ts';
import { markChanged, maxShareOf, waitsForMaster } from './ranking.ts';
import type { FSApp, FSAskTable, FSContainer, FSQueue, FSState } from './state.ts';

export function containerCounted(state: FSState, container: FSContainer, sign: Sign): void {
  const { app, reservedFor } = container;
  if (reservedFor) return;
  if (sign > 0 && app.attempt && waitsForMaster(app) && isMaster(container)) {
    app.hasMaster = true;
    countMaster(app, 1);
  }
  markChanged(state, app);
}

export function countChanged({ attempt: { app }, resource, count }: FSAskTable, before: number, state: FSState): void {
  const { memory, vcores } = state.fair.reservationThreshold;
  app.pending = plus(app.pending, times(resource, count - before));
  if (resource.memory >= memory || resource.vcores >= vcores || resource.custom)
    state.largeAsks += Math.sign(count) - Math.sign(before);
  markChanged(state, app);
}

export function askingChanged(_: QueueUsage, app: FSApp, sign: Sign): void {
  if (sign > 0) return;
  app.starvation = undefined;
  // No round runs while nobody asks.
  const { queue } = app;
  if (queue.belowMinShareMs !== undefined && [...queue.runnable].every(({ attempt }) => !attempt?.asking.size))
    queue.belowMinShareMs = undefined;
}

function* overMaximum({ queues, total, math }: FSState): Iterable<string> {
  for (const [path, { fair, usages }] of queues) {
    const most = maxShareOf(fair, total);
    for (const { used, reserved } of usages.values()) {
      if (!math.fits(minus(used, reserved), most))
        yield `${path} uses ${describeResource(minus(used, reserved))}, above its maximum of ${describeResource(most)}`;
    }
  }
}

export function noteOverMaximum(state: FSState): void {
  const [first] = overMaximum(state);
  state.overdrawn = first !== undefined;
}

export const passedMaximums = (state: FSState): Iterable<string> => (state.overdrawn ? [] : overMaximum(state));

export function nodeCounted(state: FSState, partition: Partition, sign: Sign): void {
  usageOf(state.root, partition);
  state.places = undefined;
  state.sharesRevision++;
  if (sign > 0) return;
  for (const id of state.preemptedFor.keys()) if (!state.nodes.has(id)) state.preemptedFor.delete(id);
  noteOverMaximum(state);
}

export function* wrongTotals(usage: QueueUsage): Iterable<string> {
  const { config, runnable, usedByMasters } = usage.queue as FSQueue;
  const masters = [...runnable].flatMap(({ hasMaster, master }) => (hasMaster ? master : []));
  yield* mismatch(`The use of ${config.path} by AMs`, usedByMasters, sum(masters));
  for (const { submission, pending, attempt } of runnable) {
    const asked = attempt?.asking.items.map(({ resource, count }) => ({ resource: times(resource, count) })) ?? [];
    yield* mismatch(`What ${submission.id} asks for`, pending, sum(asked));
  }
}
