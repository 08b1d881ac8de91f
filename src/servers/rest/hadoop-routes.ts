// The routes under /ws/v1/cluster, as Hadoop's ResourceManager has them.
import { Hono, type HonoRequest } from 'hono';
import { type ApplicationFilter, findApplications } from '../../actors/reports/application-filter.ts';
import { nodeReports, schedulerOf } from '../../actors/reports/nodes.ts';
import { HADOOP_ROOT } from '../../hadoop/wire/rest.ts';
import { killApplication, moveApplication, setPriority, submitApplication } from '../application-control.ts';
import { findApplication, findAttempt, findContainer, runningContainers, shown } from '../lookups.ts';
import { appInfo, attemptInfo, containerInfo } from './application-shapes.ts';
import { clusterInfo, clusterMetrics, nodeInfo, resourceInfo, schedulerInfo } from './cluster-shapes.ts';
import { findNode, onceRecovered, type RestContext, userOf } from './context.ts';
import { choicesParameter, listParameter, numberParameter, takes } from './query.ts';

const APP_STATES = ['NEW', 'NEW_SAVING', 'SUBMITTED', 'ACCEPTED', 'RUNNING', 'FINISHED', 'FAILED', 'KILLED'] as const;
const FINAL_STATUSES = ['UNDEFINED', 'SUCCEEDED', 'FAILED', 'KILLED', 'ENDED'] as const;
const NODE_STATES = [
  'NEW',
  'RUNNING',
  'UNHEALTHY',
  'DECOMMISSIONING',
  'DECOMMISSIONED',
  'LOST',
  'REBOOTED',
  'SHUTDOWN',
];

const bodies = () => import('./bodies.ts');

const APP_FILTERS = [
  ...['state', 'states', 'finalStatus', 'user', 'queue', 'applicationTypes', 'applicationTags', 'name', 'limit'],
  ...['startedTimeBegin', 'startedTimeEnd', 'finishedTimeBegin', 'finishedTimeEnd'],
];

const filterOf = (request: HonoRequest): ApplicationFilter => ({
  states: ['state', 'states'].flatMap((name) => choicesParameter(request, name, APP_STATES)),
  finalStatuses: choicesParameter(request, 'finalStatus', FINAL_STATUSES),
  users: listParameter(request, 'user'),
  queues: listParameter(request, 'queue'),
  types: listParameter(request, 'applicationTypes'),
  tags: listParameter(request, 'applicationTags'),
  name: request.query('name') || undefined,
  startedFrom: numberParameter(request, 'startedTimeBegin'),
  startedTo: numberParameter(request, 'startedTimeEnd'),
  finishedFrom: numberParameter(request, 'finishedTimeBegin'),
  finishedTo: numberParameter(request, 'finishedTimeEnd'),
  limit: numberParameter(request, 'limit'),
});

function statistics({ cluster }: RestContext, { states, types }: ApplicationFilter) {
  const apps = findApplications(cluster.system, { types });
  const type = types?.join(',').toLowerCase() || '*';
  const count = (wanted: string): number => apps.filter(({ state }) => state === wanted).length;
  return (states?.length ? states : APP_STATES).map((state) => ({ state, type, count: count(state) }));
}

function applicationRoutes(context: RestContext): Hono {
  const { cluster } = context;
  return new Hono()
    .on(['POST', 'PUT'], '*', takes())
    .get('/', takes(...APP_FILTERS, 'deSelects'), ({ req, json }) => {
      const origin = new URL(req.url);
      const app = findApplications(cluster.system, filterOf(req)).map((each) =>
        appInfo(context, shown(context, each), origin),
      );
      return json({ apps: { app } });
    })
    .post('/new-application', ({ json }) =>
      json({
        'application-id': cluster.newApplicationId(),
        'maximum-resource-capability': resourceInfo(context, schedulerOf(cluster.system).largestContainer()),
      }),
    )
    .post('/', async ({ req, body }) => {
      const submission = await (await bodies()).readSubmission(req, context);
      await submitApplication(context, submission);
      return body(null, 202, { Location: new URL(`${HADOOP_ROOT}/apps/${submission.id}`, req.url).href });
    })
    .get('/:id', ({ req, json }) =>
      json({ app: appInfo(context, shown(context, findApplication(context, req.param('id'))), new URL(req.url)) }),
    )
    .get('/:id/state', ({ req, json }) => {
      const report = findApplication(context, req.param('id'));
      // FINISHED does not say how it went.
      return json({ state: (report.state === 'FINISHED' ? report : shown(context, report)).state });
    })
    .put('/:id/state', async ({ req, json }) => {
      const { diagnostics } = await (await bodies()).readKill(req);
      const isOver = await killApplication(context, req.param('id'), await userOf(context, req), diagnostics);
      return json({ state: findApplication(context, req.param('id')).state }, isOver ? 200 : 202);
    })
    .get('/:id/queue', ({ req, json }) => json({ queue: findApplication(context, req.param('id')).queue }))
    .put('/:id/queue', async ({ req, json }) => {
      const { queue } = await (await bodies()).readQueue(req);
      return json({ queue: await moveApplication(context, req.param('id'), await userOf(context, req), queue) });
    })
    .get('/:id/priority', ({ req, json }) => json({ priority: findApplication(context, req.param('id')).priority }))
    .put('/:id/priority', async ({ req, json }) => {
      const { priority } = await (await bodies()).readPriority(req);
      return json({ priority: await setPriority(context, req.param('id'), await userOf(context, req), priority) });
    })
    .get('/:id/appattempts', ({ req, json }) => {
      const { attempts } = findApplication(context, req.param('id'));
      return json({
        appAttempts: { appAttempt: attempts.map((each) => attemptInfo(context, each, new URL(req.url))) },
      });
    })
    .get('/:id/appattempts/:attempt', ({ req, json }) =>
      json(attemptInfo(context, findAttempt(context, req.param('attempt')), new URL(req.url))),
    )
    .get('/:id/appattempts/:attempt/containers', ({ req, json }) => {
      const running = runningContainers(context, req.param('attempt'));
      return json({ container: running.map((each) => containerInfo(context, each, new URL(req.url))) });
    })
    .get('/:id/appattempts/:attempt/containers/:container', ({ req, json }) =>
      json(containerInfo(context, findContainer(context, req.param('container')), new URL(req.url))),
    );
}

export const hadoopRoutes = (context: RestContext): Hono =>
  new Hono()
    .use(onceRecovered(context))
    .on('GET', ['/', '/info'], ({ json }) => json({ clusterInfo: clusterInfo(context) }))
    .get('/metrics', ({ json }) => json({ clusterMetrics: clusterMetrics(context) }))
    .get('/scheduler', ({ json }) => json({ scheduler: { schedulerInfo: schedulerInfo(context) } }))
    .get('/appstatistics', takes('state', 'states', 'applicationTypes'), ({ req, json }) =>
      json({ appStatInfo: { statItem: statistics(context, filterOf(req)) } }),
    )
    .get('/nodes', takes('states'), ({ req, json }) => {
      const states = choicesParameter(req, 'states', NODE_STATES);
      const nodes = nodeReports(context.cluster.system).filter(({ state }) => !states.length || states.includes(state));
      return json({ nodes: { node: nodes.map((node) => nodeInfo(context, node, new URL(req.url))) } });
    })
    .get('/nodes/:id', ({ req, json }) =>
      json({ node: nodeInfo(context, findNode(context, req.param('id')), new URL(req.url)) }),
    )
    .route('/apps', applicationRoutes(context));
