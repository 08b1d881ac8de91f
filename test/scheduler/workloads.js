import fc from 'fast-check';
import { applicationOfContainer, attemptId, attemptNumber } from '../../src/records/ids.ts';
import { allQueues, isLeaf } from '../../src/records/queue-config.ts';
import { configOf, gb, Rig, row } from './harness.js';

const oneOf = fc.constantFrom;
const upTo = (max) => fc.integer({ min: 1, max });
const NODES = ['n1', 'n2', 'n3', 'n4', 'n5'];
const rackOf = (nodeId) => (nodeId < 'n3' ? '/r1' : '/r2');

const terms = {
  capacity: oneOf('1w', '2w', '5w'),
  maximumCapacity: oneOf(100, 100, 100, 70, 40),
  labels: oneOf({ gpu: { capacity: '1w' } }),
  maxParallelApps: oneOf(99, 99, 99, 2),
  priority: fc.nat(1),
};

const leaf = fc.record({
  ...terms,
  amShare: oneOf(0.1, 0.5, 1),
  ordering: oneOf('fifo', 'fair'),
  sizeBasedWeight: fc.boolean(),
  minimumUserLimitPercent: oneOf(100, 50, 20),
  userLimitFactor: oneOf(1, 0.5, 3, -1),
  userWeights: oneOf({}, { ann: 1.3, bob: 0.7 }),
});

const siblings = (child) => fc.array(child, { minLength: 1, maxLength: 2 });
const parent = fc.record({
  ...terms,
  queues: siblings(leaf),
  queueOrdering: oneOf('utilization', 'priority-utilization'),
});

const named = (queues, prefix) =>
  queues.map((queue, index) => ({ ...queue, name: prefix + index, queues: named(queue.queues ?? [], prefix + index) }));

const specs = fc.record({
  queues: siblings(fc.oneof(leaf, parent)).map((queues) => named(queues, 'q')),
  root: oneOf({ autoCreation: {}, labels: { gpu: {} } }),
  calculator: oneOf('default', 'dominant'),
  multiNodePlacement: oneOf(false, false, true),
  reservationsContinueLooking: oneOf(true, true, false),
  nodeLocalityDelay: oneOf(40, 1),
  rackLocalityAdditionalDelay: oneOf(-1, 1),
  maxOffSwitchPerHeartbeat: oneOf(1, 4),
  maximumApplicationPriority: oneOf(2),
  maxParallelAppsPerUser: oneOf(99, 99, 2),
  preemption: fc.record({ enabled: fc.boolean(), totalPerRound: oneOf(1), waitBeforeKillMs: oneOf(0, 3000) }),
});

const NEVER = Number.MAX_SAFE_INTEGER;

const fairTerms = {
  weight: oneOf(1, 2, 0.5, 0),
  minResources: oneOf(gb(0, 0), gb(0, 0), gb(10, 4)),
  maxResources: oneOf(gb(999, 999), gb(999, 999), gb(12, 6), { memory: 0.5, vcores: 0.5, isFraction: true }),
  maxRunningApps: oneOf(99, 99, 99, 2),
};

const fairLeaf = fc.record({
  ...fairTerms,
  policy: oneOf('fair', 'drf', 'fifo'),
  maxAMShare: oneOf(0.1, 0.5, -1),
  minSharePreemptionTimeoutMs: oneOf(NEVER, 0),
  fairSharePreemptionTimeoutMs: oneOf(NEVER, 0, 1000),
});

const fairParent = fc.record({ ...fairTerms, policy: oneOf('drf'), queues: siblings(fairLeaf) });

