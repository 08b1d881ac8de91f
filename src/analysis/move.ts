// What changes when a cluster goes from one scheduler to the other.
import type { Reading } from '../hadoop/config/read.ts';
import { elementKey, type FairConfig, type FairQueueConfig, UNBOUNDED } from '../records/fair-config.ts';
import { type Finding, listed } from '../records/finding.ts';
import { allQueues, isLeaf, type QueueConfig, UNLIMITED } from '../records/queue-config.ts';
import type { SchedulerConfig } from '../records/scheduler-config.ts';
import { type QueueSummary, queuePlacer } from '../scheduler/reader.ts';

/** A submission that the two configurations treat differently. `from` or `to` is absent where it is rejected. */
export interface PlacementChange {
  readonly user: string;
  readonly groups: readonly string[];
  /** The queue that it asks for. */
  readonly queue: string;
  readonly from?: string;
  readonly to?: string;
}

/** Below this, two percentages differ only by a converter's rounding. */
const ROUNDING = 0.01;
const MAX_QUEUES_TRIED = 1000;
const MAX_NAMED = 5;

/** The settings that mean the same under both schedulers. */
export function comparable(queue: QueueSummary): Map<string, unknown> {
  const { absoluteCapacity, absoluteMaximumCapacity, userMaximumCapacity, maximumAllocation, kind } = queue;
  const { amShare, maxParallelApps, maximumApplications, preemptable, submitAcl, administerAcl, state, ordering } =
    queue;
  const percent = (value?: number) => value && Number((Math.round(value / ROUNDING) * ROUNDING).toPrecision(6));
  const ofLeaf = kind === 'leaf' && {
    userMaximumCapacity: percent(userMaximumCapacity),
    amShare: amShare === undefined || amShare < 0 ? 1 : amShare,
    maximumApplications,
    ordering,
  };
  return new Map(
    Object.entries({
      kind: kind === 'leaf' ? kind : 'parent',
      absoluteCapacity: percent(absoluteCapacity),
      absoluteMaximumCapacity: percent(absoluteMaximumCapacity),
      ...ofLeaf,
      ...{
        maximumAllocation: { memory: maximumAllocation.memory, vcores: maximumAllocation.vcores },
        maxParallelApps,
        preemptable,
        submitAcl,
        administerAcl,
        state,
      },
    }),
  );
}

/** Each queue is asked for in each way, by a stranger. A user and a group of each queue's name ask for none. */
export function changedPlacements(before: SchedulerConfig, after: SchedulerConfig): PlacementChange[] {
  const [placeBefore, placeAfter] = [queuePlacer(before), queuePlacer(after)];
  const queues = allQueues(before.root).slice(1, MAX_QUEUES_TRIED);
  const stranger = { user: 'someone', groups: ['some-group'] };
  const asked = [
    'default',
    'unlisted',
    ...queues.filter(isLeaf).flatMap(({ path }) => [path, path.slice('root.'.length)]),
  ];
  const names = [...new Set(queues.map(({ name }) => name))].filter((name) => name !== 'default');
  const submissions = [
    ...[...new Set(asked)].map((queue) => ({ ...stranger, queue })),
    ...names.flatMap((name) =>
      [
        { ...stranger, user: name },
        { ...stranger, groups: [name] },
        { ...stranger, groups: [...stranger.groups, name] },
      ].map((who) => ({ ...who, queue: 'default' })),
    ),
  ];
  const outcomes = submissions.map((each) => ({
    ...each,
    from: placeBefore({ ...each, name: 'job' }),
    to: placeAfter({ ...each, name: 'job' }),
  }));
  const [ofStranger] = outcomes;
  // One who fares as the stranger does, but for the name, adds nothing.
  const isLikeStranger = ({ user, groups, queue, from, to }: PlacementChange): boolean => {
    const renamed = (path?: string) =>
      path?.replace(stranger.user, user).replace(stranger.groups.join(), groups[0] ?? '');
    return queue === 'default' && from === renamed(ofStranger?.from) && to === renamed(ofStranger?.to);
  };
  return outcomes.filter((each) => each.from !== each.to && (each === ofStranger || !isLikeStranger(each)));
}

type Loss = readonly [
  element: string,
  applies: (queue: FairQueueConfig, config: QueueConfig) => boolean,
  instead: string,
];

