// The authorities that a cluster's `ssl-client.xml` tells its clients to trust.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Agent } from 'node:https';
import { resolve } from 'node:path';
import { codeOf, reasonOf } from '../../cache/disk/files.ts';
import { type Conf, readProperties } from '../../hadoop/config/read.ts';
import { InputError, messageOf } from '../../runtime/errors.ts';

const TRUSTSTORE = 'ssl.client.truststore.';
/** As long as Node's own agent keeps an idle connection. */
const IDLE_MS = 5000;
const PEM = /-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----/gs;

/** JKS, PKCS12 or PEM, whatever the name says: since Java 9, `keytool` writes PKCS12 into files named `.jks`. */
async function certificatesIn(store: Buffer, password = ''): Promise<string[]> {
  const plain = store.toString('latin1').match(PEM);
  if (plain) return plain;
  const { toPem } = await import('jks-js');
  return Object.values(toPem(store, password)).flatMap(({ ca, cert }) => ca ?? cert ?? []);
}

async function openAgent(path: string, password: string | undefined): Promise<Agent> {
  const store = await readFile(path).catch((failure) => {
    throw new InputError(`Cannot read ${path}, which ${TRUSTSTORE}location names: ${reasonOf(failure)}.`);
  });
  const ca = await certificatesIn(store, password).catch((failure) => {
    const cure = /password/i.test(messageOf(failure))
      ? `${TRUSTSTORE}password is ${password ? 'wrong' : 'not set'}`
      : 'it is not JKS, PKCS12 or PEM';
    throw new InputError(`Cannot open the truststore ${path}: ${cure}.`);
  });
  if (ca.length === 0) throw new InputError(`The truststore ${path} holds no certificate.`);
  return new (await import('node:https')).Agent({ ca, keepAlive: true, timeout: IDLE_MS });
}

/** Trusts the store's authorities and no others; or, if there is no store, those that Node does. Nothing is read until HTTPS is used. */
export function trustingAgent(conf: Conf, site: ReadonlyMap<string, string>): () => Promise<Agent | undefined> {
  async function open(): Promise<Agent | undefined> {
    const name = site.get('hadoop.ssl.client.conf')?.trim() || 'ssl-client.xml';
    const file = typeof conf === 'string' ? resolve(conf, name) : '';
    const keys = existsSync(file) ? await readProperties(file) : site;
    const path = keys.get(`${TRUSTSTORE}location`)?.trim();
    return path ? openAgent(path, keys.get(`${TRUSTSTORE}password`)) : undefined;
  }
  let agent: ReturnType<typeof open> | undefined;
  return () => {
    agent ??= open();
    return agent;
  };
}

/** Undefined if a connection failed for any other reason. */
export function certificateRefusal({ host }: URL, failure: Error): InputError | undefined {
  const code = codeOf(failure) ?? '';
  const refusal = (why: string) => new InputError(`The certificate of ${host} ${why}`);
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return refusal('is for another host. In the configuration, give the server by a name that is on its certificate.');
  }
  if (/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/.test(code)) {
    return refusal(`is out of date (${failure.message}). Check this machine's clock, or have the certificate renewed.`);
  }
  if (!/SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY)|^CERT_|^INVALID_(CA|PURPOSE)$/.test(code)) return undefined;
  return refusal(
    `is not trusted (${failure.message}). In ssl-client.xml, set ${TRUSTSTORE}location to a file that holds the cluster's authority.`,
  );
}
