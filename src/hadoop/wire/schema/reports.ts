// What a ResourceManager says about its applications, containers, nodes and queues.
import {
  bool,
  enumeration,
  float,
  int32,
  int64,
  type Kind,
  message,
  type ReadFields,
  string,
  type WrittenFields,
} from '../proto.ts';
import {
  ApplicationId,
  AttemptId,
  ContainerId,
  ContainerState,
  FinalStatus,
  NodeId,
  Priority,
  Resource,
  TimeoutType,
  Token,
} from './records.ts';

export const YarnApplicationStateProto = enumeration('ApplicationState', {
  NEW: 1,
  NEW_SAVING: 2,
  SUBMITTED: 3,
  ACCEPTED: 4,
  RUNNING: 5,
  FINISHED: 6,
  FAILED: 7,
  KILLED: 8,
});

export const YarnApplicationAttemptStateProto = enumeration('AttemptState', {
  NEW: 1,
  SUBMITTED: 2,
  SCHEDULED: 3,
  ALLOCATED_SAVING: 4,
  ALLOCATED: 5,
  LAUNCHED: 6,
  FAILED: 7,
  RUNNING: 8,
  FINISHING: 9,
  FINISHED: 10,
  KILLED: 11,
});

export const NodeStateProto = enumeration('NodeState', {
  NEW: 1,
  RUNNING: 2,
  UNHEALTHY: 3,
  DECOMMISSIONED: 4,
  LOST: 5,
  REBOOTED: 6,
  DECOMMISSIONING: 7,
  SHUTDOWN: 8,
});

const NamedTotal = message('NamedTotal', { name: [1, string, 'required'], value: [2, int64, 'required'] });

const Usage = message('Usage', {
  usedContainers: [1, int32],
  reservedContainers: [2, int32],
  used: [3, Resource],
  reserved: [4, Resource],
  needed: [5, Resource],
  memorySeconds: [6, int64],
  vcoreSeconds: [7, int64],
  queuePercent: [8, float],
  clusterPercent: [9, float],
  preemptedMemorySeconds: [10, int64],
  preemptedVcoreSeconds: [11, int64],
  seconds: [12, NamedTotal, 'repeated'],
  preemptedSeconds: [13, NamedTotal, 'repeated'],
});

const Lifetime = message('Lifetime', {
  type: [1, TimeoutType, 'required'],
  expiry: [2, string],
  secondsLeft: [3, int64],
});

export const ApplicationReportProto = message('ApplicationReport', {
  id: [1, ApplicationId],
  user: [2, string],
  queue: [3, string],
  name: [4, string],
  host: [5, string],
  rpcPort: [6, int32],
  state: [8, YarnApplicationStateProto],
  trackingUrl: [9, string],
  diagnostics: [10, string],
  startTime: [11, int64],
  finishTime: [12, int64],
  finalStatus: [13, FinalStatus],
  usage: [14, Usage],
  originalTrackingUrl: [15, string],
  currentAttempt: [16, AttemptId],
  progress: [17, float],
  type: [18, string],
  masterToken: [19, Token],
  tags: [20, string, 'repeated'],
  logAggregation: [
    21,
    enumeration('LogAggregationStatus', {
      DISABLED: 1,
      NOT_START: 2,
      RUNNING: 3,
      SUCCEEDED: 4,
      FAILED: 5,
      TIME_OUT: 6,
      RUNNING_WITH_FAILURE: 7,
    }),
  ],
  unmanaged: [22, bool],
  priority: [23, Priority],
  label: [24, string],
  masterLabel: [25, string],
  timeouts: [26, message('TimeoutEntry', { type: [1, TimeoutType], lifetime: [2, Lifetime] }), 'repeated'],
  launchTime: [27, int64],
  submitTime: [28, int64],
});

export const ApplicationAttemptReportProto = message('AttemptReport', {
  id: [1, AttemptId],
  host: [2, string],
  rpcPort: [3, int32],
  trackingUrl: [4, string],
  diagnostics: [5, string],
  state: [6, YarnApplicationAttemptStateProto],
  masterContainer: [7, ContainerId],
  originalTrackingUrl: [8, string],
  startTime: [9, int64],
  finishTime: [10, int64],
});

