// Creates, steps and ends the rm-containers, and keeps the totals in step with them.

import type {
  RMContainerContext,
  RMContainerEnd,
  RMContainerEvent,
  RMContainerNews,
} from '../../machines/rm-container.ts';
import { rm } from '../../records/addresses.ts';
import { type Container, ExitStatus, type Locality } from '../../records/container.ts';
import { byId, type ContainerId } from '../../records/ids.ts';
import { minus } from '../../records/resource.ts';
import { consumeAsk, restoreAsk, setCount, tidyTable } from './asks.ts';
import {
  type App,
  type AskTable,
  type Attempt,
  type Node,
  type RMContainerSnapshot,
  SchedulerContainer,
  type StoppingContainer,
} from './model.ts';
import type { SchedulerState, Step } from './state.ts';
import { changeNode, countContainer } from './usage.ts';

export const RM_CONTAINER = 'rm-container';

export const recordOf = (container: SchedulerContainer): Container => container.actor.snapshot.context.container;
export const isMaster = (container: SchedulerContainer): boolean => container.actor.snapshot.context.master;
export const stateOf = (container: SchedulerContainer) => container.actor.snapshot.value;

/** A Set's order is not saved, so whatever sends messages about several containers goes by their ids. */
export const inOrder = (containers: Iterable<SchedulerContainer>): SchedulerContainer[] => [...containers].sort(byId);

const takeFrom = (containers: SchedulerContainer[], container: SchedulerContainer): void =>
  void containers.splice(containers.indexOf(container), 1);

export const tellContainer = ({ out }: Step, { actor }: SchedulerContainer, event: RMContainerEvent) =>
  out.stepChild(rm.scheduler, actor, event) as RMContainerNews[];

/** Every total follows from this, for a new rm-container and a restored one alike. `reservedFor` makes a reservation. */
export function enterContainer(
  state: SchedulerState,
  actor: SchedulerContainer['actor'],
  app: App,
  node: Node,
  reservedFor: AskTable | undefined,
): SchedulerContainer {
  const { container: record, increases } = actor.snapshot.context;
  const { id, resource, tags } = record;
  const usage = state.scheduler.usageOf(app.queue, node.partition);
  const container = new SchedulerContainer(id, resource, actor, app, usage, node, reservedFor, tags, increases);
  state.containers.set(id, container);
  app.containers.add(container);
  node.containers.push(container);
  reservedFor?.reservations.push(container);
  countContainer(state, container, 1);
  return container;
}

export function spawnContainer(
  { state, out, parts }: Step,
  input: RMContainerContext,
  app: App,
  node: Node,
  reservedFor?: AskTable,
): SchedulerContainer {
  const address = rm.container(input.container.id);
  const actor = out.spawnChild<RMContainerSnapshot>(address, RM_CONTAINER, parts.rmContainer, input);
  return enterContainer(state, actor, app, node, reservedFor);
}

function create(step: Step, table: AskTable, node: Node, locality: Locality, reservedFor?: AskTable) {
  const { attempt, resource, priority, allocationRequestId, master, placement, increases } = table;
  const id = attempt.containerId(++attempt.sequence);
  const { id: nodeId, host } = node.info;
  const container: Container = { id, nodeId, host, resource, priority, allocationRequestId, locality };
  const input: RMContainerContext = placement
    ? { container: placement.tags.length > 0 ? { ...container, tags: placement.tags } : container, master, increases }
    : { container, master };
  return spawnContainer(step, input, attempt.app, node, reservedFor);
}

/** Tells the AM service, once between two calls, that an AM has something to collect. */
export function notify({ out }: Step, attempt: Attempt): void {
  if (attempt.notified) return;
  attempt.notified = true;
  out.send(rm.amService, { type: 'ALLOCATION_READY', attemptId: attempt.id });
}

function start(step: Step, container: SchedulerContainer, table: AskTable, locality: Locality): void {
  tellContainer(step, container, { type: 'START', locality });
  container.consumed = consumeAsk(step, table, container.node, locality);
  table.attempt.uncollected.push(container);
  if (!table.master) notify(step, table.attempt);
}

export function allocate(step: Step, table: AskTable, node: Node, locality: Locality): void {
  start(step, create(step, table, node, locality), table, locality);
}

export function reserve(step: Step, table: AskTable, node: Node, locality: Locality): void {
  tellContainer(step, create(step, table, node, locality, table), { type: 'RESERVED' });
  table.renewals = 0;
  table.starved = table.reservations.length > table.count;
}

