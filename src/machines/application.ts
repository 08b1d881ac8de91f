import { setup } from 'xstate';
import { nm } from '../records/addresses.ts';
import { type Bag, EMPTY_BAG, members, withMember, withoutMember } from '../records/bag.ts';
import { ExitStatus } from '../records/container.ts';
import type { ApplicationId, ContainerId, NodeId } from '../records/ids.ts';
import type { ApplicationEvent } from '../records/node-manager-messages.ts';
import { type Effect, open, send } from '../runtime/effects.ts';
import { tabulate } from '../runtime/tabulate.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, tell } from '../runtime/tell.ts';

export interface ApplicationInput {
  readonly nodeId: NodeId;
  readonly applicationId: ApplicationId;
  /** The containers whose processes were there before the NodeManager restarted. */
  readonly recovered?: readonly ContainerId[];
}

export interface ApplicationContext extends Omit<ApplicationInput, 'recovered'> {
  readonly containers: Bag;
}

const containerOf = (event: ApplicationEvent): ContainerId =>
  eventOf(event, 'INIT_CONTAINER', 'APPLICATION_CONTAINER_FINISHED').containerId;

const init = (nodeId: NodeId, id: ContainerId): Effect => send(nm.container(nodeId, id), { type: 'INIT_CONTAINER' });

const directory = (action: 'create' | 'remove', { nodeId, applicationId }: ApplicationContext): Effect =>
  open(action, { port: 'directory', action, nodeId, applicationId });

const finish = [
  { guard: 'hasContainers', target: 'FINISHING_CONTAINERS_WAIT' },
  { target: 'APPLICATION_RESOURCES_CLEANINGUP' },
] as const;

/** An application's presence on one node: its scratch directory, its containers and its own cache. */
export const application = setup({
  types: {} as ChartTypes<ApplicationInput, ApplicationContext, ApplicationEvent>,
  guards: {
    hasContainers: ({ context }) => context.containers !== EMPTY_BAG,
    isLastContainer: ({ context, event }) => withoutMember(context.containers, containerOf(event)) === EMPTY_BAG,
  },
  actions: {
    ignore,
    addContainer: assign({ containers: ({ context, event }) => withMember(context.containers, containerOf(event)) }),
    dropContainer: assign({
      containers: ({ context, event }) => withoutMember(context.containers, containerOf(event)),
    }),
    createDirectory: tell(({ context }) => directory('create', context)),
    removeDirectory: tell(({ context }) => directory('remove', context)),
    initContainer: tell(({ context, event }) => init(context.nodeId, containerOf(event))),
    initWaitingContainers: tell(({ context }) => members(context.containers).map((id) => init(context.nodeId, id))),
    killContainers: tell(({ context }) =>
      members(context.containers).map((id) =>
        send(nm.container(context.nodeId, id), {
          type: 'KILL_CONTAINER',
          exitStatus: ExitStatus.KILLED_AFTER_APP_COMPLETION,
          diagnostics: 'Killed because its application ended.',
        }),
      ),
    ),
    destroyCache: tell(({ context: { nodeId, applicationId } }) =>
      send(nm.tracker(nodeId), {
        type: 'DESTROY_APPLICATION_RESOURCES',
        applicationId,
        replyTo: nm.application(nodeId, applicationId),
      }),
    ),
    reportEnd: tell(({ context: { nodeId, applicationId } }) =>
      send(nm.manager(nodeId), { type: 'APPLICATION_FINISHED', applicationId }),
    ),
  },
}).createMachine({
  id: 'application',
  context: ({ input: { recovered = [], ...input } }) => ({
    ...input,
    containers: recovered.reduce<Bag>(withMember, EMPTY_BAG),
  }),
  initial: 'NEW',
  states: {
    NEW: {
      description: 'The node has just been given its first container.',
      always: { guard: 'hasContainers', target: 'RUNNING' },
      on: { INIT_APPLICATION: 'INITING' },
    },
    INITING: {
      description: 'Its scratch directory is being made, and its containers wait.',
      entry: 'createDirectory',
      on: {
        INIT_CONTAINER: { actions: 'addContainer' },
        APPLICATION_CONTAINER_FINISHED: { actions: 'dropContainer' },
        APPLICATION_INITED: { target: 'RUNNING', actions: 'initWaitingContainers' },
        FINISH_APPLICATION: finish,
      },
    },
    RUNNING: {
      description: 'Its containers may start. Its files stay between them.',
      on: {
        INIT_CONTAINER: { actions: ['addContainer', 'initContainer'] },
        APPLICATION_CONTAINER_FINISHED: { actions: 'dropContainer' },
        FINISH_APPLICATION: finish,
      },
    },
    FINISHING_CONTAINERS_WAIT: {
      description: 'It has ended, and its last containers are being killed.',
      entry: 'killContainers',
      on: {
        APPLICATION_CONTAINER_FINISHED: [
          { guard: 'isLastContainer', target: 'APPLICATION_RESOURCES_CLEANINGUP', actions: 'dropContainer' },
          { actions: 'dropContainer' },
        ],
        APPLICATION_INITED: ignored,
      },
    },
    APPLICATION_RESOURCES_CLEANINGUP: {
      description: 'Its own cache is being dropped.',
      entry: 'destroyCache',
      on: { APPLICATION_RESOURCES_CLEANEDUP: 'FINISHED', APPLICATION_INITED: ignored },
    },
    FINISHED: {
      description: 'Nothing of it is left on the node but its logs.',
      entry: ['removeDirectory', 'reportEnd'],
      type: 'final',
    },
  },
});

tabulate(application);
