// ApplicationSummary lines, which many clusters keep in a file of their own for much longer than the whole log.
import { InputError } from '../../records/errors.ts';
import { parseSummary, SUMMARY_START } from '../logs/application-summary.ts';
import { LogScan, type ParserFactory, type Place } from '../logs/scan.ts';
import { parseTransition, TRANSITION_HINT } from '../logs/transitions.ts';
import type { OnBytes } from '../text-stream.ts';
import { Fields } from './fields.ts';
import { containersAssumed, jobOf } from './rest.ts';
import type { Reading, TraceJob } from './workload.ts';

/** A whole log has state changes before each summary, so this many without one settle what a file is. */
const ENOUGH_SUMMARIES = 10;
/** The name comes before the times, and may be a whole query. */
const PARSED_LENGTH = 2 ** 18;

/** Without a summary, it is a state change. */
type Entry = Place & { readonly summary?: Record<string, string> };

const parser: ParserFactory<Entry> = (emit) => ({
  hints: [SUMMARY_START, TRANSITION_HINT],
  parsedLength: PARSED_LENGTH,
  parse(text, place) {
    const summary = text.includes(SUMMARY_START) ? parseSummary(text) : undefined;
    if (summary || parseTransition(text, place)) emit({ ...place, summary });
  },
});

export async function hasOnlySummaries(file: string): Promise<boolean> {
  let count = 0;
  for await (const entries of new LogScan([file], parser)) {
    if (entries.some(({ summary }) => !summary)) return false;
    count += entries.length;
    if (count >= ENOUGH_SUMMARIES) break;
  }
  return count > 0;
}

/** In the order in which they ended. */
export async function* summaryJobs(
  files: readonly string[],
  reading: Reading,
  onBytes?: OnBytes,
): AsyncGenerator<TraceJob> {
  for await (const entries of new LogScan(files, parser, onBytes)) {
    for (const { summary, file, line } of entries) {
      if (!summary) continue;
      const fields = new Fields(summary, `${file}:${line}`);
      // Every version of Hadoop writes the final status after the times.
      if (!fields.has('finalStatus')) throw new InputError(`${file}:${line}: the summary is cut short`);
      if (!fields.has('memorySeconds'))
        reading.assume('An application whose summary has no memorySeconds runs only its ApplicationMaster.');
      const app = {
        ...summary,
        id: summary.appId,
        startedTime: fields.moment('startTime'),
        finishedTime: fields.moment('finishTime'),
        appNodeLabelExpression: summary.applicationNodeLabel,
      };
      yield jobOf(new Fields(app, `${file}:${line}`), reading).job;
    }
  }
  reading.assume(`A summary gives no containers. ${containersAssumed(reading)}`);
}
