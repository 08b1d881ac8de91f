// The cluster, its nodes and its queues, in the JSON of Hadoop's ResourceManager.

import { applicationReports } from '../../actors/reports/applications.ts';
import { nodeCounts, schedulerOf } from '../../actors/reports/nodes.ts';
import { unitOf } from '../../hadoop/wire/convert/resources.ts';
import type { ClusterNodeInfo, FairQueueInfo, QueueInfo } from '../../hadoop/wire/rest.ts';
import type { NodeReport } from '../../records/reports.ts';
import { minus, type Resource } from '../../records/resource.ts';
import type { QueueReport } from '../../scheduler/reader.ts';
import type { ServerContext } from '../lookups.ts';
import { hadoopNodeId } from './context.ts';
import { fairSchedulerInfo } from './fair-shapes.ts';

/** The release whose protocols we speak. */
const HADOOP_VERSION = '3.4.2';

export const resourceInfo = ({ terms }: ServerContext, { memory, vcores, custom }: Resource) => ({
  memory,
  vCores: vcores,
  resourceInformations: {
    resourceInformation: Object.entries({ 'memory-mb': memory, vcores, ...custom }).map(([name, value]) => ({
      name,
      value,
      units: unitOf(name, terms.units),
      resourceType: 'COUNTABLE',
    })),
  },
});

export const clusterInfo = ({ cluster }: ServerContext) => ({
  id: cluster.startedAt,
  startedOn: cluster.startedAt,
  state: 'STARTED',
  haState: 'ACTIVE',
  resourceManagerVersion: HADOOP_VERSION,
  resourceManagerBuildVersion: 'yarnlet',
  hadoopVersion: HADOOP_VERSION,
  hadoopBuildVersion: 'yarnlet',
});

export function clusterMetrics({ cluster: { system } }: ServerContext) {
  const scheduler = schedulerOf(system);
  const apps = applicationReports(system);
  const count = (...states: string[]): number => apps.filter(({ state }) => states.includes(state)).length;
  const { total, allocated, reserved, containers, reservations } = scheduler.totals();
  const available = minus(minus(total, allocated), reserved);
  const nodes = nodeCounts(system);
  return {
    appsSubmitted: apps.length,
    appsCompleted: count('FINISHED'),
    appsPending: count('NEW', 'SUBMITTED', 'ACCEPTED'),
    appsRunning: count('RUNNING'),
    appsFailed: count('FAILED'),
    appsKilled: count('KILLED'),
    totalMB: total.memory,
    allocatedMB: allocated.memory,
    reservedMB: reserved.memory,
    availableMB: available.memory,
    totalVirtualCores: total.vcores,
    allocatedVirtualCores: allocated.vcores,
    reservedVirtualCores: reserved.vcores,
    availableVirtualCores: available.vcores,
    containersAllocated: containers,
    containersReserved: reservations,
    containersPending: apps.reduce((sum, { id }) => sum + (scheduler.application(id)?.pendingContainers ?? 0), 0),
    totalNodes: nodes.nodes + nodes.lost + nodes.decommissioned + nodes.rebooted + nodes.shutDown,
    activeNodes: nodes.active,
    unhealthyNodes: nodes.unhealthy,
    lostNodes: nodes.lost,
    decommissioningNodes: nodes.decommissioning,
    decommissionedNodes: nodes.decommissioned,
    rebootedNodes: nodes.rebooted,
    shutdownNodes: nodes.shutDown,
  };
}

export const nodeInfo = (context: ServerContext, node: NodeReport, origin: URL): ClusterNodeInfo => ({
  id: hadoopNodeId(context, node.id),
  nodeName: node.id,
  nodeHostName: context.nodes.endpoint(node.id).host,
  nodeHTTPAddress: origin.host,
  rack: node.rack,
  state: node.state,
  healthReport: node.healthReport,
  version: HADOOP_VERSION,
  numContainers: node.containers.length,
  usedMemoryMB: node.used.memory,
  availMemoryMB: node.free.memory,
  usedVirtualCores: node.used.vcores,
  availableVirtualCores: node.free.vcores,
  nodeLabels: node.label ? [node.label] : undefined,
  usedResource: resourceInfo(context, node.used),
  availableResource: resourceInfo(context, node.free),
  totalResource: resourceInfo(context, node.capacity),
});

