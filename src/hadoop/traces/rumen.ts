// MapReduce job histories, as Rumen's TraceBuilder writes them.
import { type Fields, known } from './fields.ts';
import { mapReduceStages, PRIORITIES, preferredHost, type Run, sizeOf } from './mapreduce.ts';
import { nodeAtPath, type Reading, type TraceJob } from './workload.ts';

const propertiesOf = (job: Fields): Fields | undefined =>
  job.has('jobProperties') ? job.object('jobProperties') : undefined;

function hostOf(task: Fields, attempt: Fields, reading: Reading): string | undefined {
  const path = attempt.optionalText('hostName');
  const ranOn = path === undefined ? undefined : nodeAtPath(path);
  if (ranOn) reading.addNode(ranOn);
  const hosts = task.objects('preferredLocations').flatMap((location) => location.texts('layers').slice(-1));
  return preferredHost(hosts, ranOn?.host);
}

function runsOf(job: Fields, role: 'map' | 'reduce', reading: Reading): Run[] {
  const tasks = job.objects(`${role}Tasks`);
  if (tasks.length === 0) return [];
  const resource = sizeOf(propertiesOf(job), role, reading);
  const priority = PRIORITIES[role];
  return tasks.flatMap((task) => {
    const timed = task.objects('attempts').filter((each) => known(each, 'startTime') && known(each, 'finishTime'));
    const attempt = timed.findLast((each) => each.optionalText('result') === 'SUCCESS') ?? timed.at(-1);
    if (!attempt) {
      reading.assume('Tasks that never ran are left out.');
      return [];
    }
    const start = attempt.whole('startTime');
    const durationMs = attempt.whole('finishTime', { least: start }) - start;
    const host = hostOf(task, attempt, reading);
    return { count: 1, resource, durationMs, priority, host: role === 'map' ? host : undefined, start };
  });
}

export function* rumenJobs(job: Fields, _position: number, reading: Reading): Generator<TraceJob> {
  const submitMs = job.whole('submitTime');
  const launchedAt = known(job, 'launchTime');
  const [maps = [], reduces = []] = (['map', 'reduce'] as const).map((role) => runsOf(job, role, reading));
  reading.assume('Each task runs once, for as long as its successful attempt did.');
  const stages = mapReduceStages(maps, reduces, reading);
  if (launchedAt) reading.assume("Recorded waits include the ApplicationMaster's start-up, and simulated ones do not.");
  yield {
    id: job.text('jobID'),
    name: job.optionalText('jobName') ?? '',
    user: job.optionalText('user') ?? 'default',
    queue: job.optionalText('queue') ?? 'default',
    submitMs,
    master: sizeOf(propertiesOf(job), 'master', reading),
    stages,
    recordedWaitMs: launchedAt && Math.max(0, launchedAt - submitMs),
  };
}
