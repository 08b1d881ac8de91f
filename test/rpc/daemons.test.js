import { expect, test } from 'vitest';
import { APPS, serve, until } from './peers.js';

test('daemons are stopped and started, and their messages lost, over REST', async () => {
  const { rest, get, launch, cluster, client } = await serve();
  const inject = async (path) => (await rest('POST', `/yarnlet/v1${path}`)).status;
  const whileRunning = (count) =>
    until(() => {
      cluster.faults.advanceClock(1000);
      return cluster.counts().processes === count && cluster.nodes()[0]?.state === 'RUNNING';
    });
  expect(await inject('/messages/drop?type=RELEASE')).toBe(400);
  expect(await inject('/messages/drop?type=START_CONTAINER&times=2')).toBe(202);
  expect(await inject('/messages/duplicate')).toBe(202);
  const first = await launch('sleep 600');
  await whileRunning(1);

  for (const path of ['/resource-manager/stop', '/nodes/node1/stop', '/nodes/node1/start'])
    expect(await inject(path)).toBe(202);
  await expect(get('/ws/v1/cluster/metrics')).rejects.toThrow('fetch failed');
  await expect(client.call('getApplications', {})).rejects.toMatchObject({ name: 'ConnectionClosed' });

  await inject('/resource-manager/start');
  expect((await rest('GET', `${APPS}/${first}`)).status).toBe(200);
  expect(await launch('sleep 600')).not.toBe(first);
});
