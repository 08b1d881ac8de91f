import { once } from 'node:events';
import { fstatSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { Hono } from 'hono';
import { Subject } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serveGuarded } from '../../src/servers/loopback-http.ts';
import { eventStream } from '../../src/servers/rest/event-stream.ts';
import { logRoutes } from '../../src/servers/rest/log-routes.ts';
import { eventually, tempDir } from '../host/support.js';
import { APPS, serve, TWO_QUEUES, until } from './peers.js';

const OWN = '/yarnlet/v1';
const refusal = (exception, message) => ({ RemoteException: { exception, message: expect.stringContaining(message) } });

describe("Hadoop's routes", () => {
  test('follow an application from submission to kill', async () => {
    const { rest, get, launch, url, cluster } = await serve({ conf: TWO_QUEUES, nodes: 2 });
    const { 'application-id': id, ...rules } = (await rest('POST', `${APPS}/new-application`)).body;
    expect(rules['maximum-resource-capability']).toMatchObject({ memory: 8192, vCores: 4 });
    const submitted = await rest('POST', APPS, {
      'application-id': id,
      'application-name': 'one',
      'application-tags': { tag: 'nightly' },
      queue: 'a',
      resource: { memory: '2048', vCores: 1 },
      'am-container-spec': {
        commands: { command: 'cat notes; echo {{GREETING}}; sleep 600' },
        environment: { entry: { key: 'GREETING', value: 'hello' } },
        'local-resources': { entry: [{ key: 'notes', value: { resource: import.meta.url, type: 'FILE' } }] },
      },
    });
    expect([submitted.status, submitted.headers.get('location')]).toEqual([202, `${url}${APPS}/${id}`]);
    await until(() => cluster.counts().processes === 1);

    const { app } = await get(`${APPS}/${id}`);
    expect(app).toMatchObject({ name: 'one', user: 'ada', queue: 'root.a', state: 'ACCEPTED', allocatedMB: 2048 });
    await until(async () => /^import .*hello\n$/s.test(await get(`${app.amContainerLogs}/stdout`)));
    const [attempt] = (await get(`${APPS}/${id}/appattempts`)).appAttempts.appAttempt;
    expect((await get(`${APPS}/${id}/appattempts/${attempt.appAttemptId}/containers`)).container).toMatchObject({
      containerId: attempt.containerId,
      containerState: 'RUNNING',
      allocatedMB: '2048',
    });
    expect((await get(`/ws/v1/cluster/nodes/${attempt.nodeId}`)).node).toMatchObject({
      usedMemoryMB: 2048,
      availMemoryMB: 6144,
    });
    expect((await get('/ws/v1/cluster/metrics')).clusterMetrics).toMatchObject({
      appsRunning: 1,
      containersAllocated: 1,
      availableMB: 14_336,
      activeNodes: 2,
    });
    expect((await get('/ws/v1/cluster/scheduler')).scheduler.schedulerInfo.queues.queue).toMatchObject([
      {
        queueName: 'a',
        capacity: 25,
        usedCapacity: 50,
        absoluteUsedCapacity: 12.5,
        users: { user: [{ username: 'ada' }] },
      },
      { queueName: 'b', capacity: 75, numApplications: 0 },
    ]);

    await launch('sleep 600', { 'application-name': 'two', queue: 'b', 'application-type': 'SPARK' });
    const names = async (query) => (await get(`${APPS}?${query}`)).apps.app.map(({ name }) => name);
    expect(await names('states=accepted,running')).toEqual(['one', 'two']);
    for (const query of ['queue=a', 'applicationTags=nightly', 'limit=1', 'applicationTypes=yarn', 'name=one']) {
      expect(await names(query)).toEqual(['one']);
    }
    expect(await get(`${APPS}?startedTimeEnd=${app.startedTime - 1}`)).toEqual({ apps: {} });

    expect((await rest('PUT', `${APPS}/${id}/queue`, { queue: 'b' })).body).toEqual({ queue: 'root.b' });
    cluster.faults.advanceClock(10_000);
    const kill = () => rest('PUT', `${APPS}/${id}/state`, { state: 'KILLED' });
    expect((await kill()).status).toBe(202);
    await until(async () => (await kill()).status === 200);
    const [killed] = (await get(`${APPS}?finalStatus=KILLED`)).apps.app;
    expect(killed).toMatchObject({
      id,
      queue: 'root.b',
      diagnostics: expect.stringContaining(`Application ${id} was killed by user ada`),
    });
    expect(killed.memorySeconds).toBeGreaterThanOrEqual(20_480);
  });

  test.each([
    ['GET', `${APPS}/application_1_0001`, undefined, 404, 'application_1_0001 not found'],
    ['GET', `${APPS}/x/appattempts/y/containers/z`, undefined, 400, 'Invalid ContainerId'],
    ['GET', '/ws/v1/cluster/nodes/node9', undefined, 404, 'node9'],
    ['GET', '/ws/v1/cluster/reservation/list', undefined, 404, 'nothing at'],
    ['GET', `${APPS}?states=ASLEEP`, undefined, 400, 'ASLEEP'],
    ['GET', `${APPS}?limit=0`, undefined, 400, 'limit'],
    ['GET', `${APPS}?queue=nowhere`, undefined, 400, 'nowhere'],
    ['POST', APPS, undefined, 400, 'must be JSON'],
    ['POST', APPS, {}, 400, 'am-container-spec'],
    ['POST', APPS, { 'application-id': '../rm' }, 400, 'application-id'],
    ['POST', APPS, { resource: { memory: 'lots' } }, 400, 'resource.memory'],
    ['PUT', `${APPS}/x/state`, { state: 'KILLED' }, 400, 'Invalid ApplicationId'],
    ['POST', `${OWN}/containers/container_1_0001_01_000001/preempt`, undefined, 404, 'not running'],
    ['POST', `${OWN}/clock/advance?ms=99999999`, undefined, 400, 'from 0 to 3600000'],
  ])('%s %s with %j is refused', async (method, path, body, status, message) => {
    const { rest } = await serve();
    const exception = status === 404 ? 'NotFoundException' : 'BadRequestException';
    expect(await rest(method, path, body)).toMatchObject({ status, body: refusal(exception, message) });
  });

  test("a queue's ACL decides who may kill another user's application", async () => {
    const conf = {
      'yarn.acl.enable': true,
      'yarn.admin.acl': ' ',
      'yarn.scheduler.capacity.root.acl_administer_queue': 'admin',
    };
    const { rest, cluster } = await serve({ conf });
    const job = cluster.submit({ command: ['sleep', '600'], user: 'bob' });
    await until(() => cluster.counts().processes === 1);
    expect((await rest('PUT', `${APPS}/${job.id}/state?user.name=eve`, { state: 'KILLED' })).status).toBe(403);
  });
});

