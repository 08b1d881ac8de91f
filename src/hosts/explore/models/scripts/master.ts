import { type AmrmClientState, amrmClient } from '../../../../actors/master/amrm-client.ts';
import { jobMaster } from '../../../../actors/master/job-master.ts';
import type { JobPlan } from '../../../../machines/job-master.ts';
import { ExitStatus } from '../../../../records/container.ts';
import type { AmrmClientMessage, Refusal } from '../../../../records/master-messages.ts';
import { serviceState } from '../../../../runtime/service.ts';
import {
  ALLOCATION,
  ATTEMPT,
  COMMAND,
  COMPLETION,
  GRANT,
  OUTCOME,
  type ScriptFor,
  SECOND_CONTAINER,
  TERMS,
  USER,
} from './script.ts';

const { resource } = GRANT;
const client = { intervalMs: 1000 };
const diagnostics = 'It was refused.';
const refused = (exception: Refusal) => ({ type: 'AM_REFUSED', exception, diagnostics }) as const;
const response = (responseId: number) =>
  ({ type: 'ALLOCATE_RESPONSE', responseId, completed: [], updatedNodes: [], ...ALLOCATION }) as const;
const NOT_REGISTERED = refused('ApplicationMasterNotRegisteredException');

/** It has done nothing but ask. */
const isPlain = ({ held, releases, nodeCalls }: AmrmClientState): boolean =>
  !held?.size && releases.size + nodeCalls.size === 0;

const CHANGES: readonly AmrmClientMessage[] = [
  { type: 'ADD_REQUESTS', requests: [{ id: 'task', resource, hosts: [GRANT.host, 'node2'] }] },
  { type: 'REMOVE_REQUESTS', ids: ['task'] },
  { type: 'RELEASE_CONTAINERS', containerIds: [SECOND_CONTAINER] },
  { type: 'CALL_NODE', nodeId: GRANT.nodeId, call: { type: 'STOP_CONTAINER', containerId: GRANT.id } },
];

const CLIENT_EVENTS: readonly AmrmClientMessage[] = [
  { type: 'UPDATE_BLACKLIST', change: { add: [], remove: [] } },
  { type: 'SET_PROGRESS', progress: 0 },
  { type: 'ALLOCATE_NOW' },
  { type: 'ALLOCATE_DUE' },
  { type: 'LAUNCHED', containerId: GRANT.id },
  { type: 'LAUNCH_FAILED', containerId: GRANT.id, diagnostics },
  { type: 'STOP_NOTED', containerId: GRANT.id },
  ...[1, 0].map(response),
  NOT_REGISTERED,
  refused('InvalidResourceRequestException'),
  refused('ApplicationAttemptNotFoundException'),
];

export const amrmClientScript: ScriptFor<'amrm-client'> = {
  logic: amrmClient(),
  description: 'A client registers, asks for a container and unregisters. Any of its calls may be refused.',
  inputs: [{ address: 'master/amrm', attemptId: ATTEMPT, master: 'master', ...client }],
  observed: ({ progress, responseId }, snapshot) => ({
    progress,
    responseId,
    unanswered: serviceState<AmrmClientState>(snapshot).unanswered?.type ?? null,
  }),
  // The first response ends all but the unregistration and a plain client's second registration, which keeps the model small.
  events: ({ context: { responseId, callWanted }, snapshot }) => [
    { type: 'AM_REGISTERED', terms: TERMS },
    { type: 'UNREGISTER', outcome: OUTCOME },
    { type: 'AM_FINISHED' },
    ...(responseId === 0 && !callWanted ? CHANGES : []),
    ...(responseId === 0 ? CLIENT_EVENTS : []),
    isPlain(serviceState(snapshot)) && (responseId === 0 ? { ...response(1), granted: [] } : NOT_REGISTERED),
  ],
};

const plan: JobPlan = { user: USER, count: 1, request: { resource }, spec: { command: COMMAND }, maxLosses: 0, client };
const EXITS = [ExitStatus.SUCCESS, 1, ExitStatus.INVALID, ExitStatus.PREEMPTED, ExitStatus.ABORTED];

export const jobMasterScript: ScriptFor<'job-master'> = {
  logic: jobMaster,
  description: 'A job of one task, which may succeed, fail, never start, or lose its container.',
  inputs: [{ ...plan, address: 'launcher/master', attemptId: ATTEMPT, containerId: SECOND_CONTAINER }],
  observed: ({ ended, failed }) => ({ ended, failed }),
  events: ({ context }) => [
    context.nextIndex === 0 && { type: 'CONTAINERS_ALLOCATED', grants: [{ container: GRANT, requestId: 'tasks' }] },
    ...EXITS.map(
      (exitStatus) => ({ type: 'CONTAINERS_COMPLETED', completions: [{ ...COMPLETION, exitStatus }] }) as const,
    ),
    { type: 'MASTER_UNREGISTERED' },
    { type: 'MASTER_REGISTERED', terms: TERMS },
    { type: 'LAUNCHED', containerId: GRANT.id },
    { type: 'LAUNCH_FAILED', containerId: GRANT.id, diagnostics },
    { type: 'PREEMPTION_WARNED', containerIds: [GRANT.id] },
    { type: 'NODES_UPDATED', nodes: [] },
    { type: 'REQUESTS_REFUSED', ids: ['tasks'], diagnostics },
    { type: 'MASTER_DISMISSED', diagnostics },
  ],
};
