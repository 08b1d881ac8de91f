import { setImmediate } from 'node:timers/promises';
import { nanoid } from 'nanoid';
import type { Observable } from 'rxjs';
import { contextOf } from '../../../actors/node-manager/cache-index.ts';
import { onAbort } from '../../../cache/abort.ts';
import type { StoredCopy } from '../../../cache/disk/copy-store.ts';
import { readCopy } from '../../../cache/disk/read-copy.ts';
import { openStateDirectory, type StateDirectory } from '../../../cache/disk/state-directory.ts';
import { downloadPolicy } from '../../../cache/download/policy.ts';
import { members } from '../../../records/bag.ts';
import type { HolderMessage } from '../../../records/node-manager-messages.ts';
import { InputError } from '../../../runtime/errors.ts';
import type { System } from '../../../runtime/system.ts';
import type { SystemEvent } from '../../../runtime/system-events.ts';
import { demandNumber } from '../../../runtime/whole-number.ts';
import { CacheActors, leaseAddress, leaseId } from './cache-actors.ts';
import type { AcquireOptions, CacheSettings, CacheStats, EntryStats, Lease } from './types.ts';
import { downloadServes, type Version, Versions, type Waiter } from './versions.ts';
import { wantedBy } from './wanted.ts';

const RECOVERED_PER_TURN = 1000;

/** One call to `acquire`, from then until its lease is released. The tracker knows it by its address. */
interface Call extends Waiter {
  readonly id: string;
  readonly address: string;
  version?: Version;
  /** Its version was still to be downloaded when it asked. */
  missed: boolean;
  /** That download's content was already arriving when the call was made. */
  cameLate: boolean;
  /** Unset once the call has been answered. */
  pending?: { resolve(lease: Lease): void; reject(reason: unknown): void; stopListening?(): void };
}

/** Starts watching the actors, and gives the function that stops. */
type Observe = (system: System) => () => Promise<void>;

const limitsOf = (settings: CacheSettings) => ({
  targetBytes: demandNumber('targetBytes', settings.targetBytes ?? 10 * 2 ** 30, 0),
  targetEntries: demandNumber('targetEntries', settings.targetEntries ?? 150_000, 0),
  policy: downloadPolicy(settings),
});

/** A download cache that survives crashes. `openCache` makes one. */
export class Cache implements AsyncDisposable {
  readonly #state: StateDirectory;
  readonly #targetBytes: number;
  readonly #actors: CacheActors;
  readonly #versions: Versions;
  readonly #calls = new Map<string, Call>();
  #stopObserving: (() => Promise<void>) | undefined;
  #closing: Promise<void> | undefined;

  /** Every start, step and stop of the tracker, the localizer and each entry's LocalizedResource. */
  readonly events$: Observable<SystemEvent>;

