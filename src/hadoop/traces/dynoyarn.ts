// The workloads of LinkedIn's DynoYARN: an object for each application, with its requests in the order of asking.
import { describeResource, type Resource } from '../../records/resource.ts';
import type { Fields } from './fields.ts';
import { containersIn, MAX_CONTAINERS_PER_TASK, type Reading, type TraceJob, type TraceTask } from './workload.ts';

function resourceIn(fields: Fields, key: string, usual: Resource, reading: Reading): Resource {
  if (!fields.has(key)) {
    reading.assume(`Where a DynoYARN trace has no ${key}, the size is ${describeResource(usual)}.`);
    return usual;
  }
  const size = fields.object(key);
  return { memory: size.whole('memoryMB'), vcores: size.optionalWhole('vcores') ?? usual.vcores };
}

function tasksOf(spec: Fields, reading: Reading): TraceTask[] {
  const average = spec.optionalNumber('averageRuntime');
  const runtimes = average ? [average] : spec.numbers('runtimes');
  const count = spec.optionalWhole('numInstances', { most: MAX_CONTAINERS_PER_TASK }) ?? runtimes.length;
  if (count === 0) return [];
  if (runtimes.length === 0) spec.fail('runtimes', 'is missing, and so is averageRuntime');
  if (!average && runtimes.length !== count)
    reading.assume('Where runtimes and numInstances disagree, numInstances containers take the runtimes in turn.');
  if (spec.optionalNumber('delay')) reading.assume("A request's delay is ignored, as it is by DynoYARN.");
  const resource = resourceIn(spec, 'resource', reading.container, reading);
  const priority = spec.optionalWhole('priority') ?? 0;
  return runtimes.slice(0, count).map((runtime, index) => ({
    count: Math.ceil((count - index) / runtimes.length),
    resource,
    durationMs: Math.round(runtime),
    priority,
  }));
}

export function* dynoYarnJobs(app: Fields, position: number, reading: Reading): Generator<TraceJob> {
  const id = app.optionalText('appId') ?? `app_${position}`;
  let asked = 0;
  const stages = app.objects('resourceRequestSpecs').map((spec) => {
    const stage = { after: asked, delayMs: 0, tasks: tasksOf(spec, reading) };
    asked += containersIn(stage.tasks);
    return stage;
  });
  if (stages.length > 1) reading.assume('Each request is made once those before it have finished, as in DynoYARN.');
  yield {
    id,
    name: id,
    user: app.optionalText('user') ?? 'default',
    queue: app.optionalText('queue') ?? 'default',
    submitMs: app.moment('submitTime'),
    label: app.optionalText('nodeLabel'),
    master: resourceIn(app, 'amResourceRequest', reading.master, reading),
    stages,
  };
}
