import { allows } from '../../records/queue-config.ts';
import { NO_RESOURCE, type Resource } from '../../records/resource.ts';
import type { Caller } from '../../records/scheduler-messages.ts';
import { largerOfEach, smallerOfEach } from './arithmetic.ts';
import type { App, Queue } from './model.ts';
import type { SchedulerState } from './state.ts';

/** The queue itself, then each above it. */
export const lineage = <Q extends { readonly parent: Q | undefined }>(queue: Q): Q[] =>
  queue.parent ? [queue, ...lineage(queue.parent)] : [queue];

/** By its path, or by its last name if no other queue has that. The Fair Scheduler's paths need no `root.`. */
export function findQueue<State extends SchedulerState>(state: State, name: string): State['root'] | undefined {
  const namesakes = state.queuesByName.get(name);
  return (
    state.queues.get(name) ??
    (namesakes?.size === 1 ? [...namesakes][0] : state.config.fair && state.queues.get(`root.${name}`))
  );
}

export function enrolQueue(state: SchedulerState, queue: Queue): void {
  const { path, name } = queue.config;
  queue.parent?.children.push(queue);
  state.queues.set(path, queue);
  state.queuesByName.set(name, (state.queuesByName.get(name) ?? new Set()).add(queue));
}

export function unenrolQueue(state: SchedulerState, queue: Queue): void {
  const { parent, config } = queue;
  parent?.children.splice(parent.children.indexOf(queue), 1);
  state.queues.delete(config.path);
  const namesakes = state.queuesByName.get(config.name);
  namesakes?.delete(queue);
  if (namesakes?.size === 0) state.queuesByName.delete(config.name);
}

/** A dot in a user's or group's name would start a new level of the path. */
export const queueNameOf = (name: string): string => name.replaceAll('.', '_dot_');

export const defaultLabelOf = ({ submission, queue }: Pick<App, 'submission' | 'queue'>): string =>
  submission.label ?? queue.config.defaultLabel;

export const passesAcl = (state: SchedulerState, queue: Queue, acl: 'submitAcl' | 'administerAcl', caller: Caller) =>
  !state.config.aclsEnabled || lineage(queue).some(({ config }) => allows(config[acl], caller.user, caller.groups));

/** A queue's administrators may submit to it too. */
export const maySubmit = (state: SchedulerState, queue: Queue, caller: Caller): boolean =>
  passesAcl(state, queue, 'submitAcl', caller) || passesAcl(state, queue, 'administerAcl', caller);

export interface QueueRights {
  readonly path: string;
  readonly submit: boolean;
  readonly administer: boolean;
}

export const rightsIn = (state: SchedulerState, queue: Queue, caller: Caller): QueueRights => ({
  path: queue.config.path,
  submit: maySubmit(state, queue, caller),
  administer: passesAcl(state, queue, 'administerAcl', caller),
});

export const mayAdminister = (state: SchedulerState, { submission, queue }: App, caller: Caller): boolean =>
  submission.user === caller.user || passesAcl(state, queue, 'administerAcl', caller);

/** The leaf's own maximum, in which a custom type that it leaves out has no limit. */
export function configuredMaximum({ config }: SchedulerState, { config: { maximumAllocation } }: Queue): Resource {
  if (config.resourceTypes.length === 0) return maximumAllocation;
  const unlimited = Object.fromEntries(config.resourceTypes.map((type) => [type, Number.MAX_SAFE_INTEGER]));
  return { ...maximumAllocation, custom: { ...unlimited, ...maximumAllocation.custom } };
}

/** The largest container that a leaf allows. As in Hadoop, it is no larger than the largest node, if there is one. */
export function maximumAllocationOf(state: SchedulerState, leaf: Queue): Resource {
  const configured = configuredMaximum(state, leaf);
  return state.nodes.size === 0 ? configured : smallerOfEach(configured, largestNode(state));
}

/** A master that asks again after a restart must not be refused because the node that it needs is not back yet. */
export const maximumAllocationFor = (state: SchedulerState, { queue, attempt }: App): Resource =>
  (attempt?.recovered && !state.recovery?.isOver ? configuredMaximum : maximumAllocationOf)(state, queue);

function largestNode(state: SchedulerState): Resource {
  state.largestNode ??= [...state.nodes.values()].map(({ info }) => info.capacity).reduce(largerOfEach, NO_RESOURCE);
  return state.largestNode;
}
