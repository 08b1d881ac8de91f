// Each framework, unmodified, counts the same words on `yarnlet up`, with a MiniDFSCluster as the default filesystem.
import { execFileSync, spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FAST_JVM, finished, python, sparkHome } from '../peers/index.js';
import { installHadoop } from '../peers/install.js';
import { until } from '../up/cluster.js';
import { sparkSubmit } from '../up/spark.js';
import { javaSource, startHdfs } from './hdfs.js';
import { installFlink, installHadoop2, installJava8, installSkein, installSpark, installTez } from './install.js';

const WORDS = Array.from({ length: 200 }, (_, index) => `word${index}`);
const TEXT = WORDS.map((word, index) => `${word} `.repeat(index + 1)).join('\n');
const countsOf = (copies) => WORDS.map((word, index) => `${word}\t${copies * (index + 1)}`).sort();
const FAST = FAST_JVM.join(' ');
const LOGGING = `log4j.rootLogger=INFO,out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.target=System.err
log4j.appender.out.layout=org.apache.log4j.SimpleLayout
`;
const script = (name) => fileURLToPath(new URL(`python/${name}.py`, import.meta.url));

let hdfs;
let cluster;
let outputs = 0;
const local = (name) => join(cluster.directory, name);

beforeAll(async () => {
  hdfs = await startHdfs();
  const settings = {
    'yarn.scheduler.capacity.maximum-am-resource-percent': 0.5,
  };
  cluster = await hdfs.startCluster(settings, '--nodes', '3', '--node-memory', '2048');
  await mkdir(local('in'));
  for (const name of ['a', 'b']) await writeFile(local(`in/${name}`), TEXT);
  await hdfs.fs('-put', local('in'), '/in');
  await mkdir(local('logging'));
  await writeFile(local('logging/log4j.properties'), LOGGING);
});
afterAll(() => cluster?.stop().finally(hdfs.stop));

/** Runs a client, and gives all that it printed. */
async function run([command, ...args], { env, exitCode = 0 } = {}) {
  const options = { env: { ...cluster.env, ...env }, cwd: cluster.directory, timeout: 300_000 };
  const { code, stdout, stderr } = await finished(spawn(command, args, options));
  if (code !== exitCode) throw new Error(`Exit code ${code}.\n${await cluster.story(stdout + stderr)}`);
  return stdout + stderr;
}

/** `count` is given a new directory on HDFS to count into. */
async function expectCounts(count) {
  const output = `${hdfs.url}/out-${++outputs}`;
  const printed = await count(output);
  expect((await hdfs.fs('-cat', `${output}/part*`)).split('\n').sort()).toEqual(countsOf(2));
  return printed;
}

/** As a distribution would have them: without the test jars, which carry site files of their own. */
const jarsIn = (directory) =>
  readdirSync(directory)
    .filter((name) => name.endsWith('.jar') && !/-tests\.jar$|^hadoop-sls/.test(name))
    .map((name) => join(directory, name));

function jarOf(name, jars) {
  const classes = local(`classes-${++outputs}`);
  const flags = [...FAST_JVM.map((flag) => `-J${flag}`), '-proc:none', '-nowarn', '-source', '8', '-target', '8'];
  execFileSync('javac', [...flags, '-cp', jars.join(':'), '-d', classes, javaSource(name)], { stdio: 'pipe' });
  execFileSync('jar', ['cf', `${classes}.jar`, '-C', classes, '.']);
  return `${classes}.jar`;
}

const defining = (settings) => Object.entries(settings).map(([key, value]) => `-D${key}=${value}`);
const java = (jars, home) => [
  home ? join(home, 'bin/java') : 'java',
  ...FAST_JVM,
  '-cp',
  [cluster.confDir, local('logging'), ...jars].join(':'),
];
const lastApplication = () =>
  cluster.rest('/ws/v1/cluster/apps').then(({ apps }) => apps.app.sort((a, b) => b.startedTime - a.startedTime)[0]);

async function aggregated() {
  await until(async () => /SUCCEEDED|FAILED/.test((await lastApplication()).logAggregationStatus));
  return lastApplication();
}

