// Shows the explorer's traces: as text, and in the viewer.

import type { ExploreOptions } from '../explorer/result.ts';
import { highlights } from '../explorer/story.ts';
import type { Trace, Violation } from '../explorer/system/trace.ts';
import { withShortIds } from '../hosts/explore/names.ts';
import type { Scenario } from '../hosts/explore/scenario.ts';
import { counted } from '../records/counted.ts';
import type { ToldStep } from '../viewer/chapter.ts';
import type { Recorder } from '../viewer/recorder.ts';
import type { Explorer } from './scenario-source.ts';
import { plainText } from './terminal.ts';

const NUMBER_WIDTH = 4;
const INDENT = ' '.repeat(NUMBER_WIDTH + 2);

export const pageWidth = (): number => Math.max(60, Math.min(process.stdout.columns || 120, 160));

export const capitalized = (text: string): string =>
  text.replace(
    /^(the|container|application|attempt|download|cache|user)\b/,
    (word) => word[0]?.toUpperCase() + word.slice(1),
  );

/** Breaks text at spaces. `first` starts the first line, and as many spaces each later one. */
export function wrapped(text: string, width: number, first = ''): string[] {
  const room = width - first.length;
  const lines = plainText(text).match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.map((line, index) => (index === 0 ? first : ' '.repeat(first.length)) + line);
}

export function storyText(lines: readonly ToldStep[], width: number, asSentence = capitalized): string[] {
  return lines.flatMap(({ number, text, changes, marks = [] }) => [
    ...wrapped(`${asSentence(text)}.`, width, `${String(number).padStart(NUMBER_WIDTH)}. `),
    ...changes.flatMap((change) => wrapped(change, width, `${INDENT}  `)),
    ...marks.flatMap((mark) => wrapped(`${mark.name.toUpperCase()}: ${mark.text}.`, width, `${INDENT}▶ `)),
  ]);
}

/** How a trace was found. */
export function originOf(
  steps: number,
  { states, reduced }: { readonly states: number; readonly reduced?: boolean },
  { walks, seed = 1 }: ExploreOptions,
): string {
  const [length, searched] = [counted(steps, 'step'), counted(states, 'state')];
  if (walks) return `A random walk with --seed ${seed}, shrunk to ${length}.`;
  if (reduced) return `A reduced search of ${searched} found these ${length}. --no-reduce looks for the fewest.`;
  return `No trace is shorter than ${steps === 1 ? 'this' : 'these'} ${length}. Searched ${searched}.`;
}

export const endsAtRest = ({ invariants = [] }: Scenario, { invariant }: Violation): boolean =>
  invariants.some(({ name, holds }) => name === invariant && holds === 'settled');

export function endingOf(scenario: Scenario, violation: Violation): string {
  const detail = capitalized(withShortIds(violation.detail));
  return endsAtRest(scenario, violation) ? `The system comes to rest. ${detail}` : detail;
}

/** `origin` says how the trace was found. */
export function violationText(
  scenario: Scenario,
  explorer: Pick<Explorer, 'narrate'>,
  violation: Violation,
  origin: string,
  { allSteps }: { readonly allSteps?: boolean },
): string[] {
  const width = pageWidth();
  const lines = explorer.narrate(scenario, violation.trace);
  const told = allSteps ? lines : highlights(lines, endsAtRest(scenario, violation));
  const hidden = told.length < lines.length ? ' --all-steps shows the routine ones too.' : '';
  return [
    ...wrapped(`BROKEN: ${violation.invariant}. ${violation.says}`.trim(), width),
    '',
    ...storyText(told, width),
    '',
    ...wrapped(endingOf(scenario, violation), width),
    '',
    ...wrapped(origin + hidden, width),
  ];
}

/** Plays a run into the viewer, with its story as remarks. Its steps have the trace's numbers, and the setup is step 0. */
export function record(
  recorder: Recorder,
  explorer: Pick<Explorer, 'narrate' | 'startReplay'>,
  scenario: Scenario,
  { trace, violation }: { trace: Trace; violation: Violation | null },
): void {
  const lines = explorer.narrate(scenario, trace);
  recorder.beginStep(0);
  const stepped = explorer.startReplay(scenario, (event) => recorder.record(event));
  for (const [index, step] of trace.entries()) {
    recorder.beginStep(index + 1);
    // No actor hears of a timer until a later step delivers its message.
    if (step.action === 'fire') {
      recorder.record({
        type: 'left',
        at: 0,
        from: step.from,
        address: step.from,
        message: { type: `Timer for ${step.message.type}` },
      });
    }
    stepped.take(step);
    const line = lines[index];
    if (!line || line.routine) continue;
    recorder.note({ level: 'remark', title: capitalized(line.text), detail: line.changes.join('\n') });
    for (const { name, text } of line.marks ?? [])
      recorder.note({ level: 'remark', title: name, detail: text, flagged: true });
  }
  if (!violation) return;
  recorder.note({
    level: 'violation',
    title: violation.invariant,
    detail: `${endingOf(scenario, violation)}${violation.says && `\nThe rule: ${violation.says}`}`,
  });
}
