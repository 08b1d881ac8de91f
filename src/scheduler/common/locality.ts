// Delay scheduling: which nodes an ask accepts, after how many missed opportunities.

import type { Locality } from '../../records/container.ts';
import { satisfies } from './constraints.ts';
import type { AskTable, Node } from './model.ts';
import { byAllocation, type OpenNodes } from './open-nodes.ts';
import type { SortedList } from './sorted-list.ts';

/** The missed opportunities that an ask must exceed before it settles for a rack, and for any node. */
export interface Delays {
  readonly rack: number;
  readonly offSwitch: number;
}

export const NO_DELAYS: Delays = { rack: -1, offSwitch: -1 };

const wants = (table: AskTable, place: string): boolean => (table.rows.get(place)?.count ?? 0) > 0;

export const placesWanted = (table: AskTable): string[] => [...table.rows.keys()].filter((row) => wants(table, row));

export function isBlacklisted({ attempt, master }: AskTable, { info }: Node): boolean {
  const { blacklist } = attempt.app;
  return blacklist.size > 0 && !master && (blacklist.has(info.host) || blacklist.has(info.rack));
}

/** Whether a constraint or `relaxLocality` keeps the ask off this node's rack, or off racks that it does not name. */
export function isStrictAt(table: AskTable, node: Node): boolean {
  if (table.placement) return !satisfies(table.placement.constraint, table.attempt.app, node);
  const { rack } = node.info;
  return !table.relaxLocality || (wants(table, rack) && !table.rows.get(rack)?.relaxLocality);
}

/** The best level at which the ask accepts this node now, if any. */
export function localityOn(table: AskTable, node: Node, missed: number, delays: Delays): Locality | undefined {
  if (table.placement) return isStrictAt(table, node) ? undefined : 'OFF_SWITCH';
  const { host, rack } = node.info;
  if (table.rows.size > 0 && wants(table, rack)) {
    if (wants(table, host)) return 'NODE_LOCAL';
    if (!table.rows.get(rack)?.relaxLocality) return undefined;
    if (missed > delays.rack) return 'RACK_LOCAL';
  }
  return table.relaxLocality && missed > delays.offSwitch ? 'OFF_SWITCH' : undefined;
}

/** Whether any amount of waiting would make the ask accept this node. */
export const couldUse = (table: AskTable, node: Node): boolean =>
  !isBlacklisted(table, node) && localityOn(table, node, 0, NO_DELAYS) !== undefined;

/**
 * Of the open nodes that the ask accepts now and that `suits`, the least allocated on a named host, or else on a named
 * rack, or else anywhere. Levels that the ask still refuses are not searched, so idle nodes cost nothing.
 */
export function bestNode(
  open: OpenNodes<Node>,
  table: AskTable,
  missed: number,
  delays: Delays,
  suits: (node: Node) => boolean,
): Node | undefined {
  const accepts = (node: Node): boolean =>
    suits(node) && !isBlacklisted(table, node) && localityOn(table, node, missed, delays) !== undefined;
  const places = table.rows.size > 0 ? placesWanted(table) : [];
  const bestOf = (nodesAt: (place: string) => SortedList<Node> | undefined): Node | undefined => {
    let best: Node | undefined;
    for (const place of places) {
      const node = nodesAt(place)?.items.find(accepts);
      if (node && (!best || byAllocation(node, best) < 0)) best = node;
    }
    return best;
  };
  const anywhere = table.relaxLocality && missed > delays.offSwitch;
  const onRacks = anywhere || missed > delays.rack;
  return (
    bestOf((host) => open.hosts.get(host)?.open) ??
    bestOf((rack) => (onRacks && table.rows.get(rack)?.relaxLocality ? open.racks.get(rack)?.open : undefined)) ??
    (anywhere ? open.all.find(accepts) : undefined)
  );
}
