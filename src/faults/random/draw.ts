// Draws a small scenario. Each has its own few features, because one that is always there can hide another's bugs.

import type { NodeSpec } from '../../hosts/explore/cluster.ts';
import { rm } from '../../records/addresses.ts';
import { Dice } from './dice.ts';
import { drawApplication } from './draw-applications.ts';
import { drawBudgets, drawCache, drawOperations, drawScheduler } from './draw-parts.ts';
import {
  drawBusyCache,
  drawCrowded,
  drawNode,
  drawOrdersInRecovery,
  drawResizing,
  drawUnregistering,
} from './draw-situations.ts';
import { call, type Workload } from './workload.ts';

const LABEL = 'gpu';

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

/** The ResourceManager crashes while masters have calls and containers outstanding. */
function drawRecovery(dice: Dice): Workload {
  dice.decide({ 'a store': true, 'ResourceManager crashes': true, releases: true, 'quick masters': true });
  return drawCluster(dice);
}

/** Each as often as it is to be drawn. */
const FAMILIES = [
  ...Array(9).fill(drawCluster),
  ...[drawNode, drawNode, drawNode, drawBusyCache, drawBusyCache, drawBusyCache],
  ...[drawCrowded, drawCrowded, drawRecovery, drawRecovery, drawResizing],
  ...[drawUnregistering, drawUnregistering, drawOrdersInRecovery, drawOrdersInRecovery],
] as readonly (typeof drawCluster)[];

const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;

/** Without the fields that say nothing. */
export const tidied = (workload: Workload): Workload =>
  JSON.parse(JSON.stringify(workload), function (this: unknown, name, value) {
    return isEmpty(value) && !Array.isArray(this) && name !== 'args' ? undefined : value;
  });

/** Only a repeat mends a lost message, of which a crash loses many, and only a heartbeat tells a node that it is lost. */
function needsHeartbeats({ eager, budgets, clients = {} }: Workload): boolean {
  const crashes = Object.values(clients).some((calls) => calls?.some((each) => /Daemon|restartNode/.test(each.call)));
  const expires = budgets?.timers?.some(({ of }) => of === rm.nodes);
  return Boolean(eager === false || crashes || expires || budgets?.drops);
}

export function drawWorkload(seed: number): Workload {
  const dice = new Dice(seed);
  const drawn = dice.pick(FAMILIES)(dice);
  const hasDisk = drawn.store && dice.uses('a store on disk', 0.4);
  const failedWrites = hasDisk ? dice.with('failed writes', () => dice.between(1, 2), 0.6) : undefined;
  return tidied({
    ...drawn,
    store: hasDisk ? 'durable' : drawn.store,
    budgets: { ...drawn.budgets, failedWrites },
    heartbeats: drawn.resourceManager === false || needsHeartbeats(drawn) || dice.chance(0.4) ? undefined : false,
  });
}
