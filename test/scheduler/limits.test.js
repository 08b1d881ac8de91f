import { describe, expect, test } from 'vitest';
import { gb, Rig, roomy } from './harness.js';

const KEY = 'yarn.scheduler.capacity.';
const gbOf = (rig, ...apps) => apps.map((app) => rig.app(app).allocated.memory / 1024);
const stages = (rig, ...apps) => apps.map((app) => rig.app(app).attempt.stage);

describe('queues', () => {
  test.each([
    ['percentages', [25, 75]],
    ['weights', ['1w', '3w']],
    ['absolute resources', [gb(8, 8), gb(24, 24)]],
  ])('share a busy cluster by their %s', (_, [a, b]) => {
    const rig = new Rig({ queues: [roomy('a', a), roomy('b', b)] }).addNodes(4);
    const apps = [rig.submit({ queue: 'a' }), rig.submit({ queue: 'b' })];
    rig.ask(apps[0], 100, 1);
    rig.fill(apps[1]);
    expect(gbOf(rig, ...apps)).toEqual([8, 24]);
    expect(rig.why(apps[0])).toMatchObject([{ limit: 'cluster-full', numbers: { used: { memory: 32 * 1024 } } }]);
  });

  test("borrow up to their own maximum, and their parent's", () => {
    const children = [roomy('x', 50, { maximumCapacity: 75 }), roomy('y', 50)];
    const queues = [{ name: 'a', capacity: 25, maximumCapacity: 50, queues: children }, roomy('b', 75)];
    const rig = new Rig({ queues }).addNodes(4);
    const [x, y] = [rig.submit({ queue: 'x' }), rig.submit({ queue: 'y' })];
    expect(rig.fill(x)).toBe(12);
    expect(rig.why(x)).toMatchObject([{ limit: 'queue-maximum', key: `${KEY}root.a.x.maximum-capacity` }]);
    expect(rig.fill(y)).toBe(4);
    expect(rig.why(y)[0].message).toBe(
      `root.a's maximum is 16384 MB and 16384 MB is in use, with no room for 1024 MB; raise ${KEY}root.a.maximum-capacity (now 50)`,
    );
  });

  test('go by priority only while both are under their guarantee', () => {
    const queues = [roomy('a', 50), roomy('b', 50, { priority: 1 })];
    const rig = new Rig({ queues, root: { queueOrdering: 'priority-utilization' } }).addNodes(1);
    const apps = [rig.submit({ queue: 'a' }), rig.submit({ queue: 'b' })];
    for (const app of apps) rig.ask(app, 8, 1);
    rig.rounds(5);
    expect(gbOf(rig, ...apps)).toEqual([1, 4]);
  });

  test('keep room for a large ask that is ahead in line', () => {
    const rig = new Rig({ queues: [roomy('a', 50), roomy('b', 50)] }).addNodes(1);
    const [large, behind, other] = [rig.submit({ queue: 'a' }), rig.submit({ queue: 'a' }), rig.submit({ queue: 'b' })];
    rig.run(other, 4, 'n1');
    rig.ask(large, 1, 6);
    expect([rig.fill(behind), rig.fill(other)]).toEqual([0, 4]);
    expect([large, behind, other].map((app) => rig.why(app)[0].limit)).toEqual([
      'cluster-full',
      'application-order',
      'queue-order',
    ]);
  });
});

describe('the user limit', () => {
  test.each([
    [1, 9],
    [2, 17],
    [-1, 32],
  ])('with a factor of %d stops a lone user at %d GB, one container past it', (userLimitFactor, reached) => {
    const rig = new Rig({ queues: [roomy('default', 25, { userLimitFactor }), roomy('b', 75)] }).addNodes(4);
    const app = rig.submit();
    expect(rig.fill(app)).toBe(reached);
    expect(rig.why(app)[0].key).toBe(userLimitFactor > 0 ? `${KEY}root.default.user-limit-factor` : undefined);
  });

  test.each([
    [100, {}, [32, 0]],
    [25, {}, [17, 15]],
    [25, { ann: 3 }, [25, 7]],
  ])('of %d percent, with weights %o, splits a queue %o', (minimumUserLimitPercent, userWeights, split) => {
    const rig = new Rig({ queues: [roomy('default', 100, { minimumUserLimitPercent, userWeights })] }).addNodes(4);
    const apps = [rig.submit(), rig.submit({ user: 'bob' })];
    rig.ask(apps[0], 100, 1);
    rig.fill(apps[1]);
    expect(gbOf(rig, ...apps)).toEqual(split);
  });
});

