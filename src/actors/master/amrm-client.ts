import { type AmrmClientContext, amrmClientChart } from '../../machines/amrm-client.ts';
import { rm } from '../../records/addresses.ts';
import type { Outcome } from '../../records/application.ts';
import { ANY_HOST, type Topology } from '../../records/ask.ts';
import type { Container } from '../../records/container.ts';
import { attemptOfContainer, type ContainerId } from '../../records/ids.ts';
import type { AllocateCall, Grant, MasterCall } from '../../records/master-messages.ts';
import { chartService } from '../../runtime/chart-service.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { eventOf } from '../../runtime/tell.ts';
import { addCall, forgetCalls, type NodeCalls, noteAnswer } from './node-calls.ts';
import { type OutstandingRequest, RequestTable, type Row, rowKey } from './request-table.ts';

export interface AmrmClientState {
  readonly table: RequestTable;
  /** Rows whose count at the ResourceManager may differ from ours. */
  readonly staleRows: Map<string, Row>;
  readonly releases: Set<ContainerId>;
  /** Grants that went straight back. The ApplicationMaster never saw them, and is spared their completions. */
  readonly surplus: Set<ContainerId>;
  /** The containers whose end it has yet to hear of, and whether it has released each. Absent in older snapshots. */
  readonly held?: Map<ContainerId, boolean>;
  readonly blacklist: Set<string>;
  /** True adds a place to the blacklist, and false removes it. */
  readonly blacklistChanges: Map<string, boolean>;
  /** The call that awaits its response. */
  unanswered: MasterCall | null;
  readonly nodeCalls: NodeCalls;
}

interface SavedClient extends Omit<AmrmClientState, 'table'> {
  readonly topology: Topology;
  readonly requests: readonly OutstandingRequest[];
}

export interface AmrmClientOptions {
  /** Which of a request's rows to send again when one of its containers is granted. */
  readonly rowsChangedByGrant?: (rows: readonly Row[]) => Row[];
}

/** The scheduler lowers only the rows of the place where a container landed; the alternatives are ours to lower. */
const everyHostAndRack = (rows: readonly Row[]): Row[] => rows.filter(({ location }) => location !== ANY_HOST);

function markStale({ staleRows }: AmrmClientState, rows: readonly Row[]): void {
  for (const row of rows) staleRows.set(rowKey(row, row.location), row);
}

function callResourceManager(state: AmrmClientState, call: MasterCall, out: Outbox): void {
  state.unanswered = call;
  out.send(rm.amService, call);
}

const wantCallIfChanged = ({ staleRows, releases, blacklistChanges }: Omit<AmrmClientState, 'table'>) =>
  staleRows.size + releases.size + blacklistChanges.size > 0 ? { callWanted: true } : undefined;

function migrate({ phase, ...saved }: SavedClient & AmrmClientContext & { phase: string }) {
  const { topology, requests, staleRows, releases, surplus, blacklist, blacklistChanges, unanswered, ...rest } = saved;
  const state = { topology, requests, staleRows, releases, surplus, blacklist, blacklistChanges, unanswered };
  return {
    value: phase === 'allocating' && !unanswered ? 'IDLE' : phase.toUpperCase(),
    context: { ...rest, ...wantCallIfChanged(saved) },
    state: { ...state, nodeCalls: new Map() },
  };
}

