// The recipes in examples/, run as their users would: with `yarnlet` and `spark-submit` on the PATH.
import { spawn } from 'node:child_process';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { compileJava, finished, python, runJava, sparkHome } from '../peers/index.js';
import { here, yarnlet } from './cluster.js';
import { FAST_SUBMIT_OPTS, sparkEnvironment } from './spark.js';

let options;

beforeAll(async () => {
  const cwd = await mkdtemp(join(tmpdir(), 'yarnlet-recipes-'));
  await symlink(yarnlet, join(cwd, 'yarnlet'));
  const PATH = [cwd, join(sparkHome(), 'bin'), process.env.PATH].join(':');
  options = { cwd, env: { ...sparkEnvironment(), PATH, SPARK_SUBMIT_OPTS: FAST_SUBMIT_OPTS, TMPDIR: cwd } };
});
afterAll(() => rm(options.cwd, { recursive: true }));

test('pytest', async () => {
  const args = ['-B', '-m', 'pytest', '-p', 'no:cacheprovider', here('../../examples/pytest')];
  expect((await finished(spawn(python, args, options))).stdout).toMatch(/= 2 passed in/);
});

test('JUnit', async () => {
  const classes = await compileJava(
    ['Yarnlet', 'YarnletTest'].map((name) => here(`../../examples/junit/${name}.java`)),
  );
  const args = ['execute', '--select-class', 'YarnletTest', '--disable-ansi-colors'];
  const { code, stdout } = await runJava('org.junit.platform.console.ConsoleLauncher', args, {
    ...options,
    classpath: [classes],
  });
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining(' 2 tests successful') });
});
