// One task: counts the long words in its own share of the lines.
import { readFileSync } from 'node:fs';

const index = Number(process.env.YARNLET_TASK_INDEX);
const tasks = Number(process.env.YARNLET_TASK_COUNT);
const lines = readFileSync(process.argv[2], 'utf8').split('\n');

const counts = new Map();
for (const line of lines.filter((_, number) => number % tasks === index)) {
  for (const word of line.toLowerCase().match(/[a-z]{6,}/g) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
}
console.log(JSON.stringify([...counts]));
