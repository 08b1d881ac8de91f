// Where a filesystem's NameNodes are, and how long to wait for them, as Hadoop's own client reads a configuration.
import { lookup } from 'node:dns/promises';
import { sum } from 'd3-array';
import { shownUrl } from '../../cache/download/source.ts';
import type { Endpoint } from '../../records/node.ts';
import { InputError } from '../../runtime/errors.ts';
import { endpointIn, listIn, numberAt, type Properties, type RetryPolicy, textAt } from '../rpc/settings.ts';

const DEFAULT_PORTS = { rpc: 8020, http: 9870, https: 9871 };
type Service = keyof typeof DEFAULT_PORTS;

const SERVICES = new Map<string, Service>([
  ['hdfs:', 'rpc'],
  ['webhdfs:', 'http'],
  ['swebhdfs:', 'https'],
]);
/** Hadoop stretches each pause at random, by up to this much. */
const LONGEST_STRETCH = 1.5;
/** Hadoop's client tries a single NameNode only once. We allow for a connection that was dropped. */
const SINGLE_NAMENODE_WAIT_MS = 5000;
const DEFAULT_RETRY_SPEC = [10_000, 6, 60_000, 10];
/** Past this many doublings, any pause has reached its ceiling. */
const MOST_DOUBLINGS = 62;

/** The words that end its keys: none, a nameservice, or a nameservice and a NameNode's id. */
type NameNodeId = readonly string[];

export interface NameNodeRetry extends RetryPolicy {
  readonly waitsOutSafeMode: boolean;
}

export const hasNameNodes = ({ protocol }: URL): boolean => SERVICES.has(protocol);

const keyOf = (service: Service, id: NameNodeId): string => [`dfs.namenode.${service}-address`, ...id].join('.');
const spelled = ({ host, port }: Endpoint): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;

function membersOf(nameservice: string, properties: Properties): NameNodeId[] {
  const ids = listIn(properties.get(`dfs.ha.namenodes.${nameservice}`));
  return ids.length > 0 ? ids.map((id) => [nameservice, id]) : [[nameservice]];
}

export const hasProxyProvider = ({ hostname }: URL, properties: Properties): boolean =>
  !!textAt(properties, `dfs.client.failover.proxy.provider.${hostname}`);

/** A nameservice may have the name of a machine, which a port then shows to be meant. */
function isNameservice(url: URL, properties: Properties): boolean {
  const keys = [`dfs.ha.namenodes.${url.hostname}`, ...[...SERVICES.values()].map((it) => keyOf(it, [url.hostname]))];
  return keys.some((key) => textAt(properties, key)) && (url.port === '' || hasProxyProvider(url, properties));
}

