// For each limit, a way to make an application wait on Hadoop. Each gives that application.
import { attemptId, containerId } from '../../dist/records/ids.js';

const DOMINANT = 'org.apache.hadoop.yarn.util.resource.DominantResourceCalculator';
const PREFIX = 'yarn.scheduler.capacity.';

/** Two queues of half each, in which no limit binds until one is set. Keys that do not begin with `yarn.` are the scheduler's. */
export function capacity(keys = {}) {
  const all = {
    'root.queues': 'a,b',
    'root.a.capacity': 50,
    'root.b.capacity': 50,
    'maximum-am-resource-percent': 1,
    'user-limit-factor': 10,
    ...keys,
  };
  return Object.fromEntries(
    Object.entries(all).map(([key, value]) => [key.startsWith('yarn.') ? key : PREFIX + key, value]),
  );
}

export const fair = (elements = {}) => ({ 'root.a.weight': 1, 'root.b.weight': 1, ...elements });

async function twoNodes(hadoop) {
  return [await hadoop.addNode(8192), await hadoop.addNode(8192)];
}

/** Runs applications of these users in `a`, and submits one more. */
const oneTooMany =
  (users, memory) =>
  async (hadoop, queue = 'a') => {
    await twoNodes(hadoop);
    for (const user of users.slice(0, -1)) await hadoop.submit(queue, user, memory);
    await hadoop.beat();
    return hadoop.submit(queue, users.at(-1), memory);
  };

const asksFor =
  (...rows) =>
  async (hadoop, queue = 'a') => {
    await twoNodes(hadoop);
    const app = await hadoop.run(queue);
    await hadoop.ask(app, ...rows);
    return app;
  };

async function clusterFull(hadoop) {
  await asksFor({ count: 15 })(hadoop);
  return hadoop.submit('b', 'bob');
}

async function fullOfItsOwn(hadoop) {
  await asksFor({ count: 15 })(hadoop);
  return hadoop.submit('a', 'bob');
}

async function unhealthy(hadoop) {
  await hadoop.sicken(await hadoop.addNode(8192), 'the disk is full');
  return hadoop.submit('a');
}

async function largeNodeLost(hadoop) {
  await hadoop.addNode(4096);
  await hadoop.addNode(4096);
  await hadoop.addNode(4096);
  const app = await hadoop.run('a');
  const large = await hadoop.addNode(8192);
  await hadoop.allocate(app, [{ memory: 6144 }]);
  await hadoop.loseNode(large);
  return app;
}

async function blacklisted(hadoop) {
  const nodes = await twoNodes(hadoop);
  const app = await hadoop.run('a');
  await hadoop.allocate(app, [{}], { add: nodes });
  return app;
}

const onHost = (host, relaxLocality) => [
  { location: host },
  { location: '/default-rack', relaxLocality },
  { relaxLocality },
];

async function fragmented(hadoop) {
  await asksFor({ count: 2, memory: 5120 })(hadoop);
  const app = await hadoop.run('b', 'bob');
  await hadoop.ask(app, { memory: 4096 });
  return app;
}

/** A killed application's master fills the only node, and has yet to exit. */
async function stopping(hadoop) {
  const node = await hadoop.addNode(8192);
  const killed = await hadoop.run('b', 'bob', 8192);
  hadoop.running.set(node, [containerId(attemptId(killed, 1), 1)]);
  await hadoop.beat(1);
  await hadoop.play({ op: 'kill', app: killed, user: 'bob' });
  return hadoop.submit('a');
}

async function apart(hadoop) {
  await twoNodes(hadoop);
  const app = await hadoop.run('a');
  await hadoop.askTagged(app, { count: 3, apart: true, call: 0 });
  return app;
}

/** Each of these stops before the heartbeats that would end the wait. */
const unheard = (rows) => async (hadoop) => {
  await twoNodes(hadoop);
  const app = await hadoop.run('a');
  await hadoop.allocate(app, rows);
  return app;
};

/**
 * The same under both schedulers. `beats: false` leaves the nodes silent until `why` has answered, and `pass` does what
 * time would do.
 */
