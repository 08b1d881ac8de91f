// The one way to read a scheduler. Nothing here changes what it will do.

import { rm } from '../records/addresses.ts';
import type { ApplicationId, AttemptId, ContainerId, NodeId } from '../records/ids.ts';
import { NO_LABEL } from '../records/queue-config.ts';
import type { Resource } from '../records/resource.ts';
import type { Caller, SchedulerSubmission } from '../records/scheduler-messages.ts';
import type { WaitingReason } from '../records/waiting.ts';
import { type SystemView, serviceAt } from '../runtime/view.ts';
import { activityIn, type QueueActivity } from './common/activity.ts';
import { findAttempt } from './common/applications.ts';
import { inOrder } from './common/containers.ts';
import { type App, type AskTable, bySubmission, type Node, type Queue, type QueueCapacity } from './common/model.ts';
import { nodesInOrder } from './common/nodes.ts';
import type { QueueReport } from './common/queue-report.ts';
import { findQueue, maximumAllocationOf, type QueueRights, rightsIn } from './common/queues.ts';
import {
  clusterTotals,
  describeApp,
  describeContainer,
  describeNode,
  isWaiting,
  queueDescriber,
  type ScheduledContainer,
  type ScheduledNode,
} from './common/reports.ts';
import type { SchedulerState, SubmissionRefusal } from './common/state.ts';

export { assumedCluster } from './capacity/queue-summaries.ts';
export { refreshRefusals } from './capacity/refresh-rules.ts';
export { schedulerInvariants } from './common/invariants.ts';
export type * from './common/queue-report.ts';
export type { QueueSummary, ShareSummary } from './common/queue-summary.ts';
export type { ScheduledContainer, ScheduledNode, SchedulerSummary } from './common/reports.ts';
// These read a configuration, and need no running scheduler.
export { queuePlacer, queueTest, summariseQueues } from './schedulers.ts';

export interface ScheduledAsk
  extends Readonly<Pick<AskTable, 'priority' | 'allocationRequestId' | 'master' | 'count' | 'rows'>>,
    Readonly<Pick<AskTable, 'resource' | 'relaxLocality' | 'placement'>> {
  readonly usage: { readonly partition: { readonly label: string } };
}

export type NodeHandle = Pick<Node, 'info'>;

export interface OpenAsk extends Pick<AskTable, 'rows'> {
  readonly label: string;
  /** Whether one of the nodes that pass the test has room for it. */
  hasRoom(on: (node: NodeId) => boolean): boolean;
}

const partOf = (part: number, whole = 1): number => (whole > 0 ? part / whole : 0);

const idsOf = (apps: App[]): ApplicationId[] => apps.sort(bySubmission).map(({ submission }) => submission.id);

/** Queues are named by path, or by a last name that no other has. What has left the scheduler is undefined. */
export class SchedulerReader {
  readonly #state: SchedulerState;

  constructor(state: SchedulerState) {
    this.#state = state;
  }

  /** Rises with each change that could alter a placement. */
  get revision(): number {
    return this.#state.revision;
  }

