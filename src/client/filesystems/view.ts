// `viewfs:`, in which a mount table in the configuration leads each path to another filesystem.
import { posix } from 'node:path';
import { type FileStatus, pathOf, type WritableFileSystem } from '../../cache/download/filesystem.ts';
import { missing, NeedsHadoopJars } from './common.ts';

const TABLES = 'fs.viewfs.mounttable';
/** One that only holds mount points. */
const INNER_DIRECTORY: FileStatus = { name: '', isDirectory: true, length: 0, modifiedAt: 0, permission: 0o555 };

export interface Mount {
  /** With a slash at its end. */
  readonly point: string;
  readonly target: string;
}

const asDirectory = (path: string): string => posix.join('/', path, '/');

const tableOf = (settings: ReadonlyMap<string, string>, name: string): string =>
  name || (settings.get(`${TABLES}.default.name.key`) ?? 'default');

/** The directory that holds the users' homes, if the table says. */
export const homePrefixOf = (settings: ReadonlyMap<string, string>, name: string): string | undefined =>
  settings.get(`${TABLES}.${tableOf(settings, name)}.homedir`)?.trim();

/** The deepest first. */
export function mountTable(settings: ReadonlyMap<string, string>, name: string): Mount[] {
  if (settings.has(`${TABLES}.path`)) throw new NeedsHadoopJars('a mount table that is in a file of its own');
  const table = tableOf(settings, name);
  const prefix = `${TABLES}.${table}.link`;
  const mounts = [...settings].flatMap(([key, value]) => {
    if (!key.startsWith(prefix)) return [];
    const rest = key.slice(prefix.length);
    if (!/^(\.|Fallback$|MergeSlash$)/.test(rest)) throw new NeedsHadoopJars(`the mount ${key}`);
    return { point: asDirectory(rest.startsWith('.') ? rest.slice(1) : ''), target: value.trim() };
  });
  if (mounts.length === 0) throw new Error(`the cluster's configuration has no mount table named ${table}`);
  return mounts.sort((a, b) => b.point.length - a.point.length);
}

export const mountOf = (mounts: readonly Mount[], path: string): Mount | undefined =>
  mounts.find(({ point }) => asDirectory(path).startsWith(point));

export const pathInTarget = ({ point, target }: Mount, path: string): string =>
  posix.join(pathOf(target), path.slice(point.length));

export function viewFileSystem(
  mounts: readonly Mount[],
  fileSystemOf: (url: string) => WritableFileSystem,
): WritableFileSystem {
  const opened = new Map<Mount, WritableFileSystem>();

  async function at<Result>(
    path: string,
    act: (target: WritableFileSystem, path: string) => Promise<Result>,
  ): Promise<Result> {
    const mount = mountOf(mounts, path);
    if (!mount) throw missing(path);
    const target = opened.get(mount) ?? fileSystemOf(mount.target);
    opened.set(mount, target);
    return act(target, pathInTarget(mount, path));
  }

  function isInner(path: string): boolean {
    const isAboveMount = mounts.some(({ point }) => point !== asDirectory(path) && point.startsWith(asDirectory(path)));
    return isAboveMount && (mountOf(mounts, path)?.point ?? '/') === '/';
  }

  return {
    stat: async (path) => (isInner(path) ? INNER_DIRECTORY : at(path, (target, there) => target.stat(there))),
    list: (path) => at(path, (target, there) => target.list(there)),
    open: (path) => at(path, (target, there) => target.open(there)),
    makeShared: (path) => at(path, (target, there) => target.makeShared(there)),
    upload: (file, path) => at(path, (target, there) => target.upload(file, there)),
  };
}
