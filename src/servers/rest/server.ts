import type { Hono } from 'hono';
import type { ResourceManagerId } from '../../hosts/live/high-availability.ts';
import { standBy } from '../../viewer/standby.ts';
import { serveGuarded } from '../loopback-http.ts';
import type { ServerState } from '../server-state.ts';
import type { RestContext } from './context.ts';
import { refuse } from './errors.ts';

/**
 * Serves Hadoop's REST interface, our own routes and the viewer, to the holder of one bearer token. Its address
 * answers for whichever ResourceManager is active, and outlasts them all, so that faults can be undone there.
 * Each of a pair has an address of its own too.
 */
export async function serveRest(context: RestContext, state: ServerState) {
  const { ha, system } = context.cluster;
  const recorder = standBy(system.unsummarized);
  const guard = { refuse, ownUserMayRead: true, token: state.webToken };
  let loading: Promise<Hono> | undefined;
  const routes = () => (loading ??= import('./routes.ts').then(({ restRoutes }) => restRoutes(context, recorder)));
  const web = await serveGuarded(routes, { ...guard, listen: state.port('web') });
  const pair = new Map<ResourceManagerId, typeof web>();
  for (const id of ha.enabled ? ha.ids : []) {
    const ownRoutes = async () =>
      (await import('./standby-routes.ts')).standbyRoutes(context, id, await routes(), (other) => pair.get(other)?.url);
    pair.set(id, await serveGuarded(ownRoutes, { ...guard, listen: state.portOf(id, 'web', ['ACTIVE', 'STANDBY']) }));
  }
  const close = async (): Promise<void> =>
    void (await Promise.all([web, ...pair.values()].map((each) => each.close())));
  return { ...web, pair, close };
}
