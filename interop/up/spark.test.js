import { execFileSync, spawn } from 'node:child_process';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { configurationXml } from '../../dist/hadoop/config/load.js';
import { expectAccessible } from '../../test/browser/accessibility.js';
import { textOf, useBrowser } from '../../test/browser/pages.js';
import { allocations, fairDirectory } from '../../test/config/support.js';
import { here, startCluster, until, yarnlet } from './cluster.js';
import { COUNTS, INPUTS, JAVA_JOB, prepareWordCount, sparkEnvironment, sparkSubmit } from './spark.js';
import { expectWorkloadOf } from './workloads.js';

const PYTHON_JOB = here('jobs/count_words.py');

/** An executor of the default size fills a node, and the job waits for both, so that two nodes share its tasks. */
const BOTH_EXECUTORS = {
  'spark.scheduler.minRegisteredResourcesRatio': 1,
  'spark.scheduler.maxRegisteredResourcesWaitingTime': '600s',
};

const { openLink } = useBrowser();

let cluster;
/** Another cluster's configuration. Its addresses are nonsense, so a job that uses them fails without dialling. */
let elsewhere;

beforeAll(async () => {
  cluster = await startCluster('--nodes', '4', '--node-memory', '2048');
  await prepareWordCount(cluster.directory);
  elsewhere = join(cluster.directory, 'elsewhere');
  await mkdir(elsewhere);
  for (const [name, content] of Object.entries({
    'core-site.xml': configurationXml([['fs.defaultFS', 'nowhere:///']]),
    'yarn-site.xml': configurationXml([['yarn.resourcemanager.address', 'no address']]),
    'spark-env.sh': `HADOOP_CONF_DIR=${elsewhere} SPARK_SUBMIT_OPTS=`,
  })) {
    await writeFile(join(elsewhere, name), content);
  }
});
afterAll(() => cluster.stop());

/** Starts a job whose result file has the job's name. */
function submit(name, { args, flags = [], settings = BOTH_EXECUTORS, via = [], env = cluster.env }) {
  const resultFile = join(cluster.directory, name);
  const [command, ...rest] = [
    ...via,
    ...sparkSubmit(['--name', name, ...INPUTS, ...args, resultFile, ...flags], settings),
  ];
  const child = spawn(command, rest, { env, cwd: cluster.directory });
  onTestFinished(() => child.kill());
  let output = '';
  let code;
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  child.on('close', (exitCode, signal) => (code = exitCode ?? signal));
  return {
    /** Waits for the output to satisfy `check`. */
    async said(check) {
      await until(() => check(output) || code !== undefined).catch(() => {});
      expect(check(output), await cluster.story(output)).toBeTruthy();
      return check(output);
    },
    async result() {
      await until(() => code !== undefined).catch(() => {});
      expect(code, await cluster.story(output)).toBe(0);
      return JSON.parse(await readFile(resultFile, 'utf8'));
    },
  };
}

async function succeeded(name) {
  // In client mode, spark-submit may return before the ApplicationMaster has gone.
  const application = await until(() => cluster.applicationNamed(name).then((app) => app.finishedTime > 0 && app));
  expect(application.finalStatus).toBe('SUCCEEDED');
  return application;
}

const EVENT_LOGS = {
  // Spark 4's default: rolled, and compressed with zstd.
  cluster: { 'spark.driver.memory': '700m' },
  // As Spark 2 and 3 write a compressed log.
  client: { 'spark.eventLog.rolling.enabled': false, 'spark.eventLog.compression.codec': 'lz4' },
};

/** Gives the settings for a job in this deploy mode to leave an event log, and where it will. */
async function eventLog(mode) {
  const directory = join(cluster.directory, `events-${mode}`);
  await mkdir(directory);
  const settings = { 'spark.eventLog.enabled': true, 'spark.eventLog.dir': `file://${directory}`, ...EVENT_LOGS[mode] };
  return { directory, settings };
}

const ON_TWO_NODES = { counts: COUNTS, nodes: [expect.any(String), expect.any(String)] };

test('Python in cluster mode, as the command of `yarnlet up` with every default, though Spark is set up for another cluster', async () => {
  const env = { ...sparkEnvironment(), SPARK_CONF_DIR: elsewhere };
  const via = [yarnlet, 'up', '--logs', join(cluster.directory, 'state/logs'), '--'];
  const job = submit('defaults', { via, env, args: ['--deploy-mode', 'cluster', PYTHON_JOB] });
  expect(await job.result()).toMatchObject({ counts: COUNTS });
});

test('`yarnlet up` waits for a job that spark-submit does not wait for', async () => {
  const via = [yarnlet, 'up', '--logs', join(cluster.directory, 'state/logs'), '--'];
  const settings = { 'spark.yarn.submit.waitAppCompletion': false, 'spark.executor.instances': 1 };
  const args = ['--deploy-mode', 'cluster', ...JAVA_JOB];
  const job = submit('detached', { via, settings, args, env: sparkEnvironment() });
  expect(await job.result()).toMatchObject({ counts: COUNTS });
});

test('Java in client mode, on several nodes, and its event log as a workload', async () => {
  const { directory, settings } = await eventLog('client');
  const job = submit('client', { args: JAVA_JOB, settings: { ...BOTH_EXECUTORS, ...settings } });
  expect(await job.result()).toEqual(ON_TWO_NODES);
  await expectWorkloadOf(await succeeded('client'), directory, cluster, 2);
});

