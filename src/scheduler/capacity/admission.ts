// Who may submit what to which queue, and at what priority.

import { queueKey, SCHEDULER_PREFIX } from '../../records/finding.ts';
import { allows, NO_LABEL, partitionOf } from '../../records/queue-config.ts';
import type { Caller, RecoveredApplication, SchedulerSubmission } from '../../records/scheduler-messages.ts';
import { defaultLabelOf, findQueue, lineage, maximumAllocationOf, maySubmit } from '../common/queues.ts';
import type { SubmissionRefusal } from '../common/state.ts';
import { applicationLimits } from './capacities.ts';
import { chooseQueue, createQueues, destinationOf, existingQueueFor } from './queue-choice.ts';
import { measuredUsage, pruneCreatedQueue } from './queues.ts';
import type { CSApp, CSQueue, CSState } from './state.ts';
import { labelRefusal, sizeRefusal } from './validation.ts';

export type Admission = Pick<CSApp, 'submission' | 'queue' | 'master' | 'priority'>;

/** The priority that an application gets, or why it may not have the one asked for. */
export function priorityFor(state: CSState, leaf: CSQueue, asked?: number, caller?: Caller): number | string {
  const { path, priorityAcls, defaultApplicationPriority } = leaf.config;
  const checked = state.config.aclsEnabled && priorityAcls.length > 0 ? caller : undefined;
  const entries = checked ? priorityAcls.filter(({ acl }) => allows(acl, checked.user, checked.groups)) : [];
  const wanted = asked ?? entries.at(-1)?.defaultPriority ?? defaultApplicationPriority;
  if (!Number.isSafeInteger(wanted)) return `the priority ${wanted} is not a whole number`;
  const priority = Math.min(wanted, state.config.maximumApplicationPriority);
  if (!checked || entries.some(({ maximumPriority }) => priority <= maximumPriority)) return priority;
  return `${checked.user} may not use priority ${priority}; see ${queueKey(path, 'acl_application_max_priority')}`;
}

/** How many applications a leaf admits, in all and from one user. */
export function admissionLimits(state: CSState, leaf: CSQueue) {
  const labels = Object.keys(leaf.config.partitions);
  const part = Math.max(...labels.map((label) => measuredUsage(state, leaf, label).capacity.absoluteCapacity));
  // An absolute capacity is no part of anything until a node registers.
  const unknown = state.nodes.size === 0 && partitionOf(leaf.config, NO_LABEL).capacity.kind !== 'percent';
  return applicationLimits(state.config, leaf.config, unknown && part === 0 ? 1 : part);
}

function countRefusal(state: CSState, leaf: CSQueue, user: string): string | undefined {
  const { path } = leaf.config;
  const creation = leaf.parent?.config.autoCreation;
  if (leaf.parent && creation?.kind === 'legacy') {
    const hasShare = measuredUsage(state, leaf, NO_LABEL).capacity.absoluteCapacity > 0;
    if (hasShare || !creation.failWhenFull || leaf.apps > 0) return undefined;
    const key = queueKey(leaf.parent.config.path, 'auto-create-child-queue.fail-on-exceeding-parent-capacity');
    return `${leaf.parent.config.path} has no capacity left for ${path}; see ${key}`;
  }
  const limits = admissionLimits(state, leaf);
  const key = queueKey(path, 'maximum-applications');
  if (leaf.apps >= limits.queue)
    return `${path} has ${leaf.apps} applications and admits ${limits.queue}; raise ${key}`;
  const own = leaf.users.get(user)?.apps ?? 0;
  if (own < limits.perUser) return undefined;
  const keys = `${queueKey(path, 'user-limit-factor')} or ${key}`;
  return `${path} has ${own} applications from ${user} and admits ${limits.perUser} from one user; raise ${keys}`;
}

function aclRefusal(state: CSState, leaf: CSQueue, caller: Caller): string | undefined {
  if (maySubmit(state, leaf, caller)) return undefined;
  const { path } = leaf.config;
  return `${caller.user} may not submit to ${path}; see ${queueKey(path, 'acl_submit_applications')}`;
}

