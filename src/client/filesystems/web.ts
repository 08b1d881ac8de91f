import type { FileStatus, WritableFileSystem } from '../../cache/download/filesystem.ts';
import type { Properties } from '../rpc/settings.ts';
import { type WebFileStatus, WebHdfs } from '../rpc/web-hdfs.ts';
import { UNFINISHED } from './common.ts';
import { nameNodeRetry } from './name-nodes.ts';

const statusOf = ({ pathSuffix, type, length, modificationTime, permission }: WebFileStatus): FileStatus => ({
  name: pathSuffix,
  isDirectory: type === 'DIRECTORY',
  length,
  modifiedAt: modificationTime,
  permission: Number.parseInt(permission, 8),
});

/** `webhdfs:` and `swebhdfs:`. */
export function webFileSystem(
  filesystem: URL,
  properties: Properties,
  user: string,
  signal: AbortSignal,
): WritableFileSystem {
  const { timeoutMs } = nameNodeRetry(filesystem, properties);
  const web = new WebHdfs({ filesystem, properties, http: { user, timeoutMs } }, { signal });
  return {
    stat: async (path) => statusOf(await web.status(path)),
    list: async (path) => (await web.list(path)).map(statusOf),
    open: (path) => web.open(path),
    makeShared: (path) => web.makeDirectory(path, '1777'),
    async upload(file, destination) {
      await web.upload(file, destination + UNFINISHED);
      await web.call('PUT', destination + UNFINISHED, { op: 'RENAME', destination });
    },
  };
}
