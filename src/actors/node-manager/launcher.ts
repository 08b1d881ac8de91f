import { nm } from '../../records/addresses.ts';
import { ExitStatus } from '../../records/container.ts';
import { attemptOfContainer, type ContainerId, type NodeId } from '../../records/ids.ts';
import type { Launch, MasterPlace } from '../../records/launch.ts';
import type { ContainerEvent, LauncherMessage } from '../../records/node-manager-messages.ts';
import { type Calculator, fitsIn, minus, plus, type Resource } from '../../records/resource.ts';
import { OrderedMap } from '../../runtime/canonical.ts';
import { cancel, open, spawn, stop } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';

export interface LauncherInput {
  readonly nodeId: NodeId;
  readonly capacity: Resource;
  /** The scheduler's, so that what it placed side by side may run side by side. */
  readonly calculator: Calculator;
  /** What was running before the NodeManager restarted. */
  readonly recovered?: readonly Pick<Launch, 'container' | 'spec'>[];
}

interface Running {
  resource: Resource;
  readonly isActor: boolean;
  killed: boolean;
  /** Its container takes it for launched already. */
  readonly recovered?: true;
}

export interface LauncherState extends Omit<LauncherInput, 'recovered' | 'capacity'> {
  capacity: Resource;
  /** The sizes that running containers are to have, as soon as those fit. */
  resizing?: Map<ContainerId, Resource>;
  readonly queued: OrderedMap<ContainerId, Launch>;
  readonly running: Map<ContainerId, Running>;
  free: Resource;
}

const actorAddress = ({ nodeId }: LauncherState, id: ContainerId): string => `${nm.launcher(nodeId)}/${id}`;

function tellContainer({ nodeId }: LauncherState, id: ContainerId, event: ContainerEvent, out: Outbox): void {
  out.send(nm.container(nodeId, id), event);
}

/** Gives a running container its new size, unless the space that it needs is still in use. */
function resize(state: LauncherState, id: ContainerId, resource: Resource, out: Outbox): boolean {
  const running = state.running.get(id);
  if (!running) return true;
  const room = plus(state.free, running.resource);
  if (!fitsIn(resource, room, state.calculator)) return false;
  state.free = minus(room, resource);
  running.resource = resource;
  if (!running.isActor) out.emit(open(`${id} size`, { port: 'resize', containerId: id, resource }));
  return true;
}

function launchWhatFits(state: LauncherState, out: Outbox): void {
  const { resizing } = state;
  for (const [id, resource] of resizing ? [...resizing].sort() : [])
    if (resize(state, id, resource, out)) resizing?.delete(id);
  for (const [id, launch] of state.queued) {
    const { resource } = launch.container;
    // Nothing overtakes, or small containers could keep a large one waiting for ever.
    if (!fitsIn(resource, state.free, state.calculator)) return;
    const { command } = launch.spec;
    state.queued.delete(id);
    state.running.set(id, { resource, isActor: command.kind === 'actor', killed: false });
    state.free = minus(state.free, resource);
    if (command.kind === 'actor') {
      const address = actorAddress(state, id);
      const place: MasterPlace = { address, attemptId: attemptOfContainer(id), containerId: id };
      out.emit(spawn(address, command.actor, { ...command.input, ...place }));
      tellContainer(state, id, { type: 'CONTAINER_LAUNCHED' }, out);
    } else out.emit(open(id, { port: 'process', launch: { ...launch, spec: { ...launch.spec, command } } }));
  }
}

function end(state: LauncherState, id: ContainerId, running: Running, event: ContainerEvent, out: Outbox): void {
  if (running.isActor) out.emit(stop(actorAddress(state, id)));
  state.running.delete(id);
  state.free = plus(state.free, running.resource);
  tellContainer(state, id, event, out);
}

const KILLED: ContainerEvent = { type: 'CONTAINER_KILLED_ON_REQUEST' };

const summarize = ({ capacity, free, running, queued }: LauncherState) => ({
  capacity,
  free,
  running: [...running.keys()],
  queued: [...queued.keys()],
});

/** Starts and stops a node's processes. A launch waits until it fits, so the node never runs more than it has. */
export const launcher = service<LauncherInput, LauncherState, LauncherMessage, ReturnType<typeof summarize>>({
  create({ recovered = [], ...input }) {
    const state: LauncherState = { ...input, queued: new OrderedMap(), running: new Map(), free: input.capacity };
    for (const { container, spec } of recovered) {
      const { id, resource } = container;
      state.running.set(id, { resource, isActor: spec.command.kind === 'actor', killed: false, recovered: true });
      state.free = minus(state.free, resource);
    }
    return state;
  },
  on: {
    LAUNCH_CONTAINER({ queued }, { launch }) {
      queued.set(launch.container.id, launch);
    },
    UPDATE_CONTAINER(state, { update }, out) {
      const { id, resource } = update;
      const launch = state.queued.get(id);
      state.resizing?.delete(id);
      if (launch) return void state.queued.set(id, { ...launch, container: { ...launch.container, ...update } });
      if (resize(state, id, resource, out)) return;
      state.resizing ??= new Map();
      state.resizing.set(id, resource);
    },
    RESOURCE_UPDATE(state, { node: { capacity } }) {
      state.free = plus(state.free, minus(capacity, state.capacity));
      state.capacity = capacity;
    },
    CLEANUP_CONTAINER(state, { containerId: id }, out) {
      // A launch that never ran has no exit to report, so its end is reported here.
      if (state.queued.delete(id)) return tellContainer(state, id, KILLED, out);
      const running = state.running.get(id);
      if (!running) return;
      if (running.isActor) return end(state, id, running, KILLED, out);
      running.killed = true;
      out.emit(cancel(id));
    },
    PROCESS_STARTED(state, { containerId: id }, out) {
      if (!state.running.get(id)?.recovered) tellContainer(state, id, { type: 'CONTAINER_LAUNCHED' }, out);
    },
    PROCESS_EXITED(state, { containerId: id, exitStatus, diagnostics }, out) {
      const running = state.running.get(id);
      if (!running) return;
      const exit: ContainerEvent =
        exitStatus === ExitStatus.SUCCESS
          ? { type: 'CONTAINER_EXITED_WITH_SUCCESS' }
          : { type: 'CONTAINER_EXITED_WITH_FAILURE', exitStatus, diagnostics };
      end(state, id, running, running.killed ? KILLED : exit, out);
    },
    // Replies to an ApplicationMaster that has died.
    UNDELIVERED() {},
  },
  afterEach: launchWhatFits,
  summarize,
});
