import { lifecycleParser } from '../../hadoop/logs/lifecycle-entries.ts';
import { type LogFile, LogScan } from '../../hadoop/logs/scan.ts';
import { progressThrough } from '../../hadoop/text-stream.ts';
import { InputError } from '../../runtime/errors.ts';
import { MAX_FINDINGS } from './findings.ts';
import { Replayer, type ReplayObserver } from './replayer.ts';
import type { ReplayReport } from './report.ts';

/** Longer than Hadoop's own time-outs, which are ten minutes and are checked every third of that. */
export const DEFAULT_STUCK_AFTER_MS = 15 * 60_000;

export interface ReplayOptions {
  /** How long an entity may stay in a state that it should soon leave. */
  readonly stuckAfterMs?: number;
  /** Called with the share of the bytes read so far. */
  readonly onProgress?: (fraction: number) => void;
  /** @internal Takes each step and finding, for the viewer. */
  readonly observer?: ReplayObserver;
}

const WHAT_WE_READ = 'replay reads the logs of a ResourceManager or NodeManager, at level INFO or finer';

function notesOn({ file, timed }: LogFile, hasYarnLines: boolean): string[] {
  if (!hasYarnLines) return [`${file}: no YARN state-change lines; ${WHAT_WE_READ}`];
  return timed
    ? []
    : [
        `${file}: its lines have no times in a layout that we know, so no durations were measured, and nothing could be found stuck or repeated`,
      ];
}

/** Walks ResourceManager and NodeManager logs through the seven machines. */
export async function replayLogs(files: readonly string[], options: ReplayOptions = {}): Promise<ReplayReport> {
  const { stuckAfterMs = DEFAULT_STUCK_AFTER_MS, onProgress, observer } = options;
  if (files.length === 0) throw new InputError('Name at least one log.');
  const scan = new LogScan([...new Set(files)], lifecycleParser, await progressThrough(files, onProgress));
  const replayer = new Replayer(stuckAfterMs, observer);
  for await (const entries of scan) for (const entry of entries) replayer.take(entry);
  const report = replayer.finish();
  observer?.noteFindings(report.findings);

  const { transitionsByFile } = replayer;
  const filesWithFindings = new Set(report.findings.map(({ file }) => file));
  const hasYarnLines = ({ file }: LogFile): boolean => transitionsByFile.has(file) || filesWithFindings.has(file);
  const notes = scan.files.flatMap((file) => notesOn(file, hasYarnLines(file)));
  if (!scan.files.some((file) => file.timed || hasYarnLines(file))) throw new InputError(notes.join('\n'));
  for (const [kind, count] of Object.entries(report.findingCounts)) {
    if (count > MAX_FINDINGS) notes.push(`Only the first ${MAX_FINDINGS} of ${count} ${kind} findings are listed.`);
  }
  const counted = scan.files.map((log) => {
    const { file, timed } = log;
    const lines = log.lines - log.blankLines;
    return { file, lines, transitions: transitionsByFile.get(file) ?? 0, checked: timed && hasYarnLines(log) };
  });
  return { complete: counted.every(({ checked }) => checked), files: counted, ...report, notes };
}
