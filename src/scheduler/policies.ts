import { unreserve } from './claims.ts';
import type { AskTable, Claim, SchedulerState, Step } from './state.ts';

/** The decisions that can be replaced from outside. Others are actions of the rm-container machine. */
export interface SchedulerPolicies {
  /** Runs in the step in which an ask's count falls below the number of its reservations (YARN-9432). */
  dropExcessReservations(step: Step, table: AskTable): void;
  /** Whether a pass over many nodes tries this reservation again. A single-node heartbeat always tries its own. */
  revisitsReservation(state: SchedulerState, reservation: Claim): boolean;
}

export const DEFAULT_POLICIES: SchedulerPolicies = {
  dropExcessReservations(step, { reservations, count }) {
    for (const newest of reservations.slice(count).reverse()) unreserve(step, newest);
  },
  revisitsReservation: () => true,
};
