// Finds the logs of an application that has ended, whose containers the ResourceManager no longer lists.
import { setTimeout as sleep } from 'node:timers/promises';
import { hasEnded } from '../../hadoop/wire/convert/reports.ts';
import { loggedContainers } from '../../hosts/live/log-files.ts';
import {
  type ApplicationId,
  applicationOfContainer,
  attemptId,
  type ContainerId,
  containerId,
  isApplicationId,
} from '../../records/ids.ts';
import type { RemoteApplication } from '../../records/reports.ts';
import type { LogSummary } from '../../records/summaries.ts';
import { ClusterError, InputError } from '../../runtime/errors.ts';
import { configuredLogServers, type LogIndex, LogServer } from './log-servers.ts';
import { isUsersLog, logServerOfNode } from './node-logs.ts';
import type { RemoteSettings } from './settings.ts';
import { isUnknownApplication, pollDelay, type YarnClient } from './yarn-client.ts';

/** From an application's end. Nodes usually take a second or two. */
const AGGREGATION_WAIT_MS = 30_000;

type Status = RemoteApplication['logAggregation'];
type Warn = (warning: string) => void;

const UNDER_WAY: readonly Status[] = ['NOT_START', 'RUNNING', 'RUNNING_WITH_FAILURE'];
const UNFINISHED: readonly Status[] = ['RUNNING', 'RUNNING_WITH_FAILURE', 'FAILED', 'TIME_OUT'];

function whyNotFound(id: ApplicationId, status: Status, reasons: readonly string[]): string {
  if (status === 'DISABLED') {
    return `The logs of ${id} are only on its nodes, because yarn.log-aggregation-enable is off. On each, run \`ls DIR/${id}\` for the directories in yarn.nodemanager.log-dirs.`;
  }
  const why =
    reasons.length > 0
      ? reasons.join('; ')
      : 'neither yarn.log.server.url nor mapreduce.jobhistory.webapp.address is set, and no timeline server is enabled';
  const state = status && status !== 'SUCCEEDED' ? ` Their aggregation's status is ${status}.` : '';
  return `No server gives the logs of ${id}: ${why}.${state} \`yarn logs -applicationId ${id}\` reads them from the filesystem.`;
}

export class EndedLogs {
  readonly #settings: RemoteSettings;
  readonly #yarn: YarnClient;
  readonly #served = new Map<ContainerId, { server: LogServer; parts: LogSummary[] }>();

  constructor(settings: RemoteSettings, yarn: YarnClient) {
    this.#settings = settings;
    this.#yarn = yarn;
  }

  /** Undefined while it runs. It rejects with a `ClusterError` that says why, if they cannot be had. */
  async containers(id: ApplicationId, warn?: Warn, wanted?: ContainerId): Promise<ContainerId[] | undefined> {
    if (!isApplicationId(id)) throw new InputError(`The cluster knows no ${id}.`);
    const application = await this.#application(id);
    if (application && !hasEnded(application)) return undefined;
    const reasons: string[] = [];
    let status = application?.logAggregation;
    const ask = async (roots: readonly string[]): Promise<ContainerId[] | undefined> => {
      if (roots.length === 0) return undefined;
      status = await this.#aggregated(application);
      const index = await this.#firstIndex(roots, reasons, (server) => server.index(id, wanted));
      if (index && UNFINISHED.includes(status))
        warn?.(`some logs may be missing: their aggregation's status is ${status}.`);
      return index && [...index.keys()].sort();
    };
    const configured = status === 'DISABLED' ? [] : await configuredLogServers(this.#settings);
    for (const root of configured) this.#settings.http.spnego?.admit(root);
    const found =
      (await ask(configured)) ??
      (await this.#onThisMachine(id, warn)) ??
      (await ask(status === 'DISABLED' ? [] : (await this.#namedByNode(id)).filter((it) => !configured.includes(it))));
    if (!found) throw new ClusterError(whyNotFound(id, status, reasons));
    return found;
  }

  /** Undefined unless a server has been found to have them. */
  listed(container: ContainerId): LogSummary[] | undefined {
    const parts = this.#served.get(container)?.parts;
    const sizes = new Map<string, number>();
    for (const { name, size } of parts ?? []) sizes.set(name, (sizes.get(name) ?? 0) + size);
    return parts && Array.from(sizes, ([name, size]) => ({ name, size })).filter(isUsersLog);
  }

  async search(container: ContainerId): Promise<LogSummary[]> {
    await this.containers(applicationOfContainer(container), undefined, container);
    return this.listed(container) ?? [];
  }

  /** Undefined unless `listed` has the container. */
  read(container: ContainerId, name: string, offset: number): AsyncIterable<Buffer> | undefined {
    const { server, parts = [] } = this.#served.get(container) ?? {};
    const named = parts.filter((part) => part.name === name);
    return server?.read(container, named, offset);
  }

  /** Its logs may well outlast the ResourceManager's memory of it. */
  #application(id: ApplicationId): Promise<RemoteApplication | undefined> {
    return this.#yarn
      .application(id)
      .catch((failure) => (isUnknownApplication(failure) ? undefined : Promise.reject(failure)));
  }

  /** Until every node has finished, a server would give some logs as if they were all. */
  async #aggregated(application: RemoteApplication | undefined): Promise<Status> {
    const { id = '', finishedAt = 0 } = application ?? {};
    const deadline = Math.min(finishedAt, Date.now()) + AGGREGATION_WAIT_MS;
    let status = application?.logAggregation;
    for (let polls = 0; UNDER_WAY.includes(status) && Date.now() < deadline; polls++) {
      await sleep(pollDelay(polls));
      status = (await this.#application(id))?.logAggregation;
    }
    return status;
  }

  async #firstIndex(roots: readonly string[], reasons: string[], indexOf: (server: LogServer) => Promise<LogIndex>) {
    for (const root of roots) {
      const server = new LogServer(root, this.#settings);
      try {
        const index = await indexOf(server);
        for (const [container, parts] of index) this.#served.set(container, { server, parts });
        return index;
      } catch (failure) {
        if (!(failure instanceof ClusterError || failure instanceof InputError)) throw failure;
        reasons.push(failure.message.replace(/\.$/, ''));
      }
    }
    return undefined;
  }

  async #onThisMachine(id: ApplicationId, warn?: Warn): Promise<ContainerId[] | undefined> {
    const found = await Promise.all(this.#settings.nodeLogDirs.map((dir) => loggedContainers(`${dir}/${id}`)));
    if (found.flat().length === 0) return undefined;
    const hosts = new Set((await this.#yarn.nodes()).map(({ httpAddress }) => httpAddress.replace(/:\d+$/, '')));
    if (hosts.size > 1) warn?.("these are only the logs on this machine: no server gives the other nodes'.");
    return [...new Set(found.flat())].sort();
  }

  /** The nodes' configuration may name a server that the client's does not. */
  async #namedByNode(id: ApplicationId): Promise<string[]> {
    const node = (await this.#yarn.nodes()).find(({ state }) => state === 'RUNNING');
    const location = { containerId: containerId(attemptId(id, 1), 1), httpAddress: node?.httpAddress ?? '' };
    const root = await logServerOfNode(this.#settings, location).catch(() => undefined);
    return root ? [root] : [];
  }
}
