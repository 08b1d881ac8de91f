// Our side of restart.bench.js, which gives the method.
import assert from 'node:assert/strict';
import { applicationIds } from '../dist/actors/reports/applications.js';
import { schedulerOf } from '../dist/actors/reports/nodes.js';
import { firstEpoch, recoveryActors, resourceManager } from '../dist/actors/resource-manager/wiring.js';
import { wiring } from '../dist/actors/wiring.js';
import { readConfiguration } from '../dist/hadoop/config/read.js';
import { openDiskStore } from '../dist/hosts/live/disk-store.js';
import { LiveSystem } from '../dist/hosts/live/live-system.js';
import { nm, rm } from '../dist/records/addresses.js';
import { applicationId, applicationOfContainer, attemptId, containerId } from '../dist/records/ids.js';
import { times } from './measure.js';

const SIZE = { memory: 1024, vcores: 1 };
/** Those that run come first. */
const application = (index) => applicationId(1, index + 1);
const attempt = (index) => attemptId(application(index), 1);

async function start(directory, properties) {
  const { cluster: config } = await readConfiguration(properties);
  const { entries, port, close } = openDiskStore(directory, assert.fail);
  const live = new LiveSystem({ wiring, ports: { store: port }, onInvalidEvent: assert.fail, onFailure: assert.fail });
  const { system } = live;
  const store = { entries: entries(), durable: true };
  for (const actor of recoveryActors(store)) system.spawn(actor);
  for (const actor of resourceManager(config, { store: true, epoch: firstEpoch(store) })) system.spawn(actor);
  const ask = (to, message) => system.ask(to, (replyTo) => ({ ...message, replyTo }));
  const stored = () => ask(rm.apps, { type: 'FLUSH' });
  return { system, ask, stored, stop: () => stored().then(() => live.stop().then(close)) };
}

async function fill({ system, ask, stored, stop }, { applications, running }) {
  const submit = (id) =>
    ask(rm.apps, {
      type: 'SUBMIT',
      submission: { id, name: 'N/A', user: 'ada', queue: 'default', master: { managed: false } },
    });
  const isLaunched = (index) => system.snapshot(rm.attempt(attempt(index)))?.value === 'LAUNCHED';
  for (let end = applications; end > 0; end -= 100) {
    const batch = times(Math.min(end, 100), (offset) => end - 1 - offset);
    await Promise.all(batch.map(application).map(submit));
    while (!batch.every(isLaunched)) await stored();
    const ending = batch.filter((index) => index >= running).map(application);
    for (const id of ending) system.send(rm.app(id), { type: 'KILL', diagnostics: 'Killed by ada.' });
    await Promise.all(ending.map((applicationId) => ask(rm.apps, { type: 'AWAIT_APP', applicationId })));
  }
  await stop();
}

function nodeAt(index, { running, perNode }) {
  const [id, capacity] = [`n${index}`, { memory: 1024 * (perNode + 1), vcores: perNode + 1 }];
  const containers = times(perNode, (offset) => index * perNode + offset).map((number) => ({
    id: containerId(attempt(number % running), Math.floor(number / running) + 1),
    resource: SIZE,
  }));
  const applications = [...new Set(containers.map(({ id }) => applicationOfContainer(id)))];
  return { node: { id, host: id, rack: '/default-rack', label: '', capacity }, containers, applications };
}

/** Our nodes name their applications in their first heartbeat, where Hadoop's do as they register. */
const bringBack = (system, { node, containers, applications }) =>
  new Promise((resolve) => {
    const from = nm.statusUpdater(node.id);
    system.listen(from, ({ type, generation }) => {
      if (type !== 'NODE_REGISTERED') return resolve();
      const heartbeat = { type: 'STATUS_UPDATE', nodeId: node.id, generation, responseId: 0, periodic: false };
      const news = { health: { healthy: true, report: '' }, running: containers, completed: [], applications };
      system.send(rm.node(node.id), { ...heartbeat, ...news }, from);
    });
    const registration = { node, occupied: containers, generation: 2, completed: [], resynced: true };
    system.send(rm.nodes, { type: 'REGISTER_NODE', ...registration }, from);
  });

async function takeBack({ system, ask }, nodes, { running }) {
  await Promise.all(nodes.map((node) => bringBack(system, node)));
  const endpoint = { host: '', rpcPort: -1, trackingUrl: '' };
  const register = (index) => ask(rm.amService, { type: 'REGISTER_AM', attemptId: attempt(index), endpoint });
  for (const { type } of await Promise.all(times(running, register))) assert.equal(type, 'AM_REGISTERED');
  let asks = [{ priority: 0, allocationRequestId: 0, location: '*', resource: SIZE, count: 1, relaxLocality: true }];
  for (let responseId = 0; ; responseId++, asks = []) {
    const call = { type: 'ALLOCATE_CALL', attemptId: attempt(0), responseId, progress: 0, asks, releases: [] };
    if ((await ask(rm.amService, call)).granted.length > 0) return;
  }
}

/** Fills a store in the directory, and gives the function that times one restart from it. */
export async function restartable(directory, properties, size) {
  await fill(await start(directory, properties), size);
  return async () => {
    // The copy has whole strings, as a node's own would be, and not ones that are joined at their first use.
    const nodes = structuredClone(times(size.nodes, (index) => nodeAt(index, size)));
    globalThis.gc?.();
    const [began, cpu] = [performance.now(), process.cpuUsage()];
    const started = await start(directory, properties);
    await takeBack(started, nodes, size);
    const [ms, { user, system }] = [performance.now() - began, process.cpuUsage(cpu)];
    const { containers } = schedulerOf(started.system).totals();
    const work = { applications: applicationIds(started.system).length, containers };
    await started.stop();
    return { ms, cpuMs: (user + system) / 1000, work };
  };
}
