import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';
import { type ChartCoverage, tally } from '../../../explorer/models/coverage.ts';
import { eventsOfStep, type Graph } from '../../../explorer/models/graph.ts';
import { remembered } from '../../../explorer/remembered.ts';
import { machines } from '../../../machines/charts.ts';
import type { Message } from '../../../runtime/effects.ts';
import type { RunningActor } from '../../../runtime/running-actor.ts';
import { serviceChildren } from '../../../runtime/service.ts';
import type { ActorSnapshot, AnySystemEvent, Stepped } from '../../../runtime/system-events.ts';
import type { ActorView } from '../../../runtime/view.ts';

interface Row {
  readonly definition: AnyTransitionDefinition;
  readonly from: string;
  readonly to: string;
  readonly label: string;
}

const ALWAYS = 'always';

function rowsFrom(state: AnyStateNode, { root, events }: AnyStateMachine): Row[] {
  return [...events, ALWAYS].flatMap((type: string) => {
    const candidates = [state, root].flatMap(
      (node) => (type === ALWAYS ? node.always : node.transitions.get(type)) ?? [],
    );
    const unguarded = candidates.findIndex(({ guard }) => !guard);
    return candidates.slice(0, unguarded < 0 ? undefined : unguarded + 1).map((definition) => {
      const to = (definition.target?.[0] ?? state).key;
      const label = `${state.key} ${type}${definition.guard ? ` [${definition.guard}]` : ''} → ${to}`;
      return { definition, from: state.key, to, label };
    });
  });
}

const tables = new Map<AnyStateMachine, Row[]>();

const rowsOf = (chart: AnyStateMachine): Row[] =>
  remembered(tables, chart, () =>
    (Object.values(chart.states) as AnyStateNode[])
      .filter(({ type }) => type !== 'final')
      .flatMap((state) => rowsFrom(state, chart)),
  );

const nameOf = (kind: string, { label }: Row): string => `${kind}: ${label}`;

/** The transitions that a step took, each as `KIND: TRANSITION`. None unless the kind is one of our charts. */
function transitionsTaken({ value, context }: ActorSnapshot, { kind, message, snapshot }: Stepped): string[] {
  const chart = machines.get(kind);
  if (!chart || !Object.hasOwn(chart.states, value as string)) return [];
  const [taken] = chart.getTransitionData(chart.resolveState({ value: value as string, context }), message);
  const first = rowsOf(chart).find(({ from, definition }) => from === value && definition === taken);
  if (!first) return [];
  const eventless = rowsOf(chart).filter(
    ({ from, to, definition }) => !definition.eventType && from === first.to && to === snapshot.value,
  );
  return [first, ...eventless].map((row) => nameOf(kind, row));
}

/** The eventless transition that an actor took as it started, if it took one. */
export function transitionsOfStart(kind: string, { value }: ActorSnapshot): string[] {
  const chart = machines.get(kind);
  const isTaken = ({ from, to, definition }: Row) =>
    !definition.eventType && from === chart?.config.initial && to === value;
  return chart
    ? rowsOf(chart)
        .filter(isTaken)
        .map((row) => nameOf(kind, row))
    : [];
}

/** Steps an actor, and says which transitions that took: its own, and those of the lifecycles that it steps itself. */
export function transitionsOfStep(
  actor: RunningActor,
  from: string,
  message: Message,
): { step: Stepped; transitions: string[] } {
  const coverage = new Coverage();
  for (const each of [actor, ...serviceChildren(actor.snapshot)]) coverage.resume(each);
  const step = actor.step(from, message, 0);
  for (const event of eventsOfStep(step, actor)) coverage.observe(event);
  return { step, transitions: [...coverage.taken] };
}

/** Counts which states and transitions of yarnlet's statecharts have been reached. */
export class Coverage {
  /** Each as `KIND: TRANSITION`. */
  readonly taken: Set<string>;
  readonly #latest = new Map<string, ActorSnapshot>();

  constructor(transitions: Iterable<string> = []) {
    this.taken = new Set(transitions);
  }

  /** Subscribe it to a system's `events$`. An actor counts if its start was observed. */
  readonly observe = (event: AnySystemEvent): void => {
    if (!('kind' in event) || !machines.has(event.kind)) return;
    const before = this.#latest.get(event.address);
    if (event.type === 'spawned')
      for (const name of transitionsOfStart(event.kind, event.snapshot)) this.taken.add(name);
    if (event.type === 'stepped' && before) {
      for (const name of transitionsTaken(before, event)) this.taken.add(name);
    }
    if (event.type === 'stopped') this.#latest.delete(event.address);
    else this.#latest.set(event.address, event.snapshot);
  };

  /** @internal For an actor whose start was not observed. */
  resume({ address, snapshot }: ActorView): void {
    this.#latest.set(address, snapshot);
  }

  /** The transitions of every chart that were not taken, each as `KIND: TRANSITION`. */
  missing(): string[] {
    const all = [...machines].flatMap(([kind, chart]) => rowsOf(chart).map((row) => nameOf(kind, row)));
    return all.filter((name) => !this.taken.has(name));
  }

  /** By the name of each chart that took a step. */
  report(): Record<string, ChartCoverage> {
    const report: Record<string, ChartCoverage> = {};
    for (const [kind, chart] of machines) {
      const taken = rowsOf(chart).filter((row) => this.taken.has(nameOf(kind, row)));
      if (taken.length === 0) continue;
      const labels = (rows: Row[]) => rows.map(({ label }) => label);
      const visited = taken.flatMap(({ from, to }) => [from, to]);
      report[kind] = {
        states: tally(Object.keys(chart.states), visited),
        transitions: tally(labels(rowsOf(chart)), labels(taken)),
      };
    }
    return report;
  }
}

export const coverageOf: Graph['coverage'] = (transitions) => new Coverage(transitions).report();
