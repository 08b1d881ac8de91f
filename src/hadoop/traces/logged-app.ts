// Turns what a log says of one application into a job.
import { describeResource } from '../../records/resource.ts';
import { type LoggedContainer, stagesOf, tasksAmong } from './logged-stages.ts';
import type { Reading, TraceJob } from './workload.ts';

export interface LoggedApp {
  readonly id: string;
  readonly file: string;
  name: string;
  user: string;
  queue: string;
  acceptedAt?: number;
  registeredAt?: number;
  unregisteredAt?: number;
  endedAt?: number;
  /** When its ApplicationMaster last lowered an ask to 0. Hadoop's AMRM client does, once that has been met. */
  satisfiedAt?: number;
  isUnmanaged?: boolean;
  /** Whether its next container is an ApplicationMaster's. */
  awaitsMaster?: boolean;
  /** In the order of allocation. */
  readonly containers: Map<string, LoggedContainer>;
}

/** `endedAt` is the application's end, or the log's if that came first. */
export function jobFromLog(app: LoggedApp, acceptedAt: number, endedAt: number, reading: Reading): TraceJob {
  const { id, name, user, queue, isUnmanaged } = app;
  const all = [...app.containers.values()];
  const masters = all.filter(({ isMaster }) => isMaster);
  const sendsStaleCounts = app.satisfiedAt !== undefined;
  const tasks = tasksAmong(all, sendsStaleCounts, reading);
  const launchedAt = isUnmanaged ? acceptedAt : (masters[0]?.allocatedAt ?? endedAt);
  const exitedAt = masters.at(-1)?.endedAt ?? endedAt;
  const { registeredAt = exitedAt, unregisteredAt = exitedAt } = app;
  const lastEnd = tasks.reduce((last, task) => Math.max(last, task.endedAt ?? endedAt), registeredAt);
  if (all.some(({ resource }) => !resource)) {
    reading.assume(`Containers whose size the log does not give have ${describeResource(reading.container)}.`);
  }
  if (masters.length > 1) reading.assume('The attempts of one application are simulated as one.');
  if (all.length === 0) reading.assume('Applications that never got a container end as soon as they get one.');
  // It learns of the last task's end at its next heartbeat, which the simulation adds again.
  const noticeMs = tasks.length > 0 ? Math.round(reading.heartbeatMs / 2) : 0;
  return {
    id,
    name,
    user,
    queue,
    submitMs: acceptedAt,
    master: isUnmanaged ? undefined : (masters[0]?.resource ?? reading.master),
    stages: stagesOf(tasks, { registeredAt, unregisteredAt, showsAsks: sendsStaleCounts }, reading),
    sendsStaleCounts,
    startUpMs: Math.max(0, registeredAt - launchedAt),
    wrapUpMs: Math.max(0, unregisteredAt - lastEnd - noticeMs),
    exitMs: Math.max(0, exitedAt - unregisteredAt),
    recordedWaitMs: all[0] && Math.max(0, all[0].allocatedAt - acceptedAt),
  };
}
