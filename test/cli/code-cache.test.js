import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempDir } from '../host/support.js';

/** The real launcher, with a `run` that prints a word and exits with its argument. */
function installed() {
  const root = tempDir();
  cpSync('dist/bin', `${root}/bin`, { recursive: true });
  cpSync('dist/bundles/status.cjs', `${root}/bundles/status.cjs`);
  const build = (word) =>
    writeFileSync(
      `${root}/bundles/run.cjs`,
      `// ${word}\n(function () { console.log('${word}'); process.exitCode = Number(process.argv[3]); })`,
    );
  const yarnlet = (...args) => spawnSync(process.execPath, [`${root}/bin/yarnlet.js`, ...args], { encoding: 'utf8' });
  const caches = () =>
    readdirSync(`${root}/bundles`)
      .filter((name) => !name.endsWith('.cjs'))
      .map((name) => `${root}/bundles/${name}`);
  build('one');
  return { build, yarnlet, caches };
}

test('the first run that succeeds keeps its code, and later ones leave that as it is', () => {
  const { yarnlet, caches } = installed();
  expect([yarnlet('run', '3').status, caches()]).toEqual([3, []]);
  const help = yarnlet('status', '--help').stdout;
  const before = caches().map((path) => statSync(path).ino);
  expect([help, before.length]).toEqual([expect.stringContaining('Usage: yarnlet status'), 1]);
  expect(yarnlet('status', '--help').stdout).toBe(help);
  expect(caches().map((path) => statSync(path).ino)).toEqual(before);
});

test('another build of the same length does not run the old code', () => {
  const { build, yarnlet } = installed();
  expect(yarnlet('run', '0').stdout).toBe('one\n');
  build('two');
  expect(yarnlet('run', '0').stdout).toBe('two\n');
});

test.each([0, 0.5])('a cache cut to %d of its length is made again', (part) => {
  const { yarnlet, caches } = installed();
  yarnlet('run', '0');
  const [path] = caches();
  const { length } = readFileSync(path);
  truncateSync(path, Math.floor(length * part));
  expect(yarnlet('run', '0')).toMatchObject({ status: 0, stdout: 'one\n', stderr: '' });
  expect(readFileSync(path).length).toBe(length);
});
