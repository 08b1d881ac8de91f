// Simulates a cluster's own recent applications on its own queues and nodes.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sourcesOfAnswer } from '../../hadoop/answers/scheduler.ts';
import type { OpenSnapshot } from '../../hadoop/answers/snapshot.ts';
import { ANY_NUMBER } from '../../hadoop/answers/values.ts';
import { type Conf, NamedSources, readingOf } from '../../hadoop/config/read.ts';
import { type SimulateOptions, type SimulationResult, simulate } from '../../hosts/simulate/simulate.ts';
import { counted } from '../../records/counted.ts';
import { InputError } from '../../runtime/errors.ts';
import { queueTest } from '../../scheduler/reader.ts';
import { onClusterSite } from './site.ts';
import { type ClusterSource, snapshotOf } from './source.ts';

/** `conf`, `nodes` and `traces` each take the place of the cluster's own. */
export interface ClusterSimulateOptions extends SimulateOptions {
  readonly traces?: readonly string[];
}

/** The applications that can be run again, and a sentence for each kind that cannot. */
async function workloadOf(snapshot: OpenSnapshot, own: NamedSources, mapsQueues: boolean) {
  const hasQueue = queueTest((await readingOf(own.sources)).cluster.scheduler);
  const all = snapshot.fields.object('apps').objects('app');
  const shown = all.filter((app) => app.optionalNumber('startedTime', ANY_NUMBER));
  const placed = shown.filter((app) => {
    const queue = app.optionalText('queue');
    return queue && (mapsQueues || hasQueue(queue, new Map([[app.text('user'), app.optionalText('name') ?? '']])));
  });
  const leftOut = (count: number, which: string): string[] =>
    count > 0 ? [`${counted(count, 'application')} ${which} ${count === 1 ? 'is' : 'are'} left out.`] : [];
  const assumptions = [
    ...leftOut(all.length - shown.length, `that ${snapshot.fields.optionalText('user') ?? 'this user'} may not view`),
    ...leftOut(shown.length - placed.length, 'of queues that the cluster does not have'),
  ];
  if (placed.length === 0)
    throw new InputError([`${snapshot.name} has no application to simulate; give a trace.`, ...assumptions].join(' '));
  return { apps: { app: placed }, assumptions };
}

export async function simulateCluster(
  source: ClusterSource,
  { traces = [], ...options }: ClusterSimulateOptions = {},
): Promise<SimulationResult> {
  const snapshot = await snapshotOf(source, { ended: traces.length === 0 });
  const own = new NamedSources(snapshot.name, sourcesOfAnswer(snapshot.scheduler, snapshot.name));
  const onSite = async (conf: Conf | undefined) => (conf === undefined ? undefined : onClusterSite(conf, snapshot));
  const named = { conf: (await onSite(options.conf)) ?? own, compare: await onSite(options.compare) };
  const workload = traces.length > 0 ? undefined : await workloadOf(snapshot, own, options.mapQueues !== undefined);
  // The simulator reads its workload twice, from files.
  const directory = await mkdtemp(join(tmpdir(), 'yarnlet-cluster-'));
  async function saved(name: string, answer: unknown): Promise<string> {
    await writeFile(join(directory, `${name}.json`), JSON.stringify({ [name]: answer }));
    return join(directory, `${name}.json`);
  }
  try {
    const nodes = options.nodes ?? (await saved('nodes', snapshot.fields.object('nodes')));
    const result = await simulate(
      workload ? [await saved('apps', workload.apps)] : traces,
      { ...options, nodes },
      named,
    );
    return { ...result, assumptions: [...result.assumptions, ...(workload?.assumptions ?? [])] };
  } finally {
    await rm(directory, { recursive: true });
  }
}
