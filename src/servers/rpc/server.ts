import { createServer, type Socket } from 'node:net';
import type { Protocol } from '../../hadoop/wire/proto.ts';
import { type Listen, type Listening, listenOnLoopback } from '../loopback.ts';
import { Connection, RPC_LIMITS, type Service } from './connection.ts';

/** Serves one Hadoop protocol on a free loopback port, to the callers that the service admits. */
export function serveRpc<Of extends Protocol, Caller>(
  service: Service<Of, Caller>,
  limits = RPC_LIMITS,
  listen: Listen = listenOnLoopback,
): Promise<Listening> {
  const admitted = new Set<Socket>();
  /** Those that have yet to be admitted, oldest first. */
  const strangers = new Set<Socket>();

  async function accept(socket: Socket): Promise<void> {
    const drop = (): void => void socket.destroy();
    const deadline = setTimeout(drop, limits.handshakeMs);
    // An error also ends the connection's next read, which is where it is handled.
    socket.on('error', drop);
    strangers.add(socket);
    if (admitted.size + strangers.size > limits.connections) dropOldestStranger();
    await new Connection(socket, service, limits).serve(() => {
      clearTimeout(deadline);
      strangers.delete(socket);
      admitted.add(socket.setTimeout(limits.idleMs, drop));
    });
    clearTimeout(deadline);
    strangers.delete(socket);
    admitted.delete(socket);
    drop();
  }

  /** So that callers without a token cannot crowd out those with one. */
  function dropOldestStranger(): void {
    const [oldest] = strangers;
    if (oldest) strangers.delete(oldest.destroy());
  }

  return listen(createServer({ noDelay: true }, accept));
}
