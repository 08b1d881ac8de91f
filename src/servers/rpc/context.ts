import type { LiveCluster } from '../../hosts/live/live-cluster.ts';
import type { NodeDirectory } from './node-directory.ts';
import type { TokenAuthority } from './token-authority.ts';

/** What the three protocols' adapters share. */
export interface RpcContext {
  readonly cluster: LiveCluster;
  readonly authority: TokenAuthority;
  readonly nodes: NodeDirectory;
  /** The `host:port` of the web server, which stands in for every node's own. */
  readonly webAddress: string;
}
