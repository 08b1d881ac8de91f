import { SCHEDULER_PREFIX } from '../../records/finding.ts';
import { allQueues, type QueueConfig } from '../../records/queue-config.ts';
import type { Calculator } from '../../records/resource.ts';
import {
  DEFAULT_SCHEDULER_CONFIG,
  type PreemptionConfig,
  type SchedulerConfig,
} from '../../records/scheduler-config.ts';
import { MONITOR, PREEMPTION } from './known-keys.ts';
import { readMappings } from './mappings.ts';
import type { Properties } from './properties.ts';
import { indexKeys } from './queue-keys.ts';
import { readParallelApps } from './queue-settings.ts';
import { readQueueTree } from './queue-tree.ts';
import type { ResourceTypes } from './resource-types.ts';

export const PREEMPTION_POLICY = 'ProportionalCapacityPreemptionPolicy';
const CALCULATORS: Record<string, Calculator> = {
  'org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator': 'default',
  'org.apache.hadoop.yarn.util.resource.DominantResourceCalculator': 'dominant',
};
const defaults = DEFAULT_SCHEDULER_CONFIG;

const key = (setting: string): string => SCHEDULER_PREFIX + setting;

function readPreemption(properties: Properties): PreemptionConfig {
  const usual = defaults.preemption;
  const hasPolicy =
    properties.list(`${MONITOR}policies`)?.some((name) => name.endsWith(`.${PREEMPTION_POLICY}`)) ?? true;
  const enabled = (properties.boolean(`${MONITOR}enable`) ?? usual.enabled) && hasPolicy;
  const read = (): PreemptionConfig => ({
    enabled,
    observeOnly: properties.boolean(`${PREEMPTION}observe_only`) ?? usual.observeOnly,
    intervalMs: Math.max(1, properties.long(`${PREEMPTION}monitoring_interval`) ?? usual.intervalMs),
    waitBeforeKillMs: properties.long(`${PREEMPTION}max_wait_before_kill`) ?? usual.waitBeforeKillMs,
    totalPerRound: properties.float(`${PREEMPTION}total_preemption_per_round`) ?? usual.totalPerRound,
    maxIgnoredOverCapacity: properties.float(`${PREEMPTION}max_ignored_over_capacity`) ?? usual.maxIgnoredOverCapacity,
    naturalTerminationFactor:
      properties.float(`${PREEMPTION}natural_termination_factor`) ?? usual.naturalTerminationFactor,
  });
  return enabled ? read() : properties.leniently('Hadoop starts only because preemption is off', read);
}

function readCalculator(properties: Properties, types: ResourceTypes): Calculator {
  const calculatorKey = key('resource-calculator');
  const calculator = properties.choice(calculatorKey, CALCULATORS) ?? defaults.calculator;
  if (calculator === 'default' && types.custom.length > 0 && !properties.isWrong(calculatorKey)) {
    const message = `custom resource types (${types.custom.join(', ')}) need the DominantResourceCalculator`;
    properties.error(calculatorKey, message, 'yarn.resource-types');
  }
  return calculator;
}

/** The part between `prefix` and `suffix` of each key that has both. */
function namesBetween(properties: Properties, prefix: string, suffix: string): string[] {
  const keys = [...properties.keys()].filter((each) => each.endsWith(suffix) && each.startsWith(prefix));
  return keys.map((each) => each.slice(prefix.length, -suffix.length)).filter(Boolean);
}

function readParallelLimits(properties: Properties) {
  const users = namesBetween(properties, key('user.'), '.max-parallel-apps');
  return properties.leniently('Hadoop starts, and fails when an application comes', () => {
    const perUser = properties.integer(key('user.max-parallel-apps')) ?? defaults.maxParallelAppsPerUser;
    const own = users.map((user) => [
      user,
      readParallelApps({ properties }, key(`user.${user}.max-parallel-apps`)) ?? perUser,
    ]);
    return { maxParallelAppsPerUser: perUser, maxParallelAppsByUser: Object.fromEntries(own) };
  });
}

