import type { Socket } from 'node:net';
import { Challenge, TOKEN_AUTH } from '../../hadoop/wire/digest-md5.ts';
import { exception, HadoopException } from '../../hadoop/wire/exceptions.ts';
import {
  CallId,
  ConnectionClosed,
  type Frame,
  FrameReader,
  frame,
  IPC_VERSION,
  NOTHING,
  PREAMBLE_BYTES,
  PROTOCOL_VERSION,
  readPreamble,
} from '../../hadoop/wire/frames.ts';
import type { Protocol, Read, Written } from '../../hadoop/wire/proto.ts';
import {
  ConnectionContext,
  MethodHeader,
  RpcRequestHeader,
  RpcResponseHeader,
  RpcSasl,
} from '../../hadoop/wire/schema/ipc.ts';
import { InputError, messageOf } from '../../runtime/errors.ts';
import { MessageLost } from '../../runtime/replies.ts';
import { isOwnUser } from '../socket-owner.ts';
import type { Claim } from '../users.ts';

export const RPC_LIMITS = {
  /** For a frame before the caller is known. */
  handshakeBytes: 8 * 2 ** 10,
  frameBytes: 8 * 2 ** 20,
  /** From connecting to having proved a token. */
  handshakeMs: 60_000,
  /** With nothing read or written. */
  idleMs: 300_000,
  /** For each port. */
  connections: 2048,
};

/** Which tokens open a port, and who each one stands for. */
export interface SecretManager<Caller> {
  /** What a caller without a token is told. */
  readonly advice: string;
  passwordOf(identifier: Uint8Array): Uint8Array;
  callerOf(identifier: Uint8Array): Caller;
}

type Handler<Request, Response, Caller> = (request: Request, caller: Caller) => Response | Promise<Response>;

export type MethodHandlers<Of extends Protocol, Caller> = {
  readonly [Name in keyof Of['methods']]?: Handler<
    Read<Of['methods'][Name]['request']>,
    Written<Of['methods'][Name]['response']>,
    Caller
  >;
};

export interface ServedProtocol<Of extends Protocol, Caller> {
  readonly protocol: Of;
  readonly handlers: MethodHandlers<Of, Caller>;
  /** What it throws fails the call, and what it gives holds the call back. */
  readonly beforeCall?: () => Promise<void> | undefined;
}

export interface Service<Of extends Protocol, Caller> extends ServedProtocol<Of, Caller> {
  /** More protocols on the same port. */
  readonly others?: readonly { readonly protocol: Protocol; readonly handlers: object }[];
  readonly secretManager: SecretManager<Caller>;
  /** With this, the cluster's own operating-system user needs no token, and is who it says. */
  readonly admit?: (claim: Claim) => Promise<Caller>;
  /** Told of each caller that has been admitted. What it gives is called when that connection ends. */
  readonly onConnection?: (caller: Caller) => () => void;
}

/** Undefined if the kernel took the bytes at once. */
type Sending = Promise<unknown> | undefined;

const SIMPLE_AUTH = { method: 'SIMPLE', mechanism: '' };

const outOfOrder = (why: string) => exception('RpcServerException', why, 'FATAL_INVALID_RPC_HEADER');

/** What the caller is told of a failure. Anything that we did not mean to throw is named as our fault. */
export function asException(failure: unknown): HadoopException {
  if (failure instanceof HadoopException) return failure;
  if (failure instanceof InputError) return exception('YarnException', failure.message);
  return exception('RpcServerException', `yarnlet failed: ${messageOf(failure)}`, 'ERROR_RPC_SERVER');
}

/** The server's side of one connection: the handshake, then one call at a time. */
export class Connection<Of extends Protocol, Caller> {
  readonly #socket: Socket;
  readonly #frames: FrameReader;
  readonly #service: Service<Of, Caller>;
  readonly #limits: typeof RPC_LIMITS;
  /** Of the frame being answered. */
  #callId: number = CallId.NONE;

  constructor(socket: Socket, service: Service<Of, Caller>, limits: typeof RPC_LIMITS) {
    this.#socket = socket;
    this.#frames = new FrameReader(socket);
    this.#service = service;
    this.#limits = limits;
  }

  /** Resolves when the connection is of no more use, however that came about. */
  async serve(onAdmitted: () => void): Promise<void> {
    let onEnd: (() => void) | undefined;
    try {
      const caller = await this.#handshake();
      onEnd = this.#service.onConnection?.(caller);
      onAdmitted();
      for (;;) await this.#serveCall(caller);
    } catch (failure) {
      onEnd?.();
      if (failure instanceof ConnectionClosed) return;
      await this.#refuse(asException(failure));
      // Closing with bytes unread resets the connection, which could discard the refusal before the peer has read it.
      this.#socket.end();
      await this.#frames.bytes(this.#limits.handshakeBytes).catch(() => {});
    }
  }

