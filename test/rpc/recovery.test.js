// `yarnlet up --state`, started again.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { RpcClient } from '../../src/hadoop/wire/rpc-client.ts';
import { clientProtocol } from '../../src/hadoop/wire/schema/client-protocol.ts';
import { killRepeatedly } from './crashes.js';
import { APPS, clientOf, serve, until } from './peers.js';
import { firstLine, home, inFreshHome, serving, up } from './up-command.js';

beforeEach(inFreshHome);

const bin = resolve('dist/bin/yarnlet.js');
const yarnlet = (...args) => promisify(execFile)(bin, args, { cwd: home });
const stored = (name) => join(home, 'state/yarnlet-store', name);
const inState = () => serve({ stateDir: join(home, 'state'), logDir: undefined });
const ended = ({ get }, id) => until(() => get(`${APPS}/${id}`).then(({ app }) => app.finishedTime > 0 && app));
const attemptStates = async ({ get }, id) =>
  (await get(`${APPS}/${id}/appattempts`)).appAttempts.appAttempt.map(({ appAttemptState }) => appAttemptState);
const running = ({ get }, id) => until(async () => (await get(`/yarnlet/v1/apps/${id}/containers`)).container.at(-1));

async function end({ child, closed }, signal = 'SIGKILL') {
  child.kill(signal);
  await closed;
}

test('seeded SIGKILLs lose no acknowledged application, change no result and leave no process', async () => {
  const { applications, results } = await killRepeatedly(await realpath(home), [2, 3, 4]);
  expect(Math.min(applications, results)).toBeGreaterThan(0);
});

test('after SIGKILL it has the same addresses, tokens, logs and staged files, and tries again what it may', async () => {
  const state = 'a state, with: odd characters';
  const first = await clientOf(await serving('--state', state, '--nodes', '4', '--node-memory', '1024'));
  const staging = /stagingDir=(\S+)/.exec(first.environment.SPARK_SUBMIT_OPTS)[1];
  await writeFile(new URL(`${staging}/job`), 'staged');
  const done = await first.launch('echo before >$LOG_DIRS/stdout', { 'max-app-attempts': 1 });
  const { state: outcome, diagnostics, startedTime, finishedTime } = await ended(first, done);
  const retried = await first.launch(`cat ${new URL(staging).pathname}/job >$LOG_DIRS/stdout; sleep 600`);
  const spent = await first.launch('sleep 600', { 'max-app-attempts': 1 });
  const nodes = [(await running(first, retried)).nodeName, (await running(first, spent)).nodeName];
  expect(nodes[0]).not.toBe(nodes[1]);
  await end(first);

  // At least one of the two masters was on a node that is no longer there.
  const second = await clientOf(await serving('--state', state));
  expect(second.environment).toEqual(first.environment);
  const early = await RpcClient.connect(clientProtocol, { ...first.endpoint('address'), identity: first.clientToken });
  expect((await early.call('getApplications', {})).reports).toHaveLength(3);
  expect(await ended(second, done)).toMatchObject({ state: outcome, diagnostics, startedTime, finishedTime });
  expect((await ended(second, spent)).state).toBe('FAILED');
  const { containerId } = await running(second, retried);
  expect(containerId).toMatch(/^container_e01_.*_02_000001$/);
  expect((await attemptStates(second, retried))[0]).toBe('FAILED');
  await until(async () => (await second.get(`/ws/v1/cluster/containers/${containerId}/logs/stdout`)) === 'staged');
  expect((await yarnlet('logs', '--state', state, done)).stdout).toContain('before\n');
});

test('Ctrl-C keeps what is unfinished, and a later command neither waits nor answers for it', async () => {
  const first = await clientOf(await serving('--state', 'state'));
  const [kept, spent] = [
    await first.launch('sleep 600', { 'max-app-attempts': 9 }),
    await first.launch('sleep 600', { 'max-app-attempts': 1 }),
  ];
  await running(first, spent);
  const said = text(first.child.stderr);
  await end(first, 'SIGINT');
  expect(await said).toMatch(new RegExp(`${kept}, ${spent}.*next start`));
  expect(await up('--state', 'state', '--', 'true')).toMatchObject({ code: 0 });
  const third = await inState();
  await running(third, kept);
  expect((await ended(third, spent)).state).toBe('FAILED');
});

test('`stop` kills what is unfinished for good, even while the ResourceManager is down', async () => {
  const first = await inState();
  const id = await first.launch('sleep 600');
  await running(first, id);
  first.cluster.faults.stopResourceManager();
  await first.stop();
  expect((await (await inState()).get(`${APPS}/${id}`)).app).toMatchObject({ state: 'KILLED' });
});

