// Which client reads each of Hadoop's filesystems, and which NameNodes a served cluster may dial.
import { pathOf, type WritableFileSystem } from '../cache/download/filesystem.ts';
import { shownUrl } from '../cache/download/source.ts';
import { NeedsHadoopJars } from '../client/filesystems/common.ts';
import { hdfs } from '../client/filesystems/hdfs.ts';
import { localFileSystem } from '../client/filesystems/local.ts';
import { mountOf, mountTable, viewFileSystem } from '../client/filesystems/view.ts';
import { webFileSystem } from '../client/filesystems/web.ts';
import { endpointIn, listIn } from '../client/rpc/settings.ts';
import type { Endpoint } from '../records/node.ts';
import { InputError } from '../runtime/errors.ts';
import { hostAndPort, isLoopbackHost } from './loopback.ts';
import { isOnLoopback } from './loopback-filesystem.ts';

/** Each scheme's kind of address in the configuration, and its default port. */
const NAMENODE_ADDRESSES = new Map<string, [kind: string, port: number]>([
  ['hdfs:', ['rpc', 8020]],
  ['webhdfs:', ['http', 9870]],
  ['swebhdfs:', ['https', 9871]],
]);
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

/** A URL with no authority takes the default filesystem's, if that has its scheme. */
function qualified(url: string, { defaultFs }: FileSystemSettings): URL {
  const parsed = new URL(url);
  return parsed.host === '' && defaultFs.startsWith(parsed.protocol) ? new URL(defaultFs) : parsed;
}

/** Undefined if the scheme has no NameNodes. */
function nameNodesOf(url: string, site: FileSystemSettings): Endpoint[] | undefined {
  const { protocol, host } = qualified(url, site);
  const [kind, port] = NAMENODE_ADDRESSES.get(protocol) ?? [];
  if (!port) return undefined;
  if (!host) throw new InputError(`${shownUrl(url)} names no NameNode.`);
  const keys = listIn(site.settings.get(`dfs.ha.namenodes.${host}`)).map(
    (id) => `dfs.namenode.${kind}-address.${host}.${id}`,
  );
  const addresses = keys.length > 0 ? keys.map((key) => [key, site.settings.get(key)]) : [[shownUrl(url), host]];
  const endpoints = addresses.map(([key = '', address]) => {
    if (!address) throw new InputError(`${key} is not set.`);
    // Hadoop takes a URL there too, and its own test utilities write one.
    return endpointIn(key, address.trim().replace(/^\w+:\/\//, ''), port, '127.0.0.1');
  });
  if (site.mayLeaveLoopback || endpoints.every(({ host }) => isLoopbackHost(host))) return endpoints;
  throw elsewhere(url);
}

function mountsOf(url: string, site: FileSystemSettings, depth: number) {
  if (depth > DEEPEST_MOUNT) throw new InputError('The mount tables lead to each other.');
  try {
    return mountTable(site.settings, qualified(url, site).hostname);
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
  const nameNodes = nameNodesOf(url, site);
  if (!nameNodes) throw new NeedsHadoopJars(protocol);
  if (protocol !== 'hdfs:') {
    const scheme = protocol === 'webhdfs:' ? 'http' : 'https';
    return webFileSystem(
      nameNodes.map((node) => `${scheme}://${hostAndPort(node)}`),
      user,
      signal,
    );
  }
  const { settings } = site;
  if (settings.get('dfs.data.transfer.protection') || settings.get('dfs.encrypt.data.transfer')?.trim() === 'true') {
    throw new NeedsHadoopJars('from DataNodes that protect their transfers');
  }
  return hdfs(nameNodes, user, Number(settings.get('dfs.replication')) || 3, signal);
}

/** Refuses a URL that leads to a NameNode which the cluster may not dial. It looks up no name. */
export function demandAllowed(url: string, site: FileSystemSettings, depth = 0): void {
  if (!url.toLowerCase().startsWith('viewfs:')) return void nameNodesOf(url, site);
  try {
    const mount = mountOf(mountsOf(url, site, depth), pathOf(url));
    if (mount) demandAllowed(mount.target, site, depth + 1);
  } catch (failure) {
    // Anything else is for the download to report.
    if (failure instanceof InputError) throw failure;
  }
}
