import { addTo } from './arithmetic.ts';

/** How many containers on one node or rack carry each allocation tag, for each application. */
export class TagCounts<Owner> {
  readonly #byTag = new Map<string, Map<Owner, number>>();

  count(tags: readonly string[], owner: Owner, change: number): void {
    for (const tag of tags) {
      const owners = this.#byTag.get(tag) ?? new Map<Owner, number>();
      addTo(owners, owner, change);
      if (owners.size > 0) this.#byTag.set(tag, owners);
      else this.#byTag.delete(tag);
    }
  }

  /** One number for each tag, over the owners that `counts`. Without tags, one for each that those owners have here. */
  cardinalities(tags: readonly string[], counts: (owner: Owner) => boolean): number[] {
    const cardinality = (tag: string): number => {
      let sum = 0;
      for (const [owner, count] of this.#byTag.get(tag) ?? []) if (counts(owner)) sum += count;
      return sum;
    };
    return tags.length > 0 ? tags.map(cardinality) : [...this.#byTag.keys()].map(cardinality).filter(Boolean);
  }
}
