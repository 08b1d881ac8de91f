// Builds the Fair Scheduler's configuration from the little that differs from Hadoop's defaults. It validates nothing.
import { type FairConfig, type FairQueueConfig, UNBOUNDED } from './fair-config.ts';
import { type QueueConfig, UNLIMITED } from './queue-config.ts';
import { combine, NO_RESOURCE, type Resource } from './resource.ts';
import { type SchedulerConfig, type SchedulerSpec, schedulerConfig, unconfiguredQueue } from './scheduler-config.ts';

export interface FairQueueSpec
  extends Partial<FairQueueConfig>,
    Partial<Pick<QueueConfig, 'submitAcl' | 'administerAcl'>> {
  readonly name: string;
  readonly queues?: readonly FairQueueSpec[];
  readonly maxRunningApps?: number;
  readonly maxContainerAllocation?: Resource;
  readonly allowPreemptionFrom?: boolean;
}

export interface FairSpec extends Partial<Omit<FairConfig, 'defaults'>> {
  /** The children of root. */
  readonly queues?: readonly FairQueueSpec[];
  readonly root?: Omit<FairQueueSpec, 'name' | 'queues'>;
  readonly defaults?: Partial<FairConfig['defaults']>;
  /** What every scheduler is told. */
  readonly common?: Omit<SchedulerSpec, 'queues' | 'root'>;
}

export const unboundedResource = (types: readonly string[]): Resource => ({
  memory: UNBOUNDED,
  vcores: UNBOUNDED,
  ...(types.length > 0 && { custom: Object.fromEntries(types.map((type) => [type, UNBOUNDED])) }),
});

export const DEFAULT_FAIR_CONFIG: FairConfig = {
  defaults: { policy: 'fair', maxResources: unboundedResource([]), maxAMShare: 0.5, maxRunningApps: UNLIMITED },
  placementRules: [
    { name: 'specified', create: true },
    { name: 'user', create: true },
  ],
  barredQueues: [],
  incrementAllocation: { memory: 1024, vcores: 1 },
  reservationThreshold: { memory: 2048, vcores: 2 },
  reservableNodes: Math.fround(0.05),
  nodeLocalityThreshold: -1,
  rackLocalityThreshold: -1,
  assignMultiple: false,
  dynamicMaxAssign: true,
  maxAssign: -1,
  sizeBasedWeight: false,
  preemptionUtilizationThreshold: Math.fround(0.8),
  starvationCheckDelayMs: 29_000,
  amPreemption: true,
  amPreemptionByQueue: {},
};

export const UPDATE_INTERVAL_MS = 500;

/** It keeps a custom type of which it allows none, since a maximum allocation has no limit in a type that it lacks. */
function within(own: Resource, largest: Resource): Resource {
  const least = combine(own, largest, Math.min);
  const none = Object.keys(largest.custom ?? {}).map((type) => [type, 0]);
  return none.length > 0 ? { ...least, custom: { ...Object.fromEntries(none), ...least.custom } } : least;
}

/** A queue with those beneath it. `largest` is the cluster's largest container. */
export function fairQueueOf(
  spec: FairQueueSpec,
  parent: QueueConfig | undefined,
  defaults: FairConfig['defaults'],
  largest: Resource,
): QueueConfig {
  const {
    name,
    queues = [],
    maxRunningApps,
    maxContainerAllocation,
    allowPreemptionFrom,
    submitAcl,
    administerAcl,
    ...own
  } = spec;
  const base = unconfiguredQueue(name, parent);
  const queue: QueueConfig = {
    ...base,
    accessibleLabels: [],
    maximumAllocation: maxContainerAllocation
      ? within(maxContainerAllocation, largest)
      : (parent?.maximumAllocation ?? largest),
    submitAcl: submitAcl ?? base.submitAcl,
    administerAcl: administerAcl ?? base.administerAcl,
    preemptionDisabled: base.preemptionDisabled || allowPreemptionFrom === false,
    maxParallelApps: maxRunningApps ?? defaults.maxRunningApps,
    fair: {
      isParent: !parent || queues.length > 0,
      policy: defaults.policy,
      weight: 1,
      minResources: NO_RESOURCE,
      maxResources: defaults.maxResources,
      maxAMShare: defaults.maxAMShare,
      minSharePreemptionTimeoutMs: parent?.fair?.minSharePreemptionTimeoutMs ?? UNBOUNDED,
      fairSharePreemptionTimeoutMs: parent?.fair?.fairSharePreemptionTimeoutMs ?? UNBOUNDED,
      fairSharePreemptionThreshold: parent?.fair?.fairSharePreemptionThreshold ?? 0.5,
      ...own,
    },
  };
  return { ...queue, children: queues.map((child) => fairQueueOf(child, queue, defaults, largest)) };
}

export function fairSchedulerConfig({
  queues,
  root,
  defaults,
  common = {},
  ...settings
}: FairSpec = {}): SchedulerConfig {
  const preemption = { intervalMs: UPDATE_INTERVAL_MS, ...common.preemption };
  // Whatever its policies compare, it fits containers to nodes by every type.
  const base = schedulerConfig({ ...common, preemption, calculator: 'dominant' });
  const maxResources = unboundedResource(base.resourceTypes);
  const fair = {
    ...DEFAULT_FAIR_CONFIG,
    ...settings,
    defaults: { ...DEFAULT_FAIR_CONFIG.defaults, maxResources, ...defaults },
  };
  const largest = { ...maxResources, ...base.maximumAllocation };
  return { ...base, fair, root: fairQueueOf({ ...root, name: 'root', queues }, undefined, fair.defaults, largest) };
}
