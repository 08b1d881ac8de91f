import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { reasonOf } from '../cache/disk/files.ts';
import { currentUser, warnByDefault } from '../client/defaults.ts';
import { type Cluster, startCluster } from '../client/embedded/cluster.ts';
import { readConf } from '../client/options.ts';
import { announceCluster, checkRecordPlace } from '../client/rest/running-cluster.ts';
import type { Conf } from '../hadoop/config/read.ts';
import { openDiskStore } from '../hosts/live/disk-store.ts';
import { storedApplications } from '../hosts/live/stored-applications.ts';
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
import { makeClientScratch } from './client-scratch.ts';
import {
  DEFAULT_FS,
  DEFAULT_FS_CHOICES,
  DEFAULT_SETTINGS,
  type Endpoints,
  FIXED_SETTINGS,
  HA,
  historyDirectory,
  isLocalFilesystem,
  placeSettings,
} from './client-settings.ts';
import { type ClusterFileSystems, clusterFileSystems } from './cluster-filesystems.ts';
import { ClusterLabels } from './cluster-labels.ts';
import { type FixedPorts, portsByServer } from './fixed-ports.ts';
import { LogAggregation } from './log-aggregation.ts';
import { AGGREGATES, logDestination, logSettings } from './log-aggregation-settings.ts';
import { NodeDirectory } from './node-directory.ts';
import { NodeLists } from './node-lists.ts';
import { serveRest } from './rest/server.ts';
import { HadoopServers } from './rpc/hadoop-servers.ts';
import { TokenAuthority } from './rpc/token-authority.ts';
import { ServerState } from './server-state.ts';
import { EXCLUDE_PATH, INCLUDE_PATH, LEAST_RETRY_INTERVAL, numberIn, SERVED_KEYS } from './site.ts';
import { isAboutUsers, Users } from './users.ts';
import { IS_MINI_CLUSTER } from './web-proxy.ts';

export interface ServeOptions extends ClusterOptions {
  /** Adds a standby ResourceManager, with addresses of its own. Clients are configured for both. */
  readonly ha?: boolean;
  /** For clients that cannot be told where the cluster is. They are on 127.0.0.1, and must be free. */
  readonly ports?: FixedPorts;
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
  /** Kills what has been submitted since it started and is unfinished. */
  stop(): Promise<void>;
  /** @internal Stops, and leaves what is unfinished to the next start in the same state directory. */
  suspend(): Promise<void>;
}

/** Keys that say where another cluster's daemons are. They are left out, which needs no warning. */
const ADDRESS_KEY = /^(yarn|mapreduce\.jobhistory)\.(.*[.-])?(address|hostname|bind-host)(\.|$)/;

const honours = (key: string): boolean =>
  key === DEFAULT_FS ||
  key === AGGREGATES ||
  key === IS_MINI_CLUSTER ||
  key in FIXED_SETTINGS ||
  key.startsWith(HA) ||
  key in DEFAULT_SETTINGS ||
  ADDRESS_KEY.test(key) ||
  isAboutUsers(key) ||
  SERVED_KEYS.includes(key) ||
  key.includes('.aux-services');

