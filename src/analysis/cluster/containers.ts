// The answers give what each application holds and what each node has in use, but not which containers run where.
import type { ReportedContainer, ReportedNode } from '../../records/cluster-state.ts';
import type { NodeId } from '../../records/ids.ts';
import { NO_LABEL } from '../../records/queue-config.ts';
import { combine, minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import type { LiveApplication } from './applications.ts';
import { partOf } from './totals.ts';

/** How many containers are told apart, over all applications. The rest of an application's count as one. */
const MOST_SEPARATE = 20_000;

/** Deals containers to the nodes of one label, filling each up to what it has in use. */
class Dealer {
  readonly #nodes: ReportedNode[] = [];
  #index = -1;
  #left = 0;

  add(node: ReportedNode): void {
    this.#nodes.push(node);
  }

  /** `taken` is what masters hold on each node. */
  nodeFor({ memory }: Resource, taken: ReadonlyMap<NodeId, number>): NodeId {
    while (this.#left < memory / 2 && this.#index < this.#nodes.length - 1) {
      const { info, free } = this.#nodes[++this.#index] as ReportedNode;
      this.#left += info.capacity.memory - free.memory - (taken.get(info.id) ?? 0);
    }
    this.#left -= memory;
    return (this.#nodes[Math.max(0, this.#index)] as ReportedNode).info.id;
  }
}

/**
 * Each application's containers. Only preemption depends on their sizes and nodes, so unless they are wanted `apart`,
 * all that an application holds on a label beside its master is one container.
 */
export function containersOf(
  applications: readonly LiveApplication[],
  nodes: readonly ReportedNode[],
  apart: boolean,
): ReportedContainer[][] {
  const dealers = new Map<string, Dealer>();
  const labels = new Map<NodeId, string>();
  for (const node of nodes) {
    const { id, label = NO_LABEL } = node.info;
    if (!dealers.has(label)) dealers.set(label, new Dealer());
    dealers.get(label)?.add(node);
    labels.set(id, label);
  }
  const taken = new Map<NodeId, number>();
  for (const { masterNode, master } of applications)
    if (masterNode && master) taken.set(masterNode, (taken.get(masterNode) ?? 0) + master.memory);
  const most = apart ? Math.max(4, Math.floor(MOST_SEPARATE / applications.length)) : 0;

  return applications.map(
    ({ used = new Map<string, Resource>(), master, masterLabel, masterNode = '', isManaged, containers }) => {
      const list: ReportedContainer[] = [];
      const all = [...used.values()].reduce((sum, { memory }) => sum + memory, 0);
      for (const [label, held] of used) {
        const dealer = dealers.get(label);
        if (!dealer) continue;
        let rest = held;
        const hasMaster = isManaged && (label === masterLabel || used.size === 1);
        if (hasMaster) {
          const resource = combine(master ?? NO_RESOURCE, held, Math.min);
          const nodeId = labels.get(masterNode) === label ? masterNode : dealer.nodeFor(resource, taken);
          list.push({ nodeId, resource, master: true });
          rest = minus(held, resource);
        }
        if (rest.memory <= 0) continue;
        // Where their number is hidden, each has one vcore.
        const count = Math.max(
          1,
          containers > 0 ? Math.round((containers * held.memory) / all) - Number(hasMaster) : rest.vcores,
        );
        const separate = Array.from({ length: Math.min(most, count - 1) }, (_, index) => partOf(rest, count, index));
        for (const resource of [separate.reduce(minus, rest), ...separate])
          list.push({ nodeId: dealer.nodeFor(resource, taken), resource, master: false });
      }
      return list;
    },
  );
}

/**
 * A queue is given back a killed container at once, and its node only when the process has gone. So what the nodes of a
 * label have in use beyond their `containers` is still stopping, and is put on those that were dealt too little.
 */
export function withStopping(nodes: readonly ReportedNode[], containers: readonly ReportedContainer[]): ReportedNode[] {
  const dealt = new Map<NodeId, Resource>();
  for (const { nodeId, resource } of containers) dealt.set(nodeId, plus(dealt.get(nodeId) ?? NO_RESOURCE, resource));
  const unheldOn = ({ info, free }: ReportedNode) =>
    minus(minus(info.capacity, free), dealt.get(info.id) ?? NO_RESOURCE);
  const surplus = new Map<string | undefined, number>();
  for (const node of nodes) surplus.set(node.info.label, (surplus.get(node.info.label) ?? 0) + unheldOn(node).memory);
  return nodes.map((node) => {
    const left = surplus.get(node.info.label) ?? 0;
    if (left <= 0) return node;
    const unheld = combine(unheldOn(node), NO_RESOURCE, Math.max);
    const memory = Math.min(left, unheld.memory);
    surplus.set(node.info.label, left - memory);
    return memory > 0 ? { ...node, stopping: { ...unheld, memory } } : node;
  });
}
