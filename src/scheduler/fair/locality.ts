// Delay scheduling by thresholds: an ask settles for its rack, and then for any node, after passing up so many nodes.

import type { Locality } from '../../records/container.ts';
import { type Delays, NO_DELAYS } from '../common/locality.ts';
import type { FSAskTable, FSState } from './state.ts';

export const hasThresholds = ({ fair }: FSState): boolean =>
  fair.nodeLocalityThreshold >= 0 && fair.rackLocalityThreshold >= 0;

export type Patience = Pick<FSAskTable, 'allowedLocality' | 'missed'>;

/** How many offers it passes up at this level. */
export const delayAt = ({ fair, nodes }: FSState, level: Locality): number =>
  nodes.size * Math.min(level === 'NODE_LOCAL' ? fair.nodeLocalityThreshold : fair.rackLocalityThreshold, 1);

/** What one more scheduling opportunity makes of an ask's patience. */
export function afterOpportunity(state: FSState, { allowedLocality, missed: before }: Patience): Patience {
  // No threshold is above the number of nodes.
  const missed = Math.max(before, Math.min(before + 1, state.nodes.size + 1));
  if (!allowedLocality) return { allowedLocality: 'NODE_LOCAL', missed };
  if (allowedLocality === 'OFF_SWITCH' || missed <= delayAt(state, allowedLocality)) return { allowedLocality, missed };
  return { allowedLocality: allowedLocality === 'NODE_LOCAL' ? 'RACK_LOCAL' : 'OFF_SWITCH', missed: 0 };
}

/** For the common tests of a node, with no opportunity missed. An ask that names no place never waits. */
export function delaysOf(state: FSState, { rows }: FSAskTable, { allowedLocality = 'NODE_LOCAL' }: Patience): Delays {
  if (rows.size === 0 || !hasThresholds(state) || allowedLocality === 'OFF_SWITCH') return NO_DELAYS;
  return { rack: allowedLocality === 'RACK_LOCAL' ? -1 : 0, offSwitch: 0 };
}

/** A placement closer than the ask had settled for makes it particular again. */
export function notePlacement(table: FSAskTable, locality: Locality): void {
  const { allowedLocality } = table;
  if (allowedLocality === 'OFF_SWITCH' || (allowedLocality && locality === 'NODE_LOCAL'))
    table.allowedLocality = locality;
}
