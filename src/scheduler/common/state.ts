import type { AnyActorLogic } from 'xstate';
import type { Ask } from '../../records/ask.ts';
import type { Container } from '../../records/container.ts';
import type { Finding } from '../../records/finding.ts';
import type { ApplicationId, ContainerId, NodeId } from '../../records/ids.ts';
import { NO_RESOURCE, type Resource } from '../../records/resource.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import type { Caller, RecoveredApplication, SchedulerSubmission } from '../../records/scheduler-messages.ts';
import type { WaitingReason } from '../../records/waiting.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { Arithmetic, type Sign } from './arithmetic.ts';
import type { App, AskTable, Attempt, Node, Partition, Queue, QueueUsage, Rack, SchedulerContainer } from './model.ts';
import type { FairReport, LeafReport } from './queue-report.ts';

export interface SchedulerInput {
  readonly config: SchedulerConfig;
  /** Whether to place containers as soon as demand or space appears. Otherwise only heartbeats do, as in Hadoop. */
  readonly eager: boolean;
  /** Whether to publish each container's end. */
  readonly timeline?: boolean;
  /** Container ids carry it. Default 0. */
  readonly epoch?: number;
}

export interface RecoveringApp {
  /** The container of the master that was running. */
  readonly master: ContainerId | undefined;
  /** Its containers of earlier epochs that have been taken back, or told of as ended. */
  readonly settled: Set<ContainerId>;
  /** What that master said it held, if it has said. */
  held?: Set<ContainerId>;
}

/** It lasts as long as any application of an earlier epoch does. */
export interface Recovery {
  readonly apps: Map<ApplicationId, RecoveringApp>;
  /** The masters' containers on each node that has yet to come back. */
  readonly masters: Map<NodeId, Container[]>;
  /** How long the nodes have to come back, and whether they have had that. */
  readonly waitMs: number;
  isOver: boolean;
}

/** `saved.ts` says which fields are facts; the rest are totals and indexes over those. */
export abstract class SchedulerState {
  abstract readonly root: Queue;
  readonly math: Arithmetic;
  /** By path. Parents come before their children. */
  readonly queues = new Map<string, this['root']>();
  readonly queuesByName = new Map<string, Set<this['root']>>();
  readonly partitions = new Map<string, Partition>();
  readonly nodes = new Map<NodeId, Node>();
  readonly racks = new Map<string, Rack>();
  /** Why some of the nodes that were removed had to go, for the reasons that applications wait. */
  readonly absentNodes = new Map<NodeId, string>();
  total = NO_RESOURCE;
  /** The most of each type that any node has. Undefined when it has to be worked out again. */
  largestNode: Resource | undefined;
  readonly apps = new Map<ApplicationId, App>();
  readonly containers = new Map<ContainerId, SchedulerContainer>();
  /** How many containers have a deadline. */
  unlaunched = 0;
  readonly warned = new Set<SchedulerContainer>();
  readonly timersSet = new Set<string>();
  /** Rises with each change that could alter a placement, so that a fruitless search is not repeated. */
  revision = 0;
  recovery: Recovery | undefined;
  /** Whether one offer can cover many nodes. It must not change once there is a partition. */
  offersMany: boolean;

  constructor(
    readonly scheduler: ResourceScheduler,
    readonly config: SchedulerConfig,
    readonly eager: boolean,
    readonly timeline: boolean | undefined,
    readonly epoch = 0,
  ) {
    this.offersMany = eager || config.multiNodePlacement;
    this.math = new Arithmetic(config.calculator, config.minimumAllocation, config.fair?.incrementAllocation);
  }
}

export interface SubmissionRefusal {
  readonly cause: 'size' | 'label' | 'priority' | 'acl';
  readonly diagnostics: string;
}

/**
 * All that one kind of scheduler does in its own way. It is handed only the state, queues and applications that it made
 * itself, so it may take them as its own types. A string that it returns says why it has refused, and changed nothing.
 */
export interface ResourceScheduler {
  create(input: SchedulerInput): SchedulerState;
  save(state: SchedulerState): unknown;
  restore(saved: never, rmContainer: AnyActorLogic): SchedulerState;
  /** Puts a new configuration in force, or says why not. */
  refreshQueues(step: Step, config: SchedulerConfig): Finding[];

