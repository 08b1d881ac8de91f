import { type Command, Option } from 'commander';
import { describeCoverage, generateTests, modelTargets, vitestSource } from '../api/test-models.ts';
import { DEFAULT_STATES_SEARCHED } from '../hosts/explore/models/covering-paths.ts';
import { wholeNumber } from './arguments.ts';
import { Progress } from './progress.ts';
import { printJson } from './terminal.ts';

/** About 1 GB of heap. */
const MOST_STATES_SEARCHED = 2_000_000;

export function define(command: Command): void {
  command
    .description('Write tests from the model of a machine or a scenario')
    .argument('<target>', `one of: ${modelTargets.join(', ')}`)
    .addOption(
      new Option('--format <format>', 'json is for other languages').choices(['vitest', 'json']).default('vitest'),
    )
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option(
      '--max-states <n>',
      'how many states to search',
      wholeNumber(1, MOST_STATES_SEARCHED),
      DEFAULT_STATES_SEARCHED,
    )
    .addHelpText(
      'after',
      '\nExamples:\n  yarnlet gen-tests container > container.test.js\n  yarnlet gen-tests yarn-539 --format json > paths.json',
    )
    .action((target: string, { format, maxStates }: { format: 'vitest' | 'json'; maxStates: number }) => {
      const progress = new Progress();
      const onProgress = (states: number): void => progress.show(`${states} states`, states / maxStates);
      const suite = generateTests(target, { maxStates, onProgress });
      progress.clear();
      if (format === 'json') printJson(suite);
      else process.stdout.write(vitestSource(suite));
      console.error([`${suite.paths.length} tests`, ...describeCoverage(suite.coverage)].join('\n  '));
      if (!suite.complete)
        console.error('The model is too large to cover in full, so some behaviour may have no test. See --max-states.');
    });
}
