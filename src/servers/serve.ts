import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { PRIVATE_DIRECTORY, reasonOf } from '../cache/disk/files.ts';
import { currentUser, warnByDefault } from '../client/defaults.ts';
import { type Cluster, startCluster } from '../client/embedded/cluster.ts';
import { readConf } from '../client/options.ts';
import { announceCluster, checkRecordPlace } from '../client/rest/running-cluster.ts';
import type { Conf } from '../hadoop/config/read.ts';
import { InputError } from '../runtime/errors.ts';
import { type ClusterOptions, inspecting } from '../viewer/stately/inspected-cluster.ts';
import { ApplicationResults } from './application-results.ts';
import { replaceableEntries, writeClientDirectory, writePrivateFile } from './client-directory.ts';
import { clientEnvironment, SPARK_ON_LOOPBACK, sparkEnvScript } from './client-environment.ts';
import {
  clientFiles,
  defaultFilesystems,
  NO_USER_SETTINGS,
  type UserSettings,
  WRITTEN_SITE_FILES,
} from './client-files.ts';
import {
  DEFAULT_FS,
  DEFAULT_FS_CHOICES,
  DEFAULT_SETTINGS,
  FIXED_SETTINGS,
  isLocalFilesystem,
  placeSettings,
} from './client-settings.ts';
import { NodeDirectory } from './node-directory.ts';
import { serveRest } from './rest/server.ts';
import { HadoopServers } from './rpc/hadoop-servers.ts';
import { isAboutUsers, Users } from './users.ts';

export interface ServeOptions extends ClusterOptions {
  /** Whom clients count as in queues and reports, unless they claim another name. Default: the user of this process. */
  readonly user?: string;
  /**
   * What a path without a scheme means to clients: `keep` the `fs.defaultFS` of `conf`, or else of `HADOOP_CONF_DIR`,
   * or use `local` files. Without this, a filesystem on loopback is kept, and any other is refused.
   */
  readonly defaultFs?: 'keep' | 'local';
}

/** A cluster that Hadoop's and Spark's own clients can use. */
export interface ServedCluster extends AsyncDisposable {
  readonly cluster: Cluster;
  /** Of the REST interface and the viewer. */
  readonly url: string;
  /** The bearer token for `url`. */
  readonly token: string;
  /** The viewer's address, with the token in it. */
  readonly viewer: string;
  /** What `HADOOP_CONF_DIR` must name. */
  readonly confDir: string;
  /** The variables to add to a client's environment. */
  readonly environment: Readonly<Record<string, string>>;
  /** @internal */
  readonly results: ApplicationResults;
  stop(): Promise<void>;
}

/** Keys that say where another cluster's daemons are. They are left out, which needs no warning. */
const ADDRESS_KEY = /^(yarn|mapreduce\.jobhistory)\.(.*[.-])?(address|hostname|bind-host)(\.|$)/;

const honours = (key: string): boolean =>
  key === DEFAULT_FS ||
  key in FIXED_SETTINGS ||
  key in DEFAULT_SETTINGS ||
  ADDRESS_KEY.test(key) ||
  isAboutUsers(key) ||
  key.includes('.aux-services');

async function readClientSettings({ conf, defaultFs }: ServeOptions, warn: (warning: string) => void) {
  if (defaultFs !== undefined && !DEFAULT_FS_CHOICES.includes(defaultFs)) {
    throw new InputError(`defaultFs must be ${DEFAULT_FS_CHOICES.join(' or ')}, and ${defaultFs} is not.`);
  }
  if (conf === undefined && !process.env.HADOOP_CONF_DIR && !process.env.YARN_CONF_DIR) return NO_USER_SETTINGS;
  const given = await (await import('./user-settings.ts')).readUserSettings(conf, defaultFs);
  const settings = new Map([...given.settings].filter(([key]) => !ADDRESS_KEY.test(key)));
  const replaced = Object.entries(FIXED_SETTINGS)
    .filter(([key, value]) => (settings.get(key)?.trim() ?? value) !== value)
    .map(([key, value]) => `${key}=${value}`);
  if (replaced.length > 0) warn(`clients of this cluster get ${replaced.join(', ')}`);
  return { ...given, settings };
}

