import { setup } from 'xstate';
import type { MasterEndpoint, Outcome } from '../records/application.ts';
import type { AmrmClientMessage } from '../records/master-messages.ts';
import type { AmrmClientInput } from '../records/master-place.ts';
import { nextResponseId } from '../records/response-id.ts';
import { cancel, send, timer } from '../runtime/effects.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, provided, tell } from '../runtime/tell.ts';

export interface AmrmClientContext extends Omit<AmrmClientInput, 'topology'> {
  readonly endpoint: MasterEndpoint;
  readonly progress: number;
  readonly responseId: number;
  /** There are changes to send, or the ResourceManager has said that it has news. */
  readonly callWanted: boolean;
  /** Set once the ApplicationMaster has asked to unregister. */
  readonly outcome?: Outcome;
}

const TIMER = 'allocate';
const NO_ENDPOINT: MasterEndpoint = { host: 'N/A', rpcPort: -1, trackingUrl: '' };

const unregister = { target: 'UNREGISTERING', actions: 'keepOutcome' } as const;

/** A ResourceManager that has restarted or failed over knows none of our asks, so all are sent again. */
const registerAgain = {
  guard: 'isNotRegistered',
  target: 'REGISTERING',
  actions: ['markAllStale', 'resetResponseId'],
} as const;

const whileRegistered = {
  UNREGISTER: unregister,
  AM_REFUSED: [registerAgain, { target: 'DISMISSED' }],
  AM_REGISTERED: ignored,
} as const;

const retrying = { ALLOCATE_DUE: { actions: ['repeatCall', 'repeatNodeCalls', 'armTimer'] } } as const;

const late = {
  ALLOCATE_DUE: ignored,
  ALLOCATE_RESPONSE: ignored,
  AM_REGISTERED: ignored,
  AM_REFUSED: ignored,
} as const;

