import type { Completion, Container } from './container.ts';
import type { ApplicationId, ContainerId } from './ids.ts';
import type { LaunchSpec } from './launch.ts';
import type { LocalCopy, ResourceRequest } from './local-resource.ts';
import type { KillOrder } from './node-manager-messages.ts';
import type { Retries } from './retry.ts';

/** A process that was there before its NodeManager restarted. */
export interface RecoveredProcess {
  /** The cached path that each link name points to. */
  readonly links: Readonly<Record<string, string>>;
  /** The order to kill it, if it had one. */
  readonly ending?: KillOrder;
}

/** What a tracker had when its NodeManager restarted, least recently used first. */
export interface RecoveredCache {
  readonly generations: number;
  readonly copies: readonly { resource: ResourceRequest; copy: LocalCopy; holders: readonly string[] }[];
}

/** What a NodeManager finds again, when it restarts and keeps its work. */
export interface NodeRecovery {
  /** Those that have not ended. One that is not `recovered` had no process yet, and starts from the beginning. */
  readonly containers: readonly {
    container: Container;
    user: string;
    spec: LaunchSpec;
    recovered?: RecoveredProcess;
    retries?: Retries;
  }[];
  /** Those whose end the ResourceManager has not acknowledged. */
  readonly completed: readonly Completion[];
  readonly applications: readonly ApplicationId[];
  readonly endedContainers: readonly ContainerId[];
  readonly barredContainers: readonly ContainerId[];
  readonly endedApplications: readonly ApplicationId[];
  readonly cache: RecoveredCache;
  /** The first generation of which the node has forgotten nothing. */
  readonly recoveredFrom: number;
}
