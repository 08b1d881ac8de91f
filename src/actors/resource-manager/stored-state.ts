// Reads the state store's entries as applications.

import { schedulerSubmission } from '../../machines/app.ts';
import { endOf, runningAttempt, wasAccepted } from '../../machines/app-recovery.ts';
import { type ApplicationId, applicationOfAttempt } from '../../records/ids.ts';
import type { SubmissionReport } from '../../records/reports.ts';
import type { AppRecord } from '../../records/resource-manager-messages.ts';
import type { RecoveredApplication } from '../../records/scheduler-messages.ts';
import type { StoreWrite } from '../../records/state-store.ts';
import {
  type StoredApp,
  type StoredAppState,
  type StoredAttempt,
  type StoredSubmission,
  storeKey,
} from '../../records/stored-applications.ts';

/** What is kept of a submission. The launch context, which may hold secrets, goes when the application does. */
export interface CompletedApp extends SubmissionReport, AppRecord {
  readonly finishedAt: number;
}

export interface UnfinishedApp extends StoredSubmission {
  readonly stored: StoredApp;
  readonly expiresAt?: number;
}

/** `entries` are in the order of their keys. The completed come in the order in which they ended. */
export function readApplications(entries: readonly StoreWrite[]) {
  const valuesUnder = <Value>(key: (id: string) => string, prefix = key('')): Value[] =>
    entries.filter(([each]) => each.startsWith(prefix)).map(([, value]) => value as Value);
  const values = new Map(entries);
  const attempts = new Map<ApplicationId, StoredAttempt[]>();
  for (const attempt of valuesUnder<StoredAttempt>(storeKey.attempt)) {
    const id = applicationOfAttempt(attempt.id);
    attempts.set(id, [...(attempts.get(id) ?? []), attempt]);
  }
  const unfinished = valuesUnder<StoredSubmission>(storeKey.submission).map((each): UnfinishedApp => {
    const { id } = each.submission;
    const state = values.get(storeKey.state(id)) as StoredAppState | undefined;
    const expiresAt = values.get(storeKey.expiry(id)) as number | undefined;
    return { ...each, expiresAt, stored: { state, attempts: attempts.get(id) ?? [] } };
  });
  const completed = valuesUnder<CompletedApp>(storeKey.completed).sort((a, b) => a.finishedAt - b.finishedAt);
  return { unfinished, completed };
}

/** What the scheduler is to take back, if it had accepted the application and that has not ended. */
export function schedulerShare({ submission, stored }: UnfinishedApp): RecoveredApplication[] {
  if (endOf(stored) || !wasAccepted(stored)) return [];
  const { state, attempts } = stored;
  const running = runningAttempt(stored);
  const recovered = {
    application: schedulerSubmission(submission),
    placement: state && { queue: state.queue, priority: state.priority },
    attempt: running && { id: running.id, masterContainer: running.masterContainer },
    endedMasters: attempts.flatMap(({ end, masterContainer }) => (end && masterContainer?.id) ?? []),
  };
  return [recovered];
}

/** Replaces all that was stored of an application with its record. */
export const completionWrites = (app: CompletedApp): StoreWrite[] => [
  [storeKey.completed(app.id), app],
  ...[storeKey.submission, storeKey.state, storeKey.expiry].map((key) => [key(app.id), null] as const),
  ...app.attempts.map(({ id }) => [storeKey.attempt(id), null] as const),
];
