import { NO_LABEL } from '../../records/queue-config.ts';
import { combine, describeResource, type Resource } from '../../records/resource.ts';
import type { SchedulerSubmission } from '../../records/scheduler-messages.ts';
import type { SubmissionRefusal } from '../common/state.ts';
import { sizeRefusal } from '../common/validation.ts';
import { place } from './placement-rules.ts';
import { maxShareOf } from './ranking.ts';
import { isNone } from './shares.ts';
import type { FSQueue, FSState } from './state.ts';

const OWN_LIMIT = (): string => 'its <maxContainerAllocation>';

const noLabels = (label: string): string =>
  `Nodes labelled "${label}" were asked for, but the Fair Scheduler has no node labels.`;

/** Why no such container can ever be had in this leaf, if none can. */
export function demandRefusal(
  state: FSState,
  leaf: FSQueue,
  wanted: Resource,
  label: string,
  largest?: Resource,
): string | undefined {
  const { path } = leaf.config;
  if (label !== NO_LABEL) return noLabels(label);
  const tooLarge = sizeRefusal(state, leaf, wanted, OWN_LIMIT, largest);
  // A percentage of a cluster that has no node yet rules nothing out.
  if (tooLarge || (leaf.fair.maxResources.isFraction && state.nodes.size === 0)) return tooLarge;
  const barred = combine(wanted, maxShareOf(leaf.fair, state.total), (amount, most) => (most > 0 ? 0 : amount));
  if (isNone(barred)) return undefined;
  return `A container of ${describeResource(wanted)} was asked for, but the <maxResources> of ${path} has none of one of those types.`;
}

/** Hadoop's call fails for a size or a label. It rejects the application afterwards for anything else. */
export function submissionRefusal(state: FSState, submission: SchedulerSubmission): SubmissionRefusal | undefined {
  const { master } = submission;
  if (!master) return undefined;
  if (master.label) return { cause: 'label', diagnostics: noLabels(master.label) };
  const placed = place(state, submission);
  const queue = (typeof placed !== 'string' && state.queues.get(placed.path)) || state.root;
  const diagnostics = sizeRefusal(state, queue, master.resource, OWN_LIMIT);
  return diagnostics ? { cause: 'size', diagnostics } : undefined;
}
