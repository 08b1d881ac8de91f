// Saved answers of a ResourceManager's REST API.
import { NODE_STATES } from '../../records/node.ts';
import { describeResource } from '../../records/resource.ts';
import type { OnBytes } from '../text-stream.ts';
import { documentsIn } from './documents.ts';
import { type Fields, known } from './fields.ts';
import {
  MAX_CONTAINERS_PER_TASK,
  type Reading,
  type TraceJob,
  type TraceTask,
  timeToGetMs,
  UNFINISHED,
} from './workload.ts';

const LARGEST_ASSUMED_MEMORY = 8192;
const LAUNCHED = ['RUNNING', 'FINISHED'];

/** Containers that, beside the ApplicationMaster, use as many MB-seconds as the application did. */
function tasksOf(app: Fields, runMs: number, master: TraceJob['master'], reading: Reading): TraceTask[] {
  const { container } = reading;
  const memoryMs = (known(app, 'memorySeconds') ?? 0) * 1000 - (master?.memory ?? 0) * runMs;
  const vcoreMs = (known(app, 'vcoreSeconds') ?? 0) * 1000 - (master?.vcores ?? 0) * runMs;
  if (memoryMs <= 0 || runMs === 0) return [];
  const steps = vcoreMs > 0 ? Math.round(memoryMs / vcoreMs / container.memory) : 1;
  const memory = Math.max(container.memory, Math.min(LARGEST_ASSUMED_MEMORY, steps * container.memory));
  const count = Math.ceil(memoryMs / memory / Math.max(runMs / 2, runMs - timeToGetMs(reading)));
  if (count > MAX_CONTAINERS_PER_TASK) app.fail('memorySeconds', `would take ${count} containers at once`);
  return [{ count, resource: { memory, vcores: 1 }, durationMs: Math.round(memoryMs / memory / count), priority: 1 }];
}

/** Reads the fields that /ws/v1/cluster/apps has for one application. */
export function jobOf(app: Fields, reading: Reading): { job: TraceJob; seenUntil: number } {
  const submitMs = app.moment('startedTime');
  const launchedAt = known(app, 'launchTime');
  const finishedAt = known(app, 'finishedTime');
  const seenUntil = finishedAt ?? submitMs + (known(app, 'elapsedTime') ?? 0);
  // Hadoop has told of the launch since 2.10 and 3.2, but has no time for an unmanaged master's.
  const isUntold =
    launchedAt === undefined && (!app.has('launchTime') || LAUNCHED.includes(app.optionalText('state') ?? ''));
  const hasRun = isUntold ? app.optionalNumber('memorySeconds') !== 0 : launchedAt !== undefined;
  const lifeMs = hasRun ? Math.max(0, seenUntil - (launchedAt ?? submitMs)) : 0;
  if (!finishedAt) reading.assume(UNFINISHED);
  if (isUntold) reading.assume('Where an application has no launchTime, all its time counts as running.');
  const master = app.optionalText('unmanagedApplication') === 'true' ? undefined : reading.master;
  const label = app.optionalText('appNodeLabelExpression');
  const job: TraceJob = {
    id: app.text('id'),
    name: app.optionalText('name') ?? '',
    user: app.text('user'),
    queue: app.text('queue'),
    submitMs,
    label: label?.startsWith('<') ? undefined : label,
    priority: known(app, 'priority'),
    master,
    stages: [{ after: 0, delayMs: 0, tasks: tasksOf(app, lifeMs, master, reading) }],
    lifeMs,
    recordedWaitMs: launchedAt && Math.max(0, launchedAt - submitMs),
  };
  // An application's last word is the one in which it has ended.
  return { job, seenUntil: finishedAt ? Number.POSITIVE_INFINITY : seenUntil };
}

export const containersAssumed = ({ master }: Reading): string =>
  `Each application has an ApplicationMaster of ${describeResource(master)}, ` +
  'and asks at once for equal containers that add up to its memorySeconds, sized by its MB per vcore.';

function itemsOf(answer: Fields, plural: string, singular: string): Fields[] {
  return (answer.has(plural) ? answer.object(plural) : answer).objects(singular);
}

/** `/ws/v1/cluster/apps`. Of an application that several answers have, the latest state counts. */
export async function* restJobs(
  files: readonly string[],
  reading: Reading,
  onBytes?: OnBytes,
): AsyncGenerator<TraceJob> {
  const latest = new Map<string, ReturnType<typeof jobOf>>();
  for (const file of files) {
    for await (const answer of documentsIn(file, onBytes)) {
      if (!answer.keys().some((key) => key === 'apps' || key === 'app')) answer.fail('apps', 'is missing');
      for (const app of itemsOf(answer, 'apps', 'app')) {
        const found = jobOf(app, reading);
        if (found.seenUntil >= (latest.get(found.job.id)?.seenUntil ?? 0)) latest.set(found.job.id, found);
      }
    }
  }
  reading.assume(`The REST API gives no containers. ${containersAssumed(reading)}`);
  yield* [...latest.values()].map(({ job }) => job).sort((a, b) => a.submitMs - b.submitMs || (a.id < b.id ? -1 : 1));
}

function customTypesOf(node: Fields, { resourceTypes }: Reading): Record<string, number> | undefined {
  const custom: Record<string, number> = {};
  for (const key of ['usedResource', 'availableResource'].filter((each) => node.has(each))) {
    for (const type of itemsOf(node.object(key), 'resourceInformations', 'resourceInformation')) {
      const name = type.text('name');
      if (resourceTypes.includes(name)) custom[name] = (custom[name] ?? 0) + type.whole('value');
    }
  }
  return Object.keys(custom).length > 0 ? custom : undefined;
}

/** `/ws/v1/cluster/nodes` */
export function readRestNodes(answer: Fields, reading: Reading): void {
  const nodes = itemsOf(answer, 'nodes', 'node').filter((node) => {
    const isInService = ['RUNNING', 'NEW'].includes(node.optionalChoice('state', NODE_STATES) ?? 'RUNNING');
    if (!isInService) reading.assume('Nodes that were not RUNNING are left out.');
    return isInService;
  });
  const hosts = new Set<string>();
  for (const node of nodes) {
    // What is available falls below zero where the scheduler does not count vcores.
    const sum = (used: string, available: string) => node.whole(used) + node.whole(available, { least: -(2 ** 31) });
    const name = node.optionalText('nodeHostName') ?? node.text('id');
    const host = hosts.has(name) ? node.text('id') : name;
    hosts.add(host);
    const vcores = node.has('usedVirtualCores') ? sum('usedVirtualCores', 'availableVirtualCores') : undefined;
    const capacity = { memory: sum('usedMemoryMB', 'availMemoryMB'), vcores, custom: customTypesOf(node, reading) };
    reading.addNode({
      host,
      rack: node.optionalText('rack'),
      capacity,
      label: node.texts('nodeLabels')[0] || undefined,
    });
  }
}