const fairSpecs = fc.record({
  queues: siblings(fc.oneof(fairLeaf, fairParent)).map((queues) => named(queues, 'q')),
  root: oneOf({ policy: 'drf' }),
  assignMultiple: fc.boolean(),
  dynamicMaxAssign: fc.boolean(),
  sizeBasedWeight: fc.boolean(),
  reservableNodes: oneOf(0.05, 1),
  nodeLocalityThreshold: oneOf(-1, 0.5),
  rackLocalityThreshold: oneOf(0.5),
  preemptionUtilizationThreshold: oneOf(0, 0.8),
  starvationCheckDelayMs: oneOf(0, 1000),
  common: fc.record({
    maxParallelAppsPerUser: oneOf(99, 99, 2),
    preemption: fc.record({ enabled: fc.boolean(), waitBeforeKillMs: oneOf(0, 1000) }),
  }),
});

const pick = (items, index) => items[index % items.length];
const inPhase = (rig, ...phases) =>
  [...rig.state.containers.values()]
    .filter(({ actor }) => phases.includes(actor.snapshot.value))
    .map(({ actor }) => actor.snapshot.context.container)
    .sort((a, b) => a.id.localeCompare(b.id));

function withApp(act) {
  return (rig, dice) => {
    const app = rig.state.apps.get(pick([...rig.state.apps.keys()].sort(), dice.which));
    if (app?.attempt) act(rig, { id: app.submission.id, attemptId: app.attempt.id }, dice);
  };
}

function withContainer(phases, act) {
  return (rig, dice) => {
    const container = pick(inPhase(rig, ...phases), dice.which);
    if (container) act(rig, container);
  };
}

const leafPaths = ({ root }) => allQueues(root).flatMap((queue) => (isLeaf(queue) ? queue.path : []));
const queueFor = ({ state }, which) => pick([...leafPaths(state.config), 'root.made'], which);

/** Each takes the rig and a throw of the dice. The number says how often it is drawn. */
const MOVES = {
  submit: [
    4,
    (rig, { which, user, size, rare }) =>
      rig.submit({ queue: queueFor(rig, which), user, am: which % 2 ? 1 + (size % 3) : 0, keepContainers: !rare }),
  ],
  ask: [
    10,
    withApp((rig, app, { count, size, vcores, priority, node, kind, rare }) => {
      const key = { priority, allocationRequestId: count % 2 };
      const relax = { ...key, relaxLocality: kind !== 'strict' };
      const resource = gb(size, vcores);
      const places = kind === 'any' ? [] : [row(node, count, resource, key), row(rackOf(node), count, resource, relax)];
      rig.allocate(app, { asks: [...places, row('*', count, resource, { ...relax, label: rare ? 'gpu' : '' })] });
    }),
  ],
  schedule: [
    2,
    withApp((rig, app, { which, count, size, priority, rare }) => {
      const bound = which % 3 ? { maxCardinality: which % 2 } : { minCardinality: 1 };
      const constraint = { kind: 'tags', scope: rare ? 'rack' : 'node', tags: ['web'], namespace: 'all', ...bound };
      rig.ask(app, count, size, {
        priority,
        allocationRequestId: 2 + (which % 2),
        placement: { tags: ['web'], constraint },
      });
    }),
  ],
  resize: [
    4,
    withApp((rig, app, { which, size, vcores }) => {
      const own = inPhase(rig, 'ACQUIRED', 'RUNNING').filter(({ id }) => applicationOfContainer(id) === app.id);
      const { id, resource, version = 0 } = pick(own, which) ?? {};
      const type = size * 1024 > resource?.memory ? 'INCREASE_RESOURCE' : 'DECREASE_RESOURCE';
      if (id) rig.allocate(app, { updates: [{ type, id, version, resource: gb(size, vcores) }] });
    }),
  ],
  confirm: [1, withContainer(['RUNNING'], (rig, container) => rig.launch(container))],
  relabel: [
    1,
    (rig, { node, rare }) => {
      const { info } = rig.state.nodes.get(node) ?? {};
      if (info) rig.send({ type: 'NODE_RESOURCE_UPDATE', node: { ...info, label: rare ? 'gpu' : undefined } });
    },
  ],
  beat: [8, (rig, { node, rare }) => rig.beat(node, { periodic: !rare })],
  round: [5, (rig) => NODES.map((node) => rig.beat(node))],
  collect: [
    3,
    withApp((rig, app) => {
      rig.send({ type: 'ACQUIRE_AM_CONTAINER', attemptId: app.attemptId });
      rig.collect(app);
    }),
  ],
  launch: [3, (rig) => rig.launch(...inPhase(rig, 'ACQUIRED'))],
  finish: [2, withContainer(['ACQUIRED', 'RUNNING'], (rig, container) => rig.finish(container))],
  preempt: [
    1,
    withContainer(['RESERVED', 'ALLOCATED', 'ACQUIRED', 'RUNNING'], (rig, { id }) =>
      rig.send({ type: 'PREEMPT_CONTAINER', containerId: id }),
    ),
  ],
  release: [1, withApp((rig, app) => rig.allocate(app, { releases: inPhase(rig, 'RUNNING').map(({ id }) => id) }))],
  stopped: [1, (rig, { node }) => rig.node(node)?.stopping.map((id) => rig.finish({ id, nodeId: node }))],
  blacklist: [
    1,
    withApp((rig, app, { node, rare }) => rig.allocate(app, { blacklist: { add: [node], remove: rare ? NODES : [] } })),
  ],
  timers: [
    2,
    (rig, { rare }) => [rare && 'expiry', 'preemption'].map((name) => rig.timers.has(name) && rig.fire(name)),
  ],
  node: [
    1,
    (rig, { node, size, rare }) => {
      if (!rig.state.nodes.has(node)) addNode(rig, node, size + 2);
      else if (rare) rig.send({ type: 'NODE_DRAINING', nodeId: node, draining: size > 2 });
      else rig.removeNode(node);
    },
  ],
  change: [
    2,
    withApp((rig, app, { which, count, priority }) => {
      const update = { applicationId: app.id, replyTo: 'me' };
      if (count < 2) rig.end(app);
      else if (count === 2) rig.send({ type: 'MOVE_APP', queue: queueFor(rig, which >> 2), ...update });
      else if (count === 3) rig.send({ type: 'UPDATE_PRIORITY', priority, ...update });
      else if (count === 4) rig.send({ type: 'REFRESH_QUEUES', config: configOf(rig.spec), replyTo: 'me' });
      else {
        rig.send({ type: 'APP_ATTEMPT_REMOVED', attemptId: app.attemptId });
        rig.send({ type: 'APP_ATTEMPT_ADDED', attemptId: attemptId(app.id, attemptNumber(app.attemptId) + 1) });
      }
    }),
  ],
};

