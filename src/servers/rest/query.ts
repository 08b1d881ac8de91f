// Query parameters. One that is malformed is refused, never ignored: ignoring a filter would widen the answer.
import type { HonoRequest } from 'hono';
import { InputError } from '../../records/errors.ts';
import { parseWholeNumber, wholeNumberRange } from '../../records/whole-number.ts';

/** Given many times, or once with commas. */
export const listParameter = (request: HonoRequest, name: string): string[] =>
  (request.queries(name) ?? []).flatMap((list) => list.split(',').map((item) => item.trim())).filter(Boolean);

export function choicesParameter(request: HonoRequest, name: string, choices: readonly string[]): string[] {
  const chosen = listParameter(request, name).map((item) => item.toUpperCase());
  const unknown = chosen.find((item) => !choices.includes(item));
  if (unknown) throw new InputError(`${name} must be among ${choices.join(', ')}, and ${unknown} is not.`);
  return chosen;
}

export const flagParameter = (request: HonoRequest, name: string): boolean =>
  choicesParameter(request, name, ['TRUE', 'FALSE']).includes('TRUE');

export function numberParameter(
  request: HonoRequest,
  name: string,
  most = Number.POSITIVE_INFINITY,
): number | undefined {
  const text = request.query(name);
  if (!text) return undefined;
  const value = parseWholeNumber(text, 0, most);
  if (value === undefined) throw new InputError(`${name} must be ${wholeNumberRange(0, most)}, and ${text} is not.`);
  return value;
}
