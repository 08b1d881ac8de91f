// What ApplicationMasterProtocol promises, after its Javadoc and that of AllocateResponse, ResourceRequest,
// ResourceBlacklistRequest and ContainerExitStatus.

import type { Outcome } from '../../records/application.ts';
import { ANY_HOST, type Ask } from '../../records/ask.ts';
import { type Completion, type Container, ExitStatus } from '../../records/container.ts';
import { type AttemptId, applicationOfAttempt, attemptOfContainer } from '../../records/ids.ts';
import type { AllocateCall, AllocateResponse, MasterCall, MasterReply } from '../../records/master-messages.ts';
import type { Sighting } from '../../runtime/monitor.ts';
import { isOneCall } from '../../runtime/replies.ts';
import { callAnswered } from './calls.ts';
import { mayBeAborted, mayBeKilled, mayBeOver, mayBePreempted, mayFailToLocalize } from './causes.ts';
import { AT, always, attemptOfClient, eventually, type Section, watch } from './clause.ts';
import {
  type AskHistory,
  type AttemptHistory,
  applicationIn,
  attemptIn,
  containerIn,
  entryOf,
  type History,
  judgedApplications,
} from './history.ts';

const askedFor = always(
  'grants-are-what-was-asked',
  'A master is granted no more containers than it asked for, and only of the size, place and label that it allowed.',
);
const toldOnce = always('masters-are-told-once', 'A master hears of each grant once, and then of its end once.');
const trueNews = always(
  'masters-are-told-what-happened',
  "An exit status is the process's own, or names something that befell it; and so for news of nodes and preemption.",
);
const rightAnswers = always(
  'calls-are-refused-for-cause',
  'A call is served if the master has registered once, is in step and is still wanted, and is refused otherwise.',
);

export const isSameOutcome = (a: Outcome, b: Outcome): boolean =>
  a.finalStatus === b.finalStatus && a.diagnostics === b.diagnostics;

const groupOf = ({ priority, allocationRequestId }: Ask | Container): string => `${priority} ${allocationRequestId}`;

function noteAllocateCall(history: History, { attemptId, asks, releases, blacklist, progress }: AllocateCall): void {
  const attempt = attemptIn(history, attemptId);
  attempt.progress = progress || undefined;
  for (const id of releases) containerIn(history, id).released = true;
  if (blacklist) attempt.blacklist = new Set([...(attempt.blacklist ?? []), ...blacklist.add]);
  for (const place of blacklist?.remove ?? []) {
    attempt.blacklist?.delete(place);
    for (const { barred } of attempt.asks?.values() ?? []) barred.delete(place);
  }
  for (const ask of asks.filter(({ count }) => count > 0)) {
    attempt.asks ??= new Map();
    const group = entryOf(attempt.asks, groupOf(ask), () => ({
      asked: 0,
      granted: 0,
      places: new Set<string>(),
      labels: new Set<string>(),
      barred: new Set(attempt.blacklist),
    }));
    // `relaxLocality` bars falling back to a rack or to anywhere. A row for a host allows that host.
    if (ask.relaxLocality || !/^[*/]/.test(ask.location)) group.places.add(ask.location);
    if (ask.location !== ANY_HOST) continue;
    group.asked += ask.count;
    group.leastMemory = Math.min(group.leastMemory ?? Infinity, ask.resource.memory);
    group.labels.add(ask.label ?? '*');
  }
}

function whyUnwanted(history: History, attempt: AttemptHistory, group: AskHistory | undefined, grant: Container) {
  const { rack = '', label = '' } = history.nodes.get(grant.nodeId)?.place ?? {};
  if (!group || ++group.granted > group.asked) return 'is one more than was asked for';
  if (grant.resource.memory < (group.leastMemory ?? 0)) return 'is smaller than was asked';
  if (![ANY_HOST, grant.host, rack].some((place) => group.places.has(place))) return 'lies where strict asks bar it';
  if (!group.labels.has('*') && !group.labels.has(label) && !history.nodes.get(grant.nodeId)?.troubled)
    return 'is on a node with another label';
  // A call that was refused has blacklisted nothing.
  const isBarred = !attempt.refused && (group.barred.has(grant.host) || group.barred.has(rack));
  return isBarred ? 'is on a node that is blacklisted' : undefined;
}

