// Plays cases to a real CapacityScheduler and to `check`, and says where they differ.
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkConfiguration } from '../../src/analysis/check.ts';
import { configurationXml, loadConfiguration, readProperties } from '../../src/hadoop/config/load.ts';
import { allQueues } from '../../src/records/queue-config.ts';
import { compileJava, finished, startJava } from '../peers/index.js';
import { change, generate, NODE, randomness } from './cases.js';

export const SAMPLES =
  process.env.YARNLET_SAMPLES ?? fileURLToPath(new URL('../../../shared/samples', import.meta.url));

/** Other people's queue files, if they are here: each as written, and as keys to change. */
export async function readSamples() {
  const directory = join(SAMPLES, 'configs');
  const names = existsSync(directory) ? (await readdir(directory)).filter((name) => name.startsWith('cs-')) : [];
  return Promise.all(
    names.map(async (name) => ({
      name,
      site: NODE,
      scheduler: Object.fromEntries(await readProperties(join(directory, name))),
      bytes: await readFile(join(directory, name)),
    })),
  );
}

/** One case in three starts from a sample, and one in three is a refresh. */
export function seededCase(seed, samples) {
  const random = randomness(seed);
  let start = samples.length > 0 && random.below(3) === 0 ? random.pick(samples) : generate(random);
  const isRefresh = random.below(3) === 0;
  for (let changes = random.below(isRefresh ? 2 : 3); changes > 0; changes--) start = change(start, random);
  return { name: `seed-${seed}`, start, refresh: isRefresh ? change(start, random) : undefined };
}

async function write(directory, { site, scheduler, bytes }) {
  await mkdir(directory, { recursive: true });
  await writeFile(join(directory, 'yarn-site.xml'), configurationXml(Object.entries(site)));
  await writeFile(join(directory, 'capacity-scheduler.xml'), bytes ?? configurationXml(Object.entries(scheduler)));
  return directory;
}

/** Hadoop's floats hold six figures. An amount must be exact, unless it stands for no limit. */
function* mismatches(path, ours, theirs) {
  if (typeof theirs === 'object') {
    const flat = { ...ours, ...ours?.custom };
    // Hadoop leaves the configured percentage on show when a queue's maximum comes to nothing.
    const stale = theirs.maximum?.memory === 0 ? 'absoluteMaximumCapacity' : undefined;
    for (const [name, value] of Object.entries(theirs))
      if (name !== stale) yield* mismatches(`${path}.${name}`, flat[name], value);
  } else if (typeof theirs === 'number' || theirs === 'NaN') {
    const expected = Math.min(Number(theirs) || 0, Number.MAX_SAFE_INTEGER);
    const slack = /Capacity$|Share$|Factor$|Percent$/.test(path) ? Math.abs(expected) * 1e-5 : 0;
    if (Math.abs((ours ?? 0) - expected) > slack) yield `${path}: ours ${ours}, Hadoop's ${theirs}`;
  } else if (ours !== theirs) yield `${path}: ours ${ours}, Hadoop's ${theirs}`;
}

function* capacityMismatches(report, verdict) {
  const queues = Object.fromEntries(
    report.queues.map((queue) => [queue.path, { ...queue, labels: { ...queue.labels, '': queue } }]),
  );
  const [ourPaths, theirPaths] = [queues, verdict.queues].map((each) => Object.keys(each).sort().join());
  if (ourPaths !== theirPaths) yield `queues: ours ${ourPaths}, Hadoop's ${theirPaths}`;
  else yield* mismatches('queues', queues, verdict.queues);
}

async function templateMismatches(directory, { created }) {
  const { cluster } = await loadConfiguration(directory);
  return allQueues(cluster.scheduler.root).flatMap(({ path, autoCreation }) => {
    if (!created[path]) return [];
    const { minimumUserLimitPercent, userLimitFactor, amShare, maximumAllocation, defaultLabel } = created[path];
    return [
      ...mismatches(`${path}.*`, autoCreation?.leaf, {
        minimumUserLimitPercent,
        userLimitFactor,
        amShare,
        maximumAllocation,
        defaultLabel,
      }),
    ];
  });
}

