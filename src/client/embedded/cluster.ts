import type { Observable } from 'rxjs';
import { applicationReports } from '../../actors/reports/applications.ts';
import { nodeReports, schedulerOf } from '../../actors/reports/nodes.ts';
import type { Conf } from '../../hadoop/config/read.ts';
import { breachesOf, type ClusterCounts, countsOf } from '../../hosts/live/audit.ts';
import { Faults } from '../../hosts/live/faults.ts';
import { LiveCluster, type LiveClusterOptions } from '../../hosts/live/live-cluster.ts';
import type { NodePortsOptions } from '../../hosts/live/node-ports.ts';
import type { ApplicationId, NodeId } from '../../records/ids.ts';
import type { ApplicationReport, NodeReport } from '../../records/reports.ts';
import type { WaitingReason } from '../../records/waiting.ts';
import type { Breach } from '../../runtime/invariant.ts';
import type { SystemEvent } from '../../runtime/system-events.ts';
import type { QueueReport } from '../../scheduler/reader.ts';
import { warnByDefault } from '../defaults.ts';
import { type ClusterSettings, layOut, type NodeOptions, nodeInfo, readConf } from '../options.ts';
import { Submitter } from '../submitter.ts';
import { watchAllocationFile } from './allocation-watch.ts';
import { embeddedClient } from './client.ts';

/** A ResourceManager and its NodeManagers, in this process. Make one with `createCluster`. */
export class Cluster extends Submitter {
  /** Every start, step and stop of every actor. It ends when the cluster stops. */
  readonly events$: Observable<SystemEvent>;
  readonly faults: Faults;
  /** The directory that holds each application's logs. It outlives the cluster. */
  readonly logRoot: string;
  /** @internal */
  readonly host: LiveCluster;
  readonly #options: ClusterSettings;
  readonly #stopWatching: (() => void) | undefined;

  /** @internal */
  constructor(host: LiveCluster, faults: Faults, options: ClusterSettings) {
    super(embeddedClient(host, options.stateDir));
    this.host = host;
    this.faults = faults;
    this.events$ = host.system.events$;
    this.logRoot = host.ports.logRoot;
    this.#options = options;
    const { conf, onWarning = warnByDefault } = options;
    const { allocationFile } = host.config;
    if (conf !== undefined && allocationFile) {
      const warn = (warning: string) => warning.startsWith(allocationFile) && onWarning(warning);
      const reload = async () => host.refreshQueues((await readConf(conf, warn)).scheduler);
      this.#stopWatching = watchAllocationFile(allocationFile, reload, onWarning);
    }
  }

  /** Why an application, or each of its asks, waits: the binding limit, its numbers and the key to change. */
  why(id: ApplicationId): WaitingReason[] {
    return schedulerOf(this.host.system).why(id);
  }

  application(id: ApplicationId): ApplicationReport | undefined {
    return this.host.report(id);
  }

  /** Those under way, and the last 1,000 that ended. */
  applications(): ApplicationReport[] {
    return applicationReports(this.host.system);
  }

  nodes(): NodeReport[] {
    return nodeReports(this.host.system);
  }

  /** A queue and all beneath it, with use against guarantee, on the nodes of one label. */
  queue(name = 'root', label = ''): QueueReport | undefined {
    return schedulerOf(this.host.system).queue(name, label);
  }

  /** Starts one more NodeManager, and gives its name. */
  addNode(options: NodeOptions = {}): NodeId {
    const node = nodeInfo(options, this.host.nodeIds, this.host.config);
    this.host.addNode(node);
    return node.id;
  }

  /** Changes the queues while applications run. If the change is refused, the old queues stay in force. */
  async refreshQueues(conf: Conf): Promise<void> {
    const { scheduler } = await readConf(conf, this.#options.onWarning ?? warnByDefault);
    await this.host.refreshQueues(scheduler);
  }

  counts(): ClusterCounts {
    return countsOf(this.host);
  }

  /** The invariants that are broken now: those that hold `always`, or also those that hold once it has `settled`. */
  checkInvariants(when: 'always' | 'settled' = 'always'): Promise<Breach[]> {
    return breachesOf(this.host, when);
  }

  /** Kills what is running, and removes the scratch files. It leaves no process, timer or handle. */
  override async stop(): Promise<void> {
    this.#stopWatching?.();
    this.faults.heal();
    // Only a ResourceManager can end them.
    if (this.hasApplications) this.faults.startResourceManager();
    await super.stop();
    await this.host.stop();
  }
}

/** @internal What the commands and servers need beyond a user's options. */
export interface HostOptions
  extends Pick<NodePortsOptions, 'environment' | 'credentials' | 'fileSystemFor'>,
    Pick<LiveClusterOptions, 'observe' | 'ha' | 'isDeferred' | 'openStore'> {
  /** In place of the options' `conf`. */
  readonly config?: LiveCluster['config'];
}

/** @internal */
export async function startCluster(
  options: ClusterSettings,
  { config, observe, ha, isDeferred, openStore, ...hooks }: HostOptions = {},
): Promise<Cluster> {
  const { stateDir, logDir, downloads, wiring, specification, conf, onWarning = warnByDefault } = options;
  const given = config ?? (conf === undefined ? undefined : await readConf(conf, onWarning));
  const faults = new Faults(() => host);
  const host: LiveCluster = await LiveCluster.start({
    ...layOut(options.nodes, given),
    wiring,
    specification,
    ports: { ...hooks, stateDir, logDir, downloads, beforeDownload: (request) => faults.beforeDownload(request) },
    onInvalidEvent: onWarning,
    observe,
    ha,
    isDeferred,
    openStore,
  });
  return new Cluster(host, faults, options);
}
