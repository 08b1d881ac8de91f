// What a NodeManager that restarts finds again. Hadoop's writes each fact to its store in the step that learns it, so
// the store always holds what the node's actors know or are telling each other. It is read from them, and costs
// nothing until then.

import { type ContainerContext, type ContainerInput, linksOf } from '../../machines/container.ts';
import { firstGenerationOf, type StatusUpdaterContext } from '../../machines/status-updater.ts';
import { nm } from '../../records/addresses.ts';
import { members } from '../../records/bag.ts';
import { type Completion, ExitStatus } from '../../records/container.ts';
import type { NodeId } from '../../records/ids.ts';
import type { ContainerEvent, KillOrder } from '../../records/node-manager-messages.ts';
import type { NodeRecovery, RecoveredCache } from '../../records/node-recovery.ts';
import { nextRetry } from '../../records/retry.ts';
import type { KnownMessage } from '../../runtime/effects.ts';
import { type Lifecycle, lifecycleAt, type SystemView, serviceAt } from '../../runtime/view.ts';
import { contextOf } from './cache-index.ts';
import type { ContainerManagerState } from './container-manager.ts';
import type { LauncherState } from './launcher.ts';
import type { StatusUpdaterState } from './status-updater.ts';
import type { TrackerState } from './tracker.ts';

/** A container's process is not part of its NodeManager. Nor is an ApplicationMaster that is an actor. */
export const outlivesNodeManager = (nodeId: NodeId, address: string): boolean =>
  address.startsWith('host/process/') || address.startsWith(`${nm.launcher(nodeId)}/`);

/** The container as it starts again, or how it ended. `unread` was on its way to it. */
function recoverContainer(
  { context }: Lifecycle<ContainerContext>,
  unread: readonly ContainerEvent[],
  hasProcess: boolean,
): ContainerInput | Completion {
  const { user, spec, exitStatus, diagnostics } = context;
  let { container, retries } = context;
  let ending: KillOrder | undefined = exitStatus === null ? undefined : { exitStatus, diagnostics };
  for (const event of unread) {
    if (event.type === 'KILL_CONTAINER') ending ??= { exitStatus: event.exitStatus, diagnostics: event.diagnostics };
    // A process that ended by itself keeps its own exit status.
    if (event.type === 'CONTAINER_EXITED_WITH_SUCCESS') ending = { exitStatus: ExitStatus.SUCCESS, diagnostics: '' };
    if (event.type === 'UPDATE_CONTAINER_TOKEN') container = { ...container, ...event.update };
    if (event.type !== 'CONTAINER_EXITED_WITH_FAILURE') continue;
    const retry = ending ? undefined : nextRetry(spec.retry, retries, event);
    if (retry) retries = retry;
    else ending = { exitStatus: event.exitStatus, diagnostics: event.diagnostics };
  }
  const input = { container, user, spec, ...(retries && { retries }) };
  if (hasProcess) return { ...input, recovered: { links: linksOf(context), ...(ending && { ending }) } };
  return ending ? { id: container.id, ...ending } : input;
}

function recoverCache({ cache, generations }: TrackerState, holders: ReadonlySet<string>): RecoveredCache {
  const copies = cache.inOrder().flatMap((entry) => {
    const { resource, copy, holders: before } = contextOf(entry);
    return copy ? { resource, copy, holders: members(before).filter((holder) => holders.has(holder)) } : [];
  });
  return { generations, copies };
}

/** Undefined if the NodeManager is not running. */
export function recoveryOf(view: SystemView, nodeId: NodeId): NodeRecovery | undefined {
  const manager = serviceAt<ContainerManagerState>(view, nm.manager(nodeId));
  const launcher = serviceAt<LauncherState>(view, nm.launcher(nodeId));
  const tracker = serviceAt<TrackerState>(view, nm.tracker(nodeId));
  const updater = serviceAt<StatusUpdaterState>(view, nm.statusUpdater(nodeId));
  const registration = lifecycleAt<StatusUpdaterContext>(view, nm.statusUpdater(nodeId))?.context;
  if (!manager || !launcher || !tracker || !updater || !registration) return undefined;

  const unread = new Map<string, KnownMessage[]>();
  for (const { to, message } of view.messages()) unread.set(to, [...(unread.get(to) ?? []), message as KnownMessage]);
  const reported = [nm.manager(nodeId), nm.statusUpdater(nodeId)]
    .flatMap((address) => unread.get(address) ?? [])
    .flatMap((message) => (message.type === 'CONTAINER_DONE' || message.type === 'CONTAINER_COMPLETED' ? message : []));
  const found = [...manager.containers].sort().flatMap((id) => {
    const container = lifecycleAt<ContainerContext>(view, nm.container(nodeId, id));
    const events = (unread.get(nm.container(nodeId, id)) ?? []) as ContainerEvent[];
    return container ? recoverContainer(container, events, launcher.running.has(id)) : [];
  });
  const containers = found.filter((each) => 'container' in each);
  const ended = [...reported.map(({ completion }) => completion), ...found.filter((each) => 'id' in each)];
  const holders = containers.flatMap(({ container, recovered }) =>
    recovered ? nm.container(nodeId, container.id) : [],
  );
  return {
    containers,
    completed: [...updater.completed.values(), ...ended],
    applications: [...manager.applications].sort(),
    endedContainers: [...manager.endedContainers, ...ended.map(({ id }) => id)],
    barredContainers: [...(manager.barredContainers ?? [])],
    endedApplications: [...manager.endedApplications],
    cache: recoverCache(tracker, new Set(holders)),
    recoveredFrom: registration.recoveredFrom ?? firstGenerationOf(registration.generation),
  };
}
