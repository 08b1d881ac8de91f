import { type CacheIndex, contextOf, type Entry } from '../actors/node-manager/cache-index.ts';
import { tracker } from '../actors/node-manager/tracker.ts';
import { clusterScenario } from '../hosts/explore/cluster.ts';
import type { BugWithScenario } from './fault.ts';
import { MASTER, needing, start, urlOf } from './workloads.ts';

const MB = 2 ** 20;

/** The public cache has the empty name, and so comes before every user's. */
function cacheOf(entry: Entry): string {
  const { scope } = contextOf(entry).resource;
  return 'user' in scope ? scope.user : '';
}

function cacheByCache({ entries, idle }: CacheIndex, targetBytes: number): Entry[] {
  const all = [...entries.values()];
  const victims = new Set<Entry>();
  let bytes = 0;
  for (const name of new Set(all.map(cacheOf).sort())) {
    for (const entry of all) if (cacheOf(entry) === name) bytes += entry.counted;
    for (const entry of idle.keys()) {
      if (bytes <= targetBytes || cacheOf(entry) > name || victims.has(entry)) continue;
      victims.add(entry);
      bytes -= entry.counted;
    }
  }
  return [...victims];
}

export const yarn5767: BugWithScenario = {
  id: 'YARN-5767',
  title: 'Eviction is not LRU across caches',
  mechanism:
    'Clean-up evicted after adding each cache to its running total, public first. It chose victims before it had ' +
    'seen the older files in later caches.',
  fix: 'One LRU order covers the public and all private caches.',
  breaks: 'eviction-is-lru',
  logic: { tracker: tracker({ chooseVictims: cacheByCache }) },
  scenario: clusterScenario({
    name: 'yarn-5767',
    description:
      'The cache takes 100 MB. Container 1 runs with private.csv (30 MB), and container 2 with public-1.jar (60 MB). ' +
      'Container 3 will need public-2.jar (60 MB).',
    nodes: [3],
    resourceManager: false,
    cacheTargetBytes: 100 * MB,
    fileSizes: { [urlOf('private.csv')]: 30 * MB, [urlOf('public-1.jar')]: 60 * MB, [urlOf('public-2.jar')]: 60 * MB },
    setup: [start(1, needing('private.csv', 'PRIVATE')), start(2, needing('public-1.jar'))],
    clients: { AM: [start(3, needing('public-2.jar'))] },
    outside: [MASTER],
    canHappen: { 'a file is evicted': (event) => event.type === 'stopped' && event.kind === 'localized-resource' },
  }),
};
