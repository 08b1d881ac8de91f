// One node heartbeats on every whole second, and at once when a container ends. It takes one container each time.
// An ApplicationMaster asks as it starts, and collects its grants on its own whole seconds, just before the node's.
import { describe, expect, test } from 'vitest';
import { conf, job, PREEMPTION, simulated, task } from './fixtures.js';

const inQueue = (name, user = name) => ({ 'job.queue.name': name, 'job.user': user });
const borrowing = (capacity) => ({ capacity, 'user-limit-factor': 10 });

test('a lone job waits for one heartbeat', async () => {
  const { byId, ...result } = await simulated([job('a', 0, [task(10)]), job('b', 100.25, [task(10)])], {
    conf: conf(4),
  });
  // a: master at 0, task granted at 1, collected at 2, over at 12. b: the same from 101.
  expect(byId.a).toMatchObject({ waitMs: 0, runMs: 12_000, containerWaitMs: 1000 });
  expect(byId.b).toMatchObject({ waitMs: 750, runMs: 12_000 });
  expect(result).toMatchObject({ apps: { submitted: 2, finished: 2 }, containers: 2, simulatedMs: 113_000 });
  // Each job holds 1 GB for 12 s and 1 GB for 11 s.
  expect(result.queues[0].meanUsed.memory).toBe(Math.round((2 * 23 * 1024) / 113));
  expect(result.queues[0].usedMemory.slice(0, 3)).toEqual([1024, 2048, 2048]);
});

// The heartbeat that reports the first one's exit frees its room. The limits on applications lift just after it.
test.each([
  ['cluster-full', conf(2), 57_000],
  ['am-limit', conf(8, { default: { capacity: 100, 'maximum-am-resource-percent': 0.125 } }), 58_000],
  ['queue-parallel-apps', conf(8, { default: { capacity: 100, 'max-parallel-apps': 1 } }), 58_000],
  ['queue-maximum', conf(8, { default: { capacity: 25, 'maximum-capacity': 25 }, other: 75 }), 57_000],
])('a second job is held back by %s until the first ends at 62 s', async (limit, configuration, waitMs) => {
  const { byId } = await simulated([job('a', 0, [task(60)]), job('b', 5, [task(1)])], { conf: configuration });
  expect(byId.b.waitMs).toBe(waitMs);
  expect(byId.b.causes[0]).toMatchObject({ limit, ms: 57_000 });
});

test('a job that only stands in line is charged to the limit at the head of it', async () => {
  const jobs = [job('a', 0, [task(60), task(1, { 'container.memory-mb': 2048 })]), job('b', 5, [task(1)])];
  const queues = { default: { ...borrowing(37.5), 'maximum-capacity': 37.5 }, other: 62.5 };
  const { byId } = await simulated(jobs, { conf: conf(8, queues) });
  expect(byId.b.causes[0]).toMatchObject({ limit: 'queue-maximum' });
});

test('the user limit keeps a job to its queue and one container more', async () => {
  const { byId } = await simulated([job('a', 0, [task(60, { count: 4 })])], {
    conf: conf(8, { default: 25, other: 75 }),
  });
  // Two tasks run from 2 and 3; the next two are granted at 62 and 63, and collected in the same seconds.
  expect(byId.a).toMatchObject({ runMs: 123_000, causes: [{ limit: 'user-limit' }, { limit: 'heartbeat' }] });
});

test('reduces wait for maps, a DAG for its delays, and a stream for its end', async () => {
  const { byId } = await simulated(
    [
      job('mr', 0, [task(10), task(10, { 'container.type': 'reduce' })]),
      job('dag', 100, [task(10, { 'container.request.delay': 30_000 })], { 'am.type': 'dag' }),
      job('stream', 200, [task(9)], { 'am.type': 'stream', 'job.end.ms': 235_000 }),
    ],
    { conf: conf(4) },
  );
  expect([byId.mr.runMs, byId.dag.runMs, byId.stream.runMs, byId.stream.containers]).toEqual([
    24_000, 41_000, 35_000, 4,
  ]);
});