const common = (settings, anyMaster) => [
  { limit: 'no-nodes', settings: settings(), make: (hadoop) => hadoop.submit('a') },
  { limit: 'unusable-nodes', settings: settings(), make: unhealthy },
  { limit: 'node-size', settings: settings(), make: largeNodeLost },
  { limit: 'blacklist', settings: settings(), make: blacklisted },
  { limit: 'strict-locality', settings: settings(), make: asksFor(...onHost('n7', false)) },
  { limit: 'fragmentation', settings: settings(), make: fragmented },
  {
    limit: 'stopping-containers',
    settings: settings(anyMaster),
    make: stopping,
    pass: (hadoop) => hadoop.endContainers(),
  },
  { limit: 'heartbeat', settings: settings(), make: unheard([{}]), beats: false },
];

const GPU = { 'root.accessible-node-labels.gpu.capacity': 100, 'root.b.accessible-node-labels.gpu.capacity': 100 };

export const CAPACITY_WAITS = [
  ...common(capacity),
  {
    limit: 'label',
    case: 'no node has it',
    settings: capacity(GPU),
    labels: ['gpu'],
    make: (hadoop) => asksFor({ label: 'gpu' })(hadoop, 'b'),
  },
  {
    limit: 'label',
    case: 'the queue has no share of it',
    settings: capacity(GPU),
    labels: ['gpu'],
    async make(hadoop) {
      await hadoop.addNode(4096, { label: 'gpu' });
      return asksFor({ label: 'gpu' })(hadoop);
    },
  },
  {
    limit: 'queue-parallel-apps',
    settings: capacity({ 'root.a.max-parallel-apps': 1 }),
    make: oneTooMany(['ann', 'bob', 'cy']),
  },
  {
    limit: 'user-parallel-apps',
    settings: capacity({ 'user.max-parallel-apps': 2 }),
    make: oneTooMany(['ann', 'ann', 'ann']),
  },
  {
    limit: 'user-parallel-apps',
    case: 'set since the start',
    settings: capacity(),
    async make(hadoop) {
      await hadoop.refresh({ [`${PREFIX}user.max-parallel-apps`]: 2 });
      return oneTooMany(['ann', 'ann', 'ann'])(hadoop);
    },
  },
  {
    limit: 'am-limit',
    settings: capacity({ 'maximum-am-resource-percent': 0.1 }),
    make: oneTooMany(['ann', 'ann', 'bob', 'bob']),
  },
  {
    limit: 'am-limit',
    case: 'by vcores',
    settings: capacity({ 'resource-calculator': DOMINANT, 'root.a.maximum-am-resource-percent': 0.25 }),
    async make(hadoop) {
      await hadoop.addNode(16_384, { vcores: 4 });
      await hadoop.run('a');
      return hadoop.submit('a');
    },
  },
  {
    limit: 'am-limit',
    case: 'in a queue that was made on demand',
    settings: capacity({
      'root.a.auto-queue-creation-v2.enabled': true,
      'root.a.auto-queue-creation-v2.leaf-template.maximum-am-resource-percent': 0.1,
      'root.a.auto-queue-creation-v2.leaf-template.user-limit-factor': 10,
    }),
    make: (hadoop) => oneTooMany(['ann', 'ann', 'ann'])(hadoop, 'root.a.ann'),
  },
  {
    limit: 'user-am-limit',
    settings: capacity({ 'maximum-am-resource-percent': 0.25, 'user-limit-factor': 1 }),
    make: oneTooMany(['ann', 'ann', 'ann']),
  },
  { limit: 'cluster-full', case: 'below its guarantee', settings: capacity(), make: clusterFull },
  { limit: 'cluster-full', case: 'above its guarantee', settings: capacity(), make: fullOfItsOwn },
  { limit: 'queue-maximum', settings: capacity({ 'root.a.maximum-capacity': 50 }), make: asksFor({ count: 10 }) },
  {
    limit: 'queue-maximum',
    case: 'as an amount',
    settings: capacity({
      'root.a.capacity': '[memory=4096,vcores=4]',
      'root.b.capacity': '[memory=4096,vcores=4]',
      'root.a.maximum-capacity': '[memory=6144,vcores=6]',
    }),
    make: asksFor({ count: 10 }),
  },
  { limit: 'user-limit', settings: capacity({ 'user-limit-factor': 1 }), make: asksFor({ count: 12 }) },
  {
    limit: 'user-limit',
    case: 'and then the maximum',
    settings: capacity({ 'user-limit-factor': 0.5, 'root.a.maximum-capacity': 50 }),
    make: asksFor({ count: 3, memory: 4096 }),
  },
  {
    limit: 'application-order',
    settings: capacity({ 'root.a.maximum-capacity': 50 }),
    async make(hadoop) {
      await asksFor({ count: 2, memory: 4096 })(hadoop);
      return hadoop.submit('a', 'bob');
    },
  },
  {
    limit: 'queue-order',
    settings: capacity({ 'root.a.capacity': 90, 'root.b.capacity': 10 }),
    async make(hadoop) {
      await twoNodes(hadoop);
      const [first, second] = [await hadoop.run('a'), await hadoop.run('b', 'bob')];
      await hadoop.ask(second, { count: 10 });
      await hadoop.ask(first, { memory: 6144 });
      await hadoop.allocate(second, [{}]);
      return second;
    },
  },
  {
    limit: 'ask-order',
    settings: capacity({ 'root.a.maximum-capacity': 50 }),
    make: asksFor({ memory: 8192 }, { priority: 2 }),
    reason: 1,
  },
  {
    limit: 'placement-constraint',
    settings: capacity({ 'yarn.resourcemanager.placement-constraints.handler': 'scheduler' }),
    make: apart,
  },
  { limit: 'locality-delay', settings: capacity(), make: unheard(onHost('n7', true)), beats: false },
  {
    limit: 'reservation',
    settings: capacity({ 'reservations-continue-look-all-nodes': false }),
    async make(hadoop) {
      await hadoop.addNode(8192);
      await hadoop.addNode(8192);
      const filler = await hadoop.run('b', 'bob');
      await hadoop.ask(filler, { count: 2, memory: 4096 });
      const app = await hadoop.run('a');
      await hadoop.allocate(app, [{ memory: 6144 }]);
      await hadoop.play({ op: 'heartbeat', node: 'n1', running: [], completed: [] });
      await hadoop.addNode(8192);
      // Renewals would earn it a second node.
      hadoop.nodes.delete('n1');
      return app;
    },
  },
];

