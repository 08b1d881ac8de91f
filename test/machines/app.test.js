import { describe, expect, test } from 'vitest';
import { app } from '../../src/machines/app.ts';
import { attemptId } from '../../src/records/ids.ts';
import { drive, testChart } from './drive.js';
import { APP, COMMAND, event, GIGABYTE, to } from './fixtures.js';

const MANAGED = { managed: true, resource: GIGABYTE, label: 'gpu', launch: { command: COMMAND } };
const described = { id: APP, name: 'count', user: 'alice', groups: ['staff'], queue: 'asked', keepContainers: true };
const placed = { queue: 'root.mapped', priority: 3 };
const attempt = (number, state) => ({ id: attemptId(APP, number), state, diagnostics: `Try ${number} is over.` });

const START = event('START');
const ACCEPTED = event('APP_ACCEPTED', placed);
const REGISTERED = event('ATTEMPT_REGISTERED');
const KILL = event('KILL', { diagnostics: 'Killed by alice.' });
const LATER_KILL = event('KILL', { diagnostics: 'Killed by bob.' });
const unregisters = (finalStatus) => event('ATTEMPT_UNREGISTERED', { outcome: { finalStatus, diagnostics: 'Done.' } });
const ends = (number, state) => event(`ATTEMPT_${state}`, { attempt: attempt(number, state) });
const fails = (number, counts = true) => ({ ...ends(number, 'FAILED'), counts });
const runsOn = (nodeId) => event('APP_RUNNING_ON_NODE', { nodeId });

const addressOf = (number) => `rm/apps/${APP}/${attemptId(APP, number)}`;
const starts = (number, master = MANAGED) => [
  {
    type: 'SPAWN',
    address: addressOf(number),
    kind: 'app-attempt',
    input: { id: attemptId(APP, number), user: 'alice', master, expiryMs: 500 },
  },
  to(addressOf(number), 'START'),
];
const completion = (state, record, ...nodes) => [
  to('rm/am-service', 'APP_REMOVED', { applicationId: APP }),
  ...nodes.map((node) => to(`rm/nodes/${node}`, 'CLEANUP_APP', { applicationId: APP })),
  to('rm/apps', 'APP_COMPLETED', {
    record: { id: APP, state, finalStatus: state, ...placed, attempts: [], ...record },
  }),
];
const outOfAttempts = (count) =>
  completion('FAILED', {
    diagnostics: expect.stringMatching(
      `${APP} failed (\\d times )?due to Try ${count} is over.. Failing the application`,
    ),
    attempts: Array.from({ length: count }, (_, index) => attempt(index + 1, 'FAILED')).slice(-100),
  });

const fresh = (submission, maxAttempts = 2) =>
  drive(app, { submission: { ...described, master: MANAGED, ...submission }, maxAttempts, masterExpiryMs: 500 });
const accepted = (...settings) => fresh(...settings).after(START, ACCEPTED);

testChart(app, 'app', ['FINISHED', 'FAILED', 'KILLED']);

test.each(['SUCCEEDED', 'FAILED'])('is FINISHED when its ApplicationMaster says %s, with no retry', (finalStatus) => {
  const application = { ...described, master: { resource: GIGABYTE, label: 'gpu' } };
  const record = { finalStatus, diagnostics: 'Done.', attempts: [attempt(1, 'FINISHED')] };
  const subject = fresh();
  expect(subject.context).toMatchObject({ finalStatus: 'UNDEFINED', diagnostics: '' });
  subject
    .takes(START, 'SUBMITTED', to('rm/am-service', 'APP_ADDED', { application }))
    .takes(ACCEPTED, 'ACCEPTED', ...starts(1))
    .takes(REGISTERED, 'RUNNING')
    .takes(unregisters(finalStatus), 'FINISHING')
    .takes(ends(1, 'FINISHED'), 'FINISHED', ...completion('FINISHED', record));
});

test('a rejected application fails in the queue that it asked for', () => {
  const record = { diagnostics: 'No such queue.', queue: 'asked', priority: 9 };
  fresh({ priority: 9 })
    .after(START)
    .takes(event('APP_REJECTED', { diagnostics: 'No such queue.' }), 'FAILED', ...completion('FAILED', record));
});

test('is remembered in the queue that it was moved to, with its last priority', () => {
  const moved = { queue: 'root.urgent', priority: 8 };
  const record = { ...moved, diagnostics: KILL.diagnostics, attempts: [attempt(1, 'KILLED')] };
  accepted()
    .takes(event('APP_UPDATED', moved), 'ACCEPTED')
    .after(KILL)
    .takes(ends(1, 'KILLED'), 'KILLED', ...completion('KILLED', record));
});