test('preemption takes back a guarantee, and its cost is counted', async () => {
  const jobs = [job('hog', 0, [task(600, { count: 3 })], inQueue('a')), job('late', 30, [task(5)], inQueue('b'))];
  const queues = { a: borrowing(50), b: borrowing(50) };
  const result = await simulated(jobs, { conf: conf(4, queues), compare: conf(4, queues, PREEMPTION) });
  const [hog, late] = result.comparison.result.queues;
  expect(result.queues[1].waitMs.max).toBe(572_000);
  // Warned at 33, killed 15 s later. The victims were granted at 3 and 2.
  expect(late.waitMs.max).toBe(18_000);
  expect(hog).toMatchObject({ preemptions: 2, containers: 5, preemptedMemorySeconds: 1024 * (48 - 3 + (66 - 2)) });
  expect(result.comparison.users).toMatchObject([
    { name: 'a', verdict: 'loses' },
    { name: 'b', verdict: 'gains' },
  ]);
});

describe('node failures', () => {
  const jobs = [job('a', 0, [task(100)])];

  test('a short one is noticed when the node returns, and the work is redone', async () => {
    const { byId } = await simulated(jobs, {
      conf: conf(4),
      failures: [{ nodes: 'node1', atMs: 50_000, forMs: 10_000 }],
    });
    // The second master gets the node's first heartbeat, at 60. The first had run for 50 s, and its task for 49.
    expect(byId.a).toMatchObject({ outcome: 'finished', containers: 2, lostMemorySeconds: 99 * 1024 });
    expect(byId.a.runMs).toBe(163_000);
  });

  test('a lasting one is noticed after ten minutes', async () => {
    const result = await simulated(jobs, { conf: conf(4), failures: [{ nodes: '100%', atMs: 50_000 }] });
    expect(result).toMatchObject({ simulatedMs: 649_000, unfinished: [{ id: 'a', outcome: 'stuck' }] });
  });
});

test('applications that can never run are named with the reason', async () => {
  const jobs = [
    job('huge-master', 0, [task(1)], { 'am.memory-mb': 99_999 }),
    job('huge-task', 0, [task(1, { 'container.memory-mb': 99_999 })]),
    job('no-share', 0, [task(1)], inQueue('none')),
    job('fine', 0, [task(1)]),
  ];
  const queues = { default: 100, none: { capacity: 0, 'maximum-capacity': 0, 'maximum-applications': 5 } };
  const { unfinished, apps, simulatedMs } = await simulated(jobs, { conf: conf(4, queues, PREEMPTION) });
  expect(apps).toEqual({ submitted: 4, finished: 1 });
  expect(simulatedMs).toBeLessThan(10_000);
  expect(unfinished).toMatchObject([
    { id: 'huge-master', outcome: 'rejected', reason: expect.stringContaining('99999 MB') },
    { id: 'huge-task', outcome: 'failed', reason: expect.stringContaining('99999 MB') },
    { id: 'no-share', outcome: 'stuck', reason: expect.stringContaining('root.none') },
  ]);
});

test('an unmanaged master takes no container, and waits for its first task', async () => {
  const app = { id: 'u', user: 'u', queue: 'default', unmanagedApplication: true, memorySeconds: 10 * 1024 };
  const answer = { apps: { app: [{ ...app, startedTime: 1000, finishedTime: 11_000 }] } };
  // It asks at 0, before the node's heartbeat. Two tasks of 5 s leave time for that within its ten seconds.
  expect((await simulated([answer])).byId.u).toMatchObject({ waitMs: 0, runMs: 10_000, containers: 2 });
});

test('a scale repeats or thins the jobs', async () => {
  const jobs = [0, 10, 20, 30].map((seconds) => job(`at${seconds}`, seconds, [task(1)]));
  const submitted = async (scale) => (await simulated(jobs, { scale })).apps.submitted;
  expect([await submitted(0.5), await submitted(2.5)]).toEqual([2, 10]);
});
