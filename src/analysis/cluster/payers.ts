// Who is worse off, and who better, in one copy of a cluster than in another.
import type { ApplicationId } from '../../records/ids.ts';
import type { QueueReport, SchedulerReader } from '../../scheduler/reader.ts';
import type { RebuiltCluster } from './rebuilt.ts';

/** Amounts are in MB. */
export type Payer =
  /** `preempted` loses containers that it holds. `passed-over` does not get those that it would have. */
  | {
      readonly kind: 'preempted' | 'passed-over';
      readonly application: ApplicationId;
      readonly user: string;
      readonly queue: string;
      readonly memory: number;
    }
  /** `lends` has so much of its guarantee unused, from which another borrows. `gives-up` loses so much of its guarantee. */
  | { readonly kind: 'lends' | 'gives-up'; readonly queue: string; readonly memory: number };

export const leavesIn = (queue: QueueReport | undefined): QueueReport[] =>
  queue ? (queue.leaf ? [queue] : queue.children.flatMap(leavesIn)) : [];

/** What each application holds, in MB, and the leaves on one label. */
export interface Standing {
  readonly memory: ReadonlyMap<ApplicationId, number>;
  readonly leaves: readonly QueueReport[];
}

export const standingIn = (reader: SchedulerReader, label: string): Standing => ({
  memory: reader.memoryByApplication(),
  leaves: leavesIn(reader.queue('root', label)),
});

const overGuarantee = ({ used, guaranteed }: QueueReport): number => used.memory - guaranteed.memory;
const borrowedBy = (leaves: readonly QueueReport[]): number =>
  leaves.reduce((sum, leaf) => sum + Math.max(0, overGuarantee(leaf)), 0);

/** The largest first, in each kind. `borrowed` is how much further the queues go over their guarantees. */
export function payersOf(cluster: RebuiltCluster, unchanged: Standing, changed: Standing) {
  const present = cluster.present.reader.memoryByApplication();
  const payers: Payer[] = [];
  const alsoServed: ApplicationId[] = [];
  for (const { id, user, queue } of cluster.live.values()) {
    const [now, otherwise, then] = [present.get(id) ?? 0, unchanged.memory.get(id) ?? 0, changed.memory.get(id) ?? 0];
    if (then < now) payers.push({ kind: 'preempted', application: id, user, queue, memory: now - then });
    else if (then < otherwise)
      payers.push({ kind: 'passed-over', application: id, user, queue, memory: otherwise - then });
    else if (then > otherwise) alsoServed.push(id);
  }
  const [before, after] = [unchanged.leaves, changed.leaves];
  const borrowed = Math.max(0, borrowedBy(after) - borrowedBy(before));
  const guarantees = new Map(before.map(({ path, guaranteed }) => [path, guaranteed.memory]));
  for (const leaf of after) {
    const lost = (guarantees.get(leaf.path) ?? 0) - leaf.guaranteed.memory;
    if (lost > 0) payers.push({ kind: 'gives-up', queue: leaf.path, memory: lost });
    if (borrowed > 0 && overGuarantee(leaf) < 0)
      payers.push({ kind: 'lends', queue: leaf.path, memory: -overGuarantee(leaf) });
  }
  return { payers: payers.sort((a, b) => b.memory - a.memory), borrowed, alsoServed };
}
