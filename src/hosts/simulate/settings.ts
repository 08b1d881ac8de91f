// A configuration as a simulation sees it: Hadoop's keys, and those of SLS that have a meaning here.
import type { ReadSettings } from '../../hadoop/traces/workload.ts';
import type { ClusterConfig } from '../../records/cluster-config.ts';
import { SCHEDULER_PREFIX } from '../../records/finding.ts';
import type { Resource } from '../../records/resource.ts';
import { InputError } from '../../runtime/errors.ts';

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

const NODE_KEYS = {
  memory: [SLS_KEYS.nodeMemory, 'yarn.nodemanager.resource.memory-mb'],
  vcores: [SLS_KEYS.nodeVcores, 'yarn.nodemanager.resource.cpu-vcores'],
};
const LIMIT_KEYS = {
  memory: ['yarn.scheduler.maximum-allocation-mb', 'yarn.resource-types.memory-mb.maximum-allocation'],
  vcores: ['yarn.scheduler.maximum-allocation-vcores', 'yarn.resource-types.vcores.maximum-allocation'],
};
const CUSTOM_PREFIX = 'yarn.sls.nm.';

/** SLS loads it after the site files. */
export const SLS_FILE = 'sls-runner.xml';

/** Those that are honoured, and those that tune only SLS's own process. */
export const isSlsKey = (key: string): boolean =>
  Object.values<string>(SLS_KEYS).includes(key) ||
  /^yarn\.sls\.(runner\.|metrics\.|dns\.|scheduler\.class$|am\.type\.|nm\.(?!resource\.utilization))/.test(key);

export interface Settings {
  /** What to call the configuration in a message. */
  readonly source: string;
  /** Absent unless it was read from a directory or a file. */
  readonly path: string | undefined;
  readonly properties: ReadonlyMap<string, string>;
  readonly cluster: ClusterConfig;
  /** Whether it says anything at all to a scheduler. */
  readonly hasQueues: boolean;
  /** As much of a node's size, and of the largest container, as it sets. */
  readonly nodeSize: Partial<Resource>;
  readonly largestContainer: Partial<Resource>;
  readonly masterHeartbeatMs: number;
  readonly reading: ReadSettings;
}

export function settingsFrom(
  { cluster, properties }: { cluster: ClusterConfig; properties: ReadonlyMap<string, string> },
  path?: string,
): Settings {
  const source = path ?? 'The configuration';
  const amount = (key: string, least: number): number | undefined => {
    const text = properties.get(key)?.trim();
    if (!text) return undefined;
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InputError(`${source}: ${key} must be a whole number${least ? ' above 0' : ''}, and is "${text}"`);
  };
  const setting = (name: keyof typeof SLS_KEYS, usual: number): number => amount(SLS_KEYS[name], 1) ?? usual;
  // To Hadoop, -1 is unset.
  const isSet = (key: string): boolean => !['', '-1'].includes(properties.get(key)?.trim() ?? '');
  const partSet = (keys: typeof NODE_KEYS, { memory, vcores }: Resource): Partial<Resource> => ({
    ...(keys.memory.some(isSet) && { memory }),
    ...(keys.vcores.some(isSet) && { vcores }),
  });
  const { capacity } = cluster.node;
  const { resourceTypes, maximumAllocation } = cluster.scheduler;
  const custom = resourceTypes
    .map((type) => [type, amount(CUSTOM_PREFIX + type, 0) ?? capacity.custom?.[type] ?? 0] as const)
    .filter(([, each]) => each > 0);
  const node = {
    ...cluster.node,
    capacity: {
      ...(custom.length > 0 && { custom: Object.fromEntries(custom) }),
      memory: setting('nodeMemory', capacity.memory),
      vcores: setting('nodeVcores', capacity.vcores),
    },
    heartbeatIntervalMs: setting('nodeHeartbeat', cluster.node.heartbeatIntervalMs),
  };
  return {
    source,
    path,
    properties,
    cluster: { ...cluster, node },
    hasQueues:
      cluster.scheduler.fair !== undefined || [...properties.keys()].some((key) => key.startsWith(SCHEDULER_PREFIX)),
    nodeSize: { ...partSet(NODE_KEYS, node.capacity), ...(node.capacity.custom && { custom: node.capacity.custom }) },
    largestContainer: partSet(LIMIT_KEYS, maximumAllocation),
    masterHeartbeatMs: setting('masterHeartbeat', 1000),
    reading: {
      container: { memory: setting('containerMemory', 1024), vcores: setting('containerVcores', 1) },
      master: { memory: setting('masterMemory', 1024), vcores: setting('masterVcores', 1) },
      resourceTypes,
      heartbeatMs: node.heartbeatIntervalMs,
    },
  };
}
