import { setup } from 'xstate';
import { nm, rm } from '../records/addresses.ts';
import type { FinalStatus, MasterEndpoint, Submission } from '../records/application.ts';
import { type Container, wasTakenAway } from '../records/container.ts';
import { type AttemptId, applicationOfAttempt } from '../records/ids.ts';
import { spawnMaster } from '../records/master-place.ts';
import type { AppEvent, AttemptEvent, AttemptRecord } from '../records/resource-manager-messages.ts';
import { save } from '../records/saving.ts';
import { type Ending, type SaveNotice, type StoredAttempt, storeKey } from '../records/stored-applications.ts';
import { cancel, type Effect, send, timer } from '../runtime/effects.ts';
import { tabulate } from '../runtime/tabulate.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, tell } from '../runtime/tell.ts';

export interface AppAttemptInput extends Pick<Submission, 'user' | 'master'> {
  readonly id: AttemptId;
  /** How long the ApplicationMaster may take to register, and to exit once it has unregistered. */
  readonly expiryMs: number;
  /** The ResourceManager's, if it has a state store. Without one, each saving state is left at once. */
  readonly epoch?: number;
}

export interface AppAttemptContext extends AppAttemptInput {
  readonly masterContainer?: Container;
  readonly endpoint?: MasterEndpoint;
  readonly diagnostics: string;
  /** False if the cluster took the ApplicationMaster's container away. */
  readonly failureCounts: boolean;
  /** If it was recovered, the epoch in which it started. */
  readonly startedIn?: number;
  /** What the ApplicationMaster said as it unregistered. */
  readonly finalStatus?: FinalStatus;
  /** Where FINAL_SAVING leads. */
  readonly ending?: Ending;
}

const LAUNCH_RETRY_MS = 1000;

const toApp = ({ id }: AppAttemptContext, event: AppEvent): Effect => send(rm.app(applicationOfAttempt(id)), event);

function recordOf(context: AppAttemptContext, state: AttemptRecord['state']): AttemptRecord {
  const { id, diagnostics, masterContainer, endpoint } = context;
  return { id, state, diagnostics, masterContainer, endpoint };
}

function saveAttempt(context: AppAttemptContext, type: SaveNotice['type'], end?: StoredAttempt['end']): Effect[] {
  const { id, epoch, startedIn = epoch ?? 0, masterContainer, endpoint } = context;
  const stored: StoredAttempt = { id, epoch: startedIn, masterContainer, endpoint, end };
  return save(epoch, [[storeKey.attempt(id), stored]], { to: rm.attempt(id), type });
}

const isSavedAs =
  (ending: Ending) =>
  ({ context, event }: { context: AppAttemptContext; event: AttemptEvent }): boolean =>
    context.ending === ending && (context.epoch === undefined || event.type === 'ATTEMPT_UPDATE_SAVED');

const failing = <const Action extends string>(record: Action) =>
  ({ target: 'FINAL_SAVING', actions: [record, 'endAsFailed'] }) as const;

const masterDies = failing('recordMasterExit');
const register = { target: 'RUNNING', actions: ['recordEndpoint', 'cancelExpiry', 'reportRegistered'] } as const;
const registerTooSoon = failing('recordEarlyRegistration');
const launch = ['launchMaster', 'armRetry'] as const;
const expire = failing('recordSilence');
const startUnmanaged = { target: 'LAUNCHED', actions: 'startUnmanagedMaster' } as const;
const onceSaved = [
  { guard: 'isSavedAsFinishing', target: 'FINISHING', actions: 'reportUnregistered' },
  { guard: 'isSavedAsFinished', target: 'FINISHED', actions: 'reportUnregistered' },
  { guard: 'isSavedAsFailed', target: 'FAILED' },
  { guard: 'isSavedAsKilled', target: 'KILLED' },
] as const;
const masterIsGone = [{ guard: 'hasUnregistered', actions: 'endAsFinished' }, ignored] as const;
const leave = ['leaveScheduler', 'stopUnmanagedMaster'] as const;

/** Once the master has started, neither a repeated answer from its node nor a retry's timer is news. */
const lateLaunch = {
  CONTAINER_ACQUIRED: ignored,
  LAUNCHED: ignored,
  LAUNCH_FAILED: ignored,
  LAUNCH_DUE: ignored,
} as const;

