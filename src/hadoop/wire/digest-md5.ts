// SASL DIGEST-MD5 (RFC 2831), by which a peer proves that it holds a token's password without sending it.
import { createHash } from 'node:crypto';
import { nanoid } from 'nanoid';
import type { Token } from './credentials.ts';
import { CIPHER, digestLayer, sameBytes } from './digest-layer.ts';
import { exception } from './exceptions.ts';
import { NOTHING } from './frames.ts';
import {
  agreeProtection,
  DEFAULT_BUFFER_BYTES,
  PROTECTIONS,
  type Protection,
  type SaslClient,
  type SecurityLayer,
} from './sasl.ts';

const REALM = 'default';
const DIGEST_URI = `/${REALM}`;
const FIRST_USE = '00000001';
const QOP = { authentication: 'auth', integrity: 'auth-int', privacy: 'auth-conf' } as const;

/** How Hadoop names this mechanism when it negotiates. */
export const TOKEN_AUTH = { method: 'TOKEN', mechanism: 'DIGEST-MD5', protocol: '', serverId: REALM } as const;

const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');
const md5 = (text: string) => createHash('md5').update(text);

/** Reads `name=value,name="value"`. What is malformed comes out missing or wrong, and so fails the proof. */
function directives(bytes: Uint8Array): Map<string, string> {
  const pairs = Buffer.from(bytes)
    .toString()
    .matchAll(/\s*([\w-]+)=(?:"([^"]*)"|([^,"]*))(?:,|$)/gy);
  return new Map([...pairs].map(([, name = '', quoted, bare]) => [name, quoted ?? bare ?? '']));
}

function proofs(
  username: string,
  password: Uint8Array,
  nonce: string,
  clientNonce: string,
  protection: Protection = 'authentication',
) {
  const secret = md5(`${username}:${REALM}:${base64(password)}`).digest();
  const sessionKey = createHash('md5').update(secret).update(`:${nonce}:${clientNonce}`).digest();
  const layerMark = protection === 'authentication' ? '' : `:${'0'.repeat(32)}`;
  const proof = (action: string): string => {
    const request = md5(`${action}:${DIGEST_URI}${layerMark}`).digest('hex');
    return md5([sessionKey.toString('hex'), nonce, FIRST_USE, clientNonce, QOP[protection], request].join(':')).digest(
      'hex',
    );
  };
  return { sessionKey, ofClient: proof('AUTHENTICATE'), ofServer: Buffer.from(`rspauth=${proof('')}`) };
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

/** The client's side of one exchange. */
export function digestClient(token: Token): SaslClient {
  let expected: { proof: Uint8Array; layer: SecurityLayer | undefined } | undefined;
  const unproven = () => exception('SaslException', 'The server does not know the token.');
  return {
    ...TOKEN_AUTH,
    async initiate({ challenge = NOTHING }, least) {
      const said = directives(challenge);
      const lists = (name: string, word: string) => (said.get(name) ?? 'auth').split(/\s*,\s*/).includes(word);
      const offered = PROTECTIONS.filter(
        (it) => lists('qop', QOP[it]) && (it !== 'privacy' || lists('cipher', CIPHER)),
      );
      const protection = agreeProtection(offered, least);
      const [username, nonce, clientNonce] = [base64(token.identifier), said.get('nonce') ?? '', nanoid(32)];
      const { ofClient, ofServer, sessionKey } = proofs(username, token.password, nonce, clientNonce, protection);
      const [isPrivate, bufferBytes] = [protection === 'privacy', Number(said.get('maxbuf')) || DEFAULT_BUFFER_BYTES];
      const layer = protection === 'authentication' ? undefined : digestLayer(sessionKey, isPrivate, bufferBytes);
      expected = { proof: ofServer, layer };
      const response = [
        `charset=utf-8,username="${username}",realm="${REALM}",nonce="${nonce}",nc=${FIRST_USE}`,
        `cnonce="${clientNonce}",digest-uri="${DIGEST_URI}",response=${ofClient},qop=${QOP[protection]}`,
        ...(isPrivate ? [`cipher="${CIPHER}"`] : []),
      ];
      return Buffer.from(response.join(','));
    },
    respond: () => Promise.reject(unproven()),
    complete(proof) {
      if (!proof || !expected || !sameBytes(proof, expected.proof)) throw unproven();
      return expected.layer;
    },
  };
}
