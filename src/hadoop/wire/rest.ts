import type { ApplicationSummary, LogSummary } from '../../records/summaries.ts';

export const HADOOP_ROOT = '/ws/v1/cluster';
/** For the routes that Hadoop lacks. */
export const OWN_ROOT = '/yarnlet/v1';

/** How each of Hadoop's web services refuses a call. */
export interface ErrorAnswer {
  readonly RemoteException?: { readonly exception: string; readonly message: string };
}

/** An answer has many more fields than are named here. */
type Texts<Name extends string> = Readonly<Record<Name, string> & Record<string, unknown>>;
type Numbers<Name extends string> = Readonly<Record<Name, number>>;

export type AppInfo = Pick<ApplicationSummary, 'state' | 'finalStatus' | 'trackingUrl'> &
  Texts<'id' | 'name' | 'user' | 'queue' | 'diagnostics'> &
  Numbers<'runningContainers' | 'allocatedMB' | 'elapsedTime' | 'finishedTime'>;

export type ContainerInfo = Texts<'containerId' | 'nodeName' | 'diagnosticsInfo' | 'containerState'> &
  Numbers<'allocatedMB' | 'containerExitStatus' | 'finishedTime'>;

export type ClusterNodeInfo = Texts<'nodeName' | 'state'> &
  Numbers<'numContainers' | 'usedMemoryMB'> & { readonly totalResource: Numbers<'memory'> };

export interface QueueInfo extends Texts<'queuePath' | 'state'>, Numbers<'numApplications'> {
  readonly resourcesUsed: Numbers<'memory'>;
  readonly minEffectiveCapacity: Numbers<'memory'>;
  readonly queues?: { readonly queue: readonly QueueInfo[] };
}

/** Only a leaf has the two counts. */
export interface FairQueueInfo extends Texts<'queueName'>, Partial<Numbers<'numActiveApps' | 'numPendingApps'>> {
  readonly usedResources: Numbers<'memory'>;
  readonly steadyFairResources: Numbers<'memory'>;
  readonly childQueues?: { readonly queue: readonly FairQueueInfo[] };
}

/** Hadoop writes a list of one as the item alone. */
type OneOrMany<Item> = Item | Item[];

export interface LogsInfo {
  readonly containerLogsInfo?: OneOrMany<{
    containerLogInfo?: OneOrMany<{ fileName: string; fileSize: string | number }>;
  }>;
}

export const logsFromWire = ({ containerLogsInfo = [] }: LogsInfo): LogSummary[] =>
  [containerLogsInfo]
    .flat()
    .flatMap(({ containerLogInfo = [] }) => containerLogInfo)
    .map(({ fileName, fileSize }) => ({ name: fileName, size: Number(fileSize) }));
