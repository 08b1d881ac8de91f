// What every trace format is turned into.
import type { Resource } from '../../records/resource.ts';

/** Containers that are alike. */
export interface TraceTask {
  readonly count: number;
  readonly resource: Resource;
  readonly durationMs: number;
  /** A lower number is served first. */
  readonly priority: number;
  readonly allocationId?: number;
  /** Where it would rather run. */
  readonly host?: string;
}

/** Tasks that are asked for together: `delayMs` after the job has seen `after` of its containers finish. */
export interface Stage {
  readonly after: number;
  readonly delayMs: number;
  readonly tasks: readonly TraceTask[];
}

export interface TraceJob {
  readonly id: string;
  readonly name: string;
  readonly user: string;
  readonly queue: string;
  readonly submitMs: number;
  readonly label?: string;
  readonly priority?: number;
  /** The ApplicationMaster's container. Absent if it is unmanaged. */
  readonly master?: Resource;
  readonly stages: readonly Stage[];
  /** From the ApplicationMaster's launch until it registers. */
  readonly startUpMs?: number;
  /** From the last task's end until it unregisters, and from then until it exits. */
  readonly wrapUpMs?: number;
  readonly exitMs?: number;
  /** For how long after registering it stays, even with nothing left to run. */
  readonly lifeMs?: number;
  /** Whether each task starts again when it ends, until `lifeMs` is up. */
  readonly repeats?: boolean;
  /**
   * Whether it talks as Hadoop's AMRM client does: once a heartbeat, with the counts that it had left after the last
   * one. Those overlook what was granted since, so it is given containers that it has to release (YARN-1902).
   */
  readonly sendsStaleCounts?: boolean;
  /** From submission to the first container, on the real cluster. */
  readonly recordedWaitMs?: number;
}

/** What a file says of a node. */
export interface TraceNode {
  readonly host: string;
  readonly rack?: string;
  readonly capacity?: Partial<Resource>;
  /** The most that it was seen to hold, where its capacity is not known. */
  readonly held?: Resource;
  readonly label?: string;
}

/** What a reader is told. */
export interface ReadSettings {
  /** For what a trace leaves out. */
  readonly container: Resource;
  readonly master: Resource;
  readonly resourceTypes: readonly string[];
  readonly heartbeatMs: number;
  /** In place of a SYNTH file's own. */
  readonly seed?: number;
}

/** A reader's settings, and where it puts what it learns beside the jobs. */
export interface Reading extends ReadSettings {
  assume(sentence: string): void;
  addNode(node: TraceNode): void;
}

export const MAX_NODES = 100_000;
export const MAX_CONTAINERS_PER_TASK = 10_000_000;
export const MAX_JOBS_PER_ENTRY = 10_000_000;
export const MAP_PRIORITY = 20;
export const REDUCE_PRIORITY = 10;

export const UNFINISHED = 'Applications that had not ended run only for as long as they had so far.';

/** Even with room, an ApplicationMaster takes a heartbeat to ask for a container, and another to collect it. */
export const timeToGetMs = ({ heartbeatMs }: ReadSettings): number => 2 * heartbeatMs;

export const containersIn = (tasks: readonly TraceTask[]): number => tasks.reduce((sum, { count }) => sum + count, 0);

/** `/rack/host`, as SLS and Rumen write it. */
export function nodeAtPath(path: string): TraceNode {
  const slash = path.lastIndexOf('/');
  return { host: path.slice(slash + 1), rack: slash > 0 ? path.slice(0, slash) : undefined };
}

/** Nodes by SLS's names, dealt out to the racks in turn. */
export const numberedNodes = (count: number, racks: number): TraceNode[] =>
  Array.from({ length: count }, (_, index) => ({ host: `node${index}`, rack: `/rack${index % Math.max(1, racks)}` }));

export interface TypedTask extends TraceTask {
  readonly type: string;
  readonly delayMs?: number;
}

/** How SLS's kinds of ApplicationMaster go through their tasks. */
export function planOf(
  masterType: string,
  tasks: readonly TypedTask[],
  lifeMs: number,
  reading: Reading,
): Pick<TraceJob, 'stages' | 'lifeMs' | 'repeats'> {
  const kind = masterType.toLowerCase();
  const waitsForMaps = ({ type }: TypedTask): boolean => kind === 'mapreduce' && type.toLowerCase() === 'reduce';
  const maps = containersIn(tasks.filter((task) => !waitsForMaps(task)));
  const stages = new Map<number, Stage & { tasks: TraceTask[] }>();
  for (const task of tasks) {
    const { delayMs = 0 } = task;
    const key = waitsForMaps(task) ? -1 - delayMs : delayMs;
    const stage = stages.get(key) ?? { after: key < 0 ? maps : 0, delayMs, tasks: [] };
    stages.set(key, stage);
    stage.tasks.push(task);
    if (key < 0) reading.assume('Reduces are asked for once all maps have finished, as in SLS.');
  }
  return { stages: [...stages.values()], ...(kind === 'stream' && { lifeMs, repeats: true }) };
}

export function noteExecutionType(type: string, reading: Reading): void {
  if (type.toUpperCase() === 'OPPORTUNISTIC')
    reading.assume('Opportunistic containers are simulated as guaranteed ones.');
}
