import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createServer, Server } from 'node:net';
import { userInfo } from 'node:os';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { applicationIdFromWire } from '../../src/hadoop/wire/convert/ids.ts';
import { writeToken } from '../../src/hadoop/wire/credentials.ts';
import { CallId, frame, preamble } from '../../src/hadoop/wire/frames.ts';
import { RpcClient } from '../../src/hadoop/wire/rpc-client.ts';
import { clientProtocol } from '../../src/hadoop/wire/schema/client-protocol.ts';
import { ConnectionContext, MethodHeader, RpcRequestHeader, RpcSasl } from '../../src/hadoop/wire/schema/ipc.ts';
import { masterProtocol } from '../../src/hadoop/wire/schema/master-protocol.ts';
import { isOwnUser, ownerByLsof } from '../../src/servers/socket-owner.ts';
import { APPS, CAPACITY, FOREVER, SIZE, serve, TWO_QUEUES, until } from './peers.js';

const as = (served, identity, realUser) =>
  RpcClient.connect(clientProtocol, { ...served.endpoint('address'), identity, realUser });

async function submitAs(served, user, submission, realUser) {
  const client = await as(served, user, realUser);
  const { id } = await client.call('getNewApplication', {});
  await client.call('submitApplication', { submission: { id, unmanaged: true, ...submission } });
  return id;
}

const ownerOf = async (served, user, realUser) =>
  (await served.report(await submitAs(served, user, {}, realUser))).user;

const statusOf = (served, path, options) =>
  new Promise((resolve) => request(served.url + path, options, (answer) => resolve(answer.resume().statusCode)).end());

describe("the cluster's own user", () => {
  test('needs no token on the client port, and is who it says', async () => {
    const served = await serve();
    expect(await ownerOf(served, 'alice')).toBe('alice');
    expect(await ownerOf(served, 'bob/host@EXAMPLE.ORG')).toBe('bob');
    expect(await ownerOf(served, userInfo().username)).toBe('ada');
    for (const name of ['', '..', 'a\nb', 'x'.repeat(256)]) {
      await expect(ownerOf(served, name)).rejects.toThrow('is not a user name');
    }
  });

  test('still needs a token to be an ApplicationMaster', async () => {
    const served = await serve();
    const master = await RpcClient.connect(masterProtocol, {
      ...served.endpoint('scheduler.address'),
      identity: 'ada',
    });
    await expect(master.call('allocate', {})).rejects.toThrow('This port needs a token.');
  });

  test('may act for anyone, until proxy users are configured', async () => {
    const open = await serve();
    expect(await ownerOf(open, 'alice', 'ada')).toBe('alice');
    await expect(ownerOf(open, 'alice', 'bob')).rejects.toThrow('User: bob is not allowed to impersonate alice');
    const served = await serve({
      conf: {
        'hadoop.user.group.static.mapping.overrides': 'alice=staff,dev;bob=',
        'hadoop.proxyuser.oozie.groups': 'dev',
        'hadoop.proxyuser.oozie.hosts': '10.0.0.1, 127.0.0.0/8',
        'hadoop.proxyuser.hive.users': '*',
        'hadoop.proxyuser.hive.hosts': '10.0.0.0/8',
      },
      onWarning: expect.unreachable,
    });
    expect(await ownerOf(served, 'alice', 'oozie')).toBe('alice');
    await expect(ownerOf(served, 'bob', 'oozie')).rejects.toMatchObject({
      className: 'org.apache.hadoop.security.authorize.AuthorizationException',
    });
    await expect(ownerOf(served, 'alice', 'ada')).rejects.toThrow('not allowed to impersonate');
    await expect(ownerOf(served, 'alice', 'hive')).rejects.toThrow('super-user: hive from IP 127.0.0.1');
  });

  test('reads from the web port without a token, but never as a browser, and changes nothing', async () => {
    const served = await serve();
    expect(await statusOf(served, APPS)).toBe(200);
    expect(await statusOf(served, `${APPS}?token=wrong`)).toBe(401);
    expect(await statusOf(served, `${APPS}/new-application`, { method: 'POST' })).toBe(401);
    expect(await statusOf(served, '/yarnlet/v1/nodes/node1/lose', { method: 'POST' })).toBe(401);
    expect(await statusOf(served, APPS, { headers: { host: 'example.org' } })).toBe(403);
    const signs = { 'user-agent': 'Mozilla/5.0', 'sec-fetch-site': 'none', referer: served.url, origin: served.url };
    for (const [name, value] of Object.entries(signs)) {
      expect(await statusOf(served, APPS, { headers: { [name]: value } }), name).toBe(401);
    }
  });
});

