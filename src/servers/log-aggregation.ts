// Gathers an application's logs into one file for each node, once it has ended. The containers' own files stay.
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { applicationReports } from '../actors/reports/applications.ts';
import { unlessAborted } from '../cache/abort.ts';
import { PRIVATE_DIRECTORY, PRIVATE_FILE, reasonOf, removeTree } from '../cache/disk/files.ts';
import { pathOf } from '../cache/download/filesystem.ts';
import { currentUser } from '../client/defaults.ts';
import { aggregatedLog, type LogFile } from '../hadoop/logs/aggregated.ts';
import type { LiveCluster } from '../hosts/live/live-cluster.ts';
import { logFiles, loggedContainers } from '../hosts/live/log-files.ts';
import type { ApplicationId, ContainerId } from '../records/ids.ts';
import type { ApplicationReport } from '../records/reports.ts';
import type { ClusterFileSystems } from './cluster-filesystems.ts';
import type { LogDestination } from './log-aggregation-settings.ts';
import type { NodeDirectory } from './node-directory.ts';

/** Of those in our own directory. */
const KEPT = { applications: 1000, bytes: 2 ** 31 };
const BUCKETS = 10_000;
const CLOSING_WAIT_MS = 10_000;

type Status = 'DISABLED' | 'NOT_START' | 'RUNNING' | 'SUCCEEDED' | 'FAILED';

interface Aggregated {
  readonly status: Status;
  readonly bytes: number;
  /** What to remove when it is forgotten. */
  readonly paths: readonly string[];
}

interface Parts {
  readonly cluster: LiveCluster;
  readonly nodes: NodeDirectory;
  readonly fileSystems: ClusterFileSystems;
}

export class LogAggregation {
  readonly #parts: Parts;
  readonly #warn: (warning: string) => void;
  /** Oldest first. */
  readonly #ended = new Map<ApplicationId, Aggregated>();
  #destination: LogDestination | undefined;
  readonly #closing = new AbortController();
  #work = Promise.resolve();

  constructor(parts: Parts, warn: (warning: string) => void) {
    this.#parts = parts;
    this.#warn = warn;
  }

  start(destination: LogDestination): void {
    const { cluster } = this.#parts;
    this.#destination = destination;
    cluster.applicationEnded$.subscribe(async ({ id }) => {
      const report = cluster.report(id);
      if (!report) return;
      this.#ended.set(id, { status: 'RUNNING', bytes: 0, paths: [] });
      await cluster.cleanedUp(id).catch(() => {});
      this.#enqueue(report, true);
    });
  }

  statusOf(id: ApplicationId): Status {
    return this.#destination ? (this.#ended.get(id)?.status ?? 'NOT_START') : 'DISABLED';
  }

  /** Its clients now see it as finished, and so look only here, though its ApplicationMaster may run for seconds more. */
  noteUnregistered(id: ApplicationId): void {
    const report = this.#parts.cluster.report(id);
    // Elsewhere a file cannot be replaced without harm to whoever is reading it.
    if (report && this.#destination?.isOwn) this.#enqueue(report, false);
  }

  /** A directory that the user named outlives the cluster, so it gets what the remaining applications have written. */
  async close(): Promise<void> {
    if (this.#destination?.isOwn === false) {
      const isDue = ({ id }: ApplicationReport): boolean => ['NOT_START', 'RUNNING'].includes(this.statusOf(id));
      for (const report of applicationReports(this.#parts.cluster.system).filter(isDue)) this.#enqueue(report, true);
    }
    this.#closing.abort();
    await this.#work;
  }

  #enqueue(report: ApplicationReport, isLast: boolean): void {
    const destination = this.#destination;
    if (!destination || this.#closing.signal.aborted) return;
    this.#work = this.#work.then(async () => {
      if (this.statusOf(report.id) === 'SUCCEEDED' || (this.#closing.signal.aborted && destination.isOwn)) return;
      const aggregated = await this.#aggregate(report, destination).catch((failure): Aggregated => {
        this.#warn(`cannot aggregate the logs of ${report.id}: ${reasonOf(failure)}`);
        return { status: 'FAILED', bytes: 0, paths: [] };
      });
      if (!isLast) return;
      this.#ended.set(report.id, aggregated);
      await this.#forgetOldest();
    });
  }

  /** A NameNode is waited for through a whole failover, but a cluster that is stopping does not have that long. */
  async #unlessTooLate(answer: Promise<unknown>): Promise<void> {
    await unlessAborted(answer, this.#closing.signal).catch(() =>
      unlessAborted(answer, AbortSignal.timeout(CLOSING_WAIT_MS)),
    );
  }

