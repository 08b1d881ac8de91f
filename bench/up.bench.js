// A served cluster. Start to exit: `yarnlet up -- true` against `node -e 0`, median of 21. Idle memory: the resident size
// of three nodes, with any child processes, against a bare Node process, both after ten seconds. Allocate: 100 unmanaged
// ApplicationMasters in this process, a connection each, all ask for and release a container 20 times over, and every
// answer is checked; the time for a container is set against that of one ApplicationMaster alone.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { bin, milliseconds, race, report } from './measure.js';
import { connectTo } from './own-clients.js';

const run = promisify(execFile);
const node = (...args) => run(process.execPath, args);

const start = await race({ ours: () => node(bin, 'up', '--', 'true'), theirs: () => node('-e', '0'), rounds: 21 });
report({ name: 'up: start to exit', peer: 'node -e 0', target: 1 / 9, ...start });

async function residentMegabytes(child) {
  const { stdout } = await run('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
  const processes = stdout.match(/.+/g).map((line) => line.match(/\d+/g).map(Number));
  const sizeOf = (root) =>
    processes.reduce((sum, [pid, parent, size]) => sum + (pid === root ? size : parent === root ? sizeOf(pid) : 0), 0);
  return sizeOf(child.pid) / 1024;
}

const bare = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
const flags = ['--json', '--nodes', '3', '--node-memory', '1024000'];
const up = spawn(process.execPath, [bin, 'up', ...flags], { stdio: ['ignore', 'pipe', 2] });
try {
  const { confDir } = JSON.parse(await once(createInterface(up.stdout), 'line'));
  await setTimeout(10_000);
  const sizes = { ours: await residentMegabytes(up), theirs: await residentMegabytes(bare) };
  report({ name: 'up: idle memory of three nodes', peer: 'bare Node', target: 1 / 1.4, ...sizes, unit: 'MB' });

  const { startMaster } = await connectTo(confDir);
  const masters = [];
  while (masters.length < 100) masters.push(await startMaster());
  const perContainer = async (some, rounds) =>
    (await milliseconds(() => Promise.all(some.map((master) => churn(master, rounds))))) / (some.length * rounds);
  await perContainer(masters, 5);
  const theirs = await perContainer(masters.slice(0, 1), 500);
  const ours = await perContainer(masters, 20);
  report({ name: 'up: a container, 100 AMs at once', peer: 'one AM alone', target: 1, ours, theirs, unit: 'ms' });
} finally {
  up.kill();
  bare.kill();
}

async function churn(master, rounds) {
  const allocate = async (changes) => (await master.allocate(changes)).granted;
  for (let round = 0; round < rounds; round++) {
    const asks = [{ location: '*', resource: { memory: 1024, vcores: 1 }, count: 1, allocationRequestId: round }];
    let granted = await allocate({ asks, releases: master.releases });
    while (granted.length === 0) granted = await allocate({});
    assert.deepEqual(
      granted.map(({ id, allocationRequestId }) => [id.attempt.application, allocationRequestId]),
      [[master.id, round]],
    );
    master.releases = [granted[0].id];
  }
}
