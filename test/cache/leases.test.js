import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { DownloadError, InputError, openCache } from '../../src/api/cache.ts';
import { zipOf } from '../host/archives.js';
import { copiesIn, eventually, serve, tempDir } from '../host/support.js';
import { FOR_AN_HOUR, open, tenBytes, textOf } from './support.js';

/** A server that sends half of each body, and the rest when told. */
async function slowServer() {
  const responses = [];
  const server = await serve((_, response) => {
    responses.push(response);
    response.writeHead(200, { ...FOR_AN_HOUR, 'content-length': 4 }).write('ha');
  });
  const reached = (count) => eventually(() => expect(responses.length).toBe(count));
  return { ...server, url: `${server.origin}/a`, responses, reached };
}

describe('lease.read', () => {
  test.each([0, 10, 3 << 20])('gives all %i bytes, in a buffer of its own', async (size) => {
    const content = randomBytes(size);
    const { origin } = await serve((_, response) => response.writeHead(200, FOR_AN_HOUR).end(content));
    const lease = await (await open()).cache.acquire({ url: `${origin}/a` });
    (await lease.read()).fill(0);
    expect(content.equals(await lease.read())).toBe(true);
  });

  test('is refused once the lease is released, though the file is still there', async () => {
    const { origin } = await serve(tenBytes);
    const lease = await (await open()).cache.acquire({ url: `${origin}/a` });
    await lease.release();
    await expect(lease.read()).rejects.toThrow('This lease has been released');
  });

  test('is refused for a directory', async () => {
    const lease = await (await open()).cache.acquire({ url: tempDir() });
    await expect(lease.read()).rejects.toThrow('is a directory; read the files in lease.path');
  });
});

describe('concurrent callers', () => {
  test('share one download', async () => {
    const { origin, requests } = await serve(tenBytes);
    const { cache } = await open();
    const leases = await Promise.all(Array.from({ length: 30 }, () => cache.acquire({ url: `${origin}/a` })));
    expect(new Set(leases.map(({ path }) => path)).size).toBe(1);
    expect([textOf(leases[0]), leases[0].size, requests.length]).toEqual(['/a........', 10, 1]);
  });

  test('are all rejected by a failure, and the next call tries again', async () => {
    const { origin } = await serve((request, response, count) =>
      count === 1 ? response.writeHead(503).end() : tenBytes(request, response),
    );
    const { cache, read } = await open();
    const failures = await Promise.all([1, 2, 3].map(() => read(`${origin}/a`).catch((failure) => failure)));
    for (const failure of failures) expect(failure).toBeInstanceOf(DownloadError);
    expect(failures[0].status).toBe(503);
    expect(cache.stats()).toMatchObject({ entries: [], leases: 0, failures: 1 });
    expect(await read(`${origin}/a`)).toBe('/a........');
  });

  test("are unhurt by one's abort or broken progress callback, and all see progress", async () => {
    const { url, responses, reached } = await slowServer();
    const { read } = await open();
    const abort = new AbortController();
    const progress = [];
    const first = read(url, { signal: abort.signal });
    const broken = read(url, { onProgress: () => expect.unreachable('broken') });
    const last = read(url, { onProgress: (step) => progress.push(step) });
    await expect(broken).rejects.toThrow('broken');
    abort.abort();
    await expect(first).rejects.toMatchObject({ name: 'AbortError' });
    await reached(1);
    responses[0].end('lf');
    expect(await last).toBe('half');
    expect(progress).toEqual([2, 4].map((receivedBytes) => ({ receivedBytes, totalBytes: 4 })));
  });

  test('stop the download when all have aborted, and a new caller starts afresh', async () => {
    const { url, responses, reached } = await slowServer();
    const { read, dir } = await open();
    const abort = new AbortController();
    const calls = Promise.allSettled([1, 2].map(() => read(url, { signal: abort.signal })));
    await reached(1);
    abort.abort();
    const next = read(url);
    await calls;
    await reached(2);
    responses[1].end('lf');
    expect(await next).toBe('half');
    await eventually(() => expect([responses[0].destroyed, copiesIn(dir).length]).toEqual([true, 1]));
  });

  test('download no more than `concurrency` at a time', async () => {
    const { origin, responses, reached } = await slowServer();
    const { read } = await open({ concurrency: 2 });
    const calls = ['a', 'b', 'c'].map((name) => read(`${origin}/${name}`));
    await reached(2);
    responses[0].end('lf');
    await reached(3);
    for (const response of responses.slice(1)) response.end('lf');
    expect(await Promise.all(calls)).toEqual(['half', 'half', 'half']);
  });

  test('are rejected by close, which leaves no partial file', async () => {
    const { url, reached } = await slowServer();
    const { cache, read, dir } = await open();
    const rejected = expect(read(url)).rejects.toThrow('closed');
    await reached(1);
    await cache.close();
    await rejected;
    await expect(read(url)).rejects.toThrow('closed');
    expect(copiesIn(dir)).toEqual([]);
  });
});

