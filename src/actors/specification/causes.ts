// What befalls a cluster from outside, and so what it may do to a container or an attempt without being at fault.

import {
  type ApplicationId,
  type AttemptId,
  applicationOfAttempt,
  applicationOfContainer,
  attemptOfContainer,
  type ContainerId,
  type NodeId,
} from '../../records/ids.ts';
import type { AmServiceMessage } from '../../records/master-messages.ts';
import type { ContainerManagerMessage, StatusUpdaterMessage } from '../../records/node-manager-messages.ts';
import type {
  AttemptEvent,
  NodeRegistryMessage,
  RMNodeEvent,
  StateStoreMessage,
} from '../../records/resource-manager-messages.ts';
import type { SchedulingMessage } from '../../records/scheduler-messages.ts';
import type { Message } from '../../runtime/effects.ts';
import type { Sighting } from '../../runtime/monitor.ts';
import { AT, idAt, isInCluster, nodeAt, type Watcher, watch } from './clause.ts';
import { applicationIn, attemptIn, type ContainerHistory, containerIn, type History, nodeIn } from './history.ts';

/** The same messages also pass between daemons, which must have a cause of their own. */
function troubleNode(history: History, _: Message, { from, to }: Sighting): void {
  if (!isInCluster(from)) nodeIn(history, idAt(AT.rmNode, to) || nodeAt(to)).troubled = true;
}

function failAttempt(history: History, _: Message, { from, to }: Sighting): void {
  if (!isInCluster(from)) attemptIn(history, idAt(AT.attempt, to)).failed = true;
}

export const causeWatchers: readonly Watcher[] = [
  ...watch<RMNodeEvent>(AT.rmNode, {
    EXPIRE: troubleNode,
    DECOMMISSION: troubleNode,
    GRACEFUL_DECOMMISSION: troubleNode,
    SHUTDOWN: troubleNode,
  }),
  ...watch<StatusUpdaterMessage>(AT.statusUpdater, {
    HEALTH_CHANGED(history, message, sighting) {
      nodeIn(history, nodeAt(sighting.to)).unhealthy = !message.health.healthy || undefined;
      if (!message.health.healthy) troubleNode(history, message, sighting);
    },
    RESTART: troubleNode,
    SHUT_DOWN: troubleNode,
    SHUTDOWN_ORDERED: troubleNode,
  }),
  ...watch<ContainerManagerMessage | { type: 'STOP_DAEMON' }>(AT.node, {
    STOP_DAEMON: troubleNode,
    CLEAN_UP: troubleNode,
    KILL_ALL: troubleNode,
    RESOURCE_UPDATE: troubleNode,
  }),
  ...watch<{ type: 'STOP_DAEMON' | 'RESTART_DAEMON' }>(/^rm$/, { STOP_DAEMON: interrupt, RESTART_DAEMON: interrupt }),
  ...watch<NodeRegistryMessage>(AT.nodes, {
    REGISTER_NODE(history, { node: { id, rack, label } }) {
      history.resourceManagerDown = undefined;
      nodeIn(history, id).place = { rack, label };
    },
    RESOURCE_UPDATE(history, { node }) {
      nodeIn(history, node.id).troubled = true;
    },
  }),
  ...watch<SchedulingMessage>(AT.scheduler, {
    PREEMPT_CONTAINER(history, { containerId }) {
      containerIn(history, containerId).preempted = true;
    },
    PREEMPTION_DUE(history) {
      history.preemptionRan = true;
    },
    EXPIRY_DUE: noteExpiry,
    RECOVERY_DUE: noteExpiry,
  }),
  ...watch<StateStoreMessage>(AT.store, {
    LOAD_STATE(history) {
      history.hasStore = true;
    },
  }),
  ...watch<AttemptEvent>(AT.attempt, { EXPIRE: failAttempt, FAIL: failAttempt }),
  ...watch<AmServiceMessage>(AT.amService, {
    AM_SILENT(history, { attemptId }) {
      attemptIn(history, attemptId).failed = true;
    },
  }),
];

function noteExpiry(history: History): void {
  history.expiryRan = true;
}

function interrupt(history: History): void {
  history.resourceManagerDown = true;
  for (const application of history.applications.values()) {
    if (application.terms) Object.assign(application, { interrupted: true, killedSince: undefined });
    for (const attempt of application.attempts.values()) attempt.namedContainers = undefined;
  }
}

