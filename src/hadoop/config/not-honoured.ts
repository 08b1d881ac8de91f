import { type Finding, queueKey, SCHEDULER_PREFIX } from '../../records/finding.ts';
import { allQueues, isLeaf, type QueueConfig } from '../../records/queue-config.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import { quoted } from './definition.ts';
import { fileIn, readSources } from './files.ts';
import { FLEXIBLE_CREATION, LEGACY_CREATION, MONITOR, PREEMPTION } from './known-keys.ts';
import type { Properties } from './properties.ts';
import { MAX_CREATION_DEPTH } from './queue-tree.ts';
import { PREEMPTION_POLICY } from './scheduler.ts';

const SORTING = `${SCHEDULER_PREFIX}multi-node-sorting.policy`;
const SORTING_CLASS =
  'org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy';
const PLACEMENT_RULES = 'yarn.scheduler.queue-placement-rules';
const WORKFLOWS = `${SCHEDULER_PREFIX}workflow-priority-mappings`;
const ONLY_BETWEEN_QUEUES = 'yarnlet preempts only to give a queue its guarantee';
const TEMPLATE_ALONE = 'an auto-created queue takes its settings from the template alone';
const OTHERWISE = 'no effect in yarnlet';

/** Keys that matter only with one value, and what yarnlet does whatever they say. */
const FLAGS: Readonly<Record<string, string>> = {
  [`${SCHEDULER_PREFIX}schedule-asynchronously.enable`]: 'yarnlet schedules on heartbeats and as asks arrive',
  [`${SCHEDULER_PREFIX}lazy-preemption-enabled`]: 'yarnlet kills a container when its warning runs out',
  [`${SCHEDULER_PREFIX}skip-allocate-on-nodes-with-reserved-containers`]: OTHERWISE,
  [`${SCHEDULER_PREFIX}ordering-policy.priority-utilization.underutilized-preemption.enabled`]: ONLY_BETWEEN_QUEUES,
  [`${PREEMPTION}intra-queue-preemption.enabled`]: ONLY_BETWEEN_QUEUES,
  [`${PREEMPTION}preemption-to-balance-queue-after-satisfied.enabled`]: ONLY_BETWEEN_QUEUES,
  [`${PREEMPTION}select_based_on_reserved_containers`]: ONLY_BETWEEN_QUEUES,
  [`${PREEMPTION}additional_res_balance_based_on_reserved_containers`]: ONLY_BETWEEN_QUEUES,
  [`${PREEMPTION}conservative-drf`]: OTHERWISE,
  'yarn.scheduler.include-port-in-node-name': 'asks name a node by its host alone',
  'yarn.resourcemanager.ha.enabled': 'yarnlet runs one ResourceManager',
  'yarn.resourcemanager.reservation-system.enable': 'yarnlet has no reservation system',
  'yarn.resourcemanager.opportunistic-container-allocation.enabled': 'every container is guaranteed',
  'yarn.nodemanager.vmem-check-enabled': 'yarnlet checks physical memory alone',
  'yarn.nodemanager.resource.detect-hardware-capabilities': 'set resource.memory-mb and resource.cpu-vcores instead',
  'yarn.log-aggregation-enable': 'only `yarnlet up` aggregates logs',
  'hadoop.security.authorization': 'yarnlet has no service-level ACLs',
};

/** Keys that matter unless they match. */
const CHOICES: Readonly<Record<string, readonly [RegExp, string]>> = {
  'yarn.nodemanager.container-executor.class': [
    /\.DefaultContainerExecutor$/,
    'containers run as the user who started yarnlet',
  ],
  'yarn.scheduler.configuration.store.class': [/^file$/, 'queues come from the file'],
  'hadoop.security.authentication': [/^simple$/i, 'yarnlet has no Kerberos'],
  'hadoop.security.group.mapping': [
    /\.(JniBased|ShellBased)UnixGroups\w+$/,
    "groups come with an application's submission",
  ],
  'hadoop.user.group.static.mapping.overrides': [/^dr\.who=;?$/, "groups come with an application's submission"],
  'net.topology.node.switch.mapping.impl': [/\.ScriptBasedMapping$/, "yarnlet does not look up a node's rack"],
  'net.topology.script.file.name': [/^$/, 'yarnlet runs no topology script'],
  'net.topology.table.file.name': [/^$/, 'yarnlet reads no topology table'],
  [WORKFLOWS]: [/^$/, 'tags do not change priorities'],
  [`${SCHEDULER_PREFIX}${FLEXIBLE_CREATION}queue-expiration-time`]: [
    /^$/,
    'a created queue goes when its last application ends',
  ],
};

/** Keys that are for clients, that tune the JVM's daemons, or that count only with one named above. */
const HARMLESS = new RegExp(
  [
    String.raw`^yarn\.(client|app|application|ipc|webapp|service|scheduler\.capacity|resourcemanager\.(ha|monitor))\.`,
    String.raw`^yarn\.(resource-types\..*\.tags|node-labels\.enabled|nodemanager\.vmem-pmem-ratio)$`,
    'thread-count$|metrics|log-aggregation|remote-app-log',
  ].join('|'),
);

/** Checks the names of multi-node policies as Hadoop does, though yarnlet has only the stock policy. */
function checkSortingPolicy(properties: Properties, key: string, name: string, hasDefault: boolean): void {
  const classKey = `${SORTING}.${name}.class`;
  const className = properties.text(classKey)?.trim() ?? (hasDefault ? SORTING_CLASS : undefined);
  if (className === undefined) properties.error(key, `the policy ${name} needs ${classKey}`);
  else if (className !== SORTING_CLASS) properties.invalid(classKey, SORTING_CLASS);
}

