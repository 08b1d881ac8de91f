import { isUtf8 } from 'node:buffer';
import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { messageOf } from '../../records/errors.ts';
import type { Finding } from '../../records/finding.ts';
import { type Definition, lineAt, MAX_BYTES, unreadable } from './definition.ts';
import { firstElementOf, type Include, type Item, parseXml } from './xml.ts';

export const SCHEDULER_FILE = 'capacity-scheduler.xml';
export const ALLOCATION_FILE = 'fair-scheduler.xml';
/** In the order in which Hadoop loads them: a later file wins. */
const SITE_FILES = ['core-site.xml', 'yarn-site.xml', 'resource-types.xml', 'node-resources.xml'];
const MAX_FILES = 1000;
/** `/ws/v1/cluster/scheduler` as JSON, or a snapshot. */
const ANSWER = /^\s*\{.*?"(schedulerInfo|yarnletSnapshot)"\s*:/s;

export interface AllocationFile {
  readonly file: string;
  readonly text: string;
}

/** What a path holds. */
export interface Sources {
  readonly site: readonly Definition[];
  /** From a directory's `capacity-scheduler.xml`. */
  readonly scheduler?: readonly Definition[];
  /** The file that ought to list root's queues, if there is one. */
  readonly schedulerFile?: string;
  /** False for a lone file, which other files may complete. */
  readonly isWhole: boolean;
  /** Where Hadoop would look for the files that only some features need. */
  readonly directory?: string;
  /** Where a file that these name is looked for first. */
  readonly home?: string;
  /** An allocation file that was given alone, which says that the scheduler is the Fair Scheduler. */
  readonly allocations?: AllocationFile;
  /** Those beside a lone file that its directory would have added. */
  readonly leftOut?: readonly string[];
  /** What a ResourceManager's answer cannot tell, if they come from one. */
  readonly lacks?: readonly Finding[];
}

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
    const isJson = '{['.includes(text.charAt(start));
    if (!isJson && text[start] !== '<')
      throw unreadable(file, lineAt(text, start), 'this begins as neither XML nor JSON');
    const items = isJson ? (await import('./json.ts')).parseJson(text, file) : parseXml(text, file);
    await this.#expand(items, file, [...includers, resolve(file)], into);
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

/** Reads a directory laid out as `HADOOP_CONF_DIR`, with `moreFiles` after its site files, or one file by any name. */
export async function readSources(path: string, moreFiles: readonly string[] = []): Promise<Sources> {
  const reader = new FileReader();
  const siteFiles = [...SITE_FILES, ...moreFiles];
  const allFiles = [SCHEDULER_FILE, ...siteFiles];
  if (!isDirectory(path)) {
    const text = await reader.text(path);
    if (ANSWER.test(text) || firstElementOf(text) === 'scheduler')
      return (await import('../answers/saved.ts')).readSavedAnswer(text, path);
    if (basename(path) === ALLOCATION_FILE || firstElementOf(text) === 'allocations') {
      const leftOut = siteFiles.filter((name) => fileIn(dirname(path), name));
      return { site: [], isWhole: false, leftOut, allocations: { file: path, text } };
    }
    const definitions = await reader.parse(text, path);
    const mustHaveQueues =
      basename(path) === SCHEDULER_FILE ||
      definitions.some(({ key }) => key.startsWith('yarn.scheduler.capacity.root.'));
    const leftOut = allFiles.filter((name) => name !== basename(path) && fileIn(dirname(path), name));
    return {
      site: definitions,
      isWhole: false,
      leftOut,
      home: dirname(path),
      ...(mustHaveQueues && { schedulerFile: path }),
    };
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
