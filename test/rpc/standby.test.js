// A ResourceManager that is down or on standby, as Hadoop's clients meet it.
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { restClient } from '../../src/client/rest/client.ts';
import { connect as connectTo } from '../../src/client/rpc/connect.ts';
import { readProperties } from '../../src/hadoop/config/load.ts';
import { RpcClient } from '../../src/hadoop/wire/rpc-client.ts';
import { adminProtocol } from '../../src/hadoop/wire/schema/admin-protocol.ts';
import { haProtocol } from '../../src/hadoop/wire/schema/ha-protocol.ts';
import { APPS, serve, until } from './peers.js';
import { temporaryDirectory } from './scratch.js';

const INFO = '/ws/v1/cluster/info';
const BY_USER = { change: { source: 'USER' } };
const SERVICES = ['address', 'scheduler.address', 'admin.address', 'webapp.address'];

async function dial(endpoint) {
  const socket = connect(endpoint);
  const outcome = await once(socket, 'connect').then(
    () => 'open',
    ({ code }) => code,
  );
  socket.destroy();
  return outcome;
}

async function servePair(options) {
  const served = await serve({ ha: true, ...options });
  const { endpoint, token, clientToken: identity } = served;
  const urlOf = (id) => `http://127.0.0.1:${endpoint(`webapp.address.${id}`).port}`;
  async function admin(id, method, request = {}) {
    const protocol = method in haProtocol.methods ? haProtocol : adminProtocol;
    const rpc = await RpcClient.connect(protocol, { ...endpoint(`admin.address.${id}`), identity });
    return rpc.call(method, request).finally(() => rpc.close());
  }
  return {
    ...served,
    urlOf,
    admin,
    states: () => Promise.all(['rm1', 'rm2'].map(async (id) => (await admin(id, 'getServiceStatus')).state)),
    portsOf: (id) => Promise.all(SERVICES.map((service) => dial(endpoint(`${service}.${id}`)))),
    web: (id, path, method) =>
      fetch(urlOf(id) + path, { method, redirect: 'manual', headers: { authorization: `Bearer ${token}` } }),
  };
}

const [OPEN, REFUSED] = ['open', 'ECONNREFUSED'];

test('one that is down refuses RPC connections and answers none of its routes, and comes back on the same ports', async () => {
  const { cluster, endpoint, rest, client } = await serve();
  const ports = () => Promise.all(SERVICES.slice(0, 3).map((service) => dial(endpoint(service))));
  cluster.faults.stopResourceManager();
  expect(await ports()).toEqual([REFUSED, REFUSED, REFUSED]);
  await expect(client.call('getApplications', {})).rejects.toMatchObject({ name: 'ConnectionClosed' });
  for (const path of [INFO, APPS, `${APPS}/application_1_0001`, '/cluster', '/isActive']) {
    await expect(rest('GET', path)).rejects.toThrow('fetch failed');
  }
  expect((await rest('GET', '/yarnlet/v1/apps/application_1_0001/why')).status).toBe(503);
  expect((await rest('POST', '/yarnlet/v1/resource-manager/start')).status).toBe(202);
  expect(await ports()).toEqual([OPEN, OPEN, OPEN]);
  expect((await rest('GET', '/isActive')).body).toBe('I am Active!');
});

test("yarnlet's own commands wait for one that is down", async () => {
  const { cluster, url, token } = await serve();
  cluster.faults.stopResourceManager();
  const queues = restClient({ url, token }).queues();
  setTimeout(() => cluster.faults.startResourceManager(), 150);
  expect(await queues).toMatchObject([{ path: 'root.default' }]);
});

test('a standby listens only on its admin and web ports, and a failover swaps the two', async () => {
  const { portsOf, states, rest, cluster } = await servePair();
  const [active, standby] = [Array(4).fill(OPEN), [REFUSED, REFUSED, OPEN, OPEN]];
  expect([await portsOf('rm1'), await portsOf('rm2')]).toEqual([active, standby]);
  expect((await rest('POST', '/yarnlet/v1/resource-manager/failover')).status).toBe(202);
  expect([await portsOf('rm1'), await portsOf('rm2')]).toEqual([standby, active]);
  expect((await rest('GET', INFO)).body.clusterInfo.haState).toBe('ACTIVE');

  cluster.faults.stopResourceManager();
  expect(await portsOf('rm2')).toEqual(Array(4).fill(REFUSED));
  cluster.faults.failover();
  cluster.faults.startResourceManager();
  expect(await states()).toEqual(['ACTIVE', 'STANDBY']);
  // Within one turn of the event loop, a port is closed before it has opened.
  for (let count = 0; count < 3; count++) cluster.faults.failover();
  expect([await portsOf('rm1'), await portsOf('rm2')]).toEqual([standby, active]);
});

