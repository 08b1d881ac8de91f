import type { Caller } from '../../records/scheduler-messages.ts';
import { endAttempt, transferApp } from '../common/applications.ts';
import type { Sign } from '../common/arithmetic.ts';
import { lineage } from '../common/queues.ts';
import { activate, countStage, limitsChanged, unholdAll } from './activation.ts';
import { type Admission, moveTarget, priorityFor } from './admission.ts';
import { noteOverMaximum, usersSharingMasters } from './limits.ts';
import { pruneCreatedQueue } from './queues.ts';
import { CSApp, type CSAttempt, type CSQueue, type CSState, type CSStep, type User } from './state.ts';
import { rerank, setCompeting } from './usage.ts';

/** Counts one more application of this user in a leaf. */
function joinQueue(queue: CSQueue, name: string): User {
  const { userWeights } = queue.config;
  const weight = Object.hasOwn(userWeights, name) ? (userWeights[name] ?? 1) : 1;
  const user = queue.users.get(name) ?? { name, weight, apps: 0, inactiveApps: 0, activeApps: 0, competingApps: 0 };
  queue.users.set(name, user);
  user.apps++;
  for (const each of lineage(queue)) each.apps++;
  return user;
}

export function leaveQueue(state: CSState, { queue, user }: Pick<CSApp, 'queue' | 'user'>): void {
  for (const each of lineage(queue)) each.apps--;
  if (--user.apps === 0) {
    queue.users.delete(user.name);
    for (const usage of queue.usages.values()) usage.byUser.delete(user);
  }
  pruneCreatedQueue(state, queue);
}

export function enterApp(state: CSState, { submission, queue, master, priority }: Admission): CSApp {
  const app = new CSApp(joinQueue(queue, submission.user), submission, queue, master, priority);
  state.apps.set(submission.id, app);
  return app;
}

export function removeAttempt(step: CSStep, attempt: CSAttempt): void {
  const { state } = step;
  const { queue } = attempt.app;
  // As in Hadoop, the AM limit is still divided among the users who shared it before this step.
  const users = usersSharingMasters(queue);
  countStage(state, attempt, -1);
  endAttempt(step, attempt);
  for (const usage of queue.usages.values()) activate(state, usage, users);
  unholdAll(state);
}

export function moveApp(state: CSState, app: CSApp, name: string, caller: Caller | undefined): string | undefined {
  const leaf = moveTarget(state, app, name, caller);
  if (typeof leaf === 'string') return leaf;
  const { queue, user, attempt } = app;
  const competes = attempt?.competes ?? false;
  function countAttempt(sign: Sign): void {
    if (!attempt) return;
    countStage(state, attempt, sign);
    setCompeting(attempt, competes && sign > 0);
  }
  transferApp(state, app, leaf, () => {
    countAttempt(-1);
    app.user = joinQueue(leaf, user.name);
  });
  countAttempt(1);
  rerank(app);
  leaveQueue(state, { queue, user });
  noteOverMaximum(state);
  limitsChanged(state);
}

export function setPriority(state: CSState, app: CSApp, asked: number, caller: Caller | undefined): string | undefined {
  const priority = priorityFor(state, app.queue, asked, caller);
  if (typeof priority === 'string') return priority;
  if (app.attempt) countStage(state, app.attempt, -1);
  app.priority = priority;
  if (app.attempt) countStage(state, app.attempt, 1);
}
