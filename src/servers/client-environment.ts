// The variables that lead Hadoop's and Spark's clients to a served cluster, and the scripts that keep them in force.
import { type ClientPlaces, DEFAULT_FS, routingSettings, type Settings, variable } from './client-settings.ts';
import { LOOPBACK } from './loopback.ts';

export const SPARK_ON_LOOPBACK: Settings = { SPARK_LOCAL_IP: LOOPBACK, SPARK_LOCAL_HOSTNAME: LOOPBACK };

export const shellWord = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** System properties rank below spark-defaults.conf and --conf, and a later one replaces an earlier. */
function sparkProperties(places: ClientPlaces): string {
  // Spark is told these directly too, because another cluster's site files may come first on its class path.
  const routing = { 'yarn.federation.enabled': 'false', ...routingSettings(places) };
  const [only = '', ...others] = places.filesystems;
  // Otherwise it is left to the site files, which Spark reads in its own order.
  const isPlain = others.length === 0 && /^[\w:/.@-]+$/.test(only);
  return [
    // Without this, Spark zips its 400 MB of jars for each job, and each node unpacks them.
    `-Dspark.yarn.jars=local:${variable('env:SPARK_HOME')}/jars/*`,
    `-Dspark.yarn.stagingDir=${places.stagingUrl}`,
    `-Dhadoop.token.files=${places.tokenFile}`,
    ...(isPlain ? [`-Dspark.hadoop.${DEFAULT_FS}=${only}`] : []),
    ...Object.entries(routing).map(([key, value]) => `-Dspark.hadoop.${key}=${value}`),
  ].join(' ');
}

/** Runs one of the user's *-env.sh, which `script` names in shell words, and undoes its choice of cluster. */
export const envScript = (script: string, confDir: string): string => `if [ -f ${script} ]; then . ${script}; fi
export HADOOP_CONF_DIR=${shellWord(confDir)}
if [ -n "\${YARN_CONF_DIR-}" ]; then export YARN_CONF_DIR="$HADOOP_CONF_DIR"; fi
`;

/** Spark runs this first, and then reads all else from the directory that it would have used anyway. */
export function sparkEnvScript(places: ClientPlaces, { SPARK_CONF_DIR }: NodeJS.ProcessEnv): string {
  return `export SPARK_CONF_DIR=${SPARK_CONF_DIR ? shellWord(SPARK_CONF_DIR) : '"$SPARK_HOME/conf"'}
${envScript('"$SPARK_CONF_DIR/spark-env.sh"', places.confDir)}\
export SPARK_SUBMIT_OPTS=${shellWord(sparkProperties(places))}" \${SPARK_SUBMIT_OPTS-}"
`;
}

/** The variables to add to `inherited`, the environment of a client. */
export function clientEnvironment(places: ClientPlaces, inherited: NodeJS.ProcessEnv): Settings {
  return {
    HADOOP_CONF_DIR: places.confDir,
    // Some tools prefer this variable, and others complain of it, so it is set only to replace the user's.
    ...(inherited.YARN_CONF_DIR !== undefined && { YARN_CONF_DIR: places.confDir }),
    // Spark runs a spark-env.sh once. After that, ours would only hide the user's other files.
    ...(!inherited.SPARK_ENV_LOADED && { SPARK_CONF_DIR: places.sparkConfDir }),
    ...(inherited.SPARK_LOCAL_IP || inherited.SPARK_LOCAL_HOSTNAME ? {} : SPARK_ON_LOOPBACK),
    SPARK_SUBMIT_OPTS: `${sparkProperties(places)} ${inherited.SPARK_SUBMIT_OPTS ?? ''}`.trim(),
  };
}
