// The totals that follow from containers and asks. Nothing else writes to them.

import { NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { type Sign, shifted, times } from './arithmetic.ts';
import { type App, type Node, Partition, type QueueUsage, type SchedulerContainer } from './model.ts';
import { OpenNodes } from './open-nodes.ts';
import type { SchedulerState } from './state.ts';

export function partitionFor(state: SchedulerState, label: string): Partition {
  let partition = state.partitions.get(label);
  if (partition) return partition;
  partition = new Partition(label, state.offersMany ? new OpenNodes<Node>(state.math) : undefined);
  state.partitions.set(label, partition);
  return partition;
}

export const partitionsInOrder = (state: SchedulerState): Partition[] =>
  [...state.partitions.values()].sort((a, b) => (a.label < b.label ? -1 : 1));

/** What an application still asks for: on one partition, or on all. */
export function pendingOf(app: App, usage?: QueueUsage): Resource {
  let pending = NO_RESOURCE;
  for (const table of app.attempt?.asking.items ?? []) {
    if (!usage || table.usage === usage) pending = plus(pending, times(table.resource, table.count));
  }
  return pending;
}

/** What an application has reserved on one partition. Giving it up would make no room on any other. */
export function reservedOf(app: App, usage: QueueUsage): Resource {
  if (app.reserved.memory === 0 || app.queue.usages.size === 1) return app.reserved;
  let reserved = NO_RESOURCE;
  for (const table of app.attempt?.asking.items ?? []) {
    if (table.usage === usage) reserved = plus(reserved, times(table.resource, table.reservations.length));
  }
  return reserved;
}

/** Makes a change that may alter the node's free space, or whether it is open. */
export function changeNode(state: SchedulerState, node: Node, change: Partial<Node>): void {
  node.partition.open?.takeOut(node);
  Object.assign(node, change);
  node.partition.open?.putBack(node);
  state.revision++;
}

/** Adds a container to the totals of its node, application and queues, or takes it out. */
export function countContainer(state: SchedulerState, container: SchedulerContainer, sign: Sign): void {
  const { app, node, resource, reservedFor } = container;
  if (reservedFor) {
    changeNode(state, node, { reservation: sign > 0 ? container : undefined });
    node.partition.reservedNodes.toggle(node, sign > 0);
    app.reserved = shifted(app.reserved, resource, sign);
  } else {
    changeNode(state, node, { free: shifted(node.free, resource, sign > 0 ? -1 : 1) });
    app.allocated = shifted(app.allocated, resource, sign);
    if (container.tags) for (const { tags } of [node, node.rack]) tags.count(container.tags, app, sign);
  }
  for (let usage: QueueUsage | undefined = container.usage; usage; usage = usage.parent) {
    usage.used = shifted(usage.used, resource, sign);
    if (reservedFor) usage.reserved = shifted(usage.reserved, resource, sign);
  }
  state.scheduler.containerCounted(state, container, sign);
}
