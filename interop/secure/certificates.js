// An authority of the cluster's own, a certificate that it signs, and Java's stores for both.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FAST_JVM } from '../peers/index.js';
import { HOST, run } from './kdc.js';

export const STORE_PASSWORD = 'store-password';

export async function makeAuthority(directory) {
  mkdirSync(directory, { recursive: true });
  const tool = (name, words) => run(name, words.split(' '), { cwd: directory });
  const newKey = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';
  writeFileSync(join(directory, 'names'), `subjectAltName=DNS:localhost,IP:${HOST}\n`);
  await tool('openssl', `req -x509 ${newKey} -keyout ca.key -out ca.pem -subj /CN=authority`);
  await tool('openssl', `req ${newKey} -keyout server.key -out server.csr -subj /CN=localhost`);
  await tool(
    'openssl',
    'x509 -req -in server.csr -CA ca.pem -CAkey ca.key -CAcreateserial -extfile names -out server.pem',
  );
  await tool(
    'openssl',
    `pkcs12 -export -in server.pem -inkey server.key -out server.p12 -passout pass:${STORE_PASSWORD}`,
  );
  return {
    path: (name) => join(directory, name),
    /** `jks` or `pkcs12`, as `keytool` writes it. */
    async truststore(type) {
      const flags = FAST_JVM.map((flag) => `-J${flag}`).join(' ');
      const store = `-keystore trust.${type} -storetype ${type} -storepass ${STORE_PASSWORD}`;
      await tool('keytool', `${flags} -importcert -noprompt -alias authority -file ca.pem ${store}`);
      return join(directory, `trust.${type}`);
    },
  };
}
