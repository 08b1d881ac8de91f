// The one way to have a scheduler decide: the service, which takes `SchedulingMessage`s.

import type { AnyActorLogic } from 'xstate';
import { rmContainer } from '../machines/rm-container.ts';
import { rm } from '../records/addresses.ts';
import type { ClusterState } from '../records/cluster-state.ts';
import { type AttemptId, applicationOfAttempt, type NodeId } from '../records/ids.ts';
import type { SchedulerConfig } from '../records/scheduler-config.ts';
import type { AppUpdate, SchedulingMessage } from '../records/scheduler-messages.ts';
import { publish, type TimelineEvent } from '../records/timeline.ts';
import type { Outbox } from '../runtime/outbox.ts';
import { type Handlers, service } from '../runtime/service.ts';
import { addAttempt, applyChanges, collect, findAttempt, removeApp, termsOf } from './common/applications.ts';
import { placementRefusal } from './common/asks.ts';
import { acquire, inOrder, preempt, unreserve } from './common/containers.ts';
import type { App } from './common/model.ts';
import {
  addNode,
  noteCompletions,
  noteLaunches,
  removeNode,
  repeatOrders,
  setDraining,
  updateNode,
  writeOffUnreported,
} from './common/nodes.ts';
import { mayAdminister } from './common/queues.ts';
import {
  endRecovery,
  forgetRecovery,
  lostItsQueue,
  noteHeld,
  recoverApps,
  releaseUnrecovered,
} from './common/recovery.ts';
import { clusterTotals, describeContainer, type ScheduledContainer, summarizeScheduler } from './common/reports.ts';
import type { SchedulerInput, SchedulerParts, SchedulerState, Step } from './common/state.ts';
import { expireContainers, preemptionRound, updateTimers } from './common/timers.ts';
import { SchedulerCopy } from './copy.ts';
import { SchedulerReader } from './reader.ts';
import { OTHER_SCHEDULER, schedulerFor } from './schedulers.ts';

export type { SchedulerCopy, SchedulerInput, SchedulerState };

/** The decisions that can be replaced from outside. Others are actions of the rm-container machine. */
export interface SchedulerPolicies {
  /** Runs in the step in which an ask's count falls below the number of its reservations (YARN-9432). */
  dropExcessReservations(drop: () => void): void;
  /** Whether a pass over many nodes tries this reservation again. A single-node heartbeat always tries its own. */
  revisitsReservation(scheduler: SchedulerReader, reservation: ScheduledContainer): boolean;
  /** Runs when a master releases a container that its node has yet to report to this ResourceManager (YARN-2249). */
  releaseUnrecovered(release: () => void): void;
  /** Whether a node that the scheduler has already is added again, and not refused (YARN-876). */
  addsNodeAgain(id: NodeId): boolean;
}

export interface SchedulerOptions {
  readonly policies?: Partial<SchedulerPolicies>;
  readonly rmContainer?: AnyActorLogic;
}

type StepHandlers = {
  [Type in SchedulingMessage['type']]: (step: Step, message: Extract<SchedulingMessage, { type: Type }>) => void;
};

/** Checks that the caller may change the application. `change` says why, if it makes no change. */
function updateApp({ state, out }: Step, update: AppUpdate, change: (app: App) => string | undefined): void {
  const { applicationId, caller, mayModify, replyTo } = update;
  const app = state.apps.get(applicationId);
  let diagnostics: string | undefined;
  if (!app) diagnostics = `${applicationId} is not in any queue`;
  else if (!caller || mayModify || mayAdminister(state, app, caller)) diagnostics = change(app);
  else diagnostics = `${caller.user} neither owns ${applicationId} nor administers ${app.queue.config.path}`;
  if (diagnostics) out.send(replyTo, { type: 'APP_UPDATE_REFUSED', applicationId, diagnostics });
  if (diagnostics || !app) return;
  const updated = { type: 'APP_UPDATED', applicationId, queue: app.queue.config.path, priority: app.priority } as const;
  out.send(replyTo, updated);
  out.send(rm.app(applicationId), updated);
}

