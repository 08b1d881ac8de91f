import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer, connect as dial } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { map } from 'rxjs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { UnreachableError } from '../../dist/api/client.js';
import { serveCluster } from '../../dist/api/index.js';
import { readProperties } from '../../dist/hadoop/config/load.js';
import { amSession } from '../../src/machines/am-session.ts';
import { RunningActor } from '../../src/runtime/running-actor.ts';
import { eventually, tempDir } from '../host/support.js';
import { gb, Stage } from '../seeds/stage.js';
import { connected, connectedClusterContract, EXAMPLE_OUTPUT, example, MIXED_QUEUES, yarnlet } from './contract.js';

const KEY = 'yarn.resourcemanager';
let served;
let settings;

beforeAll(async () => {
  served = await serveCluster({ nodes: [{ memory: 4096 }, { memory: 4096 }], conf: MIXED_QUEUES });
  settings = Object.fromEntries(await readProperties(served.confDir));
});
afterAll(() => served.stop());

/** A loopback server that ends with the test. */
async function listen(onConnection) {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    onConnection(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return `127.0.0.1:${server.address().port}`;
}

test('the example runs on the embedded cluster', async () => {
  expect(await example()).toEqual(EXAMPLE_OUTPUT);
});

describe('on yarnlet up', () => connectedClusterContract(() => served.confDir));

test('a ResourceManager that hangs, or hangs up, is passed over for the next', async () => {
  const addresses = { silent: await listen(() => {}), rude: await listen((socket) => socket.destroy()) };
  const conf = { ...settings, [`${KEY}.ha.enabled`]: 'true', [`${KEY}.ha.rm-ids`]: ' silent, rude ,real' };
  for (const service of ['address', 'scheduler.address']) {
    for (const [id, address] of Object.entries({ ...addresses, real: settings[`${KEY}.${service}`] })) {
      conf[`${KEY}.${service}.${id}`] = address;
    }
  }
  const cluster = await connected(conf, { timeoutMs: 2000 });
  expect(await cluster.submit({ command: ['true'] })).toMatchObject({ finalStatus: 'SUCCEEDED' });
});

test('answers that are lost on the way back cost no container, and start none twice', async () => {
  const [host, port] = settings[`${KEY}.scheduler.address`].split(':');
  let answers = 0;
  const lossy = await listen((socket) => {
    const upstream = dial(port, host).on('error', () => {});
    socket.on('close', () => upstream.destroy()).pipe(upstream);
    // Two answers open a connection, so the first loss is the registration's.
    upstream.on('data', (chunk) => (++answers % 8 === 3 ? socket.destroy() : socket.write(chunk)));
  });
  const cluster = await connected({ ...settings, [`${KEY}.scheduler.address`]: lossy }, { retryIntervalMs: 1 });
  const { finalStatus, containers } = await cluster.submit({ command: ['true'], count: 20 });
  expect(answers).toBeGreaterThan(11);
  expect([finalStatus, containers.map(({ index }) => index)]).toEqual(['SUCCEEDED', [...Array(20).keys()]]);
});

test('a ResourceManager that never answers is a typed error that names it', async () => {
  const address = await listen((socket) => socket.destroy());
  const cluster = await connected({ [`${KEY}.address`]: address }, { maxWaitMs: 50, retryIntervalMs: 10 });
  const failure = await cluster.submit({ command: ['true'] }).catch((error) => error);
  expect(failure).toBeInstanceOf(UnreachableError);
  expect(failure.message).toContain(address);
});

test("without its token, a client of the cluster's own user is admitted", async () => {
  const cluster = await connected({ ...settings, 'hadoop.token.files': '' });
  expect(await cluster.yarn.nodes()).not.toEqual([]);
});

test('a token connection does not settle for less protection than the configuration asks', async () => {
  const cluster = await connected({ ...settings, 'hadoop.rpc.protection': ' Integrity, PRIVACY ' });
  await expect(cluster.yarn.nodes()).rejects.toThrow('asks for integrity, and the server offers only authentication');
});

test('--connect goes with no option of the embedded cluster', async () => {
  const { code, stderr } = await yarnlet('run', '--connect', served.confDir, '--nodes', '2', '--', 'true');
  expect([code, stderr]).toEqual([2, expect.stringContaining('cannot be used with')]);
});

test('told that it is not registered, the AMRM client registers again and resends all that it wants', () => {
  const stage = new Stage({ eager: false });
  const master = stage.master();
  master.tell({ type: 'UPDATE_BLACKLIST', change: { add: ['node9'], remove: [] } });
  master.request({ id: 'two', resource: gb(1), count: 2, hosts: ['node1'] });
  // What a ResourceManager knows of the attempt after a restart.
  const served = stage.state('rm/am-service').applications.get(master.id);
  const { address, kind, snapshot } = served.session;
  served.session = new RunningActor(address, kind, amSession, { input: snapshot.context });
  stage.system.bus.intercept(
    map((envelope) => (envelope.message.type === 'REGISTERED' ? { ...envelope, to: 'restarted' } : envelope)),
  );
  stage.fire('ALLOCATE_DUE');
  const { responseId, asks, blacklist } = stage.taken('ALLOCATE_CALL').at(-1);
  expect([responseId, blacklist.add]).toEqual([0, ['node9']]);
  expect(asks.map(({ location, count }) => `${location}=${count}`)).toEqual(['*=2', '/default-rack=2', 'node1=2']);
});

test('what the wire cannot carry is refused, and not dropped', async () => {
  const cluster = await connected(served.confDir);
  await expect(cluster.submit({ command: ['true'], user: 'someone-else' })).rejects.toThrow('someone-else');
  const resources = { data: { url: 'http://127.0.0.1:1/data?version=2', type: 'FILE', visibility: 'PUBLIC' } };
  const launch = { command: { kind: 'exec', argv: ['true'] }, resources };
  const master = { managed: true, resource: { memory: 1024, vcores: 1 }, launch };
  const { id } = await cluster.yarn.newApplication();
  await expect(cluster.yarn.submit({ id, name: 'query', queue: 'default', master })).rejects.toThrow('query');
});

test('a client that is killed leaves no staged files', async () => {
  const TMPDIR = tempDir();
  const staged = () => readdirSync(TMPDIR).filter((name) => name.startsWith('yarnlet-staging-'));
  const args = ['run', '--connect', served.confDir, '--file', 'package.json', '--', 'sh', '-c', 'echo up; sleep 600'];
  const client = spawn(process.execPath, ['dist/bin/yarnlet.js', ...args], { env: { ...process.env, TMPDIR } });
  await once(client.stdout, 'data');
  onTestFinished(() => served.cluster.host.kill(served.cluster.applications().at(-1).id, ''));
  expect(staged()).toHaveLength(1);
  client.kill('SIGKILL');
  await eventually(() => expect(staged()).toEqual([]));
});

test('many calls may wait for a ResourceManager at once, with no warning from Node', async () => {
  const warned = vi.spyOn(process, 'emitWarning');
  onTestFinished(() => warned.mockRestore());
  const conf = { [`${KEY}.address`]: await listen((socket) => socket.destroy()) };
  const { yarn } = await connected(conf, { maxWaitMs: 300 });
  await Promise.all(Array.from({ length: 20 }, () => expect(yarn.nodes()).rejects.toThrow(UnreachableError)));
  expect(warned).not.toHaveBeenCalled();
});

test('many masters may run at once, with no warning from Node', async () => {
  const warned = vi.spyOn(process, 'emitWarning');
  onTestFinished(() => warned.mockRestore());
  const roomy = await serveCluster({ nodes: [{ memory: 32_768 }], logDir: tempDir() });
  onTestFinished(roomy.stop);
  const cluster = await connected(roomy.confDir);
  let running = 0;
  async function waitForAll() {
    running++;
    await eventually(() => expect(running).toBe(12));
  }
  await Promise.all(Array.from({ length: 12 }, () => cluster.runMaster(waitForAll)));
  expect(warned).not.toHaveBeenCalled();
});

test('a connection holds nothing of a job that has ended', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const cluster = await connected(served.confDir);
  async function run() {
    const env = { NAME: 'value' };
    await cluster.submit({ command: ['true'], env });
    return new WeakRef(env);
  }
  const env = await run();
  await eventually(() => {
    collect();
    // A failed expectation would itself hold what it was given.
    expect(env.deref() === undefined).toBe(true);
  });
});
