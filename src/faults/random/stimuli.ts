// All that the clients of a generated scenario can send. Applications and containers go by their numbers, from 1.
// Every option may be left out, which is how a scenario is shrunk.

import type { Stimulus } from '../../explorer/system/scenario.ts';
import {
  AMRM_SETTINGS,
  gigabytes,
  nthApplication,
  type SubmitOptions,
  submit,
  submitJob,
} from '../../hosts/explore/cluster.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { Submission } from '../../records/application.ts';
import { ANY_HOST, DEFAULT_RACK, type Topology } from '../../records/ask.ts';
import { attemptId, containerId, type NodeId } from '../../records/ids.ts';
import { resourceRequest } from '../../records/local-resource.ts';
import { type SchedulerSpec, schedulerConfig } from '../../records/scheduler-config.ts';
import { send } from '../../runtime/effects.ts';
import { MASTER, urlOf } from '../workloads.ts';
import { type AskTerms, type Deed, launchSpecOf, type ProcessTerms, requestOf } from './scripted-master.ts';

export { restartNode, startDaemon, stopDaemon } from '../../hosts/explore/cluster.ts';
export { restart, setHealth, shutDown } from '../workloads.ts';

/** Where the answers to users and operators go. */
const USER = `${MASTER}/user`;

export type ApplicationTerms = Omit<SubmitOptions, 'number'> & { readonly topology?: Topology };

export interface JobTerms extends ApplicationTerms {
  readonly tasks?: AskTerms;
  readonly process?: ProcessTerms;
  readonly maxLosses?: number;
}

export interface ExternalTerms extends ApplicationTerms {
  readonly process?: ProcessTerms;
  /** Of the master's container, in GB. Default 1. */
  readonly size?: number;
}

const firstAttemptOf = (application: number) => attemptId(nthApplication(application), 1);

const containerOf = (application: number, number: number) => containerId(firstAttemptOf(application), number);

function answered({ to, message }: Stimulus): Stimulus {
  return { to, message: { ...message, replyTo: USER } as Stimulus['message'] };
}

/** What `yarnlet run` submits. */
export function job(number: number, { tasks = {}, process = {}, maxLosses = 1, topology, ...terms }: JobTerms = {}) {
  const { id, count = 1, ...request } = requestOf(tasks);
  const plan = { count, request, spec: launchSpecOf(process), maxLosses, client: { ...AMRM_SETTINGS, topology } };
  return answered(submitJob(plan, { ...terms, number }));
}

/** An application whose master does these things in turn. */
export const scripted = (number: number, deeds: readonly Deed[], { topology, ...terms }: ApplicationTerms = {}) =>
  submit('scripted-master', { user: terms.user ?? 'alice', deeds, topology }, { ...terms, number });

/** An application whose master stands in for a program's own code. */
export const hosted = (number: number, { topology, ...terms }: ApplicationTerms = {}) =>
  submit('hosted-master', { client: AMRM_SETTINGS, reportTo: USER }, { ...terms, number });

/** Ends a hosted master that runs in its application's first container. */
export const exitHosted = (number: number, node: NodeId): Stimulus =>
  send<object>(`${nm.launcher(node)}/${containerOf(number, 1)}`, {
    type: 'EXIT',
    exitStatus: 1,
    diagnostics: '',
  } as never);

/** An application whose master is a process, or is not managed. `register`, `allocate` and `finish` speak for it. */
export function external(number: number, terms: ExternalTerms = {}): Stimulus {
  const { process = {}, size = 1, managed = true, topology, ...rest } = terms;
  const master: Submission['master'] = managed
    ? { managed, resource: gigabytes(size), launch: launchSpecOf(process) }
    : { managed };
  const submission = { id: nthApplication(number), name: 'external', user: 'alice', queue: 'default', ...rest, master };
  return send(rm.apps, { type: 'SUBMIT', submission });
}

const callOf = (number: number, caller: string) => ({
  attemptId: firstAttemptOf(number),
  replyTo: `${MASTER}/${number}/${caller}`,
});

export const register = (number: number, { caller = 'register', isRetry = false } = {}): Stimulus =>
  send(rm.amService, {
    type: 'REGISTER_AM',
    ...callOf(number, caller),
    endpoint: { host: 'master', rpcPort: 1, trackingUrl: '' },
    isRetry,
  });

export function allocate(number: number, responseId: number, { caller = 'allocate', count = 0, size = 1 } = {}) {
  const row = { priority: 0, allocationRequestId: 0, location: ANY_HOST, relaxLocality: true };
  const asks = count > 0 ? [{ ...row, resource: gigabytes(size), count }] : [];
  const call = { ...callOf(number, caller), responseId, progress: 0, asks, releases: [] };
  return send(rm.amService, { type: 'ALLOCATE_CALL', ...call }) as Stimulus;
}

