// An attempt gets containers only once it has passed `max-parallel-apps` and then the AM limits.

import { plus, type Resource } from '../../records/resource.ts';
import { addTo, type Sign, shifted } from '../common/arithmetic.ts';
import { lineage } from '../common/queues.ts';
import { partitionFor } from '../common/usage.ts';
import { masterLimit, userMasterLimit, usersSharingMasters } from './limits.ts';
import type { Obstacle } from './obstacles.ts';
import { measure, usageOf } from './queues.ts';
import type { CSApp, CSAttempt, CSQueueUsage, CSState } from './state.ts';
import { listAskingApp, setCompeting, userUsage } from './usage.ts';

export const masterUsage = (state: CSState, app: CSApp): CSQueueUsage =>
  usageOf(app.queue, partitionFor(state, app.master.label));

/** Enters an attempt in the lists and totals of its stage, or takes it out. */
export function countStage(state: CSState, attempt: CSAttempt, sign: Sign): void {
  const { app, stage } = attempt;
  const { user, queue, master } = app;
  const usage = masterUsage(state, app);
  const list = { held: state.held, inactive: usage.inactive, active: queue.active }[stage];
  list.toggle(app, sign > 0);
  state.revision++;
  if (stage === 'held') return;
  addTo(state.runnableByUser, user.name, sign);
  for (const each of lineage(queue)) each.runnableApps += sign;
  if (stage === 'inactive') {
    user.inactiveApps += sign;
    if (usage.inactive.size > 0) state.activating.add(usage);
    else state.activating.delete(usage);
    return;
  }
  user.activeApps += sign;
  const ofUser = userUsage(usage, user);
  ofUser.usedByMasters = shifted(ofUser.usedByMasters, master.resource, sign);
  usage.usedByMasters = shifted(usage.usedByMasters, master.resource, sign);
  for (const asked of attempt.askingIn.keys()) listAskingApp(asked, app, sign);
}

function moveTo(state: CSState, attempt: CSAttempt, stage: CSAttempt['stage']): void {
  countStage(state, attempt, -1);
  attempt.stage = stage;
  countStage(state, attempt, 1);
}

export function parallelObstacle({ config, runnableByUser }: CSState, app: CSApp): Obstacle | undefined {
  const { name } = app.user;
  const own = Object.hasOwn(config.maxParallelAppsByUser, name) ? config.maxParallelAppsByUser[name] : undefined;
  const limit = own ?? config.maxParallelAppsPerUser;
  if ((runnableByUser.get(name) ?? 0) >= limit) return { kind: 'parallel-apps', limit };
  const queue = lineage(app.queue).find((each) => each.runnableApps >= each.config.maxParallelApps);
  return queue && { kind: 'parallel-apps', queue, limit: queue.config.maxParallelApps };
}

/** `users` is how many share the leaf's AM limit. A leaf's first application starts whatever its size. */
export function masterObstacle(state: CSState, app: CSApp, users: number): Obstacle | undefined {
  const { math } = state;
  if (!math.isSome(state.total)) return { kind: 'empty-cluster' };
  const usage = masterUsage(state, app);
  if (!math.isSome(usage.usedByMasters)) return undefined;
  measure(state, usage.partition);
  const over = (kind: 'am-limit' | 'user-am-limit', limit: Resource, used: Resource): Obstacle | undefined =>
    math.fits(plus(used, app.master.resource), limit) ? undefined : { kind, usage, limit, used };
  const ofQueue = masterLimit(state, usage);
  const ofUser = math.lesser(userMasterLimit(state, usage, app.user, users), ofQueue, state.total);
  return (
    over('am-limit', ofQueue, usage.usedByMasters) ??
    over('user-am-limit', ofUser, userUsage(usage, app.user).usedByMasters)
  );
}

/** Starts those of a queue's applications that the AM limits allow. One that does not fit blocks no other. */
export function activate(state: CSState, usage: CSQueueUsage, users = usersSharingMasters(usage.queue)): void {
  const { math } = state;
  const waiting = usage.inactive.items;
  for (let place = 0; place < waiting.length; ) {
    const app = waiting[place] as CSApp;
    const obstacle = masterObstacle(state, app, users);
    if (obstacle?.kind === 'empty-cluster') return;
    if (obstacle?.kind === 'am-limit' && !math.fits(plus(obstacle.used, math.step), obstacle.limit)) return;
    if (obstacle || !app.attempt) {
      place++;
      continue;
    }
    moveTo(state, app.attempt, 'active');
    // Hadoop counts a user at the moment of asking, and so overlooks the ask for an AM that had to wait.
    if (app.attempt.asking.size > 0 && (state.eager || !app.submission.master)) setCompeting(app.attempt, true);
  }
}

export function activateAll(state: CSState): void {
  for (const usage of state.activating) activate(state, usage);
}

/** Lets a held attempt through to the AM limits, if `max-parallel-apps` allows. */
export function unhold(state: CSState, app: CSApp): void {
  if (!app.attempt || parallelObstacle(state, app)) return;
  // As in Hadoop, the newcomer is not yet one of the users who share the limit.
  const users = usersSharingMasters(app.queue);
  moveTo(state, app.attempt, 'inactive');
  activate(state, masterUsage(state, app), users);
}

export function limitsChanged(state: CSState): void {
  unholdAll(state);
  activateAll(state);
}

export function unholdAll(state: CSState): void {
  for (const app of [...state.held.items]) unhold(state, app);
}
