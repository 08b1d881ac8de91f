import { NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { DEFAULT_SCHEDULER_CONFIG } from '../../records/scheduler-config.ts';
import { quoted } from './definition.ts';
import type { Properties } from './properties.ts';

const TYPES_KEY = 'yarn.resource-types';
const TYPE_NAME = /^(?:[a-z\d](?:[a-z\d.-]*[a-z\d])?\/)?[a-z][\w.-]*$/i;

export const UNITS = new Map<string, number>([
  ...['p', 'n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P'].map((unit, index) => [unit, 1000 ** (index - 4)] as const),
  ...['Ki', 'Mi', 'Gi', 'Ti', 'Pi'].map((unit, index) => [unit, 1024 ** (index + 1)] as const),
]);

export const convert = (amount: number, from: string, to: string): number =>
  Math.trunc((amount * (UNITS.get(from) ?? 1)) / (UNITS.get(to) ?? 1));

export interface ResourceTypes {
  /** The unit of each type, by name; `memory` and `vcores` are among them. */
  readonly units: ReadonlyMap<string, string>;
  readonly custom: readonly string[];
  readonly minimumAllocation: Resource;
  readonly maximumAllocation: Resource;
}

export function resourceOf(amounts: Iterable<readonly [string, number]>): Resource {
  const { memory = 0, vcores = 0, ...custom } = Object.fromEntries(amounts);
  return plus(NO_RESOURCE, { memory, vcores, custom });
}

function readBounds(properties: Properties, type: 'memory' | 'vcores', mayBeZero: boolean): [number, number] {
  const [typeName, suffix] = type === 'memory' ? ['memory-mb', 'mb'] : [type, type];
  const keyOf = (bound: string): string => `yarn.scheduler.${bound}-allocation-${suffix}`;
  const least = properties.integer(keyOf('minimum')) ?? DEFAULT_SCHEDULER_CONFIG.minimumAllocation[type];
  const most = properties.integer(keyOf('maximum')) ?? DEFAULT_SCHEDULER_CONFIG.maximumAllocation[type];
  if (least < (mayBeZero ? 0 : 1)) properties.invalid(keyOf('minimum'), mayBeZero ? '0 or more' : 'above 0');
  else if (least > most) {
    const blamed = properties.has(keyOf('maximum')) ? 'maximum' : 'minimum';
    properties.error(keyOf(blamed), `the smallest container (${least}) is larger than the largest (${most})`);
  }
  const override = (bound: string, otherwise: number): number => {
    const value = properties.long(`${TYPES_KEY}.${typeName}.${bound}-allocation`) ?? -1;
    return value === -1 ? otherwise : value;
  };
  return [override('minimum', least), override('maximum', most)];
}

/** Only the Fair Scheduler allows a smallest container of 0. */
export function readResourceTypes(properties: Properties, isFair = false): ResourceTypes {
  const units = new Map([
    ['memory', 'Mi'],
    ['vcores', ''],
  ]);
  const bounds = new Map(
    (['memory', 'vcores'] as const).map((type) => [type as string, readBounds(properties, type, isFair)]),
  );
  for (const name of properties.list(TYPES_KEY) ?? []) {
    if (units.has(name) || name === 'memory-mb') {
      properties.error(TYPES_KEY, `${name} is built in or listed twice`);
    } else if (!TYPE_NAME.test(name)) {
      properties.error(TYPES_KEY, `${quoted(name)} is not a resource name, such as gpu or yarn.io/gpu`);
    } else {
      const key = (setting: string): string => `${TYPES_KEY}.${name}.${setting}`;
      const unit = properties.text(key('units')) ?? '';
      if (!UNITS.has(unit) || (unit && name.match(/^yarn\.io\/(gpu|fpga)$/)))
        properties.invalid(key('units'), 'a unit of this type');
      properties.choice(key('type'), { COUNTABLE: true }, (text) => text);
      units.set(name, unit);
      const most = Math.min(properties.long(key('maximum-allocation')) ?? Infinity, Number.MAX_SAFE_INTEGER);
      bounds.set(name, [properties.long(key('minimum-allocation')) ?? 0, most]);
    }
  }
  const bound = (end: 0 | 1): Resource => resourceOf(Array.from(bounds, ([name, both]) => [name, both[end]]));
  return { units, custom: [...units.keys()].slice(2), minimumAllocation: bound(0), maximumAllocation: bound(1) };
}

/** A queue's `maximum-allocation`, such as `memory-mb=4096,vcores=2`. A type that it leaves out comes to zero. */
export function readAllocation(properties: Properties, key: string, types: ResourceTypes): Resource | undefined {
  const aliases = new Map([
    ['memory-mb', 'memory'],
    ['gpu', 'yarn.io/gpu'],
    ['fpga', 'yarn.io/fpga'],
  ]);
  const amounts = new Map<string, number>();
  const text = properties.text(key);
  if (text === undefined) return undefined;
  for (const pair of text.trim().replace(/,$/, '').split(',')) {
    const [, name = '', digits, letter = ''] = /^([^=]+)=(\d+)\s?([mg]?)$/i.exec(pair.trim()) ?? [];
    if (!digits) return properties.invalid(key, 'a list such as memory-mb=4096,vcores=2, with units of M, G or none');
    const type = aliases.get(name) ?? name;
    if (!types.units.has(type)) return properties.error(key, `${quoted(type)} is not listed in ${TYPES_KEY}`);
    // Without a unit, Hadoop takes `memory-mb` as megabytes and `memory` as bytes.
    const unit = letter ? `${letter.toUpperCase()}i` : name === 'memory' ? '' : 'Mi';
    amounts.set(type, type === 'memory' ? convert(Number(digits), unit, 'Mi') : Number(digits));
  }
  return resourceOf(amounts);
}
