import type { SystemView } from '../../runtime/view.ts';
import { applicationReports } from './applications.ts';
import { schedulerOf } from './nodes.ts';

export type QueueStatistics = ReturnType<ReturnType<typeof queueStatistics>>;

/** Gives the function that counts what is in and beneath a queue. Ended applications count while they are remembered. */
export function queueStatistics(view: SystemView) {
  const scheduler = schedulerOf(view);
  // One that was rejected has no attempt, and was never in a queue.
  const all = applicationReports(view)
    .filter(({ attempts }) => attempts.length > 0)
    .map((app) => ({ ...app, scheduled: scheduler.application(app.id) }));
  return (path: string) => {
    const apps = all.filter(({ queue }) => `${queue}.`.startsWith(`${path}.`));
    const scheduled = apps.flatMap((app) => app.scheduled ?? []);
    const ended = (state: string): number => apps.filter((app) => !app.scheduled && app.state === state).length;
    const sum = (field: 'containers' | 'pendingContainers' | 'reservations'): number =>
      scheduled.reduce((total, app) => total + app[field], 0);
    // As in Hadoop, an application runs from its attempt's first container on.
    const running = scheduled.filter(({ attempt }) => attempt?.hasRun).length;
    const asking = scheduled.filter(
      ({ attempt, pendingContainers }) => attempt?.stage === 'active' && pendingContainers > 0,
    );
    return {
      submitted: apps.length,
      running,
      pending: scheduled.length - running,
      completed: ended('FINISHED'),
      killed: ended('KILLED'),
      failed: ended('FAILED'),
      activeUsers: new Set(asking.filter(({ queue }) => queue === path).map(({ user }) => user)).size,
      containers: sum('containers'),
      pendingContainers: sum('pendingContainers'),
      reservedContainers: sum('reservations'),
    };
  };
}
