// A step can leave the right state name and outputs, and the wrong memory. That shows only in some later step.

import type { Edge, Graph } from '../../../explorer/models/graph.ts';
import { canonicalText } from '../../../runtime/canonical.ts';

/** The pairs of states that are tried, before a difference is taken never to show. */
const MOST_PAIRS = 40;

/** A chart keeps its memory in `context`, and a service in `state` too. */
const PARTS = ['context', 'state'] as const;

type Saved = Partial<Record<(typeof PARTS)[number], Record<string, unknown>>>;

export interface Field {
  readonly part: (typeof PARTS)[number];
  readonly name: string;
}

export const fieldIn = (saved: Saved, { part, name }: Field): unknown => saved[part]?.[name];

export const fieldsOf = (...all: Saved[]): Field[] =>
  PARTS.flatMap((part) =>
    [...new Set(all.flatMap((saved) => Object.keys(saved[part] ?? {})))].sort().map((name) => ({ part, name })),
  );

export const differIn = (field: Field, a: Saved, b: Saved): boolean =>
  JSON.stringify(fieldIn(a, field)) !== JSON.stringify(fieldIn(b, field));

/** A saved actor, with one field as it is in another. */
export const withFieldOf = (saved: Saved, field: Field, other: Saved): string =>
  canonicalText({ ...saved, [field.part]: { ...saved[field.part], [field.name]: fieldIn(other, field) } });

export interface Imitator {
  savedAt(state: number): string;
  /** What a saved actor is after the event of an edge, or undefined if its state name or outputs are not the edge's. */
  imitate(saved: string, edge: Edge): string | undefined;
}

/** The fewest steps from a state after which a lookalike shows another state name or other outputs. */
export function stepsApart(graph: Graph & Imitator, start: number, lookalike: string): Edge[] | undefined {
  const pairs = new Map([[`${start} ${lookalike}`, { state: start, saved: lookalike, path: [] as Edge[] }]]);
  let tried = 0;
  for (const { state, saved, path } of pairs.values()) {
    if (tried++ === MOST_PAIRS) break;
    for (const edge of graph.edgesFrom(state)) {
      const after = graph.imitate(saved, edge);
      if (after === undefined) return [...path, edge];
      const key = `${edge.to} ${after}`;
      if (after !== graph.savedAt(edge.to) && !pairs.has(key))
        pairs.set(key, { state: edge.to, saved: after, path: [...path, edge] });
    }
  }
  return undefined;
}
