import { InvalidArgumentError } from 'commander';
import { parseWholeNumber, wholeNumberRange } from '../records/whole-number.ts';

/** A parser for an option that takes a whole number in this range. */
export const wholeNumber =
  (least: number, most?: number) =>
  (text: string): number => {
    const value = parseWholeNumber(text, least, most);
    if (value !== undefined) return value;
    throw new InvalidArgumentError(`It must be ${wholeNumberRange(least, most)}.`);
  };

/** A parser for an option that may be given many times. */
export function repeatable(value: string, values: string[] = []): string[] {
  values.push(value);
  return values;
}
