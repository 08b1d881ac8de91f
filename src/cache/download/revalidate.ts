import { statSync } from 'node:fs';
import type { ResourceSource } from '../../records/local-resource.ts';
import type { CopyStore, StoredCopy } from '../disk/copy-store.ts';
import { type HeaderValues, isFresh, isSameVariant } from './freshness.ts';
import { isHttp, isLocal, localPath, sourceVersion } from './source.ts';

interface Reuse extends Pick<ResourceSource, 'url' | 'timestamp'> {
  /** Any whole copy will do, whatever has become of its source. */
  readonly isPinned?: boolean;
  /** In place of all that the source said about reuse. */
  readonly maxAgeMs?: number;
  readonly headers?: Readonly<HeaderValues>;
}

/**
 * Whether a stored copy may be used again. It may if it is `fresh`, or its local source is `unchanged`. A `stale` one
 * needs a conditional request, which the downloader makes, and an `unusable` one a new download.
 */
export async function revalidate(
  store: CopyStore,
  copy: StoredCopy,
  { url, timestamp, isPinned, maxAgeMs, headers }: Reuse,
): Promise<'fresh' | 'unchanged' | 'stale' | 'unusable'> {
  const { freshness } = copy;
  if (!(await store.isIntact(copy))) return 'unusable';
  if (isPinned || (isFresh(freshness, maxAgeMs) && (maxAgeMs || isSameVariant(freshness, headers)))) return 'fresh';
  // On one of Hadoop's filesystems the timestamp names the content, and a NodeManager asks no more.
  if (!isLocal(url)) return timestamp === undefined || isHttp(url) ? 'stale' : 'fresh';
  const current = await sourceVersion(url);
  if (current !== undefined && current === freshness?.etag) return 'unchanged';
  if (timestamp === undefined) return 'unusable';
  // A Hadoop client asks for the file as it was at one time. Once the source has another, only the copy can be that.
  return current !== undefined && timestamp === Math.trunc(statSync(localPath(url)).mtimeMs) ? 'unusable' : 'fresh';
}
