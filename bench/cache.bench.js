// yarnlet/cache against make-fetch-happen on cacache, over loopback HTTP. Both sides end in a usable file: ours is the
// lease's path, and the peer's response is streamed to one. A hit is an acquire and a release, one after another, over 20
// URLs. The burst starts from an empty cache each round, and ours must download each URL exactly once.
import assert from 'node:assert/strict';
import { createWriteStream, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import makeFetchHappen from 'make-fetch-happen';
import { openCache } from '../dist/api/cache.js';
import { race, report } from './measure.js';
import { startOrigin } from './origin.js';

const peer = 'make-fetch-happen';
const SIZES = { '16 KB': 16 << 10, '256 KB': 256 << 10 };
const { origin, stop } = await startOrigin();
const root = mkdtempSync(join(tmpdir(), 'yarnlet-bench-'));
const bodiesSent = async () => Number(await (await fetch(`${origin}/count`)).text());
const cache = await openCache({ dir: join(root, 'ours') });
mkdirSync(join(root, 'out'));

async function ourFile(url) {
  await (await cache.acquire({ url })).release();
}

// A new file each time, because overwriting one is slow on some disks, and no fault of the peer's.
let files = 0;
async function theirFile(url) {
  const response = await makeFetchHappen(url, { cachePath: join(root, 'theirs'), noProxy: '127.0.0.1' });
  await pipeline(response.body, createWriteStream(join(root, 'out', String(files++))));
}

for (const [label, size] of Object.entries(SIZES)) {
  for (const [kind, target] of Object.entries({ fresh: 30, stale: 4 })) {
    const hits = (get, count) => async () => {
      for (let hit = 0; hit < count; hit++) await get(`${origin}/${kind}/${size}/${hit % 20}`);
    };
    const count = 100;
    await hits(ourFile, 5 * count)();
    await hits(theirFile, 5 * count)();
    await bodiesSent();
    const times = await race({ ours: hits(ourFile, count), theirs: hits(theirFile, count), rounds: 5 });
    assert.equal(await bodiesSent(), 0, 'a warm hit downloaded');
    const name = `cache: warm hit, ${kind === 'fresh' ? 'fresh' : 'revalidated'}, ${label}`;
    report({ name, peer, ...times, ours: times.ours / count, theirs: times.theirs / count, target });
  }

  let bursts = 0;
  const burst = async (get) => {
    const base = `${origin}/fresh/${size}/burst${bursts++}`;
    await Promise.all(Array.from({ length: 1000 }, (_, call) => get(`${base}-${call % 50}`)));
    return bodiesSent();
  };
  const ours = async () => assert.equal(await burst(ourFile), 50);
  const times = await race({ ours, theirs: () => burst(theirFile), rounds: 3 });
  report({ name: `cache: 1,000 concurrent requests for 50 URLs, ${label}`, peer, ...times, target: 6 });
}

await cache.close();
stop();
rmSync(root, { recursive: true });
