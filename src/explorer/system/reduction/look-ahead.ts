// What could happen while some moves are held back? It follows the steps that runs have taken, and forgets which local
// states go together, and the order and number of messages. So it finds all that can happen, and some that cannot.
// The hot loops use an index, and the marks save clearing anything between two looks.

import type { Component, State } from '../components.ts';
import type { Move } from '../moves.ts';
import type { Catalogue } from './catalogue.ts';
import { INDEPENDENT, REDIRECTS } from './footprint.ts';
import type { Independence } from './independence.ts';
import {
  type Action,
  type Footprint,
  LocalState,
  type Mail,
  type Reached,
  type Source,
  type SourceAction,
  type Step,
} from './parts.ts';
import type { Reach } from './safe-regions.ts';

export interface Clash {
  /** The slot of another move that may lead to it. If no move has that slot, the held moves cannot be judged. */
  readonly cause: number;
  /** The components that it came from. */
  readonly grounds: readonly Component[];
}

/** In place of a cause: it is so in the state already. */
const PRESENT = -1;

/** A look that has found this many actions gives up, as if the last one clashed. */
const MOST_ACTIONS = 5000;

/** What has been reached in one slot. */
class Place {
  /** What fills it in the state whose number is `filledIn`. */
  filling: Component | undefined;
  filledIn = 0;
  mark = 0;
  /** It is filled now, and nothing found so far empties it. */
  isCertain = false;
  /** Its moves are held back or, for an actor, a message that it may receive is. */
  isHeld = false;
  cancelledBy: Reached | undefined;
  readonly states: LocalState[] = [];
  readonly sources: Source[] = [];
}

/** A message whose delivery is held back. */
class Held {
  readonly mail: Mail;
  offered = 0;
  /** Whether each possible receiver does nothing with it, so that it does not matter which one gets it. */
  isIgnored = true;
  redirectedBy: Reached | undefined;

  constructor(mail: Mail) {
    this.mail = mail;
  }
}

export class LookAhead {
  readonly #catalogue: Catalogue;
  readonly #independence: Independence;
  readonly #places: Place[] = [];
  #state: State = [];
  #stateNumber = 0;
  /** The state's channels, requests and clients. */
  #movers: Component[] = [];
  #mark = 0;
  /** What was found to clash, and the local state in which it does. */
  #clash: Reached | undefined;
  #clashState: LocalState | undefined;
  #held: Held[] = [];
  /** Each footprint of what is held back, and the message that it is of. */
  #heldFootprints: Footprint[] = [];
  #heldOwners: (Held | undefined)[] = [];
  #footprints: Footprint[] = [];
  #mail: Mail[] = [];
  #slots: number[] = [];
  /** The actions found, and what gave rise to each. */
  #actions: Action[] = [];
  #actors: (LocalState | undefined)[] = [];
  #triggers: Reached[] = [];

  constructor(catalogue: Catalogue, independence: Independence) {
    this.#catalogue = catalogue;
    this.#independence = independence;
  }

