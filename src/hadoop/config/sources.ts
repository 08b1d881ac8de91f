import type { Finding } from '../../records/finding.ts';
import type { Definition } from './definition.ts';

export const SCHEDULER_FILE = 'capacity-scheduler.xml';
export const ALLOCATION_FILE = 'fair-scheduler.xml';
/** In the order in which Hadoop loads them: a later file wins. */
export const SITE_FILES = ['core-site.xml', 'yarn-site.xml', 'resource-types.xml', 'node-resources.xml'];

export interface AllocationFile {
  readonly file: string;
  readonly text: string;
}

/** What a path holds. */
export interface Sources {
  readonly site: readonly Definition[];
  /** From a directory's `capacity-scheduler.xml`. */
  readonly scheduler?: readonly Definition[];
  /** The file that ought to list root's queues, if there is one. */
  readonly schedulerFile?: string;
  /** False for a lone file, which other files may complete. */
  readonly isWhole: boolean;
  /** Where Hadoop would look for the files that only some features need. */
  readonly directory?: string;
  /** Where a file that these name is looked for first. */
  readonly home?: string;
  /** An allocation file that was given alone, which says that the scheduler is the Fair Scheduler. */
  readonly allocations?: AllocationFile;
  /** Those beside a lone file that its directory would have added. */
  readonly leftOut?: readonly string[];
  /** Whether they are laid over files that we do not have, such as EMR's own. Hadoop's stand in for those. */
  readonly isOverride?: boolean;
  /** What their form cannot tell, if they come from a ResourceManager's answer or from a manager of clusters. */
  readonly lacks?: readonly Finding[];
}
