import { describe, expect, test } from 'vitest';
import { parseAcl } from '../../src/records/queue-config.ts';
import { schedulerConfig } from '../../src/records/scheduler-config.ts';
import { Rig, roomy } from './harness.js';

const parent = (name, capacity, ...queues) => ({ name, capacity, queues });
const TREE = [
  roomy('default', 50),
  parent('a', 25, roomy('x', 50), roomy('eng', 50)),
  parent('b', 25, roomy('x', 50), roomy('old', 50, { state: 'STOPPED' })),
];
const outcome = ({ queue, rejection }) => queue ?? rejection;

describe('submission', () => {
  test.each([
    ['', 'root.default'],
    ['eng', 'root.a.eng'],
    ['root.b.x', 'root.b.x'],
    ['x', 'ambiguous; use one of root.a.x, root.b.x'],
    ['a', 'root.a is not a leaf queue'],
    ['old', 'root.b.old is STOPPED'],
    ['enq', 'unknown queue "enq"; the leaf queues are root.default, root.a.x'],
  ])('to "%s" gives %s', (queue, expected) => {
    expect(outcome(new Rig({ queues: TREE }).submit({ queue }))).toContain(expected);
  });

  test.each([
    [{ maximumApplications: 2 }, 'raise yarn.scheduler.capacity.maximum-applications'],
    [{ queues: TREE, maximumApplications: 4 }, 'root.default has 2 applications and admits 2'],
    [
      { queues: [{ name: 'default', capacity: 100, maximumApplications: 4, minimumUserLimitPercent: 50 }] },
      'admits 2 from one user',
    ],
  ])('is limited in number by %o', (spec, cause) => {
    const rig = new Rig(spec);
    const [first] = [rig.submit(), rig.submit()];
    expect(rig.submit().rejection).toContain(cause);
    rig.end(first);
    expect(rig.submit().queue).toBe('root.default');
  });

  test('of an AM above the maximum allocation names the key', () => {
    expect(new Rig().submit({ am: 9 }).rejection).toContain('yarn.scheduler.maximum-allocation-mb');
  });
});

describe('ACLs', () => {
  const guarded = (aclsEnabled = true) =>
    new Rig({
      aclsEnabled,
      maximumApplicationPriority: 9,
      root: { submitAcl: parseAcl(' '), administerAcl: parseAcl(' ops') },
      queues: [
        roomy('default', 50, {
          submitAcl: parseAcl('ann,bob'),
          priorityAcls: [{ acl: parseAcl('ann ops'), maximumPriority: 5, defaultPriority: 2 }],
        }),
        roomy('other', 50),
      ],
    });

  test('let in those named, and the administrators of any queue above', () => {
    expect(guarded().submit()).toMatchObject({ queue: 'root.default', priority: 2 });
    expect(guarded().submit({ user: 'eve', groups: ['ops'] }).queue).toBe('root.default');
    expect(guarded().submit({ user: 'eve' }).rejection).toContain('root.default.acl_submit_applications');
    expect(guarded().submit({ priority: 6 }).rejection).toContain('acl_application_max_priority');
    expect(guarded(false).submit({ user: 'eve', priority: 99 }).priority).toBe(9);
  });

  test('say who may administer, reprioritize and move an application', () => {
    const rig = guarded();
    const { id } = rig.submit();
    const callers = [{ user: 'ann' }, { user: 'bob' }, { user: 'eve', groups: ['ops'] }];
    expect(callers.map((caller) => rig.reader.rightsIn('default', caller).administer)).toEqual([false, false, true]);
    const allowed = (update) =>
      callers.map(
        (caller) => rig.send({ ...update, applicationId: id, caller, replyTo: 'me' })[0].type === 'APP_UPDATED',
      );
    expect(allowed({ type: 'UPDATE_PRIORITY', priority: 4 })).toEqual([true, false, true]);
    expect(allowed({ type: 'MOVE_APP', queue: 'other' })).toEqual([false, false, true]);
  });
});

describe('a running application', () => {
  test('goes first once its priority is raised', () => {
    const rig = new Rig({ maximumApplicationPriority: 3 }).addNodes(1);
    const apps = [rig.submit(), rig.submit()];
    for (const app of apps) rig.ask(app, 1, 8);
    rig.send({ type: 'UPDATE_PRIORITY', applicationId: apps[1].id, priority: 7, replyTo: 'me' });
    rig.rounds(1);
    expect(rig.allocate(apps[1])).toMatchObject({ applicationPriority: 3, granted: [{}] });
  });

  test('frees its place under max-parallel-apps when it moves', () => {
    const rig = new Rig({ queues: [roomy('default', 50, { maxParallelApps: 1 }), roomy('b', 50)] }).addNodes(1);
    const [running, held] = [rig.submit(), rig.submit()];
    rig.send({ type: 'UPDATE_PRIORITY', applicationId: held.id, priority: 1, replyTo: 'me' });
    rig.addNode('n2');
    expect(rig.app(held).attempt.stage).toBe('held');
    rig.send({ type: 'MOVE_APP', applicationId: running.id, queue: 'b', replyTo: 'me' });
    expect(rig.app(held).attempt.stage).toBe('active');
  });

  test('takes its containers with it to another queue', () => {
    const rig = new Rig({ queues: TREE }).addNodes(1);
    const app = rig.submit();
    const [container] = rig.run(app, 3, 'n1');
    const move = (queue) => rig.send({ type: 'MOVE_APP', applicationId: app.id, queue, replyTo: 'me' })[0];
    expect(move('old').diagnostics).toContain('STOPPED');
    expect(move('eng')).toMatchObject({ to: 'me', type: 'APP_UPDATED', queue: 'root.a.eng' });
    expect(['default', 'a'].map((name) => rig.queue(name).used.memory)).toEqual([0, 3072]);
    rig.finish(container);
    expect(rig.queue('a').used.memory).toBe(0);
  });
});

