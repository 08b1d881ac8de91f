import { describe, expect, test } from 'vitest';
import { ExitStatus } from '../../src/api/index.ts';
import { eventually } from '../host/support.js';
import { blockedJob, nextRunning, nextStep, sh, specifiedCluster } from './support.js';

const stateOf = (cluster, node) => cluster.nodes().find(({ id }) => id === node).state;

test.each([
  ['is lost', (faults, node) => faults.loseNode(node), 'LOST'],
  ['is lost and returns', (faults, node) => faults.loseNode(node, { returns: true }), 'RUNNING'],
  ['restarts', (faults, node) => faults.restartNode(node), 'RUNNING'],
  ['turns unhealthy', (faults, node) => faults.setNodeHealth(node, false), 'UNHEALTHY'],
  ['is decommissioned', (faults, node) => faults.decommissionNode(node), 'DECOMMISSIONED'],
])('a task whose node %s runs again', async (_, harm, state) => {
  const cluster = await specifiedCluster({ nodes: 2 });
  const { job, container } = await blockedJob(cluster);
  harm(cluster.faults, container.nodeId);
  expect(await job).toMatchObject({
    finalStatus: 'SUCCEEDED',
    containers: [{ id: container.id, exitCode: ExitStatus.ABORTED, retried: true }, { exitCode: 0 }],
  });
  await eventually(async () => {
    cluster.faults.advanceClock(1000);
    expect([stateOf(cluster, container.nodeId), cluster.counts().processes]).toEqual([state, 0]);
    expect(cluster.host.system.actors('application')).toEqual([]);
    expect(await cluster.checkInvariants('settled')).toEqual([]);
  });
});

test("an unhealthy node's report is its latest", async () => {
  const cluster = await specifiedCluster({ nodes: 1 });
  for (const healthReport of ['one disk is bad', 'two disks are bad']) {
    cluster.faults.setNodeHealth('node1', false, healthReport);
    await eventually(() => expect(cluster.nodes()).toMatchObject([{ state: 'UNHEALTHY', healthReport }]));
  }
});

test('without retries, a lost node fails the job', async () => {
  const cluster = await specifiedCluster({ nodes: 2 });
  const { job, container } = await blockedJob(cluster, { retries: 0 });
  cluster.faults.loseNode(container.nodeId);
  expect(await job).toMatchObject({ finalStatus: 'FAILED', diagnostics: expect.stringContaining('was lost') });
});

test('a preempted task runs again, whatever its retries', async () => {
  const cluster = await specifiedCluster();
  const { job, container } = await blockedJob(cluster, { retries: 0 });
  cluster.faults.preempt(container.id);
  expect((await job).containers.map(({ exitCode }) => exitCode)).toEqual([ExitStatus.PREEMPTED, 0]);
});

test('a draining node keeps its work, takes no more, and leaves when the work ends', async () => {
  const cluster = await specifiedCluster({ nodes: 2 });
  const { job, container } = await blockedJob(cluster);
  cluster.faults.decommissionNode(container.nodeId, { graceful: true });
  const { containers } = await cluster.submit({ command: ['true'], count: 4 });
  expect(containers.map(({ node }) => node)).not.toContain(container.nodeId);
  expect([stateOf(cluster, container.nodeId), cluster.counts().processes]).toEqual(['DECOMMISSIONING', 1]);
  job.kill();
  await eventually(() => expect(stateOf(cluster, container.nodeId)).toBe('DECOMMISSIONED'));
});

test('a silent node is lost when its time runs out, and not before', async () => {
  const cluster = await specifiedCluster({ nodes: 2 });
  cluster.faults.drop({ type: 'STATUS_UPDATE', to: 'rm/nodes/node2' });
  cluster.faults.advanceClock(400_000);
  expect(stateOf(cluster, 'node2')).toBe('RUNNING');
  cluster.faults.advanceClock(201_000);
  expect(cluster.nodes().map(({ state }) => state)).toEqual(['RUNNING', 'LOST']);
});

test('a job with no usable node says why, and runs when there is one', async () => {
  const cluster = await specifiedCluster();
  cluster.faults.setNodeHealth('node1', false, 'disk full');
  await nextStep(cluster, 'NODE_REMOVED');
  const job = cluster.submit({ command: ['true'] });
  await eventually(() => expect(cluster.why(job.id)[0].message).toContain('disk full'));
  cluster.addNode({ name: 'spare' });
  expect(await job).toMatchObject({ containers: [{ node: 'spare', exitCode: 0 }] });
});