test('every route needs a browser to have the token, the right host and no foreign origin', async () => {
  const { url, token } = await serve();
  const status = (method, path, headers) =>
    new Promise((resolve) =>
      request(url + path, { method, headers }, (reply) => resolve(reply.resume().statusCode)).end(),
    );
  const authorization = `Bearer ${token}`;
  for (const [method, path] of [
    ['GET', '/'],
    ['GET', APPS],
    ['POST', APPS],
    ['GET', `${OWN}/events`],
    ['POST', `${OWN}/nodes/node1/lose`],
    ['GET', '/ws/v1/node/containerlogs/container_1_0001_01_000001/stdout'],
  ]) {
    expect(await status(method, path, { 'user-agent': 'Mozilla/5.0' })).toBe(401);
    expect(await status(method, path, { authorization: `Bearer ${(await serve()).token}` })).toBe(401);
    expect(await status(method, path, { authorization, host: 'elsewhere.invalid' })).toBe(403);
    expect(await status(method, path, { authorization, origin: 'http://elsewhere.invalid' })).toBe(403);
  }
});

test('logs come whole or in part, and only from their own directory', async () => {
  const { rest, get, launch } = await serve();
  const id = await launch('printf 0123456789; echo secret ><LOG_DIR>/../outside');
  await until(async () => (await get(`${APPS}/${id}/state`)).state === 'FAILED');
  const logs = (await get(`${APPS}/${id}`)).app.amContainerLogs;
  expect((await get(logs)).containerLogsInfo[0].containerLogInfo).toEqual([
    { fileName: 'stderr', fileSize: 0 },
    { fileName: 'stdout', fileSize: 10 },
  ]);
  const part = (range, name = 'stdout') => rest('GET', `${logs}/${name}`, undefined, { range });
  expect(await part('bytes=2-4')).toMatchObject({ status: 206, body: '234' });
  expect(await part('bytes=-3')).toMatchObject({ status: 206, body: '789' });
  expect(await part('bytes=-300')).toMatchObject({ status: 206, body: '0123456789' });
  expect(await part('bytes=10-')).toMatchObject({ status: 416 });
  expect(await part('bytes=-300', 'stderr')).toMatchObject({ status: 200, body: '' });
  expect([await get(`${logs}/stdout?size=2`), await get(`${logs}/stdout?size=-2`)]).toEqual(['01', '89']);
  expect((await rest('GET', `${logs}/..%2Foutside`)).status).toBe(404);
});

