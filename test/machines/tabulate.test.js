import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createActor, createMachine, fromPromise, not, assign as xstateAssign } from 'xstate';
import { scripts } from '../../src/hosts/explore/models/scripts/index.ts';
import { machines } from '../../src/machines/charts.ts';
import { RunningActor } from '../../src/runtime/running-actor.ts';
import { stepperOf } from '../../src/runtime/stepper.ts';
import { tabulate } from '../../src/runtime/tabulate.ts';
import { assign, eventOf, ignore, provided, tell } from '../../src/runtime/tell.ts';
import { drive } from './drive.js';
import { event, to } from './fixtures.js';

const implementations = {
  guards: { never: () => false, combined: not('never') },
  actions: {
    ignore,
    provided,
    count: assign({ count: ({ context }) => context.count + 1, touched: true }),
    report: tell(({ context }) => to('out', 'COUNT', { count: context.count })),
    custom: () => {},
    foreign: xstateAssign({ count: 1 }),
  },
};

/** A flat chart, with some of its parts replaced. */
const plainChart = ({ root, first, second, go } = {}) =>
  createMachine(
    {
      context: () => ({ count: 0 }),
      initial: 'FIRST',
      on: { RESET: '.SECOND', STAY: { actions: 'report' } },
      states: {
        FIRST: { on: { GO: { target: 'SECOND', actions: ['report', 'count'], ...go } }, ...first },
        SECOND: {
          entry: 'report',
          on: { SELF: 'SECOND', AGAIN: { target: 'SECOND', reenter: true }, STAY: { guard: 'never' }, END: 'LAST' },
          ...second,
        },
        LAST: { type: 'final' },
      },
      ...root,
    },
    implementations,
  );

function chart(parts) {
  const machine = plainChart(parts);
  tabulate(machine);
  return machine;
}

const count = (value) => to('out', 'COUNT', { count: value });

describe('a flat chart', () => {
  test('gets one table', () => {
    const machine = chart();
    expect(stepperOf(machine)).toBeDefined();
    expect(stepperOf(machine)).toBe(stepperOf(machine));
  });

  test('runs actions, entries and inherited transitions as the interpreter does', () => {
    drive(chart())
      .refuses(event('END'), event('UNKNOWN'))
      .takes(event('GO'), 'SECOND', count(0), count(1))
      .takes(event('AGAIN'), 'SECOND', count(1))
      .takes(event('RESET'), 'SECOND', count(1))
      .takes(event('STAY'), 'SECOND', count(1))
      .takes(event('SELF'), 'SECOND')
      .takes(event('END'), 'LAST');
  });

  test('enters its first state, and takes eventless transitions, as the interpreter does', () => {
    const second = {
      always: [
        { guard: 'never', target: 'FIRST' },
        { target: 'LAST', actions: ['count', 'report'] },
      ],
    };
    drive(chart({ first: { entry: ['count', 'report'] }, second })).takes(
      event('GO'),
      'LAST',
      count(1),
      count(2),
      count(3),
    );
  });

  test('keeps its snapshot when nothing changes, and stops without a word', () => {
    const actor = new RunningActor('a', 'chart', chart(), { input: undefined });
    const { snapshot } = actor;
    expect(actor.step('test', event('STAY'), 0).snapshot).toBe(snapshot);
    actor.stop();
    expect(actor.outputs).toEqual([count(0)]);
  });

  test('is saved so that the table and the interpreter can each resume the other', () => {
    const machine = chart();
    const table = new RunningActor('a', 'chart', machine, { input: undefined });
    const interpreter = createActor(machine).start();
    table.step('test', event('GO'), 0);
    interpreter.send(event('GO'));
    const [byTable, byInterpreter] = JSON.parse(JSON.stringify([table.save(), interpreter.getPersistedSnapshot()]));
    const expected = { status: 'active', value: 'SECOND', context: { count: 1, touched: true } };
    expect(new RunningActor('a', 'chart', machine, { saved: byInterpreter }).snapshot).toMatchObject(expected);
    expect(createActor(machine, { snapshot: byTable }).start().getSnapshot()).toMatchObject(expected);
  });
});

