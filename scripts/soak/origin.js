// The files that the soak's jobs bring, and the ways in which a download goes wrong.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { tarOf, zipOf } from '../../test/host/archives.js';

export const FAILURES = ['missing', 'unavailable', 'cut', 'corrupt'];

/** `/HOW/WORD.EXTENSION`. Its first line, or that of the archive's `inner/data`, is WORD. */
function bodyOf(word, extension) {
  const text = `${word}\n`.padEnd(50_000, '.');
  const entries = [{ path: 'inner/data', text }];
  if (extension === 'tgz') return gzipSync(tarOf(entries));
  return extension === 'zip' ? zipOf(entries) : Buffer.from(extension === 'empty' ? '' : text);
}

export async function startOrigin() {
  const server = createServer(({ url }, response) => {
    const [, how, word, extension] = url.split(/[/.]/);
    const body = bodyOf(word, extension);
    if (how === 'missing' || how === 'unavailable') return response.writeHead(how === 'missing' ? 404 : 503).end();
    const half = body.subarray(0, body.length >> 1);
    if (how === 'corrupt') return response.end(half);
    response.writeHead(200, { 'content-length': body.length }).write(half, () => {
      if (how === 'cut') response.destroy();
      else setTimeout(() => response.end(body.subarray(half.length)), how === 'slow' ? 700 : 0);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
