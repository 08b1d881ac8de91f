// A configuration as a simulation sees it: Hadoop's keys, and those of SLS that have a meaning here.
import type { ReadSettings } from '../../hadoop/traces/workload.ts';
import type { ClusterConfig } from '../../records/cluster-config.ts';
import { InputError } from '../../records/errors.ts';
import { SCHEDULER_PREFIX } from '../../records/finding.ts';

const SLS_KEYS = {
  nodeMemory: 'yarn.sls.nm.memory.mb',
  nodeVcores: 'yarn.sls.nm.vcores',
  nodeHeartbeat: 'yarn.sls.nm.heartbeat.interval.ms',
  masterHeartbeat: 'yarn.sls.am.heartbeat.interval.ms',
  masterMemory: 'yarn.sls.am.container.memory',
  masterVcores: 'yarn.sls.am.container.vcores',
  containerMemory: 'yarn.sls.container.memory.mb',
  containerVcores: 'yarn.sls.container.vcores',
} as const;

const NODE_MEMORY_KEY = 'yarn.nodemanager.resource.memory-mb';

export const isSlsKey = (key: string): boolean => Object.values<string>(SLS_KEYS).includes(key);

export interface Settings {
  /** What to call the configuration in a message. */
  readonly source: string;
  readonly cluster: ClusterConfig;
  /** Whether it says anything at all to the CapacityScheduler. */
  readonly hasQueues: boolean;
  readonly sizesNodes: boolean;
  readonly masterHeartbeatMs: number;
  readonly reading: ReadSettings;
}

export function settingsFrom(
  { cluster, properties }: { cluster: ClusterConfig; properties: ReadonlyMap<string, string> },
  source: string,
): Settings {
  const setting = (name: keyof typeof SLS_KEYS, usual: number): number => {
    const text = properties.get(SLS_KEYS[name])?.trim();
    if (!text) return usual;
    if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
    throw new InputError(`${source}: ${SLS_KEYS[name]} must be a whole number above 0, and is "${text}"`);
  };
  const { capacity } = cluster.node;
  const node = {
    ...cluster.node,
    capacity: {
      ...capacity,
      memory: setting('nodeMemory', capacity.memory),
      vcores: setting('nodeVcores', capacity.vcores),
    },
    heartbeatIntervalMs: setting('nodeHeartbeat', cluster.node.heartbeatIntervalMs),
  };
  return {
    source,
    cluster: { ...cluster, node },
    hasQueues: [...properties.keys()].some((key) => key.startsWith(SCHEDULER_PREFIX)),
    sizesNodes: properties.has(NODE_MEMORY_KEY) || properties.has(SLS_KEYS.nodeMemory),
    masterHeartbeatMs: setting('masterHeartbeat', 1000),
    reading: {
      container: { memory: setting('containerMemory', 1024), vcores: setting('containerVcores', 1) },
      master: { memory: setting('masterMemory', 1024), vcores: setting('masterVcores', 1) },
      resourceTypes: cluster.scheduler.resourceTypes,
      heartbeatMs: node.heartbeatIntervalMs,
    },
  };
}
