// Real Hadoop with log aggregation on, and both servers that read aggregated logs, on 127.0.0.1.
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { configurationXml } from '../../dist/hadoop/config/load.js';
import { listenOnLoopback } from '../../dist/servers/loopback.js';
import { startJava } from '../peers/index.js';
import { startRealCluster } from './real-cluster.js';

const HISTORY_SERVER = 'org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer';
const TIMELINE_SERVER = 'org.apache.hadoop.yarn.server.applicationhistoryservice.ApplicationHistoryServer';
const ANY_PORT = '127.0.0.1:0';

async function freeAddresses(count) {
  const held = await Promise.all(Array.from({ length: count }, () => listenOnLoopback(createServer())));
  await Promise.all(held.map(({ close }) => close()));
  return held.map(({ host, port }) => `${host}:${port}`);
}

export async function startLogCluster() {
  const directory = mkdtempSync(`${tmpdir()}/yarnlet-log-servers-`);
  const [history, timeline] = await freeAddresses(2);
  const site = {
    'yarn.log-aggregation-enable': 'true',
    'yarn.nodemanager.log-aggregation.compression-type': 'gz',
    'yarn.nodemanager.remote-app-log-dir': `file://${directory}/logs`,
    'yarn.log.server.web-service.url': `http://${history}/ws/v1/history`,
    'yarn.system-metrics-publisher.enabled': 'true',
    'yarn.timeline-service.enabled': 'true',
    'yarn.timeline-service.address': ANY_PORT,
    'yarn.timeline-service.webapp.address': timeline,
    'yarn.timeline-service.store-class': 'org.apache.hadoop.yarn.server.timeline.MemoryTimelineStore',
  };
  const servers = {
    ...site,
    'hadoop.tmp.dir': directory,
    'yarn.app.mapreduce.am.staging-dir': `${directory}/staging`,
    'mapreduce.jobhistory.address': ANY_PORT,
    'mapreduce.jobhistory.admin.address': ANY_PORT,
    'mapreduce.jobhistory.webapp.address': history,
  };

  async function start(mainClass, url, settings) {
    const conf = mkdtempSync(`${directory}/conf-`);
    // Each file hides one that the test jars carry, and a key overrules its default only in its own project's file.
    for (const name of ['core', 'yarn', 'mapred']) {
      writeFileSync(`${conf}/${name}-site.xml`, configurationXml(Object.entries(settings)));
    }
    const log = openSync(`${conf}/log`, 'w');
    const jvm = startJava(mainClass, [], { classpath: [conf], cwd: directory, stdio: ['ignore', log, log] });
    const closed = once(jvm, 'close');
    while (!(await fetch(url).catch(() => {}))?.ok) {
      if (jvm.exitCode !== null) throw new Error(readFileSync(`${conf}/log`, 'utf8').slice(-4000));
      await sleep(200);
    }
    return { stop: () => jvm.kill('SIGKILL') && closed };
  }
  const cluster = startRealCluster({ site });
  const started = await Promise.allSettled([
    cluster,
    start(TIMELINE_SERVER, `http://${timeline}/ws/v1/timeline`, servers),
    // It asks the ResourceManagers whether an application has ended.
    cluster.then(({ settings }) =>
      start(HISTORY_SERVER, `http://${history}/ws/v1/history/info`, {
        ...settings,
        ...servers,
        'fs.defaultFS': 'file:///',
      }),
    ),
  ]);
  async function stop() {
    await Promise.all(started.map(({ value }) => value?.stop()));
    rmSync(directory, { recursive: true });
  }
  const failed = started.find(({ reason }) => reason);
  if (failed) await stop().then(() => Promise.reject(failed.reason));
  return { confDir: started[0].value.confDir, addresses: { history, timeline }, stop };
}
