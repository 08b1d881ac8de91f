// Turns what a user says of a process into a launch spec, and refuses what could never run.
import { statSync } from 'node:fs';
import { reasonOf } from '../../hosts/live/disk/files.ts';
import { checkSource, isHttp, localPath, sourceName, sourceVersion } from '../../hosts/live/download/source.ts';
import { checkLinkNames } from '../../hosts/live/process/links.ts';
import { InputError } from '../../records/errors.ts';
import type { ExecCommand, LaunchSpec } from '../../records/launch.ts';
import type { LocalResource, Visibility } from '../../records/local-resource.ts';

/** A file or archive for a container's working directory. As a string: `SOURCE` or `SOURCE#name`. */
export type FileOption =
  | string
  | {
      /** A path, or a `file:`, `http:` or `https:` URL. */
      readonly source: string;
      /** The name of its link. Default: the source's own name. */
      readonly name?: string;
      /**
       * Who shares the copy. By default it lasts as long as the application, except that a cluster with a `stateDir`
       * keeps local files for their user. A PUBLIC or PRIVATE copy of a URL is kept until `version` changes.
       */
      readonly visibility?: Visibility;
      readonly version?: string;
    };

/** A process to run in a container. */
export interface Task {
  /** The program and its arguments. No shell reads them. */
  readonly command: readonly string[];
  /** Added to the variables of this process, which containers inherit. */
  readonly env?: Readonly<Record<string, string>>;
  readonly files?: readonly FileOption[];
  /** zip, jar, tar or tar.gz. Each link points to the directory that it was unpacked into. */
  readonly archives?: readonly FileOption[];
}

export function fileOption(option: FileOption): Exclude<FileOption, string> {
  if (typeof option !== 'string') return option;
  const mark = option.lastIndexOf('#');
  return mark < 0 ? { source: option } : { source: option.slice(0, mark), name: option.slice(mark + 1) || undefined };
}

async function localResource(
  option: FileOption,
  type: LocalResource['type'],
  keepLocalFiles: boolean,
): Promise<[string, LocalResource]> {
  const { source, name, visibility, version } = fileOption(option);
  checkSource(source, type);
  const link = name ?? sourceName(source);
  if (isHttp(source)) return [link, { url: source, type, version, visibility: visibility ?? 'APPLICATION' }];
  const url = localPath(source);
  try {
    statSync(url);
  } catch (failure) {
    const hint = typeof option === 'string' && name ? ` In ${option}, what follows the last # names the link.` : '';
    throw new InputError(`Cannot read ${url}: ${reasonOf(failure)}.${hint}`);
  }
  const shared = visibility ?? (keepLocalFiles ? 'PRIVATE' : 'APPLICATION');
  // A copy that outlives the application must not stand in for a file that has been edited since.
  const stamp = shared === 'APPLICATION' ? undefined : await sourceVersion(url);
  return [link, { url, type, visibility: shared, version: [version, stamp].filter(Boolean).join(' ') || undefined }];
}

export async function launchSpecOf(task: Task, keepLocalFiles: boolean): Promise<LaunchSpec<ExecCommand>> {
  const { command: argv, env: environment = {}, files = [], archives = [] } = task;
  if (!Array.isArray(argv) || !argv[0] || !argv.every((word) => typeof word === 'string')) {
    throw new InputError("A command is a list of strings that starts with the program, such as ['echo', 'hello'].");
  }
  const resources = await Promise.all([
    ...files.map((file) => localResource(file, 'FILE', keepLocalFiles)),
    ...archives.map((archive) => localResource(archive, 'ARCHIVE', keepLocalFiles)),
  ]);
  checkLinkNames(resources.map(([name]) => name));
  return { command: { kind: 'exec', argv }, environment, resources: Object.fromEntries(resources) };
}
