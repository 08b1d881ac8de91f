// An application under a ResourceManager that has a state store.
import { describe, expect, test } from 'vitest';
import { app } from '../../src/machines/app.ts';
import { attemptId } from '../../src/records/ids.ts';
import { drive } from './drive.js';
import { APP, COMMAND, event, GIGABYTE, stores, to } from './fixtures.js';

const ADDRESS = `rm/apps/${APP}`;
const master = { managed: true, resource: GIGABYTE, launch: { command: COMMAND } };
const submission = { id: APP, user: 'alice', queue: 'asked', master };
const [asked, placed] = [
  { queue: 'asked', priority: 0 },
  { queue: 'root.mapped', priority: 3 },
];
const outcome = { finalStatus: 'SUCCEEDED', diagnostics: 'Done.' };
const record = (number, state) => ({ id: attemptId(APP, number), state, diagnostics: `Try ${number}` });

const [START, NEW_SAVED, END_SAVED] = ['START', 'APP_NEW_SAVED', 'APP_UPDATE_SAVED'].map((type) => event(type));
const ACCEPTED = event('APP_ACCEPTED', placed);
const SAVE_FAILED = event('APP_SAVE_FAILED', { diagnostics: 'The disk is full.' });
const KILL = event('KILL', { diagnostics: 'Killed by alice.' });
const UNREGISTERED = event('ATTEMPT_UNREGISTERED', { outcome, now: 7 });
const FINISHED = event('ATTEMPT_FINISHED', { attempt: record(1, 'FINISHED') });

const savesSubmission = stores(
  `submission/${APP}`,
  { submission, startedAt: 5 },
  { to: ADDRESS, type: NEW_SAVED.type },
);
const savesPlace = (place) => stores(`state/${APP}`, place);
const savesEnd = (place, end) =>
  stores(
    `state/${APP}`,
    { ...place, end: { finalStatus: 'UNDEFINED', at: 0, ...end } },
    { to: ADDRESS, type: END_SAVED.type },
  );
const joins = to('rm/am-service', 'APP_ADDED', { application: { ...submission, master: { resource: GIGABYTE } } });
function spawns(number, type = 'START', more = {}) {
  const id = attemptId(APP, number);
  const input = { id, user: 'alice', master, expiryMs: 500, epoch: 2 };
  return [
    { type: 'SPAWN', address: `${ADDRESS}/${id}`, kind: 'app-attempt', input },
    to(`${ADDRESS}/${id}`, type, more),
  ];
}
const completes = (state, fields) => [
  to('rm/am-service', 'APP_REMOVED', { applicationId: APP }),
  to('rm/apps', 'APP_COMPLETED', { record: { id: APP, state, finalStatus: state, attempts: [], ...fields } }),
];

const input = { submission, maxAttempts: 2, masterExpiryMs: 500, epoch: 2, startedAt: 5 };
const fresh = (more) => drive(app, { ...input, ...more });
const accepted = () => fresh().after(START, NEW_SAVED, ACCEPTED);

test('nobody hears of its submission or its end until that is stored', () => {
  const moved = { queue: 'root.urgent', priority: 8 };
  fresh()
    .takes(START, 'NEW_SAVING', savesSubmission)
    .takes(NEW_SAVED, 'SUBMITTED', joins)
    .takes(ACCEPTED, 'ACCEPTED', savesPlace(placed), ...spawns(1))
    .takes(event('APP_UPDATED', moved), 'ACCEPTED', savesPlace(moved))
    .after(event('ATTEMPT_REGISTERED'))
    .takes(UNREGISTERED, 'FINAL_SAVING', savesEnd(moved, { state: 'FINISHED', ...outcome, at: 7 }))
    .takes(event('APP_UPDATED', placed), 'FINAL_SAVING')
    .takes(END_SAVED, 'FINISHING');
});

test('an attempt that finishes while the end is being stored finishes it', () => {
  const fields = { ...placed, ...outcome, attempts: [FINISHED.attempt], finishedAt: 7 };
  accepted()
    .after(event('ATTEMPT_REGISTERED'), UNREGISTERED)
    .takes(FINISHED, 'FINAL_SAVING')
    .takes(END_SAVED, 'FINISHED', ...completes('FINISHED', fields));
});

test('a submission that cannot be stored fails', () => {
  fresh()
    .after(START)
    .takes(SAVE_FAILED, 'FAILED', ...completes('FAILED', { ...asked, diagnostics: 'The disk is full.' }));
});

test('a kill stores the submission if it overtakes the start, and nothing that follows changes it', () => {
  const { diagnostics } = KILL;
  const killed = savesEnd(asked, { state: 'KILLED', diagnostics });
  fresh().after(START).takes(KILL, 'FINAL_SAVING', killed);
  fresh()
    .takes(KILL, 'FINAL_SAVING', savesSubmission, killed)
    .ignores(START, NEW_SAVED, SAVE_FAILED, ACCEPTED, event('APP_REJECTED'), KILL)
    .refuses(FINISHED)
    .takes(END_SAVED, 'KILLED', ...completes('KILLED', { ...asked, diagnostics, finishedAt: 0 }));
});

