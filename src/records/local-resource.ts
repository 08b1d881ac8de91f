import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { type ApplicationId, applicationOfContainer, type ContainerId } from './ids.ts';

/** Who shares a downloaded copy: everyone on the node, one user, or one application. */
export type Visibility = 'PUBLIC' | 'PRIVATE' | 'APPLICATION';

/** Where a file comes from, and what is done to it on arrival. */
export interface ResourceSource {
  /** An absolute path, or a `file:`, `http:` or `https:` URL. A served cluster also takes Hadoop's filesystems. */
  readonly url: string;
  /** ARCHIVE is unpacked into a directory. PATTERN unpacks the jar entries that match, and keeps the jar. */
  readonly type: 'FILE' | 'ARCHIVE' | 'PATTERN';
  readonly pattern?: string;
  /** A file's modification time in whole milliseconds. A source that no longer has it fails to localize. */
  readonly timestamp?: number;
  /** Anything else that tells this content from other content at the same URL. */
  readonly version?: string;
}

/** A file that a container needs in its working directory. */
export interface LocalResource extends ResourceSource {
  readonly visibility: Visibility;
}

export type CacheScope =
  | { readonly visibility: 'PUBLIC' }
  | { readonly visibility: 'PRIVATE'; readonly user: string }
  | { readonly visibility: 'APPLICATION'; readonly applicationId: ApplicationId };

/** Requests with equal keys share one cache entry. */
export interface ResourceRequest {
  readonly key: string;
  readonly scope: CacheScope;
  readonly source: ResourceSource;
}

/** A complete copy on disk. */
export interface LocalCopy {
  readonly path: string;
  readonly size: number;
}

/** The cache in which a container's file of this visibility belongs. */
export function scopeOf(
  { container, user }: { container: { id: ContainerId }; user: string },
  visibility: Visibility,
): CacheScope {
  if (visibility === 'APPLICATION') return { visibility, applicationId: applicationOfContainer(container.id) };
  return visibility === 'PRIVATE' ? { visibility, user } : { visibility };
}

export function resourceRequest(scope: CacheScope, source: ResourceSource): ResourceRequest {
  const owner = 'user' in scope ? scope.user : 'applicationId' in scope ? scope.applicationId : '';
  const { url, type, pattern, timestamp, version } = source;
  // A digest, because a key shows in addresses and events and a URL may hold credentials.
  const identity = JSON.stringify([scope.visibility, owner, url, type, pattern, timestamp, version]);
  return { key: bytesToHex(sha256(utf8ToBytes(identity))).slice(0, 32), scope, source };
}

/** A URL fit to show: without the user name, password, query and fragment, where credentials travel. */
export const displayUrl = (url: string): string =>
  /^https?:/i.test(url) ? url.replace(/^(https?:\/\/)[^/?#]*@/i, '$1').replace(/[?#].*/s, '') : url;

/** A path as it stands in a URL. */
export const escapedPath = (path: string): string => path.split('/').map(encodeURIComponent).join('/');