/** One try at running an application's ApplicationMaster. */
export const appAttempt = setup({
  types: {} as ChartTypes<AppAttemptInput, AppAttemptContext, AttemptEvent>,
  guards: {
    isManaged: ({ context }) => context.master.managed,
    hasStore: ({ context }) => context.epoch !== undefined,
    hasNoStore: ({ context }) => context.epoch === undefined,
    hasUnregistered: ({ context }) => context.ending === 'FINISHING',
    // Its node has forgotten the completion, which an earlier ResourceManager acknowledged and did not store.
    endedUnheard: ({ context, event }) => context.startedIn !== undefined && eventOf(event, 'LAUNCHED').ended === true,
    isSavedAsFinishing: isSavedAs('FINISHING'),
    isSavedAsFinished: isSavedAs('FINISHED'),
    isSavedAsFailed: isSavedAs('FAILED'),
    isSavedAsKilled: isSavedAs('KILLED'),
  },
  actions: {
    ignore,
    joinScheduler: tell(({ context }) => send(rm.amService, { type: 'APP_ATTEMPT_ADDED', attemptId: context.id })),
    leaveScheduler: tell(({ context }) => send(rm.amService, { type: 'APP_ATTEMPT_REMOVED', attemptId: context.id })),
    acquireContainer: tell(({ context }) =>
      send(rm.scheduler, { type: 'ACQUIRE_AM_CONTAINER', attemptId: context.id }),
    ),
    recordContainer: assign({ masterContainer: ({ event }) => eventOf(event, 'CONTAINER_ACQUIRED').container }),
    launchMaster: tell(({ context: { id, user, master, masterContainer: container } }) =>
      master.managed && container
        ? send(nm.manager(container.nodeId), {
            type: 'START_CONTAINER',
            container,
            user,
            spec: master.launch,
            replyTo: rm.attempt(id),
          })
        : [],
    ),
    // With a store the master must outlive this actor, so another owns it.
    startUnmanagedMaster: tell(({ context: { id: attemptId, master, epoch, startedIn } }) => {
      if (master.managed || !master.command) return [];
      const { command } = master;
      if (epoch === undefined) return spawnMaster({ address: rm.unmanagedMaster(attemptId), attemptId }, command);
      return send(rm.launcher, { type: 'START_MASTER', attemptId, command, epoch, startedIn: startedIn ?? epoch });
    }),
    stopUnmanagedMaster: tell(({ context: { id: attemptId, master, epoch } }) =>
      master.managed || !master.command || epoch === undefined
        ? []
        : send(rm.launcher, { type: 'STOP_MASTER', attemptId }),
    ),
    saveStart: tell(({ context }) => saveAttempt(context, 'ATTEMPT_NEW_SAVED')),
    saveEnd: tell(({ context, event }) => {
      const { ending, finalStatus = 'UNDEFINED', diagnostics, failureCounts: counts } = context;
      const state = ending === 'FAILED' || ending === 'KILLED' ? ending : 'FINISHED';
      const { now: at = 0 } = event as { now?: number };
      return saveAttempt(context, 'ATTEMPT_UPDATE_SAVED', { state, finalStatus, diagnostics, counts, at });
    }),
    restore: assign(({ event }) => {
      const { masterContainer, epoch: startedIn } = eventOf(event, 'RECOVER').stored;
      return { masterContainer, startedIn };
    }),
    reportRecovered: tell(() => send(rm.appRecovery, { type: 'APP_RECOVERED' })),
    endAsFinishing: assign({ ending: 'FINISHING' }),
    endAsFinished: assign({ ending: 'FINISHED' }),
    endAsFailed: assign({ ending: 'FAILED' }),
    endAsKilled: assign({ ending: 'KILLED' }),
    recordUnheardExit: assign({
      diagnostics: 'The ApplicationMaster ended just before the ResourceManager restarted.',
    }),
    armExpiry: tell(({ context }) => timer<AttemptEvent>('expiry', context.expiryMs, { type: 'EXPIRE' })),
    // It goes by the expiry's name, so that whatever sets or cancels that ends the retries.
    armRetry: tell(() => timer<AttemptEvent>('expiry', LAUNCH_RETRY_MS, { type: 'LAUNCH_DUE' })),
    cancelExpiry: tell(() => cancel('expiry')),
    recordEndpoint: assign({ endpoint: ({ event }) => eventOf(event, 'REGISTERED').endpoint }),
    recordOutcome: assign(({ context: { endpoint }, event }) => {
      const { outcome, trackingUrl } = eventOf(event, 'UNREGISTERED');
      return {
        finalStatus: outcome.finalStatus,
        diagnostics: outcome.diagnostics,
        endpoint: endpoint && trackingUrl ? { ...endpoint, trackingUrl } : endpoint,
      };
    }),
    recordFailure: assign({ diagnostics: ({ event }) => eventOf(event, 'FAIL', 'LAUNCH_FAILED').diagnostics }),
    postponeFailure: tell(({ context, event }) =>
      send(rm.attempt(context.id), { type: 'FAIL', diagnostics: eventOf(event, 'FAIL').diagnostics }),
    ),
    recordSilence: assign({
      diagnostics: ({ context }) =>
        `ApplicationMaster for attempt ${context.id} timed out after ${context.expiryMs} ms`,
    }),
    recordEarlyRegistration: assign({
      diagnostics: 'An ApplicationMaster registered before this attempt was launched.',
    }),
    recordMasterExit: assign(({ context, event }) => {
      const { exitStatus, diagnostics } = eventOf(event, 'CONTAINER_FINISHED').completion;
      return {
        diagnostics: `AM Container for ${context.id} exited with  exitCode: ${exitStatus}\nFailing this attempt.Diagnostics: ${diagnostics}`,
        failureCounts: !wasTakenAway(exitStatus),
      };
    }),
    reportRegistered: tell(({ context }) => toApp(context, { type: 'ATTEMPT_REGISTERED' })),
    // The AM gets its answer only now, so that its exit can never be taken for a death.
    reportUnregistered: tell(({ context }) => {
      const { id: attemptId, finalStatus = 'UNDEFINED', diagnostics } = context;
      return [
        toApp(context, { type: 'ATTEMPT_UNREGISTERED', outcome: { finalStatus, diagnostics } }),
        send(rm.amService, { type: 'UNREGISTER_NOTED', attemptId }),
      ];
    }),
    reportFinished: tell(({ context }) =>
      toApp(context, { type: 'ATTEMPT_FINISHED', attempt: recordOf(context, 'FINISHED') }),
    ),
    reportFailed: tell(({ context }) =>
      toApp(context, { type: 'ATTEMPT_FAILED', attempt: recordOf(context, 'FAILED'), counts: context.failureCounts }),
    ),
    reportKilled: tell(({ context }) =>
      toApp(context, { type: 'ATTEMPT_KILLED', attempt: recordOf(context, 'KILLED') }),
    ),
  },
}).createMachine({
  id: 'app-attempt',
  context: ({ input }) => ({ ...input, diagnostics: '', failureCounts: true }),
  initial: 'NEW',
  on: {
    KILL: { target: '.FINAL_SAVING', actions: 'endAsKilled' },
    FAIL: { ...failing('recordFailure'), target: '.FINAL_SAVING' },
    UNDELIVERED: ignored,
  },
  states: {
    NEW: {
      description: 'Just created by its application, to start or to be recovered.',
      on: {
        START: { target: 'SUBMITTED', actions: 'joinScheduler' },
        // It has overtaken START or RECOVER. An end that was stored now would lack what RECOVER brings.
        FAIL: { guard: 'hasStore', actions: 'postponeFailure' },
        RECOVER: { target: 'LAUNCHED', actions: ['restore', 'startUnmanagedMaster', 'reportRecovered'] },
        // The node is answering the ResourceManager before this one.
        LAUNCHED: ignored,
        LAUNCH_FAILED: ignored,
      },
    },
    SUBMITTED: {
      description: 'Waiting for the scheduler to take it.',
      on: {
        ATTEMPT_ADDED: [{ guard: 'isManaged', target: 'SCHEDULED' }, { target: 'LAUNCHED_UNMANAGED_SAVING' }],
        REGISTERED: registerTooSoon,
      },
    },
    SCHEDULED: {
      description: "Waiting for the ApplicationMaster's container, which can die before it is collected.",
      on: {
        CONTAINER_ALLOCATED: { actions: 'acquireContainer' },
        CONTAINER_ACQUIRED: { target: 'ALLOCATED_SAVING', actions: 'recordContainer' },
        REGISTERED: registerTooSoon,
        CONTAINER_FINISHED: masterDies,
      },
    },
    ALLOCATED_SAVING: {
      description:
        "The ApplicationMaster's container is being stored, so that none runs that a restart would not know.",
      entry: 'saveStart',
      always: { guard: 'hasNoStore', target: 'ALLOCATED' },
      on: { ATTEMPT_NEW_SAVED: 'ALLOCATED', REGISTERED: registerTooSoon, CONTAINER_FINISHED: masterDies },
    },
    LAUNCHED_UNMANAGED_SAVING: {
      description: 'The attempt is being stored, before its unmanaged ApplicationMaster may start.',
      entry: 'saveStart',
      always: { guard: 'hasNoStore', ...startUnmanaged },
      on: { ATTEMPT_NEW_SAVED: startUnmanaged, REGISTERED: registerTooSoon },
    },
    ALLOCATED: {
      description: 'The node has been asked to start the ApplicationMaster, and is asked again until it answers.',
      entry: launch,
      on: {
        LAUNCH_DUE: { actions: launch },
        LAUNCHED: [{ guard: 'endedUnheard', ...failing('recordUnheardExit') }, { target: 'LAUNCHED' }],
        LAUNCH_FAILED: failing('recordFailure'),
        // A recovered attempt comes here from LAUNCHED, whose timer may have fired.
        EXPIRE: ignored,
        REGISTERED: register,
        CONTAINER_FINISHED: masterDies,
      },
    },
    LAUNCHED: {
      description: 'The ApplicationMaster is starting, and has yet to register with this ResourceManager.',
      entry: 'armExpiry',
      on: {
        ...lateLaunch,
        // The attempt was recovered, and the master's node has not had the master.
        CONTAINER_ACQUIRED: 'ALLOCATED',
        REGISTERED: register,
        CONTAINER_FINISHED: masterDies,
        EXPIRE: expire,
      },
    },
    RUNNING: {
      description: 'The ApplicationMaster has registered, and may ask for containers.',
      on: {
        ...lateLaunch,
        UNREGISTERED: [
          { guard: 'isManaged', target: 'FINAL_SAVING', actions: ['recordOutcome', 'endAsFinishing'] },
          { target: 'FINAL_SAVING', actions: ['recordOutcome', 'endAsFinished'] },
        ],
        CONTAINER_FINISHED: masterDies,
        EXPIRE: expire,
      },
    },
    FINAL_SAVING: {
      description: 'Its end is being stored. Neither its application nor its ApplicationMaster hears of it until then.',
      entry: 'saveEnd',
      always: onceSaved,
      on: {
        ATTEMPT_UPDATE_SAVED: onceSaved,
        CONTAINER_FINISHED: masterIsGone,
        EXPIRE: masterIsGone,
        // The end has overtaken these.
        ...lateLaunch,
        ATTEMPT_ADDED: ignored,
        ATTEMPT_NEW_SAVED: ignored,
        CONTAINER_ALLOCATED: ignored,
        REGISTERED: ignored,
        UNREGISTERED: ignored,
        KILL: ignored,
        FAIL: ignored,
      },
    },
    FINISHING: {
      description: 'The ApplicationMaster has said how it went, and is given time to tidy up and exit.',
      entry: 'armExpiry',
      on: {
        CONTAINER_FINISHED: 'FINISHED',
        EXPIRE: 'FINISHED',
        ...lateLaunch,
        KILL: ignored,
        FAIL: ignored,
      },
    },
    FINISHED: {
      description: 'The ApplicationMaster unregistered and is gone.',
      entry: [...leave, 'reportFinished'],
      type: 'final',
    },
    FAILED: {
      description: 'The ApplicationMaster died, fell silent or never started.',
      entry: [...leave, 'reportFailed'],
      type: 'final',
    },
    KILLED: { description: 'Its application was killed.', entry: [...leave, 'reportKilled'], type: 'final' },
  },
});

tabulate(appAttempt);
