// Carries an offer of space down the queue tree to the first ask that can use it. It commits nothing.

import type { Locality } from '../../records/container.ts';
import type { Resource } from '../../records/resource.ts';
import { float, smallerOfEach } from '../common/arithmetic.ts';
import { bestNode, couldUse, localityOn, NO_DELAYS } from '../common/locality.ts';
import type { Node } from '../common/model.ts';
import { OpenNodes } from '../common/open-nodes.ts';
import { afterOpportunity, delaysOf, hasThresholds, type Patience } from './locality.ts';
import { nodesAt } from './places.ts';
import { compareAmounts } from './policies.ts';
import { rerank, waitsForMaster } from './ranking.ts';
import { availableIn, firstOverMaximum, hasRoomForMaster, isStarved, masterLimit } from './shares.ts';
import { byAppRank, type FSApp, type FSAskTable, type FSQueue, type FSState, isAsking } from './state.ts';

export interface Offer {
  readonly state: FSState;
  /** One node, or all that are open. */
  readonly nodes: Node | OpenNodes<Node>;
  /** Whether it counts as a scheduling opportunity. */
  readonly periodic: boolean;
  /** A dry offer changes no counter. */
  readonly dry: boolean;
  /** What the cluster had free when the offer began. */
  readonly available: Resource;
  /** Set once the outcome depends on the nodes, and not on limits alone. */
  reachedNodes: boolean;
  /** Set once it has met an ask that might reserve some node. */
  metReserver: boolean;
  /** Set once a counter has changed, or would have. */
  counted: boolean;
}

export interface Proposal {
  readonly kind: 'allocate' | 'reserve';
  readonly table: FSAskTable;
  readonly node: Node;
  readonly locality: Locality;
}

export function newOffer(state: FSState, nodes: Offer['nodes'], periodic: boolean, dry: boolean): Offer {
  rerank(state);
  const available = availableIn(state);
  return { state, nodes, periodic, dry, available, reachedNodes: false, metReserver: false, counted: false };
}

/** Counts the offer as an opportunity of this ask's, and gives the level at which the ask then takes the node, if any. */
export function localityOffered(offer: Offer, table: FSAskTable, node: Node): Locality | undefined {
  const { state } = offer;
  const patience: Patience = offer.periodic && hasThresholds(state) ? afterOpportunity(state, table) : table;
  if (patience.missed !== table.missed || patience.allowedLocality !== table.allowedLocality) {
    offer.counted = true;
    if (!offer.dry) {
      Object.assign(table, patience);
      state.revision++;
    }
  }
  return localityOn(table, node, 0, delaysOf(state, table, patience));
}

const reservationsOf = ({ attempt, reserved }: FSApp) =>
  (reserved.memory > 0 && attempt?.asking.items.flatMap(({ reservations }) => reservations)) || [];

const mostReservations = ({ fair }: FSState, nodes: number): number => Math.ceil(float(nodes * fair.reservableNodes));

/** Only a large ask of an application that is below its share may hold a node, and only so many of them. */
function mayReserveSome(state: FSState, { attempt: { app }, resource, rows }: FSAskTable): boolean {
  if (compareAmounts(state, app.queue.fair.policy, resource, state.fair.reservationThreshold) < 0) return false;
  return (
    (rows.size > 0 || reservationsOf(app).length < mostReservations(state, state.nodes.size)) && isStarved(state, app)
  );
}

function mayReserveOn(
  state: FSState,
  { attempt: { id, app } }: FSAskTable,
  { info, reservation }: Node,
  locality: Locality,
): boolean {
  if (reservation || state.preemptedFor.get(info.id)?.some(({ attemptId }) => attemptId === id)) return false;
  if (locality === 'NODE_LOCAL') return true;
  if (locality === 'OFF_SWITCH') return reservationsOf(app).length < mostReservations(state, state.nodes.size);
  const onRack = reservationsOf(app).filter(({ node }) => node.info.rack === info.rack);
  return onRack.length < mostReservations(state, nodesAt(state, info.rack).length);
}

/** An ask that takes the node but finds no room on it holds back its application's later asks. */
type Match = Proposal | 'next-ask' | 'next-application';

export const suits = ({ math }: FSState, table: FSAskTable, node: Node): boolean =>
  couldUse(table, node) && math.fits(table.resource, node.info.capacity);

