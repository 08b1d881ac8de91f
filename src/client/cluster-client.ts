// The one interface to a cluster. Its transports are in embedded/, rpc/ and rest/.

import type { ApplicationIo, IoPlaces } from '../hosts/live/io/application-io.ts';
import type { Submission } from '../records/application.ts';
import type { ContainerRequest } from '../records/ask.ts';
import type { Completion } from '../records/container.ts';
import type { ApplicationId, ContainerId } from '../records/ids.ts';
import type { ActorCommand, LaunchSpec } from '../records/launch.ts';
import type { ClientSettings } from '../records/master-place.ts';
import type { ApplicationResult } from '../records/reports.ts';
import type {
  ApplicationSummary,
  ContainerSummary,
  LeafSummary,
  LogSummary,
  NodeSummary,
} from '../records/summaries.ts';
import type { WaitingReason } from '../records/waiting.ts';
import type { System } from '../runtime/system.ts';
import type { ApplicationOptions, Submitted } from './application.ts';
import type { Task } from './task.ts';

/** Its methods reject with an `InputError` if the cluster does not know what is named. */
export interface ClusterClient {
  /** Oldest first. `OWN` keeps to the caller's, on a cluster that others use too. */
  applications(scope?: 'ALL' | 'OWN'): Promise<ApplicationSummary[]>;
  application(id: ApplicationId): Promise<ApplicationSummary>;
  /** Running and ended, in the order of their ids. */
  containers(id: ApplicationId): Promise<ContainerSummary[]>;
  /** All that have logs, or undefined if the cluster cannot yet say. It remembers logs for longer than containers. */
  loggedContainers(id: ApplicationId, warn?: (warning: string) => void): Promise<ContainerId[] | undefined>;
  nodes(): Promise<NodeSummary[]>;
  queues(): Promise<LeafSummary[]>;
  why(id: ApplicationId): Promise<readonly Pick<WaitingReason, 'message' | 'key'>[]>;
  /** None for a container that has not started. */
  logs(container: ContainerId): Promise<LogSummary[]>;
  /** The bytes of one log from `start` up to `end`, which lies after it. */
  readLog(container: ContainerId, name: string, start: number, end: number): AsyncIterable<Uint8Array>;
  /** Resolves when the application is over. */
  kill(id: ApplicationId): Promise<void>;
  close?(): Promise<void>;
}

/** A client that can also run an application whose master is an actor of `system`. REST has no calls for a master. */
export interface SubmittingClient extends ClusterClient, IoPlaces {
  readonly system: System;
  /**
   * Each container's output goes to the streams of `io.open`, and its results to the directory named there, before its
   * end is reported to its master. Each reads `io.input`. Whatever is lost on the way is told to `io.fail`.
   */
  run(
    options: ApplicationOptions & Pick<Submission, 'keepContainers'>,
    prepare: Prepare,
    submitted: Submitted,
    io: ApplicationIo,
  ): Promise<ApplicationResult>;
  /** How a container ended, if that was after its master did. */
  endOf(id: ContainerId): Partial<Omit<Completion, 'id'>> | undefined;
}

/** What an application's master needs of the cluster that it will run on. */
export interface ClusterContext {
  readonly user: string;
  readonly client: ClientSettings;
  /** Refuses a request that no node could ever hold. */
  demandRoom(request: Omit<ContainerRequest, 'id'>): void;
  launchSpec(task: Task): Promise<LaunchSpec>;
}

/** Says which actor the master is. */
export type Prepare = (context: ClusterContext) => Promise<ActorCommand>;
