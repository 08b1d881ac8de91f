// A connected job meets ordinary faults. The cluster is `yarnlet up`, whose answers are changed to those that Hadoop gives.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { filter } from 'rxjs';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { serveCluster } from '../../dist/api/index.js';
import { listLogs } from '../../dist/client/rpc/node-logs.js';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { WebHdfs } from '../../dist/client/rpc/web-hdfs.js';
import { readProperties } from '../../dist/hadoop/config/load.js';
import { exception, HadoopException } from '../../dist/hadoop/wire/exceptions.js';
import { RpcClient } from '../../dist/hadoop/wire/rpc-client.js';
import { applicationOfContainer } from '../../dist/records/ids.js';
import { blockingOnce, sh, stdoutOf } from '../cluster/support.js';
import { eventually, serve, tempDir } from '../host/support.js';
import { connected } from './contract.js';
import { intercept } from './support.js';

const LOG_DIRS = 'yarn.nodemanager.log-dirs';
let served;
let settings;

beforeAll(async () => {
  served = await serveCluster({ nodes: [{ memory: 4096 }, { memory: 4096 }] });
  settings = Object.fromEntries(await readProperties(served.confDir));
});
afterAll(() => served.stop());

/** Answers as a NodeManager's web server does. */
function sendLog(request, response) {
  const [, id, name, size] = /containers\/(\w+)\/logs\/([^?]+)\?size=(-?\d+)/.exec(request.url);
  try {
    const log = readFileSync(`${settings[LOG_DIRS]}/${applicationOfContainer(id)}/${id}/${name}`);
    const heading = Buffer.from(`LogLength:${log.length}\nLogContents:\n`);
    response.end(Buffer.concat([heading, log.subarray(Math.max(0, log.length + Number(size))), Buffer.from('\nEnd')]));
  } catch {
    response.writeHead(404).end();
  }
}

/** A connection that reads logs over the web, with one handler for each node. */
async function withWebServers(handlers, options) {
  const servers = await Promise.all(handlers.map(serve));
  const places = new Map();
  const calls = intercept({
    async allocate(_, call) {
      const response = await call();
      for (const grant of response.granted) {
        if (!places.has(grant.nodeId.port)) places.set(grant.nodeId.port, servers[places.size % servers.length]);
        grant.httpAddress = new URL(places.get(grant.nodeId.port).origin).host;
      }
      return response;
    },
  });
  return { calls, cluster: await connected({ ...settings, [LOG_DIRS]: '' }, options) };
}

test("a hung node holds up neither our heartbeats nor another node's tasks", async () => {
  let wake;
  const woken = new Promise((resolve) => {
    wake = resolve;
  });
  onTestFinished(wake);
  const hung = (request, response) => woken.then(() => sendLog(request, response));
  const { cluster, calls } = await withWebServers([hung, sendLog], { timeoutMs: 600_000 });
  const job = cluster.submit({ command: sh('echo $YARNLET_TASK_INDEX'), count: 16, memory: 1024 });
  const events = [];
  job.tasks$.subscribe((event) => events.push(event));
  const onEachNode = (type) => events.filter((event) => event.type === type).map(({ node }) => node);
  await eventually(() => {
    const started = onEachNode('started');
    expect(started).toHaveLength(16);
    expect(onEachNode('ended')).toEqual(started.filter((node) => node !== started[0]));
  });
  const beats = calls.allocate;
  await eventually(() => expect(calls.allocate).toBeGreaterThan(beats + 2));
  wake();
  const { finalStatus, containers } = await job;
  expect([finalStatus, containers.map(stdoutOf)]).toEqual(['SUCCEEDED', containers.map(({ index }) => `${index}\n`)]);
});

test('a job on a hung node can be killed', async () => {
  let asked = false;
  const hang = () => {
    asked = true;
  };
  const { cluster } = await withWebServers([hang], { timeoutMs: 600_000 });
  const job = cluster.submit({ command: ['sleep', '600'] });
  await eventually(() => expect(asked).toBe(true));
  job.kill();
  expect(await job).toMatchObject({ finalStatus: 'KILLED' });
});

test.each([
  ['has lost the logs', (_, response) => response.writeHead(404).end()],
  ['hangs for good', () => {}],
])('a job whose node %s is no success, and its task keeps its exit code', async (_, handler) => {
  const { cluster } = await withWebServers([handler], { timeoutMs: 1000 });
  const { id, finalStatus, diagnostics, containers } = await cluster.submit({ command: ['echo', 'result'] });
  expect([finalStatus, containers.map(({ exitCode }) => exitCode)]).toEqual(['FAILED', [0]]);
  expect(diagnostics).toContain(`The output of ${containers[0].id}`);
  expect(served.cluster.application(id).finalStatus).toBe('FAILED');
});

