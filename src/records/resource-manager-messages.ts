import type { Address, Undelivered } from '../runtime/effects.ts';
import type { ApplicationState, MasterEndpoint, Outcome, Submission } from './application.ts';
import type { Completion, Container, RunningContainer } from './container.ts';
import type { ContainerUpdate } from './container-update.ts';
import type { ApplicationId, AttemptId, ContainerId, NodeId } from './ids.ts';
import type { ActorCommand } from './launch.ts';
import type { NodeHealth, NodeInfo, NodeState } from './node.ts';
import type { StartReply } from './node-manager-messages.ts';
import type { FirstReport } from './scheduler-messages.ts';
import type { StoreAnswer } from './state-store.ts';
import type { StoredApp, StoredAttempt, StoreNews, WriteState } from './stored-applications.ts';

export interface Heartbeat {
  type: 'STATUS_UPDATE';
  nodeId: NodeId;
  /** Counts the node's registrations, so that a heartbeat from before the last one is known for what it is. */
  generation: number;
  /** The id of the last response that the node saw. */
  responseId: number;
  /** False for a heartbeat sent early because there was news. */
  periodic: boolean;
  health: NodeHealth;
  running: readonly RunningContainer[];
  /** Every completion not yet acknowledged. */
  completed: readonly Completion[];
  /** The applications that have files on the node. */
  applications: readonly ApplicationId[];
}

export type RMNodeEvent =
  | ({ type: 'STARTED' } & FirstReport)
  | { type: 'RECONNECTED'; generation: number; recoveredFrom?: number }
  | { type: 'REGISTRATION_REPEATED' }
  | Heartbeat
  | { type: 'CLEANUP_CONTAINER'; containerId: ContainerId }
  | { type: 'UPDATE_CONTAINER'; update: ContainerUpdate }
  /** An administrator has given it another label or size. */
  | { type: 'RESOURCE_UPDATE'; node: NodeInfo }
  | { type: 'CLEANUP_APP'; applicationId: ApplicationId }
  | { type: 'FINISHED_CONTAINERS_PULLED_BY_AM'; containerIds: readonly ContainerId[] }
  | { type: 'GRACEFUL_DECOMMISSION' }
  | { type: 'RECOMMISSION' }
  | { type: 'DECOMMISSION' }
  | { type: 'EXPIRE' }
  | { type: 'SHUTDOWN' };

export interface NodeChange {
  type: 'NODE_STATE_CHANGED';
  node: NodeInfo;
  state: NodeState;
  healthReport: string;
}

export type NodeRegistryMessage =
  /**
   * `occupied` are the containers that the node is still running or killing, after an order to resync. `generation` is the least
   * that the node will take, and is the same in a retry.
   */
  /** A node that has restarted and kept its work has forgotten nothing since the generation `recoveredFrom`. */
  | ({
      type: 'REGISTER_NODE';
      node: NodeInfo;
      occupied: readonly RunningContainer[];
      generation?: number;
      recoveredFrom?: number;
    } & FirstReport)
  /** The scheduler knows the stored applications, so nodes may come. */
  | { type: 'APPS_RECOVERED' }
  | { type: 'UNREGISTER_NODE'; nodeId: NodeId }
  | { type: 'RESOURCE_UPDATE'; node: NodeInfo }
  | NodeChange
  | Undelivered<RMNodeEvent>;

export type AttemptEvent =
  | { type: 'START' }
  | { type: 'RECOVER'; stored: StoredAttempt }
  | { type: 'ATTEMPT_NEW_SAVED' }
  | { type: 'ATTEMPT_UPDATE_SAVED' }
  | { type: 'ATTEMPT_ADDED' }
  | { type: 'CONTAINER_ALLOCATED' }
  | { type: 'CONTAINER_ACQUIRED'; container: Container }
  | StartReply
  | { type: 'LAUNCH_DUE' }
  | { type: 'REGISTERED'; endpoint: MasterEndpoint }
  | { type: 'UNREGISTERED'; outcome: Outcome; trackingUrl?: string }
  /** The AM's own container is over. */
  | { type: 'CONTAINER_FINISHED'; completion: Completion }
  | { type: 'EXPIRE' }
  | { type: 'FAIL'; diagnostics: string }
  | { type: 'KILL' }
  | Undelivered;

