import {
  type AnyActor,
  type AnyActorLogic,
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

/** Where the actor that is running just now emits to. xstate's own `emit` copies a list of listeners for each event. */
let emitted: Output[] = [];
const collect = (output: Output): void => void emitted.push(output);

/** How the actor that is being created begins. An option would do, but each makes `createActor` twice as slow. */
let nextBeginning: Beginning;

/** xstate builds an actor system around each actor, which doubles its size. No actor here uses its own. */
const { system } = createActor(fromTransition((nothing) => nothing, null));

/** `step` reads an error from the snapshot. Without a listener xstate would throw it again from a timer. */
const KEEP_ERRORS = { error() {} };

const prepared = new WeakMap<AnyActorLogic, AnyActorLogic>();

/** The logic at its fastest, and joined to the three above. */
function prepare(given: AnyActorLogic): AnyActorLogic {
  const known = prepared.get(given);
  if (known) return known;
  const inner = fastest(given);
  const logic: AnyActorLogic = {
    getInitialSnapshot(scope) {
      const beginning = nextBeginning;
      scope.emit = collect;
      scope.system = system;
      if ('input' in beginning) return inner.getInitialSnapshot(scope, beginning.input);
      return inner.restoreSnapshot?.(beginning.saved as Snapshot<unknown>, scope) ?? beginning.saved;
    },
    start: inner.start?.bind(inner),
    transition: inner.transition.bind(inner),
    getPersistedSnapshot: inner.getPersistedSnapshot.bind(inner),
  };
  prepared.set(given, logic);
  return logic;
}

function startActor(logic: AnyActorLogic, beginning: Beginning): AnyActor {
  nextBeginning = beginning;
  const actor = createActor(prepare(logic));
  actor.subscribe(KEEP_ERRORS);
  actor.start();
  // Only now, or the shared system would hold on to every actor that is dropped without being stopped.
  actor.system = system;
  return actor;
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
    const outer = emitted;
    emitted = [];
    this.#actor = startActor(logic, beginning);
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

  stop(): void {
    this.#actor.stop();
    this.snapshot = this.#actor.getSnapshot();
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
