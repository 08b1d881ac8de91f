// SASL's GSSAPI mechanism (RFC 4752), as a client.
import { ConnectionClosed } from '../../hadoop/wire/frames.ts';
import {
  agreeProtection,
  DEFAULT_BUFFER_BYTES,
  PROTECTIONS,
  type Protection,
  type SaslClient,
  type SecurityLayer,
} from '../../hadoop/wire/sasl.ts';
import { InputError } from '../../runtime/errors.ts';
import { GssError, ticketRefused } from './failures.ts';
import type { GssContext } from './gssapi.ts';
import type { Login } from './login.ts';
import { type ExpectedServer, serverPrincipal } from './principals.ts';

/** A byte of levels, and three of the largest size. */
const TERMS_BYTES = 4;
const LARGEST_BUFFER_BYTES = 2 ** 24 - 1;

const bitOf = (protection: Protection): number => 1 << PROTECTIONS.indexOf(protection);

function layerOf(context: GssContext, isPrivate: boolean, bufferBytes: number): SecurityLayer {
  return {
    bufferBytes,
    wrap: (bytes) => context.wrap(bytes, isPrivate),
    unwrap(wrapped) {
      const plain = context.unwrap(wrapped);
      return plain && (plain.isPrivate || !isPrivate) ? plain.bytes : undefined;
    },
  };
}

interface Server extends ExpectedServer {
  /** Whether its clock is too far from ours, if that can be learnt. It is asked only to explain a refusal. */
  readonly isSkewed: () => Promise<boolean | undefined>;
}

export function kerberosClient(login: Login, server: Server, user: SaslClient['user']): SaslClient {
  let context: GssContext | undefined;
  let least: Protection;
  let agreed: { layer: SecurityLayer | undefined } | undefined;
  let isClosed = false;
  const unproven = () =>
    new InputError(`The server at ${server.host} did not prove that it is the principal of ${server.key}.`);

  function agree(established: GssContext, challenge: Uint8Array): Uint8Array {
    const terms = established.unwrap(challenge)?.bytes;
    if (terms?.length !== TERMS_BYTES) throw unproven();
    const offered = PROTECTIONS.filter((level) => terms.readUInt8() & bitOf(level));
    const protection = agreeProtection(offered, least);
    const hasLayer = protection !== 'authentication';
    const bufferBytes = terms.readUIntBE(1, 3) || DEFAULT_BUFFER_BYTES;
    agreed = { layer: hasLayer ? layerOf(established, protection === 'privacy', bufferBytes) : undefined };
    const answer = Buffer.of(bitOf(protection), 0, 0, 0);
    if (hasLayer) answer.writeUIntBE(LARGEST_BUFFER_BYTES, 1, 3);
    return established.wrap(answer, false);
  }

  return {
    ...{ method: 'KERBEROS', mechanism: 'GSSAPI', user },
    async initiate(offer, wanted) {
      least = wanted;
      const text = await serverPrincipal(offer, server);
      context = await login.initiate({ type: 'principal', text }, `Check ${server.key}, and its realm above all.`);
      if (isClosed) context.close();
      return context.firstToken;
    },
    async respond(challenge) {
      if (isClosed) throw new ConnectionClosed('The connection was given up.');
      if (!context || agreed) throw unproven();
      try {
        return context.isEstablished ? agree(context, challenge) : context.accept(challenge);
      } catch (failure) {
        throw failure instanceof GssError ? unproven() : failure;
      }
    },
    complete() {
      if (!agreed) throw unproven();
      return agreed.layer;
    },
    async explain(refusal) {
      if (/GSS initiate failed/.test(refusal.message))
        return ticketRefused(`The server at ${server.host}`, refusal.message, await server.isSkewed());
      if (context) return refusal;
      return new InputError(
        `The configuration asks for Kerberos, and the server at ${server.host} does not offer it. Check its address and hadoop.security.authentication.`,
      );
    },
    close() {
      isClosed = true;
      context?.close();
    },
  };
}
