// Picks a few runs that between them show every behaviour of a graph.
import { type Edge, type Graph, UNBORN } from './graph.ts';

export const DEFAULT_STATES_SEARCHED = 100_000;
/** A run that has not ended after this many steps is cut short. */
const LONGEST_PATH = 2000;
/** Nobody would read or run more. */
const MOST_PATHS = 200;

export interface CoverOptions {
  /** How many states to search breadth-first. Default 100,000. A tenth as many may then be searched in depth. */
  readonly maxStates?: number;
  readonly onProgress?: (statesSearched: number) => void;
}

export interface Cover {
  readonly paths: readonly { readonly name: string; readonly edges: readonly Edge[] }[];
  /** Whether the paths are known to show every behaviour. */
  readonly complete: boolean;
}

/** An edge, with a way to reach it. */
interface Route {
  readonly edge: Edge;
  readonly before: Route | undefined;
}

function edgesOf(route: Route): Edge[] {
  const edges: Edge[] = [];
  for (let at: Route | undefined = route; at; at = at.before) edges.push(at.edge);
  return edges.reverse();
}

/** Carries a path on to an end. While it is short, it turns aside for any edge that is `wanted`. */
function finish(graph: Graph, path: Edge[], wanted: (edge: Edge) => boolean, taken: (edge: Edge) => void): void {
  const visited = new Set(path.map(({ to }) => to));
  while (path.length < LONGEST_PATH) {
    const edges = graph.edgesFrom(path.at(-1)?.to ?? UNBORN);
    const detour = path.length < graph.longestTour ? edges.find(wanted) : undefined;
    const next = detour ?? edges.find(({ to }) => !visited.has(to));
    if (!next) return;
    path.push(next);
    visited.add(next.to);
    taken(next);
  }
}

/** A route to each behaviour: a shortest one, if the search met it. */
function findBehaviours(graph: Graph, { maxStates = DEFAULT_STATES_SEARCHED, onProgress }: CoverOptions) {
  const routes = new Map<number, Route | undefined>([[UNBORN, undefined]]);
  const found = new Map<string, Route>();
  const searched = new Set<number>();
  function search(state: number): void {
    if (searched.has(state)) return;
    searched.add(state);
    for (const edge of graph.edgesFrom(state)) {
      const route = { edge, before: routes.get(state) };
      if (!routes.has(edge.to)) routes.set(edge.to, route);
      if (!found.has(edge.behaviour)) found.set(edge.behaviour, route);
    }
    if (searched.size % 1000 === 0) onProgress?.(searched.size);
  }

  for (const state of routes.keys()) {
    if (searched.size >= maxStates) break;
    search(state);
  }
  if (searched.size === routes.size) return { found, complete: true };
  // A large graph ends far beyond the search, so each behaviour is followed to an end, and so is each that this turns up.
  for (const route of found.values()) {
    if (searched.size >= maxStates * 1.1) break;
    search(route.edge.to);
    finish(
      graph,
      edgesOf(route),
      () => false,
      ({ to }) => search(to),
    );
  }
  return { found, complete: searched.size === routes.size };
}

/** Each behaviour's route, and on from it the steps that would show up a slip there. */
function checksOf(graph: Graph, routes: Iterable<Route>): Edge[][] {
  const shown = new Set<string>();
  return [...routes].flatMap((route) => {
    const path = edgesOf(route);
    return (graph.slipsOf?.(path) ?? []).flatMap(({ name, stepsApart }) => {
      const steps = shown.has(name) ? undefined : stepsApart();
      if (steps) shown.add(name);
      return steps ? [[...path, ...steps]] : [];
    });
  });
}

const beginsWith = (path: readonly Edge[], start: readonly Edge[]): boolean =>
  start.every((edge, index) => edge === path[index]);

export function coveringPaths(graph: Graph, options: CoverOptions = {}): Cover {
  const { mostPaths = MOST_PATHS } = graph;
  const { found, complete } = findBehaviours(graph, options);
  const covered = new Set<string>();
  const cover = ({ behaviour }: Edge): void => void covered.add(behaviour);
  const paths: Edge[][] = [];
  let isCut = false;
  function add(path: Edge[]): void {
    isCut ||= paths.length === mostPaths;
    if (isCut) return;
    path.forEach(cover);
    finish(graph, path, (edge) => !covered.has(edge.behaviour), cover);
    paths.push(path);
  }

  // The furthest first, because the way there covers much else.
  for (const check of checksOf(graph, found.values()).sort((a, b) => b.length - a.length))
    if (!paths.some((path) => beginsWith(path, check))) add(check);
  for (const [behaviour, route] of [...found].reverse()) if (!covered.has(behaviour)) add(edgesOf(route));
  const named = paths.reverse().map((edges, index) => ({ name: `${index + 1}. ${graph.title(edges)}`.trim(), edges }));
  return { paths: named, complete: complete && !isCut };
}
