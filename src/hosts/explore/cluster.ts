// Builds scenarios from the actors that ship, with the settings that keep their states finite.

import type { AnyActorLogic } from 'xstate';
import { invariants as shippedInvariants } from '../../actors/invariants/index.ts';
import { daemonOf } from '../../actors/network.ts';
import { nodeManager } from '../../actors/node-manager/wiring.ts';
import { recoveryActors, resourceManager } from '../../actors/resource-manager/wiring.ts';
import { MONITOR_ACTOR, withMonitor } from '../../actors/specification/monitor.ts';
import { wiring } from '../../actors/wiring.ts';
import type { DaemonOrder, Stimulus } from '../../explorer/system/scenario.ts';
import type { JobPlan } from '../../machines/job-master.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { Submission } from '../../records/application.ts';
import { DEFAULT_RACK } from '../../records/ask.ts';
import { DEFAULT_CLUSTER_CONFIG } from '../../records/cluster-config.ts';
import { type FairSpec, fairSchedulerConfig } from '../../records/fair-spec.ts';
import { applicationId, attemptId, type ContainerId, containerId } from '../../records/ids.ts';
import type { ActorCommand, LaunchSpec } from '../../records/launch.ts';
import type { ClientSettings } from '../../records/master-place.ts';
import type { Resource } from '../../records/resource.ts';
import { type SchedulerSpec, schedulerConfig } from '../../records/scheduler-config.ts';
import type { Envelope } from '../../runtime/bus.ts';
import { type KnownMessage, send } from '../../runtime/effects.ts';
import { InputError } from '../../runtime/errors.ts';
import type { Kind, SnapshotOf, SystemEvent } from '../../runtime/system-events.ts';
import { STEPPED_KINDS } from './platform.ts';
import { RESPONSE_ID_MODULUS, type Scenario } from './scenario.ts';

export const gigabytes = (count: number): Resource => ({ memory: 1024 * count, vcores: 1 });

/** What an ApplicationMaster passes to `spawnAmrmClient` under explore. */
export const AMRM_SETTINGS: ClientSettings = { intervalMs: 1000, responseIdModulus: RESPONSE_ID_MODULUS };

/** Under explore no command is run, so any will do. */
export const ANY_COMMAND: LaunchSpec = { command: { kind: 'exec', argv: ['task'] } };

export interface NodeSpec {
  /** Its memory in GB. */
  readonly size: number;
  readonly rack?: string;
  readonly label?: string;
}

export interface ClusterSpec extends Omit<Scenario, 'wiring' | 'actors'> {
  /** The memory of each node, in GB. They are named `node1`, `node2` and so on. */
  readonly nodes: readonly (number | NodeSpec)[];
  /** False leaves NodeManagers on their own. */
  readonly resourceManager?: boolean;
  /**
   * Gives the ResourceManager a state store, so that it keeps its work when it is stopped and started. A `durable` one
   * waits for a disk, which may fail.
   */
  readonly store?: boolean | 'durable';
  readonly scheduler?: SchedulerSpec;
  /** The Fair Scheduler, in place of `scheduler`. */
  readonly fairScheduler?: FairSpec;
  /** False places containers only on heartbeats, as Hadoop does. */
  readonly eager?: boolean;
  readonly cacheTargetBytes?: number;
  /** How many downloads each node runs at once. Default 8. */
  readonly maxDownloads?: number;
  /** False leaves out the monitor of the specification, whose history tells more states apart. */
  readonly specification?: boolean;
  /** More kinds of actor, such as an ApplicationMaster. */
  readonly logic?: Readonly<Record<string, AnyActorLogic>>;
}

/** A ResourceManager and NodeManagers, held to every shipped invariant and to the spec's own. */
export function clusterScenario(spec: ClusterSpec): Scenario {
  const {
    nodes,
    resourceManager: hasRm = true,
    store,
    scheduler,
    fairScheduler,
    eager,
    cacheTargetBytes,
    maxDownloads,
    specification = true,
    logic,
    ...rest
  } = spec;
  const unused = ['wiring', 'actors'].find((field) => field in rest);
  if (unused) throw new InputError(`clusterScenario makes its own "${unused}". Give it more machines as "logic".`);
  const stepped = STEPPED_KINDS.find((kind) => logic?.[kind]);
  if (stepped) throw new InputError(`"logic" cannot replace ${stepped}, which its owner creates and steps itself.`);
  const config = {
    ...DEFAULT_CLUSTER_CONFIG,
    scheduler: fairScheduler ? fairSchedulerConfig(fairScheduler) : schedulerConfig(scheduler),
  };
  const responseIdModulus = RESPONSE_ID_MODULUS;
  const nodeManagers = nodes.map((given, index) => {
    const { size, rack = DEFAULT_RACK, label } = typeof given === 'number' ? ({ size: given } as NodeSpec) : given;
    const id = `node${index + 1}`;
    const node = { id, host: id, rack, capacity: { ...gigabytes(size), vcores: 8 }, ...(label && { label }) };
    return nodeManager(node, config, {
      responseIdModulus,
      cacheTargetBytes: cacheTargetBytes ?? config.node.cacheTargetBytes,
      ...(maxDownloads && { maxDownloads }),
    });
  });
  return {
    setup: [],
    ...rest,
    outside: [...(hasRm ? [] : ['rm']), ...(spec.outside ?? [])],
    // A machine under a mistyped kind would never run.
    canHappen: {
      ...Object.fromEntries(Object.keys(logic ?? {}).map((kind) => [`a ${kind} starts`, starts([kind])])),
      ...spec.canHappen,
    },
    wiring: withMonitor({ logic: { ...wiring.logic, ...logic } }),
    actors: [
      ...(specification ? [MONITOR_ACTOR] : []),
      ...(hasRm ? resourceManager(config, { eager, responseIdModulus, store: Boolean(store) || undefined }) : []),
      ...(store ? recoveryActors({ durable: store === 'durable' }) : []),
      ...nodeManagers,
    ],
    invariants: [...shippedInvariants, ...(spec.invariants ?? [])],
  };
}

