import { canonicalText, toCanonical } from '../../runtime/canonical.ts';
import type { Effect } from '../../runtime/effects.ts';
import { InputError } from '../../runtime/errors.ts';
import type { RunningActor } from '../../runtime/running-actor.ts';
import type { Output } from '../../runtime/stepper.ts';
import type { AnySystemEvent, Stepped } from '../../runtime/system-events.ts';
import type { ChartCoverage } from './coverage.ts';

/** What a test does to the system under test. It is plain JSON. Every path begins with a `CREATE`. */
export interface ModelEvent {
  readonly type: string;
  readonly [field: string]: unknown;
}

/** What a test expects after an event. It is plain JSON. */
export interface Observation {
  readonly state: unknown;
  readonly outputs: readonly Effect[];
  /** What a chart must remember, such as a file's holders. An adapter is held to the fields that it gives, if any. */
  readonly context?: Readonly<Record<string, unknown>>;
}

/** The system under test, for one path. */
export interface Adapter {
  /** Carries out an event, of which the first is `CREATE`, and says what came of it. */
  send(event: ModelEvent): Observation | Promise<Observation>;
  /** Called when the path is over, whether or not it passed. */
  stop?(): void | Promise<void>;
}

export interface Edge extends Observation {
  readonly event: ModelEvent;
  readonly to: number;
  /** The statechart transitions that it takes. */
  readonly transitions: readonly string[];
  /** Edges with the same behaviour differ only in their data, so a covering suite needs one of them. */
  readonly behaviour: string;
}

/** A mistake that a step could make and not show, such as leaving one field as it was. */
export interface Slip {
  /** A suite needs to show up one slip of each name. */
  readonly name: string;
  /** The steps to take next, the last of which shows it. Undefined if none were found. */
  stepsApart(): Edge[] | undefined;
}

/** The state of every graph before `CREATE`. */
export const UNBORN = 0;

/** A machine or a scenario, as numbered states that are worked out on demand. */
export interface Graph {
  readonly name: string;
  readonly description: string;
  /** A covering path heads for its end once it has this many steps. */
  readonly longestTour: number;
  /** The most paths in a suite. Default 200. */
  readonly mostPaths?: number;
  /** The most ordinary come first. A state with none is the end of a run. */
  edgesFrom(state: number): readonly Edge[];
  /** A statechart's context in this state. */
  contextOf(state: number): unknown;
  /** The slips that the last of these edges could make. */
  slipsOf?(path: readonly Edge[]): Slip[];
  /** A sentence for each kind of run that the states visited so far have left out. */
  leftOut?(): string[];
  /** What runs that take these transitions cover, by chart. */
  coverage(transitions: readonly string[]): Record<string, ChartCoverage>;
  /** Whether a state is the one that a test names. Without it, the two must be equal. */
  matches?(state: unknown, name: string): boolean;
  /** The edges of a path from `CREATE` as a test takes them, if they depend on the path as a whole. */
  rehearse?(events: readonly ModelEvent[]): Edge[];
  /** A few words on what a path does. */
  title(path: readonly Edge[]): string;
}

export function edgeFor(graph: Graph, state: number, event: ModelEvent): Edge {
  const edges = graph.edgesFrom(state);
  const edge =
    edges.find((each) => each.event === event) ??
    edges.find((each) => canonicalText(each.event) === canonicalText(event));
  if (edge) return edge;
  throw new InputError(`The model of ${graph.name} does not offer this ${event.type} in this state.`);
}

export const plainJson = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

const receiverOf = (effect: Effect): string =>
  'to' in effect ? effect.to : 'address' in effect ? effect.address : effect.name;

/** Outputs for one receiver must keep their order. Those for different receivers may come in any. */
export const comparable = ({ state, outputs }: Observation): Observation =>
  plainJson({ state, outputs: outputs.toSorted((a, b) => `${receiverOf(a)}`.localeCompare(receiverOf(b))) });

/** A step's outputs, without the notes that are only for the system's own use. */
export const effectsOf = (outputs: readonly Output[]): Effect[] =>
  outputs.flatMap((output): Effect | [] => {
    if (output.type === 'CHILD' || output.type === 'INVALID') return [];
    return plainJson(output.type === 'SEND' ? { type: 'SEND', to: output.to, message: output.message } : output);
  });

/** An actor's latest step, and what the lifecycles that it steps itself did meanwhile. */
export const eventsOfStep = (step: Stepped, { outputs }: RunningActor): AnySystemEvent[] => [
  step,
  ...outputs.flatMap((output) => (output.type === 'CHILD' ? output.event : [])),
];

/** Data with all left out but its types, receivers, flags, field names and the lengths of its lists. */
export function shapeOf(data: unknown): string {
  return JSON.stringify(toCanonical(data), (name, value) => {
    if (typeof value === 'object' || typeof value === 'boolean') return value;
    return name === 'type' || name === 'to' || name === 'name' ? value : 0;
  });
}
