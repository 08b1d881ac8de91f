import { type Command, Option } from 'commander';
import { type CheckReport, checkConfiguration } from '../analysis/check.ts';
import type { ApplicationEffect, RunningEffects } from '../analysis/cluster/effects.ts';
import type { PlacementChange } from '../analysis/move.ts';
import type { SettingChange } from '../hadoop/config/changes.ts';
import { describeNotHonoured } from '../hadoop/config/load.ts';
import { counted } from '../records/counted.ts';
import { describeFinding, type Finding } from '../records/finding.ts';
import { describeResource, type Resource } from '../records/resource.ts';
import type { QueueSummary, ShareSummary } from '../scheduler/reader.ts';
import { wholeNumber } from './arguments.ts';
import { plainText, printJson, table } from './terminal.ts';

const SHARE_HEADINGS = ['CAPACITY', 'GUARANTEED', 'MAXIMUM', 'ONE USER', 'AM LIMIT'];

const percent = (value: number | undefined): string => (value === undefined ? '' : `${Number(value.toPrecision(5))}%`);
const withAmount = (value: number, amount?: Resource): string =>
  percent(value) + (amount ? ` (${describeResource(amount)})` : '');

function treeName({ path }: QueueSummary): string {
  const names = path.split('.');
  return '  '.repeat(names.length - 1) + names.at(-1);
}

const shareCells = (share: ShareSummary): string[] => [
  share.capacity,
  withAmount(share.absoluteCapacity, share.guaranteed),
  withAmount(share.absoluteMaximumCapacity, share.maximum),
  percent(share.userMaximumCapacity),
  percent(share.amShare && share.amShare * 100),
];

const notes = ({ state, kind, ordering, maxParallelApps, defaultLabel }: QueueSummary): string =>
  [
    state === 'STOPPED' && state,
    kind === 'auto-creating parent' && 'auto-creates queues',
    ordering !== 'fifo' && ordering !== 'utilization' && `${ordering} order`,
    maxParallelApps !== undefined && `${maxParallelApps} apps at once`,
    defaultLabel && `default label ${defaultLabel}`,
  ]
    .filter(Boolean)
    .join(', ');

/** Only DRF shares out anything but memory. */
const steadyShare = ({ absoluteCapacity, guaranteed }: QueueSummary): string =>
  guaranteed?.vcores === 0
    ? `${percent(absoluteCapacity)} (${guaranteed.memory} MB)`
    : withAmount(absoluteCapacity, guaranteed);

function fairSections({ queues }: CheckReport): string[] {
  const rows = queues.map((queue) => [
    treeName(queue),
    queue.capacity.slice(0, -1),
    steadyShare(queue),
    queue.minResources ?? '',
    queue.maxResources ?? '',
    queue.kind === 'leaf' ? percent(queue.amShare && queue.amShare * 100) || 'none' : '',
    queue.maxParallelApps ?? '',
    queue.ordering,
  ]);
  const hasAmounts = queues.some(
    ({ guaranteed, minResources, maxResources }) =>
      !guaranteed && (minResources || maxResources?.includes('%') === false),
  );
  return [
    table([['QUEUE', 'WEIGHT', 'STEADY SHARE', 'MINIMUM', 'MAXIMUM', 'AM LIMIT', 'AT ONCE', 'POLICY'], ...rows]),
    hasAmounts
      ? 'These shares go by weights and percentages alone. With --nodes, minimums and maximums that are amounts count too.'
      : '',
  ];
}

function treeSections({ queues, assumedCluster }: CheckReport): string[] {
  const rows = queues.map((queue) => [
    treeName(queue),
    ...shareCells(queue),
    queue.maximumApplications ?? '',
    notes(queue),
  ]);
  const byLabel = Object.keys(queues[0]?.labels ?? {}).map((label) => {
    const labelRows = queues.flatMap((queue) =>
      Object.hasOwn(queue.labels, label) ? [[treeName(queue), ...shareCells(queue.labels[label] as ShareSummary)]] : [],
    );
    return labelRows.length > 1 ? table([[`LABEL ${label}`, ...SHARE_HEADINGS], ...labelRows]) : '';
  });
  const assumption =
    assumedCluster && `Percentages are of a cluster of ${describeResource(assumedCluster)}; --nodes gives another.`;
  return [table([['QUEUE', ...SHARE_HEADINGS, 'MAX APPS'], ...rows]), ...byLabel, assumption ?? ''];
}

function describeValue(name: string, value: unknown): string {
  if (value === undefined) return 'unset';
  if (typeof value === 'number' && name.endsWith('Capacity')) return percent(value);
  const isResource = /(guaranteed|maximum|maximumAllocation)$/.test(name) && typeof value === 'object';
  return isResource
    ? describeResource(value as Resource)
    : name.endsWith('Acl') || typeof value === 'object'
      ? JSON.stringify(value)
      : String(value);
}

const placementCells = ({ user, groups, queue, from, to }: PlacementChange): string[] => [
  user,
  groups.join(),
  queue,
  from ?? 'rejected',
  to ?? 'rejected',
];

