import { setup } from 'xstate';
import { nm } from '../records/addresses.ts';
import { type Bag, EMPTY_BAG, members, withMember } from '../records/bag.ts';
import { type Container, ExitStatus } from '../records/container.ts';
import type { LaunchSpec } from '../records/launch.ts';
import { type ResourceRequest, resourceRequest, scopeOf } from '../records/local-resource.ts';
import type { ContainerEvent } from '../records/node-manager-messages.ts';
import type { RecoveredProcess } from '../records/node-recovery.ts';
import { nextRetry, type Retries } from '../records/retry.ts';
import { send } from '../runtime/effects.ts';
import { tabulate } from '../runtime/tabulate.ts';
import { assign, type ChartTypes, eventOf, ignore, ignored, tell } from '../runtime/tell.ts';

export interface ContainerInput {
  readonly container: Container;
  readonly user: string;
  readonly spec: LaunchSpec;
  readonly recovered?: RecoveredProcess;
  /** Absent until its command has failed and is to run again. */
  readonly retries?: Retries;
}

export interface ContainerContext extends ContainerInput {
  /** The cache key behind each link name. */
  readonly keys: Readonly<Record<string, string>>;
  readonly requests: readonly ResourceRequest[];
  readonly awaited: number;
  /** "KEY PATH" for each resource that has arrived. */
  readonly arrived: Bag;
  readonly exitStatus: number | null;
  readonly diagnostics: string;
}

function initialContext(input: ContainerInput): ContainerContext {
  const named = Object.entries(input.spec.resources ?? {}).map(([name, { visibility, ...source }]) => ({
    name,
    request: resourceRequest(scopeOf(input, visibility), source),
  }));
  // Two links to one file are one request.
  const requests = [...new Map(named.map(({ request }) => [request.key, request])).values()];
  const keys = Object.fromEntries(named.map(({ name, request }) => [name, request.key]));
  const fresh = {
    ...input,
    keys,
    requests,
    awaited: requests.length,
    arrived: EMPTY_BAG,
    exitStatus: null,
    diagnostics: '',
  };
  if (!input.recovered) return fresh;
  const { links, ending } = input.recovered;
  const pairs = new Set(Object.entries(links).map(([name, path]) => `${keys[name]} ${path}`));
  return { ...fresh, awaited: 0, arrived: [...pairs].reduce<Bag>(withMember, EMPTY_BAG), ...ending };
}

/** The cached path of each resource that has arrived, by link name. */
export function linksOf({ keys, arrived }: ContainerContext): Record<string, string> {
  const paths = new Map(members(arrived).map((pair) => pair.split(/ (.*)/s, 2) as [string, string]));
  const links = Object.entries(keys).map(([name, key]) => [name, paths.get(key)]);
  return Object.fromEntries(links.filter(([, path]) => path !== undefined));
}

const addressOf = ({ container }: ContainerContext) => nm.container(container.nodeId, container.id);

const retryAfter = ({ spec, retries }: ContainerContext, event: ContainerEvent) =>
  nextRetry(spec.retry, retries, eventOf(event, 'CONTAINER_EXITED_WITH_FAILURE'));

const killProcess = { target: 'KILLING', actions: ['recordExit', 'stopProcess'] } as const;
const succeed = { target: 'EXITED_WITH_SUCCESS', actions: 'recordSuccess' } as const;
const fail = { target: 'EXITED_WITH_FAILURE', actions: 'recordExit' } as const;
const launching = {
  CONTAINER_LAUNCHED: 'RUNNING',
  CONTAINER_EXITED_WITH_FAILURE: fail,
  KILL_CONTAINER: killProcess,
} as const;
const cleaningUp = { CONTAINER_RESOURCES_CLEANEDUP: 'DONE', KILL_CONTAINER: ignored } as const;
const lateResources = { RESOURCE_LOCALIZED: ignored, RESOURCE_FAILED: ignored } as const;

