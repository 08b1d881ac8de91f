// What is left to ask about an application that has ended, and about the cluster. interop/ has Hadoop's own readers.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { request } from 'node:http';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { configurationXml, readProperties } from '../../src/hadoop/config/load.ts';
import { applicationIdFromWire } from '../../src/hadoop/wire/convert/ids.ts';
import { RpcClient } from '../../src/hadoop/wire/rpc-client.ts';
import { historyProtocol } from '../../src/hadoop/wire/schema/history-protocol.ts';
import { APPS, CAPACITY, serve, TWO_QUEUES, until } from './peers.js';
import { temporaryDirectory } from './scratch.js';

const LOG_DIR = 'yarn.nodemanager.remote-app-log-dir';
const settingsOf = ({ confDir }) => readProperties(confDir, ['mapred-site.xml']);

describe('log aggregation', () => {
  async function runToEnd(served) {
    const id = await served.launch('echo said-$((6 * 7))', { 'max-app-attempts': 1 });
    const status = async () => (await served.get(`${APPS}/${id}`)).app.logAggregationStatus;
    await until(async () => served.cluster.application(id).finishedAt && (await status()) !== 'RUNNING');
    return { id, status: await status() };
  }
  const onlyFileIn = async (directory) => readFile(`${directory}/${await readdir(directory)}`, 'latin1');

  test('is on by default, in both of the places where releases of Hadoop look', async () => {
    const served = await serve();
    const { id, status } = await runToEnd(served);
    const root = fileURLToPath((await settingsOf(served)).get(LOG_DIR));
    expect(status).toBe('SUCCEEDED');
    for (const place of ['bucket-logs/0001', 'logs'])
      expect(await onlyFileIn(`${root}/ada/${place}/${id}`)).toContain('said-42');
  });

  test("a directory that the user names gets Hadoop's layout, and what is running when the cluster stops", async () => {
    const root = `${await temporaryDirectory()}/logs`;
    const served = await serve({ conf: { [LOG_DIR]: root } });
    const id = await served.launch(`echo still-$((6 * 7)); touch ${root}.ran; sleep 600`);
    await until(() => existsSync(`${root}.ran`));
    await served.stop();
    expect(await onlyFileIn(`${root}/ada/bucket-logs-tfile/0001/${id}`)).toContain('still-42');
  });

  test.each(['hdfs://far.invalid/app-logs', 's3a://bucket/logs', '/app-logs-of-another-cluster', '/no/such/place'])(
    "another cluster's %s is replaced",
    async (named) => {
      const warnings = [];
      const served = await serve({ conf: { [LOG_DIR]: named }, onWarning: (warning) => warnings.push(warning) });
      expect((await settingsOf(served)).get(LOG_DIR)).toMatch(/^file:.*aggregated-logs$/);
      expect(warnings.join()).toContain(LOG_DIR);
    },
  );

  test('can be turned off', async () => {
    const served = await serve({ conf: { 'yarn.log-aggregation-enable': false } });
    expect((await runToEnd(served)).status).toBe('DISABLED');
  });

  test("a running container's log is labelled for `yarn logs`, and for nobody else", async () => {
    const served = await serve();
    const id = await served.launch('echo up; sleep 600');
    const { id: container } = await until(() => served.cluster.application(id).attempts[0]?.masterContainer);
    const log = async (accept) =>
      (await served.rest('GET', `/ws/v1/node/containers/${container}/logs/stdout`, undefined, { accept })).body;
    await until(async () => (await log('*/*')) === 'up\n');
    const [probe] = await once(
      request(`${served.url}/ws/v1/node/containers/${container}/logs`, { method: 'OPTIONS' }).end(),
      'response',
    );
    expect(probe.resume().statusCode).toBe(200);
    expect(await log('text/plain')).toMatch(
      /^Container: container_\w+ on 127.*LogLength:3\nLogContents:\nup\nEnd of LogType:stdout/s,
    );
  });
});

