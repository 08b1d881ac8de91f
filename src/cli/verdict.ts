// Says what a search that found no violation has shown, and what it has not.

import type { ExploreActorResult } from '../explorer/actors/explore-actor.ts';
import type { Options } from '../explorer/actors/options.ts';
import type { Limit } from '../explorer/result.ts';
import { describeLeftOut } from '../explorer/system/left-out.ts';
import type { ExploreResult } from '../hosts/explore/explore.ts';
import type { Scenario } from '../hosts/explore/scenario.ts';
import { counted } from '../records/counted.ts';

const LIMITS: Record<Limit, string> = {
  states: 'it reached its limit of states (--max-states)',
  time: 'its time ran out (--max-seconds)',
  memory: 'it filled its memory, as a counter or a queue that grows for ever will',
  steps: 'a walk did not come to rest',
};

const when = (condition: unknown, sentence: string): string[] => (condition ? [sentence] : []);

type Summary = Pick<ExploreResult, 'verdict' | 'states' | 'depth' | 'stoppedBy'>;

const extentOf = ({ states, depth }: Summary, walks: number): string =>
  walks ? counted(states, 'random step') : `${counted(states, 'state')}, to a depth of ${depth}`;

function headline(result: Summary, walks: number, hasInvariants: boolean, toShrink: string): string {
  const extent = extentOf(result, walks);
  if (result.stoppedBy) {
    const advice = walks ? '' : ` ${toShrink}, or sample it with --walks.`;
    return `INCOMPLETE: nothing broke in ${extent}, but ${LIMITS[result.stoppedBy]}. This is no pass.${advice}`;
  }
  if (walks) return `SAMPLED: nothing broke in ${counted(walks, 'walk')} (${extent}). Other orders were not tried.`;
  if (result.verdict === 'narrowed')
    return `NARROWED: nothing broke in ${extent}, but some runs were left out. This is no proof.`;
  const checks = hasInvariants ? 'every invariant holds' : 'there are no invariants, and the built-in checks hold';
  return `COMPLETE: ${checks} in all ${extent}.`;
}

/** With a violation, only what else there is to say. */
export function actorVerdictSentences(
  { always, settled, ignore = [] }: Options,
  result: ExploreActorResult,
  walks = 0,
): string[] {
  const hasInvariants = Object.keys({ ...always, ...settled }).length > 0;
  return [
    ...when(!result.violation, headline(result, walks, hasInvariants, 'List fewer events')),
    ...result.leftOut,
    ...when(ignore.length, `Not checked: ${ignore.join(', ')}.`),
  ];
}

export function verdictSentences(scenario: Scenario, result: ExploreResult, walks = 0): string[] {
  const { verdict, stoppedBy, neverHappened, unmatched, ruledOutTimers, silentTimers } = result;
  const first = headline(result, walks, Boolean(scenario.invariants?.length), 'Lower the budgets');
  if (stoppedBy) return [first];
  if (verdict === 'vacuous') {
    return [
      `NOT SHOWN: nothing broke in ${extentOf(result, walks)}, but the scenario names things that never turned up.`,
      ...when(neverHappened.length, `This never happened: ${neverHappened.join('; ')}.`),
      ...unmatched.map((sentence) => `Is a name mistyped? ${sentence}.`),
    ];
  }
  const happened = Object.keys(scenario.canHappen ?? {});
  return [
    first,
    ...when(result.reduced, 'The search was reduced: those states stand for every order of the same steps.'),
    ...describeLeftOut(result),
    ...when(
      result.fixedOrders.prompt.length,
      'To vary the order of those messages, add --every-order, and --walks if that is too large.',
    ),
    ...when(
      silentTimers.length,
      'To let a timer fire, give it a budget in budgets.timers. A budget of 0 rules it out.',
    ),
    ...when(ruledOutTimers.length, `Timers that the scenario rules out: ${ruledOutTimers.join(', ')}.`),
    ...when(happened.length, `Seen to happen: ${happened.join('; ')}.`),
  ];
}
