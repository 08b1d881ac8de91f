// WebHDFS and staging, against servers that answer as HDFS does. interop/cluster/hdfs.test.js has the real one.
import { spawnSync } from 'node:child_process';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { serveCluster } from '../../dist/api/index.js';
import { stagingName } from '../../dist/client/rpc/abandoned-staging.js';
import { locate, stagingRoot } from '../../dist/client/rpc/hdfs-paths.js';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { WebHdfs } from '../../dist/client/rpc/web-hdfs.js';
import { readProperties } from '../../dist/hadoop/config/load.js';
import { eventually, serve, tempDir } from '../host/support.js';
import { connected } from './contract.js';

const answer =
  (body, code = 200) =>
  (_, response) =>
    response.writeHead(code).end(JSON.stringify(body));
const refuse = (exception, message = exception) => answer({ RemoteException: { exception, message } }, 403);
const [standby, active] = [refuse('StandbyException'), answer({ FileStatus: { modificationTime: 7 } })];
const hangUp = (request) => request.socket.destroy();
/** The last answers all later requests. */
const inTurn = (...handlers) =>
  serve((request, response, number) => (handlers[number - 1] ?? handlers.at(-1))(request, response));
const hostOf = ({ origin }) => new URL(origin).host;

const single = (server) => ({ 'fs.defaultFS': 'hdfs://127.0.0.1:1', 'dfs.namenode.http-address': hostOf(server) });
const pair = (a, b) => ({
  'fs.defaultFS': 'hdfs://pair',
  'dfs.ha.namenodes.pair': 'a,b',
  'dfs.namenode.http-address.pair.a': hostOf(a),
  'dfs.namenode.http-address.pair.b': hostOf(b),
});
const open = async (conf, options) => new WebHdfs(await readSettings(conf, { retryIntervalMs: 1 }), options);

describe('a call', () => {
  test.each([
    ['is a standby', standby],
    ['is a standby that was shown a token', refuse('SecurityException', 'Failed to obtain user: StandbyException')],
    ['is starting', refuse('RetriableException')],
    ['hangs up', hangUp],
    ['is behind a proxy that cannot reach it', (_, response) => response.writeHead(503).end('<html>')],
  ])('waits for a NameNode that %s', async (_, failing) => {
    const server = await inTurn(failing, failing, active);
    expect(await (await open(single(server))).modifiedAt('/data')).toBe(7);
  });

  test('goes first to the NameNode that answered last', async () => {
    const [a, b] = [await inTurn(standby), await inTurn(standby, active)];
    const hdfs = await open(pair(a, b));
    for (let calls = 0; calls < 3; calls++) await hdfs.modifiedAt('/data');
    expect([a.requests.length, b.requests.length]).toEqual([2, 4]);
  });

  test("gives up when HDFS's settings say so, and names what each NameNode did", async () => {
    const conf = { ...pair(await inTurn(standby), await inTurn(hangUp)), 'dfs.client.failover.max.attempts': 1 };
    await expect((await open(conf)).modifiedAt('/data')).rejects.toMatchObject({
      name: 'UnreachableError',
      message: expect.stringMatching(/pair.*StandbyException.*hang up/),
    });
  });

  test('waits out safe mode only if it is told to', async () => {
    const safe = async () => single(await inTurn(refuse('SafeModeException', 'In safe mode.\n\tat'), active));
    await expect((await open(await safe())).modifiedAt('/')).rejects.toThrow(/^HDFS: In safe mode.$/);
    expect(await (await open({ ...(await safe()), 'dfs.client.retry.policy.enabled': true })).modifiedAt('/')).toBe(7);
  });

  test('is not repeated at a server that is not WebHDFS', async () => {
    const server = await inTurn((_, response) => response.writeHead(404).end('<html>'));
    await expect((await open(single(server))).modifiedAt('/')).rejects.toThrow('dfs.namenode.http-address');
    expect(server.requests).toHaveLength(1);
  });

  test('carries the header that guards against forged requests', async () => {
    const server = await inTurn(active);
    await (await open({ ...single(server), 'dfs.webhdfs.rest-csrf.enabled': true })).makeDirectory('/a');
    expect(server.requests[0].headers).toHaveProperty('x-xsrf-header');
  });
});

describe('a write', () => {
  async function through(...handlers) {
    const dataNode = await inTurn(...handlers);
    const nameNode = await serve((request, response) =>
      (request.url.includes('excludedatanodes=127.0.0.1')
        ? refuse('IOException', 'Failed to find datanode')
        : answer({ Location: dataNode.origin }))(request, response),
    );
    return { dataNode, nameNode, hdfs: await open(single(nameNode)) };
  }

  test('asks for another DataNode when one fails, and sends the whole file again', async () => {
    let received;
    const { hdfs, nameNode } = await through(hangUp, async (request, response) => {
      received = await text(request);
      response.writeHead(201).end();
    });
    await hdfs.write(() => Readable.from(['a', 'b']), '/file');
    expect([received, nameNode.requests.map(({ url }) => url.includes('exclude'))]).toEqual([
      'ab',
      [false, true, false],
    ]);
  });

  test('gives up after four', async () => {
    const { hdfs, dataNode } = await through(hangUp);
    await expect(hdfs.write(() => Readable.from(['a']), '/file')).rejects.toThrow('No DataNode serves /file');
    expect(dataNode.requests).toHaveLength(4);
  });

  test('is not repeated if HDFS refuses it, or if its source cannot be read', async () => {
    const { hdfs, nameNode } = await through(refuse('DSQuotaExceededException', 'Over the quota.'));
    await expect(hdfs.write(() => Readable.from(['a']), '/file')).rejects.toThrow(/^HDFS: Over the quota.$/);
    await expect(hdfs.upload(`${tempDir()}/none`, '/file')).rejects.toMatchObject({ code: 'ENOENT' });
    expect(nameNode.requests).toHaveLength(2);
  });
});