test('a standby says what it is, and redirects all else to the active one', async () => {
  const { web, urlOf, admin } = await servePair();
  const haState = async (id) => (await (await web(id, INFO)).json()).clusterInfo.haState;
  expect([await haState('rm1'), await haState('rm2')]).toEqual(['ACTIVE', 'STANDBY']);
  expect([(await web('rm1', '/isActive')).status, (await web('rm2', '/isActive')).status]).toEqual([200, 405]);
  for (const [path, method] of [['/cluster'], [`${APPS}?states=RUNNING`], [`${APPS}/new-application`, 'POST']]) {
    const response = await web('rm2', path, method);
    expect([response.status, response.headers.get('location')]).toEqual([307, urlOf('rm1') + path]);
    expect(await response.text()).toBe(`This is standby RM. The redirect url is: ${path}\n`);
  }

  await admin('rm1', 'transitionToStandby', BY_USER);
  const { status, headers } = await web('rm1', APPS);
  expect([status, headers.get('location')]).toEqual([307, null]);
  expect(headers.get('refresh')).toBe(`5;url=${urlOf('rm1')}${APPS}?next.refresh.interval=1`);
  expect(await (await web('rm1', `${APPS}?next.refresh.interval=7`)).text()).toMatch(/^There is no active RM/);
});

test('the HA protocol reads and changes states, and there are never two active', async () => {
  const { admin, states } = await servePair();
  expect(await states()).toEqual(['ACTIVE', 'STANDBY']);
  await admin('rm2', 'transitionToStandby', BY_USER);
  expect(await states()).toEqual(['ACTIVE', 'STANDBY']);
  await admin('rm1', 'transitionToStandby', BY_USER);
  expect(await states()).toEqual(['STANDBY', 'STANDBY']);
  await admin('rm2', 'transitionToActive', BY_USER);
  expect(await states()).toEqual(['STANDBY', 'ACTIVE']);
  await admin('rm1', 'transitionToActive', BY_USER);
  expect(await states()).toEqual(['ACTIVE', 'STANDBY']);
  await expect(admin('rm2', 'transitionToActive', { change: { source: 'ZKFC' } })).rejects.toThrow(/Automatic/);
  await expect(admin('rm2', 'transitionToObserver', BY_USER)).rejects.toThrow(/observer/);
  expect(await admin('rm2', 'monitorHealth')).toEqual({});
});

test('the written configuration leads a client to whichever is active', async () => {
  const { confDir, cluster } = await servePair();
  expect((await readProperties(confDir)).get('yarn.resourcemanager.ha.rm-ids')).toBe('rm1,rm2');
  const remote = await connectTo(confDir);
  onTestFinished(() => remote.stop());
  const before = await remote.yarn.newApplication();
  cluster.faults.failover();
  expect((await remote.yarn.newApplication()).id).not.toBe(before.id);
});

test('a job that `--connect` runs crosses a failover, and no call meanwhile is told that it is unknown', async () => {
  const [stateDir, gate] = [await temporaryDirectory(), `${await temporaryDirectory()}/gate`];
  const { confDir, cluster, rest } = await servePair({ stateDir });
  const remote = await connectTo(confDir, { logDir: await temporaryDirectory() });
  onTestFinished(() => remote.stop());
  const job = remote.submit({
    command: ['sh', '-c', `until [ -e ${gate} ]; do sleep 0.02; done`],
    count: 2,
    memory: 8192,
  });
  await until(() => cluster.counts().processes === 1);
  const release = cluster.faults.hold({ type: 'STATE_LOADED' });
  const known = cluster.faults.failover().then(() => cluster.application(job.id));
  const report = rest('GET', `${APPS}/${job.id}`);
  await rest('GET', '/yarnlet/v1/audit');
  release();
  expect([(await report).status, (await known).id]).toEqual([200, job.id]);
  await writeFile(gate, '');
  const { finalStatus, containers } = await job;
  expect([finalStatus, ...containers.map(({ id }) => id.includes('_e01_'))]).toEqual(['SUCCEEDED', false, true]);
});

test('a standby refuses admin calls, and a node that was draining goes on so after a failover', async () => {
  const excluded = `${await temporaryDirectory()}/excluded`;
  await writeFile(excluded, '');
  const conf = {
    'yarn.resourcemanager.nodes.exclude-path': excluded,
    'yarn.scheduler.capacity.root.queues': 'default',
    'yarn.scheduler.capacity.root.default.capacity': 100,
  };
  const { admin, cluster, launch } = await servePair({ conf });
  await launch('sleep 600');
  await until(() => cluster.counts().processes === 1);
  await writeFile(excluded, 'node1');
  const className = 'org.apache.hadoop.ipc.StandbyException';
  await expect(admin('rm2', 'refreshNodes')).rejects.toMatchObject({ className });
  await admin('rm1', 'refreshNodes', { type: 'GRACEFUL' });
  cluster.faults.failover();
  await until(() => cluster.nodes()[0]?.state === 'DECOMMISSIONING');
  expect(cluster.counts().processes).toBe(1);
});
