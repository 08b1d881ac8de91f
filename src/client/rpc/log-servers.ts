// The servers that read aggregated logs for a client: MapReduce's history server, and the timeline servers.
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { readProperties } from '../../hadoop/config/load.ts';
import { containerLogsFromWire, listFromWire } from '../../hadoop/wire/rest.ts';
import type { ApplicationId, ContainerId } from '../../records/ids.ts';
import type { LogSummary } from '../../records/summaries.ts';
import { ClusterError, InputError } from '../../runtime/errors.ts';
import { request } from '../http.ts';
import { logParts } from './log-parts.ts';
import { endpointIn, type Properties, type RemoteSettings, textAt } from './settings.ts';

const HISTORY = '/ws/v1/history';
const TIMELINE = '/ws/v1/applicationhistory';
const LISTINGS_AT_ONCE = 4;

/** A name comes once for each round of aggregation that took some of that log. */
export type LogIndex = Map<ContainerId, LogSummary[]>;

function urlAt(properties: Properties, key: string): string | undefined {
  const text = textAt(properties, key)?.replace(/\/+$/, '');
  if (text === undefined || (/^https?:/i.test(text) && URL.canParse(text))) return text;
  throw new InputError(`${key}: ${JSON.stringify(text)} is not an http: or https: URL.`);
}

/** Undefined unless the configuration gives its address, so that no port is tried on the chance. */
function historyServer(properties: Properties, anyHost: string): string | undefined {
  const isSecure = textAt(properties, 'mapreduce.jobhistory.http.policy')?.toUpperCase() === 'HTTPS_ONLY';
  const [key, rpcKey] = [
    `mapreduce.jobhistory.webapp.${isSecure ? 'https.' : ''}address`,
    'mapreduce.jobhistory.address',
  ];
  const address = textAt(properties, key);
  if (!address) return undefined;
  const rpc = endpointIn(rpcKey, textAt(properties, rpcKey) ?? '0.0.0.0', 0, anyHost);
  const { host, port } = endpointIn(key, address, isSecure ? 19_890 : 19_888, rpc.host);
  return `${isSecure ? 'https' : 'http'}://${host}:${port}${HISTORY}`;
}

function timelineServer(properties: Properties, scheme: string, anyHost: string): string | undefined {
  const at = (name: string) => textAt(properties, `yarn.timeline-service.${name}`);
  if (at('enabled')?.toLowerCase() !== 'true' || !/(^|,)\s*1/.test(at('versions') ?? at('version') ?? '1')) return;
  const [name, defaultPort] = scheme === 'https' ? ['webapp.https.address', 8190] : ['webapp.address', 8188];
  const address = at(name) ?? at('hostname') ?? '0.0.0.0';
  const { host, port } = endpointIn(`yarn.timeline-service.${name}`, address, defaultPort, anyHost);
  return `${scheme}://${host}:${port}${TIMELINE}`;
}

/** The root of each one's REST interface. The history server comes first, because it lists an application at once. */
export async function configuredLogServers({ conf, clientEndpoints, nodeWebScheme }: RemoteSettings) {
  const properties = await readProperties(conf, ['mapred-site.xml']);
  const anyHost = clientEndpoints[0]?.host ?? '127.0.0.1';
  const page = urlAt(properties, 'yarn.log.server.url');
  const roots = [
    page?.endsWith('/jobhistory/logs') && page.replace(/\/jobhistory\/logs$/, HISTORY),
    historyServer(properties, anyHost),
    urlAt(properties, 'yarn.log.server.web-service.url'),
    page?.endsWith('/applicationhistory/logs') && page.replace(/\/applicationhistory\/logs$/, TIMELINE),
    timelineServer(properties, nodeWebScheme, anyHost),
  ];
  return [...new Set(roots.flatMap((root) => root || []))];
}

export class LogServer {
  readonly #root: string;
  readonly #http: RemoteSettings['http'];

  constructor(root: string, { http }: RemoteSettings) {
    this.#root = root;
    this.#http = http;
  }

  /** It may leave out all but the `wanted` container. */
  async index(id: ApplicationId, wanted?: ContainerId): Promise<LogIndex> {
    const paths = this.#root.endsWith(HISTORY)
      ? [`/aggregatedlogs?appid=${id}`]
      : (wanted ? [wanted] : await this.#containers(id)).map((container) => `/containers/${container}/logs`);
    const inTurn = pLimit(LISTINGS_AT_ONCE);
    const listings = await Promise.all(paths.map((path) => inTurn(() => this.#json(path)))).finally(inTurn.clearQueue);
    const index: LogIndex = new Map();
    for (const [container, logs] of listings.flatMap(containerLogsFromWire)) {
      index.set(container, [...(index.get(container) ?? []), ...logs]);
    }
    if (index.size === 0) throw new ClusterError(`${this.#root} has none`);
    return index;
  }

  /** A log's bytes from `offset` on, given its parts as the index has them. */
  async *read(container: ContainerId, parts: readonly LogSummary[], offset: number): AsyncIterable<Buffer> {
    const { name = '', size = 0 } = parts[0] ?? {};
    // The server would cut each of several parts alike.
    const tail = parts.length === 1 && offset > 0 ? size - offset : Number.POSITIVE_INFINITY;
    const query = Number.isFinite(tail) ? `?size=${-tail}` : '';
    const response = await this.#get(`/containerlogs/${container}/${encodeURIComponent(name)}${query}`, '*/*');
    try {
      const nextPart = logParts(response, this.#root, tail);
      for (let [left, from] = [parts.length, offset]; left > 0; left--) {
        const part = await nextPart();
        if (!part) throw new ClusterError(`${this.#root} lists ${name} of ${container}, but does not give it.`);
        yield* part.bytes(from);
        from = Math.max(0, from - part.length);
      }
    } finally {
      response.destroy();
    }
  }

  async #containers(id: ApplicationId): Promise<ContainerId[]> {
    if (!this.#root.endsWith(TIMELINE)) throw new ClusterError(`${this.#root} gives logs only for a container's id`);
    const attempts = `/apps/${id}/appattempts`;
    const containers: ContainerId[] = [];
    for (const { appAttemptId } of listFromWire<{ appAttemptId: string }>(await this.#json(attempts), 'appAttempt')) {
      const answer = await this.#json(`${attempts}/${appAttemptId}/containers`);
      for (const { containerId } of listFromWire<{ containerId: string }>(answer, 'container'))
        containers.push(containerId);
    }
    return containers;
  }

  #get(path: string, accept: string): Promise<IncomingMessage> {
    return request(this.#http, this.#root + path, { headers: { accept } });
  }

  /** Undefined if the server has no such thing, which for logs it reports as an error of its own. */
  async #json(path: string): Promise<unknown> {
    const response = await this.#get(path, 'application/json');
    const { statusCode } = response;
    if (statusCode !== 200) {
      response.resume();
      if (statusCode === 404 || statusCode === 500) return undefined;
      throw new ClusterError(`${this.#root} answered ${statusCode}`);
    }
    return json(response).catch(() => {
      throw new ClusterError(`${this.#root} did not answer as a log server does`);
    });
  }
}
