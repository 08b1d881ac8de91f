// Kerberos names, as a Hadoop configuration writes them.
import { lookup, lookupService } from 'node:dns/promises';
import type { SaslOffer } from '../../hadoop/wire/sasl.ts';
import { InputError } from '../../runtime/errors.ts';

const HOST_PATTERN = /(?<=^[^/@]+\/)_HOST(?=@|$)/;
const RULE = /\s*(?:DEFAULT|RULE:\[(\d+):([^\]]*)\](?:\(([^)]*)\))?(?:s\/([^/]*)\/([^/]*)\/(g)?)?)\/?(L)?/gy;

function partsOf(principal: string): { components: string[]; realm: string } {
  const [name = '', realm = ''] = principal.split('@');
  return { components: name.split('/'), realm };
}

export const hasHostPattern = (principal: string): boolean => HOST_PATTERN.test(principal);

export const withHost = (principal: string, host: string): string =>
  principal.replace(HOST_PATTERN, () => host.toLowerCase());

/** The name that a host's address leads back to, which is what Hadoop puts for `_HOST`. */
export const canonicalName = (host: string): Promise<string> =>
  lookup(host)
    .then(({ address }) => lookupService(address, 0))
    .then(
      ({ hostname }) => hostname.replace(/\.$/, ''),
      () => host,
    );

/** Java lets a pattern start with `(?i)`, and quotes between `\Q` and `\E`, as Cloudera Manager does with a realm. */
function javaPattern(source: string, flags = '', around = (bare: string) => bare): RegExp {
  const bare = source
    .replace(/^\(\?i\)/, '')
    .replace(/\\Q(.*?)(?:\\E|$)/g, (_, quoted: string) => quoted.replace(/\W/g, '\\$&'));
  try {
    return new RegExp(around(bare), flags + (source.startsWith('(?i)') ? 'i' : ''));
  } catch {
    throw new InputError(`hadoop.security.auth_to_local: yarnlet cannot read the pattern ${JSON.stringify(source)}.`);
  }
}

/**
 * The user that a principal is, by `hadoop.security.auth_to_local`. Where no rule says, it is the first component, as
 * under DEFAULT. Whether the realm is one that may be taken so is for the servers to judge.
 */
export function shortName(principal: string, rules = ''): string {
  const { components, realm } = partsOf(principal);
  for (const [, count, format = '', pattern, from, to = '', all, isLower] of rules.matchAll(RULE)) {
    if (Number(count) !== components.length) continue;
    const name = format.replace(/\$(\d+)/g, (_, index) => [realm, ...components][Number(index)] ?? '');
    if (pattern !== undefined && !javaPattern(pattern, '', (bare) => `^(?:${bare})$`).test(name)) continue;
    const result = from === undefined ? name : name.replace(javaPattern(from, all), to);
    return isLower ? result.toLowerCase() : result;
  }
  return components[0] as string;
}

function matchesGlob(glob: string, text: string): boolean {
  const source = glob
    .replace(/[.$()|+]/g, '\\$&')
    .replace(/\[!|[*?]/g, (mark) => ({ '[!': '[^', '*': '.*' })[mark] ?? '.')
    .replace(/\{([^}]*)\}/g, (_, choices) => `(?:${choices.replaceAll(',', '|')})`);
  return new RegExp(`^${source}$`).test(text);
}

/** What the configuration says of a server's principal. */
export interface ExpectedServer {
  readonly key: string;
  readonly principal: string | undefined;
  /** From the key with `.pattern` after it. It takes the principal's place. */
  readonly pattern: string | undefined;
  readonly host: string;
  /** Whether, with no pattern, any principal of that host will do. A router stands in for a NameNode under its own. */
  readonly isAnyService?: boolean;
}

async function fits(offer: SaslOffer, whole: string, { principal = '', pattern, host, isAnyService }: ExpectedServer) {
  if (pattern) return matchesGlob(pattern, whole.includes('@') ? whole : `${whole}@`);
  const fitsAs = (name: string): boolean =>
    whole === withHost(principal, name) || (!!isAnyService && offer.serverId === name.toLowerCase());
  return fitsAs(host) || fitsAs(await canonicalName(host));
}

/** The principal that a server says it has, if the configuration agrees. Otherwise any holder of a key could pose as it. */
export async function serverPrincipal(offer: SaslOffer, expected: ExpectedServer): Promise<string> {
  const { key, principal = '', pattern = '', host, isAnyService } = expected;
  if (!principal && !pattern && !isAnyService) {
    throw new InputError(`${key} is not set. Use the cluster's own configuration, which names its principal.`);
  }
  const claimed = `${offer.protocol}/${offer.serverId}`;
  // The offer has no realm. With none here either, it is the default one.
  const realm = /@([\w.-]+)$/.exec(pattern)?.[1] ?? partsOf(principal).realm;
  const whole = realm ? `${claimed}@${realm}` : claimed;
  if (/^[\w.-]+\/[\w.:-]+$/.test(claimed) && (await fits(offer, whole, expected))) return whole;
  const configured = pattern ? `${key}.pattern is ${pattern}` : `${key} is ${principal || 'not set'}`;
  throw new InputError(
    `The server at ${host} has the wrong principal: it says that it is ${JSON.stringify(claimed)}, and ${configured}. Correct that key, or the server's address.`,
  );
}
