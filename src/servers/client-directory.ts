// The directory that `HADOOP_CONF_DIR` names for a served cluster.
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { configurationXml } from '../hadoop/config/write-xml.ts';
import { PRIVATE_DIRECTORY, PRIVATE_FILE } from '../hosts/live/disk/files.ts';
import { InputError } from '../records/errors.ts';
import { envScript, shellWord } from './client-environment.ts';

/** Marks a directory as ours to overwrite. */
const MARKER = '.written-by-yarnlet';

/** Each file is overridden by the defaults of those after it, so a key counts only in its own. The first match wins. */
const SITE_FILES = [
  ['mapred-site.xml', /^(mapreduce|mapred|yarn\.app\.mapreduce)\./],
  ['yarn-site.xml', /^yarn\./],
  ['core-site.xml', /^/],
] as const;

/** Hadoop's commands run these, and one that sets `HADOOP_CONF_DIR` would take them to another cluster. */
const ENV_SCRIPT = /-env\.sh$/;

/** A new file, so that neither an old file's mode nor a link in its place can give the content away. */
export function writePrivateFile(path: string, content: string | Uint8Array): void {
  rmSync(path, { force: true });
  writeFileSync(path, content, { mode: PRIVATE_FILE, flag: 'wx' });
}

/** Makes the directory, unless that would overwrite the user's own files. */
function claim(confDir: string, userDir: string | undefined): void {
  mkdirSync(confDir, { recursive: true, mode: PRIVATE_DIRECTORY });
  const entries = readdirSync(confDir, { withFileTypes: true });
  const isOurs = entries.length === 0 || existsSync(join(confDir, MARKER));
  if (!isOurs || (userDir !== undefined && realpathSync(userDir) === realpathSync(confDir))) {
    throw new InputError(`The client configuration would overwrite ${confDir}. Choose another state directory.`);
  }
  writePrivateFile(join(confDir, MARKER), 'Each `yarnlet up` replaces the site files, scripts and links here.\n');
  for (const entry of entries) {
    if (entry.isSymbolicLink() || ENV_SCRIPT.test(entry.name)) rmSync(join(confDir, entry.name));
  }
}

/** Writes the site files, and links to whatever else the user's directory holds, such as hive-site.xml. */
export function writeClientDirectory(confDir: string, settings: ReadonlyMap<string, string>, userDir?: string): void {
  claim(confDir, userDir);
  const fileOf = (key: string) => SITE_FILES.find(([, keys]) => keys.test(key))?.[0];
  for (const [file] of SITE_FILES) {
    writePrivateFile(join(confDir, file), configurationXml([...settings].filter(([key]) => fileOf(key) === file)));
  }
  if (userDir === undefined) return;
  for (const entry of readdirSync(userDir, { withFileTypes: true })) {
    const [theirs, ours] = [resolve(userDir, entry.name), join(confDir, entry.name)];
    if (entry.isDirectory() || existsSync(ours)) continue;
    if (ENV_SCRIPT.test(entry.name)) writePrivateFile(ours, envScript(shellWord(theirs), confDir));
    else symlinkSync(theirs, ours);
  }
}
