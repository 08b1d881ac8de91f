// Applications come, start, move and go, within their queues' ACLs and `maxRunningApps`.

import { withRoot } from '../../records/fair-config.ts';
import { allows, NO_LABEL } from '../../records/queue-config.ts';
import { plus, type Resource } from '../../records/resource.ts';
import type { Caller, RecoveredApplication, SchedulerSubmission } from '../../records/scheduler-messages.ts';
import { endAttempt, transferApp } from '../common/applications.ts';
import { addTo, type Sign, shifted } from '../common/arithmetic.ts';
import { isMaster } from '../common/containers.ts';
import { defaultLabelOf, lineage, maximumAllocationOf, maySubmit } from '../common/queues.ts';
import { place } from './placement-rules.ts';
import { leafRefusal, provideLeaf, pruneCreatedQueue } from './queues.ts';
import { markChanged, rerank, rerankApp } from './ranking.ts';
import { FSApp, type FSAttempt, type FSQueue, type FSState, type FSStep } from './state.ts';
import { demandRefusal } from './validation.ts';

export function enterApp(state: FSState, submission: SchedulerSubmission, leaf: FSQueue, master: Resource): FSApp {
  const app = new FSApp(submission, leaf, { resource: master, label: NO_LABEL }, 0);
  for (const queue of lineage(leaf)) queue.apps++;
  state.apps.set(submission.id, app);
  return app;
}

function admit(state: FSState, submission: SchedulerSubmission, leaf: FSQueue): FSApp {
  const { master } = submission;
  const size = master ? state.math.normalize(master.resource, maximumAllocationOf(state, leaf)) : state.math.step;
  return enterApp(state, submission, leaf, size);
}

/** As in Hadoop, this holds even while `yarn.acl.enable` is false. */
const passesSubmitAcl = (leaf: FSQueue, { user, groups }: Caller): boolean =>
  lineage(leaf).some(
    ({ config }) => allows(config.submitAcl, user, groups) || allows(config.administerAcl, user, groups),
  );

const aclRefusal = ({ user }: Caller, { config }: FSQueue): string =>
  `${user} may not submit to ${config.path}; see its <aclSubmitApps>`;

export function addApp(state: FSState, submission: SchedulerSubmission): FSApp | string {
  const placed = place(state, submission);
  if (typeof placed === 'string') return placed;
  const queue = provideLeaf(state, placed.path);
  const { master } = submission;
  const refusal = passesSubmitAcl(queue, submission)
    ? master && demandRefusal(state, queue, master.resource, master.label ?? defaultLabelOf({ submission, queue }))
    : aclRefusal(submission, queue);
  if (refusal) {
    pruneCreatedQueue(state, queue);
    return refusal;
  }
  return admit(state, submission, queue);
}

export function recoverApp(
  state: FSState,
  submission: SchedulerSubmission,
  placement: RecoveredApplication['placement'],
): FSApp | string {
  const placed = placement
    ? (leafRefusal(state, placement.queue) ?? { path: placement.queue })
    : place(state, submission);
  return typeof placed === 'string' ? placed : admit(state, submission, provideLeaf(state, placed.path));
}

export const userLimitOf = ({ config }: FSState, user: string): number =>
  (Object.hasOwn(config.maxParallelAppsByUser, user) ? config.maxParallelAppsByUser[user] : undefined) ??
  config.maxParallelAppsPerUser;

export const isUserFull = (state: FSState, user: string): boolean =>
  (state.runnableByUser.get(user) ?? 0) >= userLimitOf(state, user);

export const isQueueFull = ({ runnableApps, config }: FSQueue): boolean => runnableApps >= config.maxParallelApps;

export function countMaster(app: FSApp, sign: Sign): void {
  app.queue.usedByMasters = shifted(app.queue.usedByMasters, app.master.resource, sign);
}

