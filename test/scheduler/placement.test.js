import { describe, expect, test } from 'vitest';
import { Rig, row } from './harness.js';

const strict = { relaxLocality: false };

/** Racks /r1 and /r2 with two nodes each. */
function racked(spec, options) {
  const rig = new Rig(spec, options);
  for (const index of [1, 2, 3, 4]) rig.addNode(`n${index}`, 8, { rack: index <= 2 ? '/r1' : '/r2' });
  return { rig, app: rig.submit() };
}

const onN1 = (count = 1) => ({ asks: [row('n1', count, 1), row('/r1', count, 1), row('*', count, 1)] });

/** How many heartbeats of one node it takes to get a container there. */
function beatsUntilGrant(rig, app, nodeId, options) {
  for (let beats = 1; beats <= 20; beats++) {
    rig.beat(nodeId, options);
    const [container] = rig.collect(app);
    if (container) return [beats, container.locality];
  }
  return 'never';
}

describe('delay scheduling', () => {
  test.each([
    [{}, 'n1', [1, 'NODE_LOCAL']],
    [{ nodeLocalityDelay: 2, rackLocalityAdditionalDelay: 1 }, 'n2', [3, 'RACK_LOCAL']],
    [{ nodeLocalityDelay: 2, rackLocalityAdditionalDelay: 1 }, 'n3', [4, 'OFF_SWITCH']],
    [{ rackLocalityAdditionalDelay: 0 }, 'n2', [5, 'RACK_LOCAL']],
    // One container, times two rows over four nodes, is half a heartbeat.
    [{}, 'n3', [1, 'OFF_SWITCH']],
  ])('with %o, %s gets a container for n1 after %o', (spec, nodeId, outcome) => {
    const { rig, app } = racked(spec);
    rig.allocate(app, onN1());
    expect(beatsUntilGrant(rig, app, nodeId)).toEqual(outcome);
  });

  test('counts only periodic heartbeats, and says how far it has got', () => {
    const { rig, app } = racked({ nodeLocalityDelay: 2, rackLocalityAdditionalDelay: 1 });
    rig.run(app, 8, 'n1');
    rig.allocate(app, onN1());
    expect(beatsUntilGrant(rig, app, 'n2', { periodic: false })).toBe('never');
    rig.beat('n2');
    expect(rig.why(app)).toMatchObject([{ limit: 'locality-delay', numbers: { missed: 1, delay: 3 } }]);
  });

  test.each([
    [true, 3],
    [false, 1],
  ])('with rack-locality-full-reset %s the second rack-local grant takes %d', (rackLocalityFullReset, beats) => {
    const spec = { nodeLocalityDelay: 2, rackLocalityAdditionalDelay: 9, multipleAssignments: false };
    const { rig, app } = racked({ ...spec, rackLocalityFullReset });
    rig.allocate(app, onN1(2));
    beatsUntilGrant(rig, app, 'n2');
    expect(beatsUntilGrant(rig, app, 'n2')).toEqual([beats, 'RACK_LOCAL']);
  });

  test('rows that a grant left behind capture a later ask, unless its id differs (YARN-779)', () => {
    const { rig, app } = racked({ rackLocalityAdditionalDelay: 0 });
    rig.allocate(app, { asks: [row('n2', 1, 1), ...onN1().asks] });
    beatsUntilGrant(rig, app, 'n1');
    const next = [row('n1', 1, 1), row('/r1', 1, 1), row('*', 1, 1)];
    rig.allocate(app, { asks: next });
    expect(beatsUntilGrant(rig, app, 'n2')).toEqual([1, 'NODE_LOCAL']);
    rig.allocate(app, { asks: next.map((ask) => ({ ...ask, allocationRequestId: 1 })) });
    expect(beatsUntilGrant(rig, app, 'n2')).toEqual([5, 'RACK_LOCAL']);
  });
});

