import type { AnyActorLogic } from 'xstate';
import { type LocalizedResourceInput, localizedResource } from '../../machines/localized-resource.ts';
import { nm } from '../../records/addresses.ts';
import { members } from '../../records/bag.ts';
import type { NodeId } from '../../records/ids.ts';
import { displayUrl, type LocalCopy, type ResourceRequest } from '../../records/local-resource.ts';
import type { LocalizedResourceEvent, TrackerMessage } from '../../records/node-manager-messages.ts';
import type { RecoveredCache } from '../../records/node-recovery.ts';
import { open } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { RunningActor } from '../../runtime/running-actor.ts';
import { service } from '../../runtime/service.ts';
import { CacheIndex, contextOf, type Entry, isHeld, type ResourceSnapshot } from './cache-index.ts';

const KIND = 'localized-resource';
const ENTRIES_SUMMARIZED = 200;
const ENTRIES_PER_NODE = 10_000;

export interface TrackerInput {
  readonly nodeId: NodeId;
  /** What the public and private caches may hold together before idle files are evicted. */
  readonly targetBytes: number;
  readonly recovered?: RecoveredCache;
}

export interface TrackerState extends Omit<TrackerInput, 'recovered'> {
  readonly cache: CacheIndex;
  generations: number;
}

interface SavedTracker extends Omit<TrackerState, 'cache'> {
  readonly entries: readonly { address: string; snapshot: unknown; retired: boolean }[];
  readonly passedOver: number;
}

export interface TrackerOptions {
  /** The statechart of each entry. */
  readonly resource?: AnyActorLogic;
  /** How many files the cache may hold. Each costs memory, and a target in bytes would never evict an empty one. */
  readonly targetEntries?: number;
  /** @internal For the fault that evicts in another order. */
  readonly chooseVictims?: (cache: CacheIndex, targetBytes: number, targetEntries: number) => Entry[];
}

/** One LRU over the public and all private caches: oldest first, and no more than it takes to reach the target. */
function leastRecentlyUsed(cache: CacheIndex, targetBytes: number, targetEntries: number): Entry[] {
  const victims: Entry[] = [];
  let bytes = cache.cachedBytes;
  for (const entry of cache.idle.keys()) {
    if (bytes <= targetBytes && cache.cached.size - victims.length <= targetEntries) break;
    victims.push(entry);
    bytes -= entry.counted;
  }
  return victims;
}

function deleteCopy({ nodeId }: TrackerState, downloadId: number, { path }: LocalCopy, out: Outbox): void {
  out.emit(open(`delete/${downloadId}`, { port: 'delete', nodeId, path }));
}

function drop(state: TrackerState, entry: Entry, out: Outbox): void {
  const { value, context } = entry.actor.snapshot;
  state.cache.remove(entry);
  out.stopChild(entry.actor);
  if (context.copy) deleteCopy(state, context.generation, context.copy, out);
  if (value === 'DOWNLOADING')
    out.send(nm.localizer(state.nodeId), { type: 'ABANDON', downloadId: context.generation });
}

function isUnwanted(entry: Entry): boolean {
  const { value, context } = entry.actor.snapshot;
  if (value === 'FAILED') return true;
  if (isHeld(entry)) return false;
  // A public download carries on with nobody waiting, because anyone may want it next.
  return entry.retired || (value === 'DOWNLOADING' && context.resource.scope.visibility !== 'PUBLIC');
}

function step(state: TrackerState, entry: Entry, event: LocalizedResourceEvent, out: Outbox): void {
  out.stepChild(nm.tracker(state.nodeId), entry.actor, event);
  if (isUnwanted(entry)) drop(state, entry, out);
  else state.cache.update(entry);
}

/** The entry that waits for this download. An earlier entry's download is nobody's. */
function awaiting(state: TrackerState, { key, downloadId }: { key: string; downloadId: number }): Entry | undefined {
  const entry = state.cache.entries.get(key);
  return entry && contextOf(entry).generation === downloadId ? entry : undefined;
}

function summarize({ cache, targetBytes }: TrackerState) {
  const entries = cache.firstToGo(ENTRIES_SUMMARIZED).map((entry) => {
    const { resource, holders, copy } = contextOf(entry);
    return {
      address: entry.actor.address,
      url: displayUrl(resource.source.url),
      scope: resource.scope,
      state: entry.actor.snapshot.value,
      size: copy?.size ?? null,
      holders: members(holders),
      evictable: cache.idle.has(entry),
    };
  });
  const totalBytes = cache.cachedBytes + cache.applicationBytes();
  return { targetBytes, cachedBytes: cache.cachedBytes, totalBytes, count: cache.entries.size, entries };
}

/** `entries` lists the first to be evicted first, and is cut short for a large cache. @useDeclaredType */
export type TrackerSummary = ReturnType<typeof summarize>;

