import type { AnyActorLogic, SnapshotFrom } from 'xstate';
import {
  type AmSessionContext,
  type AmSessionEvent,
  type AmSessionInput,
  amSession,
  attemptIsOver,
} from '../../machines/am-session.ts';
import { rm } from '../../records/addresses.ts';
import { acknowledgements, type Finished } from '../../records/finished.ts';
import {
  type ApplicationId,
  type AttemptId,
  applicationOfAttempt,
  attemptNumber,
  attemptNumberOfContainer,
  type NodeId,
} from '../../records/ids.ts';
import type { AmServiceMessage, MasterCall, NodeNews } from '../../records/master-messages.ts';
import type { RecoverApps, SchedulerSubmission } from '../../records/scheduler-messages.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { RunningActor } from '../../runtime/running-actor.ts';
import { service } from '../../runtime/service.ts';
import { type Holding, holding } from './holding.ts';

const KIND = 'am-session';

export interface AmServiceInput extends Omit<AmSessionInput, 'attemptId'> {
  /** Whether it has to wait for the stored applications. */
  readonly store?: boolean;
}

export interface ServedApplication<Session = RunningActor<SnapshotFrom<typeof amSession>>> {
  readonly keepContainers: boolean;
  latestAttempt: number;
  session?: Session;
  /** What the next allocate response will carry. */
  unsent: Finished[];
  readonly updatedNodes: Map<NodeId, NodeNews>;
}

export interface AmServiceState extends AmServiceInput, Holding {
  readonly applications: Map<ApplicationId, ServedApplication>;
  /** The application of each attempt that has a session, so that no call has to take an id apart. */
  readonly byAttempt: Map<AttemptId, ServedApplication>;
}

type Saved = ServedApplication<{ value: string; context: AmSessionContext }>;

type Format1 = Omit<Saved, 'updatedNodes' | 'session'> & { session?: Session1 };
type Session1 = AmSessionContext &
  Pick<Saved, 'updatedNodes'> & { phase: string; callers: Record<string, Set<string>> };

function migrate({ session, ...application }: Format1, settings: AmServiceInput): Saved {
  if (!session) return { ...application, updatedNodes: new Map() };
  const { phase, callers, updatedNodes, ...rest } = session;
  const waiting = Object.fromEntries(Object.entries(callers).map(([call, who]) => [`${call}Callers`, [...who]]));
  const value = phase === 'unregistered' ? 'NEW' : phase.toUpperCase();
  const saved = { status: 'active', value, context: { ...settings, ...rest, ...waiting }, children: {} };
  return { ...application, session: saved, updatedNodes };
}

const mapValues = <Key, From, To>(map: Map<Key, From>, change: (value: From) => To): Map<Key, To> =>
  new Map([...map].map(([key, value]) => [key, change(value)]));

export const sessionOf = (state: AmServiceState, attemptId: AttemptId): AmSessionContext | undefined =>
  state.byAttempt.get(attemptId)?.session?.snapshot.context;

function step(application: ServedApplication | undefined, event: AmSessionEvent, out: Outbox): void {
  if (application?.session) out.stepChild(rm.amService, application.session, event);
}

const pass = (state: AmServiceState, event: AmSessionEvent & { attemptId: AttemptId }, out: Outbox): void =>
  step(state.byAttempt.get(event.attemptId), event, out);

function serve(state: AmServiceState, call: MasterCall, out: Outbox): void {
  const application = state.byAttempt.get(call.attemptId);
  if (application) step(application, call, out);
  else out.send(call.replyTo, attemptIsOver(call.attemptId));
}

function addApplication(state: AmServiceState, { id, keepContainers = false }: SchedulerSubmission): ServedApplication {
  const application = { keepContainers, latestAttempt: 0, unsent: [], updatedNodes: new Map() };
  state.applications.set(id, application);
  return application;
}

function acknowledge(finished: readonly Finished[], out: Outbox): void {
  for (const effect of acknowledgements(finished)) out.emit(effect);
}

/** No receipt will come now, so what is outstanding passes to the next attempt or is acknowledged here. */
function closeSession(state: AmServiceState, application: ServedApplication | undefined, out: Outbox): void {
  if (!application?.session) return;
  const { attemptId, sent } = application.session.snapshot.context;
  state.byAttempt.delete(attemptId);
  application.unsent = [...sent, ...application.unsent];
  application.updatedNodes.clear();
  if (!application.keepContainers) acknowledge(application.unsent.splice(0), out);
  step(application, { type: 'APP_ATTEMPT_REMOVED' }, out);
  out.stopChild(application.session);
  application.session = undefined;
}

