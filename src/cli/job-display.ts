// What a person sees of a job: its progress, its containers' output, and a table of how each ended.
import { dirname } from 'node:path';
import type { EndedContainer, Job, JobResult } from '../api/cluster/job.ts';
import { logTail } from '../hosts/live/log-tail.ts';
import { ExitStatus } from '../records/container.ts';
import { ContainerOutput } from './container-output.ts';
import { Progress } from './progress.ts';
import { plainText, say, table } from './terminal.ts';

const TICK_MS = 100;
const ASK_MS = 500;
const PATIENCE_MS = 2000;
const TABLE_ROWS = 20;
const STDERR_LINES = 20;

export interface DisplayOptions {
  readonly count: number;
  readonly showOutput: boolean;
  /** The scheduler's reason why the job is not getting containers. */
  readonly whyWaiting: (id: Job['id']) => Promise<string | undefined>;
}

/** Shows a job until it ends. */
export async function followJob(job: Job, { count, showOutput, whyWaiting }: DisplayOptions): Promise<JobResult> {
  const progress = new Progress();
  const output = showOutput ? new ContainerOutput(progress, count > 1) : undefined;
  let [running, done, lastStart, reasonTold] = [0, 0, performance.now(), ''];
  job.tasks$.subscribe((event) => {
    if (event.type === 'started') {
      running++;
      lastStart = performance.now();
      output?.follow(event);
    } else {
      running--;
      if (!event.retried) done++;
      output?.end(event);
    }
  });

  const waiting = (): number => count - done - running;
  const ticker = setInterval(() => {
    const counts = `${done}/${count} done, ${running} running${waiting() > 0 ? `, ${waiting()} waiting` : ''}`;
    if (!output?.midLine) progress.show(counts, done / count);
  }, TICK_MS);
  const asker = setInterval(async () => {
    if (waiting() === 0 || performance.now() - lastStart < PATIENCE_MS) return;
    const reason = await whyWaiting(job.id).catch(() => undefined);
    // Its numbers and times change as containers come and go; the limit doesn't.
    if (!reason || output?.midLine || reason.replace(/\d+/g, '') === reasonTold) return;
    reasonTold = reason.replace(/\d+/g, '');
    progress.above(() => say(`waiting: ${reason}`));
  }, ASK_MS);

  try {
    return await job;
  } finally {
    clearInterval(ticker);
    clearInterval(asker);
    progress.clear();
    await output?.close();
  }
}

const STATUS_NAMES = new Map<number, string>([
  [ExitStatus.INVALID, 'not started'],
  [ExitStatus.ABORTED, 'aborted'],
  [ExitStatus.PREEMPTED, 'preempted'],
  [ExitStatus.KILLED_EXCEEDED_PMEM, 'out of memory'],
  [ExitStatus.KILLED_BY_APPMASTER, 'killed'],
  [ExitStatus.KILLED_BY_RESOURCEMANAGER, 'killed'],
  [ExitStatus.KILLED_AFTER_APP_COMPLETION, 'killed'],
]);

export const describeExit = (exitCode: number): string => STATUS_NAMES.get(exitCode) ?? String(exitCode);

function resultTable(containers: readonly EndedContainer[]): string {
  const failures = containers.filter(({ exitCode }) => exitCode !== 0);
  const listed = (containers.length <= TABLE_ROWS ? containers : failures).slice(0, TABLE_ROWS);
  const rows = listed.map(({ index, id, node, exitCode, retried }) => [
    index,
    id,
    node,
    describeExit(exitCode) + (retried ? ', retried' : ''),
  ]);
  const lines = listed.length > 0 ? [table([['TASK', 'CONTAINER', 'NODE', 'EXIT'], ...rows])] : [];
  if (listed.length < containers.length) {
    lines.push(
      `${containers.length - failures.length} of ${containers.length} containers exited with 0; --json lists them all.`,
    );
  }
  return lines.join('\n');
}

/** The summary, for stderr. With `withStderr`, it has the end of what the first failing container wrote there. */
export async function describeResult(result: JobResult, withStderr: boolean): Promise<string> {
  const { id, finalStatus, diagnostics, containers } = result;
  const ran = containers.filter(({ exitCode }) => exitCode !== ExitStatus.INVALID);
  const failed = ran.find(({ exitCode, retried }) => exitCode !== 0 && !retried);
  const tail =
    withStderr && failed && finalStatus === 'FAILED' ? await logTail(`${failed.logDir}/stderr`, STDERR_LINES) : '';
  const parts = [
    resultTable(containers),
    tail && `The end of task ${failed?.index}'s stderr:\n${tail}`,
    ran[0] ? `Logs: ${dirname(ran[0].logDir)}` : '',
    `${id} ${finalStatus}${diagnostics && `: ${diagnostics}`}`,
  ];
  return plainText(parts.filter(Boolean).join('\n'));
}
