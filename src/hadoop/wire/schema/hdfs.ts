// What a client says to a NameNode and to a DataNode, to read a file and to write one.
import { bool, bytes, enumeration, int64, type Kind, message, protocol, string, uint32 } from '../proto.ts';
import { Token } from './records.ts';

const sfixed32: Kind<number> = { name: 'sfixed32' };
const sfixed64: Kind<number> = { name: 'sfixed64' };

const Permission = message('FsPermission', { bits: [1, uint32, 'required'] });

export const Block = message('ExtendedBlock', {
  pool: [1, string, 'required'],
  id: [2, int64, 'required'],
  generation: [3, int64, 'required'],
  length: [4, int64],
});

const DataNode = message('DatanodeInfo', {
  id: [1, message('DatanodeID', { host: [1, string, 'required'], port: [4, uint32, 'required'] }), 'required'],
});

export const LocatedBlock = message('LocatedBlock', {
  block: [1, Block, 'required'],
  offset: [2, int64, 'required'],
  nodes: [3, DataNode, 'repeated'],
  token: [5, Token, 'required'],
});

const LocatedBlocks = message('LocatedBlocks', {
  length: [1, int64, 'required'],
  blocks: [2, LocatedBlock, 'repeated'],
  isLastBlockComplete: [5, bool],
  encryption: [6, bytes],
  erasureCoding: [7, bytes],
});

export const HdfsFileStatus = message('HdfsFileStatus', {
  type: [1, enumeration('HdfsFileType', { DIRECTORY: 1, FILE: 2, SYMLINK: 3 }), 'required'],
  name: [2, bytes, 'required'],
  length: [3, int64, 'required'],
  permission: [4, Permission, 'required'],
  modifiedAt: [7, int64, 'required'],
  fileId: [13, int64],
});

const path = [1, string, 'required'] as const;

export const nameNodeProtocol = protocol('org.apache.hadoop.hdfs.protocol.ClientProtocol', {
  getFileInfo: [{ path }, { status: [1, HdfsFileStatus] }],
  getListing: [
    { path, after: [2, bytes, 'required'], withLocations: [3, bool, 'required'] },
    {
      listing: [1, message('DirectoryListing', { entries: [1, HdfsFileStatus, 'repeated'], remaining: [2, uint32] })],
    },
  ],
  getBlockLocations: [
    { path, offset: [2, int64, 'required'], length: [3, int64, 'required'] },
    { locations: [1, LocatedBlocks] },
  ],
  create: [
    {
      path,
      permission: [2, Permission, 'required'],
      client: [3, string, 'required'],
      flags: [4, uint32, 'required'],
      makesParents: [5, bool, 'required'],
      replication: [6, uint32, 'required'],
      blockSize: [7, int64, 'required'],
    },
    { status: [1, HdfsFileStatus] },
  ],
  addBlock: [
    { path, client: [2, string, 'required'], previous: [3, Block], fileId: [5, int64] },
    { located: [1, LocatedBlock, 'required'] },
  ],
  complete: [{ path, client: [2, string, 'required'], last: [3, Block], fileId: [4, int64] }, { done: [1, bool] }],
  getDelegationToken: [{ renewer: [1, string, 'required'] }, { token: [1, Token] }],
  cancelDelegationToken: [{ token: [1, Token, 'required'] }, {}],
  mkdirs: [{ path, permission: [2, Permission, 'required'], makesParents: [3, bool, 'required'] }, {}],
  rename2: [{ path, to: [2, string, 'required'], overwrites: [3, bool, 'required'] }, {}],
});

const OperationHeader = message('ClientOperationHeader', {
  base: [1, message('BaseHeader', { block: [1, Block, 'required'], token: [2, Token] }), 'required'],
  client: [2, string, 'required'],
});

const Checksum = message('BlockChecksum', {
  type: [1, enumeration('BlockChecksumType', { NONE: 0, CRC32: 1, CRC32C: 2 }), 'required'],
  chunkBytes: [2, uint32, 'required'],
});

export const ReadBlock = message('OpReadBlock', {
  header: [1, OperationHeader, 'required'],
  offset: [2, int64, 'required'],
  length: [3, int64, 'required'],
});

export const WriteBlock = message('OpWriteBlock', {
  header: [1, OperationHeader, 'required'],
  stage: [4, enumeration('BlockConstructionStage', { CREATE: 6 }), 'required'],
  pipelineSize: [5, uint32, 'required'],
  leastReceived: [6, int64, 'required'],
  mostReceived: [7, int64, 'required'],
  latestGeneration: [8, int64, 'required'],
  checksum: [9, Checksum, 'required'],
});

/** A status of 0 is success. */
export const BlockResponse = message('BlockOpResponse', {
  status: [1, uint32, 'required'],
  read: [4, message('ReadOpChecksumInfo', { checksum: [1, Checksum, 'required'] })],
  message: [5, string],
});

export const PacketHeader = message('PacketHeader', {
  offset: [1, sfixed64, 'required'],
  number: [2, sfixed64, 'required'],
  isLast: [3, bool, 'required'],
  length: [4, sfixed32, 'required'],
});

export const PacketReceipt = message('PipelineAck', { statuses: [2, uint32, 'repeated'] });
