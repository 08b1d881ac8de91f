import type { Address } from '../runtime/effects.ts';
import type { MasterEndpoint, Outcome } from './application.ts';
import type { BlacklistChange, ContainerRequest } from './ask.ts';
import type { Completion, Container } from './container.ts';
import type { AttemptId, ContainerId, NodeId } from './ids.ts';
import type { StartContainer, StartReply, StopContainer, StopReply } from './node-manager-messages.ts';
import type { NodeChange } from './resource-manager-messages.ts';
import type {
  Allocation,
  ApplicationLifeMessage,
  AskChanges,
  AttemptTerms,
  RecoverApps,
  SchedulerNews,
} from './scheduler-messages.ts';

/** Hadoop's names for the ways in which an ApplicationMaster's call can be refused. */
export type Refusal =
  | 'ApplicationAttemptNotFoundException'
  | 'ApplicationMasterNotRegisteredException'
  | 'InvalidApplicationMasterRequestException'
  | 'InvalidResourceRequestException';

export type NodeNews = Pick<NodeChange, 'node' | 'state' | 'healthReport'>;

export interface AllocateResponse extends Allocation {
  type: 'ALLOCATE_RESPONSE';
  responseId: number;
  completed: readonly Completion[];
  updatedNodes: readonly NodeNews[];
}

export type MasterReply =
  | { type: 'AM_REGISTERED'; terms: AttemptTerms }
  | AllocateResponse
  | { type: 'AM_FINISHED' }
  | { type: 'AM_REFUSED'; exception: Refusal; diagnostics: string }
  /** There is news, so that an AM in the same process need not wait for its timer. */
  | { type: 'ALLOCATE_NOW' };

export interface Call {
  attemptId: AttemptId;
  replyTo: Address<MasterReply>;
}

export interface RegisterCall extends Call {
  type: 'REGISTER_AM';
  endpoint: MasterEndpoint;
  /** Where `ALLOCATE_NOW` goes. */
  wake?: Address<MasterReply>;
  /** Set if the caller's last registration had no answer. */
  isRetry?: boolean;
  /** For a ResourceManager that has restarted: each container whose end the caller has yet to hear of. */
  held?: readonly ContainerId[];
}

export interface AllocateCall extends Call, AskChanges {
  type: 'ALLOCATE_CALL';
  /** The id of the last response that the AM saw; 0 at first. */
  responseId: number;
  progress: number;
  /** Replaces the one that the AM registered with. */
  trackingUrl?: string;
}

/** Hadoop's ApplicationMasterProtocol. */
export type MasterCall =
  RegisterCall | AllocateCall | (Call & { type: 'FINISH_AM'; outcome: Outcome; trackingUrl?: string });

export type AmServiceMessage =
  | MasterCall
  | ApplicationLifeMessage
  | RecoverApps
  | SchedulerNews
  | NodeChange
  | { type: 'UNREGISTER_NOTED'; attemptId: AttemptId }
  | { type: 'AM_SILENT'; attemptId: AttemptId };

/** The client makes the call until it is answered, and passes on a `LAUNCH_FAILED`. */
export type NodeCall = { type: 'CALL_NODE'; nodeId: NodeId; call: StartContainer | StopContainer };

/** What an ApplicationMaster asks of its AMRM client. */
export type AmrmCommand =
  | { type: 'ADD_REQUESTS'; requests: readonly ContainerRequest[] }
  | { type: 'REMOVE_REQUESTS'; ids: readonly string[] }
  | { type: 'RELEASE_CONTAINERS'; containerIds: readonly ContainerId[] }
  | { type: 'UPDATE_BLACKLIST'; change: BlacklistChange }
  | NodeCall
  | { type: 'SET_PROGRESS'; progress: number }
  | { type: 'UNREGISTER'; outcome: Outcome };

export type AmrmClientMessage = AmrmCommand | MasterReply | StartReply | StopReply | { type: 'ALLOCATE_DUE' };

export interface Grant {
  readonly container: Container;
  readonly requestId: string;
}

/** What the AMRM client tells its ApplicationMaster. */
export type AmrmNews =
  | { type: 'MASTER_REGISTERED'; terms: AttemptTerms }
  | { type: 'CONTAINERS_ALLOCATED'; grants: readonly Grant[] }
  | { type: 'CONTAINERS_COMPLETED'; completions: readonly Completion[] }
  | { type: 'PREEMPTION_WARNED'; containerIds: readonly ContainerId[] }
  | { type: 'NODES_UPDATED'; nodes: readonly NodeNews[] }
  /** These requests clash with others of the same priority and allocationRequestId, and were not added. */
  | { type: 'REQUESTS_REFUSED'; ids: readonly string[]; diagnostics: string }
  | { type: 'MASTER_UNREGISTERED' }
  /** The ResourceManager refused a call, so the client has stopped allocating. It can still unregister. */
  | { type: 'MASTER_DISMISSED'; diagnostics: string };
