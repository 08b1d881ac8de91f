import type { Scenario } from '../hosts/explore/scenario.ts';
import { InputError } from '../runtime/errors.ts';
import type { KnownBug } from './fault.ts';
import { restartScenarios } from './restarts.ts';
import { wholeClusterScenarios } from './whole-cluster.ts';
import { yarn293 } from './yarn-293.ts';
import { yarn539 } from './yarn-539.ts';
import { yarn539Counter } from './yarn-539-counter.ts';
import { yarn539Race } from './yarn-539-race.ts';
import { yarn547 } from './yarn-547.ts';
import { yarn744 } from './yarn-744.ts';
import { yarn779 } from './yarn-779.ts';
import { yarn876 } from './yarn-876.ts';
import { yarn906 } from './yarn-906.ts';
import { yarn1408 } from './yarn-1408.ts';
import { yarn1689 } from './yarn-1689.ts';
import { yarn1885 } from './yarn-1885.ts';
import { yarn2249 } from './yarn-2249.ts';
import { yarn2359 } from './yarn-2359.ts';
import { yarn2853 } from './yarn-2853.ts';
import { yarn3896 } from './yarn-3896.ts';
import { yarn4862 } from './yarn-4862.ts';
import { yarn5197 } from './yarn-5197.ts';
import { yarn5290 } from './yarn-5290.ts';
import { yarn5767 } from './yarn-5767.ts';
import { yarn9432 } from './yarn-9432.ts';
import { yarn10393 } from './yarn-10393.ts';

/** By id. The six that yarnlet was designed around come first. */
export const faults = {
  'YARN-539': yarn539,
  'YARN-5767': yarn5767,
  'YARN-9432': yarn9432,
  'YARN-4862': yarn4862,
  'YARN-5290': yarn5290,
  'YARN-779': yarn779,
  'YARN-539-COUNTER': yarn539Counter,
  'YARN-547': yarn547,
  'YARN-293': yarn293,
  'YARN-906': yarn906,
  'YARN-876': yarn876,
  'YARN-744': yarn744,
  'YARN-1408': yarn1408,
  'YARN-2359': yarn2359,
  'YARN-5197': yarn5197,
  'YARN-3896': yarn3896,
  'YARN-2249': yarn2249,
  'YARN-1885': yarn1885,
  'YARN-2853': yarn2853,
  'YARN-1689': yarn1689,
  'YARN-10393': yarn10393,
};

export type FaultId = keyof typeof faults;
/** Some faults have no scenario of their own. @useDeclaredType */
export type ScenarioName =
  | Lowercase<Exclude<FaultId, 'YARN-539-COUNTER' | 'YARN-2853' | 'YARN-1689' | 'YARN-10393'>>
  | 'yarn-539-race'
  | (typeof wholeClusterScenarios | typeof restartScenarios)[number]['name'];

const everyFault: KnownBug[] = Object.values(faults);

/** By name. */
export const scenarios = Object.fromEntries(
  [
    ...everyFault.flatMap(({ scenario }) => scenario ?? []),
    yarn539Race,
    ...wholeClusterScenarios,
    ...restartScenarios,
  ].map((each) => [each.name, each]),
) as Readonly<Record<ScenarioName, Scenario>>;

/** Takes any letter case, and the number alone. */
export function faultNamed(id: string): KnownBug {
  const fault = everyFault.find((each) => [id, `YARN-${id}`].some((name) => name.toUpperCase() === each.id));
  if (fault) return fault;
  throw new InputError(`There is no fault ${id}. There are: ${Object.keys(faults).join(', ')}.`);
}

/** Takes any letter case. */
export function scenarioNamed(name: string): Scenario {
  const scenario = Object.values(scenarios).find((each) => each.name === name.toLowerCase());
  if (scenario) return scenario;
  throw new InputError(`There is no scenario ${name}. There are: ${Object.keys(scenarios).join(', ')}.`);
}
