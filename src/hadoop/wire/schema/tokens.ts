// What the identifier of each kind of token holds.
import { bytes, int32, int64, message, string } from '../proto.ts';
import { AttemptId, ContainerId, NodeId, Priority, Resource, Token } from './records.ts';

export const ClientTokenIdentifier = message('ClientTokenIdentifier', {
  owner: [1, string],
  renewer: [2, string],
  issuedAt: [4, int64],
  expiresAt: [5, int64],
  sequence: [6, int32],
});

export const MasterTokenIdentifier = message('MasterTokenIdentifier', { attempt: [1, AttemptId] });

export const NodeTokenIdentifier = message('NodeTokenIdentifier', {
  attempt: [1, AttemptId],
  nodeId: [2, NodeId],
  user: [3, string],
});

export const ContainerTokenIdentifier = message('ContainerTokenIdentifier', {
  id: [1, ContainerId],
  nodeAddress: [2, string],
  user: [3, string],
  resource: [4, Resource],
  expiresAt: [5, int64],
  priority: [8, Priority],
  version: [14, int32],
  allocationRequestId: [15, int64],
  tags: [16, string, 'repeated'],
});

const Credential = message('Credential', { alias: [1, string, 'required'], token: [2, Token], secret: [3, bytes] });

export const CredentialSet = message('CredentialSet', {
  tokens: [1, Credential, 'repeated'],
  secrets: [2, Credential, 'repeated'],
});
