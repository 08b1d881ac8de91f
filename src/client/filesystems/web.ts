import { text } from 'node:stream/consumers';
import type { FileStatus, WritableFileSystem } from '../../cache/download/filesystem.ts';
import { request } from '../http.ts';
import { type WebFileStatus, webHdfs, webHdfsCall } from '../rpc/web-hdfs.ts';
import { missing, NAMENODE_RETRY, UNFINISHED } from './common.ts';

const statusOf = ({ pathSuffix, type, length, modificationTime, permission }: WebFileStatus): FileStatus => ({
  name: pathSuffix,
  isDirectory: type === 'DIRECTORY',
  length,
  modifiedAt: modificationTime,
  permission: Number.parseInt(permission, 8),
});

/** `webhdfs:` and `swebhdfs:`, given each NameNode's origin. */
export function webFileSystem(nameNodes: string[], user: string, signal: AbortSignal): WritableFileSystem {
  const { timeoutMs } = NAMENODE_RETRY;
  const settings = { nameNodes, http: { user, timeoutMs }, retry: NAMENODE_RETRY };
  const call = webHdfsCall(settings);
  return {
    async stat(path) {
      const { FileStatus: status } = await call('GET', path, { op: 'GETFILESTATUS' });
      if (!status) throw missing(path);
      return statusOf(status);
    },
    list: async (path) =>
      ((await call('GET', path, { op: 'LISTSTATUS' })).FileStatuses?.FileStatus ?? []).map(statusOf),
    async open(path) {
      const { Location: dataNode = '' } = await call('GET', path, { op: 'OPEN', noredirect: 'true' });
      // The DataNode's address already says who calls.
      const response = await request({ timeoutMs }, dataNode, { signal });
      if (response.statusCode !== 200) throw new Error(`the DataNode refused: ${await text(response)}`);
      return response;
    },
    makeShared: (path) => call('PUT', path, { op: 'MKDIRS', permission: '1777' }),
    async upload(file, destination) {
      await webHdfs(settings).upload(file, destination + UNFINISHED);
      await call('PUT', destination + UNFINISHED, { op: 'RENAME', destination });
    },
  };
}
