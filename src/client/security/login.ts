import { accessSync, constants } from 'node:fs';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { nanoid } from 'nanoid';
import { reasonOf } from '../../cache/disk/files.ts';
import { InputError } from '../../runtime/errors.ts';
import { explained } from './failures.ts';
import type { CredentialSource, Gssapi, GssContext, GssName } from './gssapi.ts';
import { canonicalName, hasHostPattern, withHost } from './principals.ts';

const LIBRARY_VARIABLE = 'YARNLET_GSSAPI_LIBRARY';
const SYSTEM_LIBRARY =
  process.platform === 'darwin' ? '/System/Library/Frameworks/GSS.framework/GSS' : 'libgssapi_krb5.so.2';

export interface LoginOptions {
  /** A keytab to get Kerberos tickets from, as often as they run out. Default: `KRB5KEYTAB`, or else the ticket cache. */
  readonly keytab?: string | undefined;
  /** Default: `KRB5PRINCIPAL`, or else the keytab's first or the ticket cache's own. `_HOST` stands for this machine. */
  readonly principal?: string | undefined;
}

async function loadLibrary(): Promise<Gssapi> {
  const binding = await import('./gssapi.ts').catch(() => {
    throw new InputError(
      "Kerberos needs the npm package koffi, which does not load. Install yarnlet again on this machine, with npm's optional dependencies.",
    );
  });
  const path = process.env[LIBRARY_VARIABLE] || SYSTEM_LIBRARY;
  try {
    return new binding.Gssapi(path);
  } catch {
    throw new InputError(
      `Kerberos needs the GSSAPI library, and ${path} does not load. Install libgssapi-krb5-2 (Debian, Ubuntu) or krb5-libs (Red Hat, Alpine), or set ${LIBRARY_VARIABLE} to its path.`,
    );
  }
}

/** Where this process's Kerberos tickets come from. Nothing is loaded until one is needed. */
export class Login {
  readonly #options: LoginOptions;
  #opened: Promise<{ library: Gssapi; source: CredentialSource }> | undefined;

  constructor({ keytab = process.env.KRB5KEYTAB, principal = process.env.KRB5PRINCIPAL }: LoginOptions) {
    this.#options = {
      keytab: keytab ? resolve(keytab.replace(/^FILE:/, '')) : undefined,
      principal: principal || undefined,
    };
  }

  /** The whole name, with its realm. */
  async principal(): Promise<string> {
    const { library, source } = await this.#open();
    const principal = await library.principalOf(source).catch((failure) => {
      throw explained(failure, { ...this.#options, principal: source.principal });
    });
    // A job must not change hands because someone runs kinit under another name.
    this.#opened = Promise.resolve({ library, source: { ...source, principal } });
    return principal;
  }

  /** `cure` is what to do if the KDC does not know that server. */
  async initiate(server: GssName, cure: string): Promise<GssContext> {
    const { library, source } = await this.#open();
    const name = server.type === 'service' ? server.text.replace('@', '/') : server.text;
    return library.initiate(source, server).catch((failure) => {
      throw explained(failure, { ...this.#options, principal: source.principal, server: { name, cure } });
    });
  }

  #open() {
    this.#opened ??= loadLibrary().then(async (library) => ({ library, source: await this.#source(library) }));
    return this.#opened;
  }

  async #source(library: Gssapi): Promise<CredentialSource> {
    const { keytab: path, principal: named } = this.#options;
    const principal = named && hasHostPattern(named) ? withHost(named, await canonicalName(hostname())) : named;
    if (!path) return { principal };
    if (!library.takesKeytabs) {
      throw new InputError(
        `This GSSAPI library takes no keytab. Install MIT Kerberos, and set ${LIBRARY_VARIABLE} to its library.`,
      );
    }
    try {
      accessSync(path, constants.R_OK);
    } catch (failure) {
      throw new InputError(`Cannot read the keytab ${path}: ${reasonOf(failure)}.`);
    }
    // Its tickets stay in memory, and the user's own cache is left alone.
    return { principal, keytab: { path, cache: `MEMORY:${nanoid()}` } };
  }
}