/** Capacities are 32-bit floats, whose noise would show in a percentage. */
const percent = (fraction: number): number => Number((fraction * 100).toPrecision(6));

function capacities({ cluster }: ServerContext, queue: QueueReport) {
  const { capacity, maximumCapacity, currentCapacity, weight } = schedulerOf(cluster.system).queueTerms(queue);
  return {
    capacity: percent(capacity),
    usedCapacity: percent(currentCapacity),
    maxCapacity: percent(maximumCapacity),
    absoluteCapacity: percent(queue.absoluteCapacity),
    absoluteUsedCapacity: percent(currentCapacity * queue.absoluteCapacity),
    absoluteMaxCapacity: percent(queue.absoluteMaximumCapacity),
    weight,
  };
}

/** `views` is one queue as seen on each partition, the unlabelled one first. */
function queueInfo(context: ServerContext, views: readonly [QueueReport, ...QueueReport[]]): QueueInfo {
  const [queue, ...labelled] = views;
  const { config, preemptionDisabled } = schedulerOf(context.cluster.system).queueTerms(queue);
  const { leaf } = queue;
  const children = queue.children.map((child, index) =>
    queueInfo(context, [child, ...labelled.flatMap((view) => view.children[index] ?? [])]),
  );
  const common = {
    ...capacities(context, queue),
    queueName: queue.name,
    queuePath: queue.path,
    queueType: leaf ? 'leaf' : 'parent',
    state: queue.state,
    numApplications: queue.applications,
    maxParallelApps: config.maxParallelApps,
    nodeLabels: config.accessibleLabels,
    resourcesUsed: resourceInfo(context, queue.used),
    minEffectiveCapacity: resourceInfo(context, queue.guaranteed),
    maxEffectiveCapacity: resourceInfo(context, queue.maximum),
    maximumAllocation: resourceInfo(context, config.maximumAllocation),
    capacities: {
      queueCapacitiesByPartition: views.map((view) => ({ partitionName: view.label, ...capacities(context, view) })),
    },
  };
  if (!leaf) return { ...common, queues: { queue: children } };
  const ofLeaf = {
    type: 'capacitySchedulerLeafQueueInfo',
    numActiveApplications: leaf.activeApplications,
    numPendingApplications: queue.applications - leaf.activeApplications,
    maxApplications: leaf.maximumApplications,
    maxApplicationsPerUser: leaf.maximumApplicationsPerUser,
    userLimit: config.minimumUserLimitPercent,
    userLimitFactor: config.userLimitFactor,
    configuredMaxAMResourceLimit: config.amShare,
    AMResourceLimit: resourceInfo(context, leaf.amLimit),
    usedAMResource: resourceInfo(context, leaf.amUsed),
    orderingPolicyInfo: config.ordering,
    defaultPriority: config.defaultApplicationPriority,
    isAutoCreatedLeafQueue: queue.autoCreated,
    preemptionDisabled,
    users: {
      user: leaf.users.map(({ name, used, limit }) => ({
        username: name,
        resourcesUsed: resourceInfo(context, used),
        userResourceLimit: resourceInfo(context, limit),
      })),
    },
  };
  return { ...common, ...ofLeaf };
}

export function schedulerInfo(context: ServerContext): (QueueInfo | { rootQueue: FairQueueInfo }) & { type: string } {
  const scheduler = schedulerOf(context.cluster.system);
  const labels = new Set(['', ...scheduler.totals().labels]);
  const roots = [...labels].map((label) => scheduler.queue('root', label)) as [QueueReport, ...QueueReport[]];
  if (roots[0].fair) return fairSchedulerInfo(context, roots[0], (resource) => resourceInfo(context, resource));
  return { type: 'capacityScheduler', ...queueInfo(context, roots) };
}