// `drive` compares the two at each step.
test.each([...machines])('the table of %s equals the interpreter on walks through every state', (kind, machine) => {
  const { logic, inputs, events } = scripts.get(kind);
  const reached = new Set([machine.config.initial]);
  const choices = fc.array(fc.noBias(fc.nat(999)), { minLength: 20, maxLength: 20 });
  for (const input of inputs) {
    // Each walk sets out from a state that an earlier one has found, or some would seldom be reached.
    const waysTo = new Map([[undefined, []]]);
    const walk = ([start, ...drawn]) => {
      let subject = drive(logic, input);
      const [heard, said] = [[], []];
      function take(event) {
        const { invalid, state, outputs } = subject.tries(event);
        reached.add(state);
        // A step that ends the actor is taken back, or few walks would get far.
        if (subject.ended) subject = drive(logic, input).after(...heard);
        else if (!invalid) {
          heard.push(event);
          said.push(...outputs.flatMap(({ message }) => message ?? []));
          if (!waysTo.has(state)) waysTo.set(state, [...heard]);
        }
      }
      for (const event of [...waysTo.values()][start % waysTo.size]) take(event);
      for (const choice of drawn) {
        const possible = events({ context: subject.context, snapshot: subject.snapshot, heard, said }).filter(Boolean);
        if (possible.length > 0) take(possible[choice % possible.length]);
      }
    };
    fc.assert(fc.property(choices, walk), { seed: 1, numRuns: 60 });
  }
  expect([...reached].sort()).toEqual(Object.keys(machine.states).sort());
});

const nested = { initial: 'INNER', states: { INNER: {} } };

test.each([
  ['an inline action', { go: { actions: () => {} } }],
  ['an action of its own', { go: { actions: 'custom' } }],
  ["xstate's own assign", { go: { actions: 'foreign' } }],
  ['an action that is missing', { go: { actions: 'missing' } }],
  ['an inline guard', { go: { guard: () => true } }],
  ['a combined guard', { go: { guard: 'combined' } }],
  ['a transition to the root', { root: { id: 'root' }, go: { target: '#root' } }],
  ['nested states', { second: nested }],
  ['a nested initial state', { first: nested }],
  ['parallel states', { root: { type: 'parallel' } }],
  ['no states', { root: { initial: undefined, states: undefined, on: undefined } }],
  ['a literal context', { root: { context: { count: 0 } } }],
  ['an entry action on the root', { root: { entry: 'count' } }],
  ['an action on the initial transition', { root: { initial: { target: 'FIRST', actions: 'count' } } }],
  ['an exit action', { second: { exit: 'count' } }],
  ['an eventless transition that stays', { second: { always: { guard: 'never', actions: 'count' } } }],
  ['two eventless transitions in a row', { first: { always: 'SECOND' }, second: { always: 'LAST' } }],
  ['two eventless transitions to one state', { second: { always: [{ guard: 'never', target: 'LAST' }, 'LAST'] } }],
  ['an eventless transition on the root', { root: { always: { guard: 'never', target: '.LAST' } } }],
  ['an action that no service provides', { go: { actions: 'provided' } }],
  ['an output', { root: { output: 1 } }],
  ['an invocation', { second: { invoke: { src: fromPromise(async () => {}) } } }],
  ['a delay', { second: { after: { 1: 'LAST' } } }],
  ['a wildcard', { second: { on: { END: 'LAST', '*': 'LAST' } } }],
  ['an event of xstate', { second: { on: { 'xstate.error.actor.child': 'LAST' } } }],
])('a chart with %s can have no table', (_, parts) => {
  expect(() => stepperOf(chart(parts))).toThrow("needs xstate's interpreter");
});

test("a user's chart, and a variant of ours, are left to the interpreter", () => {
  expect(stepperOf(plainChart())).toBeUndefined();
  expect(stepperOf(machines.get('container').provide({}))).toBeUndefined();
});

test('an action that gets an event it was not written for says so', () => {
  expect(() => eventOf(event('STOP'), 'GO', 'STAY')).toThrow('Expected GO or STAY, not STOP');
});
