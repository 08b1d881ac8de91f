// HTTP's Negotiate scheme (RFC 4559). As Hadoop's own client does, it sends Kerberos's token bare.
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { InputError } from '../../runtime/errors.ts';
import { GssError, isSkewedFrom, ticketRefused } from './failures.ts';
import type { Login } from './login.ts';

const COOKIE = /^hadoop\.auth=[^;]+/;

type Send = (credentials: Readonly<Record<string, string>>) => Promise<IncomingMessage>;

export const demandsKerberos = ({ statusCode, headers }: IncomingMessage): boolean =>
  statusCode === 401 && /\bnegotiate\b/i.test(headers['www-authenticate'] ?? '');

const cookieOf = ({ headers }: IncomingMessage): string | undefined =>
  headers['set-cookie']?.flatMap((each) => COOKIE.exec(each) ?? []).at(-1);

export class Spnego {
  /** The user to act for. */
  readonly proxyUser: string | undefined;
  readonly #login: Pick<Login, 'initiate'>;
  /** The only origins that are shown a credential, each with the cookie that it gave in exchange for a ticket. */
  readonly #origins = new Map<string, string | undefined>();

  constructor(login: Pick<Login, 'initiate'>, proxyUser?: string) {
    this.#login = login;
    this.proxyUser = proxyUser;
  }

  /** Only for an address from the configuration, or one that a ResourceManager gives for a node. Never for a redirect's. */
  admit(address: string | URL): void {
    const { origin } = new URL(address);
    if (!this.#origins.has(origin)) this.#origins.set(origin, undefined);
  }

  admits({ origin }: URL): boolean {
    return this.#origins.has(origin);
  }

  /** Sends a request to an origin that has been admitted, and again with a ticket if that is demanded. */
  async exchange(url: URL, send: Send): Promise<IncomingMessage> {
    const cookie = this.#origins.get(url.origin);
    const first = await send(cookie ? { cookie } : {});
    if (demandsKerberos(first)) first.resume();
    const response = demandsKerberos(first) ? await this.#negotiate(url, send) : first;
    this.#origins.set(url.origin, cookieOf(response) ?? this.#origins.get(url.origin));
    return response;
  }

  async #negotiate(url: URL, send: Send): Promise<IncomingMessage> {
    const server = { type: 'service', text: `HTTP@${url.hostname}` } as const;
    const context = await this.#login.initiate(
      server,
      "Give the web server's address by the host name that is in its principal.",
    );
    try {
      const response = await send({ authorization: `Negotiate ${context.firstToken.toString('base64')}` });
      const proof = /negotiate +([\w+/=]+)/i.exec(response.headers['www-authenticate'] ?? '')?.[1];
      const isRefused = response.statusCode === 401 || (response.statusCode === 403 && !proof && !cookieOf(response));
      if (isRefused) {
        const said = await text(response).catch(() => '');
        throw ticketRefused(url.host, said, isSkewedFrom(response.headers.date));
      }
      try {
        if (proof) context.accept(Buffer.from(proof, 'base64'));
      } catch (failure) {
        response.destroy();
        throw failure instanceof GssError
          ? new InputError(`${url.host} did not prove that it is HTTP/${url.hostname}.`)
          : failure;
      }
      return response;
    } finally {
      context.close();
    }
  }
}
