import { randomBytes } from 'node:crypto';
import { connect, type Socket } from 'node:net';
import type { Token } from './credentials.ts';
import { digestClient } from './digest-md5.ts';
import { exception, HadoopException } from './exceptions.ts';
import {
  CallId,
  ConnectionClosed,
  Frame,
  FrameReader,
  frame,
  LENGTH_BYTES,
  NOTHING,
  PROTOCOL_VERSION,
  preamble,
} from './frames.ts';
import type { Protocol, Read, Written } from './proto.ts';
import type { Protection, SaslClient, SecurityLayer } from './sasl.ts';
import { ConnectionContext, MethodHeader, RpcRequestHeader, RpcResponseHeader, RpcSasl } from './schema/ipc.ts';

/** Hadoop's own limit on a response. */
const RESPONSE_LIMIT_BYTES = 128 * 2 ** 20;
/** More than either mechanism adds to a message. */
const WRAPPING_BYTES = 128;

const NOT_OFFERED = {
  TOKEN: 'The server does not take tokens by DIGEST-MD5.',
  KERBEROS: 'The server does not offer Kerberos.',
};

/** A Java server's message goes on with its stack trace. */
const withoutTrace = (message: string): string => message.replace(/\n\tat .*/s, '');

export interface RpcTarget {
  readonly host: string;
  readonly port: number;
  /** A token; another mechanism; or the user name to claim where the server takes a caller's word. */
  readonly identity: Token | SaslClient | string;
  /** The least to settle for. A claimed name has no key, and so cannot be protected. */
  readonly protection?: Protection;
  /** With a claimed name: the user who acts for that one. */
  readonly realUser?: string;
  /** Closes the connection, and so fails whatever waits on it. */
  readonly signal?: AbortSignal;
}

/** One connection to a Hadoop RPC server. Calls go one at a time, in the order in which they were made. */
export class RpcClient<Of extends Protocol> {
  readonly #protocol: Of;
  readonly #socket: Socket;
  readonly #frames: FrameReader;
  readonly #clientId = randomBytes(16);
  readonly #sasl: SaslClient | undefined;
  #layer: SecurityLayer | undefined;
  #callId = 0;
  #turn: Promise<unknown> = Promise.resolve();

  static async connect<Of extends Protocol>(protocol: Of, target: RpcTarget): Promise<RpcClient<Of>> {
    const client = new RpcClient(protocol, target);
    try {
      await client.#introduce(target);
      return client;
    } catch (failure) {
      client.close();
      throw failure;
    }
  }

  private constructor(protocol: Of, { host, port, signal, identity }: RpcTarget) {
    const socket = connect({ host, port, signal, noDelay: true });
    this.#protocol = protocol;
    // The next read reports the error, to whoever is waiting for a response.
    this.#socket = socket.on('error', () => {});
    this.#frames = new FrameReader(socket);
    if (typeof identity === 'string') return;
    this.#sasl = 'method' in identity ? identity : digestClient(identity);
    if (this.#sasl.close) signal?.addEventListener('abort', () => this.close(), { once: true });
  }

  call<Name extends keyof Of['methods'] & string>(
    method: Name,
    request: Written<Of['methods'][Name]['request']>,
  ): Promise<Read<Of['methods'][Name]['response']>> {
    const codecs = this.#protocol.methods[method] as Of['methods'][Name];
    const header = MethodHeader.encode({ method, protocol: this.#protocol.name, protocolVersion: PROTOCOL_VERSION });
    const response = this.#turn.then(async () => {
      this.#send(this.#callId++, header, codecs.request.encode(request as never));
      return (await this.#receive()).next(codecs.response);
    });
    this.#turn = response.catch(() => {});
    return response;
  }

  close(): void {
    this.#socket.destroy();
    this.#sasl?.close?.();
  }

  async #introduce({ identity, realUser, protection = 'authentication' }: RpcTarget): Promise<void> {
    const sasl = this.#sasl;
    this.#socket.write(preamble(sasl !== undefined));
    if (sasl) this.#layer = await this.#prove(sasl, protection);
    const user = typeof identity === 'string' ? { effectiveUser: identity, realUser } : (sasl?.user ?? {});
    this.#send(CallId.CONTEXT, ConnectionContext.encode({ user, protocol: this.#protocol.name }));
  }

  async #prove(sasl: SaslClient, least: Protection): Promise<SecurityLayer | undefined> {
    const say = async (message: Written<typeof RpcSasl>): Promise<Read<typeof RpcSasl>> => {
      this.#send(CallId.SASL, RpcSasl.encode(message));
      return (await this.#receive()).next(RpcSasl);
    };
    const { auths } = await say({ state: 'NEGOTIATE' });
    const offer = auths.find(({ method, mechanism }) => method === sasl.method && mechanism === sasl.mechanism);
    try {
      if (!offer) throw exception('AccessControlException', NOT_OFFERED[sasl.method]);
      const first = await sasl.initiate(offer, least);
      let answer = await say({ state: 'INITIATE', token: first, auths: [{ ...offer, challenge: undefined }] });
      while (answer.state !== 'SUCCESS') {
        answer = await say({ state: 'RESPONSE', token: await sasl.respond(answer.token ?? NOTHING) });
      }
      return sasl.complete(answer.token);
    } catch (failure) {
      throw (failure instanceof HadoopException && (await sasl.explain?.(failure))) || failure;
    }
  }

  #frame(callId: number, ...messages: Uint8Array[]): Buffer {
    const header = { kind: 'PROTOCOL_BUFFER', operation: 'FINAL_PACKET', callId, clientId: this.#clientId } as const;
    return frame(RpcRequestHeader.encode(header), ...messages);
  }

  #send(callId: number, ...messages: Uint8Array[]): void {
    const [bytes, layer] = [this.#frame(callId, ...messages), this.#layer];
    if (this.#socket.destroyed) return;
    if (!layer) return void this.#socket.write(bytes);
    const most = Math.max(layer.bufferBytes - WRAPPING_BYTES, 1);
    for (let at = 0; at < bytes.length; at += most) {
      const token = layer.wrap(bytes.subarray(at, at + most));
      this.#socket.write(this.#frame(CallId.SASL, RpcSasl.encode({ state: 'WRAP', token })));
    }
  }

  async #receive(): Promise<Frame> {
    const outer = await this.#frames.frame(RESPONSE_LIMIT_BYTES);
    const received = this.#layer ? this.#unwrap(outer, this.#layer) : outer;
    const { status, exceptionClass = '', errorMessage = '', errorCode } = received.next(RpcResponseHeader);
    if (status !== 'SUCCESS') throw new HadoopException(exceptionClass, withoutTrace(errorMessage), errorCode);
    return received;
  }

  /** A server wraps each response whole. Nothing that is not wrapped is believed, not even an error. */
  #unwrap(outer: Frame, layer: SecurityLayer): Frame {
    const { callId, status } = outer.next(RpcResponseHeader);
    const wrapped = callId === CallId.SASL >>> 0 && status === 'SUCCESS' ? outer.next(RpcSasl).token : undefined;
    const inner = wrapped && layer.unwrap(wrapped);
    if (inner) return new Frame(inner.subarray(LENGTH_BYTES));
    this.close();
    throw new ConnectionClosed('An answer came that was not protected as agreed.');
  }
}
