// Plain data about a scheduler, for commands, servers and the viewer.

import { compareIds } from '../../records/ids.ts';
import { isLeaf, NO_LABEL } from '../../records/queue-config.ts';
import { minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { inOrder, isMaster, recordOf, stateOf } from './containers.ts';
import { type App, bySubmission, type Node, type Queue, type SchedulerContainer } from './model.ts';
import { nodesInOrder } from './nodes.ts';
import type { QueueReport } from './queue-report.ts';
import type { SchedulerState } from './state.ts';
import { partitionFor, pendingOf } from './usage.ts';

/** Gives the function that describes a queue on this label, with those up to `depth` levels beneath it. */
export function queueDescriber(state: SchedulerState, label: string) {
  const { scheduler } = state;
  const pending = new Map<Queue, Resource>();
  for (const app of state.apps.values()) {
    if (!app.attempt?.asking.size) continue;
    const asked = pendingOf(app, scheduler.usageOf(app.queue, partitionFor(state, label)));
    for (let queue: Queue | undefined = app.queue; queue; queue = queue.parent) {
      pending.set(queue, plus(pending.get(queue) ?? NO_RESOURCE, asked));
    }
  }
  return function describe(queue: Queue, depth: number): QueueReport {
    const usage = scheduler.measuredUsage(state, queue, label);
    const { name, path, state: configured } = queue.config;
    return {
      name,
      path,
      label,
      state: configured === 'STOPPED' && queue.apps > 0 ? 'DRAINING' : configured,
      autoCreated: queue.autoCreated,
      ...usage.capacity,
      used: usage.used,
      reserved: usage.reserved,
      pending: pending.get(queue) ?? NO_RESOURCE,
      utilization: usage.utilization,
      applications: queue.apps,
      ...(isLeaf(queue.config) && { leaf: scheduler.leafReport(state, usage) }),
      ...(scheduler.fairReport && { fair: scheduler.fairReport(state, queue) }),
      children: depth > 0 ? queue.children.map((child) => describe(child, depth - 1)) : [],
    };
  };
}

export const describeContainer = (container: SchedulerContainer) => ({
  ...recordOf(container),
  state: stateOf(container),
  master: isMaster(container),
  /** Whether it has been chosen for preemption. */
  warned: container.warning !== undefined,
});

export function clusterTotals(state: SchedulerState) {
  const usages = [...state.root.usages.values()];
  const partitions = [...state.partitions.values()].filter(({ nodes }) => nodes.size > 0);
  const reserved = usages.map((usage) => usage.reserved).reduce(plus, NO_RESOURCE);
  const reservations = partitions.reduce((count, { reservedNodes }) => count + reservedNodes.size, 0);
  return {
    total: state.total,
    allocated: minus(usages.map(({ used }) => used).reduce(plus, NO_RESOURCE), reserved),
    reserved,
    nodes: state.nodes.size,
    applications: state.apps.size,
    containers: state.containers.size - reservations,
    reservations,
    /** Those that nodes have, with `''` for none. */
    labels: partitions.map(({ label }) => label).sort(),
  };
}

export function describeNode({ info, free, draining, containers, reservation, stopping }: Node, most = Infinity) {
  return {
    ...info,
    /** Includes the containers in `stopping`, and leaves out the reservation. */
    used: minus(info.capacity, free),
    free,
    draining,
    containers: inOrder(containers.filter((each) => each !== reservation))
      .slice(0, most)
      .map(describeContainer),
    ...(reservation && { reservation: describeContainer(reservation) }),
    /** Containers that have ended for their applications, and whose end the node has yet to report. */
    stopping: [...stopping.keys()].sort(compareIds).slice(0, most),
  };
}

export const reservationsOf = ({ reserved, containers }: App): number =>
  reserved.memory > 0 ? [...containers].filter(({ reservedFor }) => reservedFor).length : 0;

export const pendingContainersOf = ({ attempt }: App): number =>
  attempt?.asking.items.reduce((all, { count }) => all + count, 0) ?? 0;

/** It counts the containers, so a large application costs no more than a small one. */
export function describeApp(app: App) {
  const { submission, queue, priority, attempt, allocated, reserved, containers } = app;
  const reservations = reservationsOf(app);
  return {
    id: submission.id,
    name: submission.name,
    user: submission.user,
    queue: queue.config.path,
    priority,
    ...(attempt && { attempt: { id: attempt.id, stage: attempt.stage } }),
    allocated,
    reserved,
    pending: pendingOf(app),
    pendingContainers: pendingContainersOf(app),
    containers: containers.size - reservations,
    reservations,
  };
}

export const isWaiting = ({ attempt }: App): boolean =>
  !!attempt && (attempt.stage !== 'active' || attempt.asking.size > 0);

/** The most queues, nodes, containers on a node, users, applications and reasons that a summary lists. */
const SUMMARY_LIMIT = 200;

const some = <Item>(items: readonly Item[]): Item[] => items.slice(0, SUMMARY_LIMIT);

const descent = (queue: Queue): Queue[] => [queue, ...queue.children.flatMap(descent)];

/** Parents come before their children, and the applications that wait before the others. */
export function summarizeScheduler(state: SchedulerState) {
  const totals = clusterTotals(state);
  const queues = some([...new Set([NO_LABEL, ...totals.labels])]).flatMap((label) => {
    const describe = queueDescriber(state, label);
    return some(descent(state.root)).map((queue) => describe(queue, 0));
  });
  const apps = [...state.apps.values()].sort(
    (a, b) => Number(isWaiting(b)) - Number(isWaiting(a)) || bySubmission(a, b),
  );
  return {
    ...totals,
    queues: some(queues).map(({ children, leaf, ...queue }) =>
      leaf ? { ...queue, leaf: { ...leaf, users: some(leaf.users) } } : queue,
    ),
    nodeReports: some(nodesInOrder(state)).map((node) => describeNode(node, SUMMARY_LIMIT)),
    applicationReports: some(apps).map((app) => ({
      ...describeApp(app),
      waiting: some(app.attempt ? state.scheduler.whyWaiting(state, app.attempt) : []),
    })),
  };
}

export type ScheduledContainer = ReturnType<typeof describeContainer>;
export type ScheduledNode = ReturnType<typeof describeNode>;
export type SchedulerSummary = ReturnType<typeof summarizeScheduler>;
