// HDFS by its own protocols, so it needs neither a JVM nor the NameNode's web server.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { nanoid } from 'nanoid';
import type { FileStatus, WritableFileSystem } from '../../cache/download/filesystem.ts';
import { PACKET_BYTES, readBlock, writeBlock } from '../../hadoop/wire/data-transfer.ts';
import { NOTHING } from '../../hadoop/wire/frames.ts';
import type { Read } from '../../hadoop/wire/proto.ts';
import { type Block, type HdfsFileStatus, nameNodeProtocol } from '../../hadoop/wire/schema/hdfs.ts';
import { Channel } from '../rpc/channel.ts';
import type { Properties } from '../rpc/settings.ts';
import { missing, NeedsHadoopJars, UNFINISHED } from './common.ts';
import { nameNodeRetry, nameNodesOf } from './name-nodes.ts';

const BLOCK_BYTES = 128 * 2 ** 20;
const CREATE_OR_OVERWRITE = 3;
/** A file closes once its DataNode has reported the last block, which takes a moment. */
const CLOSING = { tries: 200, pauseMs: 25 };

function statusOf({ type, name, length, modifiedAt, permission }: Read<typeof HdfsFileStatus>): FileStatus {
  if (type === 'SYMLINK') throw new NeedsHadoopJars('a symbolic link');
  const isDirectory = type === 'DIRECTORY';
  return { name: Buffer.from(name).toString(), isDirectory, length, modifiedAt, permission: permission.bits };
}

/** Of several NameNodes, it finds the active one. */
export function hdfs(url: URL, properties: Properties, user: string, signal: AbortSignal): WritableFileSystem {
  signal.throwIfAborted();
  const [endpoints, retry] = [nameNodesOf(url, properties), nameNodeRetry(url, properties)];
  const replication = Number(properties.get('dfs.replication')) || 3;
  const options = { name: 'NameNode', endpoints, identity: () => user, retry, firstContactMs: retry.maxWaitMs };
  const nameNode = new Channel(nameNodeProtocol, options);
  signal.addEventListener('abort', () => nameNode.close());
  const client = `yarnlet-${nanoid()}`;

  return {
    async stat(path) {
      const { status } = await nameNode.call('getFileInfo', { path });
      if (!status) throw missing(path);
      return statusOf(status);
    },

    async list(path) {
      const entries: Read<typeof HdfsFileStatus>[] = [];
      for (;;) {
        const after = entries.at(-1)?.name ?? NOTHING;
        const { listing } = await nameNode.call('getListing', { path, after, withLocations: false });
        if (!listing) throw missing(path);
        entries.push(...listing.entries);
        if (!listing.remaining) return entries.map(statusOf);
      }
    },

    async open(path) {
      const { locations } = await nameNode.call('getBlockLocations', { path, offset: 0, length: 2 ** 53 });
      if (!locations) throw missing(path);
      const { blocks, encryption, erasureCoding, isLastBlockComplete } = locations;
      if (encryption) throw new NeedsHadoopJars('an encrypted file');
      if (erasureCoding) throw new NeedsHadoopJars('an erasure-coded file');
      if (blocks.length > 0 && !isLastBlockComplete) throw new NeedsHadoopJars('a file that is still being written');
      async function* contents(): AsyncGenerator<Buffer> {
        for (const located of blocks) yield* readBlock(located, client, signal);
      }
      return Readable.from(contents(), { objectMode: false });
    },

    makeShared: (path) => nameNode.call('mkdirs', { path, permission: { bits: 0o1777 }, makesParents: true }),

    async upload(file, to) {
      const { size } = await stat(file);
      const path = to + UNFINISHED;
      const { status } = await nameNode.call('create', {
        ...{ path, client, replication, flags: CREATE_OR_OVERWRITE, makesParents: true, blockSize: BLOCK_BYTES },
        permission: { bits: 0o640 },
      });
      const writing = { path, client, fileId: status?.fileId };
      let last: Read<typeof Block> | undefined;
      for (let start = 0; start < size; start += BLOCK_BYTES) {
        const { located } = await nameNode.call('addBlock', { ...writing, previous: last });
        const packets = createReadStream(file, { start, end: start + BLOCK_BYTES - 1, highWaterMark: PACKET_BYTES });
        last = await writeBlock(located, packets, client, signal).finally(() => packets.destroy());
      }
      for (let tries = 1; !(await nameNode.call('complete', { ...writing, last })).done; tries++) {
        if (tries === CLOSING.tries) throw new Error(`the NameNode does not close ${path}`);
        await sleep(CLOSING.pauseMs, undefined, { signal });
      }
      await nameNode.call('rename2', { path, to, overwrites: true });
    },
  };
}
