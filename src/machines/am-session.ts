import { setup } from 'xstate';
import { rm } from '../records/addresses.ts';
import { acknowledgements, type Finished } from '../records/finished.ts';
import { type AttemptId, applicationOfAttempt } from '../records/ids.ts';
import type { AllocateResponse, MasterCall, MasterReply, NodeNews, Refusal } from '../records/master-messages.ts';
import { nextResponseId } from '../records/response-id.ts';
import type { Allocation, AttemptTerms } from '../records/scheduler-messages.ts';
import { type Address, cancel, type Effect, send, timer } from '../runtime/effects.ts';
import { tabulate } from '../runtime/tabulate.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, tell } from '../runtime/tell.ts';

export interface AmSessionInput {
  readonly attemptId: AttemptId;
  /** How long a registered ApplicationMaster may go without calling. */
  readonly expiryMs: number;
  readonly responseIdModulus?: number;
}

export interface AmSessionContext extends AmSessionInput {
  /** Who waits for the answer to each kind of call. A retry joins the call that it repeats. */
  readonly registerCallers: readonly Address<MasterReply>[];
  readonly allocateCallers: readonly Address<MasterReply>[];
  readonly finishCallers: readonly Address<MasterReply>[];
  readonly wake?: Address<MasterReply>;
  /** Whether the ApplicationMaster has been told to call, and has yet to. */
  readonly woken: boolean;
  readonly lastResponse?: AllocateResponse;
  /** The completions in `lastResponse`. The next call is their receipt. */
  readonly sent: readonly Finished[];
  readonly progress: number;
  /** The latest that an allocate call gave. */
  readonly trackingUrl?: string;
}

export type AmSessionEvent =
  | MasterCall
  | { type: 'ATTEMPT_DESCRIBED'; terms: AttemptTerms }
  /** The scheduler's answer, with what the AM service has gathered since the last. */
  | { type: 'ALLOCATION'; allocation: Allocation; finished: readonly Finished[]; updatedNodes: readonly NodeNews[] }
  | { type: 'ALLOCATION_REFUSED'; diagnostics: string }
  | { type: 'ALLOCATION_READY' }
  | { type: 'UNREGISTER_NOTED' }
  | { type: 'AM_SILENT' }
  | { type: 'APP_ATTEMPT_REMOVED' };

type Callers = AmSessionContext['allocateCallers'];

const NONE = [] as const;

const refusal = (exception: Refusal, diagnostics: string): MasterReply => ({
  type: 'AM_REFUSED',
  exception,
  diagnostics,
});

export const attemptIsOver = (attemptId: AttemptId): MasterReply =>
  refusal('ApplicationAttemptNotFoundException', `${attemptId} is not running.`);

const callOf = (event: AmSessionEvent) => eventOf(event, 'ALLOCATE_CALL', 'REGISTER_AM', 'FINISH_AM');
const answer = (callers: Callers, reply: MasterReply): Effect[] => callers.map((caller) => send(caller, reply));
const expectedId = ({ lastResponse }: AmSessionContext): number => lastResponse?.responseId ?? 0;

function withCaller(callers: Callers, event: AmSessionEvent): Callers {
  const { replyTo } = callOf(event);
  return callers.includes(replyTo) ? callers : [...callers, replyTo];
}

const allocateCall = <const First extends readonly string[]>(...first: First) =>
  [
    { guard: 'isAnswered', actions: [...first, 'repeatResponse'] },
    { guard: 'isOutOfStep', actions: [...first, 'refuseResponseId'] },
    { guard: 'isUnderWay', actions: [...first, 'joinAllocateCall'] },
    { actions: [...first, 'acknowledgeSent', 'beginAllocateCall', 'allocate'] },
  ] as const;

const onceRegistered = {
  REGISTER_AM: [
    { guard: 'isSameRegistration', actions: ['joinRegisterCall', 'describeAttempt'] },
    { actions: 'refuseSecondRegistration' },
  ],
  ATTEMPT_DESCRIBED: { actions: ['answerRegisterCall', 'endRegisterCall'] },
  ALLOCATION: { actions: ['keepResponse', 'answerAllocateCall', 'endAllocateCall'] },
  ALLOCATION_REFUSED: { actions: ['refuseAsks', 'endAllocateCall'] },
} as const;

const close = { target: 'CLOSED', actions: 'refuseCallers' } as const;

const expectingNoCall = { ALLOCATION_READY: ignored, AM_SILENT: ignored, APP_ATTEMPT_REMOVED: close } as const;

