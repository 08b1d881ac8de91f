import type { AnyActorLogic, AnyActorScope, EventFromLogic, EventObject, SnapshotFrom } from 'xstate';
import type { Effect } from './effects.ts';
import type { ActorSnapshot, AnySystemEvent } from './system-events.ts';

/** What a step puts out: effects, and from a service also what its children did and whether it knew the message. */
export type Output = Effect | { readonly type: 'CHILD'; readonly event: AnySystemEvent } | { readonly type: 'INVALID' };

/**
 * Whose child an actor of ours is. Under a parent it shares that actor's system, which halves its size, and it must
 * be stopped. With `no-actor` it is stepped with no xstate actor around it, and so are its own children.
 */
export type Parent = AnyActorScope | 'no-actor' | undefined;

/** What a step is given besides the snapshot and the message. */
export interface StepScope {
  readonly now: number;
  /** What the step puts out is added here. */
  readonly outputs: Output[];
  /** If not, the step need not describe what its children did. */
  readonly observed: boolean;
  /** For the children that it creates. */
  readonly self?: Parent;
}

/** A table or a service as plain functions. */
export interface Stepper<View extends ActorSnapshot = ActorSnapshot> {
  start(input: unknown, outputs: Output[]): View;
  step(snapshot: View, message: EventObject, scope: StepScope): View;
  save(snapshot: View): unknown;
  restore(saved: unknown): View;
}

/** By identity, so that a user's copy or variant of our logic runs as xstate would run it. */
const steppers = new WeakMap<AnyActorLogic, () => Stepper>();

/** Marks logic as our own. Its stepper is made on first use. */
export function withStepper<Logic extends AnyActorLogic>(logic: Logic, make: () => Stepper): Logic {
  let stepper: Stepper | undefined;
  steppers.set(logic, () => (stepper ??= make()));
  return logic;
}

export const stepperOf = (logic: AnyActorLogic): Stepper | undefined => steppers.get(logic)?.();

/** Our own logic, which also tells `observe` of each step as it is taken. Unlike `events$`, it makes no event. */
export function observedBy<Logic extends AnyActorLogic>(
  logic: Logic,
  observe: (snapshot: SnapshotFrom<Logic>, message: EventFromLogic<Logic>, before: SnapshotFrom<Logic>) => void,
): Logic {
  const stepper = stepperOf(logic) as Stepper<SnapshotFrom<Logic> & ActorSnapshot>;
  const step: typeof stepper.step = (before, message, scope) => {
    const snapshot = stepper.step(before, message, scope);
    observe(snapshot, message as EventFromLogic<Logic>, before);
    return snapshot;
  };
  return withStepper(Object.create(logic), () => ({ ...stepper, step }));
}