function matchOne(offer: Offer, table: FSAskTable, node: Node): Match {
  const { state } = offer;
  const locality = suits(state, table, node) ? localityOffered(offer, table, node) : undefined;
  if (locality && state.math.fits(table.resource, node.free)) return { kind: 'allocate', table, node, locality };
  const isReserver = mayReserveSome(state, table);
  offer.metReserver ||= isReserver;
  if (!locality) return 'next-ask';
  if (isReserver && mayReserveOn(state, table, node, locality)) return { kind: 'reserve', table, node, locality };
  // On another node this ask may stand aside for the next.
  offer.metReserver ||= table.attempt.asking.size > 1;
  return 'next-application';
}

function matchAny({ state }: Offer, table: FSAskTable, open: OpenNodes<Node>): Match {
  const { math } = state;
  const delays = delaysOf(state, table, table);
  const levelOn = (node: Node) => localityOn(table, node, 0, delays) ?? 'OFF_SWITCH';
  const roomy = bestNode(open, table, 0, delays, ({ free }) => math.fits(table.resource, free));
  if (roomy) return { kind: 'allocate', table, node: roomy, locality: levelOn(roomy) };
  // Space is seen as soon as it is free, so one reservation for each container is enough.
  const reserves = table.reservations.length < table.count && mayReserveSome(state, table);
  const isReservable = (node: Node) =>
    math.fits(table.resource, node.info.capacity) && mayReserveOn(state, table, node, levelOn(node));
  const node = reserves ? bestNode(open, table, 0, delays, isReservable) : undefined;
  if (node) return { kind: 'reserve', table, node, locality: levelOn(node) };
  return table.relaxLocality && !table.placement && delays === NO_DELAYS ? 'next-application' : 'next-ask';
}

export const isOverMasterLimit = ({ state, available }: Pick<Offer, 'state' | 'available'>, app: FSApp): boolean =>
  waitsForMaster(app) &&
  !hasRoomForMaster(state, app.queue, app.master.resource, masterLimit(state, app.queue, available));

export function offerToApp(offer: Offer, app: FSApp): Proposal | undefined {
  const { state, nodes } = offer;
  if (isOverMasterLimit(offer, app)) return undefined;
  for (const table of app.attempt?.asking.items ?? []) {
    if (firstOverMaximum(state, app.queue, table.resource)) continue;
    offer.reachedNodes = true;
    const match = nodes instanceof OpenNodes ? matchAny(offer, table, nodes) : matchOne(offer, table, nodes);
    if (match !== 'next-ask') return match === 'next-application' ? undefined : match;
  }
  return undefined;
}

const NO_APPS: readonly FSApp[] = [];

/** A backlog that `maxAMShare` holds back costs one test. */
function startingIn({ state, available }: Offer, leaf: FSQueue): readonly FSApp[] {
  const { items } = leaf.startingApps;
  if (items.length === 0) return NO_APPS;
  leaf.smallestMaster ??= items.map(({ master }) => master.resource).reduce(smallerOfEach);
  return hasRoomForMaster(state, leaf, leaf.smallestMaster, masterLimit(state, leaf, available)) ? items : NO_APPS;
}

function offerToLeaf(offer: Offer, leaf: FSQueue): Proposal | undefined {
  const [asking, starting] = [leaf.askingApps.items, startingIn(offer, leaf)];
  for (let askers = 0, starters = 0; askers < asking.length || starters < starting.length; ) {
    const [asker, starter] = [asking[askers], starting[starters]];
    const app = starter && (!asker || byAppRank(starter, asker) < 0) ? starting[starters++] : asking[askers++];
    const proposal = offerToApp(offer, app as FSApp);
    if (proposal) return proposal;
  }
  return undefined;
}

function offerToQueue(offer: Offer, queue: FSQueue): Proposal | undefined {
  if (!queue.fair.isParent) return offerToLeaf(offer, queue);
  for (const child of queue.askingChildren.items) {
    const proposal = offerToQueue(offer, child);
    if (proposal) return proposal;
  }
  return undefined;
}

export function propose(offer: Offer): Proposal | undefined {
  const { state, nodes } = offer;
  // All that a full node can do is count as an opportunity, or be reserved.
  const isFull =
    !(nodes instanceof OpenNodes) && !hasThresholds(state) && !state.math.fits(state.math.step, nodes.free);
  if (isFull && (state.largeAsks === 0 || state.unreservableAt === state.revision)) return undefined;
  rerank(state);
  if (!isAsking(state.root) || state.stalledAt === state.revision) return undefined;
  offer.reachedNodes = false;
  offer.metReserver = false;
  const proposal = offerToQueue(offer, state.root);
  if (!offer.reachedNodes) state.stalledAt = state.revision;
  if (isFull && !offer.metReserver) state.unreservableAt = state.revision;
  return proposal;
}
