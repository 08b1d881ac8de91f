import { attemptOfContainer, epochOf } from '../../records/ids.ts';
import { describeResource, isSame, minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { services } from '../../runtime/view.ts';
import { stateOf } from './containers.ts';
import type { QueueUsage, SchedulerContainer } from './model.ts';
import type { SchedulerState } from './state.ts';

export const sum = (amounts: Iterable<{ readonly resource: Resource }>): Resource =>
  [...amounts].reduce((all, { resource }) => plus(all, resource), NO_RESOURCE);

const isReservation = (container: SchedulerContainer): boolean => stateOf(container) === 'RESERVED';
const isContainer = (container: SchedulerContainer): boolean => !isReservation(container);

export function* mismatch(what: string, counted: Resource, actual: Resource): Iterable<string> {
  if (isSame(counted, actual)) return;
  yield `${what} is counted as ${describeResource(counted)}, but comes to ${describeResource(actual)}`;
}

function* wrongTotals(state: SchedulerState): Iterable<string> {
  for (const { info, free, containers, stopping } of state.nodes.values()) {
    const charged = [...containers.filter(isContainer), ...[...stopping.values()].filter((each) => each.charged)];
    yield* mismatch(`The use of ${info.id}`, minus(info.capacity, free), sum(charged));
  }
  for (const { submission, allocated, reserved, containers } of state.apps.values()) {
    yield* mismatch(`The use of ${submission.id}`, allocated, sum([...containers].filter(isContainer)));
    yield* mismatch(`What ${submission.id} has reserved`, reserved, sum([...containers].filter(isReservation)));
  }
  const beneath = new Map<QueueUsage, SchedulerContainer[]>();
  for (const container of state.containers.values()) {
    const { id, app, node } = container;
    if (state.apps.get(app.submission.id) !== app) yield `${id} has outlived its application`;
    if (state.nodes.get(node.info.id) !== node) yield `${id} has outlived its node`;
    for (let usage: QueueUsage | undefined = container.usage; usage; usage = usage.parent) {
      if (!beneath.get(usage)?.push(container)) beneath.set(usage, [container]);
    }
  }
  for (const [path, { usages }] of state.queues) {
    for (const usage of usages.values()) {
      const containers = beneath.get(usage) ?? [];
      yield* mismatch(`The use of ${path}`, usage.used, sum(containers));
      yield* mismatch(`What ${path} has reserved`, usage.reserved, sum(containers.filter(isReservation)));
      yield* state.scheduler.wrongTotals(usage, containers);
    }
  }
}

function* forgottenReservations({ containers }: SchedulerState): Iterable<string> {
  for (const { id, node, reservedFor } of containers.values()) {
    if (reservedFor?.count === 0) yield `${id} keeps ${node.info.id} reserved for an ask that is down to 0.`;
  }
}

function* excessReservations({ containers }: SchedulerState): Iterable<string> {
  for (const { id, node, reservedFor: table } of containers.values()) {
    if (!table || table.reservations.length <= table.count || (table.starved && table.count > 0)) continue;
    const { count, reservations } = table;
    yield `${id} still reserves ${node.info.id}, though its ask wants ${count} and has ${reservations.length} reserved`;
  }
}

function* miscountedCapacity({ total, nodes, partitions }: SchedulerState): Iterable<string> {
  const capacities = [...nodes.values()].map(({ info, partition }) => ({ resource: info.capacity, partition }));
  yield* mismatch("The cluster's capacity", total, sum(capacities));
  for (const partition of partitions.values()) {
    const own = capacities.filter((node) => node.partition === partition);
    yield* mismatch(`The capacity of label "${partition.label}"`, partition.total, sum(own));
  }
}

function* reusedSpace({ nodes, math }: SchedulerState): Iterable<string> {
  for (const node of nodes.values()) {
    const { info } = node;
    const containers = node.containers.filter((each) => isContainer(each) && !each.late);
    const stopping = [...node.stopping].filter(([, { late }]) => !late);
    const taken = plus(sum(containers), sum(stopping.map(([, each]) => each)));
    if (containers.length === 0 || math.fits(taken, info.capacity)) continue;
    const ids = stopping.map(([id]) => id).join(', ');
    const still = ids && `, counting ${ids}, whose end it has not reported`;
    yield `${info.id} has ${describeResource(info.capacity)} and is given ${describeResource(taken)}${still}`;
  }
}

function* brokenLimits(state: SchedulerState): Iterable<string> {
  yield* state.scheduler.passedMaximums(state);
  for (const { id, app, node, reservedFor } of state.containers.values()) {
    const isEarly =
      app.attempt?.id === attemptOfContainer(id) && app.attempt.stage !== 'active' && epochOf(id) === state.epoch;
    if (isEarly) yield `${id} was placed while a limit kept its application from starting`;
    if (reservedFor && node.draining) yield `${id} reserves ${node.info.id}, which is draining`;
  }
}

const ofScheduler = (name: string, says: string, check: (state: SchedulerState) => Iterable<string>): Invariant => ({
  name,
  says,
  holds: 'always',
  reads: ['scheduler'],
  *check(view) {
    for (const state of services<SchedulerState>(view, 'scheduler')) yield* check(state);
  },
});

export const schedulerInvariants: readonly Invariant[] = [
  ofScheduler(
    'totals-balance',
    'The totals of each node, application, user and queue are the sums of their containers and reservations.',
    wrongTotals,
  ),
  ofScheduler('no-excess-reservation', 'No reservation outlives the demand that it was made for.', excessReservations),
  ofScheduler(
    'capacity-is-sum-of-nodes',
    "The cluster's capacity is the sum of its usable nodes, each counted once.",
    miscountedCapacity,
  ),
  ofScheduler(
    'space-not-reused-early',
    'The space of a container that was reported running is not given out again before its end is reported.',
    reusedSpace,
  ),
  ofScheduler(
    'limits-held',
    'No queue is given more than its maximum, and no application anything before its limits let it start.',
    brokenLimits,
  ),
  {
    ...ofScheduler(
      'reservations-are-given-up',
      'A reservation whose ask is down to 0 does not survive a round of heartbeats.',
      forgottenReservations,
    ),
    holds: 'settled',
  },
];
