// What any scheduler keeps. One that keeps more extends `Queue`, `QueueUsage` and `App`, and gives them as `A` and `U`.

import type { RMContainerContext, RMContainerState } from '../../machines/rm-container.ts';
import type { Ask } from '../../records/ask.ts';
import type { Locality } from '../../records/container.ts';
import { type AttemptId, byId, type ContainerId, compareIds, containerIdsOf } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import type { Placement } from '../../records/placement.ts';
import type { QueueConfig } from '../../records/queue-config.ts';
import { NO_RESOURCE, type Resource } from '../../records/resource.ts';
import type { SchedulerSubmission } from '../../records/scheduler-messages.ts';
import type { RunningActor } from '../../runtime/running-actor.ts';
import type { ActorSnapshot } from '../../runtime/system-events.ts';
import { ContainerList } from './container-list.ts';
import type { OpenNodes } from './open-nodes.ts';
import { SortedList } from './sorted-list.ts';
import { TagCounts } from './tag-counts.ts';

/** The nodes of one label. `open` is kept only if one offer can cover many nodes. */
export class Partition {
  total = NO_RESOURCE;
  readonly nodes = new Set<Node>();
  readonly reservedNodes = new SortedList<Node>(byNodeId);

  constructor(
    readonly label: string,
    readonly open: OpenNodes<Node> | undefined,
  ) {}
}

export class Rack {
  nodes = 0;
  readonly tags = new TagCounts<App>();
}

export class Node {
  /** Reservations take nothing from it. */
  free: Resource;
  readonly containers: SchedulerContainer[] = [];
  reservation: SchedulerContainer | undefined;
  readonly stopping = new Map<ContainerId, StoppingContainer>();
  readonly tags = new TagCounts<App>();

  constructor(
    public info: NodeInfo,
    public partition: Partition,
    readonly rack: Rack,
    public draining: boolean,
  ) {
    this.free = info.capacity;
  }
}

export const byNodeId = (a: Node, b: Node): number => byId(a.info, b.info);

/** What a queue is entitled to on the nodes of one label. */
export interface QueueCapacity {
  /** Fractions of those nodes. */
  readonly absoluteCapacity: number;
  readonly absoluteMaximumCapacity: number;
  /** The same as amounts: Hadoop's effective minimum and maximum resource. */
  readonly guaranteed: Resource;
  readonly maximum: Resource;
}

export class Queue {
  readonly children: this[] = [];
  readonly usages = new Map<Partition, QueueUsage>();
  /** Applications in and beneath this queue. */
  apps = 0;

  constructor(
    readonly config: QueueConfig,
    readonly parent: Queue | undefined,
    readonly autoCreated: boolean,
  ) {}
}

/** What a queue uses of one partition. */
export class QueueUsage<Q = Queue> {
  /** Includes `reserved`. */
  used = NO_RESOURCE;
  reserved = NO_RESOURCE;
  /** Use over guarantee. */
  utilization = 0;

  constructor(
    readonly queue: Q,
    readonly partition: Partition,
    readonly parent: QueueUsage | undefined,
    public capacity: QueueCapacity,
  ) {}
}

export class App<Q = Queue> {
  attempt: Attempt | undefined;
  /** Hosts and racks. It passes to the next attempt if the containers do, and never binds an AM's own container. */
  readonly blacklist = new Set<string>();
  readonly containers = new ContainerList<SchedulerContainer>();
  allocated = NO_RESOURCE;
  reserved = NO_RESOURCE;

  constructor(
    readonly submission: SchedulerSubmission,
    public queue: Q,
    /** What counts against the AM limits, and where. */
    readonly master: { readonly resource: Resource; readonly label: string },
    public priority: number,
  ) {}
}

export const bySubmission = (a: App, b: App): number => byId(a.submission, b.submission);