/** Refuses, before anything is made there, a state directory in which we would replace what is not ours. */
function checkStateDirectory(stateDir: string, conf: Conf | undefined, given: UserSettings): void {
  const confDir = resolve(stateDir, 'conf');
  try {
    checkRecordPlace(stateDir);
    replaceableEntries(confDir, [...WRITTEN_SITE_FILES, ...given.files.keys()]);
    const isInput = typeof conf === 'string' && existsSync(confDir);
    if (!isInput || ![realpathSync(conf), dirname(realpathSync(conf))].includes(realpathSync(confDir))) return;
    throw new InputError(`The client configuration would overwrite ${conf}. Choose another state directory.`);
  } catch (failure) {
    throw failure instanceof InputError ? failure : new InputError(`Cannot use ${stateDir}: ${reasonOf(failure)}.`);
  }
}

/** Starts a cluster and its servers, on free ports of 127.0.0.1, and writes the configuration for its clients. */
export async function serveCluster(options: ServeOptions = {}): Promise<ServedCluster> {
  const { conf, stateDir, user = currentUser(), onWarning = warnByDefault } = options;
  const config = conf === undefined ? undefined : await readConf(conf, onWarning, { honours });
  const given = await readClientSettings(options, onWarning);
  if (stateDir !== undefined) checkStateDirectory(stateDir, conf, given);
  const filesystems = defaultFilesystems(given);
  // No container can start before the servers do.
  const cluster: Cluster = await startCluster(options, {
    config,
    observe: inspecting(options),
    environment: (launch) => ({ HADOOP_CONF_DIR: confDir, ...SPARK_ON_LOOPBACK, ...hadoop.environmentOf(launch) }),
    credentials: (launch) => hadoop.credentialsOf(launch),
  });
  const { scratchDir } = cluster.host.ports;
  const confDir = resolve(stateDir ?? scratchDir, 'conf');

  const results = new ApplicationResults(cluster.host);
  const unitOf = (type: string): string => given.settings.get(`yarn.resource-types.${type}.units`) ?? '';
  const terms = {
    units: new Map(cluster.host.config.scheduler.resourceTypes.map((type) => [type, unitOf(type)])),
    defaultFs: isLocalFilesystem(filesystems[0]) ? undefined : filesystems[0],
  };
  const users = new Users(user, given.settings);
  const context = { cluster: cluster.host, nodes: new NodeDirectory(), results, terms, users };
  const web = await serveRest({ ...context, faults: cluster.faults });
  const hadoop = new HadoopServers(context, web);
  let withdraw: (() => void) | undefined;
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    // The web server goes last, so that its event streams see the end.
    stopping ??= Promise.all([withdraw?.(), hadoop.close()])
      .then(() => cluster.stop())
      .finally(web.close);
    return stopping;
  };

  const { url, token } = web;
  try {
    const ports = await hadoop.listen();
    const stagingDir = join(scratchDir, 'staging');
    const places = {
      ...ports,
      web,
      confDir,
      sparkConfDir: join(scratchDir, 'spark'),
      // Not in confDir, all of which Spark copies into each job's files.
      tokenFile: join(scratchDir, 'client.token'),
      stagingUrl: `file://${stagingDir}`,
      logDir: cluster.logRoot,
      filesystems,
    };
    writePrivateFile(places.tokenFile, hadoop.clientCredentials(user, ports.client));
    for (const directory of [stagingDir, places.sparkConfDir]) mkdirSync(directory, PRIVATE_DIRECTORY);
    writeClientDirectory(confDir, clientFiles(given, { ...FIXED_SETTINGS, ...placeSettings(places) }, confDir));
    writePrivateFile(join(places.sparkConfDir, 'spark-env.sh'), sparkEnvScript(places, process.env));
    withdraw = announceCluster({ url, token }, scratchDir, stateDir);
    const environment = { YARNLET_URL: url, YARNLET_TOKEN: token, ...clientEnvironment(places, process.env) };
    return {
      cluster,
      url,
      token,
      viewer: web.link(),
      confDir,
      environment,
      results,
      stop,
      [Symbol.asyncDispose]: stop,
    };
  } catch (failure) {
    await stop();
    throw failure instanceof InputError ? failure : new InputError(`Cannot serve the cluster: ${reasonOf(failure)}.`);
  }
}
