import { setup } from 'xstate';
import { rm } from '../records/addresses.ts';
import type { Outcome, Submission } from '../records/application.ts';
import { type Bag, EMPTY_BAG, hasMember, members, withMember } from '../records/bag.ts';
import { type AttemptId, attemptId, attemptNumber } from '../records/ids.ts';
import type { AppEvent, AppRecord, AttemptRecord } from '../records/resource-manager-messages.ts';
import { save } from '../records/saving.ts';
import type { SchedulerSubmission } from '../records/scheduler-messages.ts';
import { type Ending, type StoredApp, type StoredAppState, storeKey } from '../records/stored-applications.ts';
import { type Effect, send, spawn } from '../runtime/effects.ts';
import { tabulate } from '../runtime/tabulate.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, tell } from '../runtime/tell.ts';
import type { AppAttemptInput } from './app-attempt.ts';
import { endedAttemptsOf, endOf, failureTimesOf, runningAttempt, wasAccepted } from './app-recovery.ts';

/** Attempts that the cluster cut short don't count towards the limit, so their number needs a bound of its own. */
const ATTEMPTS_REMEMBERED = 100;

export interface AppInput {
  readonly submission: Submission;
  readonly maxAttempts: number;
  readonly masterExpiryMs: number;
  /** The ResourceManager's, if it has a state store. Without one, each saving state is left at once. */
  readonly epoch?: number;
  /** When it was submitted. Only the store needs it. */
  readonly startedAt?: number;
  /** Set if it starts with `RECOVER`. */
  readonly isRecovered?: boolean;
}

export interface AppContext extends AppInput, Outcome {
  readonly queue: string;
  readonly priority: number;
  /** The number of the latest attempt; 0 before the first. */
  readonly attempt: number;
  readonly failures: number;
  /** When each of the `failures` came, if they count only for a time. */
  readonly failureTimes?: readonly number[];
  readonly endedAttempts: readonly AttemptRecord[];
  /** The nodes that hold its files, and must be told when it ends. */
  readonly nodes: Bag;
  /** Where FINAL_SAVING leads. */
  readonly ending?: Ending;
  readonly finishedAt?: number;
  /** The diagnostics of a kill that overtook `RECOVER`. */
  readonly killedFor?: string;
}

export const currentAttempt = ({ submission, attempt }: AppContext): AttemptId => attemptId(submission.id, attempt);

function failuresAfter(context: AppContext, event: AppEvent): Pick<AppContext, 'failures' | 'failureTimes'> {
  const { counts, now = 0 } = eventOf(event, 'ATTEMPT_FAILED');
  const { failuresValidityMs } = context.submission;
  if (failuresValidityMs === undefined) return { failures: context.failures + (counts ? 1 : 0) };
  const recent = context.failureTimes?.filter((time) => now - time <= failuresValidityMs) ?? [];
  const failureTimes = counts ? [...recent, now] : recent;
  return { failures: failureTimes.length, failureTimes };
}

export function schedulerSubmission(submission: Submission): SchedulerSubmission {
  const { id, name, user, groups, queue, priority, label, tags, keepContainers, master } = submission;
  const ask = master.managed ? { resource: master.resource, label: master.label } : undefined;
  return { id, name, user, groups, queue, priority, label, tags, keepContainers, master: ask };
}

// Nobody could start an unmanaged ApplicationMaster again.
const allowsRetry = ({ submission, maxAttempts }: AppContext, failures: number): boolean =>
  submission.master.managed && !submission.neverRetried && failures < maxAttempts;

const storedOf = (event: AppEvent): StoredApp => eventOf(event, 'RECOVER').stored;

/** As they stood when the last one came. */
function storedFailures({ submission }: AppContext, stored: StoredApp): Pick<AppContext, 'failures' | 'failureTimes'> {
  const { failuresValidityMs } = submission;
  const times = failureTimesOf(stored);
  if (failuresValidityMs === undefined) return { failures: times.length };
  const last = stored.attempts.findLast(({ end }) => end)?.end?.at ?? 0;
  const failureTimes = times.filter((time) => last - time <= failuresValidityMs);
  return { failures: failureTimes.length, failureTimes };
}

function spawnAttempt(context: AppContext): Effect {
  const id = currentAttempt(context);
  const { submission, masterExpiryMs: expiryMs, epoch } = context;
  const { user, master } = submission;
  return spawn<AppAttemptInput>(rm.attempt(id), 'app-attempt', { id, user, master, expiryMs, epoch });
}

type Step = { context: AppContext; event: AppEvent };

