import type { Resource } from './resource.ts';
import { DEFAULT_SCHEDULER_CONFIG, type SchedulerConfig } from './scheduler-config.ts';

/** What each NodeManager is told. */
export interface NodeConfig {
  readonly capacity: Resource;
  /** The node's partition. Absent means the unlabelled one. */
  readonly label?: string;
  readonly cacheTargetBytes: number;
  readonly heartbeatIntervalMs: number;
  /** Between SIGTERM and SIGKILL. */
  readonly killDelayMs: number;
  /** Whether a container that holds more physical memory than it asked for is killed. */
  readonly enforceMemory: boolean;
  readonly memoryCheckIntervalMs: number;
  /** The variables that containers take from the NodeManager's own environment. */
  readonly envWhitelist: readonly string[];
}

/** All that Hadoop's configuration files say about a cluster, as plain JSON with every default filled in. */
export interface ClusterConfig {
  readonly scheduler: SchedulerConfig;
  /** The file from which the Fair Scheduler's queues were read. */
  readonly allocationFile?: string;
  readonly node: NodeConfig;
  /** How long a node may be silent before it is lost. */
  readonly nodeExpiryMs: number;
  /** How long an ApplicationMaster may be silent before its attempt fails. */
  readonly amExpiryMs: number;
  readonly amMaxAttempts: number;
  readonly maxCompletedApplications: number;
}

export const DEFAULT_CLUSTER_CONFIG: ClusterConfig = {
  scheduler: DEFAULT_SCHEDULER_CONFIG,
  node: {
    capacity: { memory: 8192, vcores: 8 },
    cacheTargetBytes: 10_240 * 2 ** 20,
    heartbeatIntervalMs: 1000,
    killDelayMs: 250,
    enforceMemory: true,
    memoryCheckIntervalMs: 3000,
    envWhitelist: [
      'JAVA_HOME',
      'HADOOP_COMMON_HOME',
      'HADOOP_HDFS_HOME',
      'HADOOP_CONF_DIR',
      'CLASSPATH_PREPEND_DISTCACHE',
      'HADOOP_YARN_HOME',
      'HADOOP_HOME',
      'PATH',
      'LANG',
      'TZ',
    ],
  },
  nodeExpiryMs: 600_000,
  amExpiryMs: 900_000,
  amMaxAttempts: 2,
  maxCompletedApplications: 1000,
};
