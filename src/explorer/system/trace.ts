import type { Message } from '../../runtime/effects.ts';
import type { Breach } from '../../runtime/invariant.ts';
import type { Counterexample } from '../result.ts';
import type { Choice } from '../runs.ts';
import type { SystemSpec } from './scenario.ts';

/** One choice that the explorer made. It is plain JSON. */
export interface TraceStep {
  /**
   * - `deliver`, `drop`: the oldest message from `from` to `to` arrives, or is lost.
   * - `duplicate`: it arrives, and a copy stays in its place.
   * - `send`: a client's next message arrives.
   * - `answer`: a port's answer arrives. `from` is `host/PORT/NAME`.
   * - `fire`: a timer goes off. Its message is then under way, and a later step delivers it.
   */
  readonly action: 'deliver' | 'drop' | 'duplicate' | 'send' | 'answer' | 'fire';
  readonly from: string;
  readonly to: string;
  readonly message: Message;
}

/** The steps that follow a scenario's setup. */
export type Trace = readonly TraceStep[];

export interface Violation extends Counterexample<TraceStep> {
  /** What the invariant promises. */
  readonly says: string;
}

/** What every scenario promises, beside its own invariants. */
const BUILT_IN_INVARIANTS = {
  'no-invalid-events': 'Every message that an actor gets is handled, or ignored by name.',
  'no-crashes': 'No step throws.',
  'work-can-finish': 'From every state, the system can come to rest without a further fault.',
} as const;

export const builtInBreach = (invariant: keyof typeof BUILT_IN_INVARIANTS, detail: string): Breach => ({
  invariant,
  detail,
});

export function violationOf(scenario: SystemSpec, found: Counterexample<TraceStep> | null): Violation | null {
  if (!found) return null;
  const { invariant, detail, trace } = found;
  const { invariants = [], stepInvariants = [] } = scenario;
  const own = [...invariants, ...stepInvariants].find(({ name }) => name === invariant);
  const says = own?.says ?? BUILT_IN_INVARIANTS[invariant as keyof typeof BUILT_IN_INVARIANTS] ?? '';
  return { invariant, says, detail, trace };
}

/** A step without its message's fields, which is enough to find the same choice in a slightly different run. */
export const choiceOf = ({ action, from, to, message }: TraceStep): string =>
  `${action} ${message.type} ${from} > ${to}`;

export const choicesIn = (steps: readonly (TraceStep | string)[]): Choice<TraceStep>[] =>
  steps.map((step) => (typeof step === 'string' ? { name: step } : { name: choiceOf(step), step }));
