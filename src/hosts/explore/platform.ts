// What the explorer is told of YARN: its ports, and how to tell yarnlet's actors and invariants from a user's.

import type { AnyActorLogic } from 'xstate';
import { invariants } from '../../actors/invariants/index.ts';
import { crossesNetwork } from '../../actors/network.ts';
import type { ContainerManagerState } from '../../actors/node-manager/container-manager.ts';
import { outlivesNodeManager, recoveryOf } from '../../actors/node-manager/recovery.ts';
import { isMonitored, monitor } from '../../actors/specification/monitor.ts';
import { subjectsOf } from '../../actors/specification/subjects.ts';
import { wiring } from '../../actors/wiring.ts';
import type { HostedScenario, KeptWork, Platform } from '../../explorer/system/scenario.ts';
import { nm } from '../../records/addresses.ts';
import type { PortRequest } from '../../runtime/effects.ts';
import { type SystemView, serviceAt } from '../../runtime/view.ts';
import { hasNoAnswer, isLastAnswer, outcomesOf } from './outcomes.ts';
import { HEARTBEAT_TIMERS, RESPONSE_ID_MODULUS, type Scenario } from './scenario.ts';
import { checkScenario } from './validation.ts';

export const STEPPED_KINDS: readonly string[] = ['localized-resource', 'rm-container', 'am-session'];

export const isShippedKind = (kind: string): boolean =>
  Object.hasOwn(wiring.logic, kind) || STEPPED_KINDS.includes(kind);

export const isYarnAddress = (address: string): boolean => /^((rm|nm)\/|rm-store$|rm-launcher\b)/.test(address);

const shippedLogic = new WeakSet<AnyActorLogic>([...Object.values(wiring.logic), monitor]);
const shippedChecks = new Set(invariants.map(({ check }) => check));

function keptWork(view: SystemView, daemon: string): KeptWork | undefined {
  const nodeId = daemon.slice(nm.manager('').length);
  const recovery = recoveryOf(view, nodeId);
  // It may have been resized since the scenario gave it its size.
  const node = serviceAt<ContainerManagerState>(view, daemon)?.node;
  return recovery && { input: { recovery, node }, survives: (address) => outlivesNodeManager(nodeId, address) };
}

/** For logic of our own making, whose steps need not each be run twice to see that they keep the rules. */
export function withoutRuleChecks<Logic extends AnyActorLogic>(logic: Logic): Logic {
  shippedLogic.add(logic);
  return logic;
}

/** Each registration of a node counts its heartbeats afresh. */
function counterOf(address: string, holder: object): string | undefined {
  const nodeId = /^(?:nm|rm\/nodes)\/([^/]+)/.exec(address)?.[1];
  return nodeId !== undefined && 'generation' in holder ? `${nodeId} ${holder.generation}` : undefined;
}

/** Checks a scenario, and gives it YARN's platform. `downloads` gets each URL that is fetched. */
export function onYarn(scenario: Scenario, downloads?: Set<string>): HostedScenario {
  checkScenario(scenario);
  const platform: Platform = {
    ports: ['timer', 'download', 'delete', 'directory', 'process', 'resize', 'store'] satisfies PortRequest['port'][],
    outcomesOf(pending) {
      if (pending.request.port === 'download') downloads?.add(pending.request.resource.source.url);
      return outcomesOf(scenario, pending);
    },
    hasNoAnswer,
    isLastAnswer,
    unspent: {
      failedDownloads: 'nothing was downloaded',
      failedProcesses: 'no process ran',
      failedWrites: 'no store wrote to a disk',
    },
    crossesNetwork,
    isMonitored,
    subjectsOf,
    keptWork,
    heartbeatTimers: HEARTBEAT_TIMERS,
    heartbeatPeriod: RESPONSE_ID_MODULUS,
    counterOf,
    steppedKinds: STEPPED_KINDS,
    isShippedLogic: (logic) => shippedLogic.has(logic),
    isShippedAddress: isYarnAddress,
    // A variant in the place of one of ours counts. The kind alone could be a user's `app` or `scheduler`.
    isShippedActor: ({ address, kind }) => isShippedKind(kind) && isYarnAddress(address),
    isShippedInvariant: ({ check }) => shippedChecks.has(check),
  };
  return { ...scenario, platform };
}
