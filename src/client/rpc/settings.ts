// What a Hadoop configuration says about reaching its cluster.

import { readFileSync } from 'node:fs';
import { reasonOf } from '../../cache/disk/files.ts';
import { readProperties } from '../../hadoop/config/load.ts';
import type { Conf } from '../../hadoop/config/read.ts';
import { readCredentials, type Token, TokenKind } from '../../hadoop/wire/credentials.ts';
import { ClientTokenIdentifier } from '../../hadoop/wire/schema/tokens.ts';
import type { Endpoint } from '../../records/node.ts';
import { InputError } from '../../runtime/errors.ts';
import { filesystemUri } from '../filesystems/common.ts';
import { isSkewedAt } from '../http.ts';
import { readSecurity, type Security, type SecurityOptions } from '../security/security.ts';
import { trustingAgent } from '../security/truststore.ts';

const CLIENT_PORT = 8032;
const SCHEDULER_PORT = 8030;
const WEB_PORTS = { http: 8088, https: 8090 };

export type Properties = ReadonlyMap<string, string>;

export interface RetryPolicy {
  /** How long one call may take before its connection is given up. */
  readonly timeoutMs: number;
  /** How long to keep trying, from one server to the next. */
  readonly maxWaitMs: number;
  readonly retryIntervalMs: number;
}

export type RemoteSettings = Awaited<ReturnType<typeof readSettings>>;

export const textAt = (properties: Properties, key: string): string | undefined =>
  properties.get(key)?.trim() || undefined;

export const listIn = (text = ''): string[] => text.split(',').flatMap((item) => item.trim() || []);

export function numberAt(properties: Properties, key: string, fallback: number): number {
  const value = Number(textAt(properties, key) ?? fallback);
  if (Number.isNaN(value)) throw new InputError(`${key}: ${JSON.stringify(properties.get(key))} is not a number.`);
  // Hadoop's word for no limit.
  return value < 0 ? Number.POSITIVE_INFINITY : value;
}

/** A server that listens on every address is dialled at `anyHost`. */
export function endpointIn(key: string, text: string, defaultPort: number, anyHost: string): Endpoint {
  if (!URL.canParse(`tcp://${text}`)) throw new InputError(`${key}: ${JSON.stringify(text)} is not a host and port.`);
  const { hostname, port } = new URL(`tcp://${text}`);
  return {
    host: ['0.0.0.0', '[::]'].includes(hostname) ? anyHost : hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || defaultPort),
  };
}

function resourceManagers(properties: Properties, service: string, defaultPort: number): Endpoint[] {
  const isPaired = textAt(properties, 'yarn.resourcemanager.ha.enabled')?.toLowerCase() === 'true';
  const suffixes = isPaired ? listIn(properties.get('yarn.resourcemanager.ha.rm-ids')).map((id) => `.${id}`) : [''];
  if (suffixes.length === 0) throw new InputError('yarn.resourcemanager.ha.rm-ids: it must list the ResourceManagers.');
  return suffixes.map((suffix) => {
    const [key, hostKey] = [`yarn.resourcemanager.${service}${suffix}`, `yarn.resourcemanager.hostname${suffix}`];
    const text = textAt(properties, key) ?? textAt(properties, hostKey);
    if (text === undefined && isPaired) throw new InputError(`Neither ${key} nor ${hostKey} is set.`);
    return endpointIn(key, text ?? '0.0.0.0', defaultPort, '127.0.0.1');
  });
}

const webScheme = (properties: Properties) =>
  textAt(properties, 'yarn.http.policy')?.toUpperCase() === 'HTTPS_ONLY' ? 'https' : 'http';

/** One for each ResourceManager. */
export function webUrls(properties: Properties): string[] {
  const scheme = webScheme(properties);
  const service = scheme === 'https' ? 'webapp.https.address' : 'webapp.address';
  return resourceManagers(properties, service, WEB_PORTS[scheme]).map(
    ({ host, port }) => `${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}`,
  );
}

function clientToken(files: readonly string[], endpoints: readonly Endpoint[]): Token | undefined {
  const tokens = files.flatMap((file) => {
    try {
      return [...readCredentials(readFileSync(file)).tokens.values()].filter(({ kind }) => kind === TokenKind.CLIENT);
    } catch (failure) {
      throw new InputError(`Cannot read the token file ${file}: ${reasonOf(failure)}. Is its cluster still running?`);
    }
  });
  // A token names its server by address, which the configuration may know by a host name.
  return tokens.find(({ service }) =>
    endpoints.some(({ port }) => listIn(service).some((it) => it.endsWith(`:${port}`))),
  );
}

export async function readSettings(conf: Conf, options: Partial<RetryPolicy> & SecurityOptions = {}) {
  const properties: Properties = await readProperties(conf, ['hdfs-site.xml']);
  const { user, keytab, principal, proxyUser, ...retry } = options;
  const clientEndpoints = resourceManagers(properties, 'address', CLIENT_PORT);
  const defaultFs = filesystemUri(textAt(properties, 'fs.defaultFS') ?? 'file:///');
  if (!URL.canParse(defaultFs)) throw new InputError(`fs.defaultFS: ${JSON.stringify(defaultFs)} is not a URL.`);
  const filesystem = new URL(defaultFs);
  const tokenFiles = [
    ...listIn(properties.get('hadoop.token.files')),
    ...listIn(process.env.HADOOP_TOKEN_FILE_LOCATION),
  ];
  const timeoutMs = retry.timeoutMs ?? (numberAt(properties, 'ipc.client.rpc-timeout.ms', 0) || 60_000);
  const token = clientToken(tokenFiles, clientEndpoints);
  const agent = trustingAgent(conf, properties);
  const security: Security = await readSecurity(
    { user, keytab, principal, proxyUser },
    {
      setting: (key) => textAt(properties, key),
      ownerOfToken: () => token && ClientTokenIdentifier.decode(token.identifier).owner,
      async isSkewedAt(host) {
        const url = webUrls(properties)[clientEndpoints.findIndex((endpoint) => endpoint.host === host)];
        return url ? isSkewedAt({ ...security.http, agent }, url) : undefined;
      },
    },
  );
  return {
    conf,
    properties,
    security,
    user: security.user,
    http: { ...security.http, timeoutMs, agent },
    /** Stands in for the user's name or ticket at the ResourceManager, if there is one. */
    token,
    /** One for each ResourceManager. */
    clientEndpoints,
    schedulerEndpoints: resourceManagers(properties, 'scheduler.address', SCHEDULER_PORT),
    retry: {
      timeoutMs,
      maxWaitMs: retry.maxWaitMs ?? numberAt(properties, 'yarn.resourcemanager.connect.max-wait.ms', 900_000),
      retryIntervalMs: retry.retryIntervalMs ?? 250,
    },
    /** The part of that which the caller chose. It holds for the NameNodes too. */
    chosenRetry: retry,
    /** `fs.defaultFS`, such as `hdfs://namenode:8020`. */
    filesystem,
    /** How long a node may be silent before the ResourceManager gives it up. */
    nodeExpiryMs: numberAt(properties, 'yarn.nm.liveness-monitor.expiry-interval-ms', 600_000),
    nodeWebScheme: webScheme(properties),
    /** Where the nodes keep logs, which is of use if they are on this machine. */
    nodeLogDirs: listIn(properties.get('yarn.nodemanager.log-dirs')).map((dir) => dir.replace(/^file:\/*/, '/')),
  };
}
