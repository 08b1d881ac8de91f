import * as v from 'valibot';
import { isOutside, type ScenarioInvariant, type Stimulus } from '../../explorer/system/scenario.ts';
import { InputError } from '../../runtime/errors.ts';
import { byName, fields, ofType, validate, wholeNumber } from '../../runtime/schema.ts';
import type { Budgets, Scenario } from './scenario.ts';

const text = v.optional(v.string());
const texts = v.optional(v.array(v.string()));
const test = v.optional(ofType('function'));
const budget = v.optional(wholeNumber(0));

const Stimuli = v.custom<Stimulus[]>(
  (list) =>
    Array.isArray(list) && list.every((it) => typeof it?.to === 'string' && typeof it.message?.type === 'string'),
  'must be a list of send(address, { type, … })',
);

const Named = v.object({
  name: v.pipe(v.string(), v.nonEmpty()),
  holds: v.picklist(['always', 'settled']),
  check: v.function(),
});

const Invariant = v.pipe(
  v.custom<ScenarioInvariant>(
    (it) => v.is(Named, it),
    "is incomplete: each invariant needs a name, holds: 'always' or 'settled', and a *check(view)",
  ),
  v.check(({ reads }) => Array.isArray(reads ?? []), 'must have a list as its `reads`'),
  v.check(
    ({ check }) => !check.constructor.name.startsWith('Async'),
    ({ input }) => `must answer at once: invariant ${input.name} cannot be async`,
  ),
);

const BUDGETS = {
  drops: budget,
  duplicates: budget,
  failedDownloads: budget,
  failedProcesses: budget,
  failedWrites: budget,
  timers: v.optional(v.array(fields({ type: v.string(), of: text, times: wholeNumber(0) }))),
} satisfies Record<keyof Budgets, unknown>;

export const Logic = v.custom((it) => typeof Object(it).transition === 'function', 'is no xstate machine');
const Actor = fields({ address: v.string(), kind: v.string(), input: v.optional(v.unknown()) });

const ScenarioSchema = fields({
  name: v.pipe(v.string(), v.nonEmpty('is empty')),
  description: text,
  wiring: fields({ logic: byName(Logic), route: test }),
  actors: v.pipe(v.array(Actor), v.nonEmpty('must hold at least one actor')),
  setup: v.optional(Stimuli),
  clients: v.optional(byName(Stimuli)),
  outside: texts,
  budgets: v.optional(v.pipe(ofType('object'), fields(BUDGETS))),
  unreliable: texts,
  freeTimers: texts,
  prompt: test,
  fileSizes: v.optional(ofType('object')),
  runsUntilKilled: test,
  tryFirst: v.optional(v.array(v.union([v.string(), v.looseObject({ message: v.looseObject({ type: v.string() }) })]))),
  invariants: v.optional(v.array(Invariant)),
  stepInvariants: v.optional(v.array(v.unknown())),
  canHappen: v.optional(byName(ofType('function'))),
} satisfies Record<keyof Scenario, unknown>);

/** A scenario may come from plain JavaScript, where a misspelt field would silently narrow the search. */
export function checkScenario(scenario: Scenario): void {
  const lead = `Scenario ${scenario?.name ?? '(unnamed)'} cannot be explored`;
  validate(v.pipe(ofType('object'), ScenarioSchema), scenario, lead);
  const { wiring, actors, setup = [], clients = {} } = scenario;
  const stray = actors.find(({ kind }) => !Object.hasOwn(wiring.logic, kind));
  if (stray) throw new InputError(`${lead}: wiring.logic lacks the kind "${stray.kind}" of ${stray.address}.`);
  const lost = [setup, ...Object.values(clients)].flat().find(({ to }) => isOutside(scenario, to));
  if (lost) throw new InputError(`${lead}: it sends to ${lost.to}, where there is no actor.`);
}
