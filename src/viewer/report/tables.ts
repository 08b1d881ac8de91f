// A simulation's result as tables of text, for the terminal and the page alike.

import { group as grouped, sort, sum } from 'd3-array';
import type { Change, Comparison } from '../../hosts/simulate/comparison.ts';
import type { FailureResult, GroupResult, QueueResult, RunResult, Spread } from '../../hosts/simulate/results.ts';
import { counted } from '../../records/counted.ts';
import { describeDuration } from '../../records/duration.ts';
import { listed } from '../../records/finding.ts';
import { LIMITS } from './terms.ts';

export type Rows = string[][];

export interface Report extends RunResult {
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
  readonly comparison?: Comparison;
}

const NOTHING = '-';
const KEYS_LISTED = 12;
export const NEVER_STARTED = 'never started';

export const count = (value: number): string => value.toLocaleString('en');
export const percent = (part: number, whole: number): string =>
  whole > 0 ? `${Math.round((100 * part) / whole)}%` : NOTHING;

export function memory(mb: number): string {
  const [amount, unit] = mb >= 2 ** 20 ? [mb / 2 ** 20, 'TB'] : [mb / 1024, 'GB'];
  return `${Number(amount.toPrecision(3))} ${unit}`;
}

const time = (spread: Spread | undefined, field: keyof Spread): string =>
  spread?.count ? describeDuration(spread[field]) : NOTHING;
const wait = (group: GroupResult | undefined, field: keyof Spread): string =>
  group?.waitMs.count === 0 ? NEVER_STARTED : time(group?.waitMs, field);
const work = (memorySeconds: number): string => `${memory(memorySeconds / 3600)}·h`;
export const waitingMs = ({ causes }: GroupResult): number => sum(causes, ({ ms }) => ms);
const preferring = ({ nodeLocal, rackLocal, offSwitch }: GroupResult): number => nodeLocal + rackLocal + offSwitch;

function mainLimit(group: GroupResult | undefined): string {
  const [cause] = group?.causes ?? [];
  return group && cause ? `${cause.limit} ${percent(cause.ms, waitingMs(group))}` : NOTHING;
}

type Group = GroupResult & Partial<QueueResult>;

/** A column is left out if it gives `undefined` for every row. `brief` ones also fit on a terminal. */
const COLUMNS: readonly { heading: string; brief?: boolean; cell(group: Group): string | undefined }[] = [
  {
    heading: 'Apps',
    brief: true,
    cell: (g) => (g.finished === g.submitted ? count(g.finished) : `${count(g.finished)} of ${count(g.submitted)}`),
  },
  { heading: 'Median wait', brief: true, cell: (g) => wait(g, 'median') },
  { heading: '95th', brief: true, cell: (g) => time(g.waitMs, 'p95') },
  { heading: 'Worst', brief: true, cell: (g) => time(g.waitMs, 'max') },
  { heading: 'Median run', brief: true, cell: (g) => time(g.runMs, 'median') },
  {
    heading: 'Container wait',
    cell: (g) => (g.containers ? describeDuration(g.containerWaitMs / g.containers) : undefined),
  },
  {
    heading: 'Of guarantee',
    brief: true,
    cell: (g) => g.meanUsed && percent(g.meanUsed.memory, g.guaranteed?.memory ?? 0),
  },
  {
    heading: 'Node-local',
    brief: true,
    cell: (g) => (preferring(g) ? percent(g.nodeLocal, preferring(g)) : undefined),
  },
  { heading: 'Rack-local', cell: (g) => (preferring(g) ? percent(g.rackLocal, preferring(g)) : undefined) },
  {
    heading: 'Preempted',
    brief: true,
    cell: (g) => (g.preemptions ? `${count(g.preemptions)} (${work(g.preemptedMemorySeconds)})` : undefined),
  },
  {
    heading: 'Lost to failures',
    brief: true,
    cell: (g) => (g.lostMemorySeconds ? work(g.lostMemorySeconds) : undefined),
  },
  { heading: 'Held back by', brief: true, cell: mainLimit },
];

export function groupRows(noun: string, groups: readonly Group[], brief = false): Rows {
  const columns = COLUMNS.filter((column) => (column.brief || !brief) && groups.some((group) => column.cell(group)));
  return [
    [noun, ...columns.map(({ heading }) => heading)],
    ...groups.map((group) => [group.name, ...columns.map(({ cell }) => cell(group) ?? NOTHING)]),
  ];
}

export function recordedRows({ queues }: RunResult): Rows {
  const fields = ['mean', 'median', 'p95', 'max'] as const;
  const rows = queues
    .filter((queue) => queue.recordedWaitMs)
    .map(({ name, waitMs, recordedWaitMs }) => [
      name,
      ...fields.map((field) => `${time(recordedWaitMs, field)} / ${time(waitMs, field)}`),
    ]);
  return [['Wait, recorded / simulated', 'Mean', 'Median', '95th', 'Worst'], ...rows];
}

