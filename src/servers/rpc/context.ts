import type { ServerContext } from '../lookups.ts';
import type { TokenAuthority } from './token-authority.ts';

/** What the three protocols' adapters share. */
export interface RpcContext extends ServerContext {
  readonly authority: TokenAuthority;
  /** The `host:port` of the web server, which stands in for every node's own. */
  readonly webAddress: string;
}
