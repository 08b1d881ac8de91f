// Keeps a cache busy until it is killed, and says what it is doing.
import { writeSync } from 'node:fs';
import { openCache } from 'yarnlet/cache';
import { requestFor, seeded } from './workload.js';

const { dir, origin, seed, targetBytes } = JSON.parse(process.argv[2]);
const random = seeded(seed);
const say = (line) => writeSync(1, `${line}\n`);

say('opening');
const cache = await openCache({ dir, targetBytes });
say('open');
for (let worker = 0; worker < 8; worker++) work();

async function work() {
  for (;;) {
    const number = random(2) ? random(30) : random(100_000);
    say(`asking ${number}`);
    const lease = await cache.acquire(requestFor(origin, number));
    say(`holding ${number}`);
    await new Promise((resolve) => setTimeout(resolve, random(3)));
    const released = lease.release();
    say(`released ${number}`);
    await released;
  }
}
