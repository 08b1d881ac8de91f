// The labels that a cluster knows, and the giving of them to nodes.
import { exception, wrapped } from '../hadoop/wire/exceptions.ts';
import type { LiveCluster } from '../hosts/live/live-cluster.ts';
import type { NodeId } from '../records/ids.ts';
import { allQueues } from '../records/queue-config.ts';
import { LABELS_ENABLED, type Site } from './site.ts';

const LABEL = /^[0-9a-zA-Z][\w-]{0,254}$/;
const MOST_LABELS = 1000;

const refusal = (why: string) => wrapped('IOException', why);

/** Each method changes all that it is asked to, or nothing. */
export class ClusterLabels {
  readonly #cluster: LiveCluster;
  readonly #site: Site;
  readonly #added = new Set<string>();

  constructor(cluster: LiveCluster, site: Site) {
    this.#cluster = cluster;
    this.#site = site;
  }

  /** Those that have been added, and those that nodes have come with. */
  names(): string[] {
    return [...new Set([...this.#added, ...this.#cluster.nodes.flatMap(({ label }) => label || [])])].sort();
  }

  nodesWith(label: string): NodeId[] {
    return this.#cluster.nodes.filter((node) => node.label === label).map(({ id }) => id);
  }

  /** For a request, which could otherwise wait for ever. */
  demandKnown(label = ''): void {
    if (label.trim() === '' || this.names().includes(label)) return;
    const why = `Invalid label resource request, cluster do not contain , label= ${label}`;
    throw exception('InvalidLabelResourceRequestException', why);
  }

  add(labels: readonly string[]): void {
    this.#demandEnabled();
    const bad = labels.find((label) => !LABEL.test(label));
    if (bad !== undefined) {
      throw refusal(
        `"${bad}" is not a label: use 1 to 255 letters, digits, - and _, and start with a letter or a digit`,
      );
    }
    if (new Set([...this.#added, ...labels]).size > MOST_LABELS)
      throw refusal(`A cluster may have ${MOST_LABELS} labels.`);
    for (const label of labels) this.#added.add(label);
  }

  /** The nodes that had them have none. */
  remove(labels: readonly string[]): void {
    this.#demandEnabled();
    const queues = allQueues(this.#cluster.config.scheduler.root);
    for (const label of labels) {
      if (!this.names().includes(label)) throw refusal(`Node label=${label} to be removed is not among the cluster's.`);
      const user = queues.find(({ accessibleLabels }) => accessibleLabels.includes(label));
      if (user) throw refusal(`Cannot remove label=${label}, because queue=${user.path} is using this label.`);
    }
    for (const label of labels) {
      this.#added.delete(label);
      for (const id of this.nodesWith(label)) this.#cluster.updateNode(id, { label: undefined });
    }
  }

  replace(changes: readonly { readonly nodes: readonly NodeId[]; readonly labels: readonly string[] }[]): void {
    this.#demandEnabled();
    const known = this.names();
    for (const { labels } of changes) {
      if (labels.length > 1) throw refusal(`${labels.length} labels specified on a node, which can have only one.`);
      if (labels.every((label) => known.includes(label))) continue;
      throw refusal(
        `Not all labels being replaced contained by known label collections, please check, new labels=[${labels}]`,
      );
    }
    // A label outlasts its last node.
    for (const label of known) this.#added.add(label);
    for (const { nodes, labels } of changes) for (const id of nodes) this.#cluster.updateNode(id, { label: labels[0] });
  }

  #demandEnabled(): void {
    if (this.#site.settings.get(LABELS_ENABLED)?.trim().toLowerCase() === 'true' || this.names().length > 0) return;
    throw refusal(`Node-label-based scheduling is disabled. Please check ${LABELS_ENABLED}`);
  }
}
