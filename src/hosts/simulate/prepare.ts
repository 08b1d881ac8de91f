import { Trace } from '../../hadoop/traces/trace.ts';
import type { TraceJob } from '../../hadoop/traces/workload.ts';
import type { Side } from './comparison.ts';
import { type Assume, layOut, outagesOf, placementOn } from './layout.ts';
import type { SimulateOptions } from './options.ts';
import { checkQueues, followRenames, goesByGroups, type QueueMap, queueMapOf, queuesFor } from './queues.ts';
import type { SimulatedAppResult } from './results.ts';
import { runSimulation, scaled } from './run.ts';
import type { Settings } from './settings.ts';

export const openTrace = (
  paths: readonly string[],
  reading: Settings['reading'],
  { nodes, seed, onProgress }: SimulateOptions,
): Promise<Trace> =>
  Trace.open(
    paths,
    typeof nodes === 'string' ? nodes : undefined,
    { ...reading, seed },
    onProgress && ((fraction) => onProgress({ phase: 'reading', fraction, simulatedMs: 0 })),
  );

/** Checks one run's inputs, and gives the function that runs it. */
export function prepare(
  trace: Trace,
  [settings, other]: [Settings, Settings?],
  options: SimulateOptions,
  run: 0 | 1,
  assume: Assume,
) {
  const { seed = 0, scale = 1, failures = [], mapQueues = {}, onApplication, onProgress, onStep } = options;
  const { source, cluster, masterHeartbeatMs, nodeSize, largestContainer, hasQueues } = settings;
  const keepsLabels = hasQueues && !cluster.scheduler.fair;
  const count = typeof options.nodes === 'number' ? options.nodes : undefined;
  const nodes = layOut(trace, { count, node: cluster.node, nodeSize, keepsLabels, seed }, assume);
  const names = [...trace.submitters.keys()].sort();
  const renamed = queueMapOf(new Map(Object.entries(mapQueues)), names);
  let [config, queueOf]: [typeof cluster, QueueMap] = [cluster, renamed];
  if (hasQueues) {
    if (other?.hasQueues)
      queueOf = followRenames([cluster.scheduler, other.cluster.scheduler], source, trace.submitters, renamed, assume);
    checkQueues(cluster.scheduler, source, trace.submitters, queueOf);
  } else {
    assume("With no queues configured, the trace's queues get equal shares and may borrow.");
    const { scheduler, leafOf } = queuesFor(names.map(renamed), nodes, cluster.scheduler, largestContainer);
    [config, queueOf] = [{ ...cluster, scheduler }, (name) => leafOf(renamed(name))];
  }
  if (goesByGroups(cluster.scheduler)) {
    assume('A trace records no groups, so the mappings and ACLs that go by group match no one.');
  }
  const queues: string[] = [];
  const setting = {
    config,
    nodes,
    masterHeartbeatMs,
    placement: placementOn(nodes, assume),
    outages: outagesOf(failures, nodes, seed),
    skipsIdleHeartbeats: !options.everyHeartbeat,
    onApplication(application: SimulatedAppResult, sequence: number) {
      if (other) queues[sequence - 1] = application.queue;
      onApplication?.(application, run);
    },
    onStep,
  };
  async function* jobs(): AsyncGenerator<TraceJob> {
    for await (const job of scale === 1 ? trace.readJobs() : scaled(trace.readJobs(), scale)) {
      yield { ...job, queue: queueOf(job.queue), label: keepsLabels ? job.label : undefined };
    }
  }
  const phase = run === 0 ? 'playing' : 'comparing';
  return async (): Promise<Side> => {
    const result = await runSimulation(jobs(), setting, (ended, simulatedMs) =>
      onProgress?.({ phase, fraction: ended / (trace.jobs * scale), simulatedMs }),
    );
    return { settings, result, queueOf: queues };
  };
}
