// Each case here is a way to seem proved without being so.

import { describe, expect, test } from 'vitest';
import { assign, createMachine, emit, enqueueActions, sendTo } from 'xstate';
import { alterTransition } from '../../src/faults/alter.ts';
import { withFault } from '../../src/faults/fault.ts';
import { faults, scenarios } from '../../src/faults/index.ts';
import { generateTests, testModel, yarnletAdapter } from '../../src/faults/test-models.ts';
import { clusterScenario, nthApplication, submitJob, withinDaemon } from '../../src/hosts/explore/cluster.ts';
import { explore, follow } from '../../src/hosts/explore/explore.ts';
import { testPath } from '../../src/hosts/explore/models/adapters.ts';
import { app } from '../../src/machines/app.ts';
import { rm } from '../../src/records/addresses.ts';
import { open, send, spawn, stop, timer } from '../../src/runtime/effects.ts';
import { diary, neverSees, say, toy, writers } from './toys.js';

const go = { clients: { user: [send('mine', { type: 'GO' })] } };
const onGo = (actions) => createMachine({ on: { GO: { actions }, UNDELIVERED: { actions: () => {} } } });
const own = (check, holds = 'always', reads = undefined) => ({ invariants: [{ name: 'own', holds, reads, check }] });
const speaker = (type) => createMachine({ entry: say('diary', type) });
const alarm = createMachine({ entry: emit(timer('alarm', 10, { type: 'RING' })), on: { RING: { actions: () => {} } } });

describe('a search that left something out', () => {
  test('does not prove an app whose KILLING state ignores the end of its attempt, as in YARN-2853', () => {
    const ignoring = (chart, event) => alterTransition(chart, 'KILLING', event, ['ignore']);
    const { wiring, ...rest } = scenarios['cluster-kill'];
    const logic = { ...wiring.logic, app: ['ATTEMPT_UNREGISTERED', 'ATTEMPT_FINISHED'].reduce(ignoring, app) };
    const scenario = { ...rest, wiring: { logic } };
    expect(explore(scenario)).toMatchObject({
      verdict: 'narrowed',
      complete: false,
      fixedOrders: { prompt: expect.arrayContaining(['ATTEMPT_UNREGISTERED', 'KILL']), setup: [] },
      silentTimers: ['AM_SILENT', 'EXPIRE', 'EXPIRY_DUE'],
    });
    expect(explore({ ...scenario, prompt: undefined }, { walks: 1000 }).violation.detail).toMatch(/never ends/);
  });

  test('is proved all the same if `prompt` never had a choice', () => {
    expect(explore(toy({ diary, one: speaker('a') }, { prompt: () => true })).verdict).toBe('proved');
  });

  test('names a timer until the scenario mentions it', () => {
    const withTimers = (timers) => explore(toy({ alarm }, { budgets: { timers } }));
    expect(withTimers([])).toMatchObject({ verdict: 'narrowed', silentTimers: ['RING'] });
    expect(withTimers([{ type: 'RING', of: 'other', times: 0 }]).verdict).toBe('narrowed');
    expect(withTimers([{ type: 'RING', times: 0 }])).toMatchObject({ verdict: 'proved', ruledOutTimers: ['RING'] });
  });

  test('names a setup whose order matters, and no other', () => {
    const withSecond = (type) => explore(toy({ diary, one: speaker('a'), two: speaker(type) }, { setup: [] }));
    expect(withSecond('b')).toMatchObject({ verdict: 'narrowed', fixedOrders: { setup: ["the actors' start"] } });
    expect(withSecond('a').verdict).toBe('proved');
  });

  test('gives no complete suite of tests', () => {
    expect(generateTests(toy({ alarm }))).toMatchObject({
      complete: false,
      leftOut: [expect.stringContaining('RING')],
    });
  });
});

