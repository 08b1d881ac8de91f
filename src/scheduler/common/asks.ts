import type { RMContainerContext } from '../../machines/rm-container.ts';
import { ANY_HOST, type Ask } from '../../records/ask.ts';
import type { Locality } from '../../records/container.ts';
import type { ContainerId } from '../../records/ids.ts';
import type { Placement } from '../../records/placement.ts';
import { isSame, type Resource } from '../../records/resource.ts';
import { toCanonical } from '../../runtime/canonical.ts';
import { addTo, type Sign } from './arithmetic.ts';
import { AskTable, type Attempt, type Node, type SchedulerContainer } from './model.ts';
import { defaultLabelOf, maximumAllocationOf } from './queues.ts';
import type { SchedulerState, Step } from './state.ts';
import { partitionFor } from './usage.ts';

/** Hadoop remembers the missed opportunities of every ask that an attempt ever made. We keep this many spent asks. */
const MAX_SPENT_TABLES = 1000;

export type TableKey = Pick<AskTable, 'priority' | 'allocationRequestId' | 'master'> & {
  readonly increases?: ContainerId;
};

export const MASTER_KEY: TableKey = { priority: 0, allocationRequestId: 0, master: true };

export const nameOf = ({ priority, allocationRequestId, master, increases }: TableKey): string =>
  master ? 'master' : (increases ?? `${priority}/${allocationRequestId}`);

export const keyOf = ({ container, ...rest }: RMContainerContext): TableKey => ({ ...container, ...rest });

export function tableFor(state: SchedulerState, attempt: Attempt, key: TableKey): AskTable {
  const name = nameOf(key);
  let table = attempt.tables.get(name);
  if (table) return table;
  const usage = state.scheduler.usageOf(attempt.app.queue, partitionFor(state, defaultLabelOf(attempt.app)));
  table = new AskTable(attempt, key.priority, key.allocationRequestId, key.master, usage, key.increases);
  attempt.tables.set(name, table);
  return table;
}

/** Enters a table whose count is above zero among the asks that offers reach, or takes it out. */
export function listTable({ scheduler }: SchedulerState, table: AskTable, sign: Sign): void {
  const { attempt, usage } = table;
  attempt.asking.toggle(table, sign > 0);
  const isFirstOrLast = addTo(attempt.askingIn, usage, sign) === (sign > 0 ? 1 : 0);
  if (isFirstOrLast && attempt.stage === 'active') scheduler.askingChanged(usage, attempt.app, sign);
}

export function setCount(step: Step, table: AskTable, count: number): void {
  const { state } = step;
  const before = table.count;
  table.count = count;
  if (before > 0 !== count > 0) listTable(state, table, count > 0 ? 1 : -1);
  state.scheduler.countChanged(table, before, state);
  state.revision++;
  if (count >= before) return;
  table.starved = false;
  if (table.reservations.length > count) step.parts.dropExcessReservations(step, table);
}

const isSpent = (table: AskTable): boolean => table.count === 0 && table.reservations.length === 0;

/** Forgets a table that can no longer affect a placement. */
export function tidyTable(table: AskTable): void {
  const { tables, asking } = table.attempt;
  if (!isSpent(table)) return;
  const isBlank = table.rows.size === 0 && table.missed === 0 && !table.allowedLocality;
  if (table.master || table.placement || isBlank) tables.delete(nameOf(table));
  if (tables.size - asking.size <= MAX_SPENT_TABLES) return;
  for (const [name, other] of tables) if (isSpent(other)) tables.delete(name);
}

export type Demand = Pick<Ask, 'resource' | 'count' | 'relaxLocality' | 'placement'> & { readonly label: string };

/** Overwrites a table's `*` row. */
export function setDemand(step: Step, table: AskTable, demand: Demand): void {
  const { resource, count, relaxLocality, label, placement } = demand;
  if (count > 0 && (label !== table.usage.partition.label || !isSame(resource, table.resource))) {
    // Reservations were made for the old size and label, so they go with the old count.
    setCount(step, table, 0);
    table.usage = step.state.scheduler.usageOf(table.attempt.app.queue, partitionFor(step.state, label));
    table.resource = resource;
  }
  table.relaxLocality = relaxLocality;
  if (count > 0) table.placement = placement;
  if (placement) table.attempt.usesPlacement = true;
  setCount(step, table, count);
}