test('a log copy that fails is tried again', async () => {
  const flaky = (request, response, number) => {
    if (number > 6) sendLog(request, response);
    else if (number % 2) request.socket.destroy();
    else response.writeHead(503).end();
  };
  const { cluster } = await withWebServers([flaky]);
  const { finalStatus, containers } = await cluster.submit({ command: ['echo', 'result'] });
  expect([finalStatus, stdoutOf(containers[0])]).toEqual(['SUCCEEDED', 'result\n']);
});

test("with two log-dirs, a task's output is found in the one that holds it", async () => {
  const other = tempDir();
  const conf = { ...settings, [LOG_DIRS]: `${other},${settings[LOG_DIRS]}` };
  const job = (await connected(conf)).submit({ command: ['echo', 'result'] });
  // A NodeManager makes a container's directory in each, and writes in one.
  job.tasks$.subscribe(({ id }) => mkdirSync(`${other}/${job.id}/${id}`, { recursive: true }));
  const [container] = (await job).containers;
  expect(stdoutOf(container)).toBe('result\n');
  writeFileSync(`${other}/${job.id}/${container.id}/syslog`, 'x');
  const listed = await listLogs(await readSettings(conf), { containerId: container.id, httpAddress: '' });
  expect(listed).toEqual(
    expect.arrayContaining([
      { name: 'stdout', size: 7 },
      { name: 'syslog', size: 1 },
    ]),
  );
});

test("an allocate call that is repeated after its answer is given the same tasks' ends again", async () => {
  const cluster = await connected(served.confDir);
  let dropped = 0;
  cluster.client.system.bus.intercept(filter(({ message }) => !message.completed?.length || dropped++ > 0));
  expect(await cluster.submit({ command: ['true'] })).toMatchObject({ finalStatus: 'SUCCEEDED' });
  expect(dropped).toBeGreaterThan(1);
});

test('an allocate call that a failover interrupts is repeated', async () => {
  const { call } = RpcClient.prototype;
  let calls = 0;
  const spy = vi.spyOn(RpcClient.prototype, 'call').mockImplementation(async function (method, request) {
    if (method === 'allocate' && ++calls === 1)
      throw new HadoopException(
        'org.apache.hadoop.yarn.exceptions.YarnRuntimeException',
        'java.lang.InterruptedException',
      );
    return call.call(this, method, request);
  });
  onTestFinished(() => spy.mockRestore());
  const cluster = await connected(settings);
  expect(await cluster.submit({ command: ['true'] })).toMatchObject({ finalStatus: 'SUCCEEDED' });
  expect(calls).toBeGreaterThan(1);
});

test('a submission that was acknowledged, and lost in a failover, is repeated', async () => {
  intercept({ submitApplication: (_, call, number) => (number === 1 ? {} : call()) });
  const cluster = await connected(settings);
  expect(await cluster.submit({ command: ['true'] })).toMatchObject({ finalStatus: 'SUCCEEDED' });
});

test('a kill that was acknowledged, and lost in a failover, is repeated', async () => {
  intercept({ forceKillApplication: (_, call, number) => (number === 1 ? { done: true } : call()) });
  const { yarn } = await connected(settings);
  const { id } = await yarn.newApplication();
  await yarn.submit({ id, name: 'idle', queue: 'default', master: { managed: false } });
  await yarn.kill(id);
  expect(await yarn.application(id)).toMatchObject({ state: 'KILLED' });
});

test('an unregistration that was acknowledged, and lost in a failover, is repeated', async () => {
  let masterToken;
  let isRegistered = true;
  intercept({
    finishApplicationMaster(_, call, number) {
      if (number === 1) isRegistered = false;
      else if (!isRegistered) throw exception('ApplicationMasterNotRegisteredException', 'Register first.');
      return number === 1 ? { unregistered: true } : call();
    },
    registerApplicationMaster(_, call) {
      isRegistered = true;
      return call();
    },
    async getApplicationReport(_, call) {
      const { report } = await call();
      masterToken ??= report.masterToken;
      return { report: isRegistered ? report : { ...report, state: 'ACCEPTED', masterToken } };
    },
  });
  const cluster = await connected(settings);
  expect(await cluster.submit({ command: ['true'] })).toMatchObject({ finalStatus: 'SUCCEEDED' });
});

