// What the site files must tell Hadoop's and Spark's own clients, to use a cluster on this machine.
import { type Endpoint, hostAndPort, LOOPBACK } from './loopback.ts';

export type Settings = Record<string, string>;

export interface ClientPlaces {
  readonly client: Endpoint;
  readonly scheduler: Endpoint;
  readonly web: Endpoint;
  readonly confDir: string;
  /** Holds our spark-env.sh. */
  readonly sparkConfDir: string;
  readonly tokenFile: string;
  /** Where submitters leave files for the nodes. */
  readonly stagingDir: string;
  readonly logDir: string;
}

/** A reference that Hadoop expands when it reads the value. */
export const variable = (name: string): string => `\${${name}}`;

/** These replace the user's own, so that a real cluster's configuration can never send a test's jobs there, or open them up. */
export const FIXED_SETTINGS: Settings = {
  'fs.defaultFS': 'file:///',
  'hadoop.security.authentication': 'simple',
  'hadoop.rpc.protection': 'authentication',
  'yarn.resourcemanager.hostname': LOOPBACK,
  'yarn.resourcemanager.ha.enabled': 'false',
  'yarn.federation.enabled': 'false',
  'yarn.timeline-service.enabled': 'false',
  'yarn.http.policy': 'HTTP_ONLY',
  'mapreduce.shuffle.ssl.enabled': 'false',
  // MapReduce's ApplicationMaster listens on every interface, whatever it is told. These make it refuse other machines.
  'hadoop.security.authorization': 'true',
  'security.job.client.protocol.hosts': LOOPBACK,
  'security.job.task.protocol.hosts': LOOPBACK,
  // No history server. Hadoop takes an empty value as unset, and would dial port 10020; a variable's default may be empty.
  'mapreduce.jobhistory.address': variable('env.YARNLET_HISTORY_SERVER:-'),
};

export const placeSettings = ({ client, scheduler, web, tokenFile, stagingDir, logDir }: ClientPlaces): Settings => ({
  'hadoop.token.files': tokenFile,
  'yarn.resourcemanager.address': hostAndPort(client),
  'yarn.resourcemanager.scheduler.address': hostAndPort(scheduler),
  // There is no admin service. This makes `yarn rmadmin` hear so, where Hadoop's default port might be another cluster's.
  'yarn.resourcemanager.admin.address': hostAndPort(client),
  'yarn.resourcemanager.webapp.address': hostAndPort(web),
  'yarn.nodemanager.log-dirs': logDir,
  'yarn.app.mapreduce.am.staging-dir': stagingDir,
  'mapreduce.jobhistory.intermediate-done-dir': `${stagingDir}/history`,
});

/** These give way to the user's own. */
export const DEFAULT_SETTINGS: Settings = {
  // Hadoop's default is to keep dialling a cluster that has gone for 15 minutes.
  'yarn.resourcemanager.connect.max-wait.ms': '5000',
  'yarn.resourcemanager.connect.retry-interval.ms': '1000',
  'yarn.client.nodemanager-connect.max-wait-ms': '5000',
  'yarn.client.nodemanager-connect.retry-interval-ms': '1000',
  'ipc.client.connect.max.retries': '1',
  // The nodes are on the submitter's machine, so its class path serves in place of a Hadoop installation.
  'yarn.application.classpath': `$HADOOP_CONF_DIR,${variable('java.class.path')}`,
  'mapreduce.application.classpath': '$HADOOP_CONF_DIR',
  'mapreduce.framework.name': 'yarn',
  // Every node has the same host name, so to shun one would be to shun them all.
  'yarn.app.mapreduce.am.job.node-blacklisting.enable': 'false',
};
