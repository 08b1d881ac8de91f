// The MiniYARNCluster of java/, under its own tests, under one class of each suite, and as Maven's users get it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { compileJava, FAST_JVM, finished, startJava } from '../peers/index.js';
import { here, until, yarnlet } from '../up/cluster.js';
import { compileDropIn } from './drop-in.js';
import { installSuites } from './jvm.js';
import { runClass } from './run-class.js';
import { SUITES } from './suites.js';
import { lostTests, passed } from './summary.js';

let installed;
let dropIn;
let ownTests;
let directory;
let env;

beforeAll(async () => {
  [installed, dropIn, ownTests] = await Promise.all([
    installSuites(),
    compileDropIn(),
    compileJava([here('../suites/DropInTest.java')]),
  ]);
  directory = await mkdtemp(join(tmpdir(), 'yarnlet-drop-in-'));
  env = { ...process.env, YARNLET_BIN: yarnlet };
});
afterAll(() => rm(directory, { recursive: true }));

test.each(['DropInTest', ...Object.values(SUITES).map(({ quick }) => quick)])('%s', async (name) => {
  const log = join(directory, 'log');
  const result = await runClass(installed, name, { dropIn: [dropIn, ownTests], log, patience: 5 });
  const story = `${JSON.stringify(result, undefined, 2)}\n${(await readFile(log, 'utf8')).slice(-8000)}`;
  expect(lostTests({ name, yarnlet: result }), story).toEqual([]);
  expect(passed(result), story).not.toEqual([]);
});

test('a JVM that is killed leaves nothing running', async () => {
  const pidFile = join(directory, 'pid');
  const jvm = startJava('DropInTest', [pidFile], {
    classpath: [dropIn, ownTests],
    cwd: directory,
    env,
    stdio: 'ignore',
  });
  const container = await until(() => readFile(pidFile, 'utf8').then(Number, () => 0)).finally(() =>
    jvm.kill('SIGKILL'),
  );
  await once(jvm, 'exit');
  const isLeft = (line) =>
    !/^\s*\d+ +Z/.test(line) && (Number.parseInt(line, 10) === container || line.includes(directory));
  await until(
    () =>
      !execFileSync('ps', ['-Aww', '-o', 'pid=,stat=,args='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
        .split('\n')
        .some(isLeft),
  );
});

test("the manual's switch for Maven puts a test on yarnlet", async () => {
  const [, snippet] = /```xml\n(.*?)```/s.exec(await readFile(here('../../docs/minicluster.md'), 'utf8'));
  const example = here('../../examples/minicluster');
  const squeezed = (text) => text.replace(/\s+/g, '');
  expect(squeezed(await readFile(join(example, 'pom.xml'), 'utf8'))).toContain(squeezed(snippet));

  const flags = FAST_JVM.join(' ');
  for (const [source, goal] of [
    [here('../../java'), 'install'],
    [example, 'test'],
  ]) {
    const cwd = join(directory, goal);
    await cp(source, cwd, { recursive: true, filter: (path) => path !== join(source, 'target') });
    const args = ['--batch-mode', '--quiet', `-DargLine=${flags}`, goal];
    const { code, stdout } = await finished(spawn('mvn', args, { cwd, env: { ...env, MAVEN_OPTS: flags } }));
    expect(code, stdout).toBe(0);
  }
  const files = await readdir(join(directory, 'test/target/example'), { recursive: true });
  expect(files).toContainEqual(expect.stringMatching(/yarnlet\.log$/));
});
