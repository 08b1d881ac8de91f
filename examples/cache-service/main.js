// Usage: node main.js UPSTREAM CACHE_DIR [PORT]
import { openCache } from 'yarnlet/cache';
import { createMirror } from './service.js';

const [upstream, dir, port = 8080] = process.argv.slice(2);
if (!dir) {
  console.error('Usage: node main.js UPSTREAM CACHE_DIR [PORT]');
  process.exit(2);
}

// No shutdown handler is needed: however the process ends, the next one finds every completed file.
const cache = await openCache({ dir, targetBytes: 2e9, retries: 2 });
const server = createMirror(cache, upstream).listen(port, '127.0.0.1', () => {
  console.log(`Mirroring ${upstream} at http://127.0.0.1:${server.address().port}/`);
});
