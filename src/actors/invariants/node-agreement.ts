// The actors that keep track of one node, or of what is on it, agree at rest.

import type { ApplicationContext } from '../../machines/application.ts';
import type { ContainerContext } from '../../machines/container.ts';
import type { RMNodeContext } from '../../machines/rm-node.ts';
import type { StatusUpdaterContext } from '../../machines/status-updater.ts';
import { nm, rm } from '../../records/addresses.ts';
import { members } from '../../records/bag.ts';
import { applicationOfContainer } from '../../records/ids.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { MONITOR } from '../../runtime/monitor.ts';
import { lifecycleAt, lifecycles, type SystemView, serviceAt, services } from '../../runtime/view.ts';
import { schedulerIn } from '../../scheduler/reader.ts';
import { contextOf } from '../node-manager/cache-index.ts';
import type { ContainerManagerState } from '../node-manager/container-manager.ts';
import type { LauncherState } from '../node-manager/launcher.ts';
import type { TrackerState } from '../node-manager/tracker.ts';
import type { NodeRegistryState } from '../resource-manager/node-registry.ts';
import { historyIn } from '../specification/clause.ts';
import { atRest, disagreement, listed } from './at-rest.ts';

function* nodeDisagreements(view: SystemView): Iterable<string> {
  const scheduler = schedulerIn(view);
  for (const [id, known] of serviceAt<NodeRegistryState>(view, rm.nodes)?.nodes ?? []) {
    const rmNode = lifecycleAt<RMNodeContext>(view, rm.node(id));
    const isLive = ['NEW', 'RUNNING', 'UNHEALTHY', 'DECOMMISSIONING'].includes(known.state);
    if (rmNode || isLive)
      yield* disagreement(`The state of ${id}`, ['the registry', known.state], ['its RMNode', rmNode?.value]);
    const scheduled = scheduler?.node(id);
    const use = scheduled ? (scheduled.draining ? 'DECOMMISSIONING' : 'RUNNING') : undefined;
    if (scheduler && (use || (rmNode && rmNode.value !== 'UNHEALTHY')))
      yield* disagreement(`The state of ${id}`, ['the scheduler', use], ['its RMNode', rmNode?.value]);
    const updater = lifecycleAt<StatusUpdaterContext>(view, nm.statusUpdater(id));
    const manager = serviceAt<ContainerManagerState>(view, nm.manager(id));
    if (!updater || !manager || updater.value === 'STOPPED') continue;
    if (!rmNode) yield `${id} goes on heartbeating, though it is ${known.state}.`;
    else if (rmNode.value !== 'DECOMMISSIONING')
      yield* disagreement(
        `Whether ${id} is healthy`,
        ['itself', updater.context.health.healthy],
        ['its RMNode', rmNode.value === 'RUNNING'],
      );
    else if (manager.applications.size === 0) yield `${id} has drained, and is never decommissioned.`;
    // A NodeManager that restarts kills its containers unreported.
    const isReported = (each: string) => view.snapshot(nm.container(id, each))?.value !== 'KILLING';
    const reported = rmNode?.context.running.map((each) => each.id) ?? [];
    yield* disagreement(
      `What ${id} runs`,
      ['itself', listed([...manager.containers].filter(isReported))],
      ['its RMNode', listed(reported.filter(isReported))],
    );
  }
}

function* disagreementsOnNodes(view: SystemView): Iterable<string> {
  for (const { node, open, containers, applications } of services<ContainerManagerState>(view, 'node-manager')) {
    const here = <Context>(kind: string) =>
      lifecycles<Context>(view, kind).filter(({ address }) => address.startsWith(`${nm.manager(node.id)}/`));
    const [running, present] = [here<ContainerContext>('container'), here<ApplicationContext>('application')];
    yield* disagreement(
      `Whether ${node.id} has shut down`,
      ['itself', !open],
      ['its status updater', view.snapshot(nm.statusUpdater(node.id))?.value === 'STOPPED'],
    );
    yield* disagreement(
      `The containers on ${node.id}`,
      ['its manager', listed(containers)],
      ['themselves', listed(running.map(({ context }) => context.container.id))],
      ['their applications', listed(present.flatMap(({ context }) => members(context.containers)))],
    );
    yield* disagreement(
      `The applications on ${node.id}`,
      ['its manager', listed(applications)],
      ['themselves', listed(present.map(({ context }) => context.applicationId))],
    );
    const launcher = serviceAt<LauncherState>(view, nm.launcher(node.id));
    yield* disagreement(
      `What is launched or waits for room on ${node.id}`,
      ['its launcher', listed([...(launcher?.queued.keys() ?? []), ...(launcher?.running.keys() ?? [])])],
      [
        'its containers',
        listed(running.flatMap(({ value, context }) => (value === 'LOCALIZING' ? [] : context.container.id))),
      ],
    );
    for (const { value, context } of present) {
      const ofIt = running.filter(
        (each) => applicationOfContainer(each.context.container.id) === context.applicationId,
      );
      const isWaiting =
        value === 'FINISHING_CONTAINERS_WAIT' && ofIt.length > 0 && ofIt.every((each) => each.value === 'KILLING');
      if (!isWaiting && (value !== 'RUNNING' || !open)) yield `${context.applicationId} never leaves ${node.id}.`;
    }
  }
}

