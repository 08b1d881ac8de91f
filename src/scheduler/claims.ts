// Creates, steps and ends the rm-containers, and keeps the books in step with them.
import type {
  RMContainerContext,
  RMContainerEnd,
  RMContainerEvent,
  RMContainerNews,
} from '../machines/rm-container.ts';
import { rm } from '../records/addresses.ts';
import { type Container, ExitStatus, type Locality } from '../records/container.ts';
import type { ContainerId } from '../records/ids.ts';
import { minus } from '../records/resource.ts';
import { consumeAsk, restoreAsk, tidyTable } from './asks.ts';
import { book, changeNode } from './books.ts';
import { byId } from './ordering.ts';
import { accountOf } from './queues.ts';
import type { App, AskTable, Attempt, Claim, Leftover, Node, SchedulerState, Step } from './state.ts';

export const RM_CONTAINER = 'rm-container';

export const containerOf = (claim: Claim): Container => claim.actor.snapshot.context.container;
export const isMaster = (claim: Claim): boolean => claim.actor.snapshot.context.master;
export const phaseOf = (claim: Claim) => claim.actor.snapshot.value;

/** A Set's order is not saved, so whatever sends messages about several claims goes by their ids. */
export const inOrder = (claims: Iterable<Claim>): Claim[] => [...claims].sort(byId);

const takeFrom = (claims: Claim[], claim: Claim): void => void claims.splice(claims.indexOf(claim), 1);

export const tellClaim = ({ out }: Step, claim: Claim, event: RMContainerEvent): RMContainerNews[] =>
  out.stepChild(rm.scheduler, claim.actor, event) as RMContainerNews[];

/** Enters an rm-container in the books. With `reservedFor`, as a reservation. */
export function enterClaim(
  state: SchedulerState,
  actor: Claim['actor'],
  app: App,
  node: Node,
  reservedFor: AskTable | undefined,
): Claim {
  const { id, resource } = actor.snapshot.context.container;
  const claim: Claim = {
    id,
    actor,
    app,
    account: accountOf(app.queue, node.partition),
    node,
    resource,
    reservedFor,
    consumed: undefined,
    deadline: undefined,
    warning: undefined,
    older: undefined,
    newer: undefined,
  };
  state.claims.set(id, claim);
  app.claims.add(claim);
  node.claims.push(claim);
  reservedFor?.reservations.push(claim);
  book(state, claim, 1);
  return claim;
}

function spawnContainer({ out, parts }: Step, table: AskTable, node: Node, locality: Locality): Claim['actor'] {
  const { attempt, resource, priority, allocationRequestId, master } = table;
  const id = attempt.containerId(++attempt.sequence);
  const { id: nodeId, host } = node.info;
  const input: RMContainerContext = {
    container: { id, nodeId, host, resource, priority, allocationRequestId, locality },
    master,
  };
  return out.spawnChild(rm.container(id), RM_CONTAINER, parts.rmContainer, input);
}

/** Tells the AM service, once between two calls, that an AM has something to collect. */
export function notify({ out }: Step, attempt: Attempt): void {
  if (attempt.notified) return;
  attempt.notified = true;
  out.send(rm.amService, { type: 'ALLOCATION_READY', attemptId: attempt.id });
}

function start(step: Step, claim: Claim, table: AskTable, locality: Locality): void {
  tellClaim(step, claim, { type: 'START', locality });
  claim.consumed = consumeAsk(step, table, claim.node, locality);
  table.attempt.uncollected.push(claim);
  if (!table.master) notify(step, table.attempt);
}

export function allocate(step: Step, table: AskTable, node: Node, locality: Locality): void {
  const actor = spawnContainer(step, table, node, locality);
  start(step, enterClaim(step.state, actor, table.attempt.app, node, undefined), table, locality);
}

export function reserve(step: Step, table: AskTable, node: Node, locality: Locality): void {
  const actor = spawnContainer(step, table, node, locality);
  tellClaim(step, enterClaim(step.state, actor, table.attempt.app, node, table), { type: 'RESERVED' });
  table.renewals = 0;
  table.starved = table.reservations.length > table.count;
}