export class Attempt<A = App, U = QueueUsage> {
  /** `held` by a limit on running applications, `inactive` by an AM limit. Only an `active` attempt gets containers. */
  stage: 'held' | 'inactive' | 'active' = 'held';
  /** Whether it counts its user among those who share the queue. */
  competes = false;
  /** How many container ids it has used. */
  sequence = 0;
  readonly containerId: (sequence: number) => ContainerId;
  readonly tables = new Map<string, AskTable<A, U>>();
  /** The tables whose count is above zero, most urgent first, and how many of them each partition has. */
  readonly asking = new SortedList<AskTable<A, U>>((a, b) => Number(b.master) - Number(a.master) || byUrgency(a, b));
  readonly askingIn = new Map<U, number>();
  /** In the order of their ids. */
  uncollected: SchedulerContainer[] = [];
  /** Whether `ALLOCATION_READY` has been sent since the last `ALLOCATE`. */
  notified = false;
  /** Containers that have been made smaller, and whose AM has yet to hear of it. */
  decreased: readonly ContainerId[] | undefined;
  /** False if none of its tables has a placement, so that most calls need not look for one. */
  usesPlacement = false;
  /** Set if an earlier ResourceManager launched it. */
  recovered: boolean | undefined;

  constructor(
    readonly id: AttemptId,
    readonly app: A,
    readonly startedAt: number,
    epoch: number,
  ) {
    this.containerId = containerIdsOf(id, epoch);
  }
}

/** The rows of one (priority, allocationRequestId), with the `*` row's count, size and label. Saved field by field. */
export class AskTable<A = App, U = QueueUsage> {
  resource = NO_RESOURCE;
  count = 0;
  relaxLocality = true;
  /** By host or rack. */
  readonly rows = new Map<string, { readonly count: number; readonly relaxLocality: boolean }>();
  /** Scheduling opportunities since the last local placement. */
  missed = 0;
  /** The level for which it has settled, once the Fair Scheduler's locality thresholds have applied to it. */
  declare allowedLocality?: Locality;
  /** Oldest first. */
  readonly reservations: SchedulerContainer[] = [];
  /** Heartbeats on which a reservation could not be met, since their number last changed. */
  renewals = 0;
  /** Whether renewals have earned it more reservations than its count. */
  starved = false;
  placement: Placement | undefined;

  constructor(
    readonly attempt: Attempt<A, U>,
    readonly priority: number,
    readonly allocationRequestId: number,
    /** Whether the scheduler made this ask itself, for the AM's container. */
    readonly master: boolean,
    public usage: U,
    /** The container that it would make larger. */
    readonly increases: ContainerId | undefined,
  ) {}
}

type Urgent = Pick<AskTable, 'priority' | 'allocationRequestId'> & { readonly increases?: ContainerId };

export const byUrgency = (a: Urgent, b: Urgent): number =>
  a.priority - b.priority ||
  a.allocationRequestId - b.allocationRequestId ||
  (a.increases === b.increases ? 0 : compareIds(b.increases ?? '', a.increases ?? ''));

/** A container that its node has reported running, and that no application holds any more. */
export interface StoppingContainer {
  readonly resource: Resource;
  /** Whether its space is kept from others. */
  readonly charged: boolean;
  /** Whether it was first reported after its space had been freed, and perhaps given away. */
  readonly late: boolean;
}

export interface RMContainerSnapshot extends ActorSnapshot {
  readonly value: RMContainerState;
  readonly context: RMContainerContext;
}

/** A container or a reservation: the rm-container, and what it counts against. */
export class SchedulerContainer<A = App, U = QueueUsage> {
  /** Until it is collected: the rows that it used up. */
  consumed: readonly Pick<Ask, 'location' | 'relaxLocality' | 'placement'>[] | undefined;
  /** Once an increase has been asked for. `confirmed` is the size on its node, while that lags behind. */
  resizing: { readonly confirmed?: Resource } | undefined;
  /** From collection to launch, and while its node lags behind an increase: when that expires. */
  deadline: number | undefined;
  /** Once chosen for preemption: how many rounds ago, and whether its AM has been told. */
  warning: { rounds: number; told: boolean } | undefined;
  /** Set if it was recovered after its space had been given away. */
  late: true | undefined;
  /** Its neighbours in its application's `ContainerList`. */
  older: this | undefined;
  newer: this | undefined;

  constructor(
    readonly id: ContainerId,
    public resource: Resource,
    readonly actor: RunningActor<RMContainerSnapshot>,
    readonly app: A,
    public usage: U,
    readonly node: Node,
    /** While it is a reservation: the ask that it is for. */
    public reservedFor: AskTable<A, U> | undefined,
    readonly tags: readonly string[] | undefined,
    /** The container that it joins when it is collected. */
    readonly increases: ContainerId | undefined,
  ) {}
}
