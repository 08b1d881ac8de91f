import type { AnyActorLogic } from 'xstate';
import type { Envelope } from './bus.ts';
import { isAtOrBeneath, type Message, parentAddress, type Undelivered } from './effects.ts';

/** Which logic runs each kind of actor, and how messages travel between them. */
export interface Wiring {
  readonly logic: Readonly<Record<string, AnyActorLogic>>;
  /** Replaces a message as it is sent. Without it, each goes where it was addressed. */
  readonly route?: (envelope: Envelope) => readonly Envelope[];
}

/** An actor to start a system with. */
export interface ActorSpec {
  readonly address: string;
  readonly kind: string;
  readonly input: unknown;
}

export function logicOf({ logic }: Wiring, kind: string): AnyActorLogic {
  const found = logic[kind];
  if (!found) throw new Error(`The wiring has no actor of kind "${kind}". It has: ${Object.keys(logic).join(', ')}.`);
  return found;
}

/** Whatever `find` gives for the nearest address above this one. */
export function nearestAbove<Found>(address: string, find: (address: string) => Found | undefined): Found | undefined {
  for (let above = parentAddress(address); above !== undefined; above = parentAddress(above)) {
    const found = find(above);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Who takes a message, and in what form: its receiver, or else the receiver's owner. Undefined if it leaves the system. */
export function deliveryOf<Actor>(
  { to, message }: Pick<Envelope, 'to' | 'message'>,
  find: (address: string) => Actor | undefined,
): { actor: Actor; message: Message } | undefined {
  const receiver = find(to);
  if (receiver !== undefined) return { actor: receiver, message };
  const owner = nearestAbove(to, find);
  const late: Undelivered = { type: 'UNDELIVERED', to, message };
  return owner === undefined ? undefined : { actor: owner, message: late };
}

/** Whether what passes from one address to another is lost when a daemon stops, and only some of it `survives`. */
export const goesWithDaemon = (
  daemon: string,
  survives: (address: string) => boolean,
  from: string,
  to: string,
): boolean => isAtOrBeneath(to, daemon) && !survives(from) && !survives(to);
