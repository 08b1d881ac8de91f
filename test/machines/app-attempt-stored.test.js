// An attempt under a ResourceManager that has a state store.
import { describe, test } from 'vitest';
import { appAttempt } from '../../src/machines/app-attempt.ts';
import { drive } from './drive.js';
import { APP, ATTEMPT, C1, COMMAND, event, expiry, GIGABYTE, grant, stores, timer, to } from './fixtures.js';

const APP_ADDRESS = `rm/apps/${APP}`;
const ADDRESS = `${APP_ADDRESS}/${ATTEMPT}`;
const own = { attemptId: ATTEMPT };
const MANAGED = { managed: true, resource: GIGABYTE, launch: { command: COMMAND } };
const command = { kind: 'actor', actor: 'job-master', input: {} };
const masterContainer = grant(C1);
const endpoint = { host: 'node1', rpcPort: 1, trackingUrl: '' };
const outcome = { finalStatus: 'SUCCEEDED', diagnostics: 'All done.' };

const [START, ADDED, EXPIRE, KILL] = ['START', 'ATTEMPT_ADDED', 'EXPIRE', 'KILL'].map((type) => event(type));
const [NEW_SAVED, END_SAVED] = [event('ATTEMPT_NEW_SAVED'), event('ATTEMPT_UPDATE_SAVED')];
const ACQUIRED = event('CONTAINER_ACQUIRED', { container: masterContainer });
const LAUNCHED = event('LAUNCHED', { containerId: C1 });
const LAUNCH_FAILED = event('LAUNCH_FAILED', { containerId: C1, diagnostics: 'No.' });
const REGISTERED = event('REGISTERED', { endpoint });
const UNREGISTERED = event('UNREGISTERED', { outcome, now: 7 });
const FAIL = event('FAIL', { diagnostics: 'Failed by an administrator.' });
const EXITS = event('CONTAINER_FINISHED', { completion: { id: C1, exitStatus: 0, diagnostics: '' } });
const recovers = (known) => event('RECOVER', { stored: { id: ATTEMPT, epoch: 1, ...known } });

const saves = ({ type }, known) =>
  stores(`attempt/${ATTEMPT}`, { id: ATTEMPT, epoch: 2, ...known }, { to: ADDRESS, type });
const savesEnd = (state, end, known) =>
  saves(END_SAVED, {
    ...known,
    end: { state, finalStatus: 'UNDEFINED', diagnostics: '', counts: true, at: 0, ...end },
  });
const launch = [
  to('nm/node1', 'START_CONTAINER', {
    container: masterContainer,
    user: 'alice',
    spec: MANAGED.launch,
    replyTo: ADDRESS,
  }),
  timer('expiry', 1000, event('LAUNCH_DUE')),
];
const unregistration = [
  to(APP_ADDRESS, 'ATTEMPT_UNREGISTERED', { outcome }),
  to('rm/am-service', 'UNREGISTER_NOTED', own),
];
const leaves = to('rm/am-service', 'APP_ATTEMPT_REMOVED', own);
const reports = (state, record, more) =>
  to(APP_ADDRESS, `ATTEMPT_${state}`, { attempt: { id: ATTEMPT, state, diagnostics: '', ...record }, ...more });
const recovered = to('rm/apps', 'APP_RECOVERED');

const fresh = (master = MANAGED) => drive(appAttempt, { id: ATTEMPT, user: 'alice', master, expiryMs: 500, epoch: 2 });
const running = () => fresh().after(START, ADDED, ACQUIRED, NEW_SAVED, LAUNCHED, REGISTERED);

test('its master starts only once its container is stored, and is answered only once its outcome is', () => {
  fresh()
    .after(START, ADDED)
    .takes(ACQUIRED, 'ALLOCATED_SAVING', saves(NEW_SAVED, { masterContainer }))
    .takes(NEW_SAVED, 'ALLOCATED', ...launch)
    .takes({ ...LAUNCHED, ended: true }, 'LAUNCHED', expiry(500))
    .after(REGISTERED)
    .takes(UNREGISTERED, 'FINAL_SAVING', savesEnd('FINISHED', { ...outcome, at: 7 }, { masterContainer, endpoint }))
    .takes(END_SAVED, 'FINISHING', ...unregistration, expiry(500));
});

