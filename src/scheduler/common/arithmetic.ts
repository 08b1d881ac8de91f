import { type Calculator, combine, fitsIn, minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';

/** Hadoop keeps ratios in 32-bit floats. Rounding as it does breaks ties and limits in the same place. */
export const float = Math.fround;

export const smallerOfEach = (a: Resource, b: Resource): Resource => combine(a, b, Math.min);
export const largerOfEach = (a: Resource, b: Resource): Resource => combine(a, b, Math.max);
export const atLeastZero = (resource: Resource): Resource => largerOfEach(resource, NO_RESOURCE);

export const times = (resource: Resource, factor: number): Resource =>
  combine(resource, NO_RESOURCE, (amount) => Math.trunc(amount * factor) || 0);

const up = (amount: number, step: number): number => (step ? Math.ceil(amount / step) * step : amount);
const down = (amount: number, step: number): number => (step ? Math.trunc(amount / step) * step || 0 : amount);

/** The parts of `total` that a resource is, largest first. Types that `total` lacks are left out. */
function sharesOf({ memory, vcores, custom }: Resource, total: Resource): number[] {
  const shares = Object.entries(total.custom ?? {}).map(([type, amount]) => (custom?.[type] ?? 0) / amount);
  if (total.memory) shares.push(memory / total.memory);
  if (total.vcores) shares.push(vcores / total.vcores);
  return shares.sort((a, b) => b - a);
}

/** Hadoop's ResourceCalculator: how amounts with several types are compared and rounded. */
export class Arithmetic {
  readonly #memoryOnly: boolean;

  constructor(
    readonly calculator: Calculator,
    /** The minimum allocation, to which limits and asks are rounded. */
    readonly step: Resource,
    /** The Fair Scheduler rounds asks to this instead. */
    readonly increment = step,
  ) {
    this.#memoryOnly = calculator === 'default';
  }

  fits(wanted: Resource, space: Resource): boolean {
    return fitsIn(wanted, space, this.calculator);
  }

  /** Whether any type that counts is above zero. */
  isSome(resource: Resource): boolean {
    return !this.fits(resource, NO_RESOURCE);
  }

  /** By the largest share of `total`, then the next largest. */
  compare(a: Resource, b: Resource, total: Resource): number {
    if (this.#memoryOnly || !total.memory) return a.memory - b.memory;
    if (total.custom || !total.vcores) {
      const ofB = sharesOf(b, total);
      const gaps = sharesOf(a, total).map((share, rank) => share - (ofB[rank] ?? 0));
      return gaps.find((gap) => gap !== 0) ?? 0;
    }
    const memoryOfA = a.memory / total.memory;
    const memoryOfB = b.memory / total.memory;
    const coresOfA = a.vcores / total.vcores;
    const coresOfB = b.vcores / total.vcores;
    return (
      Math.max(memoryOfA, coresOfA) - Math.max(memoryOfB, coresOfB) ||
      Math.min(memoryOfA, coresOfA) - Math.min(memoryOfB, coresOfB)
    );
  }

  lesser(a: Resource, b: Resource, total: Resource): Resource {
    return this.compare(a, b, total) <= 0 ? a : b;
  }

  greater(a: Resource, b: Resource, total: Resource): Resource {
    return this.compare(a, b, total) >= 0 ? a : b;
  }

  /** The part of `total` that a resource is, in the type where that part is largest. */
  share(resource: Resource, total: Resource): number {
    const ofMemory = total.memory ? resource.memory / total.memory : 0;
    if (this.#memoryOnly) return ofMemory;
    if (total.custom || !total.vcores) return sharesOf(resource, total)[0] ?? 0;
    return Math.max(ofMemory, resource.vcores / total.vcores);
  }

  ratio(a: Resource, b: Resource, total: Resource): number {
    return float(this.#memoryOnly ? a.memory / b.memory : this.share(a, total) / this.share(b, total)) || 0;
  }

  roundUp(resource: Resource): Resource {
    return this.#memoryOnly ? ofMemory(up(resource.memory, this.step.memory)) : combine(resource, this.increment, up);
  }

  roundDown(resource: Resource): Resource {
    return this.#memoryOnly ? ofMemory(down(resource.memory, this.step.memory)) : combine(resource, this.step, down);
  }

  /** The product in whole units, rounded as this calculator does in Hadoop. */
  scale(resource: Resource, factor: number): Resource {
    if (this.#memoryOnly) return ofMemory(Math.trunc(resource.memory * factor + 0.5));
    return combine(resource, NO_RESOURCE, (amount) => Math.ceil(float(amount * factor)));
  }

  /** The size of the container that an ask for `wanted` gets. */
  normalize(wanted: Resource, maximum: Resource): Resource {
    const rounded = this.roundUp(largerOfEach(wanted, this.step));
    return this.#memoryOnly ? ofMemory(Math.min(rounded.memory, maximum.memory)) : smallerOfEach(rounded, maximum);
  }
}

/** The default calculator puts one vcore on whatever it works out. */
const ofMemory = (memory: number): Resource => ({ memory, vcores: memory > 0 ? 1 : 0 });

export type Sign = 1 | -1;

export const shifted = (total: Resource, amount: Resource, sign: Sign): Resource =>
  sign > 0 ? plus(total, amount) : minus(total, amount);

/** Changes one of a map's counts and returns it. A count of zero is left out of the map. */
export function addTo<Key>(counts: Map<Key, number>, key: Key, change: number): number {
  const count = (counts.get(key) ?? 0) + change;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
  return count;
}
