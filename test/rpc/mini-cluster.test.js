// What the MiniYARNCluster of java/ needs of `yarnlet up`.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { applicationIdFromWire } from '../../src/hadoop/wire/convert/ids.ts';
import { readCredentials } from '../../src/hadoop/wire/credentials.ts';
import { APPS, FOREVER, serve, until } from './peers.js';
import { home, inFreshHome, serving, up } from './up-command.js';

beforeEach(inFreshHome);

const askForToken = ({ url, token }, attempt, headers = { authorization: `Bearer ${token}` }) =>
  fetch(`${url}/yarnlet/v1/appattempts/${attempt}/token`, { method: 'POST', headers });

const attemptOf = (application, number) => `${application.replace('application', 'appattempt')}_00000${number}`;

async function masterToken(served, application) {
  await until(() => served.cluster.application(application).attempts[0]?.state === 'LAUNCHED');
  const answer = await askForToken(served, attemptOf(application, 1));
  return [...readCredentials(Buffer.from(await answer.arrayBuffer())).tokens.values()][0];
}

test('a test can play the master of an attempt, with a token that only the bearer gets', async () => {
  const served = await serve();
  const id = await served.launch('sleep 600');
  await served.register(await masterToken(served, id));
  await until(() => served.cluster.application(id).state === 'RUNNING');
  expect((await askForToken(served, attemptOf(id, 1), {})).status).toBe(401);
  expect((await askForToken(served, attemptOf(id, 2))).status).toBe(404);
});

test('a cluster takes the ports that it is given, and refuses one that is in use', async () => {
  const keys = { client: 'address', scheduler: 'scheduler.address', admin: 'admin.address', web: 'webapp.address' };
  const portsOf = ({ endpoint }) =>
    Object.fromEntries(Object.entries(keys).map(([name, key]) => [name, endpoint(key).port]));
  const first = await serve();
  const ports = portsOf(first);
  for (const [name, port] of Object.entries(ports)) {
    await expect(serve({ ports: { [name]: port } })).rejects.toThrow(`Port ${port} is in use.`);
  }
  await first.stop();
  expect(portsOf(await serve({ ports }))).toEqual(ports);
});

test.each([
  ['8032', 'as in client=8032'],
  ['shuffle=1', 'No port is named shuffle'],
  ['web=65536', 'The web port'],
])('--port %s is refused', async (port, message) => {
  expect(await up('--port', port, '--', 'true')).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('a cluster may have no nodes', async () => {
  const { url, token } = await serving('--nodes', '0');
  const { clusterMetrics } = await (await fetch(`${url}/ws/v1/cluster/metrics?token=${token}`)).json();
  expect(clusterMetrics.totalNodes).toBe(0);
});

test("a mini cluster reports Hadoop's proxy address from the submission on, and that leads to the master", async () => {
  const served = await serve({ conf: { 'yarn.is.minicluster': true } });
  const { url, token, report, get } = served;
  const id = await served.submit({ launch: FOREVER });
  const name = applicationIdFromWire(id);
  const trackingUrl = `${url}/proxy/${name}/`;
  const leadsTo = async (path) =>
    (await fetch(`${trackingUrl}${path}token=${token}`, { redirect: 'manual' })).headers.get('location');
  expect(await report(id)).toMatchObject({ trackingUrl });
  expect(await leadsTo('?')).toBe(`${APPS}/${name}`);

  const master = await served.register(await masterToken(served, name));
  await master.allocate({ trackingUrl: 'localhost:1/ui/' });
  await until(async () => (await report(id)).originalTrackingUrl === 'localhost:1/ui/');
  expect(await report(id)).toMatchObject({ trackingUrl });
  expect((await get(`${APPS}/${name}`)).app).toMatchObject({ trackingUrl });
  expect(await leadsTo('?')).toBe('http://localhost:1/ui/');
  expect(await leadsTo('ws/v1?a=b&')).toBe('http://localhost:1/ui/ws/v1?a=b');
});

test("a master signals its own containers' processes through their node, and no other application's", async () => {
  const { unmanaged } = await serve();
  const [master, other] = [await unmanaged(), await unmanaged()];
  const [[container], [foreign]] = [await master.obtain(1), await other.obtain(1)];
  const node = await master.node(container);
  const signal = ({ id }) => node.call('signalToContainer', { id, signal: 'OUTPUT_THREAD_DUMP' });
  await signal(container);
  await expect(signal(foreign)).rejects.toThrow("another application's");

  const ready = join(home, 'ready');
  const child = `sh -c 'trap \\"exit 7\\" QUIT; touch ${ready}; while :; do sleep 0.05; done'`;
  await master.start(container, { commands: [`ulimit -c 0; trap : QUIT; ${child}; exit`] });
  await until(() => existsSync(ready));
  await signal(container);
  await master.heartbeatUntil(({ completed }) => completed.length > 0);
  expect(master.news.completed).toMatchObject([{ exitStatus: 7 }]);
});
