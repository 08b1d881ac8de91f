// The five ways to write an amount in an allocation file.
import type { ConfigurableResource } from '../../../records/fair-config.ts';
import { resourceOf } from '../resource-types.ts';
import type { Setting } from './elements.ts';

const FORMS =
  '"4096 mb, 2 vcores", "memory-mb=4096, vcores=2", "50%", "50% memory, 25% cpu" or "memory-mb=50%, vcores=25%"';
const INT_LIMIT = 2 ** 31;

type Amounts = (readonly [string, number | undefined])[];

/** As Java does it, which drops empty parts at the end. */
function split(text: string, separator: string): string[] {
  const parts = text.split(separator);
  while (parts.at(-1) === '') parts.pop();
  return parts;
}

function fractionIn(text: string | undefined, unit = ''): number | undefined {
  const [, number, rest] = /^(-?\d+(?:\.\d*)?)\s*%\s*(.*)$/.exec(text?.trim() ?? '') ?? [];
  return rest === unit && Number(number) >= 0 ? Number(number) / 100 : undefined;
}

function named(text: string, types: readonly string[], missing: number): Amounts {
  const isFraction = text.includes('%');
  const given = split(text, ',').map((pair): Amounts[number] => {
    const [name = '', value = '', ...more] = split(pair, '=').map((part) => part.trim());
    const type = name === 'memory-mb' ? 'memory' : name;
    if (more.length > 0 || name === 'memory' || !types.includes(type)) return [type, undefined];
    return [
      type,
      isFraction ? fractionIn(value) : /^(\+?\d{1,18}|-0+)$/.test(value) ? Math.abs(Number(value)) : undefined,
    ];
  });
  // Hadoop's largest number overflows as vcores.
  const otherwise = (type: string): number => (isFraction ? 1 : type === 'vcores' ? 0 : missing);
  return [...types.map((type) => [type, otherwise(type)] as const), ...given];
}

function percentages(text: string, types: readonly string[]): Amounts {
  const parts = split(text, ',');
  if (parts.length === 1) return types.map((type) => [type, fractionIn(parts[0])]);
  const of = (unit: string) =>
    fractionIn(
      parts.find((part) => part.includes(unit)),
      unit,
    );
  return [
    ['memory', of('memory')],
    ['vcores', of('cpu')],
  ];
}

function withUnits(text: string): Amounts {
  const byComma = split(text, ',');
  const parts = byComma.length === 2 ? byComma : (text.match(/-?\d+(?:\.\d*)?\s*[a-z]+\s*/g) ?? []);
  function of(unit: string): number | undefined {
    const [, digits, rest = ''] =
      /^(-?\d+)(?:\.\d*)?\s*(.*)/s.exec(parts.find((part) => part.includes(unit))?.trim() ?? '') ?? [];
    const amount = Number(digits);
    return parts.length === 2 && rest.startsWith(unit) && amount >= 0 && amount < INT_LIMIT
      ? Math.abs(amount)
      : undefined;
  }
  return [
    ['memory', of('mb')],
    ['vcores', of('vcores')],
  ];
}

const MAX_LENGTH = 10_000;

/** `missing` is the amount of a type that a list of names leaves out. The other forms give none of a custom type. */
export function readResource(
  setting: Setting,
  custom: readonly string[],
  missing: number,
): ConfigurableResource | undefined {
  const types = ['memory', 'vcores', ...custom];
  const listed = custom.length > 0 ? `, with ${custom.join(', ')} as further names` : '';
  return setting.parse(`of the form ${FORMS}${listed}`, (text) => {
    if (text.length > MAX_LENGTH) return undefined;
    const isFraction = text.includes('%');
    const lower = text.toLowerCase();
    const amounts = text.includes('=')
      ? named(text, types, missing)
      : isFraction
        ? percentages(lower, types)
        : withUnits(lower);
    if (amounts.some(([, amount]) => amount === undefined)) return undefined;
    if (missing > 0 && text.includes('=') && !isFraction && !text.includes('vcores'))
      setting.warn(
        'Hadoop takes the vcores that this leaves out as none, so nothing runs under it; add "vcores=" and a number',
      );
    const resource = resourceOf(amounts.map(([type, amount = 0]) => [type, Math.min(amount, Number.MAX_SAFE_INTEGER)]));
    return isFraction ? { ...resource, isFraction } : resource;
  });
}
