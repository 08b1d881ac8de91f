// The scheduler's service alone, driven as the rest of a ResourceManager would, with Hadoop's heartbeat placement.
// Half of every node is held by long-running containers throughout. Each queue has one application, which asks for
// more than it will get. Nodes then beat in turn; each beat reports the end of the container that the node got last
// time, and gets a new one, which its application collects and the node reports running. So every container passes
// through allocate, acquire, launch and finish. The cost is CPU time per container; each row compares the largest
// size with the smallest, and the sizes take turns.
import { fairSchedulerConfig } from '../dist/records/fair-spec.js';
import { schedulerConfig } from '../dist/records/scheduler-config.js';
import { completionOf, drivenScheduler } from './driven-scheduler.js';
import { report, summarize } from './measure.js';

const CONTAINERS = 10_000;
const ROUNDS = 5;

function configOf(queues, { fair, ...settings }) {
  const names = Array.from({ length: queues }, (_, index) => `q${index}`);
  if (fair) return fairSchedulerConfig({ queues: names.map((name) => ({ name })) });
  const leaves = names.map((name) => ({ name, capacity: '1w', amShare: 100, userLimitFactor: -1 }));
  return schedulerConfig({ queues: leaves, maximumApplications: 1e6, ...settings });
}

function cluster({ nodes, queues = 10, idleQueues = 0, idleApps = 0, ...settings }) {
  const config = configOf(queues + idleQueues, settings);
  const { nodeIds, sent, beat, collect } = drivenScheduler(config, { nodes, slots: 2, queues, idleApps });

  /** One beat, which must yield one container. */
  function place(nodeId, completed) {
    beat(nodeId, [], completed);
    return collect(sent('ALLOCATION_READY').attemptId)[0];
  }
  const fill = () => nodeIds.map((nodeId) => place(nodeId, []));
  const lasting = fill();
  const passing = fill();
  for (const container of [...lasting, ...passing]) beat(container.nodeId, [container], []);

  let turn = 0;
  return function microsecondsPerContainer() {
    const start = process.cpuUsage();
    for (let count = 0; count < CONTAINERS; count++, turn = (turn + 1) % nodes) {
      passing[turn] = place(passing[turn].nodeId, [completionOf(passing[turn])]);
      beat(passing[turn].nodeId, [passing[turn]], []);
    }
    const { user, system } = process.cpuUsage(start);
    return (user + system) / CONTAINERS;
  };
}

function compare(what, [smallName, small], ...larger) {
  const sizes = [[smallName, small], ...larger].map(([name, size]) => ({ name, run: cluster(size), costs: [] }));
  for (let round = 0; round <= ROUNDS; round++) for (const { run, costs } of sizes) costs.push(run());
  const [smallest, ...rest] = sizes;
  for (const { name: size, costs } of rest) {
    const rounds = costs.map((ours, round) => ({ ours, theirs: smallest.costs[round] })).slice(1);
    const name = `scheduler: allocate and release${what}, ${size}`;
    report({ name, peer: `itself with ${smallName}`, ...summarize(rounds), unit: 'µs', target: 1 / 2 });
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
compare(' (Fair)', ...byNodes({ fair: true }));
compare(
  ' (Fair)',
  ['10 queues', { nodes: 1000, fair: true }],
  ['1000 queues', { nodes: 1000, fair: true, queues: 1000 }],
  ['1000 idle queues', { nodes: 1000, fair: true, idleQueues: 1000 }],
  ['9000 idle applications', { nodes: 1000, fair: true, idleApps: 9000 }],
);
