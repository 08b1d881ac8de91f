import type { Resource } from './resource.ts';

export type WaitingLimit =
  | 'no-nodes'
  | 'unusable-nodes'
  | 'label'
  | 'queue-parallel-apps'
  | 'user-parallel-apps'
  | 'am-limit'
  | 'user-am-limit'
  | 'cluster-full'
  | 'queue-maximum'
  | 'user-limit'
  | 'queue-order'
  | 'application-order'
  | 'ask-order'
  | 'node-size'
  | 'blacklist'
  | 'strict-locality'
  | 'placement-constraint'
  | 'locality-delay'
  | 'stopping-containers'
  | 'fragmentation'
  | 'reservation'
  | 'heartbeat';

/** Why an application, or one of its asks, has no container yet. */
export interface WaitingReason {
  readonly limit: WaitingLimit;
  /** One sentence with the numbers and the remedy. */
  readonly message: string;
  /** The Hadoop key to change, if changing one would help. */
  readonly key?: string;
  /** The figures in the message, by name: `limit`, `used`, `needed` and so on. */
  readonly numbers: Readonly<Record<string, number | Resource>>;
  /** Absent if the application as a whole is waiting. */
  readonly ask?: {
    readonly priority: number;
    readonly allocationRequestId: number;
    readonly master: boolean;
    readonly count: number;
    readonly resource: Resource;
  };
}
