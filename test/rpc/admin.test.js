import { writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { configurationXml } from '../../src/hadoop/config/load.ts';
import { RpcClient } from '../../src/hadoop/wire/rpc-client.ts';
import { adminProtocol } from '../../src/hadoop/wire/schema/admin-protocol.ts';
import { CAPACITY, SIZE, serve, TWO_QUEUES, until } from './peers.js';
import { temporaryDirectory } from './scratch.js';

/** `settings` is given the directory of the configuration. */
async function administered(settings = () => ({}), options = {}) {
  const conf = await temporaryDirectory();
  const configure = (keys) => writeFile(`${conf}/yarn-site.xml`, configurationXml(Object.entries(keys)));
  await configure(await settings(conf));
  const served = await serve({ conf, nodes: 2, ...options });
  const connect = (identity) => RpcClient.connect(adminProtocol, { ...served.endpoint('admin.address'), identity });
  const admin = await connect('ada');
  const nodes = async () => (await served.client.call('getClusterNodes', {})).reports;
  return { ...served, conf, configure, connect, nodes, call: (method, request = {}) => admin.call(method, request) };
}

test('queues are read again, last through a restart, and stay as they were if the new ones are wrong', async () => {
  const { call, configure, cluster } = await administered();
  const queues = () => cluster.queue().children.map(({ name }) => name);
  const three = { ...TWO_QUEUES, [`${CAPACITY}.queues`]: 'default,a,b', [`${CAPACITY}.default.capacity`]: 0 };
  await configure(three);
  await call('refreshQueues');
  await configure({ ...three, [`${CAPACITY}.a.capacity`]: 99 });
  await expect(call('refreshQueues')).rejects.toThrow(/IOException.*capacit/);
  cluster.faults.stopResourceManager();
  cluster.faults.startResourceManager();
  expect(queues()).toEqual(['default', 'a', 'b']);
});

test('a label is added, given to a busy node, asked for and removed', async () => {
  const gpu = 'accessible-node-labels.gpu.capacity';
  const served = await administered(() => ({
    'yarn.node-labels.enabled': true,
    [`${CAPACITY}.${gpu}`]: 100,
    [`${CAPACITY}.default.${gpu}`]: 100,
  }));
  const { call, client, cluster } = served;
  const master = await served.unmanaged();
  const [busy] = await master.obtain(1);
  await master.start(busy);
  const relabel = (nodeId) => call('replaceLabelsOnNodes', { nodes: [{ nodeId, labels: ['gpu'] }] });
  await expect(relabel(busy.nodeId)).rejects.toThrow('known label collections');
  await expect(call('addToClusterNodeLabels', { labels: [{ name: 'a b' }] })).rejects.toThrow('not a label');
  await call('addToClusterNodeLabels', { labels: [{ name: 'gpu' }] });
  await expect(relabel({ host: 'node9', port: 0 })).rejects.toThrow('unknown nodes');
  await relabel(busy.nodeId);
  expect((await client.call('getLabelsToNodes', {})).labels).toEqual([{ label: 'gpu', nodes: [busy.nodeId] }]);
  const granted = await master.obtain(2, [{ location: '*', label: 'gpu' }]);
  expect(granted.map(({ nodeId }) => nodeId)).toEqual([busy.nodeId, busy.nodeId]);
  await call('removeFromClusterNodeLabels', { names: ['gpu'] });
  expect((await served.nodes()).flatMap(({ labels }) => labels)).toEqual([]);
  expect((await client.call('getClusterNodeLabels', {})).labels).toEqual([]);
  expect([master.news.completed, await cluster.checkInvariants()]).toEqual([[], []]);
});

test('a node that is made larger runs more, and none is made smaller than its containers', async () => {
  const served = await administered(undefined, { nodes: [{ memory: 1024 }] });
  const master = await served.unmanaged();
  const [first] = await master.obtain(1);
  const resize = (memory) =>
    served.call('updateNodeResource', {
      nodes: [{ nodeId: first.nodeId, option: { resource: { memory, vcores: 8 } } }],
    });
  await resize(2048);
  for (const container of [first, ...(await master.obtain(1))]) await master.start(container);
  await until(() => served.cluster.counts().processes === 2);
  await expect(resize(1024)).rejects.toThrow('smaller than its containers');
});

test.each([
  ['hosts', (name) => `# node2\n${name} # node2\n`],
  ['hosts.xml', (name) => `<hosts><host><name>${name}</name><timeout>-1</timeout></host></hosts>`],
])('a node that %s excludes drains, comes back, and is decommissioned', async (file, listing) => {
  const served = await administered(
    async (conf) => {
      await writeFile(`${conf}/${file}`, listing('other'));
      return { 'yarn.resourcemanager.nodes.exclude-path': `${conf}/${file}` };
    },
    { onWarning: expect.unreachable },
  );
  const master = await served.unmanaged();
  await master.start((await master.obtain(1))[0]);
  async function statesAfter(excluded, type) {
    await writeFile(`${served.conf}/${file}`, listing(excluded));
    await served.call('refreshNodes', { type });
    return (await served.nodes()).map(({ state }) => state);
  }
  expect(await statesAfter('node1', 'GRACEFUL')).toEqual(['DECOMMISSIONING', 'RUNNING']);
  expect((await served.call('checkForDecommissioningNodes')).nodes).toHaveLength(1);
  expect(await statesAfter('other', 'NORMAL')).toEqual(['RUNNING', 'RUNNING']);
  expect(await statesAfter('node1', 'NORMAL')).toEqual(['DECOMMISSIONED', 'RUNNING']);
});

test('a graceful decommissioning ends at its timeout', async () => {
  const served = await administered();
  const master = await served.unmanaged();
  await master.start((await master.obtain(1))[0]);
  await writeFile(`${served.conf}/hosts`, 'node1');
  await served.configure({ 'yarn.resourcemanager.nodes.exclude-path': `${served.conf}/hosts` });
  await served.call('refreshNodes', { type: 'GRACEFUL', timeout: 0 });
  await until(async () => (await served.nodes())[0].state === 'DECOMMISSIONED');
});

test('only administrators may call, and who they are is read again', async () => {
  const { connect, configure, call } = await administered(() => ({ 'yarn.admin.acl': ' ' }));
  const bob = await connect('bob');
  await expect(bob.call('refreshQueues', {})).rejects.toThrow(
    "User bob doesn't have permission to call 'refreshQueues'",
  );
  await configure({ 'yarn.admin.acl': ' ops', 'hadoop.user.group.static.mapping.overrides': 'bob=ops' });
  await call('refreshAdminAcls');
  await bob.call('refreshQueues', {});
  expect((await bob.call('getGroupsForUser', { user: 'bob' })).groups).toEqual(['ops']);
});

test("a queue's statistics count what `yarn top` shows", async () => {
  const served = await serve({ conf: TWO_QUEUES });
  const master = await served.unmanaged({ queue: 'b' });
  await master.allocate({ asks: [{ location: '*', resource: SIZE, count: 9 }] });
  const { queue } = await served.client.call('getQueueInfo', { name: 'root', withChildren: true });
  const busy = { submitted: 1, running: 1, containers: 7, memory: 7168, pendingContainers: 2, pendingMemory: 2048 };
  expect([queue, ...queue.children].map(({ statistics }) => statistics)).toMatchObject([
    { ...busy, availableMemory: 1024 },
    { submitted: 0, availableMemory: 2048 },
    { ...busy, activeUsers: 1 },
  ]);
});
