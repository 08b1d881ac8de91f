// `yarnlet explore` on a module that exports an ordinary xstate machine with its options.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { jsonOf } from '../explorer/actors/data.ts';
import { type ExploreActorResult, exploreActor, inSpace, modelOf } from '../explorer/actors/explore-actor.ts';
import type { AnyMachineScenario } from '../explorer/actors/machine-scenario.ts';
import { regressionSource } from '../explorer/actors/regression-source.ts';
import type { ActorViolation, Script } from '../explorer/actors/steps.ts';
import { type Telling, tell } from '../explorer/actors/story.ts';
import { sample } from '../explorer/runs.ts';
import { InputError } from '../runtime/errors.ts';
import type { Recorder } from '../viewer/recorder.ts';
import { printText, writeOutput } from './outputs.ts';
import { specifierOf } from './scenario-source.ts';
import { type SearchFlags, searching, setExitCode } from './search-flags.ts';
import { originOf, pageWidth, storyText, wrapped } from './stories.ts';
import { plainText, printJson } from './terminal.ts';
import { actorVerdictSentences } from './verdict.ts';
import { type Watch, watching } from './watch.ts';

/** A machine may run for ever, and a page needs only a sample of that. */
const LONGEST_SAMPLE = 200;
const IF_MEANT = "If it is meant to run for ever, add ignore: ['work-can-finish'] to its options.";

function sampleRun({ machine, ...options }: AnyMachineScenario): Script {
  return inSpace(modelOf(machine, { ...options, walks: 1 } as never), (newSpace) => {
    const space = newSpace();
    return space.scriptOf(sample(space, LONGEST_SAMPLE));
  });
}

function record(recorder: Recorder, { steps }: Telling, violation: ActorViolation | null): void {
  for (const { line, events } of steps) {
    const first = recorder.steps + 1;
    for (const event of events) recorder.record(event);
    if (line.number > 0) recorder.note({ step: Math.min(first, recorder.steps), level: 'remark', title: line.text });
    if (line.number === violation?.trace.length)
      recorder.note({ level: 'violation', title: violation.invariant, detail: violation.detail });
  }
}

function violationText({ steps }: Telling, violation: ActorViolation, origin: string, width: number): string[] {
  const lines = steps.map(({ line }) => ({ ...line, changes: [...line.changes, ...line.sent] }));
  const onwards = storyText(lines.slice(violation.trace.length + 1), width, (text) => text);
  return [
    ...wrapped(`BROKEN: ${violation.invariant}.`, width),
    '',
    ...storyText(lines.slice(0, violation.trace.length + 1), width, (text) => text),
    '',
    ...wrapped(violation.detail, width),
    ...(violation.onwards ? ['For example:', '', ...onwards, '', ...wrapped(IF_MEANT, width)] : []),
    '',
    ...wrapped(origin, width),
  ];
}

async function writeTest(
  path: string,
  module: string,
  scenario: AnyMachineScenario,
  { violation }: ExploreActorResult,
) {
  if (!violation) return console.error(`Nothing broke, so ${plainText(path)} was not written.`);
  const rerun = await readFile(createRequire(import.meta.url).resolve('#dist/explorer/rerun.txt'), 'utf8');
  await writeOutput('test', path, regressionSource(scenario, violation, specifierOf(module, dirname(path)), rerun));
  console.error(`Wrote ${plainText(path)}`);
}

export async function exploreMachine(module: string, scenario: AnyMachineScenario, flags: SearchFlags): Promise<void> {
  if (flags.fault !== undefined || flags.everyOrder)
    throw new InputError('--fault and --every-order are for scenarios, and it exports a machine.');
  const { machine, ...given } = scenario;
  const search = searching(flags, given);
  const result = await exploreActor(machine, { ...given, ...search.options } as never).finally(search.done);
  const { violation } = result;
  setExitCode(result.verdict);
  const isWatched = flags.ui || flags.inspect || flags.html !== undefined;
  const script = violation?.onwards ?? violation ?? (isWatched ? sampleRun(scenario) : undefined);
  const telling = script && tell(machine, script, given.input);
  const sentences = actorVerdictSentences(scenario, result, search.options.walks);
  const { states, transitions } = result.unreached;
  const unreached = [...states.map((it) => ['Never reached', it]), ...transitions.map((it) => ['Never taken', it])];

  const width = pageWidth();
  if (flags.json) {
    const story = violation && telling?.steps.map(({ line }) => line);
    printJson({ machine: machine.id, ...result, violation: jsonOf(violation), story });
  } else {
    const origin = violation && originOf(violation.trace.length, result, search.options);
    const story = telling && violation && origin ? violationText(telling, violation, origin, width) : [];
    const remarks = [...sentences, ...unreached.map((row) => row.join(': '))];
    printText(flags, [...story, ...remarks.flatMap((sentence) => wrapped(sentence, width))].join('\n'));
  }
  if (flags.test !== undefined) await writeTest(flags.test, module, scenario, result);

  const show = async (watch?: Watch): Promise<void> => {
    if (!watch || !telling) return;
    watch.description = violation
      ? `A run that breaks "${violation.invariant}". The diagram has a row for each event that an actor gets, and the report a line for each step of the trace.`
      : [...sentences, 'This is one run.'].join(' ');
    if (unreached.length > 0)
      watch.tables.push({ title: 'In no run', rows: [['', 'State or transition'], ...unreached] });
    record(watch.record(violation ? 'broken' : 'one run'), telling, violation);
  };
  await watching(flags, machine.id, show, [module], telling?.charts);
}
