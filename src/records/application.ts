import type { ApplicationId } from './ids.ts';
import type { ActorCommand, LaunchSpec } from './launch.ts';
import type { Resource } from './resource.ts';

export type FinalStatus = 'UNDEFINED' | 'SUCCEEDED' | 'FAILED' | 'KILLED';

export type ApplicationState =
  | 'NEW'
  | 'NEW_SAVING'
  | 'SUBMITTED'
  | 'ACCEPTED'
  | 'RUNNING'
  | 'FINAL_SAVING'
  | 'FINISHING'
  | 'KILLING'
  | 'FINISHED'
  | 'FAILED'
  | 'KILLED';

/** The states that clients are told of: Hadoop's YarnApplicationState. */
export const APP_STATES = [
  'NEW',
  'NEW_SAVING',
  'SUBMITTED',
  'ACCEPTED',
  'RUNNING',
  'FINISHED',
  'FAILED',
  'KILLED',
] as const;

/** An ApplicationMaster that runs in a container, and is started again if it dies. */
export interface ManagedMaster {
  readonly managed: true;
  readonly resource: Resource;
  readonly label?: string;
  readonly launch: LaunchSpec;
}

/** An ApplicationMaster that takes no container: its submitter runs it, or the attempt does if it is an actor. */
export interface UnmanagedMaster {
  readonly managed: false;
  readonly command?: ActorCommand;
}

export type ApplicationAccess = 'VIEW_APP' | 'MODIFY_APP';

/** Hadoop's ApplicationSubmissionContext. */
export interface Submission {
  readonly id: ApplicationId;
  readonly name: string;
  readonly user: string;
  /** The user's groups, primary first, for ACLs and mappings. */
  readonly groups?: readonly string[];
  /** Who else may see or change it, in Hadoop's form: users, a space, groups. */
  readonly acls?: Readonly<Partial<Record<ApplicationAccess, string>>>;
  /** The queue asked for. Mappings may choose another. */
  readonly queue: string;
  readonly master: ManagedMaster | UnmanagedMaster;
  readonly type?: string;
  readonly tags?: readonly string[];
  /** A higher number is served first. Absent means the queue's default. */
  readonly priority?: number;
  /** The node label for asks that name none. */
  readonly label?: string;
  /** Absent means the ResourceManager's default. */
  readonly maxAttempts?: number;
  /** Whether it fails with its first attempt, even one that the cluster cut short. */
  readonly neverRetried?: boolean;
  /** A failed attempt counts towards `maxAttempts` only for this long. Absent means for ever. */
  readonly failuresValidityMs?: number;
  /** Whether running containers pass from a failed attempt to the next. */
  readonly keepContainers?: boolean;
  /** How long after its submission it is killed. Absent means never. */
  readonly lifetimeMs?: number;
}

/** Where a running ApplicationMaster can be reached. */
export interface MasterEndpoint {
  readonly host: string;
  readonly rpcPort: number;
  readonly trackingUrl: string;
}

export interface Outcome {
  readonly finalStatus: FinalStatus;
  readonly diagnostics: string;
}
