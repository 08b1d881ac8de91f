import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { replay } from '../../dist/api/index.js';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { WebHdfs } from '../../dist/client/rpc/web-hdfs.js';
import { parseTransition } from '../../dist/hadoop/logs/transitions.js';
import { machines as charts } from '../../dist/viewer/machines.js';
import { expectAccessible } from '../../test/browser/accessibility.js';
import { openTab, textOf, useBrowser } from '../../test/browser/pages.js';
import {
  connected,
  connectedClusterContract,
  EXAMPLE_OUTPUT,
  example,
  MIXED_QUEUES,
  yarnlet,
} from '../../test/client/contract.js';
import { filesAndInputContract, likeAShellContract } from '../../test/client/like-a-shell.js';
import { sh, stdoutOf } from '../../test/cluster/support.js';
import { eventually, tempDir } from '../../test/host/support.js';
import { startRealCluster } from './real-cluster.js';

const { openFile } = useBrowser();

let hadoop;
let onHdfs;

beforeAll(async () => {
  hadoop = await startRealCluster({ queues: MIXED_QUEUES });
  onHdfs = hadoop.confDir();
});
afterAll(() => hadoop?.stop());

describe('on real Hadoop with HDFS', () => connectedClusterContract(() => onHdfs));

describe('like a shell, with HDFS', () => likeAShellContract(() => onHdfs));

describe('like a shell, with a shared disk', () =>
  filesAndInputContract(() => hadoop.confDir({ 'fs.defaultFS': 'file:///' })));

test('nothing staged is left on HDFS', async () => {
  const settings = await readSettings(onHdfs);
  expect(await new WebHdfs(settings).list(`/user/${settings.user}/.yarnlet-staging`)).toEqual([]);
});

test('a file on HDFS passes through, and stays', async () => {
  const hdfs = new WebHdfs(await readSettings(onHdfs));
  const file = `${tempDir()}/data`;
  writeFileSync(file, 'on hdfs');
  await hdfs.upload(file, '/data/some file');
  const cluster = await connected(onHdfs);
  const { containers } = await cluster.submit({ command: ['cat', 'some file'], files: ['hdfs:///data/some%20file'] });
  expect(stdoutOf(containers[0])).toBe('on hdfs');
  const listing = await cluster.submit({ command: ['find', '.', '-type', 'f'], files: ['hdfs:///data'] });
  expect(stdoutOf(listing.containers[0])).toBe('./data/some file\n');
  expect(await hdfs.modifiedAt('/data/some file')).toBeGreaterThan(0);
  await expect(cluster.submit({ command: ['true'], files: ['hdfs:///data/none'] })).rejects.toThrow('/data/none');
});

test('the example runs with a shared disk as the filesystem', async () => {
  expect(await example(hadoop.confDir({ 'fs.defaultFS': 'file:///' }))).toEqual(EXAMPLE_OUTPUT);
});

test('on its own node, with two log-dirs, the client finds each output', async () => {
  const cluster = await connected(hadoop.confDir({ 'yarn.nodemanager.log-dirs': hadoop.logDirs.join() }));
  const { containers } = await cluster.submit({ command: sh('echo $YARNLET_TASK_INDEX'), count: 8 });
  expect(containers.map(stdoutOf).join('')).toBe('0\n1\n2\n3\n4\n5\n6\n7\n');
});

// Before the failover, because we recover what had ended with no actor, and so by no edge.
test('each step that Hadoop logged is an edge of our chart, apart from its stops in states that we lack', () => {
  const lines = hadoop.logFiles.flatMap((file) =>
    readFileSync(file, 'utf8')
      .split('\n')
      .map((line) => [file, line]),
  );
  const lastShared = new Map();
  const steps = new Set();
  for (const [file, line] of lines) {
    const { machine, id, from, to } = parseTransition(line, { file }) ?? {};
    const { states } = charts.get(machine) ?? {};
    if (!states) continue;
    const entity = `${file} ${machine} ${id}`;
    if (from in states) lastShared.set(entity, from);
    if (to in states && to !== lastShared.get(entity)) steps.add(`${machine}: ${lastShared.get(entity)} to ${to}`);
  }
  const edges = [...charts].flatMap(([machine, { root, states }]) =>
    Object.values(states).flatMap((state) =>
      [...state.transitions.values(), ...root.transitions.values()]
        .flat()
        .map(({ target }) => `${machine}: ${state.key} to ${target?.[0].key}`),
    ),
  );
  expect(steps.size).toBeGreaterThan(30);
  expect([...steps].filter((step) => !edges.includes(step))).toEqual([]);
});

