import type { ApplicationInput } from '../../machines/application.ts';
import type { ContainerInput } from '../../machines/container.ts';
import type { StatusUpdaterInput } from '../../machines/status-updater.ts';
import { nm } from '../../records/addresses.ts';
import { asRunning, type Container, ExitStatus } from '../../records/container.ts';
import type { ContainerUpdate } from '../../records/container-update.ts';
import { type ApplicationId, applicationOfContainer, type ContainerId } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import type { ContainerManagerMessage, KillOrder } from '../../records/node-manager-messages.ts';
import type { NodeRecovery } from '../../records/node-recovery.ts';
import { type Calculator, describeResource, fitsIn } from '../../records/resource.ts';
import { publish } from '../../records/timeline.ts';
import { spawn } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';
import type { LauncherInput } from './launcher.ts';
import type { LocalizerInput } from './localizer.ts';
import type { TrackerInput } from './tracker.ts';

/** An id forgotten past these limits can start again, but the ResourceManager then has it killed as a stray. */
const ENDED_CONTAINERS_REMEMBERED = 1024;
const ENDED_APPLICATIONS_REMEMBERED = 256;

export interface NodeManagerInput extends Omit<StatusUpdaterInput, 'recovered' | 'recoveredFrom'> {
  readonly calculator: Calculator;
  readonly cacheTargetBytes: number;
  readonly maxDownloads: number;
  /** Whether to publish each container's start and end to the timeline port. */
  readonly timeline?: boolean;
  readonly recovery?: NodeRecovery;
}

export interface ContainerManagerState {
  node: NodeInfo;
  readonly calculator: Calculator;
  readonly timeline?: boolean;
  open: boolean;
  readonly containers: Set<ContainerId>;
  /** Of the containers that have been resized. */
  versions?: Map<ContainerId, number>;
  /** Those with an actor on the node, finishing ones included. */
  readonly applications: Set<ApplicationId>;
  readonly endedContainers: Set<ContainerId>;
  /** Cleaned up before they came, and so never to start. */
  barredContainers?: Set<ContainerId>;
  readonly endedApplications: Set<ApplicationId>;
}

/** Ids grow with time, so the lowest half are the oldest. */
function noteEnded(ended: Set<string>, id: string, limit: number): void {
  if (ended.add(id).size <= 2 * limit) return;
  for (const old of [...ended].sort().slice(0, -limit)) ended.delete(old);
}

function whyRefused(state: ContainerManagerState, { id, resource }: Container): string | undefined {
  const { node } = state;
  if (!state.open) return `${node.id} has shut down.`;
  if (state.barredContainers?.has(id)) return `${id} has ended, and cannot start again.`;
  if (state.endedApplications.has(applicationOfContainer(id))) return `The application of ${id} has ended.`;
  if (fitsIn(resource, node.capacity, state.calculator)) return undefined;
  return `${id} needs ${describeResource(resource)}, and ${node.id} has ${describeResource(node.capacity)} in all.`;
}

function kill(state: ContainerManagerState, id: ContainerId, order: KillOrder, out: Outbox): void {
  if (state.containers.has(id)) out.send(nm.container(state.node.id, id), { type: 'KILL_CONTAINER', ...order });
}

function finishApplication(state: ContainerManagerState, id: ApplicationId, out: Outbox): void {
  if (state.endedApplications.has(id)) return;
  noteEnded(state.endedApplications, id, ENDED_APPLICATIONS_REMEMBERED);
  if (state.applications.has(id)) out.send(nm.application(state.node.id, id), { type: 'FINISH_APPLICATION' });
  // The application's own mark now stands for all its containers.
  for (const ids of [state.endedContainers, state.barredContainers])
    for (const ended of ids ?? []) if (applicationOfContainer(ended) === id) ids?.delete(ended);
}

function noteEndedContainer(state: ContainerManagerState, ids: Set<ContainerId>, id: ContainerId): void {
  if (!state.endedApplications.has(applicationOfContainer(id))) noteEnded(ids, id, ENDED_CONTAINERS_REMEMBERED);
}

const hasTaken = (state: ContainerManagerState, id: ContainerId): boolean =>
  state.containers.has(id) || state.endedContainers.has(id);

