// Makes applications wait on Hadoop's own ResourceManager, and does there what `why` proposes.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { whyWaiting } from '../../dist/api/index.js';
import { testCommands } from './commands.js';
import { startHadoop } from './hadoop.js';
import { CAPACITY_WAITS, FAIR_WAITS } from './waits.js';

let hadoop;
beforeAll(async () => {
  hadoop = await startHadoop();
});
afterAll(() => hadoop?.stop());

const END_BY_THEMSELVES = ['heartbeat', 'locality-delay', 'stopping-containers'];

const REQUESTS = {
  blacklist: (app) => hadoop.allocate(app, [], { remove: [...hadoop.nodes] }),
  'strict-locality': (app) => hadoop.allocate(app, [{ location: '/default-rack' }, {}]),
  'placement-constraint': (app) => hadoop.askTagged(app, { count: 1, apart: false, call: 1 }),
};

async function apply(app, changes) {
  const settings = changes.filter(({ kind }) => kind === 'setting');
  if (settings.length > 0) await hadoop.refresh(Object.fromEntries(settings.map(({ key, value }) => [key, value])));
  for (const { kind, count, capacity, label, without } of changes) {
    if (kind === 'request') await REQUESTS[without](app);
    for (let added = 0; added < count; added++)
      await hadoop.addNode(capacity.memory, { vcores: capacity.vcores, label });
  }
}

/** One step less of the first setting, if that is a number which is searched for. */
function justShort([first, ...rest]) {
  const step = { percent: 0.01, maxAMShare: 0.01, factor: 0.1, apps: 1, maxRunningApps: 1, 'maximum-capacity': 1 };
  const [, unit] = Object.entries(step).find(([ending]) => first?.key?.endsWith(ending)) ?? [];
  const value = Number((first?.value - unit).toFixed(2));
  return Number.isNaN(value) ? undefined : [{ ...first, value }, ...rest];
}

async function startsWith(wait, app, changes) {
  let target = app;
  // A key that takes a restart is applied to a new ResourceManager, on which the same wait is made again.
  const atStart = changes.filter(({ restart }) => restart).map(({ key, value }) => [key, value]);
  if (atStart.length > 0) target = await make(wait, Object.fromEntries(atStart));
  const before = hadoop.containers[target];
  await apply(target, changes);
  await wait.pass?.(hadoop);
  await hadoop.beat();
  if (changes.some(({ key }) => /preemption|monitor/i.test(key))) await hadoop.preempt();
  return hadoop.containers[target] > before;
}

async function make({ settings, labels, make: makeWait, beats = true }, more = {}) {
  await hadoop.start({ ...settings, ...more }, labels);
  const app = await makeWait(hadoop);
  if (!beats) return app;
  await hadoop.beat();
  const held = hadoop.containers[app];
  await hadoop.beat(2);
  expect(hadoop.containers[app], 'it must wait on Hadoop').toBe(held);
  return app;
}

describe.each([
  ['CapacityScheduler', CAPACITY_WAITS],
  ['Fair Scheduler', FAIR_WAITS],
])("on Hadoop's %s", (_, waits) => {
  test.each(waits.map((wait) => [[wait.limit, wait.case].filter(Boolean).join(', '), wait]))('%s', async (_, wait) => {
    const app = await make(wait);
    const report = await whyWaiting(hadoop.url, { application: app });
    const [{ reasons, remedy, lacks }] = report.applications;
    expect(reasons[wait.reason ?? 0]?.limit).toBe(wait.limit);
    expect(remedy.outcome).toBe(END_BY_THEMSELVES.includes(wait.limit) ? 'wait' : 'change');
    expect(lacks.filter((lack) => lack.startsWith('Hadoop gives'))).toEqual([]);
    // Here the same search follows those for the older applications, on one copy.
    expect((await whyWaiting(hadoop.url)).applications).toContainEqual(report.applications[0]);
    const less = justShort(remedy.changes);
    if (less) expect(await startsWith(wait, app, less), `it must not start with ${less[0].value}`).toBe(false);
    expect(await startsWith(wait, app, remedy.changes)).toBe(true);
  });
});

describe('the commands', () => testCommands(() => hadoop));
