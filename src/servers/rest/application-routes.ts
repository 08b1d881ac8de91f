// The routes under /ws/v1/cluster/apps.
import { type Context, Hono, type HonoRequest } from 'hono';
import { findApplications } from '../../actors/reports/application-filter.ts';
import { schedulerOf } from '../../actors/reports/nodes.ts';
import { exception, HadoopException, isAccessDenied } from '../../hadoop/wire/exceptions.ts';
import { HADOOP_ROOT } from '../../hadoop/wire/rest.ts';
import { applicationOfAttempt, attemptOfContainer } from '../../records/ids.ts';
import type { ApplicationReport } from '../../records/reports.ts';
import { demandView, hasAccess } from '../application-access.ts';
import { killApplication, moveApplication, setExpiry, setPriority, submitApplication } from '../application-control.ts';
import { findApplication, findAttempt, findContainer, runningContainers, shown } from '../lookups.ts';
import { APP_FILTERS, deselectedIn, filterOf } from './application-query.ts';
import {
  appInfo,
  appOutline,
  attemptInfo,
  containerInfo,
  listedAttemptInfo,
  timeoutInfo,
} from './application-shapes.ts';
import { listOf, resourceInfo } from './cluster-shapes.ts';
import { type RestContext, userOf } from './context.ts';
import { badRequest, notFound } from './errors.ts';
import { takes } from './query.ts';

const bodies = () => import('./bodies.ts');

const ID_FORMS = {
  id: ['ApplicationId', /^application_\d+_\d+$/],
  attempt: ['AppAttemptId', /^appattempt_\d+_\d+_\d+$/],
  container: ['ContainerId', /^container_(e\d+_)?\d+_\d+_\d+_\d+$/],
} as const;

function idIn(request: HonoRequest, part: keyof typeof ID_FORMS): string {
  const id = request.param(part) ?? '';
  const [name, form] = ID_FORMS[part];
  if (form.test(id)) return id;
  throw exception('BadRequestException', `java.lang.IllegalArgumentException: Invalid ${name}: ${id}`);
}

function applicationIn(context: RestContext, request: HonoRequest): ApplicationReport {
  const id = idIn(request, 'id');
  return findApplication(context, id, () => notFound(`app with id: ${id} not found`));
}

/** Hadoop serves these answers through another writer, which gives every number as text. */
const asText = (answer: object) =>
  Object.fromEntries(
    Object.entries(answer).map(([key, value]) => [key, typeof value === 'number' ? `${value}` : value]),
  );

function readingRoutes(context: RestContext): Hono {
  async function describe(request: HonoRequest, app: ApplicationReport) {
    const origin = new URL(request.url);
    if (!(await hasAccess(context, app, await userOf(context, request), 'VIEW_APP')))
      return appOutline(context, app, origin);
    return { ...appInfo(context, shown(context, app), origin), ...deselectedIn(request) };
  }

  async function attemptIn(request: HonoRequest) {
    const [id, attemptId] = [idIn(request, 'id'), idIn(request, 'attempt')];
    if (applicationOfAttempt(attemptId) !== id) throw notFound("appId and appAttemptId don't match");
    return { app: await demandView(context, id, await userOf(context, request)), attemptId };
  }

  return new Hono()
    .get('/', takes(...APP_FILTERS, 'deSelects'), async ({ req, json }) => {
      const apps = findApplications(context.cluster.system, filterOf(context, req));
      return json({ apps: listOf('app', await Promise.all(apps.map((app) => describe(req, app)))) });
    })
    .get('/:id', async ({ req, json }) => json({ app: await describe(req, applicationIn(context, req)) }))
    .get('/:id/state', ({ req, json }) => {
      const app = applicationIn(context, req);
      // FINISHED does not say how it went.
      return json({ state: (app.state === 'FINISHED' ? app : shown(context, app)).state });
    })
    .get('/:id/queue', ({ req, json }) => json({ queue: applicationIn(context, req).queue }))
    .get('/:id/priority', ({ req, json }) => json({ priority: applicationIn(context, req).priority }))
    .get('/:id/timeouts', ({ req, json }) =>
      json({ timeouts: { timeout: [timeoutInfo(context, applicationIn(context, req))] } }),
    )
    .get('/:id/timeouts/:type{lifetime|LIFETIME}', ({ req, json }) =>
      json({ timeout: timeoutInfo(context, applicationIn(context, req)) }),
    )
    .get('/:id/appattempts', ({ req, json }) => {
      const app = applicationIn(context, req);
      const attempts = app.attempts.map((each) => listedAttemptInfo(context, app, each, new URL(req.url)));
      return json({ appAttempts: listOf('appAttempt', attempts) });
    })
    .get('/:id/appattempts/:attempt', async ({ req, json }) => {
      const { app, attemptId } = await attemptIn(req);
      return json(asText(attemptInfo(context, app, findAttempt(app, attemptId), new URL(req.url))));
    })
    .get('/:id/appattempts/:attempt/containers', async ({ req, json }) => {
      const { app, attemptId } = await attemptIn(req);
      const all = runningContainers(context, app, attemptId).map((each) =>
        asText(containerInfo(context, each, new URL(req.url))),
      );
      // Here alone, Hadoop writes a list of one as its item.
      return json({ container: all.length > 1 ? all : all[0] });
    })
    .get('/:id/appattempts/:attempt/containers/:container', async ({ req, json }) => {
      const id = idIn(req, 'container');
      if (attemptOfContainer(id) !== idIn(req, 'attempt')) throw notFound("appAttemptId and containerId don't match");
      const container = findContainer(context, (await attemptIn(req)).app, id);
      return json(asText(containerInfo(context, container, new URL(req.url))));
    });
}

