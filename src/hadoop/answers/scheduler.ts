// A `/ws/v1/cluster/scheduler` answer as a configuration, which then goes through the readers of Hadoop's own files.
import { DEFAULT_SCHEDULER_CONFIG } from '../../records/scheduler-config.ts';
import { FAIR_SCHEDULER, SCHEDULER_CLASS } from '../config/scheduler-class.ts';
import type { Fields } from '../traces/fields.ts';
import { putCapacityKeys } from './capacity-keys.ts';
import { allocationXml, fairElements } from './fair-elements.ts';
import { ANY_NUMBER, type ListedQueue, listQueues, resourceIn, typesIn } from './values.ts';

const BUILT_IN_TYPES: Readonly<Record<string, 'memory' | 'vcores'>> = { 'memory-mb': 'memory', vcores: 'vcores' };

const NO_SITE = {
  capacity:
    "the scheduler's answer has no queue mappings, locality delays or limits on one user's applications, so Hadoop's defaults stand in",
  fair: "the scheduler's answer has none of yarn-site.xml's keys, such as yarn.scheduler.fair.preemption, so Hadoop's defaults stand in",
};
const NO_ALLOCATIONS =
  "the Fair Scheduler's answer has no weights or maxAMShare, which are worked out from its shares and limits, and no placement rules, ACLs, limits on users or preemption timeouts, for which Hadoop's defaults stand in";

export interface SchedulerAnswer {
  readonly isFair: boolean;
  /** Parents come before their children. */
  readonly queues: readonly ListedQueue[];
  readonly customTypes: readonly string[];
  /** The keys that belong to no queue, as the ResourceManager told them. Absent if it did not. */
  readonly site: Readonly<Record<string, string>> | undefined;
}

/** Hadoop's keys, and under the Fair Scheduler the elements of its allocation file, by the keys that `why` names. */
export type SchedulerSettings = ReadonlyMap<string, string>;

/** Root's amounts in which Hadoop lists every type. Some of them carry the bounds on a container too. */
const typesOf = (root: Fields): Fields[] =>
  ['maximumAllocation', 'minResources', 'maxContainerAllocation'].flatMap((key) =>
    root.has(key) ? typesIn(root.object(key)) : [],
  );

/** `info` is the answer's `schedulerInfo`. */
export function readSchedulerAnswer(info: Fields, site?: SchedulerAnswer['site']): SchedulerAnswer {
  const isFair = info.has('rootQueue');
  if (!isFair && !info.has('queueName')) {
    const type = info.optionalText('type') ?? 'of no known type';
    if (type === 'capacityScheduler') info.fail('queueName', 'is missing');
    info.fail('', `is ${type}, and yarnlet has only the CapacityScheduler and the Fair Scheduler`);
  }
  const root = isFair ? info.object('rootQueue') : info;
  const names = new Set(typesOf(root).map((type) => type.text('name')));
  const customTypes = [...names].filter((name) => !Object.hasOwn(BUILT_IN_TYPES, name));
  return { isFair, queues: listQueues(root), customTypes, site };
}

function evidentSite({ queues, customTypes, isFair }: SchedulerAnswer): Map<string, string> {
  const keys = new Map<string, string>();
  const { fields: root } = queues[0] as ListedQueue;
  const largest = resourceIn(root, isFair ? 'maxContainerAllocation' : 'maximumAllocation', []);
  const put = (bound: 'minimum' | 'maximum', type: 'memory' | 'vcores', amount = 0): void => {
    if (amount > 0 && amount !== DEFAULT_SCHEDULER_CONFIG[`${bound}Allocation`][type])
      keys.set(`yarn.scheduler.${bound}-allocation-${type === 'memory' ? 'mb' : type}`, String(amount));
  };
  for (const type of ['memory', 'vcores'] as const) put('maximum', type, largest?.[type]);
  for (const type of typesOf(root)) {
    const [name, unit] = [type.text('name'), type.optionalText('units')];
    if (!customTypes.includes(name))
      put('minimum', BUILT_IN_TYPES[name] ?? 'memory', type.optionalNumber('minimumAllocation', ANY_NUMBER));
    else if (unit) keys.set(`yarn.resource-types.${name}.units`, unit);
  }
  if (customTypes.length > 0) keys.set('yarn.resource-types', customTypes.join());
  return keys;
}

/** With `present` they give the queues as they are now, where a configuration would give how they come about. */
export function settingsOf(answer: SchedulerAnswer, present = false): SchedulerSettings {
  const { isFair, queues, customTypes, site } = answer;
  const keys = new Map([...evidentSite(answer), ...Object.entries(site ?? {})]);
  if (isFair)
    return new Map([...keys, [SCHEDULER_CLASS, FAIR_SCHEDULER], ...fairElements(queues, customTypes, present)]);
  putCapacityKeys({ keys, customTypes }, queues, { knowsSite: site !== undefined, listsCreated: present });
  return keys;
}

export const lacksOf = ({ isFair, site }: SchedulerAnswer): string[] => [
  ...(site ? [] : [NO_SITE[isFair ? 'fair' : 'capacity']]),
  ...(isFair ? [NO_ALLOCATIONS] : []),
];

/** `file` is what findings call the answer. */
export function sourcesOfAnswer(answer: SchedulerAnswer, file: string, settings = settingsOf(answer)) {
  const entries = [...settings];
  const isKey = (key: string): boolean => key.startsWith('yarn.');
  const site = entries.flatMap(([key, value]) => (isKey(key) ? { key, value, file } : []));
  const lacks = lacksOf(answer).map((message) => ({ key: '', message, file }));
  const elements = new Map(entries.filter(([key]) => !isKey(key)));
  const allocations = answer.isFair ? { file, text: allocationXml(answer.queues, elements) } : undefined;
  return { site, isWhole: false, lacks, allocations };
}
