import { app, currentAttempt } from '../../../../machines/app.ts';
import { appAttempt } from '../../../../machines/app-attempt.ts';
import { rmContainer } from '../../../../machines/rm-container.ts';
import { rm } from '../../../../records/addresses.ts';
import type { Submission } from '../../../../records/application.ts';
import { members } from '../../../../records/bag.ts';
import { ExitStatus } from '../../../../records/container.ts';
import { attemptId } from '../../../../records/ids.ts';
import type { AttemptEvent, AttemptRecord } from '../../../../records/resource-manager-messages.ts';
import type { StoredApp, StoredAttempt } from '../../../../records/stored-applications.ts';
import {
  APPLICATION,
  ATTEMPT,
  COMMAND,
  FIRST_CONTAINER,
  GRANT,
  NODE,
  OUTCOME,
  RESIZED,
  type ScriptFor,
  USER,
} from './script.ts';

const EXPIRY_MS = 600_000;
const ended = (exitStatus: number, diagnostics = '') => ({ id: FIRST_CONTAINER, exitStatus, diagnostics });
const preempted = ended(ExitStatus.PREEMPTED, 'Preempted.');

const MANAGED: Submission['master'] = { managed: true, resource: GRANT.resource, launch: { command: COMMAND } };
const UNMANAGED: Submission['master'] = { managed: false };
const UNMANAGED_ACTOR: Submission['master'] = {
  managed: false,
  command: { kind: 'actor', actor: 'master', input: {} },
};

export const rmContainerScript: ScriptFor<'rm-container'> = {
  logic: rmContainer,
  description: "A task's or an ApplicationMaster's container, which may be reserved first, and may end at any time.",
  inputs: [false, true].map((master) => ({ container: GRANT, master })),
  observed: ({ container: { resource, locality = null } }) => ({ resource, locality }),
  events: ({ context }) => [
    { type: 'START', locality: 'NODE_LOCAL' },
    { type: 'ACQUIRED' },
    { type: 'LAUNCHED' },
    { type: 'FINISHED', completion: ended(ExitStatus.SUCCESS) },
    { type: 'RESERVED' },
    { type: 'RECOVER' },
    { type: 'RELEASED', completion: ended(ExitStatus.ABORTED, 'Released by its application.') },
    { type: 'EXPIRE', completion: ended(ExitStatus.ABORTED, 'Never launched.') },
    { type: 'KILL', completion: preempted },
    !context.container.version && { type: 'CHANGE_RESOURCE', resource: RESIZED.resource, version: 1 },
  ],
};

const CONTAINER_EVENTS: readonly AttemptEvent[] = [
  { type: 'CONTAINER_ALLOCATED' },
  { type: 'CONTAINER_ACQUIRED', container: GRANT },
  { type: 'LAUNCHED', containerId: FIRST_CONTAINER },
  { type: 'LAUNCHED', containerId: FIRST_CONTAINER, repeated: true, ended: true },
  { type: 'LAUNCH_DUE' },
  { type: 'CONTAINER_FINISHED', completion: ended(ExitStatus.SUCCESS) },
  { type: 'CONTAINER_FINISHED', completion: preempted },
  { type: 'LAUNCH_FAILED', containerId: FIRST_CONTAINER, diagnostics: `${NODE} has shut down.` },
];

const LAUNCHED: StoredAttempt = { id: ATTEMPT, epoch: 0, masterContainer: GRANT };
const PLACED = { queue: 'root.default', priority: 0 };
const failed = (id: string): StoredAttempt => ({
  ...LAUNCHED,
  id,
  end: { state: 'FAILED', finalStatus: 'UNDEFINED', diagnostics: 'It crashed.', counts: true, at: 0 },
});

const STORED_APPS: readonly StoredApp[] = [
  { state: PLACED, attempts: [LAUNCHED] },
  { attempts: [] },
  { state: PLACED, attempts: [failed(ATTEMPT)] },
  { state: PLACED, attempts: [failed(ATTEMPT), failed(attemptId(APPLICATION, 2))] },
  ...(['FINISHED', 'FAILED', 'KILLED'] as const).map((state) => ({
    state: { ...PLACED, end: { ...OUTCOME, state, at: 0 } },
    attempts: [],
  })),
];