test('each node that ran it is told once to clean up', () => {
  const record = { diagnostics: KILL.diagnostics, attempts: [attempt(1, 'KILLED')] };
  accepted()
    .takes(runsOn('node2'), 'ACCEPTED')
    .after(REGISTERED, runsOn('node2'), KILL, runsOn('node1'))
    .takes(ends(1, 'KILLED'), 'KILLED', ...completion('KILLED', record, 'node1', 'node2'));
});

describe('attempts', () => {
  test('are made up to the limit, whether or not they registered', () => {
    accepted({}, 3)
      .takes(fails(1), 'ACCEPTED', ...starts(2))
      .after(REGISTERED)
      .takes(fails(2), 'ACCEPTED', ...starts(3))
      .after(REGISTERED)
      .takes(fails(3), 'FAILED', ...outOfAttempts(3));
  });

  test('that the cluster cut short are not counted', () => {
    const { context } = accepted({}, 1)
      .takes(fails(1, false), 'ACCEPTED', ...starts(2))
      .takes(fails(2), 'FAILED', ...outOfAttempts(2));
    expect(context.failures).toBe(1);
  });

  test('that the cluster cut short end an application that is never retried', () => {
    accepted({ neverRetried: true }, 1).takes(fails(1, false), 'FAILED', ...outOfAttempts(1));
  });

  test('count only while they are within the validity interval', () => {
    const subject = accepted({ failuresValidityMs: 100 }).after({ ...fails(1), now: 1000 }, { ...fails(2), now: 1101 });
    subject.after({ ...fails(3, false), now: 1150 });
    expect(subject.context).toMatchObject({ failures: 1, failureTimes: [1101] });
    subject.takes({ ...fails(4), now: 1201 }, 'FAILED', ...outOfAttempts(4));
  });

  test('are remembered up to a hundred', () => {
    accepted({}, 1)
      .after(...Array.from({ length: 104 }, (_, index) => fails(index + 1, false)))
      .takes(fails(105), 'FAILED', ...outOfAttempts(105));
  });

  test('of an unmanaged ApplicationMaster ask for no container, and are never repeated', () => {
    const master = { managed: false };
    fresh({ master })
      .takes(START, 'SUBMITTED', to('rm/am-service', 'APP_ADDED', { application: described }))
      .takes(ACCEPTED, 'ACCEPTED', ...starts(1, master))
      .takes(fails(1, false), 'FAILED', ...outOfAttempts(1));
  });

  test('that have gone may still be sent messages', () => {
    accepted().ignores(event('UNDELIVERED', { to: addressOf(1), message: event('EXPIRE') }));
  });
});

describe('a kill', () => {
  const { diagnostics } = KILL;

  test.each([
    ['NEW', []],
    ['SUBMITTED', [START]],
  ])('in %s ends it at once', (_, route) => {
    fresh()
      .after(...route)
      .takes(KILL, 'KILLED', ...completion('KILLED', { diagnostics, queue: 'asked', priority: 0 }));
  });

  test.each([
    ['ACCEPTED', []],
    ['RUNNING', [REGISTERED]],
  ])('in %s waits for the current attempt, and keeps the first reason', (_, route) => {
    const attempts = [attempt(1, 'FAILED'), attempt(2, 'KILLED')];
    accepted()
      .after(fails(1), ...route)
      .takes(KILL, 'KILLING', to(addressOf(2), 'KILL'))
      .ignores(LATER_KILL, REGISTERED)
      .takes(ends(2, 'KILLED'), 'KILLED', ...completion('KILLED', { diagnostics, attempts }));
  });

  test('that crosses with a failure starts no new attempt', () => {
    accepted()
      .after(KILL)
      .takes(fails(1), 'KILLED', ...completion('KILLED', { diagnostics, attempts: [attempt(1, 'FAILED')] }));
  });

  test("that crosses with success leaves the ApplicationMaster's outcome", () => {
    const record = { finalStatus: 'SUCCEEDED', diagnostics: 'Done.', attempts: [attempt(1, 'FINISHED')] };
    accepted()
      .after(REGISTERED, KILL)
      .takes(unregisters('SUCCEEDED'), 'FINISHING')
      .ignores(LATER_KILL)
      .takes(ends(1, 'FINISHED'), 'FINISHED', ...completion('FINISHED', record));
  });
});

test('an attempt that finishes without unregistering, or is killed unasked, is an invalid event', () => {
  accepted().after(REGISTERED).refuses(ends(1, 'FINISHED'), ends(1, 'KILLED'), ACCEPTED);
});
