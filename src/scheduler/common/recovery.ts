// Takes back the work of earlier ResourceManagers. The store knows only applications: their containers are learned from
// the nodes, and which of those are still wanted from the ApplicationMasters, in either order.

import { rm } from '../../records/addresses.ts';
import { type Completion, type Container, ExitStatus, type RunningContainer } from '../../records/container.ts';
import {
  type ApplicationId,
  applicationOfContainer,
  attemptNumber,
  attemptNumberOfContainer,
  attemptOfContainer,
  type ContainerId,
  epochOf,
} from '../../records/ids.ts';
import type { FirstReport, RecoveredApplication } from '../../records/scheduler-messages.ts';
import { awaitLaunch, inOrder, isMaster, revoke, spawnContainer, tellContainer } from './containers.ts';
import { type App, Attempt, type Node, type SchedulerContainer } from './model.ts';
import type { RecoveringApp, SchedulerState, Step } from './state.ts';

export const RELEASED = 'Container released by application';

export function recoverApps(step: Step, applications: readonly RecoveredApplication[], waitMs: number): void {
  const { state, out } = step;
  if (applications.length === 0) return;
  state.recovery = { apps: new Map(), masters: new Map(), waitMs, isOver: false };
  const { apps, masters } = state.recovery;
  for (const { application, placement, attempt, endedMasters } of applications) {
    const master = attempt?.masterContainer;
    apps.set(application.id, { master: master?.id, settled: new Set(endedMasters) });
    const app = state.scheduler.recoverApp(state, application, placement);
    if (typeof app === 'string') {
      out.send(rm.app(application.id), { type: 'KILL', diagnostics: `Killed on recovery: ${app}` });
      continue;
    }
    if (!placement)
      out.send(rm.app(application.id), { type: 'APP_UPDATED', queue: app.queue.config.path, priority: app.priority });
    if (!attempt) continue;
    app.attempt = Object.assign(new Attempt(attempt.id, app, out.now, state.epoch), { recovered: true });
    state.scheduler.attemptAdded(state, app.attempt);
    if (master && !masters.get(master.nodeId)?.push(master)) masters.set(master.nodeId, [master]);
  }
}

/** Whether its queue had gone when it was recovered. It is being killed, and its calls need no answer. */
export const lostItsQueue = ({ recovery, apps }: SchedulerState, id: ApplicationId): boolean =>
  !!recovery?.apps.has(id) && !apps.has(id);

export function forgetRecovery(state: SchedulerState, id: ApplicationId): void {
  if (state.recovery?.apps.delete(id) && state.recovery.apps.size === 0) state.recovery = undefined;
}

/** Gives its application the first time that a container of an earlier epoch is heard of, and never again. */
function settle(state: SchedulerState, id: ContainerId): { app: App; recovering: RecoveringApp } | undefined {
  if (!state.recovery || epochOf(id) >= state.epoch) return undefined;
  const applicationId = applicationOfContainer(id);
  const [app, recovering] = [state.apps.get(applicationId), state.recovery.apps.get(applicationId)];
  if (!app || !recovering || recovering.settled.has(id)) return undefined;
  recovering.settled.add(id);
  return { app, recovering };
}

function isWanted({ attempt, submission }: App, { master, held }: RecoveringApp, id: ContainerId): boolean {
  const isCurrent = attempt && attemptNumber(attempt.id) === attemptNumberOfContainer(id);
  if (!isCurrent) return !!submission.keepContainers && id !== master;
  return id === master || !held || held.has(id);
}

function adopt(step: Step, app: App, node: Node, container: Container, master: boolean): SchedulerContainer {
  const fits = step.state.math.fits(container.resource, node.free);
  const adopted = spawnContainer(step, { container, master }, app, node);
  if (!fits) adopted.late = true;
  return adopted;
}

