import { queueKey, SCHEDULER_PREFIX } from '../../records/finding.ts';
import { allQueues, isLeaf, type QueueConfig } from '../../records/queue-config.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import { FAIR_KEYS, FAIR_PREFIX } from './fair/site.ts';
import {
  CREATION_SETTINGS,
  FLEXIBLE_CREATION,
  LABEL_SETTINGS,
  LEAF_SETTINGS,
  LEGACY_CREATION,
  OBSOLETE_SETTINGS,
  PREEMPTION,
  QUEUE_SETTINGS,
  SCHEDULER_KEYS,
  SITE_KEYS,
} from './known-keys.ts';
import { nearest } from './nearest.ts';
import type { Properties } from './properties.ts';

const TYPO = 2;
/** Beyond this, looking for a near name would cost more than it helps. */
const MAX_SIBLINGS_COMPARED = 200;

const TEMPLATE = /^(?:leaf-queue-template|auto-queue-creation-v2\.(?:leaf-|parent-)?template)\./;
const LABEL = /^accessible-node-labels\.[^.]+\./;
const FAIR_SCHEDULER =
  /^yarn\.scheduler\.(fair\.|increment-allocation-)|^yarn\.resource-types\..+\.increment-allocation$/;
const BEFORE_YARN = /^mapred\.(capacity-scheduler\.|fairscheduler\.|queue\.|jobtracker\.taskScheduler$)/;
const TYPE_SETTING =
  /^yarn\.resource-types\.(.+)\.(units|type|(min|max)imum-allocation)$|^yarn\.nodemanager\.resource-type\.(.+)/;
const SETTINGS = new Set(QUEUE_SETTINGS);
const KEYS = new Set([...SCHEDULER_KEYS, ...SITE_KEYS]);

/** A setting without the template or label before it, and the settings that could stand there. */
function dissect(setting: string): { lead: string; last: string; choices: readonly string[] } {
  const template = TEMPLATE.exec(setting)?.[0] ?? '';
  const label = LABEL.exec(setting.slice(template.length))?.[0] ?? '';
  const lead = template + label;
  return { lead, last: setting.slice(lead.length), choices: label ? LABEL_SETTINGS : QUEUE_SETTINGS };
}

function isSetting(setting: string): boolean {
  const { last, choices } = dissect(setting);
  if (choices === LABEL_SETTINGS) return choices.includes(last);
  return SETTINGS.has(last) || OBSOLETE_SETTINGS.has(last) || /^user-settings\.\S+\.weight$/.test(last);
}

/** Every way to cut the text in two at a dot, shortest head first. */
const cuts = (text: string): [string, string][] =>
  Array.from(text.matchAll(/\./g), ({ index }) => [text.slice(0, index), text.slice(index + 1)]);

const misspelt = (real: string | undefined): string => `there is no such key; the nearest is ${real}`;

/** Why Hadoop makes nothing of a real setting of a real queue. */
function whyUnused(queue: QueueConfig, setting: string, value: string): string | undefined {
  const { path, autoCreation } = queue;
  const { lead, last } = dissect(setting);
  const successor = OBSOLETE_SETTINGS.get(last);
  if (successor !== undefined) {
    return `it is obsolete${successor && `; the key is now ${queueKey(path, lead + successor)}`}`;
  }
  if (TEMPLATE.test(setting) || CREATION_SETTINGS.includes(setting)) {
    const [kind, prefix] = setting.startsWith(FLEXIBLE_CREATION)
      ? ['flexible', FLEXIBLE_CREATION]
      : ['legacy', LEGACY_CREATION];
    return autoCreation?.kind === kind ? undefined : `${path} does not have ${prefix}enabled`;
  }
  if (LEAF_SETTINGS.includes(setting) && !isLeaf(queue)) {
    // Ambari writes the defaults on every parent, and they mislead no one.
    const isDefault =
      { 'minimum-user-limit-percent': 100, 'user-limit-factor': 1 }[setting] === Number(value) || value === '*';
    return isDefault ? undefined : `it counts only on a leaf, and the queues under ${path} do not inherit it`;
  }
  if (setting.startsWith('ordering-policy.fair.')) return `the ordering-policy of ${path} is not fair`;
  if (setting.startsWith('maximum-allocation-')) return `${path} also has maximum-allocation, which wins`;
  return setting === 'allow-zero-capacity-sum' ? `${path} has no children` : undefined;
}

class KeyJudge {
  /** Keys of queues that do not exist until they are auto-created. */
  readonly forCreatedQueues: string[] = [];
  readonly #queues: Map<string, QueueConfig>;

  readonly #isFair: boolean;

  constructor({ root, fair }: SchedulerConfig) {
    this.#isFair = fair !== undefined;
    this.#queues = new Map(allQueues(root).map((queue) => [queue.path, queue]));
  }