  #startFrom(state: State): void {
    this.#state = state;
    this.#stateNumber++;
    this.#movers = [];
    for (let index = 0; index < state.length; index++) {
      const component = state[index] as Component;
      const place = this.#placeAt(component.slot);
      place.filling = component;
      place.filledIn = this.#stateNumber;
      const { type } = component;
      if (type === 'channel' || type === 'request' || type === 'client') this.#movers.push(component);
    }
  }

  clashWith(state: State, moves: readonly Move[]): Clash | undefined {
    if (state !== this.#state) this.#startFrom(state);
    const clash = this.#look(moves);
    return clash && { cause: clash.cause, grounds: this.#groundsOf(clash) };
  }

  /** Of the latest look. */
  reach(): Reach {
    const [components, filled]: [number[], number[]] = [[], []];
    for (const slot of this.#slots) {
      const { states, sources, isCertain, filling } = this.#placeAt(slot);
      for (const { component } of states) components.push(component.id);
      for (const { component } of sources) components.push(component.id);
      if (isCertain && (filling?.type === 'actor' || filling?.type === 'budget')) filled.push(slot);
    }
    return { components, envelopes: this.#mail.map(({ interned }) => interned.id), slots: this.#slots, filled };
  }

  #look(moves: readonly Move[]): Reached | undefined {
    this.#mark++;
    this.#clash = undefined;
    this.#held = [];
    this.#heldFootprints = [];
    this.#heldOwners = [];
    this.#footprints = [];
    this.#mail = [];
    this.#slots = [];
    this.#actions = [];
    this.#actors = [];
    this.#triggers = [];
    for (let index = 0; index < moves.length; index++) this.#hold(moves[index] as Move);
    for (let index = 0; index < this.#movers.length && !this.#clash; index++) {
      const component = this.#movers[index] as Component;
      const { type, slot, content } = component;
      if (this.#place(slot).isHeld) continue;
      if (type !== 'channel') this.#open(this.#catalogue.source(component), slot);
      else for (const interned of content) this.#arrive(this.#catalogue.mail(interned), slot);
    }
    for (let index = 0; index < this.#actions.length && !this.#clash; index++)
      this.#carryOut(this.#actions[index] as Action, this.#actors[index], this.#triggers[index] as Reached);
    return this.#clash;
  }

  /** The components of the state that the clash came from. */
  #groundsOf(clash: Reached): Component[] {
    const slots = new Set(this.#held.flatMap(({ mail, offered }) => mail.interned.receivers.slice(0, offered)));
    const reached = new Set([clash, this.#clashState]);
    for (const each of reached) {
      if (each?.byTrigger) reached.add(each.byTrigger).add(each.byState);
      else if (each) slots.add(each instanceof LocalState ? each.component.slot : each.cause);
    }
    return this.#state.filter(({ slot }) => slots.has(slot));
  }

  /** False if it has been reached before. */
  #reach(item: Reached, cause: number, byState?: Reached, byTrigger?: Reached): boolean {
    if (item.mark === this.#mark) return false;
    item.mark = this.#mark;
    item.cause = cause;
    item.byState = byState;
    item.byTrigger = byTrigger;
    return true;
  }

  #placeAt(slot: number): Place {
    while (this.#places.length <= slot) this.#places.push(new Place());
    return this.#places[slot] as Place;
  }

  #place(slot: number): Place {
    const place = this.#placeAt(slot);
    if (place.mark === this.#mark) return place;
    place.mark = this.#mark;
    this.#slots.push(slot);
    place.isCertain = place.filledIn === this.#stateNumber;
    place.isHeld = false;
    place.cancelledBy = undefined;
    while (place.states.length > 0) place.states.pop();
    while (place.sources.length > 0) place.sources.pop();
    if (!place.isCertain || place.filling?.type !== 'actor') return place;
    const present = this.#catalogue.state(place.filling);
    this.#reach(present, PRESENT);
    place.states.push(present);
    return place;
  }

  #blame(clash: Reached | undefined, state?: LocalState): void {
    if (this.#clash) return;
    this.#clash = clash;
    this.#clashState = state;
  }

  #hold(move: Move): void {
    const place = this.#place(move.slot);
    const component = place.filling as Component;
    if (component.type !== 'channel') {
      const { action, delivers } = this.#catalogue.actionOf(move, component);
      this.#holdFootprint(action.footprint, undefined);
      if (delivers) this.#holdMail(delivers);
    } else if (!place.isHeld) this.#holdMail(this.#catalogue.mail(component.content[0]));
    place.isHeld = true;
  }

  #holdMail(mail: Mail): void {
    const held = new Held(mail);
    this.#held.push(held);
    this.#holdFootprint(mail.footprint, held);
    this.#offerHeld(held);
  }

  /** An owner gets a message only if all beneath it may be gone. */
  #nextReceiver({ interned: { receivers } }: Mail, offered: number): Place | undefined {
    if (offered === receivers.length) return undefined;
    if (offered > 0 && this.#place(receivers[offered - 1] as number).isCertain) return undefined;
    return this.#place(receivers[offered] as number);
  }

  #offerHeld(held: Held): void {
    for (let place = this.#nextReceiver(held.mail, held.offered); place; ) {
      held.offered++;
      place.isHeld = true;
      for (const state of place.states) this.#holdStep(held, state);
      place = this.#nextReceiver(held.mail, held.offered);
    }
  }

  #holdStep(held: Held, state: LocalState): void {
    const step = this.#independence.step(state, held.mail);
    if (step && this.#independence.doesNothing(step)) return;
    held.isIgnored = false;
    this.#blame(held.redirectedBy, state);
    if (step) this.#holdFootprint(step.action.footprint, held);
    else this.#blame(state);
  }

  #holdFootprint(footprint: Footprint, held: Held | undefined): void {
    for (let index = 0; index < this.#heldFootprints.length; index++)
      if (this.#heldFootprints[index] === footprint && this.#heldOwners[index] === held) return;
    this.#heldFootprints.push(footprint);
    this.#heldOwners.push(held);
    for (const other of this.#footprints) this.#compare(footprint, held, other);
  }

  #compare(footprint: Footprint, held: Held | undefined, other: Footprint): void {
    const clash = this.#independence.clash(footprint, other);
    if (clash === INDEPENDENT) return;
    if (clash === REDIRECTS && held?.isIgnored) held.redirectedBy = other;
    else this.#blame(other);
  }

  #touch(other: Footprint, state: LocalState | undefined, trigger: Reached): void {
    if (!this.#reach(other, trigger.cause, state, trigger)) return;
    this.#footprints.push(other);
    for (let index = 0; index < this.#heldFootprints.length; index++)
      this.#compare(this.#heldFootprints[index] as Footprint, this.#heldOwners[index], other);
  }

  #mayReceive({ mail, offered }: Held, { component }: LocalState): boolean {
    const receiver = mail.interned.receivers.indexOf(component.slot);
    return receiver >= 0 && receiver < offered;
  }

  #isOffered({ mail, receiver }: Step): boolean {
    return mail.mark === this.#mark && receiver < mail.offered;
  }

  #enter(state: LocalState, byState: LocalState | undefined, trigger: Reached): void {
    const place = this.#place(state.component.slot);
    if (!this.#reach(state, trigger.cause, byState, trigger)) return;
    place.states.push(state);
    if (place.isHeld) {
      for (const held of this.#held) {
        if (!this.#mayReceive(held, state)) continue;
        this.#holdStep(held, state);
        for (const step of state.steps.get(held.mail)?.to?.known ?? [])
          if (this.#isOffered(step)) this.#compareWithHeld(held, state, step.mail);
      }
    }
    const { known } = state;
    for (let index = 0; index < known.length; index++) {
      const step = known[index] as Step;
      if (this.#isOffered(step)) this.#meet(place, state, step.mail, step);
    }
  }

  #arrive(mail: Mail, cause: number, state?: LocalState, trigger?: Reached): void {
    if (!this.#reach(mail, cause, state, trigger)) return;
    mail.offered = 0;
    this.#mail.push(mail);
    this.#touch(mail.footprint, undefined, mail);
    this.#offer(mail);
  }

  #offer(mail: Mail): void {
    for (let place = this.#nextReceiver(mail, mail.offered); place; place = this.#nextReceiver(mail, mail.offered)) {
      mail.offered++;
      for (let index = 0; index < place.states.length; index++)
        this.#meet(place, place.states[index] as LocalState, mail);
    }
  }

  #meet(place: Place, state: LocalState, mail: Mail, step = state.steps.get(mail)): void {
    if (place.isHeld)
      for (const held of this.#held) if (this.#mayReceive(held, state)) this.#compareWithHeld(held, state, mail);
    if (step?.isKnown) this.#take(step.action, state, mail);
  }

  /** If runs have taken this message only after the held one, the search has yet to try the other order. */
  #compareWithHeld(held: Held, state: LocalState, mail: Mail): void {
    if (this.#clash) return;
    const first = state.steps.get(held.mail) as Step;
    const step = state.steps.get(mail);
    const mayClash = step?.isKnown ? !this.#independence.commute(first, step) : first.to?.steps.get(mail)?.isKnown;
    if (mayClash) this.#blame(mail, state);
  }

  #take(action: Action, state: LocalState | undefined, trigger: Reached): void {
    this.#touch(action.footprint, state, trigger);
    this.#actions.push(action);
    this.#actors.push(state);
    if (this.#triggers.push(trigger) > MOST_ACTIONS) this.#blame(trigger, state);
  }

  #open(source: Source, cause: number, state?: Reached, trigger?: Reached): void {
    if (!this.#reach(source, cause, state, trigger)) return;
    const place = this.#place(source.component.slot);
    place.sources.push(source);
    const actions = this.#catalogue.actionsOf(source);
    for (let index = 0; index < actions.length; index++) {
      const { action, delivers, spends } = actions[index] as SourceAction;
      if (spends !== undefined && !this.#place(spends).isCertain) continue;
      this.#take(action, undefined, source);
      if (delivers) this.#arrive(delivers, cause, undefined, source);
    }
    if (place.cancelledBy) this.#openCancelled(source, place.cancelledBy);
  }

  #openCancelled(source: Source, trigger: Reached): void {
    const cancelled = this.#catalogue.cancelled(source);
    if (cancelled) this.#open(cancelled, trigger.cause, source, trigger);
  }

  #carryOut({ states, posts, sources, stops, cancels }: Action, state: LocalState | undefined, trigger: Reached): void {
    const { cause } = trigger;
    for (let index = 0; index < states.length; index++) this.#enter(states[index] as LocalState, state, trigger);
    for (let index = 0; index < posts.length; index++) {
      const mail = posts[index] as Mail;
      // What follows a held message in its channel must wait for it.
      if (mail.mark !== this.#mark && !this.#place(mail.interned.channel).isHeld)
        this.#arrive(mail, cause, state, trigger);
    }
    for (let index = 0; index < sources.length; index++) this.#open(sources[index] as Source, cause, state, trigger);
    for (let index = 0; index < stops.length; index++) this.#stop(stops[index] as number);
    for (let index = 0; index < cancels.length; index++) this.#cancel(cancels[index] as number, trigger);
  }

  #stop(slot: number): void {
    let isNews = false;
    for (const component of this.#state) {
      if (component.type !== 'actor' || !component.endsWith.includes(slot)) continue;
      const place = this.#place(component.slot);
      isNews ||= place.isCertain;
      place.isCertain = false;
    }
    if (!isNews) return;
    for (const held of this.#held) this.#offerHeld(held);
    for (const mail of this.#mail) this.#offer(mail);
  }

  #cancel(slot: number, trigger: Reached): void {
    const place = this.#place(slot);
    if (place.cancelledBy) return;
    place.cancelledBy = trigger;
    for (const source of place.sources) this.#openCancelled(source, trigger);
  }
}
