// What a job or a custom ApplicationMaster needs of a cluster, in this process or elsewhere.
import type { ClientSettings } from '../../actors/master/master-place.ts';
import type { System } from '../../actors/runtime/system.ts';
import type { Submission } from '../../records/application.ts';
import type { ContainerRequest } from '../../records/ask.ts';
import type { Completion } from '../../records/container.ts';
import type { ContainerId } from '../../records/ids.ts';
import type { ActorCommand, LaunchSpec } from '../../records/launch.ts';
import type { NodeInfo } from '../../records/node.ts';
import type { ApplicationOptions, ApplicationResult, Submitted } from './application.ts';
import type { Task } from './task.ts';

export const KILLED_BY_USER = 'Killed by its user.';
const ALLOCATE_INTERVAL_MS = 1000;

export const clientSettings = (nodes: readonly NodeInfo[]): ClientSettings => ({
  intervalMs: ALLOCATE_INTERVAL_MS,
  topology: Object.fromEntries(nodes.map(({ host, rack }) => [host, rack])),
});

/** What an application's master needs of the cluster that it will run on. */
export interface Place {
  readonly user: string;
  readonly client: ClientSettings;
  /** Refuses a request that no node could ever hold. */
  demandRoom(request: Omit<ContainerRequest, 'id'>): void;
  launchSpec(task: Task): Promise<LaunchSpec>;
}

/** Says which actor the master is. */
export type Prepare = (place: Place) => Promise<ActorCommand>;

/** A cluster, in this process or elsewhere, that can run an application whose master is an actor of `system`. */
export interface Backend {
  readonly system: System;
  run(
    options: ApplicationOptions & Pick<Submission, 'keepContainers'>,
    prepare: Prepare,
    submitted: Submitted,
  ): Promise<ApplicationResult>;
  logDir(id: ContainerId): string;
  /** How a container ended, if that was after its master did. */
  endOf(id: ContainerId): Partial<Omit<Completion, 'id'>> | undefined;
}
