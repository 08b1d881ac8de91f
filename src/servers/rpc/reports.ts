// The cluster's reports, in the shapes of Hadoop's protocols.

import type { AggregateUsage } from '../../actors/reports/usage-meter.ts';
import { applicationIdToWire, attemptIdToWire, containerIdToWire } from '../../hadoop/wire/convert/ids.ts';
import { resourceToWire } from '../../hadoop/wire/convert/resources.ts';
import type { Written } from '../../hadoop/wire/proto.ts';
import type { ContainerStatus } from '../../hadoop/wire/schema/records.ts';
import type * as wire from '../../hadoop/wire/schema/reports.ts';
import { type Completion, ExitStatus, wasTakenAway } from '../../records/container.ts';
import type { NodeNews } from '../../records/master-messages.ts';
import type { ApplicationReport, AttemptReport, ContainerReport, NodeReport } from '../../records/reports.ts';
import { NO_RESOURCE } from '../../records/resource.ts';
import {
  attemptDiagnostics,
  attemptTimes,
  endpointOf,
  factsOf,
  lifetimeOf,
  NO_USAGE,
  UNKNOWN,
} from '../application-facts.ts';
import type { RpcContext } from './context.ts';

type Usage = Written<typeof wire.ApplicationReportProto>['usage'];

const secondsByName = ({ memorySeconds, vcoreSeconds }: AggregateUsage) => [
  { name: 'memory-mb', value: memorySeconds },
  { name: 'vcores', value: vcoreSeconds },
];

const usageToWire = ({ used, reserved, needed, ...counts }: typeof NO_USAGE): Usage => ({
  ...counts,
  used: resourceToWire(used),
  reserved: resourceToWire(reserved),
  needed: resourceToWire(needed),
});

const labelToWire = (label?: string): string => (label === undefined ? '<Not set>' : label || '<DEFAULT_PARTITION>');

export function applicationToWire(
  context: RpcContext,
  report: ApplicationReport,
): Written<typeof wire.ApplicationReportProto> {
  const { user, name, state, finalStatus, type, tags } = report;
  const { usage, seconds, preempted, masterLabel, preemptedMasters, ...facts } = factsOf(context, report);
  const attempt = report.attempts.at(-1);
  const id = applicationIdToWire(report.id);
  return {
    ...{ id, user, name, state, finalStatus, type, tags },
    ...facts,
    ...endpointOf(context, report, attempt, context.webAddress),
    label: labelToWire(report.label),
    masterLabel: report.managed ? labelToWire(masterLabel) : undefined,
    submitTime: report.startedAt,
    startTime: report.startedAt,
    currentAttempt: attempt ? attemptIdToWire(attempt.id) : { application: id, attempt: -1 },
    usage: {
      ...usageToWire(usage),
      ...seconds,
      seconds: secondsByName(seconds),
      preemptedMemorySeconds: preempted.memorySeconds,
      preemptedVcoreSeconds: preempted.vcoreSeconds,
      preemptedSeconds: secondsByName(preempted),
    },
    logAggregation: context.logs.statusOf(report.id),
    unmanaged: !report.managed,
    priority: { priority: report.priority },
    timeouts: [{ type: 'LIFETIME', lifetime: lifetimeOf(context, report) }],
  };
}

/** What Hadoop tells of an application to a caller who may not view it. */
export function outlineToWire(context: RpcContext, report: ApplicationReport) {
  const whole = applicationToWire(context, report);
  return {
    ...whole,
    ...{ host: UNKNOWN, rpcPort: -1, trackingUrl: UNKNOWN, originalTrackingUrl: UNKNOWN },
    diagnostics: UNKNOWN,
    progress: 0,
    currentAttempt: { application: whole.id, attempt: -1 },
    usage: usageToWire(NO_USAGE),
    logAggregation: undefined,
  };
}

export const attemptToWire = (
  context: RpcContext,
  app: ApplicationReport,
  report: AttemptReport,
): Written<typeof wire.ApplicationAttemptReportProto> => ({
  ...endpointOf(context, app, report, context.webAddress),
  ...attemptTimes(context, app, report),
  id: attemptIdToWire(report.id),
  diagnostics: attemptDiagnostics(report),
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
    diagnostics: report.diagnostics || undefined,
    logUrl: `file://${context.cluster.ports.logDir(id)}`,
    exitStatus: report.exitStatus ?? 0,
    state: report.state,
    httpAddress: `http://${context.webAddress}`,
  };
}

export function completionToWire(
  { cluster }: RpcContext,
  { id, exitStatus, diagnostics }: Completion,
): Written<typeof ContainerStatus> {
  const status = { id: containerIdToWire(id), state: 'COMPLETE', diagnostics, exitStatus } as const;
  // Only a node's own report has more.
  const ran = wasTakenAway(exitStatus) ? undefined : cluster.containers.get(id);
  return ran ? { ...status, subState: 'DONE', resource: resourceToWire(ran.container.resource) } : status;
}

export const containerStatusToWire = (report: ContainerReport): Written<typeof ContainerStatus> => ({
  id: containerIdToWire(report.container.id),
  state: report.state,
  diagnostics: report.diagnostics,
  exitStatus: (report.state === 'COMPLETE' ? report.exitStatus : undefined) ?? ExitStatus.INVALID,
  resource: resourceToWire(report.container.resource),
  subState: report.state === 'COMPLETE' ? 'DONE' : 'RUNNING',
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
    healthReportTime: context.cluster.live.now(),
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
