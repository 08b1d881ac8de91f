// The queues, the operator and the trouble of a generated scenario.

import type { TimerBudget } from '../../explorer/system/scenario.ts';
import type { Budgets } from '../../hosts/explore/scenario.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { NodeId } from '../../records/ids.ts';
import type { QueueSpec, SchedulerSpec } from '../../records/scheduler-config.ts';
import type { Dice } from './dice.ts';
import { type Call, call, type Workload } from './workload.ts';

export function drawScheduler(dice: Dice, label: string | undefined): SchedulerSpec {
  const shares = dice.uses('queues', 0.3)
    ? dice.pick([
        [50, 50],
        [25, 75],
        [75, 25],
      ])
    : [100];
  const queues = shares.map(
    (capacity, index): QueueSpec => ({
      name: index === 0 ? 'default' : 'other',
      capacity,
      amShare: dice.with('master limits', () => 0.25) ?? 1,
      userLimitFactor: dice.with('user limits', () => 1) ?? 4,
      maximumCapacity: dice.with('queue maximums', () => Math.max(capacity, 75)),
      minimumUserLimitPercent: dice.with('user limits', () => 50),
      ordering: dice.with('fair ordering', () => 'fair' as const),
      maxParallelApps: dice.with('parallel limits', () => 1, 0.06),
      labels: label === undefined ? undefined : { [label]: { capacity } },
    }),
  );
  return {
    queues,
    calculator: dice.with('dominant resources', () => 'dominant' as const),
    multiNodePlacement: dice.with('multi-node placement', () => true, 0.25),
    maximumApplicationPriority: dice.with('priorities', () => 2),
    nodeLocalityDelay: dice.with('locality', () => dice.between(0, 2), 0.25),
    reservationsContinueLooking: dice.with('plain reservations', () => false),
    preemption:
      shares.length > 1
        ? dice.with('preemption', () => ({ enabled: true, waitBeforeKillMs: 3000, totalPerRound: 1 }), 0.5)
        : undefined,
  };
}

/** What an operator does to nodes and to the ResourceManager, by client. */
export function drawOperations(dice: Dice, hosts: readonly NodeId[]): Record<string, Call[] | undefined> {
  const favourite = dice.pick(hosts);
  const on = (feature: string, calls: (node: NodeId) => Call[], probability?: number) =>
    dice.with(feature, () => calls(dice.chance(0.7) ? favourite : dice.pick(hosts)), probability);
  const firstOf = (...calls: Call[]) => calls.slice(0, dice.chance(0.75) ? undefined : 1);
  // One client orders all starts of a node, so that each has a higher epoch.
  const starts = (node: NodeId) =>
    dice.times(1, 2, (epoch) =>
      dice.uses('kept work', 0.5)
        ? [call('restartNode', node, epoch)]
        : firstOf(call('stopDaemon', nm.manager(node)), call('startDaemon', nm.manager(node), epoch)),
    );
  const crashes = () =>
    dice
      .times(1, 1 + +dice.chance(0.2), (epoch) => [call('stopDaemon', 'rm'), call('startDaemon', 'rm', epoch)])
      .flat();
  return {
    disks: on('health', (node) => firstOf(call('setHealth', node, false), call('setHealth', node, true))),
    restarts: on('restarts', (node) => dice.times(1, 2, () => call('restart', node))),
    shutdown: on('shutdowns', (node) => dice.times(1, 2, () => call('shutDown', node)), 0.08),
    decommission: on('decommissioning', (node) =>
      dice.times(1, 3, () =>
        dice.pick([
          call('decommission', node),
          call('decommission', node, { graceful: true }),
          call('decommission', node, { graceful: true }),
          call('recommission', node),
        ]),
      ),
    ),
    growth:
      dice.uses('racks') || dice.uses('labels', 0.1)
        ? undefined
        : on(
            'growing nodes',
            (node) => [call('resizeNode', 'node', node, 5), call('resizeNode', 'registry', node, 5)],
            0.05,
          ),
    crashes: on('node crashes', (node) => starts(node).flat(), 0.18),
    outage: dice.with('ResourceManager crashes', crashes, dice.uses('a store', 0.3) ? 0.75 : 0.06),
  };
}

export function drawBudgets(dice: Dice): Budgets {
  const timer = (feature: string, type: string, most: number, probability?: number, of?: string): TimerBudget | [] =>
    dice.with(feature, () => ({ type, of, times: dice.between(1, most) }), probability) ?? [];
  return {
    drops: dice.with('drops', () => dice.between(1, 3), 0.3),
    duplicates: dice.with('duplicates', () => dice.between(1, 3), 0.2),
    failedDownloads: dice.uses('files') ? dice.with('failed downloads', () => dice.between(1, 2), 0.5) : undefined,
    failedProcesses: dice.with('failed processes', () => dice.between(1, 2), 0.2),
    timers: [
      timer('early heartbeats', 'HEARTBEAT_DUE', 4, 0.4),
      timer('early calls', 'ALLOCATE_DUE', 4, 0.3),
      timer('early launches', 'LAUNCH_DUE', 2, 0.15),
      timer('quick masters', 'DEED_DUE', 5, 0.5),
      timer('lost nodes', 'EXPIRE', 2, 0.12, rm.nodes),
      timer('late masters', 'EXPIRE', 2, 0.08, rm.apps),
      timer('silent masters', 'AM_SILENT', 2, 0.08),
      timer('unused containers', 'EXPIRY_DUE', 2, 0.08),
      dice.uses('queues') && dice.uses('preemption') ? { type: 'PREEMPTION_DUE', times: dice.between(2, 6) } : [],
    ].flat(),
  };
}

export const drawCache = (dice: Dice): Partial<Workload> => ({
  cacheTargetBytes: dice.uses('files') ? dice.with('small caches', () => dice.between(0, 4), 0.6) : undefined,
  maxDownloads: dice.uses('files') ? dice.with('one download at a time', () => 1, 0.3) : undefined,
});
