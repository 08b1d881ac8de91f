// What goes into the directory that `HADOOP_CONF_DIR` names for a served cluster.
import { configurationXml } from '../hadoop/config/write-xml.ts';
import type { ClientFile } from './client-directory.ts';
import { envScript, shellWord } from './client-environment.ts';
import { DEFAULT_FS, DEFAULT_SETTINGS, LOCAL_FS, type Settings } from './client-settings.ts';

/** What clients get of the user's configuration. */
export interface UserSettings {
  /** Those of the site files that we write, but for the default filesystem. */
  readonly settings: ReadonlyMap<string, string>;
  /** The default filesystem, by the site file that names it. Each program reads its own choice of these files. */
  readonly defaultFs: ReadonlyMap<string, string>;
  /** What a node needs to reach Hadoop's filesystems: the `fs.` and `dfs.` keys, those of hdfs-site.xml included. */
  readonly fileSystems: ReadonlyMap<string, string>;
  /** The directory's other files, such as hive-site.xml. */
  readonly files: ReadonlyMap<string, ClientFile>;
}

export const NO_USER_SETTINGS: UserSettings = {
  settings: new Map(),
  defaultFs: new Map(),
  fileSystems: new Map(),
  files: new Map(),
};

export const CORE_SITE = 'core-site.xml';

/** Each file is overridden by the defaults of those after it, so a key counts only in its own. The first match wins. */
const SITE_FILES = new Map([
  ['mapred-site.xml', /^(mapreduce|mapred|yarn\.app\.mapreduce)\./],
  ['yarn-site.xml', /^yarn\./],
  [CORE_SITE, /^/],
]);

export const WRITTEN_SITE_FILES: readonly string[] = [...SITE_FILES.keys()];

/** Every default filesystem that some client may take. The first is core-site.xml's. */
export const defaultFilesystems = ({ defaultFs }: UserSettings): [string, ...string[]] => {
  const core = defaultFs.get(CORE_SITE) ?? LOCAL_FS;
  return [core, ...new Set([...defaultFs.values()].filter((uri) => uri !== core))];
};

export function clientFiles(user: UserSettings, fixed: Settings, confDir: string): Map<string, ClientFile> {
  const settings = [...new Map([...Object.entries(DEFAULT_SETTINGS), ...user.settings, ...Object.entries(fixed)])];
  const fileOf = (key: string) => WRITTEN_SITE_FILES.find((name) => SITE_FILES.get(name)?.test(key));
  const files = new Map<string, ClientFile>();
  for (const [name, file] of user.files) {
    // Hadoop's commands run these, and one that sets `HADOOP_CONF_DIR` would take them to another cluster.
    const isScript = 'link' in file && name.endsWith('-env.sh');
    files.set(name, isScript ? { text: envScript(shellWord(file.link), confDir) } : file);
  }
  for (const name of WRITTEN_SITE_FILES) {
    const own = settings.filter(([key]) => fileOf(key) === name);
    const uri = user.defaultFs.get(name) ?? (name === CORE_SITE ? LOCAL_FS : undefined);
    files.set(name, { text: configurationXml(uri === undefined ? own : [[DEFAULT_FS, uri], ...own]) });
  }
  return files;
}
