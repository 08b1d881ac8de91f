import { createReadStream, mkdirSync, renameSync, rmSync, type Stats, statSync } from 'node:fs';
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { ResourceSource } from '../../records/local-resource.ts';
import { InputError } from '../../runtime/errors.ts';
import { unlessAborted } from '../abort.ts';
import { archiveFormat, buildTree, type TreeJob } from '../archive/build-tree.ts';
import type { Content, CopyOwner, CopyStore, StoredCopy } from '../disk/copy-store.ts';
import { codeOf, reasonOf, removeTree, sealedMode } from '../disk/files.ts';
import type { Checksum } from './checksum.ts';
import { DownloadError, TransientFailure } from './failure.ts';
import { demandPublic, type FileStatus, type FileSystem, type OpenFileSystem, pathOf, walk } from './filesystem.ts';
import type { HttpClient, HttpOptions } from './http.ts';
import { versionOf } from './local-source.ts';
import { type DownloadPolicy, LONGEST_RETRY_AFTER_MS } from './policy.ts';
import { type Arrival, saveBody } from './save.ts';
import { checkSource, isHttp, isLocal, localPath, shownUrl, sourceName } from './source.ts';
import { Watchdog } from './watchdog.ts';

const LONGEST_RETRY_DELAY_MS = 30_000;
/** HDFS gives no file the right to be run, so a NodeManager gives it to all. */
const REMOTE_FILE_MODE = sealedMode(0o555);

export interface Progress {
  readonly receivedBytes: number;
  /** Undefined if the server did not say. */
  readonly totalBytes: number | undefined;
}

export interface Download extends HttpOptions {
  readonly source: ResourceSource;
  readonly owner: CopyOwner;
  readonly store: CopyStore;
  readonly signal: AbortSignal;
  readonly checksum?: Checksum;
  /** An ARCHIVE must be one, with no link out of it. A NodeManager keeps any other file as it is, and allows virtualenvs. */
  readonly strict?: boolean;
  /** A copy to keep, if the server says that the source has not changed. */
  readonly previous?: StoredCopy;
  /** Reads a URL that is neither local nor HTTP. */
  readonly openFileSystem?: OpenFileSystem;
  /** Called in each attempt that finds content to download. */
  readonly onContent?: () => void;
  readonly onProgress?: (progress: Progress) => void;
}

/** Turns sources into complete copies in a store, a bounded number at a time. */
export class Downloader {
  readonly #policy: DownloadPolicy;
  readonly #limit: LimitFunction;
  #http: Promise<HttpClient> | undefined;

  constructor(policy: DownloadPolicy) {
    this.#policy = policy;
    this.#limit = pLimit(Math.floor(policy.concurrency));
  }