  /** Why Hadoop ignores this key, which nothing has read; `undefined` if it does not, or if that cannot be known. */
  judge(key: string, value: string): string | undefined {
    if (this.#isFair && (key.startsWith(SCHEDULER_PREFIX) || key.startsWith(PREEMPTION)))
      return 'it belongs to the CapacityScheduler';
    if (this.#isFair && key.startsWith(FAIR_PREFIX))
      return FAIR_KEYS.includes(key) ? undefined : misspelt(nearest(key, FAIR_KEYS));
    if (KEYS.has(key)) return undefined;
    if (!this.#isFair && FAIR_SCHEDULER.test(key)) return 'it belongs to the Fair Scheduler';
    if (BEFORE_YARN.test(key))
      return `it dates from before YARN, whose queues are set ${this.#isFair ? 'in the allocation file' : `under ${SCHEDULER_PREFIX}root`}`;
    if (key.startsWith(SCHEDULER_PREFIX)) return this.#judgeSchedulerKey(key, value);
    const type = TYPE_SETTING.exec(key);
    if (type) return `yarn.resource-types does not list ${type[1] ?? type[4]}`;
    const [head = '', rest] = cuts(key).find(([, tail]) => tail.startsWith('root.')) ?? cuts(key)[2] ?? [];
    if (nearest(`${head}.`, [SCHEDULER_PREFIX], TYPO + 1)) return misspelt(SCHEDULER_PREFIX + rest);
    const real = nearest(key, SITE_KEYS, key.startsWith(PREEMPTION) ? Infinity : TYPO);
    // With several ResourceManagers, a key may end in the id of one.
    return real && !key.startsWith(`${real}.`) ? misspelt(real) : undefined;
  }

  #judgeSchedulerKey(key: string, value: string): string | undefined {
    const rest = key.slice(SCHEDULER_PREFIX.length);
    const [path, setting] = cuts(rest).findLast(([head]) => this.#queues.has(head)) ?? [];
    const queue = this.#queues.get(path ?? '');
    if (!queue || setting === undefined) return this.#judgeRootless(key, rest);
    if (isSetting(setting)) return whyUnused(queue, setting, value);

    const [missing, known] = cuts(setting).find(([, tail]) => isSetting(tail)) ?? [];
    const { lead, last, choices } = dissect(setting);
    const typo = nearest(last, choices, TYPO);
    if (missing !== undefined && known && !lead && (!typo || typo === known))
      return this.#judgeStray(key, queue, missing, known);
    if (KEYS.has(SCHEDULER_PREFIX + setting))
      return `it is set for the whole cluster, as ${SCHEDULER_PREFIX}${setting}`;
    return misspelt(queueKey(queue.path, lead + nearest(last, choices)));
  }

  #judgeRootless(key: string, rest: string): string | undefined {
    if (/^multi-node-sorting\.policy\.[^.]+\.(class|sorting-interval\.ms)$/.test(rest)) return undefined;
    const typo = nearest(key, SCHEDULER_KEYS, TYPO);
    if (typo) return misspelt(typo);
    if (isSetting(rest)) return `it is a setting of one queue, as in ${queueKey('root.<queue>', rest)}`;
    const [path, setting] = cuts(rest).find(([, tail]) => isSetting(tail)) ?? [];
    if (!path || !setting) return misspelt(nearest(key, KEYS));
    const [first = '', ...others] = path.split('.');
    const meant = ['root', ...(nearest(first, ['root'], 1) ? others : [first, ...others])].join('.');
    return `a queue's path begins with root, as in ${queueKey(meant, setting)}`;
  }

  #judgeStray(key: string, parent: QueueConfig, missing: string, setting: string): string | undefined {
    if (missing.includes('*') && TEMPLATE.test(setting)) return undefined;
    if (parent.autoCreation?.kind === 'flexible') {
      this.forCreatedQueues.push(key);
      return undefined;
    }
    const [name = ''] = missing.split('.');
    const siblings = parent.children.slice(0, MAX_SIBLINGS_COMPARED).map((child) => child.name);
    const sibling = nearest(name, siblings, Math.min(TYPO, Math.floor(name.length / 3)));
    const hint = sibling ? `; did you mean ${parent.path}.${sibling}?` : '';
    return `there is no queue ${parent.path}.${missing}, as ${parent.path}.queues does not list ${name}${hint}`;
  }
}

/** Warns of each key that Hadoop would silently ignore. `others` are the unread keys that it would not. */
export function warnOfIgnoredKeys(properties: Properties, config: SchedulerConfig) {
  const judge = new KeyJudge(config);
  const ignored = new Set<string>();
  const others: string[] = [];
  for (const key of properties.unread()) {
    const reason = judge.judge(key, properties.peek(key) ?? '');
    if (reason) {
      properties.warn(key, `Hadoop ignores this: ${reason}`);
      ignored.add(key);
    } else others.push(key);
  }
  return { ignored, others, forCreatedQueues: judge.forCreatedQueues };
}
