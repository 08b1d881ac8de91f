import { closeSync, openSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import {
  CSV_HEADING,
  csvRow,
  type NodeFailure,
  type RunResult,
  type SimulationResult,
  simulate,
  simulationHtml,
} from '../api/simulate.ts';
import {
  changeRows,
  groupRows,
  largestChanges,
  mostDelayed,
  type Rows,
  recordedRows,
  summaryOf,
  unfinishedRows,
} from '../inspect/report/tables.ts';
import { describeDuration } from '../records/duration.ts';
import { InputError } from '../records/errors.ts';
import { wholeNumber } from './arguments.ts';
import { Progress } from './progress.ts';
import { plainText, printJson, table } from './terminal.ts';
import { writableFile } from './watch.ts';

const ROWS_SHOWN = { queues: 40, users: 10, unfinished: 10 };
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const FAILURE = /^(.+)@(\d+(?:\.\d+)?)([smhd]?)(?:\+(\d+(?:\.\d+)?)([smhd]?))?$/;

interface Options {
  readonly conf?: string;
  readonly compare?: string;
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

function describe(result: SimulationResult): string {
  const { queues, users, comparison, assumptions } = result;
  const parts = [
    summaryOf(result),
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
    parts.push(`Compared: ${summaryOf(comparison.result)}`, ...changes('Queue', 'queues'), ...changes('User', 'users'));
    parts.push(...unfinished(comparison.result));
  }
  if (assumptions.length > 0) parts.push(plainText(['Assumed:', ...assumptions].join('\n- ')));
  return parts.join('\n\n');
}

function refuseToOverwrite(inputs: readonly unknown[], outputs: readonly (string | undefined)[]): void {
  const identity = (path: unknown): string | undefined => {
    const found = typeof path === 'string' ? statSync(path, { throwIfNoEntry: false }) : undefined;
    return found && `${found.dev} ${found.ino}`;
  };
  const taken = new Set(inputs.flatMap((input) => identity(input) ?? []));
  const clash = outputs.find((output) => taken.has(identity(output) ?? ''));
  if (clash) throw new InputError(`${clash} is one of the inputs, and would be overwritten.`);
}

/** The file is opened with its first row, so that a run that is refused leaves an earlier one's alone. */
function csvWriter(path: string) {
  let descriptor: number | undefined;
  const write = (text: string): void => {
    const isFirst = descriptor === undefined;
    descriptor ??= openSync(path, 'w');
    writeFileSync(descriptor, isFirst ? CSV_HEADING + text : text);
  };
  const close = (): void => {
    write('');
    closeSync(descriptor as number);
  };
  return { write, close };
}

async function run(traces: string[], { mapQueue, fail, json, csv, html, ...options }: Options): Promise<void> {
  refuseToOverwrite([...traces, options.nodes, options.conf, options.compare], [csv, html]);
  const progress = new Progress();
  const rows = csv === undefined ? undefined : csvWriter(csv);
  const result = await simulate(traces, {
    ...options,
    mapQueues: mapQueue,
    failures: fail,
    onApplication: rows && ((application, run) => rows.write(csvRow(application, run))),
    onProgress: ({ phase, fraction, simulatedMs }) =>
      progress.show(phase === 'reading' ? phase : `${phase}: ${describeDuration(simulatedMs)}`, fraction),
  }).finally(() => progress.clear());
  rows?.close();
  for (const warning of result.warnings) console.error(plainText(warning));
  if (html !== undefined) {
    writeFileSync(
      html,
      await simulationHtml(result, `Simulation of ${traces.map((trace) => basename(trace)).join(', ')}`),
    );
  }
  if (json) printJson(result);
  else console.log(describe(result));
  const runs = [result, result.comparison?.result ?? result];
  process.exitCode = runs.some(({ apps }) => apps.finished < apps.submitted) ? 1 : 0;
}

export function define(command: Command): void {
  command
    .description('Play a workload through the scheduler in virtual time')
    .argument('<trace...>', 'SLS, Rumen or SYNTH traces, ResourceManager logs, or saved answers of /ws/v1/cluster/apps')
    .option('--conf <dir>', "Hadoop configuration; without it the trace's queues get equal shares")
    .option('--nodes <n|file>', 'a count, an SLS topology, or a saved /ws/v1/cluster/nodes', (text) =>
      /^-?[\d.]+$/.test(text) ? Number(text) : text,
    )
    .option('--compare <dir>', 'play it again under this configuration, and show who gains and who loses')
    .option('--map-queue <old=new>', "submit a queue's applications to another; * is all the rest", addQueueMapping)
    .option('--scale <factor>', 'multiply the number of applications', Number)
    .option('--fail <nodes@time[+length]>', 'fail a host, a /rack, a number of nodes or a percentage', addFailure)
    .option('--seed <n>', 'decides heartbeat order, failing nodes and SYNTH jobs', wholeNumber(0, 2 ** 32 - 2))
    .option('--json', 'print the result as JSON')
    .option('--csv <file>', 'write a row for each application', writableFile)
    .option('--html <file>', 'write a report with plots, as one offline file', writableFile)
    .addHelpText(
      'after',
      '\nExample:\n  yarnlet simulate resourcemanager.log --conf today/ --compare proposed/ --html report.html',
    )
    .action(run);
}
