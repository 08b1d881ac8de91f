// What `yarnlet bugs` has to say of one bug.
import { type Comparison, compareInOrder, compareRuns } from '../faults/comparison.ts';
import type { BugWithScenario, KnownBug } from '../faults/fault.ts';
import { exploreRandom } from '../faults/random/explore-random.ts';
import { yarn539 } from '../faults/yarn-539.ts';
import { yarn539Counter } from '../faults/yarn-539-counter.ts';
import { REPORTED_ORDER, yarn539Race } from '../faults/yarn-539-race.ts';
import { startReplay } from '../hosts/explore/explore.ts';
import type { Scenario } from '../hosts/explore/scenario.ts';
import { narrate } from '../hosts/explore/story.ts';
import type { Chapter, Facts } from '../viewer/chapter.ts';
import { chapterOf, chapterText } from './chapters.ts';
import { wrapped } from './stories.ts';

const SCENARIOS_DRAWN = 10_000;

export const TELLER = { narrate, startReplay };

export interface BugStory {
  readonly title: string;
  /** The whole story in short, if it has several parts. */
  readonly summary?: string;
  readonly parts: readonly { readonly comparison: Comparison; readonly chapter: Chapter }[];
  /** The commands that show more. */
  readonly further: Facts;
}

const breach = ({ broken: { violation } }: Comparison): Facts[number] => [
  'It breaks',
  `${violation?.invariant}. ${violation?.says}`,
];

/** The leak, the race that its fix opens, and the fix that survives both. */
function storyOf539(comparison: Comparison, leak: Chapter): Pick<BugStory, 'summary' | 'parts'> {
  const race = compareInOrder(REPORTED_ORDER, yarn539Race, yarn539Counter);
  const late: Chapter = {
    ...chapterOf(race, TELLER, ['tempting fix: holders counted', 'real fix: holders named']),
    title: '2. The late release',
    facts: [
      ['The trap', yarn539Counter.mechanism],
      breach(race),
      [
        'Workload',
        "That of the original report, in its order. Two containers wait, the download fails, and a third asks before the second's release arrives. Then the cache is cleaned up.",
      ],
    ],
    conclusion: {
      title: '3. The real fix',
      facts: [
        ['The fix', `${yarn539.fix} ${yarn539Counter.fix}`],
        ['Result', 'The late release is ignored, and container 3 keeps its file through the clean-up.'],
      ],
    },
  };
  const facts = leak.facts.map(([label, text]) => [label === 'The fix' ? 'Half a fix' : label, text] as const);
  return {
    summary:
      'A failed download leaked its cache entry. Dropping that entry cures the leak, but then a release that arrives ' +
      'after the failure can land on a newer entry. The real fix knows each holder by name.',
    parts: [
      { comparison, chapter: { ...leak, title: '1. The leak', facts } },
      { comparison: race, chapter: late },
    ],
  };
}

/** The same seed always finds the same scenario. */
function withScenario(bug: KnownBug): BugWithScenario {
  if (bug.scenario) return bug as BugWithScenario;
  const { found } = exploreRandom({ fault: bug, maxScenarios: SCENARIOS_DRAWN });
  if (!found) throw new Error(`${bug.id} breaks nothing in ${SCENARIOS_DRAWN} generated scenarios.`);
  const description = `Generated, and shrunk: ${describeClients(found)}.`;
  return { ...bug, scenario: { ...found, description } };
}

const describeClients = ({ setup = [], clients = {} }: Scenario): string =>
  [setup, ...Object.values(clients)]
    .flat()
    .map(({ message }) => message.type)
    .join(', ');

export function bugStory(bug: KnownBug): BugStory {
  const fault = withScenario(bug);
  const { id, title, mechanism, fix, scenario } = fault;
  const comparison = compareRuns(fault);
  const facts: Facts = [
    ['The bug', mechanism],
    breach(comparison),
    ['The fix', fix],
    ['Workload', scenario.description ?? ''],
  ];
  const chapter = { ...chapterOf(comparison, TELLER), facts };
  const whole = fault === yarn539 && storyOf539(comparison, chapter);
  return {
    title: `${id}: ${title}`,
    parts: [{ comparison, chapter }],
    ...whole,
    further: !bug.scenario
      ? [['For the scenario as a module, and all its steps:', `yarnlet explore --random --fault ${id} --all-steps`]]
      : [
          [
            'The fixed code is shown on these choices only. For its verdict:',
            `yarnlet explore ${(whole ? yarn539Race : scenario).name}`,
          ],
          [
            `Routine steps are left out. For all${whole ? " of the leak's" : ''}:`,
            `yarnlet explore ${scenario.name} --fault ${id} --all-steps`,
          ],
          ...(fault === yarn539Counter ? [['For the whole story:', 'yarnlet bugs YARN-539'] as const] : []),
        ],
  };
}

export const bugStoryText = ({ title, summary, parts, further }: BugStory, width: number): string =>
  [
    title,
    '',
    ...(summary ? [...wrapped(summary, width), ''] : []),
    ...parts.flatMap(({ chapter }) => chapterText(chapter, width)),
    ...further.map((line) => line.join(' ')),
  ].join('\n');
