// Reads what a served cluster's clients get of the user's configuration, so that no path gains another meaning.

import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { shownUrl } from '../cache/download/source.ts';
import { filesystemUri } from '../client/filesystems/common.ts';
import type { Definition } from '../hadoop/config/definition.ts';
import { isDirectory, readSources } from '../hadoop/config/files.ts';
import { Properties } from '../hadoop/config/properties.ts';
import { type Conf, sourcesOf } from '../hadoop/config/read.ts';
import { configurationXml } from '../hadoop/config/write-xml.ts';
import { InputError, messageOf } from '../runtime/errors.ts';
import type { ClientFile } from './client-directory.ts';
import { CORE_SITE, NO_USER_SETTINGS, type UserSettings, WRITTEN_SITE_FILES } from './client-files.ts';
import { DEFAULT_FS, type DefaultFsChoice, isLocalFilesystem, LOCAL_FS } from './client-settings.ts';
import { isOnLoopback } from './loopback-filesystem.ts';

const HDFS_SITE = 'hdfs-site.xml';
/** Those whose settings go into our own site files, in the order in which Hadoop loads them. */
const MERGED_FILES = [CORE_SITE, 'yarn-site.xml', 'resource-types.xml', 'mapred-site.xml'];

interface Site {
  /** What each site file defines. A lone file, or a record, counts as core-site.xml. */
  readonly definitions: ReadonlyMap<string, readonly Definition[]>;
  /** A link to each file of a directory. */
  readonly links: ReadonlyMap<string, ClientFile>;
}

const namesDefaultFs = ({ key, value }: Definition): boolean =>
  (key === DEFAULT_FS || key === 'fs.default.name') && value !== '';

const isAboutFileSystems = ([key]: [string, string]): boolean => /^d?fs\./.test(key);

async function readSite(conf: Conf): Promise<Site> {
  const lone = (site: readonly Definition[]): Site => ({ definitions: new Map([[CORE_SITE, site]]), links: new Map() });
  if (typeof conf !== 'string' || !isDirectory(conf)) return lone((await sourcesOf(conf)).site);
  const names = readdirSync(conf).filter((name) => !name.startsWith('.written-by-') && !isDirectory(join(conf, name)));
  const definitions = new Map<string, readonly Definition[]>();
  for (const name of names.filter((name) => existsSync(join(conf, name)))) {
    const reading = () => readSources(join(conf, name));
    if (MERGED_FILES.includes(name)) definitions.set(name, (await reading()).site);
    // A fault in another program's file is for that program to report.
    else if (name.endsWith('-site.xml')) definitions.set(name, (await reading().catch(() => undefined))?.site ?? []);
  }
  return { definitions, links: new Map(names.map((name) => [name, { link: resolve(conf, name) }])) };
}

/** `origin` is how the user named the configuration. */
function settingsOf({ definitions, links }: Site, choice: DefaultFsChoice | undefined, origin: string): UserSettings {
  const of = (name: string): readonly Definition[] => definitions.get(name) ?? [];
  // As the first and final definition, it also decides every value that refers to the default filesystem.
  const chosen = choice === 'local' ? [{ key: DEFAULT_FS, value: LOCAL_FS, final: true }] : [];
  const merged = [...chosen, ...MERGED_FILES.flatMap(of)];
  const settings = new Properties(merged).resolved();
  settings.delete(DEFAULT_FS);

  const defaultFs = new Map<string, string>();
  const files = new Map([...links].filter(([name]) => !WRITTEN_SITE_FILES.includes(name)));
  const background = [...merged, ...of(HDFS_SITE)].filter((each) => !namesDefaultFs(each));
  for (const [name, own] of [...definitions].filter(([, own]) => own.some(namesDefaultFs))) {
    const inForce = new Properties([
      ...chosen,
      ...background,
      ...of(CORE_SITE).filter(namesDefaultFs),
      ...own,
    ]).resolved();
    const uri = filesystemUri(inForce.get(DEFAULT_FS) ?? LOCAL_FS);
    if (choice === undefined && !isOnLoopback(uri, inForce)) {
      throw new InputError(
        `${DEFAULT_FS} is ${shownUrl(uri)} in ${links.size > 0 ? join(origin, name) : origin}, which is not known to be on loopback. Choose what a path such as /data means to clients: \`--default-fs keep\` for that filesystem, or \`--default-fs local\` for this machine's own files. In the library, the option is \`defaultFs\`.`,
      );
    }
    defaultFs.set(name, uri);
    if (!files.has(name)) continue;
    const others = own.filter((each) => !namesDefaultFs(each)).map(({ key, value }) => [key, value] as const);
    files.set(name, { text: configurationXml([[DEFAULT_FS, uri], ...others]) });
  }
  const fileSystems = new Map([...new Properties(background).resolved()].filter(isAboutFileSystems));
  return { settings, defaultFs, fileSystems, files };
}

/** The filesystem that clients had before we replaced their configuration directory, with what they need to reach it. */
async function inheritedFilesystem(choice: DefaultFsChoice | undefined): Promise<UserSettings> {
  const variable = process.env.HADOOP_CONF_DIR ? 'HADOOP_CONF_DIR' : 'YARN_CONF_DIR';
  const directory = process.env[variable];
  if (choice === 'local' || !directory || !isDirectory(directory)) return NO_USER_SETTINGS;
  const site = await readSite(directory).catch((failure) => {
    const remedy = 'Unset it, or choose local files with `--default-fs local`';
    throw new InputError(`Cannot tell which filesystem ${variable} names: ${messageOf(failure)}. ${remedy}.`);
  });
  const { settings, defaultFs, fileSystems, files } = settingsOf(site, choice, `$${variable}`);
  if ([...defaultFs.values()].every(isLocalFilesystem)) return NO_USER_SETTINGS;
  return {
    settings: new Map([...settings].filter(isAboutFileSystems)),
    defaultFs,
    fileSystems,
    files: new Map([...files].filter(([name]) => name === HDFS_SITE || defaultFs.has(name))),
  };
}

export async function readUserSettings(conf?: Conf, choice?: DefaultFsChoice): Promise<UserSettings> {
  const origin = typeof conf === 'string' ? conf : 'the configuration';
  const own = conf === undefined ? NO_USER_SETTINGS : settingsOf(await readSite(conf), choice, origin);
  if (own.defaultFs.size > 0) return own;
  const { settings, defaultFs, fileSystems, files } = await inheritedFilesystem(choice);
  return {
    settings: new Map([...settings, ...own.settings]),
    defaultFs,
    fileSystems: new Map([...fileSystems, ...own.fileSystems]),
    files: new Map([...files, ...own.files]),
  };
}
