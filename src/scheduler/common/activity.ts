// What the applications in and beneath some queues are doing, counted in one pass over them.

import type { App, Queue } from './model.ts';
import { pendingContainersOf, reservationsOf } from './reports.ts';
import type { SchedulerState } from './state.ts';

export class QueueActivity {
  /** As in Hadoop, an application runs from its attempt's first container on, and is pending until then. */
  running = 0;
  pending = 0;
  containers = 0;
  pendingContainers = 0;
  reservedContainers = 0;
  /** Those who ask for containers in this queue itself. */
  readonly activeUsers = new Set<string>();
}

function count(activity: QueueActivity, app: App, isOwn: boolean): void {
  const { attempt, containers, submission } = app;
  const reservations = reservationsOf(app);
  const pendingContainers = pendingContainersOf(app);
  if (attempt && attempt.sequence > reservations) activity.running++;
  else activity.pending++;
  activity.containers += containers.size - reservations;
  activity.pendingContainers += pendingContainers;
  activity.reservedContainers += reservations;
  if (isOwn && attempt?.stage === 'active' && pendingContainers > 0) activity.activeUsers.add(submission.user);
}

/** In the order of the paths. */
export function activityIn(state: SchedulerState, paths: readonly string[]): QueueActivity[] {
  const activities = paths.map(() => new QueueActivity());
  const byQueue = new Map(paths.map((path, index) => [state.queues.get(path), activities[index]]));
  for (const app of state.apps.values()) {
    for (let queue: Queue | undefined = app.queue; queue; queue = queue.parent) {
      const activity = byQueue.get(queue);
      if (activity) count(activity, app, queue === app.queue);
    }
  }
  return activities;
}