/** The owner of a node's LocalizedResources. Every request, release and download result passes through it. */
export function tracker(options: TrackerOptions = {}) {
  const { resource: logic = localizedResource, targetEntries = ENTRIES_PER_NODE } = options;
  const { chooseVictims = leastRecentlyUsed } = options;

  function create(state: TrackerState, resource: ResourceRequest, out: Outbox): Entry {
    const input: LocalizedResourceInput = { nodeId: state.nodeId, resource, generation: ++state.generations };
    const address = nm.resource(state.nodeId, resource.key, input.generation);
    const entry = { actor: out.spawnChild<ResourceSnapshot>(address, KIND, logic, input), retired: false, counted: 0 };
    state.cache.add(entry);
    return entry;
  }

  function evict(state: TrackerState, targetBytes: number, out: Outbox): void {
    const { cache } = state;
    if (cache.cachedBytes <= targetBytes && cache.cached.size <= targetEntries) return;
    for (const victim of chooseVictims(cache, targetBytes, targetEntries)) {
      cache.newestEvicted = Math.max(cache.newestEvicted, cache.idle.get(victim) ?? 0);
      drop(state, victim, out);
    }
  }

  return service<TrackerInput, TrackerState, TrackerMessage, TrackerSummary>({
    create({ nodeId, targetBytes, recovered }, out) {
      const state = { nodeId, targetBytes, cache: new CacheIndex(), generations: recovered?.generations ?? 0 };
      for (const { resource, copy, holders } of recovered?.copies ?? []) {
        const entry = create(state, resource, out);
        step(state, entry, { type: 'RECOVERED', copy }, out);
        // They have their links already, so the answer is not passed on.
        for (const holder of holders) out.stepChild(holder, entry.actor, { type: 'REQUEST', holder });
        state.cache.update(entry);
      }
      evict(state, targetBytes, out);
      return state;
    },
    on: {
      REQUEST(state, { holder, resources }, out) {
        for (const resource of resources) {
          const entry = state.cache.entries.get(resource.key) ?? create(state, resource, out);
          step(state, entry, { type: 'REQUEST', holder }, out);
        }
      },
      RELEASE(state, { holder, keys }, out) {
        for (const key of keys) {
          const entry = state.cache.entries.get(key);
          if (entry) step(state, entry, { type: 'RELEASE', holder }, out);
        }
        out.send(holder, { type: 'CONTAINER_RESOURCES_CLEANEDUP' });
      },
      LOCALIZED(state, result, out) {
        const entry = awaiting(state, result);
        if (entry) step(state, entry, { type: 'LOCALIZED', copy: result.copy }, out);
        else deleteCopy(state, result.downloadId, result.copy, out);
      },
      LOCALIZATION_FAILED(state, result, out) {
        const entry = awaiting(state, result);
        if (entry) step(state, entry, { type: 'LOCALIZATION_FAILED', diagnostics: result.diagnostics }, out);
      },
      RECOVERED(state, { resource, copy }, out) {
        const entry = state.cache.entries.get(resource.key);
        if (!entry) step(state, create(state, resource, out), { type: 'RECOVERED', copy }, out);
        else if (contextOf(entry).copy?.path !== copy.path) deleteCopy(state, ++state.generations, copy, out);
      },
      CACHE_CLEANUP: (state, { targetBytes = state.targetBytes }, out) => evict(state, targetBytes, out),
      RETIRE(state, { key }, out) {
        const entry = state.cache.entries.get(key);
        if (!entry) return;
        entry.retired = true;
        if (isUnwanted(entry)) drop(state, entry, out);
      },
      DESTROY_APPLICATION_RESOURCES(state, { applicationId, replyTo }, out) {
        for (const entry of state.cache.ofApplication(applicationId)) drop(state, entry, out);
        out.send(replyTo, { type: 'APPLICATION_RESOURCES_CLEANEDUP' });
      },
    },
    afterEach: (state, out) => evict(state, state.targetBytes, out),
    summarize,
    children: ({ cache }) => cache.inOrder().map(({ actor }) => actor),
    codec: {
      // Ranks are saved as an order alone, so that equal caches look equal however they came about.
      save: ({ cache, ...rest }): SavedTracker => ({
        ...rest,
        entries: cache
          .inOrder()
          .map(({ actor, retired }) => ({ address: actor.address, snapshot: actor.save(), retired })),
        passedOver: cache.passedOver().length,
      }),
      restore({ entries, passedOver, ...rest }: SavedTracker) {
        const cache = new CacheIndex();
        for (const { address, snapshot, retired } of entries) {
          const actor = new RunningActor<ResourceSnapshot>(address, KIND, logic, { saved: snapshot });
          const entry = { actor, retired, counted: 0 };
          cache.add(entry);
          cache.update(entry);
        }
        cache.newestEvicted = passedOver + 0.5;
        return { ...rest, cache };
      },
    },
  });
}
