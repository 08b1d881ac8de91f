import * as http from 'node:http';
import { pipeline, Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import { createGunzip } from 'node:zlib';
import CachePolicy from 'http-cache-semantics';
import { unlessAborted } from '../abort.ts';
import { codeOf, reasonOf } from '../disk/files.ts';
import { DownloadError, TransientFailure } from './failure.ts';
import type { Freshness } from './freshness.ts';
import { isHttp } from './source.ts';

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const OWN_HEADERS = { 'user-agent': 'yarnlet', 'accept-encoding': 'identity' };

type HeaderValues = Record<string, string>;

/** Makes one request in place of Node's HTTP client. The global `fetch` fits. */
export type Fetcher = (
  url: string,
  init: { headers: HeaderValues; signal: AbortSignal; redirect: 'manual' },
) => Response | Promise<Response>;

export interface HttpRequest {
  readonly url: string;
  /** Sent to the URL's own origin, and to no other. */
  readonly headers?: Readonly<HeaderValues>;
  readonly fetch?: Fetcher;
  /** Asks for the content only if it has changed since. */
  readonly since?: Freshness;
  readonly signal: AbortSignal;
}

export interface HttpAnswer {
  readonly freshness: Freshness;
  /** Absent if the content has not changed. */
  readonly body?: Readable;
  readonly length?: number;
}

interface Reply {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: Readable;
  /** Whether the body is still as `Content-Encoding` says. `fetch` decodes by itself. */
  readonly raw: boolean;
}

/** Conditional GETs over kept-alive connections. It is on `node:http`, which loads and runs far faster than `fetch`. */
export class HttpClient {
  readonly #agents = new Map<string, http.Agent>();

  async get({ url, headers = {}, fetch, since, signal }: HttpRequest): Promise<HttpAnswer> {
    let target = new URL(url);
    let credentials: HeaderValues = { ...basicAuthorization(target), ...headers };
    const conditions = conditionsOf(since);
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const sent = { ...OWN_HEADERS, ...credentials, ...conditions };
      if (target.username || target.password) Object.assign(target, { username: '', password: '' });
      const sending = fetch ? viaFetcher(fetch, target, sent, signal) : this.#send(target, sent, signal);
      const reply = await sending.catch((failure) => {
        // `fetch` says only "fetch failed", and keeps the reason in its cause.
        const cause = failure?.cause ?? failure;
        throw new TransientFailure(withoutCredentials(reasonOf(cause), target, credentials), { code: codeOf(cause) });
      });
      if (!REDIRECTS.includes(reply.status) || !reply.headers.location) {
        return answerOf(reply, target, Object.keys(conditions).length > 0 ? since : undefined);
      }
      reply.body.destroy();
      const next = redirectTarget(target, reply.headers.location);
      if (next.origin !== target.origin || next.origin === 'null') credentials = {};
      target = next;
    }
    throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  async #send(url: URL, headers: HeaderValues, signal: AbortSignal): Promise<Reply> {
    const client = url.protocol === 'https:' ? await import('node:https') : http;
    const agent = this.#agents.get(url.protocol) ?? new client.Agent({ keepAlive: true, timeout: 5000 });
    this.#agents.set(url.protocol, agent);
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      let answered = false;
      const request = client.get(url, { agent, headers }, (body) => {
        answered = true;
        resolve({ status: body.statusCode ?? 0, headers: body.headers, body, raw: true });
      });
      const abort = (): void => void request.destroy();
      signal.addEventListener('abort', abort);
      request.on('close', () => signal.removeEventListener('abort', abort));
      request.on('error', (failure) => {
        // The server may close an idle connection just as it is reused, which says nothing about this URL.
        const wasIdle = !answered && request.reusedSocket && codeOf(failure) === 'ECONNRESET';
        if (wasIdle) resolve(this.#send(url, headers, signal));
        else reject(failure);
      });
    });
  }
}

async function viaFetcher(fetch: Fetcher, url: URL, headers: HeaderValues, signal: AbortSignal): Promise<Reply> {
  const response = await unlessAborted(fetch(url.href, { headers, signal, redirect: 'manual' }), signal);
  if (typeof response?.status !== 'number') throw new Error('the fetcher must give a Response');
  const body = response.body ? Readable.fromWeb(response.body as ReadableStream) : Readable.from([]);
  return { status: response.status, headers: Object.fromEntries(response.headers), body, raw: false };
}

/** A fetcher's own error may quote what it was given. */
function withoutCredentials(text: string, { search }: URL, headers: HeaderValues): string {
  const values = Object.values(headers).flatMap((value) => [value, ...value.split(' ').slice(1)]);
  const secrets = [search, ...new URLSearchParams(search).values(), ...values];
  // Anything shorter is no secret, and would match ordinary words.
  return secrets.filter(({ length }) => length >= 6).reduce((rest, secret) => rest.replaceAll(secret, '…'), text);
}

function basicAuthorization({ username, password }: URL): HeaderValues {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}` };
}

function conditionsOf(since: Freshness | undefined): HeaderValues {
  if (since?.etag) return { 'if-none-match': since.etag };
  return since?.lastModified ? { 'if-modified-since': since.lastModified } : {};
}

function redirectTarget(from: URL, location: string): URL {
  const next = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (!next || !isHttp(next.href)) throw new Error('it redirects to something other than an http: or https: URL');
  if (from.protocol === 'https:' && next.protocol === 'http:') throw new Error('it redirects from https: to http:');
  return next;
}

function answerOf({ status, headers, body, raw }: Reply, url: URL, since: Freshness | undefined): HttpAnswer {
  if (status === 304 && since) {
    body.resume();
    return { freshness: freshnessOf(headers, since) };
  }
  if (status !== 200 && status !== 203) {
    body.destroy();
    const Failure = status >= 500 || status === 408 || status === 429 ? TransientFailure : DownloadError;
    throw new Failure(`the server answered HTTP ${status} ${http.STATUS_CODES[status] ?? ''}`.trim(), { status });
  }
  const freshness = freshnessOf(headers);
  const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
  // Object stores send what was uploaded, whatever we accept. Some servers also give this label to a plain .gz file.
  if (encoding === 'identity' || (raw && /\.t?gz$/i.test(url.pathname))) {
    const length = headers['content-length'];
    return { freshness, body, length: length === undefined ? undefined : Number(length) };
  }
  if (!raw) return { freshness, body };
  if (encoding === 'gzip') return { freshness, body: pipeline(body, createGunzip(), () => {}) };
  body.destroy();
  throw new Error(`the server sent it in the encoding ${JSON.stringify(encoding)}, which was not asked for`);
}

/** A 304 need not repeat what has not changed, so `earlier` fills its gaps. */
function freshnessOf(headers: http.IncomingHttpHeaders, earlier?: Freshness): Freshness {
  const cacheControl = headers['cache-control']?.toLowerCase() ?? earlier?.cacheControl;
  const { expires, date, age, pragma, vary } = headers;
  // No guess from Last-Modified: content is reused without asking only for as long as its server allows.
  const policy = new CachePolicy(
    { headers: {} },
    { headers: { 'cache-control': cacheControl, expires, date, age, pragma, vary } },
    { shared: false, cacheHeuristic: 0 },
  );
  return {
    etag: headers.etag ?? earlier?.etag,
    lastModified: headers['last-modified'] ?? earlier?.lastModified,
    cacheControl,
    checkedAt: Date.now(),
    lifetimeMs: Math.max(0, Math.round((policy.maxAge() - policy.age()) * 1000)) || 0,
  };
}
