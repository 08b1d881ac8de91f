// What clients call on a ResourceManager.
import { bool, enumeration, int64, message, protocol, string } from '../proto.ts';
import {
  ApplicationId,
  AttemptId,
  ContainerId,
  LabelsOfNode,
  NodeId,
  NodeLabel,
  Priority,
  Resource,
  ResourceType,
  Signal,
  SubmissionContext,
  TimeoutType,
  Token,
} from './records.ts';
import {
  ApplicationAttemptReportProto,
  ApplicationReportProto,
  ContainerReportProto,
  NodeReportProto,
  NodeStateProto,
  QueueInfoProto,
  YarnApplicationStateProto,
  YarnClusterMetricsProto,
} from './reports.ts';

const QueueRights = message('QueueRights', {
  queue: [1, string],
  rights: [2, enumeration('QueueRight', { SUBMIT: 1, ADMINISTER: 2 }), 'repeated'],
});

const Expiry = message('Expiry', { type: [1, TimeoutType], time: [2, string] });

const applicationFilter = {
  types: [1, string, 'repeated'],
  states: [2, YarnApplicationStateProto, 'repeated'],
  users: [3, string, 'repeated'],
  queues: [4, string, 'repeated'],
  limit: [5, int64],
  startedFrom: [6, int64],
  startedTo: [7, int64],
  finishedFrom: [8, int64],
  finishedTo: [9, int64],
  tags: [10, string, 'repeated'],
  scope: [11, enumeration('Scope', { ALL: 0, VIEWABLE: 1, OWN: 2 })],
  name: [12, string],
} as const;

export const clientProtocol = protocol('org.apache.hadoop.yarn.api.ApplicationClientProtocolPB', {
  getNewApplication: [{}, { id: [1, ApplicationId], maximum: [2, Resource] }],
  submitApplication: [{ submission: [1, SubmissionContext] }, {}],
  forceKillApplication: [{ id: [1, ApplicationId], diagnostics: [2, string] }, { done: [1, bool] }],
  failApplicationAttempt: [{ id: [1, AttemptId] }, {}],
  moveApplicationAcrossQueues: [{ id: [1, ApplicationId], queue: [2, string, 'required'] }, {}],
  updateApplicationPriority: [{ id: [1, ApplicationId], priority: [2, Priority] }, { priority: [1, Priority] }],
  updateApplicationTimeouts: [
    { id: [1, ApplicationId], expiries: [2, Expiry, 'repeated'] },
    { expiries: [1, Expiry, 'repeated'] },
  ],
  signalToContainer: [{ id: [1, ContainerId], signal: [2, Signal, 'required'] }, {}],
  getApplicationReport: [{ id: [1, ApplicationId] }, { report: [1, ApplicationReportProto] }],
  getApplications: [applicationFilter, { reports: [1, ApplicationReportProto, 'repeated'] }],
  getApplicationAttemptReport: [{ id: [1, AttemptId] }, { report: [1, ApplicationAttemptReportProto] }],
  getApplicationAttempts: [{ id: [1, ApplicationId] }, { reports: [1, ApplicationAttemptReportProto, 'repeated'] }],
  getContainerReport: [{ id: [1, ContainerId] }, { report: [1, ContainerReportProto] }],
  getContainers: [{ id: [1, AttemptId] }, { reports: [1, ContainerReportProto, 'repeated'] }],
  getClusterMetrics: [{}, { metrics: [1, YarnClusterMetricsProto] }],
  getClusterNodes: [{ states: [1, NodeStateProto, 'repeated'] }, { reports: [1, NodeReportProto, 'repeated'] }],
  getQueueInfo: [
    { name: [1, string], withApplications: [2, bool], withChildren: [3, bool], recursive: [4, bool] },
    { queue: [1, QueueInfoProto] },
  ],
  getQueueUserAcls: [{}, { queues: [1, QueueRights, 'repeated'] }],
  getClusterNodeLabels: [{}, { names: [1, string, 'repeated'], labels: [2, NodeLabel, 'repeated'] }],
  getNodeToLabels: [{}, { nodes: [1, LabelsOfNode, 'repeated'] }],
  getLabelsToNodes: [
    { names: [1, string, 'repeated'] },
    { labels: [1, message('NodesOfLabel', { label: [1, string], nodes: [2, NodeId, 'repeated'] }), 'repeated'] },
  ],
  /** No node has any, so these three answers have no fields. */
  getClusterNodeAttributes: [{}, {}],
  getAttributesToNodes: [{}, {}],
  getNodesToAttributes: [{}, {}],
  getDelegationToken: [{ renewer: [1, string, 'required'] }, { token: [1, Token] }],
  renewDelegationToken: [{ token: [1, Token, 'required'] }, { expiresAt: [1, int64, 'required'] }],
  cancelDelegationToken: [{ token: [1, Token, 'required'] }, {}],
  getResourceProfiles: [{}, {}],
  getResourceTypeInfo: [{}, { types: [1, ResourceType, 'repeated'] }],
});