function changingRoutes(context: RestContext): Hono {
  const { cluster } = context;

  /** Hadoop refuses a change to an application in plain text. `action` is what it says the user may not do. */
  const change =
    (action: string, make: (request: Context, app: ApplicationReport, user: string) => Promise<Response>) =>
    async (request: Context) => {
      const user = await userOf(context, request.req);
      const app = applicationIn(context, request.req);
      return make(request, app, user).catch((failure) => {
        if (!(failure instanceof HadoopException)) throw failure;
        if (isAccessDenied(failure))
          return request.text(`Unauthorized attempt to ${action} ${app.id} by remote user ${user}`, 403);
        if (failure.message.endsWith('cannot be moved.')) return request.text(failure.message, 400);
        throw failure;
      });
    };

  return new Hono()
    .on(['POST', 'PUT'], '*', takes())
    .post('/new-application', ({ json }) =>
      json({
        'application-id': cluster.newApplicationId(),
        'maximum-resource-capability': resourceInfo(context, schedulerOf(cluster.system).largestContainer()),
      }),
    )
    .post('/', async ({ req, body }) => {
      const submission = await (await bodies()).readSubmission(req, context);
      await submitApplication(context, submission).catch((failure) => {
        throw failure instanceof HadoopException ? badRequest(failure.message) : failure;
      });
      return body(null, 202, { Location: new URL(`${HADOOP_ROOT}/apps/${submission.id}`, req.url).href });
    })
    .put(
      '/:id/state',
      change('kill appid', async ({ req, json }, app, user) => {
        const { state, diagnostics: reason } = await (await bodies()).readState(req);
        if (state === app.state) return json({ state: shown(context, app).state });
        if (state !== 'KILLED') throw badRequest("Only 'KILLED' is allowed as a target state.");
        const isOver = await killApplication(context, app.id, user, { reason });
        const answer = { state: findApplication(context, app.id).state };
        return isOver ? json(answer) : json(answer, 202, { Location: new URL(req.path, req.url).href });
      }),
    )
    .put(
      '/:id/queue',
      change('move appid', async ({ req, json }, app, user) => {
        const { queue } = await (await bodies()).readQueue(req);
        return json({ queue: queue === app.queue ? queue : await moveApplication(context, app.id, user, queue) });
      }),
    )
    .put(
      '/:id/priority',
      change('change priority of appid', async ({ req, json }, app, user) => {
        const { priority } = await (await bodies()).readPriority(req);
        return json({
          priority: priority === app.priority ? priority : await setPriority(context, app.id, user, priority),
        });
      }),
    )
    .put(
      '/:id/timeout',
      change('change timeout of app', async ({ req, json }, app, user) => {
        await setExpiry(context, app.id, user, (await (await bodies()).readTimeout(req)).timeout.expiryTime);
        return json({ timeout: timeoutInfo(context, findApplication(context, app.id)) });
      }),
    );
}

export const applicationRoutes = (context: RestContext): Hono =>
  new Hono().route('/', changingRoutes(context)).route('/', readingRoutes(context));
