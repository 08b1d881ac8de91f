import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { openCache } from '../../src/api/cache.ts';
import { tempDir } from '../host/support.js';

export const FOR_AN_HOUR = { 'cache-control': 'max-age=3600' };

/** Answers each path with itself, padded to ten bytes. */
export const tenBytes = ({ url }, response) => response.writeHead(200, FOR_AN_HOUR).end(url.padEnd(10, '.'));

export const textOf = (lease) => readFileSync(lease.path, 'utf8');

export async function open({ dir = tempDir(), ...options } = {}) {
  const cache = await openCache({ dir, ...options });
  onTestFinished(() => cache.close());
  /** Acquires, reads and releases. */
  async function read(url, more) {
    const lease = await cache.acquire({ url, ...more });
    const text = textOf(lease);
    await lease.release();
    return text;
  }
  const names = () => cache.stats().entries.map(({ url }) => url.split('/').at(-1));
  return { cache, dir, read, names };
}
