// `yarnlet gen-tests` as a user runs it: the files that it writes go to a project of their own, and vitest runs them.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Literals } from '../../src/explorer/models/literals.ts';
import { ownResource } from './own-resource.js';

const project = realpathSync(mkdtempSync(join(tmpdir(), 'yarnlet-gen-tests-')));
mkdirSync(join(project, 'node_modules'));
symlinkSync(resolve('.'), join(project, 'node_modules/yarnlet'));
symlinkSync(resolve('node_modules/vitest'), join(project, 'node_modules/vitest'));
const write = (name, text) => writeFileSync(join(project, name), text);
write('package.json', '{ "type": "module" }');
// As for any installed package. Vitest would transform one that is linked.
write('vitest.config.js', 'export default { test: { server: { deps: { external: [/\\/dist\\//] } } } };');
afterAll(() => rmSync(project, { recursive: true }));

const node = (...args) =>
  new Promise((done) => {
    execFile(process.execPath, args, { cwd: project, maxBuffer: 2 ** 26 }, (failure, stdout, stderr) =>
      done({ code: failure?.code ?? 0, stdout, stderr }),
    );
  });
const genTests = (...args) => node(resolve('dist/bin/yarnlet.js'), 'gen-tests', ...args);

const OWN_SCENARIO = `
import { clusterScenario, submitJob } from 'yarnlet/testing';
export const scenario = clusterScenario({
  name: "it's mine",
  description: 'One job.\\nthrow new Error("A description is text.");',
  nodes: [1],
  setup: [submitJob({}, { managed: false })],
});`;

const OWN_RESOURCE = ownResource.toString();

test('the vitest files pass as they stand and on another implementation, and fail on a faulty one', async () => {
  write('scenario.js', OWN_SCENARIO);
  const sources = {};
  for (const target of ['localized-resource', 'rm-node', 'yarn-547', 'scenario.js']) {
    sources[target] = (await genTests(target)).stdout;
    write(`${target}.test.js`, sources[target]);
  }
  const adapted = (target, adapter) => sources[target].replace(/(?<=const createAdapter = ).*/, () => `${adapter};`);
  const standalone = (adapter) => adapted('localized-resource', adapter).replace(/import .*'yarnlet\/testing';/, '');
  write('own.test.js', standalone(OWN_RESOURCE));
  write('own-forgetful.test.js', standalone(`() => (${OWN_RESOURCE})({ bug: 'a request on disk is not recorded' })`));
  write('own-without-context.test.js', standalone(`() => (${OWN_RESOURCE})({ givesContext: false })`));
  write('fault.test.js', adapted('rm-node', "() => yarnletAdapter('rm-node', { fault: 'YARN-4862' })"));

  const flags = [
    '--maxWorkers=1',
    '--no-isolate',
    '--testTimeout=120000',
    '--reporter=json',
    '--outputFile=report.json',
  ];
  await node('node_modules/vitest/vitest.mjs', 'run', ...flags);
  const { testResults } = JSON.parse(readFileSync(join(project, 'report.json'), 'utf8'));
  const outcomes = testResults.map(({ name, assertionResults }) => [
    basename(name, '.test.js'),
    [...new Set(assertionResults.map(({ status }) => status))].sort().join(' and '),
  ]);
  expect(Object.fromEntries(outcomes)).toEqual({
    'localized-resource': 'passed',
    'rm-node': 'passed',
    'yarn-547': 'passed',
    'scenario.js': 'passed',
    own: 'passed',
    'own-without-context': 'passed',
    'own-forgetful': 'failed and passed',
    fault: 'failed and passed',
  });
});

test('the JSON is the same on every run, and holds the paths of the vitest file', async () => {
  const { stdout, stderr } = await genTests('YARN-547', '--format', 'json');
  expect((await genTests('yarn-547', '--json')).stdout).toBe(stdout);
  const { paths, ...head } = JSON.parse(stdout);
  expect(head).toMatchObject({ version: 1, target: 'yarn-547', complete: true });
  expect(stderr).toContain(`${paths.length} tests\n  localized-resource: `);
  const source = (await genTests('yarn-547')).stdout;
  expect(source.match(/(?<=^test\(').*(?=', async)/gm)).toEqual(paths.map(({ name }) => name));
  expect(source.match(/await step\(/g)).toHaveLength(paths.flatMap(({ steps }) => steps).length);
});

test('a suite that may miss something says so', async () => {
  const { stdout, stderr } = await genTests('yarn-547', '--max-states', '5');
  for (const text of [stdout, stderr]) expect(text).toContain('too large to cover in full');
});

test.each([
  [['containers'], 'There is no machine or scenario containers. There are: localized-resource, container,'],
  [['missing.js'], 'missing.js: there is no such file.'],
  [['container', '--format', 'junit'], 'Allowed choices are vitest, json.'],
])('%j is refused', async (args, message) => {
  expect(await genTests(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('any data is written as JavaScript that gives the same data back', () => {
  const awkward = JSON.parse(`{ "__proto__": { "type": "1 '\\\\' \\"; ${'x'.repeat(60)}" }, "a-b": [] }`);
  const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
    const data = [awkward, value, { value, awkward }];
    const literals = new Literals([data]);
    const source = literals.write(data, 'data', '');
    const result = new Function(`${literals.declarations.join('\n')}\nreturn ${source};`)();
    expect(JSON.stringify(result)).toBe(JSON.stringify(data));
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});
