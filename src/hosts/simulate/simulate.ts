import { isDeepStrictEqual } from 'node:util';
import { loadConfiguration } from '../../hadoop/config/load.ts';
import { type Conf, NamedSources } from '../../hadoop/config/read.ts';
import { InputError } from '../../runtime/errors.ts';
import { type Comparison, compare, type Side } from './comparison.ts';
import type { Assume, NodeFailure } from './layout.ts';
import type { SimulateOptions } from './options.ts';
import { openTrace, prepare } from './prepare.ts';
import type { RunResult } from './results.ts';
import { SecondRun } from './second-run.ts';
import { isSlsKey, type Settings, SLS_FILE, settingsFrom } from './settings.ts';

export type { Change, Comparison } from './comparison.ts';
export type * from './results.ts';
export type { NodeFailure, SimulateOptions };

export const MAX_SCALE = 1000;
/** Fewer take less time than a thread needs to start. */
export const CONTAINERS_WORTH_A_THREAD = 5000;

export interface SimulationResult extends RunResult {
  /** What the inputs left open, and how it was settled. */
  readonly assumptions: readonly string[];
  /** From reading the configurations. */
  readonly warnings: readonly string[];
  readonly comparison?: Comparison;
}

async function settingsOf(
  source: Conf | NamedSources | undefined,
  warnings: string[],
  before?: Settings,
): Promise<Settings> {
  const movingFrom = before?.cluster.scheduler.fair && before.properties;
  const configuration = await loadConfiguration(source ?? {}, { honours: isSlsKey, moreFiles: [SLS_FILE], movingFrom });
  warnings.push(...configuration.warnings);
  return settingsFrom(
    configuration,
    source instanceof NamedSources ? source.name : typeof source === 'string' ? source : undefined,
  );
}

/** Runs workloads through the ResourceManager in virtual time. The same inputs give the same result. */
export async function simulate(
  traces: readonly string[],
  options: SimulateOptions = {},
  given: Partial<Record<'conf' | 'compare', Conf | NamedSources>> = options,
): Promise<SimulationResult> {
  const { scale = 1 } = options;
  if (!(scale > 0 && scale <= MAX_SCALE)) throw new InputError(`The scale must be above 0 and at most ${MAX_SCALE}.`);
  const warnings: string[] = [];
  const first = await settingsOf(given.conf, warnings);
  const second = given.compare === undefined ? undefined : await settingsOf(given.compare, warnings, first);
  const trace = await openTrace(traces, first.reading, options);
  // Each configuration fills in the sizes that a trace leaves out. A log's heartbeats stay those of the first.
  const reading = { ...(second ?? first).reading, heartbeatMs: first.reading.heartbeatMs };
  const secondTrace = isDeepStrictEqual(first.reading, reading) ? trace : await openTrace(traces, reading, options);
  const assumptions = new Set([...trace.assumptions, ...secondTrace.assumptions]);
  const assume: Assume = (sentence) => void assumptions.add(sentence);
  const runFirst = prepare(trace, [first, second], options, 0, assume);
  const runSecond = second && prepare(secondTrace, [second, first], options, 1, assume);
  const isWorthAThread = second && !options.onStep && trace.containers * scale >= CONTAINERS_WORTH_A_THREAD;
  const thread = isWorthAThread ? new SecondRun(traces, reading, [second, first], options) : undefined;
  let baseline: Side;
  let comparison: Comparison | undefined;
  try {
    baseline = await runFirst();
    comparison = runSecond && compare(baseline, await (thread?.side(assume) ?? runSecond()));
  } finally {
    await thread?.stop();
  }
  return {
    ...baseline.result,
    assumptions: [...assumptions],
    warnings: [...new Set(warnings)],
    ...(comparison && { comparison }),
  };
}
