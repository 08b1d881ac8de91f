// Every smallest change to a chart, for measuring what a test or a search would notice.

import type { AnyStateMachine, AnyStateNodeConfig } from 'xstate';
import { tabulate } from '../runtime/tabulate.ts';
import { alterState } from './alter.ts';

export interface ChartMutant {
  /** Such as `app: KILLING KILL: drop the transition`. No two of a chart are alike. */
  readonly name: string;
  readonly operator: 'drop-transition' | 'drop-action' | 'flip-guard';
  /** The state that is changed, or `''` for what holds in any state. */
  readonly state: string;
  /** The event of the transition that is changed, or `always` or `entry`. */
  readonly event: string;
  /** That transition's guard. */
  readonly guard?: string;
  readonly chart: AnyStateMachine;
}

interface Transition {
  readonly guard?: string;
  readonly target?: string;
  readonly actions?: string | readonly string[];
}

interface Edit extends Pick<ChartMutant, 'operator' | 'guard'> {
  readonly deed: string;
  readonly transitions: readonly Transition[];
}

const listOf = <Item>(some: Item | readonly Item[] | undefined): Item[] => [some ?? []].flat() as Item[];

const opposite = (guard: string): string => `not ${guard}`;

/** Dropping `ignore` would change nothing. */
const withoutEach = (actions: Transition['actions']): { deed: string; actions: string[] }[] =>
  listOf(actions).flatMap((action, index, all) =>
    action === 'ignore' ? [] : { deed: `drop ${action}`, actions: all.toSpliced(index, 1) },
  );

function* editsOf(given: unknown): Iterable<Edit> {
  const all = listOf(given as Transition | string).map((each) => (typeof each === 'string' ? { target: each } : each));
  for (const [index, transition] of all.entries()) {
    const { guard } = transition;
    const becoming = (changes: Transition) => all.with(index, { ...transition, ...changes });
    yield { operator: 'drop-transition', guard, deed: 'drop the transition', transitions: all.toSpliced(index, 1) };
    for (const { deed, actions } of withoutEach(transition.actions))
      yield { operator: 'drop-action', guard, deed, transitions: becoming({ actions }) };
    if (guard)
      yield {
        operator: 'flip-guard',
        guard,
        deed: 'flip the guard',
        transitions: becoming({ guard: opposite(guard) }),
      };
  }
}

function withTransitions(config: AnyStateNodeConfig, event: string, transitions: readonly Transition[]) {
  if (event === 'always') return { ...config, always: transitions.length > 0 ? transitions : undefined };
  const { [event]: _, ...others } = config.on ?? {};
  return { ...config, on: transitions.length > 0 ? { ...others, [event]: transitions } : others };
}

/** The variants of one of yarnlet's charts that lack one transition or one action, or have one guard reversed. */
export function chartMutants(original: AnyStateMachine): ChartMutant[] {
  const guards = Object.entries(original.implementations.guards as Record<string, (step: unknown) => boolean>);
  const chart = original.provide({
    guards: Object.fromEntries(guards.map(([name, holds]) => [opposite(name), (step: unknown) => !holds(step)])),
  });
  const root = original.config as AnyStateNodeConfig;
  return Object.entries<AnyStateNodeConfig>({ '': root, ...root.states }).flatMap(([state, config]) => {
    function mutant(event: string, { operator, guard, deed }: Omit<Edit, 'transitions'>, changed: object): ChartMutant {
      const altered = alterState(chart, state, () => changed);
      tabulate(altered);
      const name = `${original.id}: ${state || '*'} ${event}${guard ? ` [${guard}]` : ''}: ${deed}`;
      return { name, operator, state, event, guard, chart: altered };
    }
    return [
      ...withoutEach(config.entry as Transition['actions']).map(({ deed, actions: entry }) =>
        mutant('entry', { operator: 'drop-action', deed }, { ...config, entry }),
      ),
      ...Object.entries({ ...config.on, always: config.always }).flatMap(([event, given]) =>
        [...editsOf(given)].map((edit) => mutant(event, edit, withTransitions(config, event, edit.transitions))),
      ),
    ];
  });
}
