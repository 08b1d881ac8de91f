// The facts from which the whole service can be rebuilt. Restoring enters them through the code that entered them first.
import type { AnyActorLogic } from 'xstate';
import { rm } from '../../records/addresses.ts';
import { applicationOfContainer } from '../../records/ids.ts';
import { RunningActor } from '../../runtime/running-actor.ts';
import { keyOf, listTable, nameOf, tableFor } from './asks.ts';
import { addStopping, enterContainer, inOrder, RM_CONTAINER } from './containers.ts';
import { type App, Attempt, bySubmission, type RMContainerSnapshot } from './model.ts';
import { enterNode, nodesInOrder } from './nodes.ts';
import type { SchedulerState } from './state.ts';
import { partitionFor } from './usage.ts';

function saveAttempt({ id, startedAt, stage, competes, sequence, notified, decreased, recovered, tables }: Attempt) {
  const saved = [...tables].map(
    ([name, { attempt, usage, reservations, ...table }]) => [name, { ...table, label: usage.partition.label }] as const,
  );
  return { id, startedAt, stage, competes, sequence, notified, decreased, recovered, tables: new Map(saved) };
}

/**
 * Version 1 of the format fixes these names, `leftovers` and `claims` among them. The result shares Maps and Sets with
 * the state, so it must be copied or used before the next step.
 */
export function saveScheduler(state: SchedulerState) {
  const { config, eager, timeline, epoch, recovery, absentNodes, timersSet } = state;
  return {
    config,
    eager,
    timeline,
    epoch,
    recovery,
    nodes: nodesInOrder(state).map(({ info, draining, stopping }) => ({ info, draining, leftovers: stopping })),
    absentNodes,
    apps: [...state.apps.values()]
      .sort(bySubmission)
      .map(({ submission, master, priority, queue, blacklist, attempt }) => ({
        submission,
        blacklist,
        master,
        priority,
        queue: queue.config.path,
        attempt: attempt && saveAttempt(attempt),
      })),
    claims: inOrder(state.containers.values()).map(({ id, actor, consumed, deadline, warning, resizing, late }) => ({
      id,
      actor: actor.save(),
      consumed,
      deadline,
      warning,
      resizing,
      late,
    })),
    timersSet,
  };
}

type Saved = ReturnType<typeof saveScheduler>;

export function known<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw new Error(`The saved scheduler refers to ${name}, which it does not hold.`);
  return value;
}

function restoreContainer(state: SchedulerState, saved: Saved['claims'][number], logic: AnyActorLogic): void {
  const { id, consumed, deadline, warning, resizing, late } = saved;
  const actor = new RunningActor<RMContainerSnapshot>(rm.container(id), RM_CONTAINER, logic, { saved: saved.actor });
  const { context, value } = actor.snapshot;
  const { nodeId } = context.container;
  const app = known(state.apps.get(applicationOfContainer(id)), `the application of ${id}`);
  const node = known(state.nodes.get(nodeId), nodeId);
  const table = value === 'RESERVED' ? app.attempt?.tables.get(nameOf(keyOf(context))) : undefined;
  const container = Object.assign(enterContainer(state, actor, app, node, table), {
    consumed,
    deadline,
    warning,
    resizing,
    late,
  });
  if (consumed) app.attempt?.uncollected.push(container);
  if (deadline !== undefined) state.unlaunched++;
  if (warning) state.warned.add(container);
}

/** Gives an application, which the scheduler has entered again, its blacklist, its attempt and its asks. */
export function restoreApp(state: SchedulerState, app: App, savedApp: Saved['apps'][number]): void {
  const { blacklist, attempt: saved } = savedApp;
  for (const place of blacklist) app.blacklist.add(place);
  if (!saved) return;
  const { id, startedAt, stage, sequence, notified, decreased, recovered } = saved;
  app.attempt = Object.assign(new Attempt(id, app, startedAt, state.epoch), {
    stage,
    sequence,
    notified,
    decreased,
    recovered,
  });
  for (const { label, ...facts } of saved.tables.values()) {
    const usage = state.scheduler.usageOf(app.queue, partitionFor(state, label));
    const table = Object.assign(tableFor(state, app.attempt, facts), facts, { usage });
    if (table.placement) app.attempt.usesPlacement = true;
    if (table.count > 0) listTable(state, table, 1);
  }
}

/** Call it once the applications are back. */
export function restoreNodesAndContainers(state: SchedulerState, saved: Saved, logic: AnyActorLogic): void {
  for (const { info, draining, leftovers } of saved.nodes) {
    const node = enterNode(state, info, draining);
    for (const [id, stopping] of leftovers) addStopping(state, node, id, stopping);
  }
  for (const [id, diagnostics] of saved.absentNodes) state.absentNodes.set(id, diagnostics);
  for (const container of saved.claims) restoreContainer(state, container, logic);
  state.recovery = saved.recovery;
  for (const name of saved.timersSet) state.timersSet.add(name);
}