describe('a claimed name counts', () => {
  const conf = {
    ...TWO_QUEUES,
    'yarn.acl.enable': true,
    'yarn.admin.acl': 'boss',
    'hadoop.user.group.static.mapping.overrides': 'alice=dev',
    [`${CAPACITY}.acl_submit_applications`]: ' ',
    [`${CAPACITY}.acl_administer_queue`]: ' ',
    [`${CAPACITY}.a.acl_submit_applications`]: ' dev',
    [`${CAPACITY}.a.acl_administer_queue`]: 'keeper',
  };

  test("in a queue's ACL, over RPC and REST", async () => {
    const served = await serve({ conf });
    await submitAs(served, 'alice', { queue: 'a' });
    await expect(submitAs(served, 'bob', { queue: 'a' })).rejects.toThrow(/AccessControlException: User bob does not/);
    const post = async (user) =>
      (await served.rest('POST', `${APPS}?${user}`, { queue: 'a', 'unmanaged-AM': true })).status;
    expect([await post('user.name=alice'), await post('doAs=alice')]).toEqual([202, 202]);
    expect(await post('user.name=bob')).toBeGreaterThanOrEqual(400);
    expect((await served.get(APPS)).apps.app.map(({ user }) => user)).toEqual(['alice', 'alice', 'alice']);
  });

  test("in an application's ACLs", async () => {
    const served = await serve({ conf });
    const acls = [
      { access: 'VIEW_APP', acl: 'reader' },
      { access: 'MODIFY_APP', acl: 'writer' },
    ];
    const id = await submitAs(served, 'alice', { queue: 'a', launch: { acls } });
    const may = async (user, method, more) =>
      (await as(served, user)).call(method, { id, ...more }).then(Boolean, () => false);
    const rights = {};
    for (const user of ['alice', 'boss', 'keeper', 'reader', 'writer', 'bob']) {
      const changes = await may(user, 'updateApplicationPriority', { priority: { priority: 0 } });
      rights[user] = `${(await may(user, 'getApplicationAttempts')) ? 'r' : ''}${changes ? 'w' : ''}`;
    }
    expect(rights).toEqual({ alice: 'rw', boss: 'rw', keeper: 'rw', reader: 'r', writer: 'w', bob: '' });
    const bob = await as(served, 'bob');
    await expect(bob.call('forceKillApplication', { id })).rejects.toThrow(
      'User bob cannot perform operation MODIFY_APP',
    );
    const { report } = await bob.call('getApplicationReport', { id });
    expect(report).toMatchObject({ user: 'alice', diagnostics: 'N/A', usage: { usedContainers: -1 } });
    expect(report.masterToken).toBeUndefined();
    expect((await bob.call('getApplications', { scope: 'VIEWABLE' })).reports).toEqual([]);
  });

  test('in the user limit', async () => {
    const served = await serve({
      conf: { [`${CAPACITY}.default.user-limit-factor`]: 0.25, [`${CAPACITY}.default.maximum-am-resource-percent`]: 1 },
    });
    const held = [];
    for (const user of ['alice', 'bob']) {
      const [client, id] = [await as(served, user), await submitAs(served, user)];
      const token = await until(async () => (await client.call('getApplicationReport', { id })).report.masterToken);
      await (await served.register(token)).allocate({ asks: [{ location: '*', resource: SIZE, count: 8 }] });
      held.push(served.cluster.application(applicationIdFromWire(id)).containers);
    }
    // A user who is not yet above the limit of two may take one more.
    expect(held).toEqual([3, 3]);
  });
});