  private constructor(state: StateDirectory, limits: ReturnType<typeof limitsOf>, { fetch }: CacheSettings) {
    const { targetBytes, targetEntries, policy } = limits;
    this.#state = state;
    this.#targetBytes = targetBytes;
    this.#actors = new CacheActors({
      targetBytes,
      targetEntries,
      ports: {
        download: (request, call) => this.#versions.download(request, call),
        delete: ({ path }) => this.#versions.delete(path),
      },
      onHolderMessage: (message, address) => this.#hear(message, address),
      onFailure: (failure) => void this.#close(failure),
    });
    this.#versions = new Versions({ actors: this.#actors, store: state.copies, policy, fetch });
    this.events$ = this.#actors.live.system.events$;
  }

  /** @internal */
  static async open(settings: CacheSettings, observe?: Observe): Promise<Cache> {
    if (typeof settings?.dir !== 'string' || settings.dir === '') {
      throw new InputError("openCache needs a directory, as in openCache({ dir: 'cache' }).");
    }
    const limits = limitsOf(settings);
    const state = await openStateDirectory(settings.dir, 'cache');
    const cache = new Cache(state, limits, settings);
    cache.#stopObserving = observe?.(cache.#actors.live.system);
    for (const [position, copy] of state.copies.recorded().entries()) {
      cache.#versions.recover(copy);
      if (position % RECOVERED_PER_TURN === RECOVERED_PER_TURN - 1) await setImmediate();
    }
    await cache.#versions.deletionsDone();
    return cache;
  }

  /**
   * Gives a lease on a fresh, complete copy, downloading one if need be. Calls for the same entry share one download;
   * if it fails they all reject with a `DownloadError`, and the next call tries again.
   */
  acquire(options: AcquireOptions): Promise<Lease> {
    return new Promise((resolve, reject) => {
      this.#checkOpen();
      const wanted = wantedBy(options);
      const { signal } = wanted;
      signal?.throwIfAborted();
      const id = nanoid(12);
      const call: Call = {
        id,
        address: leaseAddress(id),
        wanted,
        missed: false,
        cameLate: false,
        pending: { resolve, reject },
        moveTo: (version) => this.#request(call, version),
        fail: (reason) => this.#fail(call, reason),
      };
      this.#calls.set(call.address, call);
      // Neither happens at once: the caller may be a subscriber to `events$`, in the middle of a step.
      const giveUp = (): void => queueMicrotask(() => call.fail(signal?.reason));
      if (signal && call.pending) call.pending.stopListening = onAbort(signal, giveUp);
      queueMicrotask(() => this.#request(call));
    });
  }

  /** Evicts down to the target, or to another size, and waits until the files are gone. The cache does this unasked. */
  async clean({ targetBytes = this.#targetBytes }: { targetBytes?: number } = {}): Promise<void> {
    this.#checkOpen();
    // Asked for no bytes at all, it drops the empty files too.
    this.#actors.tell({ type: 'CACHE_CLEANUP', targetBytes: demandNumber('targetBytes', targetBytes, 0) || -1 });
    await this.#versions.deletionsDone();
  }

  /** What the cache holds, and for whom. */
  stats(): CacheStats {
    this.#checkOpen();
    const { index } = this.#actors;
    const entries = index.inOrder().map((entry): EntryStats => {
      const { resource, copy, holders } = contextOf(entry);
      return {
        url: resource.source.url,
        user: 'user' in resource.scope ? resource.scope.user : null,
        state: copy ? 'LOCALIZED' : 'DOWNLOADING',
        path: copy?.path ?? null,
        size: copy?.size ?? null,
        retired: entry.retired,
        holders: members(holders).map((address) => this.#calls.get(address)?.wanted.holder ?? leaseId(address)),
      };
    });
    const totals = { targetBytes: this.#targetBytes, bytes: index.cachedBytes, leases: this.#calls.size };
    return { ...totals, ...this.#versions.counts, entries };
  }

  /** Rejects the calls that still wait, and gives up the directory. Complete files stay for the next `openCache`. */
  close(): Promise<void> {
    return this.#close(new Error('The cache was closed.'));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #checkOpen(): void {
    if (this.#closing) throw new Error('The cache is closed.');
  }

  #close(reason: unknown): Promise<void> {
    this.#closing ??= Promise.resolve().then(async () => {
      for (const call of this.#calls.values()) call.fail(reason);
      this.#calls.clear();
      await Promise.all([this.#actors.live.stop(), this.#versions.close()]);
      await this.#state.close();
      await this.#stopObserving?.();
    });
    return this.#closing;
  }

  /** Holds a version, in place of the one held so far. Even a stale one is held, or it might be evicted mid-check. */
  #request(call: Call, next?: Version): void {
    if (!call.pending) return;
    const isNew = !call.version;
    this.#letGo(call);
    try {
      call.version = next ?? this.#versions.currentFor(call.wanted);
    } catch (failure) {
      call.fail(failure);
      return;
    }
    call.missed = !call.version.copy;
    call.cameLate = isNew && call.version.transfer?.answered === true;
    if (call.missed) call.version.transfer?.waiters.add(call);
    this.#actors.tell({ type: 'REQUEST', holder: call.address, resources: [call.version.resource] }, call.address);
  }

  #hear(message: HolderMessage, address: string): void {
    const call = this.#calls.get(address);
    const version = call?.version;
    if (!call || !version || !('key' in message) || message.key !== version.resource.key) return;
    if (message.type === 'RESOURCE_FAILED') call.fail(version.failure);
    else if (call.missed && downloadServes(version, call.wanted, call.cameLate)) this.#grant(call);
    else void this.#confirm(call, version);
  }

  async #confirm(call: Call, version: Version): Promise<void> {
    try {
      if (await this.#versions.confirm(version, call)) this.#grant(call);
      else if (call.version === version) this.#request(call);
    } catch (failure) {
      if (call.version === version) call.fail(failure);
    }
  }

  #grant(call: Call): void {
    const { pending, version } = call;
    if (!pending || !version) return;
    const copy = version.copy as StoredCopy;
    call.pending = undefined;
    pending.stopListening?.();
    this.#versions.counts[call.missed ? 'misses' : 'hits']++;
    this.#state.copies.touch(copy);
    const release = async (): Promise<void> => {
      if (this.#closing || !this.#calls.delete(call.address)) return;
      this.#state.copies.touch(copy);
      this.#letGo(call);
      await this.#versions.deletionsDone();
    };
    const read = (): Promise<Buffer> =>
      this.#calls.has(call.address)
        ? readCopy(copy)
        : Promise.reject(new InputError('This lease has been released, or its cache closed.'));
    pending.resolve({ id: call.id, path: copy.path, size: copy.size, read, release, [Symbol.asyncDispose]: release });
  }

  #fail(call: Call, reason: unknown): void {
    const { pending } = call;
    if (!pending) return;
    call.pending = undefined;
    pending.stopListening?.();
    this.#calls.delete(call.address);
    this.#letGo(call);
    pending.reject(reason);
  }

  #letGo(call: Call): void {
    const { version, address } = call;
    if (!version) return;
    call.version = undefined;
    this.#actors.tell({ type: 'RELEASE', holder: address, keys: [version.resource.key] }, address);
    this.#versions.left(version, call);
  }
}
