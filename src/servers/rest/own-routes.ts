// The routes that Hadoop lacks: the event stream, the reasons for waiting, ended containers, the audit and faults.

import { Hono, type HonoRequest } from 'hono';
import { schedulerOf } from '../../actors/reports/nodes.ts';
import { writeCredentials } from '../../hadoop/wire/credentials.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import { breachesOf, countsOf } from '../../hosts/live/audit.ts';
import { loggedContainers } from '../../hosts/live/log-files.ts';
import { applicationOfAttempt, isApplicationId, type NodeId } from '../../records/ids.ts';
import { InputError } from '../../runtime/errors.ts';
import { findApplication, findAttempt } from '../lookups.ts';
import { containerInfo } from './application-shapes.ts';
import { nodeNamed, onceRecovered, type RestContext } from './context.ts';
import { eventStream } from './event-stream.ts';
import { flagParameter, listParameter, numberParameter, takes } from './query.ts';

/** Every heartbeat in the skipped time is delivered, and nothing else is served meanwhile. */
const LONGEST_SKIP_MS = 3_600_000;

// `drop` and `duplicate` refuse a type that they do not know.
const matchOf = (request: HonoRequest) => ({ ...request.query(), times: numberParameter(request, 'times') });

function faultRoutes(context: RestContext): Hono {
  const { faults, cluster } = context;
  const node = (request: HonoRequest): NodeId => nodeNamed(context, request.param('node') ?? '');
  /** By path, with the query parameters that each takes. */
  const injectors: Record<string, (request: HonoRequest) => void> = {
    '/nodes/:node/lose?returns': (request) =>
      faults.loseNode(node(request), { returns: flagParameter(request, 'returns') }),
    '/nodes/:node/restart?keepWork': (request) =>
      faults.restartNode(node(request), { keepWork: flagParameter(request, 'keepWork') }),
    '/nodes/:node/stop': (request) => faults.stopNode(node(request)),
    '/nodes/:node/start': (request) => faults.startNode(node(request)),
    '/resource-manager/stop': () => faults.stopResourceManager(),
    '/resource-manager/start': () => faults.startResourceManager(),
    '/resource-manager/restart?downMs': (request) =>
      void faults.restartResourceManager({ downMs: numberParameter(request, 'downMs', LONGEST_SKIP_MS) }),
    '/resource-manager/failover': () => void faults.failover(),
    '/messages/drop?type&from&to&times': (request) => faults.drop(matchOf(request)),
    '/messages/duplicate?type&from&to&times': (request) => faults.duplicate(matchOf(request)),
    '/nodes/:node/unhealthy?report': (request) => faults.setNodeHealth(node(request), false, request.query('report')),
    '/nodes/:node/healthy': (request) => faults.setNodeHealth(node(request), true),
    '/nodes/:node/decommission?graceful': (request) =>
      faults.decommissionNode(node(request), { graceful: flagParameter(request, 'graceful') }),
    '/nodes/:node/recommission': (request) => faults.recommissionNode(node(request)),
    '/containers/:container/preempt'(request) {
      const id = request.param('container') ?? '';
      if (schedulerOf(cluster.system).container(id)) return faults.preempt(id);
      throw exception('ContainerNotFoundException', `${id} is not running.`);
    },
    '/downloads/fail?url&times': (request) =>
      faults.failDownload(request.query('url'), { times: numberParameter(request, 'times') }),
    '/clock/advance?ms'(request) {
      const ms = numberParameter(request, 'ms', LONGEST_SKIP_MS);
      if (ms === undefined) throw new InputError('Say how far, as in ?ms=60000.');
      faults.advanceClock(ms);
    },
    '/heal': () => faults.heal(),
  };
  const routes = new Hono();
  for (const [route, inject] of Object.entries(injectors)) {
    const [path = '', ...parameters] = route.split(/[?&]/);
    routes.post(path, takes(...parameters), ({ req, body }) => {
      inject(req);
      return body(null, 202);
    });
  }
  return routes;
}

export const ownRoutes = (context: RestContext): Hono =>
  new Hono()
    .get('/events', takes('kind', 'idle'), ({ req, body }) => {
      const wanted = { kinds: listParameter(req, 'kind'), idle: flagParameter(req, 'idle') };
      // Hono answers HEAD by dropping the body unread, which would leave it subscribed.
      const lines = req.method === 'HEAD' ? null : eventStream(context.cluster.system.events$, wanted, req.raw.signal);
      return body(lines as ReadableStream, 200, {
        'Content-Type': 'application/x-ndjson',
        'Transfer-Encoding': 'chunked',
      });
    })
    .use('/apps/*', onceRecovered(context))
    .get('/apps/:id/why', ({ req, json }) => json({ reasons: findApplication(context, req.param('id')).waiting }))
    .get('/apps/:id/containers', ({ req, json }) => {
      const all = context.cluster.containers.of(findApplication(context, req.param('id')).id);
      return json({ container: all.map((each) => containerInfo(context, each, new URL(req.url))) });
    })
    .get('/apps/:id/logs', async ({ req, json }) => {
      const id = req.param('id');
      const containers = isApplicationId(id) ? await loggedContainers(`${context.cluster.ports.logRoot}/${id}`) : [];
      // Logs may outlast all else that is known of their application.
      if (containers.length === 0) findApplication(context, id);
      return json({ containers });
    })
    // A POST, so that it takes the bearer token.
    .post('/appattempts/:id/token', takes(), ({ req, body }) => {
      const id = req.param('id');
      const token = context.authority.masterToken(
        findAttempt(findApplication(context, applicationOfAttempt(id)), id).id,
      );
      const file = writeCredentials({ tokens: new Map([[token.service, token]]) });
      return body(new Uint8Array(file), 200, { 'Content-Type': 'application/octet-stream' });
    })
    .get('/audit', takes('settled'), async ({ req, json }) => {
      const breaches = await breachesOf(context.cluster, flagParameter(req, 'settled') ? 'settled' : 'always');
      return json({ ...countsOf(context.cluster), breaches });
    })
    .route('/', faultRoutes(context));
