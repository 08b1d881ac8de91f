import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ExitStatus } from '../../src/api/index.ts';
import { eventually, tempDir } from '../host/support.js';
import { nextRunning, nextStep, sh, testCluster } from './support.js';

/** A command that counts its runs, and exits once it is let go. */
function gated(exitCode = 0) {
  const directory = tempDir();
  return {
    command: sh(`echo >> "$1/runs"; until [ -e "$1/go" ]; do sleep 0.02; done; exit ${exitCode}`, directory),
    letGo: () => writeFileSync(`${directory}/go`, ''),
    runs: () => readFileSync(`${directory}/runs`, 'utf8').length,
  };
}

const inTime = (cluster, check) =>
  eventually(() => {
    cluster.faults.advanceClock(1000);
    return check();
  });

const expectAtRest = (cluster, counts) =>
  inTime(cluster, async () => {
    expect(cluster.counts()).toEqual(counts);
    expect(await cluster.checkInvariants('settled')).toEqual([]);
  });

const QUEUES = 'yarn.scheduler.capacity.root';

describe.each([false, true])('a job, managed: %s,', (managed) => {
  test('keeps its containers, and gets the rest from the next ResourceManager', async () => {
    const cluster = await testCluster({ nodes: [{ memory: managed ? 3072 : 2048 }] });
    const before = cluster.counts();
    const { command, letGo, runs } = gated();
    const job = cluster.submit({ command, count: 3, memory: 1024, managed });
    await eventually(() => expect(runs()).toBe(2));
    const used = cluster.queue().used;
    for (let count = 0; count < 2; count++) await cluster.faults.restartResourceManager();
    await eventually(() =>
      expect([cluster.queue().used, cluster.application(job.id).state]).toEqual([used, 'RUNNING']),
    );
    letGo();
    const { finalStatus, attempts, containers } = await job;
    expect([finalStatus, attempts, runs()]).toEqual(['SUCCEEDED', 1, 3]);
    expect(containers.map(({ id }) => id.startsWith('container_e02_'))).toEqual([false, false, true]);
    await expectAtRest(cluster, before);
  });

  test('hears of an exit that came while there was no ResourceManager', async () => {
    const cluster = await testCluster();
    const { command, letGo } = gated(7);
    const job = cluster.submit({ command, managed });
    await nextRunning(cluster);
    const restarted = cluster.faults.restartResourceManager({ downMs: 60_000 });
    const ended = nextStep(cluster, 'CONTAINER_COMPLETED');
    letGo();
    await ended;
    expect(cluster.applications()).toEqual([]);
    cluster.faults.advanceClock(60_000);
    await restarted;
    expect(await job).toMatchObject({ finalStatus: 'FAILED', attempts: 1, containers: [{ exitCode: 7 }] });
  });

  test('is submitted, and then killed, while there is none', async () => {
    const cluster = await testCluster();
    cluster.faults.stopResourceManager();
    const job = cluster.submit({ command: ['sleep', '600'], managed });
    const running = nextRunning(cluster);
    cluster.faults.startResourceManager();
    await running;
    cluster.faults.stopResourceManager();
    job.kill();
    cluster.faults.startResourceManager();
    expect(await job).toMatchObject({ finalStatus: 'KILLED' });
    await eventually(() => expect(cluster.counts().processes).toBe(0));
  });
});

test('a job ends well wherever in its messages the crash comes', async () => {
  const cluster = await testCluster({ nodes: 2 });
  const before = cluster.counts();
  const points = ['SUBMIT', 'APP_NEW_SAVED', 'APP_ACCEPTED', 'CONTAINER_ACQUIRED', 'ATTEMPT_NEW_SAVED', 'REGISTERED'];
  for (const type of [...points, 'ALLOCATION', 'CONTAINER_FINISHED', 'UNREGISTERED', 'APP_UPDATE_SAVED']) {
    const { command, letGo, runs } = gated();
    letGo();
    const undo = cluster.faults.hold({ type });
    const job = cluster.submit({ command, managed: true });
    await eventually(() => expect(cluster.host.system.messages().map(({ message }) => message.type)).toContain(type));
    cluster.faults.stopResourceManager();
    undo();
    cluster.faults.startResourceManager();
    expect([await job, runs()], type).toMatchObject([{ finalStatus: 'SUCCEEDED', attempts: 1 }, 1]);
  }
  await expectAtRest(cluster, before);
});

test('an ended application has the same report afterwards, and no actor', async () => {
  const cluster = await testCluster();
  for (const command of [['true'], ['false']]) await cluster.submit({ command, managed: true, tags: ['a'] });
  const [reports, { actors }] = [cluster.applications(), cluster.counts()];
  const started = [];
  cluster.events$.subscribe(({ type, kind }) => type === 'spawned' && started.push(kind));
  await cluster.faults.restartResourceManager();
  expect(cluster.applications()).toEqual(reports);
  await eventually(() => expect(cluster.counts().actors).toBe(actors));
  expect(started).not.toContain('app');
  expect((await cluster.submit({ command: ['true'] })).id.split('_')[1]).not.toBe(reports[0].id.split('_')[1]);
});

