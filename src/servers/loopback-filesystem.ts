// Whether a filesystem is on this machine, by its settings alone: no name is looked up, and no host is asked.
import { isLocalFilesystem } from './client-settings.ts';
import { isLoopbackHost } from './loopback.ts';

/** In these a URL's host is a machine, or an HA nameservice. In others it may be a bucket, unless it has a port. */
const HDFS_SCHEME = /^(hdfs|s?webhdfs):$/;

const hasLoopbackHost = (uri: string): boolean => URL.canParse(uri) && isLoopbackHost(new URL(uri).hostname);

const valuesOf = (settings: ReadonlyMap<string, string>, isWanted: (key: string) => boolean): string[] =>
  [...settings].filter(([key]) => isWanted(key)).flatMap(([, value]) => value.split(',').map((item) => item.trim()));

function nameNodesOf(nameservice: string, settings: ReadonlyMap<string, string>): string[] {
  const isOfService = (key: string): boolean => {
    const suffix = /^dfs\.namenode\.(?:rpc|https?)-address\.(.*)/.exec(key)?.[1];
    return `${suffix}.`.startsWith(`${nameservice}.`);
  };
  // An address that a web server binds, such as 0.0.0.0, says nothing of where the NameNode is.
  return valuesOf(settings, isOfService).filter((address) => !address.startsWith('0.0.0.0:'));
}

/** False too if the settings do not show where it is. `within` holds the mount tables that led to it. */
export function isOnLoopback(uri: string, settings: ReadonlyMap<string, string>, within: string[] = []): boolean {
  if (uri.includes('${') || !URL.canParse(uri)) return false;
  if (isLocalFilesystem(uri)) return true;
  const { protocol, hostname, port } = new URL(uri);
  const isView = protocol === 'viewfs:';
  // This names a mount table in a file elsewhere.
  if (settings.has('fs.viewfs.mounttable.path')) return false;
  // Under ViewFileSystemOverloadScheme, any scheme may have a mount table.
  const table = hostname || (settings.get('fs.viewfs.mounttable.default.name.key') ?? 'default');
  if (!within.includes(table)) {
    const targets = valuesOf(settings, (key) => key.startsWith(`fs.viewfs.mounttable.${table}.link`));
    if (!targets.every((target) => isOnLoopback(target, settings, [...within, table]))) return false;
    if (isView) return targets.length > 0;
  }
  if (!HDFS_SCHEME.test(protocol)) return !isView && port !== '' && hasLoopbackHost(uri);
  const nameNodes = nameNodesOf(hostname, settings);
  if (nameNodes.length === 0) return hasLoopbackHost(uri);
  return nameNodes.every((address) => hasLoopbackHost(`hdfs://${address.replace(/^\w+:\/\//, '')}`));
}
