// The records that YARN's protocols share. Only numbers and types travel, so the names are ours.
import { bool, bytes, enumeration, int32, int64, type Kind, message, string } from '../proto.ts';

const entry = <Value extends Kind<unknown>>(value: Value) =>
  message(`${value.name}Entry`, { key: [1, string], value: [2, value] });

export const BytesEntry = entry(bytes);
const StringEntry = entry(string);

export const Token = message('Token', {
  identifier: [1, bytes, 'required'],
  password: [2, bytes, 'required'],
  kind: [3, string, 'required'],
  service: [4, string, 'required'],
});

export const ApplicationId = message('ApplicationId', { sequence: [1, int32], clusterTimestamp: [2, int64] });
export const AttemptId = message('AttemptId', { application: [1, ApplicationId], attempt: [2, int32] });
export const ContainerId = message('ContainerId', { attempt: [2, AttemptId], sequence: [3, int64] });
export const NodeId = message('NodeId', { host: [1, string], port: [2, int32] });
export const Priority = message('Priority', { priority: [1, int32] });

export const Resource = message('Resource', {
  memory: [1, int64],
  vcores: [2, int32],
  amounts: [3, message('Amount', { name: [1, string, 'required'], value: [2, int64], units: [3, string] }), 'repeated'],
});

export const ResourceType = message('ResourceType', {
  name: [1, string, 'required'],
  units: [2, string],
  type: [3, enumeration('ResourceTypeKind', { COUNTABLE: 0 })],
});

export const FinalStatus = enumeration('FinalStatus', { UNDEFINED: 0, SUCCEEDED: 1, FAILED: 2, KILLED: 3, ENDED: 4 });
export const ContainerState = enumeration('ContainerState', { NEW: 1, RUNNING: 2, COMPLETE: 3 });
export const ExecutionType = enumeration('ExecutionType', { GUARANTEED: 1, OPPORTUNISTIC: 2 });
export const TimeoutType = enumeration('TimeoutType', { LIFETIME: 1 });

export const ExecutionTypeRequest = message('ExecutionTypeRequest', { type: [1, ExecutionType], enforced: [2, bool] });

export const ResourceRequest = message('ResourceRequest', {
  priority: [1, Priority],
  location: [2, string],
  resource: [3, Resource],
  count: [4, int32],
  relaxLocality: [5, bool],
  label: [6, string],
  execution: [7, ExecutionTypeRequest],
  allocationRequestId: [8, int64],
});

export const Container = message('Container', {
  id: [1, ContainerId],
  nodeId: [2, NodeId],
  httpAddress: [3, string],
  resource: [4, Resource],
  priority: [5, Priority],
  token: [6, Token],
  allocationRequestId: [8, int64],
  version: [9, int32],
  tags: [10, string, 'repeated'],
});

export const ContainerStatus = message('ContainerStatus', {
  id: [1, ContainerId],
  state: [2, ContainerState],
  diagnostics: [3, string],
  exitStatus: [4, int32],
  resource: [5, Resource],
  subState: [8, enumeration('ContainerSubState', { SCHEDULED: 1, RUNNING: 2, PAUSED: 3, COMPLETING: 4, DONE: 5 })],
});

export const NodeLabel = message('NodeLabel', { name: [1, string], exclusive: [2, bool] });
export const LabelsOfNode = message('LabelsOfNode', { nodeId: [1, NodeId], labels: [2, string, 'repeated'] });

export const Url = message('Url', {
  scheme: [1, string],
  host: [2, string],
  port: [3, int32],
  path: [4, string],
  userInfo: [5, string],
});

export const LocalResource = message('LocalResource', {
  url: [1, Url],
  size: [2, int64],
  timestamp: [3, int64],
  type: [4, enumeration('LocalResourceType', { ARCHIVE: 1, FILE: 2, PATTERN: 3 })],
  visibility: [5, enumeration('Visibility', { PUBLIC: 1, PRIVATE: 2, APPLICATION: 3 })],
  pattern: [6, string],
});

export const RetryContext = message('RetryContext', {
  policy: [1, enumeration('RetryPolicy', { NEVER_RETRY: 0, RETRY_ON_ALL_ERRORS: 1, RETRY_ON_SPECIFIC_ERROR_CODES: 2 })],
  exitCodes: [2, int32, 'repeated'],
  maxRetries: [3, int32],
  intervalMs: [4, int32],
  failuresValidityMs: [5, int64],
});

export const ApplicationAcl = message('ApplicationAcl', {
  access: [1, enumeration('ApplicationAccess', { VIEW_APP: 1, MODIFY_APP: 2 })],
  acl: [2, string],
});

export const LocalResourceEntry = entry(LocalResource);

export const LaunchContext = message('LaunchContext', {
  resources: [1, LocalResourceEntry, 'repeated'],
  credentials: [2, bytes],
  serviceData: [3, BytesEntry, 'repeated'],
  environment: [4, StringEntry, 'repeated'],
  commands: [5, string, 'repeated'],
  acls: [6, ApplicationAcl, 'repeated'],
  retry: [7, RetryContext],
});

export const SubmissionContext = message('SubmissionContext', {
  id: [1, ApplicationId],
  name: [2, string],
  queue: [3, string],
  priority: [4, Priority],
  launch: [5, LaunchContext],
  unmanaged: [7, bool],
  maxAttempts: [8, int32],
  resource: [9, Resource],
  type: [10, string],
  keepContainers: [11, bool],
  tags: [12, string, 'repeated'],
  failuresValidityMs: [13, int64],
  reservation: [15, bytes],
  label: [16, string],
  masterRequests: [17, ResourceRequest, 'repeated'],
  timeouts: [18, message('Timeout', { type: [1, TimeoutType], seconds: [2, int64] }), 'repeated'],
  schedulingProperties: [19, StringEntry, 'repeated'],
});

export const Signal = enumeration('Signal', { OUTPUT_THREAD_DUMP: 1, GRACEFUL_SHUTDOWN: 2, FORCEFUL_SHUTDOWN: 3 });
