import { createHash, timingSafeEqual } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { refusalPage } from '../viewer/refusal-page.ts';
import { LOOPBACK } from './loopback.ts';
import { isOwnUser } from './socket-owner.ts';

const MOST_BODY_BYTES = 4 * 1024 * 1024;

/** Words a refusal. */
export type Refuse = (context: Context, status: 401 | 403 | 413, reason: string) => Response;

export interface GuardOptions {
  readonly token: string;
  /** Default: plain text. */
  readonly refuse?: Refuse;
  /** Whether a program of this process's user may read without the token. A browser never may. */
  readonly ownUserMayRead?: boolean;
}

const inPlainText: Refuse = (context, status, reason) => context.text(`${reason}\n`, status);

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

// No cookie is ever set: browsers would hand it to every other server on this machine, whatever its port.
function offeredToken({ req }: Context): string {
  const bearer = /^Bearer +(\S+)$/i.exec(req.header('authorization') ?? '')?.[1];
  return bearer ?? (req.method === 'GET' ? req.query('token') : undefined) ?? '';
}

/** Java asks for HTML unless told otherwise, so under `/ws/` the answer is Hadoop's whatever was asked for. */
const wantsPage = ({ req }: Context): boolean =>
  req.method === 'GET' && !req.path.startsWith('/ws/') && (req.header('accept') ?? '').includes('text/html');

/** A browser runs as its user, but does what any site tells it to. No page can remove all of these. */
const isBrowser = ({ req }: Context): boolean =>
  ['origin', 'referer', 'sec-fetch-site', 'sec-fetch-dest'].some((name) => req.header(name) !== undefined) ||
  /^(Mozilla|Opera)\//.test(req.header('user-agent') ?? '');

const isOwnRead = async (context: Context<{ Bindings: HttpBindings }>): Promise<boolean> =>
  ['GET', 'HEAD', 'OPTIONS'].includes(context.req.method) &&
  !isBrowser(context) &&
  isOwnUser(context.env.incoming.socket);

function guard({ token, refuse = inPlainText, ownUserMayRead }: GuardOptions): MiddlewareHandler {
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
    const offered = offeredToken(context);
    const isAdmitted = offered
      ? timingSafeEqual(digest(offered), expected)
      : ownUserMayRead && (await isOwnRead(context));
    if (!isAdmitted) {
      context.header('WWW-Authenticate', 'Bearer');
      if (wantsPage(context)) return context.html(refusalPage(offered !== ''), 401);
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

/** Lets through to the routes only callers that the options admit, and that are no other site's page. */
export function guardedListener(routes: Hono, options: GuardOptions): RequestListener {
  const { refuse = inPlainText } = options;
  const tooLarge = `A request may hold at most ${MOST_BODY_BYTES / 1024 / 1024} MB.`;
  const app = new Hono()
    .use(guard(options))
    .use(bodyLimit({ maxSize: MOST_BODY_BYTES, onError: (context) => refuse(context, 413, tooLarge) }))
    .all('*', (context) => routes.fetch(context.req.raw, context.env));
  return getRequestListener((request, env) => app.fetch(standard(request), env), {
    overrideGlobalObjects: false,
  });
}
