import { Hono } from 'hono';
import { HADOOP_ROOT } from '../../hadoop/wire/rest.ts';
import { findApplication } from '../lookups.ts';
import { proxyTarget } from '../web-proxy.ts';
import type { RestContext } from './context.ts';

/** They redirect, as the master is on the caller's own machine. */
export const proxyRoutes = (context: RestContext): Hono =>
  new Hono()
    .get('/cluster/app/:id', ({ req, redirect }) =>
      redirect(`${HADOOP_ROOT}/apps/${findApplication(context, req.param('id')).id}`),
    )
    .get('/proxy/:id/*', ({ req, redirect }) => {
      const application = findApplication(context, req.param('id'));
      const { pathname, searchParams } = new URL(req.url);
      // It opens the whole cluster, and is not for the master.
      searchParams.delete('token');
      const path = pathname.split('/').slice(3).join('/');
      return redirect(proxyTarget(application, path, `${searchParams}`) ?? `${HADOOP_ROOT}/apps/${application.id}`);
    });
