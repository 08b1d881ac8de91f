import { setup } from 'xstate';
import { rm } from '../records/addresses.ts';
import type { Outcome, Submission } from '../records/application.ts';
import { type Bag, EMPTY_BAG, hasMember, members, withMember } from '../records/bag.ts';
import { type AttemptId, attemptId } from '../records/ids.ts';
import type { AppEvent, AppRecord, AttemptRecord } from '../records/resource-manager-messages.ts';
import { send, spawn } from '../runtime/effects.ts';
import { tabulate } from '../runtime/tabulate.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, tell } from '../runtime/tell.ts';
import type { AppAttemptInput } from './app-attempt.ts';

/** Attempts that the cluster cut short don't count towards the limit, so their number needs a bound of its own. */
const ATTEMPTS_REMEMBERED = 100;

export interface AppInput {
  readonly submission: Submission;
  readonly maxAttempts: number;
  readonly masterExpiryMs: number;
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

const complete = (state: AppRecord['state']) =>
  tell<AppContext, AppEvent>(({ context }) => {
    const { submission, queue, priority, diagnostics, endedAttempts: attempts, nodes } = context;
    const { id } = submission;
    const finalStatus = state === 'FINISHED' ? context.finalStatus : state;
    return [
      send(rm.amService, { type: 'APP_REMOVED', applicationId: id }),
      ...members(nodes).map((nodeId) => send(rm.node(nodeId), { type: 'CLEANUP_APP', applicationId: id })),
      send(rm.apps, {
        type: 'APP_COMPLETED',
        record: { id, state, queue, priority, finalStatus, diagnostics, attempts },
      }),
    ];
  });

const killNow = { target: 'KILLED', actions: 'recordReason' } as const;
const killAttempt = { target: 'KILLING', actions: ['recordReason', 'killAttempt'] } as const;
const finishing = { target: 'FINISHING', actions: 'recordOutcome' } as const;
const retryOrFail = [
  { guard: 'mayRetry', target: 'ACCEPTED', actions: ['recordAttempt', 'countFailure', 'nextAttempt', 'startAttempt'] },
  { target: 'FAILED', actions: ['recordAttempt', 'countFailure', 'recordLastFailure'] },
] as const;

/** An application as the ResourceManager sees it, across all its attempts. */
export const app = setup({
  types: {} as ChartTypes<AppInput, AppContext, AppEvent>,
  guards: {
    // Nobody could start an unmanaged ApplicationMaster again.
    mayRetry: ({ context, event }) =>
      context.submission.master.managed &&
      !context.submission.neverRetried &&
      failuresAfter(context, event).failures < context.maxAttempts,
  },
  actions: {
    ignore,
    joinScheduler: tell(({ context: { submission } }) => {
      const { id, name, user, groups, queue, priority, label, tags, keepContainers, master } = submission;
      const ask = master.managed ? { resource: master.resource, label: master.label } : undefined;
      const application = { id, name, user, groups, queue, priority, label, tags, keepContainers, master: ask };
      return send(rm.amService, { type: 'APP_ADDED', application });
    }),
    recordPlacement: assign(({ event }) => {
      const { queue, priority } = eventOf(event, 'APP_ACCEPTED', 'APP_UPDATED');
      return { queue, priority };
    }),
    nextAttempt: assign({ attempt: ({ context }) => context.attempt + 1 }),
    startAttempt: tell(({ context }) => {
      const id = currentAttempt(context);
      const { user, master } = context.submission;
      return [
        spawn<AppAttemptInput>(rm.attempt(id), 'app-attempt', { id, user, master, expiryMs: context.masterExpiryMs }),
        send(rm.attempt(id), { type: 'START' }),
      ];
    }),
    killAttempt: tell(({ context }) => send(rm.attempt(currentAttempt(context)), { type: 'KILL' })),
    recordAttempt: assign(({ context, event }) => {
      const { attempt } = eventOf(event, 'ATTEMPT_FINISHED', 'ATTEMPT_FAILED', 'ATTEMPT_KILLED');
      return { endedAttempts: [...context.endedAttempts, attempt].slice(-ATTEMPTS_REMEMBERED) };
    }),
    countFailure: assign(({ context, event }) => failuresAfter(context, event)),
    recordLastFailure: assign(({ context, event }) => {
      const { diagnostics } = eventOf(event, 'ATTEMPT_FAILED').attempt;
      return { diagnostics: `Attempt ${context.attempt} failed, and no more are allowed. ${diagnostics}` };
    }),
    recordReason: assign({ diagnostics: ({ event }) => eventOf(event, 'KILL', 'APP_REJECTED').diagnostics }),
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
    APP_UPDATED: { actions: 'recordPlacement' },
    APP_RUNNING_ON_NODE: { actions: 'recordNode' },
    UNDELIVERED: ignored,
  },
  states: {
    NEW: {
      description: 'Just submitted.',
      on: { START: { target: 'SUBMITTED', actions: 'joinScheduler' }, KILL: killNow },
    },
    SUBMITTED: {
      description: 'The scheduler is deciding on its queue.',
      on: {
        APP_ACCEPTED: { target: 'ACCEPTED', actions: ['recordPlacement', 'nextAttempt', 'startAttempt'] },
        APP_REJECTED: { target: 'FAILED', actions: 'recordReason' },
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
        ATTEMPT_KILLED: { target: 'KILLED', actions: 'recordAttempt' },
        ATTEMPT_FAILED: { target: 'KILLED', actions: 'recordAttempt' },
        ATTEMPT_UNREGISTERED: finishing,
        ATTEMPT_REGISTERED: ignored,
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
