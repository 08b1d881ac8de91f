import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { reasonOf } from '../cache/disk/files.ts';
import { InputError } from '../runtime/errors.ts';
import type { Failure } from '../servers/application-results.ts';
import { shellWord } from '../servers/client-environment.ts';
import { DEFAULT_FS_CHOICES, type DefaultFsChoice } from '../servers/client-settings.ts';
import type { FixedPorts } from '../servers/fixed-ports.ts';
import { type ServedCluster, serveCluster } from '../servers/serve.ts';
import { addClusterOptions, type ClusterFlags, clusterOptions, STOP_SIGNALS } from './cluster-flags.ts';
import { describeFailure } from './failure.ts';
import { say } from './terminal.ts';
import { holdsUntilInputCloses, listIds, waitForApplications } from './up-wait.ts';

interface UpFlags extends ClusterFlags {
  specification?: boolean;
  ha?: boolean;
  port?: FixedPorts;
  user?: string;
  defaultFs?: DefaultFsChoice;
  json?: boolean;
  wait?: boolean;
}

/** How long the command has to tidy up after a signal. */
const GRACE_MS = 5000;
const [STDIN, STDOUT, STDERR] = [0, 1, 2];
const ENDINGS = {
  SUCCEEDED: 'succeeded',
  FAILED: 'failed',
  KILLED: 'was killed',
  UNDEFINED: 'ended without saying that it had succeeded',
};

/** As a shell does. */
const exitCodeOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** Gives the command's exit code. `stopped` aborts, with the signal, when we are told to stop, now or later. */
async function runCommand(
  [program = '', ...args]: string[],
  served: ServedCluster,
  json: boolean,
  stopped: AbortController,
): Promise<number> {
  const child = spawn(program, args, {
    env: { ...process.env, ...served.environment, ...served.cluster.host.ports.adopt() },
    stdio: [STDIN, json ? STDERR : STDOUT, STDERR],
  });
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      const isRunning = child.exitCode === null && child.signalCode === null;
      // A terminal gives Ctrl-C to the command as well, and a shell such as pyspark carries on after it.
      if (isRunning && signal === 'SIGINT' && isatty(STDIN)) return;
      stopped.abort(signal);
      child.kill(signal);
      setTimeout(() => child.kill('SIGKILL'), GRACE_MS).unref();
    });
  }
  const [code, signal] = await once(child, 'exit').catch((failure) => {
    throw new InputError(`Cannot run ${program}: ${reasonOf(failure)}.`);
  });
  return code ?? exitCodeOf(signal);
}

function describeUse({ viewer, environment, cluster }: ServedCluster): void {
  say(`the cluster is ready, until Ctrl-C. Watch it at ${viewer}`);
  say(`containers' logs go to ${cluster.logRoot}. To use it from another shell:`);
  for (const [name, value] of Object.entries(environment)) console.log(`export ${name}=${shellWord(value)}`);
}

async function describeFailures({ cluster }: ServedCluster, failures: readonly Failure[]): Promise<void> {
  const last = failures.at(-1);
  if (failures.length > 1) say(`${listIds(failures.slice(0, -1))} did not succeed`);
  if (last) {
    const { id, finalStatus, diagnostics } = last;
    // The cluster is about to go, so this is the user's last chance to ask it.
    const culprit = finalStatus === 'FAILED' && cluster.application(id) && (await describeFailure(cluster.client, id));
    say(`${id} ${ENDINGS[finalStatus]}. ${culprit || diagnostics}`.trim());
  }
  say(`containers' logs are in ${cluster.logRoot}`);
}

