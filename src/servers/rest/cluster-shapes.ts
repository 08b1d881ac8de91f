// The cluster, its nodes and its queues, in the JSON of Hadoop's ResourceManager.

import { nodeCounts, schedulerOf } from '../../actors/reports/nodes.ts';
import { queueStatistics } from '../../actors/reports/queue-statistics.ts';
import { unitOf } from '../../hadoop/wire/convert/resources.ts';
import type { ClusterNodeInfo, FairQueueInfo, QueueInfo } from '../../hadoop/wire/rest.ts';
import { type Acl, EVERYONE, partitionOf } from '../../records/queue-config.ts';
import type { NodeReport } from '../../records/reports.ts';
import { minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import type { QueueReport } from '../../scheduler/reader.ts';
import type { ServerContext } from '../lookups.ts';
import { hadoopNodeId } from './context.ts';
import { fairSchedulerInfo } from './fair-shapes.ts';

/** The release whose protocols we speak. */
const HADOOP_VERSION = '3.4.2';

/** Hadoop leaves an empty list out, and with it its name. */
export const listOf = <Item>(name: string, items: readonly Item[]) => (items.length > 0 ? { [name]: items } : {});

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

export function clusterMetrics(context: ServerContext) {
  const { system } = context.cluster;
  const scheduler = schedulerOf(system);
  const counts = queueStatistics(system, { path: 'root', children: [] })('root');
  const { total, allocated, reserved, containers, reservations, labels } = scheduler.totals();
  const available = minus(minus(total, allocated), reserved);
  const pending = [...new Set(['', ...labels])]
    .map((label) => scheduler.queue('root', label, 0)?.pending ?? NO_RESOURCE)
    .reduce(plus);
  const nodes = nodeCounts(system);
  return {
    appsSubmitted: counts.submitted,
    appsCompleted: counts.completed,
    appsPending: counts.pending,
    appsRunning: counts.running,
    appsFailed: counts.failed,
    appsKilled: counts.killed,
    pendingMB: pending.memory,
    pendingVirtualCores: pending.vcores,
    totalUsedResourcesAcrossPartition: resourceInfo(context, allocated),
    totalClusterResourcesAcrossPartition: resourceInfo(context, total),
    totalReservedResourcesAcrossPartition: resourceInfo(context, reserved),
    totalAllocatedContainersAcrossPartition: containers,
    crossPartitionMetricsAvailable: true,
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
    containersPending: counts.pendingContainers,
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
  lastHealthUpdate: context.cluster.live.now(),
  version: HADOOP_VERSION,
  numRunningOpportContainers: 0,
  usedMemoryOpportGB: 0,
  usedVirtualCoresOpport: 0,
  numQueuedContainers: 0,
  nodeAttributesInfo: {},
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

const aclText = ({ everyone, users, groups }: Acl): string => (everyone ? '*' : `${users} ${groups}`);

/** `views` is one queue as seen on each partition, the unlabelled one first. */
function queueInfo(
  context: ServerContext,
  views: readonly [QueueReport, ...QueueReport[]],
  statisticsOf = queueStatistics(context.cluster.system, views[0]),
): QueueInfo {
  const [queue, ...labelled] = views;
  const { config, preemptionDisabled } = schedulerOf(context.cluster.system).queueTerms(queue);
  const { leaf } = queue;
  const children = queue.children.map((child, index) =>
    queueInfo(context, [child, ...labelled.flatMap((view) => view.children[index] ?? [])], statisticsOf),
  );
  const counts = statisticsOf(queue.path);
  const share = partitionOf(config, queue.label).capacity.kind;
  const acls = {
    ADMINISTER_QUEUE: config.administerAcl,
    APPLICATION_MAX_PRIORITY: EVERYONE,
    SUBMIT_APP: config.submitAcl,
  };
  const common = {
    allocatedContainers: counts.containers,
    reservedContainers: counts.reservedContainers,
    pendingContainers: counts.pendingContainers,
    mode: share === 'percent' ? 'percentage' : share,
    isAbsoluteResource: share === 'absolute',
    queuePriority: config.priority,
    orderingPolicyInfo: leaf ? config.ordering : config.queueOrdering,
    autoCreationEligibility: config.autoCreation?.kind ?? 'off',
    queueAcls: {
      queueAcl: Object.entries(acls).map(([accessType, acl]) => ({ accessType, accessControlList: aclText(acl) })),
    },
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
      queueCapacitiesByPartition: views.map((view) => ({
        partitionName: view.label,
        ...capacities(context, view),
        effectiveMinResource: resourceInfo(context, view.guaranteed),
        effectiveMaxResource: resourceInfo(context, view.maximum),
      })),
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
    numContainers: counts.containers,
    intraQueuePreemptionDisabled: true,
    maxApplicationLifetime: -1,
    defaultApplicationLifetime: -1,
    defaultPriority: config.defaultApplicationPriority,
    isAutoCreatedLeafQueue: queue.autoCreated,
    preemptionDisabled,
    users: listOf(
      'user',
      leaf.users.map(({ name, used, limit }) => ({
        username: name,
        resourcesUsed: resourceInfo(context, used),
        userResourceLimit: resourceInfo(context, limit),
      })),
    ),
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
