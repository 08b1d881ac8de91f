import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Hono } from 'hono';
import { serveGuarded } from '../servers/loopback-http.ts';
import { LOG_TAIL_BYTES } from './recording.ts';
import type { Show } from './show.ts';
import { RELAY_PATH, relayRoutes } from './stately/relay.ts';
import { viewerRoutes } from './viewer-routes.ts';

export interface WatchServerOptions {
  readonly ui?: boolean;
  readonly inspect?: boolean;
  readonly show: () => Show;
  /** The directory that holds a container's `stdout` and `stderr`, if it has one. */
  readonly logDirOf: (containerId: string) => string | undefined;
}

export interface WatchServer {
  readonly viewerLink?: string;
  readonly inspectorLink?: string;
  /** Resolves when a browser first opens either page. */
  readonly visited: Promise<void>;
  close(): Promise<void>;
}

async function tailOf(path: string): Promise<Uint8Array<ArrayBuffer>> {
  const start = Math.max(0, (await stat(path)).size - LOG_TAIL_BYTES);
  return new Uint8Array(await buffer(createReadStream(path, { start, end: start + LOG_TAIL_BYTES - 1 })));
}

/** The server behind a command's `--ui` and `--inspect`. */
export async function serveWatchers({ ui, inspect, show, logDirOf }: WatchServerOptions): Promise<WatchServer> {
  const routes = new Hono();
  const visited = new Promise<void>((resolve) => {
    routes.use(async (context, next) => {
      await next();
      if (context.res.ok) resolve();
    });
  });
  if (inspect) routes.route('/', relayRoutes(show));
  if (ui) {
    routes.route('/', viewerRoutes(show));
    routes.get('/ws/v1/cluster/containers/:id{container_\\w+}/logs/:name{std(?:out|err)}', async (context) => {
      const directory = logDirOf(context.req.param('id'));
      const tail = directory && (await tailOf(join(directory, context.req.param('name'))).catch(() => undefined));
      return tail ? context.body(tail, 200, { 'Content-Type': 'text/plain; charset=utf-8' }) : context.notFound();
    });
  }
  const { link, close } = await serveGuarded(routes);
  return { viewerLink: ui ? link() : undefined, inspectorLink: inspect ? link(RELAY_PATH) : undefined, visited, close };
}
