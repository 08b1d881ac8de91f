// For each reason to wait, the values that are worth trying, from the least to the most.
import { amountsText } from '../../hadoop/answers/values.ts';
import { FAIR_PREFIX } from '../../hadoop/config/fair/site.ts';
import { MONITOR, PREEMPTION } from '../../hadoop/config/known-keys.ts';
import { DEFAULT_CLUSTER_CONFIG } from '../../records/cluster-config.ts';
import { elementKey, UNBOUNDED } from '../../records/fair-config.ts';
import { queueKey, SCHEDULER_PREFIX } from '../../records/finding.ts';
import { NO_LABEL, partitionOf, type QueueConfig } from '../../records/queue-config.ts';
import { combine, NO_RESOURCE, type Resource } from '../../records/resource.ts';
import type { WaitingReason } from '../../records/waiting.ts';
import type { SchedulerReader } from '../../scheduler/reader.ts';
import type { LiveApplication } from './applications.ts';
import { type RebuiltCluster, userLimitKey } from './rebuilt.ts';
import type { ProposedChange } from './trial.ts';

/** One thing that can be changed, by steps from 1 to `steps`. */
export interface Lever {
  readonly name: string;
  readonly steps: number;
  changesAt(step: number): ProposedChange[];
}

export interface Situation {
  readonly cluster: RebuiltCluster;
  readonly app: LiveApplication;
  /** The copy in which the reason was found. */
  readonly reader: SchedulerReader;
}

/** Any timeout lets preemption begin. This one leaves short waits alone. */
const PREEMPTION_TIMEOUT_SECONDS = 30;
const MOST_NODES = 10_000;
const MOST_CONTAINERS = 2 ** 20;
const MOST_WEIGHT = 10_000;
const QUEUE_KEY = /^yarn\.scheduler\.capacity\.(root.*?)\.(?:accessible-node-labels\.([^.]+)\.)?([^.]+)$/;

const setting = (key: string, value: string | number): ProposedChange => ({
  kind: 'setting',
  key,
  value: String(value),
});
const once = (name: string, ...changes: ProposedChange[]): Lever => ({ name, steps: 1, changesAt: () => changes });
const exact = (value: number): number => Number(value.toPrecision(6));

/** The multiples of `unit` that are above `now`, up to `most`. */
function scale(key: string, now: number, most: number, unit: number): Lever {
  const first = Math.floor(exact(now / unit));
  const steps = Math.floor(exact(most / unit)) - first;
  return { name: key, steps, changesAt: (step) => [setting(key, exact((first + step) * unit))] };
}

function queueAt({ cluster }: Situation, path: string): QueueConfig | undefined {
  const below = (queue: QueueConfig | undefined, name: string) => queue?.children.find((child) => child.name === name);
  return path.split('.').slice(1).reduce(below, cluster.config.root);
}

function labelOf({ app, reader }: Situation): string {
  return reader.firstAskOf(app.id)?.label ?? app.masterLabel;
}

/** A maximum with room for one more container, and for another at each step. */
function room(key: string, { numbers }: WaitingReason, whole: Resource, text: (most: Resource) => string): Lever {
  const { limit, used, needed } = numbers as Record<'limit' | 'used' | 'needed', Resource>;
  const at = (step: number): Resource =>
    combine(
      combine(
        combine(used, needed, (held, need) => held + step * need),
        limit,
        Math.max,
      ),
      whole,
      (most, all) => (most > all && most > MOST_CONTAINERS ? all : most),
    );
  const steps = Math.max(1, Math.ceil((whole.memory - used.memory) / needed.memory));
  return { name: key, steps, changesAt: (step) => [setting(key, text(at(step)))] };
}

