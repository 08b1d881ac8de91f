import { TestModel } from '@xstate/test';
import type { ActorLogic, Snapshot } from 'xstate';
import type { PathGenerator, TestParam, TestPath, TestPathResult, TraversalOptions } from 'xstate/graph';
import type { Effect } from '../../runtime/effects.ts';
import type { ChartCoverage } from './coverage.ts';
import { type CoverOptions, coveringPaths } from './covering-paths.ts';
import { type Edge, edgeFor, type Graph, type ModelEvent, type Observation, UNBORN } from './graph.ts';

/** What a model expects after a step. It is plain JSON. */
export type ModelSnapshot = Snapshot<undefined> & {
  /** The state. It is null before `CREATE`. */
  readonly value: unknown;
  /** A statechart's context, or the tracker's summary. */
  readonly context?: unknown;
  /** The part of that which an adapter may give as its `context`. */
  readonly observed?: Observation['context'];
  /** What the step put out. */
  readonly outputs: readonly Effect[];
  /** The statechart transitions that the step took. */
  readonly transitions: readonly string[];
  /** Tells apart states that look the same. It has a meaning only in the model that made it. */
  readonly id: number;
};

// The declarations of @xstate/test do not compile against today's xstate, so none may show in ours. Those of
// xstate/graph, which succeeded it, describe the same objects.
export interface ModelPath extends TestPath<ModelSnapshot, ModelEvent> {
  testSync(params: TestParam<ModelSnapshot, ModelEvent>): TestPathResult;
}

export interface PathOptions
  extends Omit<TraversalOptions<ModelSnapshot, ModelEvent, unknown>, 'limit' | 'filterEvents'> {
  readonly traversalLimit?: number;
}

/** A `TestModel` of `@xstate/test`. Its `logic` and `options` also suit the functions of `xstate/graph`. */
export interface Model {
  readonly logic: ActorLogic<ModelSnapshot, ModelEvent, unknown>;
  readonly options: PathOptions;
  getPaths(generator: PathGenerator<ModelSnapshot, ModelEvent, unknown>, options?: PathOptions): ModelPath[];
  getShortestPaths(options?: PathOptions): ModelPath[];
  getShortestPathsFrom(paths: ModelPath[], options?: PathOptions): ModelPath[];
  getSimplePaths(options?: PathOptions): ModelPath[];
  getSimplePathsFrom(paths: ModelPath[], options?: PathOptions): ModelPath[];
  getPathsFromEvents(events: ModelEvent[], options?: PathOptions): ModelPath[];
  getAllStates(): ModelSnapshot[];
  /** A few runs, each to an end, that take every transition and show each kind of output that it can have. */
  getCoveringPaths(options?: CoverOptions): ModelPath[];
  /** The states and transitions of each statechart that these paths reach, and those that they miss. */
  getCoverage(paths: readonly Pick<ModelPath, 'steps'>[]): Record<string, ChartCoverage>;
}

type Base = TestModel<ModelSnapshot, ModelEvent, unknown>;

type Paths = ReturnType<Base['getPaths']>;

const ACTIVE = { status: 'active', output: undefined, error: undefined } as const;
const BEFORE_CREATION: ModelSnapshot = { ...ACTIVE, value: null, outputs: [], transitions: [], id: UNBORN };

function snapshotAfter(graph: Graph, { state, outputs, context: observed, transitions, to }: Edge): ModelSnapshot {
  return {
    ...ACTIVE,
    value: state,
    context: graph.contextOf(to),
    ...(observed && { observed }),
    outputs,
    transitions,
    id: to,
  };
}

function pathAlong(graph: Graph, edges: readonly Edge[], first: ModelPath['steps'] = []) {
  const steps = [...first, ...edges.map((edge) => ({ event: edge.event, state: snapshotAfter(graph, edge) }))];
  return { steps, state: steps.at(-1)?.state ?? BEFORE_CREATION, weight: edges.length };
}

// @xstate/test cannot run a machine that emits or takes input, so it is given the graph of that machine's steps.
function logicOf(graph: Graph): ActorLogic<ModelSnapshot, ModelEvent> {
  return {
    getInitialSnapshot: () => BEFORE_CREATION,
    transition: ({ id }, event) => snapshotAfter(graph, edgeFor(graph, id, event)),
    getPersistedSnapshot: (snapshot) => snapshot,
  };
}

class GraphModel extends TestModel<ModelSnapshot, ModelEvent, unknown> {
  readonly #graph: Graph;

  constructor(graph: Graph) {
    super(logicOf(graph), {
      events: ({ id }) => graph.edgesFrom(id).map(({ event }) => event),
      // A traversal keeps one snapshot per key, so those with different outputs need different keys.
      serializeState: ({ id, value, outputs, transitions }) => JSON.stringify([id, value, outputs, transitions]),
      stateMatcher: ({ value }, key) => graph.matches?.(value, key) ?? value === key,
    });
    this.#graph = graph;
  }

  override getPaths(...parameters: Parameters<Base['getPaths']>): Paths {
    return this.#rehearsed(super.getPaths(...parameters));
  }

  override getShortestPathsFrom(...parameters: Parameters<Base['getShortestPathsFrom']>): Paths {
    return this.#rehearsed(super.getShortestPathsFrom(...parameters));
  }

  override getSimplePathsFrom(...parameters: Parameters<Base['getSimplePathsFrom']>): Paths {
    return this.#rehearsed(super.getSimplePathsFrom(...parameters));
  }

  override getPathsFromEvents(...parameters: Parameters<Base['getPathsFromEvents']>): Paths {
    return this.#rehearsed(super.getPathsFromEvents(...parameters));
  }

  /** A path that starts further on than `CREATE` is rehearsed once it is joined to its beginning. */
  #rehearsed(paths: Paths): Paths {
    const graph = this.#graph;
    return paths.flatMap((path) => {
      const start = path.steps.findIndex(({ event }) => event.type === 'CREATE');
      if (!graph.rehearse || start < 0) return path;
      const edges = graph.rehearse(path.steps.slice(start).map(({ event }) => event));
      return super.getPaths(() => [pathAlong(graph, edges, path.steps.slice(0, start))]);
    });
  }

  getCoveringPaths(options?: CoverOptions): ModelPath[] {
    const graph = this.#graph;
    return coveringPaths(graph, options).paths.map(({ name, edges }) => {
      const [testable] = this.getPaths(() => [pathAlong(graph, edges)]) as [ModelPath];
      return { ...testable, description: name };
    });
  }

  getCoverage(paths: readonly Pick<ModelPath, 'steps'>[]): Record<string, ChartCoverage> {
    return this.#graph.coverage(paths.flatMap(({ steps }) => steps.flatMap(({ state }) => state.transitions)));
  }

  /** Before `CREATE` there is nothing to check, not even for the `*` test. */
  override async testState(...[params, state, options]: Parameters<Base['testState']>): Promise<void> {
    if (state.id !== UNBORN) await super.testState(params, state, options);
  }

  override testStateSync(...[params, state, options]: Parameters<Base['testStateSync']>): void {
    if (state.id !== UNBORN) super.testStateSync(params, state, options);
  }
}

export const modelOf = (graph: Graph): Model => new GraphModel(graph);