describe('starting applications', () => {
  test('the AM limit holds back all but the first, and says so', () => {
    const rig = new Rig({ queues: [{ name: 'default', capacity: 100 }] }).addNodes(1);
    const apps = [rig.submit({ am: 1 }), rig.submit({ am: 1 })];
    expect(rig.why(apps[1])[0].message).toBe(
      `root.default's AM limit is 1024 MB and 1024 MB is in use; raise ${KEY}maximum-am-resource-percent (now 0.1)`,
    );
    rig.end(apps[0]);
    rig.rounds(1);
    expect(gbOf(rig, apps[1])).toEqual([1]);
  });

  test('an AM that does not fit blocks no smaller one, and starts when the cluster grows', () => {
    const rig = new Rig({ queues: [roomy('default', 100, { amShare: 0.5 })] }).addNodes(1);
    const apps = [rig.submit({ am: 3 }), rig.submit({ am: 2 }), rig.submit({ am: 1 })];
    expect(stages(rig, ...apps)).toEqual(['active', 'inactive', 'active']);
    expect(rig.why(apps[1])[0].key).toBe(`${KEY}root.default.maximum-am-resource-percent`);
    rig.addNode('n2');
    expect(stages(rig, apps[1])).toEqual(['active']);
  });

  test("a user's AM limit leaves room for other users", () => {
    const queues = [{ name: 'default', capacity: 50, amShare: 0.25 }, roomy('b', 50)];
    const rig = new Rig({ queues }).addNodes(1);
    const apps = [rig.submit({ am: 1 }), rig.submit({ am: 1 })];
    expect(rig.why(apps[1])).toMatchObject([{ limit: 'user-am-limit', numbers: { limit: gb(1) } }]);
    expect(stages(rig, rig.submit({ am: 1, user: 'bob' }))).toEqual(['active']);
  });

  test.each([
    [{ root: { maxParallelApps: 1 } }, 'root.max-parallel-apps'],
    [{ maxParallelAppsPerUser: 1 }, 'user.max-parallel-apps'],
    [{ maxParallelAppsByUser: { ann: 1 } }, 'user.ann.max-parallel-apps'],
  ])('%o runs one at a time', (spec, key) => {
    const rig = new Rig(spec).addNodes(1);
    const apps = [rig.submit(), rig.submit(), rig.submit()];
    expect(rig.why(apps[1])).toMatchObject([{ key: KEY + key }]);
    rig.end(apps[0]);
    expect(stages(rig, apps[1], apps[2])).toEqual(['active', 'held']);
  });
});

describe('within a leaf', () => {
  test.each([
    ['fifo', 0, [8, 0]],
    ['fifo', 3, [0, 8]],
    ['fair', 3, [4, 4]],
  ])('%s ordering, with the later at priority %d, gives %o', (ordering, priority, split) => {
    const rig = new Rig({ queues: [roomy('default', 100, { ordering })], maximumApplicationPriority: 5 }).addNodes(1);
    const apps = [rig.submit(), rig.submit({ priority })];
    rig.ask(apps[0], 100, 1);
    rig.fill(apps[1]);
    expect(gbOf(rig, ...apps)).toEqual(split);
  });

  test('a size-based weight favours the application that wants more', () => {
    const rig = new Rig({ queues: [roomy('default', 100, { ordering: 'fair', sizeBasedWeight: true })] }).addNodes(4);
    const apps = [rig.submit(), rig.submit()];
    rig.ask(apps[0], 32, 1);
    rig.fill(apps[1], 1, 32_000);
    expect(gbOf(rig, ...apps)).toEqual([12, 20]);
  });
});

