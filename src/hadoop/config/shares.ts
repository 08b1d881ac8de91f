import { absoluteOf, type Portion, percent, type Share } from '../../records/queue-config.ts';
import { NO_RESOURCE, type Resource } from '../../records/resource.ts';
import { quoted } from './definition.ts';
import { type Properties, parseJavaFloat } from './properties.ts';
import { convert, type ResourceTypes, resourceOf, UNITS } from './resource-types.ts';

export interface ShareContext {
  readonly properties: Properties;
  readonly types: ResourceTypes;
  readonly legacyQueueMode: boolean;
}

export const WEIGHTED_MAXIMUM = 'a maximum cannot be a weight';
const MAX_WEIGHT = 10_000;
const UNIT_HINT = 'the units that it knows are k, M, G, T, P, Ki, Mi, Gi, Ti and Pi';
const ABSOLUTE_FORM = /^\[[\w.,\-= /]+\]$/;
const VECTOR_FORM = /^\[[\w.,\-%/]+(=[\w.,\-%/]+)+\]$/;
/** With legacy queue mode off, this is what a queue has if Hadoop finds no capacity for it. */
export const NOTHING: Share = { kind: 'vector', portions: {} };

/** There, too, a maximum of nothing stands for the parent's. */
const PARENTS_MAXIMUM: Share = { kind: 'absolute', resource: NO_RESOURCE };

const withoutSpaces = (text: string): string => text.replaceAll(' ', '');
const isBracketed = (text: string): boolean => ABSOLUTE_FORM.test(text) || VECTOR_FORM.test(withoutSpaces(text));

/** The `name=amount` pairs between brackets, without those that Hadoop would pass over. */
function knownPairs({ properties, types }: ShareContext, key: string, text: string): [string, string][] {
  return text
    .slice(1, -1)
    .trim()
    .split(',')
    .flatMap((pair): [string, string][] => {
      const [name = '', amount] = pair.split('=');
      const type = name.trim() === 'memory-mb' ? 'memory' : name.trim();
      if (amount && types.units.has(type)) return [[type, amount]];
      const reason = amount ? `${quoted(type)} is not listed in yarn.resource-types` : 'it has no amount';
      if (pair) properties.warn(key, `Hadoop ignores ${quoted(pair)}: ${reason}`);
      return [];
    });
}

/** Hadoop parses this form for every bracketed value, in either queue mode. */
function readAbsolute(context: ShareContext, key: string, text: string): Share {
  const { properties, types, legacyQueueMode } = context;
  const amounts = knownPairs(context, key, text).flatMap(([type, amount]): [string, number][] => {
    const unit = /(?<![a-z])[a-z]*$/i.exec(amount)?.[0] ?? '';
    const digits = amount.slice(0, amount.length - unit.length);
    if (!UNITS.has(unit)) {
      if (legacyQueueMode) properties.warn(key, `Hadoop ignores ${type}=${amount}: ${UNIT_HINT}`);
    } else if (/^[+-]?\d+$/.test(digits)) {
      return [[type, unit ? convert(Number(digits), unit, types.units.get(type) ?? '') : Number(digits)]];
    } else properties.error(key, `${type} is ${quoted(amount)}, which is not a whole number without spaces`);
    return [];
  });
  const resource = resourceOf(amounts);
  return { kind: 'absolute', resource: resource.memory === 0 ? NO_RESOURCE : resource };
}

/** The amount that Hadoop validates, which in either queue mode is that of the absolute form. */
export function absoluteAt(context: ShareContext, key: string): Resource | undefined {
  const text = context.properties.peek(key) ?? '';
  const resource = ABSOLUTE_FORM.test(text) ? absoluteOf(readAbsolute(context, key, text)) : undefined;
  return resource?.memory ? resource : undefined;
}

/** Likewise this form, whose amounts may also be percentages and weights. */
function readVector(context: ShareContext, key: string, text: string): Share {
  const portions: Record<string, Portion> = {};
  for (const [type, amount] of knownPairs(context, key, withoutSpaces(text))) {
    const suffix = amount.replace(/[\d.]/g, '');
    if (!amount.endsWith(suffix)) continue;
    const value = parseJavaFloat(amount.slice(0, amount.length - suffix.length));
    if (value === undefined) context.properties.error(key, `${type} is ${quoted(amount)}, which is not a number`);
    else if (suffix === '%' || suffix === 'w') portions[type] = { kind: suffix === '%' ? 'percent' : 'weight', value };
    else {
      const unit = context.types.units.get(type) ?? '';
      const isConverted = suffix !== '' && UNITS.has(suffix);
      if (suffix && !isConverted && !context.legacyQueueMode)
        context.properties.warn(key, `Hadoop takes ${type}=${amount} as ${value}: ${UNIT_HINT}`);
      portions[type] = { kind: 'absolute', value: isConverted ? convert(Math.trunc(value), suffix, unit) : value };
    }
  }
  if (!portions.memory?.value) return NOTHING;
  const entries = Object.entries(portions);
  if (entries.some(([, { kind }]) => kind !== 'absolute')) return { kind: 'vector', portions };
  return { kind: 'absolute', resource: resourceOf(entries.map(([type, { value }]) => [type, Math.trunc(value)])) };
}

