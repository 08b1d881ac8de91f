import { InvalidArgumentError } from 'commander';

/** A parser for an option that takes a whole number in this range. */
export const wholeNumber =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`It must be a whole number ${range}.`);
  };

/** A parser for an option that may be given many times. */
export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];
