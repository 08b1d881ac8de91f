import type { FairQueueConfig } from './fair-config.ts';
import type { Resource } from './resource.ts';

/** The partition of the nodes that have no label. */
export const NO_LABEL = '';
/** Among accessible labels, stands for all of them. */
export const ANY_LABEL = '*';
/** A limit that never binds. It is finite so that it survives JSON. */
export const UNLIMITED = 2 ** 31 - 1;

/** One resource type's part of a `vector` share. */
export interface Portion {
  readonly kind: 'percent' | 'weight' | 'absolute';
  readonly value: number;
}

/** How much of its parent a queue gets: `25`, `2w`, `[memory=4096,vcores=4]` or `[memory=50%,vcores=2w]`. */
export type Share =
  | { readonly kind: 'percent' | 'weight'; readonly value: number }
  | { readonly kind: 'absolute'; readonly resource: Resource }
  | { readonly kind: 'vector'; readonly portions: Readonly<Record<string, Portion>> };

/** A queue's terms on the nodes of one label. */
export interface PartitionConfig {
  readonly capacity: Share;
  readonly maximumCapacity: Share;
  /** The fraction of the queue that ApplicationMasters may hold: `maximum-am-resource-percent`. */
  readonly amShare: number;
}

export interface Acl {
  readonly everyone: boolean;
  readonly users: readonly string[];
  readonly groups: readonly string[];
}

/** One entry of `acl_application_max_priority`. */
export interface PriorityAcl {
  readonly acl: Acl;
  readonly maximumPriority: number;
  readonly defaultPriority: number;
}

/** How a parent makes queues on demand. */
export interface AutoCreation {
  /** `legacy` is `auto-create-child-queue`; `flexible` is `auto-queue-creation-v2`. */
  readonly kind: 'legacy' | 'flexible';
  readonly maxQueues: number;
  /** Legacy only: refuse a queue for which the parent has no capacity left, instead of giving it none. */
  readonly failWhenFull: boolean;
  /** The template of a leaf made here. Its name is `*`. */
  readonly leaf: QueueConfig;
  /** The template of a parent made here, if the depth allows one. */
  readonly parent?: QueueConfig;
}

/** One queue, with every default and all that it inherits filled in. */
export interface QueueConfig {
  readonly name: string;
  /** Such as `root.a.b`. */
  readonly path: string;
  readonly children: readonly QueueConfig[];
  /** A queue that has this is a parent even without children. */
  readonly autoCreation?: AutoCreation;
  /**
   * Under the Fair Scheduler, which takes only
   * `name`, `path`, `children`, the ACLs, `maximumAllocation`, `preemptionDisabled` and `maxParallelApps` beside it.
   */
  readonly fair?: FairQueueConfig;
  readonly state: 'RUNNING' | 'STOPPED';
  /** By label. `NO_LABEL` is always there. Read it with `partitionOf`. */
  readonly partitions: Readonly<Record<string, PartitionConfig>>;
  /** `amShare` for labels that `partitions` leaves out. */
  readonly amShare: number;
  readonly accessibleLabels: readonly string[];
  /** The label of asks that name none. */
  readonly defaultLabel: string;
  readonly maximumAllocation: Resource;
  /** This queue's own ACLs. A user who passes those of any ancestor is allowed too. */
  readonly submitAcl: Acl;
  readonly administerAcl: Acl;
  /** Among siblings, under a parent whose `queueOrdering` is `priority-utilization`. Higher goes first. */
  readonly priority: number;
  readonly preemptionDisabled: boolean;
  /** Applications running at once; the rest wait. */
  readonly maxParallelApps: number;

  /** Parents only. */
  readonly queueOrdering: 'utilization' | 'priority-utilization';
  readonly allowZeroCapacitySum: boolean;

  /** Leaves only, as is all that follows. */
  readonly ordering: 'fifo' | 'fair';
  readonly sizeBasedWeight: boolean;
  readonly minimumUserLimitPercent: number;
  /** -1 lifts the limit. */
  readonly userLimitFactor: number;
  /** A user who is left out weighs 1. */
  readonly userWeights: Readonly<Record<string, number>>;
  /** Absent means a part of the cluster's limit: see `applicationLimits`. */
  readonly maximumApplications?: number;
  readonly defaultApplicationPriority: number;
  /** Empty means that anyone may use any priority. */
  readonly priorityAcls: readonly PriorityAcl[];
}

export const EVERYONE: Acl = { everyone: true, users: [], groups: [] };
export const NO_ONE: Acl = { everyone: false, users: [], groups: [] };

export const percent = (value: number): Share => ({ kind: 'percent', value });

export const absoluteOf = (share: Share): Resource | undefined =>
  share.kind === 'absolute' ? share.resource : undefined;

export const isLeaf = (queue: QueueConfig): boolean =>
  queue.children.length === 0 && !queue.autoCreation && !queue.fair?.isParent;

/** As in Hadoop, a queue that sets nothing for a label gets none of its nodes, even when they are idle. */
export function partitionOf(queue: QueueConfig, label: string): PartitionConfig {
  const configured = Object.hasOwn(queue.partitions, label) ? queue.partitions[label] : undefined;
  return configured ?? { capacity: percent(0), maximumCapacity: percent(0), amShare: queue.amShare };
}

export const canAccess = (queue: QueueConfig, label: string): boolean =>
  label === NO_LABEL || queue.accessibleLabels.includes(ANY_LABEL) || queue.accessibleLabels.includes(label);

export const allows = (acl: Acl, user: string, groups: readonly string[] = []): boolean =>
  acl.everyone || acl.users.includes(user) || groups.some((group) => acl.groups.includes(group));

/** Parents come before their children. */
export function allQueues(queue: QueueConfig, found: QueueConfig[] = []): QueueConfig[] {
  found.push(queue);
  for (const child of queue.children) allQueues(child, found);
  return found;
}

/** The queue that one of `parent`'s templates gives under this name. */
export const fromTemplate = (template: QueueConfig, parent: QueueConfig, name: string): QueueConfig => ({
  ...template,
  name,
  path: `${parent.path}.${name}`,
});

/** Hadoop's form: users, a space, groups. So a leading space matters, and a lone space is no one. */
export function parseAcl(text: string): Acl {
  const space = text.indexOf(' ');
  const parts = space < 0 ? [text] : [text.slice(0, space), text.slice(space + 1)];
  if (parts.some((part) => part.trim() === '*')) return EVERYONE;
  const [users = [], groups = []] = parts.map((part) =>
    part
      .split(/[,\n]/)
      .map((name) => name.trim())
      .filter(Boolean),
  );
  return { everyone: false, users, groups };
}
