// What another ResourceManager's scheduler holds, as far as its answers tell.
import type { Ask } from './ask.ts';
import type { NodeId } from './ids.ts';
import type { NodeInfo } from './node.ts';
import type { Resource } from './resource.ts';
import type { SchedulerSubmission } from './scheduler-messages.ts';

export interface ReportedNode {
  readonly info: NodeInfo;
  /** It stands whatever containers are put on the node. */
  readonly free: Resource;
  readonly draining: boolean;
  /** The part of what is in use that no application holds. */
  readonly stopping?: Resource;
  /** How many of its containers carry each allocation tag. */
  readonly tags?: ReadonlyMap<string, number>;
}

export interface ReportedContainer {
  readonly nodeId: NodeId;
  readonly resource: Resource;
  readonly master: boolean;
}

export interface ReportedApplication {
  /** Its queue is a path. */
  readonly submission: SchedulerSubmission & { readonly queue: string };
  readonly priority: number;
  readonly startedAt: number;
  /** How far the limits have let it come. If that is not known, they decide. */
  readonly stage: 'held' | 'inactive' | 'active' | undefined;
  /** Whether its asks are for its master's container. */
  readonly asksForMaster: boolean;
  readonly asks: readonly Ask[];
  readonly blacklist: readonly string[];
  readonly containers: readonly ReportedContainer[];
  /** The memory that it has reserved, by label. */
  readonly reserved: ReadonlyMap<string, number>;
}

export interface ClusterState {
  readonly nodes: readonly ReportedNode[];
  /** Why each node that is out of service is. */
  readonly absentNodes: ReadonlyMap<NodeId, string>;
  /** Oldest first. */
  readonly applications: readonly ReportedApplication[];
}
