// Enters another ResourceManager's state, through the code that enters our own, and plays it forward.

import { ANY_HOST } from '../../records/ask.ts';
import type { ClusterState, ReportedApplication } from '../../records/cluster-state.ts';
import { ExitStatus, type Locality } from '../../records/container.ts';
import { type ApplicationId, applicationId, attemptId, containerId } from '../../records/ids.ts';
import { NO_LABEL } from '../../records/queue-config.ts';
import { MASTER_KEY, setDemand, tableFor } from './asks.ts';
import { discard, reserve, spawnContainer, tellContainer, unreserve } from './containers.ts';
import { couldUse } from './locality.ts';
import { Attempt, type Node } from './model.ts';
import { enterNode, MAX_ABSENT_NODES, noteCompletions } from './nodes.ts';
import { byAllocation } from './open-nodes.ts';
import { defaultLabelOf } from './queues.ts';
import type { Step } from './state.ts';
import { preemptionRound } from './timers.ts';

/** For all that is stopping on a node. No application has the number 0. */
const UNTOLD_ID = containerId(attemptId(applicationId(0, 0), 1), 1);

function enterAttempt(step: Step, reported: ReportedApplication): Attempt | string {
  const { state } = step;
  const { submission, priority, startedAt, stage = 'held', blacklist, containers } = reported;
  const app = state.scheduler.recoverApp(state, submission, { queue: submission.queue, priority });
  if (typeof app === 'string') return app;
  // The other scheduler has rounded it already, by a minimum that may not be known here.
  if (submission.master) Object.assign(app.master, { resource: submission.master.resource });
  for (const place of blacklist) app.blacklist.add(place);
  const attempt = new Attempt(attemptId(submission.id, 1), app, startedAt, state.epoch);
  attempt.stage = stage;
  app.attempt = attempt;
  if (reported.stage) state.scheduler.countCopied(state, attempt, 1);
  else state.scheduler.attemptAdded(state, attempt);
  for (const { nodeId, resource, master } of containers) {
    const node = state.nodes.get(nodeId) as Node;
    const id = attempt.containerId(++attempt.sequence);
    const container = { id, nodeId, host: node.info.host, resource, priority: master ? 0 : 1, allocationRequestId: 0 };
    tellContainer(step, spawnContainer(step, { container, master }, app, node), { type: 'RECOVER' });
  }
  return attempt;
}

function enterAsks(step: Step, attempt: Attempt, { asks, asksForMaster }: ReportedApplication): void {
  const { state } = step;
  for (const { priority, allocationRequestId, location, count, relaxLocality, label, resource, placement } of asks) {
    const table = tableFor(
      state,
      attempt,
      asksForMaster ? MASTER_KEY : { priority, allocationRequestId, master: false },
    );
    const where = state.config.fair ? NO_LABEL : (label ?? defaultLabelOf(attempt.app));
    if (location === ANY_HOST) setDemand(step, table, { resource, count, relaxLocality, placement, label: where });
    else table.rows.set(location, { count, relaxLocality });
  }
}

/** Which nodes are reserved is not told. Each goes on the emptiest node that has too little room for its ask. */
function enterReservations(step: Step, attempt: Attempt, { reserved }: ReportedApplication, emptiest: readonly Node[]) {
  const { math } = step.state;
  const left = new Map(reserved);
  for (const table of attempt.asking.items) {
    const { resource, usage } = table;
    const { label } = usage.partition;
    const memory = left.get(label) ?? 0;
    if (memory % resource.memory !== 0) continue;
    left.delete(label);
    for (let index = 0; index < emptiest.length && table.reservations.length < memory / resource.memory; index++) {
      const node = emptiest[index] as Node;
      if (node.reservation || node.partition !== usage.partition || math.fits(resource, node.free)) continue;
      if (math.fits(resource, node.info.capacity) && couldUse(table, node)) reserve(step, table, node, 'OFF_SWITCH');
    }
  }
}

export interface EnteredCluster {
  /** Each with the stage at which it was entered. */
  readonly attempts: readonly { attempt: Attempt; reported: ReportedApplication; stage: Attempt['stage'] }[];
  /** The applications for which the configuration has no leaf queue, each with the cause. */
  readonly refused: ReadonlyMap<ApplicationId, string>;
}

