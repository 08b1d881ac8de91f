// A look ahead that found no clash has been through all that can follow from any state made of what it reached.

import { remembered } from '../../remembered.ts';
import { type Component, componentAt, type State } from '../components.ts';
import type { Move } from '../moves.ts';

/** For each choice of moves. Trying more would cost what a look ahead does. */
const MOST_REGIONS = 40;

const bitsOf = (numbers: readonly number[]): Uint8Array => {
  const bits = new Uint8Array((numbers.reduce((a, b) => Math.max(a, b), 0) >> 3) + 1);
  for (const number of numbers) bits[number >> 3] = (bits[number >> 3] as number) | (1 << (number & 7));
  return bits;
};

const hasBit = (bits: Uint8Array, number: number): boolean =>
  number >> 3 < bits.length && ((bits[number >> 3] as number) & (1 << (number & 7))) !== 0;

/** What a look ahead reached, and what it took for granted. */
export interface Reach {
  /** The ids of local states and sources, and those of envelopes. */
  readonly components: readonly number[];
  readonly envelopes: readonly number[];
  /** The slots that it looked at, and those of them that it found filled for good. */
  readonly slots: readonly number[];
  readonly filled: readonly number[];
}

class Region {
  readonly #components: Uint8Array;
  readonly #envelopes: Uint8Array;
  readonly #slots: Uint8Array;
  readonly #filled: readonly number[];

  constructor({ components, envelopes, slots, filled }: Reach) {
    this.#components = bitsOf(components);
    this.#envelopes = bitsOf(envelopes);
    this.#slots = bitsOf(slots);
    this.#filled = filled;
  }

  contains(state: State, held: readonly Move[]): boolean {
    for (let index = state.length - 1; index >= 0; index--)
      if (!this.#covers(state[index] as Component, held)) return false;
    for (let index = 0; index < this.#filled.length; index++)
      if (!componentAt(state, this.#filled[index] as number)) return false;
    return true;
  }

  #covers(component: Component, held: readonly Move[]): boolean {
    const { type, id, slot, content } = component;
    if (hasBit(this.#components, id)) return true;
    if (type === 'budget') return !hasBit(this.#slots, slot) || this.#filled.includes(slot);
    if (type !== 'channel' && type !== 'request' && type !== 'client') return !hasBit(this.#slots, slot);
    for (let index = 0; index < held.length; index++) if ((held[index] as Move).slot === slot) return true;
    if (type !== 'channel') return false;
    for (const interned of content) if (!hasBit(this.#envelopes, interned.id)) return false;
    return true;
  }
}

export class SafeRegions {
  readonly #next = new Map<object, SafeRegions>();
  /** The latest to have been of use comes first. */
  readonly #regions: Region[] = [];

  /** Those that hold for these moves. A channel counts by its oldest message alone. */
  of(held: readonly Move[]): SafeRegions {
    let regions: SafeRegions = this;
    for (const move of held) {
      if (move.step.action === 'drop' || move.step.action === 'duplicate') continue;
      const key = move.step.action === 'deliver' ? (move.delivers as object) : move;
      regions = regions.#next.get(key) ?? remembered(regions.#next, key, () => new SafeRegions());
    }
    return regions;
  }

  contain(state: State, held: readonly Move[]): boolean {
    const regions = this.#regions;
    for (let index = 0; index < regions.length; index++) {
      const region = regions[index] as Region;
      if (!region.contains(state, held)) continue;
      for (let later = index; later > 0; later--) regions[later] = regions[later - 1] as Region;
      regions[0] = region;
      return true;
    }
    return false;
  }

  add(reach: Reach): void {
    if (this.#regions.unshift(new Region(reach)) > MOST_REGIONS) this.#regions.pop();
  }
}
