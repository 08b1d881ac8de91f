// States that differ only by a turn of their counters are searched once. Each step is checked to allow that.

import { Asymmetry } from '../../state-space.ts';
import { type Component, type ComponentOf, componentAt, type State, setSlot } from '../components.ts';
import type { Move } from '../moves.ts';
import { isDaemonOrder } from '../scenario.ts';
import { receiverOf, type Space } from '../space.ts';
import type { Catalogue } from './catalogue.ts';
import { Counters, type CounterValue } from './counters.ts';
import { isSameChanges, type LocalState, type Step } from './parts.ts';

export class Symmetry {
  readonly #space: Space;
  readonly #catalogue: Catalogue;
  readonly #counters: Counters;
  readonly #checked = new Set<Component | Move>();

  constructor(space: Space, catalogue: Catalogue) {
    this.#space = space;
    this.#catalogue = catalogue;
    this.#counters = new Counters(space);
  }

  /** The counters whose very value a step depends on, as one does that starts a counter at 0. */
  fixedBy(step: Step): readonly number[] {
    if (step.fixes) return step.fixes;
    const all = this.#countersOf(step);
    const free = all.filter((counter) => this.#turnsOf(step, [counter]));
    step.fixes = free.length < 2 || this.#turnsOf(step, free) ? all.filter((each) => !free.includes(each)) : all;
    return step.fixes;
  }

  /** The step, and those that differ from it only by turns. */
  likeOf(step: Step): Iterable<Step> {
    const free = this.#countersOf(step).filter((counter) => !this.fixedBy(step).includes(counter));
    return this.#turnsOf(step, free) ?? [step];
  }

  /** Turns each counter that has begun to count until its first value is 0. */
  represent(draft: Component[]): void {
    const first: CounterValue[] = [];
    const begun: number[] = [];
    for (let index = 0; index < draft.length; index++) {
      const component = draft[index] as Component;
      const values = this.#counters.valuesIn(component);
      for (let position = 0; position < values.length; position++) {
        const found = values[position] as CounterValue;
        if (!first.some(({ counter }) => counter === found.counter)) first.push(found);
        if (found.value !== 0 && !begun.includes(found.counter)) begun.push(found.counter);
      }
      if (values.length > 0 && !this.#checked.has(component)) this.#demandUnread(component);
    }
    const period = this.#space.scenario.platform.heartbeatPeriod;
    for (const { counter, value } of first)
      for (let turns = (period - value) % period; turns > 0; turns--) this.#turn(draft, counter);
    for (const counter of begun) setSlot(draft, counter, this.#counters.marks.get(counter));
  }

  /** All that a state stands for, itself first. */
  variantsOf(state: State): State[] {
    const variants = [state];
    for (const { type, slot } of state) {
      if (type !== 'counter' || !state.some((each) => this.#counters.turned(each, slot) !== each)) continue;
      const count = variants.length * this.#space.scenario.platform.heartbeatPeriod;
      for (let index = 0; variants.length < count; index++)
        variants.push((variants[index] as State).map((each) => this.#counters.turned(each, slot)));
    }
    return variants;
  }

  #turn(draft: Component[], counter: number): void {
    for (let index = 0; index < draft.length; index++) {
      const component = draft[index] as Component;
      if (this.#counters.valuesIn(component).length > 0) draft[index] = this.#counters.turned(component, counter);
    }
  }

  #demandUnread(component: Component): void {
    if (this.#catalogue.subjects.isRead(component)) throw new Asymmetry();
    this.#checked.add(component);
  }

  /** Throws unless the move does the same in every state that this one stands for. */
  demandSymmetric(state: State, move: Move): void {
    const { step: taken, delivers, posts } = move;
    if (taken.action !== 'deliver' && !this.#checked.has(move)) {
      // Nothing turns what a client or a port has yet to say.
      const said = ['drop', 'duplicate'].includes(taken.action) ? [] : [delivers ?? [], posts].flat();
      if (isDaemonOrder(taken.message) || said.some((each) => this.#counters.valuesInEnvelope(each).length > 0))
        throw new Asymmetry();
      this.#checked.add(move);
    }
    const receiver = delivers && receiverOf(state, delivers);
    if (!receiver) return;
    const step = this.#catalogue.step(this.#catalogue.state(receiver), this.#catalogue.mail(delivers));
    // A step that goes wrong ends the search, whose trace is then made again with no turns.
    if (step && this.fixedBy(step).some((counter) => componentAt(state, counter))) throw new Asymmetry();
  }

  #countersOf({ from, to = from, mail, action }: Step): number[] {
    const values = [
      ...[from, to, ...action.states].flatMap(({ component }) => this.#counters.valuesIn(component)),
      ...[mail, ...action.posts].flatMap(({ interned }) => this.#counters.valuesInEnvelope(interned)),
    ];
    return [...new Set(values.map(({ counter }) => counter))];
  }

  /** Undefined unless turning these counters before the step always comes to the same as turning them after it. */
  #turnsOf(first: Step, counters: readonly number[]): Set<Step> | undefined {
    const steps = new Set([first]);
    for (const { from, mail, to, changes, shows } of steps) {
      for (const counter of counters) {
        const turned = ({ component }: LocalState): LocalState =>
          this.#catalogue.state(this.#counters.turned(component, counter) as ComponentOf<'actor'>);
        const message = this.#catalogue.mail(this.#counters.turnedEnvelope(mail.interned, counter));
        const step = this.#catalogue.step(turned(from), message);
        const expected = changes.map((change) => this.#counters.turnedChange(change, counter));
        if (!step || step.to !== (to && turned(to)) || !isSameChanges(step.changes, expected)) return undefined;
        if (step.shows.join('\n') !== shows.join('\n')) return undefined;
        steps.add(step);
      }
    }
    return steps;
  }
}
