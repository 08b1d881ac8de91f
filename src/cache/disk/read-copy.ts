import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { InputError } from '../../runtime/errors.ts';
import type { StoredCopy } from './copy-store.ts';

/** Up to this size, reading takes less time than the four trips to Node's thread pool that `readFile` makes. */
const MOST_READ_AT_ONCE = 512 * 1024;

export async function readCopy({ path, size, isTree }: StoredCopy): Promise<Buffer> {
  if (isTree) throw new InputError('This lease is a directory; read the files in lease.path.');
  return size <= MOST_READ_AT_ONCE ? readFileSync(path) : readFile(path);
}
