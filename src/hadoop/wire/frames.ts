// Hadoop RPC's framing: a preamble, then length-prefixed frames, each of a few length-prefixed messages.
import type { Readable } from 'node:stream';
import protobuf from 'protobufjs/light.js';
import { messageOf } from '../../records/errors.ts';
import { exception } from './exceptions.ts';
import type { Codec } from './proto.ts';

export const IPC_VERSION = 9;
export const PROTOCOL_VERSION = 1;
export const PREAMBLE_BYTES = 7;
const MAGIC = 'hrpc';
const LENGTH_BYTES = 4;

/** The ids of the frames that are not calls. */
export const CallId = { NONE: -1, CONTEXT: -3, PING: -4, SASL: -33 } as const;

const NO_AUTHENTICATION = 0;
const SASL = CallId.SASL & 0xff;

export const preamble = (sasl: boolean): Buffer =>
  Buffer.from([...Buffer.from(MAGIC), IPC_VERSION, 0, sasl ? SASL : NO_AUTHENTICATION]);

export function readPreamble(bytes: Buffer): { sasl: boolean } {
  const refuse = (why: string) => exception('VersionMismatch', why, 'FATAL_VERSION_MISMATCH');
  const [version, , authentication] = bytes.subarray(MAGIC.length);
  if (bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) throw refuse('This port speaks only Hadoop RPC.');
  if (version !== IPC_VERSION) throw refuse(`The server speaks IPC version ${IPC_VERSION}, and the client ${version}.`);
  return { sasl: authentication === SASL };
}

export function frame(...messages: Uint8Array[]): Buffer {
  const writer = protobuf.Writer.create().fixed32(0);
  for (const message of messages) writer.bytes(message);
  const bytes = writer.finish();
  const framed = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  framed.writeUInt32BE(framed.length - LENGTH_BYTES);
  return framed;
}

/** A frame that has arrived. Each message in it says what the next one is, so they are read in turn. */
export class Frame {
  readonly #reader: protobuf.Reader;

  constructor(body: Uint8Array) {
    this.#reader = protobuf.Reader.create(body);
  }

  next<Value>(codec: Codec<never, Value>): Value {
    try {
      return codec.decode(this.#reader.bytes());
    } catch (failure) {
      const why = `A message could not be decoded: ${messageOf(failure)}`;
      throw exception('RpcServerException', why, 'FATAL_DESERIALIZING_REQUEST');
    }
  }
}

export class ConnectionClosed extends Error {
  override readonly name = 'ConnectionClosed';
}

/** Pulls from a stream only when asked to, so that a peer cannot pile up work. */
export class FrameReader {
  readonly #chunks: AsyncIterator<Buffer>;
  #rest: Buffer = Buffer.alloc(0);

  constructor(stream: Readable) {
    this.#chunks = stream[Symbol.asyncIterator]();
  }

  async bytes(count: number): Promise<Buffer> {
    // Room grows with what has come, not with what was announced; and by doubling, so that a trickle stays linear.
    let room = this.#rest;
    let filled = room.length;
    while (filled < count) {
      const chunk = await this.#nextChunk();
      const needed = filled + chunk.length;
      if (filled === 0) room = chunk;
      else {
        if (needed > room.length) room = Buffer.concat([room], Math.max(needed, Math.min(count, 2 * needed)));
        chunk.copy(room, filled);
      }
      filled = needed;
    }
    this.#rest = room.subarray(count, filled);
    return room.subarray(0, count);
  }

  async frame(limitBytes: number): Promise<Frame> {
    const length = (await this.bytes(LENGTH_BYTES)).readUInt32BE();
    if (length > limitBytes) {
      const why = `A frame of ${length} bytes is over the limit of ${limitBytes}.`;
      throw exception('RpcServerException', why, 'FATAL_INVALID_RPC_HEADER');
    }
    return new Frame(await this.bytes(length));
  }

  async #nextChunk(): Promise<Buffer> {
    const { done, value } = await this.#chunks.next().catch((cause: unknown) => {
      throw new ConnectionClosed(messageOf(cause), { cause });
    });
    if (done) throw new ConnectionClosed('The peer closed the connection.');
    return value;
  }
}