const addNode = (rig, id, size) => rig.addNode(id, size, { rack: rackOf(id), ...(id === 'n5' && { label: 'gpu' }) });

const dice = fc.record({
  move: oneOf(...Object.entries(MOVES).flatMap(([name, [weight]]) => Array(weight).fill(name))),
  which: fc.nat(60),
  user: oneOf('ann', 'bob', 'cy'),
  node: oneOf(...NODES),
  kind: oneOf('any', 'any', 'any', 'local', 'strict'),
  count: fc.nat(6),
  size: upTo(6),
  vcores: upTo(3),
  priority: fc.nat(2),
  rare: oneOf(false, false, false, false, false, true),
});

/** A random queue tree, and what happens on a cluster of five nodes that has it. */
const workloadsOf = (spec) =>
  fc.record({ spec, eager: fc.boolean(), throws: fc.array(dice, { minLength: 1, maxLength: 60, size: 'max' }) });

export const WORKLOADS = { capacity: workloadsOf(specs), fair: workloadsOf(fc.record({ fair: fairSpecs })) };

export function rigFor({ spec, eager }, options) {
  const rig = Object.assign(new Rig(spec, { eager, ...options }), { spec });
  for (const id of NODES) addNode(rig, id, 8);
  for (const which of [0, 1, 2]) rig.submit({ queue: queueFor(rig, which), user: which ? 'ann' : 'bob' });
  return rig;
}

export const play = (rig, dice) => void MOVES[dice.move][1](rig, dice);
