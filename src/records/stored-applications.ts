// What the ResourceManager stores of an application, and under which keys. Each key has one writer.

import type { MasterEndpoint, Outcome, Submission } from './application.ts';
import type { Container } from './container.ts';
import type { ApplicationId, AttemptId } from './ids.ts';
import type { StoreWrite } from './state-store.ts';

/** The state that an application or an attempt is in once its end is stored. */
export type Ending = 'FINISHING' | 'FINISHED' | 'FAILED' | 'KILLED';

export interface StoredSubmission {
  readonly submission: Submission;
  readonly startedAt: number;
}

export interface StoredAppState {
  /** Where the scheduler put it. */
  readonly queue: string;
  readonly priority: number;
  readonly end?: Outcome & { readonly state: Exclude<Ending, 'FINISHING'>; readonly at: number };
}

export interface StoredAttempt {
  readonly id: AttemptId;
  /** The epoch in which it started. */
  readonly epoch: number;
  readonly masterContainer?: Container;
  readonly endpoint?: MasterEndpoint;
  /** `counts` is whether a failure counts towards `maxAttempts`. */
  readonly end?: NonNullable<StoredAppState['end']> & { readonly counts: boolean };
}

/** All that was stored of an application after its submission. */
export interface StoredApp {
  readonly state?: StoredAppState;
  /** Oldest first. Each but the last has ended. */
  readonly attempts: readonly StoredAttempt[];
}

/** An application that has left the ResourceManager has only a `completed` key. */
export const storeKey = {
  submission: (id: ApplicationId) => `submission/${id}`,
  state: (id: ApplicationId) => `state/${id}`,
  expiry: (id: ApplicationId) => `expiry/${id}`,
  attempt: (id: AttemptId) => `attempt/${id}`,
  completed: (id: ApplicationId) => `completed/${id}`,
};

/** Who is told, and what, once a write is durable. */
export interface SaveNotice {
  readonly to: string;
  readonly type: 'APP_NEW_SAVED' | 'APP_UPDATE_SAVED' | 'ATTEMPT_NEW_SAVED' | 'ATTEMPT_UPDATE_SAVED' | 'FLUSHED';
}

export interface WriteState {
  readonly type: 'WRITE_STATE';
  /** The writer's. Once a later ResourceManager has loaded the store, the write is lost. */
  readonly epoch: number;
  readonly writes: readonly StoreWrite[];
  readonly notice?: SaveNotice;
}

/** What the store tells the app manager. */
export type StoreNews =
  | { type: 'STATE_LOADED'; epoch: number; entries: readonly StoreWrite[] }
  /** Only a submission can have a `failure`. Any other write is tried until it succeeds. */
  | { type: 'STATE_WRITTEN'; epoch: number; notice: SaveNotice; failure?: string };
