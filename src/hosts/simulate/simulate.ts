import { isDeepStrictEqual } from 'node:util';
import { loadConfiguration } from '../../hadoop/config/load.ts';
import { type Conf, NamedSources } from '../../hadoop/config/read.ts';
import { Trace } from '../../hadoop/traces/trace.ts';
import type { TraceJob } from '../../hadoop/traces/workload.ts';
import { InputError } from '../../runtime/errors.ts';
import type { SystemView } from '../../runtime/view.ts';
import { type Comparison, compare, type Side } from './comparison.ts';
import { type Assume, layOut, type NodeFailure, outagesOf, placementOn } from './layout.ts';
import { checkQueues, followRenames, goesByGroups, type QueueMap, queueMapOf, queuesFor } from './queues.ts';
import type { RunResult, SimulatedAppResult } from './results.ts';
import { runSimulation, scaled } from './run.ts';
import { isSlsKey, type Settings, SLS_FILE, settingsFrom } from './settings.ts';

export type { Change, Comparison } from './comparison.ts';
export type * from './results.ts';
export type { NodeFailure };

export const MAX_SCALE = 1000;

export interface SimulateOptions {
  /** A Hadoop configuration directory or file, or its keys and values. */
  readonly conf?: Conf;
  /** A second one, under which the same workload is simulated again. */
  readonly compare?: Conf;
  /** A count, an SLS topology file, or a saved `/ws/v1/cluster/nodes`. */
  readonly nodes?: number | string;
  readonly seed?: number;
  /** Multiplies the number of applications. */
  readonly scale?: number;
  /** From the trace's name for a queue, or `*` for all the others, to the configuration's. In a comparison, one of the two may keep the old name. */
  readonly mapQueues?: Readonly<Record<string, string>>;
  readonly failures?: readonly NodeFailure[];
  /** Called as each application ends. `run` is 1 for the comparison. */
  readonly onApplication?: (application: SimulatedAppResult, run: 0 | 1) => void;
  readonly onProgress?: (progress: {
    phase: 'reading' | 'playing' | 'comparing';
    fraction: number;
    simulatedMs: number;
  }) => void;
  /** Delivers idle heartbeats too. It is slower, and gives the same result. */
  readonly everyHeartbeat?: boolean;
  /** Called whenever the ResourceManager has come to rest, to check invariants for one. */
  readonly onStep?: (view: SystemView) => void;
}

export interface SimulationResult extends RunResult {
  /** What the inputs left open, and how it was settled. */
  readonly assumptions: readonly string[];
  /** From reading the configurations. */
  readonly warnings: readonly string[];
  readonly comparison?: Comparison;
}

async function settingsOf(
  source: Conf | NamedSources | undefined,
  warnings: string[],
  before?: Settings,
): Promise<Settings> {
  const movingFrom = before?.cluster.scheduler.fair && before.properties;
  const configuration = await loadConfiguration(source ?? {}, { honours: isSlsKey, moreFiles: [SLS_FILE], movingFrom });
  warnings.push(...configuration.warnings);
  return settingsFrom(
    configuration,
    source instanceof NamedSources ? source.name : typeof source === 'string' ? source : undefined,
  );
}

/** Checks one run's inputs, and gives the function that runs it. */
function prepare(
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

/** Runs workloads through the ResourceManager in virtual time. The same inputs give the same result. */
export async function simulate(
  traces: readonly string[],
  options: SimulateOptions = {},
  given: Partial<Record<'conf' | 'compare', Conf | NamedSources>> = options,
): Promise<SimulationResult> {
  const { nodes, seed, scale = 1, onProgress } = options;
  if (!(scale > 0 && scale <= MAX_SCALE)) throw new InputError(`The scale must be above 0 and at most ${MAX_SCALE}.`);
  const warnings: string[] = [];
  const first = await settingsOf(given.conf, warnings);
  const second = given.compare === undefined ? undefined : await settingsOf(given.compare, warnings, first);
  const open = (reading: Settings['reading']) =>
    Trace.open(
      traces,
      typeof nodes === 'string' ? nodes : undefined,
      { ...reading, seed },
      onProgress && ((fraction) => onProgress({ phase: 'reading', fraction, simulatedMs: 0 })),
    );
  const trace = await open(first.reading);
  // Each configuration fills in the sizes that a trace leaves out. A log's heartbeats stay those of the first.
  const secondReading = { ...(second ?? first).reading, heartbeatMs: first.reading.heartbeatMs };
  const secondTrace = isDeepStrictEqual(first.reading, secondReading) ? trace : await open(secondReading);
  const assumptions = new Set([...trace.assumptions, ...secondTrace.assumptions]);
  const assume: Assume = (sentence) => void assumptions.add(sentence);
  const runFirst = prepare(trace, [first, second], options, 0, assume);
  const runSecond = second && prepare(secondTrace, [second, first], options, 1, assume);
  const baseline = await runFirst();
  const comparison = runSecond && compare(baseline, await runSecond());
  return {
    ...baseline.result,
    assumptions: [...assumptions],
    warnings: [...new Set(warnings)],
    ...(comparison && { comparison }),
  };
}
