import { describe, expect, test } from 'vitest';
import { rmNode } from '../../src/machines/rm-node.ts';
import { union } from '../../src/machines/rm-node-status.ts';
import { drive, testChart } from './drive.js';
import { APP, C1, C2, C3, event, expiry, GIGABYTE, to } from './fixtures.js';

const nodeId = 'node1';
const node = { id: nodeId, host: nodeId, rack: '/r1', capacity: { memory: 8192, vcores: 8 } };
const SICK = { healthy: false, report: 'disk full' };
const live = (...ids) => ids.map((id) => ({ id, resource: GIGABYTE }));
const over = (...ids) => ids.map((id) => ({ id, exitStatus: 0, diagnostics: '' }));

const STARTED = event('STARTED');
const DRAIN = event('GRACEFUL_DECOMMISSION');
const RECOMMISSION = event('RECOMMISSION');
const RECONNECTED = event('RECONNECTED', { generation: 2 });
const cleanUp = (containerId) => event('CLEANUP_CONTAINER', { containerId });
const CLEANUP_APP = event('CLEANUP_APP', { applicationId: APP });
const pulled = (...containerIds) => event('FINISHED_CONTAINERS_PULLED_BY_AM', { containerIds });
const QUIET = { health: { healthy: true, report: '' }, running: [], completed: [], applications: [], periodic: true };
const beat = (responseId, news) => event('STATUS_UPDATE', { nodeId, generation: 1, responseId, ...QUIET, ...news });

const order = (type, fields) => to('nm/node1/status-updater', type, fields);
const NO_ORDERS = { containersToCleanUp: [], containersToForget: [], applicationsToCleanUp: [] };
const answer = (responseId, orders) => [
  order('HEARTBEAT_RESPONSE', { generation: 1, responseId, ...NO_ORDERS, ...orders }),
  expiry(600),
];
const update = (news) =>
  to('rm/scheduler', 'NODE_UPDATE', { nodeId, launched: [], completed: [], periodic: true, ...news });
const added = (occupied = []) => to('rm/scheduler', 'NODE_ADDED', { node, occupied });
const removed = (why) => to('rm/scheduler', 'NODE_REMOVED', { nodeId, diagnostics: `node1 ${why}.` });
const draining = (is) => to('rm/scheduler', 'NODE_DRAINING', { nodeId, draining: is });
const announced = (state, healthReport = '') => to('rm/nodes', 'NODE_STATE_CHANGED', { node, state, healthReport });
const confirmed = (generation) => [order('NODE_REGISTERED', { generation }), expiry(600)];
const beatNow = order('HEARTBEAT_NOW');
const shutDown = order('SHUTDOWN_ORDERED', { diagnostics: 'node1 was decommissioned.' });
const resync = order('RESYNC', { generation: 1 });

const fresh = (input) => drive(rmNode, { node, generation: 1, expiryMs: 600, ...input });
const running = (input) => fresh(input).after(STARTED);
// Each of these has answered one heartbeat.
const ROUTES = {
  RUNNING: () => running().after(beat(0)),
  UNHEALTHY: () => running().after(beat(0, { health: SICK })),
  DECOMMISSIONING: () => running().after(beat(0), DRAIN),
};

testChart(rmNode, 'rm-node', ['DECOMMISSIONED', 'LOST', 'REBOOTED', 'SHUTDOWN']);

describe('a new node', () => {
  test('joins the scheduler with what it still holds, which is then no news', () => {
    fresh({ occupied: live(C1) })
      .ignores(beat(0), event('EXPIRE'), RECOMMISSION)
      .takes(STARTED, 'RUNNING', added(live(C1)), ...confirmed(1), announced('RUNNING'))
      .takes(beat(0, { running: live(C1) }), 'RUNNING', update(), ...answer(1));
    fresh().takes(STARTED, 'RUNNING', added(), ...confirmed(1), announced('RUNNING'));
  });

  test('can leave before the scheduler has heard of it', () => {
    fresh().takes(DRAIN, 'DECOMMISSIONED', shutDown, announced('DECOMMISSIONED'));
    fresh().takes(event('DECOMMISSION'), 'DECOMMISSIONED', shutDown, announced('DECOMMISSIONED'));
    fresh().takes(event('SHUTDOWN'), 'SHUTDOWN', announced('SHUTDOWN'));
  });
});

