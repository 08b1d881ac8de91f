// The state store's port, and what the ResourceManager keeps there. It is all plain JSON.

/** A key and its new value. Null removes the key. */
export type StoreWrite = readonly [key: string, value: unknown];

/** Holds the epoch of the ResourceManager that started last. The next must have a higher one. */
export const EPOCH_KEY = 'epoch';

/** Makes these writes durable, in order, and all or none of them. Only one such request is open at a time. */
export interface StoreRequest {
  readonly port: 'store';
  readonly writes: readonly StoreWrite[];
}

export type StoreAnswer =
  { readonly type: 'STORE_WRITTEN' } | { readonly type: 'STORE_FAILED'; readonly diagnostics: string };

declare module '../runtime/effects.ts' {
  interface RequestByPort {
    readonly store: StoreRequest;
  }
}
