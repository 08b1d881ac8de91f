// `yarnlet simulate` on SLS traces with 40 queues. Jobs have 1 to 199 tasks of 1 or 2 GB that last from 10 s to 5 min.
// A third of them arrive in two bursts, which fill the cluster, so each trace has both idle and contended spells.
// The hour has 10,000 nodes and a million containers, and the day has 1,000 nodes and two million. A tenth of the hour
// has a tenth of its nodes and jobs, and in the last row each of its tasks also prefers a host. The comparison is with
// a configuration that differs only in a time-out that is never reached, so both of its runs do the same work.
// The large traces run once. A tenth runs three times, which gives the spread.
import assert from 'node:assert/strict';
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { randomInt, randomLcg } from 'd3-random';
import { configurationXml } from '../dist/hadoop/config/load.js';
import { milliseconds, report, summarize } from './measure.js';
import { peakMegabytes } from './peak-memory.js';

const HOUR_MS = 3_600_000;
const NODES_PER_RACK = 40;

function writeTrace(file, { nodes, jobs = nodes, hours = 1, prefersHosts }) {
  const random = randomInt.source(randomLcg(1));
  const racks = nodes / NODES_PER_RACK;
  const [anyTime, inBurst, tasks, duration, queue, user, node] = [
    [0, hours * HOUR_MS - 400_000],
    [0, hours * 300_000],
    [1, 200],
    [10_000, 300_000],
    [0, 40],
    [0, 200],
    [0, nodes],
  ].map(([least, above]) => random(least, above));
  const host = (n) => `/rack${n % racks}/node${n}`;
  const starts = Array.from({ length: jobs }, (_, n) =>
    n % 3 ? anyTime() : inBurst() + hours * (n % 2 ? 600_000 : 2_000_000),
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

async function play(workload, ...flags) {
  const trace = writeTrace(join(dir, 'trace.json'), workload);
  let run;
  const ms = await milliseconds(() => (run = peakMegabytes('simulate', trace, '--json', ...flags)));
  return { ms, peak: run.peak, ...JSON.parse(run.stdout) };
}

async function playTenths(prefersHosts) {
  const runs = [];
  for (let round = 0; round < 3; round++) runs.push(await play({ nodes: 1000, prefersHosts }));
  return runs;
}

/** Each target is a number of times real time, which for one trace is a number of containers a second. */
function reportSpeed(name, timesRealTime, runs) {
  const costs = runs.map(({ ms, simulatedMs }) => ({ ours: ms, theirs: simulatedMs }));
  const { ours, theirs, spread } = summarize(costs);
  const row = { name: `simulate, ${name}`, peer: 'real time', unit: 'ms', target: timesRealTime, ours, theirs };
  const containersPerSecond = Math.round((1000 * runs[0].containers) / ours);
  report({ ...row, spread: runs.length > 1 ? spread : undefined, containersPerSecond });
}

try {
  const [tenths, hour] = [await playTenths(false), await play({ nodes: 10_000 })];
  reportSpeed('an hour of 10,000 nodes and a million containers', 170, [hour]);
  report({
    name: 'simulate, its peak memory',
    peer: 'its budget',
    ours: hour.peak,
    theirs: 600,
    unit: 'MB',
    target: 1,
  });
  report({
    name: 'simulate, growth',
    peer: 'ten runs of a tenth',
    ...summarize(tenths.map(({ ms }) => ({ ours: hour.ms, theirs: 10 * ms }))),
    unit: 'ms',
    target: 2 / 3,
  });

  const other = join(dir, 'yarn-site.xml');
  writeFileSync(other, configurationXml([['yarn.am.liveness-monitor.expiry-interval-ms', '700000']]));
  const { ms, comparison } = await play({ nodes: 10_000 }, '--compare', other);
  assert.equal(comparison.result.containers, hour.containers);
  report({
    name: 'simulate, the hour with --compare',
    peer: 'one run',
    ours: ms,
    theirs: hour.ms,
    unit: 'ms',
    target: 1 / 1.2,
  });

  reportSpeed('a day of 1,000 nodes and two million containers', 2000, [
    await play({ nodes: 1000, jobs: 20_000, hours: 24 }),
  ]);
  reportSpeed('a tenth of the hour, with preferred hosts', 50, await playTenths(true));
} finally {
  rmSync(dir, { recursive: true });
}