/** Hadoop refuses some values of keys that yarnlet does not honour. */
function checkClusterKeys(properties: Properties): void {
  for (const name of properties.list(`${SORTING}.names`) ?? []) {
    checkSortingPolicy(properties, `${SORTING}.names`, name, name === 'default');
    const intervalKey = `${SORTING}.${name}.sorting-interval.ms`;
    if ((properties.long(intervalKey) ?? 0) < 0) properties.invalid(intervalKey, '0 or more');
  }
  for (const mapping of properties.list(WORKFLOWS) ?? []) {
    if (/^[^:]+:[^:]+:\s*[+-]?\d+$/.test(mapping)) continue;
    properties.error(WORKFLOWS, `${quoted(mapping)} is not of the form workflow:queue:priority`);
  }
  const rules = properties.text(PLACEMENT_RULES)?.split(',').filter(Boolean) ?? [];
  if (new Set(rules).size < rules.length || rules.some((rule) => rule !== 'user-group' && rule !== 'app-name')) {
    properties.invalid(PLACEMENT_RULES, 'user-group, app-name or both, without spaces');
  }
}

function queueFeatures(properties: Properties, queue: QueueConfig, note: (key: string, message: string) => void): void {
  const key = (setting: string): string => queueKey(queue.path, setting);
  for (const lifetime of ['maximum-application-lifetime', 'default-application-lifetime']) {
    if ((properties.long(key(lifetime)) ?? 0) > 0)
      note(key(lifetime), 'a queue sets no time limit on its applications');
  }
  if (properties.boolean(key('reservable'))) {
    if (isLeaf(queue)) note(key('reservable'), 'yarnlet has no reservation system');
    else properties.error(key('reservable'), 'only a leaf can be reservable');
  }
  if (properties.peek(key('ordering-policy'))?.includes('fifo-'))
    note(key('ordering-policy'), 'yarnlet takes it as plain fifo');
  const sortingKey = properties.has(key('multi-node-sorting.policy')) ? key('multi-node-sorting.policy') : SORTING;
  const sorting = properties.text(sortingKey);
  if (sorting) checkSortingPolicy(properties, sortingKey, sorting.trim(), false);
  if (queue.autoCreation?.kind !== 'legacy') return;
  const stock =
    'org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.queuemanagement.GuaranteedOrZeroCapacityOverTimePolicy';
  properties.choice(key(`${LEGACY_CREATION}management-policy`), { [stock]: true }, (text) => text);
}

/** The features of Hadoop that this configuration turns on and that yarnlet lacks. */
export function featuresNotHonoured(properties: Properties, config: SchedulerConfig): Finding[] {
  const found: Finding[] = [];
  const note = (key: string, message: string): void => void found.push(properties.locate({ key, message }));
  const applies = (key: string): boolean =>
    !config.fair || !(key.startsWith(SCHEDULER_PREFIX) || key.startsWith(PREEMPTION));
  if (!config.fair) checkClusterKeys(properties);
  for (const [key, instead] of Object.entries(FLAGS)) if (applies(key) && properties.boolean(key)) note(key, instead);
  for (const [key, [usual, instead]] of Object.entries(CHOICES)) {
    const value = applies(key) && properties.text(key)?.trim();
    if (value && !usual.test(value)) note(key, instead);
  }
  const monitors =
    properties.list(`${MONITOR}policies`)?.filter((name) => !name.endsWith(`.${PREEMPTION_POLICY}`)) ?? [];
  if (monitors.length > 0) note(`${MONITOR}policies`, `yarnlet runs only ${PREEMPTION_POLICY}`);
  if (config.fair) return found;
  for (const key of properties.keys()) {
    if (key.endsWith('.maximum-queue-depth') && Number(properties.peek(key)) > MAX_CREATION_DEPTH)
      note(key, `yarnlet creates at most ${MAX_CREATION_DEPTH} levels of queues`);
  }
  for (const queue of allQueues(config.root)) queueFeatures(properties, queue, note);
  return found;
}

/** A ResourceManager resizes the nodes that `dynamic-resources.xml` lists. */
export async function filesNotHonoured(directory: string | undefined): Promise<Finding[]> {
  const path = fileIn(directory, 'dynamic-resources.xml');
  return (path ? (await readSources(path)).site : [])
    .filter(({ key, value }) => key === 'yarn.resource.dynamic.nodes' && value)
    .map(({ key, file, line }) => ({ key, file, line, message: 'dynamic-resources.xml resizes no node' }));
}

/** Of the keys that Hadoop would use and that nothing here has read, those that could change what a cluster does. */
export function keysNotHonoured(
  properties: Properties,
  unread: readonly string[],
  forCreatedQueues: readonly string[],
): Finding[] {
  const matters = (key: string): boolean =>
    (key.startsWith('yarn.') && !HARMLESS.test(key)) ||
    /queue-auto-removal|enforced-partitions$|template\..*-lifetime$/.test(key);
  return [
    ...forCreatedQueues.map((key) => properties.locate({ key, message: TEMPLATE_ALONE })),
    ...unread.filter(matters).map((key) => properties.locate({ key, message: OTHERWISE })),
  ];
}
