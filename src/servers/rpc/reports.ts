// The cluster's reports, in the shapes of Hadoop's protocols.

import { applicationIdToWire, attemptIdToWire, containerIdToWire } from '../../hadoop/wire/convert/ids.ts';
import { resourceToWire } from '../../hadoop/wire/convert/resources.ts';
import type { Written } from '../../hadoop/wire/proto.ts';
import type { ContainerStatus } from '../../hadoop/wire/schema/records.ts';
import type * as wire from '../../hadoop/wire/schema/reports.ts';
import type { MasterEndpoint } from '../../records/application.ts';
import { type Completion, ExitStatus } from '../../records/container.ts';
import type { NodeNews } from '../../records/master-messages.ts';
import type { ApplicationReport, AttemptReport, ContainerReport, NodeReport } from '../../records/reports.ts';
import { NO_RESOURCE, plus } from '../../records/resource.ts';
import { masterTimes } from '../lookups.ts';
import type { RpcContext } from './context.ts';

/** Hadoop's word for what an ApplicationMaster has yet to say. */
const UNKNOWN = 'N/A';

function endpointToWire(endpoint: MasterEndpoint | undefined) {
  const trackingUrl = endpoint?.trackingUrl || UNKNOWN;
  // There is no web proxy, so both addresses are the ApplicationMaster's own.
  return {
    host: endpoint?.host ?? UNKNOWN,
    rpcPort: endpoint?.rpcPort ?? -1,
    trackingUrl,
    originalTrackingUrl: trackingUrl,
  };
}

/** Java's parser wants the zone as digits. */
export const timeToWire = (time: number): string => new Date(time).toISOString().replace('Z', '+0000');

function lifetimeToWire({ expiresAt, finishedAt }: ApplicationReport, now: number) {
  if (expiresAt === undefined) return { type: 'LIFETIME', expiry: 'UNLIMITED', secondsLeft: -1 } as const;
  const secondsLeft = finishedAt === undefined ? Math.max(0, Math.floor((expiresAt - now) / 1000)) : 0;
  return { type: 'LIFETIME', expiry: timeToWire(expiresAt), secondsLeft } as const;
}

export function applicationToWire(
  context: RpcContext,
  report: ApplicationReport,
): Written<typeof wire.ApplicationReportProto> {
  const { user, queue, name, state, diagnostics, finalStatus, progress, type, tags, label } = report;
  const attempt = report.attempts.at(-1);
  const now = context.cluster.live.now();
  const usage = context.cluster.containers.usage.of(report.id, now);
  return {
    ...{ user, queue, name, state, diagnostics, finalStatus, progress, type, tags, label },
    ...endpointToWire(attempt?.endpoint),
    id: applicationIdToWire(report.id),
    submitTime: report.startedAt,
    startTime: report.startedAt,
    launchTime: masterTimes(context, report.attempts[0]).startTime,
    finishTime: report.finishedAt ?? 0,
    currentAttempt: attempt && attemptIdToWire(attempt.id),
    usage: {
      ...usage,
      seconds: [
        { name: 'memory-mb', value: usage.memorySeconds },
        { name: 'vcores', value: usage.vcoreSeconds },
      ],
      usedContainers: report.containers,
      reservedContainers: report.reservations,
      used: resourceToWire(report.allocated),
      reserved: resourceToWire(report.reserved),
      needed: resourceToWire(plus(report.allocated, report.reserved)),
    },
    logAggregation: context.logs.statusOf(report.id),
    unmanaged: !report.managed,
    priority: { priority: report.priority },
    timeouts: [{ type: 'LIFETIME', lifetime: lifetimeToWire(report, now) }],
  };
}

const NOT_TOLD = { memory: -1, vcores: -1 };

/** What Hadoop tells of an application to a caller who may not view it. */
export function outlineToWire(context: RpcContext, report: ApplicationReport) {
  const whole = applicationToWire(context, { ...report, diagnostics: UNKNOWN, progress: 0 });
  return {
    ...whole,
    ...endpointToWire(undefined),
    currentAttempt: { application: whole.id, attempt: -1 },
    usage: { usedContainers: -1, reservedContainers: -1, used: NOT_TOLD, reserved: NOT_TOLD, needed: NOT_TOLD },
    logAggregation: undefined,
  };
}

export const attemptToWire = (
  context: RpcContext,
  report: AttemptReport,
): Written<typeof wire.ApplicationAttemptReportProto> => ({
  ...endpointToWire(report.endpoint),
  ...masterTimes(context, report),
  id: attemptIdToWire(report.id),
  diagnostics: report.diagnostics,
  state: report.state === 'LAUNCHED_UNMANAGED_SAVING' ? 'ALLOCATED_SAVING' : report.state,
  masterContainer: report.masterContainer && containerIdToWire(report.masterContainer.id),
});

export function containerToWire(
  context: RpcContext,
  report: ContainerReport,
): Written<typeof wire.ContainerReportProto> {
  const { id, resource, nodeId, priority } = report.container;
  return {
    id: containerIdToWire(id),
    resource: resourceToWire(resource),
    nodeId: context.nodes.endpoint(nodeId),
    priority: { priority },
    startTime: report.startedAt,
    finishTime: report.finishedAt ?? 0,
    diagnostics: report.diagnostics,
    logUrl: `file://${context.cluster.ports.logDir(id)}`,
    exitStatus: report.exitStatus ?? 0,
    state: report.state,
    httpAddress: `http://${context.webAddress}`,
  };
}

export const completionToWire = ({ id, exitStatus, diagnostics }: Completion): Written<typeof ContainerStatus> => ({
  id: containerIdToWire(id),
  state: 'COMPLETE',
  diagnostics,
  exitStatus,
});

export const containerStatusToWire = (report: ContainerReport): Written<typeof ContainerStatus> => ({
  id: containerIdToWire(report.container.id),
  state: report.state,
  diagnostics: report.diagnostics,
  exitStatus: (report.state === 'COMPLETE' ? report.exitStatus : undefined) ?? ExitStatus.INVALID,
  resource: resourceToWire(report.container.resource),
});

export function nodeToWire(context: RpcContext, node: Omit<NodeReport, 'free'>): Written<typeof wire.NodeReportProto> {
  return {
    nodeId: context.nodes.endpoint(node.id),
    httpAddress: context.webAddress,
    rack: node.rack,
    used: resourceToWire(node.used),
    capacity: resourceToWire(node.capacity),
    containers: node.containers.length,
    state: node.state,
    healthReport: node.healthReport,
    labels: node.label ? [node.label] : [],
  };
}

export const nodeNewsToWire = (
  context: RpcContext,
  { node, ...news }: NodeNews,
): Written<typeof wire.NodeReportProto> => ({
  ...nodeToWire(context, { ...node, ...news, used: NO_RESOURCE, containers: [] }),
  updateType: news.state === 'RUNNING' ? 'USABLE' : news.state === 'DECOMMISSIONING' ? news.state : 'UNUSABLE',
});
