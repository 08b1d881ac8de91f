import type { Command } from 'commander';
import type { Comparison, ToldRun } from '../faults/comparison.ts';
import type { KnownBug } from '../faults/fault.ts';
import { faultNamed, faults } from '../faults/index.ts';
import { InputError } from '../runtime/errors.ts';
import { bugStory, bugStoryText, TELLER } from './bug-story.ts';
import { recordChapter } from './chapters.ts';
import { printText } from './outputs.ts';
import { pageWidth } from './stories.ts';
import { printJson, table } from './terminal.ts';
import { addWatchOptions, type WatchOptions, watching } from './watch.ts';

const factsOf = ({ id, title, mechanism, fix, breaks, scenario }: KnownBug) => ({
  id,
  title,
  mechanism,
  fix,
  invariant: breaks,
  scenario: scenario?.name ?? null,
});

function list({ json, ui, inspect, html }: WatchOptions): void {
  if (ui || inspect || html !== undefined) throw new InputError('Name the bug to show, as in `yarnlet bugs YARN-539`.');
  const bugs = Object.values(faults).map(factsOf);
  const rows = bugs.map(({ id, title, invariant }) => [id, title, invariant]);
  if (json) printJson({ bugs });
  else console.log(`${table([['ID', 'BUG', 'BREAKS'], ...rows])}\n\nFor one bug's story: yarnlet bugs YARN-539`);
}

const withoutScenario = ({ scenario, ...run }: ToldRun) => run;

const runsOf = ({ partAt, broken, fixed }: Comparison) => ({
  partAt,
  broken: withoutScenario(broken),
  fixed: withoutScenario(fixed),
});

async function tell(fault: KnownBug, options: WatchOptions): Promise<void> {
  await watching(options, `${fault.id}: ${fault.title}`, async (watch) => {
    const story = bugStory(fault);
    if (watch) {
      watch.description = story.summary ?? fault.mechanism;
      for (const { comparison, chapter } of story.parts) recordChapter(watch, TELLER, comparison, chapter);
    }
    const [runs, lateRelease] = story.parts.map(({ comparison }) => runsOf(comparison));
    if (options.json) printJson({ ...factsOf(fault), ...runs, lateRelease });
    else printText(options, bugStoryText(story, pageWidth()));
  });
}

export function define(command: Command): void {
  command
    .description("List YARN's old bugs, or show one's broken run beside the fixed one")
    .argument('[id]', 'such as YARN-539')
    .option('--json', 'print the result as JSON');
  addWatchOptions(command)
    .addHelpText('after', '\nExample:\n  yarnlet bugs YARN-5290 --html 5290.html')
    .action((id: string | undefined, options: WatchOptions) =>
      id === undefined ? list(options) : tell(faultNamed(id), options),
    );
}
