/** An amount of a node: memory in MB, virtual cores, and any custom resource types by name. */
export interface Resource {
  readonly memory: number;
  readonly vcores: number;
  readonly custom?: Readonly<Record<string, number>>;
}

/** `default` counts memory alone; `dominant` counts every resource type. */
export type Calculator = 'default' | 'dominant';

export const NO_RESOURCE: Resource = { memory: 0, vcores: 0 };

/** Applies `operation` to each resource type. Custom types that come to zero are left out, so equal amounts look equal. */
export function combine(a: Resource, b: Resource, operation: (a: number, b: number) => number): Resource {
  const memory = operation(a.memory, b.memory);
  const vcores = operation(a.vcores, b.vcores);
  if (!a.custom && !b.custom) return { memory, vcores };
  const amounts = Object.keys({ ...a.custom, ...b.custom })
    .sort()
    .map((name) => [name, operation(a.custom?.[name] ?? 0, b.custom?.[name] ?? 0)] as const)
    .filter(([, amount]) => amount !== 0);
  return amounts.length > 0 ? { memory, vcores, custom: Object.fromEntries(amounts) } : { memory, vcores };
}

/** The scheduler spends much of its time here, so the usual two types go without a call for each. */
export const plus = (a: Resource, b: Resource): Resource =>
  a.custom || b.custom ? combine(a, b, (x, y) => x + y) : { memory: a.memory + b.memory, vcores: a.vcores + b.vcores };

export const minus = (a: Resource, b: Resource): Resource =>
  a.custom || b.custom ? combine(a, b, (x, y) => x - y) : { memory: a.memory - b.memory, vcores: a.vcores - b.vcores };

export function fitsIn(wanted: Resource, space: Resource, calculator: Calculator): boolean {
  if (wanted.memory > space.memory) return false;
  if (calculator === 'default') return true;
  if (wanted.vcores > space.vcores) return false;
  return (
    !wanted.custom || Object.entries(wanted.custom).every(([name, amount]) => amount <= (space.custom?.[name] ?? 0))
  );
}

export const isSame = (a: Resource, b: Resource): boolean => fitsIn(a, b, 'dominant') && fitsIn(b, a, 'dominant');

export function describeResource({ memory, vcores, custom = {} }: Resource): string {
  const extras = Object.entries(custom).map(([name, amount]) => `${amount} ${name}`);
  return [`${memory} MB`, `${vcores} vcore${vcores === 1 ? '' : 's'}`, ...extras].join(', ');
}
