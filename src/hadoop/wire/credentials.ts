// Hadoop's credentials file, which is also the form in which a launch context carries tokens.
import { InputError } from '../../records/errors.ts';
import { Frame } from './frames.ts';
import type { Read } from './proto.ts';
import type { Token as TokenMessage } from './schema/records.ts';
import { CredentialSet } from './schema/tokens.ts';
import { sized, vint, WritableReader } from './writable.ts';

export type Token = Read<typeof TokenMessage>;

export const TokenKind = {
  CLIENT: 'RM_DELEGATION_TOKEN',
  MASTER: 'YARN_AM_RM_TOKEN',
  NODE: 'NMToken',
  CONTAINER: 'ContainerToken',
} as const;

/** Tokens and secret keys, each by its alias. */
export interface Credentials {
  readonly tokens: ReadonlyMap<string, Token>;
  readonly secrets: ReadonlyMap<string, Uint8Array>;
}

const MAGIC = 'HDTS';
const WRITABLE_FORMAT = 0;
const PROTOBUF_FORMAT = 1;

export const readToken = (reader: WritableReader): Token => ({
  identifier: reader.sized(),
  password: reader.sized(),
  kind: reader.text(),
  service: reader.text(),
});

export const writeToken = ({ identifier, password, kind, service }: Token): Buffer =>
  Buffer.concat([identifier, password, kind, service].map(sized));

function readProtobufFormat(body: Uint8Array): Credentials {
  try {
    const { tokens, secrets } = new Frame(body).next(CredentialSet);
    return {
      tokens: new Map(tokens.flatMap(({ alias, token }) => (token ? [[alias, token]] : []))),
      secrets: new Map(secrets.flatMap(({ alias, secret }) => (secret ? [[alias, secret]] : []))),
    };
  } catch (cause) {
    throw new InputError('The credentials are damaged.', { cause });
  }
}

/** Bytes after the end are allowed, because Spark sends a whole buffer with its padding. */
export const readCredentials = (bytes: Uint8Array): Credentials => read(bytes, true);

/** The tokens come first, so the bytes may stop short after them. */
export const readTokens = (bytes: Uint8Array): Token[] => [...read(bytes, false).tokens.values()];

function read(bytes: Uint8Array, withSecrets: boolean): Credentials {
  const reader = new WritableReader(bytes);
  if (reader.bytes(MAGIC.length).toString() !== MAGIC) throw new InputError('These are not Hadoop credentials.');
  const format = reader.bytes(1).readUInt8();
  if (format === PROTOBUF_FORMAT) return readProtobufFormat(bytes.subarray(MAGIC.length + 1));
  if (format !== WRITABLE_FORMAT) throw new InputError(`The credentials are in format ${format}, which is not known.`);
  return {
    tokens: new Map(reader.list(() => [reader.text(), readToken(reader)])),
    secrets: new Map(withSecrets ? reader.list(() => [reader.text(), reader.sized()]) : []),
  };
}

export const writeCredentials = ({ tokens, secrets = new Map() }: Pick<Credentials, 'tokens'> & Partial<Credentials>) =>
  Buffer.concat([
    Buffer.from(MAGIC),
    Buffer.of(WRITABLE_FORMAT),
    vint(tokens.size),
    ...[...tokens].flatMap(([alias, token]) => [sized(alias), writeToken(token)]),
    vint(secrets.size),
    ...[...secrets].flat().map(sized),
  ]);