describe('heartbeats', () => {
  test('tell the scheduler of each start and each completion once', () => {
    const later = { running: live(C2, C3), completed: over(C1) };
    running()
      .takes(beat(0, { running: live(C1, C2) }), 'RUNNING', update({ launched: live(C1, C2) }), ...answer(1))
      .takes(beat(1, later), 'RUNNING', update({ launched: live(C3), completed: over(C1) }), ...answer(2))
      .takes(beat(2, { ...later, periodic: false }), 'RUNNING', update({ periodic: false }), ...answer(3));
  });

  test('of a busy node tell only what is new too', () => {
    const many = Array.from({ length: 40 }, (_, index) => `container_1_0002_01_0000${index + 10}`);
    running()
      .after(beat(0, { running: live(...many) }))
      .takes(beat(1, { running: live(C1, ...many) }), 'RUNNING', update({ launched: live(C1) }), ...answer(2));
  });

  test('abort a container that vanishes from them', () => {
    const aborted = { id: C1, exitStatus: -100, diagnostics: 'node1 no longer reports this container.' };
    running()
      .after(beat(0, { running: live(C1, C2) }))
      .takes(beat(1, { running: live(C2) }), 'RUNNING', update({ completed: [aborted] }), ...answer(2));
  });

  test('tell an application once that it is on the node', () => {
    const onNode = to(`rm/apps/${APP}`, 'APP_RUNNING_ON_NODE', { nodeId });
    running()
      .takes(beat(0, { applications: [APP] }), 'RUNNING', update(), onNode, ...answer(1))
      .takes(beat(1, { applications: [APP] }), 'RUNNING', update(), ...answer(2));
  });

  test('have response ids that wrap', () => {
    running({ responseIdModulus: 3 })
      .after(beat(0), beat(1))
      .takes(beat(2), 'RUNNING', update(), ...answer(0))
      .takes(beat(2), 'RUNNING', ...answer(0))
      .takes(beat(0), 'RUNNING', update(), ...answer(1));
  });

  test('that are repeated get the same orders again, and newer orders wait', () => {
    running()
      .after(cleanUp(C1), beat(0, { completed: over(C3) }), cleanUp(C2))
      .takes(beat(0, { completed: over(C3) }), 'RUNNING', ...answer(1, { containersToCleanUp: [C1] }))
      .takes(beat(1, { completed: over(C3) }), 'RUNNING', update(), ...answer(2, { containersToCleanUp: [C2] }));
  });
});

describe('orders', () => {
  test('ask for one early heartbeat, go out in its response, and go out once', () => {
    running()
      .takes(cleanUp(C2), 'RUNNING', beatNow)
      .takes(cleanUp(C1), 'RUNNING')
      .takes(cleanUp(C1), 'RUNNING')
      .takes(beat(0), 'RUNNING', update(), ...answer(1, { containersToCleanUp: [C1, C2] }))
      .takes(CLEANUP_APP, 'RUNNING', beatNow)
      .takes(cleanUp(C3), 'RUNNING')
      .takes(beat(1), 'RUNNING', update(), ...answer(2, { containersToCleanUp: [C3], applicationsToCleanUp: [APP] }))
      .takes(beat(2), 'RUNNING', update(), ...answer(3));
  });

  test('acknowledge only the completions that the node still repeats, which are then forgotten', () => {
    const { context } = running()
      .after(beat(0, { completed: over(C1, C2) }))
      .takes(pulled(C1, C3), 'RUNNING')
      .takes(beat(1, { completed: over(C1, C2) }), 'RUNNING', update(), ...answer(2, { containersToForget: [C1] }));
    expect(context.completed).toEqual([C2]);
  });

  test('leave nothing in the context', () => {
    const empty = { running: [], completed: [], applications: [], orders: NO_ORDERS };
    const news = { completed: over(C1), applications: [APP] };
    expect(running().context).toMatchObject(empty);
    expect(running().after(beat(0, news), pulled(C1), CLEANUP_APP, beat(1, news)).context).toMatchObject(empty);
  });
});

