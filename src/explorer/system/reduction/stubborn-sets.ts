// Picks moves that commute with all that can happen without them, so that the others lose nothing by waiting.

import { EVERY_MOVE } from '../../state-space.ts';
import type { State } from '../components.ts';
import type { Move } from '../moves.ts';
import { ClashMemory } from './clash-memory.ts';
import type { LookAhead } from './look-ahead.ts';
import { SafeRegions } from './safe-regions.ts';

/** A choice has one bit of a small integer for each move. */
const MOST_MOVES = 30;

/** A message's delivery, loss and repeat go together, and so do a request's answers. */
function movesAt(moves: readonly Move[], slot: number): number {
  let choice = 0;
  for (let index = 0; index < moves.length; index++) if ((moves[index] as Move).slot === slot) choice |= 1 << index;
  return choice;
}

/** One daemon's races are then settled before the next one's, so that their states add up and do not multiply. */
const byReceiver = ({ step: a }: Move, { step: b }: Move): number => (a.to === b.to ? 0 : a.to < b.to ? 1 : -1);

export class StubbornSets {
  readonly #lookAhead: LookAhead;
  #clashes = new ClashMemory();
  #safe = new SafeRegions();

  constructor(lookAhead: LookAhead) {
    this.#lookAhead = lookAhead;
  }

  /** Stops trusting the looks ahead that knew fewer steps. */
  forget(): void {
    this.#safe = new SafeRegions();
    this.#clashes = new ClashMemory();
  }

  choose(state: State, moves: readonly Move[], earlier: number): number {
    if (moves.length > MOST_MOVES) return EVERY_MOVE;
    if (earlier !== 0 && this.#grown(state, moves, earlier) === earlier) return earlier;
    // Each choice has a delivery in it, because no free timer can fire while that is held back.
    const deliveries = moves.filter(({ step }) => step.action === 'deliver').sort(byReceiver);
    const seeds = deliveries.map(({ slot }) => movesAt(moves, slot));
    const all = (1 << moves.length) - 1;
    const grown: number[] = [];
    for (const seed of seeds) {
      const larger = this.#grown(state, moves, seed);
      if (larger === seed) return seed === all ? EVERY_MOVE : seed;
      grown.push(larger);
    }
    let best = all;
    for (let index = 0; index < seeds.length; index++) {
      let [choice, larger] = [seeds[index] as number, grown[index] as number];
      while (larger !== choice && larger !== best && (larger & ~best) === 0)
        [choice, larger] = [larger, this.#grown(state, moves, larger)];
      if (larger === choice) best = choice;
    }
    return best === all ? EVERY_MOVE : best;
  }

  /** The choice itself if it is enough, and otherwise with a move that may lead to a clash with it. */
  #grown(state: State, moves: readonly Move[], choice: number): number {
    const all = (1 << moves.length) - 1;
    if (choice === all) return all;
    const held = moves.filter((_, bit) => choice & (1 << bit));
    const cause = this.#clashes.causeOf(held, state) ?? this.#look(state, held);
    if (cause === undefined) return choice;
    const more = movesAt(moves, cause) & ~choice;
    return more === 0 ? all : choice | more;
  }

  #look(state: State, held: readonly Move[]): number | undefined {
    const safe = this.#safe.of(held);
    if (safe.contain(state, held)) return undefined;
    const clash = this.#lookAhead.clashWith(state, held);
    if (!clash) safe.add(this.#lookAhead.reach());
    else this.#clashes.add(held, clash.grounds, clash.cause);
    return clash?.cause;
  }
}