function isTrue(history: History, toldTo: AttemptId, { id, exitStatus }: Completion): boolean {
  const container = containerIn(history, id);
  const attempt = attemptOfContainer(id);
  // A failure that is to be retried is no end.
  if (exitStatus === container.exitStatus)
    return !container.hasRetry || exitStatus <= 0 || exitStatus > 128 || mayBeKilled(history, id);
  switch (exitStatus) {
    case ExitStatus.INVALID:
      return mayFailToLocalize(history, id);
    case ExitStatus.PREEMPTED:
      return mayBePreempted(history, id);
    case ExitStatus.KILLED_BY_APPMASTER:
      return container.stopped === true;
    case ExitStatus.KILLED_AFTER_APP_COMPLETION:
      return mayBeAborted(history, id) || mayBeOver(history, attempt);
    case ExitStatus.ABORTED:
    case ExitStatus.KILLED_BY_RESOURCEMANAGER:
      return mayBeAborted(history, id) || attempt !== toldTo;
    default:
      return false;
  }
}

function readResponse(history: History, attemptId: AttemptId, response: AllocateResponse): void {
  const applicationId = applicationOfAttempt(attemptId);
  const attempt = attemptIn(history, attemptId);
  // A ResourceManager that has restarted cannot know what the last one had told.
  const { interrupted } = applicationIn(history, applicationId);
  for (const grant of response.granted) {
    const container = containerIn(history, grant.id);
    if (container.grantedOn) toldOnce.breach(history, applicationId, `${grant.id} is granted twice.`);
    container.grantedOn = grant.nodeId;
    container.grantedMemory = grant.resource.memory;
    const why = whyUnwanted(history, attempt, attempt.asks?.get(groupOf(grant)), grant);
    if (why) askedFor.breach(history, applicationId, `${grant.id}, on ${grant.nodeId}, ${why}.`);
  }
  for (const completion of response.completed) {
    const { id, exitStatus } = completion;
    const container = containerIn(history, id);
    if (!isTrue(history, attemptId, completion)) {
      const truth = container.exitStatus === undefined ? '' : ` Its process exited with ${container.exitStatus}.`;
      trueNews.breach(history, applicationId, `${id} is said to have ended with ${exitStatus}, for no cause.${truth}`);
    }
    if (attemptOfContainer(id) !== attemptId) continue;
    if (!interrupted && (container.reported !== undefined || !container.grantedOn)) {
      const how = container.grantedOn ? 'twice' : 'though it was never granted';
      toldOnce.breach(history, applicationId, `The end of ${id} is reported ${how}.`);
    }
    container.reported = exitStatus;
  }
  for (const id of history.preemptionRan ? [] : response.preempting)
    trueNews.breach(history, applicationId, `${id} is wanted back, though preemption has not run.`);
  for (const { node, state } of response.updatedNodes) {
    if (state !== 'RUNNING' && !history.nodes.get(node.id)?.troubled)
      trueNews.breach(history, applicationId, `${node.id} is said to be ${state}, for no cause.`);
  }
}

/** Why the answer is wrong, if it is. */
function flawIn(history: History, attemptId: AttemptId, reply: MasterReply, sighting: Sighting): string | undefined {
  const { registrant, retriedRegistration, registered, outcomes } = attemptIn(history, attemptId);
  const { interrupted } = applicationIn(history, applicationOfAttempt(attemptId));
  if (reply.type === 'AM_REFUSED') {
    const hasCause = {
      ApplicationAttemptNotFoundException: !registered || mayBeOver(history, attemptId),
      ApplicationMasterNotRegisteredException: !registered || interrupted === true,
      // The AMRM client registers once, and keeps in step.
      InvalidApplicationMasterRequestException: attemptOfClient(sighting.to) === undefined,
      InvalidResourceRequestException: true,
    }[reply.exception];
    return hasCause ? undefined : `is refused for no cause: ${reply.diagnostics}`;
  }
  if (!registrant && !interrupted) return 'is served, though it has not registered.';
  if (reply.type === 'AM_FINISHED' && !outcomes) return 'is told that it has unregistered, which it never asked to.';
  const isSecond = registered && sighting.to !== registrant?.replyTo && !retriedRegistration && !interrupted;
  if (reply.type === 'AM_REGISTERED' && isSecond) return 'is allowed to register twice.';
  const asked = callAnswered(history, sighting)?.responseIds;
  if (reply.type !== 'ALLOCATE_RESPONSE' || !asked) return undefined;
  // Response ids wrap, at 3 or more.
  const isNext = asked.some((id) => reply.responseId === id + 1 || (reply.responseId === 0 && id >= 2));
  return isNext ? undefined : `gets response ${reply.responseId} to a call that followed ${asked.join(' or ')}.`;
}

