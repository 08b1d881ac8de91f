import type { RetryPolicy } from '../rpc/settings.ts';

/** Long enough for a failover, and shorter than a download may stall. */
export const NAMENODE_RETRY: RetryPolicy = { timeoutMs: 20_000, maxWaitMs: 20_000, retryIntervalMs: 250 };

/** Ends a file's name while it is written. Hadoop's readers of logs pass over such a file. */
export const UNFINISHED = '.tmp';

export const missing = (path: string): Error => new Error(`${path} does not exist`);

/** Names something that only Hadoop's own client can read. */
export class NeedsHadoopJars extends Error {
  constructor(what: string) {
    super(`only Hadoop's own client can read ${what}`);
  }
}
