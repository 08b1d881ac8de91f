// What a person sees of a job while it runs: its progress, its containers' output, and why it waits.
import type { Job, JobResult } from '../api/cluster/job.ts';
import { ContainerOutput } from './container-output.ts';
import { Progress } from './progress.ts';
import { say } from './terminal.ts';

const TICK_MS = 100;
const ASK_MS = 500;
const PATIENCE_MS = 2000;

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