describe('a forbidden final state', () => {
  const mine = createMachine({ initial: 'A', states: { A: { on: { GO: 'BAD' } }, BAD: { type: 'final' } } });
  const byAddress = (view) => (view.snapshot('mine')?.value === 'BAD' ? ['It is BAD.'] : []);
  const byKind = (view) =>
    view.actors('mine').flatMap(({ snapshot }) => (snapshot.value === 'BAD' ? 'It is BAD.' : []));

  test.each([
    ['by address', own(byAddress)],
    ['by kind, with `reads`', own(byKind, 'always', ['mine'])],
    ['at rest, by address', own(byAddress, 'settled')],
    ['at rest, by kind', own(byKind, 'settled')],
  ])('is found %s, by a search, by walks and by generated tests', async (_, invariants) => {
    const scenario = toy({ mine }, { ...go, ...invariants });
    for (const options of [{}, { walks: 1 }]) expect(explore(scenario, options).violation?.detail).toBe('It is BAD.');
    const [path] = testModel(scenario).getCoveringPaths();
    await expect(testPath(path, yarnletAdapter(scenario))).rejects.toThrow('It is BAD.');
  });

  test("is found in one of the cluster's actors", () => {
    const check = (view) => (view.snapshot(rm.app(nthApplication(1)))?.value === 'FAILED' ? ['It failed.'] : []);
    const clients = { user: [submitJob({}, { queue: 'absent' })] };
    const scenario = clusterScenario({ name: 'rejected', nodes: [1], clients, ...own(check) });
    expect(explore(scenario).violation?.detail).toBe('It failed.');
  });

  test('gives way to the next actor at its address', () => {
    const parent = onGo(emit(spawn('mine/child', 'child', {})));
    const child = createMachine({ type: 'final' });
    const counts = own((view) => (view.actors('child').length === 1 ? [] : ['Not one child.']), 'settled');
    const scenario = toy({ mine: parent }, { clients: { user: [...go.clients.user, ...go.clients.user] }, ...counts });
    expect(explore({ ...scenario, wiring: { logic: { mine: parent, child } } }).verdict).toBe('proved');
  });
});

describe('a name that matches nothing', () => {
  test.each([
    ['a receiver', onGo(say('dairy', 'a')), {}, /mine sends a to dairy/],
    ['a receiver whose owner ignores it', onGo(say('mine/chlid', 'a')), {}, /mine sends a to mine\/chlid/],
    ['a child to stop', onGo(emit(stop('mine/chlid'))), {}, /mine stops mine\/chlid/],
    [
      "a client's receiver",
      onGo(() => {}),
      { clients: { user: [send('mine/x', { type: 'GO' })] } },
      /user sends GO to mine\/x/,
    ],
    ["the setup's receiver", onGo(() => {}), { setup: [send('mine/x', { type: 'GO' })] }, /setup sends GO to mine\/x/],
    [
      "an invariant's actor",
      onGo(() => {}),
      own((view) => (view.snapshot('dairy') ? ['Bad.'] : [])),
      /own looks at dairy/,
    ],
    [
      "a timer's owner",
      onGo(() => {}),
      { budgets: { timers: [{ type: 'RING', of: 'mnie', times: 1 }] } },
      /RING timer of mnie/,
    ],
    [
      'drops with nothing unreliable',
      onGo(say('diary', 'a')),
      { budgets: { drops: 1 } },
      /budgets.drops cannot be spent/,
    ],
    [
      'an unreliable type',
      onGo(say('diary', 'a')),
      { budgets: { drops: 1 }, unreliable: ['a', 'B'] },
      /unreliable lists B/,
    ],
    ['a URL', onGo(() => {}), { fileSizes: { 'https://a.example/b': 2 } }, /fileSizes lists https/],
  ])('is no pass: %s', (_, mine, fields, sentence) => {
    const result = explore(toy({ mine, diary }, { ...go, ...fields }));
    expect(result).toMatchObject({ verdict: 'vacuous', unmatched: [expect.stringMatching(sentence)] });
  });

  test('a client, and what `outside` lists, need no actor', () => {
    const mine = onGo([say('user', 'a'), say('log/errors', 'a')]);
    expect(explore(toy({ mine }, { ...go, outside: ['log'] })).verdict).toBe('proved');
  });

  test('is no pass: a fault or a machine that never runs', () => {
    expect(explore(withFault(scenarios['yarn-293'], faults['YARN-2359'])).verdict).toBe('vacuous');
    const typo = clusterScenario({ name: 'typo', nodes: [1], resourceManager: false, logic: { contianer: diary } });
    expect(explore(typo)).toMatchObject({ verdict: 'vacuous', neverHappened: ['a contianer starts'] });
    expect(() => clusterScenario({ name: 'inner', nodes: [1], logic: { 'rm-container': diary } })).toThrow(
      /cannot replace/,
    );
    expect(() => yarnletAdapter('container', { logic: { contianer: diary } })).toThrow(/no actor of kind "contianer"/);
    expect(() => yarnletAdapter('rm-node', { faults: 'YARN-4862' })).toThrow(/no option "faults"/);
  });

  test('follow lists the choices that it could not make', () => {
    const choices = ['send a a > dairy', 'send a a > diary'];
    expect(follow(toy({ diary }, { clients: writers('a') }), choices).skipped).toEqual(['send a a > dairy']);
  });
});

