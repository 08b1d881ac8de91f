import type { OpenRequest } from '../../actors/runtime/port-requests.ts';
import type { TimerRequest } from '../../records/ports.ts';

type OpenTimer = OpenRequest<TimerRequest>;

/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** The live host's clock and timer port. Tests can move the clock forward. */
export class Timers {
  readonly #waiting = new Map<OpenRequest, { open: OpenTimer; due: number; timeout: NodeJS.Timeout }>();
  readonly #keepAlive: boolean;
  readonly #fire: (open: OpenTimer) => void;
  #skippedMs = 0;

  constructor(keepAlive: boolean, fire: (open: OpenTimer) => void) {
    this.#keepAlive = keepAlive;
    this.#fire = fire;
  }

  now(): number {
    return Date.now() + this.#skippedMs;
  }

  set(open: OpenTimer, due = this.now() + open.request.delayMs): void {
    const timeout = setTimeout(() => this.#expire(open), Math.min(due - this.now(), LONGEST_TIMEOUT_MS));
    if (!this.#keepAlive) timeout.unref();
    this.#waiting.set(open, { open, due, timeout });
  }

  clear(open: OpenRequest): void {
    clearTimeout(this.#waiting.get(open)?.timeout);
    this.#waiting.delete(open);
  }

  /** Skips time. The timers that fall due fire in order, and `settle` runs after each, so that it can set the next. */
  advance(ms: number, settle: () => void): void {
    const end = this.now() + ms;
    settle();
    for (let next = this.#earliest(); next && next.due <= end; next = this.#earliest()) {
      this.#skippedMs += Math.max(0, next.due - this.now());
      this.#expire(next.open);
      settle();
    }
    this.#skippedMs += Math.max(0, end - this.now());
    for (const { open, due } of [...this.#waiting.values()]) {
      this.clear(open);
      this.set(open, due);
    }
  }

  #earliest(): { open: OpenTimer; due: number } | undefined {
    let earliest: { open: OpenTimer; due: number } | undefined;
    for (const timer of this.#waiting.values()) if (!earliest || timer.due < earliest.due) earliest = timer;
    return earliest;
  }

  #expire(open: OpenTimer): void {
    this.clear(open);
    this.#fire(open);
  }
}
