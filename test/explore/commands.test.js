import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';

const directory = mkdtempSync(join(tmpdir(), 'yarnlet-explore-'));
afterAll(() => rmSync(directory, { recursive: true }));

const yarnlet = (...args) => spawnSync(process.execPath, ['dist/bin/yarnlet.js', ...args], { encoding: 'utf8' });

function moduleWith(name, source) {
  writeFileSync(join(directory, name), source);
  return join(directory, name);
}

test.each([539, 5767, 9432, 4862, 5290, 779])('yarn-%i passes, and fails with its fault', (number) => {
  const fixed = yarnlet('explore', `yarn-${number}`, '--json');
  expect([fixed.status, JSON.parse(fixed.stdout)]).toMatchObject([0, { complete: true, violation: null }]);
  const broken = yarnlet('explore', `yarn-${number}`, '--fault', `yarn-${number}`, '--json');
  expect([broken.status, JSON.parse(broken.stdout)]).toMatchObject([
    1,
    { fault: `YARN-${number}`, verdict: 'violated' },
  ]);
});

test('a violation is told as a story, and written as a page with the fixed run', () => {
  const page = join(directory, '539.html');
  const { status, stdout } = yarnlet('explore', 'yarn-539', '--fault', 'YARN-539', '--html', page);
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /BROKEN: no-dead-cache-entries.*asks node1's cache for job.jar.*Download 1 fails.*keeps an entry/s,
  );
  const [, packed] = /id="data"[^>]*>([^<]+)/.exec(readFileSync(page, 'utf8'));
  const [broken, fixed] = JSON.parse(gunzipSync(Buffer.from(packed, 'base64'))).update.runs;
  expect(broken.notes.at(-1)).toMatchObject({ level: 'violation', title: 'no-dead-cache-entries' });
  expect(new Set(fixed.notes.map(({ level }) => level))).toEqual(new Set(['remark']));
});

test('a search that is cut short exits 1', () => {
  const { status, stdout } = yarnlet('explore', 'yarn-539', '--max-states', '50');
  expect([status, stdout]).toEqual([1, expect.stringContaining('INCOMPLETE')]);
});

test('bugs lists the bugs, and sets one run beside the other', () => {
  expect(JSON.parse(yarnlet('bugs', '--json').stdout).bugs).toHaveLength(21);
  const { status, stdout } = yarnlet('bugs', '5767');
  expect(status).toBe(0);
  expect(stdout).toMatch(/The runs part at step \d+.*\nBROKEN +│ FIXED/);
  expect(stdout).toMatch(/\(public-1.jar\) is dropped +│ +cache entry 1 \(private.csv\) is dropped/);
});

test("a user's module is explored", () => {
  const { status, stdout } = yarnlet('explore', 'examples/own-system/first-draft.js');
  expect([status, stdout]).toEqual([
    1,
    expect.stringContaining('The AM has no answer to CONTAINERS_COMPLETED in STARTING'),
  ]);
});

const LIBRARY = pathToFileURL('dist/api/').href;

const deafLauncher = moduleWith(
  'deaf.mjs',
  `import { launcher } from '${LIBRARY}machines.js';
   import { alterService } from '${LIBRARY}testing.js';
   export default { logic: { launcher: alterService(launcher, () => ({ on: { LAUNCH_CONTAINER() {} } })) } };`,
);

test("a user's fault is explored", () => {
  const { status, stdout } = yarnlet('explore', 'yarn-906', '--fault', deafLauncher);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^yarn-906 with deaf.mjs.*BROKEN/s)]);
});

test('what --random finds runs as it is printed, even where yarnlet is not installed', () => {
  const { status, stdout } = yarnlet('explore', '--random', '--seed', '20', '--fault', deafLauncher);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/BROKEN: [\w-]+\..*Found in scenario \d+ of --seed 20/s)]);
  const found = moduleWith('found.mjs', stdout.slice(stdout.indexOf('// Found by')));
  const again = yarnlet('explore', found, '--fault', deafLauncher);
  expect([again.status, again.stdout]).toEqual([1, expect.stringContaining(/BROKEN: [\w-]+\./.exec(stdout)[0])]);
});

test('--random says what it never reached', () => {
  const { status, stdout } = yarnlet('explore', '--random', '--seed', '2', '--max-seconds', '1');
  expect([status, stdout]).toEqual([0, expect.stringMatching(/SAMPLED: .*transitions never reached:\n +[\w-]+: /s)]);
});

test.each([
  [['explore'], /Name a scenario/],
  [['explore', 'yarn-906', '--random'], /name none/],
  [['explore', '--random', '--walks', '3'], /--walks is for one scenario/],
  [['explore', '--random', '--save', moduleWith('mine.mjs', 'export {};')], /not the output of an earlier --save/],
  [['explore', 'yarn-906', '--fault', 'absent.js'], /absent.js: there is no such file/],
  [['explore', 'yarn-906', '--fault', moduleWith('none.mjs', '')], /none.mjs: it must export a fault/],
  [['explore', 'yarn-906', '--fault', moduleWith('idle.mjs', 'export default {}')], /it needs "logic" or "route"/],
  [['explore', 'yarn-1'], /no scenario yarn-1. There are: yarn-539/],
  [['explore', 'yarn-539', '--fault', 'YARN-1'], /no fault YARN-1/],
  [['explore', 'yarn-539', '--seed', '1'], /--seed needs --walks/],
  [['explore', 'absent.js'], /no such file/],
  [['explore', moduleWith('empty.mjs', '')], /must export a scenario/],
  [['explore', moduleWith('throws.mjs', 'throw new Error("oops")')], /throws.mjs: oops/],
  [['explore', moduleWith('bare.mjs', 'export default { name: "bare" }')], /bare cannot be explored: it needs/],
  [['bugs', 'YARN-1'], /no fault YARN-1/],
])('%j exits 2 with one line', (args, message) => {
  const { status, stdout, stderr } = yarnlet(...args);
  expect([status, stdout, stderr.trim().split('\n')]).toEqual([2, '', [expect.stringMatching(message)]]);
});

test('a narrowed search names what it left out, in the terminal, in JSON and on its page', () => {
  const page = join(directory, 'narrowed.html');
  const narrowed = moduleWith(
    'narrowed.mjs',
    `import { scenarios, withinDaemon } from '${pathToFileURL('dist/api/testing.js')}';
    export default { ...scenarios['cluster-lost-heartbeat'], prompt: withinDaemon, budgets: {} };`,
  );
  const { status, stdout } = yarnlet('explore', narrowed, '--html', page);
  const verdict = /NARROWED: .*one order only: .*APP_COMPLETED.*never fired.*AM_SILENT/s;
  expect([status, stdout]).toEqual([0, expect.stringMatching(verdict)]);
  const [, packed] = /id="data"[^>]*>([^<]+)/.exec(readFileSync(page, 'utf8'));
  expect(JSON.parse(gunzipSync(Buffer.from(packed, 'base64'))).update.description).toMatch(verdict);
  expect(JSON.parse(yarnlet('explore', narrowed, '--json').stdout).verdict).toBe('narrowed');
});
