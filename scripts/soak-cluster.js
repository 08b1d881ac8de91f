// Usage: node scripts/soak-cluster.js [MINUTES] [--seed N] [--fair]. Needs a build.
// Runs mixed jobs through a real `yarnlet up`, in rounds, while nodes are lost, downloads fail, containers are killed,
// clients hang up, and the ResourceManager restarts and fails over. The seed fixes the jobs and the faults, though not
// how they interleave. After each round the cluster comes to rest, and is measured. It keeps a bounded history, so the
// measure to come back to is taken once that is full. Every setting is the default, but --fair picks the Fair Scheduler.
import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { FAIR_SCHEDULER } from '#dist/hadoop/config/scheduler-class.js';
import { configurationXml } from '#dist/hadoop/config/write-xml.js';
import { DEFAULT_CLUSTER_CONFIG } from '#dist/records/cluster-config.js';
import { seeded } from '../test/cache/workload.js';
import { faultsFor } from './soak/faults.js';
import { APPS, jobsFor } from './soak/jobs.js';
import { startOrigin } from './soak/origin.js';
import { holdings } from './soak/probe.js';
import { NODES, serve } from './soak/served.js';

const FAIR_SITE = {
  'yarn.resourcemanager.scheduler.class': FAIR_SCHEDULER,
  // As in Hadoop, the user root could have no queue of their own.
  'yarn.scheduler.fair.user-as-default-queue': 'false',
};
const STEPS_PER_ROUND = 80;
const STEP_MS = 330;
const PATIENCE_MS = 90_000;
const REST_MS = 15_000;
/** How much more may be held than at the beginning. The history's entries vary in size, and timers come and go. */
const SLACK = {
  heapMb: 4,
  timers: NODES.length,
  descriptors: 0,
  handles: 0,
  children: 0,
  actors: 0,
  strays: 0,
  scratchFiles: 0,
};
/** Its connection takes two more sockets through a relay than directly, and a failover may leave it on either. */
const CLIENT_SLACK = { heapMb: SLACK.heapMb, timers: SLACK.timers, descriptors: 2, handles: 2 };
const JOB_WEIGHTS = { rest: 14, library: 16, master: 6, command: 1, interruptedCommand: 1, clusterCommand: 1 };

