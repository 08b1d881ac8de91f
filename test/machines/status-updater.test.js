import { describe, expect, test } from 'vitest';
import { statusUpdater } from '../../src/actors/node-manager/status-updater.ts';
import { firstGenerationOf } from '../../src/machines/status-updater.ts';
import { drive, testChart } from './drive.js';
import { APP, C1, cancelled, event, GIGABYTE, timer, to } from './fixtures.js';

const node = { id: 'node1', capacity: GIGABYTE };
const container = { id: C1, resource: GIGABYTE };
const completion = { id: C1, exitStatus: 0, diagnostics: '' };
const SICK = { healthy: false, report: 'disk full' };
const NO_ORDERS = { containersToCleanUp: [], containersToForget: [], applicationsToCleanUp: [] };

const [DUE, NOW, RESTART, SHUT_DOWN] = ['HEARTBEAT_DUE', 'HEARTBEAT_NOW', 'RESTART', 'SHUT_DOWN'].map((type) =>
  event(type),
);
const STARTED = event('CONTAINER_STARTED', { container });
const UPDATED = event('CONTAINER_UPDATED', { update: { id: C1, version: 1 } });
const COMPLETED = event('CONTAINER_COMPLETED', { completion });
const SICKENS = event('HEALTH_CHANGED', { health: SICK });
const RESIZED = event('RESOURCE_UPDATE', { node: { ...node, label: 'gpu' } });
const ORDERED = event('SHUTDOWN_ORDERED', { diagnostics: 'Decommissioned.' });
const letIn = (generation) => event('NODE_REGISTERED', { generation });
const resync = (generation, keepWork) => event('RESYNC', { generation, keepWork });
const answer = (responseId, more) => event('HEARTBEAT_RESPONSE', { generation: 1, responseId, ...NO_ORDERS, ...more });

const armed = timer('heartbeat', 100, DUE);
const registers = (generation, more) => [
  to('rm/nodes', 'REGISTER_NODE', { node, occupied: [], generation, ...more }),
  armed,
];
const QUIET = { health: { healthy: true, report: '' }, running: [], completed: [], applications: [], periodic: false };
const beat = (responseId, news) =>
  to('rm/nodes/node1', 'STATUS_UPDATE', { nodeId: 'node1', generation: 1, responseId, ...QUIET, ...news });
const BUSY = { running: [container], applications: [APP] };
const killsAll = (diagnostics, shutdown, among) => to('nm/node1', 'KILL_ALL', { diagnostics, shutdown, among });

const fresh = (more) => drive(statusUpdater, { node, heartbeatIntervalMs: 100, ...more });
const idle = () => fresh().after(letIn(1));
/** Each has one running container. */
const ROUTES = {
  REGISTERING: () => fresh().after(STARTED),
  IDLE: () => idle().after(STARTED, answer(1)),
  HEARTBEATING: () => idle().after(STARTED),
};

testChart(statusUpdater, 'status-updater', []);

test('it asks to register until it is let in, and then has nothing to say', () => {
  expect(fresh().first).toEqual(registers(1));
  fresh()
    .takes(DUE, 'REGISTERING', ...registers(1))
    .ignores(letIn(0), answer(1), resync(0), RESTART)
    .takes(letIn(1), 'IDLE', armed)
    .ignores(letIn(2), answer(1));
});

test('news from before the registration follows it at once', () => {
  ROUTES.REGISTERING().takes(letIn(1), 'HEARTBEATING', armed, beat(0, BUSY));
});

test('a later start counts its registrations apart, and reports at once', () => {
  const subject = fresh({ epoch: 2 });
  expect(subject.first).toEqual(registers(2_000_001));
  subject.takes(letIn(2_000_001), 'HEARTBEATING', armed, beat(0, { generation: 2_000_001 }));
  expect(firstGenerationOf(2_000_007)).toBe(2_000_000);
});

test('a heartbeat is repeated as it is until its own response comes, and then the news goes out', () => {
  const periodic = beat(0, { periodic: true });
  idle()
    .takes(DUE, 'HEARTBEATING', periodic, armed)
    .takes(STARTED, 'HEARTBEATING')
    .takes(DUE, 'HEARTBEATING', periodic, armed)
    .ignores(answer(2), answer(1, { generation: 2 }), letIn(2))
    .takes(answer(1), 'HEARTBEATING', beat(1, BUSY))
    .takes(
      answer(2, { containersToCleanUp: [C1] }),
      'IDLE',
      to('nm/node1', 'CLEAN_UP', { containers: [C1], applications: [] }),
    );
});

test.each([
  [NOW, BUSY],
  [UPDATED, { ...BUSY, running: [{ ...container, version: 1 }] }],
  [COMPLETED, { completed: [completion], applications: [APP] }],
  [SICKENS, { ...BUSY, health: SICK }],
])('%o is told at once', (news, told) => {
  ROUTES.IDLE().takes(news, 'HEARTBEATING', beat(1, told));
});

test('a new size is kept for the next registration', () => {
  fresh()
    .takes(RESIZED, 'REGISTERING')
    .takes(DUE, 'REGISTERING', ...registers(1, { node: RESIZED.node }));
});

describe.each(['IDLE', 'HEARTBEATING'])('in %s', (state) => {
  test('a resync that keeps work registers with its containers, and says so once', () => {
    const { context } = ROUTES[state]()
      .ignores(resync(0), resync(2, true))
      .takes(resync(1, true), 'REGISTERING', ...registers(2, { occupied: [container], resynced: true }))
      .after(letIn(2));
    expect(context.resynced).toBeUndefined();
  });

  test('any other resync kills them', () => {
    const kill = killsAll('The ResourceManager had given up on node1.', false, [C1]);
    ROUTES[state]().takes(resync(1), 'REGISTERING', kill, ...registers(2, { occupied: [container] }));
  });

  test('a restart forgets them', () => {
    ROUTES[state]().takes(RESTART, 'REGISTERING', killsAll('node1 restarted.', false), ...registers(2));
  });
});

test.each(Object.keys(ROUTES))('it can stop in %s, and then takes no notice of anything', (state) => {
  const unregisters = to('rm/nodes', 'UNREGISTER_NODE', { nodeId: 'node1' });
  ROUTES[state]().takes(ORDERED, 'STOPPED', cancelled('heartbeat'), killsAll('Decommissioned.', true));
  const { context } = ROUTES[state]()
    .takes(SHUT_DOWN, 'STOPPED', unregisters, cancelled('heartbeat'), killsAll('node1 shut down.', true))
    .ignores(letIn(5), DUE, NOW, answer(1), STARTED, UPDATED, RESIZED, COMPLETED, SICKENS, resync(1))
    .ignores(RESTART, SHUT_DOWN, ORDERED);
  expect(context.hasNews).toBe(false);
});
