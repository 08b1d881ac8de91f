import type { ContainerId, NodeId } from './ids.ts';
import type { Resource } from './resource.ts';

export type Locality = 'NODE_LOCAL' | 'RACK_LOCAL' | 'OFF_SWITCH';

/** A grant: the right to run one process of this size on this node. */
export interface Container {
  readonly id: ContainerId;
  readonly nodeId: NodeId;
  readonly host: string;
  readonly resource: Resource;
  readonly priority: number;
  readonly allocationRequestId: number;
  /** How the scheduler counted the placement. Hadoop's protocol does not carry it. */
  readonly locality?: Locality;
  /** Its allocation tags. */
  readonly tags?: readonly string[];
  /** How often it has been resized. Absent means never. */
  readonly version?: number;
}

/** A container that a node holds and that has not ended, whether or not its process has started. */
export interface RunningContainer
  extends Partial<Pick<Container, 'tags' | 'version' | 'priority' | 'allocationRequestId'>> {
  readonly id: ContainerId;
  readonly resource: Resource;
}

/** What a node reports of a container, which is all that a ResourceManager knows after a restart. Zeros are left out. */
export const asRunning = ({
  id,
  resource,
  tags,
  version,
  priority,
  allocationRequestId,
}: Container): RunningContainer => ({
  id,
  resource,
  tags,
  version,
  priority: priority || undefined,
  allocationRequestId: allocationRequestId || undefined,
});

/** How a container ended. */
export interface Completion {
  readonly id: ContainerId;
  /** The process's exit code, or one of `ExitStatus`. */
  readonly exitStatus: number;
  readonly diagnostics: string;
}

/** Hadoop's ContainerExitStatus. */
export const ExitStatus = {
  SUCCESS: 0,
  /** The process never ran: a resource failed to localize, or the command could not be started. */
  INVALID: -1000,
  ABORTED: -100,
  DISKS_FAILED: -101,
  PREEMPTED: -102,
  KILLED_EXCEEDED_PMEM: -104,
  KILLED_BY_APPMASTER: -105,
  KILLED_BY_RESOURCEMANAGER: -106,
  KILLED_AFTER_APP_COMPLETION: -107,
  KILLED_FOR_EXCESS_LOGS: -109,
} as const;

const CLUSTER_CAUSES: readonly number[] = [
  ExitStatus.ABORTED,
  ExitStatus.DISKS_FAILED,
  ExitStatus.PREEMPTED,
  ExitStatus.KILLED_BY_RESOURCEMANAGER,
];

/** Whether the cluster took the container away, so that its end says nothing about the program in it. */
export const wasTakenAway = (exitStatus: number): boolean => CLUSTER_CAUSES.includes(exitStatus);
