// Puts an application's files where the nodes of another cluster can read them, and takes them away afterwards.
import { chmodSync, mkdirSync } from 'node:fs';
import { chmod, copyFile, mkdir, mkdtemp, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import { InputError } from '../../records/errors.ts';
import { type ResourceSource, resourceRequest } from '../../records/local-resource.ts';
import { CopyStore } from '../live/disk/copy-store.ts';
import { PRIVATE_DIRECTORY, reasonOf, removeTree } from '../live/disk/files.ts';
import { visitTree } from '../live/disk/tree.ts';
import { downloadPolicy } from '../live/download/policy.ts';
import {
  checkSource,
  isHttp,
  localPath,
  SOURCE_WALK,
  schemeOf,
  shownUrl,
  sourceName,
  sourceVersion,
} from '../live/download/source.ts';
import { Reaper } from '../live/process/reaper.ts';
import type { RemoteSettings } from './settings.ts';
import { WebHdfs } from './web-hdfs.ts';

type Staged = Pick<ResourceSource, 'url' | 'timestamp'>;
type Filesystem = Pick<WebHdfs, 'makeDirectory' | 'upload' | 'modifiedAt' | 'remove'>;

/** The nodes may run as another user, so all beneath the staging directory is open to whoever knows its name. */
const sharedDisk: Filesystem = {
  makeDirectory: (path) => mkdir(path, { recursive: true }).then(() => chmod(path, 0o755)),
  upload: (file, path) => copyFile(file, path).then(() => chmod(path, 0o555)),
  modifiedAt: async (path) => Number((await stat(path, { bigint: true })).mtimeMs),
  remove: removeTree,
};

export class Staging {
  readonly #settings: RemoteSettings;
  readonly #filesystem: Filesystem;
  readonly #staged = new Map<string, Promise<Staged>>();
  readonly #closing = new AbortController();
  #scratch: string | undefined;
  /** Removes the scratch directory, even if this process is killed. */
  #reaper: Reaper | undefined;
  #directory: Promise<string> | undefined;

  constructor(settings: RemoteSettings) {
    this.#settings = settings;
    this.#filesystem = settings.filesystem.protocol === 'file:' ? sharedDisk : new WebHdfs(settings);
  }

  /** A source as the nodes must name it. One on the cluster's own filesystem passes through. */
  async place(source: string, type: ResourceSource['type']): Promise<Staged> {
    const { protocol, host } = this.#settings.filesystem;
    if (!['file:', 'hdfs:'].includes(protocol)) {
      throw new InputError(
        `Files can be staged on HDFS or a shared disk, and this cluster's filesystem is ${protocol}.`,
      );
    }
    if (`${schemeOf(source)}:` === protocol) {
      const url = new URL(source);
      if (url.host && url.host !== host)
        throw new InputError(`${shownUrl(source)} is not on this cluster's ${protocol}//${host}.`);
      return this.#describe(decodeURIComponent(url.pathname)).catch((failure) => {
        throw new InputError(`Cannot read ${shownUrl(source)}: ${reasonOf(failure)}.`);
      });
    }
    checkSource(source, type);
    const key = `${source} ${await sourceVersion(source)}`;
    const staged = this.#staged.get(key) ?? this.#stage(source, this.#staged.size);
    this.#staged.set(key, staged);
    return staged;
  }

  /** Cuts short what is still being staged. */
  abort(): void {
    this.#closing.abort();
  }

  async remove(): Promise<void> {
    this.abort();
    await Promise.allSettled(this.#staged.values());
    const directory = await this.#directory?.catch(() => undefined);
    const removing = [directory && this.#filesystem.remove(directory), this.#scratch && removeTree(this.#scratch)];
    await Promise.all(removing).finally(() => this.#reaper?.close());
  }

  async #describe(path: string): Promise<Staged> {
    const { protocol, host } = this.#settings.filesystem;
    const url =
      protocol === 'file:' ? path : `${protocol}//${host}${path.split('/').map(encodeURIComponent).join('/')}`;
    return { url, timestamp: await this.#filesystem.modifiedAt(path) };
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

  async #makeDirectory(): Promise<string> {
    const parent = this.#filesystem === sharedDisk ? this.#scratchDir() : `/user/${this.#settings.user}`;
    const directory = `${parent}/.yarnlet-${nanoid()}`;
    await this.#filesystem.makeDirectory(directory);
    return directory;
  }

  async #stage(source: string, number: number): Promise<Staged> {
    const local = isHttp(source) ? await this.#download(source) : localPath(source);
    await stat(local).catch((failure) => {
      throw new InputError(`Cannot read ${local}: ${reasonOf(failure)}.`);
    });
    this.#directory ??= this.#makeDirectory();
    // The suffix says how to unpack it. Hadoop's paths cannot hold every character that ours can.
    const target = `${await this.#directory}/${number}-${sourceName(source)
      .replace(/[^\w.-]/g, '_')
      .slice(-200)}`;
    const copy = (path: string, stats: { isDirectory(): boolean }): Promise<void> => {
      this.#closing.signal.throwIfAborted();
      const place = target + path.slice(local.length);
      return stats.isDirectory() ? this.#filesystem.makeDirectory(place) : this.#filesystem.upload(path, place);
    };
    await visitTree(local, copy, SOURCE_WALK);
    return this.#describe(target);
  }

  async #download(url: string): Promise<string> {
    const { Downloader } = await import('../live/download/downloader.ts');
    const downloader = new Downloader(downloadPolicy());
    const source = { url, type: 'FILE' } as const;
    const owner = { nodeId: 'client', resource: resourceRequest({ visibility: 'PUBLIC' }, source) };
    const store = CopyStore.scratch(await mkdtemp(`${this.#scratchDir()}/download-`));
    const copy = await downloader
      .download({ source, owner, store, signal: this.#closing.signal })
      .finally(() => downloader.close());
    return copy.path;
  }
}
