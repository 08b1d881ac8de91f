// A served cluster. Start to exit: `yarnlet up -- true` against `node -e 0`, median of 21. Idle memory: resident size
// after ten seconds of heartbeats, against its 90 MB budget. Allocate: 100 unmanaged ApplicationMasters in this process,
// a connection each, all ask for and release a container 20 times over, and every answer is checked; the time for a
// container is set against that of one ApplicationMaster alone.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { readProperties } from '../dist/api/configuration.js';
import { readCredentials } from '../dist/hadoop/wire/credentials.js';
import { RpcClient } from '../dist/hadoop/wire/rpc-client.js';
import { clientProtocol } from '../dist/hadoop/wire/schema/client-protocol.js';
import { masterProtocol } from '../dist/hadoop/wire/schema/master-protocol.js';
import { milliseconds, race, report } from './measure.js';

const bin = fileURLToPath(new URL('../dist/bin/yarnlet.js', import.meta.url));
const run = promisify(execFile);
const node = (...args) => run(process.execPath, args);

const start = await race({ ours: () => node(bin, 'up', '--', 'true'), theirs: () => node('-e', '0'), rounds: 21 });
report({ name: 'up: start to exit', peer: 'node -e 0', target: 1 / 9, ...start });

const up = spawn(process.execPath, [bin, 'up', '--json', '--node-memory', '1024000'], { stdio: ['ignore', 'pipe', 2] });
try {
  const { confDir } = JSON.parse(await once(createInterface(up.stdout), 'line'));
  await setTimeout(10_000);
  const resident = Number((await run('ps', ['-o', 'rss=', '-p', `${up.pid}`])).stdout) / 1024;
  report({ name: 'up: idle memory', peer: 'its budget', target: 1, ours: resident, theirs: 90, unit: 'MB' });

  const masters = await registerMasters(await readProperties(confDir), 100);
  const perContainer = async (some, rounds) =>
    (await milliseconds(() => Promise.all(some.map((master) => churn(master, rounds))))) / (some.length * rounds);
  await perContainer(masters, 5);
  const theirs = await perContainer(masters.slice(0, 1), 500);
  const ours = await perContainer(masters, 20);
  report({ name: 'up: a container, 100 AMs at once', peer: 'one AM alone', target: 1, ours, theirs, unit: 'ms' });
} finally {
  up.kill();
}

async function registerMasters(settings, count) {
  const connect = (protocol, key, identity) => {
    const [host, port] = settings.get(`yarn.resourcemanager.${key}`).split(':');
    return RpcClient.connect(protocol, { host, port: Number(port), identity });
  };
  const [token] = readCredentials(await readFile(settings.get('hadoop.token.files'))).tokens.values();
  const client = await connect(clientProtocol, 'address', token);
  const masters = [];
  while (masters.length < count) {
    const { id } = await client.call('getNewApplication', {});
    await client.call('submitApplication', { submission: { id, unmanaged: true } });
    let masterToken;
    while (!masterToken) ({ masterToken } = (await client.call('getApplicationReport', { id })).report);
    const rpc = await connect(masterProtocol, 'scheduler.address', masterToken);
    await rpc.call('registerApplicationMaster', {});
    masters.push({ id, rpc, responseId: 0, releases: [] });
  }
  return masters;
}

async function churn(master, rounds) {
  async function allocate(changes) {
    const { responseId, granted } = await master.rpc.call('allocate', { responseId: master.responseId, ...changes });
    assert.equal(responseId, ++master.responseId);
    return granted;
  }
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