/** Adds an attempt to the totals of its stage, or takes it out. */
export function countAttempt(state: FSState, { app, stage }: FSAttempt, sign: Sign): void {
  const { queue: leaf } = app;
  if (app.hasMaster) countMaster(app, sign);
  markChanged(state, app);
  state.revision++;
  if (stage === 'held') {
    state.held.toggle(app, sign > 0);
    return;
  }
  addTo(state.runnableByUser, app.submission.user, sign);
  leaf.runnable[sign > 0 ? 'add' : 'delete'](app);
  leaf.dividedAt = -1;
  for (const queue of lineage(leaf)) {
    queue.runnableApps += sign;
    if (queue.runnableApps !== (sign > 0 ? 1 : 0)) continue;
    queue.parent?.activeChildren[sign > 0 ? 'add' : 'delete'](queue);
    state.sharesRevision++;
  }
}

function startIfAllowed(state: FSState, { attempt, submission, queue }: FSApp): void {
  if (attempt?.stage !== 'held' || isUserFull(state, submission.user) || lineage(queue).some(isQueueFull)) return;
  countAttempt(state, attempt, -1);
  attempt.stage = 'active';
  countAttempt(state, attempt, 1);
}

/** Oldest first. */
export function startHeld(state: FSState): void {
  for (const app of [...state.held.items]) startIfAllowed(state, app);
}

export function attemptAdded(state: FSState, attempt: FSAttempt): void {
  // Its place in a list goes by its start.
  rerank(state);
  attempt.app.startedAt = attempt.startedAt;
  // Its master runs already, so no limit can keep it back.
  if (attempt.recovered) {
    attempt.stage = 'active';
    attempt.app.hasMaster = attempt.app.submission.master !== undefined;
  }
  countAttempt(state, attempt, 1);
  startIfAllowed(state, attempt.app);
}

export function countCopied(state: FSState, attempt: FSAttempt, sign: Sign): void {
  const { app } = attempt;
  // No AM limit here keeps an attempt from being active.
  if (attempt.stage === 'inactive') attempt.stage = 'active';
  if (sign > 0) Object.assign(app, { startedAt: attempt.startedAt, hasMaster: [...app.containers].some(isMaster) });
  countAttempt(state, attempt, sign);
}

export function removeAttempt(step: FSStep, attempt: FSAttempt): void {
  const { state } = step;
  const { app, stage } = attempt;
  countAttempt(state, attempt, -1);
  Object.assign(app, { hasMaster: false, starvation: undefined });
  endAttempt(step, attempt);
  if (stage === 'active') startHeld(state);
}

function leaveQueue(state: FSState, leaf: FSQueue): void {
  for (const queue of lineage(leaf)) queue.apps--;
  if (leaf.apps === 0) leaf.belowMinShareMs = undefined;
  pruneCreatedQueue(state, leaf);
}

export function appRemoved(state: FSState, app: FSApp): void {
  rerankApp(state, app, true);
  leaveQueue(state, app.queue);
}

/** As in Hadoop, a running application counts against its own move. */
function moveRefusal(state: FSState, app: FSApp, leaf: FSQueue): string | undefined {
  if (app.attempt?.stage !== 'active') return undefined;
  const { user } = app.submission;
  const full = lineage(leaf).find(isQueueFull)?.config.path ?? (isUserFull(state, user) && user);
  if (full) return `${full} is running as many applications as its <maxRunningApps> allows`;
  const before = lineage(app.queue);
  const over = lineage(leaf).find(
    (queue) => !before.includes(queue) && !state.math.fits(plus(queue.allocated, app.allocated), queue.maxShare),
  );
  return over && `${over.config.path} would pass its <maxResources>`;
}

export function moveApp(state: FSState, app: FSApp, name: string, caller: Caller | undefined): string | undefined {
  const { queue: from, attempt } = app;
  const leaf = state.queues.get(withRoot(name));
  if (!leaf || leaf.fair.isParent) return `there is no leaf queue "${name}", and a move creates none`;
  if (leaf === from) return undefined;
  rerank(state);
  const refusal = caller && !maySubmit(state, leaf, caller) ? aclRefusal(caller, leaf) : moveRefusal(state, app, leaf);
  if (refusal) return refusal;
  rerankApp(state, app, true);
  if (attempt) countAttempt(state, attempt, -1);
  transferApp(state, app, leaf);
  for (const queue of lineage(leaf)) queue.apps++;
  if (attempt) countAttempt(state, attempt, 1);
  markChanged(state, app);
  leaveQueue(state, from);
  startHeld(state);
}
