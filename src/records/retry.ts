/** When a node runs a container's command again, in the same working directory: Hadoop's ContainerRetryContext. */
export interface RetryPolicy {
  /** Absent means every exit code above 0. */
  readonly exitCodes?: readonly number[];
  /** Absent means for ever. */
  readonly maxRetries?: number;
  /** The pause before each retry. */
  readonly intervalMs: number;
  /** A retry counts towards `maxRetries` only for this long. Absent means for ever. */
  readonly failuresValidityMs?: number;
}

/** The retries that count towards the limit, and when each came if they count only for a time. */
export interface Retries {
  readonly count: number;
  readonly times?: readonly number[];
}

/** Those of SIGKILL and SIGTERM. Somebody meant the process to end. */
const KILLED = [137, 143];

/** The retries with one more, or undefined if this exit earns none. */
export function nextRetry(
  policy: RetryPolicy | undefined,
  before: Retries | undefined,
  { exitStatus, now = 0 }: { readonly exitStatus: number; readonly now?: number },
): Retries | undefined {
  if (!policy || exitStatus <= 0 || KILLED.includes(exitStatus)) return undefined;
  const { exitCodes, maxRetries, failuresValidityMs } = policy;
  if (exitCodes && !exitCodes.includes(exitStatus)) return undefined;
  if (maxRetries === undefined) return { count: 0 };
  const times =
    failuresValidityMs === undefined
      ? undefined
      : (before?.times ?? []).filter((time) => now - time <= failuresValidityMs);
  const count = (times?.length ?? before?.count ?? 0) + 1;
  return count > maxRetries ? undefined : { count, ...(times && { times: [...times, now] }) };
}
