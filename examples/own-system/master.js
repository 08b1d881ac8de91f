// An ApplicationMaster that runs one task, and runs it again if the cluster takes its container away.
import { assign, emit, setup } from 'xstate';
import { AMRM_SETTINGS, ANY_COMMAND, amrmOf, gigabytes, ignore, nm, send, spawnAmrmClient } from 'yarnlet/testing';

const toClient = (message) => emit(({ context }) => send(amrmOf(context), message(context)));

const parts = setup({
  guards: {
    succeeded: ({ event }) => event.completions[0].exitStatus === 0,
  },
  actions: {
    ignore,
    connect: emit(({ context }) => spawnAmrmClient(context, AMRM_SETTINGS)),
    request: toClient(() => ({ type: 'ADD_REQUESTS', requests: [{ id: 'task', resource: gigabytes(1) }] })),
    keepGrant: assign({ container: ({ event }) => event.grants[0].container }),
    launch: emit(({ context: { container, address } }) =>
      send(nm.manager(container.nodeId), {
        type: 'START_CONTAINER',
        container,
        user: 'alice',
        spec: ANY_COMMAND,
        replyTo: address,
      }),
    ),
    unregister: toClient(() => ({ type: 'UNREGISTER', outcome: { finalStatus: 'SUCCEEDED', diagnostics: '' } })),
  },
});

const taskEnds = {
  CONTAINERS_COMPLETED: [{ guard: 'succeeded', target: 'UNREGISTERING' }, { target: 'WAITING' }],
};

const chart = ({ whileStarting, anyTime }) =>
  parts.createMachine({
    // The input holds the master's own `address` and its `attemptId`.
    context: ({ input }) => input,
    entry: 'connect',
    initial: 'REGISTERING',
    on: anyTime,
    states: {
      REGISTERING: { on: { MASTER_REGISTERED: 'WAITING' } },
      WAITING: { entry: 'request', on: { CONTAINERS_ALLOCATED: { target: 'STARTING', actions: 'keepGrant' } } },
      STARTING: { entry: 'launch', on: { LAUNCHED: 'RUNNING', ...whileStarting } },
      RUNNING: { on: taskEnds },
      UNREGISTERING: { entry: 'unregister', on: { MASTER_UNREGISTERED: { actions: 'ignore' } } },
    },
  });

/** Takes for granted that the node's reply comes before any news of the container's end. */
export const firstDraft = chart({});

/** The end may come first, and the node's reply at any time afterwards. */
export const master = chart({
  whileStarting: taskEnds,
  anyTime: { LAUNCHED: { actions: 'ignore' }, LAUNCH_FAILED: { actions: 'ignore' } },
});
