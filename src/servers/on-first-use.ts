// The calls that most users of `yarnlet` never make. Together they would double the time that it takes to import.
import type { CheckOptions, CheckReport } from '../analysis/check.ts';
import type { ClusterSimulateOptions } from '../analysis/cluster/forecast.ts';
import type { ClusterSource } from '../analysis/cluster/source.ts';
import type { WhyOptions, WhyReport } from '../analysis/cluster/why.ts';
import type { ReplayOptions } from '../analysis/replay/replay.ts';
import type { ReplayReport } from '../analysis/replay/report.ts';
import type { ClusterSnapshot } from '../hadoop/answers/snapshot.ts';
import type { Conf } from '../hadoop/config/read.ts';
import type { SimulateOptions, SimulationResult } from '../hosts/simulate/simulate.ts';
import type { ServedCluster, ServeOptions } from './serve.ts';

/** What `yarnlet check` says of a configuration: its errors, its warnings and the queues that it makes. */
export const checkConfiguration = async (conf: Conf, options?: CheckOptions): Promise<CheckReport> =>
  (await import('../analysis/check.ts')).checkConfiguration(conf, options);

/** What `yarnlet snapshot` saves: a ResourceManager's answers, as plain JSON. `cluster` is its URL or its configuration. */
export const takeSnapshot = async (cluster: Conf): Promise<ClusterSnapshot> =>
  (await import('../analysis/cluster/source.ts')).takeSnapshot(cluster);

/** What `yarnlet why` says of a Hadoop cluster or a snapshot: each wait's limit, and the least change that ends it. */
export const whyWaiting = async (cluster: ClusterSource, options?: WhyOptions): Promise<WhyReport> =>
  (await import('../analysis/cluster/why.ts')).whyWaiting(cluster, options);

/** What `yarnlet simulate --connect` does: runs a cluster's recent applications again, on its own queues and nodes. */
export const simulateCluster = async (
  cluster: ClusterSource,
  options?: ClusterSimulateOptions,
): Promise<SimulationResult> => (await import('../analysis/cluster/forecast.ts')).simulateCluster(cluster, options);

/** What `yarnlet replay` finds in ResourceManager and NodeManager logs. */
export const replay = async (files: readonly string[], options?: ReplayOptions): Promise<ReplayReport> =>
  (await import('../analysis/replay/replay.ts')).replayLogs(files, options);

/** What `yarnlet up` starts: a cluster that Hadoop's and Spark's own clients can use, on free ports of 127.0.0.1. */
export const serveCluster = async (options?: ServeOptions): Promise<ServedCluster> =>
  (await import('./serve.ts')).serveCluster(options);

/** What `yarnlet simulate` does: runs workloads in virtual time. The same inputs give the same result. */
export const simulate = async (traces: readonly string[], options?: SimulateOptions): Promise<SimulationResult> =>
  (await import('../hosts/simulate/simulate.ts')).simulate(traces, options);

/** A simulation's report, as one HTML page that needs no network. */
export const simulationHtml = async (result: SimulationResult, title?: string): Promise<string> =>
  (await import('../viewer/report/page.ts')).reportPage(result, title);
