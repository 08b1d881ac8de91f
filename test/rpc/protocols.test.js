import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { containerIdFromWire } from '../../src/hadoop/wire/convert/ids.ts';
import { writeCredentials } from '../../src/hadoop/wire/credentials.ts';
import { RpcClient } from '../../src/hadoop/wire/rpc-client.ts';
import { clientProtocol } from '../../src/hadoop/wire/schema/client-protocol.ts';
import { containerProtocol } from '../../src/hadoop/wire/schema/container-protocol.ts';
import { masterProtocol } from '../../src/hadoop/wire/schema/master-protocol.ts';
import { ExitStatus } from '../../src/records/container.ts';
import { CAPACITY, FOREVER, SIZE, serve, TWO_QUEUES, tokensIn, until } from './peers.js';

const named = (name) => ({ className: expect.stringMatching(new RegExp(`[.$]${name}$`)) });

/** An ApplicationMaster that hands its credentials and environment to the test, which then plays its part. */
const LENDER = {
  commands: ['env ><LOG_DIR>/env; cp $HADOOP_TOKEN_FILE_LOCATION <LOG_DIR>/tokens; touch <LOG_DIR>/ready; sleep 600'],
};

async function lent(served, id, attempt) {
  const logs = await served.masterLogs(id, attempt);
  await until(() => existsSync(`${logs}/ready`));
  return { tokens: await tokensIn(`${logs}/tokens`), env: await readFile(`${logs}/env`, 'utf8') };
}

