// HDFS's REST interface. Each request is repeated until the active NameNode answers, so each must be safe to repeat.
import { createReadStream } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../cache/abort.ts';
import type { ErrorAnswer } from '../../hadoop/wire/rest.ts';
import { escapedPath } from '../../records/local-resource.ts';
import { ClusterError, InputError, messageOf } from '../../runtime/errors.ts';
import { UnreachableError } from '../errors.ts';
import { type NameNodeRetry, nameNodeRetry, webOriginsOf } from '../filesystems/name-nodes.ts';
import { type HttpCaller, request } from '../http.ts';
import { type Properties, textAt } from './settings.ts';

const TRY_ELSEWHERE = ['StandbyException', 'RetriableException', 'ObserverRetryOnActiveException'];
/** As many as Hadoop's client tries for a block. */
const DATANODE_TRIES = 4;
/** A wait that is shorter than this is not worth a warning. */
const QUIET_WAIT_MS = 5000;

export interface WebFileStatus {
  readonly pathSuffix: string;
  readonly type: string;
  readonly length: number;
  readonly modificationTime: number;
  /** In octal. */
  readonly permission: string;
}

interface Answer extends ErrorAnswer {
  readonly FileStatus?: WebFileStatus;
  readonly FileStatuses?: { readonly FileStatus: readonly WebFileStatus[] };
  readonly Location?: string;
}

export interface WebHdfsSettings {
  /** An `hdfs:`, `webhdfs:` or `swebhdfs:` URL. */
  readonly filesystem: URL;
  readonly properties: Properties;
  readonly http: HttpCaller;
  /** What the caller has chosen in place of the configuration's. */
  readonly chosenRetry?: Partial<NameNodeRetry>;
}

export interface WebHdfsOptions {
  readonly signal?: AbortSignal;
  readonly warn?: (warning: string) => void;
}

type Query = Readonly<Record<string, string>>;

/** HDFS has understood, and says no. */
export class HdfsRefusal extends InputError {
  /** The Java class's simple name. */
  readonly exception: string;

  constructor(exception: string, reason: string) {
    super(`HDFS: ${reason}`);
    this.exception = exception;
  }
}

function parsed(body: string): Answer | undefined {
  try {
    return JSON.parse(body || '{}') ?? undefined;
  } catch {
    return undefined;
  }
}

/** Throws an `UnreachableError` for whatever another try may mend. */
async function answerOf(response: IncomingMessage, host: string): Promise<Answer> {
  const { statusCode = 0 } = response;
  const body = await text(response).catch(() => {
    throw new UnreachableError(`${host} cut its answer short`);
  });
  const answer = parsed(body);
  if (answer?.RemoteException) {
    const { exception, message } = answer.RemoteException;
    const [reason = ''] = (message || exception).split('\n');
    // A standby that is shown a token wraps its refusal in a SecurityException.
    const isStandby = exception === 'SecurityException' && reason.includes('StandbyException');
    if (isStandby || TRY_ELSEWHERE.includes(exception)) throw new UnreachableError(`${host}: ${reason}`);
    throw new HdfsRefusal(exception, reason);
  }
  if (answer && statusCode < 300) return answer;
  if (statusCode >= 500) throw new UnreachableError(`${host} answered ${statusCode}`);
  throw new ClusterError(
    `${host} answered ${statusCode}, and not as WebHDFS does. Check dfs.namenode.http-address and dfs.http.policy.`,
  );
}

/** Paths are absolute, and are not escaped. It connects to nothing until it is used. */
export class WebHdfs {
  readonly #settings: WebHdfsSettings;
  readonly #options: WebHdfsOptions;
  readonly #retry: NameNodeRetry;
  readonly #headers: Record<string, string> = {};
  #origins: Promise<string[]> | undefined;
  /** Which of them answered last. */
  #active = 0;
  #hasWarned = false;