export const appAttemptScript: ScriptFor<'app-attempt'> = {
  logic: appAttempt,
  description:
    'A managed or an unmanaged ApplicationMaster, which may finish, die, fall silent, be killed or be recovered.',
  inputs: [
    ...[MANAGED, UNMANAGED, UNMANAGED_ACTOR].map((master) => ({ master })),
    ...[MANAGED, UNMANAGED_ACTOR].map((master) => ({ master, epoch: 1 })),
  ].map((terms) => ({
    ...terms,
    id: ATTEMPT,
    user: USER,
    expiryMs: EXPIRY_MS,
  })),
  observed: ({ masterContainer, endpoint = null, diagnostics }) => ({
    masterContainer: masterContainer?.id ?? null,
    endpoint,
    diagnostics,
  }),
  events: ({ context }) => [
    { type: 'START' },
    { type: 'ATTEMPT_ADDED' },
    context.epoch !== undefined && { type: 'ATTEMPT_NEW_SAVED' },
    context.epoch !== undefined && { type: 'ATTEMPT_UPDATE_SAVED' },
    context.epoch !== undefined && { type: 'RECOVER', stored: LAUNCHED },
    { type: 'REGISTERED', endpoint: { host: NODE, rpcPort: 4040, trackingUrl: '' } },
    { type: 'UNREGISTERED', outcome: OUTCOME },
    ...(context.master.managed ? CONTAINER_EVENTS : []),
    { type: 'EXPIRE' },
    { type: 'KILL' },
    { type: 'FAIL', diagnostics: 'Failed by an administrator.' },
    { type: 'UNDELIVERED', to: rm.unmanagedMaster(ATTEMPT), message: { type: 'AM_FINISHED' } },
  ],
};

export const appScript: ScriptFor<'app'> = {
  logic: app,
  description:
    'An application with a limit of two attempts, which may be rejected, moved, finished, killed or recovered.',
  inputs: [
    { master: MANAGED },
    { master: UNMANAGED },
    { master: MANAGED, epoch: 0, startedAt: 0 },
    { master: MANAGED, epoch: 1, startedAt: 0, isRecovered: true },
  ].map(({ master, ...store }) => ({
    ...store,
    submission: { id: APPLICATION, name: 'word count', user: USER, queue: 'default', master },
    maxAttempts: 2,
    masterExpiryMs: EXPIRY_MS,
  })),
  observed: ({ queue, priority, attempt, failures, nodes }) => ({
    queue,
    priority,
    attempt,
    failures,
    nodes: members(nodes).toSorted(),
  }),
  events({ context }) {
    const attempt = (state: AttemptRecord['state'], diagnostics = '') => ({
      id: currentAttempt(context),
      state,
      diagnostics,
    });
    // The other inputs show all that can follow.
    if (context.isRecovered) {
      const recoveries = STORED_APPS.map((stored) => ({ type: 'RECOVER', stored }) as const);
      const isNew = context.queue === 'default';
      return [
        ...recoveries,
        isNew && { type: 'KILL', diagnostics: `Killed by ${USER}.` },
        { type: 'APP_UPDATE_SAVED' },
      ];
    }
    const hasStore = context.epoch !== undefined;
    return [
      { type: 'START' },
      hasStore && { type: 'APP_NEW_SAVED' },
      hasStore && { type: 'APP_UPDATE_SAVED' },
      hasStore && { type: 'APP_SAVE_FAILED', diagnostics: 'The disk is full.' },
      { type: 'APP_ACCEPTED', queue: 'root.default', priority: 0 },
      { type: 'ATTEMPT_REGISTERED' },
      { type: 'ATTEMPT_UNREGISTERED', outcome: OUTCOME },
      { type: 'ATTEMPT_FINISHED', attempt: attempt('FINISHED') },
      { type: 'ATTEMPT_KILLED', attempt: attempt('KILLED') },
      { type: 'ATTEMPT_FAILED', attempt: attempt('FAILED', 'It crashed.'), counts: true },
      // Failures that don't count could go on for ever.
      context.attempt === 1 && { type: 'ATTEMPT_FAILED', attempt: attempt('FAILED', 'Preempted.'), counts: false },
      { type: 'APP_REJECTED', diagnostics: 'There is no such queue.' },
      { type: 'KILL', diagnostics: `Killed by ${USER}.` },
      { type: 'APP_UPDATED', queue: 'root.urgent', priority: 5 },
      { type: 'APP_RUNNING_ON_NODE', nodeId: NODE },
      { type: 'UNDELIVERED', to: rm.attempt(ATTEMPT), message: { type: 'EXPIRE' } },
    ];
  },
};
