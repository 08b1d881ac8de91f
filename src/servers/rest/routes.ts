import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { HADOOP_ROOT, OWN_ROOT } from '../../hadoop/wire/rest.ts';
import type { ContainerId } from '../../records/ids.ts';
import { MessageLost } from '../../runtime/replies.ts';
import type { Recorder } from '../../viewer/recorder.ts';
import { viewerRoutes } from '../../viewer/viewer-routes.ts';
import { clusterInfo } from './cluster-shapes.ts';
import { confRoutes } from './conf-routes.ts';
import { hadoopNodeId, onceRecovered, type RestContext } from './context.ts';
import { answerFailure, refuse } from './errors.ts';
import { hadoopRoutes } from './hadoop-routes.ts';
import { logRoutes } from './log-routes.ts';
import { ownRoutes } from './own-routes.ts';
import { nodeAliases, pageRoutes } from './page-routes.ts';
import { proxyRoutes } from './proxy-routes.ts';

/** Clients fetch these to tell an active ResourceManager from one on standby. */
const PROBES = ['/cluster', '/cluster/cluster', '/isActive'];

/** A ResourceManager that is down gives no answer at all. Our own routes share its port, and say why. */
function answerLoss(request: Context, { message }: MessageLost): Response {
  const isHadoops = request.req.path.startsWith(HADOOP_ROOT) || PROBES.includes(request.req.path);
  if (isHadoops) (request.env as HttpBindings).incoming.socket.resetAndDestroy();
  return refuse(request, 503, message);
}

export function restRoutes(context: RestContext, recorder: () => Recorder): Hono {
  const show = () => ({
    title: 'yarnlet cluster',
    runs: [recorder()],
    hasLogs: true,
    hasApplications: true,
    aliases: nodeAliases(context),
  });
  const nodeOf = (id: ContainerId) => hadoopNodeId(context, context.cluster.containers.get(id)?.container.nodeId ?? '');
  return (
    new Hono({ strict: false })
      // Hadoop's commands ask this before each call, to learn whether they must authenticate.
      .options('/ws/*', ({ body }) => body(null))
      .route(HADOOP_ROOT, hadoopRoutes(context))
      .route(OWN_ROOT, ownRoutes(context))
      .route('/', logRoutes(context.cluster.ports.logDir, nodeOf))
      .route('/', confRoutes(context))
      .route('/', proxyRoutes(context))
      .route('/', viewerRoutes(show))
      .route('/', pageRoutes(context))
      .on('GET', PROBES, onceRecovered(context))
      .get('/isActive', ({ text }) => text('I am Active!'))
      .on('GET', PROBES, ({ json }) => json({ clusterInfo: clusterInfo(context) }))
      .notFound((request) => refuse(request, 404, `There is nothing at ${request.req.method} ${request.req.path}.`))
      .onError((failure, request) =>
        failure instanceof MessageLost ? answerLoss(request, failure) : answerFailure(request, failure),
      )
  );
}