  constructor(settings: WebHdfsSettings, options: WebHdfsOptions = {}) {
    const { filesystem, properties, chosenRetry } = settings;
    this.#settings = settings;
    this.#options = options;
    const configured = nameNodeRetry(filesystem, properties);
    const { maxWaitMs = configured.maxWaitMs, retryIntervalMs = configured.retryIntervalMs } = chosenRetry ?? {};
    this.#retry = { ...configured, maxWaitMs, retryIntervalMs };
    if (textAt(properties, 'dfs.webhdfs.rest-csrf.enabled')?.toLowerCase() === 'true') {
      this.#headers[textAt(properties, 'dfs.webhdfs.rest-csrf.custom-header') ?? 'X-XSRF-HEADER'] = '""';
    }
  }

  /** Asks whichever NameNode is active. */
  async call(method: string, path: string, query: Query): Promise<Answer> {
    const { filesystem, properties, http } = this.#settings;
    const { signal } = this.#options;
    this.#origins ??= webOriginsOf(filesystem, properties);
    const origins = await this.#origins;
    for (const startedAt = performance.now(); ; ) {
      const reasons: string[] = [];
      for (let tries = 0, at = this.#active; tries < origins.length; tries++, at = (at + 1) % origins.length) {
        const url = new URL(`${origins[at]}/webhdfs/v1${escapedPath(path)}`);
        http.spnego?.admit(url);
        try {
          const response = await request(http, url, { method, query, headers: this.#headers, signal });
          const answer = await answerOf(response, url.host);
          this.#active = at;
          return answer;
        } catch (failure) {
          signal?.throwIfAborted();
          if (!this.#mayPass(failure)) throw failure;
          reasons.push(messageOf(failure));
        }
      }
      await this.#pauseOrGiveUp(performance.now() - startedAt, reasons.join('; '));
    }
  }

  makeDirectory(path: string, permission = '700'): Promise<unknown> {
    return this.call('PUT', path, { op: 'MKDIRS', permission });
  }

  async status(path: string): Promise<WebFileStatus> {
    const { FileStatus: status } = await this.call('GET', path, { op: 'GETFILESTATUS' });
    if (!status) throw new ClusterError(`HDFS said nothing of ${path}.`);
    return status;
  }

  async modifiedAt(path: string): Promise<number> {
    return (await this.status(path)).modificationTime;
  }

  async list(directory: string): Promise<readonly WebFileStatus[]> {
    return (await this.call('GET', directory, { op: 'LISTSTATUS' })).FileStatuses?.FileStatus ?? [];
  }

  open(path: string): Promise<IncomingMessage> {
    return this.#atDataNode('GET', path, { op: 'OPEN' }, async (dataNode) => {
      const response = await this.#askDataNode(dataNode, 'GET');
      if (response.statusCode !== 200) await answerOf(response, dataNode.host);
      return response;
    });
  }

  /** `open` is called again for each DataNode that is tried. */
  async write(open: () => Readable, path: string): Promise<void> {
    await this.#atDataNode('PUT', path, { op: 'CREATE', permission: '700', overwrite: 'true' }, async (dataNode) => {
      const body = open();
      const response = await this.#askDataNode(dataNode, 'PUT', body).catch((failure) => {
        // A source that cannot be read breaks the connection too, but is no fault of the DataNode's.
        throw body.errored && body.errored !== failure.cause ? body.errored : failure;
      });
      await answerOf(response, dataNode.host).finally(() => body.destroy());
    });
  }

  upload(file: string, path: string): Promise<void> {
    return this.write(() => createReadStream(file), path);
  }

  remove(path: string): Promise<unknown> {
    return this.call('DELETE', path, { op: 'DELETE', recursive: 'true' });
  }

  #mayPass(failure: unknown): boolean {
    const isSafeMode = failure instanceof HdfsRefusal && failure.exception === 'SafeModeException';
    return failure instanceof UnreachableError || (isSafeMode && this.#retry.waitsOutSafeMode);
  }

  async #pauseOrGiveUp(waitedMs: number, why: string): Promise<void> {
    const { maxWaitMs, retryIntervalMs } = this.#retry;
    const { signal, warn } = this.#options;
    const name = this.#settings.filesystem.host;
    if (waitedMs >= maxWaitMs) throw new UnreachableError(`No NameNode of ${name} serves WebHDFS. ${why}`);
    if (waitedMs >= QUIET_WAIT_MS && !this.#hasWarned) {
      this.#hasWarned = true;
      warn?.(`waiting up to ${Math.round(maxWaitMs / 1000)} s for a NameNode of ${name} to serve WebHDFS. ${why}`);
    }
    // Many calls may wait on the one signal.
    await (signal ? unlessAborted(sleep(retryIntervalMs), signal) : sleep(retryIntervalMs));
  }

  /** The DataNode's address already says who calls. */
  #askDataNode(dataNode: URL, method: string, body?: Readable): Promise<IncomingMessage> {
    const headers = { ...this.#headers, ...(body && { 'Content-Type': 'application/octet-stream' }) };
    const { timeoutMs, agent } = this.#settings.http;
    return request({ timeoutMs, agent }, dataNode, { method, headers, body, signal: this.#options.signal });
  }

  /** The address holds a token, and what goes there is the user's data. */
  async #demandProtection({ protocol, host }: URL): Promise<void> {
    if (protocol === 'https:') return;
    const { properties, http } = this.#settings;
    if ((await this.#origins)?.some((origin) => origin.startsWith('https:'))) {
      throw new InputError(
        `HDFS is reached by HTTPS, and names its DataNode ${host} by HTTP. Check that node's dfs.http.policy.`,
      );
    }
    if (http.spnego && textAt(properties, 'dfs.encrypt.data.transfer')?.toLowerCase() === 'true') {
      throw new InputError(
        'dfs.encrypt.data.transfer asks for encryption, and WebHDFS has no HTTPS here. Put the files on HDFS yourself, and give their hdfs: URLs.',
      );
    }
  }

  /** A NameNode makes one for each address that it gives, which would otherwise be good for a day. */
  async #cancelTokenIn(dataNode: URL): Promise<void> {
    const token = dataNode.searchParams.get('delegation');
    if (!token) return;
    const briefly = new WebHdfs({ ...this.#settings, chosenRetry: { maxWaitMs: QUIET_WAIT_MS } });
    [briefly.#origins, briefly.#active] = [this.#origins, this.#active];
    await briefly
      .call('PUT', '/', { op: 'CANCELDELEGATIONTOKEN', token })
      .catch(() => this.#options.warn?.('the token of an upload to HDFS could not be cancelled'));
  }

  /** The NameNode names a DataNode, and goes on naming one that has died for some time unless it is told not to. */
  async #atDataNode<Result>(method: string, path: string, query: Query, act: (dataNode: URL) => Promise<Result>) {
    const failed = new Set<string>();
    const locate = (excluded: Query = {}) => this.call(method, path, { ...query, ...excluded, noredirect: 'true' });
    for (let tries = 1; ; tries++) {
      // If there is no other, those that failed get another chance.
      const { Location: location = '' } = await (failed.size === 0
        ? locate()
        : locate({ excludedatanodes: [...failed].join() }).catch((failure) =>
            failure instanceof HdfsRefusal ? locate() : Promise.reject(failure),
          ));
      if (!URL.canParse(location)) throw new ClusterError(`HDFS named no DataNode for ${path}.`);
      const dataNode = new URL(location);
      try {
        await this.#demandProtection(dataNode);
        return await act(dataNode);
      } catch (failure) {
        this.#options.signal?.throwIfAborted();
        if (!this.#mayPass(failure)) throw failure;
        if (tries === DATANODE_TRIES) throw new UnreachableError(`No DataNode serves ${path}. ${messageOf(failure)}`);
        failed.add(dataNode.hostname);
      } finally {
        // A download is still under way.
        if (method === 'PUT') await this.#cancelTokenIn(dataNode);
      }
      await sleep(this.#retry.retryIntervalMs);
    }
  }
}
