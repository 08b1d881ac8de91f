// Steps one machine by hand, and checks each step's state and outputs in full.
import { expect, test } from 'vitest';
import { createActor, enqueueActions } from 'xstate';
import { Outbox } from '../../src/runtime/outbox.ts';
import { RunningActor } from '../../src/runtime/running-actor.ts';
import { stepperOf } from '../../src/runtime/stepper.ts';

/** A service's chart as a user of xstate would run it, with its actions provided and collections of its own. */
function withActions({ chart, create, actions }, input) {
  const state = create(input);
  const provide = (action) =>
    enqueueActions(({ context, event, enqueue }) => {
      const out = new Outbox(0);
      enqueue.assign(action(state, { context, event }, out) ?? {});
      for (const effect of out.outputs) enqueue.emit(effect);
    });
  return chart.provide({
    actions: Object.fromEntries(Object.entries(actions).map(([name, it]) => [name, provide(it)])),
  });
}

/** Runs the machine as the hosts do and on xstate's own interpreter, side by side, so that both are held to each test. */
export function drive(logic, input) {
  const machine = logic.root ? logic : withActions(logic.definition, input);
  const actor = new RunningActor('subject', machine.id, logic, { input });
  const interpreted = createActor(machine, { input });
  const emitted = [];
  interpreted.on('*', (effect) => emitted.push(effect));
  interpreted.start();
  expect([actor.snapshot.toJSON(), actor.outputs]).toEqual([interpreted.getSnapshot().toJSON(), emitted.splice(0)]);

  function step(event) {
    const before = actor.snapshot;
    const { invalid = false, error, snapshot } = actor.step('test', event, 0);
    if (error) throw error;
    // A service's events have no time.
    const timed = logic.root ? { now: 0, ...event } : event;
    const known = interpreted.getSnapshot().can(timed);
    expect(before.can(timed)).toBe(known);
    interpreted.send(timed);
    const expected = interpreted.getSnapshot();
    const outputs = actor.outputs.filter(({ type }) => type !== 'INVALID');
    expect({ ...snapshot.toJSON(), invalid, outputs }).toEqual({
      ...expected.toJSON(),
      invalid: !known,
      outputs: emitted.splice(0),
    });
    expect(snapshot.matches(expected.value)).toBe(true);
    return { invalid, state: expected.value, outputs };
  }

  const subject = {
    /** What it put out as it started. */
    first: actor.outputs,
    get context() {
      return actor.snapshot.context;
    },
    get snapshot() {
      return actor.snapshot;
    },
    get ended() {
      return actor.snapshot.status === 'done';
    },
    /** Delivers events on the way to the step under test. */
    after(...events) {
      for (const event of events) expect(step(event).invalid, `${event.type} is invalid`).toBe(false);
      return subject;
    },
    /** The event leads to this state, with exactly these outputs. */
    takes(event, state, ...outputs) {
      expect(step(event)).toEqual({ invalid: false, state, outputs });
      expect(subject.ended).toBe(machine.states[state].type === 'final');
      return subject;
    },
    /** Delivers an event, valid or not, and gives what came of it. */
    tries: step,
    ignores: (...events) => changesNothing(events, false),
    refuses: (...events) => changesNothing(events, true),
  };

  function changesNothing(events, invalid) {
    for (const event of events) {
      const { value: state, context } = actor.snapshot;
      expect(step(event), event.type).toEqual({ invalid, state, outputs: [] });
      expect(subject.context).toEqual(context);
    }
    return subject;
  }

  return subject;
}

/** What the core's rules ask of every chart. `finals` are the states in which the actor stops. */
export function testChart(logic, name, finals) {
  const machine = logic.definition?.chart ?? logic;
  const states = Object.values(machine.states);

  test(`is named ${name}, and ends in ${finals.join(', ') || 'no state'}`, () => {
    expect(machine.id).toBe(name);
    expect(states.filter(({ type }) => type === 'final').map(({ key }) => key)).toEqual(finals);
  });

  test('names only guards and actions that exist, and can run from a table', () => {
    expect(stepperOf(logic)).toBeDefined();
  });
}
