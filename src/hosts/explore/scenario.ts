import type { SystemBudgets, SystemSpec } from '../../explorer/system/scenario.ts';
import type { TraceStep } from '../../explorer/system/trace.ts';
import type { Launch } from '../../records/launch.ts';

/** Response ids must wrap, or every heartbeat would lead to a new state. Three tells a repeat from a stray. */
export const RESPONSE_ID_MODULUS = 3;

export const HEARTBEAT_TIMERS: readonly string[] = ['HEARTBEAT_DUE', 'ALLOCATE_DUE', 'LAUNCH_DUE'];

export interface Budgets extends SystemBudgets {
  readonly failedDownloads?: number;
  readonly failedProcesses?: number;
  /** Of a state store that is `durable`. */
  readonly failedWrites?: number;
}

/** A system, the work that it is given, and what may go wrong. It says nothing about order. */
export interface Scenario extends SystemSpec {
  readonly budgets?: Budgets;
  /** The size in bytes of each URL's download. Default 1. */
  readonly fileSizes?: Readonly<Record<string, number>>;
  /** A run, as `follow` takes it, that is made before the search. If it breaks an invariant, that is the result. */
  readonly tryFirst?: readonly (string | TraceStep)[];
  /** Picks the processes that never exit by themselves. */
  readonly runsUntilKilled?: (launch: Launch) => boolean;
}
