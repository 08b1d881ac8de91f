// Which client reads each of Hadoop's filesystems, and which NameNodes a served cluster may dial.
import { pathOf, type WritableFileSystem } from '../cache/download/filesystem.ts';
import { shownUrl } from '../cache/download/source.ts';
import { NeedsHadoopJars, qualified } from '../client/filesystems/common.ts';
import { hdfs } from '../client/filesystems/hdfs.ts';
import { localFileSystem } from '../client/filesystems/local.ts';
import { hasNameNodes, nameNodesOf } from '../client/filesystems/name-nodes.ts';
import { mountOf, mountTable, viewFileSystem } from '../client/filesystems/view.ts';
import { webFileSystem } from '../client/filesystems/web.ts';
import { InputError } from '../runtime/errors.ts';
import { isLoopbackHost } from './loopback.ts';
import { isOnLoopback } from './loopback-filesystem.ts';

const DEEPEST_MOUNT = 8;

export interface FileSystemSettings {
  /** The `fs.` and `dfs.` keys of the cluster's configuration. */
  readonly settings: ReadonlyMap<string, string>;
  readonly defaultFs: string;
  /** Whether the user has asked for filesystems that are not on loopback. */
  readonly mayLeaveLoopback: boolean;
}

const elsewhere = (url: string): InputError =>
  new InputError(
    `${shownUrl(url)} is not known to be on loopback, so the cluster does not reach for it. Start the cluster with \`--default-fs keep\` to allow that.`,
  );

/** The filesystem of a URL, or undefined if its scheme has no NameNodes. */
function allowedHdfs(url: string, site: FileSystemSettings): URL | undefined {
  const filesystem = qualified(url, site.defaultFs);
  if (!hasNameNodes(filesystem)) return undefined;
  const nameNodes = nameNodesOf(filesystem, site.settings);
  if (site.mayLeaveLoopback || nameNodes.every(({ host }) => isLoopbackHost(host))) return filesystem;
  throw elsewhere(url);
}

function mountsOf(url: string, site: FileSystemSettings, depth: number) {
  if (depth > DEEPEST_MOUNT) throw new InputError('The mount tables lead to each other.');
  try {
    return mountTable(site.settings, qualified(url, site.defaultFs).hostname);
  } catch (failure) {
    const isAllowed = site.mayLeaveLoopback || isOnLoopback(url, site.settings);
    throw failure instanceof NeedsHadoopJars && !isAllowed ? elsewhere(url) : failure;
  }
}

/** Connects to nothing until it is used. It, or any call on it, throws `NeedsHadoopJars` for what it cannot read. */
export function ownClient(
  url: string,
  user: string,
  site: FileSystemSettings,
  signal: AbortSignal,
  depth = 0,
): WritableFileSystem {
  const { protocol } = new URL(url);
  if (protocol === 'file:') return localFileSystem;
  if (protocol === 'viewfs:') {
    return viewFileSystem(mountsOf(url, site, depth), (target) => ownClient(target, user, site, signal, depth + 1));
  }
  const filesystem = allowedHdfs(url, site);
  if (!filesystem) throw new NeedsHadoopJars(protocol);
  const { settings } = site;
  if (protocol !== 'hdfs:') return webFileSystem(filesystem, settings, user, signal);
  if (settings.get('dfs.data.transfer.protection') || settings.get('dfs.encrypt.data.transfer')?.trim() === 'true') {
    throw new NeedsHadoopJars('from DataNodes that protect their transfers');
  }
  return hdfs(filesystem, settings, user, signal);
}

/** Refuses a URL that leads to a NameNode which the cluster may not dial. It looks up no name. */
export function demandAllowed(url: string, site: FileSystemSettings, depth = 0): void {
  if (!url.toLowerCase().startsWith('viewfs:')) return void allowedHdfs(url, site);
  try {
    const mount = mountOf(mountsOf(url, site, depth), pathOf(url));
    if (mount) demandAllowed(mount.target, site, depth + 1);
  } catch (failure) {
    // Anything else is for the download to report.
    if (failure instanceof InputError) throw failure;
  }
}
