// Which leaf an application goes to: by name, by mapping, or in a queue made for it.

import { listed, queueKey, SCHEDULER_PREFIX } from '../../records/finding.ts';
import { fromTemplate, isLeaf, NO_LABEL, partitionOf } from '../../records/queue-config.ts';
import type { MappingRule } from '../../records/scheduler-config.ts';
import type { SchedulerSubmission } from '../../records/scheduler-messages.ts';
import { findQueue, queueNameOf } from '../common/queues.ts';
import { addCreatedQueue, leaves, pruneCreatedQueue } from './queues.ts';
import type { CSQueue, CSState } from './state.ts';

const DEFAULT_QUEUE = 'default';
const MAX_QUEUES_NAMED = 20;

/** An existing leaf, or the parent beneath which the queues named in `missing` have yet to be made. */
export interface Destination {
  readonly queue: CSQueue;
  readonly missing: readonly string[];
}

function hasTemplates(parent: CSQueue, depth: number): boolean {
  let creation = parent.config.autoCreation;
  for (let level = 1; level < depth; level++) creation = creation?.parent?.autoCreation;
  return creation !== undefined;
}

/** Where a name leads, or why it leads nowhere. A path may start at any queue whose name is unique. */
export function destinationOf(state: CSState, name: string): Destination | string {
  const [first = '', ...missing] = name.split('.');
  let queue = findQueue(state, first);
  if (!queue && state.queuesByName.has(first)) {
    const paths = [...(state.queuesByName.get(first) ?? [])].map(({ config }) => config.path).sort();
    return `the queue name "${first}" is ambiguous; use one of ${paths.join(', ')}`;
  }
  while (queue && missing.length > 0 && state.queues.has(`${queue.config.path}.${missing[0]}`)) {
    queue = state.queues.get(`${queue.config.path}.${missing.shift()}`);
  }
  if (queue && missing.length === 0) {
    return isLeaf(queue.config) ? { queue, missing } : `${queue.config.path} is not a leaf queue`;
  }
  if (queue && !missing.includes('') && hasTemplates(queue, missing.length)) return { queue, missing };
  const known = leaves(state).map(({ config }) => config.path);
  return `unknown queue "${name}"; the leaf queues are ${listed(known, MAX_QUEUES_NAMED)}`;
}

/** Why a parent can take no further child, if it cannot. */
function creationRefusal({ config: { legacyQueueMode } }: CSState, parent: CSQueue): string | undefined {
  const { path, autoCreation } = parent.config;
  const flexible = autoCreation?.kind === 'flexible';
  if (parent.children.length >= (autoCreation?.maxQueues ?? 0)) {
    const key = queueKey(path, `${flexible ? 'auto-queue-creation-v2' : 'auto-create-child-queue'}.max-queues`);
    return `${path} has ${parent.children.length} queues and can create no more; raise ${key}`;
  }
  const weighted = parent.children.every(({ config }) => partitionOf(config, NO_LABEL).capacity.kind === 'weight');
  if (flexible && legacyQueueMode && !weighted) return `${path} can create queues only if all its queues have weights`;
  return undefined;
}

/** Makes the queues that a destination lacks. */
export function createQueues(state: CSState, { queue, missing }: Destination): CSQueue {
  let parent = queue;
  for (const [index, name] of missing.entries()) {
    const template = parent.config.autoCreation?.[index === missing.length - 1 ? 'leaf' : 'parent'];
    if (template) parent = addCreatedQueue(state, parent, fromTemplate(template, parent.config, name));
  }
  return parent;
}

function expand(state: CSState, submission: SchedulerSubmission, pattern: string, fallback: string): string {
  const [primary = '', ...secondary] = (submission.groups ?? []).map(queueNameOf);
  const values = new Map([
    ['%user', queueNameOf(submission.user)],
    ['%primary_group', primary],
    ['%application', submission.name],
    ['%specified', submission.queue === DEFAULT_QUEUE ? '' : submission.queue],
    ['%default', fallback],
  ]);
  const parts: string[] = [];
  for (const part of pattern.split('.')) {
    const hasQueue = (group: string): boolean => findQueue(state, [...parts, group].join('.')) !== undefined;
    parts.push(part === '%secondary_group' ? (secondary.find(hasQueue) ?? '') : (values.get(part) ?? part));
  }
  return parts.join('.');
}

function matches({ match, source }: MappingRule, { user, groups = [], name }: SchedulerSubmission): boolean {
  if (source === '*') return true;
  if (match === 'group') return groups.includes(source);
  return match === 'user' ? source === user || source === '%user' : source === name || source === '%application';
}

/** The verdict of the first rule that has one. */
function mappedDestination(state: CSState, submission: SchedulerSubmission): Destination | string | undefined {
  const { mappings, mappingsOverride } = state.config;
  if (submission.queue !== DEFAULT_QUEUE && !mappingsOverride) return undefined;
  let fallback = `root.${DEFAULT_QUEUE}`;
  const resolve = (pattern: string, create: boolean): Destination | string => {
    const name = expand(state, submission, pattern, fallback);
    const found = destinationOf(state, name);
    return typeof found === 'string' || create || found.missing.length === 0 ? found : `there is no queue "${name}"`;
  };
  for (const [index, rule] of mappings.entries()) {
    if (!matches(rule, submission)) continue;
    const byRule = `mapping rule ${index + 1} (${SCHEDULER_PREFIX}queue-mappings)`;
    if (rule.action === 'reject') return `${byRule} rejects it`;
    if (rule.action === 'set-default') {
      fallback = expand(state, submission, rule.queue, fallback);
      continue;
    }
    let found = resolve(rule.queue, rule.create);
    if (typeof found === 'string' && rule.fallback === 'skip') continue;
    if (typeof found === 'string' && rule.fallback === 'default') found = resolve('%default', false);
    return typeof found === 'string' ? `${byRule} applies, but ${found}` : found;
  }
  return undefined;
}

function choose(state: CSState, submission: SchedulerSubmission) {
  const named = { ...submission, queue: submission.queue.trim() || DEFAULT_QUEUE };
  const mapped = mappedDestination(state, named);
  return { mapped, found: mapped ?? destinationOf(state, named.queue) };
}

/** The leaf for a submission, if it exists already. */
export function existingQueueFor(state: CSState, submission: SchedulerSubmission): CSQueue | undefined {
  const { found } = choose(state, submission);
  return typeof found === 'string' || found.missing.length > 0 ? undefined : found.queue;
}

export function leafFor(state: CSState, submission: SchedulerSubmission): string | undefined {
  const leaf = chooseQueue(state, submission);
  if (typeof leaf === 'string') return undefined;
  pruneCreatedQueue(state, leaf);
  return leaf.config.path;
}

/** The leaf for a submission, made if need be, or why there is none. */
export function chooseQueue(state: CSState, submission: SchedulerSubmission): CSQueue | string {
  const { mapped, found } = choose(state, submission);
  if (typeof found === 'string') return found;
  const { queue, missing } = found;
  const parent = missing.length > 0 ? queue : queue.parent;
  if (!mapped && parent?.config.autoCreation?.kind === 'legacy') {
    return `the queues under ${parent.config.path} are reached only through ${SCHEDULER_PREFIX}queue-mappings`;
  }
  return (missing.length > 0 && creationRefusal(state, queue)) || createQueues(state, found);
}
