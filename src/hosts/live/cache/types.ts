import type { Progress } from '../../../cache/download/downloader.ts';
import type { DownloadPolicy } from '../../../cache/download/policy.ts';
import type { Fetcher } from '../../../cache/download/transport.ts';

export interface CacheSettings extends Partial<DownloadPolicy> {
  /** Where the files are kept. It is made if need be, and one process uses it at a time. */
  readonly dir: string;
  /** The size that the cache keeps to, by evicting the least recently used files that nobody holds. Default 10 GiB. */
  readonly targetBytes?: number;
  /** The number of entries that it keeps to in the same way, since each takes a few KB of memory. Default 150,000. */
  readonly targetEntries?: number;
  /** Makes every request in place of Node's HTTP client, and may serve other schemes, such as `s3:`. */
  readonly fetch?: Fetcher;
}

export interface AcquireOptions {
  /** An `http:`, `https:` or `file:` URL, or the path of a file or directory. */
  readonly url: string | URL;
  /** Makes the entry private to this user. Without it the entry is public. */
  readonly user?: string;
  /** Names the entry in place of its URL and headers, for those that vary, such as signed ones. */
  readonly key?: string;
  /** How many milliseconds old a copy may be before its source is asked again, whatever the source said. */
  readonly maxAge?: number;
  /** `sha256:HEX`, or `sha256-BASE64`. A copy that matched never goes stale, unless `maxAge` says so. */
  readonly checksum?: string;
  /** Unpacks a zip, jar, tar or tar.gz archive, so that the lease's path is a directory. */
  readonly unpack?: boolean;
  /** Sent to the URL's own origin, and to no other. */
  readonly headers?: Readonly<Record<string, string>> | Headers;
  /** In place of the cache's fetcher. */
  readonly fetch?: Fetcher;
  /** Gives up this call alone. A download stops once all its callers have given up. */
  readonly signal?: AbortSignal;
  /** Called as bytes arrive, also for a download that another call started. */
  readonly onProgress?: (progress: Progress) => void;
  /** Says in `stats()` who holds the lease. */
  readonly holder?: string;
}

/** Keeps a file on disk, and unchanged, until it is released. */
export interface Lease extends AsyncDisposable {
  readonly id: string;
  /** The read-only file, or the directory of an unpacked archive. */
  readonly path: string;
  /** In bytes. */
  readonly size: number;
  /** The whole file. For a small one this is much quicker than `readFile`. It rejects for a directory. */
  read(): Promise<Buffer>;
  /** Lets the file be evicted. Releasing twice is harmless. */
  release(): Promise<void>;
}

export interface EntryStats {
  /** Without its credentials and query. */
  readonly url: string;
  /** Null for a public entry. */
  readonly user: string | null;
  readonly state: 'DOWNLOADING' | 'LOCALIZED';
  /** Null until it is downloaded. */
  readonly path: string | null;
  readonly size: number | null;
  /** It is outdated, and goes with its last lease. */
  readonly retired: boolean;
  /** The leases on it and the calls that wait for it: the `holder` that each gave, or else the lease's id. */
  readonly holders: readonly string[];
}

/** What has happened since the cache was opened. */
export interface CacheCounts {
  /** Calls served by a copy that was there already. */
  hits: number;
  /** Calls that waited for a download. */
  misses: number;
  /** Downloads that completed. */
  downloads: number;
  /** Downloads and revalidations that failed or were abandoned. */
  failures: number;
  /** Times that a server confirmed a stale copy. */
  revalidations: number;
}

export interface CacheStats extends Readonly<CacheCounts> {
  readonly targetBytes: number;
  /** The size of all entries, held or not. */
  readonly bytes: number;
  /** The leases not yet released, and the calls not yet answered. */
  readonly leases: number;
  /** Those that are held, then the rest in the order in which they would be evicted. */
  readonly entries: readonly EntryStats[];
}
