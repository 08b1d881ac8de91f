// Which of a cluster's HDFS filesystems holds a path. A federated cluster has several, often behind a mount table.
import { posix } from 'node:path';
import { pathOf } from '../../cache/download/filesystem.ts';
import { shownUrl } from '../../cache/download/source.ts';
import { escapedPath } from '../../records/local-resource.ts';
import { InputError, messageOf } from '../../runtime/errors.ts';
import { qualified } from '../filesystems/common.ts';
import { knownAs } from '../filesystems/name-nodes.ts';
import { homePrefixOf, mountOf, mountTable, pathInTarget } from '../filesystems/view.ts';
import { type RemoteSettings, textAt } from './settings.ts';

type Site = Pick<RemoteSettings, 'filesystem' | 'properties'>;

export interface HdfsPath {
  /** Such as `hdfs://namenode:8020`. */
  readonly filesystem: string;
  /** Absolute, and not escaped. */
  readonly path: string;
}

export const urlOf = ({ filesystem, path }: HdfsPath): string => filesystem + escapedPath(path);

function mountedAt(url: string, { filesystem, properties }: Site): HdfsPath {
  const path = pathOf(url);
  try {
    const mount = mountOf(mountTable(properties, qualified(url, filesystem.href).hostname), path);
    if (!mount) throw new Error('nothing is mounted there');
    if (!/^hdfs:\/\/[^/]/i.test(mount.target)) throw new Error(`it is on ${shownUrl(mount.target)}, which is not HDFS`);
    return { filesystem: `hdfs://${new URL(mount.target).host}`, path: pathInTarget(mount, path) };
  } catch (failure) {
    throw new InputError(`Cannot use ${shownUrl(url)}: ${messageOf(failure)}.`);
  }
}

/** Takes an `hdfs:` or `viewfs:` URL. It refuses a NameNode that the configuration does not lead to. */
export async function locate(url: string, site: Site): Promise<HdfsPath> {
  if (!URL.canParse(url) || /%(?![\da-f]{2})/i.test(url)) {
    throw new InputError(`${shownUrl(url)} is not a URL. A % in a name is written %25.`);
  }
  const { filesystem, properties } = site;
  const named = qualified(url, filesystem.href);
  if (named.protocol === 'viewfs:') return mountedAt(url, site);
  const name = await knownAs(named, filesystem, properties);
  if (name) return { filesystem: `hdfs://${name}`, path: pathOf(url) };
  throw new InputError(
    `${shownUrl(url)} is not on this cluster's ${filesystem.protocol}//${filesystem.host}, nor on another NameNode that its configuration names.`,
  );
}

/** Holds a directory for each application of this user's. */
export async function stagingRoot(site: Site & Pick<RemoteSettings, 'user'>): Promise<HdfsPath> {
  const { filesystem, properties, user } = site;
  const { protocol, host, hostname } = filesystem;
  if (!['hdfs:', 'viewfs:'].includes(protocol)) {
    throw new InputError(`Files can be staged on HDFS or a shared disk, and this cluster's filesystem is ${protocol}.`);
  }
  const homes =
    protocol === 'viewfs:' ? homePrefixOf(properties, hostname) : textAt(properties, 'dfs.user.home.dir.prefix');
  const path = posix.join('/', homes ?? 'user', user, '.yarnlet-staging');
  return locate(urlOf({ filesystem: `${protocol}//${host}`, path }), site);
}
