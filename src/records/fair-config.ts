// What the Fair Scheduler is told beyond what every scheduler is. The names are those of its allocation file.
import type { Resource } from './resource.ts';

/** A timeout that never ends, and an amount that never binds. It is finite so that it survives JSON. */
export const UNBOUNDED = Number.MAX_SAFE_INTEGER;

export type SchedulingPolicy = 'fair' | 'drf' | 'fifo';

/** Amounts, or fractions of the cluster. */
export interface ConfigurableResource extends Resource {
  readonly isFraction?: true;
}

/** With every default, and all that it inherits, filled in. */
export interface FairQueueConfig {
  /** A parent may have no children yet. */
  readonly isParent: boolean;
  readonly policy: SchedulingPolicy;
  readonly weight: number;
  readonly minResources: Resource;
  readonly maxResources: ConfigurableResource;
  /** The `maxResources` of the queues that are made beneath it on demand. */
  readonly maxChildResources?: ConfigurableResource;
  /** -1 lifts the limit. */
  readonly maxAMShare: number;
  readonly minSharePreemptionTimeoutMs: number;
  readonly fairSharePreemptionTimeoutMs: number;
  readonly fairSharePreemptionThreshold: number;
}

export interface PlacementRule {
  readonly name: 'specified' | 'user' | 'primaryGroup' | 'secondaryGroupExistingQueue' | 'default' | 'reject';
  /** Whether its queue may be one that the file does not list. */
  readonly create: boolean;
  /** The path that `default` gives. */
  readonly queue?: string;
  /** The rule that gives the queue beneath which this one looks. */
  readonly parent?: PlacementRule;
}

export interface FairConfig {
  /** For a queue that sets none. */
  readonly defaults: Pick<FairQueueConfig, 'policy' | 'maxResources' | 'maxAMShare'> & {
    readonly maxRunningApps: number;
  };
  /** The first that gives a queue wins. */
  readonly placementRules: readonly PlacementRule[];
  /** Paths in the file that Hadoop never creates, because of their policy or their parent's. */
  readonly barredQueues: readonly string[];
  /** The step to which asks are rounded up. */
  readonly incrementAllocation: Resource;
  /** The smallest container for which a node is reserved. */
  readonly reservationThreshold: Resource;
  /** The fraction of the nodes that one application may reserve. */
  readonly reservableNodes: number;
  /** The fractions of the nodes that an ask passes up before it settles for a rack, and then for any. Below 0 is none. */
  readonly nodeLocalityThreshold: number;
  readonly rackLocalityThreshold: number;
  readonly assignMultiple: boolean;
  /** Whether a heartbeat hands out about half of what is free, in place of `maxAssign` containers. */
  readonly dynamicMaxAssign: boolean;
  readonly maxAssign: number;
  readonly sizeBasedWeight: boolean;
  /** Nothing is preempted until more than this fraction of the cluster is in use. */
  readonly preemptionUtilizationThreshold: number;
  /** How long after preempting for an application it is looked at again. */
  readonly starvationCheckDelayMs: number;
  /** Whether ApplicationMasters may be preempted, and the queues that say otherwise. */
  readonly amPreemption: boolean;
  readonly amPreemptionByQueue: Readonly<Record<string, boolean>>;
}

/** How a finding or a reason for waiting names an element of the allocation file. */
export const elementKey = (path: string, element: string): string => `${path}.${element}`;

/** Hadoop's rule: DRF needs DRF above it, and FIFO is for leaves. */
export const allowsChild = (parent: SchedulingPolicy, policy: SchedulingPolicy, isParent: boolean): boolean =>
  parent !== 'fifo' && !(parent === 'fair' && policy === 'drf') && !(isParent && policy === 'fifo');

export const withRoot = (name: string): string => (name === 'root' || name.startsWith('root.') ? name : `root.${name}`);
