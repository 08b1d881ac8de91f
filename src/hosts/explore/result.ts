import type { Violation } from './trace.ts';

export interface SearchProgress {
  readonly states: number;
  /** The length of the traces being tried. */
  readonly depth: number;
  /** From 0 to 1: how much of the walks, or of the limit on states, is used. */
  readonly fraction: number;
}

export interface ExploreOptions {
  /** Stops the search after this many states. Default 20 million, which take about 3 GB. */
  readonly maxStates?: number;
  readonly maxSeconds?: number;
  /** Takes this many random walks, in place of the exhaustive search. */
  readonly walks?: number;
  /** The same seed gives the same walks. Default 1. */
  readonly seed?: number;
  readonly onProgress?: (progress: SearchProgress) => void;
}

/** `steps`: one walk was too long. */
export type Limit = 'states' | 'time' | 'memory' | 'steps';

/** What a search or a series of walks came to. */
export interface Findings {
  /** Distinct states for a search; steps taken for walks. */
  readonly states: number;
  /** The length of the longest trace tried. */
  readonly depth: number;
  /** True only if every state was visited. A search ends at its first violation, and walks are never complete. */
  readonly complete: boolean;
  readonly violation: Violation | null;
  readonly stoppedBy: Limit | null;
  /** The scenario's `canHappen` that did not. */
  readonly neverHappened: readonly string[];
  /** The message types of timers that were set, and that the scenario never lets fire. */
  readonly silentTimers: readonly string[];
}

/**
 * - `proved`: every state was visited, every invariant held, and all that can happen did.
 * - `violated`: see `violation`.
 * - `stopped`: a limit ended the search, which therefore shows nothing.
 * - `vacuous`: nothing broke, but something that the scenario says can happen never did.
 * - `sampled`: the walks found nothing.
 */
export type Verdict = 'proved' | 'violated' | 'stopped' | 'vacuous' | 'sampled';

export interface ExploreResult extends Findings {
  readonly scenario: string;
  readonly verdict: Verdict;
}

export const DEFAULT_MAX_STATES = 20_000_000;
export const MOST_STATES = 40_000_000;
/** The heap that actor states and messages may take. Node's own limit is 2 GB or more. */
export const MOST_HEAP_BYTES = 2 ** 30;

export const deadlineOf = ({ maxSeconds = Number.POSITIVE_INFINITY }: ExploreOptions): number =>
  performance.now() + maxSeconds * 1000;
