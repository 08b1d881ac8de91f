// The workload of YARN-539's own report, and the order in which that plays it.
import { clusterScenario, nthContainer, reaches } from '../hosts/explore/cluster.ts';
import { nm } from '../records/addresses.ts';
import { send } from '../runtime/effects.ts';
import type { Order } from './order.ts';
import { MASTER, needing, start } from './workloads.ts';

export const yarn539Race = clusterScenario({
  name: 'yarn-539-race',
  description:
    'Three containers on one node need the same file. A download may fail, and a clean-up may evict every idle file.',
  nodes: [3],
  resourceManager: false,
  // The story is about the cache's own invariant, which the specification would forestall.
  specification: false,
  clients: {
    AM: [1, 2, 3].map((number) => start(number, needing('job.jar'))),
    'clean-up': [send(nm.tracker('node1'), { type: 'CACHE_CLEANUP', targetBytes: 0 })],
  },
  outside: [MASTER],
  budgets: { failedDownloads: 1 },
  canHappen: {
    'a download fails': reaches('localized-resource', 'FAILED'),
    'a container succeeds': reaches('container', 'EXITED_WITH_SUCCESS'),
  },
});

const releaseBy = (number: number) => ({ type: 'RELEASE', from: nm.container('node1', nthContainer(number)) }) as const;

export const REPORTED_ORDER: Order = [
  { type: 'START_CONTAINER' },
  { type: 'START_CONTAINER' },
  { type: 'DOWNLOAD_FAILED' },
  releaseBy(1),
  { type: 'START_CONTAINER' },
  releaseBy(2),
  { type: 'DOWNLOADED' },
  { type: 'PROCESS_STARTED' },
  { type: 'CACHE_CLEANUP' },
];
