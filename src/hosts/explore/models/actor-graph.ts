import {
  comparable,
  type Edge,
  effectsOf,
  type Graph,
  type ModelEvent,
  type Observation,
  plainJson,
  type Slip,
  shapeOf,
  UNBORN,
} from '../../../explorer/models/graph.ts';
import { remembered } from '../../../explorer/remembered.ts';
import { canonicalText } from '../../../runtime/canonical.ts';
import type { Message } from '../../../runtime/effects.ts';
import { RunningActor } from '../../../runtime/running-actor.ts';
import { coverageOf, transitionsOfStart, transitionsOfStep } from './coverage.ts';
import { differIn, fieldsOf, type Imitator, stepsApart, withFieldOf } from './lookalikes.ts';
import type { Script } from './scripts/script.ts';

interface Node {
  /** The actor's persisted snapshot, as JSON. */
  readonly saved: string;
  readonly heard: readonly string[];
  readonly said: readonly string[];
}

const joined = (known: readonly string[], more: readonly Message[]): string[] =>
  [...new Set([...known, ...more.map(canonicalText)])].sort();

const parsed = (texts: readonly string[]): Message[] => texts.map((text) => JSON.parse(text));

export function observeActor({ stateOf, observed }: Script, { snapshot, outputs }: RunningActor): Observation {
  const state = plainJson(stateOf ? stateOf(snapshot) : snapshot.value);
  return {
    state,
    outputs: effectsOf(outputs),
    ...(observed && { context: plainJson(observed(snapshot.context as never, snapshot)) }),
  };
}

/** One actor in the world that its script describes. */
export class ActorGraph implements Graph, Imitator {
  readonly name: string;
  readonly description: string;
  readonly longestTour = 10;
  readonly mostPaths = 1000;
  readonly coverage = coverageOf;
  readonly #script: Script;
  readonly #nodes: Node[] = [{ saved: '', heard: [], said: [] }];
  readonly #numbers = new Map<string, number>();
  readonly #edges = new Map<number, Edge[]>();
  readonly #imitations = new Map<Edge, Map<string, { readonly saved: string | undefined }>>();

  constructor(kind: string, script: Script) {
    this.name = kind;
    this.description = script.description;
    this.#script = script;
  }

  edgesFrom(state: number): readonly Edge[] {
    return remembered(this.#edges, state, () => (state === UNBORN ? this.#creations() : this.#steps(state)));
  }

  contextOf(state: number): unknown {
    return state === UNBORN ? undefined : this.#restore(state).snapshot.context;
  }

  title(path: readonly Edge[]): string {
    const names = this.#script.stateOf ? path.slice(1).map(({ event }) => event.type) : path.map(({ state }) => state);
    return names.filter((name, index) => name !== names[index - 1]).join(' → ');
  }

  /** Each field that the step changes might be left as it was, or go back to what it was at the start. */
  slipsOf(path: readonly Edge[]): Slip[] {
    const edge = path.at(-1) as Edge;
    const { stateOf, isSmall } = this.#script;
    if (path.length < 2 || stateOf) return [];
    const [first, before, after] = [0, -2, -1].map((at) => JSON.parse(this.savedAt((path.at(at) as Edge).to)));
    const fields = fieldsOf(before, after).filter((field) => isSmall || differIn(field, before, after));
    return fields.flatMap((field) =>
      Object.entries({ before, first })
        .filter(([, other]) => differIn(field, other, after))
        .map(([slip, other]) => ({
          name: JSON.stringify([isSmall ? edge.behaviour : edge.transitions, field, slip]),
          stepsApart: () => stepsApart(this, edge.to, withFieldOf(after, field, other)),
        })),
    );
  }

  savedAt(state: number): string {
    return (this.#nodes[state] as Node).saved;
  }

  imitate(saved: string, edge: Edge): string | undefined {
    const known = remembered(this.#imitations, edge, () => new Map());
    return remembered(known, saved, () => {
      const actor = this.#actorOf(saved);
      const { error, invalid } = actor.step('test', edge.event, 0);
      const shown = (observation: Observation): string => canonicalText(comparable(observation));
      const isAlike = !error && !invalid && shown(observeActor(this.#script, actor)) === shown(edge);
      return { saved: isAlike ? canonicalText(actor.save()) : undefined };
    }).saved;
  }

  #restore(state: number): RunningActor {
    return this.#actorOf(this.savedAt(state));
  }

  #actorOf(saved: string): RunningActor {
    return new RunningActor(this.name, this.name, this.#script.logic, { saved: JSON.parse(saved) }, 'no-actor');
  }

  #creations(): Edge[] {
    return this.#script.inputs.map((input) => {
      const actor = new RunningActor(this.name, this.name, this.#script.logic, { input });
      return this.#edge(UNBORN, { type: 'CREATE', input }, actor, transitionsOfStart(this.name, actor.snapshot));
    });
  }

  #steps(state: number): Edge[] {
    const { heard, said } = this.#nodes[state] as Node;
    const { snapshot } = this.#restore(state);
    if (snapshot.status !== 'active') return [];
    const events = this.#script.events({
      context: snapshot.context as never,
      snapshot,
      heard: parsed(heard),
      said: parsed(said),
    });
    return events.flatMap((event) => {
      if (!event) return [];
      const actor = this.#restore(state);
      const { step, transitions } = transitionsOfStep(actor, 'test', event);
      if (step.error) throw step.error;
      return step.invalid ? [] : this.#edge(state, { ...event }, actor, transitions);
    });
  }

  #edge(from: number, event: ModelEvent, actor: RunningActor, transitions: string[]): Edge {
    const seen = observeActor(this.#script, actor);
    const { outputs } = seen;
    const past = this.#nodes[from] as Node;
    const sent = outputs.flatMap((effect) => (effect.type === 'SEND' ? effect.message : []));
    const remembers = this.#script.remembers && from !== UNBORN;
    const node = {
      saved: canonicalText(actor.save()),
      heard: remembers ? joined(past.heard, [event]) : [],
      said: remembers ? joined(past.said, sent) : [],
    };
    const key = [node.saved, ...node.heard, '', ...node.said].join('\n');
    const to = remembered(this.#numbers, key, () => this.#nodes.push(node) - 1);
    const place = this.#script.isSmall ? [from, to] : this.#changes(past, node);
    const behaviour = JSON.stringify([transitions, shapeOf(event), shapeOf(outputs), place]);
    return { event: plainJson(event), to, ...seen, transitions, behaviour };
  }

  /** The fields of a chart's memory that differ. */
  #changes(past: Node, node: Node): unknown {
    if (past.saved === '' || past.saved === node.saved || this.#script.stateOf) return [];
    const [before, after] = [JSON.parse(past.saved), JSON.parse(node.saved)];
    return fieldsOf(before, after).filter((field) => differIn(field, before, after));
  }
}
