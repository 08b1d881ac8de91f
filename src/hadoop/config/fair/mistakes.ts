// Values in an allocation file that are legal, and almost surely mistakes.
import { type FairQueueConfig, UNBOUNDED } from '../../../records/fair-config.ts';
import { allQueues, isLeaf, type QueueConfig } from '../../../records/queue-config.ts';
import { describeResource, fitsIn, NO_RESOURCE, plus } from '../../../records/resource.ts';
import type { SchedulerConfig } from '../../../records/scheduler-config.ts';
import type { Properties } from '../properties.ts';
import type { Allocations } from './allocations.ts';
import { FAIR_PREFIX } from './site.ts';

type Warn = (element: string, message: string) => void;

const fairOf = (queue: QueueConfig) => queue.fair as FairQueueConfig;

function warnOfQueue(queue: QueueConfig, { minimumAllocation }: SchedulerConfig, warn: Warn): void {
  const { path, children, maxParallelApps } = queue;
  const { minResources, maxResources, maxChildResources, maxAMShare, weight } = fairOf(queue);
  const isWithin = (amount: typeof minResources): boolean =>
    maxResources.isFraction === true || fitsIn(amount, maxResources, 'dominant');
  const promised = children.map((child) => fairOf(child).minResources).reduce(plus, NO_RESOURCE);
  if (!isWithin(minResources))
    warn('minResources', `this is above the maximum of ${path}, so Hadoop raises the maximum to it`);
  else if (!isWithin(promised))
    warn('maxResources', `its queues' minimums come to ${describeResource(promised)}, which is more than this`);
  else if (maxResources.memory > 0 && maxResources.vcores > 0 && !isWithin(minimumAllocation))
    warn(
      'maxResources',
      `this is less than the smallest container (${describeResource(minimumAllocation)}), so nothing runs in ${path}`,
    );
  if (weight < 0) warn('weight', 'a weight below 0 gives no share, as 0 does');
  if (maxParallelApps < 0)
    warn('maxRunningApps', 'this is no way to lift the limit: with it, no application ever starts');
  if (maxAMShare <= 0 && maxAMShare !== -1)
    warn('maxAMShare', 'with this no ApplicationMaster ever starts; -1 lifts the limit');
  if (maxChildResources && isLeaf(queue)) warn('maxChildResources', 'a leaf has no children; give it type="parent"');
}

/** `site` is absent where other files may complete the configuration. */
export function warnOfFairMistakes(
  { settings }: Allocations,
  config: SchedulerConfig,
  site: Properties | undefined,
): void {
  const queues = allQueues(config.root);
  const settingOf = (path: string, ...names: string[]) =>
    settings
      .get(path)
      ?.all(...names)
      .at(-1);
  for (const queue of queues)
    warnOfQueue(queue, config, (element, message) => settingOf(queue.path, element)?.warn(message));
  const { submitAcl, administerAcl } = config.root;
  if (submitAcl.everyone || administerAcl.everyone) {
    const closed = queues.slice(1).find((queue) => !queue.submitAcl.everyone && settingOf(queue.path, 'aclSubmitApps'));
    const message =
      "this keeps no one out, since root's ACLs admit everyone; give root a single space in <aclSubmitApps> and <aclAdministerApps>";
    if (closed) settingOf(closed.path, 'aclSubmitApps')?.warn(message);
  }
  if (!site) return;
  const names = [
    'minSharePreemptionTimeout',
    'fairSharePreemptionTimeout',
    'defaultMinSharePreemptionTimeout',
    'defaultFairSharePreemptionTimeout',
  ];
  const key = `${FAIR_PREFIX}preemption`;
  const timesOut = ({ minSharePreemptionTimeoutMs, fairSharePreemptionTimeoutMs }: FairQueueConfig) =>
    Math.min(minSharePreemptionTimeoutMs, fairSharePreemptionTimeoutMs) < UNBOUNDED;
  if (!config.preemption.enabled) {
    const [first] = [...settings.keys()].flatMap((path) => settingOf(path, ...names) ?? []);
    first?.warn(`preemption is off until ${key} is true`);
  } else if (!queues.map(fairOf).some(timesOut))
    site.warn(key, 'nothing is ever preempted, since the allocation file sets no preemption timeout');
}
