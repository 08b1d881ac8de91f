import TinyQueue from 'tinyqueue';

export interface Appointment {
  readonly time: number;
  readonly rank: number;
  readonly order: number;
  /** Unset to cancel it. */
  act: (() => void) | undefined;
}

/** Appointments wait unsorted until their span of this length is near, which keeps the heap small enough to stay in cache. */
const SPAN_MS = 1024;

/**
 * Virtual time. What falls on one millisecond happens by rank, then in the order in which it was planned. Heartbeats
 * have ranks of their own, so their place does not depend on when they were planned, or on whether others are skipped.
 */
export class Agenda {
  now = 0;
  /** The highest rank that has had its turn in this millisecond. */
  #passedRank = -1;
  #planned = 0;
  readonly #near = new TinyQueue<Appointment>([], (a, b) => a.time - b.time || a.rank - b.rank || a.order - b.order);
  /** The last span whose appointments are near. */
  #nearSpan = 0;
  readonly #far = new Map<number, Appointment[]>();
  readonly #farSpans = new TinyQueue<number>();

  get nextTime(): number {
    return this.#next()?.time ?? Number.POSITIVE_INFINITY;
  }

  at(time: number, act: () => void, rank = 0): Appointment {
    const appointment = { time, rank, order: this.#planned++, act };
    const span = Math.floor(time / SPAN_MS);
    if (span <= this.#nearSpan) this.#near.push(appointment);
    else if (!this.#far.get(span)?.push(appointment)) {
      this.#far.set(span, [appointment]);
      this.#farSpans.push(span);
    }
    return appointment;
  }

  after(delayMs: number, act: () => void): Appointment {
    return this.at(this.now + delayMs, act);
  }

  /** The first time of the series `start`, `start + intervalMs`, … at which this rank has yet to have its turn. */
  nextTurn(start: number, intervalMs: number, rank: number): number {
    const earliest = Math.max(start, rank > this.#passedRank ? this.now : this.now + 1);
    return start + Math.ceil((earliest - start) / intervalMs) * intervalMs;
  }

  advance(time: number, rank: number): void {
    this.#passedRank = time > this.now ? rank : Math.max(this.#passedRank, rank);
    this.now = time;
  }

  runNext(): void {
    const appointment = this.#next();
    if (!appointment) return;
    this.#near.pop();
    this.advance(appointment.time, appointment.rank);
    appointment.act?.();
  }

  /** The first appointment that has not been cancelled. */
  #next(): Appointment | undefined {
    for (;;) {
      const first = this.#near.peek();
      if (first?.act) return first;
      if (first) this.#near.pop();
      else if (!this.#drawNear()) return undefined;
    }
  }

  #drawNear(): boolean {
    const span = this.#farSpans.pop();
    if (span === undefined) return false;
    this.#nearSpan = span;
    for (const appointment of this.#far.get(span) ?? []) if (appointment.act) this.#near.push(appointment);
    this.#far.delete(span);
    return true;
  }
}
