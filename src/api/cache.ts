// `yarnlet/cache`. It must load neither the scheduler nor a server.
import { Cache } from '../hosts/live/cache/cache.ts';
import type { CacheSettings } from '../hosts/live/cache/types.ts';

export type { Cache } from '../hosts/live/cache/cache.ts';
export type { AcquireOptions, CacheStats, EntryStats, Lease } from '../hosts/live/cache/types.ts';
export type { Progress } from '../hosts/live/download/downloader.ts';
export { DownloadError } from '../hosts/live/download/failure.ts';
export type { Fetcher } from '../hosts/live/download/http.ts';
export { InputError } from '../records/errors.ts';
export type { SystemEvent } from '../records/system-events.ts';

export interface CacheOptions extends CacheSettings {}

/**
 * Opens a download cache, with whatever an earlier process completed in the directory. It rejects with an `InputError`
 * if another process has the directory open, or a newer yarnlet wrote it.
 *
 * @example
 * const cache = await openCache({ dir: 'cache', targetBytes: 2e9 });
 * const lease = await cache.acquire({ url: 'https://example.org/model.bin' });
 * await load(lease.path);
 * await lease.release();
 */
export function openCache(options: CacheOptions): Promise<Cache> {
  return Cache.open(options);
}