test('a master may start, or release, what the last ResourceManager granted', async () => {
  const cluster = await testCluster();
  const before = cluster.counts();
  const result = await cluster.runMaster(async ({ amrm, nm }) => {
    const [started, released] = await Promise.all([amrm.allocate(), amrm.allocate()]);
    await Promise.all([nextStep(cluster, 'NODE_ADDED'), cluster.faults.restartResourceManager()]);
    amrm.release(released);
    const ends = await Promise.all([nm.run(started, { command: sh('exit 3') }), amrm.completion(released)]);
    return { diagnostics: ends.map(({ exitStatus }) => exitStatus).join() };
  });
  expect(result).toMatchObject({ finalStatus: 'SUCCEEDED', diagnostics: `3,${ExitStatus.ABORTED}` });
  await expectAtRest(cluster, before);
});

test('a task whose node never comes back runs elsewhere, once that node has had its time', async () => {
  const cluster = await testCluster({ nodes: 2 });
  const { command, letGo } = gated();
  const job = cluster.submit({ command });
  const { nodeId } = await nextRunning(cluster);
  cluster.faults.stopNode(nodeId);
  await cluster.faults.restartResourceManager();
  letGo();
  cluster.faults.advanceClock(601_000);
  expect((await job).containers).toMatchObject([{ exitCode: ExitStatus.ABORTED, retried: true }, { exitCode: 0 }]);
});

test.each([
  [2, { finalStatus: 'SUCCEEDED', attempts: 2 }],
  [1, { finalStatus: 'FAILED', diagnostics: expect.stringContaining('was lost when node1 restarted') }],
])('a master that died with its node meanwhile, with %i attempts allowed', async (maxAttempts, result) => {
  const cluster = await testCluster({ nodes: 1 });
  const { command, letGo } = gated();
  const job = cluster.submit({ command, managed: true, maxAttempts });
  await nextRunning(cluster);
  cluster.faults.stopResourceManager();
  cluster.faults.restartNode('node1');
  letGo();
  cluster.faults.startResourceManager();
  expect(await job).toMatchObject(result);
});

test('both daemons restart at once, and keep the work', async () => {
  const cluster = await testCluster({ nodes: 1 });
  const { command, letGo, runs } = gated();
  const job = cluster.submit({ command, managed: true });
  await nextRunning(cluster);
  cluster.faults.stopResourceManager();
  cluster.faults.restartNode('node1', { keepWork: true });
  cluster.faults.startResourceManager();
  letGo();
  expect([await job, runs()]).toMatchObject([{ finalStatus: 'SUCCEEDED', attempts: 1 }, 1]);
});

test('an ask is not refused because only a smaller node is back', async () => {
  const cluster = await testCluster({ nodes: [{ memory: 1024 }, { memory: 4096 }] });
  const { command, letGo } = gated();
  const job = cluster.submit({ command, count: 2, memory: 4096 });
  await nextRunning(cluster);
  const undo = cluster.faults.hold(({ message }) => message.type === 'REGISTER_NODE' && message.node.id === 'node2');
  const holdAsks = cluster.faults.hold({ type: 'ALLOCATE' });
  await Promise.all([nextStep(cluster, 'NODE_ADDED'), cluster.faults.restartResourceManager()]);
  await Promise.all([nextStep(cluster, 'ALLOCATE'), holdAsks()]);
  undo();
  letGo();
  expect(await job).toMatchObject({ finalStatus: 'SUCCEEDED' });
});

test('queues that were refreshed stay, with their applications', async () => {
  const cluster = await testCluster();
  await cluster.refreshQueues({
    'yarn.scheduler.maximum-allocation-vcores': '8',
    [`${QUEUES}.queues`]: 'default,late',
    [`${QUEUES}.default.capacity`]: '50',
    [`${QUEUES}.late.capacity`]: '50',
  });
  const { command, letGo } = gated();
  const job = cluster.submit({ command, queue: 'late' });
  await nextRunning(cluster);
  await cluster.faults.restartResourceManager();
  expect(cluster.application(job.id).queue).toBe('root.late');
  letGo();
  expect(await job).toMatchObject({ finalStatus: 'SUCCEEDED' });
});

test('a cluster whose ResourceManager is down can be stopped, and a bad downMs stops nothing', async () => {
  const cluster = await testCluster();
  const job = cluster.submit({ command: ['sleep', '600'] });
  await nextRunning(cluster);
  expect(() => cluster.faults.restartResourceManager({ downMs: -1 })).toThrow('downMs');
  expect(cluster.application(job.id).state).toBe('RUNNING');
  cluster.faults.stopResourceManager();
  await cluster.stop();
  expect(await job).toMatchObject({ finalStatus: 'KILLED' });
});
