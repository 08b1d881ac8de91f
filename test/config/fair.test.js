// interop/check-fair.test.js holds the verdicts and shares to Hadoop's. These are about what is said, and where.
import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { checkConfiguration } from '../../src/analysis/check.ts';
import { createCluster } from '../../src/api/index.ts';
import { allocations, brief, directoryOf, FAIR_SCHEDULER, fairDirectory, fileOf, percentages, xml } from './support.js';

const FILE = 'yarn.scheduler.fair.allocation.file';
const queue = (name, inside = '') => `<queue name="${name}">${inside}</queue>`;
const rules = (...names) =>
  `<queuePlacementPolicy>${names.map((name) => `<rule name=${name}/>`).join('')}</queuePlacementPolicy>`;
const check = (elements, options) => checkConfiguration(fileOf(allocations(...elements)), options);
const yarnlet = (...args) =>
  spawnSync(process.execPath, ['dist/bin/yarnlet.js', ...args], { encoding: 'utf8', timeout: 30_000 });

const SHARED = [
  queue(
    'etl',
    `<weight>3</weight><maxResources>50%</maxResources>${queue('day')}${queue('night', '<weight>4</weight>')}`,
  ),
  queue('adhoc', '<minResources>24576 mb, 4 vcores</minResources>'),
  queue('rest'),
];

test('steady shares go by weight, within maximums and, on a known cluster, minimums', async () => {
  expect(percentages(await check(SHARED))).toMatchObject({ 'root.etl.night': [40, 50], 'root.adhoc': [25, 100] });
  expect(percentages(await check(SHARED, { nodes: 6 }))).toMatchObject({
    'root.etl': [37.5, 50],
    'root.adhoc': [50, 100],
  });
});

test.each([
  ['4096 mb, 2 vcores', 4096],
  ['2vcores,4096MB', 4096],
  ['memory-mb=4096, vcores=2', 4096],
  ['25%', 2048],
  ['25% memory, 50% cpu', 2048],
  ['vcores=50%, memory-mb=75%', 6144],
])('a maximum may be written as %s', async (text, memory) => {
  const { errors, warnings, queues } = await check([queue('a', `<maxResources>${text}</maxResources>`)], { nodes: 1 });
  expect([errors, warnings, queues[1].maximum.memory]).toEqual([[], [], memory]);
});

test.each([
  [queue('a', '<maxResources>lots</maxResources>'), /^root.a.maxResources: "lots" is not of the form/],
  [queue('a', '<weight></weight>'), /^root.a.weight: <weight> is empty/],
  [queue('a', '<schedulingPolicy>capacity</schedulingPolicy>'), /is not fair, drf, fifo/],
  [queue('a.b'), /no dot/],
  [queue('a', `<maxAMShare>0.2</maxAMShare>${queue('b')}`), /only a leaf may have <maxAMShare>/],
  [rules('"default"', '"user"'), /can never be reached/],
  [rules('"specified"'), /could pass the last rule/],
  [rules('"group"'), /not the name of a rule/],
])('%s is an error, with its line, and starts no cluster', async (element, message) => {
  const conf = fairDirectory([queue('fine'), element]);
  const { errors } = await checkConfiguration(conf);
  expect([brief(errors), errors[0].line]).toEqual([[expect.stringMatching(message)], 3]);
  await expect(createCluster({ conf })).rejects.toThrow('fair-scheduler.xml:3: ');
});

test.each([
  [queue('a', '<maxResource>50%</maxResource>'), /did you mean <maxResources>/],
  [queue('a', '<userMaxAppsDefault>5</userMaxAppsDefault>'), /belongs directly in <allocations>/],
  ['<weight>2</weight>', /belongs in a <queue>/],
  [queue('a', '<maxRunningJobs>5</maxRunningJobs>'), /before YARN, which has <maxRunningApps>/],
  [
    queue('a', '<minResources>9000 mb, 1 vcores</minResources><maxResources>8000 mb, 1 vcores</maxResources>'),
    /above the maximum/,
  ],
  [queue('a', '<maxResources>memory-mb=8192</maxResources>'), /vcores that this leaves out as none/],
  [queue('a', '<minResources>50%</minResources>'), /no percentage/],
  [queue('a', '<schedulingPolicy>drf</schedulingPolicy>'), /does not create this queue/],
  [queue('a', '<aclSubmitApps>ann</aclSubmitApps>'), /keeps no one out/],
  [queue('a', '<minSharePreemptionTimeout>5</minSharePreemptionTimeout>'), /preemption is off/],
  [rules('"user" create="false"', '"user" create="false"', '"default"'), /can never be reached/],
])('%s is a warning, with its line', async (element, message) => {
  const { errors, warnings } = await checkConfiguration(fairDirectory([queue('fine'), element]));
  expect([errors, brief(warnings), warnings[0].line]).toEqual([[], [expect.stringMatching(message)], 3]);
});

