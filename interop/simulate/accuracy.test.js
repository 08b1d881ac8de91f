// A short sample of `npm run test:forecast`: a change of capacities, forecast from one run of Hadoop and tried on another.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { replay } from '../../src/api/index.ts';
import { capacity } from './configurations.js';
import { forecast, isRightVerdict, isWithinBound } from './forecast.js';
import { filesOf, playOnHadoop } from './hadoop.js';
import { warmUpFor } from './workload.js';

/**
 * So few jobs cannot average out who wins a race for room. So there is room for all, and only the number of
 * ApplicationMasters that a queue's capacity allows makes them wait: two or six at a time.
 */
const limited = (shares) =>
  capacity(shares, {
    'maximum-am-resource-percent': 1 / 32,
    'root.etl.maximum-capacity': shares.etl,
    'root.adhoc.maximum-capacity': shares.adhoc,
  });

const jobs = ['etl', 'adhoc'].flatMap((queue) =>
  Array.from({ length: 8 }, (_, index) => ({
    queue,
    user: queue,
    atMs: index * 250,
    masterMemory: 1024,
    startUpMs: 500,
    exitMs: 200,
    waves: [1024, 2048].map((memory, wave) => ({
      memory,
      priority: wave,
      pauseMs: 0,
      taskMs: [1500, 2500 + 1000 * (index % 3)],
    })),
  })),
);

test("a change of capacities is forecast within 10% or one heartbeat of Hadoop's waits and turnarounds", async () => {
  const dir = await mkdtemp(join(tmpdir(), 'yarnlet-accuracy-'));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  const [from, to] = [join(dir, 'from'), join(dir, 'to')];
  await playOnHadoop({ nodes: 32, nodeMemory: 8192, jobs: [warmUpFor(jobs[0]), ...jobs] }, [
    [from, limited({ etl: 75, adhoc: 25 })],
    [to, limited({ etl: 25, adhoc: 75 })],
  ]);

  expect((await replay([filesOf(from).log])).findings).toEqual([]);
  const rows = await forecast(from, to);
  expect(rows, JSON.stringify(rows, null, 1)).toMatchObject([
    { queue: 'root.adhoc', verdict: 'gains', misses: [] },
    { queue: 'root.etl', verdict: 'loses', misses: [] },
  ]);
  // To forecast no change would have missed.
  for (const { before, after } of rows) expect(isWithinBound(before.waitMs, after.waitMs)).toBe(false);
});

test.each([
  ['gains', 49_000, true],
  ['gains', 51_000, false],
  ['loses', 49_000, false],
  ['same', 53_000, true],
  ['same', 60_000, false],
])('the verdict %s, where Hadoop went from 50000 to %i ms, is right: %s', (verdict, afterMs, isRight) => {
  expect(isRightVerdict(verdict, 50_000, afterMs)).toBe(isRight);
});
