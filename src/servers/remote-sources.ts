// The filesystem from which a node fetches a resource, as the user who may read it.
import { mkdtemp } from 'node:fs/promises';
import { contextOf } from '../actors/node-manager/cache-index.ts';
import type { TrackerState } from '../actors/node-manager/tracker.ts';
import { unlessAborted } from '../cache/abort.ts';
import { CopyStore } from '../cache/disk/copy-store.ts';
import { removeTree } from '../cache/disk/files.ts';
import { Downloader } from '../cache/download/downloader.ts';
import type { FileSystem } from '../cache/download/filesystem.ts';
import { downloadPolicy } from '../cache/download/policy.ts';
import { currentUser } from '../client/defaults.ts';
import { ApplicationJars, classPathOf } from '../client/filesystems/application-jars.ts';
import { NeedsHadoopJars } from '../client/filesystems/common.ts';
import type { LiveCluster } from '../hosts/live/live-cluster.ts';
import { inheritedEnvironment } from '../hosts/live/process/inherited-environment.ts';
import type { ProcessLaunch } from '../hosts/live/process/invocation.ts';
import type { ContainerContext } from '../machines/container.ts';
import { nm } from '../records/addresses.ts';
import { members } from '../records/bag.ts';
import { applicationOfContainer, type NodeId } from '../records/ids.ts';
import { type ResourceRequest, resourceRequest } from '../records/local-resource.ts';
import { lifecycleAt, serviceAt } from '../runtime/view.ts';
import { type FileSystemSettings, ownClient } from './filesystems.ts';

/** How long an application's JVM waits for another download. */
const IDLE_MS = 30_000;

interface Jvm {
  readonly jars: Promise<ApplicationJars>;
  readonly stop: () => Promise<void>;
  users: number;
  idle?: NodeJS.Timeout;
}

export class RemoteSources {
  readonly #cluster: LiveCluster;
  readonly #site: FileSystemSettings;
  readonly #confDir: string;
  /** By application and class path. */
  readonly #jvms = new Map<string, Jvm>();

  constructor(cluster: LiveCluster, site: FileSystemSettings, confDir: string) {
    this.#cluster = cluster;
    this.#site = site;
    this.#confDir = confDir;
  }

  /** As in Hadoop, a public resource is read as the cluster's user, and any other as its application's. */
  fileSystem(nodeId: NodeId, { key, scope }: ResourceRequest, url: string, signal: AbortSignal): FileSystem {
    const launch = this.#launchThatHolds(nodeId, key);
    const user = scope.visibility === 'PUBLIC' ? currentUser() : launch?.user;
    if (user === undefined) throw new Error('no container wants it any more');
    let own: FileSystem | undefined;
    let borrowed: Promise<FileSystem> | undefined;
    const attempt = async <Result>(act: (fileSystem: FileSystem) => Promise<Result>): Promise<Result> => {
      try {
        own ??= ownClient(url, user, this.#site, signal);
        return await act(own);
      } catch (failure) {
        if (!(failure instanceof NeedsHadoopJars) || !launch) throw failure;
        borrowed ??= this.#jarsOf(launch, signal).then((jars) => jars.fileSystem(url, signal));
        return act(await borrowed);
      }
    };
    return {
      stat: (path) => attempt((fileSystem) => fileSystem.stat(path)),
      list: (path) => attempt((fileSystem) => fileSystem.list(path)),
      open: (path) => attempt((fileSystem) => fileSystem.open(path)),
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#jvms.values()].map(({ stop }) => stop()));
  }

  #launchThatHolds(nodeId: NodeId, key: string): ProcessLaunch | undefined {
    const { system } = this.#cluster;
    const entry = serviceAt<TrackerState>(system, nm.tracker(nodeId))?.cache.entries.get(key);
    for (const holder of entry ? members(contextOf(entry).holders) : []) {
      const context = lifecycleAt<ContainerContext>(system, holder)?.context;
      if (!context || context.spec.command.kind === 'actor') continue;
      const { container, user, spec } = context;
      return { container, user, spec: { ...spec, command: context.spec.command }, links: {} };
    }
    return undefined;
  }

  /** The JVM stays at least until the signal aborts. */
  #jarsOf(launch: ProcessLaunch, signal: AbortSignal): Promise<ApplicationJars> {
    signal.throwIfAborted();
    const key = `${applicationOfContainer(launch.container.id)} ${classPathOf(launch)}`;
    const jvm = this.#jvms.get(key) ?? this.#start(key, launch);
    jvm.users++;
    clearTimeout(jvm.idle);
    signal.addEventListener('abort', () => {
      if (--jvm.users === 0) jvm.idle = setTimeout(jvm.stop, IDLE_MS).unref();
    });
    return unlessAborted(jvm.jars, signal);
  }

  #start(key: string, launch: ProcessLaunch): Jvm {
    const { ports, config } = this.#cluster;
    const stopped = new AbortController();
    const made = mkdtemp(`${ports.scratchDir}/@jars-`);
    const jars = made.then(async (directory) => {
      const links = await this.#fetchClassPath(launch, directory, stopped.signal);
      stopped.signal.throwIfAborted();
      return new ApplicationJars({ ...launch, links }, directory, {
        inherited: inheritedEnvironment(),
        whitelist: config.node.envWhitelist,
        extra: { HADOOP_CONF_DIR: this.#confDir, HADOOP_USER_NAME: launch.user },
        credentials: undefined,
        marker: ports.adopt(),
      });
    });
    const stop = async (): Promise<void> => {
      this.#jvms.delete(key);
      stopped.abort();
      await jars.then((running) => running.close()).catch(() => {});
      await made.then(removeTree).catch(() => {});
    };
    const jvm = { jars, stop, users: 0 };
    this.#jvms.set(key, jvm);
    return jvm;
  }

  /**
   * The launch's own resources that may hold the jars, as far as they can be had without them. They do not go through
   * the node's localizer, all of whose turns may be taken by the downloads that wait for this.
   */
  async #fetchClassPath(launch: ProcessLaunch, directory: string, signal: AbortSignal) {
    const [downloader, store] = [new Downloader(downloadPolicy()), new CopyStore(directory)];
    const classPath = classPathOf(launch);
    const links = Object.entries(launch.spec.resources ?? {})
      .filter(([name]) => /(\.jar|\*)$/.test(name) || classPath.includes(name))
      .map(async ([name, source]) => {
        const resource = resourceRequest({ visibility: 'PRIVATE', user: launch.user }, source);
        const { path } = await downloader.download({
          ...{ source, store, signal, owner: { nodeId: launch.container.nodeId, resource } },
          openFileSystem: (url, until) => ownClient(url, launch.user, this.#site, until),
        });
        return [name, path] as const;
      });
    const results = await Promise.allSettled(links).finally(() => downloader.close());
    return Object.fromEntries(results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : [])));
  }
}