/** A percentage must be taken from a sibling, and the largest gives it. */
function capacity(situation: Situation, queue: QueueConfig, label: string): Lever[] {
  const key = queueKey(queue.path, 'capacity', label);
  const own = partitionOf(queue, label).capacity;
  if (own.kind === 'weight') {
    const lever = scale(key, own.value, MOST_WEIGHT, 1);
    return [{ ...lever, changesAt: (step) => [setting(key, `${Math.floor(own.value) + step}w`)] }];
  }
  const percentOf = (each: QueueConfig): number => {
    const share = partitionOf(each, label).capacity;
    return share.kind === 'percent' ? share.value : 0;
  };
  const siblings = queueAt(situation, queue.path.slice(0, queue.path.lastIndexOf('.')))?.children ?? [];
  const [giver] = siblings.filter((each) => each !== queue).sort((a, b) => percentOf(b) - percentOf(a));
  if (own.kind !== 'percent' || !giver) return [];
  const changesAt = (step: number) => [
    setting(key, exact(own.value + step)),
    setting(queueKey(giver.path, 'capacity', label), exact(percentOf(giver) - step)),
  ];
  return [{ name: key, steps: Math.floor(percentOf(giver)), changesAt }];
}

function nodes(situation: Situation, { ask }: WaitingReason): Lever {
  const { cluster, app } = situation;
  const label = labelOf(situation);
  const { usualSizes } = cluster.nodes;
  const needed = ask?.resource ?? app.master ?? cluster.config.minimumAllocation;
  const size = combine(
    usualSizes.get(label) ?? usualSizes.get(NO_LABEL) ?? DEFAULT_CLUSTER_CONFIG.node.capacity,
    needed,
    Math.max,
  );
  return {
    name: `nodes ${label}`,
    steps: MOST_NODES,
    changesAt: (count) => [{ kind: 'nodes', count, capacity: size, label }],
  };
}

function preemption(situation: Situation): Lever {
  const { config } = situation.cluster;
  const { enabled, totalPerRound } = config.preemption;
  if (config.fair) {
    const { queue } = situation.app;
    const turnOn = { kind: 'setting', key: `${FAIR_PREFIX}preemption`, value: 'true', restart: true } as const;
    const hasTimeout = queueAt(situation, queue)?.fair?.fairSharePreemptionTimeoutMs !== UNBOUNDED;
    const timeout = setting(elementKey(queue, 'fairSharePreemptionTimeout'), PREEMPTION_TIMEOUT_SECONDS);
    return once('preemption', ...(enabled ? [] : [turnOn]), ...(hasTimeout ? [] : [timeout]));
  }
  // A container that is larger than one round's total is never taken.
  const perRound = scale(`${PREEMPTION}total_preemption_per_round`, totalPerRound, 1, 0.1);
  if (enabled) return perRound;
  const changesAt = (step: number) => [
    setting(`${MONITOR}enable`, 'true'),
    ...(step > 1 ? perRound.changesAt(step - 1) : []),
  ];
  return { name: 'preemption', steps: perRound.steps + 1, changesAt };
}

/** The queue's own key is proposed, because the answers do not tell whether it has one that would win over the cluster's. */
function capacityLevers(situation: Situation, reason: WaitingReason): Lever[] {
  const { cluster, app, reader } = situation;
  const label = labelOf(situation);
  const [, path = app.queue, , name] = QUEUE_KEY.exec(reason.key ?? '') ?? [];
  const leaf = queueAt(situation, app.queue) as QueueConfig;
  const { absoluteCapacity = 0 } = reader.queue(app.queue, label, 0) ?? {};
  const factor = scale(
    queueKey(app.queue, 'user-limit-factor'),
    leaf.userLimitFactor,
    Math.ceil(1 / (absoluteCapacity || 1)),
    0.1,
  );
  if (reason.limit === 'am-limit' || reason.limit === 'user-am-limit') {
    const key = queueKey(app.queue, 'maximum-am-resource-percent', app.masterLabel);
    const share = scale(key, partitionOf(leaf, app.masterLabel).amShare, 1, 0.01);
    const more = [
      ...(reason.limit === 'user-am-limit' && leaf.userLimitFactor > 0 ? [factor] : []),
      ...capacity(situation, leaf, label),
    ];
    return name === 'capacity' ? more : [share, ...more];
  }
  const key = reason.key ?? '';
  if (name === 'user-limit-factor') return [factor];
  if (name === 'minimum-user-limit-percent') return [scale(key, leaf.minimumUserLimitPercent, 100, 1)];
  if (name === 'weight') return [scale(key, leaf.userWeights[app.user] ?? 1, 100 / leaf.minimumUserLimitPercent, 0.1)];
  // With terms of any size on a label, a queue may borrow what is idle there.
  if (name === 'capacity') return [once(key, setting(key, 0))];
  const queue = queueAt(situation, path);
  if (name !== 'maximum-capacity' || !queue) return [];
  const most = partitionOf(queue, label).maximumCapacity;
  if (most.kind === 'percent') return [scale(key, most.value, 100, 1)];
  const whole = cluster.present.reader.queue('root', label, 0)?.maximum ?? NO_RESOURCE;
  const numbers = { needed: reason.ask?.resource ?? cluster.config.minimumAllocation, ...reason.numbers };
  return [room(key, { ...reason, numbers }, whole, (amounts) => `[${amountsText(amounts, 'memory')}]`)];
}

