import { expect, test } from 'vitest';
import { scenarios } from '../../src/faults/index.ts';
import { killApplication, NO_EXPIRIES } from '../../src/faults/workloads.ts';
import {
  ANY_COMMAND,
  arrives,
  clusterScenario,
  restartNode,
  startDaemon,
  stopDaemon,
  submitJob,
  withinDaemon,
} from '../../src/hosts/explore/cluster.ts';
import { explore, runTrace } from '../../src/hosts/explore/explore.ts';
import { narrate } from '../../src/hosts/explore/story.ts';

const jobsEnd = scenarios['cluster-kill'].invariants.find(({ name }) => name === 'jobs-end');
const resources = { data: { url: 'https://files.example/data', type: 'FILE', visibility: 'PUBLIC' } };
const withFile = { spec: { ...ANY_COMMAND, resources } };

/** Only the node's own steps race with its restart. */
const elsewhere = (envelope) => withinDaemon(envelope) && !/^nm\/node1(?!\/launcher\/)/.test(envelope.to);

const starts = (kind, value) => (event) =>
  event.type === 'spawned' && event.kind === kind && event.snapshot.value === value;

const endsOnlyWith = (...statuses) => ({
  name: 'ends-as-it-should',
  holds: 'always',
  reads: ['messages:ALLOCATE_RESPONSE'],
  *check(view) {
    for (const { message } of view.messages()) {
      for (const { id, exitStatus } of message.completed ?? message.allocation?.completed ?? [])
        if (!statuses.includes(exitStatus)) yield `${id} ended with ${exitStatus}.`;
    }
  },
});

const scenario = ({ invariants = [], ...spec }) =>
  clusterScenario({
    name: 'node-recovery',
    nodes: [2],
    prompt: elsewhere,
    ...spec,
    budgets: { timers: NO_EXPIRIES, ...spec.budgets },
    invariants: [jobsEnd, ...invariants],
  });

function expectToHold(searched) {
  const { violation, verdict } = explore(searched);
  if (violation)
    expect.fail([...narrate(searched, violation.trace).map(({ text }) => text), violation.detail].join('\n'));
  expect(verdict).toBe('narrowed');
}

test('a task ends as it would have, wherever its node restarts, and its file stays in a full cache', () => {
  const clients = { user: [submitJob(withFile, { managed: false })], operator: [restartNode('node1')] };
  const canHappen = {
    'a process is found': starts('container', 'RUNNING'),
    'it succeeds': arrives('APP_COMPLETED', ({ record }) => record.finalStatus === 'SUCCEEDED'),
  };
  const budgets = { failedProcesses: 1 };
  const invariants = [endsOnlyWith(0, 1, -1000)];
  expectToHold(scenario({ clients, cacheTargetBytes: 0, budgets, canHappen, invariants }));
});

test('the same search finds the task lost when the node keeps nothing', () => {
  const operator = [stopDaemon('nm/node1'), startDaemon('nm/node1')];
  const clients = { user: [submitJob(withFile, { managed: false })], operator };
  expect(explore(scenario({ clients, invariants: [endsOnlyWith(0)] })).violation.detail).toMatch(/ended with -100/);
});

test('a master in a container carries on, across two restarts', () => {
  const clients = { user: [submitJob()], operator: [restartNode('node1'), restartNode('node1', 2)] };
  const oneAttempt = {
    name: 'one-attempt',
    holds: 'always',
    reads: ['app-attempt'],
    check: (view) => view.actors('app-attempt').flatMap(({ address }) => (address.endsWith('_000001') ? [] : address)),
  };
  expectToHold(scenario({ clients, prompt: withinDaemon, invariants: [oneAttempt, endsOnlyWith(0, -107)] }));
});

test('a process that would run for ever is stopped with its application, wherever its node restarts', () => {
  const setup = [submitJob({ maxLosses: 0 }, { managed: false })];
  const clients = { user: [killApplication()], operator: [restartNode('node1')] };
  const canHappen = { 'a kill is carried on with': starts('container', 'KILLING') };
  expectToHold(scenario({ setup, clients, runsUntilKilled: () => true, canHappen }));
});

test('a run with a restart plays the same on a real System', () => {
  const clients = { user: [submitJob(withFile)], operator: [restartNode('node1')] };
  const never = {
    name: 'never',
    holds: 'always',
    reads: ['container'],
    check: (view) =>
      view.actors('container').filter(({ snapshot }) => snapshot.context.recovered).length > 1 ? ['Both.'] : [],
  };
  const searched = scenario({ clients, prompt: withinDaemon, invariants: [never] });
  const { system } = runTrace(searched, explore(searched).violation.trace);
  expect(never.check(system)).toEqual(['Both.']);
  expect(system.actors('job-master')).toHaveLength(1);
});
