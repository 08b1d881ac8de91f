import { type AppContext, currentAttempt } from '../../machines/app.ts';
import type { AppAttemptContext } from '../../machines/app-attempt.ts';
import { rm } from '../../records/addresses.ts';
import type { ApplicationState } from '../../records/application.ts';
import { type ApplicationId, byAge } from '../../records/ids.ts';
import type { ApplicationReport, AttemptReport, SubmissionReport } from '../../records/reports.ts';
import { NO_RESOURCE } from '../../records/resource.ts';
import { lifecycleAt, type SystemView, serviceAt } from '../../runtime/view.ts';
import { type AmServiceState, sessionOf } from '../resource-manager/am-service.ts';
import type { AppManagerState } from '../resource-manager/app-manager.ts';
import { schedulerOf } from './nodes.ts';

const IDLE = { allocated: NO_RESOURCE, reserved: NO_RESOURCE, containers: 0, reservations: 0, waiting: [] };

function attemptsOf(view: SystemView, app: AppContext): AttemptReport[] {
  const current = lifecycleAt<AppAttemptContext>(view, rm.attempt(currentAttempt(app)));
  if (!current) return [...app.endedAttempts];
  const { id, diagnostics, masterContainer, endpoint: registered } = current.context;
  const service = current.value === 'RUNNING' ? serviceAt<AmServiceState>(view, rm.amService) : undefined;
  const trackingUrl = service && sessionOf(service, id)?.trackingUrl;
  const endpoint = registered && trackingUrl ? { ...registered, trackingUrl } : registered;
  // Its end is no news until it is stored.
  const before = endpoint ? 'RUNNING' : masterContainer ? 'LAUNCHED' : 'SCHEDULED';
  const state = current.value === 'FINAL_SAVING' ? before : (current.value as AttemptReport['state']);
  return [...app.endedAttempts, { id, state, diagnostics, masterContainer, endpoint }];
}

function clientState(state: ApplicationState, attempts: readonly AttemptReport[]): ApplicationReport['state'] {
  if (state === 'FINAL_SAVING' && attempts.length === 0) return 'SUBMITTED';
  if (state === 'KILLING' || state === 'FINAL_SAVING') return attempts.at(-1)?.endpoint ? 'RUNNING' : 'ACCEPTED';
  return state === 'FINISHING' ? 'FINISHED' : state;
}

function liveReport(view: SystemView, id: ApplicationId, admission: SubmissionReport): ApplicationReport {
  const app = lifecycleAt<AppContext>(view, rm.app(id));
  const nothingYet = { finalStatus: 'UNDEFINED', diagnostics: '', progress: 0, queue: '', priority: 0 } as const;
  // Its last word is on its way to the history.
  if (!app) return { ...admission, ...IDLE, ...nothingYet, id, state: 'RUNNING', attempts: [] };
  const scheduler = schedulerOf(view);
  const scheduled = scheduler.application(id);
  const waiting = scheduler.why(id);
  const attempts = attemptsOf(view, app.context);
  const service = serviceAt<AmServiceState>(view, rm.amService);
  const { finalStatus, diagnostics } = app.value === 'FINAL_SAVING' ? nothingYet : app.context;
  const { queue, priority } = scheduled ?? app.context;
  // A leading spread with new keys after it is several times slower in V8.
  return {
    id,
    ...admission,
    state: clientState(app.value as ApplicationState, attempts),
    queue,
    priority,
    finalStatus,
    diagnostics: diagnostics || [...new Set(waiting.map(({ message }) => message))].join('\n'),
    progress:
      app.value === 'FINISHING' ? 1 : ((service && sessionOf(service, currentAttempt(app.context)))?.progress ?? 0),
    attempts,
    allocated: scheduled?.allocated ?? NO_RESOURCE,
    reserved: scheduled?.reserved ?? NO_RESOURCE,
    containers: scheduled?.containers ?? 0,
    reservations: scheduled?.reservations ?? 0,
    waiting,
  };
}

/** Undefined for an application that was never submitted, or that has left the history. */
export function applicationReport(view: SystemView, id: ApplicationId): ApplicationReport | undefined {
  const manager = serviceAt<AppManagerState>(view, rm.apps);
  const completed = manager?.history.get(id);
  if (completed) return { ...completed, ...IDLE, progress: 1 };
  const admission = manager?.live.get(id);
  return admission && liveReport(view, id, admission);
}

/** What is kept of an application's submission, for much less than a report costs. */
export function admissionOf(view: SystemView, id: ApplicationId): SubmissionReport | undefined {
  const manager = serviceAt<AppManagerState>(view, rm.apps);
  return manager?.live.get(id) ?? manager?.history.get(id);
}

/** Oldest first, whether under way or in the history. */
export function applicationIds(view: SystemView): ApplicationId[] {
  const manager = serviceAt<AppManagerState>(view, rm.apps);
  return [...(manager?.history.keys() ?? []), ...(manager?.live.keys() ?? [])].sort(byAge);
}

export const applicationReports = (view: SystemView, ids = applicationIds(view)): ApplicationReport[] =>
  ids.flatMap((id) => applicationReport(view, id) ?? []);