describe('an unhealthy node', () => {
  test('reports what ended, and then leaves the scheduler', () => {
    running().takes(
      beat(0, { health: SICK, completed: over(C1) }),
      'UNHEALTHY',
      update({ completed: over(C1) }),
      ...answer(1),
      removed('is out of service: disk full'),
      announced('UNHEALTHY', 'disk full'),
    );
  });

  test('has its containers killed and its completions acknowledged, with no word to the scheduler', () => {
    const orders = { containersToCleanUp: [C1, C3], containersToForget: [C2] };
    ROUTES.UNHEALTHY()
      .after(cleanUp(C3))
      .takes(beat(1, { health: SICK, running: live(C1), completed: over(C2) }), 'UNHEALTHY', ...answer(2, orders));
  });

  test('comes back with the room that its dying containers still take', () => {
    ROUTES.UNHEALTHY().takes(
      beat(1, { running: live(C1) }),
      'RUNNING',
      ...answer(2, { containersToCleanUp: [C1] }),
      added(live(C1)),
      announced('RUNNING'),
    );
  });

  test('has nothing to drain', () => {
    ROUTES.UNHEALTHY()
      .ignores(RECOMMISSION)
      .takes(DRAIN, 'DECOMMISSIONED', shutDown, announced('DECOMMISSIONED', 'disk full'));
  });
});

describe('a draining node', () => {
  const drained = [removed('is out of service'), shutDown, announced('DECOMMISSIONED')];

  test('stays while it has containers or applications', () => {
    running()
      .after(beat(0, { applications: [APP] }))
      .takes(DRAIN, 'DECOMMISSIONING', draining(true), beatNow, announced('DECOMMISSIONING'))
      .ignores(DRAIN)
      .takes(beat(1, { applications: [APP] }), 'DECOMMISSIONING', update(), ...answer(2))
      .after(beat(2, { applications: [APP], running: live(C1) }))
      .takes(beat(3, { running: live(C1) }), 'DECOMMISSIONING', update(), ...answer(4))
      .takes(
        beat(4, { completed: over(C1) }),
        'DECOMMISSIONED',
        update({ completed: over(C1) }),
        ...answer(5),
        ...drained,
      );
  });

  test('goes with the order to clean up its last application', () => {
    running()
      .after(beat(0, { applications: [APP] }), DRAIN, CLEANUP_APP)
      .takes(
        beat(1, { applications: [APP] }),
        'DECOMMISSIONED',
        update(),
        ...answer(2, { applicationsToCleanUp: [APP] }),
        ...drained,
      );
  });

  test('keeps its containers when it turns unhealthy', () => {
    const news = { health: SICK, running: live(C1) };
    ROUTES.DECOMMISSIONING().takes(beat(1, news), 'DECOMMISSIONING', update({ launched: live(C1) }), ...answer(2));
  });

  test('can be brought back', () => {
    ROUTES.DECOMMISSIONING()
      .takes(RECOMMISSION, 'RUNNING', draining(false), announced('RUNNING'))
      .ignores(RECOMMISSION);
  });
});

describe.each(Object.keys(ROUTES))('in %s', (state) => {
  const start = ROUTES[state];
  const report = state === 'UNHEALTHY' ? 'disk full' : '';
  // The scheduler must never lose a node twice.
  const leaving = (why) => (state === 'UNHEALTHY' ? [] : [removed(why)]);

  test('silence loses it', () => {
    start().takes(event('EXPIRE'), 'LOST', ...leaving('was lost'), announced('LOST', report));
  });

  test('it can shut down', () => {
    start().takes(event('SHUTDOWN'), 'SHUTDOWN', ...leaving('shut down'), announced('SHUTDOWN', report));
  });

  test('it can be decommissioned', () => {
    const outputs = [...leaving('was decommissioned'), shutDown, announced('DECOMMISSIONED', report)];
    start().takes(event('DECOMMISSION'), 'DECOMMISSIONED', ...outputs);
  });

  test('a repeated heartbeat is only answered', () => {
    start().takes(beat(0, { completed: over(C1) }), state, ...answer(1));
  });

  test('a heartbeat that is out of step makes it register anew', () => {
    start().takes(beat(5), 'REBOOTED', ...leaving('is out of service'), resync, announced('REBOOTED', report));
  });

  test('a reconnection is not a second node, and outdates earlier heartbeats', () => {
    const restarted = state === 'UNHEALTHY' ? [] : [to('rm/scheduler', 'NODE_RESTARTED', { nodeId, keptWork: false })];
    start()
      .takes(RECONNECTED, state, ...restarted, ...confirmed(2))
      .takes(beat(0), state, resync)
      .takes(beat(1), state, resync);
  });
});

