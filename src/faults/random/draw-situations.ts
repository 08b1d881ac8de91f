// Scenarios for situations that a whole cluster, drawn freely, would seldom get into.

import { rm } from '../../records/addresses.ts';
import { urlOf } from '../workloads.ts';
import type { Dice } from './dice.ts';
import { drawApplication, drawProcess, drawStrayCall, FILES } from './draw-applications.ts';
import { drawBudgets, drawCache, drawOperations, drawScheduler } from './draw-parts.ts';
import { call, type Workload } from './workload.ts';

/** One NodeManager, whose cache and launcher a small cluster would seldom crowd. */
export function drawNode(dice: Dice): Workload {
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
export function drawResizing(dice: Dice): Workload {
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
export function drawBusyCache(dice: Dice): Workload {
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
export function drawCrowded(dice: Dice): Workload {
  dice.decide({ sizes: true, cancels: true, locality: false, queues: false });
  const hosts = ['node1', 'node2'];
  const [submission, clients] = drawApplication(dice, 2, { hosts, largest: 2, queues: ['default'] });
  return {
    nodes: [3, 3],
    eager: dice.with('placement on heartbeats', () => false, 0.3),
    scheduler: drawScheduler(dice, undefined),
    setup: [call('job', 1, { managed: false, tasks: { count: 2, size: 2 }, process: { serves: dice.chance(0.6) } })],
    clients: {
      submitter2: [dice.chance(0.15) ? call('external', 2, { size: 2 }) : submission],
      ...clients,
      ...drawOperations(dice, hosts),
    } as Workload['clients'],
    budgets: drawBudgets(dice),
  };
}

/** A master's threads go on calling while it unregisters, and after that. */
export function drawUnregistering(dice: Dice): Workload {
  const calls = (client: string) => dice.times(1, 3, (turn) => drawStrayCall(dice, 1, `${client}${turn}`, 2));
  return {
    nodes: [2],
    store: dice.uses('a store', 0.6) || undefined,
    setup: [call('external', 1, { process: { serves: dice.chance(0.5) } }), call('register', 1)],
    clients: {
      caller: [call('finish', 1), ...calls('later')],
      thread: calls('other'),
      user: dice.with('kills', () => [dice.pick([call('kill', 1), call('failAttempt', 1)])], 0.3) ?? [],
    },
    budgets: { timers: dice.with('late masters', () => [{ type: 'EXPIRE', of: rm.apps, times: 1 }], 0.3) },
  };
}

/** Users give orders while the ResourceManager starts again, whatever it finds in its store. */
export function drawOrdersInRecovery(dice: Dice): Workload {
  const submission = [call('external', 1, { managed: dice.chance(0.5), maxAttempts: dice.between(1, 2) })];
  const isEarly = dice.chance(0.5);
  const order = () => dice.pick([call('kill', 1), call('kill', 1), call('failAttempt', 1), call('setExpiry', 1, 0)]);
  return {
    nodes: [1],
    store: true,
    setup: isEarly ? [] : submission,
    clients: {
      user: [
        ...(isEarly ? submission : []),
        ...dice.times(0, 1, () => call('failAttempt', 1)),
        ...[call('stopDaemon', 'rm'), call('startDaemon', 'rm', 1)],
        ...dice.times(1, 2, order),
      ],
    },
  };
}
