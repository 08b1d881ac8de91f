import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { WhyReport } from '../analysis/cluster/why.ts';
import type { ClusterClient } from '../client/cluster-client.ts';
import { applicationNamed } from '../client/names.ts';
import { restClient } from '../client/rest/client.ts';
import { findCluster } from '../client/rest/running-cluster.ts';
import type { OpenSnapshot } from '../hadoop/answers/snapshot.ts';
import { counted } from '../records/counted.ts';
import { InputError } from '../runtime/errors.ts';
import type { ConnectFlags } from './connect.ts';
import { addLoginOptions, loginOf } from './login.ts';
import { printText } from './outputs.ts';
import { plainText, printJson } from './terminal.ts';
import { type Watch, type WatchOptions, watching } from './watch.ts';

type Flags = ConnectFlags & WatchOptions;

interface Waiting {
  readonly id: string;
  readonly name: string;
  readonly state: string;
  readonly reasons: readonly { readonly message: string }[];
  readonly remedy?: { readonly sentences: readonly string[] };
  readonly lacks?: readonly string[];
}

const notTold = (lack: string): string => `Note: ${lack}.`;

function describe({ id, name, state, reasons, remedy, lacks = [] }: Waiting): string {
  const lead =
    reasons.length > 0
      ? `${id} (${name}) is waiting:`
      : `${id} (${name}) is ${state}, and ${lacks.length > 0 ? 'is not seen to wait for a' : 'is waiting for no'} container.`;
  const messages = new Set(reasons.map(({ message }) => message));
  return [lead, ...messages, ...(remedy?.sentences ?? []), ...new Set(lacks.map(notTold))].join('\n  ');
}

function print(report: { applications: readonly Waiting[] } & Partial<Pick<WhyReport, 'lacks'>>, flags: Flags): void {
  const { applications, lacks } = report;
  const untried = lacks ? applications.filter(({ reasons, remedy }) => reasons.length > 0 && !remedy).length : 0;
  const paragraphs = [
    applications.map(describe).join('\n\n') || `No application is ${lacks?.length ? 'seen to be ' : ''}waiting.`,
    untried > 0 && `No change was tried for ${counted(untried, 'application')}. Name one to have that done.`,
    lacks?.map(notTold).join('\n'),
  ];
  if (flags.json) printJson(report);
  else printText(flags, plainText(paragraphs.filter(Boolean).join('\n\n')));
}

/** Our own cluster gives its reasons itself. */
async function askOwn(client: ClusterClient, named: string | undefined, flags: Flags): Promise<void> {
  const asked =
    named === undefined
      ? (await client.applications()).filter(({ over }) => !over)
      : [await applicationNamed(client, named)];
  const applications = [];
  for (const { id, name, state } of asked) {
    const reasons = await client.why(id);
    if (reasons.length > 0 || named !== undefined) applications.push({ id, name, state, reasons });
  }
  print({ applications }, flags);
}

async function explainSnapshot(snapshot: OpenSnapshot, named: string | undefined, flags: Flags, watch?: Watch) {
  const { RebuiltCluster } = await import('../analysis/cluster/rebuilt.ts');
  const cluster = new RebuiltCluster(snapshot);
  const report = (await import('../analysis/cluster/why.ts')).explain(cluster, named);
  print(report, flags);
  if (!watch) return;
  const { description, tables } = (await import('../viewer/cluster-recording.ts')).recordCluster(
    watch.record(),
    cluster,
    report,
  );
  watch.description = description;
  watch.tables.push(...tables);
}

async function askOther(connect: string, named: string | undefined, flags: Flags, watch?: Watch): Promise<void> {
  const { isSnapshotFile, snapshotFrom, snapshotOf } = await import('../analysis/cluster/source.ts');
  if (await isSnapshotFile(connect)) return explainSnapshot(await snapshotOf(connect), named, flags, watch);
  const active = await (await import('../client/rest/resource-manager.ts')).activeResourceManager(
    connect,
    loginOf(flags),
  );
  if (active.isOwn) {
    if (watch)
      throw new InputError('This cluster is `yarnlet up`, which serves the viewer at the link that it printed.');
    return askOwn(restClient({ url: active.web.url, token: '' }), named, flags);
  }
  const snapshot = await snapshotFrom(active, { ended: named !== undefined, first: named });
  return explainSnapshot(await snapshotOf(snapshot), named, flags, watch);
}

const isApplication = (word: string): boolean => /^(application_\w*|\d+)$/.test(word);

async function why(first: string | undefined, second: string | undefined, flags: Flags): Promise<void> {
  const { state, connect, ui, html } = flags;
  const hasFile =
    first !== undefined &&
    (second !== undefined || (!isApplication(first) && (existsSync(first) || /[./]/.test(first))));
  if (hasFile && (state ?? connect) !== undefined)
    throw new InputError('Give a snapshot, --connect or --state, and not two of them.');
  if (hasFile) {
    const { readSnapshot } = await import('../hadoop/answers/snapshot.ts');
    return watching(
      flags,
      `Snapshot ${first}`,
      async (watch) => explainSnapshot(await readSnapshot(first), second, flags, watch),
      [first],
    );
  }
  if (connect !== undefined)
    return watching(flags, 'A cluster', (watch) => askOther(connect, first, flags, watch), [connect]);
  if (ui || html !== undefined)
    throw new InputError('--ui and --html need a snapshot or --connect. `yarnlet up` serves the viewer itself.');
  return askOwn(restClient(findCluster(state)), first, flags);
}

export function define(command: Command): void {
  command
    .description('Say why applications are waiting, and what to change')
    .usage('[options] [snapshot] [application]')
    .argument('[snapshot]', 'a file from `yarnlet snapshot`, in place of a running cluster')
    .argument('[application]', 'an id, or the number at its end (default: all that wait)')
    .option('--state <dir>', "the state directory of `yarnlet up` (default: YARNLET_URL's cluster, or your only one)")
    .addOption(
      new Option('--connect <dir|url>', "a Hadoop configuration directory, or a ResourceManager's URL").conflicts(
        'state',
      ),
    )
    .option('--json', 'print JSON')
    .option('--ui', 'show the queues, applications and nodes in the viewer')
    .option('--html <file>', 'write that page as one file')
    .addHelpText(
      'after',
      '\nExamples:\n  yarnlet why 3\n  yarnlet why --connect /etc/hadoop/conf application_1700000000000_0042\n  yarnlet why cluster.json --html cluster.html',
    )
    .action(why);
  addLoginOptions(command);
}
