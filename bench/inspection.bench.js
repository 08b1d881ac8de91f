// What inspection costs while nobody watches. Without --ui, --inspect or --html none of it is even loaded, so the one
// case with a cost is `yarnlet up`, whose viewer holds recent events for a visitor who may never come. One cluster runs
// the same job with that viewer connected and not, by turns, because two like clusters differ by more than the cost.
// The figure is this process's median CPU time for a job, and for the viewer that plus the median difference in a round.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Subject } from 'rxjs';
import { createCluster } from '../dist/api/index.js';
import { standBy } from '../dist/viewer/standby.js';
import { median, report } from './measure.js';

const CONTAINERS = 32;
const WARM_UP_ROUNDS = 20;
const ROUNDS = 200;

const logDir = mkdtempSync(join(tmpdir(), 'yarnlet-bench-'));
const cluster = await createCluster({ nodes: 4, logDir });
// The stream that `up` gives its viewer. The public one also makes a summary of each service at each step.
const { events$ } = cluster.host.system.unsummarized;
const toViewer = new Subject();
standBy({ events$: toViewer });

async function cpuMs(withViewer) {
  const connection = withViewer ? events$.subscribe(toViewer) : undefined;
  const start = process.cpuUsage();
  const { finalStatus } = await cluster.submit({ command: ['true'], count: CONTAINERS });
  const { user, system } = process.cpuUsage(start);
  connection?.unsubscribe();
  if (finalStatus !== 'SUCCEEDED') throw new Error(`The job ended as ${finalStatus}.`);
  return (user + system) / 1000;
}

const rounds = [];
for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
  const viewerFirst = round % 2 === 0;
  const [first, second] = [await cpuMs(viewerFirst), await cpuMs(!viewerFirst)];
  const [ours, theirs] = viewerFirst ? [first, second] : [second, first];
  if (round >= 0) rounds.push({ theirs, extra: ours - theirs });
}
await cluster.stop();
rmSync(logDir, { recursive: true });

const theirs = median(rounds.map((round) => round.theirs));
report({
  name: `a job of ${CONTAINERS} containers, with a viewer that nobody opens`,
  peer: 'no viewer',
  ours: theirs + median(rounds.map(({ extra }) => extra)),
  theirs,
  unit: 'ms of CPU',
  target: 1 / 1.02,
});