function changeSection({
  queues,
  keys,
  placements = [],
  noEquivalent = [],
}: NonNullable<CheckReport['changes']>): string {
  const cells = ({ name, from, to }: SettingChange): string[] => [
    name,
    describeValue(name, from),
    describeValue(name, to),
  ];
  const rows = queues.flatMap(({ path, change, settings }) =>
    change === 'changed'
      ? settings.map((setting, index) => [index === 0 ? path : '', ...cells(setting)])
      : [[path, change]],
  );
  const tables = [
    rows.length > 0 && table([['QUEUE', 'CHANGE', 'FROM', 'TO'], ...rows]),
    keys.length > 0 && table([['KEY', 'FROM', 'TO'], ...keys.map(cells)]),
    placements.length > 0 &&
      table([['USER', 'GROUPS', 'ASKS FOR', 'WENT TO', 'GOES TO'], ...placements.map(placementCells)]),
    noEquivalent.map((finding) => plainText(`no equivalent: ${describeFinding(finding)}`)).join('\n'),
  ];
  return tables.filter(Boolean).join('\n\n') || 'Nothing changes.';
}

const EFFECTS: Readonly<Record<ApplicationEffect['effect'], string>> = {
  'no-queue': 'loses its queue',
  preempted: 'is preempted',
  'gets-less': 'gets less',
  starts: 'starts',
  'gets-more': 'gets more',
  'other-reason': 'waits for another limit',
};
const EFFECTS_SHOWN = 50;

function runningSection({ applications, effects, overMaximum }: RunningEffects): string {
  const rows = effects
    .slice(0, EFFECTS_SHOWN)
    .map(({ id, user, queue, effect, from, to, reason }) => [
      id,
      user,
      queue,
      EFFECTS[effect],
      `${from} MB`,
      `${to} MB`,
      reason?.limit ?? '',
    ]);
  const over = overMaximum.map(
    ({ queue, label, used, maximum }) =>
      `${queue} holds ${used.memory} MB${label && ` on label "${label}"`}, above its new maximum of ${maximum.memory} MB, and gets no more until containers end.`,
  );
  return [
    `The change affects ${effects.length || 'none'} of the ${counted(applications, 'application')} under way${rows.length > 0 ? ':' : '.'}`,
    rows.length > 0 &&
      table([['APPLICATION', 'USER', 'QUEUE', 'EFFECT', 'WITHOUT IT', 'WITH IT', 'THEN WAITS FOR'], ...rows]),
    effects.length > rows.length && `… and ${effects.length - rows.length} more; see --json.`,
    ...over.map(plainText),
  ]
    .filter(Boolean)
    .join('\n');
}

function describeVerdict({ errors, warnings, unchecked, changes }: CheckReport): string {
  const subject = changes && !changes.noEquivalent ? 'this change' : 'this configuration';
  const counts = `${counted(errors.length, 'error')}, ${counted(warnings.length, 'warning')}`;
  if (errors.length > 0) return `Hadoop would refuse ${subject}: ${counts}.`;
  if (unchecked.length === 0) return `Hadoop would accept ${subject}: ${counts}.`;
  return `No error was found in ${subject}, but not all of it could be checked: ${counts}, ${unchecked.length} not checked.`;
}

function describeReport(report: CheckReport): string {
  const { errors, warnings, unchecked, notHonoured, changes } = report;
  const listed = (severity: string, findings: readonly Finding[]): string[] =>
    findings.map((finding) => `${severity}: ${describeFinding(finding)}`);
  const notices = describeNotHonoured(notHonoured).map((line) => `note: ${line}`);
  return [
    ...(report.scheduler === 'fair' ? fairSections : treeSections)(report),
    changes && changeSection(changes),
    report.running && runningSection(report.running),
    [...notices, ...listed('not checked', unchecked), ...listed('warning', warnings), ...listed('error', errors)]
      .map((line) => plainText(line).replaceAll('\n', ' '))
      .join('\n'),
    describeVerdict(report),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function define(command: Command): void {
  command
    .description("Validate Hadoop's configuration files, and show the queues that they make")
    .argument(
      '<path>',
      "a configuration directory, or one file: Hadoop's XML, or as Ambari, EMR or Cloudera Manager keeps it",
    )
    .option(
      '--from <old>',
      "also show what changes from this configuration, snapshot or ResourceManager's URL, and what refreshQueues would refuse",
    )
    .addOption(
      new Option('--connect <dir|url>', 'the same, from the running cluster that this directory names').conflicts(
        'from',
      ),
    )
    .option('--nodes <n>', 'show amounts too, for this many nodes of the configured size', wholeNumber(1, 1_000_000))
    .option('--strict', 'exit with 1 on warnings too')
    .option('--json', 'print one JSON document')
    .addHelpText(
      'after',
      '\nExamples:\n  yarnlet check /etc/hadoop/conf\n  yarnlet check new.xml --from capacity-scheduler.xml\n  yarnlet check converted/ --from fair-scheduler.xml\n  yarnlet check new.xml --connect /etc/hadoop/conf',
    )
    .action(
      async (
        path: string,
        options: { from?: string; connect?: string; nodes?: number; strict?: boolean; json?: boolean },
      ) => {
        const report = await checkConfiguration(path, options);
        if (options.json) printJson(report);
        else console.log(describeReport(report));
        if (report.errors.length > 0 || (options.strict && report.warnings.length > 0)) process.exitCode = 1;
      },
    );
}
