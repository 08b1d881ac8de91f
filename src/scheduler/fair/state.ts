// What the Fair Scheduler keeps beyond the common part. It has no node labels, and so one partition.

import type { FairConfig, FairQueueConfig } from '../../records/fair-config.ts';
import type { ApplicationId, AttemptId, NodeId } from '../../records/ids.ts';
import { NO_RESOURCE, type Resource } from '../../records/resource.ts';
import {
  App,
  type AskTable,
  type Attempt,
  bySubmission,
  type Node,
  Queue,
  type SchedulerContainer,
} from '../common/model.ts';
import { SortedList } from '../common/sorted-list.ts';
import { SchedulerState, type Step } from '../common/state.ts';

/** What a policy compares, most significant first. Lists are kept in order by this copy, which `rerank` renews. */
export type Rank = readonly number[];

function compareRanks(a: Rank, b: Rank): number {
  for (let index = 0; index < a.length; index++) {
    if (a[index] !== b[index]) return (a[index] as number) < (b[index] as number) ? -1 : 1;
  }
  return 0;
}

export const byStart = (a: FSApp, b: FSApp): number => a.startedAt - b.startedAt || bySubmission(a, b);
export const byAppRank = (a: FSApp, b: FSApp): number => compareRanks(a.rank, b.rank) || byStart(a, b);
export const byPath = ({ config: a }: FSQueue, { config: b }: FSQueue): number =>
  a.path < b.path ? -1 : a.path > b.path ? 1 : 0;
const byQueueRank = (a: FSQueue, b: FSQueue): number => compareRanks(a.rank, b.rank) || byPath(a, b);

/** Space on a node that preemption frees for an attempt, and that is offered to it first. */
export interface PreemptedFor {
  readonly attemptId: AttemptId;
  readonly resource: Resource;
}

export class FSState extends SchedulerState {
  readonly fair = this.config.fair as FairConfig;
  readonly root = new FSQueue(this.config.root, undefined, false);
  declare readonly apps: Map<ApplicationId, FSApp>;
  /** Applications that a `maxRunningApps` keeps back. */
  readonly held = new SortedList(byStart);
  readonly runnableByUser = new Map<string, number>();
  /** Applications whose use or asks have changed since they were last ranked. */
  readonly unranked: FSApp[] = [];
  /** The cluster's size when the queues' maximums, demands and ranks were last worked out. */
  rankedFor: Resource | undefined;
  /** Rises when the cluster's size changes, or a queue comes, goes, starts to run applications or stops. */
  sharesRevision = 0;
  /** The nodes of each host and rack, in order. Undefined when the nodes have changed. */
  places: Map<string, Node[]> | undefined;
  /** How many open asks may be large enough to reserve a node. */
  largeAsks = 0;
  readonly preemptedFor = new Map<NodeId, PreemptedFor[]>();
  /** Whether a queue was left above its maximum when the cluster shrank or the queues changed. Nothing is taken back. */
  overdrawn = false;
  /** The revisions at which limits last barred every ask, no full node could be reserved, and eager placement ended. */
  stalledAt = -1;
  unreservableAt = -1;
  settledAt = -1;
}

export class FSQueue extends Queue {
  declare readonly parent: FSQueue | undefined;
  readonly fair = this.config.fair as FairQueueConfig;
  /** `maxResources` in this cluster, and no less than `minResources`. */
  maxShare = NO_RESOURCE;
  /** Without reservations. */
  allocated = NO_RESOURCE;
  /** What those beneath it hold and ask for, and that within `maxShare`. */
  wanted = NO_RESOURCE;
  demand = NO_RESOURCE;
  rank: Rank = [];
  /** The applications in and beneath it that `maxRunningApps` lets run. */
  runnableApps = 0;
  fairShare = NO_RESOURCE;
  steadyShare = NO_RESOURCE;
  /** The `sharesRevision` at which the shares of those beneath it were worked out. */
  dividedAt = -1;
  steadyDividedAt = -1;
  /** Parents only: the children that run an application, and those in which one asks, in the order of service. */
  readonly activeChildren = new Set<FSQueue>();
  readonly askingChildren: SortedList<FSQueue> = new SortedList(byQueueRank);
  /** Leaves only, as is what follows. */
  readonly runnable = new Set<FSApp>();
  /** Those that ask, in the order of service: with an ApplicationMaster, and for one. */
  readonly askingApps = new SortedList(byAppRank);
  readonly startingApps = new SortedList(byAppRank);
  /** The least of each type that one of `startingApps` needs. Undefined when they have changed. */
  smallestMaster: Resource | undefined;
  usedByMasters = NO_RESOURCE;
  /** How long it has been below its minimum, up to its timeout. */
  belowMinShareMs: number | undefined;
}

/** What the rounds of preemption have found of an application, since it began to ask. */
export interface Starvation {
  /** How long it has been below its fair share, up to its queue's timeout. */
  readonly belowFairShareMs?: number;
  /** How long until it is looked at again. */
  readonly nextCheckMs: number;
  readonly fairShare: Resource;
  readonly minShare: Resource;
}

export class FSApp extends App<FSQueue> {
  declare attempt: FSAttempt | undefined;
  /** That of its latest attempt. */
  startedAt = 0;
  pending = NO_RESOURCE;
  /** Whether this attempt's ApplicationMaster counts against `maxAMShare`. */
  hasMaster = false;
  starvation: Starvation | undefined;
  fairShare = NO_RESOURCE;
  /** As of its last ranking: what it gave its queue's totals, its rank, and the list that holds it. */
  counted = { allocated: NO_RESOURCE, demand: NO_RESOURCE };
  rank: Rank = [];
  listedIn: SortedList<FSApp> | undefined;
  isUnranked = false;
}

export type FSAttempt = Attempt<FSApp>;
export type FSAskTable = AskTable<FSApp>;
export type FSContainer = SchedulerContainer<FSApp>;
export type FSStep = Step<FSState>;

export const isAsking = ({ askingChildren, askingApps, startingApps }: FSQueue): boolean =>
  askingChildren.size + askingApps.size + startingApps.size > 0;
