import { expect, test } from 'vitest';
import { Trace } from '../../src/hadoop/traces/trace.ts';
import { conf, job, save, simulated, task } from './fixtures.js';
import { logOf } from './log-of.js';

const GB = { memory: 1024, vcores: 1 };

/** The first application's stages, each as the tasks that it waits for, its delay, and its tasks' seconds. */
async function stagesIn(apps) {
  const settings = { container: GB, master: GB, resourceTypes: [], heartbeatMs: 1000 };
  const trace = await Trace.open([save(logOf(apps))], undefined, settings);
  const jobs = [];
  for await (const each of trace.readJobs()) jobs.push(each);
  return jobs[0].stages.map(({ after, delayMs, tasks }) => [
    after,
    delayMs / 1000,
    tasks.map((each) => each.durationMs / 1000),
  ]);
}

/** Another user's application, which makes room in the queue at each of these times. */
const makingRoom = (...times) => ({ at: 0.1, user: 'bob', tasks: times.map((time) => [2, time]) });

// biome-ignore format: a task to a pair
const TWO_WAVES = { tasks: [[2, 10], [2, 12], [30, 35], [31, 37]], satisfied: [3, 32] };

test('a wave that is like the last one is kept apart from it, without the time that it waited for room', async () => {
  expect(await stagesIn([TWO_WAVES, makingRoom(29.9)])).toEqual([
    [0, 0, [8, 10]],
    [2, 0, [5, 6]],
  ]);
});

test('a wave was not yet asked for while a later application of its user was served', async () => {
  const later = { at: 5, tasks: [[25, 50]] };
  expect((await stagesIn([TWO_WAVES, makingRoom(29.9), later]))[1]).toEqual([2, 12, [5, 6]]);
  expect((await stagesIn([TWO_WAVES, makingRoom(29.9), { ...later, user: 'eve' }]))[1]).toEqual([2, 0, [5, 6]]);
});

test('a wave that found room standing idle was asked for just then', async () => {
  expect((await stagesIn([TWO_WAVES]))[1]).toEqual([2, 17, [5, 6]]);
});

test('an ask that was never met was waiting, however far apart its grants are', async () => {
  expect(await stagesIn([{ ...TWO_WAVES, satisfied: [32] }])).toEqual([[0, 0, [8, 10, 5, 6]]]);
});

test('a first task was waiting if it took what was left of fresh room', async () => {
  const late = { tasks: [[22, 30, { node: 'h' }]] };
  // biome-ignore format: a task to a list
  const others = { at: 0.1, queue: 'other', tasks: [[2, 20, { node: 'h' }], [21, 40, { node: 'h' }]] };
  expect(await stagesIn([late])).toEqual([[0, 20, [8]]]);
  expect(await stagesIn([late, others])).toEqual([[0, 0, [8]]]);
});

test("room that was made anywhere counts only where the log does not name a task's node", async () => {
  const others = { at: 0.1, queue: 'other', tasks: [[2, 21]] };
  expect(await stagesIn([{ tasks: [[22, 30]] }, others])).toEqual([[0, 20, [8]]]);
  expect(await stagesIn([{ tasks: [[22, 30, { node: false }]] }, others])).toEqual([[0, 0, [8]]]);
});

test('a surplus container is no task, but one that ran or was held is', async () => {
  const released = (to, runs) => [2, to, { end: 'RELEASED', runs }];
  const tasks = [[2, 10], released(3, false), released(3, true), released(9, false)];
  expect(await stagesIn([{ tasks, satisfied: [3] }])).toEqual([[0, 0, [8, 1, 7]]]);
});

test('a task that was killed and run again counts once, at its full length', async () => {
  const killed = (from, to) => [from, to, { end: 'KILLED' }];
  const tasks = [killed(2, 6), [2, 12], killed(20, 23), [30, 50], killed(30, 50)];
  expect((await stagesIn([{ tasks, satisfied: [3] }]))[0]).toEqual([0, 0, [20, 10]]);
});

test('a master that sends stale counts is granted more than it runs, and gives that back', async () => {
  const granted = async (satisfied) => {
    let subscription;
    let grants = 0;
    const onStep = (system) => {
      subscription ??= system.events$.subscribe(({ kind, snapshot }) => {
        if (kind === 'rm-container' && snapshot?.value === 'ALLOCATED') grants++;
      });
    };
    const log = save(logOf([{ tasks: Array(4).fill([2, 30]), satisfied }]));
    const { containers, apps } = await simulated([log], { conf: conf(8), onStep });
    subscription.unsubscribe();
    expect([containers, apps.finished]).toEqual([4, 1]);
    return grants;
  };
  expect(await granted([3])).toBe((await granted([])) + 1);
});

test('a node that has just reported an end leaves out the heartbeat that would come right after', async () => {
  // The first task runs from 2 s, and its end is reported before the second job is submitted.
  const waitAfter = async (seconds) => {
    const jobs = [job('a', 0, [task(seconds), task(60)]), job('b', 12.9, [task(1)])];
    return (await simulated(jobs, { conf: conf(8) })).byId.b.waitMs;
  };
  expect([await waitAfter(10.2), await waitAfter(10.8)]).toEqual([100, 1100]);
});
