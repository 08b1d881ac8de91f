import { describe, expect, test } from 'vitest';
import { amSession, attemptIsOver } from '../../src/machines/am-session.ts';
import { drive, testChart } from './drive.js';
import { APP, ATTEMPT, C1, C2, cancelled, event, grant, timer, to } from './fixtures.js';

const own = { attemptId: ATTEMPT };
const ADDRESS = `rm/apps/${APP}/${ATTEMPT}`;
const endpoint = { host: 'node1', rpcPort: 1, trackingUrl: '' };
const terms = { queue: 'root.a' };
const outcome = { finalStatus: 'SUCCEEDED', diagnostics: '' };
const changes = { asks: [{ count: 1 }], releases: [C2], blacklist: { add: ['node9'] }, updates: [] };
const completion = { id: C2, exitStatus: 0, diagnostics: '' };
const allocation = { granted: [grant(C1)] };
const updatedNodes = [{ id: 'node1' }];

const registers = (replyTo, more) => event('REGISTER_AM', { ...own, replyTo, endpoint, ...more });
const allocates = (replyTo, responseId, more) =>
  event('ALLOCATE_CALL', { ...own, replyTo, responseId, progress: 0.5, ...changes, ...more });
const finishes = (replyTo, more) => event('FINISH_AM', { ...own, replyTo, outcome, ...more });
const DESCRIBED = event('ATTEMPT_DESCRIBED', { terms });
const ALLOCATION = event('ALLOCATION', { allocation, finished: [{ completion, reportedBy: 'node1' }], updatedNodes });
const [READY, NOTED, SILENT] = ['ALLOCATION_READY', 'UNREGISTER_NOTED', 'AM_SILENT'].map((type) => event(type));
const REMOVED = event('APP_ATTEMPT_REMOVED');

const armed = timer(ATTEMPT, 500, event('AM_SILENT', own));
const describes = (held) => to('rm/scheduler', 'DESCRIBE_ATTEMPT', { ...own, held });
const asksScheduler = to('rm/scheduler', 'ALLOCATE', { ...own, ...changes });
const response = (caller, responseId) =>
  to(caller, 'ALLOCATE_RESPONSE', { responseId, completed: [completion], updatedNodes, ...allocation });
const refused = (caller, exception, diagnostics) => to(caller, 'AM_REFUSED', { exception, diagnostics });
const over = (caller) => refused(caller, 'ApplicationAttemptNotFoundException', `${ATTEMPT} is not running.`);
const unregisters = (trackingUrl) => [cancelled(ATTEMPT), to(ADDRESS, 'UNREGISTERED', { outcome, trackingUrl })];
const closes = [cancelled(ATTEMPT), to('rm/scheduler', 'APP_ATTEMPT_REMOVED', own)];

const fresh = (more) => drive(amSession, { ...own, expiryMs: 500, ...more });
const registered = (more) => fresh().after(registers('first', more), DESCRIBED);
const ROUTES = {
  REGISTERED: () => registered(),
  FINISHING: () => registered().after(finishes('last')),
  FINISHED: () => registered().after(finishes('last'), NOTED),
};

testChart(amSession, 'am-session', ['CLOSED']);

describe('before registering', () => {
  test('every other call is refused', () => {
    const why = `AM is not registered for known application attempt: ${ATTEMPT}`;
    const refusal = refused('a', 'ApplicationMasterNotRegisteredException', why);
    fresh()
      .takes(allocates('a', 0), 'NEW', refusal)
      .takes(finishes('a'), 'NEW', refusal)
      .ignores(READY, SILENT)
      .takes(REMOVED, 'CLOSED', ...closes);
  });

  test('a registration goes to the attempt and the scheduler, and its repeats share one answer', () => {
    const answer = (caller) => to(caller, 'AM_REGISTERED', { terms });
    fresh()
      .takes(
        registers('a', { held: [C1] }),
        'REGISTERED',
        armed,
        to(ADDRESS, 'REGISTERED', { endpoint }),
        describes([C1]),
      )
      .takes(registers('a'), 'REGISTERED', describes())
      .takes(registers('b', { isRetry: true }), 'REGISTERED', describes())
      .takes(DESCRIBED, 'REGISTERED', answer('a'), answer('b'))
      .takes(DESCRIBED, 'REGISTERED');
  });
});

