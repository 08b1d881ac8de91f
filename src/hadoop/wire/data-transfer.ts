// How a block travels to or from a DataNode: a request, an answer, and then packets that carry a checksum for each chunk.
import { connect } from 'node:net';
import protobuf from 'protobufjs/light.js';
import { messageOf } from '../../records/errors.ts';
import type { Endpoint } from '../../records/node.ts';
import { FrameReader, NOTHING } from './frames.ts';
import type { Codec, Read } from './proto.ts';
import { BlockResponse, type LocatedBlock, PacketHeader, PacketReceipt, ReadBlock, WriteBlock } from './schema/hdfs.ts';

const VERSION = 28;
const Operation = { WRITE: 80, READ: 81 } as const;
const SILENCE_MS = 20_000;
/** Hadoop's own limit. */
const MOST_PACKET_BYTES = 16 * 2 ** 20;
const CHUNK_BYTES = 512;
const CHECKSUM_BYTES = 4;
/** A whole number of chunks. */
export const PACKET_BYTES = 2 ** 20;

type Located = Read<typeof LocatedBlock>;

const crcTable = (polynomial: number): Int32Array =>
  Int32Array.from({ length: 256 }, (_, byte) => {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? polynomial : 0);
    return crc;
  });

const CRC_TABLES = { CRC32: crcTable(0xedb88320), CRC32C: crcTable(0x82f63b78) };

function checksums(data: Uint8Array, table: Int32Array, chunkBytes: number): Buffer {
  const sums = Buffer.alloc(Math.ceil(data.length / chunkBytes) * CHECKSUM_BYTES);
  for (let at = 0, written = 0; at < data.length; written += CHECKSUM_BYTES) {
    let crc = -1;
    for (const end = Math.min(at + chunkBytes, data.length); at < end; at++) {
      crc = (crc >>> 8) ^ (table[(crc ^ (data[at] as number)) & 0xff] as number);
    }
    sums.writeInt32BE(~crc, written);
  }
  return sums;
}

/** Sends the request. Whoever calls it ends the socket. */
function begin({ host, port }: Endpoint, operation: number, request: Uint8Array, signal: AbortSignal) {
  // The next read reports the error.
  const socket = connect({ host, port, signal, noDelay: true }).on('error', () => {});
  socket.setTimeout(SILENCE_MS, () => socket.destroy(new Error('it does not answer')));
  socket.write(Buffer.concat([Buffer.of(0, VERSION, operation), protobuf.Writer.create().bytes(request).finish()]));
  const reader = new FrameReader(socket);

  function bytes(count: number): Promise<Buffer> {
    if (!(count >= 0 && count <= MOST_PACKET_BYTES)) throw new Error(`it announces ${count} bytes`);
    return reader.bytes(count);
  }

  async function next<Value>(codec: Codec<never, Value>): Promise<Value> {
    let length = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = (await bytes(1)).readUInt8();
      length += (byte & 0x7f) * scale;
    }
    return codec.decode(await bytes(length));
  }

  async function accepted(): Promise<Read<typeof BlockResponse>> {
    const response = await next(BlockResponse);
    if (response.status !== 0) throw new Error(response.message || `it answers with status ${response.status}`);
    return response;
  }

  return { socket, bytes, next, accepted };
}

async function* readReplica(node: Endpoint, located: Located, from: number, client: string, signal: AbortSignal) {
  const { block, token } = located;
  const end = block.length ?? 0;
  const request = ReadBlock.encode({ header: { base: { block, token }, client }, offset: from, length: end - from });
  const { socket, bytes, accepted } = begin(node, Operation.READ, request, signal);
  try {
    const { type = 'NONE', chunkBytes = 0 } = (await accepted()).read?.checksum ?? {};
    for (let at = from; at < end; ) {
      const lengths = await bytes(6);
      const { offset, length } = PacketHeader.decode(await bytes(lengths.readUInt16BE(4)));
      // The first length counts itself.
      const sums = await bytes(lengths.readInt32BE() - 4 - length);
      const data = await bytes(length);
      if (offset > at || offset + length <= at) throw new Error('its replica is cut short');
      if (type !== 'NONE' && !(chunkBytes > 0 && sums.equals(checksums(data, CRC_TABLES[type], chunkBytes)))) {
        throw new Error('its replica fails its checksum');
      }
      const wanted = data.subarray(at - offset, end - offset);
      at += wanted.length;
      yield wanted;
    }
  } finally {
    socket.destroy();
  }
}

/** A block's bytes. Where one replica fails, the next carries on. */
export async function* readBlock(located: Located, client: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  const failures: string[] = [];
  let received = 0;
  for (const { id: node } of located.nodes) {
    try {
      for await (const data of readReplica(node, located, received, client, signal)) {
        received += data.length;
        yield data;
      }
      return;
    } catch (failure) {
      signal.throwIfAborted();
      failures.push(`${node.host}:${node.port}: ${messageOf(failure)}`);
    }
  }
  throw new Error(`no DataNode could give its block ${located.block.id} (${failures.join('; ') || 'none has it'})`);
}

/** Writes one replica, from which the NameNode has the others made. Each packet but the last is of `PACKET_BYTES`. */
export async function writeBlock(
  { block, token, nodes: [node] }: Located,
  packets: AsyncIterable<Buffer>,
  client: string,
  signal: AbortSignal,
): Promise<Located['block']> {
  if (!node) throw new Error('the NameNode offers no DataNode');
  const request = WriteBlock.encode({
    header: { base: { block, token }, client },
    ...{ stage: 'CREATE', pipelineSize: 1, leastReceived: 0, mostReceived: 0, latestGeneration: 0 },
    checksum: { type: 'CRC32C', chunkBytes: CHUNK_BYTES },
  });
  const { socket, next, accepted } = begin(node.id, Operation.WRITE, request, signal);
  let [offset, number] = [0, 0];

  async function send(data: Buffer): Promise<void> {
    const header = PacketHeader.encode({ offset, number: number++, isLast: data.length === 0, length: data.length });
    const sums = checksums(data, CRC_TABLES.CRC32C, CHUNK_BYTES);
    const lengths = Buffer.alloc(6);
    lengths.writeInt32BE(4 + sums.length + data.length);
    lengths.writeUInt16BE(header.length, 4);
    socket.write(Buffer.concat([lengths, header, sums, data]));
    const [status] = (await next(PacketReceipt)).statuses;
    if (status !== 0) throw new Error(`the DataNode answers a packet with status ${status}`);
    offset += data.length;
  }

  try {
    await accepted();
    for await (const data of packets) await send(data);
    await send(NOTHING);
    return { ...block, length: offset };
  } finally {
    socket.destroy();
  }
}