function addApplication(
  state: ContainerManagerState,
  applicationId: ApplicationId,
  out: Outbox,
  recovered?: readonly ContainerId[],
): void {
  const nodeId = state.node.id;
  const address = nm.application(nodeId, applicationId);
  state.applications.add(applicationId);
  out.emit(spawn<ApplicationInput>(address, 'application', { nodeId, applicationId, ...(recovered && { recovered }) }));
  if (!recovered?.length) out.send(address, { type: 'INIT_APPLICATION' });
}

function noteVersion(state: ContainerManagerState, id: ContainerId, version: number): void {
  state.versions ??= new Map();
  state.versions.set(id, version);
}

/** In Hadoop's words, which its clients' tests look for. */
function whyNotUpdated(state: ContainerManagerState, { id, version }: ContainerUpdate): string | undefined {
  if (state.endedContainers.has(id)) return `Container ${id} was recently stopped on node manager.`;
  if (!state.containers.has(id)) return `Container ${id} is not handled by this NodeManager`;
  const own = state.versions?.get(id) ?? 0;
  return version > own ? undefined : `Container ${id} has update version [${own}] >= requested version [${version}]`;
}

function addContainer(state: ContainerManagerState, input: ContainerInput, out: Outbox): void {
  const { id: containerId } = input.container;
  const application = nm.application(state.node.id, applicationOfContainer(containerId));
  state.containers.add(containerId);
  if (input.container.version) noteVersion(state, containerId, input.container.version);
  out.emit(spawn(nm.container(state.node.id, containerId), 'container', input));
  if (!input.recovered) out.send(application, { type: 'INIT_CONTAINER', containerId });
}

function recover(state: ContainerManagerState, recovery: NodeRecovery, out: Outbox): void {
  const launched = recovery.containers.flatMap(({ container, recovered }) => (recovered ? container.id : []));
  for (const id of recovery.applications)
    addApplication(
      state,
      id,
      out,
      launched.filter((each) => applicationOfContainer(each) === id),
    );
  for (const input of recovery.containers) addContainer(state, input, out);
  for (const id of recovery.endedApplications) finishApplication(state, id, out);
  for (const id of recovery.endedContainers) noteEndedContainer(state, state.endedContainers, id);
  state.barredContainers = new Set(recovery.barredContainers);
  for (const completion of state.timeline ? recovery.completed : [])
    out.emit(publish({ type: 'CONTAINER_DONE', completion }));
}

/** Each service's share of what the node has found again. */
function sharesOf({ containers, completed, applications, endedApplications, cache, recoveredFrom }: NodeRecovery) {
  const running = containers.map(({ container }) => asRunning(container));
  const staying = applications.filter((id) => !endedApplications.includes(id));
  return {
    tracker: { recovered: cache },
    launcher: { recovered: containers.filter(({ recovered }) => recovered) },
    updater: { recovered: { running, completed, applications: staying }, recoveredFrom },
  };
}

const summarize = ({ node, open, containers, applications }: ContainerManagerState) => ({
  node,
  open,
  containers: [...containers],
  applications: [...applications],
});

/** A NodeManager: the owner of its applications, its containers and its four services. */
export const containerManager = service<
  NodeManagerInput,
  ContainerManagerState,
  ContainerManagerMessage,
  ReturnType<typeof summarize>
