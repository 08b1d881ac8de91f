// Single runs through a space: random walks, runs that follow an earlier one's choices, and shrinking.
import { canonicalText } from '../runtime/canonical.ts';
import type { Breach } from '../runtime/invariant.ts';
import { remembered } from './remembered.ts';
import {
  type Counterexample,
  deadlineOf,
  type ExploreOptions,
  type Limit,
  MOST_HEAP_BYTES,
  type Outcome,
} from './result.ts';
import { canSettle, ENDLESS } from './search.ts';
import { firstByName, isBreach, isProgress, type Move, type State, type StateSpace } from './state-space.ts';

/** A run that has not come to rest after this many steps is taken to be endless. */
export const LONGEST_RUN = 10_000;
const STATES_TO_PROVE_ENDLESS = 20_000;
/** After this many steps the speeds are drawn again, so that no move is shut out for good. */
const STEPS_AT_ONE_SPEED = 300;
/** Walks need no memory of earlier ones, so they start afresh well before the heap is full. */
const HEAP_BYTES_FOR_WALKS = MOST_HEAP_BYTES / 4;

/** What a run needs to make an earlier run's move again. */
export type Choice<Step> = Pick<Move<Step>, 'name'> & { readonly step?: Step };

export interface Run<Step> {
  readonly moves: readonly Move<Step>[];
  readonly breach?: Breach;
  /** It was cut off before it came to rest. */
  readonly unfinished?: boolean;
}

/** Picks the next move, or none to end the run. */
type Chooser<Step> = (moves: readonly Move<Step>[]) => Move<Step> | undefined;

function run<Step>(space: StateSpace<Step>, choose: Chooser<Step>, longest = LONGEST_RUN): Run<Step> {
  const moves: Move<Step>[] = [];
  let state = space.initial;
  let breach = space.check(state);
  while (!breach) {
    if (moves.length === longest) {
      const isEndless = canSettle(space, state, (STATES_TO_PROVE_ENDLESS * longest) / LONGEST_RUN) === false;
      return isEndless ? { moves, breach: ENDLESS } : { moves, unfinished: true };
    }
    const move = choose(space.moves(state));
    if (!move) break;
    moves.push(move);
    const next = space.after(state, move);
    breach = isBreach(next) ? next : space.check(next, state);
    if (!isBreach(next)) state = next;
  }
  return { moves, breach };
}

/**
 * Makes the choices in order, and passes over those that are not open. Then it runs on, without faults, to rest.
 * `taken` gets the index of each choice that it made.
 */
export function follow<Step>(
  space: StateSpace<Step>,
  choices: readonly Choice<Step>[],
  taken?: Set<number>,
): Run<Step> {
  let position = 0;
  const lastTurn = new Map<string, number>();
  return run(space, (moves) => {
    while (position < choices.length) {
      const wanted = choices[position++] as Choice<Step>;
      const alike = moves.filter(({ name }) => name === wanted.name);
      // Moves of one name may differ in their data, as the ways in which a process can exit do.
      const isWanted = ({ step }: Move) => canonicalText(step) === canonicalText(wanted.step);
      if (alike.length === 0) continue;
      taken?.add(position - 1);
      return (alike.length > 1 && alike.find(isWanted)) || alike[0];
    }
    // Taking turns keeps one busy channel or timer from shutting out the rest.
    const turnOf = ({ name }: Move): number => lastTurn.get(name) ?? 0;
    const free = moves.filter(isProgress);
    const longestWait = Math.min(...free.map(turnOf));
    const move = firstByName(free.filter((each) => turnOf(each) === longestWait));
    if (move) lastTurn.set(move.name, ++position);
    return move;
  });
}

/** Leaves out stretches of steps, long ones first, for as long as the same invariant breaks sooner. */
export function shrink<Step>(space: StateSpace<Step>, found: Run<Step>): Run<Step> {
  if (found.breach === ENDLESS) return shrinkEndless(space, found);
  let best = found;
  for (let before = Number.POSITIVE_INFINITY; best.moves.length < before; ) {
    before = best.moves.length;
    for (let length = before; length >= 1; length >>= 1) {
      for (let start = 0; start < best.moves.length; start += length) {
        const tried = follow(space, best.moves.toSpliced(start, length));
        if (tried.breach?.invariant !== best.breach?.invariant || tried.moves.length >= best.moves.length) continue;
        best = tried;
        start -= length;
      }
    }
  }
  return best;
}

