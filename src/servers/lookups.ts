// What a caller names, over RPC or REST, or else the exception by which Hadoop says that there is no such thing.

import { schedulerOf } from '../actors/reports/nodes.ts';
import type { ClusterTerms } from '../hadoop/wire/convert/launch.ts';
import { exception } from '../hadoop/wire/exceptions.ts';
import type { LiveCluster } from '../hosts/live/live-cluster.ts';
import {
  type ApplicationId,
  type AttemptId,
  applicationOfAttempt,
  applicationOfContainer,
  attemptOfContainer,
  type ContainerId,
} from '../records/ids.ts';
import type { ApplicationReport, AttemptReport, ContainerReport } from '../records/reports.ts';
import { MessageLost } from '../runtime/replies.ts';
import type { ApplicationResults } from './application-results.ts';
import type { ClusterFileSystems } from './cluster-filesystems.ts';
import type { ClusterLabels } from './cluster-labels.ts';
import type { LogAggregation } from './log-aggregation.ts';
import type { NodeDirectory } from './node-directory.ts';
import type { NodeLists } from './node-lists.ts';
import type { Site } from './site.ts';
import type { Users } from './users.ts';

export interface ServerContext {
  readonly cluster: LiveCluster;
  readonly nodes: NodeDirectory;
  readonly results: ApplicationResults;
  readonly fileSystems: ClusterFileSystems;
  readonly logs: LogAggregation;
  /** Where the clients' configuration is written. */
  readonly confDir: string;
  readonly terms: ClusterTerms;
  readonly users: Users;
  readonly site: Site;
  readonly labels: ClusterLabels;
  readonly nodeLists: NodeLists;
}

/** Throws while the ResourceManager is down, and holds a call while it recovers: it would deny what is stored. */
export function whenRecovered({ cluster }: ServerContext): Promise<void> | undefined {
  schedulerOf(cluster.system);
  return cluster.isActive ? undefined : cluster.stored();
}

export function findApplication({ cluster }: ServerContext, id: ApplicationId): ApplicationReport {
  const report = cluster.report(id);
  if (!report && !cluster.isActive) throw new MessageLost('The ResourceManager has stopped.');
  if (!report) throw exception('ApplicationNotFoundException', `The cluster knows no ${id}.`);
  return report;
}

/** For a report that goes to the caller whole, who thereby learns of a failure. */
export function shown({ results }: ServerContext, report: ApplicationReport): ApplicationReport {
  results.noteShown(report);
  return report;
}

export function findAttempt(context: ServerContext, id: AttemptId): AttemptReport {
  const report = findApplication(context, applicationOfAttempt(id)).attempts.find((attempt) => attempt.id === id);
  if (!report) throw exception('ApplicationAttemptNotFoundException', `The cluster knows no ${id}.`);
  return report;
}

export function findContainer(context: ServerContext, id: ContainerId): ContainerReport {
  findApplication(context, applicationOfContainer(id));
  const report = context.cluster.containers.get(id);
  if (!report) throw exception('ContainerNotFoundException', `The cluster knows no ${id}.`);
  return report;
}

export function runningContainers(context: ServerContext, id: AttemptId): ContainerReport[] {
  findAttempt(context, id);
  return context.cluster.containers
    .of(applicationOfAttempt(id))
    .filter(({ container, state }) => state === 'RUNNING' && attemptOfContainer(container.id) === id);
}

/** When an attempt's ApplicationMaster ran. 0, as in Hadoop, is a time that has not come or is not known. */
export function masterTimes({ cluster }: ServerContext, attempt?: AttemptReport) {
  const master = attempt?.masterContainer && cluster.containers.get(attempt.masterContainer.id);
  return { startTime: master?.startedAt ?? 0, finishTime: master?.finishedAt ?? 0 };
}
