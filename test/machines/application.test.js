import { expect, test } from 'vitest';
import { application } from '../../src/machines/application.ts';
import { EMPTY_BAG } from '../../src/records/bag.ts';
import { drive, testChart } from './drive.js';
import { APP, C1, C2, event, to } from './fixtures.js';

const INIT = event('INIT_APPLICATION');
const INITED = event('APPLICATION_INITED');
const FINISH = event('FINISH_APPLICATION');
const CLEANED = event('APPLICATION_RESOURCES_CLEANEDUP');
const arrives = (containerId) => event('INIT_CONTAINER', { containerId });
const ends = (containerId) => event('APPLICATION_CONTAINER_FINISHED', { containerId });

const place = { nodeId: 'node1', applicationId: APP };
const directory = (action) => ({ type: 'OPEN', name: action, request: { port: 'directory', action, ...place } });
const init = (id) => to(`nm/node1/${id}`, 'INIT_CONTAINER');
const kill = (id) =>
  to(`nm/node1/${id}`, 'KILL_CONTAINER', { exitStatus: -107, diagnostics: 'Killed because its application ended.' });
const destroyCache = to('nm/node1/tracker', 'DESTROY_APPLICATION_RESOURCES', {
  applicationId: APP,
  replyTo: `nm/node1/${APP}`,
});

const fresh = () => drive(application, place);

testChart(application, 'application', ['FINISHED']);

test('containers wait for the directory, and later ones start at once', () => {
  fresh()
    .takes(INIT, 'INITING', directory('create'))
    .takes(arrives(C1), 'INITING')
    .takes(INITED, 'RUNNING', init(C1))
    .takes(arrives(C2), 'RUNNING', init(C2));
});

test('a container that ended while it waited is not started', () => {
  fresh().after(INIT, arrives(C1), arrives(C2)).takes(ends(C1), 'INITING').takes(INITED, 'RUNNING', init(C2));
});

test('its files outlast its containers, and go when it ends: the cache first, then the directory', () => {
  fresh()
    .after(INIT, INITED, arrives(C1))
    .takes(ends(C1), 'RUNNING')
    .takes(FINISH, 'APPLICATION_RESOURCES_CLEANINGUP', destroyCache)
    .takes(CLEANED, 'FINISHED', directory('remove'), to('nm/node1', 'APPLICATION_FINISHED', { applicationId: APP }));
});

test('ending kills its containers, and the cache stays until the last has gone', () => {
  const subject = fresh()
    .after(INIT, INITED, arrives(C1), arrives(C2))
    .takes(FINISH, 'FINISHING_CONTAINERS_WAIT', kill(C1), kill(C2))
    .takes(ends(C2), 'FINISHING_CONTAINERS_WAIT')
    .takes(ends(C1), 'APPLICATION_RESOURCES_CLEANINGUP', destroyCache);
  expect(subject.context.containers).toBe(EMPTY_BAG);
});

test('ending before the directory is ready starts nothing', () => {
  fresh().after(INIT, arrives(C1)).takes(FINISH, 'FINISHING_CONTAINERS_WAIT', kill(C1)).ignores(INITED);
  fresh().after(INIT).takes(FINISH, 'APPLICATION_RESOURCES_CLEANINGUP', destroyCache).ignores(INITED);
});

test('a container for an application that has ended is an invalid event', () => {
  fresh().after(INIT, INITED, arrives(C1), FINISH).refuses(arrives(C2), CLEANED).after(ends(C1)).refuses(arrives(C2));
});