  addApp(state: SchedulerState, submission: SchedulerSubmission): App | string;
  /** Takes back an application that was accepted once, whatever the limits and ACLs say now. */
  recoverApp(
    state: SchedulerState,
    submission: SchedulerSubmission,
    placement: RecoveredApplication['placement'],
  ): App | string;
  /** Recovered containers passed no limit, so a queue may now be above its maximum. */
  containersRecovered(state: SchedulerState): void;
  moveApp(state: SchedulerState, app: App, queue: string, caller: Caller | undefined): string | undefined;
  setPriority(state: SchedulerState, app: App, priority: number, caller: Caller | undefined): string | undefined;
  /** Must call `endAttempt`. */
  removeAttempt(step: Step, attempt: Attempt): void;
  asksRefusal(state: SchedulerState, app: App, asks: readonly Ask[]): string | undefined;
  /** Starts the attempts that the limits now allow. */
  activateAll(state: SchedulerState): void;
  /** The same, for those that a limit on running applications holds too. */
  limitsChanged(state: SchedulerState): void;
  /** For a copy: takes a configuration of the same queues, and starts nothing. */
  setLimits(state: SchedulerState, config: SchedulerConfig): void;
  placeOnHeartbeat(step: Step, node: Node, periodic: boolean): void;
  placeEagerly(step: Step): void;
  /** Whether an attempt that may get containers asks for any. */
  hasDemand(state: SchedulerState): boolean;
  chooseVictims(state: SchedulerState): Iterable<SchedulerContainer>;

  // The common part tells of each change that it has made, so that totals and orders can follow.
  attemptAdded(state: SchedulerState, attempt: Attempt): void;
  /** In place of that, for an attempt of another scheduler's. It keeps the stage that it has there, and is taken out to change that. */
  countCopied(state: SchedulerState, attempt: Attempt, sign: Sign): void;
  appRemoved(state: SchedulerState, app: App): void;
  containerCounted(state: SchedulerState, container: SchedulerContainer, sign: Sign): void;
  /** An active attempt has begun, or ceased, to ask for something of this queue and partition. */
  askingChanged(usage: QueueUsage, app: App, sign: Sign): void;
  countChanged(table: AskTable, before: number, state: SchedulerState): void;
  nodeCounted(state: SchedulerState, partition: Partition, sign: Sign): void;

  // None of these changes what the scheduler will do.
  /** The path of the leaf to which a submission would go, whatever its ACLs and limits. */
  leafFor(state: SchedulerState, submission: SchedulerSubmission): string | undefined;
  submissionRefusal(state: SchedulerState, submission: SchedulerSubmission): SubmissionRefusal | undefined;
  usageOf(queue: Queue, partition: Partition): QueueUsage;
  /** The same, with its capacity and utilization up to date. */
  measuredUsage(state: SchedulerState, queue: Queue, label: string): QueueUsage;
  leafReport(state: SchedulerState, usage: QueueUsage): LeafReport;
  fairReport?(state: SchedulerState, queue: Queue): FairReport;
  headroomOf(state: SchedulerState, app: App): Resource;
  whyWaiting(state: SchedulerState, attempt: Attempt): WaitingReason[];
  heartbeatMatters(state: SchedulerState, node: Node): boolean;
  anyHeartbeatMayMatter(state: SchedulerState): boolean;
  /** For the invariants: a sentence for each of its own totals that is wrong, and for each maximum that is passed. */
  wrongTotals(usage: QueueUsage, containers: readonly SchedulerContainer[]): Iterable<string>;
  passedMaximums(state: SchedulerState): Iterable<string>;
}

/** What a fault or an embedder may replace: see `SchedulerPolicies`. */
export interface SchedulerParts {
  dropExcessReservations(step: Step, table: AskTable): void;
  revisitsReservation(state: SchedulerState, reservation: SchedulerContainer): boolean;
  releaseUnrecovered(step: Step, app: App, id: ContainerId): void;
  addsNodeAgain(id: NodeId): boolean;
  readonly rmContainer: AnyActorLogic;
}

/** The handling of one message. */
export interface Step<State = SchedulerState> {
  readonly state: State;
  readonly out: Outbox;
  readonly parts: SchedulerParts;
}
