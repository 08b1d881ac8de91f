import type { DownloadPolicy } from '../cache/download/policy.ts';
import type { LoadOptions } from '../hadoop/config/load.ts';
import type { Conf } from '../hadoop/config/read.ts';
import { DEFAULT_RACK } from '../records/ask.ts';
import { type ClusterConfig, DEFAULT_CLUSTER_CONFIG } from '../records/cluster-config.ts';
import type { NodeId } from '../records/ids.ts';
import type { NodeInfo } from '../records/node.ts';
import { schedulerConfig } from '../records/scheduler-config.ts';
import { InputError } from '../runtime/errors.ts';
import { demandWholeNumber } from '../runtime/whole-number.ts';
import type { Wiring } from '../runtime/wiring.ts';

export const MOST_NODES = 10_000;
/** Hadoop's tenth lets one machine run one application at a time. All of it would let masters starve their own tasks. */
const AM_SHARE = 0.5;

/** One NodeManager. What it leaves out comes from the configuration: 8192 MB and 8 vcores by default. */
export interface NodeOptions {
  /** Default: `node1`, `node2` and so on. It is also the host name by which asks know the node. */
  readonly name?: string;
  readonly memory?: number;
  readonly vcores?: number;
  /** Custom resource types, by name. */
  readonly resources?: Readonly<Record<string, number>>;
  readonly rack?: string;
  readonly label?: string;
}

export interface ClusterSettings {
  /** A number of like nodes, or each node's description. Default 1. */
  readonly nodes?: number | readonly NodeOptions[];
  /** Default: Hadoop's defaults, except that a container may fill a node and masters may take half the cluster. */
  readonly conf?: Conf;
  /** Keeps the download cache, and the logs, from one run to the next. */
  readonly stateDir?: string;
  /** Keeps every container's logs. Without it, the last 1,000 applications' are kept, up to a size, under `stateDir` or `TMPDIR`. */
  readonly logDir?: string;
  /** Limits on downloads and archives. */
  readonly downloads?: Partial<DownloadPolicy>;
  /** Takes configuration keys that are not honoured, and invalid events. Default: `process.emitWarning`. */
  readonly onWarning?: (warning: string) => void;
  /** Other logic for some of the actors, such as a historical bug's. */
  readonly wiring?: Wiring;
  /** Keeps the history from which `checkInvariants` also judges what clients, masters and processes were told. */
  readonly specification?: boolean;
}

export function nodeInfo(options: NodeOptions, others: ReadonlySet<NodeId>, config: ClusterConfig): NodeInfo {
  const { capacity } = config.node;
  const { name = `node${others.size + 1}`, rack = DEFAULT_RACK, label = config.node.label } = options;
  if (!/^\w[\w.-]*$/.test(name))
    throw new InputError(`${JSON.stringify(name)} is not a host name, so cannot name a node.`);
  if (others.has(name)) throw new InputError(`Two nodes are named ${name}.`);
  const memory = demandWholeNumber(`${name}'s memory`, options.memory ?? capacity.memory, 1);
  const vcores = demandWholeNumber(`${name}'s vcores`, options.vcores ?? capacity.vcores, 1);
  const custom = options.resources ?? capacity.custom;
  return { id: name, host: name, rack, label, capacity: custom ? { memory, vcores, custom } : { memory, vcores } };
}

export async function readConf(
  conf: Conf,
  warn: (warning: string) => void,
  options?: LoadOptions,
): Promise<ClusterConfig> {
  const { loadConfiguration } = await import('../hadoop/config/load.ts');
  const { cluster, warnings } = await loadConfiguration(conf, options);
  for (const warning of warnings) warn(warning);
  return cluster;
}

/** The nodes that the options describe, and the configuration to run them under, if `conf` gave none. */
export function layOut(
  nodeOptions: ClusterSettings['nodes'] = 1,
  given?: ClusterConfig,
): { config: ClusterConfig; nodes: NodeInfo[] } {
  const isCount = typeof nodeOptions === 'number';
  const count = demandWholeNumber('nodes', isCount ? nodeOptions : nodeOptions.length, 0, MOST_NODES);
  const names = new Set<NodeId>();
  const nodes = Array.from({ length: count }, (_, index) => {
    const node = nodeInfo(isCount ? {} : (nodeOptions[index] ?? {}), names, given ?? DEFAULT_CLUSTER_CONFIG);
    names.add(node.id);
    return node;
  });
  if (given) return { config: given, nodes };
  const capacities = [DEFAULT_CLUSTER_CONFIG.node.capacity, ...nodes.map(({ capacity }) => capacity)];
  const largest = (type: 'memory' | 'vcores'): number => Math.max(...capacities.map((capacity) => capacity[type]));
  const scheduler = schedulerConfig({
    maximumAllocation: { memory: largest('memory'), vcores: largest('vcores') },
    queues: [{ name: 'default', capacity: 100, amShare: AM_SHARE }],
  });
  return { config: { ...DEFAULT_CLUSTER_CONFIG, scheduler }, nodes };
}
