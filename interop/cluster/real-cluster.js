import { once } from 'node:events';
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { configurationXml } from '../../dist/hadoop/config/load.js';
import { compileJava, startJava } from '../peers/index.js';

export const LOG_SETTINGS = `log4j.rootLogger=INFO,file
log4j.logger.org.apache.hadoop.yarn.server.nodemanager.containermanager.localizer.LocalizedResource=DEBUG
log4j.appender.file=org.apache.log4j.ConsoleAppender
log4j.appender.file.target=System.err
log4j.appender.file.layout=org.apache.log4j.PatternLayout
log4j.appender.file.layout.ConversionPattern=%d{ISO8601} %p %c: %m%n
`;

const QUEUES = {
  'yarn.scheduler.capacity.root.queues': 'default',
  'yarn.scheduler.capacity.root.default.capacity': '100',
  'yarn.scheduler.capacity.maximum-am-resource-percent': '0.5',
};

/** Real Hadoop: two ResourceManagers, two NodeManagers and HDFS, on 127.0.0.1. */
export async function startRealCluster({ heartbeatMs = 100, queues = {}, site = {} } = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'yarnlet-hadoop-'));
  const logFile = join(directory, 'hadoop.log');
  const resources = join(directory, 'resources');
  mkdirSync(resources);
  writeFileSync(join(resources, 'log4j.properties'), LOG_SETTINGS);
  // Each ResourceManager reads these again when it becomes active, in place of those that the test jars carry.
  for (const [name, keys] of Object.entries({
    'core-site': {},
    'yarn-site': site,
    'capacity-scheduler': { ...QUEUES, ...queues },
  })) {
    writeFileSync(join(resources, `${name}.xml`), configurationXml(Object.entries(keys)));
  }
  const classes = await compileJava(
    ['RealCluster.java', 'Mishaps.java'].map((name) => fileURLToPath(new URL(name, import.meta.url))),
  );
  const jvm = startJava('RealCluster', [directory, `${heartbeatMs}`], {
    classpath: [resources, classes],
    cwd: directory,
    stdio: ['pipe', 'pipe', openSync(logFile, 'w')],
  });
  const closed = once(jvm, 'close');
  const lines = createInterface(jvm.stdout)[Symbol.asyncIterator]();
  const settings = {};

  async function ready() {
    for (let line = await lines.next(); line.value !== 'READY'; line = await lines.next()) {
      if (line.done) throw new Error(`Hadoop stopped:\n${readFileSync(logFile, 'utf8').slice(-4000)}`);
      const [word, key, value] = line.value.split(' ');
      if (word === 'SET') settings[key] = value;
    }
  }
  await ready();

  function tell(line) {
    jvm.stdin.write(`${line}\n`);
    return ready();
  }

  return {
    settings,
    logFiles: [logFile, join(directory, 'node1.log'), join(directory, 'node2.log')],
    logDirs: ['node1', 'node2'].flatMap((node) => ['logs1', 'logs2'].map((name) => join(directory, node, name))),
    /** A client's configuration directory, with these settings changed. */
    confDir(changes = {}) {
      const confDir = mkdtempSync(join(directory, 'conf-'));
      const all = Object.entries({ ...settings, ...changes });
      for (const [name, prefix] of Object.entries({
        core: /^(fs|hadoop|ipc)\./,
        hdfs: /^dfs\./,
        yarn: /^yarn\./,
        mapred: /^mapreduce\./,
      })) {
        writeFileSync(join(confDir, `${name}-site.xml`), configurationXml(all.filter(([key]) => prefix.test(key))));
      }
      return confDir;
    },
    failOver: () => tell('failover'),
    /** Leaves a failed launch and an invalid event in the ResourceManagers' log. */
    causeMishaps: () => tell('mishaps'),
    async stop() {
      jvm.stdin.end();
      await closed;
      rmSync(directory, { recursive: true });
    },
  };
}