describe.each(Object.entries(ROUTES))('in %s', (state, route) => {
  const alive = state === 'REGISTERED' ? [armed] : [];

  test('a second registration is refused', () => {
    const why = `Application Master is already registered : ${APP}`;
    route().takes(registers('b'), state, refused('b', 'InvalidApplicationMasterRequestException', why));
  });

  test('an allocate call takes effect once, however often it is made', () => {
    const receipt = to('rm/nodes/node1', 'FINISHED_CONTAINERS_PULLED_BY_AM', { containerIds: [C2] });
    const { context } = route()
      .takes(allocates('a', 0), state, ...alive, asksScheduler)
      .takes(allocates('b', 0), state, ...alive)
      .takes(allocates('a', 0), state, ...alive)
      .takes(ALLOCATION, state, response('a', 1), response('b', 1))
      .takes(allocates('c', 0), state, ...alive, response('c', 1))
      .takes(allocates('d', 1), state, ...alive, receipt, asksScheduler)
      .takes(ALLOCATION, state, response('d', 2));
    expect(context.progress).toBe(0.5);
  });

  test('a call that is out of step is refused', () => {
    const why = `Invalid responseId in AllocateRequest from application attempt: ${ATTEMPT} expect responseId to be 0 but get 7`;
    route().takes(allocates('a', 7), state, ...alive, refused('a', 'InvalidApplicationMasterRequestException', why));
  });

  test('a call whose asks are refused can be made anew', () => {
    const refusal = refused('a', 'InvalidResourceRequestException', 'Too large.');
    route()
      .after(allocates('a', 0))
      .takes(event('ALLOCATION_REFUSED', { diagnostics: 'Too large.' }), state, refusal)
      .takes(allocates('a', 0), state, ...alive, asksScheduler);
  });

  test("the attempt's end refuses whoever waits", () => {
    const waiting = state === 'FINISHING' ? ['again', 'a', 'last'] : ['again', 'a'];
    route()
      .after(registers('again', { isRetry: true }), allocates('a', 0))
      .takes(REMOVED, 'CLOSED', ...waiting.map(over), ...closes);
    expect(attemptIsOver(ATTEMPT)).toEqual(over('a').message);
  });
});

test('response ids wrap', () => {
  fresh({ responseIdModulus: 3 })
    .after(registers('a'), ...[0, 1].flatMap((id) => [allocates('a', id), ALLOCATION]), allocates('a', 2))
    .takes(ALLOCATION, 'REGISTERED', response('a', 0))
    .takes(allocates('a', 2), 'REGISTERED', armed, response('a', 0));
});

describe('a master that can be woken', () => {
  const wake = to('first', 'ALLOCATE_NOW');

  test('is woken once between two calls, and for the end of its attempt', () => {
    registered({ wake: 'first' })
      .takes(READY, 'REGISTERED', wake)
      .ignores(READY)
      .after(allocates('a', 0))
      .takes(REMOVED, 'CLOSED', over('a'), wake, ...closes);
    registered().ignores(READY);
  });

  test('may register again from its own address', () => {
    registered({ wake: 'first' }).takes(registers('first'), 'REGISTERED', describes());
  });
});

test('silence expires the attempt, unless it has unregistered', () => {
  registered().takes(SILENT, 'REGISTERED', to(ADDRESS, 'EXPIRE'));
  for (const state of ['FINISHING', 'FINISHED']) ROUTES[state]().ignores(SILENT, READY);
});

test('an unregistration is answered once the attempt has noted it, and so are its repeats', () => {
  const answer = (caller) => to(caller, 'AM_FINISHED');
  registered()
    .takes(finishes('a'), 'FINISHING', ...unregisters())
    .takes(finishes('b'), 'FINISHING')
    .takes(NOTED, 'FINISHED', answer('a'), answer('b'))
    .takes(finishes('c'), 'FINISHED', answer('c'))
    .takes(finishes('d'), 'FINISHED', answer('d'));
});

test('the latest tracking URL stands', () => {
  const moved = () => registered().after(allocates('a', 0, { trackingUrl: 'http://a' }), ALLOCATION, allocates('a', 1));
  moved().takes(finishes('a'), 'FINISHING', ...unregisters('http://a'));
  moved().takes(finishes('a', { trackingUrl: 'http://b' }), 'FINISHING', ...unregisters('http://b'));
});