test('a stop keeps the logs and history of stored applications, and clears all else that was staged', async () => {
  const first = await inState();
  const [id, forgotten] = [await first.launch('sleep 600'), 'application_1_0001'];
  const job = id.replace('application', 'job');
  const kept = [`aggregated-logs/bob/0001/${id}/node`, `history/bob/${job}_conf.xml`];
  const cleared = [`aggregated-logs/bob/0001/${forgotten}/node`, `bob/.sparkStaging/${id}/jar`, 'other/file'];
  const staged = (path) => stored(`clients/staging/${path}`);
  for (const path of [...kept, ...cleared].map(staged)) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, '');
  }
  await first.stop();
  expect([...kept, ...cleared].filter((path) => existsSync(staged(path)))).toEqual(kept);
});

test('a port that has been taken is replaced, and the others stay', async () => {
  const first = await inState();
  await first.stop();
  const squatter = createServer().listen(first.endpoint('address'));
  onTestFinished(() => squatter.close());
  await once(squatter, 'listening');
  const second = await inState();
  expect(second.endpoint('address')).not.toEqual(first.endpoint('address'));
  expect([second.url, second.endpoint('scheduler.address')]).toEqual([first.url, first.endpoint('scheduler.address')]);
});

test('a torn last write is named once, and loses nothing else', async () => {
  const first = await inState();
  const id = await first.launch('true');
  await first.stop();
  await appendFile(stored('rm-state'), '[["submission/application_1_0001",{"subm');
  const warnings = [];
  for (let starts = 0; starts < 2; starts++) {
    const again = await serve({ stateDir: join(home, 'state'), onWarning: (warning) => warnings.push(warning) });
    expect(again.cluster.applications()).toMatchObject([{ id }]);
    await again.stop();
  }
  expect(warnings).toEqual([expect.stringMatching(/last write to .*rm-state was cut short/)]);
});

test.each(['rm-state', 'servers.json'])('a newer %s is refused, and left as it is', async (name) => {
  await (await inState()).stop();
  await writeFile(stored(name), '{"version":2}\n');
  await expect(inState()).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(/version 2/) });
  expect(await readFile(stored(name), 'utf8')).toBe('{"version":2}\n');
});

test('a disk that is full refuses submissions and a new start, says why, and loses nothing', async () => {
  // No file may grow past 32 or 64 KiB, by the shell's size of a block.
  const limited = (...args) =>
    spawn('/bin/sh', ['-c', 'ulimit -f 64; exec "$@"', 'sh', bin, 'up', '--state', 'state', ...args], { cwd: home });
  const child = limited('--json');
  const [closed, said] = [once(child, 'close'), text(child.stderr)];
  onTestFinished(() => child.kill('SIGKILL'));
  const first = await clientOf(JSON.parse(await firstLine(child.stdout)));
  const before = await first.launch('sleep 600');
  const large = { 'am-container-spec': { commands: { command: `: ${'x'.repeat(70_000)}` } } };
  const { status, body } = await first.rest('POST', APPS, large);
  expect([status, body.RemoteException.message]).toEqual([500, expect.stringMatching(/Cannot write to .*EFBIG/)]);
  const after = await first.launch('sleep 600');
  await end({ child, closed });
  expect(await said).toMatch(/Cannot write to .*rm-state: file too large.*can be written again/s);

  await appendFile(stored('rm-state'), `[["padding","${'x'.repeat(70_000)}"]]\n`);
  const refused = limited('--', 'true');
  expect(await Promise.all([text(refused.stderr), once(refused, 'close')])).toEqual([
    expect.stringMatching(/^yarnlet: Cannot write to [^\n]*EFBIG[^\n]*\n$/),
    [2, null],
  ]);
  const known = (await inState()).cluster.applications().map(({ id }) => id);
  expect(known).toEqual(expect.arrayContaining([before, after]));
});

test('logs whose application the store never knew can be read by id', async () => {
  const [id, container] = ['application_1_0001', 'container_1_0001_01_000001'];
  await mkdir(join(home, 'state/logs', id, container), { recursive: true });
  await writeFile(join(home, 'state/logs', id, container, 'stdout'), 'early\n');
  const { rest } = await inState();
  expect((await yarnlet('logs', '--state', 'state', id)).stdout).toBe(`==> ${container}/stdout <==\nearly\n`);
  await expect(yarnlet('logs', '--state', 'state', `${container}2`)).rejects.toMatchObject({ code: 2 });
  expect((await rest('GET', `/yarnlet/v1/apps/..%2Flogs%2F${id}/logs`)).status).toBeGreaterThanOrEqual(400);
});
