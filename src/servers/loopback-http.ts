import { createHash, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { nanoid } from 'nanoid';
import { hostAndPort, type Listening, LOOPBACK, listenOnLoopback } from './loopback.ts';

const MOST_BODY_BYTES = 4 * 1024 * 1024;
const MOST_CONNECTIONS = 1024;
const REQUEST_TIMEOUT_MS = 30_000;

export interface GuardedServer extends Listening {
  /** Without a slash at the end. */
  readonly url: string;
  readonly token: string;
  /** An address for a browser, with the token in it. */
  link(path?: string): string;
}

export interface GuardOptions {
  /** Default: a random one. */
  readonly token?: string;
  /** Words a refusal. Default: plain text. */
  readonly refuse?: (context: Context, status: 401 | 403 | 413, reason: string) => Response;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

// No cookie is ever set: browsers would hand it to every other server on this machine, whatever its port.
function offeredToken({ req }: Context): string {
  const bearer = /^Bearer +(\S+)$/i.exec(req.header('authorization') ?? '')?.[1];
  return bearer ?? (req.method === 'GET' ? req.query('token') : undefined) ?? '';
}

function guard(token: string, refuse: NonNullable<GuardOptions['refuse']>): MiddlewareHandler {
  const expected = digest(token);
  return async (context, next) => {
    const host = context.req.header('host')?.toLowerCase() ?? '';
    const origin = context.req.header('origin');
    // A name that someone else controls can be pointed at loopback, which would make their page our origin.
    if (![LOOPBACK, 'localhost'].includes(host.replace(/:\d+$/, ''))) {
      return refuse(context, 403, `This server answers only as ${LOOPBACK} or localhost.`);
    }
    if (origin !== undefined && origin !== `http://${host}`) {
      return refuse(context, 403, 'Pages from other origins may not call this server.');
    }
    if (!timingSafeEqual(digest(offeredToken(context)), expected)) {
      context.header('WWW-Authenticate', 'Bearer');
      return refuse(context, 401, 'Open the link that yarnlet printed, or send "Authorization: Bearer TOKEN".');
    }
    return next();
  };
}

/** The adapter's light requests can be copied, as the body limit does, only if it replaces the global `Request`. */
function standard(request: Request): Request {
  const { url, method, headers, body, signal } = request;
  return new Request(url, { method, headers, body, signal, duplex: 'half' });
}

/** Serves routes on loopback, to callers that hold the token and are no other site's page. */
export async function serveGuarded(routes: Hono, options: GuardOptions = {}): Promise<GuardedServer> {
  const { token = nanoid(32), refuse = (context, status, reason) => context.text(`${reason}\n`, status) } = options;
  const tooLarge = `A request may hold at most ${MOST_BODY_BYTES / 1024 / 1024} MB.`;
  const app = new Hono()
    .use(guard(token, refuse))
    .use(bodyLimit({ maxSize: MOST_BODY_BYTES, onError: (context) => refuse(context, 413, tooLarge) }))
    .all('*', (context) => routes.fetch(context.req.raw, context.env));
  const listener = getRequestListener((request, env) => app.fetch(standard(request), env), {
    overrideGlobalObjects: false,
  });
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    response.setHeader('Cache-Control', 'no-store');
    response.setHeader('Referrer-Policy', 'no-referrer');
    response.setHeader('X-Content-Type-Options', 'nosniff');
    response.setHeader('X-Frame-Options', 'DENY');
    void listener(request, response);
  });
  server.maxConnections = MOST_CONNECTIONS;
  const listening = await listenOnLoopback(server);
  const url = `http://${hostAndPort(listening)}`;
  return { ...listening, url, token, link: (path = '/') => `${url}${path}?token=${encodeURIComponent(token)}` };
}
