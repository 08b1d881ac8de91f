// Three nodes on 127.0.0.1, served by either side, and Hadoop's own clients to put a load on them.

import { execFile, spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { configurationXml } from '../dist/hadoop/config/load.js';
import { findJavaHome } from '../dist/hosts/live/process/java-home.js';
import { compileJava, startJava } from '../interop/peers/index.js';
import install from '../interop/peers/install.js';
import { converse } from './converse.js';
import { bin, summarize } from './measure.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const run = promisify(execFile);

/** For a JVM that is measured warm. These follow the flags for a fast start, and undo them. */
export const WARM_JVM = ['-XX:TieredStopAtLevel=4', '-Xms512m', '-Xmx512m'];

const scratch = mkdtempSync(`${tmpdir()}/yarnlet-bench-`);
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** A new directory with these files in it, which goes when this process does. */
export function directoryWith(files = {}) {
  const directory = mkdtempSync(`${scratch}/`);
  for (const [name, content] of Object.entries(files)) writeFileSync(`${directory}/${name}`, content);
  return directory;
}

export const xml = (settings) => configurationXml(Object.entries(settings));

export const levelDbRecovery = () => ({
  'yarn.resourcemanager.recovery.enabled': true,
  'yarn.resourcemanager.store.class': 'org.apache.hadoop.yarn.server.resourcemanager.recovery.LeveldbRMStateStore',
  'yarn.resourcemanager.leveldb-state-store.path': directoryWith(),
  // By default it grants nothing for 10 s after a start.
  'yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms': 0,
});

const CLASSES = ['MiniCluster', 'RestartedResourceManager', 'StockLoad', 'SecureJob', 'StockMaster', 'StockSubmitter'];

await install();
/** The classes of bench/hadoop/, with logging off. */
export const stockClasspath = [
  directoryWith({ 'log4j.properties': 'log4j.rootLogger=OFF\nlog4j.threshold=OFF\n' }),
  await compileJava(CLASSES.map((name) => here(`hadoop/${name}.java`))),
];

// Spark's containers start `$JAVA_HOME/bin/java`.
const env = { ...process.env, JAVA_HOME: process.env.JAVA_HOME || findJavaHome(process.env.PATH) };
const TALKING = ['pipe', 'pipe', 'inherit'];

/** `mode` is MiniCluster.java's. */
export function startMiniCluster(mode, { nodeMemory = 8192, heartbeatMs = 20, flags, yarn, nativeLibrary } = {}) {
  const directory = directoryWith({
    'core-site.xml': xml({}),
    'yarn-site.xml': xml({
      'yarn.resourcemanager.bind-host': '127.0.0.1',
      'yarn.nodemanager.bind-host': '127.0.0.1',
      'yarn.nodemanager.hostname': '127.0.0.1',
      'yarn.minicluster.yarn.nodemanager.resource.memory-mb': nodeMemory,
      'yarn.resourcemanager.nodemanagers.heartbeat-interval-ms': heartbeatMs,
      'yarn.nodemanager.disk-health-checker.enable': false,
      // One signal for each ended container, not two. Each is a process.
      'yarn.nodemanager.sleep-delay-before-sigkill.ms': 0,
      'yarn.nodemanager.log-container-debug-info.enabled': false,
      'yarn.nodemanager.container-metrics.enable': false,
      // A node holds an application until its logs go, and is slow to stop until then.
      'yarn.nodemanager.log.retain-seconds': 0,
      ...yarn,
    }),
    'capacity-scheduler.xml': xml({
      'yarn.scheduler.capacity.root.queues': 'default',
      'yarn.scheduler.capacity.root.default.capacity': 100,
      'yarn.scheduler.capacity.maximum-am-resource-percent': 0.5,
      'yarn.scheduler.capacity.node-locality-delay': -1,
      'yarn.scheduler.capacity.schedule-asynchronously.enable': false,
      'yarn.scheduler.capacity.per-node-heartbeat.maximum-container-assignments': -1,
      'yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments': 1000,
    }),
  });
  const options = { classpath: [directory, ...stockClasspath], cwd: directory, env, stdio: TALKING };
  const properties = [
    `-Dhadoop.tmp.dir=${directory}`,
    `-Djava.io.tmpdir=${directory}`,
    '-Djava.util.logging.config.file=/dev/null',
    ...(nativeLibrary ? [`-Djava.library.path=${nativeLibrary}`, '-Dneeds.native=true'] : []),
    // A node starts several processes for each container, and by default the JVM starts a helper for each of those.
    ...(process.platform === 'linux' ? ['-Djdk.lang.Process.launchMechanism=VFORK'] : []),
  ];
  return converse(startJava('MiniCluster', [mode], { ...options, flags: [...properties, ...(flags ?? [])] }));
}

export async function serveHadoop(options) {
  const jvm = startMiniCluster('serve', options);
  const [client, scheduler] = (await jvm.hear()).split(' ').map((address) => `127.0.0.1:${address.split(':').at(-1)}`);
  const addresses = {
    'yarn.resourcemanager.hostname': '127.0.0.1',
    'yarn.resourcemanager.address': client,
    'yarn.resourcemanager.scheduler.address': scheduler,
  };
  const confDir = directoryWith({ 'core-site.xml': xml({}), 'yarn-site.xml': xml(addresses) });
  return { ...jvm, confDir, environment: { HADOOP_CONF_DIR: confDir } };
}

export async function serveYarnlet({ nodeMemory = 8192, flags = [] } = {}) {
  const options = ['--json', '--nodes', '3', '--node-memory', `${nodeMemory}`, '--logs', directoryWith()];
  const up = converse(spawn(process.execPath, [bin, 'up', ...options, ...flags, '--', 'cat'], { stdio: TALKING }));
  return { ...up, ...JSON.parse(await up.hear()) };
}

/**
 * Starts StockLoad.java against a served cluster, and gives its answer to each order. Between orders both are suspended,
 * so that their heartbeats and compilers take nothing from the other side's turn.
 */
export function loadOn(cluster) {
  const options = { classpath: [cluster.confDir, ...stockClasspath], flags: WARM_JVM, stdio: TALKING };
  const client = converse(startJava('StockLoad', [`${cluster.child.pid}`], options));
  function signal(name) {
    for (const { child } of [client, cluster]) child.kill(name);
  }
  // A suspended process would never see its input end.
  process.on('exit', () => signal('SIGCONT'));
  return {
    async order(line) {
      signal('SIGCONT');
      client.child.stdin.write(`${line}\n`);
      const answer = JSON.parse(await client.hear());
      signal('SIGSTOP');
      return answer;
    },
    async stop() {
      signal('SIGCONT');
      await client.stop();
      await cluster.stop();
    },
  };
}

/** Gives the costs of each round, in which each side's load has a turn, and then stops both. */
export async function takeTurns(loads, count, turn) {
  const rounds = [];
  try {
    while (rounds.length < count) rounds.push({ theirs: await turn(loads.theirs), ours: await turn(loads.ours) });
    return rounds;
  } finally {
    await Promise.all([loads.ours.stop(), loads.theirs.stop()]);
  }
}

/** The microseconds of one call, by one of the measures in an order's answer. */
export function perCall(rounds, measure) {
  const each = (answer) => (1000 * answer[measure]) / answer.calls;
  return { unit: 'µs', ...summarize(rounds.map(({ ours, theirs }) => ({ ours: each(ours), theirs: each(theirs) }))) };
}
