import { remembered } from '../../explorer/remembered.ts';
import { randomNumbers } from '../../explorer/runs.ts';

/** The seeded choices behind one scenario. */
export class Dice {
  readonly #random: () => number;
  readonly #features = new Map<string, boolean>();
  /** Some scenarios have hardly any features, so that none hides another, and some have many. */
  readonly #richness: number;

  constructor(seed: number) {
    this.#random = randomNumbers(seed);
    this.#richness = this.pick([0.5, 1, 1, 2]);
  }

  chance(probability: number): boolean {
    return this.#random() < probability;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.#random() * (most - least + 1));
  }

  pick<const Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  /** At least one of them, in their order. */
  some<Item>(items: readonly Item[]): Item[] {
    const surely = this.pick(items);
    return items.filter((item) => item === surely || this.chance(0.35));
  }

  times<Item>(least: number, most: number, make: (number: number) => Item): Item[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => make(index + 1));
  }

  /** Whether this scenario has a feature. The answer is the same each time. */
  uses(feature: string, probability = 0.12): boolean {
    return remembered(this.#features, feature, () => this.chance(probability * this.#richness));
  }

  /** Decides these features, before anything asks for them. */
  decide(features: Readonly<Record<string, boolean>>): void {
    for (const [feature, isUsed] of Object.entries(features)) this.#features.set(feature, isUsed);
  }

  /** The value, in a scenario that has the feature, and there most of the time. */
  with<Value>(feature: string, value: () => Value, probability?: number): Value | undefined {
    return this.uses(feature, probability) && this.chance(0.8) ? value() : undefined;
  }
}
