// The half of ApplicationClientProtocol that only reads.
import { matchingApplications } from '../../actors/reports/application-filter.ts';
import { applicationReports } from '../../actors/reports/applications.ts';
import { nodeCounts, nodeReports, schedulerOf } from '../../actors/reports/nodes.ts';
import { applicationIdFromWire, attemptIdFromWire, containerIdFromWire } from '../../hadoop/wire/convert/ids.ts';
import { resourceTypesToWire } from '../../hadoop/wire/convert/resources.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import type { Read } from '../../hadoop/wire/proto.ts';
import type { clientProtocol } from '../../hadoop/wire/schema/client-protocol.ts';
import type { WrittenQueue } from '../../hadoop/wire/schema/reports.ts';
import { applicationOfAttempt, applicationOfContainer } from '../../records/ids.ts';
import { NO_LABEL } from '../../records/queue-config.ts';
import type { ApplicationReport } from '../../records/reports.ts';
import { demandView, hasAccess } from '../application-access.ts';
import { findApplication, findAttempt, findContainer, runningContainers, shown } from '../lookups.ts';
import type { MethodHandlers } from './connection.ts';
import type { RpcContext } from './context.ts';
import { queueToWire } from './queue-report.ts';
import { applicationToWire, attemptToWire, containerToWire, nodeToWire, outlineToWire } from './reports.ts';

type Methods = typeof clientProtocol.methods;

const mayView = (context: RpcContext, app: ApplicationReport, user: string) =>
  hasAccess(context, app, user, 'VIEW_APP');

async function viewable(context: RpcContext, apps: ApplicationReport[], user: string): Promise<ApplicationReport[]> {
  const verdicts = await Promise.all(apps.map((app) => mayView(context, app, user)));
  return apps.filter((_, index) => verdicts[index]);
}

async function describeQueue(
  context: RpcContext,
  request: Read<Methods['getQueueInfo']['request']>,
  user: string,
): Promise<WrittenQueue | undefined> {
  const { system } = context.cluster;
  const scheduler = schedulerOf(system);
  const depth = !request.withChildren ? 0 : request.recursive ? Number.POSITIVE_INFINITY : 1;
  const queue = scheduler.queue(request.name, NO_LABEL, depth);
  if (!queue) return undefined;
  const reports = request.withApplications ? applicationReports(system, scheduler.applicationsIn(queue.path)) : [];
  return {
    ...queueToWire(context, queue),
    applications: (await viewable(context, reports, user)).map((report) => applicationToWire(context, report)),
  };
}

export function clientQueries(context: RpcContext): MethodHandlers<typeof clientProtocol, string> {
  const { cluster, authority, users, labels, nodes } = context;

  const reportFor = async (app: ApplicationReport, user: string) =>
    (await mayView(context, app, user)) ? applicationToWire(context, shown(context, app)) : outlineToWire(context, app);

  return {
    async getApplicationReport({ id }, user) {
      const report = findApplication(context, applicationIdFromWire(id));
      const attempt = report.attempts.at(-1);
      // The submitter of an unmanaged ApplicationMaster gets the token that a container would have been given.
      const getsToken = !report.managed && report.user === user && attempt?.state === 'LAUNCHED';
      const masterToken = getsToken ? authority.masterToken(attempt.id) : undefined;
      return { report: { ...(await reportFor(report, user)), masterToken } };
    },
    async getApplications({ scope, limit = Number.POSITIVE_INFINITY, ...filter }, user) {
      const apps: ApplicationReport[] = [];
      for (const app of matchingApplications(cluster.system, filter)) {
        if (apps.length >= limit) break;
        if (scope === 'OWN' && app.user !== user) continue;
        if (scope !== 'VIEWABLE' || (await mayView(context, app, user))) apps.push(app);
      }
      return { reports: await Promise.all(apps.map((app) => reportFor(app, user))) };
    },
    async getApplicationAttemptReport(request, user) {
      const id = attemptIdFromWire(request.id);
      const app = await demandView(context, applicationOfAttempt(id), user, `attempt ${id}`);
      return { report: attemptToWire(context, app, findAttempt(app, id)) };
    },
    async getApplicationAttempts({ id }, user) {
      const app = await demandView(context, applicationIdFromWire(id), user);
      return { reports: app.attempts.map((attempt) => attemptToWire(context, app, attempt)) };
    },
    async getContainerReport(request, user) {
      const id = containerIdFromWire(request.id);
      const app = await demandView(context, applicationOfContainer(id), user);
      return { report: containerToWire(context, findContainer(context, app, id)) };
    },
    async getContainers(request, user) {
      const id = attemptIdFromWire(request.id);
      const app = await demandView(context, applicationOfAttempt(id), user);
      return { reports: runningContainers(context, app, id).map((report) => containerToWire(context, report)) };
    },
    getClusterNodes: ({ states }) => ({
      reports: nodeReports(cluster.system)
        .filter(({ state }) => states.length === 0 || states.includes(state))
        .map((node) => nodeToWire(context, node)),
    }),
    getClusterMetrics: () => ({ metrics: nodeCounts(cluster.system) }),
    // Hadoop too answers an unknown name with no queue, which is what its clients look for.
    getQueueInfo: async (request, user) => ({ queue: await describeQueue(context, request, user) }),
    getQueueUserAcls: async (_, user) => ({
      queues: schedulerOf(cluster.system)
        .queueRights(await users.callerNamed(user))
        .map(({ path, submit, administer }) => ({
          queue: path,
          rights: [...(submit ? ['SUBMIT' as const] : []), ...(administer ? ['ADMINISTER' as const] : [])],
        })),
    }),
    getClusterNodeLabels: () => ({
      names: labels.names(),
      labels: labels.names().map((name) => ({ name, exclusive: true })),
    }),
    getNodeToLabels: () => ({
      nodes: cluster.nodes.flatMap(({ id, label }) => (label ? { nodeId: nodes.endpoint(id), labels: [label] } : [])),
    }),
    getLabelsToNodes: ({ names }) => ({
      labels: (names.length > 0 ? names : labels.names())
        .map((label) => ({ label, nodes: labels.nodesWith(label).map((id) => nodes.endpoint(id)) }))
        .filter(({ nodes }) => nodes.length > 0),
    }),
    getClusterNodeAttributes: () => ({}),
    getAttributesToNodes: () => ({}),
    getNodesToAttributes: () => ({}),
    // Clients ask in any case, and carry on after this exception alone.
    getResourceProfiles() {
      throw exception('YARNFeatureNotEnabledException', 'yarnlet does not support resource profiles.');
    },
    getResourceTypeInfo: () => ({ types: resourceTypesToWire(context.terms.units) }),
  };
}
