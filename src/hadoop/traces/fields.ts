import { InputError } from '../../records/errors.ts';

/** Above any time in milliseconds since 1970, and low enough for sums to stay exact. */
const LARGEST = 1e14;

interface Range {
  readonly least?: number;
  readonly most?: number;
}

/** One JSON object. Whatever is wrong with a field is an `InputError` that names the file, the line and the field. */
export class Fields {
  readonly #values: Readonly<Record<string, unknown>>;
  readonly #parent: Fields | string;
  readonly #key: string;
  readonly #index: number | undefined;

  /** `parent` is the place of an outermost object. */
  constructor(value: unknown, parent: Fields | string, key = '', index?: number) {
    this.#parent = parent;
    this.#key = key;
    this.#index = index;
    this.#values = value as Record<string, unknown>;
    if (typeof value !== 'object' || value === null || Array.isArray(value)) this.fail('', 'must be an object');
  }

  toJSON(): unknown {
    return this.#values;
  }

  keys(): string[] {
    return Object.keys(this.#values);
  }

  has(key: string): boolean {
    return this.#values[key] !== undefined && this.#values[key] !== null;
  }

  /** Hadoop's tools write numbers both bare and in quotes. */
  optionalNumber(key: string, range?: Range): number | undefined {
    return this.has(key) ? this.#numberFrom(this.#values[key], key, range) : undefined;
  }

  number(key: string, range?: Range): number {
    return this.optionalNumber(key, range) ?? this.fail(key, 'is missing');
  }

  optionalWhole(key: string, range?: Range): number | undefined {
    const value = this.optionalNumber(key, range);
    return value === undefined || Number.isInteger(value) ? value : this.fail(key, `must be whole, and is ${value}`);
  }

  whole(key: string, range?: Range): number {
    return this.optionalWhole(key, range) ?? this.fail(key, 'is missing');
  }

  /** Milliseconds since 1970. As such, the seconds of any year from 2001 to 2096 would lie in its first weeks. */
  moment(key: string): number {
    const value = this.whole(key);
    return value >= 1e9 && value < 4e9
      ? this.fail(key, `must be in milliseconds, and ${value} looks like seconds`)
      : value;
  }

  numbers(key: string): number[] {
    return this.#list(key).map((value, index) => this.#numberFrom(value, `${key}[${index}]`));
  }

  /** Blank text counts as absent. */
  optionalText(key: string): string | undefined {
    const value = this.#values[key] ?? '';
    if (typeof value === 'object') this.fail(key, 'must be text');
    return String(value).trim() || undefined;
  }

  text(key: string): string {
    return this.optionalText(key) ?? this.fail(key, 'is missing');
  }

  /** One of an enumeration's names, in any letter case. */
  optionalChoice<Name extends string>(key: string, names: readonly Name[]): Name | undefined {
    const text = this.optionalText(key)?.toUpperCase();
    if (text === undefined) return undefined;
    return names.find((name) => name === text) ?? this.fail(key, `must be one of ${names.join(', ')}`);
  }

  choice<Name extends string>(key: string, names: readonly Name[]): Name {
    return this.optionalChoice(key, names) ?? this.fail(key, 'is missing');
  }

  texts(key: string): string[] {
    return this.#list(key).map((value, index) =>
      typeof value === 'object' && value !== null ? this.fail(`${key}[${index}]`, 'must be text') : String(value),
    );
  }

  object(key: string): Fields {
    return this.has(key) ? new Fields(this.#values[key], this, key) : this.fail(key, 'is missing');
  }

  /** An absent list is empty. */
  objects(key: string): Fields[] {
    return this.#list(key).map((value, index) => new Fields(value, this, key, index));
  }

  fail(key: string, problem: string): never {
    throw new InputError(`${this.#pathTo(key)} ${problem}`);
  }

  #pathTo(key: string): string {
    if (typeof this.#parent === 'string') return `${this.#parent}: ${key || 'this object'}`;
    const own = this.#parent.#pathTo(this.#index === undefined ? this.#key : `${this.#key}[${this.#index}]`);
    return key ? `${own}.${key}` : own;
  }

  /** Some of Hadoop's REST answers give a list of one as the item alone. */
  #list(key: string): unknown[] {
    const value = this.#values[key] ?? [];
    return Array.isArray(value) ? value : [value];
  }

  #numberFrom(given: unknown, key: string, { least = 0, most = LARGEST }: Range = {}): number {
    const value = typeof given === 'string' && given.trim() !== '' ? Number(given) : given;
    if (typeof value === 'number' && value >= least && value <= most) return value;
    const isOpen = most >= LARGEST && !((value as number) > most);
    const range = !isOpen ? ` from ${least} to ${most}` : least > -LARGEST ? ` of ${least} or more` : '';
    const shown = typeof given === 'object' ? 'not one' : JSON.stringify(given).slice(0, 40);
    return this.fail(key, `must be a number${range}, and is ${shown}`);
  }
}

/** For a time or a size that Hadoop writes as -1 or 0 when it does not know it. */
export const known = (fields: Fields, key: string): number | undefined => {
  const value = fields.optionalNumber(key, { least: -LARGEST }) ?? 0;
  return value > 0 ? Math.ceil(value) : undefined;
};
