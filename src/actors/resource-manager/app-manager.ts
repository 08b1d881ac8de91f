import type { AppInput } from '../../machines/app.ts';
import { rm } from '../../records/addresses.ts';
import type { Submission } from '../../records/application.ts';
import type { ApplicationId } from '../../records/ids.ts';
import type { SubmissionReport } from '../../records/reports.ts';
import type {
  AppEnded,
  AppEvent,
  AppManagerMessage,
  AppRecoveryMessage,
  Submitted,
} from '../../records/resource-manager-messages.ts';
import { save } from '../../records/saving.ts';
import type { RecoveredApplication } from '../../records/scheduler-messages.ts';
import type { StoreWrite } from '../../records/state-store.ts';
import { type SaveNotice, storeKey } from '../../records/stored-applications.ts';
import { publish } from '../../records/timeline.ts';
import { OrderedMap } from '../../runtime/canonical.ts';
import { type Address, cancel, type Message, spawn, timer } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';
import { type Holding, holding } from './holding.ts';
import { type CompletedApp, completionWrites, readApplications, schedulerShare } from './stored-state.ts';

export interface AppManagerInput {
  /** For a submission that names no limit of its own. */
  readonly maxAttempts: number;
  readonly masterExpiryMs: number;
  readonly historyLimit: number;
  readonly timeline?: boolean;
  /** Set if there is a state store. `waitMs` is how long the nodes have to come back. */
  readonly store?: { readonly waitMs: number };
  readonly epoch?: number;
}

export interface AppManagerState extends AppManagerInput, Holding {
  /** Each with the addresses of those who wait for its end. */
  readonly live: Map<ApplicationId, SubmissionReport & { readonly replyTo?: readonly Address<AppEnded>[] }>;
  readonly history: OrderedMap<ApplicationId, CompletedApp>;
  /** Who waits for each submission that is not stored yet. */
  readonly unsaved?: Map<ApplicationId, Address<Submitted>[]>;
  /** How many applications have yet to take `RECOVER`, and what the scheduler is told when all have. */
  recovering?: { awaited: number; readonly applications: readonly RecoveredApplication[] };
}

const applicationAt = (address: string): ApplicationId => address.slice(rm.app('').length);

const storeEpoch = ({ store, epoch = 0 }: AppManagerState): number | undefined => store && epoch;

function write(state: AppManagerState, writes: readonly StoreWrite[], out: Outbox, notice?: SaveNotice): void {
  for (const effect of save(storeEpoch(state), writes, notice)) out.emit(effect);
}

const LIFETIME_IS_OVER = 'Application is killed by ResourceManager as it has exceeded the lifetime period.';

/** Kills an application whose lifetime is over, or else waits until it will be. */
function watchLifetime({ live }: AppManagerState, applicationId: ApplicationId, out: Outbox): void {
  const expiresAt = live.get(applicationId)?.expiresAt;
  if (expiresAt === undefined) return;
  if (expiresAt <= out.now) out.send(rm.app(applicationId), { type: 'KILL', diagnostics: LIFETIME_IS_OVER });
  else out.emit(timer<AppManagerMessage>(applicationId, expiresAt - out.now, { type: 'EXPIRY_DUE', applicationId }));
}

function setExpiry(state: AppManagerState, id: ApplicationId, expiresAt: number, out: Outbox): void {
  const admission = state.live.get(id);
  if (admission) state.live.set(id, { ...admission, expiresAt });
  watchLifetime(state, id, out);
}

function addApp(state: AppManagerState, submission: Submission, startedAt: number, out: Outbox, isRecovered?: true) {
  const { id, name, user, type, tags, label, acls, master, lifetimeMs, maxAttempts = state.maxAttempts } = submission;
  const expiry = lifetimeMs === undefined ? undefined : { expiresAt: startedAt + lifetimeMs };
  state.live.set(id, { name, user, type, tags, label, acls, managed: master.managed, startedAt, ...expiry });
  const input = { submission, maxAttempts, masterExpiryMs: state.masterExpiryMs };
  const stored = state.store && { epoch: storeEpoch(state), startedAt, isRecovered };
  out.emit(spawn<AppInput>(rm.app(id), 'app', { ...input, ...stored }));
}

/** Forgets the oldest applications that are too many, and gives the writes that forget them in the store. */
function trimHistory({ history, historyLimit }: AppManagerState): StoreWrite[] {
  const writes: StoreWrite[] = [];
  for (const id of history.keys()) {
    if (history.size <= historyLimit) break;
    history.delete(id);
    writes.push([storeKey.completed(id), null]);
  }
  return writes;
}

