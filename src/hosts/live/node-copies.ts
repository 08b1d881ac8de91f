import { setMaxListeners } from 'node:events';
import { unlessAborted } from '../../cache/abort.ts';
import type { CopyStore, StoredCopy } from '../../cache/disk/copy-store.ts';
import type { Download, Downloader } from '../../cache/download/downloader.ts';
import type { FileSystem } from '../../cache/download/filesystem.ts';
import { isNoStore } from '../../cache/download/freshness.ts';
import type { DownloadPolicy } from '../../cache/download/policy.ts';
import { revalidate } from '../../cache/download/revalidate.ts';
import { shownUrl } from '../../cache/download/source.ts';
import { type ApplicationId, applicationOfContainer, type NodeId } from '../../records/ids.ts';
import type { ResourceRequest, ResourceSource } from '../../records/local-resource.ts';
import type { DownloadRequest } from '../../records/ports.ts';
import type { ProcessLaunch } from './process/invocation.ts';
import type { IsIntact } from './process/task-container.ts';

/** Gives the filesystem from which a node fetches a URL that is neither local nor HTTP, until the signal aborts. */
export type FileSystemFor = (
  nodeId: NodeId,
  resource: ResourceRequest,
  url: string,
  signal: AbortSignal,
) => Promise<FileSystem>;

/** What stands behind a path that a tracker knows. */
interface Slot {
  readonly store: CopyStore;
  copy: StoredCopy;
  /** How many applications had arrived when its source was last looked at. -1 for a copy from an earlier run. */
  askedAfter: number;
  checking?: Promise<void>;
  /** Copies that were replaced, and that running containers may still be reading. */
  readonly replaced: StoredCopy[];
  users: number;
  isDeleted?: true;
}

async function removeReplaced({ users, replaced, store }: Slot): Promise<void> {
  if (users === 0) await Promise.all(replaced.splice(0).map((copy) => store.remove(copy)));
}

/**
 * The copies of every node in a cluster. Each is checked as a container starts, and fetched again if it was damaged or
 * is out of date, while its tracker goes on knowing it by its first path.
 */
export class NodeCopies {
  readonly #scratch: CopyStore;
  readonly #durable: CopyStore | undefined;
  readonly #policy: DownloadPolicy;
  readonly #fileSystemFor: FileSystemFor | undefined;
  readonly #slots = new Map<string, Slot>();
  readonly #recovered = new Map<NodeId, StoredCopy[]>();
  /** Each application's place in the order of arrivals, by node and application. */
  readonly #arrivals = new Map<string, number>();
  #arrived = 0;
  readonly #closing = new AbortController();
  #downloader: Promise<Downloader> | undefined;

