import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CONTAINERS_WORTH_A_THREAD, simulate } from '../../src/hosts/simulate/simulate.ts';
import { conf, fairConf, job, save, task } from './fixtures.js';

const JOBS = 20;
const workload = () =>
  save(
    Array.from({ length: JOBS }, (_, n) =>
      job(
        `job${n}`,
        n,
        [task(3 + n, { count: CONTAINERS_WORTH_A_THREAD / JOBS }), task(2, { 'container.host': '/rack/elsewhere' })],
        { 'job.queue.name': n % 2 ? 'a' : 'b' },
      ),
    ),
  );
const topology = save([{ rack: 'rack', nodes: Array.from({ length: 8 }, (_, n) => ({ node: `host${n}` })) }]);
const options = {
  nodes: topology,
  conf: conf(64, { a: 20, b: 80 }),
  failures: [{ nodes: 1, atMs: 9000, forMs: 5000 }],
};

test.each([
  ['other capacities', conf(64, { a: 70, b: 30 }, { 'yarn.sls.container.memory.mb': '2048' })],
  ['the Fair Scheduler', fairConf(64, '<queue name="a"/><queue name="b"/>')],
])('a comparison with %s is the same on two threads as on one', async (_, compare) => {
  const trace = workload();
  async function compared(more) {
    const [applications, phases] = [[], new Set()];
    const result = await simulate([trace], {
      ...options,
      compare,
      onApplication: (application, run) => applications.push([run, application]),
      onProgress: ({ phase }) => phases.add(phase),
      ...more,
    });
    return { result, applications, phases: [...phases] };
  }
  const onTwo = await compared();
  expect(onTwo.applications.map(([run]) => run)).toEqual([...Array(JOBS).fill(0), ...Array(JOBS).fill(1)]);
  expect(onTwo).toEqual(await compared({ onStep() {} }));
});

test('what goes wrong on the second thread is thrown', async () => {
  const trace = workload();
  // The first run has the file open by now, and the thread has yet to start.
  const onProgress = ({ phase }) => phase === 'playing' && rmSync(trace, { force: true });
  await expect(simulate([trace], { ...options, compare: options.conf, onProgress })).rejects.toThrow(trace);
});

test("what a caller's listener throws of the second run is thrown", async () => {
  const onApplication = (_, run) => expect(run).toBe(0);
  await expect(simulate([workload()], { ...options, compare: options.conf, onApplication })).rejects.toThrow(
    'expected 1',
  );
});
