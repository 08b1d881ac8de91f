import { setup } from 'xstate';
import { nm, rm } from '../records/addresses.ts';
import type { Completion, RunningContainer } from '../records/container.ts';
import type { NodeInfo, NodeState } from '../records/node.ts';
import type { HeartbeatResponse, NodeOrder } from '../records/node-manager-messages.ts';
import type { Heartbeat, RMNodeEvent } from '../records/resource-manager-messages.ts';
import { nextResponseId } from '../records/response-id.ts';
import { type Effect, send, timer } from '../runtime/effects.ts';
import { tabulate } from '../runtime/tabulate.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, tell } from '../runtime/tell.ts';
import {
  difference,
  idsOf,
  NO_ORDERS,
  type NodeStatus,
  newlyCompleted,
  newlyLaunched,
  type Orders,
  statusAfter,
  union,
  vanished,
  withUpdates,
} from './rm-node-status.ts';

export interface RMNodeInput {
  readonly node: NodeInfo;
  readonly generation: number;
  readonly occupied?: readonly RunningContainer[];
  readonly expiryMs: number;
  readonly responseIdModulus?: number;
}

export interface RMNodeContext extends Omit<RMNodeInput, 'occupied'>, NodeStatus {
  readonly healthReport: string;
  /** Sent again if the node repeats a heartbeat. */
  readonly lastResponse: HeartbeatResponse;
}

const heartbeatOf = (event: RMNodeEvent): Heartbeat => eventOf(event, 'STATUS_UPDATE');

const response = (generation: number, responseId: number, orders: Orders): HeartbeatResponse => ({
  type: 'HEARTBEAT_RESPONSE',
  generation,
  responseId,
  containersToCleanUp: orders.containersToCleanUp,
  containersToForget: orders.containersToForget,
  applicationsToCleanUp: orders.applicationsToCleanUp,
  containersToUpdate: orders.containersToUpdate,
});

const firstResponse = (generation: number): HeartbeatResponse => response(generation, 0, NO_ORDERS);

const order = ({ node }: RMNodeContext, message: NodeOrder): Effect => send(nm.statusUpdater(node.id), message);

const withOrder = (
  { orders }: RMNodeContext,
  list: Exclude<keyof Orders, 'containersToUpdate'>,
  ids: readonly string[],
) => ({
  orders: { ...orders, [list]: union(orders[list], ids) },
});

const announce = (state: NodeState) =>
  tell<RMNodeContext, RMNodeEvent>(({ context: { node, healthReport } }) =>
    send(rm.nodes, { type: 'NODE_STATE_CHANGED', node, state, healthReport }),
  );

const drain = (draining: boolean) =>
  tell<RMNodeContext, RMNodeEvent>(({ context }) =>
    send(rm.scheduler, { type: 'NODE_DRAINING', nodeId: context.node.id, draining }),
  );

type Completions = (last: NodeStatus, heartbeat: Heartbeat) => readonly Completion[];

/** Tells the scheduler what a heartbeat shows to have started, and what it shows to have `ended` or been `lost`. */
export const reportContainers = (ended: Completions, lost: Completions) =>
  tell<RMNodeContext, RMNodeEvent>(({ context, event }) => {
    const heartbeat = heartbeatOf(event);
    const launched = newlyLaunched(context, heartbeat);
    const completed = [...ended(context, heartbeat), ...lost(context, heartbeat)];
    const { nodeId, periodic } = heartbeat;
    return send(rm.scheduler, { type: 'NODE_UPDATE', nodeId, launched, completed, periodic });
  });

const WHY_REMOVED: Partial<Record<RMNodeEvent['type'], string>> = {
  EXPIRE: 'was lost',
  SHUTDOWN: 'shut down',
  DECOMMISSION: 'was decommissioned',
};

