import { type ConfigurableResource, UNBOUNDED } from '../../records/fair-config.ts';
import { unboundedResource } from '../../records/fair-spec.ts';
import type { QueueConfig } from '../../records/queue-config.ts';
import { combine, NO_RESOURCE, type Resource } from '../../records/resource.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import { smallerOfEach } from '../common/arithmetic.ts';
import { commonSummary, inPercent, type QueueSummary, VAST } from '../common/queue-summary.ts';
import { fairScheduler } from './fair-scheduler.ts';
import { emptyState } from './queues.ts';
import { rerank } from './ranking.ts';
import { isNone, steadyShareOf } from './shares.ts';
import type { FSQueue } from './state.ts';

function describeLimit({ isFraction, memory, vcores, custom }: ConfigurableResource): string | undefined {
  const amounts = Object.entries({ 'memory-mb': memory, vcores, ...custom }).filter(([, amount]) => amount < UNBOUNDED);
  return (
    amounts.map(([type, amount]) => `${type}=${isFraction ? `${inPercent(amount)}%` : amount}`).join(', ') || undefined
  );
}

/** An amount is no part of a cluster of unknown size, so only weights and percentages count there. */
function withoutAmounts(queue: QueueConfig, unbounded: Resource): QueueConfig {
  const { fair, children } = queue;
  const maxResources = fair?.maxResources.isFraction || fair?.maxResources.memory === 0 ? fair.maxResources : unbounded;
  return {
    ...queue,
    fair: fair && { ...fair, minResources: NO_RESOURCE, maxResources },
    children: children.map((child) => withoutAmounts(child, unbounded)),
  };
}

export function summariseFairQueues(config: SchedulerConfig, total?: Resource): QueueSummary[] {
  const unbounded = unboundedResource(config.resourceTypes);
  const root = total ? config.root : withoutAmounts(config.root, unbounded);
  const state = emptyState(fairScheduler, { config: { ...config, root }, eager: false });
  state.total = total ?? combine(unbounded, NO_RESOURCE, () => VAST);
  rerank(state);
  const partOf = ({ memory }: Resource): number => inPercent(memory / state.total.memory);
  function summarise(queue: FSQueue, given: QueueConfig, above: Resource): QueueSummary[] {
    const { isParent, policy, weight, maxAMShare, minResources, maxResources } = given.fair ?? queue.fair;
    const [guaranteed, maximum] = [steadyShareOf(state, queue), smallerOfEach(queue.maxShare, above)];
    const summary: QueueSummary = {
      ...commonSummary(config, given),
      kind: isParent ? 'parent' : 'leaf',
      capacity: `${Number(weight.toPrecision(7))}w`,
      absoluteCapacity: partOf(guaranteed),
      absoluteMaximumCapacity: partOf(maximum),
      ...(total && { guaranteed, maximum }),
      ...(!isParent && { userMaximumCapacity: partOf(maximum) }),
      ...(!isParent && maxAMShare !== -1 && { amShare: Number(maxAMShare.toPrecision(7)) }),
      ordering: policy,
      ...(!isNone(minResources) && { minResources: describeLimit(minResources) }),
      ...(describeLimit(maxResources) && { maxResources: describeLimit(maxResources) }),
      labels: {},
    };
    return [
      summary,
      ...queue.children.flatMap((child, index) => summarise(child, given.children[index] as QueueConfig, maximum)),
    ];
  }
  return summarise(state.root, config.root, state.total);
}
