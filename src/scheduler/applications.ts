import { type AttemptId, applicationOfAttempt, attemptOfContainer, containerIdsOf } from '../records/ids.ts';
import { NO_LABEL } from '../records/queue-config.ts';
import { NO_RESOURCE } from '../records/resource.ts';
import type { Allocation, AskChanges, AttemptTerms } from '../records/scheduler-messages.ts';
import { activate, activateAll, bookStage, unhold, unholdAll } from './activation.ts';
import type { Admission } from './admission.ts';
import { cancelAsks, listTable, MASTER_KEY, setDemand, tableFor, updateAsks } from './asks.ts';
import { book, rerank, type Sign, setCompeting } from './books.ts';
import { ClaimList } from './claim-list.ts';
import { acquire, containerOf, inOrder, isMaster, phaseOf, revoke } from './claims.ts';
import { headroomOf, noteOverdraft, usersSharingMasters } from './limits.ts';
import { byServiceOrder } from './ordering.ts';
import { accountOf, lineage, partitionFor, pruneCreatedQueue } from './queues.ts';
import { SortedList } from './sorted-list.ts';
import type { App, Attempt, Claim, Queue, SchedulerState, Step, User } from './state.ts';
import { maximumAllocationOf } from './validation.ts';

const APPLICATION_ENDED = 'Container of a completed application';

/** The attempt, if it is its application's current one. */
export function findAttempt(state: SchedulerState, id: AttemptId): Attempt | undefined {
  const attempt = state.apps.get(applicationOfAttempt(id))?.attempt;
  return attempt?.id === id ? attempt : undefined;
}

/** Counts one more application of this user in a leaf. */
function joinQueue(queue: Queue, name: string): User {
  const { userWeights } = queue.config;
  const weight = Object.hasOwn(userWeights, name) ? (userWeights[name] ?? 1) : 1;
  const user = queue.users.get(name) ?? { name, weight, apps: 0, inactiveApps: 0, activeApps: 0, competingApps: 0 };
  queue.users.set(name, user);
  user.apps++;
  for (const each of lineage(queue)) each.apps++;
  return user;
}

function leaveQueue(state: SchedulerState, queue: Queue, user: User): void {
  for (const each of lineage(queue)) each.apps--;
  if (--user.apps === 0) {
    queue.users.delete(user.name);
    for (const account of queue.accounts.values()) account.usage.delete(user);
  }
  pruneCreatedQueue(state, queue);
}

export function enterApp(state: SchedulerState, { submission, queue, master, priority }: Admission): App {
  const app: App = {
    submission,
    queue,
    user: joinQueue(queue, submission.user),
    master,
    priority,
    attempt: undefined,
    blacklist: new Set(),
    claims: new ClaimList(),
    allocated: NO_RESOURCE,
    reserved: NO_RESOURCE,
    magnitude: 0,
  };
  state.apps.set(submission.id, app);
  return app;
}

export function enterAttempt(
  state: SchedulerState,
  app: App,
  { id, stage, startedAt }: Pick<Attempt, 'id' | 'stage' | 'startedAt'>,
): Attempt {
  app.attempt = {
    id,
    startedAt,
    app,
    stage,
    competes: false,
    sequence: 0,
    containerId: containerIdsOf(id),
    tables: new Map(),
    asking: new SortedList(byServiceOrder),
    askingIn: new Map(),
    uncollected: [],
    notified: false,
  };
  bookStage(state, app.attempt, 1);
  return app.attempt;
}

export function addAttempt(step: Step, app: App, id: AttemptId): void {
  const { state } = step;
  const attempt = enterAttempt(state, app, { id, stage: 'held', startedAt: step.out.now });
  unhold(state, app);
  if (!app.submission.master) return;
  setDemand(step, tableFor(state, attempt, MASTER_KEY), { ...app.master, count: 1, relaxLocality: true });
}

