// The authorities that a cluster's `ssl-client.xml` tells its clients to trust.
import { readFile } from 'node:fs/promises';
import type { Agent } from 'node:https';
import { codeOf, reasonOf } from '../../cache/disk/files.ts';
import { InputError, messageOf } from '../../runtime/errors.ts';

export const TRUSTSTORE = 'ssl.client.truststore.';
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

/** Trusts the store's authorities and no others. The store is read when HTTPS is first used. */
export function trustingAgent(path: string, password: string | undefined): () => Promise<Agent> {
  let agent: Promise<Agent> | undefined;
  return () => {
    agent ??= openAgent(path, password);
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