const wasStoredAs =
  (state: Ending) =>
  ({ event }: Step): boolean =>
    endOf(storedOf(event))?.state === state;

const isSavedAs =
  (ending: Ending) =>
  ({ context, event }: Step): boolean =>
    context.ending === ending && (context.epoch === undefined || event.type === 'APP_UPDATE_SAVED');

const complete = (state: AppRecord['state']) =>
  tell<AppContext, AppEvent>(({ context }) => {
    const { submission, queue, priority, diagnostics, endedAttempts: attempts, nodes, finishedAt } = context;
    const { id } = submission;
    const finalStatus = state === 'FINISHED' ? context.finalStatus : state;
    return [
      send(rm.amService, { type: 'APP_REMOVED', applicationId: id }),
      ...members(nodes).map((nodeId) => send(rm.node(nodeId), { type: 'CLEANUP_APP', applicationId: id })),
      send(rm.apps, {
        type: 'APP_COMPLETED',
        record: { id, state, queue, priority, finalStatus, diagnostics, attempts, finishedAt },
      }),
    ];
  });

const killNow = { target: 'FINAL_SAVING', actions: ['recordReason', 'endAsKilled'] } as const;
const killAttempt = { target: 'KILLING', actions: ['recordReason', 'killAttempt'] } as const;
const attemptIsGone = { target: 'FINAL_SAVING', actions: ['recordAttempt', 'endAsKilled'] } as const;
const finishing = { target: 'FINAL_SAVING', actions: ['recordOutcome', 'endAsFinishing'] } as const;
const retryOrFail = [
  { guard: 'mayRetry', target: 'ACCEPTED', actions: ['recordAttempt', 'countFailure', 'nextAttempt', 'startAttempt'] },
  { target: 'FINAL_SAVING', actions: ['recordAttempt', 'countFailure', 'recordLastFailure', 'endAsFailed'] },
] as const;
const recover = ['restore', 'repeatKill', 'reportRecovered'] as const;
const onceSaved = [
  { guard: 'isSavedAsFinishing', target: 'FINISHING' },
  { guard: 'isSavedAsFailed', target: 'FAILED' },
  { guard: 'isSavedAsKilled', target: 'KILLED' },
] as const;

