// Applications, attempts and containers, in the JSON of Hadoop's ResourceManager.

import { schedulerOf } from '../../actors/reports/nodes.ts';
import type { AggregateUsage } from '../../actors/reports/usage-meter.ts';
import { type AppInfo, type ContainerInfo, HADOOP_ROOT } from '../../hadoop/wire/rest.ts';
import { attemptNumber, type ContainerId } from '../../records/ids.ts';
import type { ApplicationReport, AttemptReport, ContainerReport } from '../../records/reports.ts';
import { attemptDiagnostics, attemptTimes, endpointOf, factsOf, lifetimeOf } from '../application-facts.ts';
import type { ServerContext } from '../lookups.ts';
import { resourceInfo } from './cluster-shapes.ts';
import { hadoopNodeId } from './context.ts';

/** `origin` is this server as the caller named it. */
const logsUrl = (origin: URL, id: ContainerId): string => `${origin.origin}${HADOOP_ROOT}/containers/${id}/logs`;

const entriesOf = (map: object) => ({
  entry: Object.entries(map).map(([key, value]) => ({ key, value: String(value) })),
});
const secondsMap = (usage: AggregateUsage) =>
  entriesOf({ 'memory-mb': usage.memorySeconds, vcores: usage.vcoreSeconds });

export function timeoutInfo(context: ServerContext, app: ApplicationReport) {
  const { type, expiry, secondsLeft } = lifetimeOf(context, app);
  return { type, expiryTime: expiry, remainingTimeInSeconds: secondsLeft };
}

function resourceRequests(context: ServerContext, attempt: AttemptReport | undefined) {
  const asks = (attempt && schedulerOf(context.cluster.system).asksOf(attempt.id)) ?? [];
  const requests = asks.flatMap(({ priority, allocationRequestId, master, resource, usage, placement, rows, ...any }) =>
    [['*', any] as const, ...rows]
      .filter(([, { count }]) => count > 0)
      .map(([resourceName, { count, relaxLocality }]) => ({
        priority,
        allocationRequestId: master ? -1 : allocationRequestId,
        capability: resourceInfo(context, resource),
        numContainers: count,
        ...(placement
          ? { allocationTags: placement.tags }
          : { resourceName, relaxLocality, nodeLabelExpression: usage.partition.label }),
      })),
  );
  return requests.length > 0 ? requests : undefined;
}

/** What any caller is told. */
export function appOutline(context: ServerContext, app: ApplicationReport, origin: URL, facts = factsOf(context, app)) {
  const { id, user, name, state, finalStatus, priority } = app;
  const { queue, seconds, preempted, preemptedMasters } = facts;
  const attempt = app.attempts.at(-1);
  const { trackingUrl } = endpointOf(context, app, attempt, origin.host);
  const isTracked = attempt && !['NEW', 'NEW_SAVING', 'SUBMITTED', 'ACCEPTED'].includes(state);
  return {
    ...{ id, user, name, queue, state, finalStatus, priority },
    diagnostics: facts.diagnostics,
    progress: facts.progress * 100,
    trackingUI: isTracked ? (facts.finishTime ? 'History' : 'ApplicationMaster') : 'UNASSIGNED',
    trackingUrl: isTracked ? trackingUrl.replace(/^(?!\w+:\/\/)/, 'http://') : undefined,
    clusterId: context.cluster.startedAt,
    applicationType: app.type,
    applicationTags: app.tags?.join(',') ?? '',
    masterNodeId: '',
    ...seconds,
    resourceSecondsMap: secondsMap(seconds),
    preemptedResourceMB: preempted.resource.memory,
    preemptedResourceVCores: preempted.resource.vcores,
    numNonAMContainerPreempted: preempted.containers - preemptedMasters,
    numAMContainerPreempted: preemptedMasters,
    preemptedMemorySeconds: preempted.memorySeconds,
    preemptedVcoreSeconds: preempted.vcoreSeconds,
    preemptedResourceSecondsMap: preempted.containers > 0 ? secondsMap(preempted) : {},
    unmanagedApplication: !app.managed,
    appNodeLabelExpression: app.label,
    amNodeLabelExpression: facts.masterLabel,
    timeouts: { timeout: [timeoutInfo(context, app)] },
    ...Object.fromEntries(ZERO_IF_HIDDEN.map((field) => [field, 0])),
  };
}

/** Hadoop leaves these at 0 for a caller who may not view the application. */
const ZERO_IF_HIDDEN =
  `startedTime launchTime finishedTime elapsedTime allocatedMB allocatedVCores reservedMB reservedVCores
  runningContainers queueUsagePercentage clusterUsagePercentage`.split(/\s+/);

export function appInfo(context: ServerContext, app: ApplicationReport, origin: URL): AppInfo {
  const facts = factsOf(context, app);
  const { usage, finishTime } = facts;
  const attempt = app.attempts.at(-1);
  const { endpoint, masterContainer: master } = attempt ?? {};
  const held = attempt && {
    allocatedMB: usage.used.memory,
    allocatedVCores: usage.used.vcores,
    reservedMB: usage.reserved.memory,
    reservedVCores: usage.reserved.vcores,
    runningContainers: usage.usedContainers,
  };
  return {
    ...appOutline(context, app, origin, facts),
    ...(held ?? { allocatedMB: 0, runningContainers: 0 }),
    startedTime: app.startedAt,
    launchTime: facts.launchTime,
    finishedTime: finishTime,
    elapsedTime: (finishTime || context.cluster.live.now()) - app.startedAt,
    amContainerLogs: master && logsUrl(origin, master.id),
    amHostHttpAddress: master && origin.host,
    amRPCAddress: endpoint && endpoint.rpcPort !== -1 ? `${endpoint.host}:${endpoint.rpcPort}` : undefined,
    masterNodeId: master ? hadoopNodeId(context, master.nodeId) : '',
    queueUsagePercentage: usage.queuePercent,
    clusterUsagePercentage: usage.clusterPercent,
    resourceRequests: resourceRequests(context, attempt),
    logAggregationStatus: context.logs.statusOf(app.id),
  };
}

/** An attempt in a list. Hadoop gives one that is asked for by itself in another shape. */
export function listedAttemptInfo(context: ServerContext, app: ApplicationReport, attempt: AttemptReport, origin: URL) {
  const master = attempt.masterContainer;
  const { startTime, finishTime } = attemptTimes(context, app, attempt);
  const isCurrent = attempt === app.attempts.at(-1);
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
    blacklistedNodes: isCurrent ? schedulerOf(context.cluster.system).blacklistOf(app.id).join(', ') : '',
    nodesBlacklistedBySystem: master && '',
  };
}

export function attemptInfo(context: ServerContext, app: ApplicationReport, attempt: AttemptReport, origin: URL) {
  const { startTime, finishTime } = attemptTimes(context, app, attempt);
  return {
    appAttemptId: attempt.id,
    ...endpointOf(context, app, attempt, origin.host),
    diagnosticsInfo: attemptDiagnostics(attempt),
    appAttemptState: attempt.state,
    amContainerId: attempt.masterContainer?.id,
    startedTime: startTime,
    finishedTime: finishTime,
  };
}

export function containerInfo(context: ServerContext, report: ContainerReport, origin: URL): ContainerInfo {
  const { container, startedAt, finishedAt } = report;
  const { memory, vcores, custom } = container.resource;
  const nodeId = hadoopNodeId(context, container.nodeId);
  return {
    containerId: container.id,
    allocatedMB: memory,
    allocatedVCores: vcores,
    allocatedResources: entriesOf({ 'memory-mb': memory, vcores, ...custom }),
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