/** Cuts the run at its point of no return. */
function shrinkEndless<Step>(space: StateSpace<Step>, found: Run<Step>): Run<Step> {
  let state = space.initial;
  for (const [index, move] of found.moves.entries()) {
    if (canSettle(space, state, STATES_TO_PROVE_ENDLESS) === false)
      return { ...found, moves: found.moves.slice(0, index) };
    state = space.after(state, move) as State;
  }
  return found;
}

export const counterexampleOf = <Step>({ moves, breach }: Run<Step>): Counterexample<Step> | null =>
  breach ? { ...breach, trace: moves.map(({ step }) => step) } : null;

/** A seeded generator of numbers from 0 up to 1: a counter passed through MurmurHash3's finalizer. */
export function randomNumbers(seed: number): () => number {
  let counter = Math.imul(seed, 0x2c1b3c6d);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/**
 * Gives each kind of move a speed of its own, and lets them race. With equal speeds a message would
 * hardly ever wait for long, and every fault would be spent in the first few steps.
 */
function randomChooser<Step>(random: () => number): Chooser<Step> {
  const speeds = new Map<string, number>();
  const spread = 12 * random();
  const speedOf = (move: Move): number =>
    remembered(speeds, move.name, () => {
      const isFromOutside = !isProgress(move) || move.isExternal;
      return 2 ** -(isFromOutside ? 2 + (spread / 2 + 6) * random() : spread * random() ** 3);
    });
  let steps = 0;
  return (moves) => {
    // An idle timer can fire for ever.
    if (moves.length > 0 && moves.every(({ isIdle }) => isIdle) && random() < 0.5) return undefined;
    if (++steps % STEPS_AT_ONE_SPEED === 0) speeds.clear();
    const ordered = moves.toSorted((a, b) => (a.name === b.name ? 0 : a.name < b.name ? -1 : 1));
    let point = random() * ordered.reduce((sum, move) => sum + speedOf(move), 0);
    return ordered.find((move) => {
      point -= speedOf(move);
      return point <= 0;
    });
  };
}

/** One random run to rest. */
export const randomRun = <Step>(space: StateSpace<Step>, random: () => number, longest = LONGEST_RUN): Run<Step> =>
  run(space, randomChooser(random), longest);

/** Takes the `first` steps, and then up to `most` more on the way to rest, each time by a move that it has taken least. */
export function sample<Step>(space: StateSpace<Step>, most: number, first: readonly Step[] = []): Step[] {
  const taken: Move<Step>[] = [];
  const timesOf = ({ name }: Move): number => taken.filter((each) => each.name === name).length;
  run(space, (moves) => {
    const open = moves
      .filter((each) => isProgress(each) || timesOf(each) === 0)
      .sort((a, b) => timesOf(a) - timesOf(b));
    const move = taken.length < first.length ? moves.find(({ step }) => step === first[taken.length]) : open[0];
    if (!move || taken.length === first.length + most) return undefined;
    taken.push(move);
    return move;
  });
  return taken.map(({ step }) => step);
}

/** Seeded random runs to rest, for a space too large to search. A violation's trace is shrunk. */
export function walk<Step>(newSpace: () => StateSpace<Step>, walks: number, options: ExploreOptions): Outcome<Step> {
  const random = randomNumbers(options.seed ?? 1);
  const isTimeUp = deadlineOf(options);
  let space = newSpace();
  let [states, depth] = [0, 0];
  let violation: Counterexample<Step> | null = null;
  let stoppedBy: Limit | null = null;
  for (let count = 0; count < walks && !violation && !stoppedBy; count++) {
    if (space.bytes > HEAP_BYTES_FOR_WALKS) space = newSpace();
    const taken = randomRun(space, random);
    states += taken.moves.length;
    depth = Math.max(depth, taken.moves.length);
    if (taken.breach) violation = counterexampleOf(shrink(space, taken));
    if (taken.unfinished) stoppedBy = 'steps';
    else if (count + 1 < walks && states > (options.maxStates ?? Number.POSITIVE_INFINITY)) stoppedBy = 'states';
    else if (count + 1 < walks && isTimeUp()) stoppedBy = 'time';
    options.onProgress?.({ states, depth, fraction: (count + 1) / walks });
  }
  return { states, depth, violation, stoppedBy };
}
