// What a search for a remedy has found, as data and in words.
import { counted } from '../../records/counted.ts';
import { listed } from '../../records/finding.ts';
import type { ApplicationId } from '../../records/ids.ts';
import { describeResource } from '../../records/resource.ts';
import type { WaitingReason } from '../../records/waiting.ts';
import type { LiveApplication } from './applications.ts';
import type { Payer } from './payers.ts';
import { isUnlisted } from './totals.ts';
import type { ProposedChange } from './trial.ts';

export interface Remedy {
  /**
   * `change`: it gets a container with `changes`. `wait`: it gets one with none. `refresh`: it gets one as soon as
   * Hadoop looks at its limits again. `none`: no change that was tried is enough.
   */
  readonly outcome: 'change' | 'wait' | 'refresh' | 'none';
  /** No one of them can be smaller while the others stay as they are. */
  readonly changes: readonly ProposedChange[];
  readonly payers: readonly Payer[];
  /** How many MB further the queues go over their guarantees. */
  readonly borrowed: number;
  /** The other applications that get more than they would have. */
  readonly alsoServed: readonly ApplicationId[];
  /** With `none`, what is in the way after all that was tried. */
  readonly obstacle?: WaitingReason;
  /** All of that in words. */
  readonly sentences: readonly string[];
}

const MOST_NAMED = 3;

const REQUESTS = {
  blacklist: 'have its master clear its blacklist',
  'strict-locality': 'have it ask with relaxLocality',
  'placement-constraint': 'have it ask without its placement constraint',
};

function describeChange(change: ProposedChange): string {
  if (change.kind === 'request') return REQUESTS[change.without];
  if (change.kind === 'nodes') {
    const { count, capacity, label } = change;
    return `add or bring back ${counted(count, 'node')} of ${describeResource(capacity)}${label && ` with the label "${label}"`}`;
  }
  const { key, value, restart } = change;
  if (key.startsWith('yarn.')) return `set ${key} to ${value}${restart ? ' (which takes a restart)' : ''}`;
  const dot = key.lastIndexOf('.');
  return `set the <${key.slice(dot + 1)}> of ${key.slice(0, dot).replace(/^user\./, 'the user ')} to ${value}`;
}

function describePayers(payers: readonly Payer[], borrowed: number, preempts: boolean): string[] {
  const nameOf = (payer: Payer): string =>
    'user' in payer
      ? `${isUnlisted(payer.application) ? 'an application' : payer.application} of ${payer.user} in ${payer.queue} (${payer.memory} MB)`
      : `${payer.queue} (${payer.memory} MB${payer.kind === 'lends' ? ' unused' : ''})`;
  const sentences: Record<Payer['kind'], (names: string) => string> = {
    preempted: (names) => `Containers are preempted from ${names}.`,
    'passed-over': (names) => `It takes room that would have gone to ${names}.`,
    'gives-up': (names) => `The guarantee is taken from ${names}.`,
    lends: (names) =>
      `Nobody uses that room now, but ${borrowed} MB of it is guaranteed to ${names}, and comes back only ${preempts ? 'by preemption or ' : ''}as containers end.`,
  };
  return Object.entries(sentences).flatMap(([kind, sentence]) => {
    const names = payers.filter((payer) => payer.kind === kind).map(nameOf);
    return names.length > 0 ? sentence(listed(names, MOST_NAMED)) : [];
  });
}

export function describeRemedy(
  facts: Omit<Remedy, 'sentences'>,
  { stage, asksForMaster }: LiveApplication,
  preempts: boolean,
): string[] {
  const { outcome, changes, payers, borrowed, alsoServed, obstacle } = facts;
  const gains = asksForMaster || stage !== 'active' ? 'starts' : 'gets a container';
  if (outcome === 'none')
    return [`No change that was tried is enough${obstacle ? `. In the end, ${obstacle.message}` : ''}.`];
  const lead = {
    change: `It ${gains} if you ${changes.map(describeChange).join(', and ')}.`,
    wait: `It ${gains} with no change. If it goes on waiting, the cause is not in the ResourceManager's answers.`,
    refresh: `It ${gains} as soon as the limit is checked again, which \`yarn rmadmin -refreshQueues\` does.`,
  }[outcome];
  const costs = describePayers(payers, borrowed, preempts);
  const isFree = outcome === 'change' && costs.length === 0;
  return [
    lead,
    ...(isFree ? ['No other application or queue loses anything.'] : costs),
    ...(alsoServed.length > 0 ? [`The change also serves ${listed(alsoServed, MOST_NAMED)}.`] : []),
  ];
}
