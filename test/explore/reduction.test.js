// The reduced search, held to the full one.
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Independence } from '../../src/explorer/system/reduction/independence.ts';
import { SystemReduction } from '../../src/explorer/system/reduction/reduction.ts';
import { Subjects } from '../../src/explorer/system/reduction/subjects.ts';
import { withFault } from '../../src/faults/fault.ts';
import { faults, scenarios } from '../../src/faults/index.ts';
import { arrives } from '../../src/hosts/explore/cluster.ts';
import { explore, follow } from '../../src/hosts/explore/explore.ts';
import { canonicalText } from '../../src/runtime/canonical.ts';
import { service, serviceState } from '../../src/runtime/service.ts';
import { scenarioOf, systems } from './generated-systems.js';

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.REDUCTION_RUNS ?? 100) };

afterEach(() => vi.restoreAllMocks());

const conclusions = ({ verdict, neverHappened, unmatched, silentTimers }) => ({
  verdict,
  neverHappened,
  unmatched: unmatched.map((sentence) => sentence.replace(/^.* to /, '')).sort(),
  silentTimers,
});

function compareOnGenerated(runs) {
  const totals = { full: 0, reduced: 0, violated: 0 };
  const agrees = (system) => {
    const [all, some] = [new Set(), new Set()];
    const full = explore(scenarioOf(system, all), { reduce: false, maxStates: 4000 });
    fc.pre(!full.stoppedBy);
    const reduced = explore(scenarioOf(system, some), { reduce: true });
    expect(reduced.verdict).toBe(full.verdict);
    const { violation } = reduced;
    if (violation) {
      totals.violated++;
      if (violation.invariant !== 'work-can-finish')
        expect(follow(scenarioOf(system, some), violation.trace).violation).toEqual(violation);
      return;
    }
    expect(conclusions(reduced)).toEqual(conclusions(full));
    expect([...some].sort()).toEqual([...all].sort());
    totals.full += full.states;
    totals.reduced += reduced.states;
  };
  fc.assert(fc.property(systems, agrees), { ...runs, endOnFailure: true });
  return totals;
}

describe('on generated systems', () => {
  test('it gives the same verdicts and resting states, and shows an invariant all that it reads', () => {
    const { full, reduced, violated } = compareOnGenerated(RUNS);
    expect(reduced).toBeLessThan(0.8 * full);
    expect(violated).toBeGreaterThan(0);
  });

  test.each([
    ['takes all steps of one actor to commute', Independence, 'commute', true],
    ['takes all steps of different actors to commute', Independence, 'clash', 1],
    ['forgets what invariants read', Subjects, 'ofComponent', []],
    ['never goes back over its choices', SystemReduction, 'catchUp', undefined],
  ])('the comparison catches a reduction that %s', (_, { prototype }, method, result) => {
    vi.spyOn(prototype, method).mockReturnValue(result);
    expect(() => compareOnGenerated({ seed: 1, numRuns: 500 })).toThrow('Property failed');
  });
});

describe('two actors that keep each other busy', () => {
  const actor = (create, on) => service({ create: (_, out) => create(out) ?? {}, on, summarize: () => ({}) });
  const player = (other, serves) =>
    actor((out) => (serves ? out.send(other, { type: 'BALL' }) : undefined), {
      BALL: ({ isTired }, ball, out) => isTired || out.send(other, ball),
      REST: (state) => Object.assign(state, { isTired: true }),
    });
  const rally = (WHISTLE) => ({
    name: 'rally',
    wiring: {
      logic: {
        y: player('z', true),
        z: player('y'),
        a: actor((out) => out.send('a', { type: 'WHISTLE' }), { WHISTLE }),
      },
    },
    actors: ['a', 'y', 'z'].map((kind) => ({ address: kind, kind })),
  });
  const found = (whistle) => explore(rally(whistle), { reduce: true }).violation?.invariant;

  test('do not put a third off for ever', () => {
    expect(found((_, __, out) => out.send('a', { type: 'UNHEARD_OF' }))).toBe('no-invalid-events');
  });

  test('can finish if the third stops them, and only then', () => {
    expect(found((_, __, out) => out.send('y', { type: 'REST' }))).toBeUndefined();
    expect(found(() => {})).toBe('work-can-finish');
  });
});

const plus = (scenario, invariant) => ({ ...scenario, invariants: [...scenario.invariants, invariant] });

function restingStates(scenario, reduce) {
  const states = new Set();
  const textOf = ({ address, kind, snapshot }) =>
    canonicalText([address, snapshot.context, kind === 'monitor' && serviceState(snapshot)]);
  function check(view) {
    states.add(view.actors().map(textOf).sort().join('\n'));
    return [];
  }
  return { ...explore(plus(scenario, { name: 'noted', holds: 'settled', check }), { reduce }), resting: states };
}

describe("on yarnlet's actors", () => {
  test.each(['yarn-1408', 'yarn-744'])('%s comes to the same resting states', (name) => {
    const [full, reduced] = [false, true].map((reduce) => restingStates(scenarios[name], reduce));
    expect(reduced).toMatchObject({ ...conclusions(full), reduced: true });
    expect(reduced.states).toBeLessThan(full.states);
    expect([...full.resting].filter((state) => !reduced.resting.has(state))).toEqual([]);
    const withoutIds = ({ resting }) => new Set([...resting].map((text) => text.replace(/"responseId":\d/g, '')));
    expect(withoutIds(reduced)).toEqual(withoutIds(full));
  });

  test.each(['YARN-4862', 'YARN-547'])('%s is found, by a trace that repeats', (id) => {
    const scenario = withFault(faults[id].scenario, faults[id]);
    const { violation, reduced } = explore(scenario, { reduce: true });
    expect([violation.invariant, reduced]).toEqual([faults[id].breaks, true]);
    expect(follow(scenario, violation.trace).violation).toEqual(violation);
  });

  const scenario = scenarios['yarn-1408'];
  const neverAt = (id, holds) => ({
    name: 'id-is-avoided',
    holds,
    reads: ['rm-node'],
    check: (view) => (view.snapshot('rm/nodes/node1')?.context.lastResponse.responseId === id ? ['It is.'] : []),
  });

  test.each([0, 1, 2].flatMap((id) => ['always', 'settled'].map((holds) => [holds, id])))(
    'an invariant that holds %s may read the response id %i',
    (holds, id) => {
      const [full, reduced] = [false, true].map((reduce) => explore(plus(scenario, neverAt(id, holds)), { reduce }));
      expect(reduced.verdict).toBe(full.verdict);
    },
  );

  test('so may a canHappen', () => {
    const withId = (id) => arrives('STATUS_UPDATE', ({ responseId }) => responseId === id);
    const canHappen = { 0: withId(0), 1: withId(1), 2: withId(2) };
    const [full, reduced] = [false, true].map((reduce) => explore({ ...scenario, canHappen }, { reduce }));
    expect(conclusions(reduced)).toEqual(conclusions(full));
  });

  test('a prompt, or an always-invariant that may read anything, keeps the search plain', () => {
    const readsAll = plus(scenario, { name: 'anything', holds: 'always', check: () => [] });
    for (const each of [readsAll, { ...scenario, prompt: () => false }])
      expect(explore(each, { reduce: true })).toMatchObject({ reduced: false, states: explore(scenario).states });
  });

  test('reduce is true or false', () => {
    expect(() => explore(scenario, { reduce: 'yes' })).toThrow('explore takes true or false for "reduce".');
  });
});
