// What an ApplicationMaster calls on the ResourceManager. A field typed as bytes is one that we only notice, to refuse.
import { bool, bytes, enumeration, float, int32, message, protocol, string } from '../proto.ts';
import {
  ApplicationAcl,
  Container,
  ContainerId,
  ContainerStatus,
  FinalStatus,
  NodeId,
  Priority,
  Resource,
  ResourceRequest,
  ResourceType,
  Token,
} from './records.ts';
import { NodeReportProto } from './reports.ts';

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

export const masterProtocol = protocol('org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB', {
  registerApplicationMaster: [
    {
      host: [1, string],
      rpcPort: [2, int32],
      trackingUrl: [3, string],
      placementConstraints: [4, bytes, 'repeated'],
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
      containerUpdates: [7, bytes, 'repeated'],
      schedulingRequests: [10, bytes, 'repeated'],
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
    },
  ],
  finishApplicationMaster: [
    { diagnostics: [1, string], trackingUrl: [2, string], finalStatus: [3, FinalStatus] },
    { unregistered: [1, bool] },
  ],
});
