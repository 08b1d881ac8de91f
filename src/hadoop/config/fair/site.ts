// The Fair Scheduler's keys in the site files.
import type { PlacementRule } from '../../../records/fair-config.ts';
import { DEFAULT_FAIR_CONFIG, type FairSpec, UPDATE_INTERVAL_MS } from '../../../records/fair-spec.ts';
import type { Finding } from '../../../records/finding.ts';
import { combine, NO_RESOURCE, type Resource } from '../../../records/resource.ts';
import { DEFAULT_SCHEDULER_CONFIG } from '../../../records/scheduler-config.ts';
import { words } from '../known-keys.ts';
import type { Properties } from '../properties.ts';
import { convert, type ResourceTypes, resourceOf, UNITS } from '../resource-types.ts';

export const FAIR_PREFIX = 'yarn.scheduler.fair.';

export const FAIR_KEYS = words(
  `allocation.file allow-undeclared-pools user-as-default-queue preemption preemption.cluster-utilization-threshold
  am.preemption waitTimeBeforeKill waitTimeBeforeNextStarvationCheck sizebasedweight assignmultiple dynamic.max.assign
  max.assign locality.threshold.node locality.threshold.rack update-interval-ms reservable-nodes
  continuous-scheduling-enabled continuous-scheduling-sleep-ms locality-delay-node-ms locality-delay-rack-ms`,
  FAIR_PREFIX,
);

/** Hadoop gives a starved application this many heartbeats to take what was freed for it. */
const HEARTBEATS_TO_ALLOCATE = 4;
const WAIT_BEFORE_NEXT_CHECK_MS = 10_000;

function readIncrement(properties: Properties, types: ResourceTypes): Resource {
  return resourceOf(
    [...types.units].map(([type, typeUnit]) => {
      const key = `yarn.resource-types.${type === 'memory' ? 'memory-mb' : type}.increment-allocation`;
      const isBuiltIn = type === 'memory' || type === 'vcores';
      const oldKey = `yarn.scheduler.increment-allocation-${type === 'memory' ? 'mb' : type}`;
      const [usual, old] = isBuiltIn ? [DEFAULT_FAIR_CONFIG.incrementAllocation[type], properties.text(oldKey)] : [0];
      const text = properties.text(key);
      const [, digits, unit = ''] = /^(\d+) ?([a-z]*)$/i.exec(text ?? '') ?? [];
      let amount: number | undefined;
      if (text === undefined) amount = old === undefined ? undefined : properties.integer(oldKey);
      else if (!digits || !UNITS.has(unit)) properties.invalid(key, 'an amount such as 512 or 1 Gi');
      else amount = unit ? convert(Number(digits), unit, typeUnit) : Number(digits);
      if (isBuiltIn && amount !== undefined && amount <= 0)
        amount = properties.invalid(text === undefined ? oldKey : key, 'above 0');
      return [type, amount ?? usual];
    }),
  );
}

/** The rules that apply when the allocation file has none. */
function usualRules(create: boolean, byUser: boolean): PlacementRule[] {
  const rules: PlacementRule[] = [{ name: 'specified', create }];
  if (byUser) rules.push({ name: 'user', create });
  if (!byUser || !create) rules.push({ name: 'default', create: true });
  return rules;
}

export function readFairSite(
  properties: Properties,
  types: ResourceTypes,
  heartbeatMs: number,
  notHonoured: Finding[],
): FairSpec {
  const usual = DEFAULT_FAIR_CONFIG;
  const flag = (name: string) => properties.boolean(FAIR_PREFIX + name);
  const integer = (name: string) => properties.integer(FAIR_PREFIX + name);
  const long = (name: string) => properties.long(FAIR_PREFIX + name);
  const float = (name: string, otherwise: number) => Math.fround(properties.float(FAIR_PREFIX + name) ?? otherwise);
  const enabled = flag('preemption') ?? false;
  const readTimes = () => ({
    waitBeforeKillMs: integer('waitTimeBeforeKill') ?? DEFAULT_SCHEDULER_CONFIG.preemption.waitBeforeKillMs,
    nextCheckMs: long('waitTimeBeforeNextStarvationCheck') ?? WAIT_BEFORE_NEXT_CHECK_MS,
    threshold: float('preemption.cluster-utilization-threshold', usual.preemptionUtilizationThreshold),
  });
  const { waitBeforeKillMs, nextCheckMs, threshold } = enabled
    ? readTimes()
    : properties.leniently('Hadoop starts only because preemption is off', readTimes);
  const intervalMs = long('update-interval-ms') ?? UPDATE_INTERVAL_MS;
  const byQueue = `${FAIR_PREFIX}am.preemption.`;
  const ofQueues = [...properties.keys()].filter((key) => key.startsWith(byQueue));
  const incrementAllocation = readIncrement(properties, types);
  const multiple = Math.fround(properties.float('yarn.scheduler.reservation-threshold.increment-multiple') ?? 2);
  integer('continuous-scheduling-sleep-ms');
  for (const level of ['node', 'rack']) long(`locality-delay-${level}-ms`);
  if (flag('continuous-scheduling-enabled')) {
    const message =
      'yarnlet schedules on heartbeats and as asks arrive, and delays for locality by the thresholds alone';
    notHonoured.push(properties.locate({ key: `${FAIR_PREFIX}continuous-scheduling-enabled`, message }));
  }
  return {
    placementRules: usualRules(flag('allow-undeclared-pools') ?? true, flag('user-as-default-queue') ?? true),
    incrementAllocation,
    reservationThreshold: combine(incrementAllocation, NO_RESOURCE, (amount) => Math.trunc(amount * multiple)),
    reservableNodes: float('reservable-nodes', usual.reservableNodes),
    nodeLocalityThreshold: float('locality.threshold.node', usual.nodeLocalityThreshold),
    rackLocalityThreshold: float('locality.threshold.rack', usual.rackLocalityThreshold),
    assignMultiple: flag('assignmultiple') ?? usual.assignMultiple,
    dynamicMaxAssign: flag('dynamic.max.assign') ?? usual.dynamicMaxAssign,
    maxAssign: integer('max.assign') ?? usual.maxAssign,
    sizeBasedWeight: flag('sizebasedweight') ?? usual.sizeBasedWeight,
    preemptionUtilizationThreshold: threshold,
    starvationCheckDelayMs: waitBeforeKillMs + HEARTBEATS_TO_ALLOCATE * heartbeatMs + nextCheckMs,
    amPreemption: flag('am.preemption') ?? usual.amPreemption,
    amPreemptionByQueue: Object.fromEntries(
      ofQueues.map((key) => [key.slice(byQueue.length), properties.boolean(key) ?? true]),
    ),
    common: {
      preemption: {
        enabled,
        waitBeforeKillMs,
        intervalMs: intervalMs < 0 ? UPDATE_INTERVAL_MS : Math.max(1, intervalMs),
      },
    },
  };
}
