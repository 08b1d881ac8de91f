import { InvalidArgumentError } from 'commander';
import { wholeNumberRange } from '../records/errors.ts';

/** A parser for an option that takes a whole number in this range. */
export const wholeNumber =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be ${wholeNumberRange(least, most)}.`);
  };

/** A parser for an option that may be given many times. */
export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];