  totals() {
    return clusterTotals(this.#state);
  }

  largestContainer(): Resource {
    return maximumAllocationOf(this.#state, this.#state.root);
  }

  /** With the queues up to `depth` levels beneath it. */
  queue(name = 'root', label = NO_LABEL, depth = Infinity): QueueReport | undefined {
    const queue = findQueue(this.#state, name);
    return queue && queueDescriber(this.#state, label)(queue, depth);
  }

  pathOf(name: string): string | undefined {
    return findQueue(this.#state, name)?.config.path;
  }

  /** One for each label, and first for no label, at less cost than a report. */
  capacitiesOf(name: string): QueueCapacity[] {
    const state = this.#state;
    const queue = findQueue(state, name);
    const labels = [...state.partitions.keys()];
    return queue ? labels.map((label) => state.scheduler.measuredUsage(state, queue, label).capacity) : [];
  }

  /** A queue as Hadoop's clients are told of it. Capacities are fractions of the parent's. */
  queueTerms(report: QueueReport) {
    const state = this.#state;
    const { config, parent } = findQueue(state, report.path) ?? state.root;
    const ofParent = parent && state.scheduler.measuredUsage(state, parent, report.label).capacity;
    const share = config.partitions[report.label]?.capacity;
    return {
      config,
      capacity: partOf(report.absoluteCapacity, ofParent?.absoluteCapacity),
      maximumCapacity: partOf(report.absoluteMaximumCapacity, ofParent?.absoluteMaximumCapacity),
      /** Use, as a fraction of the queue's own guarantee. */
      currentCapacity: Number.isFinite(report.utilization) ? report.utilization : 0,
      weight: share?.kind === 'weight' ? share.value : -1,
      preemptionDisabled: !state.config.preemption.enabled || config.preemptionDisabled,
    };
  }

  /** What a caller may do in a queue. */
  rightsIn(name: string, caller: Caller): QueueRights | undefined {
    const queue = findQueue(this.#state, name);
    return queue && rightsIn(this.#state, queue, caller);
  }

  /** What a caller may do in each queue. */
  queueRights(caller: Caller): QueueRights[] {
    return [...this.#state.queues.values()].map((queue) => rightsIn(this.#state, queue, caller));
  }

  /** What is wrong with a submission, among the faults for which Hadoop's call fails and makes no application. */
  submissionRefusal(submission: SchedulerSubmission): SubmissionRefusal | undefined {
    return this.#state.scheduler.submissionRefusal(this.#state, submission);
  }

  node(id: NodeId): ScheduledNode | undefined {
    const node = this.#state.nodes.get(id);
    return node && describeNode(node);
  }

  nodes(): ScheduledNode[] {
    return nodesInOrder(this.#state).map((node) => describeNode(node));
  }

  container(id: ContainerId): ScheduledContainer | undefined {
    const container = this.#state.containers.get(id);
    return container && describeContainer(container);
  }

  application(id: ApplicationId) {
    const app = this.#state.apps.get(id);
    return app && describeApp(app);
  }

  /** @internal */
  has(id: ApplicationId): boolean {
    return this.#state.apps.has(id);
  }

  /** @internal For each of these queues, in their order. */
  activityIn(paths: readonly string[]): QueueActivity[] {
    return activityIn(this.#state, paths);
  }

  /** The MB that each holds, without its reservations. */
  memoryByApplication(): Map<ApplicationId, number> {
    const memory = new Map<ApplicationId, number>();
    for (const [id, { allocated }] of this.#state.apps) memory.set(id, allocated.memory);
    return memory;
  }

  blacklistOf(id: ApplicationId): string[] {
    return [...(this.#state.apps.get(id)?.blacklist ?? [])].sort();
  }

  /** With its reservations. */
  containersOf(id: ApplicationId): ScheduledContainer[] {
    return inOrder(this.#state.apps.get(id)?.containers ?? []).map(describeContainer);
  }

  /** The asks of an attempt, if it is its application's current one. `count` is that of the `*` row. */
  asksOf(id: AttemptId): ScheduledAsk[] | undefined {
    const attempt = findAttempt(this.#state, id);
    return attempt && [...attempt.tables.values()];
  }

  /** Those in a queue and beneath it, oldest first. */
  applicationsIn(name = 'root'): ApplicationId[] {
    const top = findQueue(this.#state, name);
    // Not `lineage`, which would make lists for every application in the cluster.
    const isBeneath = (queue?: Queue): boolean => queue !== undefined && (queue === top || isBeneath(queue.parent));
    return idsOf([...this.#state.apps.values()].filter(({ queue }) => isBeneath(queue)));
  }

  /** Those that have yet to start or have an ask open, oldest first. */
  waitingApplications(): ApplicationId[] {
    return idsOf([...this.#state.apps.values()].filter(isWaiting));
  }

  /** One reason if the application has yet to start, or else one for each ask that it has open. */
  why(id: ApplicationId): WaitingReason[] {
    const attempt = this.#state.apps.get(id)?.attempt;
    return attempt ? this.#state.scheduler.whyWaiting(this.#state, attempt) : [];
  }

  /** The first ask that the application has open, which is the one that `why` speaks of first. */
  firstAskOf(id: ApplicationId): OpenAsk | undefined {
    const { apps, math } = this.#state;
    const table = apps.get(id)?.attempt?.asking.items[0];
    if (!table) return undefined;
    const { rows, resource, usage } = table;
    const hasRoom = (on: (node: NodeId) => boolean): boolean => {
      for (const { info, free } of usage.partition.nodes) if (math.fits(resource, free) && on(info.id)) return true;
      return false;
    };
    return { rows, label: usage.partition.label, hasRoom };
  }

  /** Stands for a node until it leaves the scheduler. Finding it by id costs more than asking about it. */
  handleOf(id: NodeId): NodeHandle | undefined {
    return this.#state.nodes.get(id);
  }

  /** Whether a periodic heartbeat of this node, with nothing to report, would change anything. */
  heartbeatMatters(node: NodeHandle | undefined): boolean {
    return node !== undefined && this.#state.scheduler.heartbeatMatters(this.#state, node as Node);
  }

  /** False if no periodic heartbeat of any node could change anything. */
  anyHeartbeatMayMatter(): boolean {
    return this.#state.scheduler.anyHeartbeatMayMatter(this.#state);
  }
}

/** Undefined if the system has no scheduler. The reader follows it as it changes. */
export function schedulerIn(view: SystemView): SchedulerReader | undefined {
  const state = serviceAt<SchedulerState>(view, rm.scheduler);
  return state && new SchedulerReader(state);
}
