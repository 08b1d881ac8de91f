// The elements of an allocation file, for telling a user which one they meant.

import { words } from '../known-keys.ts';
import { nearest } from '../nearest.ts';

export const TOP_ELEMENTS = words(`
  queue pool user queuePlacementPolicy userMaxAppsDefault queueMaxAppsDefault queueMaxResourcesDefault
  queueMaxAMShareDefault defaultQueueSchedulingPolicy defaultQueueSchedulingMode defaultMinSharePreemptionTimeout
  defaultFairSharePreemptionTimeout fairSharePreemptionTimeout defaultFairSharePreemptionThreshold reservation-planner
  reservation-agent reservation-policy`);

export const QUEUE_ELEMENTS = words(`
  queue pool minResources maxResources maxChildResources maxRunningApps maxAMShare maxContainerAllocation weight
  schedulingPolicy schedulingMode aclSubmitApps aclAdministerApps minSharePreemptionTimeout fairSharePreemptionTimeout
  fairSharePreemptionThreshold allowPreemptionFrom reservation aclAdministerReservations aclListReservations
  aclSubmitReservations`);

export const USER_ELEMENTS = ['maxRunningApps'];

/** Names from before YARN, and what took their place. */
const OLD_NAMES = new Map([
  ...words('minMaps minReduces').map((name) => [name, 'minResources'] as const),
  ...words('maxMaps maxReduces').map((name) => [name, 'maxResources'] as const),
  ['maxRunningJobs', 'maxRunningApps'],
  ['poolMaxJobsDefault', 'queueMaxAppsDefault'],
  ['userMaxJobsDefault', 'userMaxAppsDefault'],
  ['defaultPoolSchedulingMode', 'defaultQueueSchedulingPolicy'],
]);

const REACH = 6;

/** Why Hadoop passes over an element that stands where only the `known` ones count. */
export function whyIgnored(name: string, known: readonly string[]): string {
  const [successor, meant] = [OLD_NAMES.get(name), nearest(name, known, Math.min(REACH, Math.floor(name.length / 3)))];
  if (successor) return `it dates from before YARN, which has <${successor}>`;
  if (TOP_ELEMENTS.includes(name)) return 'it belongs directly in <allocations>';
  if (QUEUE_ELEMENTS.includes(name)) return 'it belongs in a <queue>';
  if (name === 'rule') return 'it belongs in <queuePlacementPolicy>';
  return `there is no such element${meant ? `; did you mean <${meant}>?` : ''}`;
}
