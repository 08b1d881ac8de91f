import { setup } from 'xstate';
import { nm, rm } from '../records/addresses.ts';
import type { Completion, RunningContainer } from '../records/container.ts';
import type { ApplicationId } from '../records/ids.ts';
import type { NodeHealth, NodeInfo } from '../records/node.ts';
import type { StatusUpdaterMessage } from '../records/node-manager-messages.ts';
import { nextResponseId } from '../records/response-id.ts';
import { cancel, type Effect, send, timer } from '../runtime/effects.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, provided, tell } from '../runtime/tell.ts';

export interface StatusUpdaterInput {
  readonly node: NodeInfo;
  readonly heartbeatIntervalMs: number;
  readonly responseIdModulus?: number;
  /** How often a NodeManager of this name has been started before. Default 0. */
  readonly epoch?: number;
  /** What it reported on before its NodeManager restarted. */
  readonly recovered?: {
    readonly running: readonly RunningContainer[];
    readonly completed: readonly Completion[];
    readonly applications: readonly ApplicationId[];
  };
  /** After such a restart, the first generation of which it has forgotten nothing. */
  readonly recoveredFrom?: number;
}

export interface StatusUpdaterContext extends Omit<StatusUpdaterInput, 'epoch' | 'recovered'> {
  readonly generation: number;
  readonly responseId: number;
  /** Something has happened that no heartbeat has told yet. */
  readonly hasNews: boolean;
  /** Set while it registers with a ResourceManager that has restarted, and wants its containers kept. */
  readonly resynced?: true;
  readonly health: NodeHealth;
}

const TIMER = 'heartbeat';

/** Each start counts its registrations from a number of its own, so no message is taken for another start's. */
const GENERATIONS_PER_EPOCH = 1_000_000;

export const firstGenerationOf = (generation: number): number => generation - (generation % GENERATIONS_PER_EPOCH);

const killAll = ({ node }: StatusUpdaterContext, diagnostics: string, shutdown: boolean): Effect =>
  send(nm.manager(node.id), { type: 'KILL_ALL', diagnostics, shutdown });

const untilStopped = {
  CONTAINER_STARTED: { actions: ['addContainer', 'noteNews'] },
  CONTAINER_UPDATED: { actions: ['updateContainer', 'noteNews'] },
  RESOURCE_UPDATE: { actions: 'keepNode' },
  CONTAINER_COMPLETED: { actions: 'completeContainer' },
  HEALTH_CHANGED: { actions: 'keepHealth' },
  HEARTBEAT_NOW: { actions: 'noteNews' },
  SHUT_DOWN: { target: 'STOPPED', actions: 'unregister' },
  SHUTDOWN_ORDERED: 'STOPPED',
} as const;

const whileRegistered = {
  RESYNC: [
    { guard: 'mayKeepWork', target: 'REGISTERING', actions: 'noteResync' },
    { guard: 'isOfThisGeneration', target: 'REGISTERING', actions: 'killForResync' },
    ignored,
  ],
  RESTART: { target: 'REGISTERING', actions: ['forgetContainers', 'killForRestart'] },
  NODE_REGISTERED: ignored,
  ...untilStopped,
} as const;

