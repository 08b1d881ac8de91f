// Three nodes of 8 GB against a MiniYARNCluster of three, which has Hadoop's native library. It has logging, node web
// servers, disk checks and container metrics off, logs dropped with their application, heartbeats every 20 ms that may
// each fill a node, and a JVM set to start fast, except where it is warm.
//
// Start to stop: on both sides the same unmanaged master, made of Hadoop's own clients, runs `true` in one container.
// Hadoop's cluster is in that JVM, as in its users' tests. Ours is `yarnlet up`, which starts the JVM. Median of 5.
// 200 containers of `true`: Hadoop's own clients in a warm JVM, from submitting to unregistering, with every exit status
// checked. Median of 3, after one round to warm up.
// Spark: a word count on two executors, in client mode, with the same settings for both sides (jars used in place, short
// polls, JVMs set to start fast) and its result checked. From starting the cluster to its end. Median of 3.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { FAST_JVM, hadoopClasspath, sparkHome } from '../interop/peers/index.js';
import { COUNTS, INPUTS, JAVA_JOB, prepareWordCount, sparkEnvironment, sparkSubmit } from '../interop/up/spark.js';
import { alternate, bin, race, report } from './measure.js';
import { installNativeLibrary } from './native-library.js';
import {
  directoryWith,
  loadOn,
  run,
  serveHadoop,
  serveYarnlet,
  startMiniCluster,
  stockClasspath,
  WARM_JVM,
} from './served.js';

const peer = 'MiniYARNCluster';
const nativeLibrary = await installNativeLibrary();
const classpath = [...stockClasspath, hadoopClasspath].join(':');
const STOCK_MASTER = ['sh', '-c', `exec java ${FAST_JVM.join(' ')} -cp "$HADOOP_CONF_DIR:$0" StockMaster`, classpath];

const once = await race({
  ours: () => run(process.execPath, [bin, 'up', '--nodes', '3', '--logs', directoryWith(), '--', ...STOCK_MASTER]),
  theirs: () => startMiniCluster('once', { nativeLibrary }).stop(),
  rounds: 5,
});
report({ name: 'mini-cluster: start three nodes, run one container, stop', peer, target: 20, ...once });

const loads = {
  ours: loadOn(await serveYarnlet()),
  theirs: loadOn(await serveHadoop({ nativeLibrary, flags: WARM_JVM })),
};
try {
  const timeOn = (load) => async () => (await load.order('run 200')).ms;
  const sides = { ours: timeOn(loads.ours), theirs: timeOn(loads.theirs) };
  await alternate({ ...sides, rounds: 1 });
  const times = await alternate({ ...sides, rounds: 3 });
  report({ name: 'mini-cluster: 200 short containers', peer, target: 5, unit: 'ms', ...times });
} finally {
  await Promise.all([loads.ours.stop(), loads.theirs.stop()]);
}

const cwd = directoryWith({ 'log4j2.properties': 'rootLogger.level=off\n' });
await prepareWordCount(cwd);
const ON_LOOPBACK = { SPARK_LOCAL_IP: '127.0.0.1', SPARK_LOCAL_HOSTNAME: '127.0.0.1' };
const inContainers = Object.entries(ON_LOOPBACK).flatMap(([name, value]) =>
  ['spark.yarn.appMasterEnv', 'spark.executorEnv'].map((place) => [`${place}.${name}`, value]),
);

async function countWords(cluster) {
  const result = `${directoryWith()}/result.json`;
  const [command, ...args] = sparkSubmit([...INPUTS, ...JAVA_JOB, result], {
    'spark.yarn.jars': `local:${sparkHome()}/jars/*`,
    'spark.yarn.stagingDir': directoryWith(),
    'spark.yarn.scheduler.heartbeat.interval-ms': 50,
    'spark.yarn.report.interval': '50ms',
    ...Object.fromEntries(inContainers),
  });
  const env = { ...sparkEnvironment(), ...ON_LOOPBACK, ...cluster.environment, SPARK_CONF_DIR: cwd };
  await run(command, args, { cwd, env }).finally(cluster.stop);
  assert.deepEqual(JSON.parse(await readFile(result, 'utf8')).counts, COUNTS);
}
const spark = await race({
  ours: async () => countWords(await serveYarnlet()),
  theirs: async () => countWords(await serveHadoop({ nativeLibrary })),
  rounds: 3,
});
report({ name: 'mini-cluster: a small Spark job, cluster start to stop', peer, target: 2, ...spark });
