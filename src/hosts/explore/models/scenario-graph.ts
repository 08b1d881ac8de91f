import {
  type Edge,
  effectsOf,
  eventsOfStep,
  type Graph,
  type Observation,
  plainJson,
  shapeOf,
  UNBORN,
} from '../../../explorer/models/graph.ts';
import { remembered } from '../../../explorer/remembered.ts';
import { StateSet } from '../../../explorer/state-set.ts';
import { isBreach, isProgress } from '../../../explorer/state-space.ts';
import type { Component, ComponentOf, State } from '../../../explorer/system/components.ts';
import { describeLeftOut, leftOutOf } from '../../../explorer/system/left-out.ts';
import { messageFor } from '../../../explorer/system/local-steps.ts';
import type { Move } from '../../../explorer/system/moves.ts';
import { receiverOf, Space } from '../../../explorer/system/space.ts';
import type { Envelope } from '../../../runtime/bus.ts';
import { InputError } from '../../../runtime/errors.ts';
import { MONITOR } from '../../../runtime/monitor.ts';
import type { RunningActor } from '../../../runtime/running-actor.ts';
import type { Stepped } from '../../../runtime/system-events.ts';
import { onYarn } from '../platform.ts';
import type { Scenario } from '../scenario.ts';
import { coverageOf, transitionsOfStep } from './coverage.ts';

/** The state after `SETTLE`. */
const ENDED = 1;
/** The number of the state after `CREATE`. The scenario's other states follow it. */
const FIRST = 2;

export const NOTHING_HAPPENS: Observation = { state: {}, outputs: [] };

/** The state of each lifecycle that took part in a step, by address, and what the receiver put out. */
export function observeStep(step: Stepped, receiver: RunningActor): Observation {
  const states = eventsOfStep(step, receiver).flatMap((event) =>
    event.type === 'stepped' && event.snapshot.value !== undefined ? [[event.address, event.snapshot.value]] : [],
  );
  return { state: plainJson(Object.fromEntries(states)), outputs: effectsOf(receiver.outputs) };
}

const bookend = (event: Edge['event'], to: number): Edge => ({
  ...NOTHING_HAPPENS,
  event,
  to,
  transitions: [],
  behaviour: event.type,
});

/** Messages first, then the ports and the clients, then periodic timers. Faults come last. */
const rankOf = (move: Move): number =>
  !isProgress(move) ? 3 : move.isTick ? 2 : move.step.action === 'deliver' ? 0 : 1;

/** A scenario's states, with the explorer's choices as events. */
export class ScenarioGraph implements Graph {
  readonly name: string;
  readonly description: string;
  readonly longestTour = 200;
  readonly coverage = coverageOf;
  readonly #space: Space;
  readonly #states: StateSet<Component>;
  readonly #steps = new Map<Move, Map<Component | undefined, Omit<Edge, 'to'>>>();

  constructor(scenario: Scenario) {
    const hosted = onYarn(scenario);
    // A test sees nothing of the monitor's history, which would only tell like states apart.
    this.#space = new Space({
      ...hosted,
      actors: hosted.actors.filter(({ address, kind }) => address !== MONITOR || kind !== MONITOR),
    });
    this.name = scenario.name;
    this.description = scenario.description ?? '';
    this.#states = new StateSet(this.#space.components);
    this.#states.add(this.#space.initial);
  }

  edgesFrom(number: number): readonly Edge[] {
    const space = this.#space;
    if (number === ENDED) return [];
    if (number === UNBORN) {
      const setup = space.setup.map(({ action, ...rest }) => ({ type: action, ...rest }));
      return [bookend(plainJson({ type: 'CREATE', setup }), FIRST)];
    }
    const state = this.#states.at(number - FIRST);
    const moves = space.moves(state).sort((a, b) => rankOf(a) - rankOf(b) || +(a.name > b.name) - +(a.name < b.name));
    const edges = moves.map((move): Edge => {
      const next = space.after(state, move);
      if (!isBreach(next)) return { ...this.#step(state, move), to: FIRST + this.#states.add(next) };
      throw new InputError(
        `Scenario ${this.name} breaks ${next.invariant}, so it is no model to test by. ${next.detail}`,
      );
    });
    // This is `isSettled`, without working out the moves again: a message under way can always be delivered for free.
    return moves.some(isProgress) ? edges : [bookend({ type: 'SETTLE' }, ENDED), ...edges];
  }

  contextOf(): undefined {
    return undefined;
  }

  leftOut(): string[] {
    return describeLeftOut(leftOutOf(this.#space.mentions));
  }

  /** What came from outside, and what went wrong. */
  title(path: readonly Edge[]): string {
    const notable = path.flatMap(({ event: { type, message } }) => {
      const name = (message as Envelope['message'] | undefined)?.type;
      if (!name || type === 'deliver' || name === 'APPLICATION_INITED') return [];
      return type === 'drop' || type === 'duplicate' ? `${type} ${name}` : name;
    });
    return notable.filter((name, index) => name !== notable[index - 1]).join(' → ');
  }

  #step(state: State, move: Move): Omit<Edge, 'to'> {
    const receiver = move.delivers && receiverOf(state, move.delivers);
    const byReceiver = remembered(this.#steps, move, () => new Map());
    return remembered(byReceiver, receiver, () => {
      const { action: type, ...rest } = move.step;
      const event = plainJson({ type, ...rest });
      const { from, ...seen } =
        receiver && move.delivers
          ? this.#deliver(receiver, move.delivers.envelope)
          : { ...NOTHING_HAPPENS, transitions: [], from: undefined };
      const behaviour = JSON.stringify([from, seen.transitions, shapeOf(event), seen.state, shapeOf(seen.outputs)]);
      return { ...seen, event, behaviour };
    });
  }

  #deliver(receiver: ComponentOf<'actor'>, envelope: Envelope) {
    const actor = this.#space.steps.restore(receiver);
    const message = messageFor(actor.address, envelope);
    const { step, transitions } = transitionsOfStep(actor, envelope.origin ?? envelope.from, message);
    const seen = observeStep(step, actor);
    if (this.#space.scenario.platform.isShippedActor(actor)) return { ...seen, transitions, from: undefined };
    // A user's chart has no names for its transitions, even if it shares its kind with one of ours.
    return { ...seen, transitions: [], from: step.before };
  }
}
