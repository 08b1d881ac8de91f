// What each daemon looks like once it has nothing left to do, and what two actors that track one thing then agree on.

import type { AmrmClientContext } from '../../machines/amrm-client.ts';
import { type AppContext, currentAttempt } from '../../machines/app.ts';
import type { ApplicationContext } from '../../machines/application.ts';
import type { ContainerContext } from '../../machines/container.ts';
import type { JobMasterContext } from '../../machines/job-master.ts';
import type { RMNodeContext } from '../../machines/rm-node.ts';
import type { StatusUpdaterContext } from '../../machines/status-updater.ts';
import { nm, rm } from '../../records/addresses.ts';
import { members } from '../../records/bag.ts';
import { applicationOfAttempt, applicationOfContainer } from '../../records/ids.ts';
import { amrmOf } from '../../records/master-place.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { MONITOR } from '../../runtime/monitor.ts';
import { lifecycleAt, lifecycles, type SystemView, serviceAt, services } from '../../runtime/view.ts';
import { schedulerIn } from '../../scheduler/reader.ts';
import type { AmrmClientState } from '../master/amrm-client.ts';
import type { JobMasterState } from '../master/job-master.ts';
import { contextOf } from '../node-manager/cache-index.ts';
import type { ContainerManagerState } from '../node-manager/container-manager.ts';
import type { LauncherState } from '../node-manager/launcher.ts';
import type { TrackerState } from '../node-manager/tracker.ts';
import type { AmServiceState } from '../resource-manager/am-service.ts';
import type { NodeRegistryState } from '../resource-manager/node-registry.ts';
import { containersAskedIn } from '../specification/amrm-clients.ts';
import { historyIn } from '../specification/clause.ts';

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

const STAGE_OF_SESSION: Record<string, string> = { NEW: 'ACCEPTED', REGISTERED: 'RUNNING', FINISHED: 'FINISHING' };

const listed = (items: Iterable<string>): string => [...items].sort().join(', ') || 'none';

function* disagreement(what: string, ...accounts: (readonly [whose: string, says: unknown])[]): Iterable<string> {
  if (new Set(accounts.map(([, says]) => says)).size > 1)
    yield `${what}: ${accounts.map(([whose, says]) => `${says} for ${whose}`).join(', and ')}.`;
}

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

function* nodeDisagreements(view: SystemView): Iterable<string> {
  const scheduler = schedulerIn(view);
  for (const [id, known] of serviceAt<NodeRegistryState>(view, rm.nodes)?.nodes ?? []) {
    const rmNode = lifecycleAt<RMNodeContext>(view, rm.node(id));
    const isLive = ['NEW', 'RUNNING', 'UNHEALTHY', 'DECOMMISSIONING'].includes(known.state);
    if (rmNode || isLive)
      yield* disagreement(`The state of ${id}`, ['the registry', known.state], ['its RMNode', rmNode?.value]);
    const scheduled = scheduler?.node(id);
    const use = scheduled ? (scheduled.draining ? 'DECOMMISSIONING' : 'RUNNING') : undefined;
    if (scheduler && (use || (rmNode && rmNode.value !== 'UNHEALTHY')))
      yield* disagreement(`The state of ${id}`, ['the scheduler', use], ['its RMNode', rmNode?.value]);
    const updater = lifecycleAt<StatusUpdaterContext>(view, nm.statusUpdater(id));
    const manager = serviceAt<ContainerManagerState>(view, nm.manager(id));
    if (!updater || !manager || updater.value === 'STOPPED') continue;
    if (!rmNode) yield `${id} goes on heartbeating, though it is ${known.state}.`;
    else if (rmNode.value !== 'DECOMMISSIONING')
      yield* disagreement(
        `Whether ${id} is healthy`,
        ['itself', updater.context.health.healthy],
        ['its RMNode', rmNode.value === 'RUNNING'],
      );
    else if (manager.applications.size === 0) yield `${id} has drained, and is never decommissioned.`;
    // A NodeManager that restarts kills its containers unreported.
    const isReported = (each: string) => view.snapshot(nm.container(id, each))?.value !== 'KILLING';
    const reported = rmNode?.context.running.map((each) => each.id) ?? [];
    yield* disagreement(
      `What ${id} runs`,
      ['itself', listed([...manager.containers].filter(isReported))],
      ['its RMNode', listed(reported.filter(isReported))],
    );
  }
}

