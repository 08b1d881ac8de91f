// A log shows when containers were granted, but never when they were asked for. This works that out.
import { bisectRight } from 'd3-array';
import TinyQueue from 'tinyqueue';
import type { Resource } from '../../records/resource.ts';
import { closeTogetherMs } from './logged-grants.ts';
import type { Reading, Stage, TraceTask } from './workload.ts';

export interface LoggedContainer {
  readonly allocatedAt: number;
  readonly isMaster: boolean;
  acquiredAt?: number;
  hasRun?: boolean;
  endedAt?: number;
  /** Its last state. */
  endedAs?: string;
  resource?: Resource;
  priority?: number;
  nodeId?: string;
  /** Whether room had just been made where it could use it, so that it may well have been waiting for that. */
  followsRelease: boolean;
  /** When, before this grant, its ApplicationMaster last lowered an ask to 0. */
  readonly satisfiedAt?: number;
  /** When, before this grant, a later application of the same queue and user was last served. */
  readonly passedOverAt?: number;
}

/** A task has the grant of its first run, and the end and the length of its last. */
export interface LoggedTask extends LoggedContainer {
  startedAt: number;
}

/** Its ApplicationMaster gave it back, or ended, as soon as it could and without having started it. */
function isSurplus(container: LoggedContainer, reading: Reading): boolean {
  const { hasRun, endedAs, endedAt = 0, acquiredAt = endedAt } = container;
  return (
    !hasRun && (endedAs === 'RELEASED' || endedAs === 'KILLED') && endedAt - acquiredAt <= closeTogetherMs(reading)
  );
}

/**
 * The work that an application had to do. Surplus containers, and second runs of what was preempted or lost, are the
 * doing of the cluster as it was, and a simulation makes its own.
 */
export function tasksAmong(
  containers: readonly LoggedContainer[],
  hasSurplus: boolean,
  reading: Reading,
): LoggedTask[] {
  const tasks: LoggedTask[] = [];
  /** By memory, the tasks that are yet to run again, in the order in which they were killed. */
  const killed = new Map<number | undefined, TinyQueue<LoggedTask>>();
  for (const container of containers) {
    if (container.isMaster || (hasSurplus && isSurplus(container, reading))) continue;
    const { allocatedAt, acquiredAt: startedAt = allocatedAt, endedAt, endedAs, resource } = container;
    const alike = killed.get(resource?.memory) ?? new TinyQueue<LoggedTask>([], byEnd);
    killed.set(resource?.memory, alike);
    const earlier = (alike.peek()?.endedAt ?? allocatedAt) < allocatedAt ? alike.pop() : undefined;
    const task = Object.assign(earlier ?? { ...container }, { startedAt, endedAt });
    if (!earlier) tasks.push(task);
    if (endedAs === 'KILLED') alike.push(task);
  }
  return tasks;
}

const byEnd = (a: LoggedTask, b: LoggedTask): number => (a.endedAt ?? 0) - (b.endedAt ?? 0);

interface Attempt {
  readonly registeredAt: number;
  readonly unregisteredAt: number;
  /** Whether the log says when its asks were met. */
  readonly showsAsks: boolean;
}

/** Each task either was asked for with the one before it, and waited, or begins a stage. */
export function stagesOf(tasks: readonly LoggedTask[], attempt: Attempt, reading: Reading): Stage[] {
  const { registeredAt, unregisteredAt, showsAsks } = attempt;
  const endOf = ({ endedAt = unregisteredAt }: LoggedTask): number => Math.min(endedAt, unregisteredAt);
  const ends = tasks.map(endOf).sort((a, b) => a - b);
  const stages: (Stage & { tasks: TraceTask[] })[] = [];

  function beginStage(askedAt: number, index: number): void {
    const after = Math.min(index, bisectRight(ends, askedAt));
    // On average an end waits half a heartbeat to be heard of, and an ask half a heartbeat to be sent.
    const delayMs = Math.max(0, askedAt - (ends[after - 1] ?? registeredAt) - reading.heartbeatMs);
    stages.push({ after, delayMs, tasks: [] });
  }

  for (const [index, task] of tasks.entries()) {
    const { allocatedAt, startedAt, followsRelease, satisfiedAt = 0, passedOverAt = 0 } = task;
    const previous = tasks[index - 1];
    const isPrompt = allocatedAt - (previous?.allocatedAt ?? registeredAt) <= closeTogetherMs(reading);
    const othersEndedAt = ends[index - 1] ?? 0;
    const followsAllOthers = othersEndedAt <= allocatedAt;
    if (!previous) beginStage(isPrompt || followsRelease ? registeredAt : allocatedAt, index);
    else if (showsAsks) {
      // An ask was open all along unless one was met since the last grant. A new one is as early as the log allows.
      const earliest = Math.max(satisfiedAt, passedOverAt, followsAllOthers ? othersEndedAt : 0);
      if (satisfiedAt > previous.allocatedAt) beginStage(followsRelease ? earliest : allocatedAt, index);
    } else {
      const isOfAnotherKind =
        previous.priority !== task.priority || previous.resource?.memory !== task.resource?.memory;
      if (!(isPrompt || followsRelease) || (followsAllOthers && isOfAnotherKind)) beginStage(allocatedAt, index);
    }
    const { resource = reading.container, priority = 1 } = task;
    stages.at(-1)?.tasks.push({ count: 1, resource, durationMs: Math.max(0, endOf(task) - startedAt), priority });
  }
  return stages;
}