describe('eviction', () => {
  test('is one LRU over public and private entries, unasked', async () => {
    const { origin } = await serve(tenBytes);
    const { read, names, dir } = await open({ targetBytes: 30 });
    await read(`${origin}/public`);
    await read(`${origin}/anns`, { user: 'ann' });
    await read(`${origin}/bobs`, { user: 'bob' });
    await read(`${origin}/public`);
    await read(`${origin}/new`);
    expect(names()).toEqual(['bobs', 'public', 'new']);
    expect(copiesIn(dir).length).toBe(3);
  });

  test('spares a file until its last lease is released, however often the others are', async () => {
    const { origin } = await serve(tenBytes);
    const { cache } = await open({ targetBytes: 0 });
    const url = `${origin}/a`;
    const [first, second] = [
      await cache.acquire({ url, user: 'ann' }),
      await cache.acquire({ url, user: 'ann', holder: 'job 7' }),
    ];
    await first.release();
    await first.release();
    await cache.clean();
    expect(cache.stats()).toMatchObject({
      bytes: 10,
      hits: 1,
      misses: 1,
      entries: [{ url, user: 'ann', state: 'LOCALIZED', path: second.path, holders: ['job 7'] }],
    });
    expect(existsSync(second.path)).toBe(true);
    await second[Symbol.asyncDispose]();
    expect(existsSync(second.path)).toBe(false);
  });

  test('keeps to a number of entries, and `clean` can go lower than the target', async () => {
    const { origin } = await serve(tenBytes);
    const { cache, read, names, dir } = await open({ targetEntries: 2 });
    for (const name of ['a', 'b', 'c']) await read(`${origin}/${name}`);
    await cache.clean();
    expect(names()).toEqual(['b', 'c']);
    await cache.clean({ targetBytes: 0 });
    expect(copiesIn(dir)).toEqual([]);
  });
});

describe('an entry', () => {
  const echo = ({ headers }, response, count) =>
    response.writeHead(200, FOR_AN_HOUR).end(`${count} ${headers.authorization}`);

  test('is never given to another user, nor to a caller with other headers', async () => {
    const url = (await serve(echo)).origin;
    const { read } = await open();
    expect(await read(url, { user: 'ann', key: 'k' })).toBe('1 undefined');
    expect(await read(url, { user: 'bob', key: 'k' })).toBe('2 undefined');
    expect(await read(url, { key: 'k' })).toBe('3 undefined');
    expect(await read(url, { headers: { Authorization: 'secret' } })).toBe('4 secret');
    expect(await read(url, { headers: new Headers({ authorization: 'secret' }) })).toBe('4 secret');
    expect(await read(url)).toBe('5 undefined');
  });

  test('is shared by URLs with the same key', async () => {
    const { origin } = await serve(echo);
    const { read } = await open();
    await read(`${origin}/a?signature=1`, { key: 'model' });
    expect(await read(new URL('/a?signature=2', origin), { key: 'model' })).toBe('1 undefined');
  });

  test('that was deleted behind our back is fetched again', async () => {
    const { origin } = await serve(echo);
    const { cache, read, dir } = await open();
    const lease = await cache.acquire({ url: origin });
    rmSync(lease.path);
    expect(await Promise.all([read(origin), read(origin)])).toEqual(['2 undefined', '2 undefined']);
    await lease.release();
    expect(copiesIn(dir).length).toBe(1);
  });

  test('must match its checksum, in any notation', async () => {
    const url = `${(await serve(tenBytes)).origin}/a`;
    const { cache, read } = await open();
    const digest = (algorithm, encoding) => createHash(algorithm).update('/a........').digest(encoding);
    await read(url);
    await expect(read(url, { checksum: `sha256:${'0'.repeat(64)}` })).rejects.toThrow(
      `checksum is ${digest('sha256', 'hex')}`,
    );
    for (const checksum of [
      `SHA256:${digest('sha256', 'hex').toUpperCase()}`,
      digest('sha256', 'hex'),
      `sha512-${digest('sha512', 'base64')}`,
    ]) {
      expect(await read(url, { checksum })).toBe('/a........');
    }
    expect(cache.stats().downloads).toBe(3);
  });

  test('can be unpacked, if it is an archive', async () => {
    const { origin } = await serve(({ url }, response) =>
      response.end(url === '/a' ? zipOf([{ path: 'x', text: 'X' }]) : 'html'),
    );
    const { cache } = await open();
    const lease = await cache.acquire({ url: `${origin}/a`, unpack: true });
    expect(readFileSync(join(lease.path, 'x'), 'utf8')).toBe('X');
    await expect(cache.acquire({ url: `${origin}/b`, unpack: true })).rejects.toThrow('not a zip');
  });

  test('can come from a fetcher, with any scheme', async () => {
    const { origin } = await serve(tenBytes);
    const { read } = await open({ fetch: async (url) => new Response(`from ${url}`) });
    expect(await read('s3://bucket/a')).toBe('from s3://bucket/a');
    expect(await read(`${origin}/a`, { fetch })).toBe('/a........');
    await expect(read('s3://bucket/b', { fetch: () => 'text' })).rejects.toThrow('must give a Response');
  });

  test('from a fetcher that hangs times out', async () => {
    const { read } = await open({ fetch: () => new Promise(() => {}), stallTimeoutMs: 20 });
    await expect(read('s3://bucket/a')).rejects.toMatchObject({ code: 'ETIMEDOUT' });
  });
});

