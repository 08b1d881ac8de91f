// `yarnlet simulate` on an SLS trace of one hour: 10,000 nodes, 40 queues, 10,000 jobs and a million containers.
// Jobs have 1 to 199 tasks of 1 or 2 GB that last from 10 s to 5 min. A third of them arrive in two bursts, which fill
// the cluster, so the hour has both idle and contended spells. The peer is real time, in which Hadoop's SLS runs.
// A tenth of the workload has a tenth of the nodes and of the jobs. In its last row, each task also prefers a host.
// The whole takes minutes and runs once. A tenth runs three times, which gives the spread.
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { randomInt, randomLcg } from 'd3-random';
import { milliseconds, report, summarize } from './measure.js';
import { peakMegabytes } from './peak-memory.js';

const HOUR_MS = 3_600_000;
const NODES_PER_RACK = 40;

function writeTrace(file, nodes, prefersHosts) {
  const random = randomInt.source(randomLcg(1));
  const racks = nodes / NODES_PER_RACK;
  const [anyTime, inBurst, tasks, duration, queue, user, node] = [
    [0, HOUR_MS - 400_000],
    [0, 300_000],
    [1, 200],
    [10_000, 300_000],
    [0, 40],
    [0, 200],
    [0, nodes],
  ].map(([least, above]) => random(least, above));
  const host = (n) => `/rack${n % racks}/node${n}`;
  const starts = Array.from({ length: nodes }, (_, n) =>
    n % 3 ? anyTime() : inBurst() + (n % 2 ? 600_000 : 2_000_000),
  );
  const descriptor = openSync(file, 'w');
  writeSync(descriptor, `${JSON.stringify({ 'num.nodes': nodes, 'num.racks': racks })}\n`);
  for (const [n, start] of starts.sort((a, b) => a - b).entries()) {
    const job = {
      'job.start.ms': start,
      'job.queue.name': `queue${queue()}`,
      'job.user': `user${user()}`,
      'job.tasks': Array.from({ length: tasks() }, () => ({
        'container.duration.ms': duration(),
        'container.memory-mb': n % 4 ? 1024 : 2048,
        ...(prefersHosts && { 'container.host': host(node()) }),
      })),
    };
    writeSync(descriptor, `${JSON.stringify(job)}\n`);
  }
  closeSync(descriptor);
  return file;
}

const dir = mkdtempSync(join(tmpdir(), 'yarnlet-bench-'));

async function play(nodes, prefersHosts = false) {
  const trace = writeTrace(join(dir, 'trace.json'), nodes, prefersHosts);
  let run;
  const ms = await milliseconds(() => (run = peakMegabytes('simulate', trace, '--json')));
  return { ms, peak: run.peak, ...JSON.parse(run.stdout) };
}

async function playTenths(prefersHosts) {
  const runs = [];
  for (let round = 0; round < 3; round++) runs.push(await play(1000, prefersHosts));
  return runs;
}

try {
  const speed = { peer: 'real time', unit: 'ms', target: 50 };
  const costs = ({ ms, simulatedMs }) => ({ ours: ms, theirs: simulatedMs });
  const [tenths, whole] = [await playTenths(false), await play(10_000)];
  report({ name: 'simulate, 10,000 nodes and a million containers', ...speed, ...costs(whole) });
  report({ name: 'simulate, peak memory', peer: '2 GB', ours: whole.peak, theirs: 2048, unit: 'MB', target: 1 });
  report({
    name: 'simulate, growth',
    peer: 'ten runs of a tenth',
    ...summarize(tenths.map(({ ms }) => ({ ours: whole.ms, theirs: 10 * ms }))),
    unit: 'ms',
    target: 2 / 3,
  });
  const withHosts = await playTenths(true);
  report({ name: 'simulate, a tenth with preferred hosts', ...speed, ...summarize(withHosts.map(costs)) });
} finally {
  rmSync(dir, { recursive: true });
}