/** Whether a ResourceManager has lost the application. */
export const isForgotten = (history: History, id: ApplicationId): boolean =>
  applicationIn(history, id).interrupted === true && !history.hasStore;

const knownOf = (history: History, id: ContainerId): ContainerHistory =>
  history.applications.get(applicationOfContainer(id))?.containers.get(id) ?? {};

/** Any node will do, if it is not known where the container was. */
const isTroubled = ({ nodes }: History, node: NodeId | undefined): boolean =>
  node === undefined ? [...nodes.values()].some(({ troubled }) => troubled) : nodes.get(node)?.troubled === true;

export const mayBePreempted = (history: History, id: ContainerId): boolean =>
  Boolean(history.preemptionRan || knownOf(history, id).preempted);

/** Whether it was released or never granted, or its node or the ResourceManager may have lost it. */
export function mayBeAborted(history: History, id: ContainerId): boolean {
  const { released, ungranted, grantedOn, startedOn = grantedOn } = knownOf(history, id);
  const isStray = ungranted && history.nodes.get(startedOn ?? '')?.place;
  const applicationId = applicationOfContainer(id);
  // The news of a grant or of a preemption may have been lost in a crash.
  const isUntold = applicationIn(history, applicationId).interrupted && (!startedOn || mayBePreempted(history, id));
  return Boolean(
    released ||
      isStray ||
      isUntold ||
      isForgotten(history, applicationId) ||
      history.expiryRan ||
      isTroubled(history, startedOn),
  );
}

export function mayFailToLocalize(history: History, id: ContainerId): boolean {
  const { startedOn } = knownOf(history, id);
  return startedOn !== undefined && history.nodes.get(startedOn)?.downloadFailed === true;
}

/** The containers that an attempt's master may have been in. Until a node is asked to start it, nobody is told which. */
function masterCandidates(history: History, attempt: AttemptId): ContainerId[] {
  const { attempts, containers } = applicationIn(history, applicationOfAttempt(attempt));
  const known = attempts.get(attempt)?.masterContainer;
  if (known !== undefined) return [known];
  return [...containers].flatMap(([id, { grantedOn }]) => (attemptOfContainer(id) === attempt && !grantedOn ? id : []));
}

/** Whether the cluster may have taken the master away, which does not count against its application. */
export function masterMayBeTaken(history: History, attempt: AttemptId): boolean {
  const { attempts, interrupted, terms } = applicationIn(history, applicationOfAttempt(attempt));
  if (terms?.managed === false) return isForgotten(history, applicationOfAttempt(attempt));
  const isUnplaced = attempts.get(attempt)?.masterContainer === undefined;
  return (
    (isUnplaced &&
      Boolean(interrupted || history.preemptionRan || history.expiryRan || isTroubled(history, undefined))) ||
    masterCandidates(history, attempt).some((id) => mayBePreempted(history, id) || mayBeAborted(history, id))
  );
}

/** Whether the master itself may have failed, or never started. */
export function masterMayHaveFailed(history: History, attempt: AttemptId): boolean {
  const { attempts, terms, interrupted } = applicationIn(history, applicationOfAttempt(attempt));
  // After a crash nobody may know how the master ended, and it then counts as its own failure.
  if (interrupted && masterMayBeTaken(history, attempt)) return true;
  const { failed, registrant, masterContainer } = attempts.get(attempt) ?? {};
  // Whoever registers from outside may do so before the attempt is ready for that.
  const mayBeEarly = registrant && !isInCluster(registrant.replyTo) && (!terms?.managed || !masterContainer);
  return (
    Boolean(failed || mayBeEarly) ||
    masterCandidates(history, attempt).some((id) => {
      const { exitStatus, stopped, refused } = knownOf(history, id);
      return exitStatus !== undefined || stopped || refused || mayFailToLocalize(history, id);
    })
  );
}

export function mayBeOver(history: History, attempt: AttemptId): boolean {
  const { attempts, kills } = applicationIn(history, applicationOfAttempt(attempt));
  const wasEnded = kills !== undefined || attempts.get(attempt)?.outcomes !== undefined;
  return wasEnded || masterMayHaveFailed(history, attempt) || masterMayBeTaken(history, attempt);
}

/** Whether anything has happened for which this container may be killed. */
export const mayBeKilled = (history: History, id: ContainerId): boolean =>
  knownOf(history, id).stopped === true ||
  mayBePreempted(history, id) ||
  mayBeAborted(history, id) ||
  mayBeOver(history, attemptOfContainer(id));