function fairLevers(situation: Situation, reason: WaitingReason): Lever[] {
  const { cluster, app } = situation;
  if (reason.limit === 'queue-maximum')
    return [room(reason.key ?? '', reason, cluster.present.reader.totals().total, (amounts) => amountsText(amounts))];
  const key = elementKey(app.queue, 'maxAMShare');
  const share = scale(key, queueAt(situation, app.queue)?.fair?.maxAMShare ?? 1, 1, 0.01);
  const changesAt = (step: number) => (step > share.steps ? [setting(key, -1)] : share.changesAt(step));
  return [{ name: key, steps: share.steps + 1, changesAt }];
}

/** What is ahead in line waits at a maximum that binds them both, or for the cluster. */
function ofThoseAhead(situation: Situation, reason: WaitingReason): Lever[] {
  const { app, reader } = situation;
  const isShared = ({ limit, key = '' }: WaitingReason): boolean =>
    limit === 'queue-maximum' && `${app.queue}.`.startsWith(`${QUEUE_KEY.exec(key)?.[1]}.`);
  const ahead = reader
    .applicationsIn(app.queue.split('.', 2).join('.'))
    .flatMap((id) => reader.why(id))
    .find(isShared);
  return ahead ? capacityLevers(situation, ahead) : [preemption(situation), nodes(situation, reason)];
}

/** In the order in which to try them. There are none for a wait that ends by itself. */
export function leversFor(situation: Situation, reason: WaitingReason): Lever[] {
  const { cluster, app } = situation;
  const { isFair } = cluster.snapshot.scheduler;
  const parallel = (key: string): Lever => {
    const now = Number(cluster.settings.get(key) ?? reason.numbers.limit);
    return scale(key, now, now + cluster.live.size, 1);
  };
  switch (reason.limit) {
    case 'queue-parallel-apps':
      return [parallel(reason.key ?? '')];
    case 'user-parallel-apps':
      return [parallel(userLimitKey(app.user, isFair))];
    case 'label':
      return reason.key ? capacityLevers(situation, reason) : [nodes(situation, reason)];
    case 'am-limit':
    case 'user-am-limit':
    case 'queue-maximum':
    case 'user-limit':
      return isFair ? fairLevers(situation, reason) : capacityLevers(situation, reason);
    case 'cluster-full':
      return [preemption(situation), nodes(situation, reason)];
    case 'no-nodes':
    case 'unusable-nodes':
    case 'node-size':
    case 'fragmentation':
      return [nodes(situation, reason)];
    case 'queue-order':
    case 'application-order':
    case 'ask-order':
      return ofThoseAhead(situation, reason);
    case 'blacklist':
    case 'strict-locality':
    case 'placement-constraint':
      return [once(reason.limit, { kind: 'request', without: reason.limit })];
    case 'reservation':
      return [once(reason.limit, setting(`${SCHEDULER_PREFIX}reservations-continue-look-all-nodes`, 'true'))];
    case 'locality-delay':
    case 'stopping-containers':
    case 'heartbeat':
      return [];
  }
}