const tellDiary = (system) => system.get('diary')?.send({ type: 'a' });

test.each([
  ['system.get', onGo(({ system }) => tellDiary(system)), /no actor refs: .*system.get/],
  ['system.get as it starts', createMachine({ entry: ({ self }) => tellDiary(self.system) }), /system.get/],
  [
    'system.get in sendTo',
    onGo(enqueueActions(({ enqueue }) => enqueue(sendTo(({ system }) => system.get('diary'), { type: 'a' })))),
    /system.get/,
  ],
  ['an async action', onGo(async () => {}), /has an async action/],
  ['setImmediate', onGo(() => setImmediate(() => {})), /time comes as a message/],
  ['a port that does not exist', onGo(emit(open('x', { port: 'http' }))), /unknown port http/],
  ['undefined in a list', onGo(assign({ slots: [undefined] })), /context.slots has undefined in it/],
])('a machine with %s is refused', (_, mine, message) => {
  expect(() => explore(toy({ mine, diary }, go))).toThrow(message);
});

test.each([
  [
    'a generator that returns its sentence',
    own(function* (view) {
      yield* view.messages();
      return 'Bad.';
    }),
    /must yield/,
  ],
  ['a list of booleans', own(() => [false]), /must yield/],
  ['a promise from an invariant', own(() => Promise.resolve(['Bad.'])), /must yield/],
  ['an async invariant', own(async function* () {}), /own cannot be async/],
  ['a mistyped kind', own((view) => view.actors('dairy').map(String)), /kind "dairy", which the wiring lacks/],
  ['an async canHappen', { canHappen: { never: async () => false } }, /answers at once/],
  ['a promise from canHappen', { canHappen: { never: () => Promise.resolve(false) } }, /answer at once/],
  ['an async prompt', { prompt: async () => false }, /"prompt" must be of type function, not AsyncFunction/],
  ['clients in a Map', { clients: new Map(Object.entries(writers('a'))) }, /"clients" must be of type object, not Map/],
  ["a misspelt actor's field", { actors: [{ address: 'diary', kind: 'diary', inputs: {} }] }, /"actors\[\].inputs"/],
  ["a misspelt wiring's field", { wiring: { logic: { diary }, routes: () => [] } }, /"wiring.routes"/],
  ["a misspelt timer's field", { budgets: { timers: [{ type: 'RING', off: 'x', times: 0 }] } }, /timers\[\].off/],
])('a scenario with %s is refused', (_, fields, message) => {
  expect(() => explore(toy({ diary }, { clients: writers('a'), ...fields }))).toThrow(message);
});

test('a misspelt option is refused', () => {
  expect(() => explore(toy({ diary }), { maxState: 5 })).toThrow(/no use for "maxState"/);
});

test('an invariant whose `reads` lacks an actor that starts later is refused', () => {
  const mine = onGo(emit(spawn('mine/child', 'child', {})));
  const check = (view) => (view.snapshot('mine/child') ? ['It has a child.'] : []);
  const scenario = toy({ mine, diary }, { ...go, ...own(check, 'always', ['diary']) });
  scenario.wiring = { logic: { mine, diary, child: diary } };
  expect(() => explore(scenario)).toThrow(/own reads "child", which its `reads` does not list/);
});

