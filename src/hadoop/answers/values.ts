// The shapes that recur in a ResourceManager's REST answers.
import { NO_LABEL } from '../../records/queue-config.ts';
import { NO_RESOURCE, type Resource } from '../../records/resource.ts';
import { resourceOf } from '../config/resource-types.ts';
import type { Fields } from '../traces/fields.ts';

/** Hadoop writes its largest number for no limit, and what a node has left may be below zero. */
export const ANY_NUMBER = { least: -(2 ** 64), most: 2 ** 64 };
const MAX_QUEUE_DEPTH = 60;

/** A list such as `users.user`. It is empty if either level is absent. */
export const listIn = (owner: Fields, plural: string, singular: string): Fields[] =>
  owner.has(plural) ? owner.object(plural).objects(singular) : [];

export const flagIn = (owner: Fields, key: string): boolean | undefined =>
  owner.has(key) ? owner.optionalText(key) === 'true' : undefined;

/** Without the noise that floats show past six figures. */
export function floatIn(owner: Fields, key: string, divisor = 1): number | undefined {
  const value = owner.optionalNumber(key, ANY_NUMBER);
  return value === undefined ? undefined : Number((value / divisor).toPrecision(6));
}

export const typesIn = (resource: Fields): Fields[] => listIn(resource, 'resourceInformations', 'resourceInformation');

/** `customTypes` are the only ones that are looked for beside memory and vcores. */
export function resourceIn(owner: Fields, key: string, customTypes: readonly string[]): Resource | undefined {
  if (!owner.has(key)) return undefined;
  const amounts = owner.object(key);
  const memory = amounts.optionalNumber('memory', ANY_NUMBER) ?? 0;
  const vcores = amounts.optionalNumber('vCores', ANY_NUMBER) ?? 0;
  if (customTypes.length === 0) return { memory, vcores };
  const custom = typesIn(amounts)
    .map((type) => [type.text('name'), type.optionalNumber('value', ANY_NUMBER) ?? 0] as const)
    .filter(([name]) => customTypes.includes(name));
  return resourceOf([['memory', memory], ['vcores', vcores], ...custom]);
}

export const labelIn = (partition: Fields): string => partition.optionalText('partitionName') ?? NO_LABEL;

/** As `memory-mb=4096,vcores=2`, which both schedulers read. */
export const amountsText = ({ memory, vcores, custom }: Resource = NO_RESOURCE, memoryName = 'memory-mb'): string =>
  Object.entries({ [memoryName]: memory, vcores, ...custom })
    .map(([name, amount]) => `${name}=${amount}`)
    .join(',');

/** One queue of either scheduler's answer. */
export interface ListedQueue {
  readonly path: string;
  readonly name: string;
  readonly fields: Fields;
  readonly parent: ListedQueue | undefined;
  readonly children: ListedQueue[];
}

function childrenIn(queue: Fields): Fields[] {
  // Before Hadoop 2.8, the Fair Scheduler's list has no wrapper.
  const ofFair = queue.objects('childQueues').flatMap((each) => (each.has('queueName') ? each : each.objects('queue')));
  return [...listIn(queue, 'queues', 'queue'), ...ofFair];
}

/** Parents come before their children. */
export function listQueues(root: Fields): ListedQueue[] {
  const all: ListedQueue[] = [];
  function visit(fields: Fields, parent: ListedQueue | undefined, depth: number): void {
    if (depth > MAX_QUEUE_DEPTH) root.fail('', `has queues nested more than ${MAX_QUEUE_DEPTH} deep`);
    const written = parent ? fields.text('queueName') : 'root';
    const name = written.slice(written.lastIndexOf('.') + 1);
    const queue = { path: parent ? `${parent.path}.${name}` : name, name, fields, parent, children: [] };
    all.push(queue);
    parent?.children.push(queue);
    for (const child of childrenIn(fields)) visit(child, queue, depth + 1);
  }
  visit(root, undefined, 0);
  return all;
}
