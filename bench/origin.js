// The HTTP server of the cache benchmarks, in a process of its own. /fresh/BYTES/x may be kept for a day, /stale/BYTES/x
// must be revalidated, and /count gives the bodies sent since it was last asked.
import { fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';

export async function startOrigin() {
  const child = fork(new URL(import.meta.url), ['--serve'], { execArgv: [] });
  const [port] = await once(child, 'message');
  return { origin: `http://127.0.0.1:${port}`, stop: () => child.disconnect() };
}

function serve() {
  const block = randomBytes(1 << 20);
  let bodies = 0;
  function* blocks(size) {
    for (let left = size; left > 0; left -= block.length) yield block.subarray(0, left);
  }
  const server = createServer(({ url, headers }, response) => {
    const [, kind, size] = url.split('/');
    const caching = { etag: '"1"', 'cache-control': kind === 'fresh' ? 'max-age=86400' : 'max-age=0' };
    if (kind === 'count') {
      response.end(String(bodies));
      bodies = 0;
    } else if (headers['if-none-match']) {
      response.writeHead(304, caching).end();
    } else {
      bodies++;
      Readable.from(blocks(Number(size))).pipe(response.writeHead(200, { ...caching, 'content-length': size }));
    }
  });
  server.listen(0, '127.0.0.1', 2048, () => process.send(server.address().port));
  process.on('disconnect', () => process.exit());
}

if (process.argv[2] === '--serve') serve();
