import { once } from 'node:events';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { get } from 'node:http';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CallId, FrameReader, frame, preamble } from '../../dist/hadoop/wire/frames.js';
import { ConnectionContext, RpcRequestHeader, RpcResponseHeader } from '../../dist/hadoop/wire/schema/ipc.js';
import { compileJava, FAST_JVM, hadoopJar } from '../peers/index.js';
import { here, startCluster, until } from './cluster.js';
import { expectWorkloadOf, jobsIn } from './workloads.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster('--nodes', '3', '--node-memory', '2048');
});
afterAll(() => cluster.stop());

/** Stands in for another machine. Only Linux has this address. */
const OUTSIDER = { host: '127.0.0.1', localAddress: '127.0.0.2' };

async function expectOutsiderRefused({ amRPCAddress, trackingUrl }) {
  const socket = connect({ ...OUTSIDER, port: Number(amRPCAddress.split(':')[1]) });
  const header = {
    kind: 'PROTOCOL_BUFFER',
    operation: 'FINAL_PACKET',
    callId: CallId.CONTEXT,
    clientId: Buffer.alloc(16),
  };
  const context = { user: { effectiveUser: 'ada' }, protocol: 'org.apache.hadoop.mapreduce.v2.api.MRClientProtocolPB' };
  socket.write(
    Buffer.concat([preamble(false), frame(RpcRequestHeader.encode(header), ConnectionContext.encode(context))]),
  );
  const answer = await new FrameReader(socket).frame(2 ** 16).finally(() => socket.destroy());
  expect(answer.next(RpcResponseHeader).errorMessage).toMatch(/127\.0\.0\.2 is not authorized/);
  const [page] = await once(get({ ...OUTSIDER, port: new URL(trackingUrl).port, path: '/conf' }), 'response');
  expect(page.resume().statusCode).toBe(302);
}

/** The master wrote its history as JSON. Hadoop's own writer turns that into binary, which must give the same. */
async function expectHistoryAsWorkload(application) {
  const paths = await readdir(cluster.directory, { recursive: true });
  const json = join(
    cluster.directory,
    paths.find((path) => /\/job_[^/]*SUCCEEDED[^/]*\.jhist$/.test(path)),
  );
  const jobs = await expectWorkloadOf(application, dirname(json), cluster, 4);
  const binary = join(dirname(json), 'binary');
  const classes = await compileJava([here('jobs/ToBinaryHistory.java')]);
  const written = await cluster.java(
    'org.apache.hadoop.mapreduce.jobhistory.ToBinaryHistory',
    [json, binary],
    [classes],
  );
  expect(written.code, written.output).toBe(0);
  expect(await readFile(binary, 'latin1')).toMatch(/^Avro-Binary\n/);
  expect(await jobsIn(binary)).toEqual(jobs);
}

test('a word count with two reducers gives the right counts and a workload, and its master refuses other machines', async () => {
  const words = Array.from({ length: 200 }, (_, index) => `word${index}`);
  const text = words.map((word, index) => `${word} `.repeat(index + 1)).join('\n');
  await mkdir(join(cluster.directory, 'in'));
  for (const name of ['a', 'b']) await writeFile(join(cluster.directory, 'in', name), text);

  const settings = [
    'mapreduce.job.reduces=2',
    // On a busy machine a second attempt would add to the tasks in the job's history.
    'mapreduce.map.speculative=false',
    'mapreduce.reduce.speculative=false',
    ...['yarn.app.mapreduce.am.command-opts', 'mapreduce.map.java.opts', 'mapreduce.reduce.java.opts'].map(
      (key) => `${key}=${FAST_JVM.join(' ')}`,
    ),
  ];
  const args = [...settings.map((setting) => `-D${setting}`), 'in', 'out'];
  let result;
  const job = cluster.java('org.apache.hadoop.examples.WordCount', args).then((ended) => (result = ended));
  const running = async () => (await cluster.rest('/ws/v1/cluster/apps?states=RUNNING')).apps?.app?.[0];
  const application = await until(async () => (await running()) ?? result);
  if (!result && process.platform === 'linux') await expectOutsiderRefused(application);
  const { code, output } = await job;
  expect(code, await cluster.story(output)).toBe(0);

  const part = async (index) =>
    (await readFile(join(cluster.directory, `out/part-r-0000${index}`), 'utf8')).match(/.+/g);
  const parts = [await part(0), await part(1)];
  expect(parts.flat().sort()).toEqual(words.map((word, index) => `${word}\t${2 * (index + 1)}`).sort());
  expect(Math.min(...parts.map(({ length }) => length))).toBeGreaterThan(0);

  const ended = await cluster.applicationNamed('word count');
  const status = await cluster.java('org.apache.hadoop.mapred.JobClient', [
    '-status',
    ended.id.replace('application', 'job'),
  ]);
  expect(status.output).toMatch(/reduces: 2\n.*Job state: SUCCEEDED.*Reduce output records=200/s);

  await expectHistoryAsWorkload(ended);
});

test('the distributed shell runs a command in each container', async () => {
  const marks = join(cluster.directory, 'marks');
  const { code, output } = await cluster.java('org.apache.hadoop.yarn.applications.distributedshell.Client', [
    ...['-jar', hadoopJar('hadoop-yarn-applications-distributedshell'), '-master_memory', '512'],
    ...['-num_containers', '3', '-shell_command', `echo $CONTAINER_ID >>${marks}; true`],
  ]);
  expect(code, await cluster.story(output)).toBe(0);
  expect(new Set((await readFile(marks, 'utf8')).match(/^container_\w+$/gm)).size).toBe(3);
});
