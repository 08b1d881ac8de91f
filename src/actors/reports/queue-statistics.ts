import { rm } from '../../records/addresses.ts';
import type { ApplicationReport } from '../../records/reports.ts';
import { type SystemView, serviceAt } from '../../runtime/view.ts';
import type { AppManagerState } from '../resource-manager/app-manager.ts';
import { applicationReports } from './applications.ts';
import { schedulerOf } from './nodes.ts';

export interface QueueStatistics {
  submitted: number;
  running: number;
  pending: number;
  completed: number;
  killed: number;
  failed: number;
  activeUsers: number;
  containers: number;
  pendingContainers: number;
  reservedContainers: number;
}

interface QueueTree {
  readonly path: string;
  readonly children: readonly QueueTree[];
}

const pathsIn = ({ path, children }: QueueTree): string[] => [path, ...children.flatMap(pathsIn)];

/** Those that are remembered, and have been in a queue. One that was rejected has no attempt. */
function leftScheduler(view: SystemView): Pick<ApplicationReport, 'queue' | 'state'>[] {
  const scheduler = schedulerOf(view);
  const manager = serviceAt<AppManagerState>(view, rm.apps);
  const ending = [...(manager?.live.keys() ?? [])].filter((id) => !scheduler.has(id));
  return [...(manager?.history.values() ?? []), ...applicationReports(view, ending)].filter(
    ({ id, attempts }) => attempts.length > 0 && !scheduler.has(id),
  );
}

/**
 * Gives the function that counts what is in and beneath each queue of a tree, by its path. Ended applications count while
 * they are remembered.
 */
export function queueStatistics(view: SystemView, top: QueueTree): (path: string) => QueueStatistics {
  const paths = pathsIn(top);
  const byPath = new Map(
    schedulerOf(view)
      .activityIn(paths)
      .map(({ activeUsers, ...counts }, index) => {
        const all = { submitted: counts.running + counts.pending, completed: 0, killed: 0, failed: 0 };
        return [paths[index], { ...all, ...counts, activeUsers: activeUsers.size }];
      }),
  );
  for (const { queue, state } of leftScheduler(view)) {
    for (let end = queue.length; end > 0; end = queue.lastIndexOf('.', end - 1)) {
      const counts = byPath.get(queue.slice(0, end));
      if (!counts) continue;
      counts.submitted++;
      if (state === 'FINISHED') counts.completed++;
      if (state === 'KILLED') counts.killed++;
      if (state === 'FAILED') counts.failed++;
    }
  }
  return (path) => byPath.get(path) as QueueStatistics;
}
