// What a cluster that runs for long must not pile up.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tracker } from '../../src/actors/node-manager/tracker.ts';
import { ledgerState } from '../../src/actors/runtime/ledger.ts';
import { RunningActor } from '../../src/machines/running-actor.ts';
import { tempDir } from '../host/support.js';
import { event, file } from '../machines/fixtures.js';
import { testCluster } from './support.js';

const EARLIER = Array.from({ length: 1000 }, (_, index) => `application_1_${9500 + index}`);

function withEarlierLogs(logRoot) {
  for (const name of [...EARLIER, 'notes']) mkdirSync(`${logRoot}/${name}`, { recursive: true });
  writeFileSync(`${logRoot}/${EARLIER[0]}/stdout`, 'old');
  return logRoot;
}

test('a state directory keeps the logs of the last 1,000 applications, whichever run they were in', async () => {
  const stateDir = tempDir();
  const logRoot = withEarlierLogs(`${stateDir}/logs`);
  const cluster = await testCluster({ stateDir, logDir: undefined });
  const first = await cluster.submit({ command: ['true'] });
  const second = await cluster.submit({ command: ['true'] });
  await cluster.stop();
  expect(new Set(readdirSync(logRoot))).toEqual(new Set([...EARLIER.slice(2), first.id, second.id, 'notes']));
});

test('nothing is removed from a log directory that the user named', async () => {
  const logDir = withEarlierLogs(tempDir());
  const cluster = await testCluster({ logDir });
  await cluster.submit({ command: ['true'] });
  await cluster.stop();
  expect(existsSync(`${logDir}/${EARLIER[0]}/stdout`)).toBe(true);
});

test("a node's cache holds 10,000 files at most, however small they are", () => {
  const input = { nodeId: 'node1', targetBytes: 100 };
  const actor = new RunningActor('nm/node1/tracker', 'tracker', tracker(), { input });
  const files = Array.from({ length: 10_002 }, (_, index) => file(`${index}`));
  for (const resource of files) actor.step('host', event('RECOVERED', { resource, copy: { path: '/', size: 0 } }), 0);
  expect([...ledgerState(actor.snapshot).cache.entries.keys()]).toEqual(files.slice(2).map(({ key }) => key));
});

test("among the temporary files, the last 1,000 runs' logs are kept, and those of any run under way", async () => {
  const temporary = tempDir();
  vi.stubEnv('TMPDIR', temporary);
  onTestFinished(() => vi.unstubAllEnvs());
  const NO_PROCESS = 2 ** 30;
  const runs = Array.from(
    { length: 1002 },
    (_, index) => `yarnlet-logs-${1e12 + index}-${index === 1 ? process.pid : NO_PROCESS}-abcdef`,
  );
  for (const name of runs) mkdirSync(`${temporary}/${name}`);
  const cluster = await testCluster({ logDir: undefined });
  await cluster.submit({ command: ['true'] });
  await cluster.stop();
  const left = readdirSync(temporary).filter((name) => name.startsWith('yarnlet-logs-'));
  expect(left.sort()).toEqual([runs[1], ...runs.slice(3), basename(cluster.logRoot)]);
});
