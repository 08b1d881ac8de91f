import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BUGS } from '../../interop/upstream/bugs.js';
import { checkConfiguration } from '../../src/analysis/check.ts';
import { readConfiguration } from '../../src/hadoop/config/read.ts';
import { brief, DOMINANT, keys, TWO_QUEUES } from './support.js';

const ONE_QUEUE = { 'root.queues': 'a', 'root.a.capacity': 100 };
const PARALLEL = { 'root.a.max-parallel-apps': 2 };
const PRIORITY = 'yarn.cluster.max-application-priority';
const SIZE_BASED = 'root.a.ordering-policy.fair.enable-size-based-weight';
const SHARED = { ...ONE_QUEUE, 'root.a.ordering-policy': 'fair', 'root.a.minimum-user-limit-percent': 50 };
const NESTED = { ...TWO_QUEUES, 'root.a.queues': 'x,y', 'root.a.x.capacity': 50, 'root.a.y.capacity': 50 };
const [OUTER, INNER] = [{ 'root.a.maximum-capacity': 80 }, { 'root.a.x.maximum-capacity': 60 }];
const TEMPLATE = 'root.a.auto-queue-creation-v2.template.max-parallel-apps';
const CREATING = { 'root.queues': 'a', 'root.a.capacity': '1w', 'root.a.auto-queue-creation-v2.enabled': true };
const MANAGED = 'root.b.auto-create-child-queue.enabled';
const PREEMPTING = { ...TWO_QUEUES, 'yarn.resourcemanager.scheduler.monitor.enable': true };

/** Each warning of a bug, as `name at key`. */
async function exposures(settings) {
  const { errors, warnings } = await checkConfiguration(keys(settings));
  expect(errors).toEqual([]);
  return brief(warnings).flatMap((warning) => {
    const [, key, name] = /^(\S+): this exposes a bug \((\S+)\)/.exec(warning) ?? [];
    return name ? `${name} at ${key}` : [];
  });
}

const at = (key, ...names) => names.map((name) => `${name} at ${key}`);

test.each([
  [{ ...ONE_QUEUE, ...PARALLEL }, at('root.a.max-parallel-apps', 'killed-while-held')],
  [{ ...TWO_QUEUES, ...PARALLEL }, at('root.a.max-parallel-apps', 'killed-while-held', 'move-keeps-place')],
  [{ ...NESTED, ...PARALLEL }, at('root.a.max-parallel-apps', 'killed-while-held', 'move-keeps-place')],
  [{ ...TWO_QUEUES, 'max-parallel-apps': 2 }, at('max-parallel-apps', 'killed-while-held', 'move-keeps-place')],
  [{ ...CREATING, [TEMPLATE]: 2 }, at(TEMPLATE, 'killed-while-held', 'move-keeps-place')],
  [{ ...TWO_QUEUES, 'user.max-parallel-apps': 2 }, at('user.max-parallel-apps', 'killed-while-held')],
  [{ ...TWO_QUEUES, 'user.ann.max-parallel-apps': 2 }, at('user.ann.max-parallel-apps', 'killed-while-held')],
  [{ ...ONE_QUEUE, [PRIORITY]: 5 }, at(PRIORITY, 'priority-lost-on-retry')],
  [
    { ...ONE_QUEUE, ...PARALLEL, [PRIORITY]: 5 },
    [
      ...at('root.a.max-parallel-apps', 'killed-while-held', 'priority-lifts-hold'),
      ...at(PRIORITY, 'priority-lost-on-retry'),
    ],
  ],
  [
    { ...SHARED, ...PARALLEL, 'root.a.maximum-applications': 4 },
    [...at('root.a.max-parallel-apps', 'killed-while-held'), ...at('root.a.maximum-applications', 'held-not-counted')],
  ],
  [
    { ...ONE_QUEUE, ...PARALLEL, 'root.a.maximum-applications': 4 },
    at('root.a.max-parallel-apps', 'killed-while-held'),
  ],
  [{ ...SHARED, [SIZE_BASED]: true }, at(SIZE_BASED, 'fair-order-starts-waiting')],
  [
    { ...TWO_QUEUES, 'root.a.minimum-user-limit-percent': 50, 'root.b.minimum-user-limit-percent': 25 },
    at('root.a.minimum-user-limit-percent', 'waiting-user-starves'),
  ],
  [{ ...NESTED, 'root.a.user-settings.ann.weight': 0.5 }, at('root.a.user-settings.ann.weight', 'weight-of-another')],
  [
    { ...NESTED, ...OUTER, ...INNER, 'resource-calculator': DOMINANT },
    at('root.a.x.maximum-capacity', 'dominant-blocks-node'),
  ],
  [{ ...PREEMPTING, [MANAGED]: true }, at(MANAGED, 'empty-parent-stops-preemption')],
])('%j is exposed to %j', async (settings, expected) => {
  expect((await exposures(settings)).sort()).toEqual(expected.sort());
});

test.each([
  TWO_QUEUES,
  { ...TWO_QUEUES, ...PARALLEL, 'root.a.state': 'STOPPED' },
  { ...TWO_QUEUES, 'root.c.max-parallel-apps': 2 },
  { ...SHARED, 'root.a.maximum-applications': 4 },
  { ...ONE_QUEUE, [SIZE_BASED]: true },
  { ...ONE_QUEUE, 'root.a.user-settings.ann.weight': 1 },
  { ...ONE_QUEUE, 'root.a.user-settings.ann.weight': 0.5, 'root.a.user-limit-factor': -1 },
  { ...NESTED, ...OUTER, ...INNER },
  { ...NESTED, ...OUTER, 'resource-calculator': DOMINANT },
  { ...NESTED, ...INNER, 'resource-calculator': DOMINANT },
  { ...TWO_QUEUES, [MANAGED]: true },
  { ...PREEMPTING, ...CREATING, 'root.b.capacity': '1w', 'root.queues': 'a,b' },
])('%j is exposed to none', async (settings) => {
  expect(await exposures(settings)).toEqual([]);
});

test("yarnlet's own cluster, which has none of these bugs, is not warned of them", async () => {
  const { properties } = await readConfiguration(keys({ ...TWO_QUEUES, ...PARALLEL }));
  expect(properties.warnings).toEqual([]);
});

test('the page lists exactly the bugs that have a reproduction', () => {
  const page = readFileSync(new URL('../../docs/hadoop-bugs.md', import.meta.url), 'utf8');
  const listed = Array.from(page.matchAll(/^\| `([a-z-]+)` \|/gm), ([, name]) => name);
  expect(listed).toEqual(Object.keys(BUGS));
});
