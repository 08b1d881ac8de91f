// What the monitor remembers. Each field is written on the messages of one actor, or only grows, so the order in which
// different actors take their steps leaves no trace here, and a search need not try both.

import type { MasterEndpoint, Outcome, Submission } from '../../records/application.ts';
import type { ContainerRequest } from '../../records/ask.ts';
import {
  type ApplicationId,
  type AttemptId,
  applicationOfAttempt,
  applicationOfContainer,
  byAge,
  type ContainerId,
  type NodeId,
} from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import type { AppRecord } from '../../records/resource-manager-messages.ts';
import type { Breach } from '../../runtime/invariant.ts';

const APPLICATIONS_JUDGED = 200;
const CONTAINERS_JUDGED = 2000;
const BREACHES_KEPT = 100;

export interface ContainerHistory {
  /** The node on which an allocate response granted it. */
  grantedOn?: NodeId;
  grantedMemory?: number;
  /** The exit status that an allocate response gave. */
  reported?: number;
  released?: true;
  preempted?: true;
  /** Its node, and a digest of each launch context that the node was given. */
  startedOn?: NodeId;
  launchContexts?: Set<string>;
  isActor?: true;
  launched?: true;
  refused?: true;
  /** It was stopped after it was started. */
  stopped?: true;
  /** It was started before any master had been granted it, or larger than it was granted. */
  ungranted?: true;
  /** How many processes it has had, and whether its retry policy gives it another if that fails. */
  runs?: number;
  hasRetry?: boolean;
  killed?: true;
  exitStatus?: number;
  /** Between a master and its AMRM client. */
  handedOver?: true;
  passedOn?: true;
  toStart?: true;
  toStop?: true;
  toRelease?: true;
}

/** All that was ever asked at one priority and allocationRequestId. */
export interface AskHistory {
  /** The sum of the counts that were written for `*`. */
  asked: number;
  granted: number;
  leastMemory?: number;
  /** The hosts, racks and `*` at which placement was allowed. */
  readonly places: Set<string>;
  /** `*` stands for the queue's default. */
  readonly labels: Set<string>;
  /** What has been on the blacklist ever since the first ask. */
  readonly barred: Set<string>;
}

export interface RequestHistory {
  readonly versions: ContainerRequest[];
  removed?: true;
  refused?: true;
  handedOver?: number;
}

export interface AttemptHistory {
  masterContainer?: ContainerId;
  /** Who first asked to register, and with what. */
  registrant?: { readonly replyTo: string; readonly endpoint: MasterEndpoint };
  retriedRegistration?: true;
  registered?: true;
  /** It has told the ResourceManager that runs now which containers it holds. */
  namedContainers?: true;
  refused?: true;
  /** What each call to unregister said. */
  outcomes?: Outcome[];
  unregistered?: true;
  /** Its time ran out, or a client failed it. */
  failed?: true;
  lastResponseId?: number;
  asks?: Map<string, AskHistory>;
  blacklist?: Set<string>;
  progress?: number;
  /** Between a master and its AMRM client. */
  requests?: Map<string, RequestHistory>;
  blacklistWanted?: Set<string>;
  progressWanted?: number;
  outcomeWanted?: Outcome;
}

export interface ApplicationHistory {
  terms?: Pick<Submission, 'maxAttempts' | 'neverRetried' | 'failuresValidityMs' | 'keepContainers'> & {
    readonly managed: boolean;
    /** How many a job has. */
    readonly tasks?: number;
  };
  /** The diagnostics of each kill that reached it. */
  kills?: Set<string>;
  hasLifetime?: true;
  outlived?: true;
  /** A ResourceManager that knew of it has stopped. */
  interrupted?: true;
  /** A kill has reached it since then. */
  killedSince?: true;
  result?: Pick<AppRecord, 'state' | 'finalStatus' | 'diagnostics'>;
  /** Part of its history is not on record, so nothing is said of it. */
  unjudged?: true;
  readonly attempts: Map<AttemptId, AttemptHistory>;
  readonly containers: Map<ContainerId, ContainerHistory>;
}

