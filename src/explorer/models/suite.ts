import type { ChartCoverage } from './coverage.ts';
import { type CoverOptions, coveringPaths } from './covering-paths.ts';
import type { Graph, ModelEvent, Observation } from './graph.ts';

const SUITE_VERSION = 1;

export interface SuiteStep extends Observation {
  readonly event: ModelEvent;
}

/** A model's covering paths as plain JSON, with what is expected after each step. */
export interface Suite {
  readonly version: number;
  readonly target: string;
  readonly description: string;
  /** False if a behaviour may have no test. */
  readonly complete: boolean;
  /** Why it is not complete, in sentences: a limit on states or paths, or what a scenario leaves out. */
  readonly leftOut: readonly string[];
  readonly coverage: Readonly<Record<string, ChartCoverage>>;
  readonly paths: readonly { readonly name: string; readonly steps: readonly SuiteStep[] }[];
}

export const describeGaps = ({ complete, leftOut = [] }: Suite): string[] =>
  complete ? [] : ['Some behaviour may have no test.', ...leftOut];

export function suiteOf(graph: Graph, options?: CoverOptions): Suite {
  const { paths: found, complete } = coveringPaths(graph, options);
  const paths = found.map(({ name, edges }) => ({
    name,
    edges: graph.rehearse?.(edges.map(({ event }) => event)) ?? edges,
  }));
  const leftOut = [...(complete ? [] : ['The model is too large to cover in full.']), ...(graph.leftOut?.() ?? [])];
  return {
    version: SUITE_VERSION,
    target: graph.name,
    description: graph.description,
    complete: leftOut.length === 0,
    leftOut,
    coverage: graph.coverage(paths.flatMap(({ edges }) => edges.flatMap(({ transitions }) => transitions))),
    paths: paths.map(({ name, edges }) => ({
      name,
      steps: edges.map(({ event, state, outputs, context }) => ({
        event,
        state,
        outputs,
        ...(context && { context }),
      })),
    })),
  };
}
