// What an ApplicationMaster calls on the ResourceManager.
import { bool, enumeration, float, int32, message, protocol, string } from '../proto.ts';
import {
  ApplicationAcl,
  Container,
  ContainerId,
  ContainerStatus,
  ExecutionType,
  FinalStatus,
  NodeId,
  Priority,
  Resource,
  ResourceRequest,
  ResourceType,
  Token,
} from './records.ts';
import { NodeReportProto } from './reports.ts';
import { SchedulingRequest, TagConstraintEntry } from './scheduling-request.ts';

export const NodeToken = message('NodeToken', { nodeId: [1, NodeId], token: [2, Token] });

const Blacklist = message('Blacklist', { add: [1, string, 'repeated'], remove: [2, string, 'repeated'] });

const Preempted = message('Preempted', { id: [1, ContainerId] });

const Preemption = message('Preemption', {
  strict: [1, message('StrictContract', { containers: [1, Preempted, 'repeated'] })],
  negotiable: [
    2,
    message('PreemptionContract', {
      resources: [1, message('PreemptedResource', { request: [1, ResourceRequest] }), 'repeated'],
      containers: [2, Preempted, 'repeated'],
    }),
  ],
});

const UpdateType = enumeration('UpdateType', {
  INCREASE_RESOURCE: 0,
  DECREASE_RESOURCE: 1,
  PROMOTE_EXECUTION_TYPE: 2,
  DEMOTE_EXECUTION_TYPE: 3,
});

export const UpdateRequestProto = message('UpdateRequest', {
  version: [1, int32, 'required'],
  id: [2, ContainerId, 'required'],
  type: [3, UpdateType, 'required'],
  resource: [4, Resource],
  execution: [5, ExecutionType],
});

const UpdateError = message('UpdateError', {
  reason: [1, string],
  request: [2, UpdateRequestProto],
  version: [3, int32],
});
const Updated = message('UpdatedContainer', {
  type: [1, UpdateType, 'required'],
  container: [2, Container, 'required'],
});

export const masterProtocol = protocol('org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB', {
  registerApplicationMaster: [
    {
      host: [1, string],
      rpcPort: [2, int32],
      trackingUrl: [3, string],
      placementConstraints: [4, TagConstraintEntry, 'repeated'],
    },
    {
      maximum: [1, Resource],
      acls: [3, ApplicationAcl, 'repeated'],
      inherited: [4, Container, 'repeated'],
      queue: [5, string],
      nodeTokens: [6, NodeToken, 'repeated'],
      scheduledBy: [7, enumeration('ScheduledResource', { MEMORY: 0, CPU: 1 }), 'repeated'],
      resourceTypes: [9, ResourceType, 'repeated'],
    },
  ],
  allocate: [
    {
      asks: [1, ResourceRequest, 'repeated'],
      releases: [2, ContainerId, 'repeated'],
      blacklist: [3, Blacklist],
      responseId: [4, int32],
      progress: [5, float],
      containerUpdates: [7, UpdateRequestProto, 'repeated'],
      schedulingRequests: [10, SchedulingRequest, 'repeated'],
      trackingUrl: [11, string],
    },
    {
      responseId: [2, int32],
      granted: [3, Container, 'repeated'],
      completed: [4, ContainerStatus, 'repeated'],
      headroom: [5, Resource],
      updatedNodes: [6, NodeReportProto, 'repeated'],
      clusterNodes: [7, int32],
      preemption: [8, Preemption],
      nodeTokens: [9, NodeToken, 'repeated'],
      masterToken: [12, Token],
      applicationPriority: [13, Priority],
      updateErrors: [15, UpdateError, 'repeated'],
      updated: [16, Updated, 'repeated'],
    },
  ],
  finishApplicationMaster: [
    { diagnostics: [1, string], trackingUrl: [2, string], finalStatus: [3, FinalStatus] },
    { unregistered: [1, bool] },
  ],
});