/** An ApplicationMaster's line to the ResourceManager. Its requests are the truth, and the ask rows follow from them. */
export const amrmClientChart = setup({
  types: {} as ChartTypes<AmrmClientInput, AmrmClientContext, AmrmClientMessage>,
  guards: {
    isCallWanted: ({ context }) => context.callWanted,
    hasOutcome: ({ context }) => context.outcome !== undefined,
    isAwaited: ({ context, event }) =>
      eventOf(event, 'ALLOCATE_RESPONSE').responseId === nextResponseId(context.responseId, context.responseIdModulus),
    isNotRegistered: ({ event }) =>
      eventOf(event, 'AM_REFUSED').exception === 'ApplicationMasterNotRegisteredException',
    isAboutAsks: ({ event }) => eventOf(event, 'AM_REFUSED').exception === 'InvalidResourceRequestException',
  },
  actions: {
    ignore,
    addRequests: provided,
    removeRequests: provided,
    releaseContainers: provided,
    updateBlacklist: provided,
    markAllStale: provided,
    holdInherited: provided,
    register: provided,
    finish: provided,
    call: provided,
    repeatCall: provided,
    dropCall: provided,
    deliverResponse: provided,
    callNode: provided,
    repeatNodeCalls: provided,
    takeNodeAnswer: provided,
    wantCall: assign({ callWanted: true }),
    clearCallWanted: assign({ callWanted: false }),
    keepProgress: assign({ progress: ({ event }) => eventOf(event, 'SET_PROGRESS').progress }),
    keepOutcome: assign({ outcome: ({ event }) => eventOf(event, 'UNREGISTER').outcome }),
    keepResponseId: assign({ responseId: ({ event }) => eventOf(event, 'ALLOCATE_RESPONSE').responseId }),
    resetResponseId: assign({ responseId: 0 }),
    armTimer: tell(({ context }) => timer<AmrmClientMessage>(TIMER, context.intervalMs, { type: 'ALLOCATE_DUE' })),
    cancelTimer: tell(() => cancel(TIMER)),
    tellRegistered: tell(({ context, event }) =>
      send(context.master, { type: 'MASTER_REGISTERED', terms: eventOf(event, 'AM_REGISTERED').terms }),
    ),
    tellUnregistered: tell(({ context }) => send(context.master, { type: 'MASTER_UNREGISTERED' })),
    tellDismissed: tell(({ context, event }) =>
      send(context.master, { type: 'MASTER_DISMISSED', diagnostics: eventOf(event, 'AM_REFUSED').diagnostics }),
    ),
  },
}).createMachine({
  id: 'amrm-client',
  context: ({ input: { topology, endpoint = NO_ENDPOINT, ...input } }) => ({
    ...input,
    endpoint,
    progress: 0,
    responseId: 0,
    callWanted: false,
  }),
  initial: 'REGISTERING',
  on: {
    ADD_REQUESTS: { actions: 'addRequests' },
    REMOVE_REQUESTS: { actions: 'removeRequests' },
    RELEASE_CONTAINERS: { actions: 'releaseContainers' },
    UPDATE_BLACKLIST: { actions: 'updateBlacklist' },
    SET_PROGRESS: { actions: 'keepProgress' },
    ALLOCATE_NOW: { actions: 'wantCall' },
    CALL_NODE: { actions: 'callNode' },
    LAUNCHED: { actions: 'takeNodeAnswer' },
    LAUNCH_FAILED: { actions: 'takeNodeAnswer' },
    STOP_NOTED: { actions: 'takeNodeAnswer' },
  },
  states: {
    REGISTERING: {
      description: 'It asks to register until it is answered. Requests, and even an unregistration, wait.',
      entry: ['register', 'armTimer'],
      on: {
        AM_REGISTERED: [
          { guard: 'hasOutcome', target: 'UNREGISTERING' },
          { target: 'IDLE', actions: ['dropCall', 'holdInherited', 'tellRegistered'] },
        ],
        // The refusal that made it register again may be repeated.
        AM_REFUSED: [{ guard: 'isNotRegistered', actions: 'ignore' }, { target: 'DISMISSED' }],
        UNREGISTER: { actions: 'keepOutcome' },
        ALLOCATE_RESPONSE: ignored,
        ...retrying,
      },
    },
    IDLE: {
      description: 'Registered, with every call answered and nothing to send or fetch.',
      always: { guard: 'isCallWanted', target: 'ALLOCATING', actions: ['clearCallWanted', 'call'] },
      on: {
        ALLOCATE_DUE: { target: 'ALLOCATING', actions: ['call', 'repeatNodeCalls', 'armTimer'] },
        ALLOCATE_RESPONSE: ignored,
        ...whileRegistered,
      },
    },
    ALLOCATING: {
      description: 'One allocate call awaits its response, and is repeated as it is until that comes.',
      on: {
        ALLOCATE_RESPONSE: [
          { guard: 'isAwaited', target: 'IDLE', actions: ['keepResponseId', 'deliverResponse', 'dropCall'] },
          ignored,
        ],
        ...retrying,
        ...whileRegistered,
      },
    },
    UNREGISTERING: {
      description: 'It sends the outcome until that is taken, and allocates no more.',
      entry: ['finish', 'armTimer'],
      on: {
        ...late,
        ...retrying,
        AM_FINISHED: 'UNREGISTERED',
        // A repeated allocate call is refused again, which says nothing about the unregistration that followed it.
        AM_REFUSED: [{ guard: 'isAboutAsks', actions: 'ignore' }, registerAgain, { target: 'DISMISSED' }],
        UNREGISTER: ignored,
      },
    },
    UNREGISTERED: {
      description: 'The outcome has been taken. It stays here until its ApplicationMaster exits.',
      entry: ['dropCall', 'cancelTimer', 'tellUnregistered'],
      on: { ...late, AM_FINISHED: ignored, UNREGISTER: ignored },
    },
    DISMISSED: {
      description: 'The ResourceManager refused a call, so it allocates no more. It can still unregister.',
      entry: ['dropCall', 'cancelTimer', 'tellDismissed'],
      on: { ...late, UNREGISTER: unregister, AM_FINISHED: 'UNREGISTERED' },
    },
  },
});
