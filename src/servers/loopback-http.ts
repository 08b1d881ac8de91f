import { createServer, type RequestListener } from 'node:http';
import type { Hono } from 'hono';
import { nanoid } from 'nanoid';
import { messageOf } from '../runtime/errors.ts';
import type { GuardOptions } from './http-guard.ts';
import { hostAndPort, type Listen, listenOnLoopback } from './loopback.ts';

const MOST_CONNECTIONS = 1024;
const REQUEST_TIMEOUT_MS = 30_000;

/**
 * Serves routes on loopback, behind the guard, by default with a random token.
 * Given as a function, they are loaded at the first request, as the guard
 * is: the web framework takes a sixth of a cluster's start, and many clusters never get a request.
 */
export async function serveGuarded(
  routes: Hono | (() => Promise<Hono>),
  options: Partial<GuardOptions & { listen: Listen }> = {},
) {
  const { token = nanoid(32) } = options;
  let listener: Promise<RequestListener> | undefined;
  const load = async (): Promise<RequestListener> => {
    const { guardedListener } = await import('./http-guard.ts');
    return guardedListener(typeof routes === 'function' ? await routes() : routes, { ...options, token });
  };
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    response.setHeader('Cache-Control', 'no-store');
    response.setHeader('Referrer-Policy', 'no-referrer');
    response.setHeader('X-Content-Type-Options', 'nosniff');
    response.setHeader('X-Frame-Options', 'DENY');
    listener ??= load();
    listener
      // The routes would never hear that a caller had left meanwhile, and so never close what they opened for it.
      .then((listen) => request.socket.writable && listen(request, response))
      .catch((failure) => response.writeHead(500).end(messageOf(failure)));
  });
  server.maxConnections = MOST_CONNECTIONS;
  const listening = await (options.listen ?? listenOnLoopback)(server);
  const url = `http://${hostAndPort(listening)}`;
  /** An address for a browser, with the token in it. */
  const link = (path = '/'): string => `${url}${path}?token=${encodeURIComponent(token)}`;
  return { ...listening, url, token, link };
}
