// Response ids wrap, and both ends of a conversation only compare them. Turning all of one counter's ids changes nothing.

import { remembered } from '../../remembered.ts';
import type { Component, InternedEnvelope } from '../components.ts';
import type { Change } from '../local-steps.ts';
import type { Space } from '../space.ts';
import { put } from './parts.ts';

export interface CounterValue {
  /** The slot of the component that says that this counter has begun to count. */
  readonly counter: number;
  readonly value: number;
}

const NONE: readonly CounterValue[] = [];

export class Counters {
  /** By slot. */
  readonly marks = new Map<number, Component>();
  readonly #space: Space;
  readonly #values: (readonly CounterValue[] | undefined)[] = [];
  readonly #turned = new Map<number, (Component | undefined)[]>();

  constructor(space: Space) {
    this.#space = space;
  }

  valuesIn(component: Component): readonly CounterValue[] {
    return this.#values[component.id] ?? put(this.#values, component.id, this.#valuesIn(component));
  }

  valuesInEnvelope({ envelope }: InternedEnvelope): CounterValue[] {
    return this.#find(JSON.stringify(envelope.message), envelope.to);
  }

  /** The component, with each value of this counter one higher. */
  turned(component: Component, counter: number): Component {
    const known = this.#turned.get(counter) ?? remembered(this.#turned, counter, () => []);
    return known[component.id] ?? put(known, component.id, this.#turn(component, counter));
  }

  turnedEnvelope(interned: InternedEnvelope, counter: number): InternedEnvelope {
    const { envelope } = interned;
    const text = JSON.stringify(envelope.message);
    const turned = this.#rewrite(text, envelope.to, counter);
    return turned === text ? interned : this.#space.interner.intern({ ...envelope, message: JSON.parse(turned) });
  }

  turnedChange(change: Change, counter: number): Change {
    const { type, target } = change;
    if (type === 'post') return { type, target: this.turnedEnvelope(target, counter) };
    return type === 'spawn' ? { type, target: this.turned(target, counter) } : change;
  }

  #valuesIn({ type, content }: Component): readonly CounterValue[] {
    if (type === 'channel') return content.flatMap((interned) => this.valuesInEnvelope(interned));
    return type === 'actor' ? this.#find(content.saved, content.address) : NONE;
  }

  #turn(component: Component, counter: number): Component {
    const { interner } = this.#space;
    const { type, content } = component;
    if (!this.valuesIn(component).some((each) => each.counter === counter)) return component;
    if (type === 'channel') return interner.channel(content.map((it) => this.turnedEnvelope(it, counter))) as Component;
    if (type !== 'actor') return component;
    return interner.actor(content.address, content.kind, this.#rewrite(content.saved, content.address, counter));
  }

  #find(json: string, address: string): CounterValue[] {
    const values: CounterValue[] = [];
    this.#map(json, address, (counter, value) => {
      values.push({ counter, value });
      return value;
    });
    return values;
  }

  #rewrite(json: string, address: string, turning: number): string {
    const { heartbeatPeriod } = this.#space.scenario.platform;
    return this.#map(json, address, (counter, value) => (counter === turning ? (value + 1) % heartbeatPeriod : value));
  }

  #map(json: string, address: string, change: (counter: number, value: number) => number): string {
    const { interner, scenario } = this.#space;
    const { counterOf, heartbeatPeriod } = scenario.platform;
    const { marks } = this;
    if (!json.includes('"responseId"')) return json;
    return JSON.stringify(JSON.parse(json), function (this: object, field, value) {
      const isId = field === 'responseId' && Number.isInteger(value) && value >= 0 && value < heartbeatPeriod;
      const name = isId ? counterOf(address, this) : undefined;
      if (name === undefined) return value;
      const mark = interner.counter(name);
      marks.set(mark.slot, mark);
      return change(mark.slot, value);
    });
  }
}