export const ContainerReportProto = message('ContainerReport', {
  id: [1, ContainerId],
  resource: [2, Resource],
  nodeId: [3, NodeId],
  priority: [4, Priority],
  startTime: [5, int64],
  finishTime: [6, int64],
  diagnostics: [7, string],
  logUrl: [8, string],
  exitStatus: [9, int32],
  state: [10, ContainerState],
  httpAddress: [11, string],
});

export const NodeReportProto = message('NodeReport', {
  nodeId: [1, NodeId],
  httpAddress: [2, string],
  rack: [3, string],
  used: [4, Resource],
  capacity: [5, Resource],
  containers: [6, int32],
  state: [7, NodeStateProto],
  healthReport: [8, string],
  healthReportTime: [9, int64],
  labels: [10, string, 'repeated'],
  updateType: [14, enumeration('NodeUpdateType', { USABLE: 0, UNUSABLE: 1, DECOMMISSIONING: 2 })],
});

export const YarnClusterMetricsProto = message('ClusterMetrics', {
  nodes: [1, int32],
  decommissioned: [2, int32],
  active: [3, int32],
  lost: [4, int32],
  unhealthy: [5, int32],
  rebooted: [6, int32],
  decommissioning: [7, int32],
  shutDown: [8, int32],
});

const Statistics = message('QueueStatistics', {
  submitted: [1, int64],
  running: [2, int64],
  pending: [3, int64],
  completed: [4, int64],
  killed: [5, int64],
  failed: [6, int64],
  activeUsers: [7, int64],
  availableMemory: [8, int64],
  memory: [9, int64],
  pendingMemory: [10, int64],
  reservedMemory: [11, int64],
  availableVcores: [12, int64],
  vcores: [13, int64],
  pendingVcores: [14, int64],
  reservedVcores: [15, int64],
  containers: [16, int64],
  pendingContainers: [17, int64],
  reservedContainers: [18, int64],
});

const Capacities = message('QueueConfigurations', {
  capacity: [1, float],
  absolute: [2, float],
  maximumCapacity: [3, float],
  absoluteMaximum: [4, float],
  amShare: [5, float],
  effectiveMinimum: [6, Resource],
  effectiveMaximum: [7, Resource],
  configuredMinimum: [8, Resource],
  configuredMaximum: [9, Resource],
});

/** Capacities are fractions of 1. */
const queueFields = {
  name: [1, string],
  capacity: [2, float],
  maximumCapacity: [3, float],
  currentCapacity: [4, float],
  state: [5, enumeration('QueueState', { STOPPED: 1, RUNNING: 2, DRAINING: 3 })],
  applications: [7, ApplicationReportProto, 'repeated'],
  labels: [8, string, 'repeated'],
  defaultLabel: [9, string],
  statistics: [10, Statistics],
  preemptionDisabled: [11, bool],
  partitions: [12, message('QueuePartition', { label: [1, string], capacities: [2, Capacities] }), 'repeated'],
  intraQueuePreemptionDisabled: [13, bool],
  weight: [14, float],
  path: [15, string],
  maxParallelApps: [16, int32],
  schedulerType: [17, string],
  minimumVcores: [18, int32],
  minimumMemory: [19, int64],
  maximumVcores: [20, int32],
  maximumMemory: [21, int64],
  reservedVcores: [22, int32],
  reservedMemory: [23, int64],
  steadyFairShareVcores: [24, int32],
  steadyFairShareMemory: [25, int64],
  maxRunningApps: [27, int32],
} as const;

export type WrittenQueue = WrittenFields<typeof queueFields> & { readonly children?: readonly WrittenQueue[] };
export type ReadQueue = ReadFields<typeof queueFields> & { readonly children: readonly ReadQueue[] };

/** It holds itself, which no type can be inferred from. */
export const QueueInfoProto: Kind<WrittenQueue, ReadQueue> = { name: 'QueueInfo' };
message(QueueInfoProto.name, { ...queueFields, children: [6, QueueInfoProto, 'repeated'] });