function readReply(history: History, reply: MasterReply, sighting: Sighting): void {
  const attemptId = history.callers.get(sighting.to);
  if (attemptId === undefined) return;
  if (isOneCall(sighting.to)) history.callers.delete(sighting.to);
  const flaw = flawIn(history, attemptId, reply, sighting);
  if (flaw) rightAnswers.breach(history, applicationOfAttempt(attemptId), `The master of ${attemptId} ${flaw}`);
  const attempt = attemptIn(history, attemptId);
  if (reply.type === 'AM_REGISTERED') attempt.registered = true;
  if (reply.type === 'AM_FINISHED') attempt.unregistered = true;
  if (reply.type === 'AM_REFUSED') {
    attempt.refused = true;
    if (reply.exception === 'ApplicationMasterNotRegisteredException') attempt.lastResponseId = undefined;
  }
  // The answer to a repeated call is the same response again.
  if (reply.type !== 'ALLOCATE_RESPONSE' || reply.responseId === (attempt.lastResponseId ?? 0)) return;
  attempt.lastResponseId = reply.responseId || undefined;
  readResponse(history, attemptId, reply);
}

function noteCaller(history: History, { attemptId, replyTo }: MasterCall): AttemptHistory {
  history.callers.set(replyTo, attemptId);
  return attemptIn(history, attemptId);
}

/** The attempts whose AMRM clients go on calling a ResourceManager that is there. */
export function* allocatingAttempts(history: History, isCalling: (address: string) => boolean) {
  if (history.resourceManagerDown) return;
  for (const [, application] of judgedApplications(history)) {
    for (const [attemptId, attempt] of application.attempts) {
      const client = [...history.callers].find(([caller, id]) => id === attemptId && isCalling(caller));
      const containers = [...application.containers].filter(([id]) => attemptOfContainer(id) === attemptId);
      if (client) yield { attemptId, attempt, application, containers };
    }
  }
}

export const masters: Section = {
  watchers: [
    ...watch<MasterCall>(AT.amService, {
      REGISTER_AM(history, call) {
        const attempt = noteCaller(history, call);
        attempt.registrant ??= { replyTo: call.replyTo, endpoint: call.endpoint };
        if (call.isRetry) attempt.retriedRegistration = true;
        if (call.held) attempt.namedContainers = true;
      },
      ALLOCATE_CALL(history, call) {
        noteCaller(history, call);
        noteAllocateCall(history, call);
      },
      FINISH_AM(history, call) {
        const attempt = noteCaller(history, call);
        const others = attempt.outcomes?.filter((each) => !isSameOutcome(each, call.outcome)) ?? [];
        attempt.outcomes = [...others, call.outcome];
      },
    }),
    ...watch<MasterReply>(AT.anywhere, {
      AM_REGISTERED: readReply,
      ALLOCATE_RESPONSE: readReply,
      AM_FINISHED: readReply,
      AM_REFUSED: readReply,
    }),
  ],
  invariants: [
    ...[askedFor, toldOnce, trueNews, rightAnswers].map(({ invariant }) => invariant),
    eventually(
      'masters-hear-of-every-end',
      'A master that goes on calling hears of the end of each container that exited, or that it released or stopped.',
      function* (history, { isCalling, isHeard }) {
        for (const { containers } of allocatingAttempts(history, isCalling)) {
          for (const [id, { grantedOn, reported, released, stopped, exitStatus, runs, hasRetry }] of containers) {
            const hasExited = exitStatus === 0 || (exitStatus !== undefined && runs === 1 && hasRetry === false);
            if (grantedOn === undefined || reported !== undefined) continue;
            if (released || (isHeard(grantedOn) && (stopped || hasExited)))
              yield `${id} is over, and its master never hears of it.`;
          }
        }
      },
    ),
  ],
};
