import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Token } from '../../hadoop/wire/credentials.ts';
import { HadoopException } from '../../hadoop/wire/exceptions.ts';
import { ConnectionClosed } from '../../hadoop/wire/frames.ts';
import type { Protocol, Read, Written } from '../../hadoop/wire/proto.ts';
import { RpcClient } from '../../hadoop/wire/rpc-client.ts';
import type { Protection, SaslClient } from '../../hadoop/wire/sasl.ts';
import type { Endpoint } from '../../records/node.ts';
import { InputError } from '../../runtime/errors.ts';
import { UnreachableError } from '../errors.ts';
import type { RetryPolicy } from './settings.ts';

/** A server that has never answered is more likely misnamed than failing over, so it gets less time. */
const FIRST_CONTACT_MS = 5000;
const INTERRUPTED = 'java.lang.InterruptedException';
const TRY_ELSEWHERE = /\.(StandbyException|RetriableException|ObserverRetryOnActiveException|NMNotYetReadyException)$/;

/** A ResourceManager that is becoming a standby interrupts the calls that it is serving, and wraps that in any exception. */
const wasInterrupted = ({ className, message }: HadoopException): boolean =>
  className === INTERRUPTED || message.startsWith(INTERRUPTED);

export interface ChannelOptions {
  /** What to call the server in an error. */
  readonly name: string;
  /** Tried in turn. */
  readonly endpoints: readonly Endpoint[];
  /** Asked at each new connection, because tokens are replaced as they age. */
  readonly identity: (endpoint: Endpoint) => Token | SaslClient | string;
  readonly protection?: Protection;
  readonly retry: RetryPolicy;
  /** How long to keep trying a server that has never answered. */
  readonly firstContactMs?: number;
}

interface Connection<Of extends Protocol> {
  readonly client: Promise<RpcClient<Of>>;
  readonly abort: AbortController;
  /** Whether it has carried a call. Servers close idle connections, so the failure of such a one says little. */
  used: boolean;
}

/** Calls one service wherever it is running now. A call is repeated until answered, so each must be safe to repeat. */
export class Channel<Of extends Protocol> {
  readonly #protocol: Of;
  readonly #options: ChannelOptions;
  readonly #closed = new AbortController();
  #connection: Connection<Of> | undefined;
  #position = 0;
  #everAnswered = false;

  constructor(protocol: Of, options: ChannelOptions) {
    this.#protocol = protocol;
    this.#options = options;
    // Each call that waits to try again listens to it.
    setMaxListeners(0, this.#closed.signal);
  }

  async call<Name extends keyof Of['methods'] & string>(
    method: Name,
    request: Written<Of['methods'][Name]['request']>,
  ): Promise<Read<Of['methods'][Name]['response']>> {
    const { name, endpoints, retry, firstContactMs = FIRST_CONTACT_MS } = this.#options;
    const maxWaitMs = Math.min(retry.maxWaitMs, this.#everAnswered ? Number.POSITIVE_INFINITY : firstContactMs);
    const deadline = performance.now() + maxWaitMs;
    for (let failures = 0; ; ) {
      this.#closed.signal.throwIfAborted();
      const connection = this.#connect();
      const timeoutMs = this.#everAnswered ? retry.timeoutMs : Math.min(retry.timeoutMs, FIRST_CONTACT_MS * 4);
      const timeout = setTimeout(() => connection.abort.abort(), timeoutMs);
      try {
        const response = await (await connection.client).call(method, request);
        connection.used = this.#everAnswered = true;
        return response;
      } catch (failure) {
        const why = connection.abort.signal.aborted
          ? `no answer in ${timeoutMs} ms`
          : this.#whyRetry(failure, connection);
        this.#giveUp(connection);
        if (connection.used || ++failures % endpoints.length !== 0) continue;
        const where = endpoints.map(({ host, port }) => `${host}:${port}`).join(' or ');
        if (performance.now() >= deadline) throw new UnreachableError(`Cannot reach the ${name} at ${where}: ${why}`);
      } finally {
        clearTimeout(timeout);
      }
      await sleep(retry.retryIntervalMs, undefined, { signal: this.#closed.signal }).catch(() => {});
    }
  }

  /** Rejects the calls under way, and all later ones. */
  close(): void {
    this.#closed.abort(new UnreachableError(`The connection to the ${this.#options.name} has been closed.`));
    this.#connection?.abort.abort();
  }

  #connect(): Connection<Of> {
    if (this.#connection) return this.#connection;
    const { endpoints, identity, protection } = this.#options;
    const abort = new AbortController();
    const endpoint = endpoints[this.#position % endpoints.length] as Endpoint;
    const client = RpcClient.connect(this.#protocol, {
      ...endpoint,
      identity: identity(endpoint),
      protection,
      signal: abort.signal,
    });
    const connection = { client, abort, used: false };
    this.#connection = connection;
    // After a refused login the next call connects anew, and so finds the ticket of a `kinit` that was run meanwhile.
    client.catch((failure) => {
      if (failure instanceof InputError && this.#connection === connection) this.#connection = undefined;
    });
    return connection;
  }

  #giveUp(connection: Connection<Of>): void {
    connection.abort.abort();
    if (this.#connection !== connection) return;
    this.#connection = undefined;
    if (!connection.used) this.#position++;
  }

  /** Throws a failure that another try would only meet again. */
  #whyRetry(failure: unknown, connection: Connection<Of>): string {
    // The second is a KDC that does not answer.
    if (failure instanceof ConnectionClosed || failure instanceof UnreachableError) return failure.message;
    if (!(failure instanceof HadoopException)) throw failure;
    if (TRY_ELSEWHERE.test(failure.className) || wasInterrupted(failure)) {
      connection.used = false;
      return failure.message;
    }
    if (failure.fatal) this.#giveUp(connection);
    if (!/not enabled.*KERBEROS/s.test(failure.message)) throw failure;
    throw new InputError(
      `The ${this.#options.name} demands Kerberos, and hadoop.security.authentication is not kerberos. Give the cluster's own configuration directory.`,
    );
  }
}
