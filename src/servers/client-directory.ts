// The directory that `HADOOP_CONF_DIR` names for a served cluster. Only what an earlier start wrote there is replaced.
import { createHash } from 'node:crypto';
import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { PRIVATE_DIRECTORY, PRIVATE_FILE, parseJson } from '../cache/disk/files.ts';
import { InputError } from '../runtime/errors.ts';

export type ClientFile = { readonly text: string } | { readonly link: string };

/** Holds the digest of each file and link that we wrote, by name. */
const MARKER = '.written-by-yarnlet';

/** A new file, so that neither an old file's mode nor a link in its place can give the content away. */
export function writePrivateFile(path: string, content: string | Uint8Array): void {
  const fd = openSync(path, 'wx', PRIVATE_FILE);
  try {
    writeFileSync(fd, content);
  } catch (failure) {
    // The part that fitted on a full disk would pass for someone's edit.
    rmSync(path);
    throw failure;
  } finally {
    closeSync(fd);
  }
}

const digestOf = (file: ClientFile): string => createHash('sha256').update(JSON.stringify(file)).digest('hex');

function read(path: string): ClientFile | undefined {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return { link: readlinkSync(path) };
  return stats.isFile() ? { text: readFileSync(path, 'utf8') } : undefined;
}

/** Under a marker that lists no digests, our files are known by their form. */
function looksWritten(name: string, file: ClientFile): boolean {
  if ('link' in file) return isAbsolute(file.link) && basename(file.link) === name;
  if (name.endsWith('-env.sh')) return /^if \[ -f .*\nexport HADOOP_CONF_DIR=.*\n.*YARN_CONF_DIR.*\n$/.test(file.text);
  return /^(core|yarn|mapred)-site\.xml$/.test(name);
}

const overwriting = (path: string, why: string): InputError =>
  new InputError(
    `The client configuration would overwrite ${path}, ${why}. Move it away, or choose another state directory.`,
  );

/** The entries that we wrote and nobody has changed since. It throws if any other has one of the `wanted` names. */
export function replaceableEntries(confDir: string, wanted: readonly string[]): string[] {
  if (!lstatSync(confDir, { throwIfNoEntry: false })) return [];
  const names = statSync(confDir, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(confDir) : undefined;
  if (names?.length === 0) return [];
  if (!names?.includes(MARKER)) throw overwriting(confDir, 'which yarnlet did not make');
  const digests = parseJson<Record<string, string>>(readFileSync(join(confDir, MARKER), 'utf8').trim());
  const ours = names.filter((name) => {
    const file = (!digests || Object.hasOwn(digests, name)) && read(join(confDir, name));
    if (!file || !digests) return file && looksWritten(name, file);
    // A start that was cut short may have made the file, and no more.
    return digests[name] === digestOf(file) || ('text' in file && file.text === '');
  });
  const inTheWay = wanted.find((name) => names.includes(name) && !ours.includes(name));
  if (inTheWay) throw overwriting(join(confDir, inTheWay), 'which someone else has written or changed');
  return ours;
}

export function writeClientDirectory(confDir: string, files: ReadonlyMap<string, ClientFile>): void {
  for (const name of replaceableEntries(confDir, [...files.keys()])) rmSync(join(confDir, name));
  mkdirSync(confDir, { recursive: true, mode: PRIVATE_DIRECTORY });
  // First, so that a start which is cut short leaves no file unlisted.
  const digests = Object.fromEntries(Array.from(files, ([name, file]) => [name, digestOf(file)]));
  writeFileSync(join(confDir, MARKER), `${JSON.stringify(digests)}\n`, { mode: PRIVATE_FILE });
  for (const [name, file] of files) {
    if ('link' in file) symlinkSync(file.link, join(confDir, name));
    else writePrivateFile(join(confDir, name), file.text);
  }
}