test('Java in cluster mode: held by the AM limit, which spark-submit and the page show, then right on a second attempt', async () => {
  const blockers = [
    await cluster.occupy({ resource: { memory: 2048 } }),
    await cluster.occupy({ resource: { memory: 2048 } }),
  ];
  const job = submit('retried', { args: ['--deploy-mode', 'cluster', ...JAVA_JOB], flags: ['--fail-once'] });
  await job.said((output) => /diagnostics: .*maximum-am-resource-percent/.test(output));
  const page = await openLink(cluster.viewer, 1280);
  await textOf(page.locator('tbody')).toMatch(
    /^app \d+ retried \S+ root.default ACCEPTED .*? Waiting: .*maximum-am-resource-percent/,
  );
  await page.getByRole('link', { name: 'retried' }).click();
  for (const id of blockers) await cluster.rest(`/ws/v1/cluster/apps/${id}/state`, 'PUT', { state: 'KILLED' });

  expect(await job.result()).toEqual(ON_TWO_NODES);
  const { appAttempts } = await cluster.rest(`/ws/v1/cluster/apps/${(await succeeded('retried')).id}/appattempts`);
  expect(appAttempts.appAttempt.map(({ appAttemptState }) => appAttemptState)).toEqual(['FAILED', 'FINISHED']);

  // The page has not been touched since before the job began.
  await textOf(page.locator('.attempts h2')).toMatch(/^attempt \d+.2 FINISHED attempt \d+.1 FAILED$/);
  await textOf(page.getByRole('log', { name: 'stderr' })).toContain('Final app status: SUCCEEDED');
  await textOf(page.locator('.attempts section').first().locator('td:first-child')).toMatch(
    /^container \S+ master container \S+ container/,
  );
  await page.getByRole('button', { name: /^container \d+\.1\.1 / }).click();
  await textOf(page.getByRole('log', { name: 'stderr' })).toContain(
    'IllegalStateException: The first attempt fails on purpose.',
  );
  await expectAccessible(page);
  await page.getByRole('link', { name: 'All applications' }).click();
  await textOf(page.getByRole('row', { name: 'retried' })).toContain('FINISHED SUCCEEDED');
});

test('Java in cluster mode under the Fair Scheduler: held by maxAMShare, which spark-submit shows, until the file changes', async () => {
  const etl = (share) => `<queue name="etl"><maxAMShare>${share}</maxAMShare></queue>`;
  const conf = fairDirectory([etl(0.1)]);
  const fair = await startCluster('--conf', conf, '--nodes', '3', '--node-memory', '2048');
  onTestFinished(() => fair.stop());
  const args = ['--deploy-mode', 'cluster', '--queue', 'etl', ...JAVA_JOB];
  const { directory, settings } = await eventLog('cluster');
  const job = submit('fair', { args, env: fair.env, settings: { 'spark.executor.instances': 1, ...settings } });
  await job.said((output) => /diagnostics: .*root.etl's AM limit.*<maxAMShare> \(now 0.1\)/.test(output));
  await writeFile(join(conf, 'fair-scheduler.xml'), allocations(etl(0.5)));
  expect(await job.result()).toMatchObject({ counts: COUNTS });
  await expectWorkloadOf(await fair.applicationNamed('fair'), directory, fair, 1);
});

test('Python in client mode with dynamic allocation: grows from nothing, survives preemption and a lost node, and shrinks', async () => {
  const settings = {
    'spark.dynamicAllocation.enabled': true,
    'spark.dynamicAllocation.shuffleTracking.enabled': true,
    'spark.dynamicAllocation.maxExecutors': 1,
    'spark.dynamicAllocation.executorIdleTimeout': '1s',
    'spark.cleaner.periodicGC.interval': '2s',
  };
  const pipe = join(cluster.directory, 'orders');
  execFileSync('mkfifo', [pipe]);
  const orders = await open(pipe, 'r+');
  onTestFinished(() => orders.close());
  const job = submit('dynamic', { args: [PYTHON_JOB], flags: [pipe], settings });
  let rounds = 0;
  /** Gives the executor whose map output the counts came from. */
  async function count() {
    await orders.write('count\n');
    const [, line] = await job.said((output) => [...output.matchAll(/RESULT (.*)\n/g)][rounds]);
    rounds++;
    const { counts, containers, nodes } = JSON.parse(line);
    expect(counts).toEqual(COUNTS);
    return { container: containers[0], node: `127.0.0.1:${nodes[0]}` };
  }

  const first = await count();
  await cluster.rest(`/yarnlet/v1/containers/${first.container}/preempt`, 'POST');
  await job.said((output) => new RegExp(`${first.container}.*was preempted`).test(output));
  const second = await count();
  expect(second.container).not.toBe(first.container);

  await cluster.rest(`/yarnlet/v1/nodes/${second.node}/lose`, 'POST');
  await job.said((output) => new RegExp(`${second.container}.*Exit status: -100`).test(output));
  expect((await count()).node).not.toBe(second.node);

  await orders.write('release\n');
  await until(async () => (await cluster.applicationNamed('dynamic')).runningContainers === 1);
  await orders.write('stop\n');
  await job.result();
  await succeeded('dynamic');
});
