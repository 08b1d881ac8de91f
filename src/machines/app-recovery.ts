// What an application's stored facts say of it.
import type { AttemptRecord } from '../records/resource-manager-messages.ts';
import type { StoredApp, StoredAppState, StoredAttempt } from '../records/stored-applications.ts';

export const wasAccepted = ({ state, attempts }: StoredApp): boolean => state !== undefined || attempts.length > 0;

export const runningAttempt = ({ attempts }: StoredApp): StoredAttempt | undefined => attempts.find(({ end }) => !end);

/** An attempt that finished or was killed settles its application's end, whether or not that was stored too. */
export function endOf({ state, attempts }: StoredApp): StoredAppState['end'] {
  const last = attempts.at(-1)?.end;
  if (state?.end || !last || last.state === 'FAILED') return state?.end;
  const diagnostics = last.state === 'KILLED' ? 'Killed just before the ResourceManager restarted.' : last.diagnostics;
  return { state: last.state, finalStatus: last.finalStatus, diagnostics, at: last.at };
}

export const endedAttemptsOf = ({ attempts }: StoredApp): AttemptRecord[] =>
  attempts.flatMap(({ id, end, masterContainer, endpoint }) =>
    end ? { id, state: end.state, diagnostics: end.diagnostics, masterContainer, endpoint } : [],
  );

/** When each failure that counts came. */
export const failureTimesOf = ({ attempts }: StoredApp): number[] =>
  attempts.flatMap(({ end }) => (end?.state === 'FAILED' && end.counts ? end.at : []));
