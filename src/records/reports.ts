// What a cluster says of its applications, containers, nodes and queues.
import type { ApplicationState, Outcome, Submission } from './application.ts';
import type { Container } from './container.ts';
import type { ApplicationId, AttemptId, ContainerId } from './ids.ts';
import type { NodeInfo, NodeState } from './node.ts';
import type { Resource } from './resource.ts';
import type { AttemptRecord } from './resource-manager-messages.ts';
import type { WaitingReason } from './waiting.ts';

/** What a ResourceManager keeps of a submission. */
export interface SubmissionReport extends Pick<Submission, 'name' | 'user' | 'type' | 'tags' | 'label' | 'acls'> {
  readonly managed: boolean;
  readonly startedAt: number;
  /** When its lifetime ends, if it has one. */
  readonly expiresAt?: number;
}

export type LiveAttemptState =
  | 'NEW'
  | 'SUBMITTED'
  | 'SCHEDULED'
  | 'ALLOCATED_SAVING'
  | 'ALLOCATED'
  | 'LAUNCHED_UNMANAGED_SAVING'
  | 'LAUNCHED'
  | 'RUNNING'
  | 'FINISHING';

export interface AttemptReport extends Omit<AttemptRecord, 'state'> {
  readonly state: AttemptRecord['state'] | LiveAttemptState;
}

export interface ApplicationReport extends SubmissionReport, Outcome {
  readonly id: ApplicationId;
  /** As clients know it: FINISHING shows as FINISHED, and KILLING and FINAL_SAVING as the state before it. */
  readonly state: Exclude<ApplicationState, 'FINISHING' | 'KILLING' | 'FINAL_SAVING'>;
  readonly queue: string;
  readonly priority: number;
  /** From 0 to 1. */
  readonly progress: number;
  readonly finishedAt?: number;
  /** Oldest first. */
  readonly attempts: readonly AttemptReport[];
  readonly allocated: Resource;
  readonly reserved: Resource;
  readonly containers: number;
  readonly reservations: number;
  /** Why it, or each of its asks, waits. While it runs, these are its diagnostics too. */
  readonly waiting: readonly WaitingReason[];
}

/** The part of an application's report that Hadoop RPC carries. */
export interface RemoteApplication
  extends Pick<ApplicationReport, 'id' | 'name' | 'user' | 'queue' | 'startedAt' | 'finishedAt'>,
    Pick<ApplicationReport, keyof Outcome | 'progress' | 'allocated' | 'containers'> {
  readonly type: string;
  readonly state: ApplicationReport['state'];
  readonly trackingUrl: string;
  readonly currentAttempt?: AttemptId;
  /** Set if `allocated` and `containers` are 0 only because they were not told, as to a caller who may not view it. */
  readonly usageUnknown?: true;
  /** How far its nodes have come in gathering its logs. */
  readonly logAggregation?:
    | 'DISABLED'
    | 'NOT_START'
    | 'RUNNING'
    | 'RUNNING_WITH_FAILURE'
    | 'SUCCEEDED'
    | 'FAILED'
    | 'TIME_OUT';
}

export interface ApplicationResult extends Outcome {
  readonly id: ApplicationId;
  /** How many attempts it took. */
  readonly attempts: number;
  /** Holds its containers' results. Absent if there are none, unless you named it. */
  readonly outputDir?: string;
}

export interface ContainerReport {
  readonly container: Container;
  readonly user: string;
  readonly state: 'RUNNING' | 'COMPLETE';
  readonly startedAt: number;
  readonly finishedAt?: number;
  readonly exitStatus?: number;
  readonly diagnostics: string;
}

export interface RemoteContainer extends Pick<Container, 'id' | 'nodeId' | 'resource'> {
  readonly httpAddress: string;
}

export interface NodeReport extends NodeInfo {
  readonly state: NodeState;
  readonly healthReport: string;
  readonly used: Resource;
  readonly free: Resource;
  readonly containers: readonly ContainerId[];
}

export interface RemoteNode extends Omit<NodeReport, 'free' | 'containers'> {
  readonly containers: number;
  /** The `host:port` of its web server. */
  readonly httpAddress: string;
}

export interface RemoteQueue {
  readonly path: string;
  readonly state: 'RUNNING' | 'DRAINING' | 'STOPPED';
  /** As a fraction of its parent's. */
  readonly capacity: number;
  /** Use over guarantee: 1 is exactly at it. */
  readonly utilization: number;
  /** In MB, on the nodes with no label. Under the Fair Scheduler, the steady fair share. Absent if it is not told. */
  readonly guaranteedMemory?: number;
  /** In MB, and of all users, as is the count of `applications` under way. Each is absent if it is not told. */
  readonly usedMemory?: number;
  readonly applications?: number;
  readonly children: readonly RemoteQueue[];
}