  async #handshake(): Promise<Caller> {
    const { secretManager, admit } = this.#service;
    const { sasl } = readPreamble(await this.#frames.bytes(PREAMBLE_BYTES));
    const takesClaim = admit !== undefined && (await isOwnUser(this.#socket));
    const identifier = sasl ? await this.#negotiate(takesClaim) : undefined;
    const context = async () => (await this.#expect(CallId.CONTEXT, 'the connection context')).next(ConnectionContext);
    if (identifier) return context().then(() => secretManager.callerOf(identifier));
    if (!takesClaim) {
      const unless = admit ? ", unless the system shows that the caller is the cluster's own user" : '';
      throw this.#unauthorized('AccessControlException', `This port needs a token${unless}.`);
    }
    const { user } = await context();
    return admit({ user: user?.effectiveUser, realUser: user?.realUser });
  }

  /** Gives the identifier of the token that the caller has proved, or nothing if it has chosen to claim a name. */
  async #negotiate(takesClaim: boolean): Promise<Uint8Array | undefined> {
    await this.#saslStep('NEGOTIATE');
    const challenge = new Challenge();
    // Hadoop's client takes the first that it can use. So its name counts even if it has inherited a token.
    const offered = [...(takesClaim ? [SIMPLE_AUTH] : []), { ...TOKEN_AUTH, challenge: challenge.bytes }];
    await this.#reply(RpcSasl.encode({ state: 'NEGOTIATE', auths: offered }));
    const { token: response, auths } = await this.#saslStep('INITIATE');
    if (auths[0]?.method === SIMPLE_AUTH.method) return undefined;
    const proven = response && challenge.verify(response, this.#service.secretManager.passwordOf);
    if (!proven) throw this.#unauthorized('InvalidToken', 'This token was not issued for this port.');
    await this.#reply(RpcSasl.encode({ state: 'SUCCESS', token: proven.proof }));
    return proven.identifier;
  }

  #unauthorized(name: 'AccessControlException' | 'InvalidToken', why: string): HadoopException {
    return exception(name, `${why} ${this.#service.secretManager.advice}`, 'FATAL_UNAUTHORIZED');
  }

  async #saslStep(state: 'NEGOTIATE' | 'INITIATE'): Promise<Read<typeof RpcSasl>> {
    const step = (await this.#expect(CallId.SASL, `SASL ${state}`)).next(RpcSasl);
    if (step.state !== state) throw outOfOrder(`Expected SASL ${state}, and got ${step.state}.`);
    return step;
  }

  async #expect(callId: number, what: string): Promise<Frame> {
    const received = await this.#receive(this.#limits.handshakeBytes);
    if (this.#callId !== callId) throw outOfOrder(`Expected ${what}, and got call ${this.#callId}.`);
    return received;
  }

  async #receive(limitBytes: number): Promise<Frame> {
    this.#callId = CallId.NONE;
    const received = await this.#frames.frame(limitBytes);
    const { callId, kind, operation } = received.next(RpcRequestHeader);
    this.#callId = callId;
    if (kind !== 'PROTOCOL_BUFFER' || operation !== 'FINAL_PACKET') {
      throw outOfOrder('Only whole protobuf calls are served.');
    }
    return received;
  }

  async #serveCall(caller: Caller): Promise<void> {
    const call = await this.#receive(this.#limits.frameBytes);
    if (this.#callId === CallId.PING) return;
    if (this.#callId < 0) throw outOfOrder(`Expected a call, and got frame ${this.#callId}.`);
    try {
      await this.#reply(await this.#dispatch(call, caller));
    } catch (failure) {
      if (failure instanceof ConnectionClosed) throw failure;
      // A broken connection is how a real network's loss shows, and what makes Hadoop's client call again.
      if (failure instanceof MessageLost) throw new ConnectionClosed(failure.message);
      const refusal = asException(failure);
      if (refusal.fatal) throw refusal;
      await this.#refuse(refusal);
    }
  }

  async #dispatch(call: Frame, caller: Caller): Promise<Uint8Array> {
    const { method, protocol: called, protocolVersion } = call.next(MethodHeader);
    const other = this.#service.others?.find(({ protocol }) => protocol.name === called);
    const { protocol, handlers, beforeCall } = (other ?? this.#service) as ServedProtocol<Protocol, Caller>;
    if (called !== protocol.name) {
      const why = `This port serves ${protocol.name}, not ${called}.`;
      throw exception('RpcNoSuchProtocolException', why, 'ERROR_NO_SUCH_PROTOCOL');
    }
    if (protocolVersion !== PROTOCOL_VERSION) {
      const why = `The server has version ${PROTOCOL_VERSION} of ${called}, and the client ${protocolVersion}.`;
      throw exception('VersionMismatch', why, 'ERROR_RPC_VERSION_MISMATCH');
    }
    const codecs = Object.hasOwn(handlers, method) ? protocol.methods[method] : undefined;
    if (!codecs) {
      throw exception('RpcNoSuchMethodException', `yarnlet does not support ${method}.`, 'ERROR_NO_SUCH_METHOD');
    }
    const delay = beforeCall?.();
    if (delay) await delay;
    const handle = handlers[method] as Handler<unknown, never, Caller>;
    return codecs.response.encode(await handle(call.next(codecs.request), caller));
  }

  #reply(response: Uint8Array): Sending {
    return this.#write({ status: 'SUCCESS' }, response);
  }

  #refuse({ fatal, className, message, code }: HadoopException): Sending {
    const status = fatal ? 'FATAL' : 'ERROR';
    return this.#write({ status, exceptionClass: className, errorMessage: message, errorCode: code });
  }

  /** Waits for the kernel to take the bytes, so that a caller who does not read holds up nobody but itself. */
  #write(outcome: Omit<Written<typeof RpcResponseHeader>, 'callId'>, ...body: Uint8Array[]): Sending {
    const header = RpcResponseHeader.encode({ callId: this.#callId >>> 0, serverVersion: IPC_VERSION, ...outcome });
    this.#socket.write(frame(header, ...body));
    return this.#socket.writableLength > 0 ? new Promise((written) => this.#socket.write(NOTHING, written)) : undefined;
  }
}
