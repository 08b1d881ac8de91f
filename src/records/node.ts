import type { NodeId } from './ids.ts';
import type { Resource } from './resource.ts';

/** What a NodeManager says of itself when it registers. */
export interface NodeInfo {
  readonly id: NodeId;
  /** The name by which asks and blacklists know this node. */
  readonly host: string;
  readonly rack: string;
  readonly capacity: Resource;
  /** The node's partition. Absent means the unlabelled one. */
  readonly label?: string;
}

/** Where a server listens. */
export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export interface NodeHealth {
  readonly healthy: boolean;
  readonly report: string;
}

export const NODE_STATES = [
  'NEW',
  'RUNNING',
  'UNHEALTHY',
  'DECOMMISSIONING',
  'DECOMMISSIONED',
  'LOST',
  'REBOOTED',
  'SHUTDOWN',
] as const;

/** @useDeclaredType */
export type NodeState = (typeof NODE_STATES)[number];
