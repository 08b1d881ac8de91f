// Makes each local state, message, source and step once, and links each step to what it gives rise to.

import { remembered } from '../../remembered.ts';
import type { Component, ComponentOf, InternedEnvelope } from '../components.ts';
import type { Change } from '../local-steps.ts';
import type { Move } from '../moves.ts';
import { isDaemonOrder } from '../scenario.ts';
import type { Space } from '../space.ts';
import type { Touched } from './footprint.ts';
import { type Action, Footprint, LocalState, Mail, put, Source, type SourceAction, Step } from './parts.ts';
import { Subjects } from './subjects.ts';
import { Trials } from './trials.ts';

export class Catalogue {
  readonly footprints: Footprint[] = [];
  readonly subjects: Subjects;
  readonly #space: Space;
  readonly #trials: Trials;
  readonly #states: (LocalState | undefined)[] = [];
  readonly #sources: (Source | undefined)[] = [];
  readonly #mail: (Mail | undefined)[] = [];
  readonly #footprints = new Map<string, Footprint>();
  readonly #actions = new Map<Move, SourceAction>();

  constructor(space: Space) {
    this.#space = space;
    this.#trials = new Trials(space);
    this.subjects = new Subjects(space);
  }

  state(component: ComponentOf<'actor'>): LocalState {
    return this.#states[component.id] ?? put(this.#states, component.id, new LocalState(component));
  }

  source(component: Component): Source {
    return this.#sources[component.id] ?? put(this.#sources, component.id, new Source(component));
  }

  mail(interned: InternedEnvelope): Mail {
    const known = this.#mail[interned.id];
    if (known) return known;
    const footprint = this.#footprint({ needs: interned.receivers, subjects: this.subjects.ofEnvelope(interned) });
    return put(this.#mail, interned.id, new Mail(interned, footprint));
  }

  /** The same request, once it has been cut short. A timer is then gone. */
  cancelled({ component: { type, content } }: Source): Source | undefined {
    if (type !== 'request' || content.request.port === 'timer' || content.cancelled) return undefined;
    return this.source(this.#space.interner.request({ ...content, cancelled: true }));
  }

  /** A free timer's firing is left out, because it waits until no message is under way. */
  actionsOf(source: Source): readonly SourceAction[] {
    source.actions ??= this.#trials.moves
      .of(source.component)
      .flatMap((move) => (move.isTick ? [] : this.actionOf(move, source.component)));
    return source.actions;
  }

  actionOf(move: Move, source: Component): SourceAction {
    return this.#actions.get(move) ?? remembered(this.#actions, move, () => this.#actionOf(move, source));
  }

  /** What an actor would do, or null if that goes wrong. */
  step(from: LocalState, mail: Mail): Step | null {
    const known = from.steps.get(mail);
    return known === undefined ? remembered(from.steps, mail, () => this.#try(from, mail)) : known;
  }

  #try(from: LocalState, mail: Mail): Step | null {
    const { component } = from;
    const [all, shows] = this.#trials.step(component, mail.interned) ?? [];
    if (!all || !shows) return null;
    const own = all.find(({ type, target }) => type === 'put' && target.slot === component.slot);
    const after = own?.target as ComponentOf<'actor'> | undefined;
    const changes = all.filter((change) => change !== own);
    const changed = after === component ? [] : [component, after ?? component];
    const subjects = changed.flatMap((each) => this.subjects.ofComponent(each));
    const to = after && this.state(after);
    const action = this.#action(changes, { actor: component.slot, needs: mail.interned.receivers, subjects }, to);
    return new Step(from, mail, { to, changes, shows, action });
  }

  #actionOf({ step, slot, leaves, delivers, posts, spends }: Move, source: Component): SourceAction {
    if (isDaemonOrder(step.message))
      return { action: this.#action([], { isDaemonOrder: true }), delivers: undefined, spends };
    const changes: Change[] = posts.map((target) => ({ type: 'post', target }));
    if (leaves) changes.push({ type: 'put', target: leaves });
    const own = { needs: source.endsWith, writes: [slot], subjects: this.subjects.ofComponent(source) };
    return { action: this.#action(changes, own), delivers: delivers && this.mail(delivers), spends };
  }

  #action(changes: readonly Change[], own: Touched, to?: LocalState): Action {
    const [states, posts, sources]: [LocalState[], Mail[], Source[]] = [[], [], []];
    const [stops, cancels, shown]: [number[], number[], string[]] = [[], [], []];
    const subjects = [...(own.subjects ?? [])];
    for (const { type, target } of changes) {
      if (type === 'post') posts.push(this.mail(target));
      else if (type === 'show') shown.push(...this.subjects.ofSighting(target));
      else if (type === 'stop') stops.push(target);
      else if (type === 'cancel') cancels.push(target);
      else if (type !== 'empty' && type !== 'breach') {
        subjects.push(...this.subjects.ofComponent(target));
        if (target.type === 'actor') states.push(this.state(target));
        else if (target.type !== 'ended') sources.push(this.source(target));
      }
    }
    if (cancels.length > 0) subjects.push(...this.subjects.ofRequests());
    const footprint = this.#footprint({
      ...own,
      needs: [...(own.needs ?? []), ...states.flatMap(({ component }) => component.endsWith)],
      reshapes: [...stops, ...states.map(({ component }) => component.slot)],
      writes: [
        ...(own.writes ?? []),
        ...cancels,
        ...sources.map(({ component }) => component.slot),
        ...posts.map(({ interned }) => interned.channel),
      ],
      subjects: [...subjects, ...posts.flatMap(({ interned }) => this.subjects.ofEnvelope(interned))],
      shown,
    });
    if (to) states.push(to);
    return { footprint, states, posts, sources, stops, cancels };
  }

  #footprint(touched: Touched): Footprint {
    const { footprints } = this;
    const make = () => footprints[footprints.push(new Footprint(footprints.length, touched)) - 1] as Footprint;
    return remembered(this.#footprints, JSON.stringify(touched), make);
  }
}
