// A served cluster's way to Hadoop's filesystems. Its clients are loaded at first use, so that `up` starts no slower.
import type { WritableFileSystem } from '../cache/download/filesystem.ts';
import { checkSource, isHttp, isLocal } from '../cache/download/source.ts';
import type { LiveCluster } from '../hosts/live/live-cluster.ts';
import type { FileSystemFor } from '../hosts/live/node-copies.ts';
import type { LaunchSpec } from '../records/launch.ts';
import type { FileSystemSettings } from './filesystems.ts';
import type { RemoteSources } from './remote-sources.ts';

export type ClusterFileSystems = ReturnType<typeof clusterFileSystems>;

export function clusterFileSystems(cluster: LiveCluster, site: FileSystemSettings, confDir: string) {
  let sources: Promise<RemoteSources> | undefined;
  const forResource: FileSystemFor = async (...wanted) => {
    sources ??= import('./remote-sources.ts').then(({ RemoteSources }) => new RemoteSources(cluster, site, confDir));
    return (await sources).fileSystem(...wanted);
  };
  return {
    forResource,
    /** One of those that need no application's jars, until the signal aborts. */
    open: async (url: string, user: string, signal: AbortSignal): Promise<WritableFileSystem> =>
      (await import('./filesystems.ts')).ownClient(url, user, site, signal),
    /** Refuses a launch with a resource that no node could fetch, or may. */
    async checkResources({ resources = {} }: LaunchSpec): Promise<void> {
      for (const { url } of Object.values(resources)) {
        checkSource(url, 'FILE', true);
        if (!isLocal(url) && !isHttp(url)) (await import('./filesystems.ts')).demandAllowed(url, site);
      }
    },
    close: async (): Promise<void> => (await sources)?.close(),
  };
}
