// Which queue an application goes to.

import { type PlacementRule, withRoot } from '../../records/fair-config.ts';
import type { SchedulerSubmission } from '../../records/scheduler-messages.ts';
import { queueNameOf } from '../common/queues.ts';
import { leafRefusal } from './queues.ts';
import type { FSState } from './state.ts';

type Placed = Pick<SchedulerSubmission, 'user' | 'groups' | 'queue'>;

const isConfigured = ({ queues }: FSState, path: string): boolean => queues.get(path)?.autoCreated === false;

/** The paths that a rule would try, in order. */
function candidates(state: FSState, rule: PlacementRule, submission: Placed): string[] {
  const { user, groups = [], queue } = submission;
  if (rule.name === 'reject') return [];
  if (rule.name === 'default') return [rule.queue ?? 'root.default'];
  if (rule.name === 'specified') return queue === 'default' ? [] : [withRoot(queue)];
  const names = (rule.name === 'user' ? [user] : rule.name === 'primaryGroup' ? groups.slice(0, 1) : groups).map(
    (name) => queueNameOf(name.trim()),
  );
  if (!rule.parent) return names.map(withRoot);
  const parent = pathBy(state, rule.parent, submission);
  if (parent === undefined || state.queues.get(parent)?.fair.isParent === false) return [];
  return names.map((name) => `${parent}.${name}`);
}

function pathBy(state: FSState, rule: PlacementRule, submission: Placed): string | undefined {
  const creates = rule.create && rule.name !== 'secondaryGroupExistingQueue';
  return candidates(state, rule, submission).find((path) => creates || isConfigured(state, path));
}

/** The path of the leaf that the first rule with an answer gives, or why there is none. It makes no queue. */
export function place(state: FSState, submission: Placed): { path: string } | string {
  const named = { ...submission, queue: submission.queue || 'default' };
  for (const rule of state.fair.placementRules) {
    const path = pathBy(state, rule, named);
    if (path !== undefined) return leafRefusal(state, path) ?? { path };
  }
  return `no rule of <queuePlacementPolicy> gives ${named.user} a queue, having asked for "${named.queue}"`;
}