describe("a socket's owner", () => {
  async function connection(host = '127.0.0.1') {
    const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const peer = connect(server.address().port, host);
    const [[socket]] = await Promise.all([once(server, 'connection'), once(peer, 'connect')]);
    onTestFinished(() => [peer.destroy(), socket.destroy(), server.close()]);
    return { peer, socket: socket.on('error', () => {}) };
  }

  test.runIf(existsSync('/proc/net/if_inet6'))('is found if it dials from IPv6, as a JVM does', async () => {
    expect(await isOwnUser((await connection('::ffff:127.0.0.1')).socket)).toBe(true);
  });

  test.each(['destroy', 'resetAndDestroy'])("is unknown after %s, though Linux may call it root's", async (close) => {
    const { peer, socket } = await connection();
    expect(socket.remotePort).toBe(peer.localPort);
    await once(peer[close](), 'close');
    expect(await isOwnUser(socket)).toBe(false);
  });

  const lsof = ['/usr/sbin/lsof', '/usr/bin/lsof'].find(existsSync);
  test.runIf(lsof)('is found by lsof, as on macOS', async () => {
    const { socket } = await connection();
    expect(await ownerByLsof(socket.remotePort, socket.localPort, lsof)).toBe(process.geteuid());
    expect(await ownerByLsof(socket.remotePort, 1, lsof)).toBeUndefined();
    expect(await ownerByLsof(socket.remotePort, socket.localPort, '/no/lsof')).toBeUndefined();
  });
});

test.runIf(process.geteuid() === 0)(
  'a process of another user is refused on every port, whoever it says it is',
  async () => {
    const listen = vi.spyOn(Server.prototype, 'listen');
    onTestFinished(() => listen.mockRestore());
    const served = await serve({ nodes: 2 });
    const master = await served.unmanaged();
    const jobToken = writeToken({
      identifier: Buffer.of(),
      password: Buffer.of(1),
      kind: 'mapreduce.job',
      service: '',
    });
    const serviceData = [{ key: 'mapreduce_shuffle', value: jobToken }];
    for (const container of await master.obtain(2)) await master.start(container, { ...FOREVER, serviceData });
    const ports = listen.mock.contexts.flatMap((server) => server.address()?.port ?? []);
    // Web, client and scheduler, and each node's own and its shuffle.
    expect(ports.length).toBeGreaterThanOrEqual(7);
    expect(ports).toContain(served.endpoint('admin.address').port);

    const header = { kind: 'PROTOCOL_BUFFER', operation: 'FINAL_PACKET', clientId: Buffer.alloc(16) };
    const message = (callId, ...parts) => frame(RpcRequestHeader.encode({ ...header, callId }), ...parts);
    const sasl = (step) => message(CallId.SASL, RpcSasl.encode(step));
    const simple = [{ method: 'SIMPLE', mechanism: '' }];
    const openings = [
      [preamble(false)],
      [preamble(true), sasl({ state: 'NEGOTIATE' }), sasl({ state: 'INITIATE', auths: simple })],
    ];
    const method = MethodHeader.encode({
      method: 'getQueueUserAcls',
      protocol: clientProtocol.name,
      protocolVersion: 1,
    });
    const greetings = [undefined, { effectiveUser: 'root' }, { effectiveUser: 'alice', realUser: 'ada' }].flatMap(
      (user) =>
        openings.map((opening) =>
          Buffer.concat([
            ...opening,
            message(CallId.CONTEXT, ConnectionContext.encode({ user })),
            message(0, method, Buffer.of()),
          ]).toString('base64'),
        ),
    );
    const job = applicationIdFromWire(master.id).replace('application', 'job');
    const paths = [APPS, `${APPS}?user.name=root`, `/mapOutput?job=${job}&reduce=0&map=attempt_1_0001_m_000000_0`];
    async function answersTo(uid, ports) {
      const script = new URL('stranger.js', import.meta.url).pathname;
      const { stdout } = await promisify(execFile)(process.execPath, [
        script,
        JSON.stringify({ uid, ports, greetings, paths }),
      ]);
      return JSON.parse(stdout);
    }

    for (const { port, rpc, http } of await answersTo(4242, ports)) {
      const isRpc = http.every((status) => status === 'not HTTP');
      for (const answer of rpc)
        expect(answer, `port ${port}`).toMatch(isRpc ? /AccessControlException/ : /^HTTP\/1.1 400/);
      if (!isRpc) expect(http, `port ${port}`).toEqual([401, 401, 401]);
    }
    // The same knocks open the door for the cluster's own user.
    const [client, web] = await answersTo(0, [served.endpoint('address').port, served.endpoint('webapp.address').port]);
    for (const answer of client.rpc) expect(answer).toContain('root.default');
    expect(web.http).toEqual([200, 200, 404]);
  },
);
