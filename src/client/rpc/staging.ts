// Puts an application's files where the nodes of another cluster can read them, and takes them away afterwards.

import { setMaxListeners } from 'node:events';
import { chmodSync, createWriteStream, mkdirSync, type Stats } from 'node:fs';
import { chmod, copyFile, mkdir, mkdtemp, rename, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { nanoid } from 'nanoid';
import { CopyStore } from '../../cache/disk/copy-store.ts';
import { PRIVATE_DIRECTORY, reasonOf, removeTree } from '../../cache/disk/files.ts';
import { downloadPolicy } from '../../cache/download/policy.ts';
import {
  checkSource,
  isHttp,
  isLocal,
  localPath,
  schemeOf,
  shownUrl,
  sourceName,
  sourceVersion,
} from '../../cache/download/source.ts';
import { MOST_COPIED } from '../../hosts/live/io/task-limits.ts';
import { Reaper } from '../../hosts/live/process/reaper.ts';
import type { ApplicationId } from '../../records/ids.ts';
import { type ResourceSource, resourceRequest } from '../../records/local-resource.ts';
import { ClusterError, InputError } from '../../runtime/errors.ts';
import { stagingName } from './abandoned-staging.ts';
import { type HdfsPath, locate, stagingRoot, urlOf } from './hdfs-paths.ts';
import { entriesOf, packed } from './pack-directory.ts';
import type { RemoteSettings } from './settings.ts';
import { WebHdfs } from './web-hdfs.ts';

/** It has a `type` if the nodes are not to treat it as the one that was asked for. */
type Staged = Pick<ResourceSource, 'url' | 'timestamp'> & Partial<Pick<ResourceSource, 'type'>>;
type Filesystem = Pick<WebHdfs, 'makeDirectory' | 'upload' | 'write' | 'modifiedAt' | 'remove'>;
/** Its `filesystem` is empty if it is on the shared disk. */
type Place = HdfsPath;

/** The job is over by then, and what cannot be removed now is removed by the next. */
const REMOVAL_WAIT_MS = 10_000;

const within = ({ filesystem, path }: Place, name: string): Place => ({ filesystem, path: `${path}/${name}` });

/** What a node cannot learn of a source from its own copy. */
interface Origin {
  /** Whether it is a tar of a directory, which each task unpacks. */
  readonly isPacked?: boolean;
  readonly stats?: Stats;
}

/** The nodes may run as another user, so all beneath the staging directory is open to whoever knows its name. */
const sharedDisk: Filesystem = {
  makeDirectory: (path) => mkdir(path, { recursive: true }).then(() => chmod(path, 0o755)),
  upload: (file, path) => copyFile(file, path).then(() => chmod(path, 0o555)),
  async write(open, path) {
    // A task may be watching for it.
    await pipeline(open(), createWriteStream(`${path}.partial`));
    await chmod(`${path}.partial`, 0o444);
    await rename(`${path}.partial`, path);
  },
  modifiedAt: async (path) => Number((await stat(path, { bigint: true })).mtimeMs),
  remove: removeTree,
};

export class Staging {
  readonly #settings: RemoteSettings;
  readonly #id: ApplicationId;
  readonly #warn: (warning: string) => void;
  /** Each HDFS that the application uses, by its URL. */
  readonly #filesystems = new Map<string, WebHdfs>();
  readonly #staged = new Map<string, Promise<Staged>>();
  readonly #origins = new Map<string, Origin>();
  readonly #closing = new AbortController();
  #scratch: string | undefined;
  /** Removes the scratch directory, even if this process is killed. */
  #reaper: Reaper | undefined;
  #directory: Promise<Place> | undefined;

  constructor(settings: RemoteSettings, id: ApplicationId, warn: (warning: string) => void) {
    this.#settings = settings;
    this.#id = id;
    this.#warn = warn;
    // Each request that is under way listens to it.
    setMaxListeners(0, this.#closing.signal);
  }

  /** A source as the nodes must name it. One on the cluster's own filesystems passes through. */
  async place(source: string, type: ResourceSource['type'], isAlwaysCopied: boolean): Promise<Staged> {
    const scheme = schemeOf(source);
    if (scheme === 'hdfs' || scheme === 'viewfs' || (scheme === 'file' && this.#isOnSharedDisk())) {
      return this.#passThrough(source);
    }
    checkSource(source, type);
    const key = `${source} ${isAlwaysCopied} ${await sourceVersion(source)}`;
    const staged = this.#staged.get(key) ?? this.#stage(source, this.#staged.size, isAlwaysCopied);
    this.#staged.set(key, staged);
    return staged;
  }

  /** The URL of each HDFS that has been used so far. */
  get filesystems(): string[] {
    return [...this.#filesystems.keys()];
  }

  originOf(url: string): Origin {
    return this.#origins.get(url) ?? {};
  }

  /** Stages bytes under this very name. */
  async write(name: string, chunks: readonly Buffer[]): Promise<Staged> {
    const target = within(await this.#ownDirectory(), name);
    await this.#filesystemOf(target).write(() => Readable.from(chunks), target.path);
    return this.#describe(target);
  }

  /** Where `write` puts its files, if that is on a disk that the nodes share. */
  async sharedDirectory(): Promise<string | undefined> {
    return this.#isOnSharedDisk() ? (await this.#ownDirectory()).path : undefined;
  }

  /** Cuts short what is still being staged. */
  abort(): void {
    this.#closing.abort();
  }

  async remove(): Promise<void> {
    this.abort();
    await Promise.allSettled(this.#staged.values());
    const directory = await this.#directory?.catch(() => undefined);
    const removing = [directory && this.#removeDirectory(directory), this.#scratch && removeTree(this.#scratch)];
    await Promise.all(removing).finally(() => this.#reaper?.close());
  }

  #removeDirectory({ filesystem, path }: Place): Promise<unknown> {
    if (!filesystem) return sharedDisk.remove(path);
    const chosenRetry = { maxWaitMs: REMOVAL_WAIT_MS, ...this.#settings.chosenRetry };
    return new WebHdfs({ ...this.#settings, filesystem: new URL(filesystem), chosenRetry }).remove(path);
  }

  #isOnSharedDisk(): boolean {
    return this.#settings.filesystem.protocol === 'file:';
  }

  #filesystemOf({ filesystem }: Place): Filesystem {
    if (!filesystem) return sharedDisk;
    const options = { signal: this.#closing.signal, warn: this.#warn };
    const hdfs =
      this.#filesystems.get(filesystem) ?? new WebHdfs({ ...this.#settings, filesystem: new URL(filesystem) }, options);
    this.#filesystems.set(filesystem, hdfs);
    return hdfs;
  }

  async #passThrough(url: string): Promise<Staged> {
    const place = isLocal(url) ? undefined : await locate(url, this.#settings);
    try {
      return await this.#describe(place ?? { filesystem: '', path: localPath(url) });
    } catch (failure) {
      if (failure instanceof ClusterError) throw failure;
      throw new InputError(`Cannot read ${shownUrl(url)}: ${reasonOf(failure)}.`);
    }
  }

  async #describe(place: Place): Promise<Staged> {
    const url = place.filesystem ? urlOf(place) : place.path;
    return { url, timestamp: await this.#filesystemOf(place).modifiedAt(place.path) };
  }

  /** Others may pass through it, but cannot list it. */
  #scratchDir(): string {
    if (this.#scratch) return this.#scratch;
    const runId = nanoid();
    this.#scratch = join(tmpdir(), `yarnlet-staging-${runId}`);
    this.#reaper = new Reaper(runId, this.#scratch);
    mkdirSync(this.#scratch, PRIVATE_DIRECTORY);
    chmodSync(this.#scratch, 0o711);
    return this.#scratch;
  }

  #ownDirectory(): Promise<Place> {
    this.#directory ??= this.#makeDirectory();
    return this.#directory;
  }

  async #makeDirectory(): Promise<Place> {
    const directory = this.#isOnSharedDisk()
      ? { filesystem: '', path: `${this.#scratchDir()}/.yarnlet-${nanoid()}` }
      : within(await stagingRoot(this.#settings), stagingName(this.#id, this.#settings));
    await this.#filesystemOf(directory).makeDirectory(directory.path);
    return directory;
  }

  async #stage(source: string, number: number, isAlwaysCopied: boolean): Promise<Staged> {
    const local = isHttp(source) ? await this.#download(source) : localPath(source);
    const stats = await stat(local).catch((failure) => {
      throw new InputError(`Cannot read ${local}: ${reasonOf(failure)}.`);
    });
    // The suffix says how to unpack it. Hadoop's paths cannot hold every character that ours can.
    const plainName = sourceName(source).replace(/[^\w.-]/g, '_');
    const name = `${number}-${plainName.slice(-200)}${stats.isDirectory() ? '.tar' : ''}`;
    const target = within(await this.#ownDirectory(), name);
    if (stats.isDirectory()) return this.#pack(local, target, isAlwaysCopied);
    if (!stats.isFile()) throw new InputError(`Cannot send ${local} to a cluster: it is a socket, a device or a pipe.`);
    this.#closing.signal.throwIfAborted();
    await this.#filesystemOf(target).upload(local, target.path);
    const staged = await this.#describe(target);
    this.#origins.set(staged.url, { stats });
    return staged;
  }

  /** Each task unpacks its own copy, unless the directory is so large that they are to share one that their node unpacks. */
  async #pack(directory: string, target: Place, isAlwaysCopied: boolean): Promise<Staged> {
    const entries = await entriesOf(directory, (path) => path === this.#scratch);
    const bytes = entries.reduce((sum, { stats }) => sum + (stats.isFile() ? stats.size : 0), 0);
    const isPacked = isAlwaysCopied || (bytes <= MOST_COPIED.bytes && entries.length <= MOST_COPIED.entries);
    const { signal } = this.#closing;
    await this.#filesystemOf(target).write(() => Readable.from(packed(directory, entries), { signal }), target.path);
    const staged = await this.#describe(target);
    this.#origins.set(staged.url, { isPacked });
    return { ...staged, type: isPacked ? 'FILE' : 'ARCHIVE' };
  }

  async #download(url: string): Promise<string> {
    const { Downloader } = await import('../../cache/download/downloader.ts');
    const downloader = new Downloader(downloadPolicy());
    const source = { url, type: 'FILE' } as const;
    const owner = { nodeId: 'client', resource: resourceRequest({ visibility: 'PUBLIC' }, source) };
    const store = new CopyStore(await mkdtemp(`${this.#scratchDir()}/download-`));
    const copy = await downloader
      .download({ source, owner, store, signal: this.#closing.signal })
      .finally(() => downloader.close());
    return copy.path;
  }
}
