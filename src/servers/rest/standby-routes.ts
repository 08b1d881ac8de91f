// What one ResourceManager of a pair answers at its own web address.
import { type Context, Hono } from 'hono';
import { HADOOP_ROOT } from '../../hadoop/wire/rest.ts';
import type { ResourceManagerId } from '../../hosts/live/high-availability.ts';
import { clusterInfo } from './cluster-shapes.ts';
import type { RestContext } from './context.ts';

const RETRIES = 'next.refresh.interval';
const FIRST_WAIT_SECONDS = 5;
const LONGEST_WAIT_SECONDS = 300;

/** Tells a browser to ask again, later each time, and in the end to give up. Clients match these words of Hadoop's. */
function noActive({ req, text }: Context): Response {
  const retries = Number(req.query(RETRIES) ?? 0);
  const seconds = FIRST_WAIT_SECONDS * 2 ** retries;
  if (!(retries >= 0 && seconds <= LONGEST_WAIT_SECONDS)) return text('There is no active RM right now.\n');
  const again = new URL(req.url);
  again.searchParams.set(RETRIES, String(retries + 1));
  const message = `Can not find any active RM. Will retry in next ${seconds} seconds.\n`;
  return text(message, 307, { Refresh: `${seconds};url=${again.href}` });
}

/** `routes` are the active one's. */
export function standbyRoutes(
  context: RestContext,
  id: ResourceManagerId,
  routes: Hono,
  urlOf: (id: ResourceManagerId) => string | undefined,
): Hono {
  const { ha } = context.cluster;
  const asActive = async ({ req, env }: Context): Promise<Response> => routes.fetch(req.raw, env);
  return new Hono()
    .use((request, next) => (ha.active === id ? asActive(request) : next()))
    .on('GET', [`${HADOOP_ROOT}/info`, '/cluster/cluster'], ({ json }) =>
      json({ clusterInfo: { ...clusterInfo(context), haState: 'STANDBY' } }),
    )
    .get('/isActive', ({ text }) => text('I am not Active!', 405))
    .get('/conf', asActive)
    .all('*', (request) => {
      if (!ha.active) return noActive(request);
      const { pathname, search } = new URL(request.req.url);
      const Location = `${urlOf(ha.active)}${pathname}${search}`;
      return request.text(`This is standby RM. The redirect url is: ${pathname}${search}\n`, 307, { Location });
    });
}