function readStoppedRemovals(properties: Properties, root: QueueConfig): string[] {
  const stopped = namesBetween(properties, SCHEDULER_PREFIX, '.state').filter(
    (path) => properties.peek(key(`${path}.state`)) === 'STOPPED',
  );
  const paths = new Set(allQueues(root).map(({ path }) => path));
  return stopped.filter((path) => !paths.has(path));
}

/** What every scheduler is told. */
export const readCommonSettings = (properties: Properties, types: ResourceTypes) => ({
  resourceTypes: types.custom,
  minimumAllocation: types.minimumAllocation,
  maximumAllocation: types.maximumAllocation,
  aclsEnabled: properties.boolean('yarn.acl.enable') ?? defaults.aclsEnabled,
  containerExpiryMs:
    properties.integer('yarn.resourcemanager.rm.container-allocation.expiry-interval-ms') ?? defaults.containerExpiryMs,
});

export function readScheduler(properties: Properties, types: ResourceTypes): SchedulerConfig {
  const flag = (setting: string): boolean | undefined => properties.boolean(key(setting));
  const integer = (setting: string): number | undefined => properties.integer(key(setting));
  const calculator = readCalculator(properties, types);
  const legacyQueueMode = flag('legacy-queue-mode.enabled') ?? defaults.legacyQueueMode;
  const maximumApplicationPriority =
    properties.integer('yarn.cluster.max-application-priority') ?? defaults.maximumApplicationPriority;
  const leafDefaults = {
    amShare: properties.float(key('maximum-am-resource-percent')) ?? defaults.root.amShare,
    minimumUserLimitPercent:
      properties.float(key('minimum-user-limit-percent')) ?? defaults.root.minimumUserLimitPercent,
    userLimitFactor: properties.float(key('user-limit-factor')) ?? defaults.root.userLimitFactor,
    maxParallelApps: integer('max-parallel-apps') ?? defaults.root.maxParallelApps,
  };
  const index = indexKeys(properties);
  const root = readQueueTree({
    properties,
    types,
    legacyQueueMode,
    index,
    calculator,
    maximumApplicationPriority,
    leafDefaults,
  });
  const perQueue = integer('global-queue-max-application') ?? 0;
  return {
    root,
    stoppedRemovals: readStoppedRemovals(properties, root),
    legacyQueueMode,
    calculator,
    ...readCommonSettings(properties, types),
    maximumApplications: integer('maximum-applications') ?? defaults.maximumApplications,
    ...(perQueue > 0 && { maximumApplicationsPerQueue: perQueue }),
    ...readParallelLimits(properties),
    maximumApplicationPriority,
    mappings: readMappings(properties, root),
    mappingsOverride: flag('queue-mappings-override.enable') ?? defaults.mappingsOverride,
    nodeLocalityDelay: integer('node-locality-delay') ?? defaults.nodeLocalityDelay,
    rackLocalityAdditionalDelay: integer('rack-locality-additional-delay') ?? defaults.rackLocalityAdditionalDelay,
    rackLocalityFullReset: flag('rack-locality-full-reset') ?? defaults.rackLocalityFullReset,
    multipleAssignments: flag('per-node-heartbeat.multiple-assignments-enabled') ?? defaults.multipleAssignments,
    maxAssignmentsPerHeartbeat:
      integer('per-node-heartbeat.maximum-container-assignments') ?? defaults.maxAssignmentsPerHeartbeat,
    maxOffSwitchPerHeartbeat: Math.max(
      1,
      integer('per-node-heartbeat.maximum-offswitch-assignments') ?? defaults.maxOffSwitchPerHeartbeat,
    ),
    multiNodePlacement: flag('multi-node-placement-enabled') ?? defaults.multiNodePlacement,
    reservationsContinueLooking: flag('reservations-continue-look-all-nodes') ?? defaults.reservationsContinueLooking,
    preemption: readPreemption(properties),
  };
}