  /** Gives a new copy, or `previous` renewed. It fails with a `DownloadError`, and then leaves nothing on disk. */
  async download(download: Download): Promise<StoredCopy> {
    const { retries, retryDelayMs } = this.#policy;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#limit(() => this.#attempt(download));
      } catch (failure) {
        if (attempt >= retries || !(failure instanceof TransientFailure)) throw explained(failure, download);
        const { retryAfterMs = 0 } = failure;
        if (retryAfterMs > LONGEST_RETRY_AFTER_MS) throw explained(failure, download);
        const delayMs = Math.max(retryAfterMs, Math.min(retryDelayMs * 2 ** attempt, LONGEST_RETRY_DELAY_MS));
        await sleep(delayMs, undefined, { signal: download.signal }).catch(() => {});
      }
    }
  }

  async close(): Promise<void> {
    (await this.#http)?.close();
  }

  async #attempt(download: Download): Promise<StoredCopy> {
    if (download.signal.aborted) throw new Error('it was cancelled');
    const { url, type } = download.source;
    const { fetch, openFileSystem } = download;
    checkSource(url, type, fetch !== undefined || openFileSystem !== undefined);
    const watchdog = new Watchdog(download.signal, this.#policy);
    try {
      if (isLocal(url)) return await this.#fromDisk(download, watchdog);
      if (openFileSystem && !isHttp(url)) return await this.#fromFileSystem(download, openFileSystem, watchdog);
      return await this.#fromServer(download, watchdog);
    } catch (failure) {
      throw watchdog.signal.aborted ? watchdog.signal.reason : failure;
    } finally {
      watchdog.dismiss();
    }
  }

  async #fromServer(download: Download, watchdog: Watchdog): Promise<StoredCopy> {
    const { source, headers, fetch, keyed, mustAsk, previous, store } = download;
    this.#http ??= import('./http.ts').then(({ HttpClient }) => new HttpClient());
    const client = await this.#http;
    const request = { url: source.url, headers, fetch, keyed, mustAsk, since: previous?.freshness, watchdog };
    const { body, length, freshness } = await client.get(request);
    if (!body) return store.renew(previous as StoredCopy, freshness);
    try {
      download.onContent?.();
      return await store.create(download.owner, async (directory) => ({
        ...(await this.#receive(download, { body, length, mode: sealedMode(0) }, directory, watchdog)),
        freshness,
      }));
    } finally {
      body.destroy();
    }
  }

  async #fromDisk(download: Download, watchdog: Watchdog): Promise<StoredCopy> {
    const { source, checksum } = download;
    const path = localPath(source.url);
    const freshness = { etag: await versionOf(path), checkedAt: Date.now(), lifetimeMs: 0 };
    const stats = statSync(path);
    checkTimestamp(source, Math.trunc(stats.mtimeMs));
    if (!stats.isFile() && !stats.isDirectory()) throw new Error('it is neither a file nor a directory');
    if (stats.isDirectory() && checksum) throw new Error('it is a directory, which has no checksum');
    download.onContent?.();
    return download.store.create(download.owner, async (directory) => {
      const content = await this.#copy(download, path, stats, directory, watchdog);
      const after = statSync(path);
      if (stats.isFile() && (after.mtimeMs !== stats.mtimeMs || after.size !== stats.size)) {
        throw new TransientFailure('it changed while it was being copied');
      }
      return { ...content, freshness };
    });
  }

  async #fromFileSystem(download: Download, open: OpenFileSystem, watchdog: Watchdog): Promise<StoredCopy> {
    const { source, owner, store, previous } = download;
    const path = pathOf(source.url);
    const finished = new AbortController();
    const disconnect = (): void => finished.abort();
    watchdog.signal.addEventListener('abort', disconnect);
    try {
      const fileSystem = await open(source.url, finished.signal);
      const status = await unlessAborted(fileSystem.stat(path), watchdog.signal);
      checkTimestamp(source, status.modifiedAt);
      if (owner.resource.scope.visibility === 'PUBLIC') await demandPublic(fileSystem, path, status);
      const freshness = { etag: `${status.modifiedAt}:${status.length}`, checkedAt: Date.now(), lifetimeMs: 0 };
      // A directory's own time says nothing of the files deeper in it.
      if (!status.isDirectory && previous?.freshness?.etag === freshness.etag) return store.renew(previous, freshness);
      return await store.create(owner, async (directory) => {
        const content = status.isDirectory
          ? await this.#receiveTree(download, fileSystem, directory, watchdog)
          : await this.#receive(download, await arrivalOf(fileSystem, path, status), directory, watchdog);
        checkTimestamp({ timestamp: status.modifiedAt }, (await fileSystem.stat(path)).modifiedAt);
        return { ...content, freshness };
      });
    } finally {
      disconnect();
    }
  }

  async #receiveTree(download: Download, fileSystem: FileSystem, directory: string, watchdog: Watchdog) {
    const { maxUnpackedBytes, maxUnpackedEntries } = this.#policy;
    const [root, name] = [pathOf(download.source.url), sourceName(download.source.url)];
    const from = `${directory}/${otherName(name)}`;
    mkdirSync(from);
    let [bytes, entries] = [0, 0];
    for await (const [path, status] of walk(fileSystem, root)) {
      watchdog.signal.throwIfAborted();
      if (++entries > maxUnpackedEntries) throw new Error(`it holds more than ${maxUnpackedEntries} entries`);
      if (status.isDirectory) mkdirSync(`${from}/${path}`);
      else {
        const saving = { path: `${from}/${path}`, maxBytes: maxUnpackedBytes - bytes, flush: false, watchdog };
        const arrival = await arrivalOf(fileSystem, posix.join(root, path), status);
        bytes += await saveBody(arrival, { ...saving, checksum: undefined, onBytes() {} });
      }
    }
    const content = await this.#unpack(download, { format: 'directory', from, name, directory }, watchdog.signal);
    await removeTree(from);
    return content;
  }

  async #copy(download: Download, path: string, stats: Stats, directory: string, watchdog: Watchdog): Promise<Content> {
    const { source, checksum } = download;
    const name = sourceName(source.url);
    const format = stats.isDirectory() ? 'directory' : source.type !== 'FILE' && !checksum && archiveFormat(name, path);
    if (format) return this.#unpack(download, { format, from: path, name, directory }, watchdog.signal);
    const body = createReadStream(path, { highWaterMark: Math.min(stats.size + 1, 1 << 20) });
    const arrival = { body, length: stats.size, mode: sealedMode(stats.mode), mtimeMs: stats.mtimeMs };
    return this.#receive(download, arrival, directory, watchdog).finally(() => body.on('error', () => {}).destroy());
  }

  async #receive(download: Download, arrival: Arrival, directory: string, watchdog: Watchdog): Promise<Content> {
    const { source, checksum, store, onProgress } = download;
    const { maxBytes } = this.#policy;
    const name = sourceName(source.url);
    const path = `${directory}/${name}`;
    const onBytes = (receivedBytes: number) => onProgress?.({ receivedBytes, totalBytes: arrival.length });
    const flush = store.durable && source.type === 'FILE';
    const size = await saveBody(arrival, { path, maxBytes, checksum, flush, watchdog, onBytes });
    const format = source.type === 'FILE' ? undefined : archiveFormat(name, path);
    if (!format && source.type !== 'FILE' && download.strict)
      throw new Error('it is not a zip, jar, tar or tar.gz archive');
    if (!format) return { name, size, isTree: false };
    const from = `${directory}/${otherName(name)}`;
    renameSync(path, from);
    const content = await this.#unpack(download, { format, from, name, directory }, watchdog.signal);
    rmSync(from);
    return content;
  }

  async #unpack({ source, strict }: Download, job: Unpacking, signal: AbortSignal): Promise<Content> {
    const { format, from, name, directory } = job;
    const keep = source.type === 'PATTERN' && /\.jar$/i.test(name) ? { name, pattern: source.pattern } : undefined;
    const limits = { ...this.#policy, allowPythonLinks: !strict };
    const size = await buildTree({ format, from, to: `${directory}/${name}`, keep, limits }, signal);
    return { name, size, isTree: true };
  }
}

