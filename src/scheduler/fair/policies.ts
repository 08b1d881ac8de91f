// The fair, DRF and FIFO policies: whom each serves first, and how it compares amounts.

import type { SchedulingPolicy } from '../../records/fair-config.ts';
import type { Resource } from '../../records/resource.ts';
import { float } from '../common/arithmetic.ts';
import type { FSApp, FSState, Rank } from './state.ts';

/** A queue or an application, as a policy sees it. */
export interface Schedulable {
  readonly allocated: Resource;
  readonly demand: Resource;
  readonly minShare: Resource;
  readonly weight: number;
}

export const amountOf = (resource: Resource, type: string): number =>
  type === 'memory' ? resource.memory : type === 'vcores' ? resource.vcores : (resource.custom?.[type] ?? 0);

export const typesOf = (resourceTypes: readonly string[]): string[] => ['memory', 'vcores', ...resourceTypes];

/** Those below their minimum go first, and those without a weight last. */
function fairRank({ allocated: { memory }, demand, minShare, weight }: Schedulable): Rank {
  const least = Math.min(minShare.memory, demand.memory);
  return [memory < least ? memory / least : 1, weight > 0 ? 0 : 1, weight > 0 ? memory / weight : memory];
}

/** By the type of which it holds the largest part of the cluster, and then by the others. */
function dominantRank({ total, config }: FSState, { allocated, minShare, weight }: Schedulable): Rank {
  const partOf = (type: string, whole: Resource): number => amountOf(allocated, type) / amountOf(whole, type) || 0;
  const types = typesOf(config.resourceTypes).sort((a, b) => partOf(b, total) - partOf(a, total));
  const [dominant = 'memory'] = types;
  if (amountOf(allocated, dominant) < amountOf(minShare, dominant))
    return [0, ...types.map((type) => partOf(type, minShare))];
  return [weight > 0 ? 1 : 2, ...types.map((type) => partOf(type, total) / (weight > 0 ? weight : 1))];
}

export function rankOf(state: FSState, policy: SchedulingPolicy, schedulable: Schedulable): Rank {
  if (policy === 'fifo') return [];
  return policy === 'fair' ? fairRank(schedulable) : dominantRank(state, schedulable);
}

export const weightOf = ({ fair }: FSState, { counted }: FSApp): number =>
  fair.sizeBasedWeight ? float(Math.log1p(counted.demand.memory) / Math.LN2) : 1;

/** By memory, or under DRF by the largest part of the cluster in any type. */
export const isBelow = (
  { math, total }: FSState,
  policy: SchedulingPolicy,
  amount: Resource,
  share: Resource,
): boolean => (policy === 'drf' ? math.share(amount, total) < math.share(share, total) : amount.memory < share.memory);

/** The same, but a tie under DRF goes by the other types. */
export const compareAmounts = ({ math, total }: FSState, policy: SchedulingPolicy, a: Resource, b: Resource): number =>
  policy === 'drf' ? math.compare(a, b, total) : a.memory - b.memory;
