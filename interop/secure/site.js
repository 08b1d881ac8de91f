// The secured cluster's settings, which its daemons and its clients share.
import { STORE_PASSWORD } from './certificates.js';
import { freePorts, HOST, REALM } from './kdc.js';

const prefixed = (prefix, keys) =>
  Object.fromEntries(Object.entries(keys).map(([key, value]) => [prefix + key, value]));

async function addresses() {
  const keys = [
    ...['nn1', 'nn2'].flatMap((id) =>
      ['rpc', 'http', 'https'].map((kind) => `dfs.namenode.${kind}-address.pair.${id}`),
    ),
    ...['rm1', 'rm2'].flatMap((id) =>
      ['', 'scheduler.', 'resource-tracker.', 'admin.', 'webapp.', 'webapp.https.'].map(
        (service) => `yarn.resourcemanager.${service}address.${id}`,
      ),
    ),
  ];
  const ports = await freePorts(keys.length);
  const anyPort = [
    ...['', 'localizer.', 'webapp.', 'webapp.https.', 'collector-service.'].map(
      (it) => `yarn.nodemanager.${it}address`,
    ),
    ...['', 'ipc.', 'http.', 'https.'].map((it) => `dfs.datanode.${it}address`),
  ];
  return Object.fromEntries([...keys, ...anyPort].map((key, at) => [key, `${HOST}:${ports[at] ?? 0}`]));
}

/** The web side is HTTPS, but for a cluster that asks only for authentication. */
export async function siteSettings({ directory, protection, keytab, truststore, keystore }) {
  const policy = protection === 'authentication' ? 'HTTP_ONLY' : 'HTTPS_ONLY';
  // A DataNode and a NodeManager would take `_HOST` for other names than localhost.
  const principal = (service, host = '_HOST') => `${service}/${host}@${REALM}`;
  return {
    ...(await addresses()),
    'fs.defaultFS': 'hdfs://pair',
    ...prefixed('hadoop.', {
      'tmp.dir': directory,
      'security.authentication': 'kerberos',
      'security.authorization': 'true',
      'security.auth_to_local': `
        RULE:[2:$1@$0](nn@${REALM})s/.*/hdfs/
        RULE:[2:$1@$0]([rn]m@${REALM})s/.*/yarn/
        RULE:[2:$1](gateway)
        RULE:[1:$1](A[.]Lice)s/[.]//L
        DEFAULT`,
      'rpc.protection': protection,
      'proxyuser.gateway.hosts': HOST,
      'proxyuser.gateway.users': 'bob',
      'user.group.static.mapping.overrides': 'hdfs=supergroup;yarn=yarn;alice=;bob=;gateway=',
      'http.filter.initializers':
        'org.apache.hadoop.security.authentication.server.ProxyUserAuthenticationFilterInitializer',
      'http.authentication.type': 'kerberos',
      'http.authentication.kerberos.principal': '*',
      'http.authentication.kerberos.keytab': keytab,
    }),
    ...prefixed('dfs.', {
      nameservices: 'pair',
      'ha.namenodes.pair': 'nn1,nn2',
      'client.failover.proxy.provider.pair':
        'org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider',
      'client.failover.sleep.base.millis': '50',
      replication: '1',
      'http.policy': policy,
      'block.access.token.enable': 'true',
      'data.transfer.protection': protection,
      'namenode.kerberos.principal': principal('nn'),
      'namenode.keytab.file': keytab,
      'datanode.kerberos.principal': principal('nn', 'localhost'),
      'datanode.keytab.file': keytab,
      'datanode.hostname': HOST,
      'web.authentication.kerberos.principal': '*',
      'web.authentication.kerberos.keytab': keytab,
    }),
    'ignore.secure.ports.for.testing': 'true',
    ...prefixed('yarn.', {
      'http.policy': policy,
      'acl.enable': 'true',
      'admin.acl': 'yarn',
      'scheduler.capacity.root.queues': 'default',
      'scheduler.capacity.root.acl_administer_queue': 'yarn',
      'scheduler.capacity.root.default.capacity': '100',
      'scheduler.capacity.maximum-am-resource-percent': '0.5',
    }),
    ...prefixed('yarn.resourcemanager.', {
      principal: principal('rm'),
      keytab,
      'bind-host': HOST,
      'cluster-id': 'secure',
      'ha.enabled': 'true',
      'ha.rm-ids': 'rm1,rm2',
      'ha.automatic-failover.enabled': 'false',
      'recovery.enabled': 'true',
      'fs.state-store.uri': `file://${directory}/state`,
      'work-preserving-recovery.scheduling-wait-ms': '0',
      'nodemanagers.heartbeat-interval-ms': '100',
      'connect.retry-interval.ms': '200',
    }),
    ...prefixed('yarn.nodemanager.', {
      principal: principal('nm', 'localhost'),
      keytab,
      hostname: HOST,
      'bind-host': HOST,
      'resource.memory-mb': '10240',
      'vmem-check-enabled': 'false',
      'disk-health-checker.enable': 'false',
      'remote-app-log-dir': '/logs',
    }),
    ...prefixed('ssl.', {
      'client.truststore.location': truststore,
      'server.keystore.location': keystore,
      'server.keystore.type': 'pkcs12',
      'server.keystore.password': STORE_PASSWORD,
      'server.keystore.keypassword': STORE_PASSWORD,
    }),
  };
}
