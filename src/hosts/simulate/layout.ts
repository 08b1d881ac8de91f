// Decides on the nodes: how many, how large, where, and which of them fail.
import { shuffler } from 'd3-array';
import { randomLcg } from 'd3-random';
import type { Trace } from '../../hadoop/traces/trace.ts';
import { MAX_NODES, type TraceNode } from '../../hadoop/traces/workload.ts';
import { DEFAULT_RACK } from '../../records/ask.ts';
import type { NodeConfig } from '../../records/cluster-config.ts';
import type { NodeInfo } from '../../records/node.ts';
import { describeResource, NO_RESOURCE, type Resource } from '../../records/resource.ts';
import { InputError } from '../../runtime/errors.ts';
import type { Outage } from './outages.ts';
import type { TaskPlacement } from './task-requests.ts';

const USUAL_NODES = 10;

export type Assume = (sentence: string) => void;

export interface NodeFailure {
  /** A host, a `/rack`, a number of nodes, or a share of them such as `10%`; or `rm`, the ResourceManager. */
  readonly nodes: string | number;
  readonly atMs: number;
  /** Absent if the nodes never return, or if the ResourceManager returns at once. */
  readonly forMs?: number;
}

/** The nodes that the trace knows come first, so that its tasks find their hosts. Others are made like them. */
function resized(known: readonly TraceNode[], count: number): TraceNode[] {
  const nodes = known.slice(0, count);
  const taken = new Set(nodes.map(({ host }) => host));
  for (let number = 1; nodes.length < count; number++) {
    if (!taken.has(`node${number}`)) nodes.push({ ...known[nodes.length % known.length], host: `node${number}` });
  }
  return nodes;
}

function chooseNodes(
  { describedNodes, mentionedNodes }: Trace,
  count: number | undefined,
  assume: Assume,
): TraceNode[] {
  if (count !== undefined && !(Number.isInteger(count) && count >= 1 && count <= MAX_NODES)) {
    throw new InputError(`A cluster has from 1 to ${MAX_NODES} nodes, not ${count}.`);
  }
  const known = [...(describedNodes.size > 0 ? describedNodes : mentionedNodes).values()];
  if (count !== undefined) return resized(known, count);
  if (known.length === 0) assume(`The trace names no nodes, so there are ${USUAL_NODES}; --nodes sets them.`);
  else if (describedNodes.size === 0) assume('The nodes are those that the trace names; --nodes sets others.');
  return resized(known, known.length || USUAL_NODES);
}

export interface LayoutOptions {
  readonly count: number | undefined;
  readonly node: NodeConfig;
  /** As much of a node's size as the configuration sets. It counts for more than the sizes in a log. */
  readonly nodeSize: Partial<Resource>;
  readonly keepsLabels: boolean;
  readonly seed: number;
}

/** In the order in which they heartbeat, which the seed decides. */
export function layOut(
  trace: Trace,
  { count, node, nodeSize, keepsLabels, seed }: LayoutOptions,
  assume: Assume,
): NodeInfo[] {
  const isDescribed = trace.describedNodes.size > 0;
  const nodes = chooseNodes(trace, count, assume).map((known) => {
    const { host, rack = DEFAULT_RACK, capacity, held = NO_RESOURCE, label = node.label } = known;
    const {
      memory = Math.max(node.capacity.memory, held.memory),
      vcores = Math.max(node.capacity.vcores, held.vcores),
      custom = node.capacity.custom,
    } = { ...capacity, ...(!isDescribed && nodeSize) };
    if ((nodeSize.memory ?? memory) !== memory || (nodeSize.vcores ?? vcores) !== vcores) {
      assume('Nodes have the sizes in the file that describes them, not those of the configuration.');
    }
    if (nodeSize.memory === undefined && capacity?.memory === undefined) {
      assume(`Nodes whose size is not given have ${describeResource(node.capacity)}; yarn-site.xml in --conf sets it.`);
      if (memory > node.capacity.memory) assume('A node on which one application held more than that has that much.');
    }
    if (label && !keepsLabels) assume('With no queues configured to share them out, node labels are ignored.');
    const info = { id: host.replaceAll('/', '_'), host, rack, capacity: { memory, vcores, ...(custom && { custom }) } };
    return label && keepsLabels ? { ...info, label } : info;
  });
  return shuffler(randomLcg(seed))(nodes);
}

export function placementOn(nodes: readonly NodeInfo[], assume: Assume): TaskPlacement {
  const topology = Object.fromEntries(nodes.map(({ host, rack }) => [host, rack]));
  const standIns = new Map<string, string>();
  return {
    topology,
    hostFor(preferred) {
      if (Object.hasOwn(topology, preferred)) return preferred;
      assume('Each host that a task prefers and the cluster lacks is replaced by one that it has.');
      const standIn = standIns.get(preferred) ?? (nodes[standIns.size % nodes.length] as NodeInfo).host;
      standIns.set(preferred, standIn);
      return standIn;
    },
  };
}

/** Nodes that are asked for by number are drawn by the seed, and no node is drawn twice until all have been. */
export function outagesOf(failures: readonly NodeFailure[], nodes: readonly NodeInfo[], seed: number): Outage[] {
  const lots = shuffler(randomLcg(seed + 1))([...nodes]);
  let drawn = 0;
  return failures.map(({ nodes: which, atMs, forMs }) => {
    if (![atMs, forMs ?? 0].every((ms) => Number.isSafeInteger(ms) && ms >= 0)) {
      throw new InputError(`The failure of ${which} needs times in whole milliseconds, from 0 up.`);
    }
    if (which === 'rm') return { resourceManager: true, nodes: [], atMs, forMs: forMs ?? 0 };
    const [, amount, percent] = /^(\d+(?:\.\d+)?)(%)?$/.exec(String(which)) ?? [];
    const count = Math.ceil(percent ? (Number(amount) * nodes.length) / 100 : Number(amount));
    if (count > nodes.length) throw new InputError(`${which} nodes cannot fail: the cluster has ${nodes.length}.`);
    const chosen = amount
      ? Array.from({ length: count }, () => lots[drawn++ % lots.length] as NodeInfo)
      : nodes.filter(({ host, rack }) => host === which || rack === which);
    if (!amount && chosen.length === 0) {
      throw new InputError(
        `There is no host or rack "${which}" to fail. One host is ${nodes[0]?.host}, in ${nodes[0]?.rack}.`,
      );
    }
    return { nodes: chosen, atMs, forMs };
  });
}