test.each([EXITS, EXPIRE])('a master that is gone before its outcome is stored has finished: %o', (gone) => {
  const record = { masterContainer, endpoint, diagnostics: 'All done.' };
  running()
    .after(UNREGISTERED)
    .takes(gone, 'FINAL_SAVING')
    .takes(END_SAVED, 'FINISHED', ...unregistration, leaves, reports('FINISHED', record));
});

test('nothing that its end has overtaken changes that end', () => {
  fresh()
    .takes(KILL, 'FINAL_SAVING', savesEnd('KILLED'))
    .ignores(ADDED, NEW_SAVED, event('CONTAINER_ALLOCATED'), ACQUIRED, LAUNCHED, LAUNCH_FAILED, event('LAUNCH_DUE'))
    .ignores(REGISTERED, UNREGISTERED, EXITS, EXPIRE, KILL, FAIL)
    .takes(END_SAVED, 'KILLED', leaves, reports('KILLED'));
});

test('an order to fail waits until it has started', () => {
  const { diagnostics } = FAIL;
  fresh()
    .takes(FAIL, 'NEW', to(ADDRESS, 'FAIL', { diagnostics }))
    .after(START)
    .takes(FAIL, 'FINAL_SAVING', savesEnd('FAILED', { diagnostics }))
    .takes(END_SAVED, 'FAILED', leaves, reports('FAILED', { diagnostics }, { counts: true }));
});

test('it fails if a master registers while its start is being stored', () => {
  const end = { diagnostics: 'An ApplicationMaster registered before this attempt was launched.' };
  fresh()
    .after(START, ADDED, ACQUIRED)
    .takes(REGISTERED, 'FINAL_SAVING', savesEnd('FAILED', end, { masterContainer }));
  fresh({ managed: false }).after(START, ADDED).takes(REGISTERED, 'FINAL_SAVING', savesEnd('FAILED', end));
});

describe('an unmanaged master', () => {
  const starts = (startedIn) => to('rm-launcher', 'START_MASTER', { ...own, command, epoch: 2, startedIn });

  test('that is an actor is started and stopped by the launcher', () => {
    fresh({ managed: false, command })
      .after(START)
      .takes(ADDED, 'LAUNCHED_UNMANAGED_SAVING', saves(NEW_SAVED))
      .takes(NEW_SAVED, 'LAUNCHED', starts(2), expiry(500))
      .after(KILL)
      .takes(END_SAVED, 'KILLED', leaves, to('rm-launcher', 'STOP_MASTER', own), reports('KILLED'));
    fresh({ managed: false, command }).takes(recovers(), 'LAUNCHED', starts(1), recovered, expiry(500));
  });

  test('that is a client is left alone', () => {
    fresh({ managed: false }).after(KILL).takes(END_SAVED, 'KILLED', leaves, reports('KILLED'));
  });
});

describe('after a restart', () => {
  const restarted = () =>
    fresh().ignores(LAUNCHED, LAUNCH_FAILED).takes(recovers({ masterContainer }), 'LAUNCHED', recovered, expiry(500));

  test('it launches a master that its node never had', () => {
    restarted()
      .takes(ACQUIRED, 'ALLOCATED', ...launch)
      .ignores(EXPIRE)
      .takes(LAUNCHED, 'LAUNCHED', expiry(500));
  });

  test('it fails if that master has ended unheard, and keeps the epoch in which it started', () => {
    const end = { diagnostics: 'The ApplicationMaster ended just before the ResourceManager restarted.' };
    restarted()
      .after(ACQUIRED)
      .takes({ ...LAUNCHED, ended: true }, 'FINAL_SAVING', savesEnd('FAILED', end, { masterContainer, epoch: 1 }));
  });
});
