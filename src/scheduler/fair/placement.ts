// When space is offered, and what is done with the answer.

import type { Locality } from '../../records/container.ts';
import { minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { findAttempt } from '../common/applications.ts';
import { atLeastZero, times } from '../common/arithmetic.ts';
import { abandon, allocate, fulfil, reserve } from '../common/containers.ts';
import type { Node } from '../common/model.ts';
import { OpenNodes } from '../common/open-nodes.ts';
import { notePlacement } from './locality.ts';
import {
  isOverMasterLimit,
  localityOffered,
  newOffer,
  type Offer,
  offerToApp,
  type Proposal,
  propose,
  suits,
} from './offer.ts';
import { rerank } from './ranking.ts';
import { firstOverMaximum, isNone, isStarved } from './shares.ts';
import { starvationOf } from './starvation.ts';
import type { FSApp, FSAskTable, FSState, FSStep, PreemptedFor } from './state.ts';

function keepPreempted({ preemptedFor }: FSState, { info }: Node, kept: PreemptedFor[]): void {
  if (kept.length > 0) preemptedFor.set(info.id, kept);
  else preemptedFor.delete(info.id);
}

function noteAllocation({ state }: FSStep, table: FSAskTable, node: Node, locality: Locality): void {
  notePlacement(table, locality);
  const owed = state.preemptedFor.size > 0 ? state.preemptedFor.get(node.info.id) : undefined;
  const paid = (each: PreemptedFor): PreemptedFor =>
    each.attemptId === table.attempt.id
      ? { ...each, resource: atLeastZero(minus(each.resource, table.resource)) }
      : each;
  if (owed)
    keepPreempted(
      state,
      node,
      owed.map(paid).filter(({ resource }) => !isNone(resource)),
    );
}

function commit(step: FSStep, { kind, table, node, locality }: Proposal): void {
  if (kind === 'allocate') noteAllocation(step, table, node, locality);
  (kind === 'allocate' ? allocate : reserve)(step, table, node, locality);
}

/** The application, unless it is starved no longer. */
function stillOwed(state: FSState, { attemptId }: PreemptedFor): FSApp | undefined {
  const app = findAttempt(state, attemptId)?.app as FSApp | undefined;
  return app && isStarved(state, app) && !isNone(starvationOf(app)) ? app : undefined;
}

/** Space that was freed for a starved application goes to it before anyone else. */
function servePreempted(step: FSStep, offer: Offer, node: Node): void {
  const { state } = step;
  const owed = state.preemptedFor.get(node.info.id)?.filter((each) => stillOwed(state, each));
  if (!owed) return;
  keepPreempted(state, node, owed);
  for (const { attemptId, resource } of owed) {
    const app = findAttempt(state, attemptId)?.app as FSApp | undefined;
    for (let left: Resource = resource; app && !isNone(left); ) {
      const proposal = offerToApp(offer, app);
      if (proposal) commit(step, proposal);
      rerank(state);
      if (proposal?.kind !== 'allocate') break;
      left = atLeastZero(minus(left, proposal.table.resource));
    }
  }
}

const reservedOn = (node: Node) => node.reservation?.reservedFor as FSAskTable | undefined;

/** Unlike the CapacityScheduler's, a reservation is held to the limits again each time. */
function verdictOn(offer: Offer, table: FSAskTable, node: Node): Locality | 'abandon' | 'wait' {
  const { state } = offer;
  const { app } = table.attempt;
  const isBarred = firstOverMaximum(state, app.queue, table.resource) || isOverMasterLimit(offer, app);
  if (table.count === 0 || !suits(state, table, node) || isBarred) return 'abandon';
  return (state.math.fits(table.resource, node.free) && localityOffered(offer, table, node)) || 'wait';
}

/** Says whether the node was the reservation's, and so is not on offer to others. */
function retryReservation(step: FSStep, offer: Offer, node: Node): boolean {
  const [{ reservation }, table] = [node, reservedOn(node)];
  if (!reservation || !table) return false;
  const verdict = verdictOn(offer, table, node);
  if (verdict === 'abandon') abandon(step, reservation, table);
  else if (verdict !== 'wait') {
    noteAllocation(step, table, node, verdict);
    fulfil(step, reservation, table, verdict);
  }
  return verdict !== 'abandon';
}

export function placeOnHeartbeat(step: FSStep, node: Node, periodic: boolean): void {
  const { state } = step;
  const { assignMultiple, dynamicMaxAssign, maxAssign } = state.fair;
  if (node.draining) return;
  const offer = newOffer(state, node, periodic, false);
  if (state.preemptedFor.size > 0) servePreempted(step, offer, node);
  if (retryReservation(step, offer, node)) return;
  const half = times(node.free, 0.5);
  for (let count = 1, assigned = NO_RESOURCE; ; count++) {
    const proposal = propose(offer);
    if (!proposal) return;
    commit(step, proposal);
    assigned = plus(assigned, proposal.table.resource);
    const goesOn = dynamicMaxAssign ? state.math.fits(assigned, half) : maxAssign <= 0 || count < maxAssign;
    if (proposal.kind === 'reserve' || !assignMultiple || !goesOn) return;
  }
}

/** Places all that can be placed, on any node. None of it counts as a scheduling opportunity. */
export function placeEagerly(step: FSStep): void {
  const { state } = step;
  const [partition] = state.root.usages.keys();
  while (partition?.open && state.settledAt !== state.revision) {
    state.settledAt = state.revision;
    for (const id of [...state.preemptedFor.keys()].sort()) {
      const node = state.nodes.get(id);
      if (node && !node.draining) servePreempted(step, newOffer(state, node, false, false), node);
    }
    for (const node of [...partition.reservedNodes.items]) {
      const revisits = node.reservation && step.parts.revisitsReservation(state, node.reservation);
      if (revisits) retryReservation(step, newOffer(state, node, false, false), node);
    }
    while (partition.open.all.length > 0) {
      const proposal = propose(newOffer(state, partition.open, false, false));
      if (!proposal) break;
      commit(step, proposal);
    }
  }
}

export function heartbeatMatters(state: FSState, node: Node): boolean {
  if (node.draining) return false;
  const offer = newOffer(state, node, true, true);
  const isServed = (owed: PreemptedFor): boolean => {
    const app = stillOwed(state, owed);
    return !app || offerToApp(offer, app) !== undefined;
  };
  if (state.preemptedFor.get(node.info.id)?.some(isServed)) return true;
  const table = reservedOn(node);
  return (table ? verdictOn(offer, table, node) !== 'wait' : propose(offer) !== undefined) || offer.counted;
}

/** Its cost does not depend on the nodes. */
export function anyHeartbeatMayMatter(state: FSState): boolean {
  const [partition] = state.root.usages.keys();
  if (state.preemptedFor.size > 0 || partition?.reservedNodes.size) return true;
  const offer = newOffer(state, new OpenNodes<Node>(state.math), false, true);
  propose(offer);
  return offer.reachedNodes;
}