describe('mappings', () => {
  const rule = (match, source, queue, more) => ({
    match,
    source,
    queue,
    action: 'place',
    create: true,
    fallback: 'skip',
    ...more,
  });

  test.each([
    [[rule('user', 'ann', 'eng')], {}, 'root.a.eng'],
    [[rule('user', 'ann', 'eng')], { queue: 'root.a.x' }, 'root.a.x'],
    [[rule('user', 'bob', 'eng'), rule('group', 'dev', 'a.x')], { groups: ['all', 'dev'] }, 'root.a.x'],
    [[rule('user', '*', '%primary_group')], { groups: ['eng'] }, 'root.a.eng'],
    [[rule('user', '*', 'root.a.%secondary_group')], { groups: ['x', 'none', 'eng'] }, 'root.a.eng'],
    [[rule('application', 'eng', '%application')], { name: 'eng' }, 'root.a.eng'],
    [[rule('user', '*', '%user')], {}, 'root.default'],
    [[rule('user', '*', '%user', { fallback: 'reject' })], {}, 'mapping rule 1'],
    [[rule('user', 'ann', '', { action: 'reject' })], {}, 'rejects it'],
    [
      [rule('user', '*', 'eng', { action: 'set-default' }), rule('user', '*', '%user', { fallback: 'default' })],
      {},
      'root.a.eng',
    ],
  ])('%j place %j in %s', (mappings, submission, expected) => {
    expect(outcome(new Rig({ queues: TREE, mappings }).submit(submission))).toContain(expected);
  });

  test('override a named queue only if told to', () => {
    const rig = new Rig({ queues: TREE, mappings: [rule('user', 'ann', 'eng')], mappingsOverride: true });
    expect(rig.submit({ queue: 'root.a.x' }).queue).toBe('root.a.eng');
  });

  test('create flexible queues, which share by weight while they have applications', () => {
    const autoCreation = { maxQueues: 2, parent: {} };
    const queues = [roomy('default', '1w'), { name: 'users', capacity: '1w', autoCreation }];
    const rig = new Rig({ queues, mappings: [rule('user', '*', 'users.%user')] }).addNodes(1);
    const [ann, team] = [rig.submit({ user: 'ann.lee' }), rig.submit({ queue: 'root.users.team.etl' })];
    expect([ann.queue, rig.queue('etl').guaranteed.memory]).toEqual(['root.users.ann_dot_lee', 2048]);
    expect(rig.submit({ user: 'bob' }).rejection).toContain('auto-queue-creation-v2.max-queues');
    expect(rig.submit({ queue: 'root.users.team.too.deep' }).rejection).toContain('unknown queue');
    rig.end(team);
    expect(rig.queue('users').children).toMatchObject([{ autoCreated: true, guaranteed: { memory: 4096 } }]);
  });

  test.each([false, true])('create legacy queues, whole or with nothing (failWhenFull %s)', (failWhenFull) => {
    const autoCreation = { kind: 'legacy', failWhenFull, leaf: { capacity: 60 } };
    const queues = [{ name: 'users', capacity: 100, autoCreation }];
    const rig = new Rig({ queues, mappings: [rule('user', '*', 'users.%user')] }).addNodes(1, 10);
    rig.submit();
    expect(rig.submit({ queue: 'root.users.ann' }).rejection).toContain('only through');
    expect(outcome(rig.submit({ user: 'bob' }))).toContain(failWhenFull ? 'no capacity left' : 'root.users.bob');
    const shares = rig.queue('users').children.map(({ guaranteed }) => guaranteed.memory);
    expect(shares).toEqual(failWhenFull ? [6144] : [6144, 0]);
  });
});

describe('a refresh', () => {
  const refresh = (rig, spec) => rig.send({ type: 'REFRESH_QUEUES', config: schedulerConfig(spec), replyTo: 'me' })[0];

  test('applies to applications that are running', () => {
    const rig = new Rig({ queues: [roomy('default', 25, { maximumCapacity: 25 }), roomy('b', 75)] }, { eager: true });
    const app = rig.addNodes(1).submit();
    expect(rig.fill(app)).toBe(2);
    const queues = [roomy('default', 50, { maximumCapacity: 50, state: 'STOPPED' }), roomy('b', 50)];
    expect(refresh(rig, { queues }).type).toBe('QUEUES_REFRESHED');
    expect(rig.queue('default')).toMatchObject({ state: 'DRAINING', used: { memory: 4096 } });
    expect(rig.collect(app)).toHaveLength(4);
  });

  test('removes a queue only when it is stopped and empty, and otherwise changes nothing', () => {
    const rig = new Rig({ queues: [roomy('default', 50), roomy('b', 50)] }).addNodes(1);
    const app = rig.submit({ queue: 'b' });
    const before = rig.saved();
    expect(refresh(rig, {}).findings).toMatchObject([{ key: 'yarn.scheduler.capacity.root.b.state' }]);
    expect(refresh(rig, { stoppedRemovals: ['root.b'] }).findings[0].message).toContain('(it has 1)');
    expect(rig.saved()).toBe(before);
    rig.end(app);
    expect(refresh(rig, { stoppedRemovals: ['root.b'] }).type).toBe('QUEUES_REFRESHED');
    expect(rig.queue('b')).toBeUndefined();
  });
});
