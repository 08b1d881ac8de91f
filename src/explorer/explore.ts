import * as v from 'valibot';
import { fields, validate, wholeNumber } from '../runtime/schema.ts';
import { type ExploreOptions, MOST_STATES, type Outcome, type Verdict } from './result.ts';
import { walk } from './runs.ts';
import { Search } from './search.ts';
import type { StateSpace } from './state-space.ts';

export const SEARCH_FIELDS = {
  maxStates: v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(MOST_STATES))),
  maxSeconds: v.optional(v.pipe(v.number(), v.gtValue(0))),
  walks: v.optional(wholeNumber(1)),
  seed: v.optional(v.pipe(v.number(), v.integer('must be a whole number'))),
  onProgress: v.optional(v.function()),
} satisfies Record<keyof ExploreOptions, unknown>;

const Options = fields(SEARCH_FIELDS);

/** Visits every state or, with `walks`, a random sample. Walks ask for a new space when the last has grown large. */
export function exploreSpace<Step>(
  newSpace: () => StateSpace<Step>,
  options: ExploreOptions,
  search = (): Outcome<Step> => new Search(newSpace()).run(options),
): Outcome<Step> {
  validate(Options, options, 'explore cannot take these options');
  return options.walks === undefined ? search() : walk(newSpace, options.walks, options);
}

export function verdictOf(
  { violation, stoppedBy }: Outcome<unknown>,
  { walks }: ExploreOptions,
  { isVacuous, isNarrowed }: { isVacuous: boolean; isNarrowed: boolean },
): Verdict {
  if (violation) return 'violated';
  if (stoppedBy) return 'stopped';
  if (isVacuous) return 'vacuous';
  if (walks !== undefined) return 'sampled';
  return isNarrowed ? 'narrowed' : 'proved';
}
