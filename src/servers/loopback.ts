import { once } from 'node:events';
import { type AddressInfo, connect, createServer, isIPv4, type Server, type Socket } from 'node:net';
import type { Observable } from 'rxjs';
import { codeOf } from '../cache/disk/files.ts';
import type { Endpoint } from '../records/node.ts';

/** The one address that we listen on, and the one loopback address that every system has. */
export const LOOPBACK = '127.0.0.1';

/** By its name alone, which is never looked up. */
export const isLoopbackHost = (host: string): boolean =>
  ['localhost', '::1', '[::1]'].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith('127.'));

export const hostAndPort = ({ host, port }: Endpoint): string => `${host}:${port}`;

export interface Listening extends Endpoint {
  /** Stops listening, and ends every connection. */
  close(): Promise<void>;
}

/** Gives a server its port. */
export type Listen = (server: Server) => Promise<Listening>;

/** Gives the way to stop a server and end its connections. */
function closerOf(server: Server): () => Promise<void> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  return () =>
    new Promise((closed) => {
      server.close(() => closed());
      for (const socket of sockets) socket.destroy();
    });
}

async function bind(server: Server, wanted: number): Promise<number> {
  try {
    await once(server.listen(wanted, LOOPBACK), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (failure) {
    if (wanted === 0 || codeOf(failure) !== 'EADDRINUSE') throw failure;
    return bind(server, 0);
  }
}

/** Listens on the `wanted` port if that is free, or else on one that the system picks. */
export async function listenOnLoopback(server: Server, wanted = 0): Promise<Listening> {
  const close = closerOf(server);
  return { host: LOOPBACK, port: await bind(server, wanted), close };
}

/** Takes a port without listening on it. The system gives nobody else a port on which a connection is still open. */
async function reserve(wanted: number): Promise<{ port: number; release(): void }> {
  const listener = createServer();
  const port = await bind(listener, wanted);
  const near = connect(port, LOOPBACK);
  const far = await new Promise<Socket>((resolve, reject) => {
    near.on('error', reject);
    listener.on('connection', (socket) => (socket.remotePort === near.localPort ? resolve(socket) : socket.destroy()));
  }).finally(() => listener.close());
  far.on('error', () => {});
  return {
    port,
    release() {
      far.destroy();
      near.destroy();
    },
  };
}

/**
 * Keeps one port, and listens on it only while `isOpen$` last said so. At other times connections are refused, as they
 * are by a daemon that is down.
 */
export async function listenWhile(server: Server, isOpen$: Observable<boolean>, wanted = 0): Promise<Listening> {
  const { port, release } = await reserve(wanted);
  const close = closerOf(server);
  const following = isOpen$.subscribe((isOpen) => void (isOpen ? server.listen(port, LOOPBACK) : close()));
  return {
    host: LOOPBACK,
    port,
    close() {
      following.unsubscribe();
      release();
      return close();
    },
  };
}