  constructor(
    scratch: CopyStore,
    durable: CopyStore | undefined,
    policy: DownloadPolicy,
    fileSystemFor?: FileSystemFor,
  ) {
    this.#fileSystemFor = fileSystemFor;
    this.#scratch = scratch;
    this.#durable = durable;
    this.#policy = policy;
    setMaxListeners(0, this.#closing.signal);
    for (const copy of durable?.recorded() ?? []) {
      this.#add(durable as CopyStore, copy, -1);
      const ofNode = this.#recovered.get(copy.nodeId) ?? [];
      this.#recovered.set(copy.nodeId, ofNode);
      ofNode.push(copy);
    }
  }

  /** What an earlier run left for this node, least recently used first. It is handed over once. */
  recovered(nodeId: NodeId): StoredCopy[] {
    const copies = this.#recovered.get(nodeId) ?? [];
    this.#recovered.delete(nodeId);
    return copies;
  }

  /** A node has stopped. Of the copies that it no longer knows, its applications' go, and the others await its start. */
  async takeBack(nodeId: NodeId, known?: ReadonlySet<string>): Promise<void> {
    const slots = [...this.#slots].filter(([path, { copy }]) => copy.nodeId === nodeId && !known?.has(path));
    const copies = slots.map(([path, { copy }]) => ({ ...copy, path }));
    const isShared = ({ resource }: StoredCopy): boolean => resource.scope.visibility !== 'APPLICATION';
    this.#recovered.set(nodeId, copies.filter(isShared));
    await Promise.all(copies.filter((copy) => !isShared(copy)).map(({ path }) => this.delete(path)));
  }

  /** The applications that have arrived on a node, and not left. */
  applicationsOn(nodeId: NodeId): ApplicationId[] {
    return [...this.#arrivals.keys()].flatMap((key) =>
      key.startsWith(`${nodeId}/`) ? key.slice(nodeId.length + 1) : [],
    );
  }

  /** An application's containers get what each source gives from now on. */
  noteArrived(nodeId: NodeId, id: ApplicationId): void {
    this.#arrivals.set(`${nodeId}/${id}`, ++this.#arrived);
  }

  noteLeft(nodeId: NodeId, id: ApplicationId): void {
    this.#arrivals.delete(`${nodeId}/${id}`);
  }

  async download({ nodeId, resource }: DownloadRequest, signal: AbortSignal): Promise<StoredCopy> {
    const { source, scope } = resource;
    const store = scope.visibility === 'APPLICATION' ? this.#scratch : (this.#durable ?? this.#scratch);
    const owner = { nodeId, resource: { ...resource, source: { ...source, url: shownUrl(source.url) } } };
    const askedAfter = this.#arrived;
    const copy = await this.#fetch({ source, owner, store, signal });
    this.#add(store, copy, askedAfter);
    return copy;
  }

  async delete(path: string): Promise<void> {
    const slot = this.#slots.get(path);
    if (!slot) return;
    this.#slots.delete(path);
    slot.isDeleted = true;
    await slot.checking?.catch(() => {});
    await Promise.all([slot.copy, ...slot.replaced.splice(0)].map((copy) => slot.store.remove(copy)));
  }

  /** Calls `run` with the paths to link, which are whole when it starts and stay on disk until it ends. */
  async use<Result>(
    { container, links, spec }: ProcessLaunch,
    signal: AbortSignal,
    run: (links: ProcessLaunch['links'], isIntact: IsIntact) => Promise<Result>,
  ): Promise<Result> {
    const used = Object.entries(links).flatMap(([name, path]) => {
      const slot = this.#slots.get(path);
      return slot ? [{ name, slot, source: spec.resources?.[name] ?? slot.copy.resource.source }] : [];
    });
    if (used.length === 0) return run(links, async () => true);
    for (const { slot } of used) slot.users++;
    try {
      const arrival = this.#arrivals.get(`${container.nodeId}/${applicationOfContainer(container.id)}`) ?? 0;
      const checked = Promise.all(used.map(({ slot, source }) => this.#check(slot, source, arrival)));
      // Other containers may share the check, so one that is stopped only stops waiting.
      await unlessAborted(checked, signal);
      for (const { slot } of used) slot.store.touch(slot.copy);
      const given = new Map(used.map(({ name, slot: { store, copy } }) => [name, { store, copy }]));
      const paths = Object.fromEntries([...given].map(([name, { copy }]) => [name, copy.path]));
      return await run({ ...links, ...paths }, async (name) => {
        const { store, copy } = given.get(name) ?? {};
        return !store || !copy || store.isIntact(copy);
      });
    } finally {
      for (const { slot } of used) {
        slot.store.touch(slot.copy);
        slot.users--;
        await removeReplaced(slot);
      }
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([...this.#slots.values()].map(({ checking }) => checking));
    await (await this.#downloader)?.close();
  }

  #add(store: CopyStore, copy: StoredCopy, askedAfter: number): void {
    this.#slots.set(copy.path, { store, copy, askedAfter, replaced: [], users: 0 });
  }

  async #check(slot: Slot, source: ResourceSource, arrival: number): Promise<void> {
    // A check that is under way may have been begun for an earlier application.
    do {
      slot.checking ??= this.#makeGood(slot, source, arrival).finally(() => {
        slot.checking = undefined;
      });
      await slot.checking;
    } while (slot.askedAfter < arrival && !slot.isDeleted);
  }

  async #makeGood(slot: Slot, source: ResourceSource, arrival: number): Promise<void> {
    const { store, copy } = slot;
    const arrived = this.#arrived;
    const isDue = slot.askedAfter < arrival;
    const verdict = await revalidate(store, copy, { ...source, isPinned: !isDue || source.version !== undefined });
    if (verdict === 'stale' || verdict === 'unusable') {
      const owner = { nodeId: copy.nodeId, resource: copy.resource };
      const previous = verdict === 'stale' ? copy : undefined;
      slot.copy = await this.#fetch({ source, owner, store, signal: this.#closing.signal, previous });
      if (slot.copy.id !== copy.id) {
        store.disown(copy);
        slot.replaced.push(copy);
        // A check goes on when the containers that waited for it have stopped.
        await removeReplaced(slot);
      }
    }
    if (isDue) slot.askedAfter = arrived;
  }

  async #fetch(download: Download): Promise<StoredCopy> {
    const { source, store, owner } = download;
    const openFileSystem = this.#fileSystemFor?.bind(undefined, owner.nodeId, owner.resource);
    this.#downloader ??= import('../../cache/download/downloader.ts').then(
      ({ Downloader }) => new Downloader(this.#policy),
    );
    const copy = await (await this.#downloader).download({ ...download, openFileSystem });
    if (source.version === undefined && isNoStore(copy.freshness)) store.disown(copy);
    return copy;
  }
}
