// The tests generated from our localized-resource chart, run on Hadoop's own class.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { generateTests } from '../../src/api/testing.ts';
import { compileJava, runJava } from '../peers/index.js';

const SOURCES = ['Adapter', 'RunSuite', 'LocalizedResourceAdapter'].map((name) =>
  fileURLToPath(new URL(`${name}.java`, import.meta.url)),
);

async function runOnHadoop(suite) {
  const directory = await mkdtemp(join(tmpdir(), 'yarnlet-model-adapter-'));
  onTestFinished(() => rm(directory, { recursive: true }));
  const file = join(directory, 'suite.json');
  await writeFile(file, JSON.stringify(suite));
  const { code, stdout, stderr } = await runJava('RunSuite', [file], { classpath: [await compileJava(SOURCES)] });
  return { code, lines: stdout.split('\n').filter((line) => /^(passed|FAILED) /.test(line)), stderr };
}

test("Hadoop's LocalizedResource passes every path", async () => {
  const suite = generateTests('localized-resource');
  const { stderr, ...result } = await runOnHadoop(suite);
  expect(result, stderr).toEqual({ code: 0, lines: suite.paths.map(({ name }) => `passed ${name}`) });
});

test('it fails exactly those paths whose expectations have been changed', async () => {
  const suite = generateTests('localized-resource');
  const failing = suite.paths.filter(({ steps }) => steps.at(-1).state === 'FAILED' && steps.at(-1).outputs.pop());
  const { code, lines } = await runOnHadoop(suite);
  expect(code).toBe(1);
  const names = lines.flatMap((line) => /^FAILED (.*?): after /.exec(line)?.[1] ?? []);
  expect(names).toEqual(failing.map(({ name }) => name));
});
