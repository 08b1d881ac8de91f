import type { Finding } from '../records/finding.ts';
import type { Resource } from '../records/resource.ts';
import type { SchedulerConfig } from '../records/scheduler-config.ts';
import type { SchedulerSubmission } from '../records/scheduler-messages.ts';
import { capacityQueueTest, capacityScheduler } from './capacity/capacity-scheduler.ts';
import { summariseCapacityQueues } from './capacity/queue-summaries.ts';
import type { QueueSummary } from './common/queue-summary.ts';
import type { ResourceScheduler } from './common/state.ts';
import { fairScheduler } from './fair/fair-scheduler.ts';
import { summariseFairQueues } from './fair/queue-summaries.ts';

export const schedulerFor = ({ fair }: SchedulerConfig): ResourceScheduler =>
  fair ? fairScheduler : capacityScheduler;

export const OTHER_SCHEDULER: Finding = {
  key: 'yarn.resourcemanager.scheduler.class',
  message: 'a refresh cannot change the scheduler; a restart does',
};

/** Gives the function that says in which leaf a configuration would put a submission, if in any. */
export function queuePlacer(
  config: SchedulerConfig,
): (submission: Omit<SchedulerSubmission, 'id'>) => string | undefined {
  const scheduler = schedulerFor(config);
  const state = scheduler.create({ config, eager: false });
  return (submission) => scheduler.leafFor(state, { ...submission, id: '' });
}

/** Gives the test of whether a configuration has, creates or maps a queue. `users` gives a job's name for each user. */
export function queueTest(config: SchedulerConfig): (queue: string, users: ReadonlyMap<string, string>) => boolean {
  if (!config.fair) return capacityQueueTest(config);
  const leafFor = queuePlacer(config);
  return (queue, users) => [...users].every(([user, name]) => leafFor({ name, user, queue }) !== undefined);
}

/** Parents come before their children. `total` is what the nodes of each label have, if that is known. */
export const summariseQueues = (config: SchedulerConfig, total?: Resource): QueueSummary[] =>
  (config.fair ? summariseFairQueues : summariseCapacityQueues)(config, total);
