// Where a served cluster gathers each ended application's logs for `yarn logs`, and what its clients must be told.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathOf } from '../cache/download/filesystem.ts';
import { schemeOf } from '../cache/download/source.ts';
import { configuredUrl } from '../hadoop/wire/convert/launch.ts';
import { defaultFilesystems, type UserSettings } from './client-files.ts';
import { isLocalFilesystem, type Settings } from './client-settings.ts';
import { isOnLoopback } from './loopback-filesystem.ts';

export const AGGREGATES = 'yarn.log-aggregation-enable';
/** Of each pair, the first overrules the second. */
const DIRECTORY = ['yarn.log-aggregation.TFile.remote-app-log-dir', 'yarn.nodemanager.remote-app-log-dir'] as const;
const SUFFIX = [`${DIRECTORY[0]}-suffix`, `${DIRECTORY[1]}-suffix`] as const;

export interface LogDestination {
  readonly url: string;
  readonly suffix: string;
  /** Our own directory goes when the cluster does. */
  readonly isOwn: boolean;
}

/** A real cluster's directory is neither written to, nor made on this machine. */
function mayUse(url: string, { fileSystems }: UserSettings): boolean {
  if (!isOnLoopback(url, fileSystems) || !/^(file|hdfs|s?webhdfs|viewfs):/.test(url)) return false;
  if (!isLocalFilesystem(url)) return true;
  const parent = dirname(pathOf(url));
  return existsSync(parent === '/' ? pathOf(url) : parent);
}

/** Undefined if the user has turned aggregation off. */
export function logDestination(
  given: UserSettings,
  ownUrl: string,
  warn: (warning: string) => void,
): LogDestination | undefined {
  const at = (key: string): string | undefined => given.settings.get(key)?.trim() || undefined;
  if (at(AGGREGATES)?.toLowerCase() === 'false') return undefined;
  const named = at(DIRECTORY[0]) ?? at(DIRECTORY[1]);
  if (named !== undefined) {
    const [defaultFs] = defaultFilesystems(given);
    const url = configuredUrl(named, defaultFs);
    const suffix = at(SUFFIX[0]) ?? `${at(SUFFIX[1]) ?? 'logs'}-tfile`;
    if ((schemeOf(named) || named.startsWith('/')) && mayUse(url, given)) return { url, suffix, isOwn: false };
    warn(`${DIRECTORY[1]} is not known to be on this machine, so logs are aggregated in a temporary directory`);
  }
  return { url: ownUrl, suffix: 'logs', isOwn: true };
}

export function logSettings(destination: LogDestination | undefined): Settings {
  if (!destination) return {};
  const { url, suffix, isOwn } = destination;
  // Each application is there twice, for Hadoop 3.3 and later and for earlier ones. A client must not read both.
  const own = [
    ...DIRECTORY.map((key) => [key, url]),
    ...SUFFIX.map((key) => [key, suffix]),
    [`${DIRECTORY[1]}-include-older`, 'false'],
  ];
  return { [AGGREGATES]: 'true', 'yarn.log-aggregation.file-formats': 'TFile', ...(isOwn && Object.fromEntries(own)) };
}