test('after a reconnection, response ids restart and kill orders that may have been lost go out again', () => {
  running()
    .after(cleanUp(C1), beat(0), cleanUp(C2), RECONNECTED)
    .takes(
      beat(0, { generation: 2 }),
      'RUNNING',
      update(),
      ...answer(1, { generation: 2, containersToCleanUp: [C1, C2] }),
    );
});

test('a new size of the node goes to the scheduler, once that knows the node', () => {
  const resized = { node: { ...node, label: 'gpu' } };
  fresh()
    .ignores(event('RESOURCE_UPDATE', resized), RECONNECTED)
    .after(STARTED)
    .takes(event('RESOURCE_UPDATE', resized), 'RUNNING', to('rm/scheduler', 'NODE_RESOURCE_UPDATE', resized));
});

describe("a container's new size", () => {
  const sized = (id, version) => ({ id, resource: GIGABYTE, version });
  const resizes = (...size) => event('UPDATE_CONTAINER', { update: sized(...size) });

  test('goes out with the next response, in place of an earlier one, and is news when the node reports it', () => {
    const containersToUpdate = [sized(C2, 1), sized(C1, 2)];
    running({ occupied: live(C1) })
      .takes(resizes(C1, 1), 'RUNNING', beatNow)
      .after(resizes(C2, 1), resizes(C1, 2))
      .takes(beat(0, { running: live(C1) }), 'RUNNING', update(), ...answer(1, { containersToUpdate }))
      .takes(beat(1, { running: [sized(C1, 2)] }), 'RUNNING', update({ launched: [sized(C1, 2)] }), ...answer(2))
      .takes(beat(2, { running: [sized(C1, 3)] }), 'RUNNING', update({ launched: [sized(C1, 3)] }), ...answer(3));
  });

  test('goes out again if the node registers anew', () => {
    const again = answer(1, { generation: 2, containersToUpdate: [sized(C1, 1)] });
    running()
      .after(resizes(C1, 1), beat(0), RECONNECTED)
      .takes(beat(0, { generation: 2 }), 'RUNNING', update(), ...again);
  });
});

test('completions that came with the registration are no news in a heartbeat', () => {
  const report = { completed: over(C1), resynced: true };
  const joins = to('rm/scheduler', 'NODE_ADDED', { node, occupied: [], ...report });
  fresh()
    .takes(event('STARTED', report), 'RUNNING', joins, ...confirmed(1), announced('RUNNING'))
    .takes(beat(0, { completed: over(C1) }), 'RUNNING', update(), ...answer(1))
    .takes(event('REGISTRATION_REPEATED'), 'RUNNING', order('NODE_REGISTERED', { generation: 1 }));
});

test.each([
  [1, true],
  [2, false],
])('a node that has forgotten nothing since generation %i has kept its work: %s', (recoveredFrom, keptWork) => {
  const restarted = to('rm/scheduler', 'NODE_RESTARTED', { nodeId, keptWork });
  running().takes({ ...RECONNECTED, recoveredFrom }, 'RUNNING', restarted, ...confirmed(2));
});

test.each([
  [[], 'acd'],
  [['b'], 'abcd'],
  [['c'], 'acd'],
  [['e', 'b', 'c'], 'abcde'],
])('orders stay sorted, with each id once, when %j come', (more, expected) => {
  expect(union(['a', 'c', 'd'], more).join('')).toBe(expected);
});