/** The id of a scenario's first, second, … application. */
export const nthApplication = (number: number): string => applicationId(0, number);

/** The id of a container of the first application's first attempt. */
export const nthContainer = (number: number): ContainerId => containerId(attemptId(nthApplication(1), 1), number);

export interface SubmitOptions extends Partial<Omit<Submission, 'id' | 'master'>> {
  /** Tells one application from another. Default 1. */
  readonly number?: number;
  /** Whether the ApplicationMaster takes a container, of 1 GB. Default true. */
  readonly managed?: boolean;
}

/** Submits an application whose ApplicationMaster is an actor of this kind. */
export function submit(actor: string, input: object = {}, options: SubmitOptions = {}): Stimulus {
  const { number = 1, managed = true, ...rest } = options;
  const command: ActorCommand = { kind: 'actor', actor, input };
  const master = managed ? { managed, resource: gigabytes(1), launch: { command } } : { managed, command };
  const submission = { id: nthApplication(number), name: actor, user: 'alice', queue: 'default', ...rest, master };
  return send(rm.apps, { type: 'SUBMIT', submission });
}

/** Submits what `yarnlet run` does. By default it is one task of 1 GB. */
export function submitJob(plan: Partial<JobPlan> = {}, options: SubmitOptions = {}): Stimulus {
  const { user = 'alice' } = options;
  const defaults = { user, count: 1, request: { resource: gigabytes(1) }, spec: ANY_COMMAND, maxLosses: 1 };
  return submit('job-master', { ...defaults, client: AMRM_SETTINGS, ...plan } satisfies JobPlan, options);
}

const order = (message: DaemonOrder): Stimulus => ({ to: message.daemon === 'rm' ? rm.apps : message.daemon, message });

/** Stops `rm`, or a NodeManager such as `nm/node1`, as a crash would. */
export const stopDaemon = (daemon: string): Stimulus => order({ type: 'STOP_DAEMON', daemon });

/** Starts a stopped daemon afresh. Give each further start of the same daemon a higher `epoch`. */
export const startDaemon = (daemon: string, epoch = 1): Stimulus => order({ type: 'START_DAEMON', daemon, epoch });

/** A client's messages: the ResourceManager crashes at any moment, and starts again at any later one, so many times. */
export const restartResourceManager = (times = 1): Stimulus[] =>
  Array.from({ length: times }, (_, index) => [stopDaemon('rm'), startDaemon('rm', index + 1)]).flat();

/** Restarts a NodeManager, such as `node1`, which keeps its work. Give each further start of it a higher `epoch`. */
export const restartNode = (nodeId: string, epoch = 1): Stimulus =>
  order({ type: 'RESTART_DAEMON', daemon: nm.manager(nodeId), epoch });

/** For `canHappen`: an actor of one of these kinds starts. */
export const starts =
  (kinds: readonly string[]) =>
  (event: SystemEvent): boolean =>
    event.type === 'spawned' && kinds.includes(event.kind);

/** For `canHappen`: a statechart of this kind reaches this state. */
export const reaches =
  <Of extends Kind>(kind: Of, state: SnapshotOf<Of>['value']) =>
  (event: SystemEvent): boolean =>
    event.type === 'stepped' && event.kind === kind && event.snapshot.value === state;

/** For `canHappen`: a message of this type arrives, and passes the test if there is one. */
export const arrives =
  <Type extends KnownMessage['type']>(
    type: Type,
    test: (message: KnownMessage & { type: Type }) => boolean = () => true,
  ) =>
  (event: SystemEvent): boolean =>
    'message' in event && event.message.type === type && test(event.message as KnownMessage & { type: Type });

/** For `prompt`: each daemon deals with one arrival in full before the next, and only what passes between them races. */
export const withinDaemon = ({ from, to }: Envelope): boolean => daemonOf(from) === daemonOf(to);
