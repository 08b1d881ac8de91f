// A sentence for each message that matters to a story. The others are routine, and left out of its short form.

import type { YarnMessage } from '../../actors/kinds.ts';
import type { DaemonOrder } from '../../explorer/system/scenario.ts';
import type { ContainerRequest } from '../../records/ask.ts';
import { displayUrl, type ResourceRequest } from '../../records/local-resource.ts';
import type { LocalizedResourceEvent, TrackerMessage } from '../../records/node-manager-messages.ts';
import type { Envelope } from '../../runtime/bus.ts';
import { nameOf } from './names.ts';
import { isYarnAddress } from './platform.ts';

/** A cache entry's events have the same types as the tracker's messages, and never pass over the bus. */
type Told = Exclude<YarnMessage, LocalizedResourceEvent> | TrackerMessage | DaemonOrder;

type Phrases = {
  readonly [Type in Told['type']]?: (message: Extract<Told, { type: Type }>, from: string, to: string) => string;
};

export const fileOf = ({ source }: ResourceRequest): string => displayUrl(source.url).replace(/.*\//, '');

/** The non-empty lists, each after its label, in brackets. */
function listing(lists: Record<string, readonly (string | { readonly id: string })[]>): string {
  const parts = Object.entries(lists)
    .filter(([, items]) => items.length > 0)
    .map(([label, items]) => `${label} ${items.map((item) => (typeof item === 'string' ? item : item.id)).join(', ')}`);
  return parts.length > 0 ? ` (${parts.join('; ')})` : '';
}

const describeRequest = ({ count = 1, resource, hosts }: ContainerRequest): string =>
  `${count} × ${resource.memory} MB${hosts ? ` on ${hosts.join(' or ')}` : ''}`;

const PHRASES: Phrases = {
  START_CONTAINER: ({ container }, from, to) => `${from} asks ${to} to start ${container.id}`,
  STOP_CONTAINER: ({ containerId }, from, to) => `${from} asks ${to} to stop ${containerId}`,
  KILL_CONTAINER: (_, __, to) => `${to} is told to stop`,
  REQUEST: ({ resources }, from, to) => `${from} asks ${to} for ${resources.map(fileOf).join(', ')}`,
  RELEASE: ({ keys }, from) => (keys.length > 0 ? `${from} releases its files` : ''),
  CACHE_CLEANUP: (_, __, to) => `${to} is cleaned up`,
  FETCH: ({ resource, downloadId }, _, to) => `${to} is given download ${downloadId}, of ${fileOf(resource)}`,
  DOWNLOADED: ({ downloadId }) => `download ${downloadId} completes`,
  DOWNLOAD_FAILED: ({ downloadId }) => `download ${downloadId} fails`,
  LOCALIZED: ({ downloadId }, _, to) => `${to} learns that download ${downloadId} is on disk`,
  LOCALIZATION_FAILED: ({ downloadId }, _, to) => `${to} learns that download ${downloadId} failed`,
  RESOURCE_LOCALIZED: (_, __, to) => `${to} is given its file`,
  RESOURCE_FAILED: (_, __, to) => `${to} is told that its file could not be fetched`,
  LAUNCH_CONTAINER: ({ launch }, _, to) => `${to} is asked to run ${launch.container.id}`,
  CLEANUP_CONTAINER: ({ containerId }, _, to) => `${to} is told to get rid of ${containerId}`,
  PROCESS_STARTED: ({ containerId }) => `the process of ${containerId} starts`,
  PROCESS_EXITED: ({ containerId, exitStatus }) => `${containerId} exits with status ${exitStatus}`,
  HEALTH_CHANGED: ({ health }, _, to) => `${to} turns ${health.healthy ? 'healthy' : 'unhealthy'}`,
  RESTART: (_, __, to) => `${to}'s NodeManager restarts`,
  STOP_DAEMON: (_, __, to) => `${to} stops`,
  RESTART_DAEMON: (_, __, to) => `${to} restarts, and keeps its work`,
  START_DAEMON: (_, __, to) => `${to} starts again`,
  SHUT_DOWN: (_, __, to) => `${to} shuts down`,
  REGISTER_NODE: ({ node }) => `${node.id} registers`,
  NODE_REGISTERED: (_, from, to) => `${from} confirms ${to}'s registration`,
  RECONNECTED: (_, __, to) => `${to} learns that its node has registered again`,
  STATUS_UPDATE({ nodeId, running, completed }) {
    const news = listing({ running, ended: completed });
    return news && `${nodeId}'s heartbeat reaches the RM${news}`;
  },
  HEARTBEAT_RESPONSE({ containersToCleanUp: kill, containersToForget: forget, applicationsToCleanUp: end }, _, to) {
    const orders = listing({ kill, forget, end });
    return orders && `${to} gets its orders${orders}`;
  },
  NODE_ADDED: ({ node }) => `the scheduler adds ${node.id}`,
  NODE_REMOVED: ({ nodeId }) => `the scheduler removes ${nodeId}`,
  NODE_RESTARTED: ({ nodeId }) => `the scheduler learns that ${nodeId} has restarted`,
  NODE_UPDATE({ nodeId, launched, completed }) {
    const news = listing({ started: launched, ended: completed });
    return news && `the scheduler hears from ${nodeId}${news}`;
  },
  LOAD_STATE: ({ epoch }) =>
    epoch > 0 ? 'the ResourceManager reads the state store, and later writes of the last one are lost' : '',
  REGISTER_AM: ({ held }, from) => (held ? `${from} registers again${listing({ holding: held })}` : ''),
  RELEASE_CONTAINERS: ({ containerIds }, _, to) => `${to} releases ${containerIds.join(', ')}`,
  SUBMIT: ({ submission }, from) => `${from} submits ${submission.id}`,
  ADD_REQUESTS: ({ requests }, _, to) => `${to} is asked for ${requests.map(describeRequest).join(' and ')}`,
  REMOVE_REQUESTS: ({ ids }, _, to) => `${to} cancels its request "${ids.join('", "')}"`,
  ALLOCATE_CALL({ asks, releases }, from) {
    const changes = listing({ rows: asks.map(({ location, count }) => `${location}=${count}`), release: releases });
    return changes && `${from} calls allocate${changes}`;
  },
  ALLOCATE_RESPONSE({ granted, completed }, _, to) {
    const news = listing({ granted: granted.map(({ id, nodeId }) => `${id} on ${nodeId}`), ended: completed });
    return news && `${to} gets its answer${news}`;
  },
  PREEMPT_CONTAINER: ({ containerId }) => `${containerId} is preempted`,
  CONTAINER_FINISHED: ({ completion }, _, to) => `${to} is told that ${completion.id} is over`,
};

const ROUTINE_PHRASES: Phrases = {
  STATUS_UPDATE: ({ nodeId }) => `${nodeId}'s heartbeat reaches the RM`,
  NODE_UPDATE: ({ nodeId }) => `the scheduler hears from ${nodeId}`,
  ALLOCATE_CALL: (_, from) => `${from} calls allocate`,
  ALLOCATE: ({ attemptId }) => `the scheduler serves the allocate call of ${attemptId}`,
};

function lookUp(phrases: Phrases, { from, to, message }: Envelope): string {
  if (!isYarnAddress(to) || !Object.hasOwn(phrases, message.type)) return '';
  try {
    return phrases[message.type as keyof Phrases]?.(message as never, nameOf(from), nameOf(to)) ?? '';
  } catch {
    // Two of YARN's messages, or a user's and one of YARN's, can share a type and have different fields.
    return '';
  }
}

export const isRoutine = (envelope: Envelope): boolean => lookUp(PHRASES, envelope) === '';

/** What it means that this message arrives. */
export function phraseFor(envelope: Envelope): string {
  const { from, to } = envelope;
  const { type, ...fields } = envelope.message;
  const content = isYarnAddress(to) || Object.keys(fields).length === 0 ? '' : ` ${JSON.stringify(fields)}`;
  const plain = `${nameOf(to)} gets ${type}${content} from ${nameOf(from)}`;
  return lookUp(PHRASES, envelope) || lookUp(ROUTINE_PHRASES, envelope) || plain;
}
