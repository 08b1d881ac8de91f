import { type Effect, send } from '../runtime/effects.ts';
import { rm } from './addresses.ts';
import type { StoreWrite } from './state-store.ts';
import type { SaveNotice } from './stored-applications.ts';

/** Writes to the state store. Without an epoch there is no store, and nothing to do. */
export const save = (epoch: number | undefined, writes: readonly StoreWrite[], notice?: SaveNotice): Effect[] =>
  epoch === undefined ? [] : [send(rm.store, { type: 'WRITE_STATE', epoch, writes, notice })];
