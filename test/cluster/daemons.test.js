import { readdirSync, readFileSync } from 'node:fs';
import { randomLcg } from 'd3-random';
import { describe, expect, test } from 'vitest';
import { NETWORK_MESSAGES } from '../../src/actors/network.ts';
import { ExitStatus } from '../../src/api/index.ts';
import { nm } from '../../src/records/addresses.ts';
import { eventually, tempDir } from '../host/support.js';
import { blockedJob, nextRunning, nextStep, sh, testCluster } from './support.js';

const states = (cluster) => cluster.nodes().map(({ state }) => state);

/** Skips time until the check passes, so that no retry is waited for. */
const inTime = (cluster, check) =>
  eventually(() => {
    cluster.faults.advanceClock(1000);
    return check();
  });

async function hurried(cluster, promise) {
  let isOver = false;
  const outcome = Promise.resolve(promise).finally(() => {
    isOver = true;
  });
  outcome.catch(() => {});
  await inTime(cluster, () => expect(isOver).toBe(true));
  return outcome;
}

const expectAtRest = (cluster, counts) =>
  inTime(cluster, async () => {
    expect(cluster.counts()).toEqual(counts);
    expect(await cluster.checkInvariants('settled')).toEqual([]);
  });

/** Makes the daemons say all that they can to each other. */
async function everyMessage(cluster) {
  const { faults, host } = cluster;
  const before = cluster.counts();
  faults.loseNode('node1', { returns: true });
  await inTime(cluster, () => expect(host.system.snapshot('rm/nodes/node1')?.context.generation).toBe(2));

  const runs = `${tempDir()}/runs`;
  const job = await hurried(cluster, cluster.submit({ command: sh('echo >> "$1"', runs), count: 2, managed: true }));
  expect(job).toMatchObject({ finalStatus: 'SUCCEEDED', attempts: 1, containers: [{ exitCode: 0 }, { exitCode: 0 }] });
  expect(readFileSync(runs, 'utf8')).toBe('\n\n');

  const master = cluster.runMaster(async ({ amrm, nm }) => {
    const [stopped, refused] = await Promise.all([amrm.allocate(), amrm.allocate()]);
    const [ending] = [nm.run(stopped, { command: ['sleep', '600'] }), await nextRunning(cluster)];
    nm.stop(stopped);
    Object.assign(refused, { resource: { memory: 100_000, vcores: 1 } });
    const ends = await Promise.all([ending, nm.run(refused, { command: ['true'] })]);
    await expect(amrm.allocate({ memory: 100_000 })).rejects.toThrow('100000 MB');
    return { diagnostics: ends.map(({ exitStatus }) => exitStatus).join() };
  });
  const diagnostics = `${ExitStatus.KILLED_BY_APPMASTER},${ExitStatus.ABORTED}`;
  expect(await hurried(cluster, master)).toMatchObject({ finalStatus: 'SUCCEEDED', diagnostics });
  await expectAtRest(cluster, before);

  faults.decommissionNode('node1');
  host.system.send(nm.statusUpdater('node2'), { type: 'SHUT_DOWN' });
  await inTime(cluster, () => expect(host.system.snapshot(nm.statusUpdater('node1')).value).toBe('STOPPED'));
  // As in Hadoop, a node says only once that it leaves. If that is lost, its silence tells.
  faults.advanceClock(601_000);
  expect(states(cluster)).toEqual(['DECOMMISSIONED', expect.stringMatching(/SHUTDOWN|LOST/)]);
}

test.each(NETWORK_MESSAGES.flatMap((type) => ['drop', 'duplicate'].map((fault) => [fault, type])))(
  'all ends well after a %s of %s',
  async (fault, type) => {
    const cluster = await testCluster({ nodes: 2 });
    const senders = new Set();
    // Once for each sender, so that a master's launch and a task's are both hit.
    cluster.faults[fault](({ from, message }) => message.type === type && !senders.has(from) && !!senders.add(from));
    await everyMessage(cluster);
    expect(senders.size).toBeGreaterThan(0);
  },
);

