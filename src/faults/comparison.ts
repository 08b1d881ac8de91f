import type { StoryLine } from '../explorer/story.ts';
import { explore, follow, type Run, startReplay } from '../hosts/explore/explore.ts';
import { nameOf, withShortIds } from '../hosts/explore/names.ts';
import type { Scenario } from '../hosts/explore/scenario.ts';
import { narrate } from '../hosts/explore/story.ts';
import { canonicalText, fromCanonical, toCanonical } from '../runtime/canonical.ts';
import { MONITOR } from '../runtime/monitor.ts';
import { type BugWithScenario, type Fault, withFault } from './fault.ts';
import { type Order, traceIn } from './order.ts';

export interface ToldRun extends Run {
  readonly scenario: Scenario;
  readonly story: readonly StoryLine[];
}

export interface Comparison {
  /** A run that the fault breaks. */
  readonly broken: ToldRun;
  /** The same choices without the fault, as far as they are open, and then on to rest. */
  readonly fixed: ToldRun;
  /** The number of the first step that has a different effect. */
  readonly partAt: number;
  /** What that step does in the broken run alone, and in the fixed run alone. */
  readonly only: readonly [broken: readonly string[], fixed: readonly string[]];
}

/** A user's scenario is run by the copy of these that it imports. */
const OWN = { follow, narrate, startReplay };
type Teller = typeof OWN;

const effectsOf = (line?: StoryLine): string[] =>
  line ? [...line.changes, ...line.sent.map((sent) => `so next, ${sent}`)] : [];

/** Each field of each actor's saved state, in words, after each step. */
function memoriesAlong({ scenario, trace }: ToldRun, teller: Teller): string[][] {
  const stepped = teller.startReplay(scenario, () => {});
  return trace.map((step) => {
    stepped.take(step);
    return stepped.system
      .save()
      .actors.filter(({ address }) => address !== MONITOR)
      .flatMap(({ address, snapshot }) =>
        fieldsIn(fromCanonical(toCanonical(snapshot))).map((field) =>
          withShortIds(`${nameOf(address)} now keeps ${field}`),
        ),
      );
  });
}

const plain = (_: string, value: unknown): unknown =>
  value instanceof Map ? Object.fromEntries(value) : value instanceof Set ? [...value] : value;

function fieldsIn(saved: unknown): string[] {
  return Object.entries(saved ?? {}).flatMap(([name, value]) =>
    ['state', 'context'].includes(name) && typeof value === 'object'
      ? fieldsIn(value)
      : `${name}: ${JSON.stringify(value, plain)}`,
  );
}

const apart = (a: readonly string[] = [], b: readonly string[] = []): Comparison['only'] => [
  a.filter((each) => !b.includes(each)),
  b.filter((each) => !a.includes(each)),
];

/** The first step that does something else. If there is none, it is the first after which an actor remembers otherwise. */
function parting(broken: ToldRun, fixed: ToldRun, teller: Teller): Pick<Comparison, 'partAt' | 'only'> {
  const deeds = (line?: StoryLine): string => canonicalText([line?.text, effectsOf(line)]);
  const line = broken.story.find((each, index) => deeds(each) !== deeds(fixed.story[index]));
  if (line) return { partAt: line.number, only: apart(effectsOf(line), effectsOf(fixed.story[line.number - 1])) };
  const ofFixed = memoriesAlong(fixed, teller);
  const differences = memoriesAlong(broken, teller).map((fields, index) => apart(fields, ofFixed[index]));
  const index = differences.findIndex((only) => only.flat().length > 0);
  return { partAt: index < 0 ? broken.trace.length : index + 1, only: differences[index] ?? [[], []] };
}

/** Makes the choices of a faulty run again without the fault. */
export function compareOn(run: Run, faulty: Scenario, sound: Scenario, teller = OWN): Comparison {
  const told = (scenario: Scenario, each: Run): ToldRun => ({
    ...each,
    scenario,
    story: teller.narrate(scenario, each.trace),
  });
  const [broken, fixed] = [told(faulty, run), told(sound, teller.follow(sound, run.trace))];
  return { broken, fixed, ...parting(broken, fixed, teller) };
}

/** Searches for the shortest run that the fault breaks: no trace is stored. */
export function compareRuns(fault: BugWithScenario): Comparison {
  const faulty = withFault(fault.scenario, fault);
  const { violation } = explore(faulty, { reduce: false });
  if (!violation) throw new Error(`${fault.id} breaks nothing in ${faulty.name}.`);
  return compareOn({ trace: violation.trace, violation }, faulty, fault.scenario);
}

export function compareInOrder(order: Order, scenario: Scenario, fault: Fault): Comparison {
  const faulty = withFault(scenario, fault);
  return compareOn(follow(faulty, traceIn(order, faulty)), faulty, scenario);
}
