import { setup } from 'xstate';
import { rm } from '../records/addresses.ts';
import type { Completion, Container, Locality } from '../records/container.ts';
import { applicationOfContainer, attemptOfContainer, type ContainerId } from '../records/ids.ts';
import type { Resource } from '../records/resource.ts';
import { type Address, type Effect, send } from '../runtime/effects.ts';
import { tabulate } from '../runtime/tabulate.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, tell } from '../runtime/tell.ts';

export interface RMContainerContext {
  readonly container: Container;
  /** Whether it is for an ApplicationMaster, whose attempt then gets the news in place of the AM service. */
  readonly master: boolean;
  /** Set if it only holds the space by which another container is to grow. */
  readonly increases?: ContainerId;
}

export type RMContainerEnd = { type: 'FINISHED' | 'RELEASED' | 'KILL' | 'EXPIRE'; completion: Completion };

export type RMContainerEvent =
  | { type: 'RESERVED' }
  /** Its node reports it running, and an earlier ResourceManager granted it. */
  | { type: 'RECOVER' }
  | { type: 'START'; locality: Locality }
  | { type: 'ACQUIRED' }
  | { type: 'LAUNCHED' }
  | { type: 'CHANGE_RESOURCE'; resource: Resource; version: number }
  | RMContainerEnd;

export type RMContainerState =
  'NEW' | 'RESERVED' | 'ALLOCATED' | 'ACQUIRED' | 'RUNNING' | 'COMPLETED' | 'EXPIRED' | 'RELEASED' | 'KILLED';

/** What a container tells the scheduler, inside the scheduler's own step. */
export type RMContainerNews = { type: 'ASK_UNMET' } | { type: 'SPACE_STILL_OCCUPIED' };

const scheduler: Address<RMContainerNews> = rm.scheduler as string;
const attemptOf = ({ id }: Container) => rm.attempt(attemptOfContainer(id));

type Step = { context: RMContainerContext; event: RMContainerEvent };

function endReports({ context: { container, master }, event }: Step): Effect[] {
  const { completion } = eventOf(event, 'FINISHED', 'RELEASED', 'KILL', 'EXPIRE');
  const { id, nodeId } = container;
  const reported = event.type === 'FINISHED';
  if (!master) {
    const applicationId = applicationOfContainer(id);
    const reportedBy = reported ? nodeId : undefined;
    return [send(rm.amService, { type: 'CONTAINER_FINISHED', applicationId, completion, reportedBy })];
  }
  const toAttempt = send(attemptOf(container), { type: 'CONTAINER_FINISHED', completion });
  if (!reported) return [toAttempt];
  return [toAttempt, send(rm.node(nodeId), { type: 'FINISHED_CONTAINERS_PULLED_BY_AM', containerIds: [id] })];
}

/** A container as the ResourceManager sees it. The scheduler owns it and steps it. */
export const rmContainer = setup({
  types: {} as ChartTypes<RMContainerContext, RMContainerContext, RMContainerEvent>,
  guards: {
    isMaster: ({ context }) => context.master,
  },
  actions: {
    ignore,
    noteLocality: assign({
      container: ({ context, event }) => ({ ...context.container, locality: eventOf(event, 'START').locality }),
    }),
    noteSize: assign(({ context, event }) => {
      const { resource, version } = eventOf(event, 'CHANGE_RESOURCE');
      return { container: { ...context.container, resource, version } };
    }),
    offerToAttempt: tell(({ context }: Step) => send(attemptOf(context.container), { type: 'CONTAINER_ALLOCATED' })),
    handToAttempt: tell(({ context: { container } }: Step) =>
      send(attemptOf(container), { type: 'CONTAINER_ACQUIRED', container }),
    ),
    restoreAsk: tell((_: Step) => send(scheduler, { type: 'ASK_UNMET' })),
    holdNodeUntilStopped: tell((_: Step) => send(scheduler, { type: 'SPACE_STILL_OCCUPIED' })),
    stopOnNode: tell(({ context: { container } }: Step) =>
      send(rm.node(container.nodeId), { type: 'CLEANUP_CONTAINER', containerId: container.id }),
    ),
    reportEnd: tell(endReports),
  },
}).createMachine({
  id: 'rm-container',
  context: ({ input }) => input,
  initial: 'NEW',
  states: {
    NEW: {
      description: 'Just created by the scheduler, which has found a node for it.',
      on: {
        START: [{ guard: 'isMaster', target: 'ALLOCATED', actions: 'offerToAttempt' }, { target: 'ALLOCATED' }],
        RESERVED: 'RESERVED',
        RECOVER: 'RUNNING',
        // An earlier ResourceManager granted it to a master, and may not have launched that.
        ACQUIRED: { target: 'ACQUIRED', actions: 'handToAttempt' },
      },
    },
    RESERVED: {
      description: 'Keeps other containers off a node until there is room. Nobody outside the scheduler knows of it.',
      on: {
        RESERVED: ignored,
        START: [
          { guard: 'isMaster', target: 'ALLOCATED', actions: ['noteLocality', 'offerToAttempt'] },
          { target: 'ALLOCATED', actions: 'noteLocality' },
        ],
        RELEASED: 'RELEASED',
        KILL: 'KILLED',
      },
    },
    ALLOCATED: {
      description: 'Has its space, and has used up an ask, but has not been collected.',
      on: {
        ACQUIRED: [{ guard: 'isMaster', target: 'ACQUIRED', actions: 'handToAttempt' }, { target: 'ACQUIRED' }],
        KILL: [
          { guard: 'isMaster', target: 'KILLED', actions: 'reportEnd' },
          { target: 'KILLED', actions: 'restoreAsk' },
        ],
      },
    },
    ACQUIRED: {
      description: 'Collected, and not yet reported by its node, so its space is free as soon as it ends.',
      on: {
        LAUNCHED: 'RUNNING',
        CHANGE_RESOURCE: { actions: 'noteSize' },
        FINISHED: { target: 'COMPLETED', actions: 'reportEnd' },
        RELEASED: { target: 'RELEASED', actions: ['stopOnNode', 'reportEnd'] },
        EXPIRE: { target: 'EXPIRED', actions: ['stopOnNode', 'reportEnd'] },
        KILL: { target: 'KILLED', actions: ['stopOnNode', 'reportEnd'] },
      },
    },
    RUNNING: {
      description: 'Reported by its node, so its space is free only when the node reports its end.',
      on: {
        CHANGE_RESOURCE: { actions: 'noteSize' },
        FINISHED: { target: 'COMPLETED', actions: 'reportEnd' },
        RELEASED: { target: 'RELEASED', actions: ['holdNodeUntilStopped', 'stopOnNode', 'reportEnd'] },
        KILL: { target: 'KILLED', actions: ['holdNodeUntilStopped', 'stopOnNode', 'reportEnd'] },
      },
    },
    COMPLETED: { description: 'Its node reported its end.', type: 'final' },
    EXPIRED: { description: 'Collected and never launched.', type: 'final' },
    RELEASED: { description: 'No longer wanted by its application.', type: 'final' },
    KILLED: { description: 'Preempted, or its node or its attempt has gone.', type: 'final' },
  },
});

// Copying each message to add the time to it would be a tenth of the scheduler's work.
tabulate(rmContainer, { readsNow: false });
