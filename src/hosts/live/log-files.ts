// Containers' logs on this machine's disk.
import { createReadStream, existsSync, statSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type { ContainerId } from '../../records/ids.ts';
import type { LogSummary } from '../../records/summaries.ts';

const MOST_BYTES = 8192;
/** With no slash and no leading dot, a name cannot lead out of the directory. */
const FILE_NAME = /^[^./\0][^/\0]*$/;

/** Many applications have no logs, and a failed `readdir` costs far more than a look. */
const namesIn = async (directory: string): Promise<string[]> =>
  existsSync(directory) ? (await readdir(directory).catch(() => [])).sort() : [];

/** Undefined if a container's log directory has no such log. */
export async function logSize(directory: string, name: string): Promise<number | undefined> {
  const stats = FILE_NAME.test(name) ? await stat(`${directory}/${name}`).catch(() => undefined) : undefined;
  return stats?.isFile() ? stats.size : undefined;
}

export async function logFiles(directory: string): Promise<LogSummary[]> {
  const names = await namesIn(directory);
  const sizes = await Promise.all(names.map((name) => logSize(directory, name)));
  return names.flatMap((name, index) => (sizes[index] === undefined ? [] : { name, size: sizes[index] }));
}

/** The containers that have written logs, given their application's log directory. */
export const loggedContainers = async (directory: string): Promise<ContainerId[]> =>
  (await namesIn(directory)).filter((name) => name.startsWith('container_'));

/** The last lines of a log, or nothing if there is no such file. */
export async function logTail(path: string, lines: number): Promise<string> {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (!size) return '';
  const end = await text(createReadStream(path, { start: Math.max(0, size - MOST_BYTES) }));
  return end.trimEnd().split('\n').slice(-lines).join('\n');
}
