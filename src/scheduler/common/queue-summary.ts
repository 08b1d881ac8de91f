// A queue as its configuration alone makes it.

import { type Acl, type QueueConfig, UNLIMITED } from '../../records/queue-config.ts';
import type { Resource } from '../../records/resource.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';

/** What a queue comes to on the nodes of one label. Percentages are of those nodes. */
export interface ShareSummary {
  /** As configured: `40%`, `2w` or `[memory=4096,vcores=4]`. */
  readonly capacity: string;
  /** Under the Fair Scheduler, the steady fair share. */
  readonly absoluteCapacity: number;
  readonly absoluteMaximumCapacity: number;
  /** Only if the size of the cluster is known. */
  readonly guaranteed?: Resource;
  readonly maximum?: Resource;
  /** For a leaf: the most that one user can hold, in percent. */
  readonly userMaximumCapacity?: number;
  /** For a leaf: the fraction of it that ApplicationMasters may hold. */
  readonly amShare?: number;
}

/** A queue's effective settings. */
export interface QueueSummary extends ShareSummary {
  readonly path: string;
  readonly kind: 'leaf' | 'parent' | 'auto-creating parent';
  readonly state: QueueConfig['state'];
  readonly ordering: string;
  readonly priority: number;
  readonly maximumAllocation: Resource;
  readonly maxParallelApps?: number;
  readonly preemptable: boolean;
  readonly submitAcl: string;
  readonly administerAcl: string;
  readonly accessibleLabels: readonly string[];
  readonly defaultLabel: string;
  readonly labels: Readonly<Record<string, ShareSummary>>;
  /** Under the Fair Scheduler, as its allocation file would write them, if it sets them. */
  readonly minResources?: string;
  readonly maxResources?: string;
  /** The rest are for leaves. */
  readonly maximumApplications?: number;
  readonly maximumApplicationsPerUser?: number;
  readonly minimumUserLimitPercent?: number;
  readonly userLimitFactor?: number;
  readonly userWeights?: Readonly<Record<string, number>>;
  readonly defaultApplicationPriority?: number;
}

/** So large that rounding to whole megabytes and cores does not show in a percentage. */
export const VAST = 2 ** 30;

/** Six figures are all that Hadoop's floats hold. */
export const inPercent = (fraction: number): number => Number((fraction * 100).toPrecision(6));

const describeAcl = ({ everyone, users, groups }: Acl): string => (everyone ? '*' : `${users} ${groups}`);

export function commonSummary(config: SchedulerConfig, queue: QueueConfig) {
  const { path, state, priority, maximumAllocation, maxParallelApps, accessibleLabels, defaultLabel } = queue;
  return {
    path,
    state,
    priority,
    maximumAllocation,
    ...(maxParallelApps !== UNLIMITED && { maxParallelApps }),
    preemptable: config.preemption.enabled && !queue.preemptionDisabled,
    submitAcl: describeAcl(queue.submitAcl),
    administerAcl: describeAcl(queue.administerAcl),
    accessibleLabels,
    defaultLabel,
  };
}
