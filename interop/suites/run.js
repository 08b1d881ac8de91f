// Runs MapReduce's and Tez's own tests on Hadoop's MiniYARNCluster and on ours. docs/verification.md has the results.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { wholeNumber } from '../../dist/cli/arguments.js';
import { hadoopVersion, installHadoop } from '../peers/install.js';
import { compileDropIn } from './drop-in.js';
import { archiveClasses, installSuites } from './jvm.js';
import { runClass } from './run-class.js';
import { SUITES } from './suites.js';
import { lostTests, passed, summarize } from './summary.js';

const SIDES = ['hadoop', 'yarnlet'];

const command = new Command('npm run test:peers --')
  .argument('[names...]', `suites (${Object.keys(SUITES).join(', ')}) or classes, such as TestMRJobs (default: all)`)
  .addOption(new Option('--side <cluster>', 'run on this cluster alone').choices(SIDES))
  .option('--sample <tests>', 'take whole classes, in seeded order, until this many tests pass', wholeNumber(1))
  .option('--seed <number>', 'for --sample', wholeNumber(0), 1)
  .option('--patience <factor>', "multiply the tests' own time limits, on a loaded machine", wholeNumber(1), 1)
  .option('--results <dir>', "holds each class's result and output", 'reports/peers')
  .option('--resume', 'use the results there, but run again each class that lost a test on yarnlet')
  .option('--json', 'print [{suite, passedOnHadoop, passedOnYarnlet, hadoopMs, yarnletMs, lost}]; use npm run -s')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const options = command.opts();

function chosenClasses() {
  const all = Object.entries(SUITES).flatMap(([suite, { classes }]) => classes.map((name) => ({ suite, name })));
  const fits = ({ suite, name }, wanted) => suite === wanted || `.${name}`.endsWith(`.${wanted}`);
  const unknown = command.args.find((wanted) => !all.some((each) => fits(each, wanted)));
  if (unknown) command.error(`No suite or class is named ${unknown}.`);
  const rank = ({ name }) => createHash('sha256').update(`${options.seed} ${name}`).digest();
  return all
    .filter((each) => command.args.length === 0 || command.args.some((wanted) => fits(each, wanted)))
    .sort((a, b) => rank(a).compare(rank(b)));
}

const classes = chosenClasses();
const [installed] = await Promise.all([installSuites(), installHadoop(hadoopVersion)]);
const dropIn = await compileDropIn();
for (const side of SIDES) await mkdir(join(options.results, side), { recursive: true });

if (!existsSync(installed.archive)) {
  console.error('Archiving the classes that these JVMs load, once.');
  await archiveClasses(installed, async (flags) => {
    const log = join(options.results, 'archive.log');
    for (const { quick } of Object.values(SUITES)) await runClass(installed, quick, { log, flags, patience: 5 });
  });
}

async function resultOf(name, side, onHadoop) {
  const path = join(options.results, side, name);
  const kept = options.resume && existsSync(`${path}.json`) && JSON.parse(await readFile(`${path}.json`, 'utf8'));
  if (options.side && options.side !== side) return kept || undefined;
  if (kept && (side === 'hadoop' || lostTests({ name, hadoop: onHadoop, yarnlet: kept }).length === 0)) return kept;
  const { patience } = options;
  const result = await runClass(installed, name, {
    log: `${path}.log`,
    patience,
    dropIn: side === 'yarnlet' ? dropIn : undefined,
  });
  await writeFile(`${path}.json`, JSON.stringify(result));
  const count = `${passed(result).length} of ${Object.keys(result.tests).length}`;
  console.error(
    `${name} on ${side}: ${count} in ${result.ms} ms, with ${result.cpuMs} ms of CPU at load ${result.load}`,
  );
  return result;
}

const rows = [];
let sampled = 0;
for (const { suite, name } of classes) {
  if (sampled >= options.sample) break;
  const hadoop = await resultOf(name, 'hadoop');
  const yarnlet = await resultOf(name, 'yarnlet', hadoop);
  rows.push({ suite, name, hadoop, yarnlet });
  sampled += passed(hadoop ?? yarnlet).length;
}

const summary = summarize(rows);
if (options.json) console.log(JSON.stringify(summary, undefined, 2));
else console.table(summary.map(({ lost, ...figures }) => figures));
const lost = summary.flatMap((suite) => suite.lost);
for (const { test, cause } of lost) console.error(`${test} failed on yarnlet: ${cause}`);
process.exitCode = lost.length > 0 ? 1 : 0;