function unlistReservation(container: SchedulerContainer, table: AskTable): void {
  takeFrom(table.reservations, container);
  table.renewals = 0;
  table.starved &&= table.reservations.length > table.count;
  container.reservedFor = undefined;
}

/** Turns a reservation into a container on the same node. */
export function fulfil(step: Step, container: SchedulerContainer, table: AskTable, locality: Locality): void {
  countContainer(step.state, container, -1);
  unlistReservation(container, table);
  countContainer(step.state, container, 1);
  start(step, container, table, locality);
  // It has its id from when it was reserved.
  table.attempt.uncollected.sort(byId);
}

/** A container that is handed over has a limited time to launch. */
export function awaitLaunch(step: Step, container: SchedulerContainer): void {
  const { state, out } = step;
  tellContainer(step, container, { type: 'ACQUIRED' });
  container.consumed = undefined;
  container.deadline = out.now + state.config.containerExpiryMs;
  state.unlaunched++;
}

/** Hands the AM's own container to the attempt, or the other grants to the AM. */
export function acquire(step: Step, attempt: Attempt, { master }: { readonly master: boolean }): Container[] {
  const { uncollected } = attempt;
  const containers: Container[] = [];
  attempt.uncollected = [];
  for (const container of uncollected) {
    if (isMaster(container) !== master || container.increases) {
      attempt.uncollected.push(container);
      continue;
    }
    awaitLaunch(step, container);
    containers.push(recordOf(container));
  }
  return containers;
}

export function launch(step: Step, container: SchedulerContainer): void {
  tellContainer(step, container, { type: 'LAUNCHED' });
  container.deadline = undefined;
  step.state.unlaunched--;
}

export function addStopping(state: SchedulerState, node: Node, id: ContainerId, stopping: StoppingContainer): void {
  node.stopping.set(id, stopping);
  if (stopping.charged) changeNode(state, node, { free: minus(node.free, stopping.resource) });
}

/** It stops counting against its queue and application at once. Its node is freed too, unless the rm-container says to wait. */
export function endContainer(step: Step, container: SchedulerContainer, end: RMContainerEnd): void {
  const { state } = step;
  const { app, node, reservedFor } = container;
  if (container.resizing) dropIncrease(step, container);
  const stillRuns = stateOf(container) === 'RUNNING' && end.type !== 'FINISHED';
  const news = tellContainer(step, container, end);
  step.out.stopChild(container.actor);
  state.containers.delete(container.id);
  countContainer(state, container, -1);
  app.containers.delete(container);
  takeFrom(node.containers, container);
  if (container.consumed && app.attempt) takeFrom(app.attempt.uncollected, container);
  if (container.deadline !== undefined) state.unlaunched--;
  if (container.warning) state.warned.delete(container);
  if (reservedFor) unlistReservation(container, reservedFor);
  if (stillRuns) {
    const charged = news.some(({ type }) => type === 'SPACE_STILL_OCCUPIED');
    addStopping(state, node, container.id, { resource: container.resource, charged, late: container.late ?? false });
  }
  if (app.attempt && news.some(({ type }) => type === 'ASK_UNMET')) restoreAsk(step, app.attempt, container);
}

/** Ends a container by the ResourceManager's own decision. */
export function revoke(
  step: Step,
  container: SchedulerContainer,
  type: 'KILL' | 'RELEASED' | 'EXPIRE',
  diagnostics: string,
  exitStatus: number = ExitStatus.ABORTED,
): void {
  endContainer(step, container, { type, completion: { id: container.id, exitStatus, diagnostics } });
}

/** Ends a grant that nobody has collected, and does not ask for it again. */
export function discard(step: Step, container: SchedulerContainer): void {
  container.consumed = [];
  revoke(step, container, 'KILL', 'Container no longer required.');
}

/** Calls off an increase that has not been collected: its ask, its reservation and its grant. */
export function dropIncrease(step: Step, { id, app: { attempt } }: SchedulerContainer): void {
  for (const granted of attempt?.uncollected.filter(({ increases }) => increases === id) ?? []) discard(step, granted);
  const table = attempt?.tables.get(id);
  if (!table) return;
  setCount(step, table, 0);
  tidyTable(table);
}

export function unreserve(step: Step, container: SchedulerContainer): void {
  revoke(step, container, 'RELEASED', 'Container reservation no longer required.');
}

/** Gives up a reservation whose ask is not changing at the same time. */
export function abandon(step: Step, container: SchedulerContainer, table: AskTable): void {
  unreserve(step, container);
  tidyTable(table);
}

export function preempt(step: Step, container: SchedulerContainer): void {
  revoke(step, container, 'KILL', 'Container preempted by scheduler', ExitStatus.PREEMPTED);
}