test('a task whose grant was made just before a failover runs in another container', async () => {
  const refusal = { failed: [{ exception: { message: 'It was allocated by a previous RM.' } }] };
  intercept({
    startContainers: (_, call, number) => (number === 1 ? refusal : call()),
    getContainerStatuses: () => ({ statuses: [] }),
    // The next ResourceManager has never heard of the container, so its release brings no completion.
    allocate: (request, call) => call({ ...request, releases: [] }),
  });
  const cluster = await connected(settings, { onWarning() {} });
  const { finalStatus, containers } = await cluster.submit({ command: ['true'] });
  expect([finalStatus, containers.map(({ exitCode }) => exitCode)]).toEqual(['SUCCEEDED', [-100, 0]]);
});

test('a task whose node dies during a failover runs in another container', async () => {
  const { mark, command } = blockingOnce();
  let [hasFailedOver, lastResponseId] = [false, 0];
  intercept({
    async allocate(request, call) {
      if (!hasFailedOver && existsSync(mark)) {
        hasFailedOver = true;
        throw exception('ApplicationMasterNotRegisteredException', 'Register again.');
      }
      const response = await call({ ...request, responseId: lastResponseId });
      lastResponseId = response.responseId;
      return { ...response, responseId: request.responseId + 1 };
    },
    getContainers: () => ({ reports: [] }),
  });
  const cluster = await connected({ ...settings, 'yarn.nm.liveness-monitor.expiry-interval-ms': '1' });
  const { finalStatus, containers } = await cluster.submit({ command });
  expect([finalStatus, containers.map(({ exitCode }) => exitCode)]).toEqual(['SUCCEEDED', [-100, 0]]);
});

test('a task whose node restarts while the ResourceManager is down runs again, with no wait for the node to expire', async () => {
  const own = await serveCluster({ nodes: [{ memory: 4096 }] });
  onTestFinished(() => own.stop());
  const { mark, command } = blockingOnce();
  const job = (await connected(own.confDir)).submit({ command });
  await eventually(() => expect(existsSync(mark)).toBe(true));
  await Promise.all([
    own.cluster.faults.restartResourceManager({ downMs: 500 }),
    own.cluster.faults.restartNode('node1'),
  ]);
  const { finalStatus, containers } = await job;
  expect([finalStatus, containers.map(({ exitCode }) => exitCode)]).toEqual(['SUCCEEDED', [-100, 0]]);
});

test('a task whose end only its node knows of, after a failover, keeps its exit code', async () => {
  let [hasFailedOver, lastResponseId] = [false, 0];
  intercept({
    async allocate(request, call) {
      const response = await call({ ...request, responseId: lastResponseId });
      lastResponseId = response.responseId;
      if (hasFailedOver || response.completed.length === 0) return { ...response, responseId: request.responseId + 1 };
      hasFailedOver = true;
      throw exception('ApplicationMasterNotRegisteredException', 'Register again.');
    },
  });
  const { finalStatus, containers } = await (await connected(settings)).submit({ command: sh('exit 7') });
  expect([finalStatus, containers.map(({ exitCode }) => exitCode)]).toEqual(['FAILED', [7]]);
});

test('an application that is killed while its master registers again, in order to unregister, ends as killed', async () => {
  const cluster = await connected(settings);
  let hasFailedOver = false;
  intercept({
    finishApplicationMaster() {
      hasFailedOver = true;
      throw exception('ApplicationMasterNotRegisteredException', 'Register again.');
    },
    async registerApplicationMaster(_, call) {
      if (!hasFailedOver) return call();
      await cluster.yarn.kill((await cluster.yarn.applications(['RUNNING']))[0].id);
      throw exception('ApplicationAttemptNotFoundException', 'It is not running.');
    },
  });
  const job = cluster.submit({ command: ['true'] });
  expect((await job).finalStatus).toBe('KILLED');
});

test('a node or a NameNode that demands Kerberos is refused by name', async () => {
  const { origin } = await serve((_, response) => response.writeHead(401, { 'www-authenticate': 'Negotiate' }).end());
  const httpAddress = new URL(origin).host;
  const remote = await readSettings({ 'fs.defaultFS': 'hdfs://127.0.0.1:1', 'dfs.namenode.http-address': httpAddress });
  const refusal = { name: 'InputError', message: expect.stringContaining('Kerberos') };
  await expect(new WebHdfs(remote).modifiedAt('/data')).rejects.toMatchObject(refusal);
  const containerId = 'container_1_0001_01_000001';
  await expect(listLogs(remote, { containerId, httpAddress })).rejects.toMatchObject(refusal);
});