const textOf = (placement?: Placement): string => JSON.stringify(toCanonical(placement));

/** Why an AM's rows cannot replace those that it has open, if a SchedulingRequest is among either. */
export function placementRefusal(state: SchedulerState, attempt: Attempt, asks: readonly Ask[]): string | undefined {
  for (const ask of asks) {
    const { priority, allocationRequestId, placement, count } = ask;
    if (count === 0 || !(placement || attempt.usesPlacement)) continue;
    const table = attempt.tables.get(nameOf({ priority, allocationRequestId, master: false }));
    if (!table?.count || !(placement || table.placement)) continue;
    const size = state.math.normalize(ask.resource, maximumAllocationOf(state, attempt.app.queue));
    if (isSame(size, table.resource) && textOf(placement) === textOf(table.placement)) continue;
    const key = `priority ${priority} and allocationRequestId ${allocationRequestId}`;
    return `A request with ${key} is open, and only a SchedulingRequest's numAllocations may change. Set that to 0 first, or use another id.`;
  }
  return undefined;
}

/** Applies an AM's rows, which are valid. Of two for the same place, the later wins. */
export function updateAsks(step: Step, attempt: Attempt, asks: readonly Ask[], maximum: Resource): void {
  const { state } = step;
  const changed = new Map<AskTable, Ask | undefined>();
  for (const ask of asks) {
    const { priority, allocationRequestId, location, count, relaxLocality } = ask;
    const table = tableFor(state, attempt, { priority, allocationRequestId, master: false });
    changed.set(table, location === ANY_HOST ? ask : changed.get(table));
    if (location === ANY_HOST) continue;
    // Hadoop keeps a row of zero, and it then lengthens the off-switch delay.
    if (count === 0 && state.eager) table.rows.delete(location);
    else table.rows.set(location, { count, relaxLocality });
    state.revision++;
  }
  for (const [table, any] of changed) {
    if (!any) continue;
    const resource = state.math.normalize(any.resource, maximum);
    setDemand(step, table, { ...any, resource, label: any.label ?? defaultLabelOf(attempt.app) });
    if (any.count === 0) table.rows.clear();
  }
  for (const table of changed.keys()) tidyTable(table);
}

/** What most grants use up. They share it, since each grant keeps its rows until it is collected. */
const ANY_ROW_ALONE = [{ location: ANY_HOST, relaxLocality: true }];

function consumePlaces(table: AskTable, places: readonly string[]): SchedulerContainer['consumed'] {
  const consumed = [{ location: ANY_HOST, relaxLocality: table.relaxLocality }];
  for (const location of places) {
    const { count, relaxLocality } = table.rows.get(location) ?? { count: 1, relaxLocality: true };
    if (count > 1) table.rows.set(location, { count: count - 1, relaxLocality });
    else table.rows.delete(location);
    consumed.push({ location, relaxLocality });
  }
  return consumed;
}

/** Lowers the rows that a grant on this node answers, and returns them. Only a relaxed ask goes off-switch. */
export function consumeAsk(
  step: Step,
  table: AskTable,
  node: Node,
  locality: Locality,
): SchedulerContainer['consumed'] {
  const { host, rack } = node.info;
  const { placement } = table;
  const anyRow = placement ? [{ location: ANY_HOST, relaxLocality: true, placement }] : ANY_ROW_ALONE;
  const consumed =
    locality === 'OFF_SWITCH' ? anyRow : consumePlaces(table, locality === 'NODE_LOCAL' ? [host, rack] : [rack]);
  setCount(step, table, table.count - 1);
  tidyTable(table);
  return consumed;
}

/** Puts back the rows that a grant used up, because its AM will never see it (YARN-1408). */
export function restoreAsk(step: Step, attempt: Attempt, container: SchedulerContainer): void {
  if (!container.consumed?.length) return;
  const table = tableFor(step.state, attempt, keyOf(container.actor.snapshot.context));
  for (const { location, relaxLocality, placement } of container.consumed) {
    if (location === ANY_HOST) {
      const { label } = container.usage.partition;
      setDemand(step, table, { resource: container.resource, count: table.count + 1, relaxLocality, label, placement });
    } else table.rows.set(location, { count: (table.rows.get(location)?.count ?? 0) + 1, relaxLocality });
  }
}