const OF_QUEUES: readonly Loss[] = [
  [
    'minResources',
    ({ minResources }) => minResources.memory + minResources.vcores > 0,
    'a queue has one guarantee, its capacity, and no minimum beside it',
  ],
  [
    'maxResources',
    ({ maxResources }) => !maxResources.isFraction && maxResources.memory < UNBOUNDED,
    'a maximum that is an amount holds only if maximum-capacity is given as one; --nodes shows what each comes to',
  ],
  [
    'maxChildResources',
    ({ maxChildResources }) => maxChildResources !== undefined,
    'a created queue is limited only by a template',
  ],
  [
    'maxAMShare',
    ({ maxAMShare }, queue) => isLeaf(queue) && maxAMShare > 0,
    "the AM limit becomes a part of the queue's capacity, or of what is free if that is more, and no longer of its present fair share",
  ],
  [
    'weight',
    ({ weight }) => weight <= 0,
    'a queue without capacity cannot run on what is spare in the same way, and may reject every application',
  ],
];

const OF_PREEMPTION: readonly Loss[] = [
  [
    'minSharePreemptionTimeout',
    (queue) => queue.minSharePreemptionTimeoutMs < UNBOUNDED,
    'nothing is preempted for a minimum',
  ],
  [
    'fairSharePreemptionTimeout',
    (queue) => queue.fairSharePreemptionTimeoutMs < UNBOUNDED,
    'no queue has a timeout or a threshold of its own: each is brought up to its capacity, a part in each round, and not from within itself',
  ],
];

function ofCluster(fair: FairConfig, before: SchedulerConfig, after: SchedulerConfig): Finding[] {
  const policies = allQueues(before.root).map((queue) => queue.fair?.policy);
  const isClosed = !before.root.submitAcl.everyone && !before.root.administerAcl.everyone;
  const rounds = fair.incrementAllocation.memory !== after.minimumAllocation.memory;
  const losses: [boolean, string, string][] = [
    [
      after.calculator === 'default',
      'yarn.scheduler.capacity.resource-calculator',
      'vcores no longer limit what runs on a node, unless this is the DominantResourceCalculator',
    ],
    [
      policies.includes('drf') && policies.includes('fair'),
      'schedulingPolicy',
      'one calculator serves every queue, so fair and drf cannot be mixed',
    ],
    [
      isClosed && !after.aclsEnabled,
      'yarn.acl.enable',
      'the Fair Scheduler enforced its submit ACLs without this; now none is enforced until it is true',
    ],
    [
      rounds,
      'yarn.scheduler.increment-allocation-mb',
      `containers are rounded up to a multiple of ${after.minimumAllocation.memory} MB, and no longer of ${fair.incrementAllocation.memory} MB`,
    ],
    [
      fair.nodeLocalityThreshold < 0 && after.nodeLocalityDelay > 0,
      'yarn.scheduler.capacity.node-locality-delay',
      `an ask that names hosts never waited for them, and now passes up as many as ${after.nodeLocalityDelay} heartbeats`,
    ],
    [
      before.maxParallelAppsPerUser < UNLIMITED && after.maxParallelAppsPerUser === UNLIMITED,
      'userMaxAppsDefault',
      'nothing limits a user until yarn.scheduler.capacity.user.max-parallel-apps is set',
    ],
  ];
  return losses.flatMap(([applies, key, message]) => (applies ? { key, message } : []));
}

/** What the Fair Scheduler did in `old` that the CapacityScheduler does not do in `next`. */
export function withoutEquivalent(
  { cluster: { scheduler: before } }: Reading,
  { cluster: { scheduler: after } }: Reading,
): Finding[] {
  if (!before.fair) return [];
  const queues = allQueues(before.root).slice(1);
  const ofQueues = [...OF_QUEUES, ...(before.preemption.enabled ? OF_PREEMPTION : [])].flatMap(
    ([element, applies, instead]) => {
      const paths = queues.filter((queue) => queue.fair && applies(queue.fair, queue)).map(({ path }) => path);
      const [first, ...more] = paths;
      if (!first) return [];
      return {
        key: more.length > 0 ? element : elementKey(first, element),
        message: more.length > 0 ? `${instead} (${listed(paths, MAX_NAMED)})` : instead,
      };
    },
  );
  return [...ofQueues, ...ofCluster(before.fair, before, after)];
}
