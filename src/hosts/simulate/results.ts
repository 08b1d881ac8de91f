// What a simulation answers. Times are milliseconds since the first submission, and memory is in MB.
import type { NodeId } from '../../records/ids.ts';
import type { Resource } from '../../records/resource.ts';
import type { WaitingLimit } from '../../records/waiting.ts';

/** With a `count` of 0 nothing was measured, and the other figures are 0. */
export interface Spread {
  readonly count: number;
  readonly mean: number;
  readonly median: number;
  readonly p95: number;
  readonly max: number;
}

/** Counts that add up from applications to their queue and their user. */
export interface Totals {
  /** Those that were started, reruns included and ApplicationMasters left out. */
  containers: number;
  /** From ask to grant, summed over those containers. */
  containerWaitMs: number;
  /** Where the containers that preferred a host ran. */
  nodeLocal: number;
  rackLocal: number;
  offSwitch: number;
  preemptions: number;
  /** Work thrown away by preemption, and by node failures. */
  preemptedMemorySeconds: number;
  lostMemorySeconds: number;
}

/** The time for which a limit held applications back, summed over them. */
export interface Cause {
  /** One of the scheduler's, or a failure, which it cannot see for itself. */
  readonly limit: WaitingLimit | 'node-failure' | 'rm-failure';
  readonly ms: number;
  /** The Hadoop key to change, if changing one would help. */
  readonly key?: string;
  /** The reason in words, on one occasion. */
  readonly example: string;
}

export interface SimulatedAppResult extends Readonly<Totals> {
  readonly id: string;
  readonly name: string;
  readonly user: string;
  readonly queue: string;
  /** `rejected` at submission; `failed` afterwards; `stuck` if it was still waiting when nothing more could happen. */
  readonly outcome: 'finished' | 'rejected' | 'failed' | 'stuck';
  /** Why it did not finish. */
  readonly reason?: string;
  readonly submitMs: number;
  /** From submission to its first container, which is its ApplicationMaster's if that is managed. */
  readonly waitMs?: number;
  /** From then until it finished. */
  readonly runMs?: number;
  readonly recordedWaitMs?: number;
  /** Longest first. */
  readonly causes: readonly Cause[];
}

export interface GroupResult extends Readonly<Totals> {
  readonly name: string;
  readonly submitted: number;
  readonly finished: number;
  readonly waitMs: Spread;
  readonly runMs: Spread;
  /** From submission to the end. */
  readonly turnaroundMs: Spread;
  /** Absent if the trace records no waits. */
  readonly recordedWaitMs?: Spread;
  readonly causes: readonly Cause[];
}

export interface QueueResult extends GroupResult {
  readonly guaranteed: Resource;
  readonly maximum: Resource;
  /** The mean in each period of `stepMs`, without reservations and what is allocated on failed nodes. */
  readonly usedMemory: readonly number[];
  readonly meanUsed: Resource;
}

/** What became of a failure that was asked for. */
export interface FailureResult {
  /** Set if it is the ResourceManager's, and then it has no nodes. */
  readonly resourceManager?: true;
  readonly nodes: readonly NodeId[];
  readonly capacity: Resource;
  readonly atMs: number;
  readonly forMs?: number;
  /** It is timed after the end of the run. */
  readonly afterEnd: boolean;
  /** When the ResourceManager knew of the last of the nodes, by its expiry or its return. Absent if the run ended first. */
  readonly noticedAtMs?: number;
  /** When the last of them came back. Absent if the run ended first. */
  readonly returnedAtMs?: number;
}

export interface RunResult {
  readonly apps: { readonly submitted: number; readonly finished: number };
  readonly containers: number;
  readonly simulatedMs: number;
  readonly cluster: { readonly nodes: number; readonly total: Resource };
  readonly stepMs: number;
  readonly failures: readonly FailureResult[];
  /** The memory of the nodes that are up, as a mean in each period of `stepMs`. */
  readonly liveMemory: readonly number[];
  readonly queues: readonly QueueResult[];
  readonly users: readonly GroupResult[];
  /** The first thousand applications that did not finish. */
  readonly unfinished: readonly Pick<SimulatedAppResult, 'id' | 'queue' | 'user' | 'outcome' | 'reason'>[];
}