function* disagreementsOnNodes(view: SystemView): Iterable<string> {
  for (const { node, open, containers, applications } of services<ContainerManagerState>(view, 'node-manager')) {
    const here = <Context>(kind: string) =>
      lifecycles<Context>(view, kind).filter(({ address }) => address.startsWith(`${nm.manager(node.id)}/`));
    const [running, present] = [here<ContainerContext>('container'), here<ApplicationContext>('application')];
    yield* disagreement(
      `Whether ${node.id} has shut down`,
      ['itself', !open],
      ['its status updater', view.snapshot(nm.statusUpdater(node.id))?.value === 'STOPPED'],
    );
    yield* disagreement(
      `The containers on ${node.id}`,
      ['its manager', listed(containers)],
      ['themselves', listed(running.map(({ context }) => context.container.id))],
      ['their applications', listed(present.flatMap(({ context }) => members(context.containers)))],
    );
    yield* disagreement(
      `The applications on ${node.id}`,
      ['its manager', listed(applications)],
      ['themselves', listed(present.map(({ context }) => context.applicationId))],
    );
    const launcher = serviceAt<LauncherState>(view, nm.launcher(node.id));
    yield* disagreement(
      `What is launched or waits for room on ${node.id}`,
      ['its launcher', listed([...(launcher?.queued.keys() ?? []), ...(launcher?.running.keys() ?? [])])],
      [
        'its containers',
        listed(running.flatMap(({ value, context }) => (value === 'LOCALIZING' ? [] : context.container.id))),
      ],
    );
    for (const { value, context } of present) {
      const ofIt = running.filter(
        (each) => applicationOfContainer(each.context.container.id) === context.applicationId,
      );
      const isWaiting =
        value === 'FINISHING_CONTAINERS_WAIT' && ofIt.length > 0 && ofIt.every((each) => each.value === 'KILLING');
      if (!isWaiting && (value !== 'RUNNING' || !open)) yield `${context.applicationId} never leaves ${node.id}.`;
    }
  }
}

/** An increase that its master has yet to bring to the node is known only to the scheduler. */
function* sizeDisagreements(view: SystemView): Iterable<string> {
  for (const { value, context } of lifecycles<ContainerContext>(view, 'container')) {
    const { id, nodeId, resource } = context.container;
    const reported = lifecycleAt<RMNodeContext>(view, rm.node(nodeId))?.context.running.find((each) => each.id === id);
    const scheduled = schedulerIn(view)?.container(id)?.resource.memory;
    if (value !== 'RUNNING' || !reported || scheduled === undefined) continue;
    yield* disagreement(
      `The memory of ${id}`,
      ['itself', resource.memory],
      ['its launcher', serviceAt<LauncherState>(view, nm.launcher(nodeId))?.running.get(id)?.resource.memory],
      ['its RMNode', reported.resource.memory],
      [
        'the scheduler',
        view.requests().some(({ owner }) => owner === rm.scheduler) ? Math.min(scheduled, resource.memory) : scheduled,
      ],
    );
  }
}

function* applicationDisagreements(view: SystemView): Iterable<string> {
  for (const { value, context } of lifecycles<AppContext>(view, 'app')) {
    const { id } = context.submission;
    const attemptId = currentAttempt(context);
    const attempt = lifecycleAt(view, rm.attempt(attemptId))?.value;
    const session = serviceAt<AmServiceState>(view, rm.amService)?.byAttempt.get(attemptId)?.session?.snapshot.value;
    const stage = (state: unknown) =>
      ['SCHEDULED', 'ALLOCATED', 'LAUNCHED'].includes(`${state}`) ? 'ACCEPTED' : state;
    const ofSession = STAGE_OF_SESSION[`${session}`];
    yield* disagreement(
      `The state of ${id}`,
      ['itself', value],
      ['its attempt', stage(attempt)],
      ['its session', ofSession],
    );
    const scheduled = schedulerIn(view)?.application(id);
    yield* disagreement(
      `The attempt, queue and priority of ${id}`,
      ['itself', `${attemptId} ${context.queue} ${context.priority}`],
      ['the scheduler', `${scheduled?.attempt?.id} ${scheduled?.queue} ${scheduled?.priority}`],
    );
  }
}