/** Hadoop's ApplicationMasterService. It owns each attempt's session, and keeps the news for its ApplicationMaster. */
export function amService(logic: AnyActorLogic = amSession) {
  function openSession(state: AmServiceState, application: ServedApplication, attemptId: AttemptId, out: Outbox): void {
    const { expiryMs, responseIdModulus } = state;
    state.byAttempt.set(attemptId, application);
    application.latestAttempt = attemptNumber(attemptId);
    application.session = out.spawnChild(rm.amSession(attemptId), KIND, logic, {
      expiryMs,
      responseIdModulus,
      attemptId,
    });
  }

  const { on, release } = holding<AmServiceState, Exclude<AmServiceMessage, RecoverApps>>({
    APP_ADDED(state, { application }, out) {
      addApplication(state, application);
      out.send(rm.scheduler, { type: 'APP_ADDED', application });
    },
    // An application and its attempts speak on different channels, so a later word can overtake an earlier one.
    APP_ATTEMPT_ADDED(state, { attemptId }, out) {
      const application = state.applications.get(applicationOfAttempt(attemptId));
      if (!application || attemptNumber(attemptId) <= application.latestAttempt) return;
      closeSession(state, application, out);
      openSession(state, application, attemptId, out);
      out.send(rm.scheduler, { type: 'APP_ATTEMPT_ADDED', attemptId });
    },
    APP_ATTEMPT_REMOVED: (state, { attemptId }, out) => closeSession(state, state.byAttempt.get(attemptId), out),
    APP_REMOVED(state, { applicationId }, out) {
      const application = state.applications.get(applicationId);
      if (!application) return;
      closeSession(state, application, out);
      acknowledge(application.unsent, out);
      state.applications.delete(applicationId);
      out.send(rm.scheduler, { type: 'APP_REMOVED', applicationId });
    },

    REGISTER_AM: serve,
    ALLOCATE_CALL: serve,
    FINISH_AM: serve,
    ALLOCATION_REFUSED: pass,
    ALLOCATION_READY: pass,
    UNREGISTER_NOTED: pass,
    AM_SILENT: pass,
    ATTEMPT_DESCRIBED(state, event, out) {
      const application = state.byAttempt.get(event.attemptId);
      step(application, event, out);
      if (application?.unsent.length) step(application, { type: 'ALLOCATION_READY' }, out);
    },
    ALLOCATION(state, { attemptId, allocation }, out) {
      const application = state.byAttempt.get(attemptId);
      if (!application) return;
      const updatedNodes = [...application.updatedNodes.values()].sort((a, b) => (a.node.id < b.node.id ? -1 : 1));
      if (updatedNodes.length > 0) application.updatedNodes.clear();
      const finished = application.unsent.splice(0);
      step(application, { type: 'ALLOCATION', allocation, finished, updatedNodes }, out);
    },
    CONTAINER_FINISHED({ applications }, { applicationId, completion, reportedBy }, out) {
      const application = applications.get(applicationId);
      const isOfSession = application?.session && application.latestAttempt === attemptNumberOfContainer(completion.id);
      const isAwaited = isOfSession || application?.keepContainers;
      if (!application || !isAwaited) return acknowledge([{ completion, reportedBy }], out);
      application.unsent.push({ completion, reportedBy });
      step(application, { type: 'ALLOCATION_READY' }, out);
    },
    NODE_STATE_CHANGED({ applications }, { node, state, healthReport }) {
      for (const { session, updatedNodes } of applications.values()) {
        if (session?.snapshot.value === 'REGISTERED') updatedNodes.set(node.id, { node, state, healthReport });
      }
    },
  });

  return service<AmServiceInput, AmServiceState, AmServiceMessage, { applications: number }>({
    create: (input) => ({
      ...input,
      applications: new Map(),
      byAttempt: new Map(),
      held: input.store ? [] : undefined,
    }),
    on: {
      ...on,
      RECOVER_APPS(state, message, out) {
        for (const { application, attempt } of message.applications) {
          const served = addApplication(state, application);
          if (attempt) openSession(state, served, attempt.id, out);
        }
        out.send(rm.scheduler, message);
        release(state, out);
      },
    },
    summarize: ({ applications }) => ({ applications: applications.size }),
    details: ({ applications }) => ({
      unsent: Object.fromEntries(mapValues(applications, ({ unsent }) => unsent.length)),
    }),
    children: ({ applications }) => [...applications.values()].flatMap(({ session }) => session ?? []),
    codec: {
      save: ({ applications, byAttempt, ...settings }) => ({
        ...settings,
        applications: mapValues(applications, (each) => ({ ...each, session: each.session?.save() })),
      }),
      restore({ applications, ...settings }: AmServiceInput & { applications: Map<ApplicationId, Saved | Format1> }) {
        const state: AmServiceState = { ...settings, applications: new Map(), byAttempt: new Map() };
        for (const [id, each] of applications) {
          const { session: saved, ...rest } = 'updatedNodes' in each ? each : migrate(each, settings);
          const application: ServedApplication = rest;
          state.applications.set(id, application);
          if (!saved) continue;
          application.session = new RunningActor(rm.amSession(saved.context.attemptId), KIND, logic, { saved });
          state.byAttempt.set(saved.context.attemptId, application);
        }
        return state;
      },
    },
  });
}