function noSuchAttempt({ state, out }: Step, id: AttemptId): void {
  if (!lostItsQueue(state, applicationOfAttempt(id))) out.invalid();
}

const handlers: StepHandlers = {
  RECOVER_APPS(step, { applications, waitMs }) {
    recoverApps(step, applications, waitMs);
    step.out.send(rm.nodes, { type: 'APPS_RECOVERED' });
  },
  RECOVERY_DUE: endRecovery,
  APP_ADDED({ state, out }, { application }) {
    if (state.apps.has(application.id)) return out.invalid();
    const app = rm.app(application.id);
    const admission = state.scheduler.addApp(state, application);
    if (typeof admission === 'string') {
      return out.send(app, { type: 'APP_REJECTED', diagnostics: `${application.id} was rejected: ${admission}` });
    }
    out.send(app, { type: 'APP_ACCEPTED', queue: admission.queue.config.path, priority: admission.priority });
  },
  APP_ATTEMPT_ADDED(step, { attemptId }) {
    const app = step.state.apps.get(applicationOfAttempt(attemptId));
    if (!app || app.attempt) return noSuchAttempt(step, attemptId);
    addAttempt(step, app, attemptId);
    step.out.send(rm.attempt(attemptId), { type: 'ATTEMPT_ADDED' });
  },
  APP_ATTEMPT_REMOVED(step, { attemptId }) {
    const attempt = findAttempt(step.state, attemptId);
    if (attempt) step.state.scheduler.removeAttempt(step, attempt);
  },
  APP_REMOVED(step, { applicationId }) {
    const app = step.state.apps.get(applicationId);
    if (app) removeApp(step, app);
    forgetRecovery(step.state, applicationId);
  },
  UPDATE_PRIORITY(step, update) {
    updateApp(step, update, (app) => step.state.scheduler.setPriority(step.state, app, update.priority, update.caller));
  },
  MOVE_APP(step, update) {
    updateApp(step, update, (app) => step.state.scheduler.moveApp(step.state, app, update.queue, update.caller));
  },

  ACQUIRE_AM_CONTAINER(step, { attemptId }) {
    const attempt = findAttempt(step.state, attemptId);
    if (attempt) acquire(step, attempt, { master: true });
  },
  DESCRIBE_ATTEMPT(step, { attemptId, held }) {
    const { state, out } = step;
    const attempt = findAttempt(state, attemptId);
    if (!attempt) return noSuchAttempt(step, attemptId);
    if (held) noteHeld(step, attempt, held);
    out.send(rm.amService, { type: 'ATTEMPT_DESCRIBED', attemptId, terms: termsOf(state, attempt) });
  },
  ALLOCATE(step, changes) {
    const { state, out } = step;
    const { attemptId } = changes;
    const attempt = findAttempt(state, attemptId);
    if (!attempt) return noSuchAttempt(step, attemptId);
    const { asks } = changes;
    const diagnostics = state.scheduler.asksRefusal(state, attempt.app, asks) ?? placementRefusal(state, attempt, asks);
    if (diagnostics) return out.send(rm.amService, { type: 'ALLOCATION_REFUSED', attemptId, diagnostics });
    applyChanges(step, attempt, changes);
    out.send(rm.amService, { type: 'ALLOCATION', attemptId, allocation: collect(step, attempt, changes) });
  },

  NODE_ADDED(step, { node, occupied, ...report }) {
    if (step.state.nodes.has(node.id) && !step.parts.addsNodeAgain(node.id)) return step.out.invalid();
    addNode(step, node, occupied, report);
  },
  NODE_REMOVED(step, { nodeId, diagnostics }) {
    const node = step.state.nodes.get(nodeId);
    if (!node) return;
    removeNode(step, node, diagnostics);
    step.state.scheduler.activateAll(step.state);
  },
  NODE_RESTARTED(step, { nodeId, keptWork }) {
    const node = step.state.nodes.get(nodeId);
    if (node) (keptWork ? repeatOrders : writeOffUnreported)(step, node);
  },
  NODE_RESOURCE_UPDATE(step, { node: info }) {
    const node = step.state.nodes.get(info.id);
    if (!node) return;
    updateNode(step, node, info);
    step.state.scheduler.activateAll(step.state);
  },
  NODE_DRAINING(step, { nodeId, draining }) {
    const node = step.state.nodes.get(nodeId);
    if (node) setDraining(step, node, draining);
  },
  NODE_UPDATE(step, { nodeId, launched, completed, periodic }) {
    const { eager, nodes, scheduler } = step.state;
    noteLaunches(step, nodeId, launched);
    noteCompletions(step, nodeId, completed);
    if (eager) scheduler.placeEagerly(step);
    const node = nodes.get(nodeId);
    if (node && (periodic || !eager)) scheduler.placeOnHeartbeat(step, node, periodic);
  },

  PREEMPT_CONTAINER(step, { containerId }) {
    const container = step.state.containers.get(containerId);
    if (container) preempt(step, container);
  },
  PREEMPTION_DUE: preemptionRound,
  EXPIRY_DUE: (step, { deadline }) => expireContainers(step, deadline),
  REFRESH_QUEUES(step, { config, replyTo }) {
    const { scheduler } = step.state;
    const findings = schedulerFor(config) === scheduler ? scheduler.refreshQueues(step, config) : [OTHER_SCHEDULER];
    step.out.send(replyTo, findings.length > 0 ? { type: 'REFRESH_REFUSED', findings } : { type: 'QUEUES_REFRESHED' });
  },
};