describe('calculators', () => {
  test.each([
    ['default', 8],
    ['dominant', 2],
  ])('%s fits %d containers of 1 GB and 4 vcores on a node', (calculator, count) => {
    const rig = new Rig({ calculator }).addNodes(1);
    expect(rig.fill(rig.submit(), gb(1, 4))).toBe(count);
  });

  test('a custom type goes only where there is some', () => {
    const rig = new Rig({ calculator: 'dominant', resourceTypes: ['gpu'] }).addNodes(1);
    rig.addNode('n2', { ...gb(8, 8), custom: { gpu: 2 } });
    const app = rig.submit();
    expect(rig.fill(app, { ...gb(1), custom: { gpu: 1 } })).toBe(2);
    expect(rig.collect(app).map(({ nodeId }) => nodeId)).toEqual(['n2', 'n2']);
  });
});

describe('node labels', () => {
  function labelled() {
    const queues = [
      roomy('default', 40, { labels: { gpu: { capacity: 100, maximumCapacity: 100 } }, defaultLabel: 'gpu' }),
      roomy('plain', 30, { accessibleLabels: [] }),
      roomy('guest', 30),
    ];
    const rig = new Rig({ queues, root: { labels: { gpu: {} } } }).addNodes(1);
    rig.addNode('g1', 4, { label: 'gpu' });
    return rig;
  }

  test("keep asks to their partition, which is the queue's default unless they name one", () => {
    const rig = labelled();
    const app = rig.submit();
    expect(rig.fill(app)).toBe(4);
    rig.ask(app, 1, 1, { label: '', priority: 2 });
    rig.rounds(1);
    expect([rig.queue('default', 'gpu').used.memory, rig.queue('default').used.memory]).toEqual([4096, 1024]);
  });

  test('do not let a reservation on one of them loosen a limit on another', () => {
    const labels = { gpu: { capacity: 100, maximumCapacity: 100 } };
    const queues = [roomy('default', 50, { maximumCapacity: 50, labels }), roomy('b', 50)];
    const rig = new Rig({ queues, root: { labels: { gpu: {} } } }).addNodes(1);
    for (const id of ['g1', 'g2']) rig.addNode(id, 4, { label: 'gpu' });
    const [first, second] = [rig.submit(), rig.submit()];
    rig.run(first, 3, 'n1');
    rig.ask(first, 2, 3, { label: 'gpu' });
    for (const id of ['g1', 'g1']) rig.beat(id);
    expect(rig.totals().reservations).toBe(1);
    rig.ask(first, 1, 2, { priority: 2 });
    rig.ask(second, 1, 1);
    rig.beat('n1');
    expect([rig.collect(second), rig.why(second)]).toMatchObject([[], [{ limit: 'application-order' }]]);
  });

  test('need access, a share and a node', () => {
    const rig = labelled();
    expect(rig.ask(rig.submit({ queue: 'plain' }), 1, 1, { label: 'gpu' }).diagnostics).toContain(
      `${KEY}root.plain.accessible-node-labels`,
    );
    const guest = rig.submit({ queue: 'guest' });
    rig.ask(guest, 1, 1, { label: 'gpu' });
    rig.ask(guest, 1, 1, { label: 'ssd', priority: 2 });
    expect(rig.why(guest)).toMatchObject([
      { limit: 'label', key: `${KEY}root.guest.accessible-node-labels.gpu.capacity` },
      { limit: 'label', message: expect.stringContaining('no usable node has the label "ssd"') },
    ]);
  });
});

test("the AM limit is a share of the queue's maximum in whole containers", () => {
  const rig = new Rig({ queues: [roomy('default', 25, { maximumCapacity: 80, amShare: 0.3 }), roomy('b', 75)] });
  rig.addNodes(2, 13);
  expect(rig.queue('default').leaf.amLimit.memory).toBe(6144);
});