/** A container as its NodeManager sees it: from the start request, through its downloads and process, to its end. */
export const container = setup({
  types: {} as ChartTypes<ContainerInput, ContainerContext, ContainerEvent>,
  guards: {
    isRecovered: ({ context }) => context.recovered !== undefined,
    wasBeingKilled: ({ context }) => context.recovered?.ending !== undefined,
    needsResources: ({ context }) => context.awaited > 0,
    isLastResource: ({ context }) => context.awaited === 1,
    mayRetry: ({ context, event }) => retryAfter(context, event) !== undefined,
  },
  actions: {
    ignore,
    recordResource: assign(({ context, event }) => {
      const { key, path } = eventOf(event, 'RESOURCE_LOCALIZED');
      return { awaited: context.awaited - 1, arrived: withMember(context.arrived, `${key} ${path}`) };
    }),
    recordResourceFailure: assign(({ event }) => ({
      exitStatus: ExitStatus.INVALID,
      diagnostics: eventOf(event, 'RESOURCE_FAILED').diagnostics,
    })),
    recordSuccess: assign({ exitStatus: ExitStatus.SUCCESS, diagnostics: '' }),
    recordExit: assign(({ event }) => {
      const { exitStatus, diagnostics } = eventOf(event, 'KILL_CONTAINER', 'CONTAINER_EXITED_WITH_FAILURE');
      return { exitStatus, diagnostics };
    }),
    countRetry: assign({ retries: ({ context, event }) => retryAfter(context, event) }),
    recordSize: assign({
      container: ({ context, event }) => ({ ...context.container, ...eventOf(event, 'UPDATE_CONTAINER_TOKEN').update }),
    }),
    resizeProcess: tell(({ context, event }) =>
      send(nm.launcher(context.container.nodeId), {
        type: 'UPDATE_CONTAINER',
        update: eventOf(event, 'UPDATE_CONTAINER_TOKEN').update,
      }),
    ),
    requestResources: tell(({ context }) =>
      send(nm.tracker(context.container.nodeId), {
        type: 'REQUEST',
        holder: addressOf(context),
        resources: context.requests,
      }),
    ),
    releaseResources: tell(({ context }) =>
      send(nm.tracker(context.container.nodeId), {
        type: 'RELEASE',
        holder: addressOf(context),
        keys: context.requests.map(({ key }) => key),
      }),
    ),
    queueLaunch: tell(({ context }) => {
      const { container, user, spec, retries } = context;
      const launch = { container, user, spec, links: linksOf(context), ...(retries && { relaunch: true as const }) };
      return send(nm.launcher(container.nodeId), { type: 'LAUNCH_CONTAINER', launch });
    }),
    stopProcess: tell(({ context: { container } }) =>
      send(nm.launcher(container.nodeId), { type: 'CLEANUP_CONTAINER', containerId: container.id }),
    ),
    reportEnd: tell(({ context: { container, exitStatus, diagnostics } }) =>
      send(nm.manager(container.nodeId), {
        type: 'CONTAINER_DONE',
        completion: { id: container.id, exitStatus: exitStatus ?? ExitStatus.INVALID, diagnostics },
      }),
    ),
  },
}).createMachine({
  id: 'container',
  context: ({ input }) => initialContext(input),
  initial: 'NEW',
  on: { UPDATE_CONTAINER_TOKEN: { actions: ['recordSize', 'resizeProcess'] } },
  states: {
    NEW: {
      description: 'Taken by the node, and waiting for its application to be set up there.',
      always: [
        { guard: 'wasBeingKilled', target: 'KILLING', actions: 'stopProcess' },
        { guard: 'isRecovered', target: 'RUNNING' },
      ],
      on: {
        INIT_CONTAINER: [{ guard: 'needsResources', target: 'LOCALIZING' }, { target: 'SCHEDULED' }],
        KILL_CONTAINER: { target: 'DONE', actions: 'recordExit' },
      },
    },
    LOCALIZING: {
      description: 'Waiting for its resources to be on disk.',
      entry: 'requestResources',
      on: {
        RESOURCE_LOCALIZED: [
          { guard: 'isLastResource', target: 'SCHEDULED', actions: 'recordResource' },
          { actions: 'recordResource' },
        ],
        RESOURCE_FAILED: { target: 'LOCALIZATION_FAILED', actions: 'recordResourceFailure' },
        KILL_CONTAINER: { target: 'KILLING', actions: ['recordExit', 'releaseResources'] },
      },
    },
    SCHEDULED: {
      description: 'Ready to run as soon as it fits on the node.',
      entry: 'queueLaunch',
      on: launching,
    },
    RUNNING: {
      description: 'Its process is alive.',
      on: {
        CONTAINER_EXITED_WITH_SUCCESS: succeed,
        CONTAINER_EXITED_WITH_FAILURE: [{ guard: 'mayRetry', target: 'RELAUNCHING', actions: 'countRetry' }, fail],
        KILL_CONTAINER: killProcess,
      },
    },
    RELAUNCHING: {
      description: 'Its process failed, and its retry policy has it run again. It keeps its id and its files.',
      entry: 'queueLaunch',
      on: launching,
    },
    KILLING: {
      description: 'Told to stop. A process that ended by itself first keeps its own exit status.',
      on: {
        ...cleaningUp,
        ...lateResources,
        CONTAINER_LAUNCHED: ignored,
        CONTAINER_KILLED_ON_REQUEST: 'CONTAINER_CLEANEDUP_AFTER_KILL',
        CONTAINER_EXITED_WITH_SUCCESS: succeed,
        CONTAINER_EXITED_WITH_FAILURE: fail,
      },
    },
    LOCALIZATION_FAILED: {
      description: 'A resource could not be fetched; it is giving back the others.',
      entry: 'releaseResources',
      on: { ...cleaningUp, ...lateResources },
    },
    EXITED_WITH_SUCCESS: {
      description: 'Its process exited with 0; it is giving back its resources.',
      entry: 'releaseResources',
      on: cleaningUp,
    },
    EXITED_WITH_FAILURE: {
      description: 'Its process failed or could not start; it is giving back its resources.',
      entry: 'releaseResources',
      on: cleaningUp,
    },
    CONTAINER_CLEANEDUP_AFTER_KILL: {
      description: 'Its process is gone; it is giving back its resources.',
      entry: 'releaseResources',
      on: cleaningUp,
    },
    DONE: { description: 'Nothing of it is left on the node but its logs.', entry: 'reportEnd', type: 'final' },
  },
});

tabulate(container);