test("the history server answers from a job's own file, and has no counters for a job without one", async () => {
  const served = await serve();
  const settings = await settingsOf(served);
  const [host, port] = settings.get('mapreduce.jobhistory.address').split(':');
  const history = await RpcClient.connect(historyProtocol, { host, port: Number(port), identity: served.clientToken });
  const master = await served.unmanaged({ type: 'MAPREDUCE' });
  await master.rpc.call('finishApplicationMaster', { finalStatus: 'SUCCEEDED' });
  const job = { application: master.id, sequence: 1 };
  expect(await history.call('getCounters', { job })).toEqual({});
  expect((await history.call('getJobReport', { job })).report.state).toBe('SUCCEEDED');

  const name = applicationIdFromWire(master.id).replace('application', 'job');
  const attempt = { taskid: 'task_1_0001_m_000003', attemptId: 'attempt_1_0001_m_000003_1' };
  const totalCounters = {
    groups: [{ name: 'g', displayName: 'G', counts: [{ name: 'c', displayName: 'C', value: 42 }] }],
  };
  const events = [
    ['JOB_INITED', { totalMaps: 4, totalReduces: 0, jobStatus: 'INITED' }],
    ['MAP_ATTEMPT_FINISHED', { ...attempt, taskStatus: 'SUCCEEDED' }],
    ['MAP_ATTEMPT_FAILED', { ...attempt, status: 'FAILED', error: 'Its output was lost.', counters: null }],
    [
      'TASK_FINISHED',
      { taskid: attempt.taskid, status: 'SUCCEEDED', successfulAttemptId: { string: 'attempt_1_0001_m_000003_2' } },
    ],
    ['JOB_FINISHED', { finishedMaps: 4, totalCounters }],
  ].map(([type, event]) => JSON.stringify({ type, event: { 'org.apache.hadoop.Event': event } }));
  const directory = `${fileURLToPath(settings.get('mapreduce.jobhistory.intermediate-done-dir'))}/ada`;
  await mkdir(directory, { recursive: true });
  await writeFile(`${directory}/${name}-1-ada-SUCCEEDED.jhist`, ['Avro-Json', '{}', ...events].join('\n'));

  expect((await history.call('getCounters', { job })).counters.groups[0].value.counters[0].value.value).toBe(42);
  expect((await history.call('getJobReport', { job })).report).toMatchObject({ state: 'SUCCEEDED', mapProgress: 1 });
  const tasks = async (type) => (await history.call('getTaskReports', { job, type })).reports;
  expect([await tasks('MAP'), await tasks('REDUCE')]).toMatchObject([
    [{ id: { index: 3 }, successfulAttempt: { attempt: 2 } }],
    [],
  ]);
  const {
    events: [failed],
  } = await history.call('getTaskAttemptCompletionEvents', { job, from: 0, most: 10 });
  expect(failed.status).toBe('FAILED');
  expect(await history.call('getDiagnostics', { attempt: failed.attempt })).toEqual({
    diagnostics: ['Its output was lost.'],
  });
});

test('/conf has what clients are told and what is in force now, without secrets', async () => {
  const conf = { ...TWO_QUEUES, 'fs.s3a.secret.key': 'hunter2', 'my.key': '<mine>' };
  const served = await serve({ conf, nodes: [{ memory: 3072 }] });
  await served.cluster.refreshQueues({ ...TWO_QUEUES, [`${CAPACITY}.a.capacity`]: 40, [`${CAPACITY}.b.capacity`]: 60 });
  const file = `${await temporaryDirectory()}/conf.xml`;
  await writeFile(file, await served.get('/conf'));
  expect(Object.fromEntries(await readProperties(file))).toMatchObject({
    'my.key': '<mine>',
    'fs.s3a.secret.key': '<redacted>',
    'mapreduce.framework.name': 'yarn',
    'yarn.resourcemanager.address': (await settingsOf(served)).get('yarn.resourcemanager.address'),
    'yarn.nodemanager.resource.memory-mb': '3072',
    [`${CAPACITY}.a.capacity`]: '40',
  });
  const asJson = (name) => served.rest('GET', `/conf?name=${name}`, undefined, { accept: 'application/json' });
  expect((await asJson('my.key')).body).toMatchObject({ property: { key: 'my.key', value: '<mine>' } });
  expect((await asJson('unset')).status).toBe(404);
});

test("a directory with only a framework's site file is for clients, who get no variable that Hadoop 2 cannot expand", async () => {
  const conf = await temporaryDirectory();
  await writeFile(`${conf}/tez-site.xml`, configurationXml([['tez.lib.uris', '/tez']]));
  const { confDir } = await serve({ conf });
  expect(await readFile(`${confDir}/tez-site.xml`, 'utf8')).toContain('tez.lib.uris');
  for (const name of ['core', 'yarn', 'mapred'])
    expect(await readFile(`${confDir}/${name}-site.xml`, 'utf8')).not.toContain('{env.');
});