test('a download can be made to fail once', async () => {
  const cluster = await specifiedCluster();
  const job = { command: ['true'], files: [import.meta.filename] };
  cluster.faults.failDownload('faults.test.js');
  expect(await cluster.submit(job)).toMatchObject({ finalStatus: 'FAILED' });
  expect(await cluster.submit(job)).toMatchObject({ finalStatus: 'SUCCEEDED' });
});

test('a job gets through with every network message repeated and late', async () => {
  const cluster = await specifiedCluster({ nodes: 2 });
  cluster.faults.duplicate({});
  cluster.faults.delay({ type: 'HEARTBEAT_RESPONSE' }, 2);
  const { containers } = await cluster.submit({ command: ['true'], count: 30 });
  expect(containers.map(({ index, exitCode }) => [index, exitCode])).toEqual(
    Array.from({ length: 30 }, (_, n) => [n, 0]),
  );
});

describe('a custom ApplicationMaster', () => {
  test('is retried up to its attempt limit', async () => {
    const cluster = await specifiedCluster();
    const before = cluster.counts();
    const attempts = [];
    const crash = async ({ attemptId }) => {
      attempts.push(attemptId.at(-1));
      throw new Error('out of ideas');
    };
    const result = await cluster.runMaster(crash, { managed: true, maxAttempts: 3 });
    expect(result).toMatchObject({
      finalStatus: 'FAILED',
      attempts: 3,
      diagnostics: expect.stringContaining('out of ideas'),
    });
    expect(attempts).toEqual(['1', '2', '3']);
    expect(cluster.counts()).toEqual(before);
  });

  test('dies with its node, which costs it no attempt', async () => {
    const cluster = await specifiedCluster({ nodes: 2 });
    const application = cluster.runMaster(
      async ({ attemptId, amrm }) => {
        if (attemptId.endsWith('2')) return;
        cluster.faults.loseNode(cluster.application(application.id).attempts[0].masterContainer.nodeId);
        await amrm.allocate({ memory: 8192, hosts: ['nowhere'], relaxLocality: false });
      },
      { managed: true, maxAttempts: 1 },
    );
    expect(await application).toMatchObject({ finalStatus: 'SUCCEEDED', attempts: 2 });
  });

  test("inherits its last attempt's containers", async () => {
    const cluster = await specifiedCluster();
    const result = await cluster.runMaster(
      async ({ amrm, nm, inherited: [kept] }) => {
        if (kept) {
          nm.stop(kept);
          return { diagnostics: `${(await amrm.completion(kept)).exitStatus}` };
        }
        nm.run(await amrm.allocate(), { command: ['sleep', '600'] }).catch(() => {});
        await nextRunning(cluster);
        throw new Error('crash');
      },
      { managed: true, keepContainers: true },
    );
    expect(result).toMatchObject({ finalStatus: 'SUCCEEDED', diagnostics: `${ExitStatus.KILLED_BY_APPMASTER}` });
  });

  test('asks for several sizes, blacklists a node and withdraws a request', async () => {
    const cluster = await specifiedCluster({ nodes: 2 });
    const result = await cluster.runMaster(async ({ amrm, nm }) => {
      amrm.updateBlacklist({ add: ['node1'] });
      const granted = await Promise.all([amrm.allocate({ memory: 2048 }), amrm.allocate({ memory: 4096 })]);
      expect(granted.map(({ host, resource }) => [host, resource.memory])).toEqual([
        ['node2', 2048],
        ['node2', 4096],
      ]);
      const withdrawal = new AbortController();
      const tooMuch = amrm.allocate({ memory: 4096, signal: withdrawal.signal });
      withdrawal.abort(new Error('never mind'));
      await expect(tooMuch).rejects.toThrow('never mind');
      expect(await nm.run(granted[0], { command: sh('exit 3') })).toMatchObject({ exitStatus: 3 });
      await expect(amrm.allocate({ memory: 100_000 })).rejects.toThrow('100000 MB');
    });
    expect(result).toMatchObject({ finalStatus: 'SUCCEEDED', diagnostics: '' });
  });
});
