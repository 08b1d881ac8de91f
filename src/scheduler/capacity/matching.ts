// Matches one ask, which the limits have let through, with the nodes on offer.

import type { Locality } from '../../records/container.ts';
import { float } from '../common/arithmetic.ts';
import {
  bestNode,
  couldUse,
  type Delays,
  isBlacklisted,
  isStrictAt,
  localityOn,
  NO_DELAYS,
  placesWanted,
} from '../common/locality.ts';
import type { Node, Partition, SchedulerContainer } from '../common/model.ts';
import { OpenNodes } from '../common/open-nodes.ts';
import type { Obstacle, OnObstacle } from './obstacles.ts';
import type { CSAskTable, CSState } from './state.ts';

export interface Offer {
  readonly state: CSState;
  readonly partition: Partition;
  /** One open node, or all of the partition's. */
  readonly nodes: Node | OpenNodes<Node>;
  /** Whether it counts as a scheduling opportunity. */
  readonly periodic: boolean;
  /** A dry offer changes no counter. */
  readonly dry: boolean;
  /** With this the offer goes on past each ask that it could serve, so that all of them are heard of. */
  readonly onObstacle: OnObstacle | undefined;
  /** Set once the outcome depends on the nodes, and not on limits alone. */
  reachedNodes: boolean;
  /** Set once a counter has risen, or would have. */
  counted: boolean;
}

export function newOffer(state: CSState, partition: Partition, nodes: Offer['nodes'], options: Partial<Offer>): Offer {
  const { periodic = false, dry = false, onObstacle } = options;
  return { state, partition, nodes, periodic, dry, onObstacle, reachedNodes: false, counted: false };
}

export interface Terms {
  readonly mayAllocate: boolean;
  readonly mayReserve: boolean;
  /** The reservation to give up for a container. */
  readonly traded?: SchedulerContainer;
  /** Why it may do neither. */
  readonly obstacle?: Obstacle;
}

export interface Proposal {
  readonly kind: 'allocate' | 'reserve';
  readonly table: CSAskTable;
  readonly node: Node;
  readonly locality: Locality;
  readonly traded: SchedulerContainer | undefined;
}

/** An ask that rules a node out lets its application's next ask try. One that is only waiting holds them back. */
export type Match = Proposal | 'next-ask' | 'next-application';

export function delaysOf({ config, nodes, eager }: CSState, table: CSAskTable): Delays {
  if (table.rows.size === 0) return NO_DELAYS;
  const { nodeLocalityDelay, rackLocalityAdditionalDelay } = config;
  const rack = Math.min(nodes.size, nodeLocalityDelay);
  const offSwitch = Math.min(
    nodes.size,
    rackLocalityAdditionalDelay >= 0
      ? nodeLocalityDelay + rackLocalityAdditionalDelay
      : float(table.count * Math.min(1, float(table.rows.size / nodes.size))),
  );
  const { open } = table.usage.partition;
  if (!eager || !open) return { rack, offSwitch };
  // An eager scheduler does not wait for a place that the cluster lacks.
  const places = placesWanted(table);
  if (places.some((place) => open.hosts.has(place))) return { rack, offSwitch };
  return places.some((place) => open.racks.has(place)) ? { rack: NO_DELAYS.rack, offSwitch } : NO_DELAYS;
}

/** The ask's missed opportunities, with the present one if it counts. */
export const missedWith = (offer: Offer, table: CSAskTable): number => table.missed + (offer.periodic ? 1 : 0);

/** No delay is longer than the number of nodes, so counting stops one above it and the state stays finite. */
export function countOpportunities(offer: Offer, table: CSAskTable, opportunities = 1): void {
  const { state } = offer;
  // Hadoop counts for an ask that names no place too, which shortens the wait if it names one later.
  if (!offer.periodic || (table.rows.size === 0 && (state.eager || state.config.multiNodePlacement))) return;
  const missed = Math.min(table.missed + opportunities, state.nodes.size + 1);
  if (missed <= table.missed) return;
  offer.counted = true;
  if (offer.dry) return;
  table.missed = missed;
  state.revision++;
}

function actionOn({ math }: CSState, table: CSAskTable, node: Node, terms: Terms): Proposal['kind'] | undefined {
  if (math.fits(table.resource, node.free)) return terms.mayAllocate ? 'allocate' : undefined;
  return terms.mayReserve && math.fits(table.resource, node.info.capacity) ? 'reserve' : undefined;
}

function matchOne(offer: Offer, table: CSAskTable, terms: Terms, node: Node): Match {
  const { state } = offer;
  if (isBlacklisted(table, node)) return 'next-application';
  const locality = localityOn(table, node, missedWith(offer, table), delaysOf(state, table));
  const kind = locality && actionOn(state, table, node, terms);
  const strict = !kind && isStrictAt(table, node);
  // Hadoop counts no offer that a strict ask turns down, so one that names only a rack would wait for ever.
  if (!strict || (!locality && couldUse(table, node))) countOpportunities(offer, table);
  if (locality && kind) return { kind, table, node, locality, traded: terms.traded };
  return strict ? 'next-ask' : 'next-application';
}

function matchAny(offer: Offer, table: CSAskTable, terms: Terms, open: OpenNodes<Node>): Match {
  const { state } = offer;
  const missed = missedWith(offer, table);
  const delays = delaysOf(state, table);
  for (const kind of ['allocate', 'reserve'] as const) {
    if (!(kind === 'allocate' ? terms.mayAllocate : terms.mayReserve)) continue;
    const node = bestNode(open, table, missed, delays, (each) => actionOn(state, table, each, terms) === kind);
    const locality = node && localityOn(table, node, missed, delays);
    if (node && locality) return { kind, table, node, locality, traded: terms.traded };
  }
  countOpportunities(offer, table, open.all.length);
  return table.relaxLocality && !table.placement ? 'next-application' : 'next-ask';
}

export const matchNode = (offer: Offer, table: CSAskTable, terms: Terms): Match =>
  offer.nodes instanceof OpenNodes
    ? matchAny(offer, table, terms, offer.nodes)
    : matchOne(offer, table, terms, offer.nodes);
