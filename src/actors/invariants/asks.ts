import type { AmrmClientContext } from '../../machines/amrm-client.ts';
import { ANY_HOST } from '../../records/ask.ts';
import { applicationOfAttempt, attemptOfContainer } from '../../records/ids.ts';
import type { Envelope } from '../../runtime/bus.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { lifecycles, type SystemView, serviceAt } from '../../runtime/view.ts';
import { schedulerIn } from '../../scheduler/reader.ts';
import type { AmrmClientState } from '../master/amrm-client.ts';
import { rowKey } from '../master/request-table.ts';

interface RowCounts {
  readonly attemptId: string;
  readonly location: string;
  /** The containers that the ApplicationMaster still wants there, and what the scheduler's row says. */
  wanted: number;
  asked: number;
}

const isAllocating = (state: string): boolean => state === 'IDLE' || state === 'ALLOCATING';

/** Every row that an allocating AMRM client or the scheduler has for the client's attempt. */
function* rowCounts(view: SystemView): Iterable<RowCounts> {
  const scheduler = schedulerIn(view);
  for (const { address, value, context } of lifecycles<AmrmClientContext>(view, 'amrm-client')) {
    const { attemptId } = context;
    const table = serviceAt<AmrmClientState>(view, address)?.table;
    const tables = scheduler?.asksOf(attemptId);
    if (!isAllocating(value) || !table || !tables) continue;
    const rows = new Map<string, RowCounts>();
    const rowAt = (group: Parameters<typeof rowKey>[0], location: string): RowCounts => {
      const row = rows.get(rowKey(group, location)) ?? { attemptId, location, wanted: 0, asked: 0 };
      rows.set(rowKey(group, location), row);
      return row;
    };
    for (const { request, remaining } of table.requests.values()) {
      for (const { location } of table.rowsOf(request)) rowAt(request, location).wanted += remaining;
    }
    for (const asks of tables) {
      if (asks.master) continue;
      rowAt(asks, ANY_HOST).asked = asks.count;
      for (const [location, { count }] of asks.rows) rowAt(asks, location).asked = count;
    }
    yield* rows.values();
  }
}

/** Whether the client wants a container on the row's host, or has yet to tell the scheduler that it no longer does. */
function backsRow({ table, staleRows, unanswered }: AmrmClientState, key: string): boolean {
  const unsent = unanswered?.type === 'ALLOCATE_CALL' ? unanswered.asks : [];
  const wanted = [...table.requests.values()].flatMap(({ request }) => table.rowsOf(request));
  return staleRows.has(key) || [...unsent, ...wanted].some((row) => rowKey(row, row.location) === key);
}

/**
 * The harm that `ask-rows-match-requests` forestalls. It compares two daemons in every state, which leaves a search no
 * order to skip, so only the scenarios that name it have it.
 */
export const noGrantFromStaleRow: Invariant = {
  name: 'no-grant-from-stale-ask-row',
  says: 'No node-local grant rests on an ask row that no live request backs.',
  holds: 'always',
  reads: ['amrm-client', 'scheduler'],
  *check(view) {
    for (const { address, value, context } of lifecycles<AmrmClientContext>(view, 'amrm-client')) {
      const client = serviceAt<AmrmClientState>(view, address);
      if (!client || !isAllocating(value)) continue;
      for (const grant of schedulerIn(view)?.containersOf(applicationOfAttempt(context.attemptId)) ?? []) {
        const { id, state, locality, host } = grant;
        if (state !== 'ALLOCATED' || locality !== 'NODE_LOCAL' || attemptOfContainer(id) !== context.attemptId)
          continue;
        if (!backsRow(client, rowKey(grant, host)))
          yield `${id} counts as node-local on ${host}, though no open request names that host.`;
      }
    }
  },
};

export const askInvariants: readonly Invariant[] = [
  {
    name: 'requests-are-not-lost',
    says: 'Each requested container is pending, delivered or cancelled.',
    holds: 'settled',
    reads: ['amrm-client', 'scheduler'],
    *check(view) {
      for (const { attemptId, location, wanted, asked } of rowCounts(view)) {
        if (location !== ANY_HOST || asked >= wanted) continue;
        yield `${attemptId} waits for ${wanted} more, and the scheduler owes it ${asked}.`;
      }
    },
  },
  {
    name: 'ask-rows-match-requests',
    says: "Each of the scheduler's ask rows equals the number of unsatisfied requests that cover its place.",
    holds: 'settled',
    reads: ['amrm-client', 'scheduler'],
    *check(view) {
      for (const { attemptId, location, wanted, asked } of rowCounts(view)) {
        if (asked !== wanted) yield `The row for ${location} says ${asked}, and ${attemptId} wants ${wanted} there.`;
      }
    },
  },
  {
    name: 'allocate-takes-effect-once',
    says: 'An allocate call and its retries reach the scheduler once between them.',
    holds: 'always',
    reads: ['messages:ALLOCATE', 'messages:ALLOCATION'],
    subjectOf: ({ message }: Envelope) => ('attemptId' in message ? `${message.attemptId}` : undefined),
    *check(view) {
      // An attempt has one call open at a time, so a second on its way to the scheduler or back is the same again.
      const underWay = new Set<unknown>();
      for (const { message } of view.messages()) {
        if (!['ALLOCATE', 'ALLOCATION'].includes(message.type) || !('attemptId' in message)) continue;
        if (underWay.has(message.attemptId)) yield `One call of ${message.attemptId} is being applied twice.`;
        underWay.add(message.attemptId);
      }
    },
  },
];