const options = { seed: { type: 'string', default: '1' }, fair: { type: 'boolean' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const minutes = Number(positionals[0] ?? 30);
const history = DEFAULT_CLUSTER_CONFIG.maxCompletedApplications;
const random = seeded(Number(values.seed));
const pick = (choices) => choices[random(choices.length)];
setFlagsFromString('--expose-gc');
globalThis.gc = runInNewContext('gc');

// Whatever the cluster and its clients put among the temporary files is then in one place, to be counted.
const root = mkdtempSync(join(tmpdir(), 'yarnlet-soak-'));
const [temporary, clientLogs] = ['tmp', 'client-logs'].map((name) => join(root, name));
mkdirSync(temporary);
process.env.TMPDIR = temporary;

const origin = await startOrigin();
const site = join(root, 'yarn-site.xml');
writeFileSync(site, configurationXml(Object.entries(FAIR_SITE)));
writeFileSync(join(root, 'fair-scheduler.xml'), '<allocations><queue name="default"/></allocations>');
const served = await serve(clientLogs, values.fair ? ['--conf', site] : []);
const jobs = jobsFor({ served, origin, random, pick });
const faults = faultsFor({ served, random, pick });
const jobNames = Object.entries(JOB_WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name));
const tally = {};
const failures = new Set();

function fail(failure) {
  if (!failures.has(failure)) console.error(`FAILED ${failure}`);
  failures.add(failure);
}

process.on('warning', ({ stack }) => fail(`the client was warned: ${stack}`));

async function audit(settled = false) {
  const { breaches, ...counts } = await served.rest('GET', `/yarnlet/v1/audit?settled=${settled}`);
  if (counts.invalidEvents > 0) fail('invalid events: the cluster has met some');
  return { ...counts, breaches: breaches.map(({ invariant, detail }) => `invariant ${invariant}: ${detail}`) };
}

async function whatWaits() {
  const outputs = await Promise.all(['status', 'why'].map((command) => text(served.cli(command).stdout)));
  return outputs.join('\n');
}

async function attempt(name, work) {
  const giveUp = new AbortController();
  const tooLong = sleep(PATIENCE_MS, 'never ended', giveUp);
  const outcome = await Promise.race([work, tooLong]).catch((failure) => fail(`${name}: ${failure.stack}`));
  giveUp.abort();
  if (outcome === 'never ended') fail(`every job ends: a ${name} did not.\n${await whatWaits()}`);
  const key = name in jobs ? `${name} ${outcome}` : name;
  tally[key] = (tally[key] ?? 0) + 1;
}

async function playRound() {
  const underWay = [];
  for (let step = 0; step < STEPS_PER_ROUND; step++) {
    const [job, fault] = [pick(jobNames), random(2) && pick(Object.keys(faults))];
    underWay.push(attempt(job, jobs[job](clientLogs)));
    await sleep(random(STEP_MS));
    if (fault) underWay.push(attempt(fault, faults[fault]()));
    await sleep(random(STEP_MS));
    (await audit()).breaches.forEach(fail);
  }
  await Promise.all(underWay);
  await served.rest('POST', '/yarnlet/v1/heal');
  // The masters of clients that were killed are given up on only after a quarter of an hour.
  await served.rest('POST', `/yarnlet/v1/clock/advance?ms=${DEFAULT_CLUSTER_CONFIG.amExpiryMs + 60_000}`);
  rmSync(clientLogs, { recursive: true, force: true });
}

function disk() {
  const paths = readdirSync(temporary, { recursive: true }).map((path) => join(temporary, path));
  const isLog = (path) => path.startsWith(served.logDir);
  // The shared files stay cached, as do the nodes' own directories. Aggregated logs have a bound of their own.
  const isKept = (path) => isLog(path) || /\/(copy-[\w-]+(\/.*)?|node\d|aggregated-logs\/.*)$/.test(path);
  const scratch = paths.filter((path) => !isKept(path));
  const bytes = paths.reduce((sum, path) => sum + (lstatSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);
  return {
    scratchFiles: scratch.length,
    copies: paths.filter((path) => /\/copy-[\w-]+$/.test(path)).length,
    keptLogs: readdirSync(served.logDir).length,
    diskMb: bytes / 1e6,
  };
}

/** Processes of containers, wherever they have been handed to, and the reapers of this soak's clients. */
const strays = () =>
  execFileSync('ps', ['axeww', '-o', 'command='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
    .split('\n')
    .filter((line) => line.includes(`LOG_DIRS=${served.logDir}`) || line.includes(`${temporary}/yarnlet-staging`))
    .length;

async function measure() {
  const { breaches, actors, cacheEntries } = await audit(true);
  const unended = (await served.rest('GET', `${APPS}?states=NEW,SUBMITTED,ACCEPTED,RUNNING`)).apps.app ?? [];
  const cluster = { ...(await served.holdings()), actors: actors - cacheEntries, cacheEntries, strays: strays() };
  return { breaches, unended, cluster: { ...cluster, ...disk() }, client: await holdings() };
}

function complaintsOf({ breaches, unended, cluster, client }, beginning) {
  const grown = (side, now, slack) =>
    Object.keys(beginning ? slack : {})
      .filter((name) => now[name] > beginning[side][name] + slack[name])
      .map((name) => `the ${side}'s ${name} grew from ${beginning[side][name]} to ${now[name]}`);
  return [
    ...breaches,
    ...unended.map(({ id, state, diagnostics }) => `every job ends: ${id} stays ${state}. ${diagnostics}`),
    ...grown('cluster', cluster, SLACK),
    ...grown('client', client, CLIENT_SLACK),
    ...(cluster.keptLogs > history ? [`disk: the logs of ${cluster.keptLogs} applications are kept`] : []),
    ...(cluster.copies > cluster.cacheEntries
      ? [`disk: ${cluster.copies} copies for ${cluster.cacheEntries} entries`]
      : []),
  ];
}

/** Idle connections and helper processes linger for some seconds, so a complaint counts only if it lasts. */
async function comeToRest(label, beginning) {
  const deadline = Date.now() + REST_MS;
  await sleep(beginning ? 1500 : REST_MS / 2);
  let measured = await measure();
  while (complaintsOf(measured, beginning).length > 0 && Date.now() < deadline)
    measured = await sleep(2000).then(measure);
  complaintsOf(measured, beginning).forEach(fail);
  const figures = (side) => Object.entries(side).map(([name, value]) => `${name} ${Number(value.toFixed(1))}`);
  console.log(`${label}: ${figures(measured.cluster).join(', ')}; client: ${figures(measured.client).join(', ')}`);
  return measured;
}

async function fillHistory() {
  const spec = { 'am-container-spec': { commands: { command: 'true' } }, 'max-app-attempts': 1 };
  for (let submitted = 0; submitted < history; submitted += NODES.length) {
    const locations = await Promise.all(NODES.map(() => served.rest('POST', APPS, spec)));
    await Promise.all(locations.map((location) => served.client.yarn.ended(location.split('/').at(-1))));
  }
}

try {
  await comeToRest('new');
  await fillHistory();
  // The first rounds load code, and fill the cache with the shared files. They also put events of real jobs, which are
  // larger, in place of those that `fillHistory` left in the viewer's backlog.
  for (let round = 0; round < 5; round++) await playRound();
  const beginning = await comeToRest('beginning');
  const start = Date.now();
  while (Date.now() - start < minutes * 60_000) {
    await playRound();
    await comeToRest(`${((Date.now() - start) / 60_000).toFixed(1)} min`, beginning);
  }
} finally {
  if ((await served.stop()) !== 0) fail('yarnlet up did not exit with 0');
  origin.close();
}
const left = readdirSync(temporary).filter((name) => join(temporary, name) !== served.logDir);
if (left.length > 0) fail(`disk: ${left.join(', ')} outlived the cluster`);
for (const wanted of ['library SUCCEEDED', 'library FAILED', 'master SUCCEEDED', 'rest ran through']) {
  if (!tally[wanted]) fail(`no outcome was "${wanted}", so the soak proved little`);
}
console.table(Object.fromEntries(Object.entries(tally).sort()));
if (failures.size === 0) rmSync(root, { recursive: true });
console.log(failures.size === 0 ? 'The cluster held.' : `${failures.size} failures. The files are in ${root}.`);
process.exitCode = failures.size === 0 ? 0 : 1;
