import { tidied } from './draw.ts';
import type { Workload } from './workload.ts';

/** The fields that name what a thing is, or without which it would not be valid. */
const ESSENTIAL = new Set(['call', 'args', 'type', 'times', 'nodes', 'resourceManager']);
/** A queue's settings depend on each other. */
const INDIVISIBLE = new Set(['queues', 'preemption', 'topology', 'placement', 'fileSizes']);
const COUNTS = new Set(['count', 'times', 'drops', 'duplicates', 'failedDownloads', 'failedProcesses', 'failedWrites']);

/** Each value that is one step simpler: the large steps first. */
function* simpler(value: unknown, field = ''): Iterable<unknown> {
  if (typeof value === 'number' && value > 1 && COUNTS.has(field)) yield value - 1;
  if (typeof value !== 'object' || value === null || INDIVISIBLE.has(field)) return;
  if (Array.isArray(value)) {
    // Nodes are named by their places, and arguments go by theirs.
    if (field === 'nodes') return yield* value.length > 1 ? [value.slice(0, -1)] : [];
    for (const index of field === 'args' ? [] : value.keys()) yield value.toSpliced(index, 1);
    for (const [index, item] of value.entries()) for (const each of simpler(item)) yield value.with(index, each);
    return;
  }
  const entries = Object.entries(value);
  for (const [name] of entries) if (!ESSENTIAL.has(name)) yield { ...value, [name]: undefined };
  for (const [name, item] of entries) for (const each of simpler(item, name)) yield { ...value, [name]: each };
}

/** Simplifies a workload for as long as `retry` finds the same trouble in it. */
export function shrinkWorkload<Find extends { readonly workload: Workload }>(
  found: Find,
  retry: (workload: Workload, earlier: Find) => Find | undefined,
): Find {
  let best = found;
  // The steps before `next` have failed once, and are tried again only after all the rest.
  for (let next = 0, hasShrunk = false; ; ) {
    const workload = [...simpler(best.workload)][next] as Workload | undefined;
    if (!workload && !hasShrunk) return best;
    const again = workload && retry(tidied(workload), best);
    if (again) [best, hasShrunk] = [again, true];
    else if (workload) next++;
    else [next, hasShrunk] = [0, false];
  }
}
