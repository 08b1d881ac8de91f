import type { Envelope } from './bus.ts';
import type { Output } from './stepper.ts';
import type { Stepped } from './system-events.ts';
import type { ActorView, SystemView } from './view.ts';

/** Something that must be true of a system. Every host and the tests check the same ones. */
export interface Invariant {
  readonly name: string;
  /** What it promises, as one sentence. */
  readonly says: string;
  /** `settled`: once one more fault-free round of heartbeats would change nothing but response ids. */
  readonly holds: 'always' | 'settled';
  /** The kinds of actor that `check` looks at, and `requests`, `messages` or `messages:TYPE` if it looks at those. */
  readonly reads: readonly string[];
  /**
   * @internal For an always-invariant that holds of each node or attempt by itself: the one that this actor or message
   * bears on, or undefined for none. The explorer need not try each order of steps that have no subject in common.
   */
  subjectOf?(part: ActorView | Envelope): string | undefined;
  /** Yields a sentence for each breach. */
  check(view: SystemView): Iterable<string>;
}

/** With all that the actor put out in that step. A lifecycle that a service steps itself has the service's. */
export interface TakenStep extends Stepped {
  readonly outputs: readonly Output[];
}

/** Something that must be true of each step. The explorer checks it, once for each distinct step. */
export interface StepInvariant extends Pick<Invariant, 'name' | 'says'> {
  /** A sentence, if the step breaks it. */
  check(step: TakenStep): string | undefined;
}

export interface Breach {
  readonly invariant: string;
  readonly detail: string;
}

/** A system that is `settled` must keep the always-invariants too. */
export function findBreaches(view: SystemView, invariants: readonly Invariant[], when: Invariant['holds']): Breach[] {
  return invariants
    .filter(({ holds }) => holds === 'always' || when === 'settled')
    .flatMap((invariant) => [...invariant.check(view)].map((detail) => ({ invariant: invariant.name, detail })));
}