function reserveAll(step: Step, attempts: EnteredCluster['attempts']): void {
  const reserving = attempts.filter(({ reported }) => reported.reserved.size > 0);
  if (reserving.length === 0) return;
  const working = [...step.state.nodes.values()].filter(({ draining }) => !draining);
  const emptiest = working.sort((a, b) => b.free.memory - a.free.memory);
  for (const { attempt, reported } of reserving) enterReservations(step, attempt, reported, emptiest);
}

export function enterCluster(step: Step, { nodes, absentNodes, applications }: ClusterState): EnteredCluster {
  const { state } = step;
  const refused = new Map<ApplicationId, string>();
  // A node joins the open ones only at the end, or each container would move it among them.
  const entered = nodes.map(({ info }) => enterNode(state, info, true));
  for (const [id, cause] of absentNodes)
    if (state.absentNodes.size < MAX_ABSENT_NODES) state.absentNodes.set(id, cause);
  const accepted: [Attempt, ReportedApplication][] = [];
  // The limits decide on the others only once these count against them.
  for (const reported of applications.toSorted((a, b) => Number(!a.stage) - Number(!b.stage))) {
    const attempt = enterAttempt(step, reported);
    if (typeof attempt === 'string') refused.set(reported.submission.id, attempt);
    else accepted.push([attempt, reported]);
  }
  const [anyApp] = state.apps.values();
  for (const [index, { free, draining, stopping, tags }] of nodes.entries()) {
    const node = entered[index] as Node;
    node.free = free;
    node.draining = draining;
    if (stopping) node.stopping.set(UNTOLD_ID, { resource: stopping, charged: true, late: false });
    // Whose containers carry the tags is not told.
    if (anyApp && tags)
      for (const [tag, count] of tags) for (const place of [node, node.rack]) place.tags.count([tag], anyApp, count);
  }
  // Best first, so that each joins the end of the list.
  for (const node of entered.sort(byAllocation)) node.partition.open?.putBack(node);
  for (const [attempt, reported] of accepted) enterAsks(step, attempt, reported);
  const attempts = accepted.map(([attempt, reported]) => ({ attempt, reported, stage: attempt.stage }));
  reserveAll(step, attempts);
  return { attempts, refused };
}

/** Takes back all that `placeAll` has done. */
export function undoPlacements(step: Step, { attempts }: EnteredCluster): void {
  const { state } = step;
  const { scheduler } = state;
  const served = attempts.filter(({ attempt, stage }) => attempt.stage !== stage || attempt.uncollected.length > 0);
  function setStage(attempt: Attempt, stage: Attempt['stage']): void {
    scheduler.countCopied(state, attempt, -1);
    attempt.stage = stage;
    scheduler.countCopied(state, attempt, 1);
  }
  // An ask that comes back counts its user as competing only if that user has an active application.
  for (const { attempt, stage } of served) setStage(attempt, stage);
  for (const { reservedNodes } of state.partitions.values())
    for (const { reservation } of [...reservedNodes.items]) if (reservation) unreserve(step, reservation);
  for (const { attempt, reported, stage } of served) {
    for (const container of attempt.uncollected.toReversed()) discard(step, container);
    enterAsks(step, attempt, reported);
    // Its master may have gone with them.
    setStage(attempt, stage);
  }
  setPatience(step, 0, undefined);
  reserveAll(step, attempts);
}

function setPatience({ state }: Step, missed: number, allowedLocality: Locality | undefined): void {
  for (const { attempt } of state.apps.values()) {
    for (const table of attempt?.asking.items ?? [])
      if (table.rows.size > 0) Object.assign(table, { missed, allowedLocality });
  }
  state.revision++;
}

/** Does what the limits allow once they have been looked at again, and every locality delay has run out. */
export function placeAll(step: Step): void {
  const { state } = step;
  setPatience(step, state.nodes.size + 1, 'OFF_SWITCH');
  state.scheduler.limitsChanged(state);
  state.scheduler.placeEagerly(step);
}

/** One round, whose victims end at once. */
export function preemptAndPlace(step: Step): void {
  const { state } = step;
  preemptionRound(step);
  for (const [nodeId, { stopping }] of state.nodes) {
    if (stopping.size === 0) continue;
    const ended = [...stopping.keys()].map((id) => ({ id, exitStatus: ExitStatus.PREEMPTED, diagnostics: '' }));
    noteCompletions(step, nodeId, ended);
  }
  state.scheduler.placeEagerly(step);
}