/** Gives our exit code: the command's if it failed, or else that of the applications which it left behind. */
async function runToEnd(command: string[], served: ServedCluster, flags: UpFlags): Promise<number> {
  const { cluster, results } = served;
  const stopped = new AbortController();
  const code = await runCommand(command, served, flags.json ?? false, stopped);
  // The command may have left it down, and only it can say how the applications stand.
  cluster.faults.startResourceManager();
  if (!cluster.host.isActive) await cluster.host.store?.unlessFailing(cluster.host.stored());
  const waits = code === 0 && (flags.wait ?? !holdsUntilInputCloses(command));
  if (waits && !stopped.signal.aborted) await waitForApplications(served, stopped.signal);
  const unfinished = results.unfinished();
  if (unfinished.length > 0) say(`killing what is unfinished: ${listIds(unfinished)}`);
  if (code !== 0) {
    const applications = cluster.applications().filter((each) => results.isOwn(each));
    const failed = applications.filter(({ finalStatus }) => finalStatus === 'FAILED');
    if (applications.length > 0) await describeFailures(served, failed.slice(-1));
    return code;
  }
  if (!waits) return 0;
  const failures = results.failures();
  if (failures.length > 0) await describeFailures(served, failures);
  if (unfinished.length > 0 && stopped.signal.aborted) return exitCodeOf(stopped.signal.reason);
  return failures.length + unfinished.length > 0 ? 1 : 0;
}

async function up(command: string[], flags: UpFlags): Promise<void> {
  const { ha, port, user, defaultFs, specification } = flags;
  const served = await serveCluster({ ...clusterOptions(flags), ha, ports: port, user, defaultFs, specification });
  const { url, token, confDir, viewer, environment, cluster } = served;
  try {
    // Listening for signals comes before saying that all is ready.
    const ending =
      command.length > 0
        ? runToEnd(command, served, flags)
        : Promise.race(STOP_SIGNALS.map((signal) => once(process, signal))).then(() => 0);
    // On one line, because a reader cannot wait for the end of the stream.
    if (flags.json) console.log(JSON.stringify({ url, token, confDir, viewer, logDir: cluster.logRoot, environment }));
    else if (command.length === 0) describeUse(served);
    else if (isatty(STDERR)) say(`watch the cluster at ${viewer}`);
    process.exitCode = await Promise.race([ending, cluster.host.failed()]);
  } finally {
    const isKept = command.length === 0 && flags.state !== undefined;
    const unfinished = served.results.underWay().filter(({ state }) => isKept && state !== 'FINISHED');
    if (unfinished.length > 0) say(`${listIds(unfinished)} will be taken up by the next start in ${flags.state}`);
    await (command.length > 0 ? served.stop() : served.suspend());
  }
}

function addPort(text: string, ports?: FixedPorts): FixedPorts {
  const [, name, port] = /^(\w+)=(\d+)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as in client=8032.');
  return { ...ports, [name]: Number(port) };
}

export function define(command: Command): void {
  addClusterOptions(command, 0)
    .description("Serve a cluster that Spark, MapReduce and Hadoop's own clients can use")
    .usage('[options] [-- COMMAND...]')
    .argument('[command...]', 'run this against the cluster, wait for its applications, and stop')
    .option('--ha', 'add a standby ResourceManager, to test clients against a failover')
    .option('--port <name=number>', 'fix the client, scheduler, admin or web port (default: a free one)', addPort)
    .option('--user <name>', 'whom clients count as in queues and reports (default: you)')
    .addOption(
      new Option('--default-fs <choice>', 'keep an fs.defaultFS that is not on loopback, or use local files').choices(
        DEFAULT_FS_CHOICES,
      ),
    )
    .option('--wait', "wait for the command's applications, and exit 1 if one fails (default, unless it ends in `cat`)")
    .option('--no-wait', 'stop as soon as the command ends, and exit with its code')
    .option(
      '--specification',
      'keep the history from which /audit judges what clients, masters and processes were told',
    )
    .option('--json', "once ready, print one line of JSON; the command's output then goes to stderr")
    .passThroughOptions()
    .addHelpText('after', '\nExample:\n  yarnlet up --nodes 2 -- spark-submit --master yarn job.py')
    .action(up);
}
