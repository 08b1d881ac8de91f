import type { AppInput } from '../../machines/app.ts';
import { rm } from '../../records/addresses.ts';
import type { ApplicationId } from '../../records/ids.ts';
import type { SubmissionReport } from '../../records/reports.ts';
import type { AppEnded, AppEvent, AppManagerMessage, AppRecord } from '../../records/resource-manager-messages.ts';
import { publish } from '../../records/timeline.ts';
import { OrderedMap, remember } from '../../runtime/canonical.ts';
import { type Address, cancel, spawn, timer } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';

export interface AppManagerInput {
  /** For a submission that names no limit of its own. */
  readonly maxAttempts: number;
  readonly masterExpiryMs: number;
  readonly historyLimit: number;
  readonly timeline?: boolean;
}

/** What is kept of a submission. The launch context, which may hold secrets, goes when the application does. */
export interface CompletedApp extends SubmissionReport, AppRecord {
  readonly finishedAt: number;
}

export interface AppManagerState extends AppManagerInput {
  /** Each with the addresses of those who wait for its end. */
  readonly live: Map<ApplicationId, SubmissionReport & { readonly replyTo?: readonly Address<AppEnded>[] }>;
  readonly history: OrderedMap<ApplicationId, CompletedApp>;
}

/** Kills an application whose lifetime is over, or else waits until it will be. */
function watchLifetime({ live }: AppManagerState, applicationId: ApplicationId, out: Outbox): void {
  const expiresAt = live.get(applicationId)?.expiresAt;
  if (expiresAt === undefined) return;
  if (expiresAt <= out.now) out.send(rm.app(applicationId), { type: 'KILL', diagnostics: 'Its lifetime is over.' });
  else out.emit(timer<AppManagerMessage>(applicationId, expiresAt - out.now, { type: 'EXPIRY_DUE', applicationId }));
}

function setExpiry(state: AppManagerState, id: ApplicationId, expiresAt: number, out: Outbox): void {
  const admission = state.live.get(id);
  if (admission) state.live.set(id, { ...admission, expiresAt });
  watchLifetime(state, id, out);
}

const summarize = ({ live, history }: AppManagerState) => ({ live: live.size, completed: history.size });

/** The owner of the applications, and the keeper of their history. */
export const appManager = service<AppManagerInput, AppManagerState, AppManagerMessage, ReturnType<typeof summarize>>({
  create: (input) => ({ ...input, live: new Map(), history: new OrderedMap() }),
  on: {
    SUBMIT(state, { submission, replyTo }, out) {
      const { id, name, user, type, tags, label, acls, master, lifetimeMs } = submission;
      if (replyTo) out.send(replyTo, { type: 'SUBMITTED' });
      if (state.live.has(id) || state.history.has(id)) return;
      state.live.set(id, { name, user, type, tags, label, acls, managed: master.managed, startedAt: out.now });
      const maxAttempts = submission.maxAttempts ?? state.maxAttempts;
      out.emit(spawn<AppInput>(rm.app(id), 'app', { submission, maxAttempts, masterExpiryMs: state.masterExpiryMs }));
      out.send(rm.app(id), { type: 'START' });
      if (lifetimeMs !== undefined) setExpiry(state, id, out.now + lifetimeMs, out);
    },
    SET_EXPIRY: (state, { applicationId, expiresAt }, out) => setExpiry(state, applicationId, expiresAt, out),
    EXPIRY_DUE: (state, { applicationId }, out) => watchLifetime(state, applicationId, out),
    AWAIT_APP({ live, history }, { applicationId, replyTo }, out) {
      const admission = live.get(applicationId);
      if (admission) live.set(applicationId, { ...admission, replyTo: [...(admission.replyTo ?? []), replyTo] });
      else out.send(replyTo, { type: 'APP_ENDED', record: history.get(applicationId) });
    },
    APP_COMPLETED({ live, history, historyLimit, timeline }, { record }, out) {
      const found = live.get(record.id);
      if (!found) return out.invalid();
      const { replyTo = [], ...admission } = found;
      if (timeline) out.emit(publish({ type: 'APP_COMPLETED', record }));
      for (const address of replyTo) out.send(address, { type: 'APP_ENDED', record });
      live.delete(record.id);
      if (admission.expiresAt !== undefined) out.emit(cancel(record.id));
      remember(history, record.id, { ...admission, ...record, finishedAt: out.now }, historyLimit);
    },
    // An ended application needs nothing more, but a node that only now says it has its files must drop them.
    UNDELIVERED(_, { to, message }, out) {
      const late = message as AppEvent;
      if (late.type !== 'APP_RUNNING_ON_NODE') return;
      out.send(rm.node(late.nodeId), { type: 'CLEANUP_APP', applicationId: to.slice(rm.app('').length) });
    },
  },
  summarize,
});
