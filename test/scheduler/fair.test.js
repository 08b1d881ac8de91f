// The rules one at a time. interop/differential/fair holds them to Hadoop's, and properties.test.js tries them together.
import { describe, expect, test } from 'vitest';
import { parseAcl } from '../../src/records/queue-config.ts';
import { gb, Rig, row } from './harness.js';

/** Two nodes of 8 GB. */
const rigOf = (queues, more = {}, options) => new Rig({ fair: { queues, ...more } }, options).addNodes(2);

/** Each asks for more than there is, and then the nodes fill. Gives the GB that each holds. */
function shareOut(rig, apps, sizes = apps.map(() => 1)) {
  for (const [index, app] of apps.entries()) rig.ask(app, 99, sizes[index]);
  rig.rounds(16);
  return apps.map((app) => rig.app(app).allocated.memory / 1024);
}

test.each([
  ['weights', { weight: 3 }, [12, 4]],
  ['a minimum', { minResources: gb(13, 1) }, [13, 3]],
  ['a maximum', { weight: 3, maxResources: gb(5, 99) }, [5, 11]],
  ['a maximum that is a percentage', { maxResources: { memory: 0.25, vcores: 1, isFraction: true } }, [4, 12]],
  ['no weight', { weight: 0 }, [0, 16]],
])('two busy queues share by %s', (_, terms, expected) => {
  const rig = rigOf([{ name: 'a', ...terms }, { name: 'b' }]);
  expect(
    shareOut(
      rig,
      ['a', 'b'].map((queue) => rig.submit({ queue })),
    ),
  ).toEqual(expected);
});

test.each([
  ['fair', [6, 5]],
  ['drf', [8, 4]],
  ['fifo', [16, 0]],
])('under %s, one that wants a vcore and one that wants two get %j GB', (policy, expected) => {
  const rig = new Rig({ fair: { queues: [{ name: 'a', policy }], root: { policy: 'drf' } } }).addNodes(1, gb(16, 16));
  const apps = [0, 1].map(() => rig.submit({ queue: 'a' }));
  expect(shareOut(rig, apps, [gb(1, 1), gb(1, 2)])).toEqual(expected);
});

test('only queues that run an application have an instantaneous share', () => {
  const rig = rigOf([{ name: 'a', weight: 3 }, { name: 'b' }]);
  rig.submit({ queue: 'b' });
  expect(['a', 'b'].map((name) => [rig.queue(name).guaranteed.memory, rig.queue(name).fair.fairShare.memory])).toEqual([
    [12_288, 0],
    [4096, 16_384],
  ]);
});

test.each([
  ['maxAMShare', { maxAMShare: 0.1 }, {}, 'root.a.maxAMShare'],
  ["a queue's maxRunningApps", { maxRunningApps: 1 }, {}, 'root.a.maxRunningApps'],
  ["a user's", {}, { common: { maxParallelAppsByUser: { ann: 1 } } }, 'user.ann.maxRunningApps'],
])('%s holds an application back, is named, and lets it start later', (_, terms, more, key) => {
  const rig = rigOf([{ name: 'a', ...terms }], more, { eager: true });
  const [first, second] = [0, 1].map(() => rig.submit({ queue: 'a', am: 1 }));
  expect(rig.why(second)).toMatchObject([{ key }]);
  rig.end(first);
  expect(rig.app(second).containers).toHaveLength(1);
});

test.each([
  [{ assignMultiple: false }, 1],
  [{ assignMultiple: true }, 5],
  [{ assignMultiple: true, dynamicMaxAssign: false, maxAssign: 3 }, 3],
  [{ assignMultiple: true, dynamicMaxAssign: false }, 8],
])('with %j, one heartbeat places %i', (settings, count) => {
  const rig = rigOf([], settings);
  const app = rig.submit();
  rig.ask(app, 99, 1);
  rig.beat('n1');
  expect(rig.collect(app)).toHaveLength(count);
});

test('an ask passes up other nodes until its threshold', () => {
  const rig = rigOf([], { nodeLocalityThreshold: 1, rackLocalityThreshold: 1 });
  const app = rig.submit();
  rig.allocate(app, { asks: ['n2', '/r1', '*'].map((place) => row(place, 1, 1)) });
  expect([1, 2, 3].map(() => rig.beat('n1') && rig.collect(app).length)).toEqual([0, 0, 1]);
});

describe('placement', () => {
  const users = { name: 'users', isParent: true };
  const nested = { name: 'user', create: true, parent: { name: 'default', create: false, queue: 'root.users' } };

  test.each([
    [{ queue: 'a' }, 'root.a'],
    [{ queue: 'unlisted', groups: ['x', 'a'] }, 'root.a'],
    [{ user: 'ann.b' }, 'root.users.ann_dot_b'],
  ])('puts %j in %s', (submission, queue) => {
    const placementRules = [
      { name: 'specified', create: false },
      { name: 'secondaryGroupExistingQueue', create: false },
      nested,
    ];
    expect(rigOf([{ name: 'a' }, users], { placementRules }).submit(submission).queue).toBe(queue);
  });

  test('makes a queue on demand, which goes with its last application', () => {
    const rig = rigOf([]);
    const app = rig.submit({ queue: 'new.leaf' });
    expect(rig.queue('root.new.leaf').applications).toBe(1);
    rig.end(app);
    expect(rig.queue('root').children).toEqual([]);
  });

  test('rejects for a parent and for an ACL', () => {
    const root = { submitAcl: parseAcl(' '), administerAcl: parseAcl(' ') };
    const rig = rigOf([{ name: 'a', submitAcl: parseAcl('bob') }, users], { root });
    expect(rig.submit({ queue: 'users' }).rejection).toContain('not a leaf');
    expect(rig.submit({ queue: 'a' }).rejection).toContain('<aclSubmitApps>');
    expect(rig.submit({ queue: 'a', user: 'bob' }).queue).toBe('root.a');
  });
});

test.each([
  ['its minimum', { minResources: gb(3, 1), minSharePreemptionTimeoutMs: 1000 }, {}, 3, 3],
  ['half its fair share', { fairSharePreemptionTimeoutMs: 1000 }, {}, 99, 4],
  ['nothing, with no timeout', {}, {}, 99, 0],
  ['nothing from a queue that forbids it', { fairSharePreemptionTimeoutMs: 0 }, { allowPreemptionFrom: false }, 99, 0],
])('a starved queue takes back %s', (_, starved, full, count, expected) => {
  const common = { preemption: { enabled: true, waitBeforeKillMs: 500 } };
  const rig = rigOf(
    [
      { name: 'a', ...full },
      { name: 'b', ...starved },
    ],
    { common },
    { eager: true },
  );
  const [first, second] = ['a', 'b'].map((queue) => rig.submit({ queue }));
  rig.ask(first, 16, 1);
  rig.collect(first);
  rig.ask(second, count, 1);
  for (let round = 0; round < 6 && rig.timers.has('preemption'); round++) rig.fire('preemption');
  expect([first, second].map((app) => rig.app(app).containers.length)).toEqual([16 - expected, expected]);
});
