// What the CapacityScheduler keeps beyond the common part, and the orders in which it keeps it.

import type { ApplicationId } from '../../records/ids.ts';
import { absoluteOf, partitionOf, type QueueConfig } from '../../records/queue-config.ts';
import { NO_RESOURCE, type Resource } from '../../records/resource.ts';
import type { ContainerList } from '../common/container-list.ts';
import {
  App,
  type AskTable,
  type Attempt,
  bySubmission,
  type Partition,
  Queue,
  type QueueCapacity,
  QueueUsage,
  type SchedulerContainer,
} from '../common/model.ts';
import { SortedList } from '../common/sorted-list.ts';
import { SchedulerState, type Step } from '../common/state.ts';

export class CSState extends SchedulerState {
  readonly root = new CSQueue(this.config.root, undefined, false);
  declare readonly apps: Map<ApplicationId, CSApp>;
  /** Applications that a `max-parallel-apps` limit keeps back. */
  readonly held = new SortedList(byStart);
  readonly runnableByUser = new Map<string, number>();
  /** Where applications wait for an AM limit. */
  readonly activating = new Set<CSQueueUsage>();
  /** Whether a queue was left above its maximum when the cluster shrank or the queues changed. Nothing is taken back. */
  overdrawn = false;
  /** The revision at which eager placement last ran out of things to do. */
  settledAt = -1;
}

export class CSQueue extends Queue {
  declare readonly parent: CSQueue | undefined;
  declare readonly usages: Map<Partition, CSQueueUsage>;
  /** Rises in the order in which siblings were configured or created. */
  position = 0;
  /** The applications in and beneath it that `max-parallel-apps` lets run. */
  runnableApps = 0;
  /** Leaves only, as is what follows. */
  readonly users = new Map<string, User>();
  /** The sum of the weights of the users who compete, and how many they are. */
  competingWeight = 0;
  competingUsers = 0;
  /** In the order of service. */
  readonly active = new SortedList(serviceOrder(this.config));
}

export class CSQueueUsage extends QueueUsage<CSQueue> {
  declare readonly parent: CSQueueUsage | undefined;
  /** Root only. By queue path. Undefined when the nodes or the queues have changed: see `measure`. */
  capacities: Map<string, QueueCapacity> | undefined;
  /** Root only. The revision at which limits were last seen to bar every ask, whatever the node. */
  stalledAt = -1;
  /** The children in which an active application asks for something, in the order of service. */
  readonly askingChildren: SortedList<CSQueueUsage> = new SortedList(byUtilization);
  /** Leaves only, as is what follows. The active applications that ask for something, in the order of service. */
  readonly askingApps = new SortedList(serviceOrder(this.queue.config));
  /** The applications whose AM would run here, and that an AM limit keeps back. */
  readonly inactive = new SortedList(recoveredFirst);
  usedByMasters = NO_RESOURCE;
  usedByCompetitors = NO_RESOURCE;
  readonly byUser = new Map<User, UserUsage>();
}

export interface User {
  readonly name: string;
  readonly weight: number;
  apps: number;
  inactiveApps: number;
  activeApps: number;
  /** With any, the user is what Hadoop calls active, and gets a part of the queue. */
  competingApps: number;
}

export interface UserUsage {
  used: Resource;
  usedByMasters: Resource;
}

export class CSApp extends App<CSQueue> {
  declare attempt: CSAttempt | undefined;
  declare readonly containers: ContainerList<CSContainer>;
  /** The use by which fair ordering ranks it. */
  magnitude = 0;

  constructor(
    public user: User,
    ...terms: ConstructorParameters<typeof App<CSQueue>>
  ) {
    super(...terms);
  }
}

export type CSAttempt = Attempt<CSApp, CSQueueUsage>;
export type CSAskTable = AskTable<CSApp, CSQueueUsage>;
export type CSContainer = SchedulerContainer<CSApp, CSQueueUsage>;
export type CSStep = Step<CSState>;

const byPriority = (a: CSApp, b: CSApp): number => b.priority - a.priority || bySubmission(a, b);
/** A recovered attempt started before any other, and its master runs already. */
const byRecovery = (a: CSApp, b: CSApp): number =>
  Number(b.attempt?.recovered ?? false) - Number(a.attempt?.recovered ?? false);
const recoveredFirst = (a: CSApp, b: CSApp): number => byRecovery(a, b) || byPriority(a, b);
const byStart = (a: CSApp, b: CSApp): number =>
  (a.attempt?.startedAt ?? 0) - (b.attempt?.startedAt ?? 0) || byRecovery(a, b) || bySubmission(a, b);
const byFairShare = (a: CSApp, b: CSApp): number => a.magnitude - b.magnitude || byStart(a, b);

const priorityAmongSiblings = ({ parent, config }: CSQueue): number =>
  parent?.config.queueOrdering === 'priority-utilization' ? config.priority : 0;

/** The less served goes first. Priority decides only between two that are both under, or both at, their guarantee. */
export function compareService(a: CSQueue, servedA: number, b: CSQueue, servedB: number): number {
  const byRank = servedA < 1 === servedB < 1 ? priorityAmongSiblings(b) - priorityAmongSiblings(a) : 0;
  return byRank || servedA - servedB;
}

const promised = ({ queue, partition }: CSQueueUsage) =>
  absoluteOf(partitionOf(queue.config, partition.label).capacity) ?? NO_RESOURCE;

/** Queues without a guarantee go last. Of two that are served alike, the larger goes first. */
function byUtilization(a: CSQueueUsage, b: CSQueueUsage): number {
  const sizeA = a.capacity.absoluteCapacity;
  const sizeB = b.capacity.absoluteCapacity;
  if (sizeA === 0 ? sizeB > 0 : sizeB === 0) return sizeB - sizeA;
  return (
    compareService(a.queue, a.utilization, b.queue, b.utilization) ||
    sizeB - sizeA ||
    (sizeA === 0 ? promised(b).memory - promised(a).memory : 0) ||
    a.queue.position - b.queue.position
  );
}

const serviceOrder = ({ ordering }: QueueConfig) => (ordering === 'fair' ? byFairShare : byPriority);
