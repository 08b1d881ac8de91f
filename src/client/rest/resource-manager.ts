// Reads the web server of a ResourceManager: Hadoop's, or that of `yarnlet up`.
import type { IncomingMessage } from 'node:http';
import { MAX_SNAPSHOT_BYTES } from '../../hadoop/answers/snapshot.ts';
import type { Conf } from '../../hadoop/config/read.ts';
import { Fields } from '../../hadoop/traces/fields.ts';
import { ClusterError, InputError } from '../../runtime/errors.ts';
import { UnreachableError } from '../errors.ts';
import { type HttpCaller, request } from '../http.ts';
import { readSettings, webUrls } from '../rpc/settings.ts';
import type { SecurityOptions } from '../security/security.ts';

export const CLUSTER_PATH = '/ws/v1/cluster';
/** Where a link that is copied from the browser goes on past the server's own address. */
const PAGE = /\/(cluster|ui2|ws\/v1|proxy|conf)(\/.*)?$|\/$/;
const LONGEST_QUOTE = 200;

export const isUrl = (text: unknown): text is string => typeof text === 'string' && /^https?:\/\//i.test(text);

/** The server will not give this answer, which it may not have. Others may still come. */
export class AnswerRefused extends ClusterError {}

async function bodyOf(response: IncomingMessage, where: string): Promise<string> {
  let text = '';
  try {
    for await (const piece of response.setEncoding('utf8')) {
      if (text.length + piece.length > MAX_SNAPSHOT_BYTES)
        throw new ClusterError(`The answer of ${where} is longer than ${MAX_SNAPSHOT_BYTES / 2 ** 20} MB.`);
      text += piece;
    }
  } catch (failure) {
    throw failure instanceof ClusterError ? failure : new UnreachableError(`The answer of ${where} was cut short.`);
  }
  return text;
}

function refusal(status: number, where: string, body: string, { user }: HttpCaller): AnswerRefused {
  const said = /"message"\s*:\s*"((?:[^"\\]|\\.)+)"|<title>([^<]+)/.exec(body)?.slice(1).find(Boolean);
  const quote = said ? `: ${said.slice(0, LONGEST_QUOTE)}` : '';
  if (status === 401 || status === 403)
    return new AnswerRefused(`${where} is denied${user ? ` to ${user}` : ''} (HTTP ${status})${quote}`);
  return new AnswerRefused(`${where} answered with HTTP ${status}${quote}`);
}

export class ResourceManagerWeb {
  /** Without a slash at its end. */
  readonly url: string;
  readonly user: string;
  readonly #caller: HttpCaller;

  constructor(url: string, user: string, caller: HttpCaller) {
    this.url = url;
    this.user = user;
    this.#caller = caller;
  }

  #send(path: string, query?: Record<string, string>): Promise<IncomingMessage> {
    return request(this.#caller, this.url + path, { query, headers: { accept: 'application/json' } });
  }

  async get(path: string, query?: Record<string, string>): Promise<unknown> {
    const where = this.url + path;
    const response = await this.#send(path, query);
    const body = await bodyOf(response, where);
    if (response.statusCode !== 200) throw refusal(response.statusCode ?? 0, where, body, this.#caller);
    if (!/^\s*(\{|null)/.test(body))
      throw new AnswerRefused(`${where} does not answer with JSON, as a ResourceManager does.`);
    try {
      return JSON.parse(body) ?? {};
    } catch {
      throw new ClusterError(`The answer of ${where} was cut short, or is malformed.`);
    }
  }

  async info(): Promise<Fields> {
    return new Fields(await this.get(`${CLUSTER_PATH}/info`), this.url).object('clusterInfo');
  }

  /** The URL to which a standby sends its callers, unless that would leave HTTPS. */
  async redirection(): Promise<string | undefined> {
    const { headers } = (await this.#send(`${CLUSTER_PATH}/metrics`)).resume();
    // Hadoop 2 has browsers refresh, and does not redirect.
    const target = headers.location ?? /url=(\S+)/.exec(String(headers.refresh))?.[1];
    const isSafe =
      isUrl(target) && URL.canParse(target) && (target.startsWith('https:') || this.url.startsWith('http:'));
    return isSafe ? baseOf(target) : undefined;
  }
}

function baseOf(address: string): string {
  if (!URL.canParse(address)) throw new InputError(`${address} is not a URL.`);
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(PAGE, '');
}

export interface ActiveResourceManager {
  readonly web: ResourceManagerWeb;
  readonly hadoopVersion: string;
  /** Whether it is `yarnlet up`. */
  readonly isOwn: boolean;
}

/** By the URL of either of a pair or by the cluster's configuration. */
export async function activeResourceManager(
  target: Conf,
  options: SecurityOptions = {},
): Promise<ActiveResourceManager> {
  const { http, user, properties } = await readSettings(isUrl(target) ? {} : target, options);
  const urls = new Set(isUrl(target) ? [baseOf(target)] : webUrls(properties));
  // Only these, and not one to which a standby redirects.
  for (const url of urls) http.spnego?.admit(url);
  const failures: ClusterError[] = [];
  for (const url of urls) {
    const web = new ResourceManagerWeb(url, user, http);
    try {
      const info = await web.info();
      const state = info.optionalText('haState') ?? 'ACTIVE';
      const [hadoopVersion = 'unknown', build] = ['hadoopVersion', 'hadoopBuildVersion'].map((key) =>
        info.optionalText(key),
      );
      if (state === 'ACTIVE') return { web, hadoopVersion, isOwn: build === 'yarnlet' };
      failures.push(new ClusterError(`${url} is ${state}`));
      // A configuration that lists several has the active one among them.
      const active = urls.size === 1 && (await web.redirection());
      if (active) urls.add(active);
    } catch (failure) {
      if (!(failure instanceof ClusterError) || urls.size === 1) throw failure;
      failures.push(failure);
    }
  }
  throw new UnreachableError(`No ResourceManager is active: ${failures.map(({ message }) => message).join('; ')}`);
}
