import { absoluteOf, partitionOf } from '../records/queue-config.ts';
import { NO_RESOURCE } from '../records/resource.ts';
import type { Account, App, AskTable, Queue } from './state.ts';

/** Ids end in a padded number, so the longer is the later. The same puts `node2` before `node10`. */
export const compareIds = (a: string, b: string): number => a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);

export const byId = (a: { readonly id: string }, b: { readonly id: string }): number => compareIds(a.id, b.id);

export const bySubmission = (a: App, b: App): number => byId(a.submission, b.submission);
export const byPriority = (a: App, b: App): number => b.priority - a.priority || bySubmission(a, b);
export const byStart = (a: App, b: App): number =>
  (a.attempt?.startedAt ?? 0) - (b.attempt?.startedAt ?? 0) || bySubmission(a, b);
export const byFairShare = (a: App, b: App): number => a.magnitude - b.magnitude || byStart(a, b);

type Urgent = Pick<AskTable, 'priority' | 'allocationRequestId'>;

export const byUrgency = (a: Urgent, b: Urgent): number =>
  a.priority - b.priority || a.allocationRequestId - b.allocationRequestId;

export const byServiceOrder = (a: AskTable, b: AskTable): number =>
  Number(b.master) - Number(a.master) || byUrgency(a, b);

export const priorityAmongSiblings = ({ parent, config }: Queue): number =>
  parent?.config.queueOrdering === 'priority-utilization' ? config.priority : 0;

/** The less served goes first. Priority decides only between two that are both under, or both at, their guarantee. */
export function compareService(a: Queue, servedA: number, b: Queue, servedB: number): number {
  const byRank = servedA < 1 === servedB < 1 ? priorityAmongSiblings(b) - priorityAmongSiblings(a) : 0;
  return byRank || servedA - servedB;
}

const promised = ({ queue, partition }: Account) =>
  absoluteOf(partitionOf(queue.config, partition.label).capacity) ?? NO_RESOURCE;

/** Queues without a guarantee go last. Of two that are served alike, the larger goes first. */
export function byUtilization(a: Account, b: Account): number {
  const sizeA = a.capacity.absoluteCapacity;
  const sizeB = b.capacity.absoluteCapacity;
  if (sizeA === 0 ? sizeB > 0 : sizeB === 0) return sizeB - sizeA;
  return (
    compareService(a.queue, a.utilization, b.queue, b.utilization) ||
    sizeB - sizeA ||
    (sizeA === 0 ? promised(b).memory - promised(a).memory : 0) ||
    a.queue.position - b.queue.position
  );
}
