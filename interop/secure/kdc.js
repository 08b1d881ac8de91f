// An MIT KDC that runs from a private directory, on 127.0.0.1.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { nanoid } from 'nanoid';

export const run = promisify(execFile);
export const HOST = '127.0.0.1';
export const REALM = 'YARNLET.TEST';

/** Daemons that must know each other's ports before any starts get them from here. */
export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

const clientProfile = (port, more = '') => `[libdefaults]
default_realm = ${REALM}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
qualify_shortname = ""
rdns = false
udp_preference_limit = 1
${more}
[realms]
${REALM} = {
  kdc = ${HOST}:${port}
}
`;

const serverProfile = (port, directory) => `[kdcdefaults]
kdc_listen = ${HOST}:${port}
kdc_tcp_listen = ${HOST}:${port}
[realms]
${REALM} = {
  database_name = ${directory}/principals
  key_stash_file = ${directory}/stash
  supported_enctypes = aes256-cts-hmac-sha1-96:normal
}
[logging]
kdc = FILE:${directory}/kdc.log
`;

export async function startKdc(directory) {
  mkdirSync(directory, { recursive: true });
  const [port] = await freePorts(1);
  function file(contents) {
    const path = join(directory, nanoid());
    writeFileSync(path, contents);
    return path;
  }
  const profile = file(clientProfile(port));
  /** With these, no program reads the machine's own Kerberos settings, tickets or keytab. */
  const variables = {
    KRB5_CONFIG: profile,
    KRB5CCNAME: `FILE:${directory}/none`,
    KRB5_CLIENT_KTNAME: `${directory}/none`,
  };
  const env = {
    ...process.env,
    ...variables,
    KRB5_KDC_PROFILE: file(serverProfile(port, directory)),
    PATH: `${process.env.PATH}:/usr/sbin`,
  };
  await run('kdb5_util', ['create', '-s', '-P', nanoid()], { env });
  // The shell stops the KDC when its input ends, which it does even if this process is killed.
  const server = spawn('sh', ['-c', 'krb5kdc -n 2>&1 & read _; kill $!; wait'], { env });
  await once(createInterface(server.stdout), 'line');
  const admin = (...words) => run('kadmin.local', words, { env });

  return {
    profile,
    variables,
    logFile: join(directory, 'kdc.log'),
    admin,
    /** The clients' settings, with one more line, or with a KDC at another port. */
    profileWith: (line, kdcPort = port) => file(clientProfile(kdcPort, line)),
    /** Makes principals, and gives a keytab that holds them all. */
    async keytab(names, options = []) {
      const keytab = join(directory, `${nanoid()}.keytab`);
      for (const name of names) await admin('addprinc', '-randkey', ...options, name);
      await admin('ktadd', '-k', keytab, ...names);
      return keytab;
    },
    /** Gives the variables of a shell in which `kinit` has been run. */
    async kinit(name, keytab, options = []) {
      const shell = { ...variables, KRB5CCNAME: `FILE:${directory}/${nanoid()}.ccache` };
      await run('kinit', [...options, '-k', '-t', keytab, name], { env: { ...env, ...shell } });
      return shell;
    },
    async stop() {
      server.stdin.end();
      await once(server, 'close');
    },
  };
}
