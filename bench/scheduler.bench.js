// The scheduler's ledger alone, driven as the rest of a ResourceManager would, with Hadoop's heartbeat placement.
// Half of every node is held by long-running containers throughout. Each queue has one application, which asks for
// more than it will get. Nodes then beat in turn; each beat reports the end of the container that the node got last
// time, and gets a new one, which its application collects and the node reports running. So every container passes
// through allocate, acquire, launch and finish. The cost is CPU time per container; each row compares the largest
// size with the smallest, and the sizes take turns.
import { scheduler } from '../dist/actors/resource-manager/scheduler.js';
import { RunningActor } from '../dist/machines/running-actor.js';
import { applicationId, attemptId } from '../dist/records/ids.js';
import { schedulerConfig } from '../dist/records/scheduler-config.js';
import { median, report } from './measure.js';

const CONTAINERS = 10_000;
const ROUNDS = 5;
const SIZE = { memory: 1024, vcores: 1 };
const ask = { priority: 1, allocationRequestId: 0, location: '*', resource: SIZE, count: 1e9, relaxLocality: true };

function cluster({ nodes, queues = 10, idleApps = 0, ...settings }) {
  const leaves = Array.from({ length: queues }, (_, index) => ({
    name: `q${index}`,
    capacity: '1w',
    amShare: 100,
    userLimitFactor: -1,
  }));
  const config = schedulerConfig({ queues: leaves, maximumApplications: 1e6, ...settings });
  const actor = new RunningActor('rm/scheduler', 'scheduler', scheduler(), { input: { config, eager: false } });
  const send = (message) => {
    const { error, invalid } = actor.step('bench', message, 0);
    if (error || invalid) throw error ?? new Error(`${message.type} was invalid`);
    return actor.outputs.filter(({ type }) => type === 'SEND').map((output) => output.message);
  };
  const update = (nodeId, launched, completed, periodic) =>
    send({ type: 'NODE_UPDATE', nodeId, launched, completed, periodic });

  for (let index = 0; index < nodes; index++) {
    const node = { id: `n${index}`, host: `n${index}`, rack: `/r${index >> 5}`, capacity: { memory: 2048, vcores: 2 } };
    send({ type: 'NODE_ADDED', node, occupied: [] });
  }
  for (let index = 0; index < idleApps + queues; index++) {
    const id = applicationId(1, index + 1);
    send({ type: 'APP_ADDED', application: { id, name: 'job', user: `u${index % 7}`, queue: `q${index % queues}` } });
    send({ type: 'APP_ATTEMPT_ADDED', attemptId: attemptId(id, 1) });
    if (index >= idleApps) send({ type: 'ALLOCATE', attemptId: attemptId(id, 1), asks: [ask], releases: [] });
  }

  /** One beat, which must yield one container. */
  function place(nodeId, completed) {
    const { attemptId: ready } = update(nodeId, [], completed, true).find(({ type }) => type === 'ALLOCATION_READY');
    const [{ allocation }] = send({ type: 'ALLOCATE', attemptId: ready, asks: [], releases: [] });
    return allocation.granted[0];
  }
  const fill = () => Array.from({ length: nodes }, (_, index) => place(`n${index}`, []));
  const lasting = fill();
  const passing = fill();
  for (const container of [...lasting, ...passing]) update(container.nodeId, [container], [], false);

  let turn = 0;
  return function microsecondsPerContainer() {
    const start = process.cpuUsage();
    for (let count = 0; count < CONTAINERS; count++, turn = (turn + 1) % nodes) {
      const { id, nodeId } = passing[turn];
      passing[turn] = place(nodeId, [{ id, exitStatus: 0, diagnostics: '' }]);
      update(passing[turn].nodeId, [passing[turn]], [], false);
    }
    const { user, system } = process.cpuUsage(start);
    return (user + system) / CONTAINERS;
  };
}

function compare(what, [smallName, small], ...larger) {
  const sizes = [[smallName, small], ...larger].map(([name, size]) => ({ name, run: cluster(size), costs: [] }));
  for (let round = 0; round <= ROUNDS; round++) for (const { run, costs } of sizes) costs.push(run());
  const [theirs, ...rest] = sizes.map(({ costs }) => median(costs.slice(1)));
  for (const [index, ours] of rest.entries()) {
    const name = `scheduler: allocate and release${what}, ${sizes[index + 1].name}`;
    report({ name, peer: `itself with ${smallName}`, ours, theirs, unit: 'µs', target: 1 / 2 });
  }
}

const byNodes = (settings) => [100, 1000, 10_000].map((nodes) => [`${nodes} nodes`, { nodes, ...settings }]);

compare('', ...byNodes({}));
compare(' (multi-node, dominant)', ...byNodes({ multiNodePlacement: true, calculator: 'dominant' }));
compare(
  '',
  ['10 queues', { nodes: 1000 }],
  ['1000 queues', { nodes: 1000, queues: 1000 }],
  ['9000 idle applications', { nodes: 1000, idleApps: 9000 }],
);
