import { map, mergeMap, of } from 'rxjs';
import { rm } from '../records/addresses.ts';
import type { Envelope, Interceptor } from '../runtime/bus.ts';
import { InputError } from '../runtime/errors.ts';
import { type Match, matcher } from '../runtime/operators.ts';

const DAEMON = /^(rm\/apps\/[^/]+\/[^/]+\/master|rm-launcher\/[^/]+|nm\/[^/]+\/launcher\/[^/]+|nm\/[^/]+|[^/]+)/;

/** The process in which YARN would run this actor: the ResourceManager, a NodeManager or an ApplicationMaster. */
export const daemonOf = (address: string): string => DAEMON.exec(address)?.[0] ?? address;

const isInCluster = (address: string): boolean => /^[rn]m\//.test(address);

/** Whoever talks to one of these from outside is an ApplicationMaster. Anything else from there is a user or a port. */
const servesMasters = (address: string): boolean => address === rm.amService || /^nm\/[^/]+$/.test(address);

/** Whether this passes from one daemon to another, and so can be lost or repeated. */
export function crossesNetwork({ from, to }: Pick<Envelope, 'from' | 'to'>): boolean {
  if (!isInCluster(from)) return !from.startsWith('host/') && servesMasters(to);
  if (!isInCluster(to)) return servesMasters(from);
  // All that a master tells its launcher is its exit.
  return daemonOf(from) !== daemonOf(to) && !from.startsWith(`${to}/`);
}

/** What the daemons say to each other. It serves only to refuse a match that could never fit. */
export const NETWORK_MESSAGES: readonly string[] = [
  ...['REGISTER_NODE', 'NODE_REGISTERED', 'UNREGISTER_NODE', 'RESYNC', 'SHUTDOWN_ORDERED'],
  ...['STATUS_UPDATE', 'HEARTBEAT_RESPONSE', 'HEARTBEAT_NOW'],
  ...['REGISTER_AM', 'AM_REGISTERED', 'FINISH_AM', 'AM_FINISHED', 'AM_REFUSED'],
  ...['ALLOCATE_CALL', 'ALLOCATE_RESPONSE', 'ALLOCATE_NOW'],
  ...['START_CONTAINER', 'LAUNCHED', 'LAUNCH_FAILED', 'STOP_CONTAINER', 'STOP_NOTED'],
];

function networkMatcher(match: Match): (envelope: Envelope) => boolean {
  if (typeof match === 'object' && match.type !== undefined && !NETWORK_MESSAGES.includes(match.type)) {
    throw new InputError(`${match.type} crosses no network. Only ${NETWORK_MESSAGES.join(', ')} get lost or repeated.`);
  }
  const matches = matcher(match);
  return (envelope) => crossesNetwork(envelope) && matches(envelope);
}

/** Loses matching messages between daemons. */
export function drop(match: Match): Interceptor {
  const matches = networkMatcher(match);
  return map((envelope) => (matches(envelope) ? { ...envelope, dropped: true } : envelope));
}

/** Delivers matching messages between daemons twice. */
export function duplicate(match: Match): Interceptor {
  const matches = networkMatcher(match);
  return mergeMap((envelope) => (matches(envelope) ? of(envelope, { ...envelope }) : of(envelope)));
}
