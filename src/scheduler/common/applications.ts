import { type AttemptId, applicationOfAttempt, attemptOfContainer } from '../../records/ids.ts';
import { NO_LABEL } from '../../records/queue-config.ts';
import type { Allocation, AskChanges, AttemptTerms } from '../../records/scheduler-messages.ts';
import type { Sign } from './arithmetic.ts';
import { listTable, MASTER_KEY, setCount, setDemand, tableFor, updateAsks } from './asks.ts';
import { acquire, inOrder, isMaster, recordOf, revoke, stateOf } from './containers.ts';
import { type App, Attempt, type Queue } from './model.ts';
import { maximumAllocationFor } from './queues.ts';
import { RELEASED } from './recovery.ts';
import { applyUpdates, collectUpdates } from './resizing.ts';
import type { SchedulerState, Step } from './state.ts';
import { countContainer, partitionFor } from './usage.ts';

const APPLICATION_ENDED = 'Container of a completed application';

/** The attempt, if it is its application's current one. */
export function findAttempt(state: SchedulerState, id: AttemptId): Attempt | undefined {
  const attempt = state.apps.get(applicationOfAttempt(id))?.attempt;
  return attempt?.id === id ? attempt : undefined;
}

export function addAttempt(step: Step, app: App, id: AttemptId): void {
  const { state } = step;
  app.attempt = new Attempt(id, app, step.out.now, state.epoch);
  state.scheduler.attemptAdded(state, app.attempt);
  if (!app.submission.master) return;
  setDemand(step, tableFor(state, app.attempt, MASTER_KEY), { ...app.master, count: 1, relaxLocality: true });
}

/** Ends the asks of an attempt, and those of its containers that the next does not inherit. */
export function endAttempt(step: Step, attempt: Attempt): void {
  const { app } = attempt;
  const { keepContainers } = app.submission;
  // Without an attempt, the grants that nobody collected restore no ask as they end.
  attempt.stage = 'held';
  app.attempt = undefined;
  for (const container of inOrder(app.containers)) {
    const isKept = keepContainers && stateOf(container) === 'RUNNING' && !isMaster(container);
    if (!isKept) revoke(step, container, 'KILL', APPLICATION_ENDED);
  }
  for (const table of [...attempt.asking.items]) setCount(step, table, 0);
  if (!keepContainers) app.blacklist.clear();
}

export function removeApp(step: Step, app: App): void {
  const { state } = step;
  if (app.attempt) state.scheduler.removeAttempt(step, app.attempt);
  for (const container of inOrder(app.containers)) revoke(step, container, 'KILL', APPLICATION_ENDED);
  state.apps.delete(app.submission.id);
  state.scheduler.appRemoved(state, app);
}

/** Takes all that an application holds and asks for out of its queue's totals, and adds it to another's. */
export function transferApp(state: SchedulerState, app: App, leaf: Queue, meanwhile?: () => void): void {
  const asking = [...(app.attempt?.asking.items ?? [])];
  function countAll(sign: Sign): void {
    for (const container of app.containers) countContainer(state, container, sign);
    for (const table of asking) listTable(state, table, sign);
  }
  countAll(-1);
  meanwhile?.();
  app.queue = leaf;
  for (const each of [...app.containers, ...(app.attempt?.tables.values() ?? [])]) {
    each.usage = state.scheduler.usageOf(leaf, each.usage.partition);
  }
  countAll(1);
}

export function termsOf(state: SchedulerState, { id, app }: Attempt): AttemptTerms {
  return {
    queue: app.queue.config.path,
    bounds: { minimum: state.math.step, maximum: maximumAllocationFor(state, app) },
    inherited: inOrder(app.containers)
      .filter((container) => attemptOfContainer(container.id) !== id)
      .map(recordOf),
  };
}

/** Applies an AM's changes, which are valid. */
export function applyChanges(step: Step, attempt: Attempt, { asks, releases, blacklist }: AskChanges): void {
  const { state } = step;
  const { app } = attempt;
  for (const id of releases) {
    const container = state.containers.get(id);
    const wasHandedOut = container?.app === app && !container.reservedFor && !container.consumed;
    if (wasHandedOut) revoke(step, container, 'RELEASED', RELEASED);
    else if (!container) step.parts.releaseUnrecovered(step, app, id);
  }
  if (asks.length > 0) updateAsks(step, attempt, asks, maximumAllocationFor(state, app));
  if (!blacklist) return;
  for (const place of blacklist.add) app.blacklist.add(place);
  for (const place of blacklist.remove) app.blacklist.delete(place);
  state.revision++;
}

/** Takes an AM's requests to resize, and hands it its new grants, sizes and preemption warnings. */
export function collect(step: Step, attempt: Attempt, { updates }: AskChanges): Allocation {
  const { state } = step;
  const { app } = attempt;
  const updateErrors = updates && applyUpdates(step, attempt, updates);
  const granted = acquire(step, attempt, { master: false });
  const updated = attempt.decreased || attempt.uncollected.length > 0 ? collectUpdates(step, attempt) : undefined;
  // A warning always notifies, so most calls need not look for one.
  const warned = attempt.notified
    ? [...state.warned].filter((container) => container.app === app && !container.warning?.told)
    : [];
  for (const { warning } of warned) if (warning) warning.told = true;
  attempt.notified = false;
  const { defaultLabel } = app.queue.config;
  const allocation = {
    granted,
    headroom: state.scheduler.headroomOf(state, app),
    clusterNodes: (defaultLabel === NO_LABEL ? state : partitionFor(state, defaultLabel)).nodes.size,
    applicationPriority: app.priority,
    preempting: inOrder(warned).map(({ id }) => id),
  };
  return updated?.length || updateErrors?.length ? { ...allocation, updated, updateErrors } : allocation;
}
