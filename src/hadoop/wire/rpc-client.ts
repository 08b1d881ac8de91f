import { randomBytes } from 'node:crypto';
import { connect, type Socket } from 'node:net';
import type { Token } from './credentials.ts';
import { answerChallenge, sameBytes, TOKEN_AUTH } from './digest-md5.ts';
import { exception, HadoopException } from './exceptions.ts';
import { CallId, type Frame, FrameReader, frame, PROTOCOL_VERSION, preamble } from './frames.ts';
import type { Protocol, Read, Written } from './proto.ts';
import { ConnectionContext, MethodHeader, RpcRequestHeader, RpcResponseHeader, RpcSasl } from './schema/ipc.ts';

/** Hadoop's own limit on a response. */
const RESPONSE_LIMIT_BYTES = 128 * 2 ** 20;

/** A Java server's message goes on with its stack trace. */
const withoutTrace = (message: string): string => message.replace(/\n\tat .*/s, '');

export interface RpcTarget {
  readonly host: string;
  readonly port: number;
  /** A token, or the user name to claim where the server takes a caller's word. */
  readonly identity: Token | string;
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
  #callId = 0;
  #turn: Promise<unknown> = Promise.resolve();

  static async connect<Of extends Protocol>(protocol: Of, target: RpcTarget): Promise<RpcClient<Of>> {
    const client = new RpcClient(
      protocol,
      connect({ host: target.host, port: target.port, signal: target.signal, noDelay: true }),
    );
    try {
      await client.#introduce(target);
      return client;
    } catch (failure) {
      client.close();
      throw failure;
    }
  }

  private constructor(protocol: Of, socket: Socket) {
    this.#protocol = protocol;
    // The next read reports the error, to whoever is waiting for a response.
    this.#socket = socket.on('error', () => {});
    this.#frames = new FrameReader(socket);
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
  }

  async #introduce({ identity, realUser }: RpcTarget): Promise<void> {
    const named = typeof identity === 'string';
    this.#socket.write(preamble(!named));
    if (!named) await this.#prove(identity);
    const user = named ? { effectiveUser: identity, realUser } : {};
    this.#send(CallId.CONTEXT, ConnectionContext.encode({ user, protocol: this.#protocol.name }));
  }

  async #prove(token: Token): Promise<void> {
    this.#send(CallId.SASL, RpcSasl.encode({ state: 'NEGOTIATE' }));
    const { auths } = (await this.#receive()).next(RpcSasl);
    const challenge = auths.find(({ method }) => method === TOKEN_AUTH.method)?.challenge;
    if (!challenge) throw exception('AccessControlException', 'The server does not take tokens.');
    const { response, expected } = answerChallenge(challenge, token);
    this.#send(CallId.SASL, RpcSasl.encode({ state: 'INITIATE', token: response, auths: [TOKEN_AUTH] }));
    const proof = (await this.#receive()).next(RpcSasl).token;
    if (!proof || !sameBytes(proof, expected)) throw exception('SaslException', 'The server does not know the token.');
  }

  #send(callId: number, ...messages: Uint8Array[]): void {
    const header = { kind: 'PROTOCOL_BUFFER', operation: 'FINAL_PACKET', callId, clientId: this.#clientId } as const;
    this.#socket.write(frame(RpcRequestHeader.encode(header), ...messages));
  }

  async #receive(): Promise<Frame> {
    const received = await this.#frames.frame(RESPONSE_LIMIT_BYTES);
    const { status, exceptionClass = '', errorMessage = '', errorCode } = received.next(RpcResponseHeader);
    if (status !== 'SUCCESS') throw new HadoopException(exceptionClass, withoutTrace(errorMessage), errorCode);
    return received;
  }
}