describe.each([
  ['2.10', async () => ({ directory: await installHadoop2(), home: await installJava8() })],
  ['3.5', async () => ({ directory: await installHadoop('3.5.0') })],
])('MapReduce %s', (version, install) => {
  let hadoop;
  let count;
  beforeAll(async () => {
    const { directory, home } = await install();
    const jars = jarsIn(directory);
    const jar = jarOf('MapReduceCount', jars);
    const settings = {
      'yarn.app.mapreduce.am.command-opts': FAST,
      'mapred.child.java.opts': FAST,
      ...(home && { 'yarn.app.mapreduce.am.env': `JAVA_HOME=${home}`, 'mapred.child.env': `JAVA_HOME=${home}` }),
    };
    hadoop = (args, options) => run([...java([jar, ...jars], home), ...args], options);
    count = (output, more, options) =>
      hadoop(['MapReduceCount', ...defining({ ...settings, ...more }), '/in', output], options);
  });
  const mapredJob = (...args) => hadoop(['org.apache.hadoop.mapred.JobClient', ...args]);

  test('counts, and its status, counters and logs outlive its master', async () => {
    await expectCounts(count);
    const { id } = await aggregated();
    const job = id.replace('application', 'job');
    expect(await mapredJob('-status', job)).toMatch(
      /maps: 2\n.*reduces: 2\n.*Job state: SUCCEEDED.*Map input records=400/s,
    );
    const counter = ['org.apache.hadoop.mapreduce.TaskCounter', 'REDUCE_OUTPUT_RECORDS'];
    expect(await mapredJob('-counter', job, ...counter)).toMatch(/^200$/m);
    const logs = await hadoop([
      'org.apache.hadoop.yarn.client.cli.LogsCLI',
      '-applicationId',
      id,
      '-log_files',
      'stdout',
    ]);
    expect(logs.match(/A map of MapReduceCount ran here/g)).toHaveLength(2);
  });

  test.runIf(version === '3.5')('a job that failed says which task did', async () => {
    await count('/never', { fail: true, 'mapreduce.map.maxattempts': 1 }, { exitCode: 1 });
    const job = (await aggregated()).id.replace('application', 'job');
    expect(await mapredJob('-status', job)).toMatch(/Job state: FAILED.*task \d+_\d+_m_00000\d failed/s);
  });
});

test.each(['mapreduce_shuffle', 'tez_shuffle'])('Tez counts through %s', async (service) => {
  const tez = jarsIn(await installTez());
  const own = tez.filter((jar) =>
    /\/(tez-|hadoop-shim|Roaring|shims|async-http|commons-(collections4|lang)|guava|failure|protobuf)/.test(jar),
  );
  await hdfs.fs('-mkdir', `/${service}`);
  await hdfs.fs('-put', ...own, `/${service}`);
  const settings = {
    'tez.lib.uris': `${hdfs.url}/${service}`,
    'tez.use.cluster.hadoop-libs': true,
    'tez.am.shuffle.auxiliary-service.id': service,
    'tez.runtime.optimize.local.fetch': false,
    'tez.am.launch.cmd-opts': `${FAST} --add-opens=java.base/java.lang=ALL-UNNAMED`,
    'tez.task.launch.cmd-opts': FAST,
    'tez.am.tez-ui.webservice.enable': false,
  };
  const client = [
    ...java([...own, ...jarsIn(await installHadoop('3.4.2'))]),
    'org.apache.tez.examples.OrderedWordCount',
  ];
  const printed = await expectCounts((output) =>
    run([...client, ...defining(settings), '-counter', '/in', output, '2']),
  );
  expect(printed).toMatch(/SHUFFLE_BYTES_TO_MEM=[1-9]/);
});

test("`yarn logs` reads a running application's logs, by container and by master", async () => {
  const id = await cluster.occupy({ 'am-container-spec': { commands: { command: 'echo still running; sleep 3600' } } });
  onTestFinished(() => cluster.rest(`/ws/v1/cluster/apps/${id}/state`, 'PUT', { state: 'KILLED' }));
  const yarnLogs = [...java(jarsIn(await installHadoop('3.4.2'))), 'org.apache.hadoop.yarn.client.cli.LogsCLI'];
  for (const more of [[], ['-am', '1', '-log_files', 'stdout']]) {
    expect(await run([...yarnLogs, '-applicationId', id, ...more])).toMatch(
      /Container: container_.*LogContents:\nstill running/s,
    );
  }
});

