// `yarnlet explore --random`.
import { compareOn } from '../faults/comparison.ts';
import type { RandomResult } from '../faults/random/explore-random.ts';
import { counted } from '../records/counted.ts';
import { InputError } from '../runtime/errors.ts';
import { chapterOf, recordChapter } from './chapters.ts';
import { checkOutputs, printText, writeOutput } from './outputs.ts';
import { Progress } from './progress.ts';
import { isModulePath, loadFault, withExplorer } from './scenario-source.ts';
import { type SearchFlags, setExitCode } from './search-flags.ts';
import { pageWidth, record, violationText, wrapped } from './stories.ts';
import { printJson } from './terminal.ts';
import { watching } from './watch.ts';

const OF_ONE_SCENARIO = { walks: '--walks', maxStates: '--max-states', everyOrder: '--every-order', test: '--test' };

/** A line for each kind of actor. */
function unreachedText(title: string, names: readonly string[], width: number): string[] {
  const kinds = new Set(names.map((name) => name.slice(0, name.indexOf(': '))));
  const lines = [...kinds].flatMap((kind) => {
    const own = names.flatMap((name) => (name.startsWith(`${kind}: `) ? name.slice(kind.length + 2) : []));
    return wrapped(own.join('; '), width, `  ${kind}: `);
  });
  return names.length > 0 ? ['', `${counted(names.length, title)} never reached:`, ...lines] : [];
}

function summaryOf({ verdict, scenarios, searched, states, seed, neverHappened }: RandomResult): string {
  const extent = `${counted(scenarios, 'scenario')} of --seed ${seed} (${counted(states, 'step')})`;
  if (verdict === 'stopped')
    return `INCOMPLETE: in the last of ${extent}, a walk did not come to rest. This is no pass.`;
  if (verdict === 'vacuous')
    return `NOT SHOWN: nothing broke in ${extent}, but this never happened: ${neverHappened.join('; ')}.`;
  return `SAMPLED: nothing broke in ${extent}. Of those, ${searched} were searched to the end, and the rest only walked.`;
}

export async function runRandom(flags: SearchFlags): Promise<void> {
  const [, stray] = Object.entries(OF_ONE_SCENARIO).find(([name]) => name in flags) ?? [];
  if (stray) throw new InputError(`${stray} is for one scenario, and not for --random.`);
  await checkOutputs(flags, [flags.fault ?? ''].filter(isModulePath));
  await withExplorer(flags.fault, async (explorer) => {
    const given = flags.fault === undefined ? undefined : await loadFault(flags.fault, explorer);
    // The module that is printed says how to run it.
    const fault = given && flags.fault && isModulePath(flags.fault) ? { ...given, id: flags.fault } : given;
    const title = fault ? `Generated scenarios with ${fault.id}` : 'Generated scenarios';
    await watching(flags, title, async (watch) => {
      const progress = new Progress();
      const { seed, maxSeconds } = flags;
      const onProgress = ({ states, fraction }: { states: number; fraction: number }) =>
        progress.show(counted(states, 'step'), fraction);
      const result = explorer.exploreRandom({ fault, seed, maxSeconds, onProgress });
      progress.clear();
      setExitCode(result.verdict);
      const { violation, found, module, unreached } = result;
      const faulty = found && fault ? explorer.withFault(found, fault) : found;
      if (module !== null && flags.save !== undefined) await writeOutput('save', flags.save, module);
      if (watch && found && faulty && violation) {
        const run = { trace: violation.trace, violation };
        const comparison = fault && compareOn(run, faulty, found, explorer);
        if (comparison) recordChapter(watch, explorer, comparison, chapterOf(comparison, explorer));
        else record(watch.record('broken'), explorer, found, run);
      } else if (watch) watch.description = summaryOf(result);
      if (flags.json) return printJson({ ...result, fault: fault?.id ?? null });
      const width = pageWidth();
      const origin = `Found in scenario ${result.scenarios} of --seed ${result.seed}, and shrunk.`;
      const body =
        faulty && violation
          ? violationText(faulty, explorer, violation, origin, flags)
          : wrapped(summaryOf(result), width);
      const rest =
        module === null
          ? [
              ...unreachedText('transition', unreached.transitions, width),
              ...unreachedText('handler', unreached.handlers, width),
            ]
          : ['', flags.save === undefined ? module.trimEnd() : `The scenario is in ${flags.save}.`];
      printText(flags, [title, '', ...body, ...rest].join('\n'));
    });
  });
}