/** Says whether the container was taken back. A master may start a grant long after its node has registered again. */
export function recoverRunning(step: Step, node: Node, running: RunningContainer): boolean {
  const { id, resource, tags, version, priority = 0, allocationRequestId = 0 } = running;
  const found = settle(step.state, id);
  if (!found || !isWanted(found.app, found.recovering, id)) return false;
  const container = {
    id,
    nodeId: node.info.id,
    host: node.info.host,
    resource,
    priority,
    allocationRequestId,
    tags,
    version,
  };
  tellContainer(step, adopt(step, found.app, node, container, id === found.recovering.master), { type: 'RECOVER' });
  return true;
}

/** Passes on the end of a container that was never taken back. Says whether the AM service will acknowledge it. */
export function recoverCompleted({ state, out }: Step, completion: Completion, reportedBy?: string): boolean {
  const { id } = completion;
  const found = settle(state, id);
  if (!found) return false;
  const isOfMaster = id === found.recovering.master;
  const applicationId = found.app.submission.id;
  if (isOfMaster) out.send(rm.attempt(attemptOfContainer(id)), { type: 'CONTAINER_FINISHED', completion });
  else out.send(rm.amService, { type: 'CONTAINER_FINISHED', applicationId, completion, reportedBy });
  return !isOfMaster;
}

/** The master hears of its end now. If a node reports it later, it is stopped (YARN-2249). */
export function releaseUnrecovered(step: Step, { submission }: App, id: ContainerId): void {
  if (applicationOfContainer(id) !== submission.id || id === step.state.recovery?.apps.get(submission.id)?.master)
    return;
  recoverCompleted(step, { id, exitStatus: ExitStatus.ABORTED, diagnostics: RELEASED });
}

/** Call it after a node's first report, for the masters that should have been in that and were not. */
export function recoverAbsentMasters(step: Step, node: Node, { resynced }: FirstReport): void {
  const { state, out } = step;
  for (const container of state.recovery?.masters.get(node.info.id) ?? []) {
    const { app } = settle(state, container.id) ?? {};
    const attemptId = attemptOfContainer(container.id);
    if (app?.attempt?.id !== attemptId) continue;
    // A node that has forgotten nothing knows whether it has had the master, so it is safe to ask it again.
    if (resynced) awaitLaunch(step, adopt(step, app, node, container, true));
    else {
      // Nobody knows how it ended, so it counts as a failure, as its expiry would in Hadoop.
      const diagnostics = `It was lost when ${node.info.id} restarted.`;
      const completion = { id: container.id, exitStatus: ExitStatus.INVALID, diagnostics };
      out.send(rm.attempt(attemptId), { type: 'CONTAINER_FINISHED', completion });
    }
  }
  state.recovery?.masters.delete(node.info.id);
}

function writeOffMissing(step: Step, { held = new Set() }: RecoveringApp): void {
  const diagnostics = 'No node has reported this container since the ResourceManager restarted.';
  for (const id of [...held].sort()) recoverCompleted(step, { id, exitStatus: ExitStatus.ABORTED, diagnostics });
}

/** A master says what it holds. It has heard that its other containers are over, so they must not run on. */
export function noteHeld(step: Step, { app, recovered }: Attempt, held: readonly ContainerId[]): void {
  const { recovery, epoch } = step.state;
  const recovering = recovery?.apps.get(app.submission.id);
  if (!recovered || !recovering) return;
  recovering.held = new Set(held);
  for (const container of inOrder(app.containers)) {
    const { id } = container;
    if (epochOf(id) < epoch && !isMaster(container) && !isWanted(app, recovering, id))
      revoke(step, container, 'RELEASED', RELEASED);
  }
  if (recovery?.isOver) writeOffMissing(step, recovering);
}

/** The nodes have had as long to come back as any node may be silent. */
export function endRecovery(step: Step): void {
  const { recovery } = step.state;
  if (!recovery) return;
  recovery.isOver = true;
  for (const id of [...recovery.apps.keys()].sort()) writeOffMissing(step, recovery.apps.get(id) as RecoveringApp);
}