test('the store forgets an attempt that a hundred have followed', () => {
  const lost = (number) => event('ATTEMPT_FAILED', { attempt: record(number, 'FAILED'), counts: false });
  accepted()
    .after(...Array.from({ length: 98 }, (_, index) => lost(index + 1)))
    .takes(lost(99), 'ACCEPTED', ...spawns(100))
    .takes(lost(100), 'ACCEPTED', ...spawns(101), stores(`attempt/${attemptId(APP, 1)}`, null));
});

describe('recovery', () => {
  const restarted = (more) => fresh({ isRecovered: true, ...more });
  const recovers = (state, ...attempts) => event('RECOVER', { stored: { state, attempts } });
  const recovered = to('rm/apps', 'APP_RECOVERED');
  const underWay = (number) => ({ id: attemptId(APP, number), epoch: 1 });
  const ended = (number, state, more) => ({
    ...underWay(number),
    end: { state, finalStatus: 'UNDEFINED', diagnostics: `Try ${number}`, counts: true, at: 9, ...more },
  });

  test('goes on from as far as it had come', () => {
    const last = underWay(2);
    restarted().takes(recovers(), 'SUBMITTED', recovered, joins);
    restarted().takes(recovers(placed), 'ACCEPTED', recovered, ...spawns(1));
    restarted({ maxAttempts: 0 }).takes(recovers(placed), 'ACCEPTED', recovered, ...spawns(1));
    restarted().takes(recovers(undefined, ended(1, 'FAILED')), 'ACCEPTED', recovered, ...spawns(2));
    const { context } = restarted().takes(
      recovers(placed, ended(1, 'FAILED'), last),
      'ACCEPTED',
      ...spawns(2, 'RECOVER', { stored: last }),
    );
    expect(context).toMatchObject({ ...placed, failures: 1, endedAttempts: [record(1, 'FAILED')] });
  });

  test.each(['FINISHED', 'FAILED', 'KILLED'])('repeats a stored end: %s', (state) => {
    const end = { state, finalStatus: state, diagnostics: 'Over.', at: 4 };
    const fields = { ...placed, diagnostics: 'Over.', finishedAt: 4, attempts: [record(1, 'FINISHED')] };
    restarted().takes(
      recovers({ ...placed, end }, ended(1, 'FINISHED')),
      state,
      recovered,
      ...completes(state, fields),
    );
  });

  test.each([
    ['FINISHED', { finalStatus: 'SUCCEEDED', diagnostics: 'Try 3' }],
    ['KILLED', { diagnostics: 'Killed just before the ResourceManager restarted.' }],
  ])('takes the end of a last attempt that is %s for its own', (state, said) => {
    const attempts = [ended(1, 'FAILED'), ended(2, 'FAILED'), ended(3, state, { finalStatus: 'SUCCEEDED' })];
    const records = [record(1, 'FAILED'), record(2, 'FAILED'), record(3, state)];
    const fields = { ...placed, ...said, finishedAt: 9, attempts: records };
    restarted().takes(recovers(placed, ...attempts), state, recovered, ...completes(state, fields));
  });

  test('fails an application whose last attempt had failed, but not for attempts that the cluster cut short', () => {
    const diagnostics = `Application ${APP} failed 2 times due to Try 2. Failing the application.`;
    const twice = (more) => recovers(placed, ended(1, 'FAILED', more), ended(2, 'FAILED'));
    restarted().takes(twice(), 'FINAL_SAVING', recovered, savesEnd(placed, { state: 'FAILED', diagnostics }));
    restarted().takes(twice({ counts: false }), 'ACCEPTED', recovered, ...spawns(3));
  });

  test('counts the failures that were within the validity interval when the last came', () => {
    const attempts = [100, 101, 201].map((at, index) => ended(index + 1, 'FAILED', { at }));
    const valid = () => restarted({ submission: { ...submission, failuresValidityMs: 100 } });
    expect(valid().after(recovers(placed, ...attempts, underWay(4))).context).toMatchObject({
      failures: 2,
      failureTimes: [101, 201],
    });
    expect(valid().after(recovers(placed)).context).toMatchObject({ failures: 0, failureTimes: [] });
  });

  test('comes before a kill that overtook it', () => {
    const again = to(ADDRESS, 'KILL', { diagnostics: KILL.diagnostics });
    const killed = () => restarted().takes(KILL, 'NEW');
    killed().takes(recovers(), 'SUBMITTED', again, recovered, joins);
    killed().takes(recovers(placed, underWay(1)), 'ACCEPTED', again, ...spawns(1, 'RECOVER', { stored: underWay(1) }));
  });
});
