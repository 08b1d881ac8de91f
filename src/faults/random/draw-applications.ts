// The applications of a generated scenario, and what their users do to them.

import type { NodeId } from '../../records/ids.ts';
import type { Dice } from './dice.ts';
import type { AskTerms, Deed, ProcessTerms } from './scripted-master.ts';
import type { ApplicationTerms } from './stimuli.ts';
import { type Call, call } from './workload.ts';

export const FILES = ['a.jar', 'b.jar', 'private/c.jar', 'private/d.jar', 'application/e.jar'];

/** What applications may ask of the cluster that was drawn. */
export interface Setting {
  readonly hosts: readonly NodeId[];
  readonly largest: number;
  readonly queues: readonly string[];
  readonly topology?: Record<string, string>;
  readonly label?: string;
}

export const drawProcess = (dice: Dice, files = FILES): ProcessTerms => ({
  files: dice.with('files', () => [...new Set(dice.times(1, 2, () => dice.pick(files)))], 0.2),
  serves: dice.with('servers', () => true, 0.45),
  retries: dice.uses('failed processes', 0.2) ? dice.with('retries', () => 1, 0.5) : undefined,
});

function drawAsk(dice: Dice, { hosts, largest, topology, label }: Setting): AskTerms {
  const constraint = { kind: 'tags', scope: 'node', tags: ['web'], maxCardinality: 0 } as const;
  const placement = dice.with('placement constraints', () => ({ tags: ['web'], constraint }), 0.06);
  if (placement) return { count: dice.between(1, 2), placement };
  return {
    count: dice.with('several tasks', () => dice.between(2, 3), 0.3),
    size: dice.with('sizes', () => dice.between(1, largest + +dice.chance(0.15)), 0.35),
    hosts: dice.with('locality', () => dice.some(hosts), 0.25),
    racks: topology && dice.with('rack locality', () => [dice.pick(Object.values(topology))], 0.5),
    strict: dice.with('strict locality', () => true, 0.4),
    label: dice.chance(0.5) ? label : undefined,
  };
}

function drawDeeds(dice: Dice, setting: Setting): Deed[] {
  const work = dice.times(1, 3, (number): Deed[] => {
    const id = `task${number}`;
    const priority = dice.with('ask priorities', () => dice.between(0, 2), 0.5);
    const allocationRequestId = dice.with('request ids', () => number);
    const start: Deed = { type: 'start', ...drawProcess(dice) };
    const sequels: Deed[][] = [[], [start], [start], [start, { type: 'wait' }]];
    if (dice.uses('cancels', 0.4)) sequels.push([{ type: 'cancel', id }], [{ type: 'cancel', id }]);
    if (dice.uses('releases', 0.5))
      sequels.push([{ type: 'release' }], [start, { type: 'release' }], [start, { type: 'release' }]);
    if (dice.uses('stops', 0.3)) sequels.push([start, { type: 'stop' }], [start, { type: 'stop' }, { type: 'wait' }]);
    const list = (): Deed => ({ type: 'blacklist', [dice.pick(['add', 'add', 'remove'])]: [dice.pick(setting.hosts)] });
    return [
      ...[
        dice.with('blacklists', list) ?? [],
        dice.with('progress', () => ({ type: 'progress' }) as const) ?? [],
      ].flat(),
      { type: 'ask', id, priority, allocationRequestId, ...drawAsk(dice, setting) },
      ...dice.pick(sequels),
    ];
  });
  const unregister: Deed = { type: 'unregister', finalStatus: dice.pick(['SUCCEEDED', 'FAILED']) };
  const endings: Deed[][] = [
    ...[[], [], []],
    [unregister],
    [unregister, { type: 'exit' }],
    [{ type: 'exit', exitStatus: 1 }],
    [{ ...unregister, hurried: true }, ...dice.pick<Deed[]>([[{ type: 'exit' }], [{ type: 'unregister' }]])],
  ];
  return [...(dice.uses('idle masters') ? [] : work.flat()), ...dice.pick(endings)];
}

const drawAsking = (dice: Dice, largest: number) => ({
  count: dice.between(0, 1),
  size: dice.pick([1, 1, 1, largest + 8]),
});

