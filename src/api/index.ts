/**
 * A YARN cluster in this process.
 * @module yarnlet
 */

export type { YarnKinds, YarnMessage } from '../actors/kinds.ts';
export type { HostedMasterMessage } from '../actors/master/hosted-master.ts';
export type { CheckOptions, CheckReport, QueueChange } from '../analysis/check.ts';
export type { ListedApplication } from '../analysis/cluster/applications.ts';
export type { ApplicationEffect, RunningEffects } from '../analysis/cluster/effects.ts';
export type { ClusterSimulateOptions } from '../analysis/cluster/forecast.ts';
export type { Payer } from '../analysis/cluster/payers.ts';
export type { Remedy } from '../analysis/cluster/sentences.ts';
export type { ClusterSource } from '../analysis/cluster/source.ts';
export type { ProposedChange } from '../analysis/cluster/trial.ts';
export type { WaitingApplication, WhyOptions, WhyReport } from '../analysis/cluster/why.ts';
export type { PlacementChange } from '../analysis/move.ts';
export type { ReplayOptions } from '../analysis/replay/replay.ts';
export type {
  FindingKind,
  HistoryStep,
  ReplayFinding,
  ReplayReport,
  SlowStart,
  StateTime,
  Stay,
} from '../analysis/replay/report.ts';
export type { DownloadPolicy } from '../cache/download/policy.ts';
export type { ApplicationOptions, Running } from '../client/application.ts';
export type { Cluster } from '../client/embedded/cluster.ts';
export type { MasterFunction, MasterOptions } from '../client/hosted-master.ts';
export type { EndedContainer, Job, JobOptions, JobResult, StartedContainer, TaskEvent } from '../client/job.ts';
export type { AllocateOptions, AmrmClient, Master, NmClient } from '../client/master.ts';
export type { NodeOptions } from '../client/options.ts';
export type { Placement } from '../client/placement.ts';
export type { Submitter } from '../client/submitter.ts';
export type { FileOption, Task } from '../client/task.ts';
export type { ClusterSnapshot } from '../hadoop/answers/snapshot.ts';
export type { SettingChange } from '../hadoop/config/changes.ts';
export type { Conf } from '../hadoop/config/read.ts';
export type { Machine } from '../hadoop/logs/transitions.ts';
export type { ClusterCounts } from '../hosts/live/audit.ts';
export type { Faults, Undo } from '../hosts/live/faults.ts';
export type { ContainerOutput } from '../hosts/live/io/application-io.ts';
export type { Change, Comparison } from '../hosts/simulate/comparison.ts';
export type { NodeFailure } from '../hosts/simulate/layout.ts';
export type * from '../hosts/simulate/results.ts';
export type { SimulateOptions, SimulationResult } from '../hosts/simulate/simulate.ts';
export type { BlacklistChange } from '../records/ask.ts';
export { type Completion, type Container, ExitStatus, type Locality } from '../records/container.ts';
export type { Finding } from '../records/finding.ts';
export type { Visibility } from '../records/local-resource.ts';
export type * from '../records/reports.ts';
export type { Resource } from '../records/resource.ts';
export type { WaitingLimit, WaitingReason } from '../records/waiting.ts';
export { InputError } from '../runtime/errors.ts';
export type { Match } from '../runtime/operators.ts';
export type { SystemEvent } from '../runtime/system-events.ts';
export type {
  FairReport,
  LeafReport,
  QueueReport,
  QueueSummary,
  ShareSummary,
  UserReport,
} from '../scheduler/reader.ts';
export type { FixedPorts } from '../servers/fixed-ports.ts';
export * from '../servers/on-first-use.ts';
export type { ServedCluster, ServeOptions } from '../servers/serve.ts';
export { CSV_HEADING, csvRow } from '../viewer/report/csv.ts';
export { type ClusterOptions, createCluster } from '../viewer/stately/inspected-cluster.ts';