/** A key that names no NameNode, or no nameservice, holds for all. */
function settingOf(service: Service, id: NameNodeId, properties: Properties): [key: string, text?: string] {
  const key = keyOf(service, id);
  // Hadoop takes a URL there too, and its own test utilities write one.
  const text = textAt(properties, key)?.replace(/^\w+:\/\//, '');
  return text || service === 'rpc' || id.length === 0 ? [key, text] : settingOf(service, id.slice(0, -1), properties);
}

/** A web server that listens on every address is on the machine of its RPC address, which is `host` if that is given. */
function addressOf(service: Service, id: NameNodeId, properties: Properties, host?: string): Endpoint {
  const [key, text] = settingOf(service, id, properties);
  const isWeb = service !== 'rpc';
  const anyHost = host ?? (isWeb && settingOf('rpc', id, properties)[1] && addressOf('rpc', id, properties).host);
  if (!text && !anyHost) throw new InputError(`${keyOf(service, id)} is not set.`);
  return endpointIn(key, text ?? '0.0.0.0', DEFAULT_PORTS[service], anyHost || '127.0.0.1');
}

/** The servers that a URL's own scheme leads to. It looks up no name. */
export function nameNodesOf(url: URL, properties: Properties): Endpoint[] {
  const service = SERVICES.get(url.protocol) ?? 'rpc';
  if (!url.host) throw new InputError(`${shownUrl(url.href)} names no NameNode.`);
  if (!isNameservice(url, properties)) {
    return [endpointIn(shownUrl(url.href), url.host, DEFAULT_PORTS[service], '127.0.0.1')];
  }
  return membersOf(url.hostname, properties).map((id) => addressOf(service, id, properties));
}

const addressesOf = (host: string): Promise<string[]> =>
  lookup(host, { all: true }).then(
    (found) => found.map(({ address }) => address),
    () => [],
  );

/** The one of `candidates` that is at this address, by the same name or by another. */
async function findAt<Found extends Endpoint>({ host, port }: Endpoint, candidates: readonly Found[]) {
  const onPort = candidates.filter((candidate) => candidate.port === port);
  const named = onPort.find((candidate) => candidate.host.toLowerCase() === host.toLowerCase());
  if (named || onPort.length === 0) return named;
  const [wanted = [], ...found] = await Promise.all([host, ...onPort.map((each) => each.host)].map(addressesOf));
  return onPort.find((_, index) => found[index]?.some((address) => wanted.includes(address)));
}

/** Every NameNode to which the configuration gives an RPC address. */
function configuredNameNodes(properties: Properties) {
  const ids = listIn(properties.get('dfs.nameservices')).flatMap((name) => membersOf(name, properties));
  return [...ids, []]
    .filter((id) => settingOf('rpc', id, properties)[1])
    .map((id) => ({ id, ...addressOf('rpc', id, properties) }));
}

/** The origin of each web server that serves a URL's filesystem. */
export async function webOriginsOf(url: URL, properties: Properties): Promise<string[]> {
  const policy = textAt(properties, 'dfs.http.policy')?.toUpperCase();
  const isKerberized = textAt(properties, 'hadoop.security.authentication')?.toLowerCase() === 'kerberos';
  // Tokens and cookies go in the clear only where there is no other way.
  const isSecure = policy === 'HTTPS_ONLY' || (policy === 'HTTP_AND_HTTPS' && isKerberized);
  const service = url.protocol === 'swebhdfs:' || (url.protocol === 'hdfs:' && isSecure) ? 'https' : 'http';
  const originOf = (endpoint: Endpoint): string => `${service}://${spelled(endpoint)}`;
  if (isNameservice(url, properties)) {
    return membersOf(url.hostname, properties).map((id) => originOf(addressOf(service, id, properties)));
  }
  const [named] = nameNodesOf(url, properties) as [Endpoint];
  if (url.protocol !== 'hdfs:') return [originOf(named)];
  const configured = await findAt(named, configuredNameNodes(properties));
  return [originOf(addressOf(service, configured?.id ?? [], properties, named.host))];
}

/** The name by which a configuration knows an `hdfs:` URL's filesystem, or undefined if it does not know it. */
export async function knownAs(url: URL, defaultFs: URL, properties: Properties): Promise<string | undefined> {
  if (isNameservice(url, properties)) return url.hostname;
  const [named] = nameNodesOf(url, properties) as [Endpoint];
  const isDirect = defaultFs.protocol === 'hdfs:' && !isNameservice(defaultFs, properties);
  if (isDirect && (await findAt(named, nameNodesOf(defaultFs, properties)))) return defaultFs.host;
  const configured = await findAt(named, configuredNameNodes(properties));
  return configured && spelled(configured);
}

/** The pauses double, and there is none before the first failover. */
function failoverWaitMs(prefix: string, properties: Properties): number {
  const attempts = numberAt(properties, `${prefix}.failover.max.attempts`, 15);
  const baseMs = numberAt(properties, `${prefix}.failover.sleep.base.millis`, 500);
  const longestMs = numberAt(properties, `${prefix}.failover.sleep.max.millis`, 15_000);
  const pauses = Math.max(0, attempts - 1);
  const doubling = Array.from({ length: Math.min(pauses, MOST_DOUBLINGS) }, (_, index) => baseMs * 2 ** (index + 1));
  return LONGEST_STRETCH * (sum(doubling, (ms) => Math.min(ms, longestMs)) + (pauses - doubling.length) * longestMs);
}

/** Pairs of a pause and how many times it is made. Hadoop takes the default in place of any that it cannot read. */
function specifiedWaitMs(spec: string | undefined): number {
  const given = listIn(spec).map(Number);
  const isValid = given.length > 0 && given.length % 2 === 0 && given.every((each) => each > 0);
  const pairs = isValid ? given : DEFAULT_RETRY_SPEC;
  // Hadoop makes the first pause once more than it is told to.
  const [firstMs = 0] = pairs;
  return LONGEST_STRETCH * (firstMs + sum(pairs, (ms, at) => (at % 2 === 0 ? ms * (pairs[at + 1] ?? 0) : 0)));
}

/** As long as Hadoop's client could keep trying. The tries are closer together, so that a failover is seen at once. */
export function nameNodeRetry(url: URL, properties: Properties): NameNodeRetry {
  const prefix = url.protocol === 'hdfs:' ? 'dfs.client' : 'dfs.http.client';
  const timeoutMs = numberAt(properties, 'ipc.client.rpc-timeout.ms', 0) || 60_000;
  const policy = (maxWaitMs: number, waitsOutSafeMode = false): NameNodeRetry => ({
    ...{ timeoutMs, maxWaitMs, waitsOutSafeMode },
    retryIntervalMs: 250,
  });
  const isPaired = isNameservice(url, properties) && membersOf(url.hostname, properties).length > 1;
  if (isPaired || hasProxyProvider(url, properties)) return policy(failoverWaitMs(prefix, properties));
  if (textAt(properties, `${prefix}.retry.policy.enabled`)?.toLowerCase() === 'true') {
    return policy(specifiedWaitMs(properties.get(`${prefix}.retry.policy.spec`)), true);
  }
  return policy(SINGLE_NAMENODE_WAIT_MS);
}