test('an invariant that reads one kind sees all its actors together', () => {
  const lock = createMachine({ initial: 'OUT', states: { OUT: { on: { GO: 'IN' } }, IN: {} } });
  const inside = (view) => view.actors('lock').filter(({ snapshot }) => snapshot.value === 'IN');
  const actors = ['a', 'b'].map((address) => ({ address, kind: 'lock' }));
  const clients = { user: actors.map(({ address }) => send(address, { type: 'GO' })) };
  const exclusive = own((view) => (inside(view).length > 1 ? ['Both are in.'] : []), 'always', ['lock']);
  expect(explore(toy({ lock }, { actors, clients, ...exclusive })).violation?.detail).toBe('Both are in.');
});

test('an invariant sees all the services of a kind together', () => {
  const check = (view) =>
    view.actors('launcher').length > 1 &&
    view.actors('launcher').every(({ snapshot }) => snapshot.context.running.length > 0)
      ? ['Both nodes are busy.']
      : [];
  const clients = { user: [submitJob()] };
  const scenario = clusterScenario({
    name: 'two',
    nodes: [1, 1],
    prompt: withinDaemon,
    clients,
    ...own(check, 'always', ['launcher']),
  });
  expect(explore(scenario).violation?.detail).toBe('Both nodes are busy.');
});

test("a machine that goes by the order of its context's keys is searched as it runs", () => {
  const mine = createMachine({
    context: { waiting: {} },
    on: {
      JOIN: { actions: assign({ waiting: ({ context, event }) => ({ ...context.waiting, [event.name]: true }) }) },
      SERVE: { actions: emit(({ context }) => send('diary', { type: Object.keys(context.waiting)[0] })) },
    },
  });
  const user = [{ type: 'JOIN', name: 'z' }, { type: 'JOIN', name: 'a' }, { type: 'SERVE' }].map((it) =>
    send('mine', it),
  );
  expect(explore(toy({ mine, diary }, { clients: { user }, invariants: [neverSees('z')] })).verdict).toBe('violated');
});

test('a free timer that comes back to where it began is searched on its way', () => {
  const mine = createMachine({
    initial: 'UP',
    states: {
      UP: { entry: emit(timer('tick', 10, { type: 'TICK' })), on: { TICK: 'DOWN' } },
      DOWN: { entry: say('mine', 'BACK'), on: { BACK: 'UP' } },
    },
  });
  const scenario = (holds) =>
    toy(
      { mine },
      { freeTimers: ['TICK'], ...own((view) => (view.snapshot('mine').value === 'DOWN' ? ['Down.'] : []), holds) },
    );
  expect(explore(scenario('always')).verdict).toBe('violated');
  expect(explore(scenario('settled')).verdict).toBe('proved');
  expect(explore(scenario('settled'), { walks: 20 }).verdict).toBe('sampled');
});

describe("the tests of a user's chart", () => {
  const container = createMachine({
    initial: 'NEW',
    states: { NEW: { on: { a: 'B', KILL_CONTAINER: 'C' } }, B: { on: { KILL_CONTAINER: 'C' } }, C: { on: { a: 'C' } } },
  });
  const clients = { one: [send('container', { type: 'a' })], two: [send('container', { type: 'KILL_CONTAINER' })] };

  test("claim no coverage of yarnlet's chart of the same name", () => {
    expect(generateTests(toy({ container }, { clients })).coverage).toEqual({});
  });

  test('take an event in each state that it leaves', () => {
    const mine = createMachine({
      initial: 'A',
      states: { A: { on: { a: 'B', b: 'C' } }, B: { on: { b: 'C' } }, C: { on: { a: 'B' } } },
    });
    const both = { one: [send('mine', { type: 'a' })], two: [send('mine', { type: 'b' })] };
    expect(generateTests(toy({ mine }, { clients: both })).paths).toHaveLength(2);
  });
});
