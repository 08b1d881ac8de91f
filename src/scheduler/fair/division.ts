// Divides an amount in proportion to weights, within each part's minimum and maximum.

import type { SchedulingPolicy } from '../../records/fair-config.ts';
import { NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { amountOf, typesOf } from './policies.ts';

export interface Claim {
  readonly weight: number;
  readonly minShare: Resource;
  readonly maxShare: Resource;
}

/** As many halvings as Hadoop makes, so that shares round the same way. */
const HALVINGS = 25;

const sum = (amounts: readonly number[]): number => amounts.reduce((all, amount) => all + amount, 0);

function divideType(claims: readonly Claim[], whole: number, type: string): number[] {
  const terms = claims.map(({ weight, minShare, maxShare }) => {
    const [least, most] = [amountOf(minShare, type), amountOf(maxShare, type)];
    return { weight: Math.max(weight, 0), least, most: weight > 0 ? most : Math.min(least, most) };
  });
  const sharesAt = (perWeight: number): number[] =>
    terms.map(({ weight, least, most }) => Math.trunc(Math.min(Math.max(weight * perWeight, least), most)));
  const goal = Math.min(whole, sum(terms.map(({ most }) => most)));
  let [low, high] = [0, 1];
  while (sum(sharesAt(high)) < goal) high *= 2;
  for (let count = 0; count < HALVINGS; count++) {
    const middle = (low + high) / 2;
    const taken = sum(sharesAt(middle));
    if (taken < goal) low = middle;
    else high = middle;
    if (taken === goal) break;
  }
  return sharesAt(high);
}

/** Only DRF shares out types other than memory. */
export function divide(
  policy: SchedulingPolicy,
  claims: readonly Claim[],
  whole: Resource,
  resourceTypes: readonly string[],
): Resource[] {
  const types = policy === 'drf' ? typesOf(resourceTypes) : ['memory'];
  const byType = types.map((type) => divideType(claims, amountOf(whole, type), type));
  return claims.map((_, index) => {
    const {
      memory = 0,
      vcores = 0,
      ...custom
    } = Object.fromEntries(types.map((type, at) => [type, byType[at]?.[index] ?? 0]));
    return plus(NO_RESOURCE, { memory, vcores, custom });
  });
}