>({
  create({ node, calculator, timeline, cacheTargetBytes, maxDownloads, recovery, ...heartbeats }, out) {
    const { id: nodeId, capacity } = node;
    const { tracker, launcher, updater } = recovery ? sharesOf(recovery) : {};
    out.emit(spawn<TrackerInput>(nm.tracker(nodeId), 'tracker', { nodeId, targetBytes: cacheTargetBytes, ...tracker }));
    out.emit(spawn<LocalizerInput>(nm.localizer(nodeId), 'localizer', { nodeId, maxDownloads }));
    out.emit(spawn<LauncherInput>(nm.launcher(nodeId), 'launcher', { nodeId, capacity, calculator, ...launcher }));
    out.emit(
      spawn<StatusUpdaterInput>(nm.statusUpdater(nodeId), 'status-updater', { node, ...heartbeats, ...updater }),
    );
    const state: ContainerManagerState = {
      node,
      calculator,
      timeline,
      open: true,
      containers: new Set(),
      applications: new Set(),
      endedContainers: new Set(),
      barredContainers: new Set(),
      endedApplications: new Set(),
    };
    if (recovery) recover(state, recovery, out);
    return state;
  },
  on: {
    START_CONTAINER(state, { container, user, spec, replyTo }, out) {
      const { id: containerId } = container;
      if (hasTaken(state, containerId)) {
        const ended = state.containers.has(containerId) ? undefined : true;
        return out.send(replyTo, { type: 'LAUNCHED', containerId, repeated: true, ended });
      }
      const diagnostics = whyRefused(state, container);
      if (diagnostics) return out.send(replyTo, { type: 'LAUNCH_FAILED', containerId, diagnostics });
      const nodeId = state.node.id;
      const applicationId = applicationOfContainer(containerId);
      if (!state.applications.has(applicationId)) addApplication(state, applicationId, out);
      addContainer(state, { container, user, spec }, out);
      if (state.timeline) out.emit(publish({ type: 'CONTAINER_STARTED', container, user }));
      out.send(nm.statusUpdater(nodeId), { type: 'CONTAINER_STARTED', container: asRunning(container) });
      out.send(replyTo, { type: 'LAUNCHED', containerId });
    },
    STOP_CONTAINER(state, { containerId, replyTo }, out) {
      if (replyTo) out.send(replyTo, { type: 'STOP_NOTED', containerId });
      const diagnostics = 'Container killed by the ApplicationMaster.';
      kill(state, containerId, { exitStatus: ExitStatus.KILLED_BY_APPMASTER, diagnostics }, out);
    },
    UPDATE_CONTAINER(state, { update, replyTo }, out) {
      const diagnostics = whyNotUpdated(state, update);
      if (replyTo) out.send(replyTo, diagnostics ? { type: 'UPDATE_REFUSED', diagnostics } : { type: 'UPDATE_NOTED' });
      if (diagnostics) return;
      noteVersion(state, update.id, update.version);
      out.send(nm.container(state.node.id, update.id), { type: 'UPDATE_CONTAINER_TOKEN', update });
      out.send(nm.statusUpdater(state.node.id), { type: 'CONTAINER_UPDATED', update });
      if (state.timeline) out.emit(publish({ type: 'CONTAINER_UPDATED', update }));
    },
    RESOURCE_UPDATE(state, { node }, out) {
      state.node = node;
      out.send(nm.launcher(node.id), { type: 'RESOURCE_UPDATE', node });
      out.send(nm.statusUpdater(node.id), { type: 'RESOURCE_UPDATE', node });
    },
    CLEAN_UP(state, { containers, applications }, out) {
      const diagnostics = 'Killed by the ResourceManager.';
      for (const id of containers) {
        kill(state, id, { exitStatus: ExitStatus.KILLED_BY_RESOURCEMANAGER, diagnostics }, out);
        state.barredContainers ??= new Set();
        if (!hasTaken(state, id)) noteEndedContainer(state, state.barredContainers, id);
      }
      for (const id of applications) finishApplication(state, id, out);
    },
    KILL_ALL(state, { diagnostics, shutdown, among }, out) {
      for (const id of among?.filter((each) => state.containers.has(each)) ?? [...state.containers].sort())
        kill(state, id, { exitStatus: ExitStatus.ABORTED, diagnostics }, out);
      if (!shutdown) return;
      state.open = false;
      for (const id of [...state.applications].sort()) finishApplication(state, id, out);
    },
    CONTAINER_DONE(state, { completion }, out) {
      const { id: containerId } = completion;
      state.containers.delete(containerId);
      state.versions?.delete(containerId);
      if (state.timeline) out.emit(publish({ type: 'CONTAINER_DONE', completion }));
      noteEndedContainer(state, state.endedContainers, containerId);
      const application = nm.application(state.node.id, applicationOfContainer(containerId));
      out.send(application, { type: 'APPLICATION_CONTAINER_FINISHED', containerId });
      out.send(nm.statusUpdater(state.node.id), { type: 'CONTAINER_COMPLETED', completion });
    },
    APPLICATION_FINISHED({ applications }, { applicationId }) {
      applications.delete(applicationId);
    },
    UNDELIVERED(_, { message }, out) {
      // These may cross with their receiver's end. Anything else that comes late is a fault.
      if (!['KILL_CONTAINER', 'UPDATE_CONTAINER_TOKEN', 'INIT_CONTAINER', 'APPLICATION_INITED'].includes(message.type))
        out.invalid();
    },
  },
  summarize,
});
