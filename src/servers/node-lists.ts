// The files that say which nodes belong in the cluster, and the decommissioning that follows from them.
import { readFile } from 'node:fs/promises';
import { nodeReports } from '../actors/reports/nodes.ts';
import { reasonOf } from '../cache/disk/files.ts';
import type { LiveCluster } from '../hosts/live/live-cluster.ts';
import { rm } from '../records/addresses.ts';
import type { NodeId } from '../records/ids.ts';
import { InputError } from '../runtime/errors.ts';
import type { NodeDirectory } from './node-directory.ts';
import { currentSettings, DECOMMISSION_TIMEOUT, EXCLUDE_PATH, INCLUDE_PATH, numberIn, type Site } from './site.ts';

const DEFAULT_TIMEOUT_SECONDS = 3600;
/** The longest that a timer can wait. */
const LONGEST_MS = 2 ** 31 - 1;

/** Each name in a hosts file, with the timeout that the XML form may give it. */
async function readHosts(path: string | undefined): Promise<Map<string, number | undefined>> {
  if (!path) return new Map();
  const text = await readFile(path, 'utf8').catch((failure) => {
    throw new InputError(`Cannot read ${path}: ${reasonOf(failure)}.`);
  });
  if (!path.toLowerCase().endsWith('.xml')) {
    return new Map(
      text
        .replace(/(^|\s)#.*/g, ' ')
        .match(/\S+/g)
        ?.map((name) => [name, undefined]),
    );
  }
  return (await import('../hadoop/config/hosts-xml.ts')).readHostsXml(text, path);
}

export class NodeLists {
  readonly #cluster: LiveCluster;
  readonly #nodes: NodeDirectory;
  readonly #site: Site;
  readonly #deadlines = new Map<NodeId, NodeJS.Timeout>();
  /** Those that the last refresh set draining. */
  readonly #drained = new Set<NodeId>();

  constructor(cluster: LiveCluster, nodes: NodeDirectory, site: Site) {
    this.#cluster = cluster;
    this.#nodes = nodes;
    this.#site = site;
    cluster.ha.states$.subscribe(() => {
      if (cluster.ha.active && this.#drained.size > 0)
        cluster.stored().then(
          () => this.#drainAgain(),
          () => {},
        );
    });
  }

  /** Reads the files again. With `graceful`, a node waits for its applications, at most for a timeout in seconds. */
  async refresh(graceful?: { readonly timeout?: number }): Promise<void> {
    const settings = await currentSettings(this.#site);
    const [included, excluded] = await Promise.all([
      readHosts(settings.get(INCLUDE_PATH)?.trim()),
      readHosts(settings.get(EXCLUDE_PATH)?.trim()),
    ]);
    const timeout = graceful?.timeout ?? numberIn(settings, DECOMMISSION_TIMEOUT, DEFAULT_TIMEOUT_SECONDS);
    for (const { id } of this.#cluster.nodes) {
      const entryIn = (hosts: typeof included) => [...hosts].find(([name]) => this.#nodes.named(name).includes(id));
      const exclusion = entryIn(excluded);
      clearTimeout(this.#deadlines.get(id));
      this.#drained.delete(id);
      if (!exclusion && (included.size === 0 || entryIn(included))) this.#tell(id, 'RECOMMISSION');
      else if (graceful) this.#drain(id, exclusion?.[1] ?? timeout);
      else this.#tell(id, 'DECOMMISSION');
    }
  }

  draining(): NodeId[] {
    return nodeReports(this.#cluster.system).flatMap(({ id, state }) => (state === 'DECOMMISSIONING' ? id : []));
  }

  /** Ends the wait of every node that is draining. */
  force(): void {
    for (const id of this.draining()) this.#tell(id, 'DECOMMISSION');
  }

  close(): void {
    for (const deadline of this.#deadlines.values()) clearTimeout(deadline);
  }

  /** A ResourceManager that has restarted takes each node that registers for a running one. */
  #drainAgain(): void {
    this.#cluster.system.bus.drain();
    for (const id of this.#drained) this.#tell(id, 'GRACEFUL_DECOMMISSION');
  }

  #drain(id: NodeId, seconds: number): void {
    this.#drained.add(id);
    this.#tell(id, 'GRACEFUL_DECOMMISSION');
    if (seconds < 0) return;
    const { system } = this.#cluster;
    const expire = () => system.snapshot(rm.node(id))?.value === 'DECOMMISSIONING' && this.#tell(id, 'DECOMMISSION');
    this.#deadlines.set(id, setTimeout(expire, Math.min(seconds * 1000, LONGEST_MS)));
  }

  #tell(id: NodeId, type: 'RECOMMISSION' | 'DECOMMISSION' | 'GRACEFUL_DECOMMISSION'): void {
    this.#cluster.system.send(rm.node(id), { type });
  }
}
