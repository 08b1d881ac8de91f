import type { AnyMachineSnapshot, AnyStateMachine, ContextFrom, EventFromLogic, InputFrom, StateFrom } from 'xstate';
import { fromCanonical, toCanonical } from './canonical.ts';
import type { Message } from './effects.ts';
import { Outbox } from './outbox.ts';
import {
  type Observed,
  type ServiceActorLogic,
  type ServiceDefinition,
  ServiceSnapshot,
  type Shown,
  serviceLogic,
} from './service.ts';
import type { Stepper } from './stepper.ts';
import { type Step, tableOf } from './tabulate.ts';

/** A statechart whose large collections lie outside its context, and are changed in place. */
export interface ChartServiceDefinition<Chart extends AnyStateMachine, State>
  extends Pick<ServiceDefinition<never, State, never>, 'codec'> {
  readonly chart: Chart;
  create(input: InputFrom<Chart>): State;
  /** The chart's `provided` actions. Guards see only the context, so what an action returns is assigned to it. */
  readonly actions: Record<
    string,
    (
      state: State,
      step: { context: ContextFrom<Chart>; event: EventFromLogic<Chart> },
      out: Outbox,
      // biome-ignore lint/suspicious/noConfusingVoidType: most actions have nothing to assign
    ) => Partial<ContextFrom<Chart>> | void
  >;
  /** What the viewer shows beside the context. */
  details(state: State): object;
  /** Parts what format 1 saved, which had no chart. The `state` then goes through the codec. */
  migrate(saved: never): { value: string; context: ContextFrom<Chart>; state: unknown };
}

/** The chart's snapshot, which later steps leave as it is. The collections are reached through `serviceState`. */
class ChartSnapshot<State> extends ServiceSnapshot<State> {
  readonly value: string;
  readonly context: object;
  readonly #node: AnyMachineSnapshot;

  constructor({ node, context }: Pick<Step, 'node' | 'context'>, state: State, shown: Shown<State>) {
    super(node.status as 'active' | 'done', state, shown);
    this.value = node.value;
    this.context = context;
    this.#node = node;
  }

  matches(value: string): boolean {
    return this.#node.matches(value);
  }

  hasTag(tag: string): boolean {
    return this.#node.hasTag(tag);
  }

  can(event: Message): boolean {
    return { ...this.#node, context: this.context }.can(event);
  }

  getMeta(): object {
    return this.#node.getMeta();
  }

  toJSON(): unknown {
    return { ...this.#node, context: this.context }.toJSON();
  }
}

interface ServiceStep<State> extends Step {
  readonly state: State;
  readonly out: Outbox;
}

function stepperFor<Chart extends AnyStateMachine, State>(definition: ChartServiceDefinition<Chart, State>): Stepper {
  const { chart, actions, codec } = definition;
  const table = tableOf<ServiceStep<State>>(chart, (name) => {
    const action = actions[name];
    if (!action) throw new Error(`${chart.id} needs the action ${name}.`);
    return (step) => {
      const changes = action(step.state, step as never, step.out);
      if (changes) step.context = Object.assign({}, step.context, changes);
    };
  });
  return {
    start(input, outputs) {
      const state = definition.create(input as InputFrom<Chart>);
      return new ChartSnapshot(table.start(input, { outputs, state, out: new Outbox(0, outputs) }), state, definition);
    },
    step(snapshot, event, { now, outputs }) {
      const state = ServiceSnapshot.stateOf<State>(snapshot);
      const { value, context } = snapshot as ChartSnapshot<State>;
      const step = { node: table.nodeOf(value), context, event, outputs, state, out: new Outbox(now, outputs) };
      table.take(step);
      return step.node.value === value && step.context === context
        ? snapshot
        : new ChartSnapshot(step, state, definition);
    },
    save(snapshot) {
      const { status, value, context } = snapshot;
      const state = ServiceSnapshot.stateOf<State>(snapshot);
      return toCanonical({ status, value, context, state: codec ? codec.save(state) : state });
    },
    restore(saved) {
      const data = fromCanonical(saved) as { value?: string; context: object; state: never };
      const { value, context, state } = data.value === undefined ? definition.migrate(data.state) : data;
      const restored = codec ? codec.restore(state as never) : (state as State);
      return new ChartSnapshot({ node: table.nodeOf(value as string), context }, restored, definition);
    },
  };
}

export interface ChartServiceLogic<Chart extends AnyStateMachine, State>
  extends ServiceActorLogic<InputFrom<Chart>, EventFromLogic<Chart>, Pick<StateFrom<Chart>, keyof Observed<unknown>>> {
  /** What `alterService` builds a variant from. */
  readonly definition: ChartServiceDefinition<Chart, State>;
}

/** A service whose chart decides what each message does. Events have no `now`; its actions have `out.now`. */
export function chartService<Chart extends AnyStateMachine, State>(
  definition: ChartServiceDefinition<Chart, State>,
): ChartServiceLogic<Chart, State> {
  return serviceLogic(definition, stepperFor(definition));
}
