/** What an HTTP response said about how long it holds, and how to ask whether it still does. */
export interface Freshness {
  /** For a local source, its fingerprint. */
  readonly etag?: string;
  readonly lastModified?: string;
  readonly cacheControl?: string;
  /** When the source last sent or confirmed the content. */
  readonly checkedAt: number;
  /** How long after that it may be used without asking. */
  readonly lifetimeMs: number;
}

export function isFresh(freshness: Freshness | undefined, maxAgeMs?: number): boolean {
  if (!freshness) return false;
  const age = Date.now() - freshness.checkedAt;
  return age >= 0 && age < (maxAgeMs ?? freshness.lifetimeMs);
}
