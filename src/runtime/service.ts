import type { ActorLogic, AnyActorScope, AnyMachineSnapshot, Snapshot } from 'xstate';
import { fromCanonical, toCanonical } from './canonical.ts';
import type { Message } from './effects.ts';
import { Outbox } from './outbox.ts';
import type { RunningActor } from './running-actor.ts';
import { type Output, type Stepper, withStepper } from './stepper.ts';
import type { ActorSnapshot } from './system-events.ts';

export type Handlers<State, Accepted extends Message> = {
  [Type in Accepted['type']]: (state: State, message: Extract<Accepted, { type: Type }>, out: Outbox) => void;
};

/** An actor whose state is too large to copy, and so is changed in place. */
export interface ServiceDefinition<Input, State, Accepted extends Message, Summary = unknown> {
  create(input: Input, out: Outbox): State;
  on: Handlers<State, Accepted>;
  /** Runs after every handler. */
  afterEach?(state: State, out: Outbox): void;
  /** Fresh data for observers, who never get the state itself. It is made at every step that a user watches, so keep it small. */
  summarize(state: State): Summary;
  /** What the viewer shows beside the context. It may cost as much as the service is large. */
  details?(state: State): object;
  /** The lifecycles that the service steps itself. */
  children?(state: State): Iterable<RunningActor>;
  /** Needed if the state is more than plain data, Maps and Sets. `save` gives data of that kind; `restore` gets a copy. */
  codec?: { save(state: State): unknown; restore(saved: never): State };
}

/** What a snapshot needs of its service's definition. */
export type Shown<State> = Pick<ServiceDefinition<never, State, never>, 'details' | 'children'>;

type Summarized<State> = Shown<State> & Pick<ServiceDefinition<never, State, never>, 'summarize' | 'on'>;

/** A service between two steps. */
export class ServiceSnapshot<State> {
  readonly status: 'active' | 'done';
  readonly output = undefined;
  readonly error = undefined;
  readonly #state: State;
  readonly #shown: Shown<State>;

  constructor(status: 'active' | 'done', state: State, shown: Shown<State>) {
    this.status = status;
    this.#state = state;
    this.#shown = shown;
  }

  static stateOf<State>(snapshot: ActorSnapshot): State {
    return (snapshot as ServiceSnapshot<State>).#state;
  }

  static childrenOf<State>(snapshot: ServiceSnapshot<State>): Iterable<RunningActor> {
    return snapshot.#shown.children?.(snapshot.#state) ?? [];
  }

  static detailsOf<State>(snapshot: ServiceSnapshot<State>): object | undefined {
    return snapshot.#shown.details?.(snapshot.#state);
  }
}

/**
 * Its `context` is a summary of a state that later steps change in place, so users are handed only copies from
 * `summarized`. A service without a chart has no states, tags or meta data, but it answers as a chart would.
 */
class SummarySnapshot<State> extends ServiceSnapshot<State> {
  readonly #definition: Summarized<State>;

  constructor(state: State, definition: Summarized<State>) {
    super('active', state, definition);
    this.#definition = definition;
  }

  get context(): unknown {
    return this.#definition.summarize(ServiceSnapshot.stateOf(this));
  }

  matches(): boolean {
    return false;
  }

  hasTag(): boolean {
    return false;
  }

