// What inspection costs while nobody watches. Without --ui, --inspect or --html none of it is even loaded, so the one
// case with a cost is `yarnlet up`, whose viewer holds recent events for a visitor who may never come. Two clusters,
// one with that viewer mounted, take turns at the same job. The figure is this process's median CPU time for a job,
// and for the viewer that plus the median difference within a round, which a drift in the machine's speed leaves alone.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createCluster } from '../dist/api/index.js';
import { clusterViewerRoutes } from '../dist/inspect/viewer-routes.js';
import { median, report } from './measure.js';

const CONTAINERS = 32;
const WARM_UP_ROUNDS = 20;
const ROUNDS = 150;

const logDir = mkdtempSync(join(tmpdir(), 'yarnlet-bench-'));
const sides = { ours: await createCluster({ nodes: 4, logDir }), theirs: await createCluster({ nodes: 4, logDir }) };
clusterViewerRoutes('bench', sides.ours.host.system);

async function cpuMs(cluster) {
  const start = process.cpuUsage();
  const { finalStatus } = await cluster.submit({ command: ['true'], count: CONTAINERS });
  if (finalStatus !== 'SUCCEEDED') throw new Error(`The job ended as ${finalStatus}.`);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

const times = { ours: [], theirs: [] };
for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
  for (const side of round % 2 ? ['ours', 'theirs'] : ['theirs', 'ours']) {
    const time = await cpuMs(sides[side]);
    if (round >= 0) times[side].push(time);
  }
}
await Promise.all(Object.values(sides).map((cluster) => cluster.stop()));
rmSync(logDir, { recursive: true });

report({
  name: `a job of ${CONTAINERS} containers, with a viewer that nobody opens`,
  peer: 'no viewer',
  ours: median(times.theirs) + median(times.ours.map((time, round) => time - times.theirs[round])),
  theirs: median(times.theirs),
  unit: 'ms of CPU',
  target: 1 / 1.02,
});
