// yarnlet/cache against make-fetch-happen on cacache, over loopback HTTP. Both sides end with the body in a buffer: ours
// acquires, calls `lease.read()` and releases. Hits come one after another, over 20 URLs. The burst starts from an
// empty cache each round, and ours must download each URL exactly once.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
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

async function ourBody(url) {
  const lease = await cache.acquire({ url });
  const body = await lease.read();
  await lease.release();
  return body;
}

const theirBody = async (url) =>
  (await makeFetchHappen(url, { cachePath: join(root, 'theirs'), noProxy: '127.0.0.1' })).buffer();

for (const [label, size] of Object.entries(SIZES)) {
  for (const [kind, target] of Object.entries({ fresh: 10, stale: 5 })) {
    const hits = (get, count) => async () => {
      for (let hit = 0; hit < count; hit++)
        assert.equal((await get(`${origin}/${kind}/${size}/${hit % 20}`)).length, size);
    };
    const count = 100;
    await hits(ourBody, 5 * count)();
    await hits(theirBody, 5 * count)();
    await bodiesSent();
    const times = await race({ ours: hits(ourBody, count), theirs: hits(theirBody, count), rounds: 5 });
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
  const ours = async () => assert.equal(await burst(ourBody), 50);
  const times = await race({ ours, theirs: () => burst(theirBody), rounds: 3 });
  report({ name: `cache: 1,000 concurrent requests for 50 URLs, ${label}`, peer, ...times, target: 6 });
}

await cache.close();
stop();
rmSync(root, { recursive: true });
