// A read-through mirror: GET /PATH serves UPSTREAM/PATH from the cache, and GET /-/stats says what the cache holds.
import { createReadStream } from 'node:fs';
import { createServer } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { DownloadError } from 'yarnlet/cache';

export function createMirror(cache, upstream) {
  const base = new URL(upstream.replace(/\/*$/, '/')).href;

  async function serveFile(path, response) {
    // Clients choose the path, never the host: `acquire` would fetch any URL, or any local file, that it is given.
    const url = new URL(`.${path}`, base).href;
    if (!url.startsWith(base)) return response.writeHead(400).end('That path leaves the mirror.\n');
    // A client that hangs up ends its own wait. The download goes on for the others.
    const abort = new AbortController();
    response.once('close', () => abort.abort());
    const lease = await cache.acquire({ url, signal: abort.signal });
    try {
      await pipeline(createReadStream(lease.path), response.writeHead(200, { 'content-length': lease.size }));
    } finally {
      await lease.release();
    }
  }

  return createServer(async ({ method, url }, response) => {
    try {
      if (method !== 'GET') response.writeHead(405, { allow: 'GET' }).end();
      else if (url === '/-/stats')
        response.setHeader('content-type', 'application/json').end(JSON.stringify(cache.stats()));
      else await serveFile(url, response);
    } catch (failure) {
      if (response.headersSent) response.destroy();
      else if (!(failure instanceof DownloadError)) response.writeHead(500).end();
      else response.writeHead(failure.status === 404 ? 404 : 502).end(`${failure.message}\n`);
    }
  });
}