const { on, release } = holding<AppManagerState, AppManagerMessage>({
  SUBMIT(state, { submission, replyTo }, out) {
    const { id } = submission;
    const isKnown = state.live.has(id) || state.history.has(id);
    if (!isKnown) state.unsaved?.set(id, []);
    if (replyTo && !state.unsaved?.get(id)?.push(replyTo)) out.send(replyTo, { type: 'SUBMITTED' });
    if (isKnown) return;
    addApp(state, submission, out.now, out);
    out.send(rm.app(id), { type: 'START' });
    watchLifetime(state, id, out);
  },
  SET_EXPIRY(state, { applicationId, expiresAt }, out) {
    if (state.live.has(applicationId)) write(state, [[storeKey.expiry(applicationId), expiresAt]], out);
    setExpiry(state, applicationId, expiresAt, out);
  },
  EXPIRY_DUE: (state, { applicationId }, out) => watchLifetime(state, applicationId, out),
  AWAIT_APP({ live, history }, { applicationId, replyTo }, out) {
    const admission = live.get(applicationId);
    if (admission) live.set(applicationId, { ...admission, replyTo: [...(admission.replyTo ?? []), replyTo] });
    else out.send(replyTo, { type: 'APP_ENDED', record: history.get(applicationId) });
  },
  APP_COMPLETED(state, { record }, out) {
    const found = state.live.get(record.id);
    if (!found) return out.invalid();
    const { replyTo = [], ...admission } = found;
    if (state.timeline) out.emit(publish({ type: 'APP_COMPLETED', record }));
    for (const address of replyTo) out.send(address, { type: 'APP_ENDED', record });
    state.live.delete(record.id);
    if (admission.expiresAt !== undefined) out.emit(cancel(record.id));
    const completed = { ...admission, ...record, finishedAt: record.finishedAt ?? out.now };
    state.history.set(record.id, completed);
    const forgotten = trimHistory(state);
    if (state.store) write(state, [...completionWrites(completed), ...forgotten], out);
  },
  FLUSH(state, { replyTo }, out) {
    if (state.store) write(state, [], out, { to: replyTo, type: 'FLUSHED' });
    else out.send(replyTo, { type: 'FLUSHED' });
  },
  // An ended application needs nothing more, but a node that only now says it has its files must drop them.
  UNDELIVERED(_, { to, message }, out) {
    const late = message as AppEvent;
    if (late.type !== 'APP_RUNNING_ON_NODE') return;
    out.send(rm.node(late.nodeId), { type: 'CLEANUP_APP', applicationId: applicationAt(to) });
  },
});

function openIfRecovered(state: AppManagerState, out: Outbox): void {
  const { recovering, store } = state;
  if (!store || recovering?.awaited !== 0) return;
  state.recovering = undefined;
  out.send(rm.amService, { type: 'RECOVER_APPS', applications: recovering.applications, waitMs: store.waitMs });
  // A kill may have come before there was an application to take it.
  for (const early of (state.held ?? []) as AppManagerMessage[])
    if (early.type === 'UNDELIVERED' && early.message.type === 'KILL') out.send<Message>(early.to, early.message);
  release(state, out);
}

/** An application that had left the ResourceManager needs no actor. */
function recover(state: AppManagerState, entries: readonly StoreWrite[], epoch: number, out: Outbox): void {
  const { unfinished, completed } = readApplications(entries);
  for (const app of completed) state.history.set(app.id, app);
  const forgotten = trimHistory(state);
  if (forgotten.length > 0) write(state, forgotten, out);
  for (const { submission, startedAt, stored, expiresAt } of unfinished) {
    addApp(state, submission, startedAt, out, true);
    out.send(rm.app(submission.id), { type: 'RECOVER', stored });
    if (expiresAt === undefined) watchLifetime(state, submission.id, out);
    else setExpiry(state, submission.id, expiresAt, out);
  }
  const applications = unfinished.flatMap(schedulerShare);
  const attemptIds = applications.flatMap(({ attempt }) => attempt?.id ?? []);
  if (epoch > 0) out.send(rm.launcher, { type: 'KEEP_MASTERS', epoch, attemptIds });
  state.recovering = { awaited: unfinished.length, applications };
  openIfRecovered(state, out);
}

const summarize = ({ live, history }: AppManagerState) => ({ live: live.size, completed: history.size });

/** The owner of the applications, and the keeper of their history. */
export const appManager = service<
  AppManagerInput,
  AppManagerState,
  AppManagerMessage | AppRecoveryMessage,
  ReturnType<typeof summarize>
>({
  create(input, out) {
    const state = { ...input, live: new Map(), history: new OrderedMap<ApplicationId, CompletedApp>() };
    if (!input.store) return state;
    out.send(rm.store, { type: 'LOAD_STATE', epoch: input.epoch ?? 0 });
    return { ...state, unsaved: new Map(), held: [] };
  },
  on: {
    ...on,
    // The store may still be answering an earlier ResourceManager.
    STATE_LOADED(state, { epoch, entries }, out) {
      if (epoch === storeEpoch(state)) recover(state, entries, epoch, out);
    },
    STATE_WRITTEN(state, { epoch, notice: { to, type }, failure }, out) {
      if (epoch !== storeEpoch(state)) return;
      if (failure === undefined) out.send<{ type: typeof type }>(to, { type });
      else out.send<AppEvent>(to, { type: 'APP_SAVE_FAILED', diagnostics: failure });
      if (type !== 'APP_NEW_SAVED') return;
      for (const replyTo of state.unsaved?.get(applicationAt(to)) ?? [])
        out.send(replyTo, { type: 'SUBMITTED', failure });
      state.unsaved?.delete(applicationAt(to));
    },
    APP_RECOVERED(state, _, out) {
      if (state.recovering) state.recovering.awaited--;
      openIfRecovered(state, out);
    },
  },
  summarize,
});
