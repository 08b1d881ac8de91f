import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { REASONS } from './reasons.js';
import { recordHadoop, survey } from './survey.js';

test('calls get the answers that Hadoop gives, but for the differences that are recorded', async () => {
  const { calls, refused, unexplained } = await survey(await recordHadoop([2, 4]));
  expect(unexplained).toEqual([]);
  expect(refused).toBeGreaterThan(10);
  expect(calls - refused).toBeGreaterThan(50);
});

test('the manual gives the reason for each difference', () => {
  const page = readFileSync(new URL('../../docs/differences.md', import.meta.url), 'utf8');
  expect(REASONS.filter((reason) => !page.includes(`| ${reason} |`))).toEqual([]);
});