describe('our own routes', () => {
  test('say why an application waits', async () => {
    const { get, launch } = await serve({ conf: {} });
    await launch('sleep 600');
    const { reasons } = await get(`${OWN}/apps/${await launch('sleep 600')}/why`);
    expect(reasons).toMatchObject([{ limit: 'am-limit', key: expect.stringContaining('maximum-am-resource-percent') }]);
  });

  test('inject faults', async () => {
    const { rest, get, launch, cluster } = await serve({ nodes: 3 });
    const containers = async (id) => (await get(`${OWN}/apps/${id}/containers`)).container;
    const inject = async (path) => expect((await rest('POST', OWN + path)).status).toBe(202);
    const id = await launch('sleep 600');
    const first = await until(async () => (await containers(id))[0]);
    await inject(`/containers/${first.containerId}/preempt`);
    const second = await until(async () => (await containers(id))[1]);
    await inject(`/nodes/${second.nodeId}/lose`);
    await until(async () => (await containers(id)).filter(({ finishedTime }) => finishedTime).length === 2);
    expect((await containers(id)).slice(0, 2).map((each) => each.containerExitStatus)).toEqual([-102, -100]);

    const [sick, leaving] = cluster.nodes().filter((node) => node.id !== second.nodeName);
    await inject(`/nodes/${sick.id}/unhealthy?report=disk`);
    await inject(`/nodes/${leaving.id}/decommission`);
    await until(
      async () => (await get('/ws/v1/cluster/nodes?states=lost,unhealthy,decommissioned')).nodes.node.length === 3,
    );
    expect((await get(`/ws/v1/cluster/nodes/${sick.id}`)).node.healthReport).toBe('disk');
  });

  test('stream events as they happen, without secrets', async () => {
    const { url, token, launch } = await serve();
    const headers = { authorization: `Bearer ${token}` };
    const [response] = await once(
      request(`${url}${OWN}/events?kind=node-manager,container`, { headers }).end(),
      'response',
    );
    await launch('true hunter2', { 'max-app-attempts': 1 });
    const events = [];
    for await (const line of createInterface(response)) {
      expect(line).not.toContain('hunter2');
      if (events[events.push(JSON.parse(line)) - 1].type === 'stopped') break;
    }
    response.destroy();
    expect(events[0]).toMatchObject({ kind: 'node-manager', message: { type: 'START_CONTAINER' } });
    expect(events.map(({ state }) => state)).toEqual(expect.arrayContaining(['RUNNING', 'DONE']));
  });

  test('let go of a reader that hung up before the stream began', async () => {
    const events$ = new Subject();
    eventStream(events$, { kinds: [], idle: true }, AbortSignal.abort());
    expect(events$.observed).toBe(false);
  });

  test('cut off a reader that falls far behind', async () => {
    const events$ = new Subject();
    const stream = eventStream(events$, { kinds: [], idle: true }, new AbortController().signal);
    for (let count = 0; count < 20_000; count++) events$.next({ type: 'stopped', address: 'a'.repeat(500) });
    expect(events$.observed).toBe(false);
    expect((await text(stream)).slice(-20)).toBe('{"type":"overflow"}\n');
  });
});

test('a log is closed when its reader hangs up without reading, and is not opened for HEAD', async () => {
  const directory = tempDir();
  writeFileSync(`${directory}/stdout`, Buffer.alloc(8e6));
  const { ino } = statSync(`${directory}/stdout`);
  const isTheLog = (descriptor) => {
    try {
      return fstatSync(Number(descriptor)).ino === ino;
    } catch {
      return false;
    }
  };
  const timesOpen = () => readdirSync('/dev/fd').filter(isTheLog).length;
  const ask = (options) => logRoutes(() => directory).request('/ws/v1/node/containerlogs/container_1/stdout', options);

  expect((await ask({ method: 'HEAD' })).status).toBe(200);
  expect(await (await ask({ signal: AbortSignal.abort() })).text()).toBe('');
  const caller = new AbortController();
  await ask({ signal: caller.signal });
  await until(() => timesOpen() > 0);
  caller.abort();
  await eventually(() => expect(timesOpen()).toBe(0));
});

test('a caller who hangs up while the routes are loading is not served', async () => {
  const paths = [];
  const routes = new Hono().get('*', ({ req, text }) => text(`${paths.push(req.path)}`));
  let finishLoading;
  const server = await serveGuarded(
    () =>
      new Promise((resolve) => {
        finishLoading = () => resolve(routes);
      }),
  );
  onTestFinished(server.close);
  const early = connect(server.port, server.host).resume();
  early.write(`GET ${server.link('/early').slice(server.url.length)} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
  await until(() => finishLoading);
  await once(early.end(), 'close');
  finishLoading();
  await (await fetch(server.link('/late'))).text();
  expect(paths).toEqual(['/late']);
});