describe('Flink', () => {
  let flink;
  let jar;
  beforeAll(async () => {
    const home = await installFlink();
    jar = jarOf('FlinkCount', jarsIn(join(home, 'lib')));
    const env = {
      FLINK_HOME: home,
      FLINK_LOG_DIR: cluster.directory,
      JVM_ARGS: FAST,
      HADOOP_CLASSPATH: jarsIn(await installHadoop('3.4.2'))
        .filter((path) => !/slf4j-reload4j|reload4j-/.test(path))
        .join(':'),
    };
    const hosts = [
      'rest.address',
      'rest.bind-address',
      'jobmanager.bind-host',
      'taskmanager.bind-host',
      'taskmanager.host',
    ];
    const settings = defining({
      ...Object.fromEntries(hosts.map((key) => [key, '127.0.0.1'])),
      'env.java.opts.jobmanager': FAST_JVM[0],
      'env.java.opts.taskmanager': FAST_JVM[0],
      'yarn.properties-file.location': cluster.directory,
    });
    flink = ([program, ...verb], ...args) => run([join(home, 'bin', program), ...verb, ...settings, ...args], { env });
  });

  test('counts as an application', () =>
    expectCounts(async (output) => {
      await flink(
        ['flink', 'run-application', '-t', 'yarn-application'],
        '-c',
        'FlinkCount',
        jar,
        `${hdfs.url}/in`,
        output,
      );
      expect((await aggregated()).finalStatus).toBe('SUCCEEDED');
    }));

  test('counts in a session', async () => {
    await flink(['yarn-session.sh', '--detached']);
    const { id } = await lastApplication();
    const session = ['flink', 'run', '-t', 'yarn-session', `-Dyarn.application.id=${id}`];
    await expectCounts((output) => flink(session, '-c', 'FlinkCount', jar, `${hdfs.url}/in`, output)).finally(() =>
      cluster.rest(`/ws/v1/cluster/apps/${id}/state`, 'PUT', { state: 'KILLED' }),
    );
  });
});

test('skein counts, and reads the aggregated logs', async () => {
  const venv = await installSkein();
  const jars = jarsIn(await installHadoop('3.4.2'));
  // It asks Hadoop's `yarn` script, which Maven does not carry, for the class path.
  await mkdir(local('bin'));
  await writeFile(local('bin/yarn'), `#!/bin/sh\necho "$HADOOP_CONF_DIR:${jars.join(':')}"\n`, { mode: 0o755 });
  const env = {
    PATH: `${local('bin')}:${process.env.PATH}`,
    PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION: 'python',
    SKEIN_CONFIG: local('skein'),
    SKEIN_DRIVER_JAVA_OPTIONS: FAST,
  };
  const printed = await run([join(venv, 'bin/python'), script('skein_count'), `${hdfs.url}/in/a`], { env });
  expect(printed.match(/^word\d+\t\d+$/gm).sort()).toEqual(countsOf(1));
});

describe.each([
  ['2.4', async () => ({ home: await installSpark('2.4'), java8: await installJava8() })],
  ['3.5', async () => ({ home: await installSpark('3.5') })],
  ['4.1', async () => ({ home: sparkHome() })],
])('Spark %s', (version, install) => {
  async function submit(mode, output, more, options) {
    const { home, java8 } = await install();
    const shared = { PYSPARK_PYTHON: java8 ? join(java8, 'bin/python') : python, ...(java8 && { JAVA_HOME: java8 }) };
    const inContainers = Object.entries(shared).flatMap(([name, value]) =>
      ['spark.yarn.appMasterEnv', 'spark.executorEnv'].map((prefix) => [`${prefix}.${name}`, value]),
    );
    const settings = {
      ...Object.fromEntries(inContainers),
      'spark.yarn.stagingDir': `${hdfs.url}/staging`,
      'spark.executor.instances': 1,
      ...more,
    };
    const [, ...args] = sparkSubmit(['--deploy-mode', mode, script('spark_count'), '/in', output], settings);
    return run([join(home, 'bin/spark-submit'), ...args], { env: { SPARK_HOME: home, ...shared }, ...options });
  }

  test('counts, with its files staged on HDFS', () => expectCounts((output) => submit('cluster', output)));

  test.runIf(version === '3.5').each(['client', 'cluster'])(
    'is told in %s mode that there is no spark_shuffle',
    async (mode) => {
      const printed = await submit(mode, '/never', { 'spark.shuffle.service.enabled': true }, { exitCode: 1 });
      expect(printed).toMatch(/spark_shuffle does not exist.*shuffleTracking/);
    },
  );
});