/** Asks for another size for the application's first container, which has had `version` changes. */
export function resize(number: number, responseId: number, from: number, size: number, version: number): Stimulus {
  const { to, message } = allocate(number, responseId);
  const type = size > from ? 'INCREASE_RESOURCE' : 'DECREASE_RESOURCE';
  const updates = [{ type, id: containerOf(number, 1), version, resource: gigabytes(size) }];
  return { to, message: { ...message, updates } as Stimulus['message'] };
}

/** Brings an increase of the application's first container to node1. */
export const updateContainer = (number: number, size: number, version: number): Stimulus =>
  send(nm.manager('node1'), {
    type: 'UPDATE_CONTAINER',
    update: { id: containerOf(number, 1), resource: gigabytes(size), version },
  });

/** An operator tells a NodeManager, and then the ResourceManager, of a node's new size. */
export function resizeNode(told: 'node' | 'registry', id: NodeId, size: number): Stimulus {
  const node = { id, host: id, rack: DEFAULT_RACK, capacity: { ...gigabytes(size), vcores: 8 } };
  return {
    to: told === 'node' ? nm.manager(id) : rm.nodes,
    message: { type: 'RESOURCE_UPDATE', node } as Stimulus['message'],
  };
}

export const finish = (number: number, { caller = 'finish' } = {}): Stimulus =>
  send(rm.amService, {
    type: 'FINISH_AM',
    ...callOf(number, caller),
    outcome: { finalStatus: 'SUCCEEDED', diagnostics: 'Done.' },
  });

export const kill = (number: number): Stimulus =>
  send(rm.app(nthApplication(number)), { type: 'KILL', diagnostics: 'Killed by its user.' });

export const failAttempt = (number: number): Stimulus =>
  send(rm.attempt(firstAttemptOf(number)), { type: 'FAIL', diagnostics: 'Failed by its user.' });

export const awaitEnd = (number: number): Stimulus =>
  send(rm.apps, { type: 'AWAIT_APP', applicationId: nthApplication(number), replyTo: `${USER}/${number}` });

export const flush = (): Stimulus => send(rm.apps, { type: 'FLUSH', replyTo: `${USER}/flush` });

/** The clock stands still at 0, so only a lifetime that ends then is ever over. */
export const setExpiry = (number: number, expiresAt: number): Stimulus =>
  send(rm.apps, { type: 'SET_EXPIRY', applicationId: nthApplication(number), expiresAt });

export const move = (number: number, queue: string): Stimulus =>
  send(rm.scheduler, { type: 'MOVE_APP', applicationId: nthApplication(number), queue, replyTo: USER });

export const prioritize = (number: number, priority: number): Stimulus =>
  send(rm.scheduler, { type: 'UPDATE_PRIORITY', applicationId: nthApplication(number), priority, replyTo: USER });

export const refreshQueues = ({ scheduler }: { readonly scheduler?: SchedulerSpec } = {}): Stimulus =>
  send(rm.scheduler, { type: 'REFRESH_QUEUES', config: schedulerConfig(scheduler), replyTo: USER });

export const preempt = (application: number, number: number): Stimulus =>
  send(rm.scheduler, { type: 'PREEMPT_CONTAINER', containerId: containerOf(application, number) });

export const decommission = (node: NodeId, { graceful = false } = {}): Stimulus =>
  send(rm.node(node), { type: graceful ? 'GRACEFUL_DECOMMISSION' : 'DECOMMISSION' });

export const recommission = (node: NodeId): Stimulus => send(rm.node(node), { type: 'RECOMMISSION' });

/** These, to the end of the file, go straight to node1. */
export function start(
  application: number,
  number: number,
  terms: ProcessTerms & { size?: number; user?: string } = {},
) {
  const { size = 1, user = 'alice', ...process } = terms;
  const place = { nodeId: 'node1', host: 'node1', priority: 0, allocationRequestId: 0 };
  const container = { id: containerOf(application, number), resource: gigabytes(size), ...place };
  const call = { container, user, spec: launchSpecOf(process), replyTo: MASTER };
  return send(nm.manager('node1'), { type: 'START_CONTAINER', ...call }) as Stimulus;
}

export const stop = (application: number, number: number): Stimulus =>
  send(nm.manager('node1'), { type: 'STOP_CONTAINER', containerId: containerOf(application, number), replyTo: MASTER });

export const endApplication = (number: number): Stimulus =>
  send(nm.manager('node1'), { type: 'CLEAN_UP', containers: [], applications: [nthApplication(number)] });

export const cleanUpCache = (targetBytes: number): Stimulus =>
  send(nm.tracker('node1'), { type: 'CACHE_CLEANUP', targetBytes });

const publicFile = (file: string) => resourceRequest({ visibility: 'PUBLIC' }, { url: urlOf(file), type: 'FILE' });

export const retire = (file: string): Stimulus =>
  send(nm.tracker('node1'), { type: 'RETIRE', key: publicFile(file).key });

export const findOnDisk = (file: string): Stimulus =>
  send(nm.tracker('node1'), {
    type: 'RECOVERED',
    resource: publicFile(file),
    copy: { path: `/kept/${file}`, size: 1 },
  });
