// A Spark application from its event log. To YARN it is an ApplicationMaster and its executors; tasks do not show.
import type { OnBytes } from '../text-stream.ts';
import { Fields, known } from './fields.ts';
import { addHosts } from './held.ts';
import { sparkEvents } from './spark-events.ts';
import { executorSize, masterSize } from './spark-sizes.ts';
import { type Reading, type TraceJob, timeToGetMs, UNFINISHED } from './workload.ts';

/** The times of the events that are not parsed. Each is near the start of its line. */
const TIME = /"(?:Timestamp|Finish Time|Completion Time|Submission Time)"\s*:\s*(\d{1,14})/;
const TIME_WITHIN = 1024;

interface Executor {
  readonly addedAt: number;
  readonly host: string | undefined;
  readonly cores: number;
  readonly profile: number;
  removedAt?: number;
}

async function applicationIn(files: readonly string[], onBytes?: OnBytes) {
  const executors = new Map<string, Executor>();
  const profiles = new Map<number, Fields>();
  let start: Fields | undefined;
  let properties: Fields | undefined;
  let endedAt: number | undefined;
  let lastAt = 0;
  for await (const { type, text, parse } of sparkEvents(files, onBytes)) {
    lastAt = Math.max(lastAt, Number(TIME.exec(text.slice(0, TIME_WITHIN))?.[1] ?? 0));
    if (type === 'SparkListenerApplicationStart') start ??= parse();
    else if (type === 'SparkListenerApplicationEnd') endedAt = parse().moment('Timestamp');
    else if (type === 'SparkListenerEnvironmentUpdate') properties = parse().object('Spark Properties');
    else if (type === 'SparkListenerResourceProfileAdded') {
      const event = parse();
      profiles.set(event.whole('Resource Profile Id'), event.object('Executor Resource Requests'));
    } else if (type === 'SparkListenerExecutorAdded') {
      const event = parse();
      const info = event.object('Executor Info');
      executors.set(event.text('Executor ID'), {
        addedAt: event.moment('Timestamp'),
        host: info.optionalText('Host'),
        cores: known(info, 'Total Cores') ?? 1,
        profile: known(info, 'Resource Profile Id') ?? 0,
      });
    } else if (type === 'SparkListenerExecutorRemoved') {
      const event = parse();
      const executor = executors.get(event.text('Executor ID'));
      if (executor) executor.removedAt ??= event.moment('Timestamp');
    }
  }
  // In local mode the driver is its own executor.
  executors.delete('driver');
  return { start, properties, profiles, executors: [...executors.values()], endedAt, lastAt };
}

/** `files` are the parts of one event log. */
export async function* sparkJobs(
  files: readonly string[],
  reading: Reading,
  onBytes?: OnBytes,
): AsyncGenerator<TraceJob> {
  const application = await applicationIn(files, onBytes);
  const { start, properties = new Fields({}, ''), profiles, executors } = application;
  if (!start) return reading.assume('Spark event logs in which no application starts are left out.');
  const submitMs = start.moment('Timestamp');
  const endedAt = Math.max(submitMs, application.endedAt ?? application.lastAt);
  const id = start.optionalText('App ID') ?? `spark-${submitMs}`;
  const attempt = start.optionalText('App Attempt ID');
  // Only in cluster mode does an application have attempts.
  const mode = properties.optionalText('spark.submit.deployMode') ?? (attempt && 'cluster');
  const master = masterSize(properties, mode === 'cluster');
  const stays = executors.map(({ addedAt, removedAt = endedAt, host, cores, profile }) => ({
    host,
    priority: profile,
    resource: executorSize(properties, profiles.get(profile), cores, reading.resourceTypes),
    start: addedAt,
    end: Math.max(addedAt, Math.min(removedAt, endedAt)),
  }));
  addHosts(stays, master, reading);
  const isRetry = attempt !== undefined && attempt !== '1';
  reading.assume(
    'A Spark event log shows no waits. An application is submitted when its driver started, and asks for each ' +
      'executor in time to have it when it did. An executor runs as long as it did, and prefers no host.',
  );
  if (application.endedAt === undefined) reading.assume(UNFINISHED);
  if (!application.properties)
    reading.assume("Where an event log has no settings, containers have Spark's default sizes.");
  if (!id.startsWith('application_'))
    reading.assume('Spark applications that did not run on YARN are sized as if they had.');
  if (isRetry) reading.assume('Each later attempt of a Spark application is simulated as an application of its own.');
  if (files.some((file) => file.endsWith('.compact')))
    reading.assume('A compacted event log lacks the executors that had ended, so they are left out.');
  const label = properties.optionalText('spark.yarn.executor.nodeLabelExpression');
  yield {
    id: isRetry ? `${id}_${attempt}` : id,
    name: start.optionalText('App Name') ?? '',
    user: start.optionalText('User') ?? 'default',
    queue: properties.optionalText('spark.yarn.queue') ?? 'default',
    submitMs,
    label,
    priority: known(properties, 'spark.yarn.priority'),
    master,
    stages: stays.map(({ resource, priority, start: addedAt, end }) => ({
      after: 0,
      delayMs: Math.max(0, addedAt - submitMs - timeToGetMs(reading)),
      tasks: [{ count: 1, resource, durationMs: end - addedAt, priority }],
    })),
    lifeMs: endedAt - submitMs,
  };
}