describe('an ApplicationMaster', () => {
  test('gets containers, runs and stops them, and finishes', async () => {
    const served = await serve();
    const master = await served.unmanaged();
    expect(master.registration).toMatchObject({ queue: 'root.default', maximum: { memory: 8192 } });
    const [quick, slow] = await master.obtain(2, [
      { location: '*', priority: { priority: 3 }, allocationRequestId: 9 },
    ]);
    expect(quick).toMatchObject({ nodeId: { host: '127.0.0.1' }, priority: { priority: 3 }, allocationRequestId: 9 });

    await master.start(quick, { commands: [`test {{NM_PORT}} = ${quick.nodeId.port} && exit 7`] });
    await master.start(slow);
    const node = await master.node(slow);
    expect((await node.call('getContainerStatuses', { ids: [slow.id] })).statuses).toMatchObject([
      { state: 'RUNNING' },
    ]);
    await master.heartbeatUntil(({ completed }) => completed.length === 1);
    await node.call('stopContainers', { ids: [slow.id] });
    await master.heartbeatUntil(({ completed }) => completed.length === 2);
    const endings = [
      { id: quick.id, state: 'COMPLETE', exitStatus: 7 },
      { id: slow.id, state: 'COMPLETE', exitStatus: ExitStatus.KILLED_BY_APPMASTER },
    ];
    expect(master.news.completed).toMatchObject(endings);
    expect((await node.call('getContainerStatuses', { ids: [quick.id, slow.id] })).statuses).toMatchObject(endings);

    await master.rpc.call('finishApplicationMaster', { finalStatus: 'FAILED', diagnostics: 'no luck' });
    await until(async () => (await served.report(master.id)).finishTime > 0);
    expect(await served.report(master.id)).toMatchObject({
      state: 'FINISHED',
      finalStatus: 'FAILED',
      diagnostics: 'no luck',
    });
  });

  test('that is managed gets its own token with what was submitted, and a second attempt inherits containers', async () => {
    const served = await serve();
    const other = { identifier: Buffer.of(1), password: Buffer.of(2), kind: 'OTHER', service: 'elsewhere' };
    const tokens = new Map(Object.entries({ other, stale: { ...other, kind: 'YARN_AM_RM_TOKEN' } }));
    const id = await served.submit({
      keepContainers: true,
      launch: { ...LENDER, credentials: writeCredentials({ tokens }) },
    });

    const first = await lent(served, id, 1);
    expect(first.tokens).toMatchObject([other, { kind: 'YARN_AM_RM_TOKEN', service: '' }]);
    expect(first.env).toContain(`APP_SUBMIT_TIME_ENV=${(await served.report(id)).submitTime}\n`);
    const master = await served.register(first.tokens[1]);
    const [worker] = await master.obtain(1);
    await master.start(worker);
    await served.client.call('failApplicationAttempt', { id: { application: id, attempt: 1 } });

    const heir = await served.register((await lent(served, id, 2)).tokens[1]);
    expect(heir.registration.inherited).toMatchObject([{ id: worker.id }]);
    expect((await (await heir.node(worker)).call('stopContainers', { ids: [worker.id] })).failed).toEqual([]);
    await expect(master.allocate()).rejects.toMatchObject(named('ApplicationAttemptNotFoundException'));
    const { reports } = await served.client.call('getApplicationAttempts', { id });
    expect(reports.map(({ state }) => state)).toEqual(['FAILED', 'RUNNING']);
  });

  test('is warned of preemption, and told of a lost node', async () => {
    const conf = {
      ...TWO_QUEUES,
      [`${CAPACITY}.a.user-limit-factor`]: 4,
      'yarn.resourcemanager.scheduler.monitor.enable': true,
      'yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round': 1,
      'yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill': 600_000,
    };
    const served = await serve({ conf });
    const greedy = await served.unmanaged({ queue: 'a' });
    const held = await greedy.obtain(8);
    await (await served.unmanaged({ queue: 'b' })).allocate({ asks: [{ location: '*', resource: SIZE, count: 4 }] });
    served.cluster.faults.advanceClock(3000);
    const warned = await greedy.heartbeatUntil((_, { preemption }) => preemption?.negotiable.containers);
    expect(held.map(({ id }) => id)).toContainEqual(warned[0].id);

    served.cluster.faults.loseNode('node1');
    await greedy.heartbeatUntil(({ completed, updatedNodes }) => completed.length === 8 && updatedNodes.length > 0);
    expect(greedy.news.updatedNodes).toMatchObject([{ nodeId: held[0].nodeId, state: 'LOST', updateType: 'UNUSABLE' }]);
  });

  test('may ask for this machine, or for one node by its own name, even one added later', async () => {
    const served = await serve({ nodes: 2 });
    served.cluster.addNode({ name: 'late' });
    const master = await served.unmanaged();
    const only = (location, priority) =>
      [{ location }, { location: '/default-rack', relaxLocality: false }, { location: '*', relaxLocality: false }].map(
        (ask) => ({ ...ask, priority: { priority } }),
      );
    expect(await master.obtain(1, only('localhost', 1))).toHaveLength(1);
    const [container] = await master.obtain(1, only('late', 2));
    expect((await master.start(container)).failed).toEqual([]);
    expect(served.cluster.host.containers.get(containerIdFromWire(container.id)).container.nodeId).toBe('late');
  });

  test.each([
    [
      'too large an ask',
      { asks: [{ location: '*', resource: { memory: 9000 }, count: 1 }] },
      'InvalidResourceRequestException',
    ],
    [
      'a negative size',
      { asks: [{ location: '*', resource: { memory: -1 }, count: 1 }] },
      'InvalidResourceRequestException',
    ],
    ['a wrong response id', { responseId: 5 }, 'InvalidApplicationMasterRequestException'],
    ['a blacklist of every node', { blacklist: { add: ['*'] } }, 'InvalidResourceBlacklistRequestException'],
  ])('is refused %s, and may carry on', async (_, request, name) => {
    const master = await (await serve()).unmanaged();
    await expect(master.allocate(request)).rejects.toMatchObject(named(name));
    expect(await master.obtain(1)).toHaveLength(1);
  });

  test.each(['ALLOCATE_CALL', 'ALLOCATE_RESPONSE'])(
    'whose %s is lost finds its connection closed, and retries',
    async (type) => {
      const served = await serve();
      const master = await served.unmanaged();
      served.cluster.faults.drop({ type, times: 1 });
      await expect(master.allocate()).rejects.toMatchObject({ name: 'ConnectionClosed' });
      master.rpc = await RpcClient.connect(masterProtocol, {
        ...served.endpoint('scheduler.address'),
        identity: master.token,
      });
      expect((await master.allocate()).responseId).toBe(1);
    },
  );

  test.each(['REGISTER_AM', 'AM_REGISTERED'])('whose %s is lost may register again, but only then', async (type) => {
    const { cluster, submit, report, register } = await serve();
    const id = await submit({ unmanaged: true });
    const token = await until(async () => (await report(id)).masterToken);
    cluster.faults.drop({ type, times: 1 });
    await expect(register(token)).rejects.toMatchObject({ name: 'ConnectionClosed' });
    cluster.faults.duplicate({});
    expect(await (await register(token)).obtain(1)).toHaveLength(1);
    await expect(register(token)).rejects.toMatchObject(named('InvalidApplicationMasterRequestException'));
  });

  test.each(['START_CONTAINER', 'LAUNCHED'])('whose %s is lost may start it again, but only then', async (type) => {
    const served = await serve();
    const master = await served.unmanaged();
    const [container] = await master.obtain(1);
    served.cluster.faults.drop({ type, times: 1 });
    await expect(master.start(container)).rejects.toMatchObject({ name: 'ConnectionClosed' });
    expect(await master.start(container)).toMatchObject({ succeeded: [container.id], failed: [] });
    expect(await master.start(container)).toMatchObject({ succeeded: [], failed: [{ id: container.id }] });
    await until(() => served.cluster.counts().processes === 1);
  });

  test('among 100 that call at once gets its own containers alone', async () => {
    const served = await serve({ nodes: [{ memory: 1024 * 400 }] });
    const masters = [];
    for (let count = 0; count < 100; count++) masters.push(await served.unmanaged());
    const grants = await Promise.all(masters.map((master, index) => master.obtain(1 + (index % 3))));
    expect(grants.map((containers) => containers.map(({ id }) => id.attempt.application))).toEqual(
      masters.map(({ id }, index) => Array(1 + (index % 3)).fill(id)),
    );
  });
});

