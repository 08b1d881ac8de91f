import type { FairConfig } from './fair-config.ts';
import {
  ANY_LABEL,
  type AutoCreation,
  allQueues,
  EVERYONE,
  NO_LABEL,
  NO_ONE,
  type PartitionConfig,
  percent,
  type QueueConfig,
  type Share,
  UNLIMITED,
} from './queue-config.ts';
import type { Calculator, Resource } from './resource.ts';

/** One rule of `queue-mappings` or of the JSON format. The first that gives a queue wins. */
export interface MappingRule {
  readonly match: 'user' | 'group' | 'application';
  /** A user, a group or an application name. `*` matches all. */
  readonly source: string;
  /**
   * `place` puts the application in `queue`; `set-default` makes `queue` the value of `%default` and goes on.
   * `queue` is a leaf's name or a path, whose parts may be `%user`, `%primary_group`, `%secondary_group`,
   * `%application`, `%specified` or `%default`.
   */
  readonly action: 'place' | 'reject' | 'set-default';
  readonly queue: string;
  /** Whether the queue may be auto-created. */
  readonly create: boolean;
  /** What happens when the queue does not exist and cannot be made. */
  readonly fallback: 'skip' | 'default' | 'reject';
}

export interface PreemptionConfig {
  readonly enabled: boolean;
  readonly observeOnly: boolean;
  readonly intervalMs: number;
  readonly waitBeforeKillMs: number;
  readonly totalPerRound: number;
  readonly maxIgnoredOverCapacity: number;
  readonly naturalTerminationFactor: number;
}

/** All that a scheduler is told, as plain JSON with every default filled in. */
export interface SchedulerConfig {
  readonly root: QueueConfig;
  /** With this it is the Fair Scheduler, and otherwise the CapacityScheduler. */
  readonly fair?: FairConfig;
  /** Paths outside the tree whose `state` is STOPPED. This lets one refresh both stop and remove a queue. */
  readonly stoppedRemovals: readonly string[];
  /** False lets siblings mix percentages, weights and absolute resources. */
  readonly legacyQueueMode: boolean;
  readonly calculator: Calculator;
  /** The names of the custom resource types. */
  readonly resourceTypes: readonly string[];
  readonly minimumAllocation: Resource;
  readonly maximumAllocation: Resource;
  readonly maximumApplications: number;
  /** `global-queue-max-application`: the limit of each leaf that sets none. */
  readonly maximumApplicationsPerQueue?: number;
  /** Applications that one user may run at once, and the users who have a limit of their own. */
  readonly maxParallelAppsPerUser: number;
  readonly maxParallelAppsByUser: Readonly<Record<string, number>>;
  /** Higher priorities are lowered to this. */
  readonly maximumApplicationPriority: number;
  /** Queue ACLs count only if this is set. */
  readonly aclsEnabled: boolean;
  readonly mappings: readonly MappingRule[];
  /** Whether mappings also apply to an application that names a queue other than `default`. */
  readonly mappingsOverride: boolean;
  readonly nodeLocalityDelay: number;
  /** -1 works the off-switch delay out from the ask. */
  readonly rackLocalityAdditionalDelay: number;
  readonly rackLocalityFullReset: boolean;
  readonly multipleAssignments: boolean;
  /** -1 is no limit. */
  readonly maxAssignmentsPerHeartbeat: number;
  readonly maxOffSwitchPerHeartbeat: number;
  readonly multiNodePlacement: boolean;
  readonly reservationsContinueLooking: boolean;
  readonly preemption: PreemptionConfig;
  /** How long a granted container may go unlaunched. */
  readonly containerExpiryMs: number;
}

/** A number is a percentage; `'2w'` is a weight. */
export type ShareSpec = number | `${number}w` | Resource;

export interface PartitionSpec {
  readonly capacity?: ShareSpec;
  readonly maximumCapacity?: ShareSpec;
  readonly amShare?: number;
}

/** A queue in short. What it leaves out is Hadoop's default, or comes from its parent where Hadoop's would. */
export interface QueueSpec
  extends PartitionSpec,
    Partial<Omit<QueueConfig, 'path' | 'children' | 'partitions' | 'autoCreation' | 'fair'>> {
  readonly name: string;
  readonly queues?: readonly QueueSpec[];
  /** Terms on labelled nodes. */
  readonly labels?: Readonly<Record<string, PartitionSpec>>;
  readonly autoCreation?: Partial<Pick<AutoCreation, 'kind' | 'maxQueues' | 'failWhenFull'>> & {
    readonly leaf?: Omit<QueueSpec, 'name'>;
    readonly parent?: Omit<QueueSpec, 'name'>;
  };
}

export interface SchedulerSpec extends Partial<Omit<SchedulerConfig, 'root' | 'preemption' | 'fair'>> {
  /** The children of root. */
  readonly queues?: readonly QueueSpec[];
  readonly root?: Omit<QueueSpec, 'name' | 'queues'>;
  readonly preemption?: Partial<PreemptionConfig>;
}

export const DEFAULT_AM_SHARE = 0.1;
export const DEFAULT_MAX_CREATED_QUEUES = 1000;
const DEFAULT_MAXIMUM_ALLOCATION: Resource = { memory: 8192, vcores: 4 };

