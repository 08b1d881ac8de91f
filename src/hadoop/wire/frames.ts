// Hadoop RPC's framing: a preamble, then length-prefixed frames, each of a few length-prefixed messages.
import { finished, type Readable } from 'node:stream';
import protobuf from 'protobufjs/light.js';
import { messageOf } from '../../records/errors.ts';
import { exception } from './exceptions.ts';
import type { Codec } from './proto.ts';

export const IPC_VERSION = 9;
export const PROTOCOL_VERSION = 1;
export const PREAMBLE_BYTES = 7;
const MAGIC = 'hrpc';
export const LENGTH_BYTES = 4;
export const NOTHING = Buffer.alloc(0);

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

/** Pauses the stream when nobody is waiting for more, so that a peer cannot pile up work. */
export class FrameReader {
  readonly #stream: Readable;
  /** What has come and is unread lies between `#start` and `#end`. */
  #room: Buffer = NOTHING;
  #start = 0;
  #end = 0;
  #closed: ConnectionClosed | undefined;
  #wake: (() => void) | undefined;

  constructor(stream: Readable) {
    this.#stream = stream;
    // Not the stream's async iterator, which makes a short call cost an eighth more.
    stream.on('data', (chunk: Buffer) => {
      this.#keep(chunk);
      if (!this.#wake) stream.pause();
      this.#rouse();
    });
    finished(stream, { writable: false }, (cause) => {
      this.#closed = new ConnectionClosed(cause ? messageOf(cause) : 'The peer closed the connection.', { cause });
      this.#rouse();
    });
  }

  async bytes(count: number): Promise<Buffer> {
    while (this.#end - this.#start < count) await this.#more();
    return this.#take(count);
  }

  async frame(limitBytes: number): Promise<Frame> {
    while (this.#end - this.#start < LENGTH_BYTES) await this.#more();
    const length = this.#room.readUInt32BE(this.#start);
    this.#start += LENGTH_BYTES;
    if (length > limitBytes) {
      const why = `A frame of ${length} bytes is over the limit of ${limitBytes}.`;
      throw exception('RpcServerException', why, 'FATAL_INVALID_RPC_HEADER');
    }
    while (this.#end - this.#start < length) await this.#more();
    return new Frame(this.#take(length));
  }

  #keep(chunk: Buffer): void {
    const unread = this.#end - this.#start;
    const needed = unread + chunk.length;
    if (unread === 0) [this.#room, this.#start] = [chunk, 0];
    else {
      if (this.#start + needed > this.#room.length) {
        // Room grows with what has come, not with what was announced; and by doubling, so that a trickle stays linear.
        [this.#room, this.#start] = [Buffer.concat([this.#room.subarray(this.#start, this.#end)], 2 * needed), 0];
      }
      chunk.copy(this.#room, this.#start + unread);
    }
    this.#end = this.#start + needed;
  }

  #take(count: number): Buffer {
    this.#start += count;
    const taken = this.#room.subarray(this.#start - count, this.#start);
    // An idle connection should not hold on to the room that its largest frame needed.
    if (this.#start === this.#end) [this.#room, this.#start, this.#end] = [NOTHING, 0, 0];
    return taken;
  }

  /** Resolves when more has come. */
  #more(): Promise<void> {
    if (this.#closed) return Promise.reject(this.#closed);
    this.#stream.resume();
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #rouse(): void {
    this.#wake?.();
    this.#wake = undefined;
  }
}
