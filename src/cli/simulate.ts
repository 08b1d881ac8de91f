import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { type Command, InvalidArgumentError } from 'commander';
import {
  type NodeFailure,
  type RunResult,
  type SimulateOptions,
  type SimulationResult,
  simulate,
} from '../hosts/simulate/simulate.ts';
import { describeDuration } from '../records/duration.ts';
import { InputError } from '../runtime/errors.ts';
import { simulationHtml } from '../servers/on-first-use.ts';
import { CSV_HEADING, csvRow } from '../viewer/report/csv.ts';
import {
  changeRows,
  describeFailure,
  differenceRows,
  groupRows,
  largestChanges,
  limitRows,
  mostDelayed,
  NO_DIFFERENCE,
  type Rows,
  recordedRows,
  runNames,
  summaryOf,
  unfinishedRows,
} from '../viewer/report/tables.ts';
import { wholeNumber } from './arguments.ts';
import { checkOutputs, printText, writeOutput } from './outputs.ts';
import { Progress } from './progress.ts';
import { Spool } from './spool.ts';
import { plainText, printJson, table } from './terminal.ts';

const ROWS_SHOWN = { queues: 40, users: 10, unfinished: 10, differences: 40 };
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const FAILURE = /^(.+)@(\d+(?:\.\d+)?)([smhd]?)(?:\+(\d+(?:\.\d+)?)([smhd]?))?$/;

interface Options {
  readonly conf?: string;
  readonly compare?: string;
  readonly connect?: string;
  readonly nodes?: number | string;
  readonly seed?: number;
  readonly scale?: number;
  readonly mapQueue?: Record<string, string>;
  readonly fail?: NodeFailure[];
  readonly json?: boolean;
  readonly csv?: string;
  readonly html?: string;
}

function addFailure(text: string, earlier: NodeFailure[] = []): NodeFailure[] {
  const [, nodes, at, atUnit, length, lengthUnit] = FAILURE.exec(text) ?? [];
  if (!nodes)
    throw new InvalidArgumentError('Write it as NODES@TIME or NODES@TIME+LENGTH, such as node3@10m or 5%@1h+20m.');
  const ms = (amount?: string, unit?: string) =>
    Math.round(Number(amount) * UNIT_MS[(unit || 's') as keyof typeof UNIT_MS]);
  return [
    ...earlier,
    { nodes, atMs: ms(at, atUnit), forMs: length === undefined ? undefined : ms(length, lengthUnit) },
  ];
}

function addQueueMapping(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [old, name, extra] = text.split('=').map((part) => part.trim());
  if (!old || !name || extra !== undefined) throw new InvalidArgumentError('Write it as OLD=NEW.');
  return { ...earlier, [old]: name };
}

/** `total` is how many rows there would be if none were left out. */
function section(rows: Rows, total = rows.length - 1): string[] {
  const more = total - (rows.length - 1);
  return total === 0 ? [] : [table(rows) + (more > 0 ? `\n… and ${more} more; see --html, --csv or --json.` : '')];
}

const unfinished = (run: RunResult): string[] =>
  section(unfinishedRows(run).slice(0, ROWS_SHOWN.unfinished + 1), run.apps.submitted - run.apps.finished);

const summary = (run: RunResult, name?: string): string =>
  plainText(
    [
      `${name ? `${name}: ` : ''}${summaryOf(run)}`,
      ...run.failures.map((failure) => describeFailure(failure, run)),
    ].join('\n'),
  );

function describe(result: SimulationResult): string {
  const { queues, users, comparison, assumptions } = result;
  const [name, secondName] = comparison ? runNames(comparison) : [];
  const parts = [
    summary(result, name),
    ...section(groupRows('Queue', mostDelayed(queues, ROWS_SHOWN.queues), true), queues.length),
    ...section(groupRows('User', mostDelayed(users, ROWS_SHOWN.users), true), users.length),
    ...section(recordedRows(result).slice(0, ROWS_SHOWN.queues + 1)),
    ...unfinished(result),
  ];
  if (comparison) {
    const changes = (noun: string, field: 'queues' | 'users'): string[] => {
      const shown = largestChanges(comparison[field], ROWS_SHOWN[field]);
      return section(changeRows(noun, shown, result[field], comparison.result[field]), comparison[field].length);
    };
    const { length } = comparison.differences;
    parts.push(
      summary(comparison.result, secondName),
      ...(length ? section(differenceRows(comparison).slice(0, ROWS_SHOWN.differences + 1), length) : [NO_DIFFERENCE]),
      ...changes('Queue', 'queues'),
      ...changes('User', 'users'),
      ...unfinished(comparison.result),
    );
  }
  parts.push(...section(limitRows(comparison ? [result, comparison.result] : [result])));
  if (assumptions.length > 0) parts.push(plainText(['Assumed:', ...assumptions].join('\n- ')));
  return parts.join('\n\n');
}