/** The AM service's side of one attempt's conversation with its ApplicationMaster. Each call takes effect once. */
export const amSession = setup({
  types: {} as ChartTypes<AmSessionInput, AmSessionContext, AmSessionEvent>,
  guards: {
    isSameRegistration: ({ context, event }) => {
      const { isRetry, replyTo } = eventOf(event, 'REGISTER_AM');
      return isRetry || replyTo === context.wake || context.registerCallers.includes(replyTo);
    },
    isAnswered: ({ context: { lastResponse, responseIdModulus }, event }) =>
      nextResponseId(eventOf(event, 'ALLOCATE_CALL').responseId, responseIdModulus) === lastResponse?.responseId,
    isOutOfStep: ({ context, event }) => eventOf(event, 'ALLOCATE_CALL').responseId !== expectedId(context),
    isUnderWay: ({ context }) => context.allocateCallers.length > 0,
    mayWake: ({ context }) => !!context.wake && !context.woken,
  },
  actions: {
    ignore,
    armExpiry: tell(({ context: { attemptId, expiryMs } }) =>
      timer(attemptId, expiryMs, { type: 'AM_SILENT', attemptId }),
    ),
    cancelExpiry: tell(({ context }) => cancel(context.attemptId)),
    expire: tell(({ context }) => send(rm.attempt(context.attemptId), { type: 'EXPIRE' })),
    noteWoken: assign({ woken: true }),
    wake: tell(({ context }) => send(context.wake as Address<MasterReply>, { type: 'ALLOCATE_NOW' })),

    beginRegisterCall: assign(({ event }) => {
      const { replyTo, wake } = eventOf(event, 'REGISTER_AM');
      return { registerCallers: [replyTo], wake };
    }),
    joinRegisterCall: assign({ registerCallers: ({ context, event }) => withCaller(context.registerCallers, event) }),
    register: tell(({ context: { attemptId }, event }) =>
      send(rm.attempt(attemptId), { type: 'REGISTERED', endpoint: eventOf(event, 'REGISTER_AM').endpoint }),
    ),
    describeAttempt: tell(({ context: { attemptId }, event }) =>
      send(rm.scheduler, { type: 'DESCRIBE_ATTEMPT', attemptId, held: eventOf(event, 'REGISTER_AM').held }),
    ),
    answerRegisterCall: tell(({ context, event }) =>
      answer(context.registerCallers, { type: 'AM_REGISTERED', terms: eventOf(event, 'ATTEMPT_DESCRIBED').terms }),
    ),
    endRegisterCall: assign({ registerCallers: NONE }),

    acknowledgeSent: tell(({ context }) => acknowledgements(context.sent)),
    beginAllocateCall: assign(({ context, event }) => {
      const { progress, trackingUrl } = eventOf(event, 'ALLOCATE_CALL');
      const allocateCallers = withCaller(context.allocateCallers, event);
      return { allocateCallers, progress, trackingUrl: trackingUrl || context.trackingUrl, woken: false, sent: NONE };
    }),
    joinAllocateCall: assign({ allocateCallers: ({ context, event }) => withCaller(context.allocateCallers, event) }),
    allocate: tell(({ event }) => {
      const { attemptId, asks, releases, blacklist, updates } = eventOf(event, 'ALLOCATE_CALL');
      return send(rm.scheduler, { type: 'ALLOCATE', attemptId, asks, releases, blacklist, updates });
    }),
    keepResponse: assign(({ context, event }) => {
      const { allocation, finished, updatedNodes } = eventOf(event, 'ALLOCATION');
      const responseId = nextResponseId(expectedId(context), context.responseIdModulus);
      const completed = finished.map(({ completion }) => completion);
      return {
        sent: finished,
        lastResponse: { type: 'ALLOCATE_RESPONSE', responseId, completed, updatedNodes, ...allocation },
      };
    }),
    answerAllocateCall: tell(({ context }) =>
      answer(context.allocateCallers, context.lastResponse as AllocateResponse),
    ),
    repeatResponse: tell(({ context, event }) => send(callOf(event).replyTo, context.lastResponse as AllocateResponse)),
    endAllocateCall: assign({ allocateCallers: NONE }),

    joinFinishCall: assign({ finishCallers: ({ context, event }) => withCaller(context.finishCallers, event) }),
    unregister: tell(({ context, event }) => {
      const { attemptId, outcome, trackingUrl } = eventOf(event, 'FINISH_AM');
      return send(rm.attempt(attemptId), {
        type: 'UNREGISTERED',
        outcome,
        trackingUrl: trackingUrl || context.trackingUrl,
      });
    }),
    answerFinishCall: tell(({ context }) => answer(context.finishCallers, { type: 'AM_FINISHED' })),
    endFinishCall: assign({ finishCallers: NONE }),
    removeAttempt: tell(({ context: { attemptId } }) => send(rm.scheduler, { type: 'APP_ATTEMPT_REMOVED', attemptId })),

    refuseUnregistered: tell(({ context, event }) => {
      const diagnostics = `AM is not registered for known application attempt: ${context.attemptId}`;
      return send(callOf(event).replyTo, refusal('ApplicationMasterNotRegisteredException', diagnostics));
    }),
    refuseSecondRegistration: tell(({ context, event }) => {
      const diagnostics = `Application Master is already registered : ${applicationOfAttempt(context.attemptId)}`;
      return send(callOf(event).replyTo, refusal('InvalidApplicationMasterRequestException', diagnostics));
    }),
    refuseResponseId: tell(({ context, event }) => {
      const { attemptId, responseId, replyTo } = eventOf(event, 'ALLOCATE_CALL');
      const diagnostics = `Invalid responseId in AllocateRequest from application attempt: ${attemptId} expect responseId to be ${expectedId(context)} but get ${responseId}`;
      return send(replyTo, refusal('InvalidApplicationMasterRequestException', diagnostics));
    }),
    refuseAsks: tell(({ context, event }) => {
      const { diagnostics } = eventOf(event, 'ALLOCATION_REFUSED');
      return answer(context.allocateCallers, refusal('InvalidResourceRequestException', diagnostics));
    }),
    refuseCallers: tell(({ context: { attemptId, registerCallers, allocateCallers, finishCallers } }) =>
      answer([...registerCallers, ...allocateCallers, ...finishCallers], attemptIsOver(attemptId)),
    ),
  },
}).createMachine({
  id: 'am-session',
  context: ({ input: { attemptId, expiryMs, responseIdModulus } }) => ({
    attemptId,
    expiryMs,
    responseIdModulus,
    registerCallers: NONE,
    allocateCallers: NONE,
    finishCallers: NONE,
    woken: false,
    sent: NONE,
    progress: 0,
  }),
  initial: 'NEW',
  states: {
    NEW: {
      description: 'The attempt exists, and its ApplicationMaster has yet to register.',
      on: {
        REGISTER_AM: {
          target: 'REGISTERED',
          actions: ['beginRegisterCall', 'armExpiry', 'register', 'describeAttempt'],
        },
        ALLOCATE_CALL: { actions: 'refuseUnregistered' },
        FINISH_AM: { actions: 'refuseUnregistered' },
        ...expectingNoCall,
      },
    },
    REGISTERED: {
      description: 'The ApplicationMaster must keep calling, or its attempt expires.',
      on: {
        FINISH_AM: { target: 'FINISHING', actions: ['joinFinishCall', 'cancelExpiry', 'unregister'] },
        ALLOCATE_CALL: allocateCall('armExpiry'),
        ALLOCATION_READY: [{ guard: 'mayWake', actions: ['noteWoken', 'wake'] }, ignored],
        AM_SILENT: { actions: 'expire' },
        // Its next call is refused, which is how it learns that the attempt is over.
        APP_ATTEMPT_REMOVED: [{ guard: 'mayWake', target: 'CLOSED', actions: ['refuseCallers', 'wake'] }, close],
        ...onceRegistered,
      },
    },
    FINISHING: {
      description: 'The attempt has been told the outcome, and has yet to confirm it.',
      on: {
        UNREGISTER_NOTED: { target: 'FINISHED', actions: ['answerFinishCall', 'endFinishCall'] },
        FINISH_AM: { actions: 'joinFinishCall' },
        ALLOCATE_CALL: allocateCall(),
        ...onceRegistered,
        ...expectingNoCall,
      },
    },
    FINISHED: {
      description: 'The outcome is recorded. Calls are still answered until the attempt ends.',
      on: {
        FINISH_AM: { actions: ['joinFinishCall', 'answerFinishCall', 'endFinishCall'] },
        ALLOCATE_CALL: allocateCall(),
        ...onceRegistered,
        ...expectingNoCall,
      },
    },
    CLOSED: {
      description: 'The attempt is over, and the scheduler has been told.',
      entry: ['cancelExpiry', 'removeAttempt'],
      type: 'final',
    },
  },
});

tabulate(amSession, { readsNow: false });
