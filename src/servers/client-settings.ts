// What Hadoop's and Spark's own clients must be told, to use a cluster on this machine.
import { type Endpoint, hostAndPort, LOOPBACK } from './loopback.ts';

type Settings = Record<string, string>;

export interface ClientPlaces {
  readonly client: Endpoint;
  readonly scheduler: Endpoint;
  readonly web: Endpoint;
  readonly tokenFile: string;
  /** Where submitters leave files for the nodes. */
  readonly stagingDir: string;
  readonly logDir: string;
}

/** A reference that Hadoop expands when it reads the value. */
const variable = (name: string): string => `\${${name}}`;

/** These replace the user's own, so that a real cluster's configuration can never send a test's jobs there. */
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

export const SPARK_ON_LOOPBACK: Settings = { SPARK_LOCAL_IP: LOOPBACK, SPARK_LOCAL_HOSTNAME: LOOPBACK };

/** The variables to add to `inherited`, the environment of a client. */
export function clientEnvironment(confDir: string, stagingDir: string, inherited: NodeJS.ProcessEnv): Settings {
  // System properties rank below spark-defaults.conf and --conf, and a later one replaces an earlier.
  const sparkDefaults = [
    // Without this, Spark zips its 400 MB of jars for each job, and each node unpacks them.
    `-Dspark.yarn.jars=local:${variable('env:SPARK_HOME')}/jars/*`,
    `-Dspark.yarn.stagingDir=${stagingDir}`,
  ];
  return {
    HADOOP_CONF_DIR: confDir,
    // Some tools prefer this variable, and others complain of it, so it is set only to replace the user's.
    ...(inherited.YARN_CONF_DIR !== undefined && { YARN_CONF_DIR: confDir }),
    ...(inherited.SPARK_LOCAL_IP || inherited.SPARK_LOCAL_HOSTNAME ? {} : SPARK_ON_LOOPBACK),
    SPARK_SUBMIT_OPTS: [...sparkDefaults, inherited.SPARK_SUBMIT_OPTS ?? ''].join(' ').trim(),
  };
}