/** An ApplicationMaster's line to the ResourceManager: the `amrm-client` chart, with its requests and releases. */
export function amrmClient({ rowsChangedByGrant = everyHostAndRack }: AmrmClientOptions = {}) {
  function take(state: AmrmClientState, container: Container, sentRows: ReadonlyMap<string, Row>): Grant[] {
    // The scheduler lowers `*` by itself, and writing it again would buy surplus. But a grant
    // made before this very call overwrote its rows is not reflected in what the call wrote.
    const landedOn = [container.host, state.table.rackOf(container.host), ANY_HOST];
    const overwritten = landedOn.flatMap((location) => sentRows.get(rowKey(container, location)) ?? []);
    markStale(state, overwritten);
    const open = state.table.match(container);
    state.held?.set(container.id, !open);
    if (!open) {
      state.releases.add(container.id);
      state.surplus.add(container.id);
      const { priority, allocationRequestId, resource } = container;
      markStale(state, [{ priority, allocationRequestId, resource, location: ANY_HOST, relaxLocality: true }]);
      return [];
    }
    state.table.retire(open, 1);
    markStale(state, rowsChangedByGrant(state.table.rowsOf(open.request)));
    return [{ container, requestId: open.request.id }];
  }

  return chartService<typeof amrmClientChart, AmrmClientState>({
    chart: amrmClientChart,
    create: ({ topology = {} }) => ({
      table: new RequestTable(topology),
      staleRows: new Map(),
      releases: new Set(),
      surplus: new Set(),
      held: new Map(),
      blacklist: new Set(),
      blacklistChanges: new Map(),
      unanswered: null,
      nodeCalls: new Map(),
    }),
    actions: {
      addRequests(state, { context, event }, out) {
        for (const request of eventOf(event, 'ADD_REQUESTS').requests) {
          const diagnostics = state.table.clash(request);
          if (diagnostics) out.send(context.master, { type: 'REQUESTS_REFUSED', ids: [request.id], diagnostics });
          else {
            state.table.add(request);
            markStale(state, state.table.rowsOf(request));
          }
        }
        return wantCallIfChanged(state);
      },
      removeRequests(state, { event }) {
        for (const id of eventOf(event, 'REMOVE_REQUESTS').ids) {
          const open = state.table.requests.get(id);
          if (!open) continue;
          state.table.retire(open, open.remaining);
          markStale(state, state.table.rowsOf(open.request));
        }
        return wantCallIfChanged(state);
      },
      releaseContainers(state, { event }) {
        for (const id of eventOf(event, 'RELEASE_CONTAINERS').containerIds) {
          state.releases.add(id);
          if (state.held?.has(id)) state.held.set(id, true);
        }
        return wantCallIfChanged(state);
      },
      updateBlacklist(state, { event }) {
        const { blacklist, blacklistChanges } = state;
        const { add, remove } = eventOf(event, 'UPDATE_BLACKLIST').change;
        for (const place of add) blacklist.add(place);
        for (const place of remove) blacklist.delete(place);
        for (const place of [...add, ...remove]) blacklistChanges.set(place, blacklist.has(place));
        return wantCallIfChanged(state);
      },
      markAllStale(state) {
        for (const { request } of state.table.requests.values()) markStale(state, state.table.rowsOf(request));
        for (const id of [...((state.unanswered as AllocateCall | null)?.releases ?? []), ...state.surplus])
          state.releases.add(id);
        for (const [id, isReleased] of state.held ?? []) if (isReleased) state.releases.add(id);
        for (const place of state.blacklist) state.blacklistChanges.set(place, true);
        return wantCallIfChanged(state);
      },
      holdInherited({ held }, { event }) {
        for (const { id } of eventOf(event, 'AM_REGISTERED').terms.inherited) held?.set(id, held.get(id) ?? false);
      },
      register(state, { context: { attemptId, address: replyTo, endpoint }, event }, out) {
        const held = event.type === 'AM_REFUSED' && state.held ? [...state.held.keys()].sort() : undefined;
        callResourceManager(state, { type: 'REGISTER_AM', attemptId, endpoint, replyTo, wake: replyTo, held }, out);
      },
      finish: (state, { context: { attemptId, address: replyTo, outcome } }, out) =>
        callResourceManager(state, { type: 'FINISH_AM', attemptId, replyTo, outcome: outcome as Outcome }, out),
      call(state, { context: { attemptId, address: replyTo, responseId, progress } }, out) {
        const { staleRows, releases, blacklistChanges } = state;
        const places = (listed: boolean) =>
          [...blacklistChanges].flatMap(([place, is]) => (is === listed ? place : [])).sort();
        state.unanswered = {
          type: 'ALLOCATE_CALL',
          attemptId,
          replyTo,
          responseId,
          progress,
          asks: [...staleRows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => state.table.ask(row)),
          releases: [...releases].sort(),
          blacklist: blacklistChanges.size > 0 ? { add: places(true), remove: places(false) } : undefined,
        };
        // Clearing allocates a new table, even for a collection that is empty.
        for (const pending of [staleRows, releases, blacklistChanges]) if (pending.size > 0) pending.clear();
        out.send(rm.amService, state.unanswered);
      },
      repeatCall({ unanswered }, _, out) {
        if (unanswered) out.send(rm.amService, unanswered);
      },
      callNode: ({ nodeCalls }, { context, event }, out) =>
        out.emit(addCall(nodeCalls, eventOf(event, 'CALL_NODE'), context.address)),
      repeatNodeCalls({ nodeCalls }, _, out) {
        for (const call of nodeCalls.values()) out.emit(call);
      },
      takeNodeAnswer({ nodeCalls }, { context, event }, out) {
        const answer = eventOf(event, 'LAUNCHED', 'LAUNCH_FAILED', 'STOP_NOTED');
        if (noteAnswer(nodeCalls, answer)) out.send(context.master, answer);
      },
      dropCall(state) {
        state.unanswered = null;
      },
      deliverResponse(state, { context: { master, attemptId }, event }, out) {
        const { granted, completed, preempting, updatedNodes: nodes } = eventOf(event, 'ALLOCATE_RESPONSE');
        if (nodes.length > 0) out.send(master, { type: 'NODES_UPDATED', nodes });
        if (granted.length > 0) {
          const sentRows = new Map(
            (state.unanswered as AllocateCall).asks.map(({ count, ...row }) => [rowKey(row, row.location), row]),
          );
          const grants = granted.flatMap((container) => take(state, container, sentRows));
          if (grants.length > 0) out.send(master, { type: 'CONTAINERS_ALLOCATED', grants });
        }
        if (state.nodeCalls.size > 0) for (const { id } of completed) forgetCalls(state.nodeCalls, id);
        // A ResourceManager that has restarted may tell of an end again. An earlier attempt's containers are never sure to be held.
        const isNews = (id: ContainerId) =>
          !state.held || state.held.delete(id) || attemptOfContainer(id) !== attemptId;
        const completions = completed.filter(({ id }) => isNews(id) && !state.surplus.delete(id));
        if (completions.length > 0) out.send(master, { type: 'CONTAINERS_COMPLETED', completions });
        if (preempting.length > 0) out.send(master, { type: 'PREEMPTION_WARNED', containerIds: preempting });
        return wantCallIfChanged(state);
      },
    },
    details: ({ table }) => ({
      openRequests: table.requests.size,
      containersWanted: [...table.requests.values()].reduce((sum, { remaining }) => sum + remaining, 0),
    }),
    codec: {
      save: ({ table, ...rest }): SavedClient => ({
        ...rest,
        topology: table.topology,
        requests: [...table.requests.values()],
      }),
      restore({ topology, requests, ...rest }: SavedClient) {
        const table = new RequestTable(topology);
        for (const { request, remaining } of requests) table.add(request, remaining);
        return { ...rest, table };
      },
    },
    migrate,
  });
}
