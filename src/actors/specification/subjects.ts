// Which sightings bear on each other, so that a search knows whose order to vary.

import { ExitStatus } from '../../records/container.ts';
import type { AppEnded } from '../../records/resource-manager-messages.ts';
import type { Envelope } from '../../runtime/bus.ts';
import type { Effect, KnownMessage } from '../../runtime/effects.ts';
import { EVERY_SUBJECT } from '../../runtime/monitor.ts';
import { nodeAt } from './clause.ts';

/** What is judged by any cause that there has been. */
const BY_ALL = [EVERY_SUBJECT];
const ASKS = 'asks';

const idsOf = (items: readonly { readonly id: string }[]): string[] => items.map(({ id }) => id);

/** The verdict on a monitored sighting never depends on its order with one that has no subject in common. */
export function subjectsOf({ to, message: seen }: Envelope): string[] {
  const message = seen as KnownMessage | Effect | AppEnded;
  switch (message.type) {
    case 'ALLOCATE_CALL':
      return [...message.releases, ...(message.asks.length > 0 || message.blacklist ? [ASKS] : [])];
    case 'ALLOCATE_RESPONSE': {
      const { granted, completed, preempting, updatedNodes } = message;
      const hasCause = preempting.length + updatedNodes.length > 0;
      if (hasCause || completed.some(({ exitStatus }) => exitStatus < ExitStatus.SUCCESS)) return BY_ALL;
      return [...idsOf([...granted, ...completed]), ...(granted.length > 0 ? [ASKS] : [])];
    }
    case 'CONTAINERS_ALLOCATED':
      return message.grants.flatMap(({ container, requestId }) => [container.id, requestId]);
    case 'CONTAINERS_COMPLETED':
      return idsOf(message.completions);
    case 'ADD_REQUESTS':
      return idsOf(message.requests);
    case 'START_CONTAINER':
      return [message.container.id];
    case 'CONTAINER_DONE':
      return [message.completion.id];
    case 'PROCESS_EXITED':
      return [message.containerId, nodeAt(to)];
    case 'OPEN': {
      const { request } = message;
      if (request.port === 'process') return [request.launch.container.id, nodeAt(to)];
      return request.port === 'delete' || request.port === 'directory' ? [nodeAt(to)] : [];
    }
    case 'DOWNLOADED':
    case 'RECOVERED':
    case 'APPLICATION_INITED':
      return [nodeAt(to)];
    case 'REGISTER_AM':
    case 'AM_REGISTERED':
    case 'FINISH_AM':
    case 'AM_FINISHED':
      return ['registration'];
    case 'AM_REFUSED':
    case 'LAUNCH_FAILED':
    case 'CANCEL':
    case 'APP_COMPLETED':
    case 'APP_ENDED':
    case 'STATUS_UPDATE':
      return BY_ALL;
    // Only what is judged at rest reads these.
    case 'LAUNCHED':
    case 'STOP_NOTED':
    case 'CALL_NODE':
    case 'REMOVE_REQUESTS':
    case 'REQUESTS_REFUSED':
    case 'RELEASE_CONTAINERS':
    case 'UPDATE_BLACKLIST':
    case 'SET_PROGRESS':
      return [];
    default:
      return ['cause'];
  }
}