/** Why a leaf takes no further application from this user, if it takes none. */
function entryRefusal(state: CSState, leaf: CSQueue, user: string, caller: Caller | undefined): string | undefined {
  const barred = caller && aclRefusal(state, leaf, caller);
  if (barred) return barred;
  const stopped = lineage(leaf).findLast(({ config }) => config.state === 'STOPPED')?.config.path;
  return stopped ? `${stopped} is STOPPED; see ${queueKey(stopped, 'state')}` : countRefusal(state, leaf, user);
}

function admitTo(state: CSState, queue: CSQueue, submission: SchedulerSubmission): Admission | string {
  const { user, master } = submission;
  const label = master?.label ?? defaultLabelOf({ submission, queue });
  const refusal =
    entryRefusal(state, queue, user, submission) ??
    labelRefusal(queue, label) ??
    (master && sizeRefusal(state, queue, master.resource));
  const priority = refusal ?? priorityFor(state, queue, submission.priority, submission);
  return typeof priority === 'string' ? priority : admissionOf(state, queue, submission, priority);
}

function admissionOf(state: CSState, queue: CSQueue, submission: SchedulerSubmission, priority: number): Admission {
  const { master } = submission;
  const label = master?.label ?? defaultLabelOf({ submission, queue });
  // As in Hadoop, an unmanaged AM counts against the AM limits as the smallest container.
  if (!master) return { submission, queue, priority, master: { resource: state.math.step, label: NO_LABEL } };
  const resource = state.math.normalize(master.resource, maximumAllocationOf(state, queue));
  return { submission, queue, priority, master: { resource, label } };
}

export function submissionRefusal(state: CSState, submission: SchedulerSubmission): SubmissionRefusal | undefined {
  const { master, priority } = submission;
  const queue = existingQueueFor(state, submission);
  // A parent takes no application, but its ACL is asked first.
  const guarded = queue ?? (state.config.mappings.length === 0 ? findQueue(state, submission.queue) : undefined);
  const checks = [
    ['size', master && sizeRefusal(state, queue ?? state.root, master.resource)],
    ['label', master && queue && labelRefusal(queue, master.label ?? defaultLabelOf({ submission, queue }))],
    ['priority', queue && priorityFor(state, queue, priority, submission)],
    ['acl', guarded && aclRefusal(state, guarded, submission)],
  ] as const;
  for (const [cause, diagnostics] of checks) if (typeof diagnostics === 'string') return { cause, diagnostics };
  return undefined;
}

/** The terms on which an application is accepted, or why it is not. */
export function admit(state: CSState, submission: SchedulerSubmission): Admission | string {
  if (state.apps.size >= state.config.maximumApplications) {
    return `the cluster has ${state.apps.size} applications already; raise ${SCHEDULER_PREFIX}maximum-applications`;
  }
  const queue = chooseQueue(state, submission);
  if (typeof queue === 'string') return queue;
  const admission = admitTo(state, queue, submission);
  if (typeof admission === 'string') pruneCreatedQueue(state, queue);
  return admission;
}

/** The terms on which an earlier ResourceManager accepted an application, or why its queue is no longer there. */
export function readmit(
  state: CSState,
  submission: SchedulerSubmission,
  placement: RecoveredApplication['placement'],
): Admission | string {
  const found = placement && destinationOf(state, placement.queue);
  if (typeof found === 'string') return found;
  const queue = found ? createQueues(state, found) : chooseQueue(state, submission);
  if (typeof queue === 'string') return queue;
  const priority = placement?.priority ?? priorityFor(state, queue, submission.priority, submission);
  return typeof priority === 'string' ? priority : admissionOf(state, queue, submission, priority);
}

/** The existing leaf to which an application may move, or why it may not. */
export function moveTarget(state: CSState, app: CSApp, name: string, caller: Caller | undefined): CSQueue | string {
  const destination = destinationOf(state, name);
  if (typeof destination === 'string') return destination;
  const { queue, missing } = destination;
  if (missing.length > 0) return `there is no queue "${name}", and a move creates none`;
  if (queue === app.queue) return queue;
  const usages = [...(app.attempt?.askingIn.keys() ?? []), ...[...app.containers].map(({ usage }) => usage)];
  const labels = [...new Set(usages.map(({ partition }) => partition.label))].sort();
  const barred = labels.map((label) => labelRefusal(queue, label)).find(Boolean);
  return entryRefusal(state, queue, app.user.name, caller) ?? barred ?? queue;
}