export interface NodeHistory {
  place?: Pick<NodeInfo, 'rack' | 'label'>;
  /** It was lost, stopped, unhealthy or decommissioned at some time, which excuses the loss of any container on it. */
  troubled?: true;
  restarted?: true;
  /** Its latest health check failed, and it has not been started since. */
  unhealthy?: true;
  downloadFailed?: true;
  /** The downloads under way by id, and the copies on disk by path. */
  readonly downloads: Map<number, Copy>;
  readonly copies: Map<string, Copy>;
  /** Each application's scratch directory: whether it is ready. */
  readonly directories: Map<ApplicationId, boolean>;
  /** The paths that each process was given. */
  readonly processes: Map<ContainerId, readonly string[]>;
}

export interface Copy {
  readonly key: string;
  /** Set if it is that application's alone. */
  readonly applicationId?: ApplicationId;
  cancelled?: true;
}

/** A call from outside the cluster. */
export interface OpenCall {
  readonly type: string;
  readonly to: string;
  readonly applicationId?: ApplicationId;
  readonly responseIds?: readonly number[];
}

export interface History {
  readonly applications: Map<ApplicationId, ApplicationHistory>;
  /** The newest application that has been dropped to keep the history bounded. */
  droppedUpTo?: ApplicationId;
  readonly nodes: Map<NodeId, NodeHistory>;
  /** For whom the answers at each address are. */
  readonly callers: Map<string, AttemptId>;
  /** By the address for the answer, and the address called. */
  readonly unanswered: Map<string, OpenCall>;
  /** It has been stopped, and no node has registered since. */
  resourceManagerDown?: true;
  /** It has a state store, so its restart is no cause for the loss of any work. */
  hasStore?: true;
  preemptionRan?: true;
  expiryRan?: true;
  readonly breaches: Breach[];
}

export const emptyHistory = (): History => ({
  applications: new Map(),
  nodes: new Map(),
  callers: new Map(),
  unanswered: new Map(),
  breaches: [],
});

export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}

const newApplication = (): ApplicationHistory => ({ attempts: new Map(), containers: new Map() });

function dropOldest(history: History): void {
  const { applications, callers } = history;
  for (const id of [...applications.keys()].sort(byAge).slice(0, -APPLICATIONS_JUDGED)) {
    applications.delete(id);
    history.droppedUpTo = id;
  }
  for (const [caller, attempt] of callers) if (!applications.has(applicationOfAttempt(attempt))) callers.delete(caller);
}

export function applicationIn(history: History, id: ApplicationId): ApplicationHistory {
  const known = history.applications.get(id);
  if (known) return known;
  if (history.applications.size >= 2 * APPLICATIONS_JUDGED) dropOldest(history);
  const isDropped = history.droppedUpTo !== undefined && byAge(id, history.droppedUpTo) <= 0;
  return isDropped ? { ...newApplication(), unjudged: true } : entryOf(history.applications, id, newApplication);
}

export const attemptIn = (history: History, id: AttemptId): AttemptHistory =>
  entryOf(applicationIn(history, applicationOfAttempt(id)).attempts, id, () => ({}));

export function containerIn(history: History, id: ContainerId): ContainerHistory {
  const application = applicationIn(history, applicationOfContainer(id));
  if (application.containers.size > CONTAINERS_JUDGED) application.unjudged = true;
  return application.unjudged ? {} : entryOf(application.containers, id, () => ({}));
}

export const nodeIn = ({ nodes }: History, id: NodeId): NodeHistory =>
  entryOf(nodes, id, () => ({ downloads: new Map(), copies: new Map(), directories: new Map(), processes: new Map() }));

export const judgedApplications = ({ applications }: History): [ApplicationId, ApplicationHistory][] =>
  [...applications].filter(([, { unjudged }]) => !unjudged);

export function noteBreach(history: History, applicationId: ApplicationId, invariant: string, detail: string): void {
  if (history.breaches.length < BREACHES_KEPT && !applicationIn(history, applicationId).unjudged)
    history.breaches.push({ invariant, detail });
}