/** An application as the ResourceManager sees it, across all its attempts. */
export const app = setup({
  types: {} as ChartTypes<AppInput, AppContext, AppEvent>,
  guards: {
    mayRetry: ({ context, event }) => allowsRetry(context, failuresAfter(context, event).failures),
    hasNoStore: ({ context }) => context.epoch === undefined,
    isRecovered: ({ context }) => context.isRecovered === true,
    isFinishing: ({ context }) => context.ending === 'FINISHING',
    hadFinished: wasStoredAs('FINISHED'),
    hadFailed: wasStoredAs('FAILED'),
    hadBeenKilled: wasStoredAs('KILLED'),
    hadRunningAttempt: ({ event }) => runningAttempt(storedOf(event)) !== undefined,
    hadLastAttemptFail: ({ context, event }) =>
      storedOf(event).attempts.length > 0 && !allowsRetry(context, storedFailures(context, storedOf(event)).failures),
    hadBeenAccepted: ({ event }) => wasAccepted(storedOf(event)),
    isSavedAsFinishing: isSavedAs('FINISHING'),
    isSavedAsFinished: isSavedAs('FINISHED'),
    isSavedAsFailed: isSavedAs('FAILED'),
    isSavedAsKilled: isSavedAs('KILLED'),
  },
  actions: {
    ignore,
    joinScheduler: tell(({ context }) =>
      send(rm.amService, { type: 'APP_ADDED', application: schedulerSubmission(context.submission) }),
    ),
    saveSubmission: tell(({ context: { epoch, submission, startedAt } }) =>
      save(epoch, [[storeKey.submission(submission.id), { submission, startedAt }]], {
        to: rm.app(submission.id),
        type: 'APP_NEW_SAVED',
      }),
    ),
    // A move that crosses with the end must not overwrite that.
    savePlacement: tell(({ context: { epoch, submission, queue, priority, ending } }) =>
      ending ? [] : save(epoch, [[storeKey.state(submission.id), { queue, priority } satisfies StoredAppState]]),
    ),
    recordFinishTime: assign(({ context, event }) =>
      context.epoch === undefined ? {} : { finishedAt: (event as { now?: number }).now },
    ),
    saveEnd: tell(({ context }) => {
      const { epoch, submission, queue, priority, ending, finalStatus, diagnostics, finishedAt: at = 0 } = context;
      const state = ending === 'FAILED' || ending === 'KILLED' ? ending : 'FINISHED';
      const stored: StoredAppState = { queue, priority, end: { state, finalStatus, diagnostics, at } };
      const { id } = submission;
      return save(epoch, [[storeKey.state(id), stored]], { to: rm.app(id), type: 'APP_UPDATE_SAVED' });
    }),
    restore: assign(({ context, event }) => {
      const stored = storedOf(event);
      const { queue, priority } = stored.state ?? context;
      const end = endOf(stored);
      const { finalStatus, diagnostics } = end ?? context;
      const last = stored.attempts.at(-1);
      const attempts = { attempt: last ? attemptNumber(last.id) : 0, endedAttempts: endedAttemptsOf(stored) };
      return {
        queue,
        priority,
        finalStatus,
        diagnostics,
        finishedAt: end?.at,
        ...attempts,
        ...storedFailures(context, stored),
      };
    }),
    reportRecovered: tell(() => send(rm.appRecovery, { type: 'APP_RECOVERED' })),
    recoverAttempt: tell(({ context, event }) => {
      const stored = runningAttempt(storedOf(event));
      return stored ? [spawnAttempt(context), send(rm.attempt(stored.id), { type: 'RECOVER', stored })] : [];
    }),
    postponeKill: assign({ killedFor: ({ event }) => eventOf(event, 'KILL').diagnostics }),
    repeatKill: tell(({ context: { submission, killedFor: diagnostics } }) =>
      diagnostics === undefined ? [] : send(rm.app(submission.id), { type: 'KILL', diagnostics }),
    ),
    endAsFinishing: assign({ ending: 'FINISHING' }),
    endAsFinished: assign({ ending: 'FINISHED' }),
    endAsFailed: assign({ ending: 'FAILED' }),
    endAsKilled: assign({ ending: 'KILLED' }),
    recordPlacement: assign(({ event }) => {
      const { queue, priority } = eventOf(event, 'APP_ACCEPTED', 'APP_UPDATED');
      return { queue, priority };
    }),
    nextAttempt: assign({ attempt: ({ context }) => context.attempt + 1 }),
    startAttempt: tell(({ context }) => {
      const { submission, attempt, epoch } = context;
      const forgotten = attempt - ATTEMPTS_REMEMBERED;
      return [
        spawnAttempt(context),
        send(rm.attempt(currentAttempt(context)), { type: 'START' }),
        ...(forgotten > 0 ? save(epoch, [[storeKey.attempt(attemptId(submission.id, forgotten)), null]]) : []),
      ];
    }),
    killAttempt: tell(({ context }) => send(rm.attempt(currentAttempt(context)), { type: 'KILL' })),
    recordAttempt: assign(({ context, event }) => {
      const { attempt } = eventOf(event, 'ATTEMPT_FINISHED', 'ATTEMPT_FAILED', 'ATTEMPT_KILLED');
      return { endedAttempts: [...context.endedAttempts, attempt].slice(-ATTEMPTS_REMEMBERED) };
    }),
    countFailure: assign(({ context, event }) => failuresAfter(context, event)),
    recordLastFailure: assign({
      diagnostics: ({ context: { submission, maxAttempts, endedAttempts } }) => {
        const { id, master } = submission;
        const failed = master.managed
          ? `Application ${id} failed ${maxAttempts} times`
          : `Unmanaged application ${id} failed`;
        return `${failed} due to ${endedAttempts.at(-1)?.diagnostics}. Failing the application.`;
      },
    }),
    recordReason: assign({
      diagnostics: ({ event }) => eventOf(event, 'KILL', 'APP_REJECTED', 'APP_SAVE_FAILED').diagnostics,
    }),
    recordOutcome: assign(({ event }) => eventOf(event, 'ATTEMPT_UNREGISTERED').outcome),
    recordNode: assign(({ context: { nodes }, event }) => {
      const { nodeId } = eventOf(event, 'APP_RUNNING_ON_NODE');
      return { nodes: hasMember(nodes, nodeId) ? nodes : withMember(nodes, nodeId) };
    }),
    completeAsFinished: complete('FINISHED'),
    completeAsFailed: complete('FAILED'),
    completeAsKilled: complete('KILLED'),
  },
}).createMachine({
  id: 'app',
  context: ({ input }) => ({
    ...input,
    queue: input.submission.queue,
    priority: input.submission.priority ?? 0,
    attempt: 0,
    failures: 0,
    endedAttempts: [],
    nodes: EMPTY_BAG,
    finalStatus: 'UNDEFINED',
    diagnostics: '',
  }),
  initial: 'NEW',
  on: {
    APP_UPDATED: { actions: ['recordPlacement', 'savePlacement'] },
    APP_RUNNING_ON_NODE: { actions: 'recordNode' },
    UNDELIVERED: ignored,
  },
  states: {
    NEW: {
      description: 'Just submitted, or just read from the state store.',
      on: {
        START: { target: 'NEW_SAVING', actions: 'saveSubmission' },
        RECOVER: [
          { guard: 'hadFinished', target: 'FINISHED', actions: recover },
          { guard: 'hadFailed', target: 'FAILED', actions: recover },
          { guard: 'hadBeenKilled', target: 'KILLED', actions: recover },
          { guard: 'hadRunningAttempt', target: 'ACCEPTED', actions: ['restore', 'repeatKill', 'recoverAttempt'] },
          {
            guard: 'hadLastAttemptFail',
            target: 'FINAL_SAVING',
            actions: [...recover, 'recordLastFailure', 'endAsFailed'],
          },
          { guard: 'hadBeenAccepted', target: 'ACCEPTED', actions: [...recover, 'nextAttempt', 'startAttempt'] },
          { target: 'SUBMITTED', actions: recover },
        ],
        KILL: [
          { guard: 'isRecovered', actions: 'postponeKill' },
          { target: 'FINAL_SAVING', actions: ['saveSubmission', ...killNow.actions] },
        ],
      },
    },
    NEW_SAVING: {
      description: 'Its submission is being stored.',
      always: { guard: 'hasNoStore', target: 'SUBMITTED' },
      on: { APP_NEW_SAVED: 'SUBMITTED', APP_SAVE_FAILED: { target: 'FAILED', actions: 'recordReason' }, KILL: killNow },
    },
    SUBMITTED: {
      description: 'The scheduler is deciding on its queue.',
      entry: 'joinScheduler',
      on: {
        APP_ACCEPTED: {
          target: 'ACCEPTED',
          actions: ['recordPlacement', 'savePlacement', 'nextAttempt', 'startAttempt'],
        },
        APP_REJECTED: { target: 'FINAL_SAVING', actions: ['recordReason', 'endAsFailed'] },
        KILL: killNow,
      },
    },
    ACCEPTED: {
      description: 'In a queue, with an attempt whose ApplicationMaster has yet to register.',
      on: { ATTEMPT_REGISTERED: 'RUNNING', ATTEMPT_FAILED: retryOrFail, KILL: killAttempt },
    },
    RUNNING: {
      description: 'Its ApplicationMaster is at work.',
      on: { ATTEMPT_UNREGISTERED: finishing, ATTEMPT_FAILED: retryOrFail, KILL: killAttempt },
    },
    KILLING: {
      description: 'Waiting for its attempt to stop. Work that was done first still counts.',
      on: {
        ATTEMPT_KILLED: attemptIsGone,
        ATTEMPT_FAILED: attemptIsGone,
        ATTEMPT_UNREGISTERED: finishing,
        ATTEMPT_REGISTERED: ignored,
        KILL: ignored,
      },
    },
    FINAL_SAVING: {
      description: 'Its end is being stored. No client hears of it until then.',
      entry: ['recordFinishTime', 'saveEnd'],
      always: onceSaved,
      on: {
        APP_UPDATE_SAVED: [...onceSaved, { guard: 'isSavedAsFinished', target: 'FINISHED' }],
        ATTEMPT_FINISHED: { guard: 'isFinishing', actions: ['recordAttempt', 'endAsFinished'] },
        // A kill has overtaken these.
        START: ignored,
        APP_NEW_SAVED: ignored,
        APP_SAVE_FAILED: ignored,
        APP_ACCEPTED: ignored,
        APP_REJECTED: ignored,
        KILL: ignored,
      },
    },
    FINISHING: {
      description: 'Its outcome is known, and its ApplicationMaster has yet to exit.',
      on: { ATTEMPT_FINISHED: { target: 'FINISHED', actions: 'recordAttempt' }, KILL: ignored },
    },
    FINISHED: {
      description: 'Its ApplicationMaster ended it, with success or failure.',
      entry: 'completeAsFinished',
      type: 'final',
    },
    FAILED: { description: 'Rejected, or out of attempts.', entry: 'completeAsFailed', type: 'final' },
    KILLED: { description: 'Killed by a user.', entry: 'completeAsKilled', type: 'final' },
  },
});

tabulate(app);