/** An increase that its master has yet to bring to the node is known only to the scheduler. */
function* sizeDisagreements(view: SystemView): Iterable<string> {
  for (const { value, context } of lifecycles<ContainerContext>(view, 'container')) {
    const { id, nodeId, resource } = context.container;
    const reported = lifecycleAt<RMNodeContext>(view, rm.node(nodeId))?.context.running.find((each) => each.id === id);
    const scheduled = schedulerIn(view)?.container(id)?.resource.memory;
    if (value !== 'RUNNING' || !reported || scheduled === undefined) continue;
    yield* disagreement(
      `The memory of ${id}`,
      ['itself', resource.memory],
      ['its launcher', serviceAt<LauncherState>(view, nm.launcher(nodeId))?.running.get(id)?.resource.memory],
      ['its RMNode', reported.resource.memory],
      [
        'the scheduler',
        view.requests().some(({ owner }) => owner === rm.scheduler) ? Math.min(scheduled, resource.memory) : scheduled,
      ],
    );
  }
}

/** A node and the ResourceManager are each told of a new size by the operator, so only each one's own actors agree. */
function* capacityDisagreements(view: SystemView): Iterable<string> {
  for (const { node, open } of services<ContainerManagerState>(view, 'node-manager')) {
    const updater = lifecycleAt<StatusUpdaterContext>(view, nm.statusUpdater(node.id));
    if (!open || !updater) continue;
    yield* disagreement(
      `The memory of ${node.id}`,
      ['itself', node.capacity.memory],
      ['its launcher', serviceAt<LauncherState>(view, nm.launcher(node.id))?.capacity.memory],
      ['its status updater', updater.context.node.capacity.memory],
    );
    if (historyIn(view)?.nodes.get(node.id)?.unhealthy && updater.context.health.healthy)
      yield `${node.id} has failed its health check, and takes itself for healthy.`;
  }
  for (const { context } of lifecycles<RMNodeContext>(view, 'rm-node')) {
    const { id, capacity } = context.node;
    yield* disagreement(
      `The memory of ${id}`,
      ['its RMNode', capacity.memory],
      ['the registry', (serviceAt<NodeRegistryState>(view, rm.nodes)?.nodes.get(id) ?? context).node.capacity.memory],
      ['the scheduler', (schedulerIn(view)?.node(id) ?? context.node).capacity.memory],
    );
  }
}

function* strayCopies(view: SystemView): Iterable<string> {
  for (const { nodeId, cache } of services<TrackerState>(view, 'tracker')) {
    const onDisk = historyIn(view)?.nodes.get(nodeId);
    const entries = [...cache.entries.values()].map(contextOf);
    if (!onDisk || onDisk.restarted) continue;
    yield* disagreement(
      `The files on ${nodeId}`,
      ['its disk', listed(onDisk.copies.keys())],
      ['its cache', listed(entries.flatMap(({ copy }) => copy?.path ?? []))],
    );
  }
}

export const nodeAgreement: readonly Invariant[] = [
  atRest(
    'sizes-are-known-as-they-are',
    'A node and the ResourceManager agree on the size of each container that runs.',
    ['container', 'launcher', 'rm-node', 'scheduler'],
    sizeDisagreements,
  ),
  atRest(
    'nodes-are-known-as-they-are',
    "A node, its RMNode, the registry and the scheduler agree on the node's state and containers.",
    ['node-registry', 'rm-node', 'scheduler', 'status-updater', 'node-manager', 'container'],
    nodeDisagreements,
  ),
  atRest(
    'nodes-know-what-they-run',
    "A NodeManager's actors agree on its applications and containers.",
    ['node-manager', 'status-updater', 'launcher', 'application', 'container'],
    disagreementsOnNodes,
  ),
  atRest(
    'capacities-are-known-as-they-are',
    "The actors of each daemon agree on a node's size, and the node knows whether it is healthy.",
    ['node-manager', 'status-updater', 'launcher', 'rm-node', 'node-registry', 'scheduler', MONITOR],
    capacityDisagreements,
  ),
  atRest(
    'disks-hold-what-is-cached',
    "A node's disk has the copies that its cache knows of, and no others.",
    ['tracker', MONITOR],
    strayCopies,
  ),
];
