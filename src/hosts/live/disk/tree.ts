import { lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';

/** Synchronous calls are several times faster than the thread pool, so a walk makes them, and pauses this often. */
const ENTRIES_PER_TURN = 256;

export interface Walk {
  /** Goes through symbolic links, leaving out those that dangle or loop. */
  readonly follow?: boolean;
  readonly skip?: (path: string) => boolean;
}

function statsOf(path: string, follow = false): Stats | undefined {
  try {
    return (follow ? statSync : lstatSync)(path, { throwIfNoEntry: false });
  } catch (failure) {
    if ((failure as NodeJS.ErrnoException).code === 'ELOOP') return undefined;
    throw failure;
  }
}

/** Visits `root` and all beneath it, each directory before its entries are read. A missing root has no entries. */
export async function visitTree(
  root: string,
  visit: (path: string, stats: Stats) => void | Promise<void>,
  { follow = false, skip }: Walk = {},
): Promise<void> {
  const waiting = [{ path: root, ancestors: [] as readonly string[] }];
  for (let next = waiting.pop(), count = 1; next; next = waiting.pop(), count++) {
    if (count % ENTRIES_PER_TURN === 0) await setImmediate();
    const { path } = next;
    const stats = statsOf(path, follow);
    const inode = `${stats?.dev}:${stats?.ino}`;
    if (!stats || next.ancestors.includes(inode) || skip?.(path)) continue;
    await visit(path, stats);
    if (!stats.isDirectory()) continue;
    const ancestors = follow ? [...next.ancestors, inode] : next.ancestors;
    for (const name of readdirSync(path)) waiting.push({ path: `${path}/${name}`, ancestors });
  }
}

const filePrint = ({ size, mtimeMs }: Stats): string => `${size}:${mtimeMs}`;

/** Changes when a file does, or when a file in a tree is written, added, renamed or removed. Undefined if it is gone. */
export async function fingerprint(root: string, walk: Walk = {}): Promise<string | undefined> {
  const top = statsOf(root, walk.follow);
  if (!top?.isDirectory()) return top && filePrint(top);
  const { createHash } = await import('node:crypto');
  const hash = createHash('sha256');
  const add = (path: string, stats: Stats): void => {
    if (!stats.isDirectory()) hash.update(`${path.slice(root.length)}\0${filePrint(stats)}\0`);
  };
  // Python writes its bytecode beside any module that it imports, and checks it against the source by itself.
  await visitTree(root, add, { ...walk, skip: (path) => basename(path) === '__pycache__' || !!walk.skip?.(path) });
  return hash.digest('base64url').slice(0, 22);
}
