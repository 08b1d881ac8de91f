import { rm } from '../../records/addresses.ts';
import type { StateStoreMessage } from '../../records/resource-manager-messages.ts';
import { EPOCH_KEY, type StoreWrite } from '../../records/state-store.ts';
import type { WriteState } from '../../records/stored-applications.ts';
import { open, timer } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';

const RETRY_MS = 1000;

export interface StateStoreInput {
  /** What an earlier process left. */
  readonly entries?: readonly StoreWrite[];
  /** Whether a write counts only once the store port has made it durable. Otherwise all is kept in memory. */
  readonly durable?: boolean;
}

/** One that `loads` is a ResourceManager's first, and is answered with all the entries. */
type Pending = Omit<WriteState, 'type'> & { readonly loads?: true };

export interface StateStoreState {
  readonly durable: boolean;
  readonly entries: Map<string, unknown>;
  /** That of the last ResourceManager to ask for the entries. */
  epoch: number;
  /** What the port has been given, or is about to be given again. */
  writing: Pending[];
  /** What has come since. It all goes in the next request. */
  queued: Pending[];
}

function commit({ entries }: StateStoreState, { epoch, writes, notice, loads }: Pending, out: Outbox): void {
  for (const [key, value] of writes) {
    if (value === null) entries.delete(key);
    else entries.set(key, value);
  }
  if (notice) out.send(rm.appRecovery, { type: 'STATE_WRITTEN', epoch, notice });
  if (!loads) return;
  out.send(rm.appRecovery, { type: 'STATE_LOADED', epoch, entries: [...entries].sort(([a], [b]) => (a < b ? -1 : 1)) });
}

function writeQueued(state: StateStoreState, out: Outbox): void {
  state.writing = [...state.writing, ...state.queued.splice(0)];
  if (state.writing.length === 0) return;
  out.emit(open('write', { port: 'store', writes: state.writing.flatMap(({ writes }) => writes) }));
}

function write(state: StateStoreState, pending: Pending, out: Outbox): void {
  if (pending.epoch < state.epoch) return;
  state.epoch = pending.epoch;
  if (!state.durable) commit(state, pending, out);
  else if (state.queued.push(pending) && state.writing.length === 0) writeQueued(state, out);
}

const summarize = ({ epoch, entries, writing, queued }: StateStoreState) => ({
  epoch,
  keys: entries.size,
  unwritten: writing.length + queued.length,
});

/** Hadoop's RMStateStore. It lies outside the ResourceManager, and so outlives it. */
export const stateStore = service<StateStoreInput, StateStoreState, StateStoreMessage, ReturnType<typeof summarize>>({
  create: ({ entries, durable = false }) => ({ durable, entries: new Map(entries), epoch: 0, writing: [], queued: [] }),
  on: {
    LOAD_STATE: (state, { epoch }, out) => write(state, { epoch, writes: [[EPOCH_KEY, epoch]], loads: true }, out),
    WRITE_STATE: write,
    STORE_WRITTEN(state, _, out) {
      for (const pending of state.writing.splice(0)) commit(state, pending, out);
      writeQueued(state, out);
    },
    // A submission can be refused. All else is about work that has been accepted, and has to wait.
    STORE_FAILED(state, { diagnostics: failure }, out) {
      const unwritten = [...state.writing.splice(0), ...state.queued.splice(0)];
      for (const pending of unwritten) {
        const { epoch, notice } = pending;
        if (notice?.type === 'APP_NEW_SAVED')
          out.send(rm.appRecovery, { type: 'STATE_WRITTEN', epoch, notice, failure });
        else state.writing.push(pending);
      }
      if (state.writing.length > 0) out.emit(timer<StateStoreMessage>('retry', RETRY_MS, { type: 'WRITE_DUE' }));
    },
    WRITE_DUE: (state, _, out) => writeQueued(state, out),
  },
  summarize,
});
