// What an AMRM client promises its master, after the Javadoc of AMRMClient and NMClient.

import type { ContainerRequest } from '../../records/ask.ts';
import type { Container } from '../../records/container.ts';
import { type AttemptId, applicationOfAttempt, attemptOfContainer } from '../../records/ids.ts';
import type { AmrmCommand, AmrmNews, Grant } from '../../records/master-messages.ts';
import { canonicalText } from '../../runtime/canonical.ts';
import type { Sighting } from '../../runtime/monitor.ts';
import { AT, always, attemptOfClient, eventually, type Section, watch } from './clause.ts';
import { type AttemptHistory, attemptIn, containerIn, entryOf, type History } from './history.ts';
import { allocatingAttempts } from './masters.ts';

const faithful = always(
  'clients-pass-on-the-truth',
  'An AMRM client hands over each grant once, for a request that it fits, and each end once, as it was told.',
);

const attemptAt = (history: History, { to }: Sighting): AttemptHistory =>
  attemptIn(history, attemptOfClient(to) as AttemptId);

function fits(history: History, grant: Container, request: ContainerRequest): boolean {
  const { priority = 0, allocationRequestId = 0, relaxLocality = true, hosts = [], racks = [] } = request;
  const rack = history.nodes.get(grant.nodeId)?.place?.rack ?? '';
  const isPlaced = relaxLocality || hosts.includes(grant.host) || racks.includes(rack);
  const isOfGroup = priority === grant.priority && allocationRequestId === grant.allocationRequestId;
  return isPlaced && isOfGroup && grant.resource.memory >= request.resource.memory;
}

export const containersAskedIn = (versions: readonly ContainerRequest[]): number =>
  versions.reduce((sum, { count = 1 }) => sum + count, 0);

function flawIn(history: History, attemptId: AttemptId, { container: grant, requestId }: Grant): string | undefined {
  const container = containerIn(history, grant.id);
  const request = attemptIn(history, attemptId).requests?.get(requestId);
  if (container.handedOver || !container.grantedOn) return 'twice, or without a grant';
  container.handedOver = true;
  if (!request?.versions.some((each) => fits(history, grant, each))) return `for ${requestId}, which it does not fit`;
  request.handedOver = (request.handedOver ?? 0) + 1;
  return request.handedOver > containersAskedIn(request.versions) ? `for ${requestId}, which had enough` : undefined;
}

export const amrmClients: Section = {
  watchers: [
    ...watch<AmrmCommand>(AT.amrmClient, {
      ADD_REQUESTS(history, { requests }, sighting) {
        const attempt = attemptAt(history, sighting);
        attempt.requests ??= new Map();
        for (const each of requests) entryOf(attempt.requests, each.id, () => ({ versions: [] })).versions.push(each);
      },
      REMOVE_REQUESTS(history, { ids }, sighting) {
        const { requests } = attemptAt(history, sighting);
        for (const request of ids.flatMap((id) => requests?.get(id) ?? [])) request.removed = true;
      },
      RELEASE_CONTAINERS(history, { containerIds }) {
        for (const id of containerIds) containerIn(history, id).toRelease = true;
      },
      CALL_NODE(history, { call }) {
        if (call.type === 'START_CONTAINER') containerIn(history, call.container.id).toStart = true;
        else if (containerIn(history, call.containerId).toStart) containerIn(history, call.containerId).toStop = true;
      },
      UPDATE_BLACKLIST(history, { change }, sighting) {
        const attempt = attemptAt(history, sighting);
        const listed = [...(attempt.blacklistWanted ?? []), ...change.add];
        attempt.blacklistWanted = new Set(listed.filter((place) => !change.remove.includes(place)));
      },
      SET_PROGRESS(history, { progress }, sighting) {
        attemptAt(history, sighting).progressWanted = progress || undefined;
      },
      UNREGISTER(history, { outcome }, sighting) {
        attemptAt(history, sighting).outcomeWanted ??= outcome;
      },
    }),
    ...watch<AmrmNews>(AT.anywhere, {
      CONTAINERS_ALLOCATED(history, { grants }, { from }) {
        const attemptId = attemptOfClient(from);
        if (attemptId === undefined) return;
        for (const grant of grants) {
          const flaw = flawIn(history, attemptId, grant);
          if (flaw)
            faithful.breach(history, applicationOfAttempt(attemptId), `${grant.container.id} is handed over ${flaw}.`);
        }
      },
      REQUESTS_REFUSED(history, { ids }, { from }) {
        const attemptId = attemptOfClient(from);
        const requests = attemptId === undefined ? undefined : attemptIn(history, attemptId).requests;
        for (const request of ids.flatMap((id) => requests?.get(id) ?? [])) request.refused = true;
      },
      CONTAINERS_COMPLETED(history, { completions }, { from }) {
        const attemptId = attemptOfClient(from);
        for (const { id } of completions.filter(({ id }) => attemptOfContainer(id) === attemptId)) {
          const applicationId = applicationOfAttempt(attemptOfContainer(id));
          const container = containerIn(history, id);
          const isNews = container.handedOver && container.reported !== undefined && !container.passedOn;
          if (!isNews && !history.applications.get(applicationId)?.interrupted)
            faithful.breach(history, applicationId, `The end of ${id} is passed on twice, or without a grant.`);
          container.passedOn = true;
        }
      },
    }),
  ],
  invariants: [
    faithful.invariant,
    eventually(
      'clients-carry-out-orders',
      'An AMRM client makes each call that its master wants, and hands over or gives back each container that it gets.',
      function* (history, { isCalling, isHeard }) {
        for (const { attemptId, attempt, containers } of allocatingAttempts(history, isCalling)) {
          const { blacklist = [], blacklistWanted = [], outcomeWanted } = attempt;
          const lead = `The client of ${attemptId} never`;
          if (canonicalText(new Set(blacklist)) !== canonicalText(new Set(blacklistWanted)))
            yield `${lead} sends its blacklist.`;
          if (outcomeWanted) yield `${lead} unregisters.`;
          for (const [id, each] of containers) {
            if (each.grantedOn === undefined) continue;
            const isOpen = each.reported === undefined && !each.refused && isHeard(each.grantedOn);
            if (!each.handedOver && !each.released) yield `${lead} hands over ${id}.`;
            if (each.handedOver && each.reported !== undefined && !each.passedOn)
              yield `${lead} passes on the end of ${id}.`;
            if (each.toRelease && !each.released) yield `${lead} releases ${id}.`;
            if (isOpen && each.toStart && !each.startedOn) yield `${lead} starts ${id}.`;
            if (isOpen && each.toStop && !each.stopped) yield `${lead} stops ${id}.`;
          }
        }
      },
    ),
    eventually(
      'clients-send-progress',
      "A master's progress goes with its client's next call.",
      function* (history, { isCalling }) {
        for (const { attemptId, attempt } of allocatingAttempts(history, isCalling))
          if (attempt.progress !== attempt.progressWanted) yield `The client of ${attemptId} never sends its progress.`;
      },
    ),
  ],
};
