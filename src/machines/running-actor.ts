import {
  type AnyActor,
  type AnyActorLogic,
  type AnyActorRef,
  type AnyActorScope,
  createActor,
  fromTransition,
  isMachineSnapshot,
  type Snapshot,
} from 'xstate';
import type { Effect, Message } from '../records/effects.ts';
import type { ActorSnapshot, Stepped, SystemEvent } from '../records/system-events.ts';
import { fastest } from './tabulate.ts';

/** What a step puts out: effects, and from a ledger also what its children did and whether it knew the message. */
export type Output = Effect | { readonly type: 'CHILD'; readonly event: SystemEvent } | { readonly type: 'INVALID' };

export type Beginning = { readonly input: unknown } | { readonly saved: unknown };

const NOTHING: readonly Output[] = [];
const DEAF = fromTransition((nothing) => nothing, null);
const STOP = { type: 'xstate.stop' };

/** Where the actor that is running just now emits to. */
let emitted: Output[] = [];
const collect = (output: Output): void => void emitted.push(output);
const collecting = (scope: AnyActorScope): AnyActorScope => Object.assign(scope, { emit: collect });

const prepared = new WeakMap<AnyActorLogic, AnyActorLogic>();

/** The logic at its fastest, and emitting straight to `emitted`: xstate copies its listeners for each event. */
function prepare(given: AnyActorLogic): AnyActorLogic {
  let logic = prepared.get(given);
  if (logic) return logic;
  const inner = fastest(given);
  logic = {
    getInitialSnapshot: (scope, input) => inner.getInitialSnapshot(collecting(scope), input),
    restoreSnapshot(saved, scope) {
      collecting(scope);
      return inner.restoreSnapshot?.(saved, scope) ?? saved;
    },
    start: inner.start?.bind(inner),
    transition: inner.transition.bind(inner),
    getPersistedSnapshot: inner.getPersistedSnapshot.bind(inner),
  };
  prepared.set(given, logic);
  return logic;
}

/** A parent holds on to each child that was never stopped, so it is replaced after this many. */
const SIBLINGS = 1024;
let family: { readonly parent: AnyActorRef; size: number } | undefined;

/**
 * An actor without a parent gets a whole actor system to itself, which doubles its size, and its errors are thrown
 * again from a timer. These parents spare us both, and do nothing else.
 */
function nextParent(): AnyActorRef {
  if (!family || family.size === SIBLINGS) family = { parent: createActor(DEAF).start(), size: 0 };
  family.size++;
  return family.parent;
}

/** One xstate actor, seen as a function from a message to its outputs. Every host and owner steps actors through this. */
export class RunningActor<View extends ActorSnapshot = ActorSnapshot> {
  readonly address: string;
  readonly kind: string;
  readonly #actor: AnyActor;
  snapshot: View;
  /** What the latest step put out, or the start if there has been none, until it is taken. */
  outputs = NOTHING;

  constructor(address: string, kind: string, logic: AnyActorLogic, beginning: Beginning) {
    this.address = address;
    this.kind = kind;
    const parent = nextParent();
    const options =
      'saved' in beginning
        ? { parent, snapshot: beginning.saved as Snapshot<unknown> }
        : { parent, input: beginning.input };
    const outer = emitted;
    emitted = [];
    this.#actor = createActor(prepare(logic), options).start();
    if (emitted.length > 0) this.outputs = emitted;
    emitted = outer;
    const started = this.#actor.getSnapshot();
    if (started.status === 'error') throw started.error;
    this.snapshot = started;
  }

  /** Delivers a message, with the time as its `now` field. */
  step(from: string, message: Message, at: number): Stepped {
    const { address, kind, snapshot: previous } = this;
    // A leading spread with a new key after it is several times slower in V8.
    const event = { now: at, ...message };
    const outputs = this.#send(event);
    const snapshot: ActorSnapshot & { error?: unknown } = this.snapshot;
    this.outputs = snapshot.status === 'error' ? NOTHING : outputs;
    const step: Stepped = { type: 'stepped', at, from, address, kind, message, before: previous.value, snapshot };
    if (snapshot.status === 'error') return { ...step, error: snapshot.error };
    // `can` costs as much as a transition, so it is asked only when nothing seemed to happen.
    const invalid =
      outputs.length > 0
        ? outputs.some(({ type }) => type === 'INVALID')
        : snapshot === previous && isMachineSnapshot(snapshot) && !snapshot.can(event);
    return invalid ? { ...step, invalid } : step;
  }

  /** Hands the outputs over, so that an actor at rest does not keep them alive. */
  takeOutputs(): readonly Output[] {
    const { outputs } = this;
    this.outputs = NOTHING;
    return outputs;
  }

  save(): unknown {
    return this.#actor.getPersistedSnapshot();
  }

  /** xstate's `stop` is for actors without a parent. */
  stop(): void {
    if (this.snapshot.status === 'active') this.#send(STOP);
  }

  #send(event: Message): readonly Output[] {
    const outer = emitted;
    const outputs: Output[] = [];
    emitted = outputs;
    this.#actor.send(event);
    emitted = outer;
    this.snapshot = this.#actor.getSnapshot();
    return outputs;
  }
}
