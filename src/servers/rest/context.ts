import { type NodeReport, nodeReports } from '../../actors/reports/nodes.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import type { ContainerId, NodeId } from '../../records/ids.ts';
import type { ServerContext } from '../lookups.ts';
import { hostAndPort } from '../loopback.ts';

/** The faults that can be asked for over HTTP. */
export interface FaultSwitches {
  loseNode(node: NodeId, options: { returns: boolean }): void;
  restartNode(node: NodeId): void;
  setNodeHealth(node: NodeId, healthy: boolean, report?: string): void;
  decommissionNode(node: NodeId, options: { graceful: boolean }): void;
  recommissionNode(node: NodeId): void;
  preempt(container: ContainerId): void;
  failDownload(urlPart: string | undefined, options: { times: number | undefined }): void;
  advanceClock(ms: number): void;
  heal(): void;
}

export interface RestContext extends ServerContext {
  readonly faults: FaultSwitches;
  /** Whom the bearer token stands for. */
  readonly user: string;
}

/** A node's id as Hadoop's clients know it: `host:port`. */
export const hadoopNodeId = ({ nodes }: ServerContext, node: NodeId): string => hostAndPort(nodes.endpoint(node));

/** By its own name, or by its `host:port`. */
export function findNode(context: ServerContext, name: string): NodeReport {
  const node = nodeReports(context.cluster.system).find(({ id }) => id === name || hadoopNodeId(context, id) === name);
  if (!node) throw exception('NotFoundException', `The cluster has no node ${name}.`);
  return node;
}