/** A snapshot among the files stands for its cluster. */
async function simulatorFor(files: readonly string[], connect: string | undefined) {
  const { isSnapshotFile } = await import('../analysis/cluster/source.ts');
  const marks = await Promise.all(files.map(isSnapshotFile));
  const traces = files.filter((_, index) => !marks[index]);
  const [cluster, another] = [...files.filter((_, index) => marks[index]), ...(connect === undefined ? [] : [connect])];
  if (another !== undefined) throw new InputError(`Give one cluster, and not both ${cluster} and ${another}.`);
  if (cluster === undefined && traces.length === 0) throw new InputError('Give a trace, a snapshot or --connect.');
  return async (options: SimulateOptions): Promise<SimulationResult> =>
    cluster === undefined
      ? simulate(traces, options)
      : (await import('../analysis/cluster/forecast.ts')).simulateCluster(cluster, { ...options, traces });
}

async function run(traces: string[], flags: Options): Promise<void> {
  const { mapQueue, fail, json, csv, html, connect, ...options } = flags;
  const { nodes, conf, compare } = options;
  await checkOutputs(flags, [...traces, typeof nodes === 'string' ? nodes : undefined, conf, compare, connect]);
  // V8 would let the heap grow to four times what is in use.
  // Twice takes a third off a large run's peak, for up to a sixth more time.
  setFlagsFromString('--heap-growing-percent=100');
  const simulator = await simulatorFor(traces, connect);
  const progress = new Progress();
  const rows = csv === undefined ? undefined : new Spool(CSV_HEADING);
  const result = await simulator({
    ...options,
    mapQueues: mapQueue,
    failures: fail,
    onApplication: rows && ((application, run) => rows.add(csvRow(application, run))),
    onProgress: ({ phase, fraction, simulatedMs }) =>
      progress.show(phase === 'reading' ? phase : `${phase}: ${describeDuration(simulatedMs)}`, fraction),
  }).finally(() => progress.clear());
  for (const warning of result.warnings) console.error(plainText(warning));
  if (json) printJson(result);
  else printText(flags, describe(result));
  if (csv !== undefined && rows) await writeOutput('csv', csv, rows.read());
  const title = `Simulation of ${traces.map((trace) => basename(trace)).join(', ') || "a cluster's recent applications"}`;
  if (html !== undefined) await writeOutput('html', html, await simulationHtml(result, title));
  const runs = [result, result.comparison?.result ?? result];
  process.exitCode = runs.some(({ apps }) => apps.finished < apps.submitted) ? 1 : 0;
}

export function define(command: Command): void {
  command
    .description('Run a workload through the scheduler in virtual time')
    .argument(
      '[trace...]',
      'files or directories: ResourceManager logs, saved /ws/v1/cluster/apps, Spark event logs, .jhist files, or traces',
    )
    .option(
      '--connect <dir|url>',
      'take the queues, nodes and recent applications from this cluster, as from a snapshot',
    )
    .option('--conf <dir>', "Hadoop configuration; without it the trace's queues get equal shares")
    .option('--nodes <n|file>', 'a count, an SLS topology, or a saved /ws/v1/cluster/nodes', (text) =>
      /^-?[\d.]+$/.test(text) ? Number(text) : text,
    )
    .option('--compare <dir>', 'run it again under this configuration, and show who gains and who loses')
    .option('--map-queue <old=new>', "submit a queue's applications to another; * is all the rest", addQueueMapping)
    .option('--scale <factor>', 'multiply the number of applications', Number)
    .option('--fail <nodes@time[+length]>', 'fail a host, a /rack, a number of nodes, a percentage, or rm', addFailure)
    .option('--seed <n>', 'decides heartbeat order, failing nodes and SYNTH jobs', wholeNumber(0, 2 ** 32 - 2))
    .option('--json', 'print the result as JSON')
    .option('--csv <file>', 'write a row for each application')
    .option('--html <file>', 'write a report with plots, as one offline file')
    .addHelpText(
      'after',
      '\nExamples:\n  yarnlet simulate resourcemanager.log --conf today/ --compare proposed/ --html report.html\n  yarnlet simulate --connect /etc/hadoop/conf --compare capacity-scheduler.xml',
    )
    .action(run);
}