export function removeAttempt(step: Step, attempt: Attempt): void {
  const { state } = step;
  const { app } = attempt;
  const isKept = (claim: Claim) => app.submission.keepContainers && phaseOf(claim) === 'RUNNING' && !isMaster(claim);
  // As in Hadoop, the AM limit is still divided among the users who shared it before this step.
  const users = usersSharingMasters(app.queue);
  // Without an attempt, the grants that nobody collected restore no ask as they end.
  bookStage(state, attempt, -1);
  attempt.stage = 'held';
  app.attempt = undefined;
  for (const claim of inOrder(app.claims)) if (!isKept(claim)) revoke(step, claim, 'KILL', APPLICATION_ENDED);
  cancelAsks(step, attempt);
  if (!app.submission.keepContainers) app.blacklist.clear();
  for (const account of app.queue.accounts.values()) activate(state, account, users);
  unholdAll(state);
}

export function removeApp(step: Step, app: App): void {
  const { state } = step;
  if (app.attempt) removeAttempt(step, app.attempt);
  for (const claim of inOrder(app.claims)) revoke(step, claim, 'KILL', APPLICATION_ENDED);
  state.apps.delete(app.submission.id);
  leaveQueue(state, app.queue, app.user);
}

/** Takes an application, with all that it holds and asks for, out of its queue's books and enters it in another's. */
export function moveApp(state: SchedulerState, app: App, leaf: Queue): void {
  const { queue, user, attempt } = app;
  const asking = [...(attempt?.asking.items ?? [])];
  const competes = attempt?.competes ?? false;
  function bookAll(sign: Sign): void {
    for (const claim of app.claims) book(state, claim, sign);
    for (const table of asking) listTable(table, sign);
    if (!attempt) return;
    bookStage(state, attempt, sign);
    setCompeting(attempt, competes && sign > 0);
  }
  bookAll(-1);
  app.queue = leaf;
  app.user = joinQueue(leaf, user.name);
  for (const each of [...app.claims, ...(attempt?.tables.values() ?? [])]) {
    each.account = accountOf(leaf, each.account.partition);
  }
  bookAll(1);
  rerank(app);
  leaveQueue(state, queue, user);
  noteOverdraft(state);
  unholdAll(state);
  activateAll(state);
}

export function setPriority(state: SchedulerState, app: App, priority: number): void {
  if (app.attempt) bookStage(state, app.attempt, -1);
  app.priority = priority;
  if (app.attempt) bookStage(state, app.attempt, 1);
}

export function termsOf(state: SchedulerState, { id, app }: Attempt): AttemptTerms {
  return {
    queue: app.queue.config.path,
    bounds: { minimum: state.math.step, maximum: maximumAllocationOf(state, app.queue) },
    inherited: inOrder(app.claims)
      .filter((claim) => attemptOfContainer(claim.id) !== id)
      .map(containerOf),
  };
}

/** Applies an AM's changes, which are valid. */
export function applyChanges(step: Step, attempt: Attempt, { asks, releases, blacklist }: AskChanges): void {
  const { state } = step;
  const { app } = attempt;
  for (const id of releases) {
    const claim = state.claims.get(id);
    const wasHandedOut = claim?.app === app && !claim.reservedFor && !claim.consumed;
    if (wasHandedOut) revoke(step, claim, 'RELEASED', 'Container released by application');
  }
  if (asks.length > 0) updateAsks(step, attempt, asks, maximumAllocationOf(state, app.queue));
  if (!blacklist) return;
  for (const place of blacklist.add) app.blacklist.add(place);
  for (const place of blacklist.remove) app.blacklist.delete(place);
  state.revision++;
}

/** Hands an AM its new grants and preemption warnings. */
export function collect(step: Step, attempt: Attempt): Allocation {
  const { state } = step;
  const { app } = attempt;
  const granted = acquire(step, attempt, { master: false });
  // A warning always notifies, so most calls need not look for one.
  const warned = attempt.notified ? [...state.warned].filter((claim) => claim.app === app && !claim.warning?.told) : [];
  for (const { warning } of warned) if (warning) warning.told = true;
  attempt.notified = false;
  const { defaultLabel } = app.queue.config;
  return {
    granted,
    headroom: headroomOf(state, app),
    clusterNodes: (defaultLabel === NO_LABEL ? state : partitionFor(state, defaultLabel)).nodes.size,
    applicationPriority: app.priority,
    preempting: inOrder(warned).map(({ id }) => id),
  };
}
