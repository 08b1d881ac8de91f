// The explorer's shortcuts against the real System. These use dist/, as the plain model does.

import { expect, test } from 'vitest';
import { explore, faults, scenarios, startReplay, withFault, withinDaemon } from '../../dist/api/testing.js';
import { Space } from '../../dist/explorer/system/space.js';
import { viewOf } from '../../dist/explorer/system/view.js';
import { onYarn } from '../../dist/hosts/explore/platform.js';
import { toCanonical } from '../../dist/runtime/canonical.js';
import { inOrder, plainModel, stateOf } from './plain-model.js';

function plainCount(scenario) {
  const { initial, moves, after } = plainModel(scenario);
  const seen = new Map([[JSON.stringify(initial), initial]]);
  for (const state of seen.values()) {
    for (const next of moves(state).map((move) => after(state, move))) seen.set(JSON.stringify(next), next);
  }
  return seen.size;
}

test.each([
  ['downloads and kills', scenarios['yarn-293']],
  ['shared downloads', scenarios['yarn-547']],
  ['drops and duplicates', { ...scenarios['yarn-3896'], budgets: { drops: 1, duplicates: 1 } }],
  [
    'timers',
    {
      ...scenarios['yarn-3896'],
      clients: {},
      budgets: { timers: ['EXPIRE', 'HEARTBEAT_DUE'].map((type) => ({ type, times: 1 })) },
    },
  ],
  ['prompt messages', { ...scenarios['yarn-1408'], prompt: withinDaemon }],
])('a plain search counts the same states: %s', (_, scenario) => {
  expect(explore(scenario)).toMatchObject({ violation: null, stoppedBy: null, states: plainCount(scenario) });
});

function expectSameState(stepped, space, state) {
  const view = viewOf(state, space);
  const actors = state.flatMap(({ type, content }) => (type === 'actor' ? content : []));
  const asSaved = {
    actors: actors.map(({ address, kind, saved }) => ({ address, kind, snapshot: JSON.parse(saved) })),
    messages: view.messages(),
    requests: view.requests().map(({ owner, name, request, cancelled }) => ({ owner, name, request, cancelled })),
  };
  expect(stateOf(stepped)).toEqual(toCanonical(inOrder(asSaved)));
}

test.each(Object.values(faults).filter(({ scenario }) => scenario))(
  'the trace of $id replays on the real bus to the same state and breach',
  (fault) => {
    const scenario = withFault(fault.scenario, fault);
    const { violation } = explore(scenario);
    const trace = JSON.parse(JSON.stringify(violation.trace));
    const stepped = startReplay(scenario, () => {});
    for (const step of trace) stepped.take(step);
    const invariant = scenario.invariants.find(({ name }) => name === violation.invariant);
    expect([...invariant.check(stepped.system)]).toContain(violation.detail);

    // Without invariants, a step that breaks one still leads to a state.
    const space = new Space(onYarn({ ...scenario, invariants: [] }));
    const moveFor = (state, step) =>
      space.moves(state).find((move) => JSON.stringify(move.step) === JSON.stringify(step));
    expectSameState(
      stepped,
      space,
      trace.reduce((state, step) => space.after(state, moveFor(state, step)), space.initial),
    );
  },
);

test('long runs through a whole cluster end alike, though the explorer restores an actor for each step', () => {
  const scenario = scenarios['cluster-chaos'];
  const space = new Space(onYarn(scenario));
  let steps = 0;
  for (let run = 1; run <= 20; run++) {
    const stepped = startReplay(scenario, () => {});
    let state = space.initial;
    for (let moves = space.moves(state); moves.length > 0; moves = space.moves(state)) {
      // Faults come seldom, or they would all be spent before any work had begun.
      const free = moves.filter(({ spends }) => spends === undefined);
      const pool = steps % (10 + run) === 0 || free.length === 0 ? moves : free;
      const move = pool[(steps++ * 7919 + run) % pool.length];
      stepped.take(move.step);
      state = space.after(state, move);
    }
    expectSameState(stepped, space, state);
  }
  expect(steps).toBeGreaterThan(2000);
});
