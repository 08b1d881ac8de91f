import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { openCache } from '../../src/api/cache.ts';
import { copiesIn, eventually, isAlive, openHost, serve, tempDir } from './support.js';

const VICTIM = fileURLToPath(new URL('victim.js', import.meta.url));

/** A cluster in another process, caught in the middle of starting its containers. */
async function busyCluster(options) {
  const pidFile = join(tempDir(), 'pids');
  const args = [VICTIM, JSON.stringify({ pidFile, logDir: tempDir(), ...options })];
  const victim = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => victim.kill('SIGKILL'));
  const scratch = String(await once(victim.stdout, 'data')).trim();
  const pids = () => readFileSync(pidFile, 'utf8').trim().split('\n');
  await eventually(() => expect(pids().length).toBeGreaterThan(3));
  const kill = () => victim.kill('SIGKILL') && once(victim, 'exit');
  return { pid: victim.pid, scratch, kill, survivors: () => pids().filter(isAlive) };
}

test('SIGKILL leaves no container and no scratch directory', async () => {
  const { scratch, kill, survivors } = await busyCluster({});
  expect(existsSync(scratch)).toBe(true);
  await kill();
  await eventually(() => expect([existsSync(scratch), survivors()]).toEqual([false, []]));
});

test.each(['state', 'my state'])('if its reaper dies too, the next owner of "%s" clears up', async (name) => {
  const stateDir = join(tempDir(), name);
  const { pid, scratch, kill, survivors } = await busyCluster({ stateDir });
  await expect(openHost({ stateDir })).rejects.toThrow(`locked by process ${pid}`);
  const rows = execFileSync('ps', ['axww', '-o', 'pid=', '-o', 'ppid=', '-o', 'command='], { encoding: 'utf8' });
  const reaper = new RegExp(`^\\s*(\\d+)\\s+${pid} /bin/sh -c .*yarnlet-reaper`, 'm').exec(rows)[1];
  process.kill(-reaper, 'SIGKILL');
  await kill();
  expect(survivors()).not.toEqual([]);
  await openHost({ stateDir });
  expect(existsSync(scratch)).toBe(false);
  await eventually(() => expect(survivors()).toEqual([]));
});

test('copies come back in the order in which containers last used them, without credentials', async () => {
  const { origin } = await serve((_, response) => response.end('data'));
  const first = await openHost();
  const { copy } = await first.download(`${origin}/a?token=secret`);
  await first.download(`${origin}/b`);
  await first.run(['true'], { links: { a: copy.path } });
  await first.close();
  const second = await openHost({ stateDir: first.stateDir });
  expect(second.recovered('node1').map(({ copy }) => basename(copy.path))).toEqual(['b', 'a']);
  expect(second.recovered('node2')).toEqual([]);
  expect(JSON.stringify(second.recovered('node1'))).not.toContain('secret');
});

test('a later run asks the server once whether its copy still holds', async () => {
  let text = 'one';
  const statuses = [];
  const { origin } = await serve(({ headers }, response) => {
    statuses.push(headers['if-none-match'] === text ? 304 : 200);
    response.writeHead(statuses.at(-1), { etag: text }).end(text);
  });
  const stateDir = tempDir();
  const url = `${origin}/a`;
  async function runTwice() {
    const host = await openHost({ stateDir });
    const { copy } = host.recovered('node1')[0] ?? (await host.download(url));
    const spec = { links: { a: copy.path }, resources: { a: { url, type: 'FILE' } } };
    const logs = (await Promise.all([1, 2].map(() => host.run(['cat', 'a'], spec)))).map(({ log }) => log().slice(-3));
    await host.close();
    return logs.join();
  }
  expect([await runTwice(), await runTwice()]).toEqual(['one,one', 'one,one']);
  text = 'two';
  expect([await runTwice(), await runTwice()]).toEqual(['two,two', 'two,two']);
  expect([statuses, copiesIn(stateDir).length]).toEqual([[200, 304, 200, 304], 1]);
});

test("a file, or a cache's directory, is refused as a state directory", async () => {
  const dir = tempDir();
  writeFileSync(join(dir, 'file'), '');
  await expect(openHost({ stateDir: join(dir, 'file') })).rejects.toThrow(/Cannot use .*file: not a directory/);
  await (await openCache({ dir })).close();
  await expect(openHost({ stateDir: dir })).rejects.toThrow('belongs to a cache');
});
