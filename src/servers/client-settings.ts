// What the site files must tell Hadoop's and Spark's own clients, to use a cluster on this machine.

import type { Endpoint } from '../records/node.ts';
import { hostAndPort, LOOPBACK } from './loopback.ts';

export type Settings = Record<string, string>;

export const DEFAULT_FS = 'fs.defaultFS';
export const LOCAL_FS = 'file:///';
export const DEFAULT_FS_CHOICES = ['keep', 'local'] as const;
export type DefaultFsChoice = (typeof DEFAULT_FS_CHOICES)[number];

export const isLocalFilesystem = (uri: string): boolean => /^file:/i.test(uri);

export interface RpcEndpoints {
  readonly client: Endpoint;
  readonly scheduler: Endpoint;
  readonly admin: Endpoint;
}

export interface Endpoints extends RpcEndpoints {
  readonly web: Endpoint;
}

/** Its own endpoints are for clients that know of no standby. */
export interface ClientPlaces extends Endpoints {
  /** Each ResourceManager by its id, if there are two. */
  readonly pair: ReadonlyMap<string, Endpoints>;
  /** MapReduce's history server. */
  readonly history: Endpoint;
  readonly historyDir: string;
  readonly confDir: string;
  /** Holds our spark-env.sh. */
  readonly sparkConfDir: string;
  readonly tokenFile: string;
  /** Where submitters leave files for the nodes. It is a `file:` URL, which no default filesystem can take for its own. */
  readonly stagingUrl: string;
  readonly logDir: string;
  /** Every default filesystem that the site files name. */
  readonly filesystems: readonly string[];
}

/** A reference that Hadoop expands when it reads the value. */
export const variable = (name: string): string => `\${${name}}`;

/** These replace the user's own, so that a real cluster's configuration can never send a test's jobs there, or open them up. */
export const FIXED_SETTINGS: Settings = {
  'hadoop.security.authentication': 'simple',
  'hadoop.rpc.protection': 'authentication',
  'yarn.resourcemanager.hostname': LOOPBACK,
  'yarn.federation.enabled': 'false',
  'yarn.timeline-service.enabled': 'false',
  'yarn.http.policy': 'HTTP_ONLY',
  'mapreduce.shuffle.ssl.enabled': 'false',
  // MapReduce's ApplicationMaster listens on every interface, whatever it is told. These make it refuse other machines.
  'hadoop.security.authorization': 'true',
  'security.job.client.protocol.hosts': LOOPBACK,
  'security.job.task.protocol.hosts': LOOPBACK,
  'mapreduce.jobhistory.jhist.format': 'json',
};

const STAGING_DIR = 'yarn.app.mapreduce.am.staging-dir';
const HISTORY_DIR = 'mapreduce.jobhistory.intermediate-done-dir';

/**
 * Where MapReduce's ApplicationMasters leave their jobs' histories. They can use only the default filesystem for that,
 * and for staging, so our own directory serves only if that is local.
 */
export function historyDirectory(
  filesystems: readonly string[],
  stagingUrl: string,
  given: ReadonlyMap<string, string>,
): string {
  if (filesystems.every(isLocalFilesystem)) return `${stagingUrl}/history`;
  const at = (key: string): string | undefined => given.get(key)?.trim() || undefined;
  return at(HISTORY_DIR) ?? `${at(STAGING_DIR) ?? '/tmp/hadoop-yarn/staging'}/history/done_intermediate`;
}

const mapReduceSettings = ({ stagingUrl, filesystems, history, historyDir }: ClientPlaces): Settings => ({
  'mapreduce.jobhistory.address': hostAndPort(history),
  [HISTORY_DIR]: historyDir,
  ...(filesystems.every(isLocalFilesystem) && { [STAGING_DIR]: stagingUrl }),
});

export const HA = 'yarn.resourcemanager.ha.';

const addressSettings = ({ client, scheduler, admin, web }: Endpoints, suffix = ''): Settings => ({
  [`yarn.resourcemanager.address${suffix}`]: hostAndPort(client),
  [`yarn.resourcemanager.scheduler.address${suffix}`]: hostAndPort(scheduler),
  [`yarn.resourcemanager.admin.address${suffix}`]: hostAndPort(admin),
  [`yarn.resourcemanager.webapp.address${suffix}`]: hostAndPort(web),
});

/** Where the ResourceManagers are. */
export function routingSettings(places: ClientPlaces): Settings {
  const ids = [...places.pair.keys()];
  const settings = { ...addressSettings(places), [`${HA}enabled`]: String(ids.length > 0) };
  if (!ids[0]) return settings;
  return Object.assign(settings, ...Array.from(places.pair, ([id, own]) => addressSettings(own, `.${id}`)), {
    [`${HA}rm-ids`]: ids.join(),
    // Without this, Hadoop takes the id whose address is this machine's, and throws because both are.
    [`${HA}id`]: ids[0],
    // With it on, `yarn rmadmin` refuses to change a state.
    [`${HA}automatic-failover.enabled`]: 'false',
  });
}

export const placeSettings = (places: ClientPlaces): Settings => ({
  'hadoop.token.files': places.tokenFile,
  ...routingSettings(places),
  'yarn.nodemanager.log-dirs': places.logDir,
  ...mapReduceSettings(places),
});

/** These give way to the user's own. */
export const DEFAULT_SETTINGS: Settings = {
  // Hadoop's default is to dial every 30 s for 15 minutes. Masters must outlast a restart, and see its end at once.
  'yarn.resourcemanager.connect.max-wait.ms': '60000',
  'yarn.resourcemanager.connect.retry-interval.ms': '200',
  'yarn.client.nodemanager-connect.max-wait-ms': '5000',
  'yarn.client.nodemanager-connect.retry-interval-ms': '1000',
  'ipc.client.connect.max.retries': '1',
  'ipc.client.connect.retry.interval': '100',
  // The nodes are on the submitter's machine, so its class path serves in place of a Hadoop installation.
  'yarn.application.classpath': `$HADOOP_CONF_DIR,${variable('java.class.path')}`,
  'mapreduce.application.classpath': '$HADOOP_CONF_DIR',
  'mapreduce.framework.name': 'yarn',
  // Every node has the same host name, so to shun one would be to shun them all.
  'yarn.app.mapreduce.am.job.node-blacklisting.enable': 'false',
};
