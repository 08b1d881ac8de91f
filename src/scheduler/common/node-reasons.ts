// Why no node will do for an ask that every limit allows.

import { listed } from '../../records/finding.ts';
import { compareIds } from '../../records/ids.ts';
import { NO_LABEL } from '../../records/queue-config.ts';
import { describeResource, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import type { WaitingReason } from '../../records/waiting.ts';
import { describeConstraint } from './constraints.ts';
import { couldUse, type Delays, isBlacklisted, localityOn, placesWanted } from './locality.ts';
import type { AskTable, Node, Partition } from './model.ts';
import type { SchedulerState } from './state.ts';

/** An amount in the types that the calculator counts. */
export const amountText = ({ math }: SchedulerState, resource: Resource): string =>
  math.calculator === 'default' ? `${resource.memory} MB` : `<${describeResource(resource)}>`;

const named = (names: Iterable<string>): string => listed([...names].sort(compareIds), 5);

/** An ask's delays, and the keys that set them. */
type KeyedDelays = Delays & { readonly keys: Record<keyof Delays, string> };

export function emptyClusterReason({ absentNodes }: SchedulerState): WaitingReason {
  if (absentNodes.size === 0) {
    return {
      limit: 'no-nodes',
      message: 'the cluster has no node with any capacity; start a NodeManager',
      numbers: {},
    };
  }
  const causes = named([...absentNodes].map(([id, diagnostics]) => `${id} (${diagnostics})`));
  return { limit: 'unusable-nodes', message: `no node is usable: ${causes}`, numbers: {} };
}

function labelReason(state: SchedulerState, label: string): WaitingReason {
  if (state.nodes.size === 0) return emptyClusterReason(state);
  const others = [...state.partitions.values()]
    .filter(({ nodes }) => nodes.size > 0)
    .map((each) => each.label || 'no label');
  const lack = label === NO_LABEL ? 'every usable node has a label' : `no usable node has the label "${label}"`;
  return {
    limit: 'label',
    message: `${lack}; add such a node, or ask for what there is: ${named(others)}`,
    numbers: {},
  };
}

function delayReason(table: AskTable, { rack, offSwitch, keys }: KeyedDelays, roomy: readonly Node[]): WaitingReason {
  const onRack = roomy.some((node) => localityOn(table, node, rack + 1, { rack, offSwitch: Infinity }));
  const isRackNext = onRack && (rack <= offSwitch || !table.relaxLocality);
  const delay = Math.floor(isRackNext ? rack : offSwitch) + 1;
  const key = isRackNext ? keys.rack : keys.offSwitch;
  const { missed } = table;
  const progress = `it has passed up ${missed} of the ${delay} heartbeats after which it goes elsewhere`;
  const message = `it is waiting for room on ${named(placesWanted(table))}; ${progress}; see ${key}`;
  return { limit: 'locality-delay', message, key, numbers: { missed, delay } };
}

function spaceReason(state: SchedulerState, table: AskTable, nodes: readonly Node[]): WaitingReason {
  const { math, total } = state;
  const { resource: needed, reservations } = table;
  const available = nodes.filter(({ reservation }) => !reservation || reservation.reservedFor === table);
  const freeSoon = ({ free, stopping }: Node): Resource =>
    [...stopping.values()].reduce((all, { charged, resource }) => (charged ? plus(all, resource) : all), free);
  const clearing = available.filter((node) => math.fits(needed, freeSoon(node))).map(({ info }) => info.id);
  if (clearing.length > 0) {
    const message = `it needs the space of containers that are still stopping on ${named(clearing)}`;
    return { limit: 'stopping-containers', message, numbers: { needed } };
  }
  const isRoomier = (a: Resource, b: Resource) => (math.compare(a, b, total) || a.memory - b.memory) > 0;
  const mostFree = available.reduce((most, { free }) => (isRoomier(free, most) ? free : most), NO_RESOURCE);
  const others = nodes.length - available.length;
  const message = [
    `it needs ${amountText(state, needed)} on one node, and the most free on any is ${amountText(state, mostFree)}`,
    others > 0 ? `other asks have reserved ${others} of ${nodes.length} nodes` : '',
    reservations.length > 0 ? `it has reserved ${named(reservations.map(({ node }) => node.info.id))}` : '',
  ];
  const numbers = { needed, mostFree, reservations: reservations.length };
  return { limit: 'fragmentation', message: message.filter(Boolean).join('; '), numbers };
}

export const HEARTBEAT_REASON: WaitingReason = {
  limit: 'heartbeat',
  message: 'there is room for it; it is waiting its turn at a node heartbeat',
  numbers: {},
};

/** Narrows the nodes by the tests that placement applies, and names the test that leaves none. */
function narrowNodes(state: SchedulerState, table: AskTable, delays: KeyedDelays): WaitingReason {
  const { math } = state;
  const { resource: needed, usage } = table;
  if (usage.partition.nodes.size === 0) return labelReason(state, usage.partition.label);
  const working = [...usage.partition.nodes].filter(({ draining }) => !draining);
  if (working.length === 0) {
    return { limit: 'unusable-nodes', message: 'every node that it could use is being decommissioned', numbers: {} };
  }
  const large = working.filter(({ info }) => math.fits(needed, info.capacity));
  if (large.length === 0) {
    const key = 'yarn.nodemanager.resource.memory-mb';
    const message = `no usable node is large enough for ${amountText(state, needed)}; ask for less or raise ${key}`;
    return { limit: 'node-size', message, key, numbers: { needed } };
  }
  const hasRoom = ({ free, reservation }: Node): boolean =>
    math.fits(needed, free) && (reservation ? reservation.reservedFor === table : math.fits(math.step, free));
  const usable = large.filter((node) => couldUse(table, node));
  const roomy = usable.filter(hasRoom);
  const accepts = (node: Node) => node.reservation || localityOn(table, node, table.missed, delays);
  if (roomy.length > 0) return roomy.some(accepts) ? HEARTBEAT_REASON : delayReason(table, delays, roomy);

  const passedOver = usable.length === 0 ? large : large.filter(hasRoom);
  if (passedOver.length === 0) return spaceReason(state, table, usable);
  if (passedOver.every((node) => isBlacklisted(table, node))) {
    const message = `its ApplicationMaster has blacklisted every node with room: ${named(table.attempt.app.blacklist)}`;
    return { limit: 'blacklist', message, numbers: { needed } };
  }
  if (table.placement?.constraint) {
    if (usable.length > 0) return spaceReason(state, table, usable);
    const message = `no usable node has what its placement constraint wants: ${describeConstraint(table.placement.constraint)}`;
    return { limit: 'placement-constraint', message, numbers: { needed } };
  }
  const lack = usable.length === 0 ? 'no usable node is there' : 'there is no room there';
  const message = `relaxLocality is false, so it runs only on ${named(placesWanted(table)) || 'named hosts'}, and ${lack}`;
  return { limit: 'strict-locality', message, numbers: { needed } };
}

/** Asks that differ in nothing but size have one reason for each size, so a thousand of them make one pass over the nodes. */
const remembered = new WeakMap<Partition, { readonly revision: number; readonly bySize: Map<string, WaitingReason> }>();

export function nodesReason(state: SchedulerState, table: AskTable, delays: KeyedDelays): WaitingReason {
  const { rows, relaxLocality, placement, reservations, attempt, resource, usage } = table;
  const isPlain = relaxLocality && !placement && rows.size + reservations.length + attempt.app.blacklist.size === 0;
  if (!isPlain || delays.offSwitch >= table.missed || usage.partition.nodes.size === 0)
    return narrowNodes(state, table, delays);
  const { revision } = state;
  const known = remembered.get(usage.partition);
  const bySize = known?.revision === revision ? known.bySize : new Map<string, WaitingReason>();
  remembered.set(usage.partition, { revision, bySize });
  const size = describeResource(resource);
  const reason = bySize.get(size) ?? narrowNodes(state, table, delays);
  bySize.set(size, reason);
  return reason;
}
