import TinyQueue from 'tinyqueue';

export interface Appointment {
  readonly time: number;
  readonly rank: number;
  readonly order: number;
  /** Unset to cancel it. */
  act: (() => void) | undefined;
}

/**
 * Virtual time. What falls on one millisecond happens by rank, then in the order in which it was planned. Heartbeats
 * have ranks of their own, so their place does not depend on when they were planned, or on whether others are skipped.
 */
export class Agenda {
  now = 0;
  /** The highest rank that has had its turn in this millisecond. */
  #passedRank = -1;
  #planned = 0;
  readonly #appointments = new TinyQueue<Appointment>(
    [],
    (a, b) => a.time - b.time || a.rank - b.rank || a.order - b.order,
  );

  get nextTime(): number {
    while (this.#appointments.length > 0 && !this.#appointments.peek()?.act) this.#appointments.pop();
    return this.#appointments.peek()?.time ?? Number.POSITIVE_INFINITY;
  }

  at(time: number, act: () => void, rank = 0): Appointment {
    const appointment = { time, rank, order: this.#planned++, act };
    this.#appointments.push(appointment);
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
    const appointment = this.#appointments.pop();
    if (!appointment) return;
    this.advance(appointment.time, appointment.rank);
    appointment.act?.();
  }
}