function unlistReservation(claim: Claim, table: AskTable): void {
  takeFrom(table.reservations, claim);
  table.renewals = 0;
  table.starved &&= table.reservations.length > table.count;
  claim.reservedFor = undefined;
}

/** Turns a reservation into a container on the same node. */
export function fulfil(step: Step, claim: Claim, table: AskTable, locality: Locality): void {
  book(step.state, claim, -1);
  unlistReservation(claim, table);
  book(step.state, claim, 1);
  start(step, claim, table, locality);
  // It has its id from when it was reserved.
  table.attempt.uncollected.sort(byId);
}

/** Hands the AM's own container to the attempt, or the other grants to the AM. They have a limited time to launch. */
export function acquire(step: Step, attempt: Attempt, { master }: { readonly master: boolean }): Container[] {
  const { state, out } = step;
  const { uncollected } = attempt;
  const containers: Container[] = [];
  attempt.uncollected = [];
  for (const claim of uncollected) {
    if (isMaster(claim) !== master) {
      attempt.uncollected.push(claim);
      continue;
    }
    tellClaim(step, claim, { type: 'ACQUIRED' });
    claim.consumed = undefined;
    claim.deadline = out.now + state.config.containerExpiryMs;
    state.unlaunched++;
    containers.push(containerOf(claim));
  }
  return containers;
}

export function launch(step: Step, claim: Claim): void {
  tellClaim(step, claim, { type: 'LAUNCHED' });
  claim.deadline = undefined;
  step.state.unlaunched--;
}

export function addLeftover(state: SchedulerState, node: Node, id: ContainerId, leftover: Leftover): void {
  node.leftovers.set(id, leftover);
  if (leftover.charged) changeNode(state, node, { free: minus(node.free, leftover.resource) });
}

/** Queue, user and application are credited at once. The node is too, unless the rm-container says to wait. */
export function endClaim(step: Step, claim: Claim, end: RMContainerEnd): void {
  const { state } = step;
  const { app, node, reservedFor } = claim;
  const stillRuns = phaseOf(claim) === 'RUNNING' && end.type !== 'FINISHED';
  const news = tellClaim(step, claim, end);
  step.out.stopChild(claim.actor);
  book(state, claim, -1);
  state.claims.delete(claim.id);
  if (state.claims.size === 0) state.overdrawn = false;
  app.claims.delete(claim);
  takeFrom(node.claims, claim);
  if (claim.consumed && app.attempt) takeFrom(app.attempt.uncollected, claim);
  if (claim.deadline !== undefined) state.unlaunched--;
  if (claim.warning) state.warned.delete(claim);
  if (reservedFor) unlistReservation(claim, reservedFor);
  if (stillRuns) {
    const charged = news.some(({ type }) => type === 'SPACE_STILL_OCCUPIED');
    addLeftover(state, node, claim.id, { resource: claim.resource, charged, late: false });
  }
  if (app.attempt && news.some(({ type }) => type === 'ASK_UNMET')) restoreAsk(step, app.attempt, claim);
}

/** Ends a claim by the ResourceManager's own decision. */
export function revoke(
  step: Step,
  claim: Claim,
  type: 'KILL' | 'RELEASED' | 'EXPIRE',
  diagnostics: string,
  exitStatus: number = ExitStatus.ABORTED,
): void {
  endClaim(step, claim, { type, completion: { id: claim.id, exitStatus, diagnostics } });
}

export function unreserve(step: Step, claim: Claim): void {
  revoke(step, claim, 'RELEASED', 'Container reservation no longer required.');
}

/** Gives up a reservation whose ask is not changing at the same time. */
export function abandon(step: Step, claim: Claim, table: AskTable): void {
  unreserve(step, claim);
  tidyTable(table);
}

export function preempt(step: Step, claim: Claim): void {
  revoke(step, claim, 'KILL', 'Container preempted by scheduler', ExitStatus.PREEMPTED);
}