test.each([
  ['every message is repeated', (faults) => faults.duplicate({})],
  ['a third of all messages are lost', (faults, random = randomLcg(1)) => faults.drop(() => random() < 1 / 3)],
])('all ends well when %s', async (_, harm) => {
  const cluster = await testCluster({ nodes: 2 });
  harm(cluster.faults);
  await everyMessage(cluster);
});

test('a stop that overtakes a lost start still ends the container', async () => {
  const cluster = await testCluster();
  cluster.faults.drop({ type: 'START_CONTAINER', times: 1 });
  const lost = nextStep(cluster, 'START_CONTAINER');
  const master = cluster.runMaster(async ({ amrm, nm }) => {
    const container = await amrm.allocate();
    const ending = nm.run(container, { command: ['sleep', '600'] });
    await lost;
    nm.stop(container);
    return { diagnostics: `${(await ending).exitStatus}` };
  });
  await nextStep(cluster, 'STOP_NOTED');
  expect(await hurried(cluster, master)).toMatchObject({ diagnostics: `${ExitStatus.KILLED_BY_APPMASTER}` });
});

describe('a stopped NodeManager', () => {
  test('leaves no process, timer or scratch file, and takes work again under its name', async () => {
    const cluster = await testCluster({ nodes: 1 });
    const before = cluster.counts();
    const { job, container } = await blockedJob(cluster, { files: [import.meta.filename] });
    const { system, ports, containers } = cluster.host;
    cluster.faults.stopNode('node1');
    expect([...system.actors(), ...system.requests()].filter((each) => /^nm/.test(each.address ?? each.owner))).toEqual(
      [],
    );
    expect(containers.get(container.id)).toMatchObject({ state: 'COMPLETE', exitStatus: ExitStatus.ABORTED });
    await eventually(() => expect(readdirSync(`${ports.scratchDir}/node1`)).toEqual([]));
    expect(cluster.counts().processes).toBe(0);

    cluster.faults.startNode('node1');
    expect((await job).containers).toMatchObject([{ exitCode: ExitStatus.ABORTED }, { exitCode: 0, node: 'node1' }]);
    await expectAtRest(cluster, before);
  });

  test('is lost in time, and its task runs elsewhere', async () => {
    const cluster = await testCluster({ nodes: 2 });
    const { job, container } = await blockedJob(cluster);
    cluster.faults.stopNode(container.nodeId);
    cluster.faults.advanceClock(601_000);
    expect(await job).toMatchObject({ finalStatus: 'SUCCEEDED' });
    expect(states(cluster).sort()).toEqual(['LOST', 'RUNNING']);
  });

  test('keeps its shared files and its ill health, however often it restarts', async () => {
    const cluster = await testCluster({ nodes: 1 });
    const job = { command: ['true'], files: [{ source: import.meta.filename, visibility: 'PUBLIC' }] };
    await cluster.submit(job);
    cluster.faults.setNodeHealth('node1', false);
    for (let count = 0; count < 3; count++) cluster.faults.restartNode('node1');
    await eventually(() => expect([states(cluster), cluster.counts().cacheEntries]).toEqual([['UNHEALTHY'], 1]));
    cluster.faults.setNodeHealth('node1', true);
    cluster.faults.failDownload();
    expect(await cluster.submit(job)).toMatchObject({ finalStatus: 'SUCCEEDED' });
  });
});

describe('a stopped ResourceManager', () => {
  test('is found by a node that started before it', async () => {
    const cluster = await testCluster({ nodes: 1 });
    cluster.faults.stopResourceManager();
    cluster.faults.stopNode('node1');
    cluster.addNode({ name: 'early' });
    cluster.faults.advanceClock(5000);
    cluster.faults.startResourceManager();
    expect(await hurried(cluster, cluster.submit({ command: ['true'] }))).toMatchObject({
      containers: [{ node: 'early', exitCode: 0 }],
    });
  });
});