function publishEnds(out: Outbox): void {
  for (const output of out.outputs) {
    if (output.type === 'SEND' && output.message.type === 'CONTAINER_FINISHED')
      out.emit(publish(output.message as TimelineEvent));
  }
}

function partsOf({ policies = {}, ...options }: SchedulerOptions): SchedulerParts {
  const { dropExcessReservations = (drop) => drop(), revisitsReservation, addsNodeAgain = () => false } = policies;
  return {
    dropExcessReservations: (step, { reservations, count }) =>
      dropExcessReservations(() => {
        for (const newest of reservations.slice(count).reverse()) unreserve(step, newest);
      }),
    revisitsReservation: (state, reservation) =>
      !revisitsReservation || revisitsReservation(new SchedulerReader(state), describeContainer(reservation)),
    releaseUnrecovered: (step, app, id) =>
      (policies.releaseUnrecovered ?? ((release) => release()))(() => releaseUnrecovered(step, app, id)),
    addsNodeAgain,
    rmContainer: options.rmContainer ?? rmContainer,
  };
}

export const copyScheduler = (config: SchedulerConfig, cluster: ClusterState): SchedulerCopy =>
  new SchedulerCopy(partsOf({}), config, cluster);

/** The scheduler that its configuration names, as a service that owns the rm-containers. */
export function scheduler(options: SchedulerOptions = {}) {
  const parts = partsOf(options);
  const on = Object.entries(handlers).map(([type, handle]) => [
    type,
    (state: SchedulerState, message: never, out: Outbox) => handle({ state, out, parts }, message),
  ]);
  return service<SchedulerInput, SchedulerState, SchedulingMessage, ReturnType<typeof clusterTotals>>({
    create: (input) => schedulerFor(input.config).create(input),
    on: Object.fromEntries(on) as Handlers<SchedulerState, SchedulingMessage>,
    afterEach(state, out) {
      const step = { state, out, parts };
      if (state.eager) state.scheduler.placeEagerly(step);
      updateTimers(step);
      if (state.timeline) publishEnds(out);
    },
    summarize: clusterTotals,
    details: summarizeScheduler,
    children: (state) => inOrder(state.containers.values()).map(({ actor }) => actor),
    codec: {
      save: (state) => state.scheduler.save(state),
      restore: (saved: SchedulerInput) => schedulerFor(saved.config).restore(saved as never, parts.rmContainer),
    },
  });
}