/** A queue that sets nothing: Hadoop's defaults, and what it takes from its parent. */
export function unconfiguredQueue(name: string, parent: QueueConfig | undefined): QueueConfig {
  return {
    name,
    path: parent ? `${parent.path}.${name}` : name,
    children: [],
    state: parent?.state ?? 'RUNNING',
    partitions: {},
    amShare: DEFAULT_AM_SHARE,
    accessibleLabels: parent?.accessibleLabels ?? [ANY_LABEL],
    defaultLabel: parent?.defaultLabel ?? NO_LABEL,
    maximumAllocation: parent?.maximumAllocation ?? DEFAULT_MAXIMUM_ALLOCATION,
    submitAcl: parent ? NO_ONE : EVERYONE,
    administerAcl: parent ? NO_ONE : EVERYONE,
    priority: 0,
    preemptionDisabled: parent?.preemptionDisabled ?? false,
    maxParallelApps: UNLIMITED,
    queueOrdering: parent?.queueOrdering ?? 'utilization',
    allowZeroCapacitySum: false,
    ordering: 'fifo',
    sizeBasedWeight: false,
    minimumUserLimitPercent: 100,
    userLimitFactor: 1,
    userWeights: parent?.userWeights ?? {},
    defaultApplicationPriority: 0,
    priorityAcls: [],
  };
}

function shareOf(spec: ShareSpec): Share {
  if (typeof spec === 'number') return percent(spec);
  if (typeof spec === 'string') return { kind: 'weight', value: Number.parseFloat(spec) };
  return { kind: 'absolute', resource: spec };
}

function queueOf(spec: QueueSpec, parent?: QueueConfig): QueueConfig {
  const { queues = [], labels, autoCreation, capacity, maximumCapacity, ...settings } = spec;
  const base = { ...unconfiguredQueue(spec.name, parent), ...settings };
  const partition = (terms: PartitionSpec): PartitionConfig => ({
    capacity: shareOf(terms.capacity ?? (parent ? 0 : 100)),
    maximumCapacity: shareOf(terms.maximumCapacity ?? 100),
    amShare: terms.amShare ?? base.amShare,
  });
  const children = queues.map((child) => queueOf(child, base));
  // Root has the whole of every label that any queue names.
  const named = parent
    ? []
    : children.flatMap((child) => allQueues(child)).flatMap(({ partitions }) => Object.keys(partitions));
  const implied = Object.fromEntries(named.map((label): [string, PartitionSpec] => [label, {}]));
  const terms = Object.entries({ ...implied, [NO_LABEL]: { capacity, maximumCapacity }, ...labels });
  const queue: QueueConfig = {
    ...base,
    partitions: Object.fromEntries(terms.map(([label, each]) => [label, partition(each)])),
    children,
  };
  return autoCreation ? { ...queue, autoCreation: autoCreationOf(autoCreation, base) } : queue;
}

function autoCreationOf(spec: NonNullable<QueueSpec['autoCreation']>, owner: QueueConfig): AutoCreation {
  const { kind = 'flexible', maxQueues = DEFAULT_MAX_CREATED_QUEUES, failWhenFull = false } = spec;
  const leafDefaults = kind === 'flexible' ? ({ capacity: '1w', userLimitFactor: -1, amShare: 1 } as const) : {};
  return {
    kind,
    maxQueues,
    failWhenFull,
    leaf: queueOf({ ...leafDefaults, ...spec.leaf, name: '*' }, owner),
    ...(spec.parent && { parent: queueOf({ capacity: '1w', autoCreation: {}, ...spec.parent, name: '*' }, owner) }),
  };
}

/** Builds a configuration from the little that differs from Hadoop's defaults. It validates nothing. */
export function schedulerConfig({ queues, root, preemption, ...settings }: SchedulerSpec = {}): SchedulerConfig {
  const { maximumAllocation = DEFAULT_MAXIMUM_ALLOCATION } = settings;
  return {
    root: queueOf({ maximumAllocation, ...root, name: 'root', queues: queues ?? [{ name: 'default', capacity: 100 }] }),
    stoppedRemovals: [],
    legacyQueueMode: true,
    calculator: 'default',
    resourceTypes: [],
    minimumAllocation: { memory: 1024, vcores: 1 },
    maximumAllocation,
    maximumApplications: 10_000,
    maxParallelAppsPerUser: UNLIMITED,
    maxParallelAppsByUser: {},
    maximumApplicationPriority: 0,
    aclsEnabled: false,
    mappings: [],
    mappingsOverride: false,
    nodeLocalityDelay: 40,
    rackLocalityAdditionalDelay: -1,
    rackLocalityFullReset: true,
    multipleAssignments: true,
    maxAssignmentsPerHeartbeat: 100,
    maxOffSwitchPerHeartbeat: 1,
    multiNodePlacement: false,
    reservationsContinueLooking: true,
    containerExpiryMs: 600_000,
    ...settings,
    preemption: {
      enabled: false,
      observeOnly: false,
      intervalMs: 3000,
      waitBeforeKillMs: 15_000,
      totalPerRound: 0.1,
      maxIgnoredOverCapacity: 0.1,
      naturalTerminationFactor: 0.2,
      ...preemption,
    },
  };
}

export const DEFAULT_SCHEDULER_CONFIG: SchedulerConfig = schedulerConfig();
