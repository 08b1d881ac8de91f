import { describe, test } from 'vitest';
import { appAttempt } from '../../src/machines/app-attempt.ts';
import { drive, testChart } from './drive.js';
import { APP, ATTEMPT, C1, COMMAND, cancelled, event, expiry, GIGABYTE, grant, timer, to } from './fixtures.js';

const APP_ADDRESS = `rm/apps/${APP}`;
const ADDRESS = `${APP_ADDRESS}/${ATTEMPT}`;
const MANAGED = { managed: true, resource: GIGABYTE, launch: { command: COMMAND } };
const masterContainer = grant(C1);
const endpoint = { host: 'node1', rpcPort: 1, trackingUrl: 'http://node1/ui' };
const outcome = { finalStatus: 'SUCCEEDED', diagnostics: 'All done.' };

const START = event('START');
const ADDED = event('ATTEMPT_ADDED');
const ALLOCATED = event('CONTAINER_ALLOCATED');
const ACQUIRED = event('CONTAINER_ACQUIRED', { container: masterContainer });
const LAUNCHED = event('LAUNCHED', { containerId: C1 });
const REGISTERED = event('REGISTERED', { endpoint });
const UNREGISTERED = event('UNREGISTERED', { outcome });
const EXPIRE = event('EXPIRE');
const KILL = event('KILL');
const FAIL = event('FAIL', { diagnostics: 'Failed by an administrator.' });
const exits = (exitStatus, diagnostics = '') =>
  event('CONTAINER_FINISHED', { completion: { id: C1, exitStatus, diagnostics } });

const own = { attemptId: ATTEMPT };
const registration = [cancelled('expiry'), to(APP_ADDRESS, 'ATTEMPT_REGISTERED')];
const unregistration = [
  to(APP_ADDRESS, 'ATTEMPT_UNREGISTERED', { outcome }),
  to('rm/am-service', 'UNREGISTER_NOTED', own),
];
const ending = (state, record, more) => [
  to('rm/am-service', 'APP_ATTEMPT_REMOVED', own),
  to(APP_ADDRESS, `ATTEMPT_${state}`, { attempt: { id: ATTEMPT, state, diagnostics: '', ...record }, ...more }),
];
const failure = (record, counts = true) => ending('FAILED', record, { counts });

/** The way to each state, and what the attempt knows by then. */
const ROUTES = {
  NEW: [[], {}],
  SUBMITTED: [[START], {}],
  SCHEDULED: [[START, ADDED], {}],
  ALLOCATED: [[START, ADDED, ACQUIRED], { masterContainer }],
  LAUNCHED: [[START, ADDED, ACQUIRED, LAUNCHED], { masterContainer }],
  RUNNING: [[START, ADDED, ACQUIRED, LAUNCHED, REGISTERED], { masterContainer, endpoint }],
};
const fresh = (master = MANAGED) => drive(appAttempt, { id: ATTEMPT, user: 'alice', master, expiryMs: 500 });
const inState = (state) => fresh().after(...ROUTES[state][0]);
const knownIn = (state) => ROUTES[state][1];
const finished = { masterContainer, endpoint, diagnostics: 'All done.' };

testChart(appAttempt, 'app-attempt', ['FINISHED', 'FAILED', 'KILLED']);

test('gets a container, starts the ApplicationMaster in it, and finishes when that has unregistered and gone', () => {
  const start = { container: masterContainer, user: 'alice', spec: MANAGED.launch, replyTo: ADDRESS };
  const retry = timer('expiry', 1000, event('LAUNCH_DUE'));
  const launch = [to('nm/node1', 'START_CONTAINER', start), retry];
  fresh()
    .takes(START, 'SUBMITTED', to('rm/am-service', 'APP_ATTEMPT_ADDED', own))
    .takes(ADDED, 'SCHEDULED')
    .takes(ALLOCATED, 'SCHEDULED', to('rm/scheduler', 'ACQUIRE_AM_CONTAINER', own))
    .takes(ACQUIRED, 'ALLOCATED', ...launch)
    .takes(event('LAUNCH_DUE'), 'ALLOCATED', ...launch)
    .takes(LAUNCHED, 'LAUNCHED', expiry(500))
    .takes(REGISTERED, 'RUNNING', ...registration)
    .takes(UNREGISTERED, 'FINISHING', ...unregistration, expiry(500))
    .takes(exits(0), 'FINISHED', ...ending('FINISHED', finished));
});

