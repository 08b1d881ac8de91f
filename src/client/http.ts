// The one HTTP client: for a ResourceManager's REST interface, the nodes' logs and WebHDFS. It follows no redirect.
import type { Agent, IncomingMessage, RequestOptions } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { InputError } from '../runtime/errors.ts';
import { UnreachableError } from './errors.ts';
import { blamesClock, isSkewedFrom } from './security/failures.ts';
import { demandsKerberos, type Spnego } from './security/spnego.ts';
import { certificateRefusal } from './security/truststore.ts';

const CLOCK_TIMEOUT_MS = 5000;

/** Who calls, and how long a server may stay silent. */
export interface HttpCaller {
  readonly timeoutMs: number;
  /** For Hadoop's simple authentication. */
  readonly user?: string;
  /** For `yarnlet up`. */
  readonly token?: string;
  /** For Kerberos. It shows a credential only to the origins that it has been told to `admit`. */
  readonly spnego?: Spnego;
  /** For HTTPS with the cluster's own authority. */
  readonly agent?: () => Promise<Agent | undefined>;
}

interface Call extends Pick<RequestOptions, 'method' | 'signal'> {
  readonly headers?: Readonly<Record<string, string>>;
  readonly query?: Readonly<Record<string, string>>;
  /** A stream can be sent only once, and so not to a server that may first demand a ticket. */
  readonly body?: Readable | string;
}

/** Not `fetch`: loading it doubles a command's time, and it fails on the "100 Continue" that a DataNode sends unasked. */
async function send(caller: HttpCaller, url: URL, { body, ...options }: Omit<Call, 'query'>): Promise<IncomingMessage> {
  const isSecure = url.protocol === 'https:';
  const transport = await (isSecure ? import('node:https') : import('node:http'));
  const agent = isSecure ? await caller.agent?.() : undefined;
  // NODE_TLS_REJECT_UNAUTHORIZED, set for some other program's sake, must not give a ticket away.
  const tls = { agent, ...(caller.spnego && { rejectUnauthorized: true }) };
  return new Promise<IncomingMessage>((resolve, reject) => {
    const call = transport.request(url, { ...options, ...tls, timeout: caller.timeoutMs }, resolve);
    call.on('error', (cause) =>
      reject(
        certificateRefusal(url, cause) ?? new UnreachableError(`Cannot reach ${url.host}: ${cause.message}`, { cause }),
      ),
    );
    call.on('timeout', () => call.destroy(new Error('it does not answer')));
    if (typeof body === 'object') pipeline(body, call, (failure) => failure && reject(failure));
    else call.end(body);
  });
}

export async function request(
  caller: HttpCaller,
  address: string | URL,
  { query = {}, ...call }: Call = {},
): Promise<IncomingMessage> {
  const { user, token } = caller;
  const url = new URL(address);
  const spnego = caller.spnego?.admits(url) && typeof call.body !== 'object' ? caller.spnego : undefined;
  for (const [name, value] of Object.entries({ ...query, 'user.name': user, doAs: spnego?.proxyUser })) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  const sendWith = (credentials: Call['headers']) =>
    send(caller, url, { ...call, headers: { ...call.headers, ...credentials } });
  const response = await (spnego?.exchange(url, sendWith) ??
    sendWith(token ? { authorization: `Bearer ${token}` } : {}));
  if (!demandsKerberos(response)) return response;
  response.resume();
  throw new InputError(
    caller.spnego
      ? `${url.origin} demands Kerberos, and is shown no ticket, because the configuration does not lead to it.`
      : `${url.host} demands Kerberos, and the configuration does not ask for it. Give the cluster's own configuration directory.`,
  );
}

/**
 * Asks a configured web server whether its clock is too far from ours. Hadoop's demand for a ticket has no date, so the
 * ticket is shown: unlike an RPC server, a web server says why it refuses one.
 */
export function isSkewedAt(caller: Omit<HttpCaller, 'timeoutMs'>, address: string): Promise<boolean | undefined> {
  caller.spnego?.admit(address);
  return request({ ...caller, timeoutMs: CLOCK_TIMEOUT_MS }, address).then(
    (response) => isSkewedFrom(response.resume().headers.date),
    (failure) => blamesClock(failure) || undefined,
  );
}
