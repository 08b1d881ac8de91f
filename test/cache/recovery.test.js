import { execFile } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { openCache } from '../../src/api/cache.ts';
import { copiesIn, serve, tempDir } from '../host/support.js';
import { killRepeatedly } from './crashes.js';
import { FOR_AN_HOUR, open, tenBytes } from './support.js';

const journalIn = (dir) => join(dir, 'yarnlet-store/journal');

/** Runs a module in another process, under a shell's limits. */
async function elsewhere(code, limits = 'true') {
  const args = ['-c', `${limits}; exec "$@"`, 'sh', process.execPath, '--input-type=module', '-e'];
  const { stdout } = await promisify(execFile)('sh', [...args, `import { openCache } from 'yarnlet/cache'; ${code}`]);
  return stdout.trim();
}

async function filled(...paths) {
  const server = await serve(tenBytes);
  const { cache, dir, read } = await open();
  for (const path of paths) await read(`${server.origin}/${path}`);
  const { entries } = cache.stats();
  await cache.close();
  return { ...server, dir, entries };
}

test('seeded SIGKILLs under load lose no entry, spoil none and keep the order', async () => {
  const { entries } = await killRepeatedly(tempDir(), [0, 1, 9, 2, 3]);
  expect(entries).toBeGreaterThan(20);
});

test('reopening with a smaller target evicts in the order of last use', async () => {
  const { dir, origin, requests } = await filled('a', 'b', 'c', 'a');
  const { names, read } = await open({ dir, targetBytes: 20 });
  expect([names(), copiesIn(dir).length]).toEqual([['c', 'a'], 2]);
  await read(`${origin}/c`);
  expect(requests.length).toBe(3);
});

test('the journal stays small however often entries are used', async () => {
  const { dir, origin } = await filled('a', 'b', 'c');
  const { cache } = await open({ dir });
  for (let use = 0; use < 21_000; use++) await (await cache.acquire({ url: `${origin}/${'ba'[use % 2]}` })).release();
  await cache.close();
  expect(statSync(journalIn(dir)).size).toBeLessThan(50_000);
  expect((await open({ dir })).names()).toEqual(['c', 'b', 'a']);
});

test('a journal that ends mid-line, or holds rubbish, loses nothing else', async () => {
  const { dir, origin } = await filled('a');
  appendFileSync(journalIn(dir), 'null\n7\n{}\n\0\0\n{"id":"cut');
  const { cache, read } = await open({ dir });
  await read(`${origin}/b`);
  await cache.close();
  expect((await open({ dir })).names()).toEqual(['a', 'b']);
});

test('files that were deleted or cut while it was closed are fetched again', async () => {
  const { dir, origin, entries } = await filled('a', 'b');
  rmSync(entries[0].path);
  chmodSync(entries[1].path, 0o600);
  truncateSync(entries[1].path, 3);
  const { read } = await open({ dir });
  expect([await read(`${origin}/a`), await read(`${origin}/b`)]).toEqual(['/a........', '/b........']);
  expect(copiesIn(dir).length).toBe(2);
});

test.each(['short', 'long'.repeat(40)])('a second owner is refused until the first closes (%#)', async (name) => {
  const dir = join(tempDir(), name);
  const { cache } = await open({ dir });
  const attempt = `await openCache({ dir: ${JSON.stringify(dir)} }).then(() => console.log('opened'), ({ message }) => console.log(message))`;
  expect(await elsewhere(attempt)).toContain(`${dir} is already in use: it is locked by process ${process.pid}.`);
  await expect(openCache({ dir })).rejects.toThrow('locked by this process');
  await cache.close();
  // That process exits without closing, so its lock is a dead owner's.
  expect(await elsewhere(attempt)).toBe('opened');
  await open({ dir });
});

test('of several that open at once, one wins', async () => {
  const dir = tempDir();
  const attempts = await Promise.allSettled([1, 2, 3, 4].map(() => open({ dir })));
  expect(attempts.filter(({ status }) => status === 'fulfilled').length).toBe(1);
});

test('a newer format is refused untouched', async () => {
  const { dir } = await filled('a');
  writeFileSync(join(dir, 'yarnlet-store/format.json'), '{"version":2}');
  mkdirSync(join(dir, `yarnlet-store/partial-${'x'.repeat(21)}`));
  const everything = () =>
    readdirSync(dir, { recursive: true }).map((path) => [path, statSync(join(dir, path)).mtimeMs]);
  const before = everything();
  await expect(openCache({ dir })).rejects.toThrow(/format version 2.*newer yarnlet/);
  expect(everything()).toEqual(before);
});

test("other people's files are never deleted", async () => {
  const { dir } = await filled('a');
  const theirs = ['notes', 'journal', 'yarnlet-store/notes', 'yarnlet-store/copy-of-notes'].map((path) =>
    join(dir, path),
  );
  for (const path of theirs) writeFileSync(path, 'mine');
  const { cache, read } = await open({ dir });
  await read(theirs[0]);
  await cache.clean({ targetBytes: 0 });
  await cache.close();
  expect(theirs.map((path) => readFileSync(path, 'utf8'))).toEqual(['mine', 'mine', 'mine', 'mine']);
});

test('a cache whose whole directory was removed carries on', async () => {
  const { dir, origin } = await filled('a');
  const { cache, read } = await open({ dir });
  rmSync(dir, { recursive: true });
  expect(await read(`${origin}/a`)).toBe('/a........');
  await cache.close();
  expect(await (await open({ dir })).read(`${origin}/a`)).toBe('/a........');
});

test('a write that finds no room fails that download only', async () => {
  const { origin } = await serve(({ url }, response) =>
    response.writeHead(200, FOR_AN_HOUR).end(Buffer.alloc(Number(url.slice(1)))),
  );
  const dir = tempDir();
  const code = `const cache = await openCache({ dir: ${JSON.stringify(dir)} });
    const get = (size) => cache.acquire({ url: '${origin}/' + size }).then(({ size }) => size, ({ code }) => code);
    console.log([...(await Promise.all([10, 500_000, 5_000_000].map(get))), await get(20)].join())`;
  expect(await elsewhere(code, 'ulimit -f 100')).toBe('10,EFBIG,EFBIG,20');
  expect(copiesIn(dir).length).toBe(2);
});

test('importing the cache loads neither the scheduler nor a server', async () => {
  const { build } = await import('esbuild');
  const options = { bundle: true, write: false, metafile: true, packages: 'external', platform: 'node', format: 'esm' };
  const { metafile } = await build({ entryPoints: ['src/api/cache.ts'], ...options });
  const files = Object.keys(metafile.inputs);
  expect(files).toContain('src/actors/node-manager/tracker.ts');
  expect(files.filter((file) => /^src\/(scheduler|servers|actors\/resource-manager)\//.test(file))).toEqual([]);
});
