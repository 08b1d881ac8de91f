// An attempt gets containers only once it has passed `max-parallel-apps` and then the AM limits.
import { plus, type Resource } from '../records/resource.ts';
import { listAsker, type Sign, setCompeting, shifted, usageOf } from './books.ts';
import { addTo } from './counts.ts';
import { masterLimit, userMasterLimit, usersSharingMasters } from './limits.ts';
import type { Obstacle } from './obstacles.ts';
import { accountOf, lineage, measure, partitionFor } from './queues.ts';
import type { Account, App, Attempt, SchedulerState } from './state.ts';

export const masterAccount = (state: SchedulerState, app: App): Account =>
  accountOf(app.queue, partitionFor(state, app.master.label));

/** Enters an attempt in the lists and totals of its stage, or takes it out. */
export function bookStage(state: SchedulerState, attempt: Attempt, sign: Sign): void {
  const { app, stage } = attempt;
  const { user, queue, master } = app;
  const account = masterAccount(state, app);
  const list = { held: state.held, inactive: account.inactive, active: queue.active }[stage];
  if (sign > 0) list.add(app);
  else list.delete(app);
  state.revision++;
  if (stage === 'held') return;
  addTo(state.runnableByUser, user.name, sign);
  for (const each of lineage(queue)) each.runnableApps += sign;
  if (stage === 'inactive') {
    user.inactiveApps += sign;
    if (account.inactive.size > 0) state.activating.add(account);
    else state.activating.delete(account);
    return;
  }
  user.activeApps += sign;
  const usage = usageOf(account, user);
  usage.usedByMasters = shifted(usage.usedByMasters, master.resource, sign);
  account.usedByMasters = shifted(account.usedByMasters, master.resource, sign);
  for (const asked of attempt.askingIn.keys()) listAsker(asked, app, sign);
}

function moveTo(state: SchedulerState, attempt: Attempt, stage: Attempt['stage']): void {
  bookStage(state, attempt, -1);
  attempt.stage = stage;
  bookStage(state, attempt, 1);
}

export function parallelObstacle({ config, runnableByUser }: SchedulerState, app: App): Obstacle | undefined {
  const { name } = app.user;
  const own = Object.hasOwn(config.maxParallelAppsByUser, name) ? config.maxParallelAppsByUser[name] : undefined;
  const limit = own ?? config.maxParallelAppsPerUser;
  if ((runnableByUser.get(name) ?? 0) >= limit) return { kind: 'parallel-apps', limit };
  const queue = lineage(app.queue).find((each) => each.runnableApps >= each.config.maxParallelApps);
  return queue && { kind: 'parallel-apps', queue, limit: queue.config.maxParallelApps };
}

/** `users` is how many share the leaf's AM limit. A leaf's first application starts whatever its size. */
export function masterObstacle(state: SchedulerState, app: App, users: number): Obstacle | undefined {
  const { math } = state;
  if (!math.isSome(state.total)) return { kind: 'empty-cluster' };
  const account = masterAccount(state, app);
  if (!math.isSome(account.usedByMasters)) return undefined;
  measure(state, account.partition);
  const over = (kind: 'am-limit' | 'user-am-limit', limit: Resource, used: Resource): Obstacle | undefined =>
    math.fits(plus(used, app.master.resource), limit) ? undefined : { kind, account, limit, used };
  const ofQueue = masterLimit(state, account);
  const ofUser = math.lesser(userMasterLimit(state, account, app.user, users), ofQueue, state.total);
  return (
    over('am-limit', ofQueue, account.usedByMasters) ??
    over('user-am-limit', ofUser, usageOf(account, app.user).usedByMasters)
  );
}

/** Starts those of an account's applications that the AM limits allow. One that does not fit blocks no other. */
export function activate(state: SchedulerState, account: Account, users = usersSharingMasters(account.queue)): void {
  const { math } = state;
  const waiting = account.inactive.items;
  for (let place = 0; place < waiting.length; ) {
    const app = waiting[place] as App;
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

export function activateAll(state: SchedulerState): void {
  for (const account of state.activating) activate(state, account);
}

/** Lets a held attempt through to the AM limits, if `max-parallel-apps` allows. */
export function unhold(state: SchedulerState, app: App): void {
  if (!app.attempt || parallelObstacle(state, app)) return;
  // As in Hadoop, the newcomer is not yet one of the users who share the limit.
  const users = usersSharingMasters(app.queue);
  moveTo(state, app.attempt, 'inactive');
  activate(state, masterAccount(state, app), users);
}

export function unholdAll(state: SchedulerState): void {
  for (const app of [...state.held.items]) unhold(state, app);
}
