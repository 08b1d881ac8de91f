import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkConfiguration } from '../../../dist/analysis/check.js';
import { seeds } from '../survey.js';
import { FAIR } from './configurations.js';
import { surveyFair } from './survey.js';

const SAMPLES = join(process.env.YARNLET_SAMPLES ?? '../shared/samples', 'fair');

async function sampleCases() {
  const cases = [];
  for (const name of existsSync(SAMPLES) ? readdirSync(SAMPLES) : []) {
    const file = join(SAMPLES, name, 'fair-scheduler.xml');
    const isValid = await checkConfiguration(file).then(
      ({ errors }) => errors.length === 0,
      () => false,
    );
    if (isValid) cases.push({ seed: 1, allocations: readFileSync(file, 'utf8') });
  }
  return cases;
}

test("seeded scripts differ from Hadoop's FairScheduler only on purpose", async () => {
  const { unexplained, agreed, scripts } = await surveyFair([...seeds(1, 24), ...(await sampleCases())]);
  expect(unexplained).toEqual([]);
  expect(agreed).toBeGreaterThanOrEqual(scripts - 3);
});

test('the comparison notices a scheduler that decides otherwise', async () => {
  const alter = ({ properties, ...script }) => ({
    ...script,
    properties: { ...properties, [`${FAIR}assignmultiple`]: String(properties[`${FAIR}assignmultiple`] !== 'true') },
  });
  expect((await surveyFair(seeds(1, 2), { alter })).unexplained).not.toEqual([]);
});
