import { once } from 'node:events';
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { configurationXml } from '../../dist/hadoop/config/load.js';
import { LOG_SETTINGS } from '../cluster/real-cluster.js';
import { compileJava, startJava } from '../peers/index.js';
import { makeAuthority } from './certificates.js';
import { HOST, startKdc } from './kdc.js';
import { siteSettings } from './site.js';

/** Each key goes to the first file that fits it. */
const FILES = Object.entries({
  'capacity-scheduler': /^yarn\.scheduler\.capacity\./,
  'yarn-site': /^yarn\./,
  'hdfs-site': /^dfs\./,
  'ssl-client': /^ssl\.client\./,
  'ssl-server': /^ssl\.server\./,
  'core-site': /^/,
});

const SERVICES = [...['nn', 'rm', 'nm', 'HTTP'].map((name) => `${name}/localhost`), `HTTP/${HOST}`];

/** The principal `A.Lice` is the user alice, by a rule. `gateway` may act for bob. */
const PRINCIPALS = ['A.Lice', 'bob', 'gateway'];

function startDaemons(role, args, { directory, ...options }) {
  const logFile = join(directory, `${role}.log`);
  const stdio = ['pipe', 'pipe', openSync(logFile, 'w')];
  const jvm = startJava('SecureDaemons', [role, ...args], { ...options, cwd: directory, stdio });
  const closed = once(jvm, 'close');
  const lines = createInterface(jvm.stdout)[Symbol.asyncIterator]();
  async function answer() {
    const { done, value } = await lines.next();
    if (done) throw new Error(`Hadoop stopped:\n${readFileSync(logFile, 'utf8').slice(-6000)}`);
    return value;
  }
  return {
    logFile,
    ready: answer(),
    tell(line) {
      jvm.stdin.write(`${line}\n`);
      return answer();
    },
    stop() {
      jvm.stdin.end();
      return closed;
    },
  };
}

/** Real Hadoop under Kerberos, on 127.0.0.1: a KDC, two NameNodes, a DataNode, two ResourceManagers and a NodeManager. */
export async function startSecureCluster({ protection = 'privacy', site = {} } = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'yarnlet-secure-'));
  const sources = ['SecureDaemons', 'SecureIOUtils'].map((it) => fileURLToPath(new URL(`${it}.java`, import.meta.url)));
  const [kdc, authority, classes] = await Promise.all([
    startKdc(join(directory, 'kdc')),
    makeAuthority(join(directory, 'tls')),
    compileJava(sources),
  ]);
  const keytabs = {};
  for (const name of PRINCIPALS) keytabs[name] = await kdc.keytab([name]);
  const [keytab, truststore] = await Promise.all([kdc.keytab(SERVICES), authority.truststore('jks')]);
  const keystore = authority.path('server.p12');
  const settings = { ...(await siteSettings({ directory, protection, keytab, truststore, keystore })), ...site };

  /** A configuration directory, with these settings changed, and without those that are undefined. */
  function confDir(changes = {}) {
    const made = mkdtempSync(join(directory, 'conf-'));
    const all = Object.entries({ ...settings, ...changes }).filter(([, value]) => value !== undefined);
    for (const file of FILES) {
      const own = all.filter(([key]) => FILES.find(([, pattern]) => pattern.test(key)) === file);
      writeFileSync(join(made, `${file[0]}.xml`), configurationXml(own));
    }
    return made;
  }

  // Clients are not told where the node keeps its logs, so that they must ask its web server.
  const own = confDir({ 'yarn.nodemanager.log-dirs': join(directory, 'logs') });
  mkdirSync(join(directory, 'logs'));
  writeFileSync(join(own, 'log4j.properties'), LOG_SETTINGS);
  const javaFlags = [`-Djava.security.krb5.conf=${kdc.profile}`];
  const options = { directory, classpath: [own, classes], flags: javaFlags, env: { ...process.env, ...kdc.variables } };
  const daemons = [['hdfs', 'alice,bob'], ['node'], ['rm1'], ['rm2']].map(([role, ...args]) =>
    startDaemons(role, args, options),
  );
  const [hdfs, node, ...managers] = daemons;

  async function failOverResourceManagers() {
    await managers[0].tell('standby');
    await managers.reverse()[0].tell('active');
  }

  async function stop() {
    await Promise.all([...daemons, kdc].map((each) => each.stop()));
    rmSync(directory, { recursive: true });
  }
  try {
    // The node is ready only once it has registered.
    await Promise.all([hdfs, ...managers].map(({ ready }) => ready));
    await Promise.all([node.ready, managers[0].tell('active')]);
  } catch (failure) {
    await stop();
    throw failure;
  }

  return {
    ...{ directory, kdc, authority, keytabs, settings, javaFlags, confDir, stop },
    logFiles: daemons.map(({ logFile }) => logFile),
    /** The variables of a shell in which `kinit` has been run. */
    kinit: (name = 'A.Lice', flags = []) => kdc.kinit(name, keytabs[name], flags),
    failOverNameNodes: () => hdfs.tell('failover'),
    failOverResourceManagers,
    validHdfsTokens: async () => Number(await hdfs.tell('tokens')),
  };
}