describe('a client', () => {
  test('lists, inspects, signals and kills', async () => {
    const { client, submit, report, cluster } = await serve({ nodes: 2, conf: TWO_QUEUES });
    const id = await submit({
      name: 'one',
      queue: 'a',
      type: 'SPARK',
      tags: ['nightly'],
      maxAttempts: 1,
      launch: FOREVER,
    });
    const other = await submit({ name: 'two', queue: 'b', unmanaged: true });
    const names = async (filter) => (await client.call('getApplications', filter)).reports.map(({ name }) => name);
    expect(await names({})).toEqual(['one', 'two']);
    for (const filter of [
      { types: ['spark'] },
      { queues: ['a'] },
      { tags: ['nightly'] },
      { name: 'one' },
      { limit: 1 },
    ]) {
      expect(await names(filter)).toEqual(['one']);
    }
    expect(await names({ users: ['bob'] })).toEqual([]);
    expect(await names({ queues: ['b'], limit: 1, scope: 'VIEWABLE' })).toEqual(['two']);
    expect(await names({ limit: 0 })).toEqual([]);

    await until(() => cluster.counts().processes === 1);
    const { reports: containers } = await client.call('getContainers', { id: { application: id, attempt: 1 } });
    const { reports: nodes } = await client.call('getClusterNodes', { states: ['RUNNING'] });
    expect(nodes.filter((node) => node.containers === 1)).toMatchObject([{ nodeId: containers[0].nodeId, used: SIZE }]);
    expect((await client.call('getClusterMetrics', {})).metrics).toMatchObject({ nodes: 2, active: 2, lost: 0 });
    expect((await client.call('getQueueInfo', { name: 'a', withApplications: true })).queue).toMatchObject({
      path: 'root.a',
      capacity: 0.25,
      currentCapacity: 0.25,
      applications: [{ name: 'one', user: 'ada' }],
    });

    await client.call('signalToContainer', { id: containers[0].id, signal: 'FORCEFUL_SHUTDOWN' });
    await until(async () => (await report(id)).state === 'FAILED');
    expect((await client.call('getContainerReport', { id: containers[0].id })).report.exitStatus).toBe(137);
    await until(async () => (await client.call('forceKillApplication', { id: other })).done);
    expect(await names({ states: ['KILLED'] })).toEqual(['two']);
  });

  test("counts each queue's applications, with those beneath it and those that have ended", async () => {
    const { client, submit, report, cluster } = await serve({ conf: TWO_QUEUES });
    await submit({ queue: 'a', launch: FOREVER });
    const failing = await submit({ queue: 'b', maxAttempts: 1, launch: { commands: ['false'] } });
    await until(async () => (await report(failing)).state === 'FAILED');
    const killed = await submit({ queue: 'b', unmanaged: true });
    await until(async () => (await client.call('forceKillApplication', { id: killed })).done);
    await submit({ queue: 'b', unmanaged: true });
    await until(() => cluster.counts().processes === 1 && cluster.queue().applications === 2);

    const ofB = { submitted: 3, running: 0, pending: 1, failed: 1, killed: 1, completed: 0, containers: 0 };
    expect((await client.call('getQueueInfo', { name: 'b' })).queue.statistics).toMatchObject(ofB);
    expect((await client.call('getQueueInfo', { name: 'root', withChildren: true })).queue).toMatchObject({
      statistics: { ...ofB, submitted: 4, running: 1, containers: 1 },
      children: [
        { statistics: { submitted: 1, running: 1, pending: 0, failed: 0, containers: 1 } },
        { statistics: ofB },
      ],
    });
  });

  test('gives an application a lifetime, and changes it', async () => {
    const { client, submit, report, cluster } = await serve();
    const MINUTE = 60_000;
    // The first master fills the node. A lifetime runs while the others wait.
    const living = (seconds) => submit({ launch: FOREVER, resource: { memory: 8192 }, timeouts: [{ seconds }] });
    const [endless, short, extended] = [await living(2 ** 62), await living(60), await living(60)];
    const states = () => Promise.all([short, extended].map(async (id) => (await report(id)).state));
    const expire = (id, time) =>
      client.call('updateApplicationTimeouts', { id, expiries: [{ type: 'LIFETIME', time }] });
    const time = new Date(Date.now() + 3 * MINUTE).toISOString().replace('Z', '+0000');
    expect(await expire(extended, time)).toEqual({ expiries: [{ type: 'LIFETIME', time }] });
    await until(async () => (await report(extended)).timeouts[0].lifetime.expiry === time);
    expect((await report(endless)).timeouts[0].lifetime.secondsLeft).toBeGreaterThan(2 ** 32);
    for (const bad of ['soon', '2001-01-01T00:00:00.000+0000']) {
      await expect(expire(extended, bad)).rejects.toThrow(/is not a time|less than current time/);
    }

    const skip = (ms) => cluster.faults.advanceClock(ms);
    skip(MINUTE);
    expect(await states()).toEqual(['KILLED', 'ACCEPTED']);
    await expire(short, time);
    skip(2 * MINUTE);
    expect(await report(extended)).toMatchObject({ state: 'KILLED', diagnostics: expect.stringContaining('lifetime') });
  });

  test("hears of what does not exist by Hadoop's names", async () => {
    const { client, submit, report } = await serve();
    const application = await submit({ unmanaged: true });
    const attempt = { application, attempt: 9 };
    await expect(report({ ...application, sequence: 9 })).rejects.toMatchObject(named('ApplicationNotFoundException'));
    await expect(client.call('getContainers', { id: attempt })).rejects.toMatchObject(
      named('ApplicationAttemptNotFoundException'),
    );
    await expect(
      client.call('getContainerReport', { id: { attempt: { application, attempt: 1 }, sequence: 1 } }),
    ).rejects.toMatchObject(named('ContainerNotFoundException'));
    await expect(submit({ unmanaged: true, reservation: Buffer.of(1) })).rejects.toThrow('does not support');
    await expect(submit({ launch: { credentials: Buffer.from('junk') } })).rejects.toThrow('not Hadoop credentials');
  });
});

