import { constants, createReadStream } from 'node:fs';
import { copyFile, mkdir, readdir, rename, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { PRIVATE_DIRECTORY } from '../../cache/disk/files.ts';
import type { FileStatus, WritableFileSystem } from '../../cache/download/filesystem.ts';
import { UNFINISHED } from './common.ts';

async function statusOf(path: string): Promise<FileStatus> {
  const stats = await stat(path);
  const [isDirectory, modifiedAt] = [stats.isDirectory(), Math.trunc(stats.mtimeMs)];
  return { name: basename(path), isDirectory, length: stats.size, modifiedAt, permission: stats.mode & 0o777 };
}

export const localFileSystem: WritableFileSystem = {
  stat: statusOf,
  list: async (directory) => Promise.all((await readdir(directory)).map((name) => statusOf(join(directory, name)))),
  open: async (path) => createReadStream(path),
  // Here every user is the cluster's own.
  makeShared: (path) => mkdir(path, { recursive: true, mode: PRIVATE_DIRECTORY }),
  async upload(file, path) {
    await mkdir(dirname(path), { recursive: true, mode: PRIVATE_DIRECTORY });
    await copyFile(file, path + UNFINISHED, constants.COPYFILE_FICLONE);
    await rename(path + UNFINISHED, path);
  },
};
