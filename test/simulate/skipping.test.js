import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conf, fairConf, job, PREEMPTION, save, simulated, task } from './fixtures.js';
import { logOf } from './log-of.js';

// Round times are common, so that heartbeats, submissions and ends often fall on one millisecond.
const seconds = (most) =>
  fc.oneof(
    fc.nat(most),
    fc.nat(most * 1000).map((ms) => ms / 1000),
  );
const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

const tasks = fc
  .record({
    length: seconds(40),
    count: fc.integer({ min: 1, max: 4 }),
    'container.memory-mb': fc.constantFrom(1024, 1024, 2048, 3072),
    'container.host': sometimes(fc.nat(5).map((n) => `/rack${n % 2}/host${n}`)),
    'container.type': fc.constantFrom('map', 'map', 'reduce'),
    'container.request.delay': fc.constantFrom(0, 0, 2500),
  })
  .map(({ length, ...more }) => task(length, more));

const jobs = fc.record({
  start: seconds(30),
  tasks: fc.array(tasks, { minLength: 1, maxLength: 3 }),
  'job.queue.name': fc.constantFrom('a', 'b'),
  'job.user': fc.constantFrom('u', 'v'),
  'am.type': fc.constantFrom('mapreduce', 'mapreduce', 'stream'),
});

const SHORT_TIME_OUTS = {
  'yarn.nm.liveness-monitor.expiry-interval-ms': '20000',
  'yarn.am.liveness-monitor.expiry-interval-ms': '20000',
  'yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill': '3000',
};

const options = fc.record({
  nodes: fc.integer({ min: 2, max: 7 }),
  seed: fc.nat(9),
  failures: fc.array(
    fc.record({
      nodes: fc.constantFrom(1, 1, 'rm'),
      atMs: fc.nat(60).map((n) => n * 500),
      forMs: fc.constantFrom(0, 5000, 50_000),
    }),
    { maxLength: 3 },
  ),
});

const FAIR_QUEUES = `<defaultFairSharePreemptionTimeout>2</defaultFairSharePreemptionTimeout>
  <queue name="a"><maxRunningApps>2</maxRunningApps></queue>
  <queue name="b"><weight>3</weight><minResources>4096 mb, 2 vcores</minResources></queue>`;

const CONFS = {
  capacity: fc.tuple(fc.boolean(), fc.constantFrom(1, 3, 40)).map(([preempts, delay]) =>
    conf(
      5,
      {
        a: { capacity: 30, 'user-limit-factor': 4, 'maximum-am-resource-percent': 0.3 },
        b: { capacity: 70, 'maximum-am-resource-percent': 0.3 },
      },
      { ...SHORT_TIME_OUTS, ...(preempts && PREEMPTION), 'yarn.scheduler.capacity.node-locality-delay': `${delay}` },
    ),
  ),
  fair: fc.tuple(fc.boolean(), fc.constantFrom(-1, 0.5)).map(([assignsMany, threshold]) =>
    fairConf(5, FAIR_QUEUES, {
      ...SHORT_TIME_OUTS,
      'yarn.scheduler.fair.preemption': 'true',
      'yarn.scheduler.fair.preemption.cluster-utilization-threshold': '0.3',
      'yarn.scheduler.fair.waitTimeBeforeKill': '3000',
      'yarn.scheduler.fair.assignmultiple': `${assignsMany}`,
      'yarn.scheduler.fair.locality.threshold.node': `${threshold}`,
      'yarn.scheduler.fair.locality.threshold.rack': `${threshold}`,
    }),
  ),
};

test.each(Object.keys(CONFS))(
  '%s: skipping idle heartbeats never changes the result, and the invariants hold throughout',
  async (kind) => {
    const seen = { preemptions: 0, lostMemorySeconds: 0, nodeLocal: 0, rackLocal: 0, offSwitch: 0 };
    await fc.assert(
      fc.asyncProperty(
        fc.array(jobs, { minLength: 2, maxLength: 5 }),
        options,
        CONFS[kind],
        async (drawn, others, conf) => {
          const settings = { ...others, conf };
          const trace = save(
            drawn.map(({ start, tasks, ...more }, n) =>
              job(`job${n}`, start, tasks, { ...more, 'job.end.ms': 60_000 }),
            ),
          );
          const skipping = await simulated([trace], settings);
          expect(await simulated([trace], { ...settings, everyHeartbeat: true, onStep: undefined })).toEqual(skipping);
          // With nobody looking, heartbeats also pass the RMNodes by.
          expect(await simulated([trace], { ...settings, onStep: undefined })).toEqual(skipping);
          for (const queue of skipping.queues) for (const field of Object.keys(seen)) seen[field] += queue[field];
        },
      ),
      { seed: 9, numRuns: 30, endOnFailure: true },
    );
    expect(Object.values(seen)).not.toContain(0);
  },
);

const loggedApps = fc.record({
  at: seconds(20),
  queue: fc.constantFrom('a', 'b'),
  waves: fc.array(fc.array(seconds(15), { minLength: 1, maxLength: 6 }), { minLength: 1, maxLength: 2 }),
});

test.each(Object.keys(CONFS))('%s: nor does it for masters that send stale counts', async (kind) => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(loggedApps, { minLength: 2, maxLength: 3 }),
      options,
      CONFS[kind],
      async (drawn, others, conf) => {
        const apps = drawn.map(({ at, queue, waves }) => {
          const startOf = (wave) => at + 2 + 20 * wave;
          return {
            at,
            queue,
            satisfied: waves.map((_, wave) => startOf(wave) + 1),
            tasks: waves.flatMap((lengths, wave) => lengths.map((length) => [startOf(wave), startOf(wave) + length])),
          };
        });
        const [log, settings] = [save(logOf(apps)), { ...others, conf }];
        const skipping = await simulated([log], settings);
        expect(await simulated([log], { ...settings, everyHeartbeat: true, onStep: undefined })).toEqual(skipping);
        expect(await simulated([log], { ...settings, onStep: undefined })).toEqual(skipping);
      },
    ),
    { seed: 9, numRuns: 8, endOnFailure: true },
  );
});

test('masters that fall silent together expire in the same order, whoever called last', async () => {
  const trace = save(
    [
      job('a', 0, [task(2), task(99)]),
      job('b', 0, [task(99)]),
      job('c', 0, [task(4, { 'container.type': 'reduce' }), task(3), task(99, { 'container.type': 'reduce' })]),
    ].reverse(),
  );
  const expiries = { ...SHORT_TIME_OUTS, 'yarn.nm.liveness-monitor.expiry-interval-ms': '90000' };
  const order = async (everyHeartbeat) => {
    const expired = [];
    let subscription;
    const onStep = (system) => {
      subscription ??= system.events$.subscribe(
        ({ kind, message }) =>
          kind === 'am-service' && message?.type === 'AM_SILENT' && expired.push(message.attemptId),
      );
    };
    await simulated([trace], {
      conf: conf(9, undefined, expiries),
      failures: [{ nodes: 1, atMs: 30_000 }],
      everyHeartbeat,
      onStep,
    });
    subscription.unsubscribe();
    return expired;
  };
  const skipping = await order(false);
  expect(skipping).toHaveLength(3);
  expect(skipping).toEqual(await order(true));
});
