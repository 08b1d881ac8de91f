// What a job and a custom ApplicationMaster have in common: the submission, the wait and the kill.
import { userInfo } from 'node:os';
import type { ClientSettings } from '../../actors/master/master-place.ts';
import type { System } from '../../actors/runtime/system.ts';
import type { Outcome, Submission } from '../../records/application.ts';
import type { ContainerRequest } from '../../records/ask.ts';
import type { Completion } from '../../records/container.ts';
import type { ApplicationId, ContainerId } from '../../records/ids.ts';
import type { ActorCommand, LaunchSpec } from '../../records/launch.ts';
import type { NodeInfo } from '../../records/node.ts';
import type { Placement } from './placement.ts';
import type { Task } from './task.ts';

export const KILLED_BY_USER = 'Killed by its user.';
const ALLOCATE_INTERVAL_MS = 1000;

export interface ApplicationOptions
  extends Partial<Pick<Submission, 'name' | 'user' | 'groups' | 'queue' | 'priority' | 'tags'>> {
  /**
   * Gives the ApplicationMaster a container of its own, of this size, as Spark's has. It then counts towards the AM
   * limit, dies with its node, and is started again. Without this it takes no room, and is never retried.
   */
  readonly managed?: boolean | Pick<Placement, 'memory' | 'vcores' | 'label'>;
  /** For a managed ApplicationMaster. Default 2. */
  readonly maxAttempts?: number;
}

export interface ApplicationResult extends Outcome {
  readonly id: ApplicationId;
  /** How many attempts it took. */
  readonly attempts: number;
}

/** An application under way. Await it for its result, which comes when its processes and scratch files are gone. */
export interface Running<Result> extends Promise<Result> {
  /** On a connected cluster it is empty at first, until the ResourceManager has given one. */
  readonly id: ApplicationId;
  /** Ends it with the status KILLED. */
  kill(): void;
}

export function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container image may run as an id that has no name.
    return process.env.USER ?? `uid${process.getuid?.()}`;
  }
}

export const warnByDefault = (warning: string): void => process.emitWarning(warning, 'YarnletWarning');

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

/** What a backend and a user's handle share. A kill may come at any time. */
export interface Submitted {
  id: ApplicationId;
  readonly killed: AbortSignal;
}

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

export function running<Result>(run: (submitted: Submitted) => Promise<Result>): Running<Result> {
  const kills = new AbortController();
  const submitted: Submitted = { id: '', killed: kills.signal };
  const handle = Object.assign(run(submitted), { id: '', kill: () => kills.abort() });
  return Object.defineProperty(handle, 'id', { get: () => submitted.id });
}