  can({ type }: Message): boolean {
    return Object.hasOwn(this.#definition.on, type);
  }

  getMeta(): object {
    return {};
  }

  toJSON(): unknown {
    return { status: this.status, context: this.context };
  }

  static copyOf<State>(snapshot: SummarySnapshot<State>): SummarySnapshot<State> {
    const copy = new SummarySnapshot(ServiceSnapshot.stateOf<State>(snapshot), snapshot.#definition);
    return Object.defineProperty(copy, 'context', { value: copy.context, enumerable: true });
  }
}

export const isService = (snapshot: ActorSnapshot): boolean => snapshot instanceof ServiceSnapshot;

/** A snapshot that later steps leave as it is. A chart's is one already. */
export const summarized = (snapshot: ActorSnapshot): ActorSnapshot =>
  snapshot instanceof SummarySnapshot ? SummarySnapshot.copyOf(snapshot) : snapshot;

/** A service's own state, as it is now. It is for reports and invariants, which must not change it. */
export const serviceState = <State>(snapshot: ActorSnapshot): Readonly<State> => ServiceSnapshot.stateOf(snapshot);

/** All that a service shows of itself, as it is now. Any other actor shows its context. */
export const detailsOf = (snapshot: ActorSnapshot): unknown =>
  snapshot instanceof ServiceSnapshot
    ? { ...((snapshot as ActorSnapshot).context as object), ...ServiceSnapshot.detailsOf(snapshot) }
    : snapshot.context;

/** The lifecycles that an actor steps itself, if it is a service that has any. */
export const serviceChildren = (snapshot: ActorSnapshot): Iterable<RunningActor> =>
  snapshot instanceof ServiceSnapshot ? ServiceSnapshot.childrenOf(snapshot) : [];

/** What a user is handed of a service without a chart: no state, and its summary as the context. */
export interface Observed<Summary> extends Pick<AnyMachineSnapshot, 'matches' | 'hasTag' | 'can' | 'getMeta'> {
  readonly value?: undefined;
  readonly context: Summary;
}

/** The logic of a service, whose snapshots show `View`. */
export type ServiceActorLogic<Input, Accepted extends Message, View> = ActorLogic<
  Snapshot<undefined> & View,
  Accepted,
  Input,
  AnyActorScope['system'],
  Output
>;

export interface ServiceLogic<Input, State, Accepted extends Message, Summary = unknown>
  extends ServiceActorLogic<Input, Accepted, Observed<Summary>> {
  /** What `alterService` builds a variant from. */
  readonly definition: ServiceDefinition<Input, State, Accepted>;
}

function stepperFor<Input, State, Accepted extends Message>(
  definition: ServiceDefinition<Input, State, Accepted>,
): Stepper {
  const { codec } = definition;
  const handlers = new Map(Object.entries(definition.on) as [string, Handlers<State, Message>[string]][]);
  return {
    start: (input, outputs) =>
      new SummarySnapshot(definition.create(input as Input, new Outbox(0, outputs)), definition),
    step(snapshot, message, { now, outputs, observed, self }) {
      const state = ServiceSnapshot.stateOf<State>(snapshot);
      const out = new Outbox(now, outputs, observed, self);
      const handler = handlers.get(message.type);
      if (handler) {
        handler(state, message, out);
        definition.afterEach?.(state, out);
      } else out.invalid();
      return snapshot;
    },
    save(snapshot) {
      const state = ServiceSnapshot.stateOf<State>(snapshot);
      return { status: snapshot.status, state: toCanonical(codec ? codec.save(state) : state) };
    },
    restore(saved) {
      const data = fromCanonical((saved as { state: unknown }).state);
      return new SummarySnapshot(codec ? codec.restore(data as never) : (data as State), definition);
    },
  };
}

/** A `System` steps the service directly. The rest of the logic is for those who give it to xstate themselves. */
export function serviceLogic<Input, Accepted extends Message, View, Definition>(
  definition: Definition,
  stepper: Stepper,
) {
  const run = (scope: AnyActorScope, work: (outputs: Output[]) => ActorSnapshot) => {
    const outputs: Output[] = [];
    const snapshot = summarized(work(outputs));
    // Listeners are called once the actor has started, and has this snapshot.
    scope.defer(() => {
      for (const output of outputs) scope.emit(output);
    });
    return snapshot as Snapshot<undefined> & View;
  };
  const logic: ServiceActorLogic<Input, Accepted, View> & { readonly definition: Definition } = {
    definition,
    getInitialSnapshot: (scope, input) => run(scope, (outputs) => stepper.start(input, outputs)),
    transition(snapshot, message, scope) {
      if (message.type === 'xstate.stop') return snapshot;
      const { now = 0 } = message as { now?: number };
      return run(scope, (outputs) => stepper.step(snapshot, message, { now, outputs, observed: true }));
    },
    getPersistedSnapshot: (snapshot) => stepper.save(snapshot) as Snapshot<unknown>,
    restoreSnapshot: (saved) => summarized(stepper.restore(saved)) as Snapshot<undefined> & View,
  };
  return withStepper(logic, () => stepper);
}

export const service = <Input, State, Accepted extends Message, Summary = unknown>(
  definition: ServiceDefinition<Input, State, Accepted, Summary>,
): ServiceLogic<Input, State, Accepted, Summary> => serviceLogic(definition, stepperFor(definition));
