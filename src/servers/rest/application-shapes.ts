// Applications, attempts and containers, in the JSON of Hadoop's ResourceManager.

import { type AppInfo, type ContainerInfo, HADOOP_ROOT } from '../../hadoop/wire/rest.ts';
import { attemptNumber, type ContainerId } from '../../records/ids.ts';
import type { ApplicationReport, AttemptReport, ContainerReport } from '../../records/reports.ts';
import { masterTimes, type ServerContext } from '../lookups.ts';
import { proxied } from '../web-proxy.ts';
import { hadoopNodeId } from './context.ts';

/** `origin` is this server as the caller named it. */
const logsUrl = (origin: URL, id: ContainerId): string => `${origin.origin}${HADOOP_ROOT}/containers/${id}/logs`;

export function appInfo(context: ServerContext, app: ApplicationReport, origin: URL): AppInfo {
  const { id, user, name, queue, state, finalStatus, diagnostics, priority, startedAt, finishedAt } = app;
  const { cluster } = context;
  const { endpoint, masterContainer: master } = app.attempts.at(-1) ?? {};
  const now = cluster.live.now();
  return {
    ...{ id, user, name, queue, state, finalStatus, diagnostics, priority },
    progress: app.progress * 100,
    trackingUI: endpoint?.trackingUrl ? (finishedAt ? 'History' : 'ApplicationMaster') : 'UNASSIGNED',
    trackingUrl: endpoint?.trackingUrl || undefined,
    ...proxied(context, origin.host, app),
    clusterId: cluster.startedAt,
    applicationType: app.type,
    applicationTags: app.tags?.join(',') ?? '',
    startedTime: startedAt,
    launchTime: masterTimes(context, app.attempts[0]).startTime,
    finishedTime: finishedAt ?? 0,
    elapsedTime: (finishedAt ?? now) - startedAt,
    amContainerLogs: master && logsUrl(origin, master.id),
    amHostHttpAddress: master && origin.host,
    amRPCAddress: endpoint && `${endpoint.host}:${endpoint.rpcPort}`,
    masterNodeId: master && hadoopNodeId(context, master.nodeId),
    allocatedMB: app.allocated.memory,
    allocatedVCores: app.allocated.vcores,
    reservedMB: app.reserved.memory,
    reservedVCores: app.reserved.vcores,
    runningContainers: app.containers,
    ...cluster.containers.usage.of(id, now),
    logAggregationStatus: context.logs.statusOf(id),
    unmanagedApplication: !app.managed,
    appNodeLabelExpression: app.label,
  };
}

export function attemptInfo(context: ServerContext, attempt: AttemptReport, origin: URL) {
  const master = attempt.masterContainer;
  const { startTime, finishTime } = masterTimes(context, attempt);
  return {
    id: attemptNumber(attempt.id),
    appAttemptId: attempt.id,
    appAttemptState: attempt.state,
    diagnosticsInfo: attempt.diagnostics,
    startTime,
    finishedTime: finishTime,
    containerId: master?.id ?? '',
    nodeId: master ? hadoopNodeId(context, master.nodeId) : '',
    nodeHttpAddress: master ? origin.host : '',
    logsLink: master ? logsUrl(origin, master.id) : '',
  };
}

export function containerInfo(context: ServerContext, report: ContainerReport, origin: URL): ContainerInfo {
  const { container, startedAt, finishedAt } = report;
  const nodeId = hadoopNodeId(context, container.nodeId);
  return {
    containerId: container.id,
    allocatedMB: container.resource.memory,
    allocatedVCores: container.resource.vcores,
    assignedNodeId: nodeId,
    nodeId,
    nodeName: container.nodeId,
    priority: container.priority,
    startedTime: startedAt,
    finishedTime: finishedAt ?? 0,
    elapsedTime: (finishedAt ?? context.cluster.live.now()) - startedAt,
    diagnosticsInfo: report.diagnostics,
    logUrl: logsUrl(origin, container.id),
    containerExitStatus: report.exitStatus ?? 0,
    containerState: report.state,
    nodeHttpAddress: origin.origin,
  };
}
