// What `yarn rmadmin` calls on the active ResourceManager.
import { bool, enumeration, int32, message, protocol, string } from '../proto.ts';
import { LabelsOfNode, NodeId, NodeLabel, Resource } from './records.ts';

const NodeResource = message('NodeResource', {
  nodeId: [1, NodeId],
  option: [2, message('ResourceOption', { resource: [1, Resource] })],
});

export const adminProtocol = protocol('org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB', {
  refreshQueues: [{}, {}],
  refreshClusterMaxPriority: [{}, {}],
  refreshNodes: [
    { type: [1, enumeration('DecommissionType', { NORMAL: 1, GRACEFUL: 2, FORCEFUL: 3 })], timeout: [2, int32] },
    {},
  ],
  checkForDecommissioningNodes: [{}, { nodes: [1, NodeId, 'repeated'] }],
  updateNodeResource: [{ nodes: [1, NodeResource, 'repeated'] }, {}],
  addToClusterNodeLabels: [{ names: [1, string, 'repeated'], labels: [2, NodeLabel, 'repeated'] }, {}],
  removeFromClusterNodeLabels: [{ names: [1, string, 'repeated'] }, {}],
  replaceLabelsOnNodes: [{ nodes: [1, LabelsOfNode, 'repeated'], failOnUnknownNodes: [2, bool] }, {}],
  refreshSuperUserGroupsConfiguration: [{}, {}],
  refreshUserToGroupsMappings: [{}, {}],
  refreshAdminAcls: [{}, {}],
  getGroupsForUser: [{ user: [1, string, 'required'] }, { groups: [1, string, 'repeated'] }],
});
