// How a configuration says that its cluster is to be reached: as whom, and with what protection.
import { PROTECTIONS, type Protection, type SaslClient } from '../../hadoop/wire/sasl.ts';
import type { Endpoint } from '../../records/node.ts';
import { InputError } from '../../runtime/errors.ts';
import { currentUser } from '../defaults.ts';
import type { HttpCaller } from '../http.ts';
import { kerberosClient } from './kerberos-sasl.ts';
import { Login, type LoginOptions } from './login.ts';
import { shortName } from './principals.ts';
import { Spnego } from './spnego.ts';

const AUTHENTICATION = 'hadoop.security.authentication';

export interface SecurityOptions extends LoginOptions {
  /** The name to give under simple authentication. Default: `HADOOP_USER_NAME`, or the user of this process. */
  readonly user?: string | undefined;
  /** Under Kerberos, a user to act for, as the cluster's `hadoop.proxyuser` keys allow. Default: `HADOOP_PROXY_USER`. */
  readonly proxyUser?: string | undefined;
}

interface Site {
  readonly setting: (key: string) => string | undefined;
  /** Of a token for the ResourceManager, if there is one. Its holder may well have no ticket. */
  readonly ownerOfToken: () => string | undefined;
  /** Whether a host's clock is too far from ours, if that can be learnt. */
  readonly isSkewedAt: (host: string) => Promise<boolean | undefined>;
}

export interface Security {
  /** Whom the cluster takes the caller for. */
  readonly user: string;
  /** The user who has logged in, if `user` is another. */
  readonly realUser?: string;
  readonly protection: Protection;
  /** Begins an exchange with a server whose principal is under `key`. Absent under simple authentication. */
  readonly kerberos?: (key: string, server: Endpoint, isAnyService?: boolean) => SaslClient;
  readonly http: Pick<HttpCaller, 'user' | 'spnego'>;
}

/** Of a list, any will do, and so the weakest is the least that is asked. */
function leastProtection(text = 'authentication'): Protection {
  const levels = text.toLowerCase().match(/[^\s,]+/g) ?? [];
  const least = PROTECTIONS.find((level) => levels.some((each) => each === level));
  if (least && levels.every((level) => PROTECTIONS.some((each) => each === level))) return least;
  throw new InputError(`hadoop.rpc.protection: ${JSON.stringify(text)} is not a list of ${PROTECTIONS.join(', ')}.`);
}

function usesKerberos(method = 'simple'): boolean {
  if (/^(simple|token|kerberos)$/i.test(method)) return method.toLowerCase() === 'kerberos';
  throw new InputError(`${AUTHENTICATION}: ${JSON.stringify(method)} is neither simple nor kerberos.`);
}

export async function readSecurity(
  options: SecurityOptions,
  { setting, ownerOfToken, isSkewedAt }: Site,
): Promise<Security> {
  const protection = leastProtection(setting('hadoop.rpc.protection'));
  const login = new Login(options);

  if (!usesKerberos(setting(AUTHENTICATION))) {
    const isOnWeb = setting('hadoop.http.authentication.type')?.toLowerCase() === 'kerberos';
    if (options.proxyUser || (!isOnWeb && (options.keytab || options.principal))) {
      throw new InputError(
        `A keytab, a principal and a proxy user are for Kerberos, and ${AUTHENTICATION} is not kerberos.`,
      );
    }
    const { user = process.env.HADOOP_USER_NAME || currentUser() } = options;
    return { user, protection, http: { user, spnego: isOnWeb ? new Spnego(login) : undefined } };
  }

  const tokenOwner = ownerOfToken();
  const principal = tokenOwner ?? (await login.principal());
  const realUser = shortName(principal, setting('hadoop.security.auth_to_local'));
  const { proxyUser: wanted = tokenOwner ? undefined : process.env.HADOOP_PROXY_USER } = options;
  const proxyUser = wanted && wanted !== realUser ? wanted : undefined;
  const user = proxyUser ?? realUser;
  if (tokenOwner && proxyUser)
    throw new InputError(`A token acts only for its owner, ${realUser}, and not for ${proxyUser}.`);
  if (options.user !== undefined && options.user !== user) {
    throw new InputError(
      `Under Kerberos the user is ${user}. To act for ${options.user}, give that name as \`proxyUser\`.`,
    );
  }
  const acting = proxyUser ? { effectiveUser: proxyUser, realUser: principal } : undefined;
  return {
    ...{ user, protection, realUser: proxyUser && realUser },
    kerberos: (key, { host }, isAnyService) =>
      kerberosClient(
        login,
        {
          key,
          host,
          principal: setting(key),
          pattern: setting(`${key}.pattern`),
          isAnyService,
          isSkewed: () => isSkewedAt(host),
        },
        acting,
      ),
    // A secured cluster's web pages may still take a caller's word.
    http: { user: realUser, spnego: new Spnego(login, proxyUser) },
  };
}
