import type { SchedulingPolicy } from '../../records/fair-config.ts';
import type { Resource } from '../../records/resource.ts';
import type { QueueCapacity } from './model.ts';

export interface UserReport {
  readonly name: string;
  readonly applications: number;
  readonly used: Resource;
  readonly limit: Resource;
}

export interface LeafReport {
  readonly activeApplications: number;
  readonly maximumApplications: number;
  readonly maximumApplicationsPerUser: number;
  readonly amLimit: Resource;
  readonly amUsed: Resource;
  readonly users: readonly UserReport[];
}

/** A queue of the Fair Scheduler. Its steady fair share is its `guaranteed`. */
export interface FairReport {
  readonly policy: SchedulingPolicy;
  readonly weight: number;
  readonly minimum: Resource;
  /** Its share among the queues that run an application now. */
  readonly fairShare: Resource;
  /** What it holds and asks for, within its maximum. */
  readonly demand: Resource;
}

/** One queue on the nodes of one label. */
export interface QueueReport extends QueueCapacity {
  readonly name: string;
  readonly path: string;
  readonly label: string;
  /** DRAINING is STOPPED with applications left. */
  readonly state: 'RUNNING' | 'DRAINING' | 'STOPPED';
  readonly autoCreated: boolean;
  /** Includes `reserved`. */
  readonly used: Resource;
  readonly reserved: Resource;
  readonly pending: Resource;
  /** Use over guarantee: 1 is exactly at it. */
  readonly utilization: number;
  readonly applications: number;
  readonly children: readonly QueueReport[];
  readonly leaf?: LeafReport;
  readonly fair?: FairReport;
}
