// The half of ApplicationClientProtocol that only reads.
import { type ApplicationReport, type AttemptReport, applicationReports } from '../../actors/reports/applications.ts';
import type { ContainerReport } from '../../actors/reports/container-history.ts';
import { nodeReports, schedulerOf } from '../../actors/reports/nodes.ts';
import { applicationIdFromWire, attemptIdFromWire, containerIdFromWire } from '../../hadoop/wire/convert/ids.ts';
import { resourceTypesToWire } from '../../hadoop/wire/convert/resources.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import type { Read } from '../../hadoop/wire/proto.ts';
import type { clientProtocol } from '../../hadoop/wire/schema/client-protocol.ts';
import type { WrittenQueue } from '../../hadoop/wire/schema/reports.ts';
import {
  type ApplicationId,
  type AttemptId,
  applicationOfAttempt,
  applicationOfContainer,
  attemptOfContainer,
  type ContainerId,
} from '../../records/ids.ts';
import type { NodeState } from '../../records/node.ts';
import { type QueueReport, queueReport } from '../../scheduler/reports.ts';
import type { Handlers } from './connection.ts';
import type { RpcContext } from './context.ts';
import { applicationToWire, attemptToWire, containerToWire, nodeToWire, queueToWire } from './reports.ts';

type Methods = typeof clientProtocol.methods;

export function findApplication({ cluster }: RpcContext, id: ApplicationId): ApplicationReport {
  const report = cluster.report(id);
  if (!report) throw exception('ApplicationNotFoundException', `The cluster knows no ${id}.`);
  return report;
}

export function findAttempt(context: RpcContext, id: AttemptId): AttemptReport {
  const report = findApplication(context, applicationOfAttempt(id)).attempts.find((attempt) => attempt.id === id);
  if (!report) throw exception('ApplicationAttemptNotFoundException', `The cluster knows no ${id}.`);
  return report;
}

export function findContainer(context: RpcContext, id: ContainerId): ContainerReport {
  findApplication(context, applicationOfContainer(id));
  const report = context.cluster.containers.get(id);
  if (!report) throw exception('ContainerNotFoundException', `The cluster knows no ${id}.`);
  return report;
}

const isIn = (queue: string, wanted: string): boolean => `.${queue}.`.includes(`.${wanted}.`);

function passes(filter: Read<Methods['getApplications']['request']>, caller: string, app: ApplicationReport): boolean {
  const anyOf = (wanted: readonly string[], test: (each: string) => boolean) =>
    wanted.length === 0 || wanted.some(test);
  const same = (a: string, b = ''): boolean => a.toLowerCase() === b.toLowerCase();
  const within = (time: number, from = 0, to = Number.POSITIVE_INFINITY): boolean => time >= from && time <= to;
  return (
    anyOf(filter.types, (type) => same(type, app.type)) &&
    anyOf(filter.states, (state) => state === app.state) &&
    anyOf(filter.users, (user) => user === app.user) &&
    anyOf(filter.queues, (queue) => isIn(app.queue, queue)) &&
    anyOf(filter.tags, (tag) => app.tags?.some((own) => same(own, tag)) ?? false) &&
    within(app.startedAt, filter.startedFrom, filter.startedTo) &&
    within(app.finishedAt ?? 0, filter.finishedFrom, filter.finishedTo) &&
    (filter.name === undefined || filter.name === app.name) &&
    (filter.scope !== 'OWN' || app.user === caller)
  );
}

function describeQueue(
  context: RpcContext,
  request: Read<Methods['getQueueInfo']['request']>,
): WrittenQueue | undefined {
  const { system } = context.cluster;
  const queue = queueReport(schedulerOf(system), request.name);
  if (!queue) return undefined;
  const tree = (each: QueueReport, parent: QueueReport | undefined, withChildren = false): WrittenQueue => ({
    ...queueToWire(context, each, parent),
    children: withChildren ? each.children.map((child) => tree(child, each, request.recursive)) : [],
  });
  const parent = queueReport(schedulerOf(system), queue.path.split('.').slice(0, -1).join('.'));
  const applications = (request.withApplications ? applicationReports(system) : [])
    .filter((app) => app.finishedAt === undefined && isIn(app.queue, queue.path))
    .map(applicationToWire);
  return { ...tree(queue, parent, request.withChildren), applications };
}

export function clientQueries(context: RpcContext): Handlers<typeof clientProtocol, string> {
  const { cluster, authority } = context;
  return {
    getApplicationReport({ id }, caller) {
      const report = findApplication(context, applicationIdFromWire(id));
      const attempt = report.attempts.at(-1);
      // The submitter of an unmanaged ApplicationMaster gets the token that a container would have been given.
      const getsToken = !report.managed && report.user === caller && attempt?.state === 'LAUNCHED';
      const masterToken = getsToken ? authority.masterToken(attempt.id) : undefined;
      return { report: { ...applicationToWire(report), masterToken } };
    },
    getApplications: (filter, caller) => ({
      reports: applicationReports(cluster.system)
        .filter((app) => passes(filter, caller, app))
        .slice(0, filter.limit)
        .map(applicationToWire),
    }),
    getApplicationAttemptReport: ({ id }) => ({ report: attemptToWire(findAttempt(context, attemptIdFromWire(id))) }),
    getApplicationAttempts: ({ id }) => ({
      reports: findApplication(context, applicationIdFromWire(id)).attempts.map(attemptToWire),
    }),
    getContainerReport: ({ id }) => ({
      report: containerToWire(context, findContainer(context, containerIdFromWire(id))),
    }),
    getContainers({ id }) {
      const attempt = findAttempt(context, attemptIdFromWire(id));
      const running = cluster.containers
        .all()
        .filter(({ container, state }) => state === 'RUNNING' && attemptOfContainer(container.id) === attempt.id);
      return { reports: running.map((report) => containerToWire(context, report)) };
    },
    getClusterNodes: ({ states }) => ({
      reports: nodeReports(cluster.system)
        .filter(({ state }) => states.length === 0 || states.includes(state))
        .map((node) => nodeToWire(context, node)),
    }),
    getClusterMetrics() {
      const nodes = nodeReports(cluster.system);
      const count = (...states: NodeState[]): number => nodes.filter(({ state }) => states.includes(state)).length;
      return {
        metrics: {
          nodes: count('NEW', 'RUNNING', 'UNHEALTHY', 'DECOMMISSIONING'),
          active: count('RUNNING'),
          unhealthy: count('UNHEALTHY'),
          decommissioning: count('DECOMMISSIONING'),
          decommissioned: count('DECOMMISSIONED'),
          lost: count('LOST'),
          rebooted: count('REBOOTED'),
          shutDown: count('SHUTDOWN'),
        },
      };
    },
    // Hadoop too answers an unknown name with no queue, which is what its clients look for.
    getQueueInfo: (request) => ({ queue: describeQueue(context, request) }),
    getResourceTypeInfo: () => ({ types: resourceTypesToWire(cluster.config.scheduler.resourceTypes) }),
  };
}