test('retries are bounded, and only for what may pass', async () => {
  const { origin, requests } = await serve(({ url }, response, count) =>
    response.writeHead(count === 3 ? 200 : Number(url.slice(1))).end('ok'),
  );
  const { read } = await open({ retries: 2, retryDelayMs: 1 });
  expect(await read(`${origin}/503`)).toBe('ok');
  await expect(read(`${origin}/500`)).rejects.toThrow('500');
  await expect(read(`${origin}/404`)).rejects.toThrow('404');
  expect(requests.map(({ url }) => url).join('')).toBe('/503/503/503/500/500/500/404');
});

test('credentials follow no redirect to another origin, and show in no error, event, statistic or file', async () => {
  const other = await serve(({ url }, response) => response.writeHead(url.includes('bad') ? 403 : 200).end('data'));
  const first = await serve(({ url }, response) => response.writeHead(307, { location: other.origin + url }).end());
  const { cache, read, dir } = await open();
  const seen = [];
  cache.events$.subscribe((event) => seen.push(JSON.stringify(event)));
  const url = (name) => `${first.origin.replace('//', '//ann:SECRET-1@')}/${name}?token=SECRET-2`;
  const headers = { 'x-api-key': 'SECRET-3' };
  const chatty = (url, init) => Promise.reject(new Error(`failed: ${url} ${JSON.stringify(init.headers)}`));
  await read(url('good'), { headers });
  await read(url('by-fetch'), { headers, fetch });
  seen.push(inspect(await read(url('bad'), { headers }).catch((failure) => failure)));
  seen.push(inspect(await read(url('chatty'), { headers, fetch: chatty }).catch((failure) => failure)));
  seen.push(JSON.stringify(cache.stats()), ...readdirSync(dir, { recursive: true }));
  seen.push(readFileSync(join(dir, 'yarnlet-store/journal'), 'utf8'));
  expect(seen.join()).toMatch(/LOCALIZED.*HTTP 403.*failed: /s);
  expect(seen.join()).not.toContain('SECRET');
  expect(seen.join()).not.toContain(btoa('ann:SECRET-1'));
  expect(first.requests[0].headers).toMatchObject(headers);
  expect(JSON.stringify(other.requests.map(({ headers }) => headers))).not.toMatch(/SECRET|authorization/);
});

test('an inspector sees each entry come and be localized', async () => {
  const { origin } = await serve(tenBytes);
  const messages = [];
  const { cache, read } = await open({ inspect: (message) => messages.push(message) });
  await read(`${origin}/a`);
  await cache.close();
  expect(messages.filter(({ type }) => type === '@xstate.actor').length).toBeGreaterThanOrEqual(3);
  expect(messages.map(({ snapshot }) => snapshot?.value)).toContain('LOCALIZED');
});

test.each([
  [undefined, /needs a url/],
  [{ url: 'hdfs://namenode/a' }, /hdfs: sources are not supported/],
  [{ url: '/a', user: '' }, /user must be/],
  [{ url: '/a', user: null }, /user must be/],
  [{ url: '/a', maxAge: '1h' }, /maxAge must be a number/],
  [{ url: '/a', checksum: 'sha256:abc' }, /not a checksum/],
])('acquire(%j) is refused', async (options, message) => {
  const { cache } = await open();
  const failure = await cache.acquire(options).catch((failure) => failure);
  expect(failure).toBeInstanceOf(InputError);
  expect(failure.message).toMatch(message);
  expect(cache.stats()).toMatchObject({ leases: 0, entries: [] });
});

test('bad settings are refused before anything is made', async () => {
  const dir = join(tempDir(), 'cache');
  await expect(openCache({})).rejects.toThrow('needs a directory');
  await expect(openCache({ dir, targetBytes: '1GB' })).rejects.toThrow('targetBytes must be a number');
  await expect(openCache({ dir, concurrency: 0 })).rejects.toThrow('concurrency must be');
  expect(existsSync(dir)).toBe(false);
});
