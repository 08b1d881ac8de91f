import { expect, test } from 'vitest';
import { jobMaster } from '../../src/actors/master/job-master.ts';
import { drive, testChart } from './drive.js';
import { ATTEMPT, C1, C2, C3, COMMAND, event, GIGABYTE, grant, to } from './fixtures.js';

const [MASTER, AMRM] = ['nm/node1/launcher/master', 'nm/node1/launcher/master/amrm'];
const request = { resource: GIGABYTE };
const spec = { command: COMMAND };

const gets = (...ids) => event('CONTAINERS_ALLOCATED', { grants: ids.map((id) => ({ container: grant(id) })) });
const ends = (id, exitStatus, diagnostics = '') =>
  event('CONTAINERS_COMPLETED', { completions: [{ id, exitStatus, diagnostics }] });
const UNREGISTERED = event('MASTER_UNREGISTERED');
const DISMISSED = event('MASTER_DISMISSED', { diagnostics: 'Not running.' });
const REFUSED = event('REQUESTS_REFUSED', { diagnostics: 'Too large.' });

const asks = (id, count) => to(AMRM, 'ADD_REQUESTS', { requests: [{ ...request, id, count }] });
function starts(id, index) {
  const environment = { YARNLET_TASK_INDEX: `${index}`, YARNLET_TASK_COUNT: '2' };
  const call = event('START_CONTAINER', { container: grant(id), user: 'alice', spec: { ...spec, environment } });
  return to(AMRM, 'CALL_NODE', { nodeId: 'node1', call });
}
const progress = (done) => to(AMRM, 'SET_PROGRESS', { progress: done });
const unregisters = (finalStatus, diagnostics) => to(AMRM, 'UNREGISTER', { outcome: { finalStatus, diagnostics } });
const exits = (exitStatus, diagnostics) =>
  to('nm/node1/launcher', 'PROCESS_EXITED', { containerId: C1, exitStatus, diagnostics });

const plan = { user: 'alice', count: 2, request, spec, maxLosses: 1, client: { intervalMs: 100 } };
const fresh = (more) => drive(jobMaster, { address: MASTER, attemptId: ATTEMPT, containerId: C1, ...plan, ...more });
const working = () => fresh().after(gets(C2, C3));

testChart(jobMaster, 'job-master', []);

test('it asks for its containers, starts a task in each, and succeeds when all have', () => {
  const input = { intervalMs: 100, address: AMRM, attemptId: ATTEMPT, master: MASTER };
  expect(fresh().first).toEqual([{ type: 'SPAWN', address: AMRM, kind: 'amrm-client', input }, asks('tasks', 2)]);
  fresh()
    .takes(gets(C2, C3), 'WORKING', starts(C2, 0), starts(C3, 1))
    .takes(ends(C3, 0), 'WORKING', progress(0.5))
    .takes(ends(C2, 0), 'UNREGISTERING', progress(1), unregisters('SUCCEEDED', ''))
    .ignores(gets(C2), ends(C2, 0), REFUSED)
    .takes(UNREGISTERED, 'UNREGISTERING', exits(0, ''));
});

test('a task that fails lets the others finish, and then fails the job', () => {
  const failure = unregisters('FAILED', '1 of 2 failed. Task 0 ended with status 3. Crashed.');
  working()
    .after(ends(C2, 3, 'Crashed.'))
    .takes(ends(C3, 0), 'UNREGISTERING', progress(1), failure);
});

test('a task that cannot start fails the job at once', () => {
  working().takes(ends(C2, -1000, 'No file.'), 'UNREGISTERING', progress(0.5), unregisters('FAILED', 'No file.'));
});

test('a task whose container is taken away runs again', () => {
  working()
    .takes(ends(C3, -102), 'WORKING', asks(`after ${C3}`, 1), progress(0))
    .takes(gets(C1), 'WORKING', starts(C1, 1));
});

test('it gives up when its requests or its calls are refused', () => {
  fresh().takes(REFUSED, 'UNREGISTERING', unregisters('FAILED', 'Too large.'));
  fresh()
    .takes(DISMISSED, 'UNREGISTERING', unregisters('FAILED', 'Not running.'))
    .takes(DISMISSED, 'UNREGISTERING', exits(1, 'Not running.'));
});

test.each([
  ['WORKING', []],
  ['UNREGISTERING', [REFUSED]],
])('in %s it gives back a container that could not start, and needs no other news', (state, route) => {
  working()
    .after(...route)
    .takes(event('LAUNCH_FAILED', { containerId: C2 }), state, to(AMRM, 'RELEASE_CONTAINERS', { containerIds: [C2] }))
    .ignores(...['LAUNCHED', 'MASTER_REGISTERED', 'PREEMPTION_WARNED', 'NODES_UPDATED'].map((type) => event(type)));
});
