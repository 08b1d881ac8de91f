// No actor rests where it should go on, and whatever waits has a timer set.

import type { AppAttemptContext } from '../../machines/app-attempt.ts';
import type { StatusUpdaterContext } from '../../machines/status-updater.ts';
import { nm, rm } from '../../records/addresses.ts';
import { applicationOfAttempt } from '../../records/ids.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { lifecycles, type SystemView, serviceAt, services } from '../../runtime/view.ts';
import { schedulerIn } from '../../scheduler/reader.ts';
import type { SchedulerState } from '../../scheduler/scheduler.ts';
import type { LauncherState } from '../node-manager/launcher.ts';
import type { AmServiceState } from '../resource-manager/am-service.ts';
import type { AppManagerState } from '../resource-manager/app-manager.ts';
import { atRest, disagreement, listed } from './at-rest.ts';

/** The states that an actor leaves by itself, or else as soon as the ResourceManager answers. */
const PASSING: Record<string, { readonly alone?: readonly string[]; readonly answered?: readonly string[] }> = {
  app: { alone: ['NEW', 'NEW_SAVING', 'SUBMITTED', 'KILLING', 'FINAL_SAVING'] },
  'app-attempt': { alone: ['NEW', 'SUBMITTED', 'ALLOCATED_SAVING', 'LAUNCHED_UNMANAGED_SAVING', 'FINAL_SAVING'] },
  'rm-node': { alone: ['NEW'] },
  application: { alone: ['NEW', 'INITING', 'APPLICATION_RESOURCES_CLEANINGUP'] },
  container: {
    alone: [
      'NEW',
      'LOCALIZATION_FAILED',
      'EXITED_WITH_SUCCESS',
      'EXITED_WITH_FAILURE',
      'CONTAINER_CLEANEDUP_AFTER_KILL',
    ],
  },
  'status-updater': { answered: ['REGISTERING', 'HEARTBEATING'] },
  'amrm-client': { answered: ['REGISTERING', 'ALLOCATING', 'UNREGISTERING'] },
};

/** The timer that an actor must have set while it is in one of these states. In any other it has none. */
const TIMERS: Record<string, Record<string, string>> = {
  'rm-node': { RUNNING: 'EXPIRE', UNHEALTHY: 'EXPIRE', DECOMMISSIONING: 'EXPIRE' },
  'app-attempt': { ALLOCATED: 'LAUNCH_DUE', LAUNCHED: 'EXPIRE', FINISHING: 'EXPIRE' },
  'status-updater': { REGISTERING: 'HEARTBEAT_DUE', IDLE: 'HEARTBEAT_DUE', HEARTBEATING: 'HEARTBEAT_DUE' },
  'amrm-client': {
    REGISTERING: 'ALLOCATE_DUE',
    IDLE: 'ALLOCATE_DUE',
    ALLOCATING: 'ALLOCATE_DUE',
    UNREGISTERING: 'ALLOCATE_DUE',
  },
};

function* stuckActors(view: SystemView): Iterable<string> {
  for (const [kind, { alone = [], answered = [] }] of Object.entries(PASSING)) {
    const passing = view.snapshot(rm.apps) ? [...alone, ...answered] : alone;
    for (const { address, value } of lifecycles(view, kind))
      if (passing.includes(value)) yield `${address} stays ${value}.`;
  }
}

function* wrongTimers(view: SystemView): Iterable<string> {
  const timers = view
    .requests()
    .flatMap(({ owner, name, request }) =>
      request.port === 'timer' ? { owner, name, type: request.message.type } : [],
    );
  const typeAt = new Map(timers.map(({ owner, type }) => [owner, type]));
  for (const [kind, byState] of Object.entries(TIMERS)) {
    for (const { address, value } of lifecycles(view, kind)) {
      const [needed = 'none', set = 'none'] = [byState[value], typeAt.get(address)];
      if (needed !== set) yield `${address} needs the timer ${needed} in ${value}, and has ${set}.`;
    }
  }
  const sessions = [...(serviceAt<AmServiceState>(view, rm.amService)?.byAttempt ?? [])];
  yield* disagreement(
    'The masters that must keep calling',
    [
      'their sessions',
      listed(sessions.flatMap(([id, { session }]) => (session?.snapshot.value === 'REGISTERED' ? id : []))),
    ],
    ['the timers', listed(timers.flatMap(({ type, name }) => (type === 'AM_SILENT' ? name : [])))],
  );
}

