// The scheduler's two timers. Each is set only while it has something to do.
import { cancel, timer } from '../records/effects.ts';
import type { SchedulingMessage } from '../records/scheduler-messages.ts';
import { isContender } from './books.ts';
import { inOrder, revoke } from './claims.ts';
import type { SchedulerState, Step } from './state.ts';

export const EXPIRY_TIMER = 'expiry';
export const PREEMPTION_TIMER = 'preemption';

function needsPreemption({ config, warned, root }: SchedulerState): boolean {
  return config.preemption.enabled && (warned.size > 0 || [...root.accounts.values()].some(isContender));
}

/** Says whether a timer that is wanted has yet to be set, and cancels one that is not wanted. */
function isDueToBeSet({ state: { timersSet }, out }: Step, name: string, wanted: boolean): boolean {
  if (wanted === timersSet.has(name)) return false;
  if (wanted) timersSet.add(name);
  else {
    timersSet.delete(name);
    out.emit(cancel(name));
  }
  return wanted;
}

export function updateTimers(step: Step): void {
  const { state, out } = step;
  if (isDueToBeSet(step, EXPIRY_TIMER, state.unlaunched.size > 0)) {
    let deadline = Number.POSITIVE_INFINITY;
    for (const claim of state.unlaunched) deadline = Math.min(deadline, claim.deadline ?? deadline);
    out.emit(timer<SchedulingMessage>(EXPIRY_TIMER, Math.max(0, deadline - out.now), { type: 'EXPIRY_DUE', deadline }));
  }
  if (isDueToBeSet(step, PREEMPTION_TIMER, needsPreemption(state))) {
    out.emit(
      timer<SchedulingMessage>(PREEMPTION_TIMER, state.config.preemption.intervalMs, { type: 'PREEMPTION_DUE' }),
    );
  }
}

/** The timer's firing shows that its deadline has passed, even where the clock stands still. */
export function expireContainers(step: Step, deadline: number): void {
  const { state, out } = step;
  const now = Math.max(deadline, out.now);
  const diagnostics = `Container expired since it was unused for ${state.config.containerExpiryMs / 1000} s`;
  const due = [...state.unlaunched].filter((claim) => (claim.deadline ?? now) <= now);
  for (const claim of inOrder(due)) revoke(step, claim, 'EXPIRE', diagnostics);
}

/** A timer's message may have been queued before the timer was replaced, so whichever is set now is closed. */
export function timerFired({ state, out }: Step, name: string): void {
  if (state.timersSet.delete(name)) out.emit(cancel(name));
}
