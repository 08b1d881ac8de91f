import { standBy } from '../../viewer/standby.ts';
import { serveGuarded } from '../loopback-http.ts';
import type { RestContext } from './context.ts';
import { refuse } from './errors.ts';

/** Serves Hadoop's REST interface, our own routes and the viewer, to the holder of one bearer token. */
export function serveRest(context: RestContext) {
  const recorder = standBy(context.cluster.system.unsummarized);
  return serveGuarded(async () => (await import('./routes.ts')).restRoutes(context, recorder), {
    refuse,
    ownUserMayRead: true,
  });
}
