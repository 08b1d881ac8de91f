// SASL DIGEST-MD5 (RFC 2831), by which a peer proves that it holds a token's password without sending it.
import { createHash, timingSafeEqual } from 'node:crypto';
import { nanoid } from 'nanoid';
import type { Token } from './credentials.ts';

const REALM = 'default';
const DIGEST_URI = `/${REALM}`;
const FIRST_USE = '00000001';

/** How Hadoop names this mechanism when it negotiates. */
export const TOKEN_AUTH = { method: 'TOKEN', mechanism: 'DIGEST-MD5', protocol: '', serverId: REALM } as const;

const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');
const md5 = (text: string) => createHash('md5').update(text);

export const sameBytes = (a: Uint8Array, b: Uint8Array): boolean => a.length === b.length && timingSafeEqual(a, b);

/** Reads `name=value,name="value"`. What is malformed comes out missing or wrong, and so fails the proof. */
function directives(bytes: Uint8Array): Map<string, string> {
  const pairs = Buffer.from(bytes)
    .toString()
    .matchAll(/\s*([\w-]+)=(?:"([^"]*)"|([^,"]*))(?:,|$)/gy);
  return new Map([...pairs].map(([, name = '', quoted, bare]) => [name, quoted ?? bare ?? '']));
}

function proofs(username: string, password: Uint8Array, nonce: string, clientNonce: string) {
  const secret = md5(`${username}:${REALM}:${base64(password)}`).digest();
  const session = createHash('md5').update(secret).update(`:${nonce}:${clientNonce}`).digest('hex');
  const proof = (action: string): string => {
    const request = md5(`${action}:${DIGEST_URI}`).digest('hex');
    return md5([session, nonce, FIRST_USE, clientNonce, 'auth', request].join(':')).digest('hex');
  };
  return { ofClient: proof('AUTHENTICATE'), ofServer: Buffer.from(`rspauth=${proof('')}`) };
}

/** The server's side of one exchange. */
export class Challenge {
  readonly #nonce = nanoid(32);
  readonly bytes = Buffer.from(`realm="${REALM}",nonce="${this.#nonce}",qop="auth",charset=utf-8,algorithm=md5-sess`);

  /** Gives the identifier of the token that the client holds, and the server's own proof; or undefined. */
  verify(
    response: Uint8Array,
    passwordOf: (identifier: Uint8Array) => Uint8Array,
  ): { identifier: Uint8Array; proof: Uint8Array } | undefined {
    const said = directives(response);
    const username = said.get('username') ?? '';
    const identifier = Buffer.from(username, 'base64');
    const { ofClient, ofServer } = proofs(username, passwordOf(identifier), this.#nonce, said.get('cnonce') ?? '');
    const proven = sameBytes(Buffer.from(said.get('response') ?? ''), Buffer.from(ofClient));
    return proven ? { identifier, proof: ofServer } : undefined;
  }
}

/** The client's side: its response, and the proof that a server which knows the token will send back. */
export function answerChallenge(challenge: Uint8Array, token: Token): { response: Uint8Array; expected: Uint8Array } {
  const nonce = directives(challenge).get('nonce') ?? '';
  const clientNonce = nanoid(32);
  const username = base64(token.identifier);
  const { ofClient, ofServer } = proofs(username, token.password, nonce, clientNonce);
  const response = [
    `charset=utf-8,username="${username}",realm="${REALM}",nonce="${nonce}",nc=${FIRST_USE}`,
    `cnonce="${clientNonce}",digest-uri="${DIGEST_URI}",response=${ofClient},qop=auth`,
  ];
  return { response: Buffer.from(response.join(',')), expected: ofServer };
}