describe('in a federation', () => {
  const FEDERATION = {
    'fs.defaultFS': 'viewfs://all',
    'fs.viewfs.mounttable.all.link./user': 'hdfs://one/homes',
    'fs.viewfs.mounttable.all.link./cloud': 's3a://bucket/',
    'dfs.nameservices': 'one,two',
    'dfs.namenode.rpc-address.one': '127.0.0.1:1',
    'dfs.namenode.rpc-address.two': '127.0.0.1:2',
  };

  test.each([
    ['viewfs:///user/a%20b', 'hdfs://one', '/homes/a b'],
    ['hdfs://two/a', 'hdfs://two', '/a'],
    ['hdfs://localhost:2/a', 'hdfs://127.0.0.1:2', '/a'],
  ])('%s is on %s', async (url, filesystem, path) => {
    expect(await locate(url, await readSettings(FEDERATION))).toEqual({ filesystem, path });
  });

  test.each([
    ['hdfs://127.0.0.1:3/a', "is not on this cluster's"],
    ['hdfs:///a', 'names no NameNode'],
    ['hdfs://two/100%', '%25'],
    ['viewfs:///none', 'nothing is mounted there'],
    ['viewfs:///cloud/a', 'not HDFS'],
  ])('%s is refused', async (url, why) => {
    const refusal = { name: 'InputError', message: expect.stringContaining(why) };
    await expect(locate(url, await readSettings(FEDERATION))).rejects.toMatchObject(refusal);
  });

  test("staging is in the user's home", async () => {
    const rootOf = async (conf) => stagingRoot(await readSettings({ ...FEDERATION, ...conf }, { user: 'ada' }));
    expect(await rootOf()).toEqual({ filesystem: 'hdfs://one', path: '/homes/ada/.yarnlet-staging' });
    expect(await rootOf({ 'fs.defaultFS': 'hdfs://two/', 'dfs.user.home.dir.prefix': '/people/' })).toEqual({
      filesystem: 'hdfs://two',
      path: '/people/ada/.yarnlet-staging',
    });
  });
});

describe('a job', () => {
  let served;
  let site;
  beforeAll(async () => {
    served = await serveCluster({ nodes: [{ memory: 4096 }] });
    site = Object.fromEntries(await readProperties(served.confDir));
  });
  afterAll(() => served.stop());

  test('can be killed while it waits for a NameNode', async () => {
    const [a, b] = [await inTurn(standby), await inTurn(standby)];
    const job = (await connected({ ...site, ...pair(a, b) })).submit({ command: ['true'], files: ['package.json'] });
    await eventually(() => expect(b.requests.some(({ url }) => url.includes('MKDIRS'))).toBe(true));
    await job.kill();
    expect((await job).finalStatus).toBe('KILLED');
  });

  test('removes the staging of clients that are known to be gone, and no other', async () => {
    const other = await connected(site);
    const { id: ended } = await other.submit({ command: ['true'] });
    const { id: running } = await other.yarn.newApplication();
    await other.yarn.submit({ id: running, name: 'live', queue: 'default', master: { managed: false } });
    const [settings, deadPid, week] = [await readSettings(site), spawnSync('true').pid, 7 * 86_400_000];
    function entry(id, { cluster, machine, pid, age = 0 } = {}) {
      const own = stagingName(id, settings).split('.');
      const pathSuffix = [id, own[1], cluster ?? own[2], machine ?? own[3], pid ?? own[4]].join('.');
      return { pathSuffix, modificationTime: Date.now() - age };
    }
    const far = { machine: 'far', pid: deadPid };
    const gone = [
      entry(running, { pid: deadPid }),
      entry('application_1_0001', { pid: deadPid }),
      entry(ended, far),
      entry('application_1_0002', { ...far, age: week }),
    ];
    const live = [
      entry(running, { age: week }),
      entry(running, { ...far, age: week }),
      entry('application_1_0003', { age: week }),
      entry('application_1_0004', far),
      entry('application_1_0005', { ...far, cluster: 'another', age: week }),
      { pathSuffix: ended, modificationTime: 0 },
    ];
    const removed = [];
    const nameNode = await serve((request, response) => {
      if (request.method === 'DELETE') removed.push(/\.yarnlet-staging\/([^?]+)/.exec(request.url)[1]);
      answer({ FileStatuses: { FileStatus: [...live, ...gone] } })(request, response);
    });
    await (await connected({ ...site, ...single(nameNode) })).submit({ command: ['true'] });
    await eventually(() => expect(removed).toEqual(gone.map(({ pathSuffix }) => pathSuffix)));
    await other.yarn.kill(running);
  });
});
