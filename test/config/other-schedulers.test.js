import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { checkConfiguration } from '../../src/analysis/check.ts';
import { createCluster, InputError } from '../../src/api/index.ts';
import { loadConfiguration } from '../../src/hadoop/config/load.ts';
import { brief, directoryOf, TWO_QUEUES, xml } from './support.js';

const KEY = 'yarn.resourcemanager.scheduler.class';
const PACKAGE = 'org.apache.hadoop.yarn.server.resourcemanager.scheduler.';
const FAIR = `${PACKAGE}fair.FairScheduler`;
const CAPACITY = `${PACKAGE}capacity.CapacityScheduler`;
const ALLOCATIONS = '<allocations><queue name="etl"><maxResources>lots</maxResources></queue></allocations>';

const yarnlet = (...args) =>
  spawnSync(process.execPath, ['dist/bin/yarnlet.js', ...args], { encoding: 'utf8', timeout: 30_000 });

test.each([
  [`${PACKAGE}fifo.FifoScheduler`, 'the FifoScheduler'],
  ['com.example.CapacityScheduler', 'com.example.CapacityScheduler'],
])('the library refuses %s', async (className, name) => {
  const conf = { [KEY]: className };
  for (const use of [() => checkConfiguration(conf), () => createCluster({ conf }).then((it) => it.stop())]) {
    await expect(use()).rejects.toThrow(InputError);
    await expect(use()).rejects.toThrow(name);
  }
});

test.each([
  [`${PACKAGE}fair.FairSheduler`, `the nearest is ${FAIR}`],
  [`${PACKAGE}CapacityScheduler`, `the nearest is ${CAPACITY}`],
  ['CapacityScheduler', `the nearest is ${CAPACITY}`],
  ['org.apache.hadop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler', `the nearest is ${CAPACITY}`],
  [`${CAPACITY}\n`, 'white space'],
])('%j is an error, and starts no cluster', async (className, message) => {
  const conf = directoryOf({ 'yarn-site.xml': xml({ [KEY]: className }), 'capacity-scheduler.xml': xml(TWO_QUEUES) });
  const { status, stdout } = yarnlet('check', conf, '--json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).errors).toMatchObject([{ key: KEY, line: 3, message: expect.stringContaining(message) }]);
  await expect(loadConfiguration(conf)).rejects.toThrow(message);
});

test('an allocation file is said to be ignored, unless the CapacityScheduler was chosen', async () => {
  const warningsWith = async (site) => {
    const files = { 'yarn-site.xml': xml(site), 'fair-scheduler.xml': ALLOCATIONS };
    return brief((await checkConfiguration(directoryOf(files))).warnings);
  };
  expect(await warningsWith({})).toEqual([expect.stringContaining(`Hadoop ignores this file: ${KEY}`)]);
  expect(await warningsWith({ [KEY]: CAPACITY })).toEqual([]);
});
