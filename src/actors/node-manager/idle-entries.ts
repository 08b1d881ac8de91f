interface Link<Item> {
  readonly item: Item;
  /** Undefined while it is out of the list. */
  rank: number | undefined;
  older: Link<Item> | undefined;
  newer: Link<Item> | undefined;
}

/**
 * Items in the order in which they became idle, with ranks. A Map keeps order too, but each time a key is deleted and
 * set again its look-ups get slower, so that a hot entry in a large cache would cost time in proportion to the cache.
 */
export class IdleEntries<Item> {
  readonly #links = new Map<Item, Link<Item>>();
  #oldest: Link<Item> | undefined;
  #newest: Link<Item> | undefined;
  #ranks = 0;
  size = 0;

  /** Its rank, which is higher the more recently it became idle. */
  get(item: Item): number | undefined {
    return this.#links.get(item)?.rank;
  }

  has(item: Item): boolean {
    return this.get(item) !== undefined;
  }

  /** Least recently used first. */
  *keys(): Generator<Item> {
    for (let link = this.#oldest; link; link = link.newer) yield link.item;
  }

  /** Makes it the newest, unless it is idle already. */
  add(item: Item): void {
    if (this.has(item)) return;
    const link = { item, rank: ++this.#ranks, older: this.#newest, newer: undefined };
    this.#links.set(item, link);
    if (this.#newest) this.#newest.newer = link;
    else this.#oldest = link;
    this.#newest = link;
    this.size++;
  }

  /** Takes out an item that will be back. */
  suspend(item: Item): void {
    const link = this.#links.get(item);
    if (link?.rank === undefined) return;
    const { older, newer } = link;
    if (older) older.newer = newer;
    else this.#oldest = newer;
    if (newer) newer.older = older;
    else this.#newest = older;
    link.rank = link.older = link.newer = undefined;
    this.size--;
  }

  delete(item: Item): void {
    this.suspend(item);
    this.#links.delete(item);
  }
}
