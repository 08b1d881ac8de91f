// Usage: node interop/answers/run.js [SEQUENCES] [--first SEED] [--recording FILE]. See docs/verification.md.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import install from '../peers/install.js';
import { recordHadoop, survey } from './survey.js';

const options = { first: { type: 'string', default: '1' }, recording: { type: 'string' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [count, first] = [positionals[0] ?? '50', values.first].map(Number);
if (![count, first].every((number) => Number.isSafeInteger(number) && number > 0)) {
  console.error('The number of sequences and the first seed are whole numbers above 0.');
  process.exit(2);
}

async function recording(file) {
  if (file && existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
  await install();
  const recorded = await recordHadoop(Array.from({ length: count }, (_, index) => first + index));
  if (file) writeFileSync(file, JSON.stringify(recorded));
  return recorded;
}

const summary = await survey(await recording(values.recording));
console.log(JSON.stringify(summary, null, 2));
if (summary.unexplained.length > 0) process.exitCode = 1;
