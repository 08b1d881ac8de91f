// A state is a list of components. The interner makes each distinct one once.

import type { Envelope } from '../../runtime/bus.ts';
import { canonicalText } from '../../runtime/canonical.ts';
import { remembered } from '../remembered.ts';
import { lineage, type PendingRequest, type Platform } from './scenario.ts';

/** A rough cost of a component and of what is remembered about it, beside its text. */
const BYTES_PER_COMPONENT = 600;
const BYTES_PER_ENVELOPE_HELD = 12;
const NONE: readonly number[] = [];

/** One distinct envelope. */
export interface InternedEnvelope {
  readonly id: number;
  readonly envelope: Envelope;
  /** The slot of its channel. */
  readonly channel: number;
  /** The slots of its receiver and of each address above, nearest first. */
  readonly receivers: readonly number[];
}

interface Contents {
  /** `saved` is the persisted snapshot as canonical JSON. */
  actor: { readonly address: string; readonly kind: string; readonly saved: string };
  /** An actor that has reached a final state. It takes no message, and only invariants look at it. */
  ended: Contents['actor'];
  /** The messages under way from one sender to one receiver, oldest first. */
  channel: readonly [InternedEnvelope, ...InternedEnvelope[]];
  request: PendingRequest;
  /** How much of a budget is left. */
  budget: { readonly name: string; readonly left: number };
  /** How many messages a client has sent. */
  client: { readonly name: string; readonly sent: number };
  /** Says that these response ids have begun to count, so that a reduced search may turn them. No actor can tell. */
  counter: { readonly name: string };
}

export interface ComponentOf<Type extends keyof Contents> {
  readonly type: Type;
  readonly id: number;
  /** The place that it fills: an address, a channel, a request's name. A state has at most one component per slot. */
  readonly slot: number;
  readonly content: Contents[Type];
  /** The slots of the actors whose stop removes it: an actor takes with it those beneath it, and all their timers. */
  readonly endsWith: readonly number[];
}

export type Component = { [Type in keyof Contents]: ComponentOf<Type> }[keyof Contents];

/** Sorted by slot. An empty channel, a spent budget and a finished client have no component. */
export type State = readonly Component[];

export const isActor = (component: Component): component is ComponentOf<'actor'> | ComponentOf<'ended'> =>
  component.type === 'actor' || component.type === 'ended';

/** The maker of components and interned envelopes. */
export class Interner {
  readonly byId: Component[] = [];
  /** An estimate of the heap that they take. */
  bytes = 0;
  readonly #slots = new Map<string, number>();
  readonly #bySlot: Map<string, Component>[] = [];
  readonly #lineages = new Map<string, readonly number[]>();
  readonly #envelopes = new Map<string, InternedEnvelope>();
  /** By a channel's id, then by the envelope that joins it. */
  readonly #longer: (Map<InternedEnvelope, Component> | undefined)[] = [];
  readonly #alone: (Component | undefined)[] = [];
  readonly #platform: Platform;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  slot(type: keyof Contents, name: string): number {
    return remembered(this.#slots, `${type} ${name}`, () => this.#bySlot.push(new Map()) - 1);
  }

  requestSlot(owner: string, name: string): number {
    return this.slot('request', `${owner}\n${name}`);
  }

  actor(address: string, kind: string, saved: string): Component {
    const text = `${kind}\n${saved}`;
    // A slice shares the key's characters, which halves what the largest strings cost.
    const content = { address, kind, saved: text.slice(kind.length + 1) };
    return this.#component('actor', this.slot('actor', address), text, content, address);
  }

  ended(address: string, kind: string, saved: string): ComponentOf<'ended'> {
    const content = { address, kind, saved };
    return this.#component('ended', this.slot('ended', address), `${kind}\n${saved}`, content) as ComponentOf<'ended'>;
  }

  request(pending: PendingRequest): Component {
    const { owner, name, request } = pending;
    const endsWith = request.port === 'timer' ? owner : undefined;
    return this.#component('request', this.requestSlot(owner, name), canonicalText(pending), pending, endsWith);
  }

  budget(name: string, left: number): Component | undefined {
    return left > 0 ? this.#component('budget', this.slot('budget', name), `${left}`, { name, left }) : undefined;
  }

  client(name: string, sent: number): Component {
    return this.#component('client', this.slot('client', name), `${sent}`, { name, sent });
  }

  counter(name: string): Component {
    return this.#component('counter', this.slot('counter', name), '', { name });
  }

  channel([first, ...later]: readonly InternedEnvelope[]): Component | undefined {
    if (!first) return undefined;
    const envelopes: Contents['channel'] = [first, ...later];
    return this.#component('channel', first.channel, envelopes.map(({ id }) => id).join(), envelopes);
  }

  /** The channel once `interned` has joined it. */
  appended(channel: ComponentOf<'channel'> | undefined, interned: InternedEnvelope): Component {
    if (!channel) {
      this.#alone[interned.id] ??= this.channel([interned]);
      return this.#alone[interned.id] as Component;
    }
    const known = this.#longer[channel.id] ?? new Map<InternedEnvelope, Component>();
    this.#longer[channel.id] = known;
    return (
      known.get(interned) ??
      remembered(known, interned, () => this.channel([...channel.content, interned]) as Component)
    );
  }

  intern(envelope: Envelope): InternedEnvelope {
    // A user's machine may go by the order of a message's keys.
    const text = this.#platform.isShippedAddress(envelope.to) ? canonicalText(envelope) : JSON.stringify(envelope);
    return remembered(this.#envelopes, text, () => {
      this.bytes += BYTES_PER_COMPONENT + 2 * text.length;
      return {
        id: this.#alone.push(undefined) - 1,
        envelope,
        channel: this.slot('channel', `${envelope.from}\n${envelope.to}`),
        receivers: this.lineage(envelope.to),
      };
    });
  }

  /** The slots of an actor and of each address above it. */
  lineage(address: string): readonly number[] {
    return remembered(this.#lineages, address, () => lineage(address).map((each) => this.slot('actor', each)));
  }

  #component<Type extends keyof Contents>(
    type: Type,
    slot: number,
    text: string,
    content: Contents[Type],
    owner?: string,
  ): Component {
    return remembered(this.#bySlot[slot] as Map<string, Component>, text, () => {
      const endsWith = owner === undefined ? NONE : this.lineage(owner);
      const component = { type, id: this.byId.length, slot, content, endsWith } as Component;
      this.byId.push(component);
      this.#longer.push(undefined);
      this.bytes +=
        BYTES_PER_COMPONENT + text.length + (Array.isArray(content) ? BYTES_PER_ENVELOPE_HELD * content.length : 0);
      return component;
    });
  }
}

/** Where the slot's component is, or would go. */
function positionOf(state: State, slot: number): number {
  let low = 0;
  let high = state.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((state[middle] as Component).slot < slot) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function componentAt(state: State, slot: number): Component | undefined {
  const position = positionOf(state, slot);
  return position < state.length && (state[position] as Component).slot === slot ? state[position] : undefined;
}

/** Fills or empties a slot. The loops are several times faster than `splice`. */
export function setSlot(draft: Component[], slot: number, component: Component | undefined): void {
  const position = positionOf(draft, slot);
  const isFilled = position < draft.length && (draft[position] as Component).slot === slot;
  if (component) {
    if (!isFilled)
      for (let index = draft.length; index > position; index--) draft[index] = draft[index - 1] as Component;
    draft[position] = component;
  } else if (isFilled) {
    for (let index = position + 1; index < draft.length; index++) draft[index - 1] = draft[index] as Component;
    draft.pop();
  }
}
