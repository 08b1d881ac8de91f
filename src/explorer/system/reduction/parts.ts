// What a look ahead walks over. They are classes so that each kind has one shape, which makes it several times faster.

import type { Component, ComponentOf, InternedEnvelope } from '../components.ts';
import type { Change } from '../local-steps.ts';
import type { Touched } from './footprint.ts';

/** What a look ahead can reach. It leaves its own number here as a mark, and how it came. */
export class Reached {
  mark = 0;
  /** The slot of the move that led here. */
  cause = 0;
  /** The local state, and the message or the source, that gave rise to it. Neither, if the state has it already. */
  byState: Reached | undefined;
  byTrigger: Reached | undefined;
}

export class Footprint extends Reached {
  readonly id: number;
  readonly touched: Touched;
  /** Its clash with each other footprint, by id, as far as that has been worked out. */
  clashes = new Uint8Array(0);

  constructor(id: number, touched: Touched) {
    super();
    this.id = id;
    this.touched = touched;
  }
}

export class LocalState extends Reached {
  readonly component: ComponentOf<'actor'>;
  /** The steps that runs have taken from it. */
  readonly known: Step[] = [];
  /** Those, and the ones that were only tried. Null if it goes wrong. */
  readonly steps = new Map<Mail, Step | null>();

  constructor(component: ComponentOf<'actor'>) {
    super();
    this.component = component;
  }
}

export class Mail extends Reached {
  readonly interned: InternedEnvelope;
  readonly footprint: Footprint;
  /** How many of its `receivers` the look ahead has offered it to. */
  offered = 0;

  constructor(interned: InternedEnvelope, footprint: Footprint) {
    super();
    this.interned = interned;
    this.footprint = footprint;
  }
}

/** A request or a client. */
export class Source extends Reached {
  readonly component: Component;
  actions: readonly SourceAction[] | undefined;

  constructor(component: Component) {
    super();
    this.component = component;
  }
}

/** What a step or a move gives rise to. */
export interface Action {
  readonly footprint: Footprint;
  readonly states: readonly LocalState[];
  readonly posts: readonly Mail[];
  readonly sources: readonly Source[];
  readonly stops: readonly number[];
  readonly cancels: readonly number[];
}

/** A source's move, up to the step of its receiver. */
export interface SourceAction {
  readonly action: Action;
  readonly delivers: Mail | undefined;
  /** The slot of the budget that pays for it. */
  readonly spends: number | undefined;
}

interface Outcome {
  readonly to: LocalState | undefined;
  readonly changes: readonly Change[];
  readonly shows: readonly string[];
  readonly action: Action;
}

export class Step {
  readonly from: LocalState;
  readonly mail: Mail;
  /** The place of its actor among the message's `receivers`. */
  readonly receiver: number;
  /** Undefined if the actor ends. */
  readonly to: LocalState | undefined;
  /** All but the actor's new state. */
  readonly changes: readonly Change[];
  /** The scenario's `canHappen` that it shows. */
  readonly shows: readonly string[];
  readonly action: Action;
  readonly commutes = new Map<Step, boolean>();
  isKnown = false;
  /** The counters whose very value it depends on, once that has been worked out. */
  fixes: readonly number[] | undefined;

  constructor(from: LocalState, mail: Mail, { to, changes, shows, action }: Outcome) {
    this.from = from;
    this.mail = mail;
    this.receiver = mail.interned.receivers.indexOf(from.component.slot);
    this.to = to;
    this.changes = changes;
    this.shows = shows;
    this.action = action;
  }
}

/** A list with holes is several times slower to read. */
export function put<Item>(list: (Item | undefined)[], index: number, item: Item): Item {
  while (list.length <= index) list.push(undefined);
  list[index] = item;
  return item;
}

export const isSameChanges = (a: readonly Change[], b: readonly Change[]): boolean =>
  a.length === b.length && a.every(({ type, target }, index) => type === b[index]?.type && target === b[index].target);
