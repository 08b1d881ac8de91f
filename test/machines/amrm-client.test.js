import { describe, expect, test } from 'vitest';
import { amrmClient } from '../../src/actors/master/amrm-client.ts';
import { drive, testChart } from './drive.js';
import { ATTEMPT, C1, C2, cancelled, event, GIGABYTE, grant, timer, to } from './fixtures.js';

const own = { attemptId: ATTEMPT, replyTo: 'master/amrm' };
const terms = { inherited: [] };
const outcome = { finalStatus: 'SUCCEEDED', diagnostics: '' };
const request = { id: 'maps', resource: GIGABYTE, count: 1, priority: 0, allocationRequestId: 0 };

const [DUE, NOW, FINISHED] = ['ALLOCATE_DUE', 'ALLOCATE_NOW', 'AM_FINISHED'].map((type) => event(type));
const REGISTERED = event('AM_REGISTERED', { terms });
const UNREGISTER = event('UNREGISTER', { outcome });
const ADD = event('ADD_REQUESTS', { requests: [request] });
const NO_NEWS = { granted: [], completed: [], preempting: [], updatedNodes: [] };
const response = (responseId, news) => event('ALLOCATE_RESPONSE', { responseId, ...NO_NEWS, ...news });
const refusal = (exception) => event('AM_REFUSED', { exception, diagnostics: 'Refused.' });
const UNKNOWN = refusal('ApplicationMasterNotRegisteredException');
const BAD_ASKS = refusal('InvalidResourceRequestException');
const OVER = refusal('ApplicationAttemptNotFoundException');

const armed = timer('allocate', 100, DUE);
const endpoint = { host: 'N/A', rpcPort: -1, trackingUrl: '' };
const registers = (held) => [to('rm/am-service', 'REGISTER_AM', { ...own, endpoint, wake: own.replyTo, held }), armed];
const call = (responseId, changes) =>
  to('rm/am-service', 'ALLOCATE_CALL', { ...own, responseId, progress: 0, asks: [], releases: [], ...changes });
const asking = (count) => ({ asks: [expect.objectContaining({ location: '*', count })] });
const finishes = [to('rm/am-service', 'FINISH_AM', { ...own, outcome }), armed];
const toldRegistered = to('master', 'MASTER_REGISTERED', { terms });
const unregistered = [cancelled('allocate'), to('master', 'MASTER_UNREGISTERED')];
const dismissed = [cancelled('allocate'), to('master', 'MASTER_DISMISSED', { diagnostics: 'Refused.' })];

const logic = amrmClient();
const fresh = () => drive(logic, { address: own.replyTo, attemptId: ATTEMPT, master: 'master', intervalMs: 100 });
const idle = () => fresh().after(REGISTERED);
const ROUTES = { IDLE: idle, ALLOCATING: () => idle().after(NOW) };

testChart(logic, 'amrm-client', []);

describe('it registers until it is answered', () => {
  test('and then has nothing to say', () => {
    expect(fresh().first).toEqual(registers());
    fresh()
      .takes(DUE, 'REGISTERING', ...registers())
      .ignores(UNKNOWN, response(1))
      .takes(REGISTERED, 'IDLE', toldRegistered)
      .ignores(response(1));
  });

  test('and requests wait for that', () => {
    fresh()
      .takes(ADD, 'REGISTERING')
      .takes(REGISTERED, 'ALLOCATING', toldRegistered, call(0, asking(1)));
  });

  test('and so does an unregistration', () => {
    fresh()
      .takes(UNREGISTER, 'REGISTERING')
      .takes(REGISTERED, 'UNREGISTERING', ...finishes);
  });

  test('or refused', () => {
    fresh().takes(OVER, 'DISMISSED', ...dismissed);
  });
});

test('a call is repeated as it is until its own response comes, and then the changes go out', () => {
  const grants = [{ container: grant(C1), requestId: 'maps' }];
  idle()
    .takes(DUE, 'ALLOCATING', call(0), armed)
    .after(ADD, event('SET_PROGRESS', { progress: 0.5 }))
    .takes(DUE, 'ALLOCATING', call(0), armed)
    .ignores(response(2))
    .takes(response(1), 'ALLOCATING', call(1, { ...asking(1), progress: 0.5 }))
    .takes(response(2), 'IDLE')
    .after(NOW)
    .takes(response(3, { granted: [grant(C1)] }), 'IDLE', to('master', 'CONTAINERS_ALLOCATED', { grants }));
});

test.each([
  [NOW, {}],
  [event('REMOVE_REQUESTS', { ids: ['maps'] }), asking(0)],
  [event('RELEASE_CONTAINERS', { containerIds: [C2] }), { releases: [C2] }],
  [
    event('UPDATE_BLACKLIST', { change: { add: ['node9'], remove: [] } }),
    { blacklist: { add: ['node9'], remove: [] } },
  ],
])('%o makes a call at once', (change, sent) => {
  idle().after(ADD, response(1)).takes(change, 'ALLOCATING', call(1, sent));
});

test('a call to a node is repeated until it is answered, and only a refusal is passed on', () => {
  const start = event('START_CONTAINER', { container: grant(C1) });
  const stop = event('STOP_CONTAINER', { containerId: C1 });
  const calls = (made) => event('CALL_NODE', { nodeId: 'node1', call: made });
  const sent = ({ type, ...fields }) => to('nm/node1', type, { ...fields, replyTo: own.replyTo });
  const answer = (type) => event(type, { containerId: C1 });
  idle()
    .takes(calls(start), 'IDLE', sent(start))
    .takes(DUE, 'ALLOCATING', call(0), sent(start), armed)
    .after(answer('LAUNCHED'), calls(stop))
    .takes(DUE, 'ALLOCATING', call(0), sent(stop), armed)
    .after(answer('STOP_NOTED'))
    .takes(DUE, 'ALLOCATING', call(0), armed)
    .after(calls(start))
    .takes(answer('LAUNCH_FAILED'), 'ALLOCATING', to('master', 'LAUNCH_FAILED', { containerId: C1 }));
});

test('a ResourceManager that has restarted is sent every ask again, from the first response id', () => {
  idle()
    .after(ADD, response(1), NOW)
    .takes(UNKNOWN, 'REGISTERING', ...registers([]))
    .takes(REGISTERED, 'ALLOCATING', toldRegistered, call(0, asking(1)));
});

describe.each(Object.entries(ROUTES))('in %s', (_, route) => {
  test('it sends the outcome until that is taken', () => {
    route()
      .ignores(REGISTERED)
      .takes(UNREGISTER, 'UNREGISTERING', ...finishes)
      .takes(DUE, 'UNREGISTERING', ...finishes)
      .ignores(response(1), REGISTERED, BAD_ASKS, UNREGISTER)
      .takes(FINISHED, 'UNREGISTERED', ...unregistered)
      .ignores(DUE, response(1), REGISTERED, OVER, FINISHED, UNREGISTER);
  });

  test('a refusal dismisses it, and it can still unregister', () => {
    const refused = () => route().takes(BAD_ASKS, 'DISMISSED', ...dismissed);
    refused().takes(FINISHED, 'UNREGISTERED', ...unregistered);
    refused()
      .ignores(DUE, response(1), REGISTERED, OVER)
      .takes(UNREGISTER, 'UNREGISTERING', ...finishes)
      .takes(OVER, 'DISMISSED', ...dismissed);
  });
});

test('an unregistration outlasts a restart of the ResourceManager', () => {
  idle()
    .after(UNREGISTER)
    .takes(UNKNOWN, 'REGISTERING', ...registers([]))
    .takes(REGISTERED, 'UNREGISTERING', ...finishes);
});
