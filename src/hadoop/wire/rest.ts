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

interface ContainerLogsInfo {
  readonly containerId?: string;
  readonly containerLogInfo?: OneOrMany<{ fileName: string; fileSize: string | number }>;
}

/** A list comes bare, under its items' name, or from Hadoop 3.5 on under the list's name as well. */
export function listFromWire<Item>(answer: unknown, itemName: string): Item[] {
  if (Array.isArray(answer)) return answer;
  const fields: Record<string, unknown> = Object(answer);
  const holder = [fields, ...Object.values(fields).map(Object)].find((each) => itemName in each);
  return [holder?.[itemName] ?? []].flat();
}

/** A container may come several times. */
export const containerLogsFromWire = (answer: unknown): [container: string, LogSummary[]][] =>
  listFromWire<ContainerLogsInfo>(answer, 'containerLogsInfo').map(({ containerId = '', containerLogInfo = [] }) => [
    containerId,
    [containerLogInfo].flat().map(({ fileName, fileSize }) => ({ name: fileName, size: Number(fileSize) })),
  ]);

export const logsFromWire = (answer: unknown): LogSummary[] =>
  containerLogsFromWire(answer).flatMap(([, logs]) => logs);
