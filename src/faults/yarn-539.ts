import { contextOf } from '../actors/node-manager/cache-index.ts';
import { type TrackerState, tracker } from '../actors/node-manager/tracker.ts';
import { clusterScenario, reaches } from '../hosts/explore/cluster.ts';
import { nm } from '../records/addresses.ts';
import { members } from '../records/bag.ts';
import type { HolderMessage } from '../records/node-manager-messages.ts';
import { alterService } from './alter.ts';
import type { BugWithScenario } from './fault.ts';
import { MASTER, needing, start } from './workloads.ts';

/** The keys of the entries that nobody is fetching. The old cache had no such list: it fetched on every request. */
function deadKeys(state: TrackerState & { dead?: Set<string> }): Set<string> {
  state.dead ??= new Set();
  return state.dead;
}

const bypassingTracker = alterService(tracker(), ({ on }) => ({
  on: {
    LOCALIZATION_FAILED(state, { key, diagnostics }, out) {
      const entry = state.cache.entries.get(key);
      if (!entry) return;
      deadKeys(state).add(key);
      for (const holder of members(contextOf(entry).holders)) {
        out.send<HolderMessage>(holder, { type: 'RESOURCE_FAILED', key, diagnostics });
      }
    },
    REQUEST(state, request, out) {
      for (const resource of request.resources) {
        const entry = state.cache.entries.get(resource.key);
        if (!deadKeys(state).delete(resource.key) || !entry) continue;
        const downloadId = contextOf(entry).generation;
        out.send(nm.localizer(state.nodeId), { type: 'FETCH', downloadId, resource, requester: request.holder });
      }
      on.REQUEST(state, request, out);
    },
  },
}));

export const yarn539: BugWithScenario = {
  id: 'YARN-539',
  title: 'A failed download stays in the cache',
  mechanism:
    'A download failure was passed on to the waiting containers, but never to their cache entry. The entry stayed ' +
    'DOWNLOADING, with no download.',
  fix: 'The failure goes to the entry, which tells its holders and is dropped from the cache.',
  breaks: 'no-dead-cache-entries',
  logic: { tracker: bypassingTracker },
  scenario: clusterScenario({
    name: 'yarn-539',
    description:
      'Two containers on one node need the same file. A download may fail, and the cache keeps no idle file.',
    nodes: [2],
    resourceManager: false,
    cacheTargetBytes: 0,
    clients: { AM: [start(1, needing('job.jar')), start(2, needing('job.jar'))] },
    outside: [MASTER],
    budgets: { failedDownloads: 1 },
    canHappen: {
      'a download fails': reaches('localized-resource', 'FAILED'),
      'a container succeeds': reaches('container', 'EXITED_WITH_SUCCESS'),
    },
  }),
};
