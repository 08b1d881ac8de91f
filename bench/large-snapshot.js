// A snapshot of a large, busy cluster. Its queues, nodes and applications have the fields that Hadoop 3.4.2 gives.
import { withoutSecrets } from '../dist/hadoop/answers/snapshot.js';
import { applicationId } from '../dist/records/ids.js';
import { times } from './measure.js';

const NODE_MB = 65_536;
const CONTAINER_MB = 4096;
const LEAVES_PER_PARENT = 24;
const NO_LIMIT = 2 ** 31 - 1;

const type = (name, units, value) => ({
  ...{ attributes: {}, maximumAllocation: 2 ** 63, minimumAllocation: 0 },
  ...{ name, resourceType: 'COUNTABLE', units, value },
});

function amounts(memory) {
  const vCores = Math.floor(memory / CONTAINER_MB);
  const resourceInformation = [type('memory-mb', 'Mi', memory), type('vcores', '', vCores)];
  return { memory, vCores, resourceInformations: { resourceInformation } };
}

const usage = (used, pending, amUsed) => ({
  resourceUsagesByPartition: [
    {
      ...{ partitionName: '', used: amounts(used), reserved: amounts(0), pending: amounts(pending) },
      ...{ amUsed: amounts(amUsed), amLimit: amounts(0), userAmLimit: amounts(0) },
    },
  ],
});

function nodeAnswer(index, used) {
  const host = `worker-${index}.example.com`;
  return {
    ...{
      rack: `/rack${index >> 5}`,
      state: 'RUNNING',
      id: `${host}:8041`,
      nodeHostName: host,
      lastHealthUpdate: 1.7e12,
    },
    ...{ healthReport: '', numContainers: used / CONTAINER_MB, usedMemoryMB: used, availMemoryMB: NODE_MB - used },
    ...{ usedVirtualCores: used / CONTAINER_MB, availableVirtualCores: (NODE_MB - used) / CONTAINER_MB },
    ...{ memUtilization: 41.5, cpuUtilization: 37.25, numRunningOpportContainers: 0, usedMemoryOpportGB: 0 },
    ...{ usedVirtualCoresOpport: 0, numQueuedContainers: 0, allocationTags: {}, nodeAttributesInfo: {} },
    resourceUtilization: {
      ...{ nodePhysicalMemoryMB: 27_200, nodeVirtualMemoryMB: 27_200, nodeCPUUsage: 5.96, containersCPUUsage: 5.5 },
      ...{ aggregatedContainersPhysicalMemoryMB: 24_000, aggregatedContainersVirtualMemoryMB: 51_000 },
    },
    ...{ usedResource: amounts(used), availableResource: amounts(NODE_MB - used), totalResource: amounts(NODE_MB) },
  };
}

function applicationAnswer({ id, user, queue, containers, asks }) {
  const used = containers * CONTAINER_MB;
  const request = {
    ...{ priority: containers > 0 ? 1 : 0, allocationRequestId: -1, resourceName: '*', numContainers: asks },
    ...{ capability: amounts(CONTAINER_MB), relaxLocality: true, nodeLabelExpression: '' },
    executionTypeRequest: { executionType: 'GUARANTEED', enforceExecutionType: false },
  };
  return {
    ...{
      id,
      user,
      name: `job of ${user}`,
      queue,
      state: containers > 0 ? 'RUNNING' : 'ACCEPTED',
      finalStatus: 'UNDEFINED',
    },
    diagnostics: containers > 0 ? '' : 'Application is added to the scheduler and is not yet activated.',
    ...{
      progress: 10,
      clusterId: 1.7e12,
      applicationType: 'SPARK',
      priority: 0,
      startedTime: 1.7e12,
      launchTime: 1.7e12,
    },
    ...{ finishedTime: 0, elapsedTime: 60_000, masterNodeId: '', allocatedMB: used, allocatedVCores: containers },
    ...{ reservedMB: 0, reservedVCores: 0, runningContainers: containers, memorySeconds: 60 * used, vcoreSeconds: 60 },
    ...{ queueUsagePercentage: 9.5, clusterUsagePercentage: 0.02, preemptedResourceMB: 0, preemptedResourceVCores: 0 },
    ...{
      numNonAMContainerPreempted: 0,
      numAMContainerPreempted: 0,
      preemptedMemorySeconds: 0,
      preemptedVcoreSeconds: 0,
    },
    ...{ resourceRequests: asks > 0 ? [request] : undefined, unmanagedApplication: false, amNodeLabelExpression: '' },
    resourceInfo: usage(used, asks * CONTAINER_MB, CONTAINER_MB),
  };
}

