import type { Claim } from './state.ts';

/** An application's claims, linked through the claims themselves, since a large Set misses the cache at each change. */
export class ClaimList implements Iterable<Claim> {
  size = 0;
  #newest: Claim | undefined;

  add(claim: Claim): void {
    claim.older = this.#newest;
    if (this.#newest) this.#newest.newer = claim;
    this.#newest = claim;
    this.size++;
  }

  /** The claim must be in the list. */
  delete(claim: Claim): void {
    const { older, newer } = claim;
    if (older) older.newer = newer;
    if (newer) newer.older = older;
    else this.#newest = older;
    claim.older = undefined;
    claim.newer = undefined;
    this.size--;
  }

  /** Newest first. The list must not change meanwhile. */
  *[Symbol.iterator](): Iterator<Claim> {
    for (let claim = this.#newest; claim; claim = claim.older) yield claim;
  }
}
