import type { ActorSnapshot } from '../../records/system-events.ts';
import type { Envelope } from './bus.ts';
import type { OpenRequest } from './port-requests.ts';

export interface ActorView {
  readonly address: string;
  readonly kind: string;
  readonly snapshot: ActorSnapshot;
}

/** A system's state between two steps, as reports and invariants read it. */
export interface SystemView {
  snapshot(address: string): ActorSnapshot | undefined;
  /** Of one kind, or all. Lifecycles that a ledger steps itself are found through `ledgerChildren`. */
  actors(kind?: string): readonly ActorView[];
  /** Those not yet delivered. */
  messages(): readonly Envelope[];
  requests(): readonly OpenRequest[];
}
