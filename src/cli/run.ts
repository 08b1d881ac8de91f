import { type Command, InvalidArgumentError, Option } from 'commander';
import { startCluster } from '../client/embedded/cluster.ts';
import { type JobOptions, MOST_TASKS } from '../client/job.ts';
import { withScripts } from '../client/scripts.ts';
import type { Submitter } from '../client/submitter.ts';
import { fileOption } from '../client/task.ts';
import type { System } from '../runtime/system.ts';
import { demandUtf8Arguments, repeatable, wholeNumber } from './arguments.ts';
import { addClusterOptions, type ClusterFlags, clusterOptions, STOP_SIGNALS } from './cluster-flags.ts';
import { followJob } from './job-display.ts';
import { describeResult } from './job-result.ts';
import { addLoginOptions, type LoginFlags, loginOf } from './login.ts';
import { printJson, say } from './terminal.ts';
import { addWatchOptions, type Watch, type WatchOptions, watching } from './watch.ts';

const INPUT_UNREAD =
  'no task read the input that was taken for them. If it is meant for a later command, add </dev/null.';

interface RunFlags
  extends ClusterFlags,
    WatchOptions,
    LoginFlags,
    Pick<JobOptions, 'memory' | 'vcores' | 'env' | 'queue' | 'name' | 'retries'> {
  containers: number;
  file?: string[];
  archive?: string[];
  output?: string;
  connect?: string;
  quiet?: boolean;
  json?: boolean;
}

function variable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError('It must look like NAME=VALUE.');
  return { ...earlier, [name]: value };
}

function jobOptions(command: string[], flags: RunFlags): JobOptions {
  const { containers: count, memory, vcores, file: files = [], archive: archives, env, queue, name, retries } = flags;
  return {
    ...withScripts({ command, files, archives }, flags.connect === undefined),
    count,
    memory,
    vcores,
    archives,
    env,
    queue,
    retries,
    name,
    outputDir: flags.output,
    stdin: 'inherit',
  };
}

/** The paths that the command was given, none of which an output may replace. */
const pathsOf = (
  command: string[],
  { file = [], archive = [], output, logs, state, conf }: RunFlags,
): (string | undefined)[] => [
  ...[...file, ...archive].map((option) => fileOption(option).source),
  ...command,
  ...[output, logs, state, conf],
];

async function clusterFor(flags: RunFlags, watch?: Watch): Promise<Submitter> {
  const observe = async (system: System) => void watch?.record().follow(system.unsummarized);
  if (flags.connect === undefined) return startCluster(clusterOptions(flags), { observe });
  const { connect } = await import('../client/rpc/connect.ts');
  const cluster = await connect(flags.connect, { ...loginOf(flags), logDir: flags.logs, onWarning: say });
  watch?.record().follow(cluster.client.system.unsummarized);
  return cluster;
}

async function run(command: string[], flags: RunFlags, watch?: Watch): Promise<void> {
  demandUtf8Arguments();
  const cluster = await clusterFor(flags, watch);
  if (watch) watch.logDirOf = cluster.client.logDir;
  const stop = (): void => {
    if (watch) watch.interrupted = true;
    void cluster.stop();
  };
  // Once each, so that a second Ctrl-C ends a wait for a cluster that does not answer.
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    const showOutput = !flags.json && !flags.quiet;
    const result = await followJob(cluster, jobOptions(command, flags), showOutput);
    if (result.inputUnread) say(INPUT_UNREAD);
    if (flags.json) printJson(result);
    else console.error(await describeResult(result, !showOutput || flags.containers > 1));
    if (result.finalStatus !== 'SUCCEEDED') process.exitCode = 1;
  } finally {
    await cluster.stop();
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

export function define(command: Command): void {
  command
    .description('Run a command in containers, on a cluster that lasts as long as the job or on one that is running')
    .usage('[options] -- COMMAND...')
    .argument('<command...>', 'the program and its arguments; a script that it names is brought along')
    .option('-n, --containers <count>', 'how many containers', wholeNumber(1, MOST_TASKS), 1)
    .option(
      '--memory <MB>',
      "each container's memory limit, rounded up to the minimum allocation (default: 1024)",
      wholeNumber(1),
    )
    .option('--vcores <count>', 'virtual cores for each container (default: 1)', wholeNumber(1))
    .option('--file <source[#name]>', 'a path or URL to put in each working directory; repeatable', repeatable)
    .option('--archive <source[#name]>', 'a zip, jar, tar or tar.gz to unpack there; repeatable', repeatable)
    .option(
      '--output <dir>',
      'keep the files that tasks write here, in task-0 and so on (default: under --state or TMPDIR)',
    )
    .option('--env <NAME=VALUE>', 'a variable for the containers; repeatable', variable)
    .option('--queue <name>', 'the queue to submit to')
    .option('--name <name>', "the application's name")
    .option('--retries <count>', 'how often a task runs again after its node fails (default: 3)', wholeNumber(0))
    .addOption(
      new Option('--connect <dir>', 'run on the cluster that this Hadoop configuration directory names').conflicts([
        'nodes',
        'nodeMemory',
        'conf',
        'state',
      ]),
    )
    .option('-q, --quiet', "don't show the containers' output")
    .option('--json', 'print the result as JSON, in place of the output and the table')
    .passThroughOptions()
    .addHelpText('after', '\nExample:\n  yarnlet run -n 4 --file https://example.org/data.csv -- python count.py')
    .action((words: string[], flags: RunFlags) =>
      watching(flags, 'yarnlet run', (watch) => run(words, flags, watch), pathsOf(words, flags)),
    );
  addWatchOptions(addClusterOptions(addLoginOptions(command)));
}
