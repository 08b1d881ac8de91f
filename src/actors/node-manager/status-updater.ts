import { type StatusUpdaterContext, statusUpdaterChart } from '../../machines/status-updater.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { Completion, RunningContainer } from '../../records/container.ts';
import { type ApplicationId, applicationOfContainer, type ContainerId } from '../../records/ids.ts';
import type { Heartbeat } from '../../records/resource-manager-messages.ts';
import { chartService } from '../../runtime/chart-service.ts';
import { eventOf } from '../../runtime/tell.ts';

export interface StatusUpdaterState {
  /** The heartbeat that awaits its response. */
  unanswered: Heartbeat | null;
  readonly running: Map<ContainerId, RunningContainer>;
  /** Repeated in every heartbeat until the ResourceManager says to forget them. */
  readonly completed: Map<ContainerId, Completion>;
  readonly applications: Set<ApplicationId>;
}

type Format1 = StatusUpdaterState & StatusUpdaterContext & { phase: string };

const sortedById = <Item extends { id: string }>(items: Map<string, Item>): Item[] =>
  [...items.values()].sort((a, b) => (a.id < b.id ? -1 : 1));

/** The status updater's chart, with the containers and applications that it reports on. */
export const statusUpdater = chartService<typeof statusUpdaterChart, StatusUpdaterState>({
  chart: statusUpdaterChart,
  create: ({ recovered }) => ({
    unanswered: null,
    running: new Map(recovered?.running.map((each) => [each.id, each])),
    completed: new Map(recovered?.completed.map((each) => [each.id, each])),
    applications: new Set(recovered?.applications),
  }),
  actions: {
    addContainer({ running, applications }, { event }) {
      const { container } = eventOf(event, 'CONTAINER_STARTED');
      running.set(container.id, container);
      applications.add(applicationOfContainer(container.id));
    },
    updateContainer({ running }, { event }) {
      const { update } = eventOf(event, 'CONTAINER_UPDATED');
      const container = running.get(update.id);
      if (container) running.set(update.id, { ...container, ...update });
    },
    completeContainer({ running, completed }, { event }) {
      const { completion } = eventOf(event, 'CONTAINER_COMPLETED');
      if (!running.delete(completion.id)) return;
      completed.set(completion.id, completion);
      return { hasNews: true };
    },
    forgetContainers({ running, completed }) {
      running.clear();
      completed.clear();
      return { recoveredFrom: undefined };
    },
    forgetApplications: ({ applications }) => applications.clear(),
    // It names them, because its registration may bring the node a new container before this order has arrived.
    killForResync: ({ running }, { context: { node } }, out) =>
      out.send(nm.manager(node.id), {
        type: 'KILL_ALL',
        diagnostics: `The ResourceManager had given up on ${node.id}.`,
        shutdown: false,
        among: [...running.keys()].sort(),
      }),
    register: ({ running, completed }, { context: { node, generation, recoveredFrom, resynced } }, out) =>
      out.send(rm.nodes, {
        type: 'REGISTER_NODE',
        node,
        occupied: sortedById(running),
        generation: generation + 1,
        recoveredFrom,
        resynced,
        completed: completed.size > 0 ? sortedById(completed) : undefined,
      }),
    sendHeartbeat(state, { context: { node, generation, responseId, health }, event }, out) {
      state.unanswered = {
        type: 'STATUS_UPDATE',
        nodeId: node.id,
        generation,
        responseId,
        periodic: event.type === 'HEARTBEAT_DUE',
        health,
        running: sortedById(state.running),
        completed: sortedById(state.completed),
        applications: [...state.applications].sort(),
      };
      out.send(rm.node(node.id), state.unanswered);
    },
    repeatHeartbeat: ({ unanswered }, { context }, out) => out.send(rm.node(context.node.id), unanswered as Heartbeat),
    dropHeartbeat(state) {
      state.unanswered = null;
    },
    followOrders(state, { context, event }, out) {
      const response = eventOf(event, 'HEARTBEAT_RESPONSE');
      const { containersToForget, containersToCleanUp: containers, applicationsToCleanUp: applications } = response;
      for (const id of containersToForget) state.completed.delete(id);
      for (const id of applications) state.applications.delete(id);
      for (const update of response.containersToUpdate ?? [])
        out.send(nm.manager(context.node.id), { type: 'UPDATE_CONTAINER', update });
      if (containers.length + applications.length === 0) return;
      out.send(nm.manager(context.node.id), { type: 'CLEAN_UP', containers, applications });
    },
  },
  details: ({ running, completed }) => ({ running: [...running.keys()], unacknowledged: [...completed.keys()] }),
  migrate: ({ phase, unanswered, running, completed, applications, ...context }: Format1) => ({
    value: phase !== 'registered' ? phase.toUpperCase() : unanswered ? 'HEARTBEATING' : 'IDLE',
    context,
    state: { unanswered, running, completed, applications },
  }),
});
