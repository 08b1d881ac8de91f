// Spark and MapReduce keep their histories in directories, among files that hold no history.
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError } from '../../records/errors.ts';
import { unreadableFile } from '../text-stream.ts';

/** A JobHistory server's directories are four deep. This also ends a circle of links. */
const MAX_DEPTH = 16;
/** Checksums, the mark of a rolled Spark log, and what MapReduce writes beside a `.jhist`. */
const COMPANION = /\.crc$|^appstatus_|^job_\d+_\d+(_conf\.xml|\.summary)(_tmp)?$/;

async function* filesIn(directory: string, depth: number): AsyncGenerator<string> {
  if (depth > MAX_DEPTH) throw new InputError(`${directory}: directories may be nested at most ${MAX_DEPTH} deep`);
  const names = await readdir(directory).catch((failure) => Promise.reject(unreadableFile(directory, failure)));
  for (const path of names.sort().flatMap((name) => (name.startsWith('.') ? [] : join(directory, name)))) {
    const found = await stat(path).catch((failure) => Promise.reject(unreadableFile(path, failure)));
    if (found.isDirectory()) yield* filesIn(path, depth + 1);
    else if (found.size > 0) yield path;
  }
}

/** The files that are named, and those in the directories that are named, but for hidden and empty ones. */
export async function filesAt(paths: readonly string[]): Promise<string[]> {
  const files = new Set<string>();
  for (const path of paths) {
    const found = await stat(path).catch(() => undefined);
    for await (const file of found?.isDirectory() ? filesIn(path, 1) : [path]) files.add(file);
  }
  return [...files].filter((file) => !COMPANION.test(basename(file)));
}
