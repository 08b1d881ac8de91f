import { Hono } from 'hono';
import type { Watchable } from './framer.ts';
import { type Show, updateOf } from './show.ts';
import { standBy } from './standby.ts';

/** The live viewer: its page at `/`, and what the page asks for under `/viewer/`. Mount it behind `serveGuarded`. */
export function viewerRoutes(show: () => Show): Hono {
  return new Hono()
    .get('/', async (context) => {
      const { title } = show();
      const { viewerPage } = await import('./viewer-page.ts');
      return context.html(await viewerPage(title));
    })
    .get('/viewer/update', (context) => {
      const since = context.req.query('since')?.match(/\d+/g)?.map(Number);
      return context.json(updateOf(show(), since) as object);
    });
}

/** The live viewer of a cluster whose server also has its containers' logs. Recording starts at the first visit. */
export function clusterViewerRoutes(title: string, source: Watchable): Hono {
  const recorder = standBy(source);
  return viewerRoutes(() => ({ title, runs: [recorder()], hasLogs: true }));
}
