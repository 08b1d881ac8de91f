import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import type { AnyMachineScenario } from '../explorer/actors/machine-scenario.ts';
import { DEFAULT_MAX_STATES, MOST_STATES } from '../explorer/result.ts';
import { compareOn } from '../faults/comparison.ts';
import { scenarios } from '../faults/index.ts';
import type { ExploreResult } from '../hosts/explore/explore.ts';
import type { Scenario } from '../hosts/explore/scenario.ts';
import { InputError } from '../runtime/errors.ts';
import { wholeNumber } from './arguments.ts';
import { chapterOf, recordChapter } from './chapters.ts';
import { runRandom } from './explore-random.ts';
import { checkOutputs, printText } from './outputs.ts';
import { type Explorer, isModulePath, loadFault, withScenario } from './scenario-source.ts';
import { type SearchFlags, searching, setExitCode } from './search-flags.ts';
import { originOf, pageWidth, record, violationText, wrapped } from './stories.ts';
import { printJson } from './terminal.ts';
import { verdictSentences } from './verdict.ts';
import { addWatchOptions, type Watch, watching } from './watch.ts';

const originIn = ({ violation, triedFirst, ...search }: ExploreResult, options: SearchFlags): string =>
  triedFirst ? "This is the scenario's `tryFirst`." : originOf(violation?.trace.length ?? 0, search, options);

function search(scenario: Scenario, explorer: Explorer, flags: SearchFlags): ExploreResult {
  const { options, done } = searching(flags);
  try {
    return explorer.explore(scenario, { ...options, reduce: flags.reduce });
  } finally {
    done();
  }
}

/** The bin is a bundle with its own xstate. The library's is the one that a user's machine is most likely made with. */
async function runMachine(module: string, scenario: AnyMachineScenario, flags: SearchFlags): Promise<void> {
  const library = pathToFileURL(createRequire(import.meta.url).resolve('#dist/cli/explore-machine.js')).href;
  if (flags.reduce !== undefined) throw new InputError('--reduce and --no-reduce are for a scenario.');
  const { exploreMachine }: typeof import('./explore-machine.ts') = await import(library);
  await exploreMachine(module, scenario, flags);
}

async function run(given: Scenario, explorer: Explorer, options: SearchFlags): Promise<void> {
  if (options.test !== undefined) throw new InputError('--test is for a module that exports a machine.');
  const fault = options.fault === undefined ? undefined : await loadFault(options.fault, explorer);
  const widened = (each: Scenario): Scenario => (options.everyOrder ? { ...each, prompt: undefined } : each);
  const fixed = widened(given);
  const scenario = fault ? widened(explorer.withFault(given, fault)) : fixed;
  const title = fault ? `${given.name} with ${fault.id}` : given.name;

  function show(watch: Watch, result: ExploreResult): void {
    const { violation } = result;
    const verdict = violation ? [] : verdictSentences(scenario, result, options.walks);
    watch.description = [given.description, fault?.mechanism && `The bug: ${fault.mechanism}`, ...verdict]
      .filter(Boolean)
      .join(' ');
    if (violation && fault) {
      const comparison = compareOn({ trace: violation.trace, violation }, scenario, fixed, explorer);
      recordChapter(watch, explorer, comparison, chapterOf(comparison, explorer));
      return;
    }
    const first = violation ? { trace: violation.trace, violation } : explorer.follow(scenario, []);
    record(watch.record(violation ? 'broken' : 'one run without faults'), explorer, scenario, first);
  }

  await watching(options, title, async (watch) => {
    const result = search(scenario, explorer, options);
    setExitCode(result.verdict);
    if (watch) show(watch, result);
    if (options.json) return printJson({ ...result, fault: fault?.id ?? null });
    const width = pageWidth();
    const body = result.violation
      ? violationText(scenario, explorer, result.violation, originIn(result, options), options)
      : verdictSentences(scenario, result, options.walks).flatMap((sentence) => wrapped(sentence, width));
    printText(
      options,
      [...wrapped([title, given.description].filter(Boolean).join(': '), width), '', ...body].join('\n'),
    );
  });
}

function scenarioList(): string {
  const entries = Object.values(scenarios).flatMap(({ name, description = '' }) =>
    wrapped(description, pageWidth(), `  ${name.padEnd(25)}`),
  );
  return `\nScenarios:\n${entries.join('\n')}`;
}

export function define(command: Command): void {
  command
    .description(
      'Try every ordering of a scenario or an xstate machine, and tell the shortest that breaks an invariant',
    )
    .argument('[scenario]', 'one of the names below, or a module that exports a scenario or { machine, ...options }')
    .option(
      '--fault <id|module>',
      'bring in an old bug, which `yarnlet bugs` lists, or the fault that a module exports',
    )
    .option('--random', 'generate the scenarios, for 60 seconds unless --max-seconds says otherwise')
    .option('--save <file>', 'write the scenario that --random finds as a module')
    .option('--walks <n>', 'take random walks, for a scenario too large to search', wholeNumber(1))
    .option('--seed <n>', 'the seed of --walks or --random (default: 1)', wholeNumber(0, 2 ** 31))
    .option(
      '--max-states <n>',
      `stop after so many states (default: ${DEFAULT_MAX_STATES})`,
      wholeNumber(1, MOST_STATES),
    )
    .option('--max-seconds <n>', 'stop after so long', wholeNumber(1))
    .option('--every-order', "also vary the order of the scenario's prompt messages")
    .option('--reduce', 'pass over orders that can show nothing new (default: after 100,000 states)')
    .option('--no-reduce', 'visit every state')
    .option('--all-steps', 'tell the routine steps too')
    .option('--test <file>', "write a machine's violation as a vitest regression test")
    .option('--json', 'print the result as JSON');
  addWatchOptions(command)
    .addHelpText(
      'after',
      () =>
        `${scenarioList()}\n\nExamples:\n  yarnlet explore yarn-539 --fault YARN-539 --html 539.html\n  yarnlet explore --random --fault my-bug.mjs --save found.mjs\n  yarnlet explore auth.explore.js --test logout.test.js`,
    )
    .action(async (name: string | undefined, options: SearchFlags) => {
      if (options.random && name !== undefined) throw new InputError('--random makes its own scenarios, so name none.');
      if (options.random) return runRandom(options);
      if (name === undefined)
        throw new InputError('Name a scenario or a module, or add --random. --help lists the scenarios.');
      if (options.save !== undefined) throw new InputError('--save needs --random.');
      if (options.seed !== undefined && options.walks === undefined)
        throw new InputError('--seed needs --walks or --random.');
      await checkOutputs(options, [name, options.fault ?? ''].filter(isModulePath));
      await withScenario(
        name,
        (scenario, explorer) =>
          'machine' in scenario ? runMachine(name, scenario, options) : run(scenario, explorer, options),
        options.fault,
      );
    });
}
