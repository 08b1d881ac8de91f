// Races a scheduler of ours against Hadoop's, each driven in its own process with the same configuration. A node holds
// four containers, and each queue has one application that asks for more than it will get. In a turn, the next 1,000
// nodes each report the end of their containers and are filled again, every application collects its grants, and those
// nodes report them running. The cost is wall time per container: the median of five rounds, after four to warm up.
// In each of those, both sides must have granted as many, and must run as many in each queue. Ours runs twice: placing
// on heartbeats, as Hadoop and a simulation do, and eagerly, as a live cluster does.
//
// Hadoop has a JVM to itself for each row, with the optimizing compiler, the parallel collector and logging off. It
// signs no tokens, and its events go nowhere.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { readConfiguration } from '../dist/hadoop/config/read.js';
import { serviceState } from '../dist/runtime/service.js';
import { SchedulerReader } from '../dist/scheduler/reader.js';
import { compileJava, startJava } from '../interop/peers/index.js';
import install from '../interop/peers/install.js';
import { converse } from './converse.js';
import { completionOf, drivenScheduler } from './driven-scheduler.js';
import { milliseconds, report, summarize } from './measure.js';

export const SLOTS = 4;
const NODES_PER_TURN = 1000;
const ROUNDS = 5;
const WARM_UP_ROUNDS = 4;
const JVM = ['-XX:TieredStopAtLevel=4', '-XX:-UseSerialGC', '-XX:+UseParallelGC', '-Xms2g', '-Xmx2g'];
const SOURCES = [
  'hadoop/DrivenScheduler',
  '../interop/differential/SteppedResourceManager',
  '../interop/differential/Reflect',
];

async function startOurs({ nodes, queues, properties }, eager) {
  const { cluster } = await readConfiguration(properties);
  const { actor, nodeIds, attempts, beat, collect } = drivenScheduler(cluster.scheduler, {
    nodes,
    queues,
    slots: SLOTS,
    eager,
  });
  const containers = new Map(nodeIds.map((id) => [id, []]));
  let [next, granted] = [0, 0];
  function turn() {
    const beating = nodeIds.slice(next, next + NODES_PER_TURN);
    next = (next + NODES_PER_TURN) % nodes;
    for (const id of beating) beat(id, [], containers.get(id).splice(0).map(completionOf));
    for (const attempt of attempts) {
      for (const container of collect(attempt)) {
        containers.get(container.nodeId).push(container);
        granted++;
      }
    }
    for (const id of beating) beat(id, containers.get(id), []);
  }
  const reader = new SchedulerReader(serviceState(actor.snapshot));
  const running = (id) => reader.containersOf(id).filter(({ state }) => state === 'RUNNING').length;
  return async (turns) => ({
    milliseconds: await milliseconds(() => {
      granted = 0;
      for (let count = 0; count < turns; count++) turn();
    }),
    work: {
      granted,
      runningByQueue: reader
        .applicationsIn()
        .map(running)
        .sort((a, b) => a - b),
    },
  });
}

async function startHadoop(size, isAsynchronous) {
  await install();
  const classes = await compileJava(SOURCES.map((name) => fileURLToPath(new URL(`${name}.java`, import.meta.url))));
  const workload = {
    ...size,
    slots: SLOTS,
    nodesPerTurn: NODES_PER_TURN,
  };
  const options = { classpath: [classes], flags: JVM, stdio: ['pipe', 'pipe', 'inherit'] };
  const { child, hear, stop } = converse(startJava('DrivenScheduler', [JSON.stringify(workload)], options));
  // Asynchronous threads never rest, so they are suspended during our rounds.
  async function run(turns) {
    child.kill('SIGCONT');
    child.stdin.write(`${turns}\n`);
    const result = JSON.parse(await hear());
    if (isAsynchronous) child.kill('SIGSTOP');
    return result;
  }
  function resumeAndStop() {
    child.kill('SIGCONT');
    return stop();
  }
  return { run, stop: resumeAndStop };
}

/** Both sides get `properties`, and Hadoop gets `mode` on top of them. `row` has the name, the peer and the target. */
export async function raceSchedulers(row, { mode = {}, isAsynchronous = false, ...workload }) {
  const placements = { 'on heartbeats': await startOurs(workload, false), eagerly: await startOurs(workload, true) };
  const hadoop = await startHadoop({ ...workload, properties: { ...workload.properties, ...mode } }, isAsynchronous);
  // Hadoop takes longer with many queues, so those rounds are shorter.
  const turns = workload.queues > 100 ? 5 : 10;
  const containers = turns * NODES_PER_TURN * SLOTS;
  try {
    const rounds = [];
    while (rounds.length < WARM_UP_ROUNDS + ROUNDS) {
      const round = { theirs: await hadoop.run(turns) };
      for (const [placement, run] of Object.entries(placements)) round[placement] = await run(turns);
      rounds.push(round);
    }
    for (const placement of Object.keys(placements)) {
      const costs = rounds.slice(WARM_UP_ROUNDS).map(({ theirs, [placement]: ours }) => {
        assert.equal(ours.work.granted, theirs.work.granted);
        // Hadoop's threads decide from totals that may be out of date, and so share the cluster a little unevenly.
        if (!isAsynchronous) assert.deepEqual(ours.work, theirs.work);
        return { ours: (1000 * ours.milliseconds) / containers, theirs: (1000 * theirs.milliseconds) / containers };
      });
      report({ ...row, name: `${row.name}, ${placement}`, ...summarize(costs), unit: 'µs' });
    }
  } finally {
    await hadoop.stop();
  }
}