export function changeRows(
  noun: string,
  changes: readonly Change[],
  before: readonly GroupResult[],
  after: readonly GroupResult[],
): Rows {
  const runs = [before, after].map((groups) => new Map(groups.map((group) => [group.name, group])));
  const rows = changes.map(({ name, renamedFrom, verdict }) => {
    const groups = [
      verdict === 'new' ? undefined : runs[0]?.get(renamedFrom ?? name),
      verdict === 'gone' ? undefined : runs[1]?.get(name),
    ];
    const both = (cell: (group: GroupResult | undefined) => string): string => {
      const [was, is] = groups.map(cell);
      return was === is ? `${was}` : `${was} → ${is}`;
    };
    return [
      renamedFrom ? `${renamedFrom} → ${name}` : name,
      verdict,
      both((group) => (group ? count(group.finished) : NOTHING)),
      both((group) => wait(group, 'mean')),
      both((group) => time(group?.turnaroundMs, 'mean')),
      both(mainLimit),
    ];
  });
  return [[noun, 'Verdict', 'Finished', 'Mean wait', 'Mean turnaround', 'Held back by'], ...rows];
}

/** Each limit that held an application back in any of the runs, longest first. */
export function limitRows(runs: readonly RunResult[]): Rows {
  const causes = grouped(
    runs.flatMap(({ queues }) => queues.flatMap((queue) => queue.causes)),
    ({ limit }) => limit,
  );
  const rows = sort(causes, ([, alike]) => -sum(alike, ({ ms }) => ms)).flatMap(([limit, alike]) => {
    const keys = [...new Set(alike.flatMap(({ key }) => key ?? []))];
    const more = keys.length > KEYS_LISTED ? [`and ${keys.length - KEYS_LISTED} more`] : [];
    const [first = 'none', ...others] = [...keys.slice(0, KEYS_LISTED), ...more];
    return [[limit, LIMITS[limit], first], ...others.map((key) => ['', '', key])];
  });
  return [['Limit', 'Meaning', 'Key to change'], ...rows];
}

/** What to call the two runs. */
export const runNames = ({ conf: { baseline, compared } }: Comparison): [string, string] => [
  baseline ? `Baseline (${baseline})` : 'Baseline',
  compared ? `Compared (${compared})` : 'Compared',
];

export const NO_DIFFERENCE = 'The two configurations set the same keys to the same values.';

export const differenceRows = (comparison: Comparison): Rows => [
  ['Key that differs', ...runNames(comparison)],
  ...comparison.differences.map(({ name, from = 'not set', to = 'not set' }) => [name, `${from}`, `${to}`]),
];

export function describeFailure(failure: FailureResult, { simulatedMs }: RunResult): string {
  const { nodes, capacity, atMs, afterEnd, noticedAtMs, returnedAtMs } = failure;
  const which = failure.resourceManager
    ? 'the ResourceManager'
    : `${counted(nodes.length, 'node')} (${[memory(capacity.memory), listed(nodes, 3)].filter(Boolean).join(': ')})`;
  const at = (ms: number): string => `at ${describeDuration(ms)}`;
  if (afterEnd) return `The failure of ${which} ${at(atMs)} is timed after the end of the run, ${at(simulatedMs)}.`;
  if (failure.resourceManager) {
    const end =
      returnedAtMs === undefined
        ? 'The run ended before it was back.'
        : `It was back ${at(returnedAtMs)}, and kept the work.`;
    return `The ResourceManager failed ${at(atMs)}. ${end}`;
  }
  const noticed =
    noticedAtMs === undefined
      ? 'The run ended before the ResourceManager noticed.'
      : `The ResourceManager noticed ${at(noticedAtMs)}.`;
  return `${which} failed ${at(atMs)}. ${noticed}${returnedAtMs === undefined ? '' : ` The failure ended ${at(returnedAtMs)}.`}`;
}

export const unfinishedRows = ({ unfinished }: RunResult): Rows => [
  ['Did not finish', 'Queue', 'Outcome', 'Reason'],
  ...unfinished.map(({ id, queue, outcome, reason = '' }) => [id, queue, outcome, reason]),
];

export function summaryOf({ apps, containers, simulatedMs, cluster }: RunResult): string {
  const nodes = `${counted(cluster.nodes, 'node')} (${memory(cluster.total.memory)})`;
  const finished = `${count(apps.finished)} of ${count(apps.submitted)} applications finished`;
  return `${finished}, with ${count(containers)} containers, in ${describeDuration(simulatedMs)} on ${nodes}.`;
}

/** Those whose applications were held back longest, in their usual order. */
export function mostDelayed<Item extends GroupResult>(groups: readonly Item[], most: number): Item[] {
  const chosen = new Set(groups.toSorted((a, b) => waitingMs(b) - waitingMs(a)).slice(0, most));
  return groups.filter((group) => chosen.has(group));
}

/** The largest changes, in their usual order. */
export function largestChanges(changes: readonly Change[], most: number): Change[] {
  const size = ({ finished, meanTurnaroundMs }: Change): number =>
    finished ? Number.MAX_VALUE : Math.abs(meanTurnaroundMs);
  const chosen = new Set(changes.toSorted((a, b) => size(b) - size(a)).slice(0, most));
  return changes.filter((change) => chosen.has(change));
}
