import { type Context, Hono } from 'hono';
import { HadoopException } from '../../hadoop/wire/exceptions.ts';
import { clusterViewerRoutes } from '../../inspect/viewer-routes.ts';
import { InputError } from '../../records/errors.ts';
import { type GuardedServer, serveGuarded } from '../loopback-http.ts';
import { clusterInfo } from './cluster-shapes.ts';
import type { RestContext } from './context.ts';
import { hadoopRoutes } from './hadoop-routes.ts';
import { logRoutes } from './log-routes.ts';
import { ownRoutes } from './own-routes.ts';
import { HADOOP_ROOT, OWN_ROOT } from './paths.ts';

const WEBAPP = 'org.apache.hadoop.yarn.webapp.';

/** The exception that Hadoop's web services name with each status. */
const CLASS_NAMES = {
  400: `${WEBAPP}BadRequestException`,
  401: 'org.apache.hadoop.security.authorize.AuthorizationException',
  403: `${WEBAPP}ForbiddenException`,
  404: `${WEBAPP}NotFoundException`,
  413: `${WEBAPP}BadRequestException`,
  500: `${WEBAPP}WebAppException`,
} as const;

function refuse(context: Context, status: keyof typeof CLASS_NAMES, message: string): Response {
  const javaClassName = CLASS_NAMES[status];
  return context.json(
    { RemoteException: { exception: javaClassName.split('.').at(-1), message, javaClassName } },
    status,
  );
}

function statusOf(failure: Error): keyof typeof CLASS_NAMES {
  if (!(failure instanceof HadoopException)) return failure instanceof InputError ? 400 : 500;
  if (failure.className.endsWith('AccessControlException')) return 403;
  return failure.className.endsWith('NotFoundException') ? 404 : 400;
}

/** Serves Hadoop's REST interface, our own routes and the viewer, behind one bearer token. */
export function serveRest(context: RestContext): Promise<GuardedServer> {
  const { system, ports } = context.cluster;
  const routes = new Hono({ strict: false })
    .route(HADOOP_ROOT, hadoopRoutes(context))
    .route(OWN_ROOT, ownRoutes(context))
    .route('/', logRoutes(ports.logDir))
    .route('/', clusterViewerRoutes('yarnlet cluster', system))
    // Clients fetch this page to tell an active ResourceManager from one on standby.
    .get('/cluster', ({ json }) => json({ clusterInfo: clusterInfo(context) }))
    .notFound((request) => refuse(request, 404, `There is nothing at ${request.req.method} ${request.req.path}.`))
    .onError((failure, request) => refuse(request, statusOf(failure), failure.message));
  return serveGuarded(routes, { refuse });
}
