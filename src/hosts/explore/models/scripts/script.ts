// A script is the world around one actor: the inputs to start it with, and the events that it may meet next.
// It says nothing of what the actor does. That comes from running the actor that ships.
import type { AnyActorLogic, EventFromLogic, InputFrom } from 'xstate';
import { DEFAULT_RACK } from '../../../../records/ask.ts';
import type { Container } from '../../../../records/container.ts';
import { applicationId, attemptId, containerId } from '../../../../records/ids.ts';
import type { Message } from '../../../../runtime/effects.ts';
import type { ActorSnapshot, Kind, Kinds, SnapshotOf } from '../../../../runtime/system-events.ts';

export interface Situation<Context, Event extends Message> {
  readonly context: Context;
  readonly snapshot: ActorSnapshot;
  /** The events that the actor has had. Their order and number are forgotten. Empty unless the script `remembers`. */
  readonly heard: readonly Event[];
  /** The messages that it has sent, likewise. */
  readonly said: readonly Message[];
}

export interface Script<Input = unknown, Context = never, Event extends Message = Message> {
  readonly logic: AnyActorLogic;
  readonly description: string;
  readonly inputs: readonly Input[];
  readonly remembers?: boolean;
  /** The most ordinary come first. `false` is passed over, and so is an event that is invalid in the actor's state. */
  events(situation: Situation<Context, Event>): readonly (Event | false)[];
  /** What tests compare. Default: the name of the statechart's state. */
  stateOf?(snapshot: ActorSnapshot): unknown;
  /** What any implementation must remember, as plain JSON with the same fields in every state. */
  observed?(context: Context, snapshot: ActorSnapshot): Readonly<Record<string, unknown>>;
  /** The model is small enough to test each event in each of its states, and every field after it. */
  readonly isSmall?: boolean;
}

export type ScriptFor<Of extends Kind> = Script<
  InputFrom<Kinds[Of]>,
  SnapshotOf<Of>['context'],
  EventFromLogic<Kinds[Of]>
>;

/** Whether any message is of this type, and has these fields. */
export const has = (messages: readonly Message[], type: string, fields: object = {}): boolean =>
  messages.some((message) =>
    Object.entries({ type, ...fields }).every(([name, value]) => Reflect.get(message, name) === value),
  );

export const NODE = 'node1';
export const USER = 'alice';
export const APPLICATION = applicationId(0, 1);
export const ATTEMPT = attemptId(APPLICATION, 1);
export const FIRST_CONTAINER = containerId(ATTEMPT, 1);
export const SECOND_CONTAINER = containerId(ATTEMPT, 2);
export const NODE_INFO = { id: NODE, host: NODE, rack: DEFAULT_RACK, capacity: { memory: 8192, vcores: 8 } };
export const LARGER_NODE = { ...NODE_INFO, capacity: { memory: 16_384, vcores: 8 } };
export const COMPLETION = { id: FIRST_CONTAINER, exitStatus: 0, diagnostics: '' };
export const OUTCOME = { finalStatus: 'SUCCEEDED', diagnostics: 'All tasks are done.' } as const;
export const COMMAND = { kind: 'exec', argv: ['task'] } as const;

export const GRANT: Container = {
  id: FIRST_CONTAINER,
  nodeId: NODE,
  host: NODE,
  resource: { memory: 1024, vcores: 1 },
  priority: 0,
  allocationRequestId: 0,
};

export const RESIZED = { id: FIRST_CONTAINER, resource: { memory: 2048, vcores: 1 }, version: 1 };

export const TERMS = { queue: 'default', bounds: { minimum: GRANT.resource, maximum: GRANT.resource }, inherited: [] };
export const ALLOCATION = {
  granted: [GRANT],
  headroom: GRANT.resource,
  clusterNodes: 1,
  applicationPriority: 0,
  preempting: [],
};