const answer = ['reportApplications', 'recordHeartbeat', 'respond', 'armExpiry'] as const;
const reportAndAnswer = ['reportContainers', ...answer] as const;
const reconnect = ['restartResponseIds', 'confirmRegistration', 'armExpiry'] as const;

const oldHeartbeats = [
  // A node that has registered since takes no notice. One that has not would otherwise go unanswered for ever.
  { guard: 'isFromEarlierRegistration', actions: 'orderResync' },
  { guard: 'isRepeat', actions: ['respond', 'armExpiry'] },
] as const;

/** What a node that the scheduler knows does in every state. */
const scheduled = {
  RECONNECTED: { actions: ['reportRestart', ...reconnect] },
  DECOMMISSION: { target: 'DECOMMISSIONED', actions: 'leaveScheduler' },
  EXPIRE: { target: 'LOST', actions: 'leaveScheduler' },
  SHUTDOWN: { target: 'SHUTDOWN', actions: 'leaveScheduler' },
} as const;

const reboot = { guard: 'isOutOfStep', target: 'REBOOTED', actions: 'leaveScheduler' } as const;

/** A node as the ResourceManager sees it. It turns heartbeats into news for the scheduler, and carries orders back. */
export const rmNode = setup({
  types: {} as ChartTypes<RMNodeInput, RMNodeContext, RMNodeEvent>,
  guards: {
    isFromEarlierRegistration: ({ context, event }) => heartbeatOf(event).generation < context.generation,
    isRepeat: ({ context, event }) =>
      nextResponseId(heartbeatOf(event).responseId, context.responseIdModulus) === context.lastResponse.responseId,
    isOutOfStep: ({ context, event }) => heartbeatOf(event).responseId !== context.lastResponse.responseId,
    isHealthy: ({ event }) => heartbeatOf(event).health.healthy,
    // An application's files may still be wanted after its containers have gone, by a shuffle for one.
    isStillInUse: ({ context, event }) => {
      const { running, applications } = heartbeatOf(event);
      const staying = difference(applications, context.orders.applicationsToCleanUp);
      return running.length + staying.length > 0;
    },
  },
  actions: {
    ignore,
    joinScheduler: tell(({ context: { node, running }, event }) => {
      const { completed, resynced } = event.type === 'STARTED' ? event : {};
      return send(rm.scheduler, { type: 'NODE_ADDED', node, occupied: running, completed, resynced });
    }),
    recordCompleted: assign({ completed: ({ event }) => idsOf(eventOf(event, 'STARTED').completed ?? []) }),
    leaveScheduler: tell(({ context: { node, healthReport }, event }) => {
      const why = WHY_REMOVED[event.type] ?? `is out of service${healthReport && `: ${healthReport}`}`;
      return send(rm.scheduler, { type: 'NODE_REMOVED', nodeId: node.id, diagnostics: `${node.id} ${why}.` });
    }),
    reportRestart: tell(({ context: { node, generation }, event }) => {
      const { recoveredFrom = Number.POSITIVE_INFINITY } = eventOf(event, 'RECONNECTED');
      return send(rm.scheduler, { type: 'NODE_RESTARTED', nodeId: node.id, keptWork: recoveredFrom <= generation });
    }),
    startDraining: drain(true),
    stopDraining: drain(false),
    reportContainers: reportContainers(newlyCompleted, vanished),
    reportApplications: tell(({ context, event }) =>
      difference(heartbeatOf(event).applications, context.applications).map((id) =>
        send(rm.app(id), { type: 'APP_RUNNING_ON_NODE', nodeId: context.node.id }),
      ),
    ),
    // The scheduler has written off everything on this node, so there is nobody else to answer for it.
    dismissContainers: assign(({ context: { orders }, event }) => ({
      orders: {
        ...orders,
        containersToCleanUp: union(orders.containersToCleanUp, idsOf(heartbeatOf(event).running)),
        containersToForget: idsOf(heartbeatOf(event).completed),
      },
    })),
    recordHeartbeat: assign(({ context, event }) => {
      const heartbeat = heartbeatOf(event);
      const { running, completed, applications, orders } = statusAfter(context, heartbeat);
      const responseId = nextResponseId(context.lastResponse.responseId, context.responseIdModulus);
      const lastResponse = response(context.generation, responseId, context.orders);
      return { running, completed, applications, orders, lastResponse, healthReport: heartbeat.health.report };
    }),
    respond: tell(({ context }) => order(context, context.lastResponse)),
    armExpiry: tell(({ context }) => timer<RMNodeEvent>('expiry', context.expiryMs, { type: 'EXPIRE' })),
    // Orders in a response that the node never saw must go out again.
    restartResponseIds: assign(({ context, event }) => {
      const { generation } = eventOf(event, 'RECONNECTED');
      const { orders } = withOrder(context, 'containersToCleanUp', context.lastResponse.containersToCleanUp);
      const whole = withUpdates(orders, context.lastResponse.containersToUpdate, orders.containersToUpdate);
      return { generation, orders: whole, lastResponse: firstResponse(generation) };
    }),
    confirmRegistration: tell(({ context }) =>
      order(context, { type: 'NODE_REGISTERED', generation: context.generation }),
    ),
    askForHeartbeat: tell(({ context }) => {
      const { containersToCleanUp, applicationsToCleanUp } = context.orders;
      const askedAlready = containersToCleanUp.length + applicationsToCleanUp.length > 0;
      return askedAlready ? [] : order(context, { type: 'HEARTBEAT_NOW' });
    }),
    orderContainerCleanUp: assign(({ context, event }) =>
      withOrder(context, 'containersToCleanUp', [eventOf(event, 'CLEANUP_CONTAINER').containerId]),
    ),
    orderContainerUpdate: assign(({ context: { orders }, event }) => ({
      orders: withUpdates(orders, orders.containersToUpdate, [eventOf(event, 'UPDATE_CONTAINER').update]),
    })),
    recordResources: assign({ node: ({ event }) => eventOf(event, 'RESOURCE_UPDATE').node }),
    reportResources: tell(({ context: { node } }) => send(rm.scheduler, { type: 'NODE_RESOURCE_UPDATE', node })),
    orderApplicationCleanUp: assign(({ context, event }) =>
      withOrder(context, 'applicationsToCleanUp', [eventOf(event, 'CLEANUP_APP').applicationId]),
    ),
    acknowledgeCompletions: assign(({ context, event }) => {
      const { containerIds } = eventOf(event, 'FINISHED_CONTAINERS_PULLED_BY_AM');
      const stillRepeated = difference(containerIds, difference(containerIds, context.completed));
      return withOrder(context, 'containersToForget', stillRepeated);
    }),
    orderResync: tell(({ context, event }) =>
      order(context, { type: 'RESYNC', generation: heartbeatOf(event).generation }),
    ),
    orderShutdown: tell(({ context }) =>
      order(context, { type: 'SHUTDOWN_ORDERED', diagnostics: `${context.node.id} was decommissioned.` }),
    ),
    announceRunning: announce('RUNNING'),
    announceUnhealthy: announce('UNHEALTHY'),
    announceDecommissioning: announce('DECOMMISSIONING'),
    announceDecommissioned: announce('DECOMMISSIONED'),
    announceLost: announce('LOST'),
    announceRebooted: announce('REBOOTED'),
    announceShutdown: announce('SHUTDOWN'),
  },
}).createMachine({
  id: 'rm-node',
  context: ({ input: { occupied = [], ...input } }) => ({
    ...input,
    running: occupied,
    completed: [],
    applications: [],
    orders: NO_ORDERS,
    healthReport: '',
    lastResponse: firstResponse(input.generation),
  }),
  initial: 'NEW',
  on: {
    REGISTRATION_REPEATED: { actions: 'confirmRegistration' },
    CLEANUP_CONTAINER: { actions: ['askForHeartbeat', 'orderContainerCleanUp'] },
    UPDATE_CONTAINER: { actions: ['askForHeartbeat', 'orderContainerUpdate'] },
    RESOURCE_UPDATE: { actions: ['recordResources', 'reportResources'] },
    CLEANUP_APP: { actions: ['askForHeartbeat', 'orderApplicationCleanUp'] },
    FINISHED_CONTAINERS_PULLED_BY_AM: { actions: 'acknowledgeCompletions' },
  },
  states: {
    NEW: {
      description: 'Registered, and not yet given to the scheduler.',
      on: {
        STARTED: {
          target: 'RUNNING',
          actions: ['recordCompleted', 'joinScheduler', 'confirmRegistration', 'armExpiry'],
        },
        STATUS_UPDATE: ignored,
        // These were sent before this RMNode was made.
        RECONNECTED: ignored,
        RESOURCE_UPDATE: ignored,
        EXPIRE: ignored,
        RECOMMISSION: ignored,
        GRACEFUL_DECOMMISSION: 'DECOMMISSIONED',
        DECOMMISSION: 'DECOMMISSIONED',
        SHUTDOWN: 'SHUTDOWN',
      },
    },
    RUNNING: {
      description: 'Healthy, heard from lately, and open to new containers.',
      entry: 'announceRunning',
      on: {
        ...scheduled,
        STATUS_UPDATE: [
          ...oldHeartbeats,
          reboot,
          { guard: 'isHealthy', actions: reportAndAnswer },
          { target: 'UNHEALTHY', actions: [...reportAndAnswer, 'leaveScheduler'] },
        ],
        GRACEFUL_DECOMMISSION: { target: 'DECOMMISSIONING', actions: ['startDraining', 'askForHeartbeat'] },
        RECOMMISSION: ignored,
      },
    },
    UNHEALTHY: {
      description: 'Still heard from, but out of the scheduler, and its containers are written off.',
      entry: 'announceUnhealthy',
      on: {
        STATUS_UPDATE: [
          ...oldHeartbeats,
          { guard: 'isOutOfStep', target: 'REBOOTED' },
          { guard: 'isHealthy', target: 'RUNNING', actions: ['dismissContainers', ...answer, 'joinScheduler'] },
          { actions: ['dismissContainers', ...answer] },
        ],
        RECONNECTED: { actions: reconnect },
        RECOMMISSION: ignored,
        GRACEFUL_DECOMMISSION: 'DECOMMISSIONED',
        DECOMMISSION: 'DECOMMISSIONED',
        EXPIRE: 'LOST',
        SHUTDOWN: 'SHUTDOWN',
      },
    },
    DECOMMISSIONING: {
      description: 'Given no new containers, and kept until the applications on it have ended.',
      entry: 'announceDecommissioning',
      on: {
        ...scheduled,
        STATUS_UPDATE: [
          ...oldHeartbeats,
          reboot,
          { guard: 'isStillInUse', actions: reportAndAnswer },
          { target: 'DECOMMISSIONED', actions: [...reportAndAnswer, 'leaveScheduler'] },
        ],
        GRACEFUL_DECOMMISSION: ignored,
        RECOMMISSION: { target: 'RUNNING', actions: 'stopDraining' },
      },
    },
    DECOMMISSIONED: {
      description: 'Taken out of the cluster for good.',
      entry: ['orderShutdown', 'announceDecommissioned'],
      type: 'final',
    },
    LOST: { description: 'Silent too long; it must register anew.', entry: 'announceLost', type: 'final' },
    REBOOTED: {
      description: 'Its heartbeats were out of step; it must register anew.',
      entry: ['orderResync', 'announceRebooted'],
      type: 'final',
    },
    SHUTDOWN: { description: 'It left by itself.', entry: 'announceShutdown', type: 'final' },
  },
});

tabulate(rmNode);