/** The scheduler's and the app manager's timers are set for as long as something can run out. */
function* missingDeadlines(view: SystemView): Iterable<string> {
  const timersOf = (address: string) =>
    view
      .requests()
      .flatMap(({ owner, name, request }) =>
        owner === address && request.port === 'timer' && request.message.type === 'EXPIRY_DUE' ? name : [],
      );
  const unused = schedulerIn(view)
    ?.nodes()
    .flatMap(({ containers }) => containers)
    .find(({ state }) => state === 'ACQUIRED');
  if (unused && timersOf(rm.scheduler).length === 0) yield `${unused.id} is unused, and can never expire.`;
  const believed = serviceAt<SchedulerState>(view, rm.scheduler)?.timersSet ?? [];
  const set = view.requests().flatMap(({ owner, name }) => (owner === rm.scheduler ? name : []));
  yield* disagreement("The scheduler's timers", ['itself', listed(believed)], ['its host', listed(set)]);
  const live = serviceAt<AppManagerState>(view, rm.apps)?.live ?? new Map<string, never>();
  const timed = timersOf(rm.apps);
  for (const id of timed) if (!live.has(id)) yield `${id} has ended, and its lifetime is still watched.`;
  for (const [id, { expiresAt }] of live) {
    if (expiresAt !== undefined && !timed.includes(id) && view.snapshot(rm.app(id))?.value !== 'FINISHING')
      yield `${id} has a lifetime, which nobody watches.`;
  }
}

function* unstartedMasters(view: SystemView): Iterable<string> {
  for (const { value, context } of lifecycles<AppAttemptContext>(view, 'app-attempt')) {
    const { id, master } = context;
    const containers = schedulerIn(view)?.containersOf(applicationOfAttempt(id)) ?? [];
    const waiting = value === 'SCHEDULED' && containers.find((each) => each.master && each.state !== 'RESERVED');
    if (waiting) yield `${id} never collects ${waiting.id}, which is for its master.`;
    const nodeId = context.masterContainer?.nodeId;
    const isReachable = nodeId === undefined || view.snapshot(nm.manager(nodeId)) !== undefined;
    if (value === 'ALLOCATED' && isReachable) yield `${id} never has its master launched.`;
    const isRun = view.snapshot(rm.unmanagedMaster(id)) ?? view.snapshot(rm.launchedMaster(id));
    if (value === 'LAUNCHED' && !master.managed && master.command && !isRun)
      yield `The master of ${id} is never started.`;
  }
  for (const { nodeId, running } of services<LauncherState>(view, 'launcher')) {
    for (const [id, { isActor }] of running)
      if (isActor && !view.snapshot(`${nm.launcher(nodeId)}/${id}`)) yield `${id} runs, and has no master in it.`;
  }
}

/** It holds only where no message is lost, so only generated scenarios without periodic heartbeats have it. */
export const nodesSayGoodbye: Invariant = atRest(
  'nodes-say-goodbye',
  'The ResourceManager knows of a node that has shut down, with no wait for its expiry.',
  ['status-updater', 'rm-node'],
  function* (view) {
    for (const { value, context } of lifecycles<StatusUpdaterContext>(view, 'status-updater'))
      if (value === 'STOPPED' && view.snapshot(rm.node(context.node.id)))
        yield `${context.node.id} has shut down, and its RMNode lives on.`;
  },
);

export const progressInvariants: readonly Invariant[] = [
  atRest(
    'deadlines-are-watched',
    'A container that is unused, and an application that has a lifetime, have a timer set.',
    ['scheduler', 'app-manager', 'app'],
    missingDeadlines,
  ),
  atRest(
    'masters-are-started',
    "An attempt collects its master's container, or starts its unmanaged master.",
    ['app-attempt', 'scheduler', 'job-master', 'launcher', 'node-manager'],
    unstartedMasters,
  ),
  atRest(
    'passing-states-pass',
    'No actor stays in a state that it should pass through.',
    [...Object.keys(PASSING), 'app-manager'],
    stuckActors,
  ),
  atRest(
    'timers-fit-states',
    'Whoever waits to hear from another daemon has a timer set, and nobody else has.',
    [...Object.keys(TIMERS), 'am-service'],
    wrongTimers,
  ),
];
