// A clash that was found from a few components is found again wherever they all are, with no look ahead.
// A wrong answer here could only make a search larger.

import { remembered } from '../../remembered.ts';
import { type Component, componentAt, type State } from '../components.ts';
import type { Move } from '../moves.ts';

/** A tree of the moves held back, and then of the components, in the order of their slots. */
class Branch {
  readonly next = new Map<object, Branch>();
  readonly slots: number[] = [];
  cause: number | undefined;

  grow(key: object): Branch {
    return remembered(this.next, key, () => new Branch());
  }

  causeIn(state: State): number | undefined {
    let { cause } = this;
    for (let index = 0; cause === undefined && index < this.slots.length; index++) {
      const component = componentAt(state, this.slots[index] as number);
      cause = component && this.next.get(component)?.causeIn(state);
    }
    return cause;
  }
}

/** About 200 MB. */
const MOST_REMEMBERED = 200_000;

export class ClashMemory {
  #root = new Branch();
  #size = 0;

  causeOf(held: readonly Move[], state: State): number | undefined {
    let branch: Branch | undefined = this.#root;
    for (let index = 0; branch && index < held.length; index++)
      branch = branch.next.get((held[index] as Move).step.message);
    return branch?.causeIn(state);
  }

  add(held: readonly Move[], grounds: readonly Component[], cause: number): void {
    if (this.#size++ === MOST_REMEMBERED) [this.#root, this.#size] = [new Branch(), 0];
    let branch = held.reduce((parent, { step }) => parent.grow(step.message), this.#root);
    for (const component of grounds.toSorted((a, b) => a.slot - b.slot)) {
      if (!branch.slots.includes(component.slot)) branch.slots.push(component.slot);
      branch = branch.grow(component);
    }
    branch.cause = cause;
  }
}
