// Retry policies, resizing and scheduling requests, as an ApplicationMaster reaches them.
import { readFile, writeFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { applicationIdFromWire, containerIdFromWire } from '../../src/hadoop/wire/convert/ids.ts';
import { RpcClient } from '../../src/hadoop/wire/rpc-client.ts';
import { masterProtocol } from '../../src/hadoop/wire/schema/master-protocol.ts';
import { SIZE, serve, until } from './peers.js';
import { temporaryDirectory } from './scratch.js';

describe('a retry policy', () => {
  /** Counts its runs in its working directory, and exits with the codes given, one for each run. */
  async function start(retry, codes, resources) {
    const served = await serve({ conf: { 'yarn.nodemanager.container-retry-minimum-interval-ms': 0 } });
    const master = await served.unmanaged();
    const [container] = await master.obtain(1);
    const exits = codes.map((code, run) => `if [ ! -e run${run} ]; then touch run${run}; exit ${code}; fi;`);
    await master.start(container, { commands: ['echo ran;', ...exits], retry, resources });
    const log = `${served.cluster.host.ports.logDir(containerIdFromWire(container.id))}/stdout`;
    const runs = async () => (await readFile(log, 'utf8').catch(() => '')).split('\n').length - 1;
    async function end() {
      await master.heartbeatUntil(({ completed }) => completed.length > 0);
      return { exitStatus: master.news.completed[0].exitStatus, runs: await runs() };
    }
    return { served, master, container, runs, end };
  }
  const always = { policy: 'RETRY_ON_ALL_ERRORS' };

  test.each([
    ['until it succeeds', { ...always, maxRetries: -1 }, [1, 2, 3], 0, 4],
    ['up to its limit', { ...always, maxRetries: 1 }, [1, 2, 3], 2, 2],
    [
      'for the codes that it names',
      { policy: 'RETRY_ON_SPECIFIC_ERROR_CODES', exitCodes: [7], maxRetries: 9 },
      [7, 8],
      8,
      2,
    ],
    ['not after a signal to end', { ...always, maxRetries: 9 }, [143], 143, 1],
    [
      'past its limit, if the failures are far apart',
      { ...always, maxRetries: 1, intervalMs: 20, failuresValidityMs: 1 },
      [1, 1],
      0,
      3,
    ],
  ])('runs the command again %s', async (_, retry, codes, exitStatus, runs) => {
    expect(await (await start(retry, codes)).end()).toEqual({ exitStatus, runs });
  });

  test('keeps its links', async () => {
    const path = `${await temporaryDirectory()}/data`;
    await writeFile(path, '');
    const resources = [{ key: 'data', value: { url: { scheme: 'file', path }, type: 'FILE', visibility: 'PRIVATE' } }];
    const { end } = await start({ ...always, maxRetries: 1 }, [1, '\\$(test -f data; echo \\$?)'], resources);
    expect(await end()).toEqual({ exitStatus: 0, runs: 2 });
  });

  test('gives way to a stop during its pause, also after the NodeManager has restarted', async () => {
    const { served, master, container, end } = await start({ ...always, maxRetries: 1, intervalMs: 600_000 }, [1]);
    const state = () =>
      [...served.cluster.host.system.actors()].find((actor) => actor.kind === 'container')?.snapshot.value;
    await until(() => state() === 'RELAUNCHING');
    served.cluster.faults.restartNode('node1', { keepWork: true });
    await (await master.node(container)).call('stopContainers', { ids: [container.id] });
    expect(await end()).toEqual({ exitStatus: -105, runs: 1 });
  });
});

test('a container grows by its token, shrinks by itself, and is held to its new size', async () => {
  const conf = { 'yarn.scheduler.minimum-allocation-mb': 1, 'yarn.nodemanager.container-monitor.interval-ms': 50 };
  const served = await serve({ conf });
  const master = await served.unmanaged();
  const [container] = await master.obtain(1);
  const { id } = container;
  await master.start(container, { commands: [`exec ${process.execPath} -e 'setTimeout(() => {}, 6e5)'`] });
  const node = await master.node(container);
  const resize = (type, memory, version) =>
    master.allocate({ containerUpdates: [{ type, id, version, resource: { memory, vcores: 1 } }] });
  const sizeOnNode = async () => (await node.call('getContainerStatuses', { ids: [id] })).statuses[0].resource.memory;

  await resize('INCREASE_RESOURCE', 3000, 0);
  const [{ container: grown }] = (await master.allocate()).updated;
  expect([grown.version, grown.resource.memory, await sizeOnNode()]).toEqual([1, 3000, 1024]);
  const update = () => node.call('updateContainer', { tokens: [grown.token] });
  expect((await update()).succeeded).toEqual([id]);
  expect((await update()).failed[0].exception.message).toContain('has update version [1] >= requested version [1]');
  expect(await sizeOnNode()).toBe(3000);
  expect((await resize('DECREASE_RESOURCE', 2, 0)).updateErrors).toMatchObject([
    { reason: 'INCORRECT_CONTAINER_VERSION_ERROR', version: 1 },
  ]);

  await resize('DECREASE_RESOURCE', 2, 1);
  await master.heartbeatUntil(({ completed }) => completed.length > 0);
  expect(master.news.completed).toMatchObject([{ exitStatus: -104, diagnostics: expect.stringContaining('of 2 MB') }]);
  expect(await served.cluster.checkInvariants()).toEqual([]);
});

describe('a scheduling request', () => {
  const conf = { 'yarn.resourcemanager.placement-constraints.handler': 'scheduler' };
  const single = (target, more) => ({
    single: { scope: 'node', targets: [{ type: 'ALLOCATION_TAG', values: ['web'], ...target }], ...more },
  });
  const request = (constraint) => ({ tags: ['web'], sizing: { count: 3, resource: SIZE }, constraint });

  test('is refused by default, as on Hadoop', async () => {
    const master = await (await serve()).unmanaged();
    await expect(master.allocate({ schedulingRequests: [request()] })).rejects.toThrow('placement-constraints.handler');
  });

  test('keeps to its own constraint, or to the one registered for its tag', async () => {
    const served = await serve({
      conf: { ...conf, 'yarn.scheduler.capacity.maximum-am-resource-percent': 1 },
      nodes: 2,
      onWarning: expect.unreachable,
    });
    const master = await served.unmanaged();
    await master.allocate({ schedulingRequests: [request(single())] });
    expect((await master.allocate()).granted.map(({ tags }) => tags)).toEqual([['web'], ['web']]);

    const id = await served.submit({ unmanaged: true });
    const identity = await until(async () => (await served.report(id)).masterToken);
    const rpc = await RpcClient.connect(masterProtocol, { ...served.endpoint('scheduler.address'), identity });
    await rpc.call('registerApplicationMaster', { placementConstraints: [{ tags: ['web'], constraint: single() }] });
    await rpc.call('allocate', { schedulingRequests: [request()] });
    expect((await rpc.call('allocate', { responseId: 1 })).granted).toHaveLength(2);
  });

  test('is refused by name if it cannot be honoured', async () => {
    const master = await (await serve({ conf })).unmanaged();
    for (const [constraint, words] of [
      [single({ type: 'NODE_ATTRIBUTE', key: 'os' }), 'node attributes'],
      [single({ key: 'theirs' }), 'not a namespace'],
      [single({}, { scope: 'room' }), 'node or rack'],
      [{ composite: { type: 'DELAYED_OR' } }, 'delayed-or'],
      [{ composite: { type: 'OR', children: Array(100).fill(single()) } }, 'at most 100 parts'],
    ]) {
      await expect(master.allocate({ schedulingRequests: [request(constraint)] })).rejects.toThrow(words);
    }
  });
});

test("a container's tags, size and version outlast the ResourceManager", async () => {
  const served = await serve({ conf: { 'yarn.resourcemanager.placement-constraints.handler': 'scheduler' } });
  const constraint = { single: { scope: 'node', targets: [{ type: 'ALLOCATION_TAG', values: ['web'] }] } };
  const schedulingRequests = [{ tags: ['web'], sizing: { count: 1, resource: { ...SIZE, memory: 2048 } }, constraint }];
  const master = await served.unmanaged();
  await master.allocate({ schedulingRequests });
  const [container] = (await master.allocate()).granted;
  await master.start(container, { commands: ['exec sleep 600'] });
  const containerUpdates = [{ type: 'DECREASE_RESOURCE', id: container.id, version: 0, resource: SIZE }];
  await master.allocate({ containerUpdates });
  const node = await master.node(container);
  const status = async () => (await node.call('getContainerStatuses', { ids: [container.id] })).statuses[0];
  await until(async () => (await status()).resource.memory === SIZE.memory);

  await served.cluster.faults.restartResourceManager();
  await until(() => served.cluster.nodes()[0]?.used.memory === SIZE.memory);
  const rpc = await RpcClient.connect(masterProtocol, {
    ...served.endpoint('scheduler.address'),
    identity: master.token,
  });
  await rpc.call('registerApplicationMaster', {});
  const { updateErrors } = await rpc.call('allocate', { schedulingRequests, containerUpdates });
  expect(updateErrors).toMatchObject([{ reason: 'INCORRECT_CONTAINER_VERSION_ERROR', version: 1 }]);
  expect((await rpc.call('allocate', { responseId: 1 })).granted).toEqual([]);
  expect(served.cluster.why(applicationIdFromWire(master.id))).toMatchObject([
    { message: expect.stringContaining('placement constraint') },
  ]);
});
