// Hadoop issues delegation tokens in simple mode too, and clients carry them about. There, as here, they open no port.
import { randomBytes } from 'node:crypto';
import { type Token, TokenKind } from '../../hadoop/wire/credentials.ts';
import { accessDenied, wrapped } from '../../hadoop/wire/exceptions.ts';
import type { clientProtocol } from '../../hadoop/wire/schema/client-protocol.ts';
import { ClientTokenIdentifier } from '../../hadoop/wire/schema/tokens.ts';
import { OrderedMap, remember } from '../../runtime/canonical.ts';
import type { MethodHandlers } from './connection.ts';
import type { RpcContext } from './context.ts';

const DAY_MS = 86_400_000;
const TOKENS_REMEMBERED = 1000;

const keyOf = ({ password }: Token): string => Buffer.from(password).toString('base64');

export function delegationTokens({ cluster }: RpcContext): MethodHandlers<typeof clientProtocol, string> {
  const issued = new OrderedMap<string, { owner: string; renewer: string; expiresAt: number }>();
  let sequence = 0;

  function termsOf(token: Token) {
    const terms = issued.get(keyOf(token));
    if (!terms) throw wrapped('InvalidToken', 'This token was never issued, or has been cancelled.');
    return terms;
  }

  return {
    getDelegationToken({ renewer }, owner) {
      const issuedAt = cluster.live.now();
      const terms = { owner, renewer, expiresAt: issuedAt + 7 * DAY_MS };
      const identifier = ClientTokenIdentifier.encode({ ...terms, issuedAt, sequence: ++sequence });
      const token = { identifier, password: randomBytes(20), kind: TokenKind.CLIENT, service: '' };
      remember(issued, keyOf(token), terms, TOKENS_REMEMBERED);
      return { token };
    },
    renewDelegationToken({ token }, user) {
      const { renewer, expiresAt } = termsOf(token);
      if (user !== renewer) throw accessDenied(`${user} is not the token's renewer.`);
      return { expiresAt: Math.min(expiresAt, cluster.live.now() + DAY_MS) };
    },
    cancelDelegationToken({ token }, user) {
      const { owner, renewer } = termsOf(token);
      if (user !== owner && user !== renewer) throw accessDenied(`${user} is not authorized to cancel the token`);
      issued.delete(keyOf(token));
      return {};
    },
  };
}
