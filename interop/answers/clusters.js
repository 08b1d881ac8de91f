// The two clusters, with the same files for their configuration.
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { configurationXml, readProperties } from '../../dist/hadoop/config/load.js';
import { serveCluster } from '../../dist/servers/serve.js';
import { compileJava, startJava } from '../peers/index.js';

const queues = {
  'maximum-am-resource-percent': 1,
  'root.queues': 'default,teams,closed',
  'root.acl_submit_applications': ' ',
  'root.acl_administer_queue': ' ',
  'root.default.capacity': 50,
  'root.default.user-limit-factor': 2,
  'root.default.acl_submit_applications': '*',
  'root.teams.capacity': 50,
  'root.teams.queues': 'dev',
  'root.teams.dev.capacity': 100,
  'root.teams.dev.acl_submit_applications': ' dev',
  'root.teams.dev.acl_administer_queue': 'bob',
  'root.closed.capacity': 0,
  'root.closed.state': 'STOPPED',
  'root.closed.acl_submit_applications': '*',
};

const FILES = {
  'core-site': { 'hadoop.user.group.static.mapping.overrides': 'alice=dev;bob=;eve=;boss=' },
  'yarn-site': {
    'yarn.acl.enable': true,
    'yarn.admin.acl': 'boss',
    'yarn.cluster.max-application-priority': 5,
    'yarn.log-aggregation-enable': false,
    'yarn.node-labels.enabled': true,
    'yarn.nodemanager.resource.memory-mb': 8192,
    'yarn.nodemanager.resource.cpu-vcores': 8,
    'yarn.nodemanager.container-retry-minimum-interval-ms': 0,
    'yarn.resourcemanager.placement-constraints.handler': 'scheduler',
  },
  'capacity-scheduler': Object.fromEntries(
    Object.entries(queues).map(([key, value]) => [`yarn.scheduler.capacity.${key}`, value]),
  ),
};

function configure() {
  const directory = mkdtempSync(join(tmpdir(), 'yarnlet-answers-'));
  for (const [name, keys] of Object.entries(FILES)) {
    writeFileSync(join(directory, `${name}.xml`), configurationXml(Object.entries(keys)));
  }
  return directory;
}

/** Each cluster has its `settings`, `settle`, which resolves when it has come to rest, and `stop`. */
export async function startHadoop() {
  const directory = configure();
  const log = join(directory, 'hadoop.log');
  writeFileSync(join(directory, 'log4j.properties'), 'log4j.rootLogger=OFF\n');
  const classes = await compileJava([fileURLToPath(new URL('OneNode.java', import.meta.url))]);
  const options = { classpath: [directory, classes], cwd: directory, stdio: ['pipe', 'pipe', openSync(log, 'w')] };
  const jvm = startJava('OneNode', [directory], options);
  const closed = once(jvm, 'close');
  const lines = createInterface(jvm.stdout)[Symbol.asyncIterator]();
  const settings = new Map();

  async function ready() {
    for (let line = await lines.next(); line.value !== 'READY'; line = await lines.next()) {
      if (line.done) throw new Error(`Hadoop stopped:\n${readFileSync(log, 'utf8').slice(-4000)}`);
      const [word, key, value] = line.value.split(' ');
      if (word === 'SET') settings.set(key, value);
    }
  }
  await ready();
  return {
    settings,
    settle() {
      jvm.stdin.write('\n');
      return ready();
    },
    async stop() {
      jvm.stdin.end();
      await closed;
      rmSync(directory, { recursive: true });
    },
  };
}

export async function startYarnlet() {
  const conf = configure();
  const served = await serveCluster({ conf, logDir: join(conf, 'logs'), onWarning: console.error });
  const { system } = served.cluster.host;
  const isMoving = ({ kind, snapshot }) => kind === 'container' && snapshot.value !== 'RUNNING';
  return {
    settings: await readProperties(served.confDir),
    token: served.token,
    async settle() {
      do {
        await setTimeout(1);
        system.bus.drain();
      } while ([...system.actors()].some(isMoving));
    },
    async stop() {
      await served.stop();
      rmSync(conf, { recursive: true });
    },
  };
}
