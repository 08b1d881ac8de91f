import type { Envelope } from './bus.ts';
import { isAtOrBeneath, type Message } from './effects.ts';

/** A request or its reply was dropped on the way, or whoever should answer is not running. */
export class MessageLost extends Error {}

interface Waiter {
  readonly addresses: readonly string[];
  /** Who owes the reply. */
  readonly asked?: string;
  resolve(reply: unknown): void;
  reject(reason: Error): void;
}

const CALLS = 'client/call-';

/** Whether the address is that of one `System.ask`, and so is never used again. */
export const isOneCall = (address: string): boolean => address.startsWith(CALLS);

const shutDown = (): Error => new Error('The system has shut down.');

/** Who waits, outside a system, for word at an address: a reply, or the end of the actor there. */
export class Replies {
  readonly #waiting = new Map<string, Set<Waiter>>();
  #calls = 0;
  #isClosed = false;

  newAddress(): string {
    return `${CALLS}${++this.#calls}`;
  }

  /** The first word at any of these addresses. */
  next<Reply>(addresses: readonly string[], asked?: string): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw shutDown();
      const waiter: Waiter = { addresses, asked, resolve, reject };
      for (const address of addresses)
        this.#waiting.set(address, (this.#waiting.get(address) ?? new Set()).add(waiter));
    });
  }

  /** Says whether anyone waited. */
  settle(address: string, reply?: Message): boolean {
    if (!this.#waiting.has(address)) return false;
    for (const waiter of this.#take(address)) waiter.resolve(reply);
    return true;
  }

  lose({ to, message }: Envelope, why = `${message.type} was lost.`): void {
    const { replyTo = to } = message as { replyTo?: string };
    if (!replyTo.startsWith(CALLS)) return;
    for (const waiter of this.#take(replyTo)) waiter.reject(new MessageLost(why));
  }

  /** No reply will come from this daemon. */
  abandon(daemon: string): void {
    for (const [address, [first]] of this.#waiting) {
      if (!isAtOrBeneath(first?.asked ?? '', daemon)) continue;
      for (const waiter of this.#take(address)) waiter.reject(new MessageLost(`${daemon} stopped before it answered.`));
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const address of this.#waiting.keys()) for (const waiter of this.#take(address)) waiter.reject(shutDown());
  }

  #take(address: string): Waiter[] {
    const waiters = [...(this.#waiting.get(address) ?? [])];
    for (const waiter of waiters) {
      for (const each of waiter.addresses) {
        const others = this.#waiting.get(each);
        if (others?.delete(waiter) && others.size === 0) this.#waiting.delete(each);
      }
    }
    return waiters;
  }
}