describe('tokens', () => {
  test('each opens its own port and no other', async () => {
    const served = await serve({ nodes: [{ memory: 1024 }, { memory: 1024 }] });
    const master = await served.unmanaged();
    const nodes = (await master.obtain(2)).map(({ nodeId }) => nodeId);
    const doors = [
      [served.clientToken, served.endpoint('address'), clientProtocol, 'getClusterMetrics'],
      [master.token, served.endpoint('scheduler.address'), masterProtocol, 'finishApplicationMaster'],
      ...nodes.map((node) => [master.nodeToken(node), node, containerProtocol, 'stopContainers']),
    ];
    for (const [own, endpoint, protocol, method] of doors) {
      for (const identity of ['ada', ...doors.map(([token]) => token)]) {
        const call = RpcClient.connect(protocol, { ...endpoint, identity }).then((rpc) => rpc.call(method, {}));
        if (identity === own || (identity === 'ada' && protocol === clientProtocol)) await call;
        else await expect(call).rejects.toMatchObject({ code: 'FATAL_UNAUTHORIZED' });
      }
    }
  });

  test("one application cannot start, inspect, stop or release another's container", async () => {
    const served = await serve();
    const [owner, neighbour] = [await served.unmanaged(), await served.unmanaged()];
    const [running, waiting] = await owner.obtain(2);
    await owner.start(running);
    await neighbour.obtain(1);
    const node = await neighbour.node(running);
    const refused = { failed: [{ exception: { message: expect.stringContaining("another application's") } }] };
    expect(await neighbour.start(waiting)).toMatchObject(refused);
    expect(await node.call('getContainerStatuses', { ids: [running.id] })).toMatchObject({ ...refused, statuses: [] });
    expect(await node.call('stopContainers', { ids: [running.id] })).toMatchObject(refused);
    await expect(neighbour.allocate({ releases: [running.id] })).rejects.toMatchObject(
      named('InvalidContainerReleaseException'),
    );
    expect((await owner.start(waiting)).failed).toEqual([]);
    await until(() => served.cluster.counts().processes === 2);
  });

  test('a container token works once, unchanged, and not for ever', async () => {
    const conf = { 'yarn.resourcemanager.rm.container-allocation.expiry-interval-ms': 120_000 };
    const served = await serve({ conf });
    const master = await served.unmanaged();
    const [first, second] = await master.obtain(2);
    const mixed = { ...first, token: { ...first.token, identifier: second.token.identifier } };
    await expect(master.start(mixed)).rejects.toMatchObject(named('InvalidToken'));
    expect((await master.start(first)).failed).toEqual([]);
    expect((await master.start(first)).failed).toMatchObject([{ id: first.id }]);
    served.cluster.faults.advanceClock(120_001);
    expect((await master.start(second)).failed).toMatchObject([{ exception: named('InvalidToken') }]);
  });
});
