// The routes under /ws/v1/cluster, as Hadoop's ResourceManager has them.
import { Hono, type HonoRequest } from 'hono';
import { findApplications } from '../../actors/reports/application-filter.ts';
import { nodeReports } from '../../actors/reports/nodes.ts';
import { APP_STATES } from '../../records/application.ts';
import { NODE_STATES } from '../../records/node.ts';
import { statesIn } from './application-query.ts';
import { applicationRoutes } from './application-routes.ts';
import { clusterInfo, clusterMetrics, listOf, nodeInfo, schedulerInfo } from './cluster-shapes.ts';
import { findNode, onceRecovered, type RestContext } from './context.ts';
import { badRequest } from './errors.ts';
import { choicesParameter, listParameter, takes } from './query.ts';

function statistics({ cluster }: RestContext, request: HonoRequest) {
  const states = statesIn(request);
  const types = listParameter(request, 'applicationTypes');
  if (types.length > 1) {
    throw badRequest(`# of applicationTypes = ${types.length}, we temporarily support at most one applicationType`);
  }
  const apps = findApplications(cluster.system, { types });
  const type = types[0]?.toLowerCase() ?? '*';
  const count = (wanted: string): number => apps.filter(({ state }) => state === wanted).length;
  return (states.length > 0 ? states : APP_STATES).map((state) => ({ state, type, count: count(state) }));
}

export const hadoopRoutes = (context: RestContext): Hono =>
  new Hono()
    .use(onceRecovered(context))
    .on('GET', ['/', '/info'], ({ json }) => json({ clusterInfo: clusterInfo(context) }))
    .get('/metrics', ({ json }) => json({ clusterMetrics: clusterMetrics(context) }))
    .get('/scheduler', ({ json }) => json({ scheduler: { schedulerInfo: schedulerInfo(context) } }))
    .get('/appstatistics', takes('state', 'states', 'applicationTypes'), ({ req, json }) =>
      json({ appStatInfo: { statItem: statistics(context, req) } }),
    )
    .get('/nodes', takes('states'), ({ req, json }) => {
      const states = choicesParameter(req, 'states', NODE_STATES);
      const nodes = nodeReports(context.cluster.system).filter(({ state }) => !states.length || states.includes(state));
      return json({
        nodes: listOf(
          'node',
          nodes.map((node) => nodeInfo(context, node, new URL(req.url))),
        ),
      });
    })
    .get('/nodes/:id', ({ req, json }) =>
      json({ node: nodeInfo(context, findNode(context, req.param('id')), new URL(req.url)) }),
    )
    .route('/apps', applicationRoutes(context));