export const FAIR_WAITS = [
  ...common(fair, { queueMaxAMShareDefault: -1 }),
  {
    limit: 'queue-parallel-apps',
    settings: fair({ 'root.a.maxRunningApps': 1 }),
    make: oneTooMany(['ann', 'bob', 'cy']),
  },
  { limit: 'user-parallel-apps', settings: fair({ userMaxAppsDefault: 2 }), make: oneTooMany(['ann', 'ann', 'ann']) },
  { limit: 'am-limit', settings: fair({ 'root.a.maxAMShare': 0.15 }), make: oneTooMany(['ann', 'ann', 'bob', 'bob']) },
  {
    limit: 'am-limit',
    case: 'beside a heavier queue',
    settings: fair({ 'root.b.weight': 7 }),
    async make(hadoop) {
      await twoNodes(hadoop);
      await hadoop.run('b');
      await hadoop.run('a');
      return hadoop.submit('a');
    },
  },
  {
    limit: 'queue-maximum',
    settings: fair({ 'root.a.maxResources': '4096 mb, 8 vcores' }),
    make: asksFor({ count: 10 }),
  },
  { limit: 'cluster-full', case: 'below its share', settings: fair(), make: clusterFull },
  { limit: 'cluster-full', case: 'at its share', settings: fair(), make: asksFor({ count: 20 }) },
  {
    limit: 'ask-order',
    settings: fair(),
    async make(hadoop) {
      const app = await asksFor({ count: 2, memory: 5120 })(hadoop);
      await hadoop.allocate(app, [{ memory: 4096 }, { priority: 2 }]);
      return app;
    },
    reason: 1,
    beats: false,
  },
  {
    limit: 'locality-delay',
    settings: fair({
      'yarn.scheduler.fair.locality.threshold.node': 1,
      'yarn.scheduler.fair.locality.threshold.rack': 1,
    }),
    make: unheard(onHost('n7', true)),
    beats: false,
  },
];
