// `check` against a real CapacityScheduler. YARNLET_CHECK_CASES=5000 runs more seeds than CI does.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compare, readSamples, seededCase } from './check/compare.js';

const CASES = Number(process.env.YARNLET_CHECK_CASES ?? 400);

test('check refuses what Hadoop refuses, at start and on refresh, and otherwise gives its capacities', {
  timeout: CASES * 1500,
}, async ({ onTestFinished }) => {
  const scratch = await mkdtemp(join(tmpdir(), 'yarnlet-check-'));
  onTestFinished(() => rm(scratch, { recursive: true }));
  const samples = await readSamples();
  const asWritten = samples.map((sample) => ({ name: sample.name, start: sample }));
  const seeded = Array.from({ length: CASES }, (_, seed) => seededCase(seed, samples));

  const results = await compare([...asWritten, ...seeded], scratch);

  expect(results.filter(({ differences }) => differences.length > 0)).toEqual([]);
  // Agreement means little unless each verdict is common.
  for (const verdict of [undefined, 'start', 'refresh']) {
    expect(results.filter(({ refused }) => refused === verdict).length).toBeGreaterThan(CASES / 20);
  }
});
