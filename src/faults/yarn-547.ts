import { localizer } from '../actors/node-manager/localizer.ts';
import { tracker } from '../actors/node-manager/tracker.ts';
import { clusterScenario } from '../hosts/explore/cluster.ts';
import { localizedResource } from '../machines/localized-resource.ts';
import { alterService, alterTransition } from './alter.ts';
import type { BugWithScenario } from './fault.ts';
import { MASTER, needing, start, takenIn } from './workloads.ts';

/** A second fetch of an entry waits for the entry's lock, and then goes ahead without another look. */
const lockingLocalizer = alterService(localizer, ({ afterEach }) => ({
  afterEach(state, out) {
    if (![...state.waiting.keys()].some((downloadId) => state.active.has(downloadId))) afterEach?.(state, out);
  },
}));

export const yarn547: BugWithScenario = {
  id: 'YARN-547',
  title: 'A file that has just arrived is downloaded again',
  mechanism:
    "Each request for an unfinished file queued a fetch, and a lock let one run at a time. The file's state was not " +
    'checked again once the lock was taken.',
  fix: 'An entry has one download, which starts with its first request.',
  breaks: 'one-download-per-entry',
  logic: {
    tracker: tracker({
      resource: alterTransition(localizedResource, 'DOWNLOADING', 'REQUEST', ['addHolder', 'fetch']),
    }),
    localizer: lockingLocalizer,
  },
  scenario: clusterScenario({
    name: 'yarn-547',
    description: 'Two containers of one user need the same private file.',
    nodes: [2],
    resourceManager: false,
    clients: { AM: [start(1, needing('job.jar', 'PRIVATE')), start(2, needing('job.jar', 'PRIVATE'))] },
    outside: [MASTER],
    canHappen: { 'a request joins a download': takenIn('DOWNLOADING', 'REQUEST') },
  }),
};
