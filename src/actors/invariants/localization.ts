import { type ContainerContext, linksOf } from '../../machines/container.ts';
import { nm } from '../../records/addresses.ts';
import { EMPTY_BAG, members } from '../../records/bag.ts';
import type { NodeId } from '../../records/ids.ts';
import { displayUrl } from '../../records/local-resource.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { type ActorView, lifecycles, type SystemView, serviceAt, services } from '../../runtime/view.ts';
import { contextOf, type Entry } from '../node-manager/cache-index.ts';
import type { LocalizerState } from '../node-manager/localizer.ts';
import type { TrackerState } from '../node-manager/tracker.ts';

const urlOf = (entry: Entry): string => displayUrl(contextOf(entry).resource.source.url);

function isBeingFetched(view: SystemView, entry: Entry): boolean {
  const { nodeId, generation } = contextOf(entry);
  const localizer = serviceAt<LocalizerState>(view, nm.localizer(nodeId));
  return localizer !== undefined && (localizer.active.has(generation) || localizer.waiting.has(generation));
}

const entryOf = (view: SystemView, nodeId: NodeId, key: string): Entry | undefined =>
  serviceAt<TrackerState>(view, nm.tracker(nodeId))?.cache.entries.get(key);

const nodeOf = ({ address }: ActorView): string | undefined => address.split('/')[1];

const usesFiles = ({ snapshot }: ActorView): boolean => (snapshot.context as ContainerContext).arrived !== EMPTY_BAG;

/** It reads the messages under way, which leaves a search few orders to skip, so only generated scenarios have it. */
export const noUnwantedDownloads: Invariant = {
  name: 'no-unwanted-downloads',
  says: 'A download that the cache has given up is cancelled.',
  holds: 'always',
  reads: ['tracker', 'localizer', 'requests', 'messages:ABANDON'],
  *check(view) {
    if (view.messages().some(({ message }) => message.type === 'ABANDON')) return;
    for (const { request, cancelled } of view.requests()) {
      if (request.port !== 'download' || cancelled) continue;
      const entry = entryOf(view, request.nodeId, request.resource.key);
      if (!entry || contextOf(entry).generation !== request.downloadId)
        yield `${request.nodeId} goes on fetching ${displayUrl(request.resource.source.url)} for nobody.`;
    }
  },
};

export const localizationInvariants: readonly Invariant[] = [
  {
    name: 'no-dead-cache-entries',
    says: 'Every cache entry is on disk or being fetched.',
    holds: 'settled',
    reads: ['tracker', 'localizer'],
    *check(view) {
      for (const { cache, nodeId } of services<TrackerState>(view, 'tracker')) {
        for (const entry of cache.entries.values()) {
          if (entry.actor.snapshot.value === 'LOCALIZED' || isBeingFetched(view, entry)) continue;
          yield `${nodeId}'s cache keeps an entry for ${urlOf(entry)}, which is neither on disk nor being fetched.`;
        }
      }
    },
  },
  {
    name: 'waiters-are-told',
    says: 'A container waits only for a download of which it is a holder.',
    holds: 'settled',
    reads: ['container', 'tracker', 'localizer'],
    *check(view) {
      for (const { address, value, context } of lifecycles<ContainerContext>(view, 'container')) {
        const isAwaited = ({ key }: { key: string }): boolean => {
          const entry = entryOf(view, context.container.nodeId, key);
          return !!entry && isBeingFetched(view, entry) && members(contextOf(entry).holders).includes(address);
        };
        if (value !== 'LOCALIZING' || context.requests.some(isAwaited)) continue;
        yield `${context.container.id} waits for a resource of which it will never hear.`;
      }
    },
  },
  {
    name: 'held-files-stay',
    says: 'A file that a container has been given stays in the cache until the container lets it go.',
    holds: 'always',
    reads: ['container', 'tracker'],
    subjectOf: (actor: ActorView) => (actor.kind === 'tracker' || usesFiles(actor) ? nodeOf(actor) : undefined),
    *check(view) {
      for (const { value, context } of lifecycles<ContainerContext>(view, 'container')) {
        if (!['LOCALIZING', 'SCHEDULED', 'RUNNING'].includes(value)) continue;
        for (const [name, path] of Object.entries(linksOf(context))) {
          const entry = entryOf(view, context.container.nodeId, context.keys[name] ?? '');
          if (entry && contextOf(entry).copy?.path === path) continue;
          yield `${context.container.id} uses ${name}, which has been dropped from the cache.`;
        }
      }
    },
  },
  {
    name: 'eviction-is-lru',
    says: 'No idle file outlives a more recently used victim, in whichever cache it lies.',
    holds: 'always',
    reads: ['tracker'],
    *check(view) {
      for (const { cache, nodeId } of services<TrackerState>(view, 'tracker')) {
        for (const entry of cache.passedOver()) yield `${nodeId} kept ${urlOf(entry)}, and evicted a file used later.`;
      }
    },
  },
  {
    name: 'cache-within-target',
    says: 'The cache is over its target only while every file in it is held.',
    holds: 'always',
    reads: ['tracker'],
    *check(view) {
      for (const { cache, nodeId, targetBytes } of services<TrackerState>(view, 'tracker')) {
        if (cache.cachedBytes <= targetBytes || cache.idle.size === 0) continue;
        yield `${nodeId}'s cache holds ${cache.cachedBytes} bytes, some idle, against a target of ${targetBytes}.`;
      }
    },
  },
  {
    name: 'one-download-per-entry',
    says: 'An entry that is on disk is not fetched again.',
    holds: 'always',
    reads: ['tracker', 'localizer'],
    subjectOf: nodeOf,
    *check(view) {
      for (const { active, nodeId } of services<LocalizerState>(view, 'localizer')) {
        for (const [downloadId, key] of active) {
          const entry = entryOf(view, nodeId, key);
          if (!entry || contextOf(entry).generation !== downloadId || !contextOf(entry).copy) continue;
          yield `${nodeId} is fetching ${urlOf(entry)} again, though it is on disk.`;
        }
      }
    },
  },
];
