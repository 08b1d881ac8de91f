// Draws a small scenario. Each has its own few features, because one that is always there can hide another's bugs.

import type { TimerBudget } from '../../explorer/system/scenario.ts';
import type { NodeSpec } from '../../hosts/explore/cluster.ts';
import type { Budgets } from '../../hosts/explore/scenario.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { NodeId } from '../../records/ids.ts';
import type { QueueSpec, SchedulerSpec } from '../../records/scheduler-config.ts';
import { urlOf } from '../workloads.ts';
import { Dice } from './dice.ts';
import { drawApplication, drawProcess, FILES } from './draw-applications.ts';
import { type Call, call, type Workload } from './workload.ts';

const LABEL = 'gpu';

function drawScheduler(dice: Dice, label: string | undefined): SchedulerSpec {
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
function drawOperations(dice: Dice, hosts: readonly NodeId[]): Record<string, Call[] | undefined> {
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

function drawBudgets(dice: Dice): Budgets {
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

const drawCache = (dice: Dice): Partial<Workload> => ({
  cacheTargetBytes: dice.uses('files') ? dice.with('small caches', () => dice.between(0, 4), 0.6) : undefined,
  maxDownloads: dice.uses('files') ? dice.with('one download at a time', () => 1, 0.3) : undefined,
});

function drawCluster(dice: Dice): Workload {
  const sizes = dice.times(1, dice.pick([1, 2, 2, 3]), () => dice.pick([1, 2, 2, 3, 4]));
  const hosts = sizes.map((_, index) => `node${index + 1}`);
  const topology = dice.with('racks', () => Object.fromEntries(hosts.map((host) => [host, dice.pick(['/a', '/b'])])));
  const label = hosts.length > 1 ? dice.with('labels', () => LABEL, 0.1) : undefined;
  const nodes = sizes.map((size, index): number | NodeSpec =>
    topology || label ? { size, rack: topology?.[`node${index + 1}`], label: index === 1 ? label : undefined } : size,
  );
  const scheduler = drawScheduler(dice, label);
  // It has no labels, and makes each queue as that is named.
  const isFair = label === undefined && dice.uses('the Fair Scheduler', 0.2);
  const setting = {
    hosts,
    largest: Math.max(...sizes),
    queues: scheduler.queues?.map(({ name }) => name) ?? [],
    topology,
    label,
  };
  const isShared = dice.uses('queues') || dice.uses('several applications', 0.2);
  const applications = dice.times(isShared ? 2 : 1, isShared ? 2 + +dice.chance(0.2) : 1, (number) =>
    drawApplication(dice, number, setting),
  );
  const coldStart = dice.with('cold starts', () => true, 0.15);
  // Work that is under way when the search starts leaves all the trouble for its later stages.
  const setup = applications.flatMap(([submission]) => (!coldStart && dice.chance(0.35) ? submission : []));
  const submitters = applications.flatMap(([submission], index) =>
    setup.includes(submission) ? [] : [[`submitter${index + 1}`, [submission]]],
  );
  const refresh = () => [
    call('refreshQueues', { scheduler: drawScheduler(new Dice(dice.between(0, 2 ** 30)), label) }),
  ];
  return {
    nodes,
    eager: dice.with('placement on heartbeats', () => false, 0.3),
    ...(isFair ? { fairScheduler: { queues: setting.queues.map((name) => ({ name })) } } : { scheduler }),
    coldStart,
    store: dice.uses('a store', 0.3) || undefined,
    setup,
    clients: Object.assign(
      Object.fromEntries(submitters),
      ...applications.map(([, clients]) => clients),
      drawOperations(dice, hosts),
      {
        administrator: isFair ? undefined : dice.with('refreshed queues', refresh, 0.08),
      },
    ),
    budgets: drawBudgets(dice),
    ...drawCache(dice),
  };
}

/** One NodeManager, whose cache and launcher a small cluster would seldom crowd. */
function drawNode(dice: Dice): Workload {
  dice.uses('files', 2);
  const files = dice.some(FILES).concat(dice.some(FILES));
  const containers = dice.times(
    1,
    4,
    (number) => [dice.uses('several applications', 0.3) ? dice.between(1, 2) : 1, number] as const,
  );
  const starts = containers.map((id) =>
    call('start', ...id, {
      ...drawProcess(dice, files),
      size: dice.with('sizes', () => dice.between(1, 3)),
      user: dice.with('users', () => dice.pick(['alice', 'bob']), 0.3),
    }),
  );
  const chores = () => [
    call('cleanUpCache', dice.between(0, 2)),
    call('retire', 'a.jar'),
    call('findOnDisk', dice.pick(['a.jar', 'b.jar'])),
  ];
  return {
    nodes: [dice.between(1, 3)],
    resourceManager: false,
    fileSizes: dice.with(
      'file sizes',
      () => Object.fromEntries(files.map((file) => [urlOf(file), dice.between(1, 3)])),
      0.5,
    ),
    clients: {
      starter: starts,
      stopper: dice.with('stops', () => dice.some(containers).map((id) => call('stop', ...id)), 0.4) ?? [],
      repeater: dice.with('repeated starts', () => dice.some(starts)) ?? [],
      ender: dice.with('ended applications', () => [call('endApplication', 1)], 0.25) ?? [],
      keeper: dice.with('cache chores', () => dice.some(chores()), 0.3) ?? [],
      crashes: dice.with('kept work', () => [call('restartNode', 'node1')]) ?? [],
    },
    budgets: {
      failedDownloads: dice.with('failed downloads', () => dice.between(1, 2), 0.5),
      failedProcesses: dice.with('failed processes', () => 1, 0.2),
    },
    ...drawCache(dice),
  };
}

/** A container that runs, and whose master changes its size. The AMRM client cannot ask for that. */
function drawResizing(dice: Dice): Workload {
  const isIncrease = dice.chance(0.5);
  const running = [
    call('external', 1, { managed: false }),
    call('register', 1),
    call('allocate', 1, 0, { count: 1, size: 2 }),
    call('allocate', 1, 1),
    ...(dice.chance(0.85) ? [call('start', 1, 1, { size: 2, serves: dice.chance(0.7) })] : []),
  ];
  const other = dice.with(
    'several applications',
    () => [call('job', 2, { managed: false, tasks: { size: dice.between(1, 3) } })],
    0.4,
  );
  return {
    nodes: [4],
    store: dice.uses('a store', 0.3) || undefined,
    scheduler: { queues: [{ name: 'default', capacity: 100, amShare: 1 }] },
    setup: isIncrease ? [...running, call('resize', 1, 2, 2, 3, 0), call('allocate', 1, 0)] : running,
    clients: {
      caller: isIncrease
        ? dice.some([call('updateContainer', 1, 3, 1), call('resize', 1, 1, 3, 1, 1)])
        : [call('resize', 1, 2, 2, dice.pick([1, 1, 3]), 0), call('allocate', 1, 0)],
      submitter2: other ?? [],
      killer1: dice.with('kills', () => [call('kill', 1)]) ?? [],
      ...drawOperations(dice, ['node1']),
    } as Workload['clients'],
    budgets: drawBudgets(dice),
  };
}

/** Short tasks that come and go on one node, with more files between them than its cache can keep. */
function drawBusyCache(dice: Dice): Workload {
  const files = dice.chance(0.6) ? FILES.filter((file) => !file.startsWith('application/')) : dice.some(FILES);
  const starts = dice.times(3, 5, (number) => call('start', 1, number, { files: [dice.pick(files)] }));
  return {
    nodes: [dice.between(1, 3)],
    resourceManager: false,
    cacheTargetBytes: dice.between(0, 5),
    fileSizes: Object.fromEntries(files.map((file) => [urlOf(file), dice.between(1, 3)])),
    clients: { starter: starts },
    budgets: { failedDownloads: dice.with('failed downloads', () => 1, 0.6) },
  };
}

/** Servers leave a little room on each node, so that a second application's containers need reservations. */
function drawCrowded(dice: Dice): Workload {
  dice.decide({ sizes: true, cancels: true, locality: false, queues: false });
  const hosts = ['node1', 'node2'];
  const [submission, clients] = drawApplication(dice, 2, { hosts, largest: 2, queues: ['default'] });
  return {
    nodes: [3, 3],
    eager: dice.with('placement on heartbeats', () => false, 0.3),
    scheduler: drawScheduler(dice, undefined),
    setup: [call('job', 1, { managed: false, tasks: { count: 2, size: 2 }, process: { serves: dice.chance(0.6) } })],
    clients: { submitter2: [submission], ...clients, ...drawOperations(dice, hosts) } as Workload['clients'],
    budgets: drawBudgets(dice),
  };
}

/** The ResourceManager crashes while masters have calls and containers outstanding. */
function drawRecovery(dice: Dice): Workload {
  dice.decide({ 'a store': true, 'ResourceManager crashes': true, releases: true, 'quick masters': true });
  return drawCluster(dice);
}

/** Most are whole clusters. The others are for situations that those would seldom get into. */
const FAMILIES = [
  ...Array(9).fill(drawCluster),
  ...[drawNode, drawNode, drawNode, drawBusyCache, drawBusyCache, drawBusyCache],
  ...[drawCrowded, drawCrowded, drawRecovery, drawRecovery, drawResizing],
] as readonly (typeof drawCluster)[];

const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;

/** Without the fields that say nothing. */
export const tidied = (workload: Workload): Workload =>
  JSON.parse(JSON.stringify(workload), function (this: unknown, name, value) {
    return isEmpty(value) && !Array.isArray(this) && name !== 'args' ? undefined : value;
  });

export function drawWorkload(seed: number): Workload {
  const dice = new Dice(seed);
  return tidied(dice.pick(FAMILIES)(dice));
}