const disagreement = (stage, { errors: [error] }, { reason }) => [
  `${stage}: ours ${error ? `refuses (${error.key}: ${error.message})` : 'accepts'}, Hadoop's ${reason ? `refuses (${reason})` : 'accepts'}`,
];

/** Where `check` differs on purpose, it says so in one of these warnings. docs/check.md gives the reasons. */
const OTHER_CAPACITIES = /is listed twice|also lists queues/;
const UNSURE_REFRESH = /may fail any refresh/;
const NOT_REFRESHED = /does not apply this change|Hadoop keeps/;
const LEAF_DEFAULT =
  /capacity\.(global-queue-max-application|maximum-applications|user-limit-factor|minimum-user-limit-percent|node-locality-delay)$/;
const warns = ({ warnings }, pattern) => warnings.some(({ message }) => pattern.test(message));

async function startDifferences(directory, verdict) {
  const report = await checkConfiguration(directory, { nodes: 1 });
  const isLeafless = report.queues.every(({ kind }) => kind !== 'leaf');
  if (isLeafless && !verdict.reason && report.errors.some(({ key }) => LEAF_DEFAULT.test(key))) return [];
  if (report.errors.length > 0 !== 'reason' in verdict) return disagreement('start', report, verdict);
  return verdict.reason || warns(report, OTHER_CAPACITIES)
    ? []
    : [...capacityMismatches(report, verdict), ...(await templateMismatches(directory, verdict))];
}

/** A change must survive both the refresh and the next restart. */
async function refreshDifferences([from, directory], refreshed, restarted) {
  const report = await checkConfiguration(directory, { nodes: 1, from });
  const verdict = refreshed.reason ? refreshed : restarted;
  if (/used mixed of/.test(refreshed.reason) && warns(report, UNSURE_REFRESH)) return [];
  if (report.errors.length > 0 !== 'reason' in verdict) return disagreement('refresh', report, verdict);
  if (verdict.reason || warns(report, OTHER_CAPACITIES) || warns(report, NOT_REFRESHED)) return [];
  // Outside legacy queue mode, who gets the last core goes by the order of siblings, which Hadoop's refresh shuffles.
  const isComparable = (await loadConfiguration(directory)).cluster.scheduler.legacyQueueMode;
  return isComparable
    ? [...capacityMismatches(report, refreshed)].map((mismatch) => `after the refresh, ${mismatch}`)
    : [];
}

/** The first of `sources` answers. */
export async function askHadoop(questions, sources = ['SchedulerVerdict']) {
  const classes = await compileJava(sources.map((name) => fileURLToPath(new URL(`${name}.java`, import.meta.url))));
  const java = startJava(sources[0], [], { classpath: [classes], flags: ['-XX:-OmitStackTraceInFastThrow'] });
  java.stdin.end(questions.map((question) => `${question}\n`).join(''));
  const { code, stdout, stderr } = await finished(java);
  if (code !== 0) throw new Error(stderr);
  const lines = stdout.trim().split('\n');
  return new Map(questions.map((question, index) => [question, JSON.parse(lines[index])]));
}

/** For each case, whether and where Hadoop refuses it, and how `check` differs. One JVM judges them all. */
export async function compare(cases, scratch) {
  const directories = [];
  for (const { name, start, refresh } of cases) {
    const first = await write(join(scratch, name, 'start'), start);
    directories.push(refresh ? [first, await write(join(scratch, name, 'refresh'), refresh)] : [first]);
  }
  const verdicts = await askHadoop([...new Set(directories.flatMap((pair) => [...pair, pair.join('\t')]))]);
  const results = [];
  for (const [index, pair] of directories.entries()) {
    const verdict = verdicts.get(pair.join('\t'));
    const differences = [];
    for (const directory of pair) differences.push(...(await startDifferences(directory, verdicts.get(directory))));
    if (pair.length > 1 && verdict.refused !== 'start')
      differences.push(...(await refreshDifferences(pair, verdict, verdicts.get(pair[1]))));
    results.push({ name: cases[index].name, refused: verdict.refused, differences });
  }
  return results;
}
