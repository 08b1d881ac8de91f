import { expect, test } from 'vitest';
import { describeFailure } from '../../src/viewer/report/tables.ts';
import { conf, job, simulated, task } from './fixtures.js';

const rm = (at, length) => ({ nodes: 'rm', atMs: at * 1000, forMs: length && length * 1000 });
const run = (jobs, failures, more) => simulated(jobs, { conf: conf(3), failures, ...more });
const seconds = (ms) => Math.round(ms / 1000);

test('a task that outlasts the outage loses nothing by it', async () => {
  const jobs = [job('long', 0, [task(100, { count: 2 })])];
  const [plain, failed] = [await run(jobs, []), await run(jobs, [rm(20, 30), rm(40, 20), rm(80)])];
  expect(failed.byId.long).toEqual(plain.byId.long);
  expect(failed.queues[0].usedMemory).toEqual(plain.queues[0].usedMemory);
  expect(failed.failures.map((failure) => describeFailure(failure, failed))[0]).toMatch(
    /^The ResourceManager failed at 20.*back at 50/,
  );
});

test('what needs the ResourceManager waits until it is back, and no task runs twice', async () => {
  const jobs = [job('waves', 0, [task(10, { count: 4 })]), job('late', 30, [task(1)])];
  const { byId, containers } = await run(jobs, [rm(5, 95)]);
  expect(containers).toBe(5);
  expect([byId.waves.outcome, byId.late.outcome]).toEqual(['finished', 'finished']);
  expect(seconds(byId.waves.runMs)).toBeGreaterThanOrEqual(110);
  expect(seconds(byId.waves.runMs)).toBeLessThan(116);
  expect(seconds(byId.late.causes.find(({ limit }) => limit === 'rm-failure').ms)).toBe(70);
});

test.each([undefined, 10_000])('a job ends though its nodes fail during the outage, for %s ms', async (forMs) => {
  const failures = [rm(20, 30), { nodes: 2, atMs: 25_000, forMs }];
  for (const seed of [0, 1, 2]) {
    const { byId } = await run([job('wide', 0, [task(100, { count: 8 })])], failures, { nodes: 3, seed });
    expect(byId.wide.outcome).toBe('finished');
    expect(byId.wide.containers).toBeGreaterThan(8);
    expect(byId.wide.lostMemorySeconds).toBeGreaterThan(0);
  }
});
