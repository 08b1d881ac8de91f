// What Hadoop RPC needs of a SASL mechanism, and the levels of protection that one may agree on.
import { InputError } from '../../records/errors.ts';
import type { Read } from './proto.ts';
import type { SaslAuth } from './schema/ipc.ts';

/** The values of `hadoop.rpc.protection`, weakest first. */
export const PROTECTIONS = ['authentication', 'integrity', 'privacy'] as const;
export type Protection = (typeof PROTECTIONS)[number];

export type SaslOffer = Read<typeof SaslAuth>;

/** The largest wrapped message that a peer takes, unless it says otherwise. */
export const DEFAULT_BUFFER_BYTES = 65_536;

/** Signs or encrypts all that follows the exchange. */
export interface SecurityLayer {
  /** The largest wrapped message that the server takes. */
  readonly bufferBytes: number;
  wrap(bytes: Uint8Array): Uint8Array;
  /** Undefined for a message that is forged, damaged, out of order or less protected than was agreed. */
  unwrap(bytes: Uint8Array): Uint8Array | undefined;
}

/** The client's side of one exchange. */
export interface SaslClient {
  readonly method: 'TOKEN' | 'KERBEROS';
  readonly mechanism: string;
  /** The user to act for, where that is not the one who authenticates. */
  readonly user?: { readonly effectiveUser: string; readonly realUser: string };
  initiate(offer: SaslOffer, least: Protection): Promise<Uint8Array>;
  respond(challenge: Uint8Array): Promise<Uint8Array>;
  /** Takes the server's word of success, and throws unless the server has by now proved who it is. */
  complete(proof: Uint8Array | undefined): SecurityLayer | undefined;
  /** Says in the user's terms why the server may have refused. */
  explain?(refusal: Error): Promise<Error>;
  close?(): void;
}

/** The strongest level on offer, which must be no weaker than `least`. */
export function agreeProtection(offered: readonly Protection[], least: Protection): Protection {
  const agreed = PROTECTIONS.slice(PROTECTIONS.indexOf(least)).findLast((level) => offered.includes(level));
  if (agreed) return agreed;
  throw new InputError(
    `hadoop.rpc.protection asks for ${least}, and the server offers only ${offered.join(' or ') || 'what yarnlet lacks'}. ` +
      "Use the cluster's own configuration, or ask its operator which is right.",
  );
}
