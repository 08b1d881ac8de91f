// Hadoop's `/proxy/APP/` addresses. Suites assert them, so a mini cluster reports them. Any other cluster reports the
// master's own address, which a browser can open without the token.
import type { ApplicationReport } from '../records/reports.ts';
import type { ServerContext } from './lookups.ts';

export const IS_MINI_CLUSTER = 'yarn.is.minicluster';

const isMiniCluster = ({ site }: ServerContext): boolean =>
  site.settings.get(IS_MINI_CLUSTER)?.trim().toLowerCase() === 'true';

/** What replaces the master's own address in a report, if anything. As in Hadoop, an unmanaged one keeps its own. */
export const proxied = (context: ServerContext, webAddress: string, { id, managed }: ApplicationReport) =>
  isMiniCluster(context) && managed ? { trackingUrl: `http://${webAddress}/proxy/${id}/` } : undefined;

/** Where a path below `/proxy/APP/` leads, once the master has a page. Masters may leave out the scheme. */
export function proxyTarget({ attempts }: ApplicationReport, path: string, query: string): string | undefined {
  const own = attempts.at(-1)?.endpoint?.trackingUrl.trim();
  if (!own || own === 'N/A') return undefined;
  const address = own.includes('://') ? own : `http://${own}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) return undefined;
  const target = new URL(address);
  if (path) target.pathname = `${target.pathname.replace(/\/$/, '')}/${path}`;
  if (query) target.search = [target.search.slice(1), query].filter(Boolean).join('&');
  return target.href;
}