test("a registration may overtake the node's word of the launch", () => {
  inState('ALLOCATED')
    .takes(REGISTERED, 'RUNNING', ...registration)
    .ignores(LAUNCHED)
    .after(UNREGISTERED)
    .ignores(LAUNCHED);
});

describe('once the ApplicationMaster has unregistered', () => {
  test.each([
    ['crashes', exits(1)],
    ['never exits', EXPIRE],
  ])('its outcome stands, though it is killed, failed and then %s', (_, end) => {
    inState('RUNNING')
      .after(UNREGISTERED)
      .ignores(KILL, FAIL)
      .takes(end, 'FINISHED', ...ending('FINISHED', finished));
  });

  test('its last tracking URL replaces the first', () => {
    const trackingUrl = 'http://history/1';
    inState('RUNNING')
      .after({ ...UNREGISTERED, trackingUrl })
      .takes(exits(0), 'FINISHED', ...ending('FINISHED', { ...finished, endpoint: { ...endpoint, trackingUrl } }));
  });
});

describe('an unmanaged ApplicationMaster', () => {
  test('takes no container, and is finished as soon as it unregisters', () => {
    fresh({ managed: false })
      .after(START)
      .takes(ADDED, 'LAUNCHED', expiry(500))
      .after(REGISTERED)
      .takes(
        UNREGISTERED,
        'FINISHED',
        ...unregistration,
        ...ending('FINISHED', { endpoint, diagnostics: 'All done.' }),
      );
  });

  test('is started by the attempt if it is an actor', () => {
    const address = `${ADDRESS}/master`;
    const spawned = { type: 'SPAWN', address, kind: 'job-master', input: { count: 2, address, attemptId: ATTEMPT } };
    fresh({ managed: false, command: { kind: 'actor', actor: 'job-master', input: { count: 2 } } })
      .after(START)
      .takes(ADDED, 'LAUNCHED', spawned, expiry(500));
  });
});

describe.each(Object.keys(ROUTES))('in %s', (state) => {
  test('a kill ends it', () => {
    inState(state).takes(KILL, 'KILLED', ...ending('KILLED', knownIn(state)));
  });

  test('an order to fail ends it', () => {
    inState(state).takes(FAIL, 'FAILED', ...failure({ ...knownIn(state), diagnostics: FAIL.diagnostics }));
  });

  test('a message for a master that has gone changes nothing', () => {
    inState(state).ignores(event('UNDELIVERED', { to: `${ADDRESS}/master`, message: event('AM_FINISHED') }));
  });
});

describe('failure', () => {
  const ended = (status) =>
    `AM Container for appattempt_1_0001_000001 exited with  exitCode: ${status}\nFailing this attempt.Diagnostics: `;

  test.each(['SCHEDULED', 'ALLOCATED', 'LAUNCHED', 'RUNNING'])('comes of its container ending in %s', (state) => {
    const diagnostics = `${ended(1)}Out of memory.`;
    inState(state).takes(exits(1, 'Out of memory.'), 'FAILED', ...failure({ ...knownIn(state), diagnostics }));
  });

  test.each([
    [0, true],
    [-104, true],
    [-100, false],
    [-102, false],
  ])('with exit status %i counts against the limit: %s', (status, counts) => {
    const record = { ...knownIn('RUNNING'), diagnostics: ended(status) };
    inState('RUNNING').takes(exits(status), 'FAILED', ...failure(record, counts));
  });

  test.each(['LAUNCHED', 'RUNNING'])('comes of silence in %s', (state) => {
    const diagnostics = 'ApplicationMaster for attempt appattempt_1_0001_000001 timed out after 500 ms';
    inState(state).takes(EXPIRE, 'FAILED', ...failure({ ...knownIn(state), diagnostics }));
  });

  test.each(['SUBMITTED', 'SCHEDULED'])('comes of a registration in %s, before the launch', (state) => {
    const diagnostics = 'An ApplicationMaster registered before this attempt was launched.';
    inState(state).takes(REGISTERED, 'FAILED', ...failure({ diagnostics }));
  });

  test('comes of a node that refuses the launch', () => {
    const diagnostics = 'node1 has shut down.';
    const refusal = event('LAUNCH_FAILED', { containerId: C1, diagnostics });
    inState('ALLOCATED').takes(refusal, 'FAILED', ...failure({ masterContainer, diagnostics }));
  });
});

test('unregistering before registering, or registering twice, is an invalid event', () => {
  inState('LAUNCHED').refuses(UNREGISTERED).after(REGISTERED).refuses(REGISTERED);
});
