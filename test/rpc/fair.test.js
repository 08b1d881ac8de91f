import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { allocations, fairDirectory } from '../config/support.js';
import { APPS, serve, until } from './peers.js';

const etl = (share) => `<queue name="etl"><weight>3</weight><maxAMShare>${share}</maxAMShare></queue>`;

async function heldByMaxAMShare(options) {
  const conf = fairDirectory([etl(0.1), '<queue name="adhoc"/>']);
  const served = await serve({
    conf,
    nodes: [
      { memory: 8192, vcores: 8 },
      { memory: 8192, vcores: 8 },
    ],
    ...options,
  });
  async function submit() {
    const { 'application-id': id } = (await served.rest('POST', `${APPS}/new-application`)).body;
    await served.rest('POST', APPS, {
      'application-id': id,
      queue: 'etl',
      'am-container-spec': { commands: { command: 'sleep 600' } },
    });
    return id;
  }
  await submit();
  await until(() => served.cluster.counts().processes === 1);
  const id = await submit();
  await until(() => served.cluster.why(id).length > 0);
  return {
    ...served,
    id,
    rewrite: (...elements) => writeFileSync(`${conf}/fair-scheduler.xml`, allocations(...elements)),
  };
}

test("REST has Hadoop's Fair shapes, and the diagnostics name the element", async () => {
  const { get, id } = await heldByMaxAMShare();
  expect((await get(`${APPS}/${id}`)).app).toMatchObject({
    queue: 'root.etl',
    diagnostics: expect.stringContaining('<maxAMShare> (now 0.1)'),
  });
  const { type, rootQueue } = (await get('/ws/v1/cluster/scheduler')).scheduler.schedulerInfo;
  expect(type).toBe('fairScheduler');
  expect(rootQueue.childQueues.queue[0]).toMatchObject({
    type: 'fairSchedulerLeafQueueInfo',
    queueName: 'root.etl',
    steadyFairResources: { memory: 12_288 },
    fairResources: { memory: 16_384 },
    amUsedResources: { memory: 1024 },
    numActiveApps: 1,
    numPendingApps: 1,
  });
});

test('a bad allocation file is reported with its line and changes nothing, and a good one is taken up', async () => {
  const warnings = [];
  const { cluster, id, rewrite } = await heldByMaxAMShare({ onWarning: (warning) => warnings.push(warning) });
  rewrite('<queue name="adhoc"/>', etl('most'));
  await until(() =>
    warnings.some((warning) => /stay as they were: .*fair-scheduler.xml:3: root.etl.maxAMShare/.test(warning)),
  );
  expect(cluster.why(id)).toMatchObject([{ key: 'root.etl.maxAMShare' }]);
  rewrite(etl(0.5));
  await until(() => cluster.counts().processes === 2);
  expect(cluster.queue('adhoc')).toBeUndefined();
});

test('after a restart, the master that runs still counts against maxAMShare', async () => {
  const { cluster, id } = await heldByMaxAMShare();
  await cluster.faults.restartResourceManager();
  await until(() => cluster.queue('etl').used.memory > 0 && cluster.why(id)[0]?.limit === 'am-limit');
  expect([cluster.queue('etl').used.memory, cluster.counts().processes]).toEqual([1024, 1]);
});