  async #aggregate(
    { id, user, acls = {} }: ApplicationReport,
    { url, suffix, isOwn }: LogDestination,
  ): Promise<Aggregated> {
    const { cluster, fileSystems } = this.#parts;
    if (/^\.\.?$|\//.test(user)) throw new Error(`${user} cannot name a directory`);
    const bucket = String(Number(id.split('_')[2]) % BUCKETS).padStart(4, '0');
    const directory = join(pathOf(url), user, `bucket-${suffix}`, bucket, id);
    const scratch = `${cluster.ports.scratchDir}/@aggregating`;
    const logsByNode = await this.#logsByNode(id);
    if (logsByNode.size === 0) return { status: 'SUCCEEDED', bytes: 0, paths: [] };
    const finished = new AbortController();
    let bytes = 0;
    try {
      const asCluster = await fileSystems.open(url, currentUser(), finished.signal);
      // The application's user may have the right even if the cluster's has not.
      await this.#unlessTooLate(asCluster.makeShared(pathOf(url)).catch(() => {}));
      const fileSystem = await fileSystems.open(url, user, finished.signal);
      for (const [node, containers] of logsByNode) {
        const file = createWriteStream(scratch, { mode: PRIVATE_FILE });
        await pipeline(aggregatedLog({ owner: user, acls, containers }), file);
        await fileSystem.upload(scratch, join(directory, node));
        bytes += file.bytesWritten;
      }
    } finally {
      finished.abort();
      await rm(scratch, { force: true });
    }
    if (!isOwn || bytes === 0) return { status: 'SUCCEEDED', bytes: 0, paths: [] };
    const beforeBuckets = join(pathOf(url), user, suffix, id);
    await mkdir(dirname(beforeBuckets), { recursive: true, mode: PRIVATE_DIRECTORY });
    await rm(beforeBuckets, { force: true }).then(() => symlink(directory, beforeBuckets));
    return { status: 'SUCCEEDED', bytes, paths: [beforeBuckets, directory] };
  }

  /** By the name of each node's file. A container that the cluster has forgotten counts as on port 0. */
  async #logsByNode(id: ApplicationId): Promise<Map<string, Map<ContainerId, LogFile[]>>> {
    const { cluster, nodes } = this.#parts;
    const byNode = new Map<string, Map<ContainerId, LogFile[]>>();
    for (const container of await loggedContainers(join(cluster.ports.logRoot, id))) {
      const directory = cluster.ports.logDir(container);
      const files = (await logFiles(directory)).map((file) => ({
        ...file,
        read: () => createReadStream(join(directory, file.name)),
      }));
      const { host, port } = nodes.endpoint(cluster.containers.get(container)?.container.nodeId ?? '');
      const name = `${host}_${port}`;
      if (files.length > 0) byNode.set(name, (byNode.get(name) ?? new Map()).set(container, files));
    }
    return byNode;
  }

  async #forgetOldest(): Promise<void> {
    let total = [...this.#ended.values()].reduce((sum, { bytes }) => sum + bytes, 0);
    for (const [id, { bytes, paths }] of this.#ended) {
      if (this.#ended.size === 1 || (this.#ended.size <= KEPT.applications && total <= KEPT.bytes)) return;
      this.#ended.delete(id);
      total -= bytes;
      for (const path of paths) await removeTree(path);
    }
  }
}
