// The calls that most users of `yarnlet` never make. Together they would double the time that it takes to import.
import type { CheckOptions, CheckReport } from './check.ts';
import type { Conf } from './cluster/options.ts';
import type { ReplayOptions, ReplayReport } from './replay.ts';
import type { ServedCluster, ServeOptions } from './serve.ts';
import type { SimulateOptions, SimulationResult } from './simulate.ts';

/** What `yarnlet check` says of a configuration: its errors, its warnings and the queues that it makes. */
export const checkConfiguration = async (conf: Conf, options?: CheckOptions): Promise<CheckReport> =>
  (await import('./check.ts')).checkConfiguration(conf, options);

/** What `yarnlet replay` finds in ResourceManager and NodeManager logs. */
export const replay = async (files: readonly string[], options?: ReplayOptions): Promise<ReplayReport> =>
  (await import('./replay.ts')).replay(files, options);

/** What `yarnlet up` starts: a cluster that Hadoop's and Spark's own clients can use, on free ports of 127.0.0.1. */
export const serveCluster = async (options?: ServeOptions): Promise<ServedCluster> =>
  (await import('./serve.ts')).serveCluster(options);

/** What `yarnlet simulate` does: plays workloads in virtual time. The same inputs give the same result. */
export const simulate = async (traces: readonly string[], options?: SimulateOptions): Promise<SimulationResult> =>
  (await import('./simulate.ts')).simulate(traces, options);

/** A simulation's report, as one HTML page that needs no network. */
export const simulationHtml = async (result: SimulationResult, title?: string): Promise<string> =>
  (await import('./simulate.ts')).simulationHtml(result, title);
