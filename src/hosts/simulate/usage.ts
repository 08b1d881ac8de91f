import { sum } from 'd3-array';
import type { Resource } from '../../records/resource.ts';

const MOST_PERIODS = 400;

/** The shortest period, of a second or a power of two of them, in which this much time can be plotted. */
export const stepFor = (ms: number): number => 1000 * 2 ** Math.max(0, Math.ceil(Math.log2(ms / 1000 / MOST_PERIODS)));

/** One queue's use over time, integrated exactly into a bounded number of periods. */
export class Usage {
  #memory = 0;
  #vcores = 0;
  #vcoreMs = 0;
  #since = 0;
  #stepMs = stepFor(0);
  #memoryMs: number[] = [];

  change(now: number, { memory, vcores }: Resource, sign: 1 | -1): void {
    this.#advance(now);
    this.#memory += sign * memory;
    this.#vcores += sign * vcores;
  }

  /** No change may be later than `endMs`. */
  result(endMs: number): { usedMemory: number[]; meanUsed: Resource } {
    this.#advance(endMs);
    const step = this.#stepMs;
    const length = Math.max(1, endMs);
    return {
      usedMemory: this.#memoryMs.map((amount, period) => Math.round(amount / Math.min(step, length - period * step))),
      meanUsed: {
        memory: Math.round(sum(this.#memoryMs) / length),
        vcores: Number((this.#vcoreMs / length).toFixed(1)),
      },
    };
  }

  #advance(now: number): void {
    while (now > this.#stepMs * MOST_PERIODS) {
      const fine = this.#memoryMs;
      this.#memoryMs = fine.flatMap((amount, period) => (period % 2 === 0 ? amount + (fine[period + 1] ?? 0) : []));
      this.#stepMs *= 2;
    }
    this.#vcoreMs += this.#vcores * (now - this.#since);
    while (this.#since < now) {
      const period = Math.floor(this.#since / this.#stepMs);
      const until = Math.min(now, (period + 1) * this.#stepMs);
      this.#memoryMs[period] = (this.#memoryMs[period] ?? 0) + this.#memory * (until - this.#since);
      this.#since = until;
    }
  }
}
