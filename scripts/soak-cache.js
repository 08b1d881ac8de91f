// Usage: node --expose-gc scripts/soak-cache.js [ACQUIRES]. Needs a build.
// 32 callers use one cache over HTTP. A tenth of the calls fail (a 404, a 503 or a body cut short); the rest are hits,
// revalidations, changed sources and misses that evict. It fails if memory grows or the disk ends over its target.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DownloadError, openCache } from 'yarnlet/cache';
import { seeded } from '../test/cache/workload.js';

const ACQUIRES = Number(process.argv[2] ?? 1_000_000);
const TARGET_BYTES = 2_000_000;
const ALLOWED_GROWTH_MB = 2;
const random = seeded(1);
const bodyOf = (path) => path.padEnd(4000, '.');

const server = createServer(({ url, headers }, response) => {
  const [, kind, number] = url.split('/');
  if (kind === 'bad' && number % 3 < 2) response.writeHead(number % 3 ? 404 : 503).end();
  else if (kind === 'bad') response.writeHead(200, { 'content-length': 99 }).write('cut', () => response.destroy());
  else if (kind === 'good') response.writeHead(200, { 'cache-control': 'max-age=86400' }).end(bodyOf(url));
  else if (headers['if-none-match'] && random(5) > 0) response.writeHead(304).end();
  else response.writeHead(200, { etag: '"any"' }).end(bodyOf(url));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const dir = mkdtempSync(join(tmpdir(), 'yarnlet-soak-'));
const cache = await openCache({ dir, targetBytes: TARGET_BYTES });
const { signal } = new AbortController();

function nextPath() {
  const percent = random(100);
  if (percent < 10) return `/bad/${random(1e9)}`;
  if (percent < 15) return `/good/${random(1e9)}`;
  return percent < 20 ? `/changing/${random(20)}` : `/good/${random(100)}`;
}

let failed = 0;
async function call() {
  const path = nextPath();
  const url = `http://127.0.0.1:${server.address().port}${path}`;
  try {
    const lease = await cache.acquire({ url, user: random(2) ? 'ann' : undefined, signal });
    assert.equal(readFileSync(lease.path, 'utf8'), bodyOf(path));
    await lease.release();
  } catch (failure) {
    if (!(failure instanceof DownloadError && path.startsWith('/bad/'))) throw failure;
    failed++;
  }
}

const heaps = [];
for (let tenth = 1; tenth <= 10; tenth++) {
  let left = ACQUIRES / 10;
  const caller = async () => {
    while (left-- > 0) await call();
  };
  await Promise.all(Array.from({ length: 32 }, caller));
  globalThis.gc();
  const { heapUsed, rss } = process.memoryUsage();
  heaps.push(heapUsed / 1e6);
  console.log(
    `${(tenth * ACQUIRES) / 10} acquires: heap ${(heapUsed / 1e6).toFixed(1)} MB, resident ${Math.round(rss / 1e6)} MB`,
  );
}

const { entries, ...stats } = cache.stats();
await cache.close();
server.close().closeAllConnections();
const files = readdirSync(dir, { recursive: true }).filter((path) => /(copy|partial)-[^/]+\//.test(path));
const diskBytes = files.reduce((sum, path) => sum + statSync(join(dir, path)).size, 0);
const journalBytes = statSync(join(dir, 'yarnlet-store/journal')).size;
rmSync(dir, { recursive: true });
console.log({ ...stats, failed, entries: entries.length, diskBytes, journalBytes });
assert.equal(stats.leases, 0);
assert.equal(files.length, entries.length);
assert.ok(diskBytes <= TARGET_BYTES, 'the disk is over its target');
assert.ok(heaps[9] - heaps[1] < ALLOWED_GROWTH_MB, 'memory grew');
