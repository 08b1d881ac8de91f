// What an RMNode remembers between heartbeats, and how one heartbeat changes it.
import { type Completion, ExitStatus, type RunningContainer } from '../records/container.ts';
import type { ApplicationId, ContainerId } from '../records/ids.ts';
import type { HeartbeatResponse } from '../records/node-manager-messages.ts';
import type { Heartbeat } from '../records/resource-manager-messages.ts';

export type Orders = Pick<
  HeartbeatResponse,
  'containersToCleanUp' | 'containersToForget' | 'applicationsToCleanUp' | 'containersToUpdate'
>;

export const NO_ORDERS: Orders = { containersToCleanUp: [], containersToForget: [], applicationsToCleanUp: [] };

/** Each list is as long as one heartbeat's at most, so copying it costs no more than reading that heartbeat. */
export interface NodeStatus {
  readonly running: readonly RunningContainer[];
  /** Completions that the scheduler has been told of, and that the node still repeats. */
  readonly completed: readonly ContainerId[];
  readonly applications: readonly ApplicationId[];
  /** What the next response will carry. */
  readonly orders: Orders;
}

export const idsOf = (items: readonly { id: string }[]): string[] => items.map(({ id }) => id);

export function union(sorted: readonly string[], more: readonly string[]): readonly string[] {
  const [id] = more;
  if (id === undefined || more.length > 1) return [...new Set([...sorted, ...more])].sort();
  // An application's end orders each of its containers stopped by itself, in order, so thousands may come one by one.
  const before = sorted.findLastIndex((other) => other <= id);
  return sorted[before] === id ? sorted : sorted.toSpliced(before + 1, 0, id);
}

/** Of two orders for one container, the later stands. */
export function withUpdates(
  orders: Orders,
  earlier: Orders['containersToUpdate'],
  later: Orders['containersToUpdate'],
): Orders {
  if (!earlier && !later) return orders;
  return { ...orders, containersToUpdate: [...notAmong(earlier ?? [], idsOf(later ?? [])), ...(later ?? [])] };
}

/** Below this, searching a list is quicker than building a Set. */
const FEW = 16;

function without<Item, Key>(items: readonly Item[], keys: readonly Key[], keyOf: (item: Item) => Key): readonly Item[] {
  if (items.length === 0 || keys.length === 0) return items;
  if (keys.length < FEW) return items.filter((item) => !keys.includes(keyOf(item)));
  const excluded = new Set(keys);
  return items.filter((item) => !excluded.has(keyOf(item)));
}

export const difference = <Item>(a: readonly Item[], b: readonly Item[]): readonly Item[] =>
  without(a, b, (item) => item);

const notAmong = <Item extends { id: string }>(items: readonly Item[], ids: readonly string[]): readonly Item[] =>
  without(items, ids, ({ id }) => id);

/** Most containers are the very objects of the heartbeat before, and those are set aside without reading their ids. */
function onlyIn(
  these: readonly RunningContainer[],
  those: readonly RunningContainer[],
  keyOf = ({ id }: RunningContainer): string => id,
): readonly RunningContainer[] {
  const strangers = difference(these, those);
  const allShared = these.length - strangers.length === those.length;
  return strangers.length === 0 || allShared
    ? strangers
    : without(strangers, difference(those, these).map(keyOf), keyOf);
}

const idAndVersion = ({ id, version }: RunningContainer): string => (version ? `${id} ${version}` : id);

/** With those that have been resized. */
export const newlyLaunched = (last: NodeStatus, heartbeat: Heartbeat): readonly RunningContainer[] =>
  onlyIn(heartbeat.running, last.running, idAndVersion);

/** The node repeats a completion until it is acknowledged; only its first report is news. */
export const newlyCompleted = (last: NodeStatus, heartbeat: Heartbeat): readonly Completion[] =>
  notAmong(heartbeat.completed, last.completed);

/** A container that was running and is no longer mentioned has ended, though its completion was lost. */
export const vanished = (last: NodeStatus, heartbeat: Heartbeat): Completion[] =>
  notAmong(onlyIn(last.running, heartbeat.running), idsOf(heartbeat.completed)).map(({ id }) => ({
    id,
    exitStatus: ExitStatus.ABORTED,
    diagnostics: `${heartbeat.nodeId} no longer reports this container.`,
  }));

/** The status once the heartbeat is read and the waiting orders have gone out in its response. */
export const statusAfter = ({ orders }: NodeStatus, heartbeat: Heartbeat): NodeStatus => ({
  running: heartbeat.running,
  completed: difference(idsOf(heartbeat.completed), orders.containersToForget),
  applications: difference(heartbeat.applications, orders.applicationsToCleanUp),
  orders: NO_ORDERS,
});
