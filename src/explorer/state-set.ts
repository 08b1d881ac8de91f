// The hot loops use an index, because in a short search `for…of` takes much longer to compile.
import type { Component, State } from './state-space.ts';

const CHUNK_BITS = 18;
const CHUNK_SIZE = 1 << CHUNK_BITS;
/** 4 GB of states, which is half of what 32-bit positions can reach. */
const MOST_CHUNKS = 2 ** (31 - CHUNK_BITS);
/** An id below this takes one 16-bit unit, and any other two. */
const SHORT_IDS = 1 << 15;

/** A growing list of 32-bit integers, off the heap. */
export class IntList {
  #items = new Int32Array(256);
  length = 0;

  push(item: number): void {
    if (this.length === this.#items.length) {
      const larger = new Int32Array(Math.ceil(this.length * 1.5));
      larger.set(this.#items);
      this.#items = larger;
    }
    this.#items[this.length++] = item;
  }

  at(index: number): number {
    return this.#items[index] as number;
  }

  /** The index may be the next after the last. */
  set(index: number, item: number): void {
    if (index === this.length) this.push(item);
    else this.#items[index] = item;
  }
}

function hashOf(state: State): number {
  let hash = 0;
  for (let index = 0; index < state.length; index++) {
    hash = Math.imul(hash ^ (state[index] as Component).id, 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

/** States, numbered in the order of their arrival. Each is kept in full, so two are never mistaken for each other. */
export class StateSet<Part extends Component = Component> {
  readonly #components: readonly Part[];
  /** Each state is its number of components, then their ids. None spans two chunks. */
  readonly #chunks: Uint16Array[] = [];
  #used = CHUNK_SIZE;
  readonly #starts = new IntList();
  /** Open addressing over pairs: a state's hash, then its number plus one. */
  #table = new Int32Array(1024);

  constructor(componentsById: readonly Part[]) {
    this.#components = componentsById;
  }

  get size(): number {
    return this.#starts.length;
  }

  get isFull(): boolean {
    return this.#chunks.length >= MOST_CHUNKS;
  }

  /** The state's number, which is `size - 1` if the state is new. */
  add(state: State): number {
    const hash = hashOf(state);
    const table = this.#table;
    const mask = table.length - 2;
    let place = (hash << 1) & mask;
    for (; table[place + 1] !== 0; place = (place + 2) & mask) {
      const index = (table[place + 1] as number) - 1;
      if (table[place] === hash && this.#holdsAt(index, state)) return index;
    }
    this.#append(state);
    table[place] = hash;
    table[place + 1] = this.size;
    if (this.size > 0.35 * table.length) this.#grow();
    return this.size - 1;
  }

  at(index: number): State<Part> {
    const start = this.#starts.at(index);
    const chunk = this.#chunks[start >>> CHUNK_BITS] as Uint16Array;
    let position = start & (CHUNK_SIZE - 1);
    const state: Part[] = [];
    for (let count = chunk[position++] as number; count > 0; count--) {
      let id = chunk[position++] as number;
      if (id >= SHORT_IDS) id = ((id - SHORT_IDS) << 16) | (chunk[position++] as number);
      state.push(this.#components[id] as Part);
    }
    return state;
  }

  #holdsAt(index: number, state: State): boolean {
    const start = this.#starts.at(index);
    const chunk = this.#chunks[start >>> CHUNK_BITS] as Uint16Array;
    let position = start & (CHUNK_SIZE - 1);
    if (chunk[position++] !== state.length) return false;
    for (let component = 0; component < state.length; component++) {
      const { id } = state[component] as Component;
      if (id >= SHORT_IDS && chunk[position++] !== SHORT_IDS + (id >>> 16)) return false;
      if (chunk[position++] !== (id & 0xffff)) return false;
    }
    return true;
  }

  #append(state: State): void {
    if (this.#used + 1 + 2 * state.length > CHUNK_SIZE) {
      this.#chunks.push(new Uint16Array(CHUNK_SIZE));
      this.#used = 0;
    }
    const last = this.#chunks.length - 1;
    const chunk = this.#chunks[last] as Uint16Array;
    let position = this.#used;
    this.#starts.push((last << CHUNK_BITS) | position);
    chunk[position++] = state.length;
    for (let component = 0; component < state.length; component++) {
      const { id } = state[component] as Component;
      if (id >= SHORT_IDS) chunk[position++] = SHORT_IDS + (id >>> 16);
      chunk[position++] = id & 0xffff;
    }
    this.#used = position;
  }

  #grow(): void {
    const old = this.#table;
    const table = new Int32Array(old.length * 2);
    const mask = table.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let place = ((old[from] as number) << 1) & mask;
      while (table[place + 1] !== 0) place = (place + 2) & mask;
      table[place] = old[from] as number;
      table[place + 1] = old[from + 1] as number;
    }
    this.#table = table;
  }
}
