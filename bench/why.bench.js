// `why` on a snapshot of 10,000 nodes, 500 queues and 5,000 applications, against `JSON.parse` of that file's text,
// which it may exceed five times. Each side runs once in a fresh process, as a command does, and counts the CPU time of
// all its threads. Loading modules is left out of both. `why` also reads the file, and the peer is handed the text.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { whyWaiting } from '../dist/analysis/cluster/why.js';
import { largeSnapshot } from './large-snapshot.js';
import { alternate, report } from './measure.js';

async function cpuOf(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function answer(file, application) {
  const [first] = (await whyWaiting(file, { application })).applications;
  if (first.remedy.outcome !== 'change') throw new Error(`No remedy was found for ${first.id}.`);
}

function compare() {
  const scratch = mkdtempSync(join(tmpdir(), 'yarnlet-bench-'));
  const saved = (size) => {
    const file = join(scratch, `${size.nodes}.json`);
    writeFileSync(file, JSON.stringify(largeSnapshot(size)));
    return file;
  };
  const large = saved({ nodes: 10_000, queues: 500, applications: 5000 });
  const side =
    (...args) =>
    () =>
      Number(execFileSync(process.execPath, [fileURLToPath(import.meta.url), ...args]));
  return (async () => {
    for (const [name, ...application] of [
      ['all that wait'],
      ['one at a user limit', '1'],
      ['one at an AM limit', '5000'],
    ]) {
      const costs = await alternate({
        ours: side('why', large, ...application),
        theirs: side('parse', large),
        rounds: 5,
      });
      report({ name: `why, 10,000 nodes: ${name}`, peer: 'JSON.parse', target: 1 / 5, unit: 'ms of CPU', ...costs });
    }
  })().finally(() => rmSync(scratch, { recursive: true }));
}

const [role, file, application] = process.argv.slice(2);
if (role === 'why') console.log(await cpuOf(() => answer(file, application)));
else if (role === 'parse') {
  const text = readFileSync(file, 'utf8');
  console.log(await cpuOf(() => JSON.parse(text)));
} else await compare();
