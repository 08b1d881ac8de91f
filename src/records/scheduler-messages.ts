import type { Address } from '../runtime/effects.ts';
import type { Submission } from './application.ts';
import type { Ask, BlacklistChange } from './ask.ts';
import type { Completion, Container, RunningContainer } from './container.ts';
import type { UpdatedContainer, UpdateError, UpdateRequest } from './container-update.ts';
import type { Finding } from './finding.ts';
import type { ApplicationId, AttemptId, ContainerId, NodeId } from './ids.ts';
import type { NodeInfo } from './node.ts';
import type { Resource } from './resource.ts';
import type { SchedulerConfig } from './scheduler-config.ts';

/** What the scheduler needs of a submission. */
export interface SchedulerSubmission
  extends Pick<
    Submission,
    'id' | 'name' | 'user' | 'groups' | 'queue' | 'priority' | 'label' | 'tags' | 'keepContainers'
  > {
  /** Absent for an unmanaged ApplicationMaster. */
  readonly master?: { readonly resource: Resource; readonly label?: string };
}

/** These four pass through the AM service, which hands them to the scheduler in their true order. */
export type ApplicationLifeMessage =
  /** Answered, to the app, with `APP_ACCEPTED` or `APP_REJECTED`. */
  | { type: 'APP_ADDED'; application: SchedulerSubmission }
  /** Answered, to the attempt, with `ATTEMPT_ADDED`. The scheduler then asks for the AM's container by itself. */
  | { type: 'APP_ATTEMPT_ADDED'; attemptId: AttemptId }
  | { type: 'APP_ATTEMPT_REMOVED'; attemptId: AttemptId }
  /** Comes for a rejected application too. */
  | { type: 'APP_REMOVED'; applicationId: ApplicationId };

/** An application that an earlier ResourceManager had accepted. */
export interface RecoveredApplication {
  readonly application: SchedulerSubmission;
  /** Absent if it was not stored in time. */
  readonly placement?: { readonly queue: string; readonly priority: number };
  /** The attempt that was launched and has not ended, if there is one. */
  readonly attempt?: { readonly id: AttemptId; readonly masterContainer?: Container };
  /** The containers of the other attempts' masters. */
  readonly endedMasters: readonly ContainerId[];
}

/** It passes through the AM service too, before any other message. `waitMs` is how long the nodes have to come back. */
export type RecoverApps = { type: 'RECOVER_APPS'; applications: readonly RecoveredApplication[]; waitMs: number };

/** What a node adds to `occupied` when it first registers with a ResourceManager that has restarted. */
export interface FirstReport {
  /** Those that no ResourceManager has acknowledged. */
  readonly completed?: readonly Completion[];
  /** Set if the node has run since before the restart, and has forgotten nothing. */
  readonly resynced?: true;
}

export type NodeLifeMessage =
  /** `occupied` are containers that the node still holds from before it was last removed, or from an earlier epoch. */
  | ({ type: 'NODE_ADDED'; node: NodeInfo; occupied: readonly RunningContainer[] } & FirstReport)
  | { type: 'NODE_REMOVED'; nodeId: NodeId; diagnostics: string }
  /** Its NodeManager has registered again, and knows nothing of what it was given before. */
  | { type: 'NODE_RESTARTED'; nodeId: NodeId; keptWork?: boolean }
  /** It has another label or size, and keeps its containers. */
  | { type: 'NODE_RESOURCE_UPDATE'; node: NodeInfo }
  /** A draining node keeps its containers and gets no more. */
  | { type: 'NODE_DRAINING'; nodeId: NodeId; draining: boolean }
  /** Each start, each resizing and each completion comes once. Only a `periodic` update counts as a missed opportunity. */
  | {
      type: 'NODE_UPDATE';
      nodeId: NodeId;
      launched: readonly RunningContainer[];
      completed: readonly Completion[];
      periodic: boolean;
    };

export interface AskChanges {
  readonly asks: readonly Ask[];
  readonly releases: readonly ContainerId[];
  readonly blacklist?: BlacklistChange;
  readonly updates?: readonly UpdateRequest[];
}