describe.each([
  ['single-node', {}, false],
  ['multi-node', { multiNodePlacement: true }, false],
  ['eager', {}, true],
])('in %s mode', (_, spec, eager) => {
  const placed = (rig, app) => {
    rig.rounds(12);
    return [...new Set(rig.collect(app).map(({ nodeId }) => nodeId))].sort();
  };

  test('relaxLocality false keeps an ask to its host, and holds no other ask back', () => {
    const { rig, app } = racked(spec, { eager });
    rig.allocate(app, { asks: [row('n3', 9, 1), row('/r2', 9, 1, strict), row('*', 9, 1, strict)] });
    expect(placed(rig, app)).toEqual(['n3']);
    expect(rig.why(app)).toMatchObject([{ limit: 'strict-locality', ask: { count: 1 } }]);
    rig.ask(app, 1, 1, { priority: 2 });
    expect(placed(rig, app)).toHaveLength(1);
  });

  test('relaxLocality false keeps an ask to its rack', () => {
    const { rig, app } = racked(spec, { eager });
    rig.allocate(app, { asks: [row('/r2', 3, 8), row('*', 3, 8, strict)] });
    expect(placed(rig, app)).toEqual(['n3', 'n4']);
  });

  test('a blacklist bars hosts and racks until it is lifted', () => {
    const { rig, app } = racked(spec, { eager });
    rig.allocate(app, { asks: [row('*', 2, 8)], blacklist: { add: ['/r1', 'n3'], remove: [] } });
    expect(placed(rig, app)).toEqual(['n4']);
    expect(rig.why(app)).toMatchObject([{ limit: 'blacklist' }]);
    rig.allocate(app, { blacklist: { add: [], remove: ['n3'] } });
    expect(placed(rig, app)).toEqual(['n3']);
  });

  test('asks are served by priority, then by id', () => {
    const rig = new Rig(spec, { eager }).addNodes(1);
    const app = rig.submit();
    const keys = [{ priority: 2 }, { allocationRequestId: 5 }, { allocationRequestId: 4 }];
    rig.allocate(app, { asks: keys.map((key) => row('*', 1, 1, key)) });
    rig.rounds(3);
    expect(rig.collect(app)).toMatchObject(keys.toReversed());
  });

  test('an ask that fits the cluster and no node is told so', () => {
    const rig = new Rig(spec, { eager }).addNodes(3);
    const app = rig.submit();
    rig.run(app, 5, 'n1', 'n2', 'n3');
    rig.ask(app, 1, 4);
    rig.beat('n1');
    expect(rig.why(app)[0].message).toBe(
      'it needs 4096 MB on one node, and the most free on any is 3072 MB; it has reserved n1',
    );
  });
});

describe('one heartbeat', () => {
  test.each([
    [{}, { asks: [row('*', 8, 1)] }, 1],
    [{ maxOffSwitchPerHeartbeat: 3 }, { asks: [row('*', 8, 1)] }, 3],
    [{}, onN1(8), 8],
    [{ maxAssignmentsPerHeartbeat: 5 }, onN1(8), 5],
    [{ multipleAssignments: false }, onN1(8), 1],
  ])('with %o places a limited number', (spec, changes, count) => {
    const { rig, app } = racked(spec);
    rig.allocate(app, changes);
    expect(rig.why(app)).toMatchObject([{ limit: 'heartbeat' }]);
    rig.beat('n1');
    expect(rig.collect(app)).toHaveLength(count);
  });

  test('in multi-node mode places on the least allocated node, whichever beat', () => {
    const { rig, app } = racked({ multiNodePlacement: true, maxOffSwitchPerHeartbeat: 9 });
    rig.ask(app, 5, 1);
    rig.beat('n4');
    expect(rig.collect(app).map(({ nodeId }) => nodeId)).toEqual(['n1', 'n2', 'n3', 'n4', 'n1']);
  });
});

test('an eager scheduler waits for a busy host, but not for one that the cluster lacks', () => {
  const { rig, app } = racked({}, { eager: true });
  rig.run(app, 8, 'n1');
  rig.allocate(app, onN1());
  expect(rig.collect(app)).toEqual([]);
  rig.allocate(app, { asks: ['elsewhere', '/r9', '*'].map((place) => row(place, 1, 1, { priority: 0 })) });
  expect(rig.collect(app)).toMatchObject([{ priority: 0, locality: 'OFF_SWITCH' }]);
});

test('a cluster without a usable node says why', () => {
  const rig = new Rig();
  const app = rig.submit({ am: 6 });
  expect(rig.why(app)).toMatchObject([{ limit: 'no-nodes' }]);
  rig.addNode('n1');
  rig.removeNode('n1', 'unhealthy: disk full');
  expect(rig.why(app)).toMatchObject([{ message: 'no node is usable: n1 (unhealthy: disk full)' }]);
  rig.addNodes(2, 4);
  expect(rig.why(app)).toMatchObject([{ limit: 'node-size' }]);
});
