import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../../cache/disk/files.ts';
import type { ErrorAnswer } from '../../hadoop/wire/rest.ts';
import { escapedPath } from '../../records/local-resource.ts';
import { ClusterError, InputError } from '../../runtime/errors.ts';
import { UnreachableError } from '../errors.ts';
import { request } from '../http.ts';
import type { RemoteSettings } from './settings.ts';

const TRY_ELSEWHERE = ['StandbyException', 'RetriableException'];

export interface WebFileStatus {
  readonly pathSuffix: string;
  readonly type: string;
  readonly length: number;
  readonly modificationTime: number;
  /** In octal. */
  readonly permission: string;
}

type WebHdfsSettings = Pick<RemoteSettings, 'nameNodes' | 'http' | 'retry'>;

interface Answer extends ErrorAnswer {
  readonly FileStatus?: WebFileStatus;
  readonly FileStatuses?: { readonly FileStatus: readonly WebFileStatus[] };
  readonly Location?: string;
}

/** Gives a way to call whichever NameNode is active. */
export function webHdfsCall({ nameNodes, http, retry }: WebHdfsSettings) {
  return async function call(method: string, path: string, query: Record<string, string>): Promise<Answer> {
    const resource = `/webhdfs/v1${escapedPath(path)}`;
    const deadline = performance.now() + Math.min(retry.maxWaitMs, retry.timeoutMs);
    for (let why = '', isFailingOver = false; ; isFailingOver = false) {
      for (const origin of nameNodes) {
        try {
          const answer = (await json(await request(http, origin + resource, { method, query }))) as Answer;
          if (!answer.RemoteException) return answer;
          why = answer.RemoteException.message.split('\n')[0] ?? '';
          if (!TRY_ELSEWHERE.includes(answer.RemoteException.exception)) throw new InputError(`HDFS: ${why}`);
          isFailingOver = true;
        } catch (failure) {
          if (failure instanceof InputError) throw failure;
          why = reasonOf(failure);
        }
      }
      if (!isFailingOver || performance.now() >= deadline)
        throw new UnreachableError(`Cannot reach WebHDFS at ${nameNodes.join(' or ')}: ${why}`);
      await sleep(retry.retryIntervalMs);
    }
  };
}

/** The little of HDFS's REST interface that staging needs. Paths are absolute. */
export function webHdfs(settings: WebHdfsSettings) {
  const { http } = settings;
  const call = webHdfsCall(settings);

  async function write(open: () => Readable, path: string): Promise<void> {
    const query = { op: 'CREATE', permission: '700', overwrite: 'true', noredirect: 'true' };
    const { Location: dataNode = '' } = await call('PUT', path, query);
    const headers = { 'Content-Type': 'application/octet-stream' };
    // The DataNode's address already says who calls.
    const response = await request({ timeoutMs: http.timeoutMs }, dataNode, { method: 'PUT', headers, body: open() });
    const refusal = await text(response);
    if (response.statusCode !== 201) throw new ClusterError(`HDFS refused ${path}: ${refusal}`);
  }

  return {
    makeDirectory: (path: string): Promise<unknown> => call('PUT', path, { op: 'MKDIRS', permission: '700' }),
    upload: (file: string, path: string) => write(() => createReadStream(file), path),
    write,
    modifiedAt: async (path: string) =>
      (await call('GET', path, { op: 'GETFILESTATUS' })).FileStatus?.modificationTime ?? 0,
    remove: (path: string): Promise<unknown> => call('DELETE', path, { op: 'DELETE', recursive: 'true' }),
  };
}