test('a queue that is both a leaf and a parent is warned of', async () => {
  const { warnings } = await check([queue('a', queue('b')), queue('a')]);
  expect(warnings).toContainEqual(
    expect.objectContaining({ line: 3, message: expect.stringContaining('may lose its children') }),
  );
});

describe('the allocation file that a site names', () => {
  const site = (file) => xml({ 'yarn.resourcemanager.scheduler.class': FAIR_SCHEDULER, [FILE]: file });

  test("is read from a copy of the cluster's directory, which is said", async () => {
    const files = { 'yarn-site.xml': site('/not/here/pools.xml'), 'pools.xml': allocations(queue('a')) };
    const { queues, unchecked } = await checkConfiguration(directoryOf(files));
    expect([queues[1].path, brief(unchecked)]).toEqual(['root.a', [expect.stringContaining('read in its place')]]);
  });

  test('gives no verdict if it cannot be had', () =>
    expect(checkConfiguration(directoryOf({ 'yarn-site.xml': site('hdfs://nn/pools.xml') }))).rejects.toThrow(
      'put a copy',
    ));

  test('is a warning where Hadoop would start without it', async () => {
    const { warnings } = await checkConfiguration(directoryOf({ 'yarn-site.xml': site('pools.xml') }));
    expect(brief(warnings)).toEqual([expect.stringContaining('starts with no queue')]);
  });
});

test('a file that is cut short, or nested too deep, gives 2 and its line', () => {
  for (const text of ['<allocations>\n<queue name="a">', `<allocations>\n${'<queue name="a">'.repeat(100_000)}`])
    expect(yarnlet('check', fileOf(text))).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^yarnlet: .*:2: .*\n$/),
    });
});

describe('a move to the CapacityScheduler', () => {
  const from = () =>
    fairDirectory(
      [
        queue('a', '<weight>3</weight><maxResources>8192 mb, 8 vcores</maxResources>'),
        queue('b', '<minResources>2048 mb, 1 vcores</minResources>'),
        rules('"specified" create="false"', '"primaryGroup" create="false"', '"default" queue="b"'),
      ],
      { 'yarn.nodemanager.resource.memory-mb': 16_384 },
    );
  const to = () => fileOf(xml({ 'root.queues': 'a,b', 'root.a.capacity': '3w', 'root.b.capacity': '1w' }));

  test("shows each queue's changes on the old site's nodes, who goes elsewhere, and what is lost", async () => {
    const { errors, changes } = await checkConfiguration(to(), { from: from(), nodes: 1 });
    expect(errors).toEqual([]);
    expect(changes.queues.find(({ path }) => path === 'root.a').settings).toEqual(
      expect.arrayContaining([
        { name: 'absoluteCapacity', from: 50, to: 75 },
        { name: 'absoluteMaximumCapacity', from: 50, to: 100 },
      ]),
    );
    expect(changes.placements).toContainEqual({ user: 'someone', groups: ['a'], queue: 'default', from: 'root.a' });
    expect(changes.placements.filter((each) => each.queue === 'root.a')).toEqual([]);
    expect(changes.noEquivalent.map(({ key }) => key)).toEqual(
      expect.arrayContaining(['root.b.minResources', 'root.a.maxResources']),
    );
  });

  test('is printed', () => {
    const { status, stdout } = yarnlet('check', to(), '--from', from());
    expect(status).toBe(0);
    expect(stdout).toMatch(/^someone +some-group +default +root\.b +rejected$/m);
    expect(stdout).toMatch(/^no equivalent: root\.b\.minResources: /m);
  });
});