/** What the rest of the ResourceManager says to the scheduler. */
export type SchedulingMessage =
  | ApplicationLifeMessage
  | NodeLifeMessage
  | RecoverApps
  /** Answered, to the attempt, with `CONTAINER_ACQUIRED` if the AM's container is still there. */
  | { type: 'ACQUIRE_AM_CONTAINER'; attemptId: AttemptId }
  | { type: 'DESCRIBE_ATTEMPT'; attemptId: AttemptId; held?: readonly ContainerId[] }
  /** Applies the changes, then hands over the grants made before this call. New grants wait for the next. */
  | ({ type: 'ALLOCATE'; attemptId: AttemptId } & AskChanges)
  /** Takes a container at once, as preemption does when its warning has run out. */
  | { type: 'PREEMPT_CONTAINER'; containerId: ContainerId }
  /** A refused refresh leaves the old queues in force. */
  | { type: 'REFRESH_QUEUES'; config: SchedulerConfig; replyTo: Address<RefreshReply> }
  | (AppUpdate & { type: 'UPDATE_PRIORITY'; priority: number })
  /** The application takes its containers with it, and keeps running if it was. */
  | (AppUpdate & { type: 'MOVE_APP'; queue: string })
  /** The scheduler's own timers. `deadline` is the time for which the timer was set. */
  | { type: 'EXPIRY_DUE'; deadline: number }
  | { type: 'RECOVERY_DUE' }
  | { type: 'PREEMPTION_DUE' };

export type Caller = Pick<Submission, 'user' | 'groups'>;

export type RefreshReply = { type: 'QUEUES_REFRESHED' } | { type: 'REFRESH_REFUSED'; findings: readonly Finding[] };

export interface AppUpdate {
  applicationId: ApplicationId;
  /** Without one, no ACL is checked. */
  caller?: Caller;
  /** Whether the caller is known to have the right to change it, by an ACL that is not the scheduler's. */
  mayModify?: boolean;
  replyTo: Address<AppUpdateReply>;
}

export type AppUpdateReply =
  /** `priority` is the one in force, which the cluster's maximum may have lowered. */
  | { type: 'APP_UPDATED'; applicationId: ApplicationId; queue: string; priority: number }
  | { type: 'APP_UPDATE_REFUSED'; applicationId: ApplicationId; diagnostics: string };

/** How ask sizes are rounded, and the largest that the application's queue allows. */
export interface AllocationBounds {
  readonly minimum: Resource;
  readonly maximum: Resource;
}

export interface AttemptTerms {
  readonly queue: string;
  readonly bounds: AllocationBounds;
  /** Containers still running from earlier attempts. */
  readonly inherited: readonly Container[];
}

export interface Allocation {
  readonly granted: readonly Container[];
  readonly headroom: Resource;
  readonly clusterNodes: number;
  readonly applicationPriority: number;
  /** Containers that will be preempted unless the application gives them up. */
  readonly preempting: readonly ContainerId[];
  readonly updated?: readonly UpdatedContainer[];
  readonly updateErrors?: readonly UpdateError[];
}

/** What the scheduler says to the AM service. */
export type SchedulerNews =
  | { type: 'ATTEMPT_DESCRIBED'; attemptId: AttemptId; terms: AttemptTerms }
  | { type: 'ALLOCATION'; attemptId: AttemptId; allocation: Allocation }
  /** The call had an invalid ask, and none of it took effect. */
  | { type: 'ALLOCATION_REFUSED'; attemptId: AttemptId; diagnostics: string }
  /** Grants or preemption warnings wait to be collected. Sent once between two `ALLOCATE`s. */
  | { type: 'ALLOCATION_READY'; attemptId: AttemptId }
  /**
   * A container that an ApplicationMaster has seen is over. `reportedBy` is set if its node said so; that node
   * repeats itself until the AM service acknowledges. The scheduler acknowledges every other reported completion.
   */
  | { type: 'CONTAINER_FINISHED'; applicationId: ApplicationId; completion: Completion; reportedBy?: NodeId };
