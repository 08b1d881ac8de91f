import { readFileSync, writeFileSync } from 'node:fs';
import { randomLcg } from 'd3-random';
import { describe, expect, test } from 'vitest';
import { ExitStatus } from '../../src/api/index.ts';
import { eventually, tempDir } from '../host/support.js';
import { nextRunning, nextStep, project, sh, specifiedCluster, stdoutOf } from './support.js';

const restart = (cluster) => cluster.faults.restartNode('node1', { keepWork: true });

/** Counts its runs, waits to be let go, and then does the rest. */
function gated(rest = '') {
  const directory = tempDir();
  const command = sh(`echo >> "$1/runs"; until [ -e "$1/go" ]; do sleep 0.02; done; ${rest}`, directory);
  return {
    command,
    go: () => writeFileSync(`${directory}/go`, ''),
    runs: () => readFileSync(`${directory}/runs`, 'utf8').length,
  };
}

const expectAtRest = (cluster, counts) =>
  eventually(async () => {
    cluster.faults.advanceClock(1000);
    expect(cluster.counts()).toEqual(counts);
    expect(await cluster.checkInvariants('settled')).toEqual([]);
  });

describe('a NodeManager that restarts and keeps its work', () => {
  test.each([true, false])('finds its task running, with its files and its output (managed: %s)', async (managed) => {
    const cluster = await specifiedCluster({ nodes: 1 });
    const before = cluster.counts();
    const task = gated('cat data; exit 0');
    const job = cluster.submit({ command: task.command, managed, files: [`${project({ data: 'kept' })}/data`] });
    await nextRunning(cluster);
    const recovered = nextStep(cluster, 'RECOVERED');
    restart(cluster);
    expect((await recovered).snapshot.value).toBe('LOCALIZED');
    restart(cluster);
    task.go();
    const result = await job;
    expect(result).toMatchObject({ finalStatus: 'SUCCEEDED', attempts: 1, containers: [{ exitCode: 0 }] });
    expect([stdoutOf(result.containers[0]), task.runs()]).toEqual(['kept', 1]);
    await expectAtRest(cluster, before);
  });

  test.each(['PROCESS_EXITED', 'CONTAINER_EXITED_WITH_FAILURE', 'RELEASE', 'CONTAINER_DONE', 'CONTAINER_COMPLETED'])(
    'finds the exit code of a process that ended just before, with %s unread',
    async (type) => {
      const cluster = await specifiedCluster({ nodes: 1 });
      const undo = cluster.faults.hold({ type });
      const job = cluster.submit({ command: sh('exit 7') });
      await eventually(() => expect(cluster.host.system.messages().map(({ message }) => message.type)).toContain(type));
      restart(cluster);
      undo();
      expect((await job).containers).toMatchObject([{ exitCode: 7 }]);
      expect(cluster.host.containers.all()).toMatchObject([{ state: 'COMPLETE', exitStatus: 7 }]);
    },
  );

  test('is told again to kill a container, if it had heard that and not yet acted', async () => {
    const cluster = await specifiedCluster({ nodes: 1 });
    cluster.submit({ command: ['sleep', '600'] }).catch(() => {});
    const container = await nextRunning(cluster);
    const undo = cluster.faults.hold({ type: 'CLEAN_UP' });
    cluster.faults.preempt(container.id);
    cluster.faults.advanceClock(3000);
    restart(cluster);
    undo();
    await eventually(() => expect(cluster.host.containers.get(container.id).state).toBe('COMPLETE'));
  });

  test('keeps a file whose download it had not heard of', async () => {
    const cluster = await specifiedCluster({ nodes: 1 });
    const undo = cluster.faults.hold({ type: 'LOCALIZED' });
    const job = cluster.submit({ command: ['true'], files: [{ source: import.meta.filename, visibility: 'PUBLIC' }] });
    await nextStep(cluster, 'DOWNLOADED');
    const recovered = nextStep(cluster, 'RECOVERED');
    restart(cluster);
    undo();
    await recovered;
    expect(await job).toMatchObject({ finalStatus: 'SUCCEEDED' });
    expect(cluster.counts().cacheEntries).toBe(1);
  });

  test('lets a master that is a function carry on, and stop what it had started', async () => {
    const cluster = await specifiedCluster({ nodes: 1 });
    const result = await cluster.runMaster(
      async ({ amrm, nm }) => {
        const container = await amrm.allocate();
        const [ending] = [nm.run(container, { command: ['sleep', '600'] }), await nextRunning(cluster)];
        restart(cluster);
        nm.stop(container);
        return { diagnostics: `${(await ending).exitStatus}` };
      },
      { managed: true },
    );
    expect(result).toMatchObject({ attempts: 1, diagnostics: `${ExitStatus.KILLED_BY_APPMASTER}` });
  });

  test('runs each of many tasks once, however often that happens', async () => {
    const cluster = await specifiedCluster({ nodes: 1 });
    const before = cluster.counts();
    const [runs, random] = [`${tempDir()}/runs`, randomLcg(0.17)];
    const files = [import.meta.filename];
    const job = cluster.submit({ command: sh('echo >> "$1"', runs), count: 40, managed: true, files });
    let restarts = 0;
    const restarting = cluster.events$.subscribe(({ type }) => {
      if (type !== 'stepped' || random() > 0.03 || restarts++ > 30) return;
      setImmediate(() => {
        restart(cluster);
        // A start that was lost is repeated at the master's next heartbeat.
        cluster.faults.advanceClock(1000);
      });
    });
    const result = await job;
    restarting.unsubscribe();
    expect(restarts).toBeGreaterThan(10);
    expect(result.containers.map(({ exitCode }) => exitCode)).toEqual(Array(40).fill(0));
    expect([result.attempts, readFileSync(runs, 'utf8').length]).toEqual([1, 40]);
    await expectAtRest(cluster, before);
  });
});
