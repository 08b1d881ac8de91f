import type { CounterGroup, JobHistory, TaskFields } from '../../logs/job-history.ts';
import type { Written } from '../proto.ts';
import type * as wire from '../schema/history-protocol.ts';

type JobId = Written<typeof wire.JobId>;

/** Whatever had not ended when its job did counts as killed. */
export const outcomeOf = (status?: string) => (status === 'SUCCEEDED' || status === 'FAILED' ? status : 'KILLED');

/** From `task_TIME_JOB_m_INDEX`, or the like id of an attempt, which adds its number. */
export function taskAttemptIdToWire(job: JobId, id: string) {
  const [, , , kind, index, attempt] = id.split('_');
  return {
    task: { job, type: kind === 'm' ? 'MAP' : 'REDUCE', index: Number(index) },
    attempt: Number(attempt),
  } as const;
}

export const countersToWire = (groups: readonly CounterGroup[] = []): Written<typeof wire.Counters> => ({
  groups: groups.map(({ name, displayName, counts }) => ({
    key: name,
    value: { name, displayName, counters: counts.map((value) => ({ key: value.name, value })) },
  })),
});

export function jobReportToWire(id: JobId, { job }: JobHistory): Written<typeof wire.JobReport> {
  const { submitTime, finishTime, diagnostics, jobStatus } = job;
  const share = (finished = 0, total = 0): number => (total === 0 ? 1 : finished / total);
  return {
    ...{ id, submitTime, finishTime, diagnostics },
    state: jobStatus === 'ERROR' ? jobStatus : outcomeOf(jobStatus),
    mapProgress: share(job.finishedMaps, job.totalMaps),
    reduceProgress: share(job.finishedReduces, job.totalReduces),
    startTime: job.launchTime,
    user: job.userName,
    name: job.jobName,
    isUber: job.uberized,
  };
}

export function taskReportToWire(job: JobId, task: TaskFields): Written<typeof wire.TaskReport> {
  const { taskid, status, startTime, finishTime, counters, successfulAttemptId, error } = task;
  return {
    ...{ startTime, finishTime },
    id: taskAttemptIdToWire(job, taskid).task,
    state: outcomeOf(status),
    progress: 1,
    counters: countersToWire(counters?.groups),
    successfulAttempt: successfulAttemptId ? taskAttemptIdToWire(job, successfulAttemptId) : undefined,
    diagnostics: error ? [error] : [],
  };
}

/** In the order in which the attempts ended. */
export const completionsToWire = (job: JobId, { attempts }: JobHistory): Written<typeof wire.CompletionEvent>[] =>
  [...attempts]
    .sort(([, a], [, b]) => (a.finishTime ?? Number.MAX_SAFE_INTEGER) - (b.finishTime ?? Number.MAX_SAFE_INTEGER))
    .map(([id, { status, hostname, port, startTime, finishTime }], number) => ({
      attempt: taskAttemptIdToWire(job, id),
      status: outcomeOf(status),
      node: `${hostname ?? 'UNKNOWN'}:${port ?? -1}`,
      runTime: startTime && finishTime ? finishTime - startTime : -1,
      number,
    }));