type Unpacking = Pick<TreeJob, 'format' | 'from'> & { readonly name: string; readonly directory: string };

/** For what lies beside a copy until it is unpacked. */
const otherName = (name: string): string => (name === 'packed' ? 'archive' : 'packed');

async function arrivalOf(fileSystem: FileSystem, path: string, { length }: FileStatus): Promise<Arrival> {
  return { body: await fileSystem.open(path), length, mode: REMOTE_FILE_MODE };
}

function checkTimestamp({ timestamp }: Pick<ResourceSource, 'timestamp'>, modifiedAt: number): void {
  if (timestamp === undefined || timestamp === modifiedAt) return;
  throw new Error(
    `it changed on src filesystem after it was submitted: its modification time was to be ${timestamp}, and is ${modifiedAt}`,
  );
}

/** The error that callers see. It has no `cause`, which might hold the URL's credentials. */
function explained(failure: unknown, { source }: Download): DownloadError {
  if (failure instanceof InputError) return new DownloadError(failure.message);
  const { status, retryAfterMs }: Partial<DownloadError> = failure instanceof DownloadError ? failure : {};
  const message = `Cannot fetch ${shownUrl(source.url)}: ${reasonOf(failure)}.`;
  return new DownloadError(message, { status, retryAfterMs, code: codeOf(failure) });
}
