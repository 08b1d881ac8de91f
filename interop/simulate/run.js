// Tests `yarnlet simulate --compare` as a forecast, against real Hadoop. See "Accuracy" in docs/simulate.md.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import install, { hadoopVersion } from '../peers/install.js';
import { CHANGES, CONFIGURATIONS } from './configurations.js';
import { FIGURES, forecast, isWithinBound, measured } from './forecast.js';
import { filesOf, playOnHadoop } from './hadoop.js';
import { workloadOf } from './workload.js';

function wholeNumber(text) {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const { seed, dir, reuse } = new Command('npm run test:forecast --')
  .description('Runs jobs on Hadoop, forecasts three changes from its log, and runs the jobs again under each change.')
  .option('--seed <number>', 'decides the jobs', wholeNumber, 1)
  .option('--dir <directory>', "where Hadoop's logs are kept", '.cache/forecast')
  .option('--reuse', 'forecasts from the logs that are kept for this seed, and plays only the runs that are missing')
  .addHelpText('after', '\nExample:\n  npm run test:forecast -- --seed 7')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const directoryOf = (name) => join(resolve(dir), `hadoop-${hadoopVersion}-seed-${seed}`, name);
const again = (name) => `${name}-again`;
const runs = [...Object.entries(CONFIGURATIONS), ...CHANGES.map(({ to }) => [again(to), CONFIGURATIONS[to]])].map(
  ([name, configuration]) => [directoryOf(name), configuration],
);

const workload = workloadOf(seed);
const toPlay = runs.filter(([directory]) => !(reuse && existsSync(filesOf(directory).results)));
if (toPlay.length > 0) {
  await install();
  console.error(`Playing ${workload.jobs.length} jobs on ${toPlay.length} ResourceManagers, in ${directoryOf('')}`);
  await playOnHadoop(workload, toPlay);
}

const seconds = (ms) => (ms / 1000).toFixed(1);
const beside = (ms, realMs) => (isWithinBound(ms, realMs) ? seconds(ms) : `**${seconds(ms)}**`);
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);
const COLUMNS = ['Hadoop', 'Forecast', 'Hadoop again'];
const HEADINGS = ['Queue', 'Wait before', ...COLUMNS, 'Turnaround before', ...COLUMNS, 'Verdict'];

const rows = [];
for (const { title, from, to } of CHANGES) {
  const repeated = await measured(directoryOf(again(to)));
  console.log(`${title}\n`);
  printRow(HEADINGS);
  printRow(HEADINGS.map(() => '---'));
  for (const row of await forecast(directoryOf(from), directoryOf(to))) {
    const { queue, before, after, predicted, verdict, misses } = row;
    const second = repeated.queues.get(queue);
    const cells = FIGURES.flatMap((name) => [
      seconds(before[name]),
      seconds(after[name]),
      beside(predicted[name], after[name]),
      beside(second[name], after[name]),
    ]);
    printRow([queue, ...cells, misses.includes('verdict') ? `**${verdict}**` : verdict]);
    rows.push({ misses, noise: FIGURES.filter((name) => !isWithinBound(second[name], after[name])) });
  }
  console.log();
}

const misses = rows.flatMap((row) => row.misses);
const wrongVerdicts = misses.filter((name) => name === 'verdict').length;
const means = rows.length * FIGURES.length;
const lateMs = Math.max(...(await Promise.all(runs.map(async ([directory]) => (await measured(directory)).lateMs))));
console.log(`Times are means in seconds. What is **marked** is off by more than 10% and more than one heartbeat.
The forecast misses ${misses.length - wrongVerdicts} of ${means} means, and ${wrongVerdicts} of ${rows.length} verdicts are wrong.
Hadoop's second run misses ${rows.flatMap((row) => row.noise).length} of its first run's ${means} means.
In the most disturbed run, heartbeats and tasks were ${lateMs.toFixed(1)} ms late on average.`);
process.exitCode = misses.length > 0 ? 1 : 0;
