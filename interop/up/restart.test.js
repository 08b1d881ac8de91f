// Stock Spark and MapReduce each cross a restart and a failover, and `yarn rmadmin` manages the pair.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { FAST_JVM, finished } from '../peers/index.js';
import { here, startCluster, until } from './cluster.js';
import { COUNTS, INPUTS, prepareWordCount, sparkSubmit } from './spark.js';

const APPS = '/ws/v1/cluster/apps';
/** A task ends by itself, or its master stops it. */
const ORDINARY_ENDS = [0, -105];

let cluster;
beforeAll(async () => {
  // A master and one other container fill the node, so that tasks are still to be granted after each fault.
  cluster = await startCluster('--ha', '--node-memory', '4096');
});
afterAll(() => cluster.stop());

/** Undefined while the ResourceManager is down. */
const ask = (path) => cluster.rest(path).catch(() => undefined);
const latestApplication = async () => (await ask(APPS))?.apps.app?.at(-1);
const attemptsOf = async (id) => (await ask(`${APPS}/${id}/appattempts`))?.appAttempts.appAttempt ?? [];
const containersOf = async (id) => (await ask(`/yarnlet/v1/apps/${id}/containers`))?.container ?? [];
const restart = () => cluster.rest('/yarnlet/v1/resource-manager/restart?downMs=1500', 'POST');

async function rmadmin(...args) {
  const { code, stdout, output } = await cluster.java('org.apache.hadoop.yarn.client.cli.RMAdminCLI', args);
  expect(code, output).toBe(0);
  return stdout;
}

/** Starts following a job. Waiting for anything else also ends if the job does. */
function follow(job) {
  let result;
  job.then((ended) => (result = ended));
  const story = () => cluster.story(result.stdout + result.stderr);
  return {
    async reaches(check) {
      const found = await until(async () => (await check()) || result);
      if (found === result) expect.fail(await story());
      return found;
    },
    /** Gives the ids of its containers. */
    async succeeds(id) {
      expect((await job).code, await story()).toBe(0);
      await until(async () => (await containersOf(id)).every(({ containerState }) => containerState === 'COMPLETE'));
      await until(async () => (await ask(`${APPS}/${id}`)).app.finishedTime > 0);
      expect((await ask(`${APPS}/${id}`)).app.finalStatus).toBe('SUCCEEDED');
      expect(await attemptsOf(id)).toHaveLength(1);
      const containers = await containersOf(id);
      expect(containers.filter(({ containerExitStatus }) => !ORDINARY_ENDS.includes(containerExitStatus))).toEqual([]);
      expect(await cluster.rest('/yarnlet/v1/audit')).toMatchObject({ invalidEvents: 0, breaches: [] });
      return containers.map(({ containerId }) => containerId);
    },
  };
}

test('MapReduce runs each task once, under three ResourceManagers', async () => {
  await mkdir(join(cluster.directory, 'in'));
  for (const name of ['a', 'b']) await writeFile(join(cluster.directory, 'in', name), `${name} both`);
  const settings = [
    ...['mapreduce.map.memory.mb=2048', 'mapreduce.reduce.memory.mb=2048'],
    ...['mapreduce.job.reduce.slowstart.completedmaps=1', 'mapreduce.map.speculative=false'],
    ...['yarn.app.mapreduce.am.command-opts', 'mapreduce.map.java.opts', 'mapreduce.reduce.java.opts'].map(
      (key) => `${key}=${FAST_JVM.join(' ')}`,
    ),
  ];
  const args = [...settings.map((setting) => `-D${setting}`), 'in', 'out'];
  const job = follow(cluster.java('org.apache.hadoop.examples.WordCount', args));
  const { id } = await job.reaches(latestApplication);
  await job.reaches(async () => (await containersOf(id)).length > 1);
  await restart();
  await job.reaches(async () => (await containersOf(id)).some(({ containerId }) => containerId.includes('_e01_')));
  await cluster.rest('/yarnlet/v1/resource-manager/failover', 'POST');

  expect(await job.succeeds(id)).toHaveLength(4);
  expect(await readFile(join(cluster.directory, 'out/part-r-00000'), 'utf8')).toBe('a\t1\nb\t1\nboth\t2\n');
});

test('Spark keeps its driver and its executor across a restart, and a failover that `yarn rmadmin` makes', async () => {
  await prepareWordCount(cluster.directory);
  const [resultFile, pipe] = ['result', 'orders'].map((name) => join(cluster.directory, name));
  execFileSync('mkfifo', [pipe]);
  const orders = await open(pipe, 'r+');
  onTestFinished(() => orders.close());
  const args = ['--deploy-mode', 'cluster', ...INPUTS, here('jobs/count_words.py'), resultFile, pipe];
  const child = cluster.spawn(sparkSubmit(args, { 'spark.executor.instances': 1 }));
  onTestFinished(() => child.kill());
  const job = follow(finished(child));
  const first = await job.reaches(async () => existsSync(resultFile) && readFile(resultFile, 'utf8'));
  const { id } = await latestApplication();
  const isRegistered = async () => (await attemptsOf(id))[0]?.appAttemptState === 'RUNNING';

  await restart();
  await job.reaches(isRegistered);
  const states = await rmadmin('-getAllServiceState');
  expect(states.match(/active|standby/g).sort()).toEqual(['active', 'standby']);
  const [active, standby] = /active.*standby/s.test(states) ? ['rm1', 'rm2'] : ['rm2', 'rm1'];
  await rmadmin('-transitionToStandby', active);
  await rmadmin('-transitionToActive', standby);
  await job.reaches(isRegistered);
  await orders.write('count\nrelease\nstop\n');

  const [driver, ...executors] = await job.succeeds(id);
  expect(JSON.parse(first)).toMatchObject({ counts: COUNTS, containers: executors });
  expect(await readFile(join(cluster.logDir, id, driver, 'stdout'), 'utf8')).toContain(`RESULT ${first}`);
});
