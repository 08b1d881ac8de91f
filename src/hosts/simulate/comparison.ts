import type { GroupResult, RunResult } from './results.ts';

/** A change in mean turnaround counts only if it is above both of these. */
const NOTICEABLE = { share: 0.02, ms: 1000 };

export interface Change {
  readonly name: string;
  /** By how many applications finish, and then by their mean turnaround. `new` and `gone` are queues that one run lacks. */
  readonly verdict: 'gains' | 'loses' | 'same' | 'new' | 'gone';
  /** The second run less the first. */
  readonly finished: number;
  readonly meanWaitMs: number;
  readonly meanTurnaroundMs: number;
}

export interface Comparison {
  /** The run under the second configuration. */
  readonly result: RunResult;
  readonly queues: readonly Change[];
  readonly users: readonly Change[];
}

function changeOf(name: string, before: GroupResult | undefined, after: GroupResult | undefined): Change {
  if (!before || !after)
    return { name, verdict: after ? 'new' : 'gone', finished: 0, meanWaitMs: 0, meanTurnaroundMs: 0 };
  const finished = after.finished - before.finished;
  const meanTurnaroundMs = after.turnaroundMs.mean - before.turnaroundMs.mean;
  const isNoticeable =
    Math.abs(meanTurnaroundMs) > Math.max(NOTICEABLE.ms, before.turnaroundMs.mean * NOTICEABLE.share);
  const gain =
    before.submitted - before.finished - (after.submitted - after.finished) || (isNoticeable ? -meanTurnaroundMs : 0);
  const verdict = gain === 0 ? 'same' : gain > 0 ? 'gains' : 'loses';
  return { name, verdict, finished, meanWaitMs: after.waitMs.mean - before.waitMs.mean, meanTurnaroundMs };
}

function changes(before: readonly GroupResult[], after: readonly GroupResult[]): Change[] {
  const [was, is] = [before, after].map((groups) => new Map(groups.map((group) => [group.name, group])));
  const names = new Set([...before, ...after].map(({ name }) => name));
  return [...names].sort().map((name) => changeOf(name, was?.get(name), is?.get(name)));
}

export const compare = (before: RunResult, after: RunResult): Comparison => ({
  result: after,
  queues: changes(before.queues, after.queues),
  users: changes(before.users, after.users),
});
