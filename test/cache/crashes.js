// Kills a busy cache at seeded moments, and audits what each kill left.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { openCache } from 'yarnlet/cache';
import { tarOf } from '../host/archives.js';
import { contentOf, isArchive, isWhole, requestFor, seeded } from './workload.js';

const VICTIM = fileURLToPath(new URL('victim.js', import.meta.url));
const ROOMY = 1e12;
const TIGHT = 3e6;

/** Runs a kill for each seed, all on one directory. Gives how many entries were checked and partial copies cleared. */
export async function killRepeatedly(dir, seeds) {
  const server = createServer(({ url }, response) => {
    const number = Number(url.slice(1));
    const body = isArchive(number) ? tarOf([{ path: 'inner/data', text: contentOf(number) }]) : contentOf(number);
    response.writeHead(200, { 'cache-control': 'max-age=86400' }).write(body.subarray(0, 900));
    setTimeout(() => response.end(body.subarray(900)), 1);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const totals = { entries: 0, partials: 0 };
  try {
    let order = [];
    await (await openCache({ dir })).close();
    for (const seed of seeds) {
      const targetBytes = seed % 3 === 2 ? TIGHT : ROOMY;
      const lines = await runAndKill({ dir, origin, seed, targetBytes });
      totals.partials += storeEntries(dir, 'partial-').length;
      order = await audit({ dir, origin, targetBytes }, expectations(order, lines)).catch((failure) => {
        throw new Error(`After the kill with seed ${seed}: ${failure.message}`, { cause: failure });
      });
      totals.entries += order.length;
    }
  } finally {
    server.close().closeAllConnections();
  }
  return totals;
}

const storeEntries = (dir, prefix) => readdirSync(join(dir, 'yarnlet-store')).filter((name) => name.startsWith(prefix));

/** One kill in ten falls while the cache is still opening. */
async function runAndKill(settings) {
  const random = seeded(settings.seed);
  const [linesToWait, delayMs] = [settings.seed % 10 === 9 ? 1 : 3 + random(300), random(8)];
  const victim = spawn(process.execPath, [VICTIM, JSON.stringify(settings)], { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(victim, 'close');
  const lines = [];
  for await (const line of createInterface(victim.stdout)) {
    if (lines.push(line.split(' ')) === linesToWait) setTimeout(() => victim.kill('SIGKILL'), delayMs);
  }
  assert.equal((await closed)[1], 'SIGKILL', 'the victim ended by itself');
  return lines;
}

/** `idle` is in LRU order. An entry that was in use at the kill has no known place in it. */
function expectations(earlierOrder, lines) {
  const completed = new Set(earlierOrder);
  const calls = new Map();
  const leases = new Map();
  const add = (counts, number, change) => counts.set(number, (counts.get(number) ?? 0) + change);
  for (const [verb, text] of lines) {
    const number = Number(text);
    if (verb === 'asking') add(calls, number, 1);
    if (verb === 'holding') add(leases, number, 1);
    if (verb === 'released') for (const counts of [calls, leases]) add(counts, number, -1);
    if (verb === 'released') completed.delete(number);
    if (verb === 'holding' || verb === 'released') completed.add(number);
  }
  const held = [...completed].filter((number) => leases.get(number) > 0);
  return { completed: [...completed], held, idle: [...completed].filter((number) => !calls.get(number)) };
}

async function audit({ dir, origin, targetBytes }, { completed, held, idle }) {
  const cache = await openCache({ dir, targetBytes: ROOMY, fetch: (url) => assert.fail(`${url} is not whole`) });
  try {
    const found = cache.stats().entries.map(({ url }) => Number(url.split('/').at(-1)));
    const present = new Set(found);
    const lost = (targetBytes === ROOMY ? completed : held).filter((number) => !present.has(number));
    // The one exception: an eviction may follow a release that the victim had no time to report.
    assert.ok(lost.length <= (targetBytes === ROOMY ? 0 : 1), `entries were lost: ${lost}`);
    const isIdle = new Set(idle);
    const survivors = found.filter((number) => isIdle.has(number));
    assert.deepEqual(survivors, idle.slice(idle.length - survivors.length), 'the LRU order changed');
    if (survivors.length < idle.length) assert.ok(cache.stats().bytes > TIGHT / 2, 'too much was evicted');
    assert.deepEqual(storeEntries(dir, 'partial-'), [], 'a partial copy is left');
    assert.equal(storeEntries(dir, 'copy-').length, found.length, 'a copy belongs to no entry');
    for (const number of found) {
      const lease = await cache.acquire(requestFor(origin, number));
      assert.ok(isWhole(lease, number), `${number} has the wrong bytes`);
      await lease.release();
    }
    return found;
  } finally {
    await cache.close();
  }
}
