// From a stopped ResourceManager to its next grant, with 10,000 applications on disk, of which 1,000 run, and 1,000 nodes
// that hold 50,000 containers. The time covers opening and reading the store, recovering each application, each node
// registering with its containers, each master registering, and one master asking for one more container until it has
// it. Both sides must then know as many applications and containers. Median of 3 restarts, after 3 to warm up.
//
// Each side has a process to itself, and is called directly, with no RPC. Hadoop is on its LevelDB store, with its own
// threads, the optimizing compiler and the parallel collector. It has no web server and no logging, and does not wait its
// usual 10 s for the nodes. The first argument divides every size.
import assert from 'node:assert/strict';
import { startJava } from '../interop/peers/index.js';
import { converse } from './converse.js';
import { report, summarize } from './measure.js';
import { restartable } from './restarted-resource-manager.js';
import { directoryWith, levelDbRecovery, stockClasspath, xml } from './served.js';

const [DIVISOR = 1, WARMING = 3, MEASURED = 3] = process.argv.slice(2).map(Number);
const SIZE = { applications: 10_000 / DIVISOR, running: 1000 / DIVISOR, nodes: 1000 / DIVISOR, perNode: 50 };
const JVM = ['-XX:TieredStopAtLevel=4', '-XX:-UseSerialGC', '-XX:+UseParallelGC', '-Xms2g', '-Xmx2g'];

const queues = {
  'yarn.scheduler.capacity.root.queues': 'default',
  'yarn.scheduler.capacity.root.default.capacity': 100,
  'yarn.scheduler.capacity.maximum-am-resource-percent': 1,
  'yarn.scheduler.capacity.node-locality-delay': -1,
};
const history = { 'yarn.resourcemanager.max-completed-applications': SIZE.applications };

function startHadoop() {
  const addresses = ['', 'scheduler.', 'resource-tracker.', 'admin.'].map((name) => [
    `yarn.resourcemanager.${name}address`,
    '127.0.0.1:0',
  ]);
  const directory = directoryWith({
    'core-site.xml': xml({}),
    'yarn-site.xml': xml({
      'yarn.resourcemanager.hostname': '127.0.0.1',
      'yarn.resourcemanager.bind-host': '127.0.0.1',
      ...Object.fromEntries(addresses),
      ...levelDbRecovery(),
      ...history,
      'yarn.node-attribute.fs-store.root-dir': `file://${directoryWith()}`,
    }),
    'capacity-scheduler.xml': xml(queues),
  });
  const options = { classpath: [directory, ...stockClasspath], flags: JVM, stdio: ['pipe', 'pipe', 'inherit'] };
  const { child, hear, stop } = converse(startJava('RestartedResourceManager', Object.values(SIZE), options));
  async function restart() {
    child.stdin.write('\n');
    return JSON.parse(await hear());
  }
  return { restart, stop };
}

const hadoop = startHadoop();
const rounds = [];
try {
  const restartOurs = await restartable(directoryWith(), { ...queues, ...history }, SIZE);
  while (rounds.length < WARMING + MEASURED) {
    const [theirs, ours] = [await hadoop.restart(), await restartOurs()];
    const work = { applications: SIZE.applications, containers: SIZE.nodes * SIZE.perNode + 1 };
    assert.deepEqual([ours.work, theirs.work], [work, work]);
    rounds.push({ ours, theirs });
  }
} finally {
  await hadoop.stop();
}

for (const [name, cost] of [
  ['restart: until it schedules again', 'ms'],
  ['restart: the CPU time for that', 'cpuMs'],
]) {
  const costs = rounds.slice(WARMING).map(({ ours, theirs }) => ({ ours: ours[cost], theirs: theirs[cost] }));
  report({ name, peer: 'ResourceManager on LevelDB', target: 4, unit: 'ms', ...summarize(costs) });
}
