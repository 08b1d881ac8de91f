import type { Run } from './run.ts';

/** Where the reader is in one run, and how a view moves them. */
export interface Place {
  readonly run: Run;
  readonly cursor: number;
  /** The address of the actor in the side panel. */
  readonly chosen: string | undefined;
  goTo(step: number): void;
  choose(address: string | undefined): void;
}
