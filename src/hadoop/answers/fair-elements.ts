// The allocation file that would give the queues of a `/ws/v1/cluster/scheduler` answer. The answer has no weights and
// no `maxAMShare`, so both are worked out from the shares and limits that they led to.
import { elementKey } from '../../records/fair-config.ts';
import { UNLIMITED } from '../../records/queue-config.ts';
import { combine, fitsIn, minus, NO_RESOURCE, type Resource } from '../../records/resource.ts';
import { escapedXml } from '../config/write-xml.ts';
import { amountsText, flagIn, type ListedQueue, resourceIn } from './values.ts';

const USUAL_AM_SHARE = 0.5;
/** Hadoop rounds each share to a whole MB. */
const ROUNDING_MB = 2;

export const isFairLeaf = ({ fields, children, parent }: ListedQueue): boolean =>
  parent !== undefined && children.length === 0 && (fields.has('type') || fields.has('numActiveApps'));

const memoryIn = ({ fields }: ListedQueue, key: string): number => resourceIn(fields, key, [])?.memory ?? 0;

/** The number with the fewest decimals, up to four, that passes the test. */
function plainest(value: number, fits: (candidate: number) => boolean): number | undefined {
  for (const decimals of [0, 1, 2, 3, 4]) {
    const candidate = Number(value.toFixed(decimals));
    if (fits(candidate)) return candidate;
  }
  return undefined;
}

/**
 * In proportion to the steady shares, with 1 for the smallest. A minimum or a maximum hides a weight, so for `present`
 * the queues that run something are set apart by the shares that they have now.
 */
function weightsOf(siblings: readonly ListedQueue[], present: boolean): number[] {
  const total = (amounts: readonly number[]): number => amounts.reduce((sum, each) => sum + each, 0);
  const steady = siblings.map((queue) => memoryIn(queue, 'steadyFairResources'));
  const now = siblings.map((queue) => (present ? memoryIn(queue, 'fairResources') : 0));
  const scale = total(steady.filter((_, index) => now[index])) / total(now);
  const shares = steady.map((share, index) => (now[index] ?? 0) * scale || share);
  const unit = shares.reduce((least, share) => (share > 0 ? Math.min(least, share) : least), Infinity);
  if (unit === Infinity) return shares.map(() => 1);
  if (present) return shares.map((share) => share / unit);
  const isNear = (share: number) => (weight: number) =>
    Math.abs(weight * unit - share) <= ROUNDING_MB * Math.max(1, weight);
  return shares.map((share) => plainest(share / unit, isNear(share)) ?? share / unit);
}

/** Hadoop works the limit out only when a master asks to start, and never if there is none. */
function amShareOf(leaf: ListedQueue, available: number): number | undefined {
  const limit = memoryIn(leaf, 'amMaxResources');
  if (limit === 0) return leaf.fields.has('amMaxResources') && memoryIn(leaf, 'amUsedResources') > 0 ? -1 : undefined;
  const whole = memoryIn(leaf, 'fairResources') || Math.min(available, memoryIn(leaf, 'maxResources'));
  const share = plainest(limit / whole, (each) => Math.abs(Math.ceil(whole * Math.fround(each)) - limit) < 1);
  // With no master waiting, the limit is a part of the share that the queue had once.
  const isFresh = (leaf.fields.optionalNumber('numPendingApps') ?? 0) > 0;
  if (limit > whole) return undefined;
  return isFresh ? (share ?? limit / whole) : share === Number(share?.toFixed(2)) ? share : undefined;
}

/** By the keys that `elementKey` gives. Hadoop's defaults are left out. */
export function fairElements(
  queues: readonly ListedQueue[],
  customTypes: readonly string[],
  present: boolean,
): Map<string, string> {
  const elements = new Map<string, string>();
  const amounts = ({ fields }: ListedQueue, key: string): Resource | undefined => resourceIn(fields, key, customTypes);
  const [root] = queues as [ListedQueue];
  const cluster = amounts(root, 'clusterResources') ?? NO_RESOURCE;
  const available = minus(cluster, amounts(root, 'usedResources') ?? NO_RESOURCE).memory;
  const put = ({ path }: ListedQueue, element: string, value: string | number | undefined, usual?: string | number) => {
    if (value !== undefined && value !== usual) elements.set(elementKey(path, element), String(value));
  };
  for (const queue of queues) {
    const { fields, parent, children } = queue;
    put(queue, 'schedulingPolicy', fields.optionalText('schedulingPolicy')?.toLowerCase(), 'fair');
    put(queue, 'maxRunningApps', fields.optionalWhole('maxApps'), UNLIMITED);
    put(queue, 'minResources', amountsText(amounts(queue, 'minResources')), amountsText());
    // The answer cuts a maximum down to the cluster's size.
    const most = amounts(queue, 'maxResources');
    if (most && !fitsIn(cluster, most, 'dominant'))
      put(queue, 'maxResources', amountsText(combine(most, cluster, (own, all) => (own < all ? own : UNLIMITED))));
    const largest = (each: ListedQueue) => amountsText(amounts(each, 'maxContainerAllocation'));
    if (parent) put(queue, 'maxContainerAllocation', largest(queue), largest(parent));
    if (flagIn(fields, 'preemptable') === false) put(queue, 'allowPreemptionFrom', 'false');
    if (isFairLeaf(queue)) put(queue, 'maxAMShare', amShareOf(queue, available), USUAL_AM_SHARE);
    for (const [index, weight] of weightsOf(children, present).entries())
      put(children[index] as ListedQueue, 'weight', weight, 1);
  }
  return elements;
}

const named = (name: string): string => `name="${escapedXml(name).replaceAll('"', '&quot;')}"`;

/** `elements` may also have those of users, such as `user.ann.maxRunningApps`. */
export function allocationXml(queues: readonly ListedQueue[], elements: ReadonlyMap<string, string>): string {
  const byOwner = new Map<string, string>();
  for (const [key, value] of elements) {
    const dot = key.lastIndexOf('.');
    const [owner, name] = [key.slice(0, dot), key.slice(dot + 1)];
    byOwner.set(owner, `${byOwner.get(owner) ?? ''}<${name}>${escapedXml(value)}</${name}>`);
  }
  const queueXml = (queue: ListedQueue): string =>
    `<queue ${named(queue.name)}${isFairLeaf(queue) ? '' : ' type="parent"'}>` +
    `${byOwner.get(queue.path) ?? ''}${queue.children.map(queueXml).join('')}</queue>`;
  const users = [...byOwner].flatMap(([owner, xml]) =>
    owner.startsWith('user.') ? `<user ${named(owner.slice('user.'.length))}>${xml}</user>` : [],
  );
  return `<allocations>${queueXml(queues[0] as ListedQueue)}${users.join('')}</allocations>`;
}
