import { EVERY_SUBJECT } from '../../../runtime/monitor.ts';

/** What an action touches. Actions of different actors that do not clash give one state in either order. */
export interface Touched {
  /** The slot of the actor that takes a step, if one does. */
  readonly actor?: number;
  /** The slots where it matters whether there is an actor: a receiver's or a child's, and all above. */
  readonly needs?: readonly number[];
  /** The slots at which it spawns or stops an actor. */
  readonly reshapes?: readonly number[];
  /** The channels that it posts to, and the requests that it opens, cancels or answers. */
  readonly writes?: readonly number[];
  /** What the invariants can see of it. */
  readonly subjects?: readonly string[];
  /** What the monitor hears of from it. */
  readonly shown?: readonly string[];
  /** It stops or starts a whole daemon, and so is taken to touch everything. */
  readonly isDaemonOrder?: boolean;
}

export const INDEPENDENT = 1;
/** The other action may change who receives this one's message, and does nothing else to it. */
export const REDIRECTS = 2;
export const CONFLICTS = 3;

const overlap = <Item>(a: readonly Item[] = [], b: readonly Item[] = []): boolean => a.some((item) => b.includes(item));

const speaksOfAll = ({ shown = [] }: Touched, { shown: other = [] }: Touched): boolean =>
  other.length > 0 && shown.includes(EVERY_SUBJECT);

/** Whether an invariant could tell the two orders apart by the state between them. */
export const areSeenTogether = (a: Touched, b: Touched): boolean =>
  overlap(a.subjects, b.subjects) || overlap(a.shown, b.shown) || speaksOfAll(a, b) || speaksOfAll(b, a);

/** What two steps of one actor write is left to be compared by running both orders. */
export function clashOf(held: Touched, other: Touched): number {
  const isOneActor = held.actor !== undefined && held.actor === other.actor;
  const conflicts =
    areSeenTogether(held, other) ||
    (!isOneActor && overlap(held.writes, other.writes)) ||
    overlap(held.reshapes, other.needs) ||
    held.isDaemonOrder ||
    other.isDaemonOrder;
  if (conflicts) return CONFLICTS;
  return overlap(other.reshapes, held.needs) ? REDIRECTS : INDEPENDENT;
}
