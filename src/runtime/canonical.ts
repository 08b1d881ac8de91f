const byKey = (a: readonly [unknown, unknown], b: readonly [unknown, unknown]): number =>
  (a[0] as string) < (b[0] as string) ? -1 : 1;

/** A Map whose insertion order matters, and so is saved. */
export class OrderedMap<Key, Value> extends Map<Key, Value> {}

/**
 * Turns data that may hold Maps and Sets into JSON data in which equal contents look equal: keys and members are
 * sorted, and undefined fields left out. Insertion order is lost, so keep anything ordered in an array or an OrderedMap.
 */
export function toCanonical(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(toCanonical);
  if (value instanceof Set) return { $set: [...value].sort() };
  if (value instanceof OrderedMap) return { $ordered: [...value].map(toCanonical) };
  if (value instanceof Map) return { $map: [...value].sort(byKey).map(toCanonical) };
  return copyOf(value, Object.keys(value).sort(), toCanonical);
}

/** A search spends much of its time here, and `Object.fromEntries` takes several times as long. */
function copyOf(value: object, names: readonly string[], convert: (field: unknown) => unknown): object {
  let copy: Record<string, unknown> = {};
  for (const name of names) {
    const field = (value as Record<string, unknown>)[name];
    if (field === undefined) continue;
    // Assigning to this name would set the prototype.
    if (name === '__proto__') copy = { ...copy, [name]: convert(field) };
    else copy[name] = convert(field);
  }
  return copy;
}

export const canonicalText = (value: unknown): string => JSON.stringify(toCanonical(value));

const entriesFrom = (entries: unknown[]) => fromCanonical(entries) as [unknown, unknown][];

/** The reverse of `toCanonical`. The result shares nothing with its argument. */
export function fromCanonical(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(fromCanonical);
  if ('$set' in json && Array.isArray(json.$set)) return new Set(json.$set);
  if ('$map' in json && Array.isArray(json.$map)) return new Map(entriesFrom(json.$map));
  if ('$ordered' in json && Array.isArray(json.$ordered)) return new OrderedMap(entriesFrom(json.$ordered));
  return copyOf(json, Object.keys(json), fromCanonical);
}

/** Adds to a history, and forgets its oldest entries once it holds more than `limit`. */
export function remember<Key, Value>(history: OrderedMap<Key, Value>, key: Key, value: Value, limit: number): void {
  history.set(key, value);
  for (const oldest of history.keys()) {
    if (history.size <= limit) return;
    history.delete(oldest);
  }
}
