import type { Address, Undelivered } from '../runtime/effects.ts';
import type { Completion, Container, RunningContainer } from './container.ts';
import type { ContainerUpdate } from './container-update.ts';
import type { ApplicationId, ContainerId } from './ids.ts';
import type { Launch, LaunchSpec } from './launch.ts';
import type { LocalCopy, ResourceRequest } from './local-resource.ts';
import type { NodeHealth, NodeInfo } from './node.ts';
import type { DirectoryAnswer, DownloadAnswer, ProcessAnswer } from './ports.ts';

/** What the tracker tells whoever holds a resource. */
export type HolderMessage =
  | { type: 'RESOURCE_LOCALIZED'; key: string; path: string }
  | { type: 'RESOURCE_FAILED'; key: string; diagnostics: string }
  | { type: 'CONTAINER_RESOURCES_CLEANEDUP' };

export type LocalizedResourceEvent =
  | { type: 'REQUEST'; holder: Address<HolderMessage> }
  | { type: 'RELEASE'; holder: Address<HolderMessage> }
  | { type: 'LOCALIZED'; copy: LocalCopy }
  | { type: 'LOCALIZATION_FAILED'; diagnostics: string }
  | { type: 'RECOVERED'; copy: LocalCopy };

export type TrackerMessage =
  | { type: 'REQUEST'; holder: Address<HolderMessage>; resources: readonly ResourceRequest[] }
  | { type: 'RELEASE'; holder: Address<HolderMessage>; keys: readonly string[] }
  | { type: 'LOCALIZED'; key: string; downloadId: number; copy: LocalCopy }
  | { type: 'LOCALIZATION_FAILED'; key: string; downloadId: number; diagnostics: string }
  /** A copy found on disk at start-up. Send them least recently used first. */
  | { type: 'RECOVERED'; resource: ResourceRequest; copy: LocalCopy }
  /** Evicts idle entries down to `targetBytes`, or to the tracker's own target. */
  | { type: 'CACHE_CLEANUP'; targetBytes?: number }
  /** Drops an outdated entry as soon as nobody holds it. */
  | { type: 'RETIRE'; key: string }
  | { type: 'DESTROY_APPLICATION_RESOURCES'; applicationId: ApplicationId; replyTo: Address<ApplicationEvent> };

export type LocalizerMessage =
  | { type: 'FETCH'; downloadId: number; resource: ResourceRequest; requester: string }
  | { type: 'ABANDON'; downloadId: number }
  | DownloadAnswer;

export interface KillOrder {
  exitStatus: number;
  diagnostics: string;
}

export type ContainerEvent =
  | { type: 'INIT_CONTAINER' }
  | ({ type: 'KILL_CONTAINER' } & KillOrder)
  | { type: 'CONTAINER_LAUNCHED' }
  | { type: 'CONTAINER_EXITED_WITH_SUCCESS' }
  /** Delivery adds `now`. */
  | { type: 'CONTAINER_EXITED_WITH_FAILURE'; exitStatus: number; diagnostics: string; now?: number }
  | { type: 'UPDATE_CONTAINER_TOKEN'; update: ContainerUpdate }
  | { type: 'CONTAINER_KILLED_ON_REQUEST' }
  | HolderMessage;

export type LauncherMessage =
  | { type: 'LAUNCH_CONTAINER'; launch: Launch }
  | { type: 'CLEANUP_CONTAINER'; containerId: ContainerId }
  | { type: 'UPDATE_CONTAINER'; update: ContainerUpdate }
  | { type: 'RESOURCE_UPDATE'; node: NodeInfo }
  | ProcessAnswer
  | Undelivered;

export type ApplicationEvent =
  | { type: 'INIT_APPLICATION' }
  | DirectoryAnswer
  | { type: 'INIT_CONTAINER'; containerId: ContainerId }
  | { type: 'APPLICATION_CONTAINER_FINISHED'; containerId: ContainerId }
  | { type: 'FINISH_APPLICATION' }
  | { type: 'APPLICATION_RESOURCES_CLEANEDUP' };

/** The answer to `START_CONTAINER`. `LAUNCHED` means that the node took the container, not that it runs yet. */
export type StartReply =
  /** `repeated` if the node had taken it before, and so started nothing now; `ended` if it is over already. */
  | { type: 'LAUNCHED'; containerId: ContainerId; repeated?: true; ended?: true }
  | { type: 'LAUNCH_FAILED'; containerId: ContainerId; diagnostics: string };

export type StopReply = { type: 'STOP_NOTED'; containerId: ContainerId };

export type UpdateReply = { type: 'UPDATE_NOTED' } | { type: 'UPDATE_REFUSED'; diagnostics: string };

export type StartContainer = { type: 'START_CONTAINER'; container: Container; user: string; spec: LaunchSpec };
export type StopContainer = { type: 'STOP_CONTAINER'; containerId: ContainerId };

export type ContainerManagerMessage =
  | (StartContainer & { replyTo: Address<StartReply> })
  | (StopContainer & { replyTo?: Address<StopReply> })
  | { type: 'UPDATE_CONTAINER'; update: ContainerUpdate; replyTo?: Address<UpdateReply> }
  | { type: 'RESOURCE_UPDATE'; node: NodeInfo }
  | { type: 'CLEAN_UP'; containers: readonly ContainerId[]; applications: readonly ApplicationId[] }
  /** Kills every container, or those `among` a list. After a `shutdown` the node also ends its applications, and takes no more. */
  | { type: 'KILL_ALL'; diagnostics: string; shutdown: boolean; among?: readonly ContainerId[] }
  | { type: 'CONTAINER_DONE'; completion: Completion }
  | { type: 'APPLICATION_FINISHED'; applicationId: ApplicationId }
  | Undelivered;

export interface HeartbeatResponse {
  type: 'HEARTBEAT_RESPONSE';
  generation: number;
  responseId: number;
  containersToCleanUp: readonly ContainerId[];
  /** Completions that the node may stop repeating. */
  containersToForget: readonly ContainerId[];
  applicationsToCleanUp: readonly ApplicationId[];
  containersToUpdate?: readonly ContainerUpdate[];
}

/** What the ResourceManager tells a node. */
export type NodeOrder =
  | { type: 'NODE_REGISTERED'; generation: number }
  | HeartbeatResponse
  /** Orders are waiting, so that a kill need not wait for the next periodic heartbeat. */
  | { type: 'HEARTBEAT_NOW' }
  /** The node must register again. It kills its containers first, unless it is to `keepWork`. */
  | { type: 'RESYNC'; generation: number; keepWork?: true }
  | { type: 'SHUTDOWN_ORDERED'; diagnostics: string };

export type StatusUpdaterMessage =
  | NodeOrder
  | { type: 'HEARTBEAT_DUE' }
  | { type: 'CONTAINER_STARTED'; container: RunningContainer }
  | { type: 'CONTAINER_UPDATED'; update: ContainerUpdate }
  | { type: 'RESOURCE_UPDATE'; node: NodeInfo }
  | { type: 'CONTAINER_COMPLETED'; completion: Completion }
  | { type: 'HEALTH_CHANGED'; health: NodeHealth }
  /** The NodeManager restarts: its containers die unreported, and it registers again. */
  | { type: 'RESTART' }
  /** The NodeManager leaves the cluster, and says so. */
  | { type: 'SHUT_DOWN' };
