// What the shipped scenarios are made of.

import type { Stimulus, TimerBudget } from '../explorer/system/scenario.ts';
import {
  AMRM_SETTINGS,
  ANY_COMMAND,
  gigabytes,
  nthApplication,
  nthContainer,
  submit,
} from '../hosts/explore/cluster.ts';
import { nm, rm } from '../records/addresses.ts';
import type { ContainerRequest } from '../records/ask.ts';
import { attemptId, type NodeId } from '../records/ids.ts';
import type { LaunchSpec } from '../records/launch.ts';
import type { Visibility } from '../records/local-resource.ts';
import type { AmrmClientMessage, AmrmCommand } from '../records/master-messages.ts';
import { type Address, type KnownMessage, send } from '../runtime/effects.ts';
import type { SystemEvent } from '../runtime/system-events.ts';

/** Where replies go when a scenario's clients stand in for the ApplicationMaster. */
export const MASTER = 'master';

/** For a scenario that is over long before a node, a master or an unused container would time out. */
export const NO_EXPIRIES: readonly TimerBudget[] = ['EXPIRE', 'AM_SILENT', 'EXPIRY_DUE', 'RECOVERY_DUE'].map(
  (type) => ({
    type,
    times: 0,
  }),
);

/** For `canHappen`: a statechart takes a message of this type while it is in this state. */
export const takenIn = (state: string, type: KnownMessage['type'], kind?: string) => (event: SystemEvent) =>
  event.type === 'stepped' &&
  event.before === state &&
  event.message.type === type &&
  (kind ?? event.kind) === event.kind;

export const urlOf = (file: string): string => `https://files.example/${file}`;

/** A command that needs one file. */
export const needing = (file: string, visibility: Visibility = 'PUBLIC'): LaunchSpec => ({
  ...ANY_COMMAND,
  resources: { [file]: { url: urlOf(file), type: 'FILE', visibility } },
});

/** Starts a container on node1. */
export function start(number: number, spec = ANY_COMMAND, size = 1): Stimulus {
  const place = { nodeId: 'node1', host: 'node1', priority: 0, allocationRequestId: 0 };
  const container = { id: nthContainer(number), resource: gigabytes(size), ...place };
  return send(nm.manager('node1'), { type: 'START_CONTAINER', container, user: 'alice', spec, replyTo: MASTER });
}

export const stopContainer = (number: number): Stimulus =>
  send(nm.manager('node1'), { type: 'STOP_CONTAINER', containerId: nthContainer(number) });

export const preempt = (number: number): Stimulus =>
  send(rm.scheduler, { type: 'PREEMPT_CONTAINER', containerId: nthContainer(number) });

export const heartbeat = (node: NodeId): Stimulus => send(nm.statusUpdater(node), { type: 'HEARTBEAT_DUE' });

export const restart = (node: NodeId): Stimulus => send(nm.statusUpdater(node), { type: 'RESTART' });

export const setHealth = (node: NodeId, healthy: boolean): Stimulus =>
  send(nm.statusUpdater(node), { type: 'HEALTH_CHANGED', health: { healthy, report: healthy ? '' : 'disk full' } });

/** Submits an unmanaged application that is nothing but an AMRM client, for `ask` and `cancelAsk` to drive. */
export const submitClient = (number = 1): Stimulus =>
  submit('amrm-client', { ...AMRM_SETTINGS, master: MASTER }, { number, managed: false });

/** Submits an application whose ApplicationMaster is a process, which under explore never registers. */
export function submitProcessMaster(): Stimulus {
  const master = { managed: true, resource: gigabytes(1), launch: ANY_COMMAND } as const;
  const submission = { id: nthApplication(1), name: 'process', user: 'alice', queue: 'default', master };
  return send(rm.apps, { type: 'SUBMIT', submission });
}

const clientOf = (application: number): Address<AmrmCommand> =>
  rm.unmanagedMaster(attemptId(nthApplication(application), 1)) as string;

export const ask = (id: string, size: number, terms: Partial<ContainerRequest> = {}, application = 1): Stimulus =>
  send(clientOf(application), { type: 'ADD_REQUESTS', requests: [{ id, resource: gigabytes(size), ...terms }] });

export const cancelAsk = (id: string, application = 1): Stimulus =>
  send(clientOf(application), { type: 'REMOVE_REQUESTS', ids: [id] });

/** For the client of `submitClient` in a cluster with a `store`, where it lies outside the ResourceManager. */
export const tellLaunchedClient = (message: AmrmClientMessage): Stimulus =>
  send<AmrmClientMessage>(rm.launchedMaster(attemptId(nthApplication(1), 1)) as string, message);

export const shutDown = (node: NodeId): Stimulus => send(nm.statusUpdater(node), { type: 'SHUT_DOWN' });

export const killApplication = (): Stimulus =>
  send(rm.app(nthApplication(1)), { type: 'KILL', diagnostics: 'Killed by its user.' });