test('a job carries on through a failover, with tasks both running and waiting', async () => {
  const [marks, gate] = [tempDir(), `${tempDir()}/open`];
  const script = ': > "$1/$YARNLET_TASK_INDEX"; until [ -e "$2" ]; do sleep 0.1; done; echo $YARNLET_TASK_INDEX';
  const job = (await connected(onHdfs)).submit({ command: sh(script, marks, gate), count: 4, memory: 4096 });
  await eventually(() => expect(readdirSync(marks)).toHaveLength(2));
  await hadoop.failOver();
  writeFileSync(gate, '');
  const { finalStatus, containers } = await job;
  expect([finalStatus, containers.map(stdoutOf).join('')]).toEqual(['SUCCEEDED', '0\n1\n2\n3\n']);
  // The second ResourceManager's containers carry its epoch.
  expect(containers.at(-1).id).toMatch(/^container_e01_/);
});

test('after the failover, a number that both ResourceManagers gave kills nothing', async () => {
  await (await connected(onHdfs)).submit({ command: ['true'] });
  const { code, stderr } = await yarnlet('kill', '--connect', onHdfs, '1');
  expect([code, stderr.match(/application_\d+_0001/g)]).toEqual([2, [expect.any(String), expect.any(String)]]);
});

/** Hadoop is still writing them. Each gets the same name in a directory of its own, as when they are gathered by hand. */
function copyLogs() {
  const dir = tempDir();
  return hadoop.logFiles.map((file, index) => {
    const copy = `${dir}/${['rm', 'nodeA', 'nodeB'][index]}/hadoop.log`;
    mkdirSync(dirname(copy));
    writeFileSync(copy, readFileSync(file, 'utf8').replace(/[^\n]*$/, ''));
    return copy;
  });
}

test("replay takes every transition in Hadoop's logs of all the above, and finds only what Hadoop complained of", async () => {
  const copies = copyLogs();
  const lines = (pattern) => copies.flatMap((file) => readFileSync(file, 'utf8').match(pattern) ?? []);
  const { transitions, findings, machines } = await replay(copies);
  expect(transitions).toBe(lines(/(transitioned|State change) from [A-Z_]+ to [A-Z_]+/gi).length);
  // Usually there is none, but a quick container can end before its localizer does, and then be told that it failed.
  expect(findings.map(({ text }) => text).sort()).toEqual(lines(/.*Exception: Invalid event: .*/g).sort());
  expect(Object.values(machines).filter((machine) => machine.transitions > 0)).toHaveLength(7);
});

test("a failover's log has no state that our charts lack", () => {
  const lines = readFileSync(hadoop.logFiles[0], 'utf8').split('\n');
  const steps = lines.flatMap((line) => parseTransition(line, {}) ?? []);
  const recovered = steps.filter(({ event }) => event === 'RECOVER').map(({ machine }) => machine);
  expect(new Set(recovered)).toEqual(new Set(['app', 'app-attempt']));
  const lacking = steps.flatMap(({ machine, from, to }) =>
    [from, to]
      .filter((state) => !Object.hasOwn(charts.get(machine).states, state))
      .map((state) => `${machine} ${state}`),
  );
  expect(lacking).toEqual([]);
});

test('the page of those logs, after a failed launch and an invalid event, opens on them and keeps the rest apart', async () => {
  await hadoop.causeMishaps();
  const [logs, file] = [copyLogs(), `${tempDir()}/replay.html`];
  expect((await yarnlet('replay', ...logs, '--html', file)).code).toBe(1);
  const lines = readFileSync(logs[0], 'utf8').split('\n');
  const quoted = (words) => {
    const index = lines.findIndex((line) => line.includes(words));
    return `rm/hadoop.log:${index + 1} ${lines[index]}`;
  };

  const page = await openFile(file, 1280);
  const { findings } = await replay(logs);
  for (const { line, text } of findings.slice(0, -2)) {
    await textOf(page.locator('.present')).toContain(`hadoop.log:${line} ${text}`);
    await page.keyboard.press('n');
  }
  await textOf(page.locator('.present')).toContain(quoted('Error launching appattempt'));
  await textOf(page.locator('.actor h2')).toMatch(/^attempt \d+\.1 \(start 2\) ALLOCATED/);
  await page.keyboard.press('n');
  await textOf(page.locator('.present')).toContain(quoted('Invalid event: ATTEMPT_REGISTERED at FAILED'));
  await textOf(page.locator('.actor h2')).toMatch(/^app \d+ \(start 2\) FAILED/);
  await textOf(page.locator('.step')).toContain('inferred');

  const filter = page.getByLabel('Filter');
  await filter.fill('app 1, ResourceManager');
  await textOf(page.getByRole('navigation')).toMatch(/app 1 \(start 1\).* app 1 \(start 2\)/);
  for (const [node, other] of [
    ['nodeA', 'nodeB'],
    ['nodeB', 'nodeA'],
  ]) {
    await filter.fill(`${node}/hadoop.log`);
    await page.keyboard.press('Enter');
    await page.keyboard.press('Home');
    await textOf(page.getByRole('navigation')).toContain(`NodeManagers ▾ ${node}/hadoop.log`);
    await textOf(page.locator('.panes')).not.toContain(other);
  }
  await filter.fill('');
  await openTab(page, 'Report');
  await page.getByRole('heading', { name: 'Slowest starts' }).waitFor();
  await expectAccessible(page);
});
