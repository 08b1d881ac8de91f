import type { Command } from 'commander';
import { type ReplayFinding, type ReplayReport, replay, type Stay } from '../api/replay.ts';
import { DEFAULT_STUCK_AFTER_MS } from '../inspect/replay/replay.ts';
import { describeDuration } from '../records/duration.ts';
import { wholeNumber } from './arguments.ts';
import { Progress } from './progress.ts';
import { plainText, printJson, table } from './terminal.ts';

const FINDINGS_SHOWN = 20;
/** A stay that is a smaller share of a start does not explain it. */
const SHARE_WORTH_SHOWING = 0.05;

const count = (number: number, noun: string): string =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

function describeFinding({ kind, file, line, message, history }: ReplayFinding): string {
  const steps = history.map(
    (step) =>
      `    ${step.time ?? ''}  ${step.from} -> ${step.to}${step.event ? ` on ${step.event}` : ''} (line ${step.line})`,
  );
  return [`${file}:${line}: ${kind}: ${message}`, ...steps].join('\n');
}

function describeFindings({ findings, findingCounts }: ReplayReport): string[] {
  return Object.entries(findingCounts).flatMap(([kind, total]) => {
    const shown = findings.filter((finding) => finding.kind === kind).slice(0, FINDINGS_SHOWN);
    const rest = total > shown.length ? [`… and ${total - shown.length} more of kind ${kind}; see --json.`] : [];
    return [...shown.map(describeFinding), ...rest].join('\n');
  });
}

const section = (heading: string[], rows: (string | number)[][]): string[] =>
  rows.length > 0 ? [table([heading, ...rows])] : [];

function describe(report: ReplayReport): string {
  const { files, transitions, findingCounts, timeInState, slowestStarts, openWaits } = report;
  const found = Object.values(findingCounts).reduce((sum, number) => sum + number, 0);
  const lines = files.reduce((sum, file) => sum + file.lines, 0);
  const stay = ({ machine, state, ms }: Stay): string => `${machine} ${state} ${describeDuration(ms)}`;
  const explains = (total: number) => (part: Stay) =>
    part.state !== 'ACCEPTED' && part.ms >= total * SHARE_WORTH_SHOWING;
  return [
    ...section(
      ['Machine', 'State', 'Stays', 'Mean', 'Longest', 'Longest was'],
      timeInState.map(({ machine, state, count, totalMs, longest }) => [
        machine,
        state,
        count,
        describeDuration(totalMs / count),
        describeDuration(longest.ms),
        longest.id,
      ]),
    ),
    ...section(
      ['Slowest starts', 'Took', 'Spent in'],
      slowestStarts.map(({ id, ms, stays }) => [
        id,
        describeDuration(ms),
        stays.filter(explains(ms)).map(stay).join(', '),
      ]),
    ),
    ...section(
      ['Not seen to move on', 'Last state'],
      openWaits.map((wait) => [wait.id, stay(wait)]),
    ),
    ...describeFindings(report).map(plainText),
    `${count(transitions, 'transition')} in ${count(lines, 'line')}: ${found ? count(found, 'finding') : 'no findings'}.`,
  ].join('\n\n');
}

export function define(command: Command): void {
  command
    .description('Walk ResourceManager and NodeManager logs through the charts, and report what went wrong')
    .argument('<log...>', 'logs of Hadoop 2 or 3, gzipped or not, in any order; - is standard input')
    .option(
      '--stuck-after <seconds>',
      'how long an entity may stay in a state that it should soon leave',
      wholeNumber(1),
      DEFAULT_STUCK_AFTER_MS / 1000,
    )
    .option('--json', 'print the report as JSON')
    .addHelpText(
      'after',
      '\nExample:\n  yarnlet replay hadoop-yarn-resourcemanager-*.log* hadoop-yarn-nodemanager-*.log*',
    )
    .action(async (logs: string[], options: { stuckAfter: number; json?: boolean }) => {
      const progress = new Progress();
      const report = await replay(logs, {
        stuckAfterMs: options.stuckAfter * 1000,
        onProgress: (fraction) => progress.show('Reading', fraction),
      }).finally(() => progress.clear());
      for (const note of report.notes) console.error(plainText(note));
      if (options.json) printJson(report);
      else console.log(describe(report));
      process.exitCode = report.findings.length > 0 ? 1 : 0;
    });
}
