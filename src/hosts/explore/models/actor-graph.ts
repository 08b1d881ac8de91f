import {
  type Edge,
  effectsOf,
  type Graph,
  type ModelEvent,
  type Observation,
  plainJson,
  shapeOf,
  UNBORN,
} from '../../../explorer/models/graph.ts';
import { remembered } from '../../../explorer/remembered.ts';
import { canonicalText } from '../../../runtime/canonical.ts';
import type { Message } from '../../../runtime/effects.ts';
import { RunningActor } from '../../../runtime/running-actor.ts';
import { coverageOf, transitionsOfStart, transitionsOfStep } from './coverage.ts';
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

export function observeActor({ stateOf }: Script, { snapshot, outputs }: RunningActor): Observation {
  return { state: plainJson(stateOf ? stateOf(snapshot) : snapshot.value), outputs: effectsOf(outputs) };
}

/** One actor in the world that its script describes. */
export class ActorGraph implements Graph {
  readonly name: string;
  readonly description: string;
  readonly longestTour = 10;
  readonly coverage = coverageOf;
  readonly #script: Script;
  readonly #nodes: Node[] = [{ saved: '', heard: [], said: [] }];
  readonly #numbers = new Map<string, number>();
  readonly #edges = new Map<number, Edge[]>();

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

  #restore(state: number): RunningActor {
    const saved = JSON.parse((this.#nodes[state] as Node).saved);
    return new RunningActor(this.name, this.name, this.#script.logic, { saved });
  }

  #creations(): Edge[] {
    return this.#script.inputs.map((input) => {
      const actor = new RunningActor(this.name, this.name, this.#script.logic, { input });
      return this.#edge(UNBORN, { type: 'CREATE', input }, actor, transitionsOfStart(this.name, actor.snapshot));
    });
  }

  #steps(state: number): Edge[] {
    const { heard, said } = this.#nodes[state] as Node;
    const { status, context } = this.#restore(state).snapshot;
    if (status !== 'active') return [];
    const events = this.#script.events({ context: context as never, heard: parsed(heard), said: parsed(said) });
    return events.flatMap((event) => {
      if (!event) return [];
      const actor = this.#restore(state);
      const { step, transitions } = transitionsOfStep(actor, 'test', event);
      if (step.error) throw step.error;
      return step.invalid ? [] : this.#edge(state, { ...event }, actor, transitions);
    });
  }

  #edge(from: number, event: ModelEvent, actor: RunningActor, transitions: string[]): Edge {
    const { state, outputs } = observeActor(this.#script, actor);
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
    const behaviour = JSON.stringify([transitions, shapeOf(event), shapeOf(outputs)]);
    return { event: plainJson(event), to, state, outputs, transitions, behaviour };
  }
}