/** A call that may be early, late, repeated or out of step. */
export const drawStrayCall = (dice: Dice, number: number, caller: string, largest: number): Call =>
  dice.pick([
    call('register', number, { caller, isRetry: dice.chance(0.5) }),
    call('allocate', number, dice.between(0, 2), { caller, ...drawAsking(dice, largest) }),
    call('allocate', number, dice.between(0, 1), { caller }),
    call('finish', number, { caller }),
  ]);

/** A master's calls, made without waiting for the answers, and some of them wrongly. */
function drawCalls(dice: Dice, number: number, { largest }: Setting): Call[] {
  const proper = [
    call('register', number),
    ...dice.times(0, 2, (turn) => call('allocate', number, turn - 1, drawAsking(dice, largest))),
    ...dice.times(0, 1, () => call('finish', number)),
  ];
  for (const stray of dice.times(0, 4, (turn) => drawStrayCall(dice, number, `call${turn}`, largest)))
    proper.splice(dice.chance(0.5) ? proper.length : dice.between(0, proper.length), 0, stray);
  return proper;
}

function drawTerms(dice: Dice, { queues, topology }: Setting): ApplicationTerms {
  return {
    managed: dice.chance(0.5) ? false : undefined,
    queue: dice.with('missing queues', () => 'missing', 0.04) ?? (queues.length > 1 ? dice.pick(queues) : undefined),
    user: dice.with('users', () => dice.pick(['alice', 'bob']), 0.3),
    priority: dice.with('priorities', () => dice.between(0, 2)),
    maxAttempts: dice.with('attempt limits', () => dice.between(1, 3), 0.5),
    keepContainers: dice.with('kept containers', () => true, 0.2),
    neverRetried: dice.with('no retries', () => true, 0.05),
    failuresValidityMs: dice.with('failures that lapse', () => 1000, 0.05),
    lifetimeMs: dice.with('lifetimes', () => dice.pick([0, 1000, 1000]), 0.06),
    topology,
  };
}

/** The submission, and by client what follows it. */
export function drawApplication(dice: Dice, number: number, setting: Setting): [Call, Record<string, Call[]>] {
  const terms = drawTerms(dice, setting);
  const master = dice.pick([
    'job',
    'job',
    'job',
    'job',
    'scripted',
    'scripted',
    'scripted',
    'scripted',
    'external',
    'external',
  ]);
  const clients: Record<string, Call[]> = {};
  const add = (client: string, calls: Call[] | undefined) =>
    calls?.length && Object.assign(clients, { [`${client}${number}`]: calls });
  let submission: Call;
  if (dice.with('hosted masters', () => true, 0.03)) {
    submission = call('hosted', number, terms);
    add('code', [call('exitHosted', number, dice.pick(setting.hosts))]);
  } else if (master === 'job') {
    const maxLosses = dice.with('no losses', () => 0);
    submission = call('job', number, {
      ...terms,
      tasks: drawAsk(dice, setting),
      process: drawProcess(dice),
      maxLosses,
    });
  } else if (master === 'scripted') submission = call('scripted', number, drawDeeds(dice, setting), terms);
  else {
    submission = call('external', number, { ...terms, process: drawProcess(dice) });
    add('caller', dice.chance(0.8) ? drawCalls(dice, number, setting) : []);
  }
  add(
    'killer',
    dice.with('kills', () => dice.times(1, 2, () => call('kill', number)), 0.25),
  );
  add(
    'preemption',
    dice.with('preemption by hand', () => dice.times(1, 2, () => call('preempt', number, dice.between(1, 3))), 0.2),
  );
  const wishes = [
    dice.with('failed attempts', () => call('failAttempt', number), 0.08),
    dice.with('waiting users', () => call('awaitEnd', number)),
    dice.with('flushes', () => call('flush'), 0.04),
    dice.with('lifetimes', () => call('setExpiry', number, dice.pick([0, 2000]))),
    dice.with('priorities', () => call('prioritize', number, dice.between(0, 3))),
    dice.with('moves', () => call('move', number, dice.pick(setting.queues))),
    dice.with('repeated submissions', () => submission, 0.04),
  ];
  add(
    'user',
    wishes.flatMap((each) => each ?? []),
  );
  return [submission, clients];
}
