import type { SchedulingMessage } from '../../records/scheduler-messages.ts';
import { cancel, timer } from '../../runtime/effects.ts';
import { inOrder, notify, preempt, revoke, stateOf } from './containers.ts';
import type { SchedulerContainer } from './model.ts';
import { rollBack } from './resizing.ts';
import type { Step } from './state.ts';

const EXPIRY_TIMER = 'expiry';
const PREEMPTION_TIMER = 'preemption';
const RECOVERY_TIMER = 'recovery';

/** Says whether a timer that is wanted has yet to be set, and cancels one that is not wanted. */
function isDueToBeSet(step: Step, name: string, wanted: boolean): boolean {
  const { timersSet } = step.state;
  if (wanted === timersSet.has(name)) return false;
  if (wanted) timersSet.add(name);
  else closeTimer(step, name);
  return wanted;
}

/** `deadline` is that of the first container to expire, and matters only if the timer is not set. */
function updateExpiryTimer(step: Step, deadline: number): void {
  const { state, out } = step;
  if (!isDueToBeSet(step, EXPIRY_TIMER, state.unlaunched > 0)) return;
  out.emit(timer<SchedulingMessage>(EXPIRY_TIMER, Math.max(0, deadline - out.now), { type: 'EXPIRY_DUE', deadline }));
}

export function updateTimers(step: Step): void {
  const { state, out } = step;
  // If the timer is not set, nothing was unlaunched before this step.
  updateExpiryTimer(step, out.now + state.config.containerExpiryMs);
  const { recovery } = state;
  if (isDueToBeSet(step, RECOVERY_TIMER, recovery?.isOver === false) && recovery) {
    out.emit(timer<SchedulingMessage>(RECOVERY_TIMER, recovery.waitMs, { type: 'RECOVERY_DUE' }));
  }
  const { enabled, intervalMs } = state.config.preemption;
  if (isDueToBeSet(step, PREEMPTION_TIMER, enabled && (state.warned.size > 0 || state.scheduler.hasDemand(state)))) {
    out.emit(timer<SchedulingMessage>(PREEMPTION_TIMER, intervalMs, { type: 'PREEMPTION_DUE' }));
  }
}

/** The timer's firing shows that its deadline has passed, even where the clock stands still. */
export function expireContainers(step: Step, deadline: number): void {
  const { state, out } = step;
  closeTimer(step, EXPIRY_TIMER);
  const now = Math.max(deadline, out.now);
  const diagnostics = `Container expired since it was unused for ${state.config.containerExpiryMs / 1000} s`;
  const due: SchedulerContainer[] = [];
  let next = Number.POSITIVE_INFINITY;
  for (const container of state.containers.values()) {
    if (container.deadline === undefined) continue;
    if (container.deadline <= now) due.push(container);
    else next = Math.min(next, container.deadline);
  }
  for (const container of inOrder(due)) {
    if (stateOf(container) === 'RUNNING') rollBack(step, container);
    else revoke(step, container, 'EXPIRE', diagnostics);
  }
  updateExpiryTimer(step, next);
}

/** Call it on a firing too: the message may have been queued before the timer was replaced by the one now set. */
function closeTimer({ state, out }: Step, name: string): void {
  if (state.timersSet.delete(name)) out.emit(cancel(name));
}

/** Warns new victims and kills old ones. A warning ages by rounds, so it also runs out where the clock stands still. */
export function preemptionRound(step: Step): void {
  const { state } = step;
  const { enabled, observeOnly, intervalMs, waitBeforeKillMs } = state.config.preemption;
  closeTimer(step, PREEMPTION_TIMER);
  if (!enabled) return;
  for (const { warning } of state.warned) if (warning) warning.rounds++;
  const ageOf = ({ warning }: SchedulerContainer): number => (warning?.rounds ?? 0) * intervalMs;
  for (const container of observeOnly ? [] : inOrder(state.scheduler.chooseVictims(state))) {
    if (!state.containers.has(container.id)) continue;
    if (container.reservedFor || (container.warning && ageOf(container) >= waitBeforeKillMs)) preempt(step, container);
    else if (!container.warning) {
      container.warning = { rounds: 0, told: false };
      state.warned.add(container);
      if (container.app.attempt) notify(step, container.app.attempt);
    }
  }
  for (const container of state.warned) {
    if (ageOf(container) <= 2 * waitBeforeKillMs) continue;
    container.warning = undefined;
    state.warned.delete(container);
  }
}
