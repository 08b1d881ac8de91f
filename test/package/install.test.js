import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const entryPoints = Object.keys(manifest.exports)
  .filter((path) => !path.endsWith('.json'))
  .map((path) => join('yarnlet', path));
const scratch = mkdtempSync(join(tmpdir(), 'yarnlet-package-'));
const tarball = join(scratch, `yarnlet-${manifest.version}.tgz`);
const INSTALL_MS = 600_000;

const run = (cwd, program, ...args) =>
  promisify(execFile)(program, args, { cwd }).then(
    ({ stdout }) => stdout,
    (failure) => Promise.reject(new Error(`${failure.message}\n${failure.stdout}`)),
  );
const tool = (name, ...args) => run(root, join(root, 'tools/node_modules/.bin', name), ...args);

const tsc = join(root, 'node_modules/.bin/tsc');
const STRICT = '--noEmit --strict --skipLibCheck false --module nodenext --types node --lib es2023,esnext.disposable';
const compile = (project, file) => run(project, tsc, ...STRICT.split(' '), file);

beforeAll(async () => {
  await run(root, 'npm', 'ci', '--prefix', 'tools', '--no-audit', '--no-fund');
  await run(root, 'npm', 'pack', '--pack-destination', scratch);
}, INSTALL_MS);
afterAll(() => rmSync(scratch, { recursive: true }));

test('publint and attw find nothing wrong', async () => {
  await expect(tool('publint', '--strict', tarball)).resolves.toContain('All good');
  await expect(tool('attw', '--profile', 'esm-only', tarball)).resolves.toContain('yarnlet/cache');
});

test('the API reference is what the doc comments say, and every type in it can be imported', async () => {
  const fresh = join(scratch, 'api');
  await run(root, process.execPath, 'tools/api-reference.js', fresh);
  const pages = (directory) =>
    readdirSync(directory, { recursive: true })
      .filter((name) => name.endsWith('.md'))
      .sort()
      .map((name) => [name, readFileSync(join(directory, name), 'utf8')]);
  expect(pages(join(root, 'docs/api')), 'run `npm run docs:api`').toEqual(pages(fresh));
});

describe.each([
  ['the tarball', tarball],
  ['a git URL', `git+${pathToFileURL(root)}`],
])('installed from %s', (_, source) => {
  const project = mkdtempSync(join(scratch, 'project-'));

  beforeAll(async () => {
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
    const others = ['vitest', '@types/node'].map((name) => `${name}@${manifest.devDependencies[name]}`);
    await run(project, 'npm', 'install', '--engine-strict', '--prefer-offline', '--no-audit', source, ...others);
  }, INSTALL_MS);

  test('the bin runs a job on an archive', async () => {
    writeFileSync(join(project, 'note'), 'unpacked');
    await run(project, 'tar', 'czf', 'notes.tgz', 'note');
    const job = [
      'run',
      '--logs',
      'logs',
      '--html',
      'run.html',
      '--archive',
      'notes.tgz#notes',
      '--',
      'cat',
      'notes/note',
    ];
    expect(await run(project, 'node_modules/.bin/yarnlet', ...job)).toBe('unpacked');
  });

  test('every entry point imports', async () => {
    const imports = entryPoints.map((name, index) => `import * as entry${index} from '${name}';`).join('\n');
    const counts = entryPoints.map((_, index) => `Object.keys(entry${index}).length > 0`).join(' && ');
    writeFileSync(join(project, 'imports.js'), `${imports}\nconsole.log(${counts});`);
    expect(await run(project, process.execPath, 'imports.js')).toBe('true\n');
  });

  test.each(entryPoints)('%s compiles alone, with no library left unchecked', async (name) => {
    writeFileSync(join(project, 'alone.ts'), `export * from '${name}';`);
    expect(await compile(project, 'alone.ts')).toBe('');
  });

  test('the type tests compile', async () => {
    cpSync(join(root, 'test/package/types.ts'), join(project, 'types.ts'));
    expect(await compile(project, 'types.ts')).toBe('');
  });

  test('the examples compile and run', async () => {
    for (const part of ['examples', 'docs/architecture.md'])
      cpSync(join(root, part), join(project, part), { recursive: true });
    expect(await run(project, tsc, '-p', 'examples')).toBe('');
    expect(await run(project, process.execPath, 'examples/word-count/run.js')).toContain('SUCCEEDED');
    const report = JSON.parse(
      await run(project, 'node_modules/.bin/vitest', 'run', '--reporter=json', '--testTimeout=120000'),
    );
    const tests = readdirSync(join(root, 'examples'), { recursive: true }).filter((name) => name.endsWith('.test.ts'));
    expect([report.success, report.testResults.length]).toEqual([true, tests.length]);
  });
});
