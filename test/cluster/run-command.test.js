import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { buffer, text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { eventually, isAlive, serve, tempDir } from '../host/support.js';
import { sh } from './support.js';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** Runs Node with a temporary directory of its own, so that what it leaves there can be seen. */
function node(args, cwd = tempDir()) {
  const temp = tempDir();
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, TMPDIR: temp } });
  const ended = Promise.all([once(child, 'close'), buffer(child.stdout), text(child.stderr)]).then(
    ([[code], bytes, stderr]) => ({ code, bytes, stdout: bytes.toString(), stderr, left: readdirSync(temp) }),
  );
  return Object.assign(ended, { child });
}

const run = (args, cwd) => node([`${root}dist/bin/yarnlet.js`, 'run', ...args], cwd);

test('arguments reach the process byte for byte', async () => {
  const words = ['$HOME', '"a b"', "it's", '<LOG_DIR>', '{{PWD}}', '`id`', '', '\n', '*', '--json', '-n', 'ü\\'];
  const { code, stdout } = await run(['--', 'printf', '%s\\0', ...words]);
  expect([code, stdout.split('\0').slice(0, -1)]).toEqual([0, words]);
});

test("one container's output passes untouched, and the table goes to stderr", async () => {
  const cwd = tempDir();
  const bytes = Buffer.from(Array.from({ length: 3_000_000 }, (_, n) => (n * 7919) % 256));
  writeFileSync(`${cwd}/in`, bytes);
  const result = await run(['--file', 'in#data', '--', 'cat', 'data'], cwd);
  expect(result.bytes.equals(bytes)).toBe(true);
  expect(result.stderr).toMatch(/TASK +CONTAINER +NODE +EXIT\n0 +container_\S+ +node1 +0\nLogs: .*\n.* SUCCEEDED\n$/);
  expect(result.left).toEqual([expect.stringMatching(/^yarnlet-logs-/)]);
});

test("several containers' lines are never mixed", async () => {
  const { stdout } = await run(['-n', '3', '--', ...sh('printf a$YARNLET_TASK_INDEX; sleep 0.2; printf "b\\nend"')]);
  expect(stdout.trimEnd().split('\n').sort()).toEqual(['a0b', 'a1b', 'a2b', 'end', 'end', 'end']);
});

test('the script that a command names is brought along, and its other arguments are not', async () => {
  const cwd = tempDir();
  mkdirSync(`${cwd}/bin`);
  writeFileSync(`${cwd}/bin/list.sh`, '#!/bin/sh\nls', { mode: 0o755 });
  writeFileSync(`${cwd}/out.txt`, '');
  expect((await run(['sh', './bin/list.sh', 'out.txt'], cwd)).stdout).toBe('bin\n');
  expect((await run(['bin/list.sh'], cwd)).stdout).toBe('bin\n');
});

test('--json prints one document, and a failed job exits with 1', async () => {
  const { code, stdout } = await run([
    '--json',
    '-n',
    '2',
    '--',
    ...sh('echo out; echo err >&2; exit $YARNLET_TASK_INDEX'),
  ]);
  const { finalStatus, containers } = JSON.parse(stdout);
  expect([code, finalStatus, containers.map(({ exitCode }) => exitCode)]).toEqual([1, 'FAILED', [0, 1]]);
  expect(['stdout', 'stderr'].map((name) => readFileSync(`${containers[1].logDir}/${name}`, 'utf8'))).toEqual([
    'out\n',
    'err\n',
  ]);
});

test("a quiet job that fails shows the end of the failing container's stderr", async () => {
  const { stderr } = await run(['-q', '--', ...sh('seq 100 >&2; exit 1')]);
  expect(stderr).toMatch(/The end of task 0's stderr:\n81\n[\d\n]*\n100\n/);
});

test.each([
  [['--file', 'missing.csv', '--', 'true'], 2, 'missing.csv: no such file'],
  [['--file', 's3a://bucket/key', '--', 'true'], 2, 's3a: sources are not supported'],
  [['--memory', '99999', '--', 'true'], 2, 'No node could ever hold 99999 MB'],
  [['-n', 'many', '--', 'true'], 2, 'whole number'],
  [['--conf', 'nowhere', '--', 'true'], 2, 'nowhere'],
  [[], 2, "missing required argument 'command'"],
  [['-n', '50', '--', 'no-such-program'], 1, 'Cannot run "no-such-program": command not found'],
  [['--archive', 'broken.zip', '--', 'true'], 1, 'broken.zip'],
])('%j exits with %i and one clear message', async (args, expected, message) => {
  const cwd = tempDir();
  writeFileSync(`${cwd}/broken.zip`, 'not a zip');
  const { code, stdout, stderr, left } = await run(args, cwd);
  expect([code, stdout]).toEqual([expected, '']);
  expect(stderr.split('\n').filter((line) => line.includes(message))).toHaveLength(1);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(left.filter((name) => !name.startsWith('yarnlet-logs-'))).toEqual([]);
});

test('Ctrl-C stops every container, and a download that hangs', async () => {
  const pids = tempDir();
  const { origin, requests } = await serve(() => {});
  const jobs = [
    run(['-n', '3', '--', ...sh(': > "$1/$$"; exec sleep 600', pids)]),
    run(['--file', `${origin}/x`, 'true']),
  ];
  await eventually(() => expect([readdirSync(pids).length, requests.length]).toEqual([3, 1]));
  for (const { child } of jobs) child.kill('SIGINT');
  for (const { code, stderr, left } of await Promise.all(jobs)) {
    expect([code, stderr]).toEqual([1, expect.stringContaining('KILLED')]);
    expect(left.filter((name) => !name.startsWith('yarnlet-logs-'))).toEqual([]);
  }
  expect(readdirSync(pids).filter(isAlive)).toEqual([]);
});

test('a job that waits says why', async () => {
  const job = run(['-n', '2', '--memory', '8192', '--', 'sleep', '600']);
  let told = '';
  job.child.stderr.on('data', (chunk) => {
    told += chunk;
  });
  await eventually(() => expect(told).toMatch(/yarnlet: waiting: .*8192 MB/));
  job.child.kill('SIGTERM');
  await job;
});

test('clusters share nothing, and a stopped one leaves nothing to keep the process alive', async () => {
  const program = `
    import { createCluster } from 'yarnlet';
    const clusters = await Promise.all([1, 2, 3].map((nodes) => createCluster({ nodes })));
    const jobs = clusters.map((cluster) => cluster.submit({ command: ['sleep', '600'] }));
    await Promise.all(jobs.map((job) => new Promise((started) => job.tasks$.subscribe(started))));
    await clusters[0].stop();
    console.log(clusters[2].applications().map(({ state }) => state).join(), (await jobs[0]).finalStatus);
    await Promise.all(clusters.map((cluster) => cluster.stop()));`;
  expect(await node(['--input-type=module', '-e', program], root)).toMatchObject({
    code: 0,
    stdout: 'RUNNING KILLED\n',
  });
});

test('the first example counts words, and says where its logs are', async () => {
  const { code, stdout } = await node([`${root}examples/word-count/run.js`]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/\d+ {2}scheduler/);
  expect(readdirSync(/Logs: (.*)/.exec(stdout)[1])).toHaveLength(4);
});
