import { type AnyActor, type AnyActorLogic, createActor, isMachineSnapshot, type Snapshot } from 'xstate';
import type { Effect, Message } from '../records/effects.ts';
import type { ActorSnapshot, Stepped, SystemEvent } from '../records/system-events.ts';
import { fastest } from './tabulate.ts';

/** What a step puts out: effects, and from a ledger also what its children did and whether it knew the message. */
export type Output = Effect | { readonly type: 'CHILD'; readonly event: SystemEvent } | { readonly type: 'INVALID' };

export type Beginning = { readonly input: unknown } | { readonly saved: unknown };

/** One xstate actor, seen as a function from a message to its outputs. Every host and owner steps actors through this. */
export class RunningActor<View extends ActorSnapshot = ActorSnapshot> {
  readonly address: string;
  readonly kind: string;
  readonly #actor: AnyActor;
  /** What the latest step put out, or the start if there has been none. */
  outputs: Output[] = [];

  constructor(address: string, kind: string, logic: AnyActorLogic, beginning: Beginning) {
    this.address = address;
    this.kind = kind;
    const options = 'saved' in beginning ? { snapshot: beginning.saved as Snapshot<unknown> } : beginning;
    this.#actor = createActor(fastest(logic), options);
    this.#actor.on('*', (output) => this.outputs.push(output as Output));
    // `step` reads an error from the snapshot. Without a listener xstate would throw it again from a timer.
    this.#actor.subscribe({ error: () => {} });
    this.#actor.start();
    const started = this.#actor.getSnapshot();
    if (started.status === 'error') throw started.error;
  }

  get snapshot(): View {
    return this.#actor.getSnapshot();
  }

  /** Delivers a message, with the time as its `now` field. */
  step(from: string, message: Message, at: number): Stepped {
    const { address, kind } = this;
    // A leading spread with a new key after it is several times slower in V8.
    const event = { now: at, ...message };
    const previous = this.#actor.getSnapshot();
    this.outputs = [];
    this.#actor.send(event);
    const snapshot = this.#actor.getSnapshot();
    const step: Stepped = { type: 'stepped', at, from, address, kind, message, before: previous.value, snapshot };
    if (snapshot.status === 'error') return { ...step, error: snapshot.error };
    // `can` costs as much as a transition, so it is asked only when nothing seemed to happen.
    const invalid = isMachineSnapshot(snapshot)
      ? snapshot === previous && this.outputs.length === 0 && !snapshot.can(event)
      : this.outputs.some(({ type }) => type === 'INVALID');
    return invalid ? { ...step, invalid } : step;
  }

  save(): unknown {
    return this.#actor.getPersistedSnapshot();
  }

  stop(): void {
    this.#actor.stop();
  }
}
