import { isUtf8 } from 'node:buffer';
import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { messageOf } from '../../records/errors.ts';
import { type Definition, lineAt, MAX_BYTES, refuseFenced, unreadable } from './definition.ts';
import { hasKeyLines, parseKeyLines } from './key-lines.ts';
import { ALLOCATION_FILE, SCHEDULER_FILE, SITE_FILES, type Sources } from './sources.ts';
import { firstElementOf, type Include, type Item, parseSnippet, parseXml } from './xml.ts';

const MAX_FILES = 1000;
const ROOT_PREFIX = 'yarn.scheduler.capacity.root.';
const FORMS =
  "A configuration is Hadoop's XML, key=value lines, the JSON of Ambari, EMR or Cloudera Manager, " +
  'or a saved /ws/v1/cluster/scheduler, /ws/v1/cluster/scheduler-conf or /conf.';
/** `/ws/v1/cluster/scheduler` as JSON, or a snapshot. */
const ANSWER = /^\s*[{/].*?"(schedulerInfo|yarnletSnapshot)"\s*:/s;

function decode(bytes: Buffer, file: string): string {
  const encoding = getEncoding(bytes, { defaultEncoding: 'UTF-8' });
  let text: string;
  try {
    text = new TextDecoder(encoding).decode(bytes);
  } catch {
    throw unreadable(file, 1, 'the encoding that it declares is not supported');
  }
  if (encoding !== 'UTF-8' || isUtf8(bytes)) return text;
  throw unreadable(
    file,
    lineAt(text, text.indexOf('\ufffd')),
    'this is not UTF-8, and the file declares no other encoding',
  );
}

/** Reads files and what they include, within one budget. */
class FileReader {
  #bytesLeft = MAX_BYTES;
  #filesLeft = MAX_FILES;

  async read(file: string, includers: readonly string[] = [], into: Definition[] = []): Promise<Definition[]> {
    return this.parse(await this.text(file), file, includers, into);
  }

  async parse(
    text: string,
    file: string,
    includers: readonly string[] = [],
    into: Definition[] = [],
  ): Promise<Definition[]> {
    const start = text.search(/\S/);
    if (start < 0) throw unreadable(file, undefined, 'the file is empty');
    if (text[start] !== '<')
      throw unreadable(file, lineAt(text, start), 'this is not XML, which is all that Hadoop reads');
    await this.#expand(parseXml(text, file), file, [...includers, resolve(file)], into);
    return into;
  }

  async text(file: string): Promise<string> {
    const bytes = await buffer(createReadStream(file, { end: this.#bytesLeft })).catch((failure) => {
      throw unreadable(file, undefined, failure.code === 'ENOENT' ? 'no such file or directory' : messageOf(failure));
    });
    this.#bytesLeft -= bytes.length;
    if (this.#bytesLeft < 0)
      throw unreadable(file, undefined, `a configuration may hold at most ${MAX_BYTES / 2 ** 20} MB`);
    return decode(bytes, file);
  }

  async #expand(items: readonly Item[], file: string, includers: readonly string[], into: Definition[]): Promise<void> {
    for (const item of items) {
      if (!('href' in item)) {
        into.push(item);
        continue;
      }
      const target = targetOf(item, file);
      if (includers.includes(resolve(target))) throw unreadable(file, item.line, `${item.href} includes itself`);
      if (--this.#filesLeft < 0) throw unreadable(file, item.line, `there are more than ${MAX_FILES} includes`);
      if (existsSync(target)) await this.read(target, includers, into);
      else if (item.fallback) await this.#expand(item.fallback, file, includers, into);
      else throw unreadable(file, item.line, `the included file ${target} does not exist, and has no <xi:fallback>`);
    }
  }
}

function targetOf({ href, line }: Include, includer: string): string {
  if (!href) throw unreadable(includer, line, '<xi:include> has no href');
  if (!URL.canParse(href)) return isAbsolute(href) ? href : join(dirname(includer), href);
  try {
    return fileURLToPath(href);
  } catch {
    throw unreadable(includer, line, `only local files are included, so ${href} is not fetched`);
  }
}

/** Decodes one file, within the limit on size. */
export const readText = (file: string): Promise<string> => new FileReader().text(file);

export const isDirectory = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** The path of one of a directory's files, if it has it. */
export const fileIn = (directory: string | undefined, name: string): string | undefined =>
  directory !== undefined && existsSync(join(directory, name)) ? join(directory, name) : undefined;

/** Whether it is a directory of other programs' site files, such as tez-site.xml, with none of the cluster's own. */
export function isOnlyForClients(path: string): boolean {
  const names = isDirectory(path) ? readdirSync(path) : [];
  const isClusters = (name: string): boolean => [SCHEDULER_FILE, ALLOCATION_FILE, ...SITE_FILES].includes(name);
  return names.some((name) => name.endsWith('-site.xml')) && !names.some(isClusters);
}

/** A lone file may also be in a form that Hadoop itself does not read. */
async function readAlone(text: string, file: string, reader: FileReader): Promise<Omit<Sources, 'isWhole'>> {
  if (/^\s*([{[]|\/[/*])/.test(text)) {
    const [{ JsonFile, propertyList }, { managedSources }] = await Promise.all([
      import('./json.ts'),
      import('./managed.ts'),
    ]);
    const json = new JsonFile(text, file);
    const site = propertyList(json);
    if (site) return { site };
    const managed = managedSources(json);
    // A manager's answer belongs to no directory, so the files beside it would not complete it.
    if (managed) return { ...managed, leftOut: [] };
    throw unreadable(
      file,
      undefined,
      `this JSON has no "property" list, and no file of YARN's with its properties. ${FORMS}`,
    );
  }
  // Under one of its own names, a file is judged as Hadoop would read it.
  const isHadoops = [SCHEDULER_FILE, ...SITE_FILES].includes(basename(file));
  if (isHadoops || !/\S/.test(text)) return { site: await reader.parse(text, file) };
  if (firstElementOf(text) === 'property') {
    const site = parseSnippet(text, file);
    if (site.some(({ key }) => key === `${ROOT_PREFIX}queues`)) return { site };
    const message = "the file to which these properties are added; Hadoop's defaults stand in";
    return { site, isOverride: true, lacks: [{ key: '', file, message }] };
  }
  if (/^\s*</.test(text)) return { site: await reader.parse(text, file) };
  if (hasKeyLines(text)) return { site: parseKeyLines(text, file) };
  throw unreadable(file, undefined, `this is in no form that yarnlet reads. ${FORMS}`);
}

/** Reads a directory laid out as `HADOOP_CONF_DIR`, with `moreFiles` after its site files, or one file by any name. */
export async function readSources(path: string, moreFiles: readonly string[] = []): Promise<Sources> {
  const reader = new FileReader();
  const siteFiles = [...SITE_FILES, ...moreFiles];
  const allFiles = [SCHEDULER_FILE, ...siteFiles];
  if (!isDirectory(path)) {
    const text = await reader.text(path);
    refuseFenced(text, path);
    if (ANSWER.test(text) || firstElementOf(text) === 'scheduler')
      return (await import('../answers/saved.ts')).readSavedAnswer(text, path);
    if (basename(path) === ALLOCATION_FILE || firstElementOf(text) === 'allocations') {
      const leftOut = siteFiles.filter((name) => fileIn(dirname(path), name));
      return { site: [], isWhole: false, leftOut, allocations: { file: path, text } };
    }
    const own = await readAlone(text, path, reader);
    const hasQueueKeys = [...own.site, ...(own.scheduler ?? [])].some(({ key }) => key.startsWith(ROOT_PREFIX));
    const mustHaveQueues = !own.isOverride && (basename(path) === SCHEDULER_FILE || hasQueueKeys);
    const leftOut = allFiles.filter((name) => name !== basename(path) && fileIn(dirname(path), name));
    return { leftOut, ...own, isWhole: false, home: dirname(path), ...(mustHaveQueues && { schedulerFile: path }) };
  }
  const present = (name: string): boolean => existsSync(join(path, name));
  if (!allFiles.some(present)) {
    if (present(ALLOCATION_FILE)) return readSources(join(path, ALLOCATION_FILE));
    throw unreadable(path, undefined, `this directory has none of ${[...allFiles, ALLOCATION_FILE].join(', ')}`);
  }
  const site: Definition[] = [];
  for (const name of siteFiles.filter(present)) await reader.read(join(path, name), [], site);
  if (!present(SCHEDULER_FILE)) return { site, isWhole: true, directory: path, home: path };
  const schedulerFile = join(path, SCHEDULER_FILE);
  return {
    site,
    scheduler: await reader.read(schedulerFile),
    schedulerFile,
    isWhole: true,
    directory: path,
    home: path,
  };
}
