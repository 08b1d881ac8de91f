// One of Hadoop's filesystems, as a download needs it, and the checks that a NodeManager makes of a resource there.
import { posix } from 'node:path';
import type { Readable } from 'node:stream';

export interface FileStatus {
  /** The last part of its path. It is set only in a listing. */
  readonly name: string;
  readonly isDirectory: boolean;
  readonly length: number;
  readonly modifiedAt: number;
  readonly permission: number;
}

/** Paths are absolute, and are not escaped. It acts as one user. */
export interface FileSystem {
  stat(path: string): Promise<FileStatus>;
  list(directory: string): Promise<FileStatus[]>;
  open(path: string): Promise<Readable>;
}

export interface WritableFileSystem extends FileSystem {
  /** Makes a directory in which every user may make their own, unless there is one already. */
  makeShared(directory: string): Promise<unknown>;
  /** Copies a local file there, and makes the directories above it. Readers see the whole of it or nothing. */
  upload(file: string, path: string): Promise<void>;
}

/** Gives the filesystem of a URL, whose connections last until the signal aborts. */
export type OpenFileSystem = (url: string, signal: AbortSignal) => FileSystem | Promise<FileSystem>;

export const pathOf = (url: string): string =>
  decodeURIComponent(new URL(url).pathname).replace(/(?<=.)\/$/, '') || '/';

const [OTHERS_READ, OTHERS_ENTER] = [0o004, 0o001];

/** Each file and directory under a directory, parents first, by its path from there. */
export async function* walk(fileSystem: FileSystem, root: string, under = ''): AsyncGenerator<[string, FileStatus]> {
  for (const status of await fileSystem.list(posix.join(root, under))) {
    if (/^\.{0,2}$|[/\0]/.test(status.name)) throw new Error(`it holds an entry named ${JSON.stringify(status.name)}`);
    const path = posix.join(under, status.name);
    yield [path, status];
    if (status.isDirectory) yield* walk(fileSystem, root, path);
  }
}

/** The public cache is every user's, so it takes only what every user could have read at the source. */
export async function demandPublic(fileSystem: FileSystem, path: string, status: FileStatus): Promise<void> {
  const demand = ({ permission, isDirectory }: FileStatus, needed = OTHERS_READ | (isDirectory ? OTHERS_ENTER : 0)) => {
    if ((permission & needed) === needed) return;
    throw new Error('it is not publicly accessible, and so cannot be part of the public cache');
  };
  demand(status);
  if (status.isDirectory) for await (const [, entry] of walk(fileSystem, path)) demand(entry);
  for (let above = path; above !== '/'; ) {
    above = posix.dirname(above);
    demand(await fileSystem.stat(above), OTHERS_ENTER);
  }
}
