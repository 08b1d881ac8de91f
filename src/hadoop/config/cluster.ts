import { type ClusterConfig, DEFAULT_CLUSTER_CONFIG, type NodeConfig } from '../../records/cluster-config.ts';
import { type FairSources, readFairScheduler } from './fair/scheduler.ts';
import type { Properties } from './properties.ts';
import { convert, type ResourceTypes, readResourceTypes, resourceOf, UNITS } from './resource-types.ts';
import { readScheduler } from './scheduler.ts';

const NODE = 'yarn.nodemanager.';
export const NODE_EXPIRY = 'yarn.nm.liveness-monitor.expiry-interval-ms';
export const AM_EXPIRY = 'yarn.am.liveness-monitor.expiry-interval-ms';
const HEARTBEAT = 'yarn.resourcemanager.nodemanagers.heartbeat-interval-ms';

function positive(properties: Properties, key: string, type: 'integer' | 'long' | 'duration'): number | undefined {
  const value = properties[type](key);
  return value === undefined || value > 0 ? value : properties.invalid(key, 'above 0');
}

/** Hadoop starts with a time of 0 or less, and then does `instead`. yarnlet uses the default. */
function period(properties: Properties, key: string, type: 'long' | 'duration', instead: string): number | undefined {
  return properties[type](key) === undefined
    ? undefined
    : properties.leniently(instead, () => positive(properties, key, type));
}

function readNodeCapacity(properties: Properties, types: ResourceTypes): NodeConfig['capacity'] {
  const builtIn = (['memory', 'vcores'] as const).map((type): [string, number] => {
    const key = `${NODE}resource.${type === 'memory' ? 'memory-mb' : 'cpu-vcores'}`;
    const written = properties.integer(key) ?? -1;
    const amount = written === -1 ? DEFAULT_CLUSTER_CONFIG.node.capacity[type] : written;
    const least = types.minimumAllocation[type];
    const message = `a node of ${amount} cannot hold the smallest container (${least}), so Hadoop turns it away`;
    if (amount < least) properties.warn(key, message);
    return [type, amount];
  });
  const custom = types.custom.map((type): [string, number] => {
    const key = `${NODE}resource-type.${type}`;
    const [, digits, unit = ''] = /^(\d+)([a-z]*)$/i.exec(properties.text(key) ?? '0') ?? [];
    if (digits && UNITS.has(unit)) return [type, convert(Number(digits), unit, types.units.get(type) ?? '')];
    return [type, properties.invalid(key, 'an amount such as 4 or 16Gi') ?? 0];
  });
  return resourceOf([...builtIn, ...custom]);
}

function readNode(properties: Properties, types: ResourceTypes): NodeConfig {
  const defaults = DEFAULT_CLUSTER_CONFIG.node;
  const cacheTargetMb = properties.long(`${NODE}localizer.cache.target-size-mb`);
  const label = properties.text(`${NODE}node-labels.provider.configured-node-partition`)?.trim();
  const isMonitored = properties.boolean(`${NODE}container-monitor.enabled`) ?? true;
  const monitorIntervalMs = properties.long(`${NODE}resource-monitor.interval-ms`) ?? defaults.memoryCheckIntervalMs;
  const checkIntervalMs = properties.long(`${NODE}container-monitor.interval-ms`) ?? monitorIntervalMs;
  const checksMemory = properties.boolean(`${NODE}pmem-check-enabled`) ?? defaults.enforceMemory;
  return {
    ...defaults,
    capacity: readNodeCapacity(properties, types),
    ...(label && { label }),
    cacheTargetBytes: cacheTargetMb === undefined ? defaults.cacheTargetBytes : Math.max(0, cacheTargetMb) * 2 ** 20,
    heartbeatIntervalMs:
      period(properties, HEARTBEAT, 'long', 'Hadoop uses the default') ?? defaults.heartbeatIntervalMs,
    killDelayMs: Math.max(0, properties.long(`${NODE}sleep-delay-before-sigkill.ms`) ?? defaults.killDelayMs),
    enforceMemory: checksMemory && isMonitored && checkIntervalMs > 0,
    memoryCheckIntervalMs: checkIntervalMs > 0 ? checkIntervalMs : defaults.memoryCheckIntervalMs,
    envWhitelist: properties.list(`${NODE}env-whitelist`) ?? defaults.envWhitelist,
  };
}

/** Reads every key that yarnlet honours. Where `properties` notes an error, the result has the default. */
export function readCluster(properties: Properties, fair?: FairSources): ClusterConfig {
  const defaults = DEFAULT_CLUSTER_CONFIG;
  const types = readResourceTypes(properties, fair !== undefined);
  const node = readNode(properties, types);
  const nodeExpiryMs = properties.integer(NODE_EXPIRY) ?? defaults.nodeExpiryMs;
  if (nodeExpiryMs < node.heartbeatIntervalMs) {
    const message = `nodes expire after ${nodeExpiryMs} ms, but send a heartbeat only every ${node.heartbeatIntervalMs} ms`;
    properties.error(properties.has(NODE_EXPIRY) ? NODE_EXPIRY : HEARTBEAT, message);
  }
  return {
    ...defaults,
    scheduler: fair
      ? readFairScheduler(properties, types, node.heartbeatIntervalMs, fair)
      : readScheduler(properties, types),
    ...(fair?.allocations && { allocationFile: fair.allocations.file }),
    node,
    nodeExpiryMs,
    amExpiryMs:
      period(properties, AM_EXPIRY, 'duration', 'Hadoop starts, and expires every ApplicationMaster') ??
      defaults.amExpiryMs,
    amMaxAttempts: positive(properties, 'yarn.resourcemanager.am.max-attempts', 'integer') ?? defaults.amMaxAttempts,
    maxCompletedApplications:
      properties.integer('yarn.resourcemanager.max-completed-applications') ?? defaults.maxCompletedApplications,
  };
}
