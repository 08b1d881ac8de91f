// Query parameters. One that is malformed or unknown is refused, never ignored: ignoring a filter would widen the answer.
import type { HonoRequest, MiddlewareHandler } from 'hono';
import { InputError } from '../../runtime/errors.ts';
import { numberRange, parseWholeNumber } from '../../runtime/whole-number.ts';

/** By these, Hadoop's callers say whom they act as. */
const IDENTITIES = ['user.name', 'doAs'];

/** `_` is what browsers' libraries add to defeat caches. */
const ALWAYS_TAKEN = ['token', '_', ...IDENTITIES];

export const takes =
  (...names: string[]): MiddlewareHandler =>
  ({ req }, next) => {
    const unknown = Object.keys(req.queries()).find((name) => !names.includes(name) && !ALWAYS_TAKEN.includes(name));
    if (unknown === undefined) return next();
    throw new InputError(`${req.path} has no parameter ${unknown}. It takes ${names.join(', ') || 'none'}.`);
  };

/** Given many times, or once with commas. */
export const listParameter = (request: HonoRequest, name: string): string[] =>
  (request.queries(name) ?? []).flatMap((list) => list.split(',').map((item) => item.trim())).filter(Boolean);

export function choicesParameter<Choice extends string>(
  request: HonoRequest,
  name: string,
  choices: readonly Choice[],
) {
  const chosen = listParameter(request, name).map((item) => item.toUpperCase() as Choice);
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
  if (value === undefined)
    throw new InputError(`${name} must be a whole number ${numberRange(0, most)}, and ${text} is not.`);
  return value;
}