function* masterDisagreements(view: SystemView): Iterable<string> {
  const wantedBy = (client: string) => serviceAt<AmrmClientState>(view, client)?.table.requests;
  for (const { address, value, context } of lifecycles<JobMasterContext>(view, 'job-master')) {
    const { place, plan, ended } = context;
    if (value !== 'WORKING' && place.containerId !== undefined && view.snapshot(rm.apps))
      yield `${address} never exits.`;
    if (value !== 'WORKING') continue;
    const wanted = [...(wantedBy(amrmOf(place))?.values() ?? [])].reduce((sum, { remaining }) => sum + remaining, 0);
    const running = serviceAt<JobMasterState>(view, address)?.running.size ?? 0;
    if (ended >= plan.count || view.snapshot(amrmOf(place))?.value === 'DISMISSED')
      yield `${address} never unregisters.`;
    yield* disagreement(
      `The tasks that ${address} has left`,
      ['its plan', plan.count - ended],
      ['its client', running + wanted],
    );
  }
  for (const { address, context } of lifecycles<AmrmClientContext>(view, 'amrm-client')) {
    const { attemptId } = context;
    const application = historyIn(view)?.applications.get(applicationOfAttempt(attemptId));
    const requests = application?.unjudged ? undefined : application?.attempts.get(attemptId)?.requests;
    for (const [id, { versions, removed, refused, handedOver = 0 }] of requests ?? []) {
      if (versions.length > 1 || refused) continue;
      const left = removed ? 0 : containersAskedIn(versions) - handedOver;
      yield* disagreement(
        `What is left of request ${id}`,
        ['its master', left],
        [address, wantedBy(address)?.get(id)?.remaining ?? 0],
      );
    }
  }
}

function* strayCopies(view: SystemView): Iterable<string> {
  for (const { nodeId, cache } of services<TrackerState>(view, 'tracker')) {
    const onDisk = historyIn(view)?.nodes.get(nodeId);
    const entries = [...cache.entries.values()].map(contextOf);
    if (!onDisk || onDisk.restarted) continue;
    yield* disagreement(
      `The files on ${nodeId}`,
      ['its disk', listed(onDisk.copies.keys())],
      ['its cache', listed(entries.flatMap(({ copy }) => copy?.path ?? []))],
    );
  }
}

/** A live cluster can be asked at any time, so these hold their peace while a message or a port's work is under way. */
function atRest(name: string, says: string, reads: string[], check: Invariant['check']): Invariant {
  const isBusy = (view: SystemView): boolean =>
    view.messages().length > 0 ||
    view.requests().some(({ request, cancelled }) => cancelled || !['timer', 'process'].includes(request.port));
  return {
    name,
    says,
    holds: 'settled',
    reads: [...reads, 'messages', 'requests'],
    check: (view) => (isBusy(view) ? [] : check(view)),
  };
}

export const restInvariants: readonly Invariant[] = [
  atRest(
    'sizes-are-known-as-they-are',
    'A node and the ResourceManager agree on the size of each container that runs.',
    ['container', 'launcher', 'rm-node', 'scheduler'],
    sizeDisagreements,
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
  atRest(
    'nodes-are-known-as-they-are',
    "A node, its RMNode, the registry and the scheduler agree on the node's state and containers.",
    ['node-registry', 'rm-node', 'scheduler', 'status-updater', 'node-manager', 'container'],
    nodeDisagreements,
  ),
  atRest(
    'nodes-know-what-they-run',
    "A NodeManager's actors agree on its applications and containers.",
    ['node-manager', 'status-updater', 'launcher', 'application', 'container'],
    disagreementsOnNodes,
  ),
  atRest(
    'applications-are-known-as-they-are',
    'An application, its attempt, its session and the scheduler agree on its state and queue.',
    ['app', 'app-attempt', 'am-service', 'scheduler'],
    applicationDisagreements,
  ),
  atRest(
    'masters-want-what-they-lack',
    'A job has a container or a request for each unfinished task, and a client keeps each open request.',
    ['job-master', 'amrm-client', 'app-manager', MONITOR],
    masterDisagreements,
  ),
  atRest(
    'disks-hold-what-is-cached',
    "A node's disk has the copies that its cache knows of, and no others.",
    ['tracker', MONITOR],
    strayCopies,
  ),
];
