import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readConfiguration, readProperties } from '../../dist/hadoop/config/read.js';
import { compare } from './compare.js';
import { PREFIX } from './configurations.js';
import { withHadoop } from './hadoop.js';
import { record } from './scripts.js';
import { seeds, survey } from './survey.js';

const SAMPLES = process.env.YARNLET_SAMPLES ?? '../shared/samples';

test('seeded scripts differ from Hadoop only on purpose', async () => {
  const eager = seeds(1, 10).map((each) => ({ ...each, eager: true }));
  const { unexplained, agreed } = await survey([...seeds(1, 40), ...eager]);
  expect(unexplained).toEqual([]);
  expect(agreed).toBeGreaterThanOrEqual(44);
});

test('so do scripts in which the ResourceManager restarts', async () => {
  const { unexplained, agreed } = await survey(seeds(1, 10).map((each) => ({ ...each, restarts: true })));
  expect(unexplained).toEqual([]);
  expect(agreed).toBeGreaterThanOrEqual(9);
});

test('the comparison notices a scheduler that decides otherwise', () =>
  withHadoop(async (play) => {
    const recording = await record(1);
    const properties = { ...recording.properties, [`${PREFIX}per-node-heartbeat.maximum-offswitch-assignments`]: '5' };
    const { difference } = compare(recording, await play({ ...recording.script, properties }));
    expect(difference).toMatchObject({ step: { op: 'heartbeat' }, cause: undefined });
  }));

test.skipIf(!existsSync(SAMPLES))('so do scripts on each valid sample configuration', async () => {
  const cases = [];
  for (const name of readdirSync(join(SAMPLES, 'configs')).filter((file) => file.startsWith('cs-'))) {
    const queues = Object.fromEntries(await readProperties(join(SAMPLES, 'configs', name)));
    if (name.includes('gpu')) queues['yarn.resource-types'] = 'gpu';
    const { errors } = (await readConfiguration(queues)).properties;
    if (errors.length === 0) cases.push(...seeds(1, 2).map((each) => ({ ...each, name, queues })));
  }
  const { unexplained, scripts } = await survey(cases);
  expect(unexplained).toEqual([]);
  expect(scripts).toBeGreaterThanOrEqual(14);
});
