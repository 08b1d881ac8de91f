import type { Placement } from './placement.ts';
import type { Resource } from './resource.ts';

/** The location of the row that counts every container wanted, wherever it lands. */
export const ANY_HOST = '*';
export const DEFAULT_RACK = '/default-rack';

/** One row of an application's ask table: Hadoop's ResourceRequest. */
export interface Ask {
  /** A lower number is served first. */
  readonly priority: number;
  readonly allocationRequestId: number;
  /** A host name, a rack, or `*`. */
  readonly location: string;
  readonly resource: Resource;
  /** The outstanding total, not an increment. It overwrites what the scheduler holds. */
  readonly count: number;
  /** False on a rack or `*` row bars placement at that level. */
  readonly relaxLocality: boolean;
  /** The node label. Absent means the queue's default; the empty string means unlabelled nodes. */
  readonly label?: string;
  /** On a `*` row. While the count is above 0, nothing else of such a row may change. */
  readonly placement?: Placement;
}

/** What an ApplicationMaster wants. The AMRM client derives ask rows from these. */
export interface ContainerRequest {
  /** Chosen by the ApplicationMaster, and echoed on each grant. */
  readonly id: string;
  readonly resource: Resource;
  /** Default 1. */
  readonly count?: number;
  /** Default 0. */
  readonly priority?: number;
  /** Default 0. */
  readonly allocationRequestId?: number;
  readonly hosts?: readonly string[];
  readonly racks?: readonly string[];
  /** Default true. False keeps the containers to the named hosts and racks. */
  readonly relaxLocality?: boolean;
  readonly label?: string;
  /** Allocation tags, affinity and anti-affinity, in place of hosts and racks. */
  readonly placement?: Placement;
}

/** Hosts or racks on which an application wants no more containers. */
export interface BlacklistChange {
  readonly add: readonly string[];
  readonly remove: readonly string[];
}

/** The rack of each host. A host that is not listed is in the default rack. */
export type Topology = Readonly<Record<string, string>>;
