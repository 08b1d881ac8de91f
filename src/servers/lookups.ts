// What a caller names, over RPC or REST, or else the exception by which Hadoop says that there is no such thing.

import { schedulerOf } from '../actors/reports/nodes.ts';
import type { ClusterTerms } from '../hadoop/wire/convert/launch.ts';
import { exception } from '../hadoop/wire/exceptions.ts';
import type { LiveCluster } from '../hosts/live/live-cluster.ts';
import type { Container } from '../records/container.ts';
import { type ApplicationId, type AttemptId, attemptOfContainer, type ContainerId } from '../records/ids.ts';
import type { ApplicationReport, AttemptReport, ContainerReport } from '../records/reports.ts';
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

/** `why` is what the caller is told if there is none. */
export function findApplication(
  { cluster }: ServerContext,
  id: ApplicationId,
  why = () =>
    exception(
      'ApplicationNotFoundException',
      `Application with id '${id}' doesn't exist in RM. Please check that the job submission was successful.`,
    ),
): ApplicationReport {
  const report = cluster.report(id);
  if (report) return report;
  // A stopped ResourceManager must not say that it knows no such application.
  schedulerOf(cluster.system);
  throw why();
}

/** For a report that goes to the caller whole, who thereby learns of a failure. */
export function shown({ results }: ServerContext, report: ApplicationReport): ApplicationReport {
  results.noteShown(report);
  return report;
}

export function findAttempt(app: ApplicationReport, id: AttemptId): AttemptReport {
  const report = app.attempts.find((attempt) => attempt.id === id);
  if (report) return report;
  throw exception('ApplicationAttemptNotFoundException', `ApplicationAttempt with id '${id}' doesn't exist in RM.`);
}

/** Hadoop counts a container as running from its allocation on. Until its node has it, its start is not known. */
function asReport({ cluster }: ServerContext, app: ApplicationReport, container: Container): ContainerReport {
  const { startedAt = app.startedAt } = cluster.containers.get(container.id) ?? {};
  return { container, user: app.user, state: 'RUNNING', startedAt, diagnostics: '' };
}

export function findContainer(context: ServerContext, app: ApplicationReport, id: ContainerId): ContainerReport {
  findAttempt(app, attemptOfContainer(id));
  const scheduled = schedulerOf(context.cluster.system).container(id);
  const report = scheduled ? asReport(context, app, scheduled) : context.cluster.containers.get(id);
  if (report) return report;
  throw exception('ContainerNotFoundException', `Container with id '${id}' doesn't exist in RM.`);
}

/** As in Hadoop, they are those of the application's present attempt, whichever of its attempts is named. */
export function runningContainers(context: ServerContext, app: ApplicationReport, id: AttemptId): ContainerReport[] {
  findAttempt(app, id);
  return schedulerOf(context.cluster.system)
    .containersOf(app.id)
    .flatMap((container) => (container.state === 'RESERVED' ? [] : asReport(context, app, container)));
}