async function readClientSettings({ conf, defaultFs, ha = false }: ServeOptions, warn: (warning: string) => void) {
  if (defaultFs !== undefined && !DEFAULT_FS_CHOICES.includes(defaultFs)) {
    throw new InputError(`defaultFs must be ${DEFAULT_FS_CHOICES.join(' or ')}, and ${defaultFs} is not.`);
  }
  if (conf === undefined && !process.env.HADOOP_CONF_DIR && !process.env.YARN_CONF_DIR) return NO_USER_SETTINGS;
  const given = await (await import('./user-settings.ts')).readUserSettings(conf, defaultFs);
  const settings = new Map([...given.settings].filter(([key]) => !ADDRESS_KEY.test(key)));
  const replaced = Object.entries({ [`${HA}enabled`]: String(ha), ...FIXED_SETTINGS })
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

type Web = Awaited<ReturnType<typeof serveRest>>;

async function serveResourceManagers(hadoop: HadoopServers, web: Web) {
  const first = await hadoop.serveResourceManager('rm1');
  const pair = new Map<string, Endpoints>();
  for (const [id, ownWeb] of web.pair) {
    pair.set(id, { ...(id === 'rm1' ? first : await hadoop.serveResourceManager(id)), web: ownWeb });
  }
  return { ...first, web, pair };
}

/** Starts a cluster and its servers, on free ports of 127.0.0.1, and writes the configuration for its clients. */
export async function serveCluster(options: ServeOptions = {}): Promise<ServedCluster> {
  const { conf, stateDir, ha, user = currentUser(), onWarning = warnByDefault } = options;
  const fixedPorts = portsByServer(options.ports);
  const isClusters =
    conf !== undefined &&
    !(typeof conf === 'string' && (await import('../hadoop/config/files.ts')).isOnlyForClients(conf));
  const config = isClusters ? await readConf(conf, onWarning, { honours }) : undefined;
  const given = await readClientSettings(options, onWarning);
  if (stateDir !== undefined) checkStateDirectory(stateDir, conf, given);
  const filesystems = defaultFilesystems(given);
  const cluster: Cluster = await startCluster(
    { ...options, conf: config && conf },
    {
      config,
      ha,
      isDeferred: true,
      openStore: (directory) => openDiskStore(directory, onWarning),
      observe: inspecting(options),
      environment: (launch) => ({ HADOOP_CONF_DIR: confDir, ...SPARK_ON_LOOPBACK, ...hadoop?.environmentOf(launch) }),
      credentials: (launch) => hadoop?.credentialsOf(launch),
      fileSystemFor: (...wanted) => fileSystems.forResource(...wanted),
    },
  );
  const { scratchDir } = cluster.host.ports;
  const confDir = resolve(stateDir ?? scratchDir, 'conf');
  const site = {
    settings: given.fileSystems,
    defaultFs: filesystems[0],
    mayLeaveLoopback: options.defaultFs === 'keep',
  };
  const fileSystems: ClusterFileSystems = clusterFileSystems(cluster.host, site, confDir);

  const { store } = cluster.host;
  const earlier = storedApplications(store?.entries() ?? []);
  const results = new ApplicationResults(cluster.host, earlier.ids);
  const unitOf = (type: string): string => given.settings.get(`yarn.resource-types.${type}.units`) ?? '';
  const terms = {
    units: new Map(cluster.host.config.scheduler.resourceTypes.map((type) => [type, unitOf(type)])),
    defaultFs: isLocalFilesystem(filesystems[0]) ? undefined : filesystems[0],
    leastRetryIntervalMs: numberIn(given.settings, LEAST_RETRY_INTERVAL, 1000),
  };
  const users = new Users(user, given.settings);
  const configured = { conf: isClusters ? conf : undefined, settings: given.settings };
  const nodes = new NodeDirectory();
  const nodeLists = new NodeLists(cluster.host, nodes, configured);
  const labels = new ClusterLabels(cluster.host, configured);
  const parts = { cluster: cluster.host, nodes, fileSystems };
  const logs = new LogAggregation(parts, onWarning);
  const context = { ...parts, logs, confDir, site: configured, labels, nodeLists, results, terms, users };
  let hadoop: HadoopServers | undefined;
  let web: Web | undefined;
  let scratch: ReturnType<typeof makeClientScratch> | undefined;
  let withdraw: (() => void) | undefined;
  let stopping: Promise<void> | undefined;
  async function shutDown(killsUnfinished: boolean): Promise<void> {
    await Promise.all([withdraw?.(), nodeLists.close(), hadoop?.close()]);
    if (store && killsUnfinished) {
      cluster.faults.heal();
      cluster.faults.startResourceManager();
      await store
        .unlessFailing(results.killOwn())
        .catch((failure) => failure instanceof InputError && onWarning(failure.message));
    }
    await Promise.all([fileSystems.close(), logs.close()]);
    await scratch?.remove(storedApplications(store?.entries() ?? []));
    await cluster.stop();
  }
  // The web server goes last, so that its event streams see the end.
  const stopper = (killsUnfinished: boolean) => () => (stopping ??= shutDown(killsUnfinished).finally(web?.close));
  const [stop, suspend] = [stopper(true), stopper(false)];

  try {
    const state = new ServerState(cluster.host, fixedPorts);
    web = await serveRest({ ...context, faults: cluster.faults, authority: new TokenAuthority(state.tokenKey) }, state);
    hadoop = new HadoopServers(context, web, state);
    scratch = makeClientScratch(cluster.host.ports, state.name);
    const { url, token } = web;
    const stagingUrl = `file://${scratch.stagingDir}`;
    const historyDir = historyDirectory(filesystems, stagingUrl, given.settings);
    const places = {
      ...(await serveResourceManagers(hadoop, web)),
      ...scratch,
      history: await hadoop.serveHistory(historyDir),
      historyDir,
      confDir,
      stagingUrl,
      logDir: cluster.logRoot,
      filesystems,
    };
    const destination = logDestination(given, `${stagingUrl}/aggregated-logs`, onWarning);
    if (destination) logs.start(destination);
    await hadoop.serveNodes();
    state.save();
    const clientPorts = (ha ? [...places.pair.values()] : [places]).map(({ client }) => client);
    writePrivateFile(places.tokenFile, hadoop.clientCredentials(user, clientPorts));
    writeClientDirectory(
      confDir,
      clientFiles(given, { ...FIXED_SETTINGS, ...placeSettings(places), ...logSettings(destination) }, confDir),
    );
    writePrivateFile(join(places.sparkConfDir, 'spark-env.sh'), sparkEnvScript(places, process.env));
    await cluster.host.startDaemons();
    // The ResourceManager's ports open a tick after it starts, and nobody may hear of them before that.
    await setImmediate();
    earlier.endUnreported(cluster.host.system, cluster.host.nodeIds);
    if ([INCLUDE_PATH, EXCLUDE_PATH].some((key) => given.settings.has(key))) await nodeLists.refresh();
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
      suspend,
      [Symbol.asyncDispose]: stop,
    };
  } catch (failure) {
    await suspend();
    throw failure instanceof InputError ? failure : new InputError(`Cannot serve the cluster: ${reasonOf(failure)}.`);
  }
}
