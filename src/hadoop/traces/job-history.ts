// A MapReduce job from its `.jhist` file, in either encoding, and from the `_conf.xml` beside it.
import { dirname } from 'node:path';
import { InputError } from '../../records/errors.ts';
import { fileIn } from '../config/files.ts';
import { readProperties } from '../config/read.ts';
import { gatherHistory, type HistoryEvent, parseHistoryEvent } from '../logs/job-history.ts';
import { type OnBytes, readLines } from '../text-stream.ts';
import { headOf } from './documents.ts';
import { Fields, known } from './fields.ts';
import { addHosts } from './held.ts';
import { mapReduceStages, PRIORITIES, preferredHost, sizeOf } from './mapreduce.ts';
import { type Reading, type TraceJob, UNFINISHED } from './workload.ts';

/** The fields that a workload needs. A large job's counters would take a hundred times the memory. */
const KEPT = [
  ...['jobid', 'jobName', 'userName', 'jobQueueName', 'submitTime', 'launchTime', 'uberized', 'splitLocations'],
  ...['taskid', 'taskType', 'attemptId', 'startTime', 'finishTime', 'trackerName', 'rackname'],
];

export const isJobHistory = (head: string): boolean => /^Avro-(Json|Binary)\s/.test(head);

async function* jsonEvents(file: string, onBytes?: OnBytes): AsyncGenerator<HistoryEvent> {
  let count = 0;
  for await (const { text, line } of readLines(file, onBytes)) {
    // The second line is the schema.
    if (++count <= 2) continue;
    try {
      yield parseHistoryEvent(text);
    } catch {
      throw new InputError(
        `${file}:${line}: the event is cut short or malformed; a .jhist file has a whole one on each line`,
      );
    }
  }
}

async function historyIn(file: string, onBytes?: OnBytes) {
  const isBinary = (await headOf(file)).startsWith('Avro-Binary');
  const read = isBinary ? (await import('../logs/job-history-binary.ts')).binaryHistoryEvents : jsonEvents;
  let masterStartedAt: number | undefined;
  let lastAt = 0;
  async function* events(): AsyncGenerator<HistoryEvent> {
    for await (const each of read(file, onBytes)) {
      const whole = new Fields(each, file);
      const [type, fields] = [whole.text('type'), whole.object('event')];
      if (type === 'AM_STARTED') masterStartedAt ??= known(fields, 'startTime');
      lastAt = Math.max(lastAt, known(fields, 'startTime') ?? 0, known(fields, 'finishTime') ?? 0);
      const kept = KEPT.filter((name) => fields.has(name)).map((name) => [name, Reflect.get(each.event, name)]);
      yield { type, event: Object.fromEntries(kept) };
    }
  }
  return { ...(await gatherHistory(events())), masterStartedAt, lastAt };
}

async function propertiesBeside(file: string, jobId: string): Promise<Fields | undefined> {
  const conf = /^job_\d+_\d+$/.test(jobId) ? fileIn(dirname(file), `${jobId}_conf.xml`) : undefined;
  return conf === undefined ? undefined : new Fields(Object.fromEntries(await readProperties(conf)), conf);
}

async function jobIn(file: string, reading: Reading, onBytes?: OnBytes): Promise<TraceJob> {
  const history = await historyIn(file, onBytes);
  const job = new Fields(history.job, file);
  if (!job.has('submitTime')) throw new InputError(`${file}: the file is cut short before the job is submitted`);
  const [jobId, submitMs, finishedAt] = [job.text('jobid'), job.moment('submitTime'), known(job, 'finishTime')];
  const { masterStartedAt = submitMs } = history;
  const endedAt = finishedAt ?? history.lastAt;
  const launchedAt = known(job, 'launchTime') ?? Math.max(masterStartedAt, endedAt);
  if (!finishedAt) reading.assume(UNFINISHED);
  const properties = await propertiesBeside(file, jobId);
  if (!properties) reading.assume("A .jhist file has no sizes. Keep the job's _conf.xml beside it, which has them.");
  // An uber job runs its tasks inside its ApplicationMaster.
  const attempts = job.optionalText('uberized') === 'true' ? [] : [...history.attempts.values()];
  const started = attempts.map((attempt) => new Fields(attempt, file)).filter((attempt) => known(attempt, 'startTime'));
  const [maps = [], reduces = []] = (['map', 'reduce'] as const).map((role) => {
    const own = started.filter((attempt) => attempt.optionalText('taskType')?.toLowerCase() === role);
    if (own.length === 0) return [];
    const resource = sizeOf(properties, role, reading);
    return own.map((attempt) => {
      const start = attempt.whole('startTime');
      const end = Math.max(start, known(attempt, 'finishTime') ?? endedAt);
      const stay = {
        host: attempt.optionalText('trackerName'),
        rack: attempt.optionalText('rackname'),
        resource,
        start,
        end,
      };
      const task = new Fields(history.tasks.get(attempt.text('taskid')) ?? {}, file);
      const withData = task.optionalText('splitLocations')?.split(',') ?? [];
      const host = role === 'map' ? preferredHost(withData, stay.host) : undefined;
      return { stay, run: { count: 1, resource, durationMs: end - start, priority: PRIORITIES[role], host, start } };
    });
  });
  const master = sizeOf(properties, 'master', reading);
  const stays = [...maps, ...reduces].map(({ stay }) => stay);
  addHosts(stays, master, reading);
  reading.assume('Each attempt of a MapReduce task, failed and speculative ones too, runs for as long as it did.');
  const lastEnd = stays.reduce((last, { end }) => Math.max(last, end), launchedAt);
  return {
    id: jobId.replace(/^job_/, 'application_'),
    name: job.optionalText('jobName') ?? '',
    user: job.optionalText('userName') ?? 'default',
    queue: job.optionalText('jobQueueName') ?? 'default',
    submitMs,
    master,
    stages: mapReduceStages(
      maps.map(({ run }) => run),
      reduces.map(({ run }) => run),
      reading,
    ),
    startUpMs: Math.max(0, launchedAt - masterStartedAt),
    wrapUpMs: Math.max(0, endedAt - lastEnd),
    recordedWaitMs: history.masterStartedAt && Math.max(0, masterStartedAt - submitMs),
  };
}

export async function* historyJobs(
  files: readonly string[],
  reading: Reading,
  onBytes?: OnBytes,
): AsyncGenerator<TraceJob> {
  for (const file of files) yield await jobIn(file, reading, onBytes);
}
