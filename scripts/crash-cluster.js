// Usage: node scripts/crash-cluster.js [KILLS]. Needs a build. Fails on the first kill of `yarnlet up --state` that
// loses an acknowledged application, changes a result or leaves a process.
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../dist/cache/disk/files.js';
import { killRepeatedly } from '../test/rpc/crashes.js';

const KILLS_PER_DIRECTORY = 20;

const seeds = [...Array(Number(process.argv[2] ?? 200)).keys()];
const total = { applications: 0, results: 0 };
for (let first = 0; first < seeds.length; first += KILLS_PER_DIRECTORY) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'yarnlet-crash-')));
  console.error(`From seed ${first}, in ${directory}`);
  const { applications, results } = await killRepeatedly(directory, seeds.slice(first, first + KILLS_PER_DIRECTORY));
  total.applications += applications;
  total.results += results;
  await removeTree(directory);
}
console.log(
  `${seeds.length} kills: none of ${total.applications} acknowledged applications was lost, none of ${total.results} results changed, and no process was left.`,
);