function queueAnswer(path, fraction, siblings, total, most, rest) {
  const [capacity, absoluteCapacity, guaranteed] = [100 / siblings, 100 * fraction, Math.floor(total * fraction)];
  const maximum = amounts(Math.floor((total * most) / 100));
  const terms = { capacity, maxCapacity: most, absoluteCapacity, absoluteMaxCapacity: most, weight: -1 };
  const partition = {
    ...{ partitionName: '', ...terms, maxAMLimitPercentage: rest.configuredMaxAMResourceLimit * 100 || 0 },
    ...{ configuredMinResource: amounts(0), configuredMaxResource: amounts(0) },
    ...{ effectiveMinResource: amounts(guaranteed), effectiveMaxResource: maximum },
  };
  return {
    ...{ queuePath: path, queueName: path.split('.').at(-1), state: 'RUNNING', ...terms, maxParallelApps: NO_LIMIT },
    ...{ nodeLabels: ['*'], capacities: { queueCapacitiesByPartition: [partition] }, resources: usage(0, 0, 0) },
    ...{
      minEffectiveCapacity: amounts(guaranteed),
      maxEffectiveCapacity: maximum,
      maximumAllocation: amounts(NODE_MB),
    },
    ...{ mode: 'percentage', creationMethod: 'static', queueType: rest.queues ? 'parent' : 'leaf', ...rest },
  };
}

/**
 * About three quarters of the cluster is in use. In each leaf one user is over the user limit, with five applications
 * that ask for more, a second has three that ask for nothing, and two more applications wait at the AM limit.
 */
export function largeSnapshot({ nodes, queues, applications }) {
  const parents = queues / (LEAVES_PER_PARENT + 1);
  const leaves = parents * LEAVES_PER_PARENT;
  const total = nodes * NODE_MB;
  const containers = Math.floor((0.09 * total) / leaves / CONTAINER_MB);
  const pathOf = (leaf) => `root.team${Math.floor(leaf / LEAVES_PER_PARENT)}.queue${leaf % LEAVES_PER_PARENT}`;
  const apps = times(applications, (index) => {
    const [leaf, place] = [index % leaves, Math.floor(index / leaves)];
    const id = applicationId(1.7e12, index + 1);
    const user = `user${2 * leaf + Number(place >= 5)}`;
    return {
      id,
      user,
      queue: pathOf(leaf),
      containers: place < 8 ? containers : 0,
      asks: place < 5 ? 20 : Number(place >= 8),
    };
  });
  const userAnswer = (username, running) => {
    const [used, byMasters] = [running * containers * CONTAINER_MB, running * CONTAINER_MB];
    const totals = { resourcesUsed: amounts(used), AMResourceUsed: amounts(byMasters), userResourceLimit: amounts(0) };
    return { username, numActiveApplications: running, userWeight: 1, ...totals, resources: usage(used, 0, byMasters) };
  };
  const leafAnswer = (leaf) =>
    queueAnswer(pathOf(leaf), 1 / leaves, LEAVES_PER_PARENT, total, 100, {
      ...{ userLimit: 100, userLimitFactor: 0.4, configuredMaxAMResourceLimit: 0.02, preemptionDisabled: true },
      users: { user: [userAnswer(`user${2 * leaf}`, 5), userAnswer(`user${2 * leaf + 1}`, 3)] },
    });
  const parentAnswer = (parent) =>
    queueAnswer(`root.team${parent}`, 1 / parents, parents, total, 100, {
      queues: { queue: times(LEAVES_PER_PARENT, (index) => leafAnswer(parent * LEAVES_PER_PARENT + index)) },
    });
  const inUse = apps.reduce((sum, app) => sum + app.containers, 0);
  const onNode = (index) => (Math.floor(inUse / nodes) + Number(index < inUse % nodes)) * CONTAINER_MB;
  const answers = {
    scheduler: {
      schedulerInfo: queueAnswer('root', 1, 1, total, 100, { queues: { queue: times(parents, parentAnswer) } }),
    },
    nodes: { node: times(nodes, (index) => nodeAnswer(index, onNode(index))) },
    apps: { app: apps.map(applicationAnswer) },
  };
  const attempts = Object.fromEntries(apps.slice(0, 200).map(({ id }) => [id, { id: 1, blacklistedNodes: '' }]));
  const origin = { takenAt: 1.7e12, source: 'http://rm.example.com:8088', user: 'ann', hadoopVersion: '3.4.2' };
  return { yarnletSnapshot: 1, ...origin, conf: {}, ...withoutSecrets(answers), attempts };
}
