// What a MapReduce ApplicationMaster leaves of its job: a `.jhist` file, with an event on each line in Avro's JSON form.
import { InputError } from '../../records/errors.ts';

export interface CounterGroup {
  readonly name: string;
  readonly displayName: string;
  /** A value that no number can hold exactly is a string. */
  readonly counts: readonly { readonly name: string; readonly displayName: string; readonly value: number | string }[];
}

interface Counters {
  readonly groups: readonly CounterGroup[];
}

/** The fields of the events about one task or one attempt, later ones in place of earlier. */
export interface TaskFields {
  readonly taskid: string;
  readonly attemptId?: string;
  readonly successfulAttemptId?: string;
  readonly startTime?: number;
  readonly finishTime?: number;
  readonly status?: string;
  readonly taskStatus?: string;
  readonly error?: string;
  readonly hostname?: string;
  readonly port?: number;
  readonly counters?: Counters;
}

/** Likewise, of the events about the job. */
export interface JobFields {
  readonly jobName?: string;
  readonly userName?: string;
  readonly submitTime?: number;
  readonly launchTime?: number;
  readonly finishTime?: number;
  readonly totalMaps?: number;
  readonly totalReduces?: number;
  readonly finishedMaps?: number;
  readonly finishedReduces?: number;
  readonly uberized?: boolean;
  readonly jobStatus?: string;
  readonly diagnostics?: string;
  readonly totalCounters?: Counters;
}

export interface JobHistory {
  readonly job: JobFields;
  readonly tasks: ReadonlyMap<string, TaskFields>;
  readonly attempts: ReadonlyMap<string, TaskFields>;
}

/** Avro wraps a union's value in an object whose one key is the name of its type. */
function withoutUnions(_: string, value: unknown): unknown {
  if (value === null) return undefined;
  const [only, other] = typeof value === 'object' ? Object.entries(value) : [];
  return only && !other && /^(string$|org\.apache\.)/.test(only[0]) ? only[1] : value;
}

export interface HistoryEvent {
  readonly type: string;
  readonly event: JobFields & TaskFields;
}

export const parseHistoryEvent = (line: string): HistoryEvent =>
  JSON.parse(line.replace(/"value":(-?\d{16,})/g, '"value":"$1"'), withoutUnions);

export async function gatherHistory(events: AsyncIterable<HistoryEvent>): Promise<JobHistory> {
  let job: JobFields = {};
  const [tasks, attempts] = [new Map<string, TaskFields>(), new Map<string, TaskFields>()];
  for await (const { type, event } of events) {
    if (type.startsWith('JOB_')) job = { ...job, ...event, ...(type === 'JOB_FINISHED' && { jobStatus: 'SUCCEEDED' }) };
    else if (event.attemptId) {
      // An attempt that has succeeded may still fail, if its output is lost.
      attempts.set(event.attemptId, {
        ...attempts.get(event.attemptId),
        ...event,
        status: event.taskStatus ?? event.status,
      });
    } else if (event.taskid) tasks.set(event.taskid, { ...tasks.get(event.taskid), ...event });
  }
  return { job, tasks, attempts };
}

async function* eventsIn(lines: AsyncIterable<string>): AsyncGenerator<HistoryEvent> {
  let count = 0;
  for await (const line of lines) {
    if (++count === 1 && line !== 'Avro-Json') {
      throw new InputError(
        "The job's history is not JSON. Leave mapreduce.jobhistory.jhist.format as the cluster set it.",
      );
    }
    // The second line is the schema.
    if (count > 2 && line.trim() !== '') yield parseHistoryEvent(line);
  }
}

export const readJobHistory = (lines: AsyncIterable<string>): Promise<JobHistory> => gatherHistory(eventsIn(lines));
