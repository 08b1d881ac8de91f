// A job's overhead. One container: the whole command against `node -e 0`, median of 21. Five hundred containers: the
// whole command against a Node process that only spawns `true` with the same concurrency, eight, median of 5.
// Memory: the heap after a collection, with 1,000 containers run through one cluster and then with 5,000 more.

import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import { createCluster } from '../dist/api/index.js';
import { bin, race, report } from './measure.js';

const logs = await mkdtemp(`${tmpdir()}/yarnlet-bench-`);
const node = (...args) => promisify(execFile)(process.execPath, args);
const run = (count) => node(bin, 'run', '--logs', logs, '-n', `${count}`, '--', 'true');

const BARE_LOOP = `
  const { spawn } = require('node:child_process');
  let left = 500;
  const next = () => left-- > 0 && spawn('true', { stdio: 'ignore' }).on('exit', next);
  for (let slot = 0; slot < 8; slot++) next();`;

const one = await race({ ours: () => run(1), theirs: () => node('-e', '0'), rounds: 21 });
report({ name: 'run: one container, start to exit', peer: 'node -e 0', target: 1 / 3.5, ...one });

const many = await race({ ours: () => run(500), theirs: () => node('-e', BARE_LOOP), rounds: 5 });
report({ name: 'run: 500 containers', peer: 'a bare spawn loop', target: 1 / 1.4, ...many });

const cluster = await createCluster({ logDir: logs });
async function heapAfter(containers) {
  for (let done = 0; done < containers; done += 500) {
    const { finalStatus } = await cluster.submit({ command: ['true'], count: 500 });
    if (finalStatus !== 'SUCCEEDED') throw new Error(`A job ended ${finalStatus}.`);
  }
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}
const theirs = await heapAfter(1000);
const ours = await heapAfter(5000);
report({
  name: 'run: heap after 5,000 more containers',
  peer: 'itself after 1,000',
  target: 0.9,
  ours,
  theirs,
  unit: 'MB',
});
await cluster.stop();
await rm(logs, { recursive: true });