/** What is remembered of an attempt that has ended. */
export interface AttemptRecord {
  readonly id: AttemptId;
  readonly state: 'FINISHED' | 'FAILED' | 'KILLED';
  readonly diagnostics: string;
  readonly masterContainer?: Container;
  readonly endpoint?: MasterEndpoint;
}

export type AppEvent =
  | { type: 'START' }
  | { type: 'RECOVER'; stored: StoredApp }
  | { type: 'APP_NEW_SAVED' }
  | { type: 'APP_UPDATE_SAVED' }
  | { type: 'APP_SAVE_FAILED'; diagnostics: string }
  | { type: 'APP_ACCEPTED'; queue: string; priority: number }
  /** It was moved to another queue, or given another priority. */
  | { type: 'APP_UPDATED'; queue: string; priority: number }
  | { type: 'APP_REJECTED'; diagnostics: string }
  | { type: 'APP_RUNNING_ON_NODE'; nodeId: NodeId }
  | { type: 'ATTEMPT_REGISTERED' }
  | { type: 'ATTEMPT_UNREGISTERED'; outcome: Outcome }
  | { type: 'ATTEMPT_FINISHED'; attempt: AttemptRecord }
  /** `counts` is false when the cluster, not the ApplicationMaster, was at fault. Delivery adds `now`. */
  | { type: 'ATTEMPT_FAILED'; attempt: AttemptRecord; counts: boolean; now?: number }
  | { type: 'ATTEMPT_KILLED'; attempt: AttemptRecord }
  | { type: 'KILL'; diagnostics: string }
  | Undelivered;

/** What is remembered of an application that has ended. */
export interface AppRecord extends Outcome {
  readonly id: ApplicationId;
  readonly state: Extract<ApplicationState, 'FINISHED' | 'FAILED' | 'KILLED'>;
  readonly queue: string;
  readonly priority: number;
  readonly attempts: readonly AttemptRecord[];
  /** With a store, when its end was given to that. */
  readonly finishedAt?: number;
}

/** It has no record if the application is not known. */
export type AppEnded = { type: 'APP_ENDED'; record?: AppRecord };

/** With a store, it comes once the submission is stored, or with the `failure` that kept it from that. */
export type Submitted = { type: 'SUBMITTED'; failure?: string };

export type AppManagerMessage =
  /** Submitting the same id again changes nothing, so a client may retry. */
  | { type: 'SUBMIT'; submission: Submission; replyTo?: Address<Submitted> }
  | { type: 'AWAIT_APP'; applicationId: ApplicationId; replyTo: Address<AppEnded> }
  | { type: 'SET_EXPIRY'; applicationId: ApplicationId; expiresAt: number }
  | { type: 'EXPIRY_DUE'; applicationId: ApplicationId }
  | { type: 'APP_COMPLETED'; record: AppRecord }
  /** Answered once the ResourceManager has recovered, and all that it has written so far is stored. */
  | { type: 'FLUSH'; replyTo: Address<{ type: 'FLUSHED' }> }
  | Undelivered;

/** What an app manager takes while it recovers. `APP_RECOVERED` comes once for each application. */
export type AppRecoveryMessage = StoreNews | { type: 'APP_RECOVERED' };

export type StateStoreMessage =
  { type: 'LOAD_STATE'; epoch: number } | WriteState | StoreAnswer | { type: 'WRITE_DUE' };

export type UnmanagedLauncherMessage =
  /** Starting a master again changes nothing. `startedIn` is the epoch in which its attempt started. */
  | { type: 'START_MASTER'; attemptId: AttemptId; command: ActorCommand; epoch: number; startedIn: number }
  | { type: 'STOP_MASTER'; attemptId: AttemptId }
  /** These are the attempts of earlier epochs that go on. */
  | { type: 'KEEP_MASTERS'; epoch: number; attemptIds: readonly AttemptId[] }
  | Undelivered;
