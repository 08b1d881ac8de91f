// A reader's machine: the files, commands, web server and cluster that the manual takes for granted.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { removeTree } from '../../dist/cache/disk/files.js';
import { appId, containerId, healthyApplication, inTimeOrder, line } from '../../test/replay/log-lines.js';
import { spark, summary } from '../../test/simulate/histories.js';
import { compileJava, FAST_JVM, finished, hadoopClasspath, hadoopJar, python, sparkHome } from '../peers/index.js';
import { here, startCluster, yarnlet } from '../up/cluster.js';
import { FAST_SUBMIT_OPTS, sparkEnvironment } from '../up/spark.js';
import { isJob, runnableBlocks } from './blocks.js';

const root = here('../..');
const DATA = 'a,1\nb,2\n';
const CONVERTER =
  'org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.converter.FSConfigToCSConfigConverterMain';
const FAST = FAST_JVM.join(' ');

const LOG = inTimeOrder([
  ...healthyApplication(1, 0),
  line(1, 'CapacityScheduler', `Accepted application ${appId(1)} from user: ann, in queue: root.etl`),
  line(3, 'SchedulerNode', `Assigned container ${containerId(1)} of capacity <memory:1024, vCores:1> on host h:1`),
]).join('\n');

const queueFile = (...settings) =>
  `<configuration>\n${settings
    .map(
      ([key, value]) =>
        `<property><name>yarn.scheduler.capacity.root.${key}</name><value>${value}</value></property>\n`,
    )
    .join('')}</configuration>\n`;

const shares = (etl) => [
  ['queues', 'etl,adhoc'],
  ['etl.capacity', etl],
  ['adhoc.capacity', 100 - etl],
];

const FILES = {
  'package.json': '{ "type": "module" }',
  'data.csv': DATA,
  'in/words': 'one two two\n',
  'count.py': 'print(len(open("data.csv").readlines()))\n',
  'job.py': runnableBlocks('docs/start.md').find(isJob).code,
  'capacity-scheduler.xml': queueFile(...shares(70), ['adhoc.maximum-capcity', 50], ['etl.ordering-policy', 'drf']),
  'old.xml': queueFile(...shares(70)),
  'new.xml': queueFile(...shares(60)),
  'emr.json': JSON.stringify([
    {
      Classification: 'capacity-scheduler',
      Properties: {
        'yarn.scheduler.capacity.root.queues': 'default,etl',
        'yarn.scheduler.capacity.root.default.capacity': '45',
        'yarn.scheduler.capacity.root.etl.capacity': '55',
      },
    },
  ]),
  'rm-appsummary.log': [summary(1, 0), summary(2, 30)].join('\n'),
  [`spark-events/${appId(2)}`]: [spark.start(2, 32), spark.added(1, 40), spark.end(90)].join('\n'),
  'trace.json': JSON.stringify({
    'job.queue.name': 'etl',
    'job.start.ms': 0,
    'job.tasks': [{ 'container.duration.ms': 9 }],
  }),
  ...Object.fromEntries(
    ['rm', 'resourcemanager', 'nodemanager', 'hadoop-yarn-resourcemanager-a', 'hadoop-yarn-nodemanager-b'].map(
      (name) => [`${name}.log`, LOG],
    ),
  ),
  // Hadoop's own script comes only in its tarball, and does this for `jar`.
  'bin/hadoop': `#!/bin/sh
shift; exec java ${FAST} -cp "$HADOOP_CONF_DIR:${hadoopClasspath}" org.apache.hadoop.util.RunJar "$@"\n`,
  // Likewise for `fs2cs`.
  'bin/yarn': `#!/bin/sh
shift; exec java ${FAST} -cp "${hadoopClasspath}" ${CONVERTER} "$@"\n`,
  // There is one machine.
  'bin/ssh': '#!/bin/sh\nshift; exec "$@"\n',
};

const LINKS = {
  'bin/yarnlet': yarnlet,
  'node_modules/yarnlet': root,
  'node_modules/.bin/yarnlet': yarnlet,
  ...Object.fromEntries(
    ['xstate', 'rxjs', 'vitest', '@statelyai/inspect', '.bin/vitest'].map((name) => [
      `node_modules/${name}`,
      join(root, 'node_modules', name),
    ]),
  ),
};

async function furnish(directory) {
  function pathOf(name) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    return path;
  }
  for (const [name, text] of Object.entries(FILES)) writeFileSync(pathOf(name), text, { mode: 0o755 });
  for (const [name, target] of Object.entries(LINKS)) symlinkSync(target, pathOf(name));
  symlinkSync(hadoopJar('hadoop-mapreduce-examples'), pathOf('hadoop-mapreduce-examples.jar'));
  cpSync(join(root, 'examples'), pathOf('examples'), { recursive: true });
  cpSync(join(root, 'examples/queue-change'), directory, { recursive: true });
  execFileSync('gzip', ['--keep', '--suffix', '.gz', 'nodemanager.log'], { cwd: directory });
  const classes = await compileJava([here('../docs/Main.java')], join(sparkHome(), 'jars/*'));
  execFileSync('jar', ['cf', 'job.jar', '-C', classes, '.'], { cwd: directory });
}

/** Does what a reader would for a command that serves a page: opens the link, and at the end presses Ctrl-C. */
function attend(child) {
  child.stderr.on('data', (chunk) => {
    const link = /Viewer: (\S+)/.exec(chunk)?.[1];
    if (link) fetch(link).then((page) => page.text());
    if (String(chunk).includes('stays up')) process.kill(-child.pid, 'SIGINT');
  });
}

export async function openPlayground() {
  const directory = mkdtempSync(join(tmpdir(), 'yarnlet-docs-'));
  await furnish(directory);
  const web = createServer((_, response) => response.end(DATA));
  await once(web.listen(0, '127.0.0.1'), 'listening');
  const cluster = await startCluster('--nodes', '2');
  const env = {
    ...sparkEnvironment(),
    PATH: [join(directory, 'bin'), dirname(python), join(sparkHome(), 'bin'), process.env.PATH].join(':'),
    TMPDIR: directory,
    YARNLET_URL: cluster.url,
    YARNLET_TOKEN: cluster.token,
    SPARK_SUBMIT_OPTS: FAST_SUBMIT_OPTS,
  };

  /** The two places outside the reader's directory that the manual names. */
  const localized = (text) =>
    text
      .replaceAll('https://example.org', `http://127.0.0.1:${web.address().port}`)
      // A served cluster's directory is a client's, on which no ResourceManager could start.
      .replaceAll('check /etc/hadoop/conf', 'check today')
      .replaceAll('/etc/hadoop/conf', cluster.confDir);

  return {
    save: (name, text) => writeFileSync(join(directory, name), localized(text)),
    shell(script) {
      const child = spawn('bash', ['--norc', '-o', 'pipefail', '-ec', localized(script)], {
        cwd: directory,
        env,
        detached: true,
      });
      child.stdin.end();
      attend(child);
      return finished(child);
    },
    async close() {
      web.close().closeAllConnections();
      await cluster.stop();
      await removeTree(directory);
    },
  };
}
