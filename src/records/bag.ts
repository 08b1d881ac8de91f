/**
 * An immutable multiset of strings, for collections that grow inside a machine's context.
 * It is a treap ordered by hash, so a change copies O(log n) nodes and equal contents give equal JSON.
 */
export type Bag = BagNode | null;

interface BagNode {
  readonly member: string;
  readonly count: number;
  readonly left: Bag;
  readonly right: Bag;
}

export const EMPTY_BAG: Bag = null;

function hash(text: string): number {
  let value = 0;
  for (let index = 0; index < text.length; index++) {
    value = Math.imul(value ^ text.charCodeAt(index), 0x5bd1e995);
    value ^= value >>> 15;
  }
  return value;
}

/** Every member of `low` sorts before every member of `high`. */
function join(low: Bag, high: Bag): Bag {
  if (!low || !high) return low ?? high;
  return hash(low.member) >= hash(high.member)
    ? { ...low, right: join(low.right, high) }
    : { ...high, left: join(low, high.left) };
}

export function withMember(bag: Bag, member: string): BagNode {
  if (!bag) return { member, count: 1, left: null, right: null };
  if (member === bag.member) return { ...bag, count: bag.count + 1 };
  // Only the new member can be out of order, so no other is hashed again.
  if (member < bag.member) {
    const left = withMember(bag.left, member);
    return left.member === member && hash(member) >= hash(bag.member)
      ? { ...left, right: { ...bag, left: left.right } }
      : { ...bag, left };
  }
  const right = withMember(bag.right, member);
  return right.member !== member || hash(bag.member) >= hash(member)
    ? { ...bag, right }
    : { ...right, left: { ...bag, right: right.left } };
}

/** Takes out one occurrence, if there is one. */
export function withoutMember(bag: Bag, member: string): Bag {
  if (!bag) return bag;
  if (member < bag.member) return { ...bag, left: withoutMember(bag.left, member) };
  if (member > bag.member) return { ...bag, right: withoutMember(bag.right, member) };
  return bag.count > 1 ? { ...bag, count: bag.count - 1 } : join(bag.left, bag.right);
}

export function hasMember(bag: Bag, member: string): boolean {
  return bag !== null && (member === bag.member || hasMember(member < bag.member ? bag.left : bag.right, member));
}

/** In sorted order, each as often as it occurs. */
export function members(bag: Bag, found: string[] = []): string[] {
  if (!bag) return found;
  members(bag.left, found);
  for (let copy = 0; copy < bag.count; copy++) found.push(bag.member);
  return members(bag.right, found);
}
