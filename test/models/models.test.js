import { TestModel } from '@xstate/test';
import { describe, expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { TestModel as GraphTestModel, getShortestPaths } from 'xstate/graph';
import { faults, generateTests, send, testModel, testPath, yarnletAdapter } from '../../src/api/testing.ts';
import { machines } from '../../src/machines/charts.ts';
import { container } from '../../src/machines/container.ts';
import { ignore } from '../../src/runtime/tell.ts';

const covers = new Map();

function coveringPaths(target) {
  if (!covers.has(target)) covers.set(target, testModel(target).getCoveringPaths({ maxStates: 8000 }));
  return covers.get(target);
}

/** Rejects at the first path that fails. */
async function testAll(target, options) {
  for (const path of coveringPaths(target)) await testPath(path, yarnletAdapter(target, options));
}

describe.each([...machines.keys()])('the model of %s', (name) => {
  test('covers every state and transition of the chart, and its paths pass', async () => {
    const { complete, coverage } = generateTests(name);
    const { states, transitions } = coverage[name];
    expect({ complete, states, missing: transitions.missing }).toEqual({
      complete: true,
      states: { covered: Object.keys(machines.get(name).states), missing: [] },
      missing: [],
    });
    await testAll(name);
  });

  test('gives shortest paths, through @xstate/test, that pass and reach every state', async () => {
    const model = testModel(name);
    expect(model).toBeInstanceOf(TestModel);
    const paths = model.getShortestPaths();
    expect(model.getCoverage(paths)[name].states.missing).toEqual([]);
    for (const path of paths) await testPath(path, yarnletAdapter(name));
  });
});

test('coverage names the transitions that some paths take and miss, guards included', () => {
  const model = testModel('localized-resource');
  const [{ event: create }] = coveringPaths('localized-resource')[0].steps;
  const events = [create, { type: 'REQUEST', holder: 'container1' }, { type: 'RELEASE', holder: 'container2' }];
  const { states, transitions } = model.getCoverage(model.getPathsFromEvents(events, model.options))[
    'localized-resource'
  ];
  expect(states).toEqual({ covered: ['INIT', 'DOWNLOADING'], missing: ['LOCALIZED', 'FAILED'] });
  expect(transitions.covered).toEqual(['INIT REQUEST → DOWNLOADING', 'DOWNLOADING RELEASE → DOWNLOADING']);
  expect(transitions.missing).toHaveLength(8);
  expect(transitions.missing).toContain('DOWNLOADING RELEASE [isHolder] → DOWNLOADING');
});

test("a path calls @xstate/test's event and state functions, and the latter only once there is an actor", async () => {
  const calls = [];
  const path = testModel('application')
    .getSimplePaths()
    .findLast(({ state, steps }) => state.value === 'FINISHED' && !steps.some(({ event }) => event.input?.recovered));
  await path.test({
    events: { CREATE: ({ event }) => calls.push(event.input.nodeId) },
    states: { FINISHED: ({ outputs }) => calls.push(outputs.length), '*': ({ value }) => calls.push(value) },
  });
  expect(calls).toEqual(['node1', 'NEW', 'INITING', 'APPLICATION_RESOURCES_CLEANINGUP', 2]);
});

test.each(['container', 'yarn-547'])('the model of %s works with xstate/graph', async (target) => {
  const { logic, options } = testModel(target);
  const reachesDone = ({ state }) => state.transitions.some((name) => /^container: .* → DONE$/.test(name));
  expect(getShortestPaths(logic, options).some(reachesDone)).toBe(true);
  const paths = new GraphTestModel(logic, options).getShortestPaths({ toState: (state) => reachesDone({ state }) });
  expect(paths.length).toBeGreaterThan(0);
  for (const path of paths) await testPath(path, yarnletAdapter(target));
});

describe.each(Object.values(faults).filter(({ scenario }) => scenario))('$id', ({ id, logic, scenario }) => {
  const replaced = Object.keys(logic).filter((kind) => machines.has(kind) || kind === 'tracker');

  test.each([scenario.name, ...replaced])('fails the tests of %s, which pass without it', async (target) => {
    await testAll(target);
    await expect(testAll(target, { fault: id })).rejects.toThrow(/deep-equal|is broken/);
  });
});

test('a scenario that is too large to search is still tested to its end', async () => {
  const { complete, coverage, paths } = generateTests('cluster-kill', { maxStates: 100 });
  expect(complete).toBe(false);
  expect(new Set(paths.map(({ steps }) => steps.at(-1).event.type))).toEqual(new Set(['SETTLE']));
  expect(coverage.app.states.covered).toContain('KILLED');
});

test("a user's variant of a machine is held to the model, and its adapter is stopped when it fails", async () => {
  const logic = { container: container.provide({ actions: { stopProcess: ignore } }) };
  await expect(testAll('container', { logic })).rejects.toThrow('CLEANUP_CONTAINER');
  let stops = 0;
  const adapter = { send: () => ({ state: 'LOST', outputs: [] }), stop: () => stops++ };
  await expect(testPath(coveringPaths('container')[0], adapter)).rejects.toThrow('LOST');
  expect(stops).toBe(1);
});

test('outputs may come in any order between receivers, and in only one order for each', async () => {
  const reordered = (change) => async () => {
    for (const path of coveringPaths('rm-node')) {
      const adapter = yarnletAdapter('rm-node');
      const send = (event) => {
        const { state, outputs } = adapter.send(event);
        return { state, outputs: change(outputs) };
      };
      await testPath(path, { send });
    }
  };
  const schedulerLast = (outputs) => outputs.toSorted((a, b) => (a.to === 'rm/scheduler') - (b.to === 'rm/scheduler'));
  await reordered(schedulerLast)();
  await expect(reordered((outputs) => outputs.toReversed())).rejects.toThrow('deep-equal');
});

test('what cannot be modelled is refused by name', () => {
  const deaf = {
    name: 'deaf',
    wiring: { logic: { deaf: createMachine({ initial: 'IDLE', states: { IDLE: {} } }) } },
    actors: [{ address: 'deaf', kind: 'deaf' }],
    clients: { user: [send('deaf', { type: 'HELLO' })] },
  };
  expect(() => generateTests(deaf)).toThrow('Scenario deaf breaks no-invalid-events');
  expect(() => testModel('constructor')).toThrow('There is no machine or scenario constructor. There are: localized-');
  expect(() => yarnletAdapter('app', { fault: 'YARN-539' })).toThrow('The tests of yarn-539 cover it.');
  expect(() => yarnletAdapter('app').send({ type: 'START' })).toThrow('The first event must be CREATE.');
});
