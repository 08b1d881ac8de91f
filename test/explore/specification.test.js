// Each promise is broken here by a message that is changed or lost on its way, with no other invariant to notice.
import { expect, test } from 'vitest';
import { createCluster } from '../../src/api/index.ts';
import { specification, wiring } from '../../src/api/machines.ts';
import {
  explore,
  faults,
  follow,
  inject,
  scenarios,
  stimuli,
  withFault,
  workloadScenario,
} from '../../src/api/testing.ts';
import { tempDir } from '../host/support.js';

const { external, job, kill, register, scripted } = stimuli;

const changing = (type, change) => (envelope) =>
  envelope.message.type === type
    ? [{ ...envelope, message: { ...envelope.message, ...change(envelope.message) } }]
    : [envelope];
const losing = (type) => (envelope) => (envelope.message.type === type ? [] : [envelope]);
const doubling = (type) => (envelope) => (envelope.message.type === type ? [envelope, envelope] : [envelope]);

const oneJob = { clients: { user: [job(1, { managed: false, process: { files: ['a.jar'] } })] } };
const killedServer = { setup: [job(1, { managed: false, process: { serves: true } })], clients: { user: [kill(1)] } };
const releasing = { clients: { user: [scripted(1, [{ type: 'ask' }, { type: 'release' }], { managed: false })] } };
const granting = (change) =>
  changing('ALLOCATE_RESPONSE', ({ granted }) => ({ granted: granted.map((each) => ({ ...each, ...change })) }));

const CASES = [
  ['grants-are-what-was-asked', oneJob, granting({ resource: { memory: 512, vcores: 1 } })],
  [
    'masters-are-told-once',
    oneJob,
    changing('ALLOCATE_RESPONSE', ({ completed }) => ({ completed: [...completed, ...completed] })),
  ],
  [
    'masters-are-told-what-happened',
    oneJob,
    changing('CONTAINER_COMPLETED', ({ completion }) => ({ completion: { ...completion, exitStatus: -102 } })),
  ],
  [
    'nodes-tell-how-it-ended',
    oneJob,
    changing('CONTAINER_DONE', ({ completion }) => ({ completion: { ...completion, exitStatus: 3 } })),
  ],
  [
    'clients-send-progress',
    { clients: { user: [scripted(1, [{ type: 'progress' }], { managed: false })] } },
    changing('ALLOCATE_CALL', () => ({ progress: 0 })),
  ],
  ['calls-are-refused-for-cause', oneJob, changing('ALLOCATE_CALL', () => ({ responseId: 2 }))],
  ['masters-hear-of-every-end', oneJob, losing('CONTAINER_FINISHED')],
  ['clients-pass-on-the-truth', oneJob, doubling('CONTAINERS_ALLOCATED')],
  ['clients-carry-out-orders', releasing, changing('ALLOCATE_CALL', () => ({ releases: [] }))],
  ['processes-run-as-asked', oneJob, changing('RESOURCE_LOCALIZED', () => ({ path: '/elsewhere' }))],
  [
    'processes-are-left-alone',
    { clients: { user: [job(1, { managed: false, process: { serves: true } })] } },
    changing('HEARTBEAT_RESPONSE', () => ({ containersToCleanUp: ['container_0_0001_01_000001'] })),
  ],
  ['launched-containers-run', oneJob, losing('LAUNCH_CONTAINER')],
  ['ended-work-leaves-nodes', killedServer, losing('CLEAN_UP')],
  [
    'results-are-what-happened',
    oneJob,
    changing('UNREGISTERED', () => ({ outcome: { finalStatus: 'FAILED', diagnostics: '' } })),
  ],
  ['applications-end', killedServer, losing('ATTEMPT_KILLED')],
  [
    'calls-are-answered',
    { setup: [external(1, { managed: false })], clients: { master: [register(1)] } },
    losing('ATTEMPT_DESCRIBED'),
  ],
];

test('every promise has a case', () => {
  expect(CASES.map(([name]) => name).sort()).toEqual(specification.map(({ name }) => name).sort());
});

test.each(CASES)('%s', (name, workload, route) => {
  const scenario = { ...workloadScenario({ name, nodes: [1], ...workload }), invariants: specification };
  expect(follow(scenario, []).violation).toBeNull();
  expect(explore(withFault(scenario, { route }), { walks: 20 }).violation?.invariant).toBe(name);
});

test('a search finds the completion that YARN-10393 loses, in a scenario that was written for another bug', () => {
  expect(explore(withFault(scenarios['yarn-4862'], faults['YARN-10393'])).violation.detail).toMatch(
    /is said to have ended with -100, for no cause. Its process exited with 0/,
  );
});

test('a live cluster is held to it', async () => {
  const route = changing('CONTAINER_COMPLETED', ({ completion }) => ({ completion: { ...completion, exitStatus: 0 } }));
  const cluster = await createCluster({ logDir: tempDir(), specification: true, wiring: inject({ route }, wiring) });
  try {
    await cluster.submit({ command: ['false'] });
    expect(await cluster.checkInvariants()).toMatchObject([
      { invariant: 'masters-are-told-what-happened', detail: expect.stringContaining('Its process exited with 1.') },
    ]);
  } finally {
    await cluster.stop();
  }
});