/** A NodeManager's line to the ResourceManager: it registers, reports on its containers, and brings orders back. */
export const statusUpdaterChart = setup({
  types: {} as ChartTypes<StatusUpdaterInput, StatusUpdaterContext, StatusUpdaterMessage>,
  guards: {
    hasNews: ({ context }) => context.hasNews,
    isOfLaterGeneration: ({ context, event }) => eventOf(event, 'NODE_REGISTERED').generation > context.generation,
    isOfThisGeneration: ({ context, event }) => eventOf(event, 'RESYNC').generation === context.generation,
    mayKeepWork: ({ context, event }) => {
      const { generation, keepWork = false } = eventOf(event, 'RESYNC');
      return keepWork && generation === context.generation;
    },
    isAwaited: ({ context, event }) => {
      const { generation, responseId } = eventOf(event, 'HEARTBEAT_RESPONSE');
      const awaited = nextResponseId(context.responseId, context.responseIdModulus);
      return generation === context.generation && responseId === awaited;
    },
  },
  actions: {
    ignore,
    addContainer: provided,
    updateContainer: provided,
    completeContainer: provided,
    forgetContainers: provided,
    forgetApplications: provided,
    register: provided,
    sendHeartbeat: provided,
    repeatHeartbeat: provided,
    dropHeartbeat: provided,
    followOrders: provided,
    killForResync: provided,
    noteNews: assign({ hasNews: true }),
    noteResync: assign({ resynced: true }),
    clearNews: assign({ hasNews: false }),
    keepHealth: assign({ health: ({ event }) => eventOf(event, 'HEALTH_CHANGED').health, hasNews: true }),
    keepNode: assign({ node: ({ event }) => eventOf(event, 'RESOURCE_UPDATE').node }),
    keepResponseId: assign({ responseId: ({ event }) => eventOf(event, 'HEARTBEAT_RESPONSE').responseId }),
    keepGeneration: assign(({ context, event }) => {
      const { generation } = eventOf(event, 'NODE_REGISTERED');
      // After a first registration there is nothing to say. After a later one, what is missing is news too.
      return { generation, responseId: 0, hasNews: context.hasNews || generation > 1, resynced: undefined };
    }),
    armTimer: tell(({ context }) =>
      timer<StatusUpdaterMessage>(TIMER, context.heartbeatIntervalMs, { type: 'HEARTBEAT_DUE' }),
    ),
    cancelTimer: tell(() => cancel(TIMER)),
    unregister: tell(({ context }) => send(rm.nodes, { type: 'UNREGISTER_NODE', nodeId: context.node.id })),
    killForRestart: tell(({ context }) => killAll(context, `${context.node.id} restarted.`, false)),
    killForShutdown: tell(({ context, event }) =>
      killAll(context, event.type === 'SHUTDOWN_ORDERED' ? event.diagnostics : `${context.node.id} shut down.`, true),
    ),
  },
}).createMachine({
  id: 'status-updater',
  context: ({ input: { epoch = 0, recovered: _, ...input } }) => ({
    ...input,
    generation: epoch * GENERATIONS_PER_EPOCH,
    responseId: 0,
    hasNews: false,
    health: { healthy: true, report: '' },
  }),
  initial: 'REGISTERING',
  states: {
    REGISTERING: {
      description: 'It asks to join the cluster until it is let in, and keeps its news meanwhile.',
      entry: ['dropHeartbeat', 'register', 'armTimer'],
      on: {
        NODE_REGISTERED: [
          { guard: 'isOfLaterGeneration', target: 'IDLE', actions: ['keepGeneration', 'armTimer'] },
          ignored,
        ],
        ...untilStopped,
        HEARTBEAT_DUE: { actions: ['register', 'armTimer'] },
        HEARTBEAT_RESPONSE: ignored,
        RESYNC: ignored,
        RESTART: ignored,
      },
    },
    IDLE: {
      description: 'Registered, with every heartbeat answered and nothing new to tell.',
      always: { guard: 'hasNews', target: 'HEARTBEATING', actions: ['clearNews', 'sendHeartbeat'] },
      on: {
        HEARTBEAT_DUE: { target: 'HEARTBEATING', actions: ['sendHeartbeat', 'armTimer'] },
        HEARTBEAT_RESPONSE: ignored,
        ...whileRegistered,
      },
    },
    HEARTBEATING: {
      description: 'One heartbeat awaits its response, and is repeated as it is until that comes.',
      on: {
        HEARTBEAT_RESPONSE: [
          { guard: 'isAwaited', target: 'IDLE', actions: ['keepResponseId', 'dropHeartbeat', 'followOrders'] },
          ignored,
        ],
        HEARTBEAT_DUE: { actions: ['repeatHeartbeat', 'armTimer'] },
        ...whileRegistered,
      },
    },
    STOPPED: {
      description: 'Out of the cluster. Its containers are killed, and their ends go unreported.',
      entry: ['clearNews', 'dropHeartbeat', 'forgetContainers', 'forgetApplications', 'cancelTimer', 'killForShutdown'],
      on: {
        NODE_REGISTERED: ignored,
        HEARTBEAT_DUE: ignored,
        HEARTBEAT_NOW: ignored,
        HEARTBEAT_RESPONSE: ignored,
        CONTAINER_STARTED: ignored,
        CONTAINER_UPDATED: ignored,
        RESOURCE_UPDATE: ignored,
        CONTAINER_COMPLETED: ignored,
        HEALTH_CHANGED: ignored,
        RESYNC: ignored,
        RESTART: ignored,
        SHUT_DOWN: ignored,
        SHUTDOWN_ORDERED: ignored,
      },
    },
  },
});
