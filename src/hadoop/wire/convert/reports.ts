// What a ResourceManager says, as plain data.

import { DEFAULT_RACK } from '../../../records/ask.ts';
import { type Completion, ExitStatus } from '../../../records/container.ts';
import type { NodeId } from '../../../records/ids.ts';
import type { RemoteApplication, RemoteContainer, RemoteNode } from '../../../records/reports.ts';
import { NO_RESOURCE, type Resource } from '../../../records/resource.ts';
import type { Read } from '../proto.ts';
import type { ContainerStatus, NodeId as WireNodeId } from '../schema/records.ts';
import type * as wire from '../schema/reports.ts';
import { applicationIdFromWire, attemptIdFromWire, containerIdFromWire } from './ids.ts';
import { resourceFromWire } from './resources.ts';

export const hasEnded = ({ state }: RemoteApplication): boolean => ['FINISHED', 'FAILED', 'KILLED'].includes(state);

export const nodeIdFromWire = (id: Read<typeof WireNodeId> | undefined): NodeId => `${id?.host}:${id?.port}`;

/** Hadoop gives -1 for the usage of an application that has ended. */
const amount = (resource: Parameters<typeof resourceFromWire>[0]): Resource =>
  resource?.memory && resource.memory > 0 ? resourceFromWire(resource) : NO_RESOURCE;

export function applicationFromWire(report: Read<typeof wire.ApplicationReportProto>): RemoteApplication {
  const { name = '', user = '', queue = '', type = '', state = 'NEW', diagnostics = '', trackingUrl = '' } = report;
  const { finalStatus = 'UNDEFINED', progress = 0, currentAttempt, usage } = report;
  return {
    ...{ name, user, queue, type, state, diagnostics, trackingUrl, progress },
    id: applicationIdFromWire(report.id),
    finalStatus: finalStatus === 'ENDED' ? 'UNDEFINED' : finalStatus,
    startedAt: report.startTime ?? 0,
    finishedAt: report.finishTime || undefined,
    // Before the first attempt Hadoop gives a made-up id, with negative numbers.
    currentAttempt: (currentAttempt?.attempt ?? 0) > 0 ? attemptIdFromWire(currentAttempt) : undefined,
    logAggregation: report.logAggregation,
    allocated: amount(usage?.used),
    containers: Math.max(0, usage?.usedContainers ?? 0),
    ...((usage?.usedContainers ?? -1) < 0 && ['ACCEPTED', 'RUNNING'].includes(state) && { usageUnknown: true }),
  };
}

export function nodeFromWire(report: Read<typeof wire.NodeReportProto>): RemoteNode {
  const { rack = DEFAULT_RACK, state = 'NEW', healthReport = '', containers = 0, httpAddress = '' } = report;
  return {
    ...{ rack, state, healthReport, containers, httpAddress },
    id: nodeIdFromWire(report.nodeId),
    host: report.nodeId?.host ?? '',
    capacity: amount(report.capacity),
    used: amount(report.used),
    label: report.labels[0],
  };
}

export const containerFromWire = (report: Read<typeof wire.ContainerReportProto>): RemoteContainer => ({
  id: containerIdFromWire(report.id),
  nodeId: nodeIdFromWire(report.nodeId),
  resource: amount(report.resource),
  httpAddress: (report.httpAddress ?? '').replace(/^https?:\/\//, ''),
});

export const completionFromWire = (status: Read<typeof ContainerStatus>): Completion => ({
  id: containerIdFromWire(status.id),
  exitStatus: status.exitStatus ?? ExitStatus.INVALID,
  diagnostics: status.diagnostics ?? '',
});