function readBracketed(context: ShareContext, key: string, text: string): Share | undefined {
  const absolute = ABSOLUTE_FORM.test(text) ? readAbsolute(context, key, text) : undefined;
  const vector = VECTOR_FORM.test(withoutSpaces(text)) ? readVector(context, key, text) : NOTHING;
  if (!context.legacyQueueMode) return vector;
  if (absolute) return absolute;
  const reason = text.includes('%')
    ? 'percentages in brackets need legacy-queue-mode.enabled=false'
    : 'it has spaces around it';
  return context.properties.warn(key, `Hadoop ignores ${quoted(text)}: ${reason}`);
}

function readWeight({ properties }: ShareContext, key: string, text: string): Share | undefined {
  const value = parseJavaFloat(text.slice(0, text.indexOf('w')));
  if (value === -1) return undefined;
  if (value !== undefined && value >= 0 && value <= MAX_WEIGHT) return { kind: 'weight', value };
  return properties.invalid(key, `a weight from 0w to ${MAX_WEIGHT}w`);
}

function readPercent({ properties }: ShareContext, key: string, text: string): number | undefined {
  const value = parseJavaFloat(text);
  if (value !== undefined) return value;
  if (text !== text.trim() && (text.trim().endsWith('w') || isBracketed(text.trim()))) return properties.untrimmed(key);
  return properties.invalid(key, text.includes('%') ? 'a number: leave out the % sign' : 'a number');
}

/** With legacy queue mode off Hadoop reads a number again, more strictly, and takes a failure as nothing. */
function survivesSecondReading({ properties, legacyQueueMode }: ShareContext, key: string, text: string): boolean {
  if (legacyQueueMode || /^[\d.]+w?(\n|$)/.test(withoutSpaces(text))) return true;
  properties.warn(key, `with legacy queue mode off, Hadoop ignores ${quoted(text)}: write plain digits on one line`);
  return false;
}

/** A queue's `capacity`. Root's is the whole cluster whatever it says, but an absolute one still bounds its children. */
export function readCapacity(context: ShareContext, key: string, isRoot: boolean): Share {
  const { properties, legacyQueueMode } = context;
  const unset = isRoot ? percent(100) : legacyQueueMode ? percent(0) : NOTHING;
  const text = properties.text(key);
  if (text === undefined) return unset;
  if (isBracketed(text)) return readBracketed(context, key, text) ?? unset;
  if (text.endsWith('w')) {
    const weight = readWeight(context, key, text);
    return weight && survivesSecondReading(context, key, text) ? weight : unset;
  }
  if (isRoot) {
    if (parseJavaFloat(text) !== 100) properties.warn(key, `Hadoop ignores ${quoted(text)}: root always has 100`);
    return unset;
  }
  const value = readPercent(context, key, text);
  if (value === undefined) return unset;
  if (value < 0 || value > 100) return properties.invalid(key, 'a percentage from 0 to 100') ?? unset;
  return survivesSecondReading(context, key, text) ? percent(value) : unset;
}

/** A queue's `maximum-capacity`. Hadoop checks the range only of one for a label, and only there refuses -1. */
export function readMaximumCapacity(context: ShareContext, key: string, isRoot: boolean, isLabelled: boolean): Share {
  const { properties, legacyQueueMode } = context;
  const unset = legacyQueueMode || isRoot ? percent(100) : PARENTS_MAXIMUM;
  const text = properties.text(key);
  if (text === undefined) return unset;
  if (isBracketed(text)) {
    const share = readBracketed(context, key, text) ?? NOTHING;
    return share === NOTHING || (share.kind === 'absolute' && share.resource.memory === 0) ? unset : share;
  }
  if (isLabelled && isRoot) return unset;
  if (text.endsWith('w')) {
    if (isLabelled && !legacyQueueMode) return { kind: 'weight', value: 0 };
    return properties[isLabelled ? 'warn' : 'error'](key, WEIGHTED_MAXIMUM) ?? unset;
  }
  const value = readPercent(context, key, text);
  if (value === undefined) return unset;
  if (isLabelled && (value < 0 || value > 100)) return properties.invalid(key, 'a percentage from 0 to 100') ?? unset;
  return value !== -1 && (isRoot || survivesSecondReading(context, key, text)) ? percent(value) : unset;
}
